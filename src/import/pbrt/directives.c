#include "import/pbrt/directives.h"

#include <stdio.h>
#include <strings.h>

#include "import/pbrt/actions.h"
#include "import/pbrt/graphics_state.h"
#include "import/pbrt/materials.h"
#include "import/pbrt/motions.h"
#include "import/pbrt/textures.h"
#include "import/pbrt/transforms.h"

typedef enum Section {
    ANYWHERE,
    BEFORE_WORLD,
    IN_WORLD,
} Section;

typedef struct Directive {
    const char *name;
    DirectiveAction *action;
    Section section;
    int strings, numbers;
    bool has_parameters;
    Target target;
} Directive;

static void ignore(PbrtReader *reader, Statement *statement) {
    (void)reader;
    (void)statement;
}

/* The current token is still the file's name. What the file does to the state ends with it. */
static void read_import(PbrtReader *reader, Statement *statement) {
    Tokenizer *tokenizer = &reader->tokenizer;
    if (tokenizer->token.kind != TOKEN_STRING) {
        tokenizer_reject(tokenizer, "a file name in quotes");
        return;
    }
    if (block_open(reader, BLOCK_IMPORT, statement->place) &&
        tokenizer_enter(tokenizer, tokenizer->token.text, statement->place)) {
        directives_read(reader);
        block_close(reader, BLOCK_IMPORT);
        tokenizer_leave(tokenizer);
    }
}

/* The commonest come first. */
static const Directive directives[] = {
    {"AttributeBegin", read_attribute_begin, .section = ANYWHERE},
    {"AttributeEnd", read_attribute_end, .section = ANYWHERE},
    {"ObjectInstance", read_object_instance, IN_WORLD, .strings = 1},
    {"Translate", read_translate, ANYWHERE, .numbers = 3},
    {"Rotate", read_rotate, ANYWHERE, .numbers = 4},
    {"Scale", read_scale, ANYWHERE, .numbers = 3},
    {"ConcatTransform", read_concat_transform, ANYWHERE, .numbers = 16},
    {"Transform", read_transform, ANYWHERE, .numbers = 16},
    {"Shape", read_shape, IN_WORLD, 1, .has_parameters = true, TARGET_SHAPE},
    {"NamedMaterial", read_named_material, IN_WORLD, .strings = 1},
    {"Material", read_material, IN_WORLD, 1, .has_parameters = true, TARGET_MATERIAL},
    {"MakeNamedMaterial", read_make_named_material, IN_WORLD, 1, .has_parameters = true,
     TARGET_MATERIAL},
    {"Texture", read_texture, IN_WORLD, 3, .has_parameters = true, TARGET_TEXTURE},
    {"AreaLightSource", read_area_light, IN_WORLD, 1, .has_parameters = true, TARGET_LIGHT},
    {"LightSource", read_light, IN_WORLD, 1, .has_parameters = true, TARGET_LIGHT},
    {"MakeNamedMedium", read_make_named_medium, ANYWHERE, 1, .has_parameters = true, TARGET_MEDIUM},
    {"MediumInterface", read_medium_interface, ANYWHERE, .strings = 1},
    {"ObjectBegin", read_object_begin, IN_WORLD, .strings = 1},
    {"ObjectEnd", read_object_end, .section = IN_WORLD},
    {"TransformBegin", read_attribute_begin, .section = ANYWHERE},
    {"TransformEnd", read_attribute_end, .section = ANYWHERE},
    {"Attribute", read_attribute, ANYWHERE, 1, .has_parameters = true},
    {"ReverseOrientation", read_reverse_orientation, .section = ANYWHERE},
    {"ColorSpace", read_colour_space, ANYWHERE, .strings = 1},
    {"Identity", read_identity, .section = ANYWHERE},
    {"LookAt", read_look_at, ANYWHERE, .numbers = 9},
    {"CoordinateSystem", read_coordinate_system, ANYWHERE, .strings = 1},
    {"CoordSysTransform", read_coord_sys_transform, ANYWHERE, .strings = 1},
    {"ActiveTransform", read_active_transform, .section = ANYWHERE},
    {"TransformTimes", read_transform_times, BEFORE_WORLD, .numbers = 2},
    {"Import", read_import, .section = ANYWHERE},
    {"Camera", read_camera, BEFORE_WORLD, 1, .has_parameters = true},
    {"Film", read_film, BEFORE_WORLD, 1, .has_parameters = true},
    {"PixelFilter", read_pixel_filter, BEFORE_WORLD, 1, .has_parameters = true},
    {"Sampler", read_sampler, BEFORE_WORLD, 1, .has_parameters = true},
    {"Integrator", read_integrator, BEFORE_WORLD, 1, .has_parameters = true},
    {"Accelerator", read_accelerator, BEFORE_WORLD, 1, .has_parameters = true},
    {"Option", read_option, ANYWHERE, .strings = 1},
    {"WorldBegin", read_world_begin, .section = BEFORE_WORLD},
    {"WorldEnd", ignore, .section = IN_WORLD},
};

static void reject_directive(Tokenizer *tokenizer) {
    const Token *token = &tokenizer->token;
    char expected[64] = "a directive";
    for (size_t i = COUNT_OF(directives); token->kind == TOKEN_WORD && i-- > 0;) {
        if (strncasecmp(directives[i].name, token->text, token->length) == 0) {
            (void)snprintf(expected, sizeof expected, "a directive such as %s", directives[i].name);
        }
    }
    tokenizer_reject(tokenizer, expected);
}

static const Directive *find_directive(PbrtReader *reader) {
    const Token *token = &reader->tokenizer.token;
    for (size_t i = 0; i < COUNT_OF(directives); i++) {
        const Directive *directive = &directives[i];
        if (!token_is(token, directive->name)) {
            continue;
        }
        if (directive->section == (reader->in_world ? BEFORE_WORLD : IN_WORLD)) {
            report_error(&reader->report, token->place, "%s %s come after WorldBegin",
                         directive->name, reader->in_world ? "cannot" : "must");
        }
        return directive;
    }
    reject_directive(&reader->tokenizer);
    return NULL;
}

static void read_strings(Tokenizer *tokenizer, int count, Statement *statement) {
    for (int i = 0; i < count && !tokenizer->report->failed; i++) {
        if (tokenizer->token.kind == TOKEN_STRING) {
            memcpy(statement->strings[i], tokenizer->token.text, tokenizer->token.length + 1);
        } else {
            tokenizer_reject(tokenizer, "a name in quotes");
        }
        tokenizer_advance(tokenizer);
    }
}

static void read_numbers(Tokenizer *tokenizer, int count, Statement *statement) {
    const bool bracketed = count > 0 && tokenizer_skip(tokenizer, TOKEN_OPEN);
    for (int i = 0; i < count && !tokenizer->report->failed; i++) {
        if (!token_number(&tokenizer->token, &statement->numbers[i])) {
            tokenizer_reject(tokenizer, "a finite number");
        }
        tokenizer_advance(tokenizer);
    }
    if (bracketed && !tokenizer_skip(tokenizer, TOKEN_CLOSE)) {
        tokenizer_reject(tokenizer, "']'");
    }
}

static void read_parameters(PbrtReader *reader, Statement *statement) {
    while (reader->tokenizer.token.kind == TOKEN_STRING && !reader->report.failed) {
        Parameter parameter;
        parameter_parse(&reader->tokenizer, &parameter);
        parameter.colour_space = reader->state.colour_space;
        if (!statement_push(statement, &statement->parameters, parameter)) {
            parameter_free(&parameter);
        } else if (statement->parameters.count > LIMIT_PARAMETERS) {
            statement_error(statement, "%s passes the limit of %d parameters", statement->directive,
                            LIMIT_PARAMETERS);
        }
    }
}

static void read_statement(PbrtReader *reader, const Directive *directive, Statement *statement) {
    statement->directive = directive->name;
    statement->kind = statement->strings[0];
    statement->place = reader->tokenizer.token.place;
    statement->target = directive->target;
    statement->lookup_count = 0;
    tokenizer_advance(&reader->tokenizer);
    read_strings(&reader->tokenizer, directive->strings, statement);
    read_numbers(&reader->tokenizer, directive->numbers, statement);
    if (directive->has_parameters) {
        read_parameters(reader, statement);
    }
}

void directives_read(PbrtReader *reader) {
    Statement *statement = &reader->statement;
    while (reader->tokenizer.token.kind != TOKEN_END && !reader->report.failed) {
        const Directive *directive = find_directive(reader);
        if (!directive || !tokenizer_count_directive(&reader->tokenizer)) {
            return;
        }
        read_statement(reader, directive, statement);
        if (!reader->report.failed) {
            directive->action(reader, statement);
            statement_check_unused(statement);
        }
        while (statement->parameters.count > 0) {
            parameter_free(&statement->parameters.items[--statement->parameters.count]);
        }
    }
}

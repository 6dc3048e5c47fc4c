#include "import/pbrt/parameter.h"

#include <stdio.h>

#include "import/pbrt/names.h"
#include "scene/scene_limits.h"

typedef struct TypeName {
    const char *name;
    ParameterType type;
} TypeName;

static const TypeName type_names[] = {
    {"float", TYPE_FLOAT},       {"integer", TYPE_INTEGER}, {"bool", TYPE_BOOL},
    {"string", TYPE_STRING},     {"point2", TYPE_POINT2},   {"vector2", TYPE_POINT2},
    {"point3", TYPE_POINT3},     {"vector3", TYPE_POINT3},  {"normal3", TYPE_POINT3},
    {"point", TYPE_POINT3},      {"vector", TYPE_POINT3},   {"normal", TYPE_POINT3},
    {"rgb", TYPE_RGB},           {"color", TYPE_RGB},       {"blackbody", TYPE_BLACKBODY},
    {"spectrum", TYPE_SPECTRUM}, {"texture", TYPE_TEXTURE},
};

const char *parameter_type_name(unsigned types) {
    const TypeName *row = type_names;
    while (!(row->type & types)) {
        row++;
    }
    return row->name;
}

static bool parse_declaration(const Token *token, Parameter *parameter, Report *report) {
    static const char space[] = " \t";
    char text[LIMIT_STRING_BYTES + 1];
    memcpy(text, token->text, token->length + 1);
    char *rest = NULL;
    const char *type = strtok_r(text, space, &rest);
    const char *name = type ? strtok_r(NULL, space, &rest) : NULL;
    if (!name || strtok_r(NULL, space, &rest)) {
        return report_error(report, token->place,
                            "\"%s\" is no parameter: expected a type and a name, such as "
                            "\"float radius\"",
                            token->text);
    }
    const TypeName *row = table_find(type_names, type);
    if (!row) {
        return report_error(report, token->place, "\"%s\" has an unknown type%s", token->text,
                            strcmp(type, "xyz") == 0 ? "; " UPGRADE_HINT : "");
    }
    parameter->type = row->type;
    parameter->name = report_copy(report, token->place, name);
    return parameter->name != NULL;
}

static bool token_says(const Token *token, const char *word) {
    return token->kind == TOKEN_STRING ? strcmp(token->text, word) == 0 : token_is(token, word);
}

static bool takes_string(const Parameter *parameter) {
    return (parameter->type & (TYPE_STRING | TYPE_TEXTURE | TYPE_SPECTRUM)) &&
           parameter->numbers.count == 0;
}

static bool take_number(const Parameter *parameter, const Token *token, double *value) {
    if (parameter->type == TYPE_BOOL) {
        *value = token_says(token, "true");
        return *value != 0 || token_says(token, "false");
    }
    return !(parameter->type & (TYPE_STRING | TYPE_TEXTURE)) && parameter->strings.count == 0 &&
           token_number(token, value) &&
           (parameter->type != TYPE_INTEGER || *value == floor(*value));
}

static void reject_value(Tokenizer *tokenizer, const Parameter *parameter) {
    const ParameterType type = parameter->type;
    char expected[128];
    (void)snprintf(expected, sizeof expected, "%s for \"%.60s\"",
                   type == TYPE_BOOL                     ? "true or false"
                   : type == TYPE_INTEGER                ? "a whole number"
                   : type & (TYPE_STRING | TYPE_TEXTURE) ? "a string in quotes"
                                                         : "a finite number",
                   parameter->name);
    tokenizer_reject(tokenizer, expected);
}

static void parse_value(Tokenizer *tokenizer, Parameter *parameter) {
    const Token *token = &tokenizer->token;
    Report *report = tokenizer->report;
    double value = 0;
    if (parameter->numbers.count == 3 * (size_t)LIMIT_VERTICES) {
        report_error(report, parameter->place, "\"%s\" passes the limit of %zu numbers",
                     parameter->name, parameter->numbers.count);
    } else if (take_number(parameter, token, &value)) {
        report_push(report, token->place, &parameter->numbers, value);
    } else if (token->kind == TOKEN_STRING && takes_string(parameter)) {
        char *text = report_copy(report, token->place, token->text);
        if (text && !report_push(report, token->place, &parameter->strings, text)) {
            free(text);
        }
    } else {
        reject_value(tokenizer, parameter);
    }
    tokenizer_advance(tokenizer);
}

void parameter_parse(Tokenizer *tokenizer, Parameter *parameter) {
    *parameter = (Parameter){.place = tokenizer->token.place};
    if (!parse_declaration(&tokenizer->token, parameter, tokenizer->report)) {
        return;
    }
    tokenizer_advance(tokenizer);
    if (!tokenizer_skip(tokenizer, TOKEN_OPEN)) {
        parse_value(tokenizer, parameter);
        return;
    }
    while (!tokenizer_skip(tokenizer, TOKEN_CLOSE) && !tokenizer->report->failed) {
        parse_value(tokenizer, parameter);
    }
}

void parameter_free(Parameter *parameter) {
    for (size_t i = 0; i < parameter->strings.count; i++) {
        free(parameter->strings.items[i]);
    }
    array_free(&parameter->strings);
    array_free(&parameter->numbers);
    free(parameter->name);
}

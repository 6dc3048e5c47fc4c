/* Directives that choose pbrt's methods. The right image does not depend on those, so tessera
 * takes only the sample count and the depth. */
#include "import/pbrt/actions.h"
#include "scene/scene_limits.h"

static void check_kind(Statement *statement, const void *row) {
    if (!row) {
        statement_reject_kind(statement);
    }
}

static int stratified_samples(Statement *statement) {
    const int64_t across = statement_integer(statement, "xsamples", 4, 1, FILM_MAX_SPP);
    const int64_t count = across * statement_integer(statement, "ysamples", 4, 1, FILM_MAX_SPP);
    if (count > FILM_MAX_SPP) {
        statement_error(statement, "the samples of a pixel pass the limit of %d", FILM_MAX_SPP);
        return 1;
    }
    return (int)count;
}

void read_sampler(PbrtReader *reader, Statement *statement) {
    static const char *const kinds[] = {"zsobol",  "sobol",       "paddedsobol", "halton",
                                        "pmj02bn", "independent", "stratified"};
    static const char *const settings[] = {"seed", "randomization", "jitter"};
    check_kind(statement, table_find(kinds, statement->kind));
    statement_accept(statement, settings);
    const int fallback = strcmp(statement->kind, "stratified") == 0
                             ? stratified_samples(statement)
                             : (int)scene_empty().settings.spp;
    reader->scene->settings.spp =
        (uint32_t)statement_integer(statement, "pixelsamples", fallback, 1, FILM_MAX_SPP);
}

void read_integrator(PbrtReader *reader, Statement *statement) {
    static const char *const kinds[] = {"volpath",    "path",      "simplevolpath",
                                        "simplepath", "bdpt",      "mlt",
                                        "randomwalk", "lightpath", "sppm"};
    static const char *const settings[] = {"lightsampler",
                                           "regularize",
                                           "samplelights",
                                           "samplebsdf",
                                           "visualizestrategies",
                                           "visualizeweights",
                                           "bootstrapsamples",
                                           "chains",
                                           "mutationsperpixel",
                                           "largestepprobability",
                                           "sigma",
                                           "photonsperiteration",
                                           "radius",
                                           "seed"};
    if (strcmp(statement->kind, "ambientocclusion") == 0) {
        statement_stand_in(statement, "tracing paths");
    } else {
        check_kind(statement, table_find(kinds, statement->kind));
    }
    statement_accept(statement, settings);
    reader->scene->settings.max_depth = (uint32_t)statement_integer(
        statement, "maxdepth", (int)scene_empty().settings.max_depth, 0, LIMIT_DEPTH);
}

void read_accelerator(PbrtReader *reader, Statement *statement) {
    (void)reader;
    static const char *const kinds[] = {"bvh", "kdtree"};
    static const char *const settings[] = {"maxnodeprims",  "splitmethod", "intersectcost",
                                           "traversalcost", "emptybonus",  "maxprims",
                                           "maxdepth"};
    check_kind(statement, table_find(kinds, statement->kind));
    statement_accept(statement, settings);
}

/* These two decide how meshes are displaced. */
static void take_option(PbrtReader *reader, const char *name, const Token *value) {
    double scale = 0;
    if (strcmp(name, "displacementedgescale") == 0 && token_number(value, &scale) && scale > 0) {
        reader->edge_scale = (float)scale;
    } else if (strcmp(name, "rendercoordsys") == 0 && value->kind == TOKEN_STRING) {
        reader->rendering_space = strcmp(value->text, "world") == 0 ? RENDERING_SPACE_WORLD
                                  : strcmp(value->text, "camera") == 0
                                      ? RENDERING_SPACE_CAMERA
                                      : RENDERING_SPACE_CAMERA_WORLD;
    }
}

/* Its name may have a type before it, and its one value may have brackets. */
void read_option(PbrtReader *reader, Statement *statement) {
    static const char *const of_method[] = {"disabletexturefiltering",
                                            "disablewavelengthjitter",
                                            "displacementedgescale",
                                            "msereferenceimage",
                                            "msereferenceout",
                                            "rendercoordsys",
                                            "seed",
                                            "pixelstats",
                                            "wavefront"};
    Tokenizer *tokenizer = &reader->tokenizer;
    const char *space = strrchr(statement->kind, ' ');
    const char *name = space ? space + 1 : statement->kind;
    const bool bracketed = tokenizer_skip(tokenizer, TOKEN_OPEN);
    if (!table_find(of_method, name) && !token_is(&tokenizer->token, "false")) {
        statement_warning(statement, "Option \"%s\" is not supported: it is ignored", name);
    }
    take_option(reader, name, &tokenizer->token);
    if (!tokenizer_skip(tokenizer, TOKEN_WORD) && !tokenizer_skip(tokenizer, TOKEN_STRING)) {
        tokenizer_reject(tokenizer, "the option's value");
    }
    if (bracketed && !tokenizer_skip(tokenizer, TOKEN_CLOSE)) {
        tokenizer_reject(tokenizer, "']'");
    }
}

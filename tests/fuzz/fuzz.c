#include "fuzz.h"

#include <stdio.h>

void fuzz_fail(const char *condition) {
    fprintf(stderr, "This does not hold: %s\n", condition);
    abort();
}

bool fuzz_verdict(bool accepted, const Error *error) {
    fuzz_require(accepted || (error->status == STATUS_BAD_INPUT && error->message[0] != '\0'));
    return accepted;
}

void fuzz_check_mesh(const Mesh *mesh) {
    for (size_t i = 0; i < 3 * (size_t)mesh->triangle_count; i++) {
        fuzz_require(mesh->indices[i] < mesh->vertex_count);
        const Vec3 position = mesh->positions[mesh->indices[i]];
        fuzz_require(isfinite(position.x) && isfinite(position.y) && isfinite(position.z));
    }
}

#include "fuzz.h"
#include "import/ply.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    Mesh mesh = {0};
    PatchLayout patches;
    Error error = {0};
    if (fuzz_verdict(ply_decode("fuzzed.ply", bytes, size, NULL, &mesh, &patches, &error),
                     &error)) {
        fuzz_check_mesh(&mesh);
        fuzz_require((uint64_t)patches.count * patches.triangles_each <= mesh.triangle_count);
        mesh_free(&mesh);
    }
    fuzz_scene("fuzzed.ply", bytes, size);
    return 0;
}

/* The smallest tree takes 300 kB, and zlib's checksum turns away a changed stream. So an input is
 * tried twice: as a file, and as a list of edits to the parts of a sound file that matter. */
#include "fuzz.h"
#include "import/nanovdb.h"
#include "support/support.h"
#include "volumes/nanovdb_sample.h"

enum {
    EDIT_HEADER = 3, /* A part of the file, an offset of words in it, and a count of bytes. */
    EDIT_MOST_BYTES = 16,
};

#define QUICK_VOXELS 2e7 /* Boxes up to the limit are sound, and only slow. */

static void edits_apply(Bytes file, const uint8_t *edits, size_t size) {
    const NanoLevel *upper = &NANO_LEVELS[0], *lower = &NANO_LEVELS[1];
    const size_t parts[] = {0,
                            SAMPLE_GRID,
                            SAMPLE_ROOT,
                            SAMPLE_UPPER + upper->child_mask,
                            SAMPLE_UPPER + upper->slots,
                            SAMPLE_LOWER + lower->child_mask,
                            SAMPLE_LOWER + lower->slots,
                            SAMPLE_LEAF};
    for (size_t at = 0; at + EDIT_HEADER <= size;) {
        const uint8_t *edit = &edits[at];
        const size_t count = MIN(edit[2] % EDIT_MOST_BYTES + 1U, size - at - EDIT_HEADER);
        const size_t place = parts[edit[0] % COUNT_OF(parts)] + edit[1] * sizeof(uint32_t);
        memcpy(file.data + place, edit + EDIT_HEADER, count);
        at += EDIT_HEADER + count;
    }
}

static bool is_slow(const NanoGrid *grid) {
    double voxels = 1;
    for (int axis = 0; axis < 3; axis++) {
        double side = 2 * BRICK_SIDE;
        for (int k = 0; k < 3; k++) {
            side += fabs(grid->to_index.m[axis][k] * (grid->box.high[k] - grid->box.low[k]));
        }
        voxels *= side;
    }
    return voxels > QUICK_VOXELS && voxels < 1e11;
}

static void try_file(Bytes file) {
    static const char scene[] =
        "MediumInterface \"m\" Camera \"perspective\" WorldBegin LightSource \"distant\" "
        "MakeNamedMedium \"m\" \"string type\" \"nanovdb\" \"string filename\" \"fuzzed.nvdb\"";
    NanoGrid grid;
    Error error = {0};
    const bool renders =
        fuzz_verdict(nanovdb_open(file, "density", &grid, &error), &error) && !is_slow(&grid);
    nanovdb_close(&grid);
    if (renders) {
        scratch_write("fuzzed.nvdb", file.data, file.size);
        fuzz_scene("fuzzed.pbrt", (const uint8_t *)scene, sizeof scene - 1);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    try_file((Bytes){(char *)bytes, size});
    const Bytes file = nanovdb_sample();
    edits_apply(file, bytes, size);
    try_file(file);
    free(file.data);
    return 0;
}

/* Finds faces that lie on the same corners and are wound opposite ways. SketchUp, and the data sets
 * made from its models, give a sheet two sides so. Rounding would choose between them for each ray.
 */
#include "import/model/model.h"

/* Faces of one look hide each other harmlessly, unless that is this one. */
#define LOOK_VARIED UINT32_MAX

typedef struct TwinSlot {
    uint64_t outline;  /* 0 if the slot is free. */
    uint32_t looks[2]; /* Of the faces that are wound each way, or 0 for none. */
} TwinSlot;

typedef struct TwinTable {
    TwinSlot *slots;
    size_t slot_count;
    uint64_t seed;
} TwinTable;

/* The finaliser of SplitMix64. */
static uint64_t scramble(uint64_t bits) {
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9U;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111ebU;
    return bits ^ bits >> 31;
}

/* Adding 0 turns -0 into 0. */
static uint64_t point_hash(Vec3 point, uint64_t space) {
    const uint64_t xy = (uint64_t)float_bits(point.x + 0.0f) << 32 | float_bits(point.y + 0.0f);
    return scramble(scramble(xy + space + 1) + float_bits(point.z + 0.0f));
}

/* The shoelace formula on hashes: the same from any corner, and negated by reversal. */
static uint64_t outline_hash(const ModelMesh *mesh, const uint32_t *corners, uint32_t count) {
    const Vec3 *positions = mesh->vertices.positions;
    uint64_t sum = 0, from = point_hash(positions[corners[count - 1]], mesh->space);
    for (uint32_t i = 0; i < count; i++) {
        const uint64_t to = point_hash(positions[corners[i]], mesh->space);
        sum += from * (to << 32 | to >> 32) - to * (from << 32 | from >> 32);
        from = to;
    }
    return sum;
}

/* NULL for a face that is its own reverse. */
static TwinSlot *slot_find(const TwinTable *table, uint64_t hash, int *side) {
    *side = hash > 0 - hash;
    const uint64_t outline = *side ? 0 - hash : hash;
    size_t at = (scramble(outline + table->seed) >> 32) * table->slot_count >> 32;
    while (table->slots[at].outline != 0 && table->slots[at].outline != outline) {
        at = at + 1 < table->slot_count ? at + 1 : 0;
    }
    table->slots[at].outline = outline;
    return outline != 0 ? &table->slots[at] : NULL;
}

static uint32_t look_of(const Model *model, const ModelMesh *mesh) {
    const ModelMaterial *material = &model->materials.items[mesh->material];
    bool is_plain = !mesh->vertices.colours && rgb_is_black(material->phong.emissive) &&
                    material->phong.opacity >= 1 && !material_is_glass(material);
    for (int kind = 0; kind < MAP_KIND_COUNT; kind++) {
        is_plain &= material->maps[kind] == NO_INDEX;
    }
    return is_plain ? mesh->material + 1 : LOOK_VARIED;
}

static bool holds_twins(const TwinSlot *slot) {
    return slot && slot->looks[0] > 0 && slot->looks[1] > 0 &&
           (slot->looks[0] != slot->looks[1] || slot->looks[0] == LOOK_VARIED);
}

/* Returns whether it made any twins. */
static bool faces_enter(const TwinTable *table, const ModelMesh *mesh, uint32_t look) {
    enum {
        RUN = 64 /* Hashing apart from probing lets the cache misses overlap. */
    };
    const uint32_t *corners = mesh->faces.corners.items;
    bool found = false;
    for (size_t first = 0; first < mesh->faces.count; first += RUN) {
        const size_t count = mesh->faces.count - first < RUN ? mesh->faces.count - first : RUN;
        uint64_t hashes[RUN];
        for (size_t i = 0; i < count; corners += polygons_size(&mesh->faces, first + i++)) {
            hashes[i] = outline_hash(mesh, corners, polygons_size(&mesh->faces, first + i));
        }
        for (size_t i = 0; i < count; i++) {
            int side = 0;
            TwinSlot *slot = slot_find(table, hashes[i], &side);
            if (slot) {
                slot->looks[side] =
                    slot->looks[side] == 0 || slot->looks[side] == look ? look : LOOK_VARIED;
            }
            found |= holds_twins(slot);
        }
    }
    return found;
}

static bool faces_mark(const TwinTable *table, ModelMesh *mesh, Error *error) {
    const uint32_t *corners = mesh->faces.corners.items;
    for (size_t face = 0; face < mesh->faces.count;
         corners += polygons_size(&mesh->faces, face++)) {
        int side = 0;
        if (!holds_twins(slot_find(
                table, outline_hash(mesh, corners, polygons_size(&mesh->faces, face)), &side))) {
            continue;
        }
        mesh->twins =
            mesh->twins ? mesh->twins : memory_zeroed(mesh->faces.count, sizeof(bool), error);
        if (!mesh->twins) {
            return false;
        }
        mesh->twins[face] = true;
    }
    return true;
}

bool twins_find(Model *model) {
    ModelMesh *meshes = model->meshes.items;
    size_t face_count = 0;
    bool is_uniform = true;
    for (size_t i = 0; i < model->meshes.count; i++) {
        face_count += meshes[i].faces.count;
        is_uniform &=
            meshes[i].material == meshes[0].material && look_of(model, &meshes[i]) != LOOK_VARIED;
    }
    if (is_uniform) {
        return true;
    }
    TwinTable table = {.slot_count = face_count + face_count / 2 + 1};
    table.slots = memory_aligned(table.slot_count, sizeof *table.slots, model->error);
    if (!table.slots) {
        return false;
    }
    memset(table.slots, 0, table.slot_count * sizeof *table.slots);
    table.seed = (uintptr_t)table.slots; /* So that a file cannot be made of faces that collide. */
    bool found = false, ok = true;
    for (size_t i = 0; i < model->meshes.count; i++) {
        found |= faces_enter(&table, &meshes[i], look_of(model, &meshes[i]));
    }
    for (size_t i = 0; ok && found && i < model->meshes.count; i++) {
        ok = faces_mark(&table, &meshes[i], model->error);
    }
    free(table.slots);
    return ok;
}

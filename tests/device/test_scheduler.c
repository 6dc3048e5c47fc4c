#include "base/memory.h"
#include "device/scheduler.h"
#include "support/support.h"

enum {
    TRIALS = 200,
    SIDE = 96,
    MOST_TILES = SIDE * SIDE,
};

static int random_int(uint64_t *seed, int low, int high) {
    return low + (int)(random_float(seed) * (float)(high - low + 1));
}

static TilePlan random_plan(uint64_t *seed) {
    const Rect frame = {0, 0, SIDE, SIDE};
    const Rect wanted = {random_int(seed, 0, SIDE - 1), random_int(seed, 0, SIDE - 1),
                         random_int(seed, 1, SIDE), random_int(seed, 1, SIDE)};
    const Rect crop = rect_intersect(wanted, frame);
    const int halo = random_int(seed, 0, 12);
    const Rect film = rect_intersect(rect_grow(crop, halo), frame);
    return (TilePlan){tile_grid_make(film, random_int(seed, 4, 40), random_int(seed, 4, 120)),
                      tile_grid_make(crop, random_int(seed, 8, 30), random_int(seed, 8, 30)), halo,
                      random_float(seed) < 0.75f};
}

static bool contains(Rect rect, int x, int y) {
    return x >= rect.x && x < rect.x + rect.width && y >= rect.y && y < rect.y + rect.height;
}

static void paint(int pixels[SIDE][SIDE], Rect rect) {
    for (int y = rect.y; y < rect.y + rect.height; y++) {
        for (int x = rect.x; x < rect.x + rect.width; x++) {
            pixels[y][x]++;
        }
    }
}

static void tiles_cover_their_area_once(void **state) {
    (void)state;
    uint64_t seed = 1;
    for (int trial = 0; trial < TRIALS; trial++) {
        const TileGrid grid = random_plan(&seed).tiles;
        int pixels[SIDE][SIDE] = {0};
        for (int tile = 0; tile < tile_grid_count(&grid); tile++) {
            assert_true(rect_pixels(tile_grid_rect(&grid, tile)) > 0);
            paint(pixels, tile_grid_rect(&grid, tile));
        }
        for (int i = 0; i < SIDE * SIDE; i++) {
            assert_int_equal(pixels[i / SIDE][i % SIDE], contains(grid.area, i % SIDE, i / SIDE));
        }
    }
}

/* By pixels, so that it shares no arithmetic with the scheduler. */
static bool can_finish(const TilePlan *plan, int traced[SIDE][SIDE], int patch) {
    const Rect area = tile_grid_rect(&plan->patches, patch);
    const int halo = plan->overlap ? plan->halo : SIDE;
    for (int y = area.y - halo; y < area.y + area.height + halo; y++) {
        for (int x = area.x - halo; x < area.x + area.width + halo; x++) {
            if (contains(plan->tiles.area, x, y) && !traced[y][x]) {
                return false;
            }
        }
    }
    return true;
}

static int take_tiles_shuffled(Scheduler *scheduler, int *tiles, uint64_t *seed) {
    int count = 0;
    for (int tile = 0; scheduler_take_tile(scheduler, &tile); count++) {
        const int place = random_int(seed, 0, count);
        tiles[count] = tiles[place];
        tiles[place] = tile;
    }
    return count;
}

static void check_pass(Scheduler *scheduler, uint64_t *seed) {
    static int tiles[MOST_TILES];
    const TilePlan *plan = &scheduler->plan;
    int traced[SIDE][SIDE] = {0};
    bool taken[MOST_TILES] = {0};
    scheduler_start_pass(scheduler, true, true);
    const int count = take_tiles_shuffled(scheduler, tiles, seed);
    assert_int_equal(count, tile_grid_count(&plan->tiles));
    for (int i = 0; i < count; i++) {
        assert_false(scheduler_is_empty(scheduler));
        paint(traced, tile_grid_rect(&plan->tiles, tiles[i]));
        scheduler_tile_done(scheduler, tiles[i]);
        for (int patch = 0; scheduler_take_patch(scheduler, &patch); taken[patch] = true) {
            assert_false(taken[patch]);
            assert_true(tile_plan_patch_needs(plan, patch, tiles[i]));
        }
        const int probe = random_int(seed, 0, tile_grid_count(&plan->patches) - 1);
        assert_int_equal(taken[probe], can_finish(plan, traced, probe));
    }
    assert_true(scheduler_is_empty(scheduler));
}

static void patch_is_ready_exactly_when_its_halo_is_traced(void **state) {
    (void)state;
    uint64_t seed = 2;
    for (int trial = 0; trial < TRIALS; trial++) {
        const TilePlan plan = random_plan(&seed);
        Scheduler scheduler;
        Error error;
        assert_succeeds(scheduler_create(&scheduler, &plan, &error), &error);
        check_pass(&scheduler, &seed);
        check_pass(&scheduler, &seed);
        scheduler_destroy(&scheduler);
    }
}

static void pass_may_only_trace_or_only_finish(void **state) {
    (void)state;
    const Rect area = {0, 0, 40, 20};
    const TilePlan plan = {tile_grid_make(area, 16, 16), tile_grid_make(area, 20, 20), 4, true};
    Scheduler scheduler;
    Error error;
    assert_succeeds(scheduler_create(&scheduler, &plan, &error), &error);
    int index = 0;

    scheduler_start_pass(&scheduler, true, false);
    while (scheduler_take_tile(&scheduler, &index)) {
        scheduler_tile_done(&scheduler, index);
    }
    assert_int_equal(index, 5);
    assert_false(scheduler_await_patch(&scheduler, &index));

    scheduler_start_pass(&scheduler, false, true);
    assert_false(scheduler_take_tile(&scheduler, &index));
    assert_true(scheduler_await_patch(&scheduler, &index));
    assert_true(scheduler_await_patch(&scheduler, &index));
    assert_false(scheduler_await_patch(&scheduler, &index));
    scheduler_destroy(&scheduler);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(tiles_cover_their_area_once),
        cmocka_unit_test(patch_is_ready_exactly_when_its_halo_is_traced),
        cmocka_unit_test(pass_may_only_trace_or_only_finish),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

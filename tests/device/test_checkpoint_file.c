#include <unistd.h>

#include "base/input_file.h"
#include "base/memory.h"
#include "film/checkpoint.h"
#include "support/support.h"

typedef struct Sample {
    FilmLight light[2];
    FilmGuides guides[2];
    Checkpoint checkpoint;
} Sample;

static Checkpoint *sample_empty(Sample *sample) {
    *sample = (Sample){
        .checkpoint = {
            .fingerprint = {11, 22, 33},
            .film = {.light = sample->light, .guides = sample->guides, .area = {0, 0, 2, 1}}}};
    return &sample->checkpoint;
}

static Bytes sample_saved(Sample *sample) {
    Checkpoint *checkpoint = sample_empty(sample);
    checkpoint->spp = 5;
    checkpoint->light_unit = 0.25f;
    checkpoint->depth_scale = 2.5f;
    checkpoint->discarded_samples = 3;
    sample->light[1].scattered[1][2] = INT64_MIN;
    sample->guides[1].depth = INT64_MAX;
    const char *path = scratch_path("film");
    Error error;
    Bytes bytes;
    assert_succeeds(checkpoint_write(path, checkpoint, &error), &error);
    assert_succeeds(input_file_read(path, &bytes, &error), &error);
    return bytes;
}

static bool parse(char *bytes, size_t size, Sample *sample, Error *error) {
    FILE *stream = fmemopen(bytes, size, "rb");
    assert_non_null(stream);
    const bool parsed = checkpoint_parse("film", stream, sample_empty(sample), error);
    assert_int_equal(fclose(stream), 0);
    return parsed;
}

static void assert_refused(char *bytes, size_t size) {
    Sample sample;
    Error error;
    assert_false(parse(bytes, size, &sample, &error));
    assert_int_equal(error.status, STATUS_BAD_INPUT);
}

static void everything_survives_a_round_trip(void **state) {
    (void)state;
    Sample saved, read;
    const Bytes bytes = sample_saved(&saved);
    Error error;
    assert_succeeds(parse(bytes.data, bytes.size, &read, &error), &error);
    assert_memory_equal(read.light, saved.light, sizeof read.light);
    assert_memory_equal(read.guides, saved.guides, sizeof read.guides);
    assert_int_equal(read.checkpoint.spp, 5);
    assert_near(read.checkpoint.light_unit, 0.25, 0);
    assert_near(read.checkpoint.depth_scale, 2.5, 0);
    assert_int_equal(read.checkpoint.discarded_samples, 3);
    free(bytes.data);
}

static void any_flipped_bit_is_refused(void **state) {
    (void)state;
    Sample saved;
    const Bytes bytes = sample_saved(&saved);
    uint8_t *data = (uint8_t *)bytes.data;
    for (size_t bit = 0; bit < 8 * bytes.size; bit++) {
        data[bit / 8] ^= (uint8_t)(1 << bit % 8);
        assert_refused(bytes.data, bytes.size);
        data[bit / 8] ^= (uint8_t)(1 << bit % 8);
    }
    free(bytes.data);
}

static void any_other_length_is_refused(void **state) {
    (void)state;
    Sample saved;
    const Bytes bytes = sample_saved(&saved);
    for (size_t size = 1; size < bytes.size; size++) {
        assert_refused(bytes.data, size);
    }
    assert_refused(bytes.data, bytes.size + 1);
    free(bytes.data);
}

static void unlocking_removes_only_the_locks_own_file(void **state) {
    (void)state;
    (void)scratch_write_text("taken.lock", "notes");
    const char *const names[] = {"free", "taken"};
    for (int i = 0; i < 2; i++) {
        CheckpointLock lock;
        Error error;
        assert_succeeds(checkpoint_lock(scratch_path(names[i]), &lock, &error), &error);
        checkpoint_unlock(&lock);
    }
    assert_int_equal(access(scratch_path("free.lock"), F_OK), -1);
    assert_int_equal(access(scratch_path("taken.lock"), F_OK), 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(everything_survives_a_round_trip),
        cmocka_unit_test(any_flipped_bit_is_refused),
        cmocka_unit_test(any_other_length_is_refused),
        cmocka_unit_test(unlocking_removes_only_the_locks_own_file),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

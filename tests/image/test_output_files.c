#include <limits.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/input_file.h"
#include "base/memory.h"
#include "base/output_file.h"
#include "base/output_guard.h"
#include "support/support.h"

static void expect_text(const char *path, const char *text) {
    Bytes bytes;
    Error error;
    assert_succeeds(input_file_read(path, &bytes, &error), &error);
    assert_string_equal(bytes.data, text);
    free(bytes.data);
}

static void save(const char *path, const char *text) {
    Error error;
    assert_succeeds(output_file_save(path, text, strlen(text), &error), &error);
}

static void expect_refusal(const char *path, const char *cause) {
    Error error;
    assert_false(output_file_save(path, "new", 3, &error));
    assert_int_equal(error.status, STATUS_SYSTEM);
    assert_contains(error.message, cause);
}

static void links_are_written_through(void **state) {
    (void)state;
    save("store/target", "old");
    assert_int_equal(symlink("target", "store/near"), 0);
    assert_int_equal(symlink(scratch_path("store/near"), "far"), 0);
    assert_int_equal(symlink("store/later/new", "dangling"), 0);
    save("far", "new");
    save("dangling", "made");
    expect_text("store/target", "new");
    expect_text("store/later/new", "made");
    struct stat status;
    assert_true(lstat("far", &status) == 0 && S_ISLNK(status.st_mode));

    assert_int_equal(symlink("loop", "loop"), 0);
    expect_refusal("loop", "symbolic links");
    expect_refusal("missing/../loop", "symbolic links");
}

static void permissions_are_kept_and_obeyed(void **state) {
    (void)state;
    save("private", "old");
    assert_int_equal(chmod("private", 0600), 0);
    save("private", "kept");
    struct stat status;
    assert_int_equal(stat("private", &status), 0);
    assert_int_equal(status.st_mode & 0777, 0600);

    assert_int_equal(chmod("private", 0444), 0);
    expect_refusal("private", "read-only");
    expect_refusal("missing/../private", "read-only");
    expect_text("private", "kept");
    expect_refusal(".", "not a file");
    expect_refusal("folder/", "cannot be written");
}

static void writers_of_one_name_do_not_mix(void **state) {
    (void)state;
    char name[NAME_MAX + 1] = {0};
    memset(name, 'n', NAME_MAX);
    OutputFile first;
    OutputFile second;
    Error error;
    assert_succeeds(output_file_open(&first, name, &error), &error);
    assert_succeeds(output_file_open(&second, name, &error), &error);
    (void)fputs("the first", first.stream);
    (void)fputs("second", second.stream);
    assert_succeeds(output_file_commit(&first, &error), &error);
    expect_text(name, "the first");
    assert_succeeds(output_file_commit(&second, &error), &error);
    expect_text(name, "second");
}

static void the_guard_knows_an_input_by_any_name(void **state) {
    (void)state;
    save("in/deep/scene", "text");
    assert_int_equal(symlink("in/deep", "shortcut"), 0);
    assert_int_equal(link("in/deep/scene", "twin"), 0);
    const char *const names[] = {"in/deep/scene",
                                 "./in//deep/scene",
                                 "shortcut/../deep/scene",
                                 "new/../in/deep/scene",
                                 "twin",
                                 scratch_path("shortcut/scene")};
    for (size_t i = 0; i < 2 * COUNT_OF(names); ++i) {
        OutputGuard guard = {0};
        Error error;
        if (i % 2) {
            assert_true(output_guard_add_input(&guard, names[0], &error));
            assert_true(output_guard_add_input(&guard, names[i / 2], &error));
            assert_false(output_guard_add_output(&guard, names[i / 2], &error));
        } else {
            assert_true(output_guard_add_output(&guard, names[i / 2], &error));
            const TesseraSceneInfo scene = {.files = names, .file_count = 1};
            assert_false(output_guard_add_scene(&guard, &scene, &error));
        }
        assert_int_equal(error.status, STATUS_BAD_INPUT);
        assert_contains(error.message, "is an input");
        output_guard_free(&guard);
    }
}

static void the_guard_keeps_outputs_apart_before_they_exist(void **state) {
    (void)state;
    assert_int_equal(symlink("out/a.png", "latest.png"), 0);
    OutputGuard guard = {0};
    Error error;
    assert_true(output_guard_add_output(&guard, "out/a.png", &error));
    assert_true(output_guard_add_output(&guard, "out/..a.png", &error));
    assert_true(output_guard_add_output(&guard, "a.png", &error));
    assert_true(output_guard_add_output(&guard, NULL, &error));
    assert_false(output_guard_add_output(&guard, "out/b/.././a.png", &error));
    assert_false(output_guard_add_output(&guard, "latest.png", &error));
    assert_string_equal(error.message, "latest.png: is named for two outputs, once as out/a.png");
    assert_int_not_equal(access("out", F_OK), 0);
    output_guard_free(&guard);
}

static int enter_scratch_folder(void **state) {
    (void)state;
    return chdir(scratch_path("."));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(links_are_written_through),
        cmocka_unit_test(permissions_are_kept_and_obeyed),
        cmocka_unit_test(writers_of_one_name_do_not_mix),
        cmocka_unit_test(the_guard_knows_an_input_by_any_name),
        cmocka_unit_test(the_guard_keeps_outputs_apart_before_they_exist),
    };
    return cmocka_run_group_tests(tests, enter_scratch_folder, NULL);
}

/* In a build with TESSERA_CHECK_BOUNDS, an index just out of range stops and names its array. */
#include "world.h"

#include <signal.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "kernel/film/film.h"
#include "kernel/geometry/traverse.h"

#ifdef TESSERA_CHECK_BOUNDS
#define CHECKS_BOUNDS true
#else
#define CHECKS_BOUNDS false
#endif

enum {
    FILM_SIDE = 4
};

/* Uses the last index that is in range, or the one `excess` after it. */
typedef void (*Access)(uint32_t excess);

/* Runs in a child, and returns its wait status. */
static int access_in_child(Access run, uint32_t excess, char *message, size_t capacity) {
    FILE *log = tmpfile();
    assert_non_null(log);
    const pid_t child = fork();
    assert_true(child >= 0);
    if (child == 0) {
        if (setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0}) != 0 ||
            dup2(fileno(log), STDERR_FILENO) < 0) {
            _exit(1);
        }
        run(excess);
        _exit(0);
    }
    int status = 0;
    assert_int_equal(waitpid(child, &status, 0), child);
    rewind(log);
    message[fread(message, 1, capacity - 1, log)] = '\0';
    assert_int_equal(fclose(log), 0);
    return status;
}

static void assert_stops_past_the_end(Access run, const char *expected) {
    char message[1024];
    assert_int_equal(access_in_child(run, 0, message, sizeof message), 0);
    const int status = access_in_child(run, 1, message, sizeof message);
    assert_true(WIFSIGNALED(status) && WTERMSIG(status) == SIGABRT);
    assert_contains(message, expected);
}

static void trace_a_lone_triangle(uint32_t excess) {
    Specimen specimen = specimen_compile(
        scene_printed("Shape \"trianglemesh\" \"point3 P\" [-1 -1 1  1 -1 1  0 1 1]"));
    ((Triangle *)specimen.view->triangles)->surface += excess;
    (void)specimen_radiance(&specimen, (Ray){.direction = {0, 0, 1}}, 1);
    specimen_free(&specimen);
}

static void push_a_node(uint32_t excess) {
    NodeGroup stack[TRAVERSAL_STACK_SIZE + 1];
    Traversal walk = {.stack_size = TRAVERSAL_STACK_SIZE - 1 + excess};
    traversal_start_tree(&walk, 0);
    traversal_push(&walk, stack);
}

/* The pixel after a row's last is still inside the film's memory. */
static void find_a_pixel(uint32_t excess) {
    const Film film = {.area = {0, 0, FILM_SIDE, FILM_SIDE}};
    const Path path = {.pixel = pixel_pack(FILM_SIDE - 1 + (int)excess, 0)};
    (void)path_film_index(&film, &path);
}

static void a_compiled_scene_knows_its_lengths(void **state) {
    (void)state;
    (void)scratch_path("world.pbrt"); /* The parent makes the folder, and so removes it. */
    assert_stops_past_the_end(trace_a_lone_triangle, "index within scene->surfaces");
}

static void a_full_stack_takes_no_more(void **state) {
    (void)state;
    assert_stops_past_the_end(push_a_node, "index within traversal stack");
}

static void a_pixel_cannot_wrap_to_the_next_row(void **state) {
    (void)state;
    assert_stops_past_the_end(find_a_pixel, "index within film");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_compiled_scene_knows_its_lengths),
        cmocka_unit_test(a_full_stack_takes_no_more),
        cmocka_unit_test(a_pixel_cannot_wrap_to_the_next_row),
    };
    return CHECKS_BOUNDS ? cmocka_run_group_tests(tests, NULL, NULL) : TEST_SKIPPED;
}

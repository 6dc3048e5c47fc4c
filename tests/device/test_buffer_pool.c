/* A device's pool of buffers, over a mock that has a set amount of memory. */
#include "device/device.h"
#include "support/support.h"

enum {
    MEBIBYTE = 1 << 20,
    ROOM = 10 * MEBIBYTE,
};

static size_t allocated;

static bool allocate(Device *device, Buffer *buffer, const char *purpose, Error *error) {
    (void)device;
    if (allocated + buffer->capacity > ROOM) {
        error_format(error, STATUS_SYSTEM, "no room for %s", purpose);
        error->out_of_memory = true;
        return false;
    }
    allocated += buffer->capacity;
    buffer->bytes = malloc(1);
    return true;
}

static void release(Device *device, Buffer buffer) {
    (void)device;
    allocated -= buffer.capacity;
    free(buffer.bytes);
}

static void close_mock(Device *device) {
    (void)device;
}

static int open_device(void **state) {
    static const DeviceOperations operations = {allocate, release, .close = close_mock};
    *state = memory_zeroed(1, sizeof(Device), &(Error){0});
    device_init(*state, &operations);
    return 0;
}

static int close_device(void **state) {
    device_close(*state);
    return allocated != 0;
}

static Buffer take(Device *device, size_t size) {
    Buffer buffer = {0};
    Error error;
    assert_succeeds(device_take(device, MEMORY_DEVICE, size, "a test", &buffer, &error), &error);
    assert_true(buffer.capacity >= size);
    return buffer;
}

static void a_buffer_serves_again_unless_it_is_far_too_large(void **state) {
    Buffer buffer = take(*state, MEBIBYTE);
    const void *bytes = buffer.bytes;
    device_give_back(*state, &buffer);
    Buffer small = take(*state, MEBIBYTE / 4);
    Buffer similar = take(*state, MEBIBYTE * 3 / 4);
    assert_ptr_equal(similar.bytes, bytes);
    assert_int_equal(device_usage(*state).allocations, 2);
    device_give_back(*state, &small);
    device_give_back(*state, &similar);
}

static void memory_stays_within_twice_what_was_ever_needed(void **state) {
    uint64_t seed = 1;
    for (int i = 0; i < 2000; i++) {
        Buffer buffer = take(*state, (size_t)(random_float(&seed) * MEBIBYTE));
        assert_true(allocated <= (size_t)2 * MEBIBYTE);
        assert_int_equal(device_usage(*state).device_bytes, allocated);
        device_give_back(*state, &buffer);
    }
}

static void idle_buffers_make_way_for_a_large_one(void **state) {
    Buffer buffer = take(*state, (size_t)6 * MEBIBYTE);
    device_give_back(*state, &buffer);
    buffer = take(*state, (size_t)9 * MEBIBYTE);
    Buffer refused = {0};
    Error error;
    assert_false(device_take(*state, MEMORY_DEVICE, ROOM, "a test", &refused, &error));
    assert_true(error.out_of_memory);
    device_give_back(*state, &buffer);
}

int main(void) {
#define POOL_TEST(name) cmocka_unit_test_setup_teardown(name, open_device, close_device)
    const struct CMUnitTest tests[] = {
        POOL_TEST(a_buffer_serves_again_unless_it_is_far_too_large),
        POOL_TEST(memory_stays_within_twice_what_was_ever_needed),
        POOL_TEST(idle_buffers_make_way_for_a_large_one),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

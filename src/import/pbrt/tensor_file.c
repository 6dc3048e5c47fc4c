#include "import/pbrt/tensor_file.h"

#include <string.h>

#include "base/memory.h"

static const char SIGNATURE[] = "tensor_file"; /* With its NUL. */

/* Reads past the end give zeros, and are remembered. */
typedef struct TensorCursor {
    const uint8_t *bytes;
    size_t size, at;
    bool is_past_end;
} TensorCursor;

static const uint8_t *cursor_skip(TensorCursor *cursor, size_t count) {
    const uint8_t *start = cursor->bytes + cursor->at;
    cursor->is_past_end |= count > cursor->size - cursor->at;
    cursor->at += cursor->is_past_end ? 0 : count;
    return start;
}

static uint64_t cursor_integer(TensorCursor *cursor, size_t bytes) {
    const uint8_t *start = cursor_skip(cursor, bytes);
    uint64_t value = 0;
    memcpy(&value, start, cursor->is_past_end ? 0 : bytes);
    return value;
}

static bool refuse_as_cut_off(Error *error) {
    return error_set(error, STATUS_BAD_INPUT,
                     "the file is cut off, or its list of fields is damaged");
}

static bool field_parse(TensorCursor *cursor, Tensor *field, Error *error) {
    static const uint8_t type_sizes[] = {0, 1, 1, 2, 2, 4, 4, 8, 8, 2, 4, 8};
    field->name_length = cursor_integer(cursor, sizeof(uint16_t));
    field->name = cursor_skip(cursor, field->name_length);
    field->axis_count = cursor_integer(cursor, sizeof(uint16_t));
    field->type = (uint8_t)cursor_integer(cursor, sizeof(uint8_t));
    const uint64_t offset = cursor_integer(cursor, sizeof(uint64_t));
    if (cursor->is_past_end || offset > cursor->size) {
        return refuse_as_cut_off(error);
    }
    if (field->type == 0 || field->type >= COUNT_OF(type_sizes)) {
        return error_set(error, STATUS_BAD_INPUT, "a field has the unknown type %u", field->type);
    }
    if (field->axis_count > TENSOR_MOST_AXES) {
        return error_set(error, STATUS_BAD_INPUT, "a field has %zu axes; the limit is %d",
                         field->axis_count, TENSOR_MOST_AXES);
    }
    field->data = cursor->bytes + offset;
    field->count = 1;
    bool overflows = false;
    for (size_t axis = 0; axis < field->axis_count; axis++) {
        field->shape[axis] = cursor_integer(cursor, sizeof(uint64_t));
        overflows |= __builtin_mul_overflow(field->count, field->shape[axis], &field->count);
    }
    const size_t room = (cursor->size - offset) / type_sizes[field->type];
    return (!cursor->is_past_end && !overflows && field->count <= room) || refuse_as_cut_off(error);
}

bool tensor_file_parse(const void *bytes, size_t size, TensorFile *file, Error *error) {
    if (size < sizeof SIGNATURE || memcmp(bytes, SIGNATURE, sizeof SIGNATURE) != 0) {
        return error_set(error, STATUS_BAD_INPUT,
                         "this is not a tensor file, as those of the RGL material database are");
    }
    TensorCursor cursor = {bytes, size, sizeof SIGNATURE, false};
    const unsigned major = (unsigned)cursor_integer(&cursor, sizeof(uint8_t));
    const unsigned minor = (unsigned)cursor_integer(&cursor, sizeof(uint8_t));
    file->field_count = cursor_integer(&cursor, sizeof(uint32_t));
    if (cursor.is_past_end) {
        return refuse_as_cut_off(error);
    }
    if (major != 1 || minor != 0) {
        return error_set(error, STATUS_BAD_INPUT, "the file is of version %u.%u; only 1.0 is known",
                         major, minor);
    }
    if (file->field_count > TENSOR_MOST_FIELDS) {
        return error_set(error, STATUS_BAD_INPUT, "the file has %zu fields; the limit is %d",
                         file->field_count, TENSOR_MOST_FIELDS);
    }
    for (size_t i = 0; i < file->field_count; i++) {
        if (!field_parse(&cursor, &file->fields[i], error)) {
            return false;
        }
    }
    return true;
}

const Tensor *tensor_file_find(const TensorFile *file, const char *name) {
    for (const Tensor *field = file->fields; field < file->fields + file->field_count; field++) {
        if (field->name_length == strlen(name) && memcmp(field->name, name, strlen(name)) == 0) {
            return field;
        }
    }
    return NULL;
}

const Tensor *tensor_file_require(const TensorFile *file, const char *name, TensorType type,
                                  size_t axis_count, Error *error) {
    const Tensor *field = tensor_file_find(file, name);
    if (!field) {
        error_format(error, STATUS_BAD_INPUT, "the file has no field \"%s\"", name);
    } else if (field->type != type || field->axis_count != axis_count) {
        error_format(error, STATUS_BAD_INPUT, "the field \"%s\" must hold %s in %zu dimensions",
                     name, type == TENSOR_BYTES ? "bytes" : "32-bit floats", axis_count);
        return NULL;
    }
    return field;
}

float tensor_float(const Tensor *tensor, size_t index) {
    float value;
    memcpy(&value, tensor->data + index * sizeof value, sizeof value);
    return value;
}

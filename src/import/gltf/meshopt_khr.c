#include "import/gltf/meshopt_khr.h"

#include <sys/param.h>

/* Elements come in blocks. A block has a plane of deltas for each byte of an element, and a plane
 * comes in groups. Four planes are a channel, which has one way to make its deltas. */
enum {
    BLOCK_BYTES = 8192,
    BLOCK_ELEMENTS = 256,
    GROUP_ELEMENTS = 16,
    CHANNEL_BYTES = 4,
    LEAST_TAIL_BYTES = 24,
};

typedef enum PlaneCoding {
    PLANE_NARROW,
    PLANE_WIDE,
    PLANE_ZERO,
    PLANE_LITERAL,
} PlaneCoding;

typedef enum ChannelMode {
    CHANNEL_BYTE_DELTAS,
    CHANNEL_SHORT_DELTAS,
    CHANNEL_ROTATED_XOR, /* The mode's upper four bits are the rotation. */
} ChannelMode;

/* NULL if there are too few. */
static const uint8_t *span_take(ByteSpan *rest, size_t count) {
    if (rest->size < count) {
        return NULL;
    }
    *rest = (ByteSpan){rest->data + count, rest->size - count};
    return rest->data - count;
}

static unsigned two_bits_at(const uint8_t *bytes, size_t index) {
    return bytes[index / 4] >> (index % 4 * 2) & 3U;
}

/* A delta of all ones stands for a whole byte, which follows the group. */
static bool group_read(ByteSpan *rest, unsigned bits, uint8_t *deltas) {
    const uint8_t *packed = span_take(rest, GROUP_ELEMENTS * bits / 8);
    const unsigned ones = (1U << bits) - 1;
    for (unsigned i = 0; packed && bits > 0 && i < GROUP_ELEMENTS; i++) {
        const unsigned shift = bits == 1 ? i % 8 : 8 - bits - i * bits % 8;
        deltas[i] = (uint8_t)(packed[i * bits / 8] >> shift & ones);
        if (deltas[i] == ones && bits < 8) {
            const uint8_t *whole = span_take(rest, 1);
            if (!whole) {
                return false;
            }
            deltas[i] = *whole;
        }
    }
    return packed != NULL;
}

/* `deltas` starts zeroed, and holds whole groups. */
static bool plane_read(ByteSpan *rest, PlaneCoding coding, size_t count, uint8_t *deltas) {
    static const uint8_t GROUP_BITS[][4] = {
        [PLANE_NARROW] = {0, 1, 2, 4}, [PLANE_WIDE] = {1, 2, 4, 8}};
    if (coding == PLANE_ZERO) {
        return true;
    }
    if (coding == PLANE_LITERAL) {
        const uint8_t *bytes = span_take(rest, count);
        return bytes && memcpy(deltas, bytes, count);
    }
    const size_t groups = howmany(count, GROUP_ELEMENTS);
    const uint8_t *widths = span_take(rest, howmany(groups, 4));
    bool ok = widths != NULL;
    for (size_t i = 0; ok && i < groups; i++) {
        ok = group_read(rest, GROUP_BITS[coding][two_bits_at(widths, i)],
                        deltas + i * GROUP_ELEMENTS);
    }
    return ok;
}

static uint32_t channel_next(uint32_t previous, uint32_t delta, uint8_t mode) {
    if ((mode & 15) == CHANNEL_ROTATED_XOR) {
        const unsigned turn = mode >> 4;
        return previous ^ (delta >> turn | delta << (-turn & 31));
    }
    const unsigned bits = mode == CHANNEL_BYTE_DELTAS ? 8 : 16;
    const uint32_t ones = (1U << bits) - 1;
    uint32_t next = 0;
    for (unsigned shift = 0; shift < 32; shift += bits) {
        const uint32_t zigzag = delta >> shift & ones;
        next |= (((previous >> shift) + (zigzag >> 1 ^ -(zigzag & 1))) & ones) << shift;
    }
    return next;
}

typedef struct AttributeStream {
    ByteSpan rest;
    size_t stride;
    const uint8_t *modes;    /* Of each channel. */
    const uint8_t *previous; /* The element before the next. */
} AttributeStream;

static bool attribute_block_read(AttributeStream *stream, size_t count, uint8_t *elements) {
    const uint8_t *codings = span_take(&stream->rest, stream->stride / CHANNEL_BYTES);
    for (size_t first = 0; codings && first < stream->stride; first += CHANNEL_BYTES) {
        const uint8_t mode = stream->modes[first / CHANNEL_BYTES];
        if (mode > CHANNEL_SHORT_DELTAS && (mode & 15) != CHANNEL_ROTATED_XOR) {
            return false;
        }
        uint8_t planes[CHANNEL_BYTES][BLOCK_ELEMENTS] = {0};
        for (size_t i = 0; i < CHANNEL_BYTES; i++) {
            if (!plane_read(&stream->rest, two_bits_at(codings, first + i), count, planes[i])) {
                return false;
            }
        }
        uint32_t value = 0;
        memcpy(&value, stream->previous + first, sizeof value);
        for (size_t i = 0; i < count; i++) {
            const uint32_t delta = (uint32_t)planes[3][i] << 24 |
                                   (uint32_t)(planes[2][i] << 16 | planes[1][i] << 8) |
                                   planes[0][i];
            value = channel_next(value, delta, mode);
            memcpy(elements + i * stream->stride + first, &value, sizeof value);
        }
    }
    stream->previous = elements + (count - 1) * stream->stride;
    return codings != NULL;
}

bool attributes_1_decode(ByteSpan packed, size_t count, size_t stride, uint8_t *elements) {
    const size_t channels = stride / CHANNEL_BYTES;
    const size_t tail = MAX(stride + channels, LEAST_TAIL_BYTES);
    if (packed.size <= tail) {
        return false;
    }
    const uint8_t *modes = packed.data + packed.size - channels;
    AttributeStream stream = {
        {packed.data + 1, packed.size - 1 - tail}, stride, modes, modes - stride};
    const size_t block =
        MIN(BLOCK_BYTES / stride / GROUP_ELEMENTS * GROUP_ELEMENTS, BLOCK_ELEMENTS);
    for (size_t done = 0; done < count; done += block) {
        if (!attribute_block_read(&stream, MIN(block, count - done), elements + done * stride)) {
            return false;
        }
    }
    return stream.rest.size == 0;
}

void colour_filter_undo(void *elements, size_t count, size_t stride) {
    const unsigned bits = stride == 4 ? 8 : 16;
    const int ones = (1 << bits) - 1;
    for (uint8_t *element = elements; count > 0; count--, element += stride) {
        uint64_t word = 0;
        memcpy(&word, element, stride);
        const int luma = (int)(word & ones);
        const int orange = bits == 8 ? (int8_t)(word >> 8) : (int16_t)(word >> 16);
        const int green = bits == 8 ? (int8_t)(word >> 16) : (int16_t)(word >> 32);
        /* Alpha gives up its top bit to mark how many bits all four have. */
        const int marked = (int)(word >> 3 * bits);
        const int white = (int)(UINT32_MAX >> __builtin_clz((unsigned)marked | 1));
        const int rgba[] = {luma + orange - green, luma + green, luma - orange - green,
                            (marked << 1 & white) | (marked & 1)};
        word = 0;
        for (unsigned i = 0; i < 4; i++) {
            const uint64_t level = (uint64_t)MIN(MAX(rgba[i], 0), white);
            word |= (level * ones + white / 2) / white << i * bits;
        }
        memcpy(element, &word, stride);
    }
}

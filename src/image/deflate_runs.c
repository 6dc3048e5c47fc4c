/* One block with its own Huffman code, as RFC 1951 describes, in which every match is at a distance
 * of 1. A first pass counts the symbols, and a second writes them. */
#include "image/deflate_runs.h"

#include <endian.h>
#include <libdeflate.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

enum {
    END_OF_BLOCK = 256,
    SYMBOLS = 286,
    MAX_CODE_BITS = 14, /* Four such codes fit a word beside a part of a byte. */
    MIN_RUN = 8,
    MAX_RUN = 258,
    SLACK_BYTES = 256, /* For the block's header, the lead and the tail. */
};

static uint64_t load_word(const uint8_t *bytes) {
    uint64_t word = 0;
    memcpy(&word, bytes, sizeof word);
    return word;
}

/* How often the byte before `at` repeats, in whole words, up to the longest match. */
static inline size_t run_length(const uint8_t *at, const uint8_t *end) {
    const uint64_t repeated = at[-1] * UINT64_C(0x0101010101010101);
    const size_t most = MIN((size_t)(end - at), MAX_RUN);
    size_t length = 0;
    while (length + MIN_RUN <= most && load_word(at + length) == repeated) {
        length += MIN_RUN;
    }
    return length;
}

/* Past the shortest, a symbol stands for lengths that share their three highest bits, less 3. */
static inline int extra_bits(size_t run) {
    return MAX(29 - __builtin_clz((unsigned)run - 3), 0);
}

static inline size_t run_symbol(size_t run) {
    return END_OF_BLOCK + 1 + 4 * (size_t)extra_bits(run) + ((run - 3) >> extra_bits(run));
}

static void count_symbols(const uint8_t *at, const uint8_t *end, uint32_t counts[SYMBOLS]) {
    uint32_t literals[MIN_RUN][UINT8_MAX + 1] = {
        0}; /* Apart, so that no count waits for another. */
    counts[END_OF_BLOCK] = counts[*at++] = 1;
    while (end - at >= MIN_RUN) {
        const size_t run = run_length(at, end);
        if (run > 0) {
            ++counts[run_symbol(run)];
            at += run;
            continue;
        }
        for (int i = 0; i < MIN_RUN; ++i) {
            ++literals[i][*at++];
        }
    }
    while (at < end) {
        ++counts[*at++];
    }
    for (int i = 0; i < MIN_RUN; ++i) {
        for (int byte = 0; byte <= UINT8_MAX; ++byte) {
            counts[byte] += literals[i][byte];
        }
    }
}

typedef struct HuffmanNode {
    uint32_t weight;
    int symbol, parent, depth;
} HuffmanNode;

typedef struct HuffmanCode {
    uint16_t bits, length; /* The first bit is the lowest. */
} HuffmanCode;

static int compare_nodes(const void *one, const void *other) {
    const HuffmanNode *a = one, *b = other;
    return a->weight != b->weight ? (a->weight > b->weight ? 1 : -1) : a->symbol - b->symbol;
}

/* Van Leeuwen's two queues: sorted leaves, and then the nodes in the order that they are made.
 * Counts below `least` are raised to it. Returns the longest length. */
static int choose_lengths(const uint32_t counts[SYMBOLS], uint32_t least,
                          HuffmanCode codes[SYMBOLS]) {
    HuffmanNode nodes[2 * SYMBOLS] = {0};
    int leaves = 0;
    for (int symbol = 0; symbol < SYMBOLS; ++symbol) {
        if (counts[symbol] > 0) {
            nodes[leaves++] = (HuffmanNode){MAX(counts[symbol], least), .symbol = symbol};
        }
    }
    qsort(nodes, (size_t)leaves, sizeof *nodes, compare_nodes);
    const int root = 2 * leaves - 2;
    for (int made = leaves, leaf = 0, inner = leaves; made <= root; ++made) {
        for (int child = 0; child < 2; ++child) {
            const bool takes_leaf =
                leaf < leaves && (inner == made || nodes[leaf].weight <= nodes[inner].weight);
            HuffmanNode *lightest = &nodes[takes_leaf ? leaf++ : inner++];
            lightest->parent = made;
            nodes[made].weight += lightest->weight;
        }
    }
    for (int i = root - 1; i >= 0; --i) {
        nodes[i].depth = nodes[nodes[i].parent].depth + 1;
        if (i < leaves) {
            codes[nodes[i].symbol].length = (uint16_t)nodes[i].depth;
        }
    }
    return nodes[0].depth;
}

static uint16_t reverse_bits(unsigned value, int count) {
    unsigned reversed = 0;
    for (int i = 0; i < count; ++i) {
        reversed = reversed << 1 | (value >> i & 1);
    }
    return (uint16_t)reversed;
}

static void choose_codes(const uint32_t counts[SYMBOLS], HuffmanCode codes[SYMBOLS]) {
    uint32_t least = 1;
    while (choose_lengths(counts, least, codes) > MAX_CODE_BITS) {
        least *= 4;
    }
    unsigned next = 0;
    for (int length = 1; length <= MAX_CODE_BITS; ++length, next *= 2) {
        for (int symbol = 0; symbol < SYMBOLS; ++symbol) {
            if (codes[symbol].length == length) {
                codes[symbol].bits = reverse_bits(next++, length);
            }
        }
    }
}

typedef struct BitWriter {
    uint8_t *next;
    uint64_t bits;
    int count;
} BitWriter;

static inline void add_bits(BitWriter *writer, uint64_t bits, int count) {
    writer->bits |= bits << writer->count;
    writer->count += count;
}

static inline void add_code(BitWriter *writer, HuffmanCode code) {
    add_bits(writer, code.bits, code.length);
}

/* Stores a whole word, and moves on by the bytes of it that are full. */
static inline void flush(BitWriter *writer) {
    const uint64_t word = htole64(writer->bits);
    memcpy(writer->next, &word, sizeof word);
    writer->next += writer->count / 8;
    writer->bits >>= writer->count & ~7;
    writer->count &= 7;
}

/* Lengths are sent in four plain bits each, and there are two distances of one bit. */
static void write_header(BitWriter *writer, const HuffmanCode codes[SYMBOLS]) {
    add_bits(writer, 2 << 1, 3); /* Not the last block, and with a code of its own. */
    add_bits(writer, SYMBOLS - 257, 5);
    add_bits(writer, 2 - 1, 5);
    add_bits(writer, 19 - 4, 4);
    for (int i = 0; i < 19; ++i) {
        add_bits(writer, i < 3 ? 0 : 4, 3); /* The first three would repeat lengths. */
        flush(writer);
    }
    for (int symbol = 0; symbol < SYMBOLS + 2; ++symbol) {
        add_bits(writer, reverse_bits(symbol < SYMBOLS ? codes[symbol].length : 1, 4), 4);
        flush(writer);
    }
}

static BitWriter write_symbols(BitWriter writer, const uint8_t *at, const uint8_t *end,
                               const HuffmanCode codes[SYMBOLS]) {
    add_code(&writer, codes[*at++]);
    flush(&writer);
    while (end - at >= MIN_RUN) {
        const size_t run = run_length(at, end);
        if (run > 0) {
            add_code(&writer, codes[run_symbol(run)]);
            add_bits(&writer, (run - 3) & ((1U << extra_bits(run)) - 1),
                     extra_bits(run) + 1); /* And distance 1. */
            flush(&writer);
            at += run;
            continue;
        }
        for (int i = 1; i <= MIN_RUN; ++i) {
            add_code(&writer, codes[*at++]);
            if (i % 4 == 0) {
                flush(&writer);
            }
        }
    }
    while (at < end) {
        add_code(&writer, codes[*at++]);
        flush(&writer);
    }
    add_code(&writer, codes[END_OF_BLOCK]);
    return writer;
}

uint8_t *deflate_runs(const uint8_t *bytes, size_t size, int *packed_size) {
    uint8_t *packed = malloc(size * MAX_CODE_BITS / 8 + SLACK_BYTES);
    if (!packed) {
        return NULL;
    }
    uint32_t counts[SYMBOLS] = {0};
    HuffmanCode codes[SYMBOLS] = {0};
    count_symbols(bytes, bytes + size, counts);
    choose_codes(counts, codes);
    BitWriter writer = {.next = mempcpy(packed, "\x78\x01", ZLIB_LEAD_BYTES)};
    write_header(&writer, codes);
    writer = write_symbols(writer, bytes, bytes + size, codes);

    /* An empty stored block reaches the end of a byte. */
    add_bits(&writer, 0, 3 + 7);
    flush(&writer);
    const uint32_t checksum = htobe32(libdeflate_adler32(1, bytes, size));
    uint8_t *end =
        mempcpy(mempcpy(writer.next, "\0\0\xff\xff\x03\0", 6), &checksum, sizeof checksum);
    *packed_size = (int)(end - packed);
    return packed;
}

/* A fast 64-bit check against accidents, not against forgery. Stored files depend on its value. */
#pragma once

#include <libdeflate.h>
#include <stdint.h>

/* CRC-32 above Adler-32. Start from 0; bytes may come in pieces. */
static inline uint64_t digest_add(uint64_t digest, const void *bytes, size_t size) {
    const uint64_t crc = libdeflate_crc32((uint32_t)(digest >> 32), bytes, size);
    return crc << 32 | libdeflate_adler32((uint32_t)digest, bytes, size);
}

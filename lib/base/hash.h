/* XXH3 hashes. Ids, labels and caches store them, so their values must never change. */
#ifndef OJ_BASE_HASH_H
#define OJ_BASE_HASH_H

#include "base/buf.h"

#include <stdint.h>

typedef struct {
    unsigned char bytes[16];
} Digest;

/* To hash several parts, pass each result as the next part's seed. */
uint64_t hash64(Str s, uint64_t seed);
Digest hash128(Str s, uint64_t seed);
/* The hash as a number from 0 up to 1. */
double hash_chance(Str s, uint64_t seed);
/* Adds 16 hexadecimal digits. */
void hash_put(Buf *out, uint64_t hash);

#endif

#include "base/hash.h"

#ifndef __clang_analyzer__
#define XXH_INLINE_ALL
#endif
#include <xxhash.h>

uint64_t hash64(Str s, uint64_t seed)
{
    return XXH3_64bits_withSeed(s.ptr, s.len, seed);
}

Digest hash128(Str s, uint64_t seed)
{
    XXH128_canonical_t canonical;
    XXH128_canonicalFromHash(&canonical, XXH3_128bits_withSeed(s.ptr, s.len, seed));
    Digest digest;
    memcpy(digest.bytes, canonical.digest, sizeof digest.bytes);
    return digest;
}

double hash_chance(Str s, uint64_t seed)
{
    return (double)(hash64(s, seed) >> 11) / (double)(1ULL << 53);
}

void hash_put(Buf *out, uint64_t hash)
{
    for (int shift = 60; shift >= 0; shift -= 4)
        buf_putc(out, "0123456789abcdef"[hash >> shift & 15]);
}

/* Tests on 16 bytes at a time, for loops that skip over ordinary text. */
#ifndef OJ_BASE_SCAN_H
#define OJ_BASE_SCAN_H

#include <endian.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

/* Signed, so that `block < ' '` marks both control bytes and bytes outside ASCII. */
typedef signed char ScanBlock __attribute__((vector_size(16)));

typedef unsigned char UnsignedBlock __attribute__((vector_size(16)));

static inline ScanBlock scan_load(const char *bytes)
{
    ScanBlock block;
    memcpy(&block, bytes, sizeof block);
    return block;
}

/* Whether a comparison marked any byte. */
static inline bool scan_any(ScanBlock marks)
{
    uint64_t halves[2];
    memcpy(halves, &marks, sizeof halves);
    return (halves[0] | halves[1]) != 0;
}

/* The position of the first marked byte, or the block's size. */
static inline size_t scan_first(ScanBlock marks)
{
    uint64_t halves[2];
    memcpy(halves, &marks, sizeof halves);
    return halves[0]   ? (size_t)__builtin_ctzll(le64toh(halves[0])) / 8
           : halves[1] ? 8 + (size_t)__builtin_ctzll(le64toh(halves[1])) / 8
                       : sizeof marks;
}

static inline size_t scan_count(ScanBlock marks)
{
    const uint64_t ones = 0x0101010101010101;
    uint64_t halves[2];
    memcpy(halves, &marks, sizeof halves);
    return ((halves[0] & ones) + (halves[1] & ones)) * ones >> 56;
}

#endif

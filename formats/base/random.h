/* Seeded random numbers (SplitMix64): `NcRandom random = {seed};`. The same on every machine. */
#pragma once

#include "base/hash.h"

typedef struct {
    uint64_t state;
} NcRandom;

static inline uint64_t nc_random_next(NcRandom *random) {
    return nc_hash_mix(random->state += 0x9e3779b97f4a7c15u);
}

/* In [0, count). */
static inline uint32_t nc_random_below(NcRandom *random, uint32_t count) {
    return (uint32_t)(((nc_random_next(random) >> 32) * count) >> 32);
}

/* In [low, high). */
static inline float nc_random_float(NcRandom *random, float low, float high) {
    return low + (high - low) * (float)(nc_random_next(random) >> 40) * 0x1p-24f;
}

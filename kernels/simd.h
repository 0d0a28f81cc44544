/* The small vector type that every kernel is written over.
 *
 * Each operation gives the same bits in every lane on every instruction set, so a kernel's
 * result does not depend on LANES. Intrinsics appear only in the simd_*.h parts. */
#ifndef KERNELS_SIMD_H
#define KERNELS_SIMD_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#define INLINE static inline __attribute__((always_inline))
#define LIKELY(condition) __builtin_expect(!!(condition), 1)

#if defined(ISA_AVX512)
#define LANES 16
#define EACH_LANE(f) \
    f(0), f(1), f(2), f(3), f(4), f(5), f(6), f(7), f(8), f(9), f(10), f(11), f(12), f(13), f(14), \
        f(15)
#elif defined(ISA_AVX2)
#define LANES 8
#define EACH_LANE(f) f(0), f(1), f(2), f(3), f(4), f(5), f(6), f(7)
#else
#define LANES 4
#define EACH_LANE(f) f(0), f(1), f(2), f(3)
#endif

typedef float vfloat __attribute__((vector_size(4 * LANES)));
typedef int32_t vint __attribute__((vector_size(4 * LANES)));
typedef uint32_t vuint __attribute__((vector_size(4 * LANES)));

#if defined(__clang__) || __GNUC__ >= 12
#define SHUFFLE(a, b, pick) __builtin_shufflevector(a, b, EACH_LANE(pick))
#else
#define SHUFFLE(a, b, pick) __builtin_shuffle(a, b, (vint){EACH_LANE(pick)})
#endif

#define PICK_SAME(lane) (lane)
#define PICK_EVEN(lane) (2 * (lane))
#define PICK_ODD(lane) (2 * (lane) + 1)
#define PICK_LOW(lane) ((lane) / 2 + (lane) % 2 * LANES)
#define PICK_HIGH(lane) (PICK_LOW(lane) + LANES / 2)

#define LANE_INDEX ((vint){EACH_LANE(PICK_SAME)})

INLINE vfloat splat(float value) {
    return value - (vfloat){0};
}

INLINE vfloat load(const float *from) {
    vfloat value;
    memcpy(&value, from, sizeof value);
    return value;
}

INLINE vint load_int(const void *from) {
    vint value;
    memcpy(&value, from, sizeof value);
    return value;
}

INLINE void store_all(void *to, vfloat value) {
    memcpy(to, &value, sizeof value);
}

INLINE vfloat to_float(vint value) {
    return __builtin_convertvector(value, vfloat);
}

INLINE vint to_int(vfloat value) {
    return __builtin_convertvector(value, vint);
}

/* Each part defines `vmask` and these:
 *   less, has_bits, choose, lane_bits   comparisons, and choosing by them
 *   vmin, vmax                          the second argument on a tie or a NaN, as x86 does
 *   vfloor, vsqrt, store_first          vfloor is for magnitudes below 2^31
 *   fetch_pairs(field, offset, rows, count, out)
 *       out[2r + k][lane] = field[lane + offset[lane] + rows[r] + k], for k = 0 and 1.
 *       Hardware gathers do the same at a third of the speed.
 *   gather_pairs    the same, for offsets that have nothing in common */
#if defined(ISA_AVX512)
#include "kernels/simd_avx512.h"
#else
#include "kernels/simd_narrow.h"
#endif

/* Stores the first `count` lanes, or all of them if there are no more. */
INLINE void store(float *to, vfloat value, ptrdiff_t count) {
    if (LIKELY(count >= LANES)) {
        store_all(to, value);
    } else if (count > 0) {
        store_first(to, value, (int)count);
    }
}

INLINE vfloat lane_positions(int first) {
    return to_float(LANE_INDEX + first);
}

/* Zeroes the lanes past the end of a row. */
INLINE vfloat keep_first(vfloat value, ptrdiff_t count) {
    if (LIKELY(count >= LANES)) {
        return value;
    }
    return choose(less(lane_positions(0), splat((float)count)), value, splat(0));
}

INLINE vfloat vabs(vfloat value) {
    return (vfloat)((vint)value & INT32_MAX);
}

/* A NaN comes out as `low`. */
INLINE vfloat vclamp(vfloat value, float low, float high) {
    return vmin(vmax(value, splat(low)), splat(high));
}

INLINE vfloat lerp(vfloat from, vfloat to, vfloat part) {
    return from + part * (to - from);
}

INLINE vmask positive(vfloat value) {
    return less(splat(0), value);
}

/* x86 and Arm flush differently at the edge of underflow, so decaying values never get there. */
INLINE vfloat zero_if_tiny(vfloat value) {
    return choose(less(vabs(value), splat(1e-14f)), splat(0), value);
}

INLINE vfloat even_lanes(vfloat low, vfloat high) {
    return SHUFFLE(low, high, PICK_EVEN);
}

INLINE vfloat odd_lanes(vfloat low, vfloat high) {
    return SHUFFLE(low, high, PICK_ODD);
}

INLINE vfloat zip_low(vfloat even, vfloat odd) {
    return SHUFFLE(even, odd, PICK_LOW);
}

INLINE vfloat zip_high(vfloat even, vfloat odd) {
    return SHUFFLE(even, odd, PICK_HIGH);
}

/* A row's sum. Element x always joins virtual lane x % 16, and the lanes are folded in one order,
 * so the rounding is the same at every vector width. */
typedef struct Sum {
    vfloat part[16 / LANES];
} Sum;

INLINE void sum_add(Sum *sum, ptrdiff_t x, vfloat value) {
    sum->part[(size_t)x / LANES % (16 / LANES)] += value;
}

INLINE float sum_total(const Sum *sum) {
    typedef float quad __attribute__((vector_size(16)));
    quad part[4];
    memcpy(part, sum, sizeof part);
    const quad folded = (part[0] + part[2]) + (part[1] + part[3]);
    return (folded[0] + folded[2]) + (folded[1] + folded[3]);
}

INLINE float largest_lane(vfloat value) {
    for (int count = LANES; count > 1; count /= 2) {
        value = vmax(even_lanes(value, value), odd_lanes(value, value));
    }
    return value[0];
}

#endif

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

/* LANES is the number of floats in a vector. EACH_LANE(f) lists f(0), f(1) and so on for them. */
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

/* The compiler's vector extension. Operators work lane by lane, and casts keep the bits. */
typedef float vfloat __attribute__((vector_size(4 * LANES)));
typedef int32_t vint __attribute__((vector_size(4 * LANES)));
typedef uint32_t vuint __attribute__((vector_size(4 * LANES)));

/* A vector whose lane k is element pick(k) of `a` followed by `b`. */
#if defined(__clang__) || __GNUC__ >= 12
#define SHUFFLE(a, b, pick) __builtin_shufflevector(a, b, EACH_LANE(pick))
#else
#define SHUFFLE(a, b, pick) __builtin_shuffle(a, b, (vint){EACH_LANE(pick)})
#endif

#define PICK_SAME(lane) (lane)
#define PICK_EVEN(lane) (2 * (lane))
#define PICK_ODD(lane) (2 * (lane) + 1)
#define PICK_ZIP_LOW(lane) ((lane) / 2 + (lane) % 2 * LANES)
#define PICK_ZIP_HIGH(lane) (PICK_ZIP_LOW(lane) + LANES / 2)

#define LANE_INDEX ((vint){EACH_LANE(PICK_SAME)}) /* 0, 1, 2, ... */

/* The same value in every lane. Subtracting zero keeps the sign of -0, which adding would lose. */
INLINE vfloat splat(float value) {
    return value - (vfloat){0};
}

/* The same for a value in memory, whose bits need not be a number's. */
INLINE vfloat splat_bits(const float *from) {
    int32_t bits;
    memcpy(&bits, from, sizeof bits);
    return (vfloat)(bits + (vint){0});
}

/* Loads and stores need no alignment, and may reach memory of any type. */
typedef vfloat __attribute__((aligned(4), may_alias)) loose_vfloat;

INLINE vfloat load(const float *from) {
    return *(const loose_vfloat *)from;
}

INLINE vint load_int(const void *from) {
    return (vint)load(from);
}

INLINE void store_all(void *to, vfloat value) {
    *(loose_vfloat *)to = value;
}

INLINE vfloat to_float(vint value) {
    return __builtin_convertvector(value, vfloat);
}

/* Rounds towards zero. */
INLINE vint to_int(vfloat value) {
    return __builtin_convertvector(value, vint);
}

/* Each part defines `vmask`, which holds a truth value for each lane, and these functions:
 *
 *   less(a, b)                  the lanes where a < b
 *   has_bits(value, bits)       the lanes where any of the bits is set
 *   choose(mask, yes, no)       `yes` in the mask's lanes, and `no` in the others
 *   choose_by_bit(value, bit, yes, no)   the same for the lanes that have that bit of `value`
 *   lane_bits(mask)             the mask as an integer, with lane 0 in bit 0
 *   vmin(a, b), vmax(a, b)      these give b on a tie or a NaN, as x86 does
 *   vfloor(value)               for magnitudes below 2^31
 *   vsqrt(value)
 *   pick_lanes(from, index)     from[index[lane]] in each lane, for indices below LANES
 *   store_first(to, value, count)   stores `count` lanes, which must be fewer than LANES
 *   gather_pairs(field, offset, rows, count, out)
 *       Loads two neighbours along x for each lane, from each of `count` rows:
 *       out[2r + k][lane] = field[lane + offset[lane] + rows[r] + k], for k = 0 and 1.
 *   fetch_pairs(field, offset, rows, count, out)
 *       The same, but faster where the lanes' offsets are alike, as they are in smooth flow.
 *       Hardware gathers do the same at a third of the speed. */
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

/* first, first + 1, first + 2, ... */
INLINE vfloat lane_positions(int first) {
    return to_float(LANE_INDEX + first);
}

INLINE vmask first_lanes(int count) {
    return less(lane_positions(0), splat((float)count));
}

/* Zeroes all but the first `count` lanes: those past the end of a row. */
INLINE vfloat keep_first(vfloat value, ptrdiff_t count) {
    if (LIKELY(count >= LANES)) {
        return value;
    }
    return choose(first_lanes((int)count), value, splat(0));
}

INLINE vfloat vabs(vfloat value) {
    return (vfloat)((vint)value & INT32_MAX);
}

/* `value`, negated where `sign` is negative. */
INLINE vfloat with_sign_of(vfloat sign, vfloat value) {
    return (vfloat)((vint)value ^ ((vint)sign & INT32_MIN));
}

/* A NaN comes out as `low`. */
INLINE vfloat vclamp(vfloat value, float low, float high) {
    return vmin(vmax(value, splat(low)), splat(high));
}

INLINE vfloat lerp(vfloat from, vfloat to, vfloat weight) {
    return from + weight * (to - from);
}

INLINE vmask positive(vfloat value) {
    return less(splat(0), value);
}

/* x86 and Arm flush to zero differently at the edge of underflow, near 1e-38, so decaying values
 * are cut off before they get there. Even the square of this threshold is well above it. */
#define TINY_VALUE 1e-14f

INLINE vfloat zero_if_tiny(vfloat value) {
    return choose(less(vabs(value), splat(TINY_VALUE)), splat(0), value);
}

/* These two take the even and the odd elements of two consecutive vectors. */
INLINE vfloat even_lanes(vfloat low, vfloat high) {
    return SHUFFLE(low, high, PICK_EVEN);
}

INLINE vfloat odd_lanes(vfloat low, vfloat high) {
    return SHUFFLE(low, high, PICK_ODD);
}

/* These two undo that: they interleave the elements, and give the first and the second vector. */
INLINE vfloat zip_low(vfloat even, vfloat odd) {
    return SHUFFLE(even, odd, PICK_ZIP_LOW);
}

INLINE vfloat zip_high(vfloat even, vfloat odd) {
    return SHUFFLE(even, odd, PICK_ZIP_HIGH);
}

enum { MAX_LANES = 16 }; /* of any build */

/* A row's sum. Elements that are MAX_LANES apart join the same partial sum, and those are added up
 * in a fixed order, so the rounding is the same at every vector width. */
typedef struct Sum {
    vfloat partial[MAX_LANES / LANES];
} Sum;

/* Adds the row's next vector. The partial sums take turns at the front, which keeps them in
 * registers, and sum_total gives the same whichever is there. */
INLINE void sum_add(Sum *sum, vfloat value) {
    const vfloat front = sum->partial[0] + value;
    for (int k = 1; k < MAX_LANES / LANES; k++) {
        sum->partial[k - 1] = sum->partial[k];
    }
    sum->partial[MAX_LANES / LANES - 1] = front;
}

INLINE float sum_total(const Sum *sum) {
    typedef float quad __attribute__((vector_size(16)));
    quad quads[MAX_LANES / 4];
    memcpy(quads, sum, sizeof quads);
    const quad folded = (quads[0] + quads[2]) + (quads[1] + quads[3]);
    return (folded[0] + folded[2]) + (folded[1] + folded[3]);
}

/* Each of these exchanges the lanes whose numbers differ in one bit. */
#define PICK_ACROSS_1(lane) ((lane) ^ 1)
#define PICK_ACROSS_2(lane) ((lane) ^ 2)
#define PICK_ACROSS_4(lane) (((lane) ^ 4) % LANES)
#define PICK_ACROSS_8(lane) (((lane) ^ 8) % LANES)

/* The least of all lanes, in every lane. */
INLINE vfloat least_of_lanes(vfloat value) {
    value = vmin(value, SHUFFLE(value, value, PICK_ACROSS_1));
    value = vmin(value, SHUFFLE(value, value, PICK_ACROSS_2));
    value = LANES > 4 ? vmin(value, SHUFFLE(value, value, PICK_ACROSS_4)) : value;
    return LANES > 8 ? vmin(value, SHUFFLE(value, value, PICK_ACROSS_8)) : value;
}

INLINE float largest_lane(vfloat value) {
    return -least_of_lanes(-value)[0];
}

#endif

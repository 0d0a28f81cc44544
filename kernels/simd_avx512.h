/* The AVX-512 part of simd.h, which says what these functions do. */
#ifndef KERNELS_SIMD_AVX512_H
#define KERNELS_SIMD_AVX512_H

#include <immintrin.h>

typedef __mmask16 vmask;

#define ALL_LANES 0xffff

INLINE vmask less(vfloat a, vfloat b) {
    return _mm512_cmp_ps_mask(a, b, _CMP_LT_OQ);
}

INLINE vmask has_bits(vint value, int32_t bits) {
    return _mm512_test_epi32_mask((__m512i)value, _mm512_set1_epi32(bits));
}

INLINE vfloat choose(vmask mask, vfloat yes, vfloat no) {
    return _mm512_mask_blend_ps(mask, no, yes);
}

INLINE vfloat choose_by_bit(vint value, int bit, vfloat yes, vfloat no) {
    return choose(has_bits(value, 1 << bit), yes, no);
}

INLINE unsigned lane_bits(vmask mask) {
    return mask;
}

INLINE vfloat vmin(vfloat a, vfloat b) {
    return _mm512_min_ps(a, b);
}

INLINE vfloat vmax(vfloat a, vfloat b) {
    return _mm512_max_ps(a, b);
}

INLINE vfloat vfloor(vfloat value) {
    return _mm512_floor_ps(value);
}

INLINE vfloat vsqrt(vfloat value) {
    return _mm512_sqrt_ps(value);
}

INLINE vfloat pick_lanes(const float *from, vint index) {
    return _mm512_permutexvar_ps((__m512i)index, load(from));
}

INLINE void store_first(float *to, vfloat value, int count) {
    _mm512_mask_storeu_ps(to, (vmask)((1u << count) - 1), value);
}

/* Loads each pair as one double, and then separates the first floats from the second. */
INLINE void gather_pairs(const float *field, const int32_t *offset, const ptrdiff_t *rows,
                         int count, vfloat *out) {
#pragma GCC unroll 4
    for (int r = 0; r < count; r++) {
        __m512d pairs[2] = {{0}, {0}};
#pragma GCC unroll 16
        for (int lane = 0; lane < LANES; lane++) {
            double pair;
            memcpy(&pair, field + rows[r] + offset[lane] + lane, sizeof pair);
            pairs[lane / 8] = _mm512_mask_broadcastsd_pd(pairs[lane / 8], (__mmask8)(1 << lane % 8),
                                                         _mm_set_sd(pair));
        }
        out[2 * r] = SHUFFLE((vfloat)pairs[0], (vfloat)pairs[1], PICK_EVEN);
        out[2 * r + 1] = SHUFFLE((vfloat)pairs[0], (vfloat)pairs[1], PICK_ODD);
    }
}

/* Two vectors of consecutive floats, from which one permutation can pick any for each lane. */
typedef struct Window {
    int32_t start; /* the index of its first float in the row */
    vint index;    /* of each lane's pair, counted from `start` */
    vmask covered; /* the lanes whose pairs lie wholly in the window */
} Window;

/* A window that covers this lane, and others whose offsets differ by less than LANES / 2. */
INLINE Window window_around(const int32_t *offset, int lane) {
    const int32_t start = offset[lane] - LANES / 2;
    const vint index = load_int(offset) + LANE_INDEX - start;
    /* The comparison is unsigned, so that a negative index fails it too. */
    return (Window){.start = start,
                    .index = index,
                    .covered =
                        _mm512_cmplt_epu32_mask((__m512i)index, _mm512_set1_epi32(2 * LANES - 1))};
}

/* Element 0 or 1 of each covered lane's pair. */
INLINE vfloat load_from_window(Window window, const float *row, int element) {
    return _mm512_permutex2var_ps(load(row + window.start), (__m512i)(window.index + element),
                                  load(row + window.start + LANES));
}

/* Neighbouring lanes mostly read from the same rows, so one or two windows hold all that they need.
 * In turbulent flow, where they do not, more windows cost more than loading each pair. */
INLINE void fetch_pairs(const float *field, const int32_t *offset, const ptrdiff_t *rows, int count,
                        vfloat *out) {
    const Window first = window_around(offset, LANES / 2);
    if (first.covered == ALL_LANES) {
#pragma GCC unroll 8
        for (int k = 0; k < 2 * count; k++) {
            out[k] = load_from_window(first, field + rows[k / 2], k % 2);
        }
        return;
    }
    /* The second window goes round the lowest lane that the first one misses. */
    const Window second = window_around(offset, __builtin_ctz(~(unsigned)first.covered));
    if ((first.covered | second.covered) != ALL_LANES) {
        gather_pairs(field, offset, rows, count, out);
        return;
    }
#pragma GCC unroll 8
    for (int k = 0; k < 2 * count; k++) {
        const float *row = field + rows[k / 2];
        out[k] = choose(first.covered, load_from_window(first, row, k % 2),
                        load_from_window(second, row, k % 2));
    }
}

#endif

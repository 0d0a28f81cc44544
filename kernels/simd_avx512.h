/* The AVX-512 part of simd.h. */
#ifndef KERNELS_SIMD_AVX512_H
#define KERNELS_SIMD_AVX512_H

#include <immintrin.h>

typedef __mmask16 vmask;

INLINE vmask less(vfloat a, vfloat b) {
    return _mm512_cmp_ps_mask(a, b, _CMP_LT_OQ);
}

INLINE vmask has_bits(vint value, int32_t bits) {
    return _mm512_test_epi32_mask((__m512i)value, _mm512_set1_epi32(bits));
}

INLINE vfloat choose(vmask mask, vfloat yes, vfloat no) {
    return _mm512_mask_blend_ps(mask, no, yes);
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

INLINE void store_first(float *to, vfloat value, int count) {
    _mm512_mask_storeu_ps(to, (vmask)((1u << count) - 1), value);
}

INLINE void gather_pairs(const float *field, const int32_t *offset, const ptrdiff_t *rows,
                         int count, vfloat *out) {
#pragma GCC unroll 4
    for (int r = 0; r < count; r++) {
        __m512d half[2] = {{0}, {0}};
#pragma GCC unroll 16
        for (int lane = 0; lane < LANES; lane++) {
            double pair;
            memcpy(&pair, field + rows[r] + offset[lane] + lane, sizeof pair);
            half[lane / 8] = _mm512_mask_broadcastsd_pd(half[lane / 8], (__mmask8)(1 << lane % 8),
                                                        _mm_set_sd(pair));
        }
        out[2 * r] = SHUFFLE((vfloat)half[0], (vfloat)half[1], PICK_EVEN);
        out[2 * r + 1] = SHUFFLE((vfloat)half[0], (vfloat)half[1], PICK_ODD);
    }
}

/* A window of 32 floats round the place that one lane reads. */
typedef struct Window {
    int32_t start;
    vint place; /* of each lane within it */
    vmask holds;
} Window;

INLINE Window window_at(const int32_t *offset, int lane) {
    const int32_t start = offset[lane] - LANES / 2;
    const vint place = load_int(offset) + LANE_INDEX - start;
    return (Window){start, place, _mm512_cmplt_epu32_mask((__m512i)place, _mm512_set1_epi32(31))};
}

INLINE vfloat look_through(Window window, const float *row, int shift) {
    return _mm512_permutex2var_ps(load(row + window.start), (__m512i)(window.place + shift),
                                  load(row + window.start + LANES));
}

/* Neighbouring lanes mostly read from the same rows, so one or two windows hold all that they need.
 * In turbulent flow, where they do not, more windows cost more than loading each pair. */
INLINE void fetch_pairs(const float *field, const int32_t *offset, const ptrdiff_t *rows, int count,
                        vfloat *out) {
    const Window first = window_at(offset, LANES / 2);
    if (first.holds == 0xffff) {
#pragma GCC unroll 8
        for (int k = 0; k < 2 * count; k++) {
            out[k] = look_through(first, field + rows[k / 2], k % 2);
        }
        return;
    }
    const Window second = window_at(offset, __builtin_ctz(~(unsigned)first.holds));
    if ((first.holds | second.holds) != 0xffff) {
        gather_pairs(field, offset, rows, count, out);
        return;
    }
#pragma GCC unroll 8
    for (int k = 0; k < 2 * count; k++) {
        const float *row = field + rows[k / 2];
        out[k] =
            choose(first.holds, look_through(first, row, k % 2), look_through(second, row, k % 2));
    }
}

#endif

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

/* Neighbouring lanes mostly read from the same rows, so load a window of 32 floats from each row
 * and permute. Lanes that fall outside the window get one of their own in a further round. */
INLINE void fetch_pairs(const float *field, const int32_t *offset, const ptrdiff_t *rows, int count,
                        vfloat *out) {
    const vint wanted = load_int(offset) + LANE_INDEX;
    unsigned waiting = 0xffff;
    for (bool first = true; waiting; first = false) {
        const int32_t start = offset[first ? LANES / 2 : __builtin_ctz(waiting)] - LANES / 2;
        const vint left = wanted - start;
        const vmask inside = _mm512_cmplt_epu32_mask((__m512i)left, _mm512_set1_epi32(31));
#pragma GCC unroll 4
        for (int r = 0; r < count; r++) {
            const vfloat low = load(field + start + rows[r]);
            const vfloat high = load(field + start + rows[r] + LANES);
            const vfloat here = _mm512_permutex2var_ps(low, (__m512i)left, high);
            const vfloat next = _mm512_permutex2var_ps(low, (__m512i)(left + 1), high);
            out[2 * r] = first ? here : choose(inside, here, out[2 * r]);
            out[2 * r + 1] = first ? next : choose(inside, next, out[2 * r + 1]);
        }
        waiting &= ~(unsigned)inside;
    }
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

#endif

/* The part of simd.h for vectors of four or eight lanes: AVX2, SSE2, NEON, WebAssembly's SIMD and
 * anything else. simd.h says what these functions do. */
#ifndef KERNELS_SIMD_NARROW_H
#define KERNELS_SIMD_NARROW_H

/* X86(min) is the intrinsic of that name for this build's vectors. */
#if defined(ISA_AVX2)
#include <immintrin.h>
#define X86(operation) _mm256_##operation##_ps
#elif defined(__SSE2__)
#include <emmintrin.h>
#define X86(operation) _mm_##operation##_ps
#elif defined(ISA_NEON)
#include <arm_neon.h>
#elif defined(__wasm_simd128__)
#include <wasm_simd128.h>
#endif

typedef vint vmask; /* -1 in a true lane, and 0 in a false one */

INLINE vmask less(vfloat a, vfloat b) {
    return a < b;
}

INLINE vmask has_bits(vint value, int32_t bits) {
    return (value & bits) != 0;
}

INLINE vfloat choose(vmask mask, vfloat yes, vfloat no) {
#if defined(ISA_AVX2)
    /* An and is cheaper still, and the compiler does not see that through the intrinsic. */
    if (!__builtin_constant_p(yes[0]) && !__builtin_constant_p(no[0])) {
        return _mm256_blendv_ps(no, yes, (vfloat)mask);
    }
#elif defined(__wasm_simd128__)
    if (!__builtin_constant_p(yes[0]) && !__builtin_constant_p(no[0])) {
        return (vfloat)wasm_v128_bitselect((v128_t)yes, (v128_t)no, (v128_t)mask);
    }
#endif
    return (vfloat)((mask & (vint)yes) | (~mask & (vint)no));
}

INLINE vfloat choose_by_bit(vint value, int bit, vfloat yes, vfloat no) {
#if defined(ISA_AVX2) /* its blend looks only at the sign, so no comparison is needed */
    vfloat sign = (vfloat)((vuint)value << (31 - bit));
    vfloat chosen; /* GCC adds one to the intrinsic all the same */
    __asm__("vblendvps %3, %2, %1, %0" : "=x"(chosen) : "x"(no), "xm"(yes), "x"(sign));
    return chosen;
#else
    return choose(has_bits(value, 1 << bit), yes, no);
#endif
}

#if defined(X86)

INLINE unsigned lane_bits(vmask mask) {
    return (unsigned)X86(movemask)((vfloat)mask);
}

INLINE vfloat vmin(vfloat a, vfloat b) {
    return X86(min)(a, b);
}

INLINE vfloat vmax(vfloat a, vfloat b) {
    return X86(max)(a, b);
}

INLINE vfloat vsqrt(vfloat value) {
    return X86(sqrt)(value);
}

#elif defined(__wasm_simd128__)

INLINE unsigned lane_bits(vmask mask) {
    return wasm_i32x4_bitmask((v128_t)mask);
}

/* The pseudo-minimum and pseudo-maximum give their first argument on a tie or a NaN. */
INLINE vfloat vmin(vfloat a, vfloat b) {
    return (vfloat)wasm_f32x4_pmin((v128_t)b, (v128_t)a);
}

INLINE vfloat vmax(vfloat a, vfloat b) {
    return (vfloat)wasm_f32x4_pmax((v128_t)b, (v128_t)a);
}

INLINE vfloat vsqrt(vfloat value) {
    return (vfloat)wasm_f32x4_sqrt((v128_t)value);
}

#else

INLINE unsigned lane_bits(vmask mask) {
    const vint bits = mask & (vint){1, 2, 4, 8};
    return (unsigned)(bits[0] | bits[1] | bits[2] | bits[3]);
}

INLINE vfloat vmin(vfloat a, vfloat b) {
    return choose(a < b, a, b);
}

INLINE vfloat vmax(vfloat a, vfloat b) {
    return choose(a > b, a, b);
}

INLINE vfloat vsqrt(vfloat value) {
#if defined(ISA_NEON)
    return vsqrtq_f32(value);
#else
#define LANE_ROOT(lane) __builtin_sqrtf(value[lane])
    return (vfloat){EACH_LANE(LANE_ROOT)};
#endif
}

#endif

INLINE vfloat vfloor(vfloat value) {
#if defined(ISA_AVX2)
    return _mm256_floor_ps(value);
#elif defined(ISA_NEON)
    return vrndmq_f32(value);
#elif defined(__wasm_simd128__)
    return (vfloat)wasm_f32x4_floor((v128_t)value);
#else
    /* Where truncation rounds up, the comparison adds -1. Copying the sign bit keeps -0 as -0, as
     * the instructions above do. */
    const vint truncated = to_int(value);
    const vfloat floored = to_float(truncated + (value < to_float(truncated)));
    return (vfloat)((vint)floored | ((vint)value & INT32_MIN));
#endif
}

INLINE vfloat pick_lanes(const float *from, vint index) {
#if defined(ISA_AVX2)
    return _mm256_permutevar8x32_ps(load(from), (__m256i)index);
#else
#define PICKED_LANE(lane) from[index[lane]]
    return (vfloat){EACH_LANE(PICKED_LANE)};
#endif
}

INLINE void store_first(float *to, vfloat value, int count) {
#if defined(ISA_AVX2)
    _mm256_maskstore_ps(to, (__m256i)(LANE_INDEX < count), value);
#else
    for (int lane = 0; lane < count; lane++) {
        to[lane] = value[lane];
    }
#endif
}

/* Loads the pairs at index[0] and index[1], and with eight lanes also those at index[4] and
 * index[5], each as one double. In that order, gather_pairs needs only shuffles within each 128
 * bits. */
INLINE vfloat load_pairs(const float *row, const ptrdiff_t *index) {
    typedef double pairs __attribute__((vector_size(4 * LANES)));
    double pair[4];
#pragma GCC unroll 4
    for (int k = 0; k < LANES / 2; k++) {
        memcpy(&pair[k], row + index[k / 2 * 4 + k % 2], sizeof(double));
    }
#if defined(ISA_AVX2)
    const pairs low = _mm256_blend_pd(_mm256_set1_pd(pair[0]), _mm256_set1_pd(pair[1]), 2);
    const pairs high = _mm256_blend_pd(_mm256_set1_pd(pair[2]), _mm256_set1_pd(pair[3]), 8);
    return (vfloat)_mm256_blend_ps((vfloat)low, (vfloat)high, 0xf0);
#else
    return (vfloat)(pairs){pair[0], pair[1]};
#endif
}

/* These pick the first or the second float of every pair in two results of load_pairs. */
#define PICK_FIRST(lane) ((lane) / 4 * 4 + (lane) % 2 * 2 + (lane) / 2 % 2 * LANES)
#define PICK_SECOND(lane) (PICK_FIRST(lane) + 1)

INLINE void gather_pairs(const float *field, const int32_t *offset, const ptrdiff_t *rows,
                         int count, vfloat *out) {
#define LANE_ADDRESS(lane) (ptrdiff_t) offset[lane] + (lane)
    const ptrdiff_t index[LANES] = {EACH_LANE(LANE_ADDRESS)};
#pragma GCC unroll 4
    for (int r = 0; r < count; r++) {
        const vfloat lanes_0_1 = load_pairs(field + rows[r], index);
        const vfloat lanes_2_3 = load_pairs(field + rows[r], index + 2);
        out[2 * r] = SHUFFLE(lanes_0_1, lanes_2_3, PICK_FIRST);
        out[2 * r + 1] = SHUFFLE(lanes_0_1, lanes_2_3, PICK_SECOND);
    }
}

/* In smooth flow all lanes share one offset, and plain loads are enough. */
INLINE void fetch_pairs(const float *field, const int32_t *offset, const ptrdiff_t *rows, int count,
                        vfloat *out) {
    if (lane_bits(load_int(offset) != offset[0]) == 0) {
#pragma GCC unroll 8
        for (int k = 0; k < 2 * count; k++) {
            out[k] = load(field + offset[0] + rows[k / 2] + k % 2);
        }
        return;
    }
    gather_pairs(field, offset, rows, count, out);
}

#endif

/* The part of simd.h for vectors of four or eight lanes: AVX2, SSE2, NEON and anything else. */
#ifndef KERNELS_SIMD_NARROW_H
#define KERNELS_SIMD_NARROW_H

#if defined(ISA_AVX2)
#include <immintrin.h>
#define X86(operation) _mm256_##operation##_ps
#elif defined(__SSE2__)
#include <emmintrin.h>
#define X86(operation) _mm_##operation##_ps
#elif defined(ISA_NEON)
#include <arm_neon.h>
#endif

typedef vint vmask;

INLINE vmask less(vfloat a, vfloat b) {
    return a < b;
}

INLINE vmask has_bits(vint value, int32_t bits) {
    return (value & bits) != 0;
}

INLINE vfloat choose(vmask mask, vfloat yes, vfloat no) {
    return (vfloat)((mask & (vint)yes) | (~mask & (vint)no));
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
#else
    const vint truncated = to_int(value);
    const vfloat whole = to_float(truncated + (value < to_float(truncated)));
    return (vfloat)((vint)whole | ((vint)value & INT32_MIN)); /* -0 stays -0, as above */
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

/* Half of the lanes' pairs of neighbours, with one 64-bit load each. They are in the order that
 * lets a shuffle within each 128 bits sort them. */
INLINE vfloat load_pairs(const float *row, const ptrdiff_t *at) {
    typedef double pairs __attribute__((vector_size(4 * LANES)));
    double pair[4];
#pragma GCC unroll 4
    for (int k = 0; k < LANES / 2; k++) {
        memcpy(&pair[k], row + at[k / 2 * 4 + k % 2], sizeof(double));
    }
#if defined(ISA_AVX2)
    const pairs low = _mm256_blend_pd(_mm256_set1_pd(pair[0]), _mm256_set1_pd(pair[1]), 2);
    const pairs high = _mm256_blend_pd(_mm256_set1_pd(pair[2]), _mm256_set1_pd(pair[3]), 8);
    return (vfloat)_mm256_blend_ps((vfloat)low, (vfloat)high, 0xf0);
#else
    return (vfloat)(pairs){pair[0], pair[1]};
#endif
}

#define PICK_FIRST(lane) ((lane) / 4 * 4 + (lane) % 2 * 2 + (lane) / 2 % 2 * LANES)
#define PICK_SECOND(lane) (PICK_FIRST(lane) + 1)

INLINE void gather_pairs(const float *field, const int32_t *offset, const ptrdiff_t *rows,
                         int count, vfloat *out) {
#define LANE_ADDRESS(lane) (ptrdiff_t) offset[lane] + (lane)
    const ptrdiff_t at[LANES] = {EACH_LANE(LANE_ADDRESS)};
#pragma GCC unroll 4
    for (int r = 0; r < count; r++) {
        const vfloat a = load_pairs(field + rows[r], at), b = load_pairs(field + rows[r], at + 2);
        out[2 * r] = SHUFFLE(a, b, PICK_FIRST);
        out[2 * r + 1] = SHUFFLE(a, b, PICK_SECOND);
    }
}

/* In smooth flow all lanes share one offset, and plain loads do. */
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

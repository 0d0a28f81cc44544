/* Opens every kernel file. Each is compiled once per build, with DIM and BUILD (such as 3d_avx2)
 * set by the compiler, and names its kernels after the build so that a profile tells them apart. */
#ifndef KERNELS_BUILD_H
#define KERNELS_BUILD_H

#include "kernels/kernels.h"
#include "kernels/simd.h"

#ifdef SANITIZED /* a copy of each operator for every caller would take minutes to instrument */
#undef INLINE
#define INLINE static inline
#endif

#define PASTE(name, build) name##_##build
#define NAME_IN(name, build) PASTE(name, build)
#define BUILT(name) NAME_IN(name, BUILD)

#define DECLARE_KERNEL(name) Kernel BUILT(name);
EACH_KERNEL(DECLARE_KERNEL)

/* Defines a kernel whose body sees its arguments as `a` and its span as `s`. They are copies, so
 * the compiler knows that stores leave them alone. */
#define KERNEL(name, Args) \
    INLINE void name##_body(const Args *a, const Span *s); \
    void BUILT(name)(const void *args, const Span *span) { \
        const Args args_copy = *(const Args *)args; \
        Span span_copy = *span; \
        span_copy.stride[0] = 1; \
        name##_body(&args_copy, &span_copy); \
    } \
    INLINE void name##_body(const Args *a, const Span *s)

enum { CORNERS = 1 << DIM };

#define FOR_AXES(axis) _Pragma("GCC unroll 3") for (int axis = 0; axis < DIM; axis++)
#define FOR_CORNERS(corner) _Pragma("GCC unroll 8") for (int corner = 0; corner < CORNERS; corner++)
#define FOR_ROWS(row) for (int row = 0; row < s->rows; row++)

/* Walks a row: `i` is the vector's index and `n` the number of cells from there to the end. */
#define FOR_VECTORS(row, i, n) \
    for (ptrdiff_t i = row_start(s, row), n = s->width; n > 0; i += LANES, n -= LANES)

INLINE ptrdiff_t row_start(const Span *s, int row) {
    return s->start + row * s->stride[1];
}

/* Where a vector's nodes are in the lattice. */
INLINE void node_positions(const Span *s, int row, ptrdiff_t n, int stagger, vfloat point[3]) {
    point[0] = lane_positions(s->offset[0] + s->x + s->width - (int)n);
    point[1] = splat((float)(s->offset[1] + s->y + row));
    point[2] = splat((float)(s->offset[2] + s->z));
    FOR_AXES (axis) {
        point[axis] += axis == stagger ? 0.0f : 0.5f;
    }
}

#endif

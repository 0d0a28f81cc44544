/* The macros and helpers that every kernel file is written with.
 *
 * A build is a number of dimensions and an instruction set. Each file is compiled once per build,
 * with DIM and BUILD (such as 3d_avx2) defined, and names its kernels after the build so that a
 * profile tells them apart. The files of a folder are compiled as one unit, so their names must
 * differ.
 *
 * Four one-letter names mean the same in all kernels and their helpers:
 *
 *   a   the kernel's arguments
 *   s   its span
 *   i   the array index of a vector's first node
 *   n   the number of nodes from there to the end of the row, which may be more or less than LANES
 *
 * A helper that takes `cut`, or another flag, is mostly called with a constant. Inlining then gives
 * each case a loop of its own, with no test in it. */
#ifndef KERNELS_BUILD_H
#define KERNELS_BUILD_H

#include "kernels/kernels.h"
#include "kernels/simd.h"

#ifdef QUICK_BUILD /* a copy of each operator for every caller takes minutes to instrument */
#undef INLINE
#define INLINE static inline
#endif

/* BUILT(advect) is advect_3d_avx2, for example. */
#define PASTE(name, build) name##_##build
#define NAME_IN(name, build) PASTE(name, build)
#define BUILT(name) NAME_IN(name, BUILD)

#define DECLARE_KERNEL(name) Kernel BUILT(name);
EACH_KERNEL(DECLARE_KERNEL)

/* A kernel's entry in its table. */
#define TABLE_ENTRY(name) .name = BUILT(name),

/* Defines a kernel whose body sees its arguments as `a` and its span as `s`. They are copies, so
 * the compiler knows that stores leave them alone, and that the stride along x is 1. */
#define KERNEL(name, Args) \
    INLINE void name##_body(const Args *a, const Span *s); \
    void BUILT(name)(const void *args, const Span *span) { \
        const Args args_copy = *(const Args *)args; \
        Span span_copy = *span; \
        span_copy.stride[0] = 1; \
        name##_body(&args_copy, &span_copy); \
    } \
    INLINE void name##_body(const Args *a, const Span *s)

/* The nodes round a point, which interpolation reads. Bit `axis` of a corner's number is set if it
 * is the upper one along that axis. */
enum { CORNERS = 1 << DIM };

/* A point's lower corner is looked for at least this far, in cells, below the highest position
 * allowed. A point exactly on the last node then takes it as its upper corner, and reads nothing
 * beyond it. Limits lie on whole or half cells, so anything between 0 and 0.5 does the same. */
#define UPPER_LIMIT_INSET 0.25f

/* Larger than any value or distance. A search for a minimum or a maximum starts from it. */
#define HUGE_FLOAT 1e30f

/* Rises from 0 to 1 as t does, with no slope at either end. It takes a float or a vector. */
#define SMOOTHSTEP(t) ((t) * (t) * (3.0f - 2.0f * (t)))

#define FOR_AXES(axis) _Pragma("GCC unroll 3") for (int axis = 0; axis < DIM; axis++)
#define FOR_CORNERS(corner) _Pragma("GCC unroll 8") for (int corner = 0; corner < CORNERS; corner++)
#define FOR_ROWS(row) for (int row = 0; row < s->rows; row++)

/* Loops over one of the span's rows, a vector at a time. */
#define FOR_VECTORS(row, i, n) \
    for (ptrdiff_t i = row_start(s, row), n = s->width; n > 0; i += LANES, n -= LANES)

/* The same for the kernels where speed matters most. It runs `statement` with x from `from` up to
 * `to`, in one loop for the whole vectors, where n is a constant, and once more for what is left.
 */
#define EACH_VECTOR(from, to, x, n, statement) \
    do { \
        ptrdiff_t x = (from); \
        for (const ptrdiff_t last_whole = (to)-LANES; x <= last_whole; x += LANES) { \
            const ptrdiff_t n = LANES; \
            statement; \
        } \
        if (x < (to)) { \
            const ptrdiff_t n = (to)-x; \
            statement; \
        } \
    } while (0)

#define EACH_VECTOR_OF(row, i, n, statement) \
    EACH_VECTOR(row_start(s, row), row_start(s, row) + s->width, i, n, statement)

/* The array index of the first node in one of the span's rows. */
INLINE ptrdiff_t row_start(const Span *s, int row) {
    return s->start + row * s->stride[1];
}

/* Added to the array index of a node in one of the span's rows, this gives its index in the solids'
 * open fractions, velocities and links. It is 0 unless the span is cut. */
INLINE ptrdiff_t shift_to_solids(const Solids *solids, const Span *s, int row) {
    return s->cut ? solid_row(solids, s->y + row, s->z) + s->x - row_start(s, row) : 0;
}

/* Twice the derivative, per cell. */
INLINE vfloat central_difference(const float *field, ptrdiff_t stride) {
    return load(field + stride) - load(field - stride);
}

/* Where a vector's nodes are in the lattice, in cells. */
INLINE void node_positions(const Span *s, int row, ptrdiff_t n, int stagger, vfloat point[3]) {
    point[0] = lane_positions(s->offset[0] + s->x + s->width - (int)n);
    point[1] = splat((float)(s->offset[1] + s->y + row));
    point[2] = splat((float)(s->offset[2] + s->z));
    FOR_AXES (axis) {
        point[axis] += axis == stagger ? 0.0f : 0.5f;
    }
}

#endif

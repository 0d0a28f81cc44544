/* The right-hand side of the pressure's equation, for the kernels of both models (see
 * divergence.c). `density` is that of the gas, or NULL if it is 1 everywhere. */
#ifndef KERNELS_DIVERGENCE_H
#define KERNELS_DIVERGENCE_H

#include "kernels/face_density.h"

/* The sum of two values, on the low and the high faces of the cells at i, each over its density. */
INLINE vfloat sum_over_densities(const vfloat value[2], const float *density, ptrdiff_t i,
                                 ptrdiff_t stride) {
    const vfloat low = density_at_face(density, i, stride);
    const vfloat high = density_at_face(density, i + stride, stride);
    return (value[0] * high + value[1] * low) / (low * high);
}

/* Added to a cell's array index, these give the index of its faces in the solids. */
typedef struct FaceShifts {
    ptrdiff_t low, high[3];
} FaceShifts;

INLINE FaceShifts face_shifts(const Solids *solids, const Span *s, int row) {
    const int y = s->y + row;
    const ptrdiff_t node_0 = row_start(s, row) - s->x;
    const ptrdiff_t low = solid_row(solids, y, s->z) - node_0;
    return (FaceShifts){.low = low,
                        .high = {low + 1, solid_row(solids, y + 1, s->z) - node_0,
                                 DIM == 3 ? solid_row(solids, y, s->z + 1) - node_0 : 0}};
}

/* Returns b. Adds to `squares` the square of what b would be if the velocity had none of the last
 * step's pressure gradient. */
INLINE vfloat divergence_at(const DivergenceArgs *a, const Span *s, const float *density, bool cut,
                            const FaceShifts *shifts, ptrdiff_t i, ptrdiff_t n, Sum *squares) {
    if (n <= 0) {
        return splat(0);
    }
    const vfloat p = load(a->pressure + i);
    vfloat b = splat(0);
    vfloat pressure_laplacian = splat(0);
    FOR_AXES (axis) {
        vfloat flux[2], pressure_difference[2];
        for (int up = 0; up < 2; up++) {
            const ptrdiff_t face = up ? i + s->stride[axis] : i;
            flux[up] = load(a->velocity[axis] + face);
            pressure_difference[up] = load(a->pressure + (up ? face : i - s->stride[axis])) - p;
            if (cut) {
                const ptrdiff_t in_solids = i + (up ? shifts->high[axis] : shifts->low);
                const vfloat open = load(a->solids.open[axis] + in_solids);
                flux[up] =
                    open * flux[up] + (1.0f - open) * load(a->solids.velocity[axis] + in_solids);
                pressure_difference[up] *= open;
            }
        }
        b += flux[1] - flux[0];
        pressure_laplacian +=
            density ? sum_over_densities(pressure_difference, density, i, s->stride[axis])
                    : pressure_difference[0] + pressure_difference[1];
    }
    if (a->flame) {
        b -= a->expansion * load(a->flame + i);
    }
    if (cut) { /* a cell that is closed on all sides has no equation */
        const vint links = load_int(a->solids.links + i + shifts->low);
        b = choose(has_bits(links, LINKS_OF(CENTERS)), b, splat(0));
    }
    const vfloat full_b = keep_first(b + a->pressure_weight * pressure_laplacian, n);
    sum_add(squares, full_b * full_b);
    return keep_first(b, n);
}

INLINE void divergence_rows(const DivergenceArgs *a, const Span *s, const float *density,
                            bool cut) {
    FOR_ROWS (row) {
        const ptrdiff_t first = row_start(s, row);
        const FaceShifts shifts = cut ? face_shifts(&a->solids, s, row) : (FaceShifts){0};
        Sum squares = {0};
        for (ptrdiff_t k = 0; k < a->half; k += LANES) {
            const ptrdiff_t i = first + 2 * k;
            const ptrdiff_t n = s->width - 2 * k;
            const vfloat low = divergence_at(a, s, density, cut, &shifts, i, n, &squares);
            const vfloat high =
                divergence_at(a, s, density, cut, &shifts, i + LANES, n - LANES, &squares);
            store_all(a->out + first + k, odd_lanes(low, high));
            store_all(a->out + first + a->half + k, even_lanes(low, high));
        }
        a->row_squares[s->row + row] = sum_total(&squares);
    }
}

#endif

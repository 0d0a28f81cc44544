/* Reads a domain's fields at the points of bodies. */
#ifndef ENGINE_BODIES_PROBING_H
#define ENGINE_BODIES_PROBING_H

#include "engine/bodies/integrators.h"
#include "engine/domain/domain.h"

/* Interpolates a field at the first `count` positions in `y`. It reads whole vectors of them. */
static inline void probe_field(const Domain *domain, int field, int count, const StateVector *y,
                               float *out) {
    const Grid *grid = &domain->grid;
    const Span points = {
        .stride = {1, grid->stride[1], grid->stride[2]}, .width = count, .rows = 1};
    const ProbeArgs args = {.velocity = field_array(domain, field),
                            .position = {y->component[0], y->component[1], y->component[2]},
                            .out = out,
                            .cells_per_metre = 1 / domain->cell_size,
                            .axis = field_table[field].stagger,
                            .cells = {grid->cells[0], grid->cells[1], grid->cells[2]},
                            .offset = {grid->offset[0], grid->offset[1], grid->offset[2]}};
    domain->runtime->kernels->probe(&args, &points);
}

#endif

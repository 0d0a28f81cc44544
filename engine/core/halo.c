#include "engine/core/halo.h"

Halo halo_zero_gradient(const int nodes[3], const bool periodic[3]) {
    Halo halo = {.row_end = nodes[0]};
    for (int axis = 0; axis < 3; axis++) {
        const int last = nodes[axis] - 1;
        halo.rule[axis][0] =
            (GhostRule){.source = periodic[axis] ? last : 0, .target = -1, .scale = 1};
        halo.rule[axis][1] =
            (GhostRule){.source = periodic[axis] ? 0 : last, .target = last + 1, .scale = 1};
    }
    return halo;
}

Halo halo_zero(const int nodes[3]) {
    Halo halo = halo_zero_gradient(nodes, (bool[3]){false});
    for (int axis = 0; axis < 3; axis++) {
        halo.rule[axis][0].scale = halo.rule[axis][1].scale = 0;
    }
    return halo;
}

/* A scale of zero ignores the source, which may hold anything. */
static inline float ghost_value(GhostRule rule, float source) {
    return rule.scale == 0 ? rule.offset : rule.scale * source + rule.offset;
}

static void fill_ghost_row(const Halo *halo, GhostRule rule, float *source, ptrdiff_t stride) {
    float *target = source + (rule.target - rule.source) * stride;
    for (int x = -1, end = halo->row_end; x <= end; x++) {
        target[x] = ghost_value(rule, source[x]);
    }
}

/* If plane z is the source of a ghost plane, fills that plane's copy of this row. */
static void fill_ghost_planes(const Halo *halo, const Grid *grid, float *row, int z) {
    for (int side = 0; side < 2; side++) {
        if (z == halo->rule[2][side].source) {
            fill_ghost_row(halo, halo->rule[2][side], row, grid->stride[2]);
        }
    }
}

/* Along x, then y, then z. Each axis copies the ghosts of those before, which fills the corners. */
void halo_fill(const Halo *halo, unsigned skipped_axes, const Grid *grid, float *values, int y_low,
               int y_high, int z) {
    const GhostRule west = halo->rule[0][0];
    const GhostRule east = halo->rule[0][1];
    const ptrdiff_t stride = grid->stride[1];
    const bool fills_planes = grid->dim == 3 && !(skipped_axes & AXIS_BIT(2)) &&
                              (z == halo->rule[2][0].source || z == halo->rule[2][1].source);
    float *plane = values + z * grid->stride[2];
    if (!(skipped_axes & AXIS_BIT(0))) {
        for (float *row = plane + y_low * stride; row < plane + y_high * stride; row += stride) {
            row[west.target] = ghost_value(west, row[west.source]);
            row[east.target] = ghost_value(east, row[east.source]);
        }
    }
    for (int side = 0; side < 2 && !(skipped_axes & AXIS_BIT(1)); side++) {
        const GhostRule rule = halo->rule[1][side];
        if (rule.source >= y_low && rule.source < y_high) {
            fill_ghost_row(halo, rule, plane + rule.source * stride, stride);
            if (fills_planes) {
                fill_ghost_planes(halo, grid, plane + rule.target * stride, z);
            }
        }
    }
    for (int y = y_low; y < y_high && fills_planes; y++) {
        fill_ghost_planes(halo, grid, plane + y * stride, z);
    }
}

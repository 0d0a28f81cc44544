#include "engine/core/halo.h"

Halo halo_continued(const int nodes[3], const bool periodic[3]) {
    Halo halo = {.row_end = nodes[0]};
    for (int axis = 0; axis < 3; axis++) {
        const int last = nodes[axis] - 1;
        halo.edge[axis][0] = (Edge){periodic[axis] ? last : 0, -1, 1, 0};
        halo.edge[axis][1] = (Edge){periodic[axis] ? 0 : last, last + 1, 1, 0};
    }
    return halo;
}

/* A scale of zero ignores the source, which may hold anything. */
static inline float beyond(Edge edge, float source) {
    return edge.scale == 0 ? edge.offset : edge.scale * source + edge.offset;
}

static void push_row(const Halo *halo, Edge edge, float *row, ptrdiff_t stride) {
    float *target = row + (edge.target - edge.source) * stride;
    for (int x = -1, end = halo->row_end; x <= end; x++) {
        target[x] = beyond(edge, row[x]);
    }
}

static void push_across_planes(const Halo *halo, const Grid *grid, float *row, int z) {
    for (int side = 0; side < 2 && grid->dim == 3; side++) {
        if (z == halo->edge[2][side].source) {
            push_row(halo, halo->edge[2][side], row, grid->stride[2]);
        }
    }
}

void halo_push(const Halo *halo, const Grid *grid, float *field, int y_low, int y_high, int z) {
    const Edge west = halo->edge[0][0], east = halo->edge[0][1];
    const ptrdiff_t stride = grid->stride[1];
    float *plane = field + z * grid->stride[2];
    for (float *row = plane + y_low * stride; row < plane + y_high * stride; row += stride) {
        row[west.target] = beyond(west, row[west.source]);
        row[east.target] = beyond(east, row[east.source]);
    }
    for (int side = 0; side < 2; side++) {
        const Edge edge = halo->edge[1][side];
        if (edge.source >= y_low && edge.source < y_high) {
            push_row(halo, edge, plane + edge.source * stride, stride);
            push_across_planes(halo, grid, plane + edge.target * stride, z);
        }
    }
    if (z == halo->edge[2][0].source || z == halo->edge[2][1].source) {
        for (int y = y_low; y < y_high; y++) {
            push_across_planes(halo, grid, plane + y * stride, z);
        }
    }
}

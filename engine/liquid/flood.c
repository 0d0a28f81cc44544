#include "engine/liquid/flood.h"

#include "engine/liquid/bins.h"

#include <string.h>

Flood flood_begin(Domain *domain) {
    domain_finish(domain);
    float *marks = scratch_borrow(&domain->state, "cells that a search has found");
    float *queue = scratch_borrow(&domain->state, "their queue");
    memset(marks, 0, (size_t)box_volume(grid_box(&domain->grid)));
    return (Flood){.domain = domain,
                   .solids = domain_solids(domain),
                   .is_found = (unsigned char *)marks,
                   .queue = (int32_t *)queue};
}

void flood_end(const Flood *flood) {
    scratch_return(&flood->domain->state, (float *)flood->queue);
    scratch_return(&flood->domain->state, (float *)flood->is_found);
}

void flood_restart(Flood *flood) {
    while (flood->found > 0) {
        flood->is_found[flood->queue[--flood->found]] = 0;
    }
    flood->visited = 0;
    flood->has_way_out = false;
}

void flood_add(Flood *flood, int32_t cell_number) {
    if (!flood->is_found[cell_number]) {
        flood->is_found[cell_number] = 1;
        flood->queue[flood->found++] = cell_number;
    }
}

static void spread_from(Flood *flood, const int at[3]) {
    const Grid *grid = &flood->domain->grid;
    const Solids *solids = &flood->solids;
    const int32_t links =
        solids->distance ? solids->links[solid_row(solids, at[1], at[2]) + at[0]] : ALL_LINKS;
    for (int side = 0; side < 2 * grid->dim; side++) {
        const int axis = side / 2;
        const int up = side % 2;
        int beyond[3] = {at[0], at[1], at[2]};
        beyond[axis] += up ? 1 : -1;
        if (beyond[axis] < 0 || beyond[axis] == grid->cells[axis]) {
            flood->has_way_out |= flood->domain->boundary.kind[side] == FLUE_BOUNDARY_OPEN;
        } else if (links & LINK_BIT(CENTERS, axis, up)) {
            flood_add(flood, (int32_t)cell_number(grid, beyond[0], beyond[1], beyond[2]));
        }
    }
}

bool flood_next(Flood *flood, int at[3]) {
    if (flood->visited == flood->found) {
        return false;
    }
    const int *cells = flood->domain->grid.cells;
    const int32_t number = flood->queue[flood->visited++];
    at[0] = number % cells[0];
    at[1] = number / cells[0] % cells[1];
    at[2] = number / cells[0] / cells[1];
    spread_from(flood, at);
    return true;
}

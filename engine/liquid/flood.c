#include "engine/liquid/flood.h"

#include "engine/liquid/bins.h"

Flood flood_begin(Domain *domain) {
    domain_finish(domain);
    float *places = scratch_borrow(&domain->state, "places of cells in a queue");
    float *queue = scratch_borrow(&domain->state, "queue of cells");
    return (Flood){.domain = domain,
                   .solids = domain_solids(domain),
                   .place = (uint32_t *)places,
                   .queue = (int32_t *)queue};
}

void flood_end(const Flood *flood) {
    scratch_return(&flood->domain->state, (float *)flood->queue);
    scratch_return(&flood->domain->state, (float *)flood->place);
}

void flood_restart(Flood *flood) {
    flood->found = 0;
    flood->visited = 0;
    flood->has_way_out = false;
}

/* A cell has been found if the queue holds it at its place. Whatever else the array of places holds
 * fails that test, so it need never be cleared (Briggs and Torczon, 1993). */
void flood_add(Flood *flood, int32_t cell_number) {
    const uint32_t place = flood->place[cell_number];
    if (place >= (uint32_t)flood->found || flood->queue[place] != cell_number) {
        flood->place[cell_number] = (uint32_t)flood->found;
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

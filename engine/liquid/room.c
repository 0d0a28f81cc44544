/* A breadth-first search through the cells that no solid parts. It stops at the first air, so it
 * is short unless the point is deep in a liquid. */
#include "engine/liquid/room.h"

#include "engine/core/numbers.h"

#include <string.h>

/* A cell counts as air if liquid fills less of it than this, and its centre is at least this many
 * cells from any solid, so that a solid does not explain its emptiness. */
#define AIR_FRACTION 0.4f
#define AIR_CLEARANCE 0.5f

typedef struct Search {
    const Domain *domain;
    Solids solids;
    unsigned char *is_found; /* by cell number */
    int32_t *queue;          /* of cell numbers */
    int found;
} Search;

static void add_cell(Search *search, const int at[3]) {
    const int *cells = search->domain->grid.cells;
    const int32_t number = at[0] + cells[0] * (at[1] + cells[1] * at[2]);
    if (!search->is_found[number]) {
        search->is_found[number] = 1;
        search->queue[search->found++] = number;
    }
}

static bool is_air(const Search *search, const int at[3]) {
    const ptrdiff_t i = grid_index(&search->domain->grid, at[0], at[1], at[2]);
    return field_array(search->domain, FIELD_LIQUID)[i] < AIR_FRACTION &&
           (!search->solids.distance || search->solids.distance[i] >= AIR_CLEARANCE);
}

static int32_t links_at(const Search *search, const int at[3]) {
    const Solids *solids = &search->solids;
    return solids->distance ? solids->links[solid_row(solids, at[1], at[2]) + at[0]] : ALL_LINKS;
}

/* Adds a cell's neighbours to the search. Returns true if the cell has a way out of the grid. */
static bool spread_from(Search *search, const int at[3]) {
    const Domain *domain = search->domain;
    const int32_t links = links_at(search, at);
    for (int side = 0; side < 2 * domain->grid.dim; side++) {
        const int axis = side / 2;
        const int up = side % 2;
        int beyond[3] = {at[0], at[1], at[2]};
        beyond[axis] += up ? 1 : -1;
        if (beyond[axis] < 0 || beyond[axis] == domain->grid.cells[axis]) {
            if (domain->boundary.kind[side] == FLUE_BOUNDARY_OPEN) {
                return true;
            }
        } else if (links & LINK_BIT(CENTERS, axis, up)) {
            add_cell(search, beyond);
        }
    }
    return false;
}

static bool finds_room(Search *search) {
    const int *cells = search->domain->grid.cells;
    for (int next = 0; next < search->found; next++) {
        const int32_t number = search->queue[next];
        const int row = number / cells[0];
        const int at[3] = {number % cells[0], row % cells[1], row / cells[1]};
        if (is_air(search, at) || spread_from(search, at)) {
            return true;
        }
    }
    return false;
}

bool has_room_for_liquid(const Liquids *liquids, const float point[3]) {
    Domain *domain = liquids->domain;
    domain_finish(domain);
    float *marks = scratch_borrow(&domain->state, "cells that a tap reaches");
    float *queue = scratch_borrow(&domain->state, "their queue");
    Search search = {.domain = domain,
                     .solids = domain_solids(domain),
                     .is_found = (unsigned char *)marks,
                     .queue = (int32_t *)queue};
    const size_t cell_count = (size_t)box_volume(grid_box(&domain->grid));
    memset(marks, 0, cell_count);
    int start[3] = {0};
    for (int axis = 0; axis < domain->grid.dim; axis++) {
        start[axis] = CLAMP((int)point[axis], 0, domain->grid.cells[axis] - 1);
    }
    add_cell(&search, start);
    const bool has_room = finds_room(&search);
    scratch_return(&domain->state, queue);
    scratch_return(&domain->state, marks);
    return has_room;
}

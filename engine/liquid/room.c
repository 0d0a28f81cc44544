/* The search stops at the first air, so it is short unless the point is deep in a liquid. */
#include "engine/liquid/room.h"

#include "engine/core/numbers.h"
#include "engine/liquid/bins.h"
#include "engine/liquid/flood.h"

/* A cell counts as air if liquid fills less of it than this, and its centre is at least this many
 * cells from any solid, so that a solid does not explain its emptiness. */
#define AIR_FRACTION 0.4f
#define AIR_CLEARANCE 0.5f

static bool is_air(const Flood *flood, const int at[3]) {
    const ptrdiff_t i = grid_index(&flood->domain->grid, at[0], at[1], at[2]);
    return field_array(flood->domain, FIELD_LIQUID)[i] < AIR_FRACTION &&
           (!flood->solids.distance || flood->solids.distance[i] >= AIR_CLEARANCE);
}

bool has_room_for_liquid(const Liquids *liquids, const float point[3]) {
    const Grid *grid = &liquids->domain->grid;
    int at[3] = {0};
    for (int axis = 0; axis < grid->dim; axis++) {
        at[axis] = CLAMP((int)point[axis], 0, grid->cells[axis] - 1);
    }
    Flood flood = flood_begin(liquids->domain);
    flood_add(&flood, (int32_t)cell_number(grid, at[0], at[1], at[2]));
    bool has_room = false;
    while (!has_room && flood_next(&flood, at)) {
        has_room = is_air(&flood, at) || flood.has_way_out;
    }
    flood_end(&flood);
    return has_room;
}

#include "engine/objects/solid_bounds.h"

#include "engine/core/numbers.h"

#include <math.h>

/* The error of a distance, as a fraction of its shape's size: about a hundred roundings of a float.
 * It matters for a floor that is millions of cells wide. */
#define DISTANCE_ROUNDING 1e-5f

Box nodes_around(const Grid *grid, Box cells) {
    Box around = box_grown(cells, grid->dim, CELLS_BELOW_NODE);
    for (int axis = 0; axis < grid->dim; axis++) {
        if (grid->periodic[axis] &&
            (around.low[axis] <= 0 || around.high[axis] >= grid->cells[axis])) {
            around.low[axis] = 0;
            around.high[axis] = grid->cells[axis] + 1;
        }
    }
    return box_intersection(around, grid_face_box(grid));
}

/* No cell further than this from a shape's bounding box makes its row a near one. */
static float near_margin(const Shape *shape) {
    return CUT_DISTANCE + DISTANCE_ROUNDING * shape_circumradius(shape);
}

Box cells_near_shape(const Domain *domain, const Shape *shape) {
    return cells_in(domain, shape_box(shape, domain->grid.dim, near_margin(shape)));
}

static bool depends_on_cells(const Grid *grid, Box cells, int axis, int node) {
    for (int at = node - CELLS_BELOW_NODE; at <= node + CELLS_ABOVE_NODE; at++) {
        const int cell = source_node(grid, CENTERS, axis, at);
        if (cell >= cells.low[axis] && cell < cells.high[axis]) {
            return true;
        }
    }
    return false;
}

int rows_for_shape(const Domain *domain, const Shape *shape) {
    const Grid *grid = &domain->grid;
    const Box cells = cells_near_shape(domain, shape);
    if (box_is_empty(cells)) {
        return 0;
    }
    const Box nodes = nodes_around(grid, cells);
    int count = 0;
    for (int z = nodes.low[2]; z < nodes.high[2]; z++) {
        for (int y = nodes.low[1]; y < nodes.high[1]; y++) {
            const bool has_slot = has_solids(domain) && row_owns_slot(&domain->solid_rows, y, z);
            count += !has_slot && depends_on_cells(grid, cells, 1, y) &&
                     depends_on_cells(grid, cells, 2, z);
        }
    }
    return count;
}

int rows_for_obstacle(const Domain *domain, const Object *obstacle) {
    if (!may_take_rows(obstacle)) {
        return rows_for_shape(domain, &obstacle->placed);
    }
    /* One more cell may have its centre in the span, and one is for rounding. The first node of a
     * periodic axis is also its last, and takes two rows. */
    const int extra_nodes = 2 + CELLS_BELOW_NODE + CELLS_ABOVE_NODE + 1;
    int count = 1;
    for (int axis = 1; axis < domain->grid.dim; axis++) {
        const float span = 2 * (obstacle->most_half_extent[axis] + near_margin(&obstacle->placed));
        count *= (int)MIN(floorf(span) + (float)extra_nodes, (float)(domain->grid.cells[axis] + 1));
    }
    return count;
}

int64_t rows_for_moving_obstacles(const Domain *domain, const Objects *objects) {
    int64_t count = 0;
    FOR_OBJECTS (object, objects) {
        if (may_take_rows(object)) {
            count += rows_for_obstacle(domain, object);
        }
    }
    return count;
}

/* A closed face moves with its solid, and passes the water behind it at that speed. That pushes a
 * wave ahead of an obstacle and draws one after it. But an obstacle takes whole cells, and the
 * water that is heaped up in one would end up inside it, or behind a thin wall. So a cell that has
 * just been passed takes the depth of the one behind it, and gives the difference to the one
 * ahead. */
#include "engine/waves/wakes.h"

#include "engine/core/numbers.h"
#include "engine/objects/solids.h"

/* Cells round an obstacle in which a face may have closed, with those behind it. */
#define WAKE_MARGIN 3.0f

static Box cells_round(const Domain *domain, const Object *object) {
    const bool counts = is_obstacle(object) && object->moved;
    return counts ? cells_in(domain, shape_box(&object->placed, 2, WAKE_MARGIN)) : (Box){0};
}

static void copy_open_fractions(const Domain *domain, Box cells, int axis, float *open) {
    const Solids solids = domain_solids(domain);
    for (int y = cells.low[1]; y < cells.high[1]; y++) {
        for (int x = cells.low[0]; x < cells.high[0]; x++) {
            open[grid_index(&domain->grid, x, y, 0)] =
                solids.open[axis][solid_row(&solids, y, 0) + x];
        }
    }
}

/* `step` leads from a cell to the next one in the direction of the motion. */
static void push_water_ahead(const Waves *waves, ptrdiff_t cell, ptrdiff_t step) {
    const float depth = water_depth(waves, cell);
    const float level_behind = field_array(waves->domain, FIELD_HEIGHT)[cell - step];
    const float to_level = MAX(level_behind - ground_level(waves, cell), 0);
    const float kept = MIN(water_depth(waves, cell - step), to_level);
    const float pushed = MAX(depth - kept, -water_depth(waves, cell + step));
    add_water(waves, cell, -pushed);
    add_water(waves, cell + step, pushed);
}

static void clear_passed_cells(const Waves *waves, Box cells, int axis, const float *was_open) {
    const Grid *grid = &waves->domain->grid;
    const Solids solids = domain_solids(waves->domain);
    const ptrdiff_t stride = grid->stride[axis];
    Box faces = cells; /* those with two cells of the box on each side */
    faces.low[axis] += 2;
    faces.high[axis] -= 1;
    for (int y = faces.low[1]; y < faces.high[1]; y++) {
        for (int x = faces.low[0]; x < faces.high[0]; x++) {
            const ptrdiff_t i = grid_index(grid, x, y, 0);
            const ptrdiff_t face = solid_row(&solids, y, 0) + x;
            const float velocity = solids.velocity[axis][face];
            const ptrdiff_t step = velocity > 0 ? stride : -stride;
            const bool has_closed = was_open[i] > 0 && solids.open[axis][face] == 0;
            if (has_closed && velocity != 0 && was_open[i - step] == 0) {
                push_water_ahead(waves, velocity > 0 ? i - stride : i, step);
            }
        }
    }
}

void move_solids_through_waves(const Waves *waves, const Objects *objects) {
    Domain *domain = waves->domain;
    if (!any_obstacle_moved(objects)) {
        move_solids(domain, objects); /* one may have stopped */
        return;
    }
    const int axes = wave_axes(waves);
    float *was_open[2] = {NULL};
    for (int axis = 0; axis < axes; axis++) {
        was_open[axis] = scratch_borrow(&domain->state, "open fractions");
        FOR_OBJECTS (object, objects) {
            copy_open_fractions(domain, cells_round(domain, object), axis, was_open[axis]);
        }
    }
    move_solids(domain, objects);
    for (int axis = 0; axis < axes; axis++) {
        FOR_OBJECTS (object, objects) {
            clear_passed_cells(waves, cells_round(domain, object), axis, was_open[axis]);
        }
        scratch_return(&domain->state, was_open[axis]);
    }
    fill_height_ghosts(waves);
}

/* Each level halves every axis, rounding up, until one cell is left. The last cell along an axis
 * may then be partial, which its width expresses; an axis that has run out just gets thinner. */
#include "engine/sim.h"

#include <math.h>

static int line_length(const Grid *grid, int axis) {
    return (axis == 0 ? 2 * grid->half : grid->cells[axis]) + 32;
}

static float *take_line(float **free_space, const Grid *grid, int axis) {
    float *line = *free_space;
    *free_space += (line_length(grid, axis) + 15) & ~15;
    return line;
}

static int split_place(const Grid *grid, int x) {
    return (x & 1 ? 0 : grid->half) + (x >> 1);
}

/* The width of cell `at`, on the level whose cells are `scale` of the finest. */
static float width_at(const flue_sim *sim, int axis, int scale, int at) {
    const float left = (float)sim->grid.cells[axis] / (float)scale - (float)at;
    return axis < sim->grid.dim ? MIN(left, 1.0f) : 1;
}

static void describe_axis(const flue_sim *sim, Level *level, int axis, int scale, float **space) {
    const Grid *grid = level->grid;
    const int n = grid->cells[axis];
    float *width = take_line(space, grid, axis), *inverse_spacing = take_line(space, grid, axis);
    float *parent_offset = take_line(space, grid, axis);
    for (int at = 0; at < n; at++) {
        width[at] = width_at(sim, axis, scale, at);
        inverse_spacing[at] = at > 0 ? 2 / (width[at - 1] + width[at]) : 0;
        const float parent = width_at(sim, axis, 2 * scale, at / 2);
        parent_offset[axis == 0 ? split_place(grid, at) : at] = fabsf(parent / 2 - width[at] / 4);
    }
    for (int up = 0; up < 2 && axis < grid->dim; up++) {
        if (sim->domain.boundary[2 * axis + up] == FLUE_BOUNDARY_OPEN) {
            inverse_spacing[up * n] = 2 / width[up * (n - 1)];
        } else if (grid->periodic[axis] && n > 1) {
            inverse_spacing[up * n] = 2 / (width[0] + width[n - 1]);
        }
    }
    level->laplacian.cells[axis] = n;
    level->laplacian.width[axis] = width;
    level->laplacian.inverse_spacing[axis] = inverse_spacing;
    level->parent_offset[axis] = parent_offset;
}

static void describe_split_rows(Level *level, float **space) {
    const Grid *grid = level->grid;
    Laplacian *l = &level->laplacian;
    float *width = take_line(space, grid, 0), *inverse = take_line(space, grid, 0);
    float *west = take_line(space, grid, 0), *east = take_line(space, grid, 0);
    for (int x = 0; x < grid->cells[0]; x++) {
        const int at = split_place(grid, x);
        width[at] = l->width[0][x];
        west[at] = l->inverse_spacing[0][x];
        east[at] = l->inverse_spacing[0][x + 1];
        inverse[at] = 1 / (west[at] + east[at] + 2.0f * (float)(grid->dim - 1));
    }
    l->half = grid->half;
    l->split_width = width;
    l->split_west = west;
    l->split_east = east;
    l->split_inverse_diagonal = l->width[0][grid->cells[0] - 1] == 1 ? inverse : NULL;
}

static void describe_ghosts(Level *level) {
    const Grid *grid = level->grid;
    level->in_order = halo_continued(grid->cells, grid->periodic);
    for (int axis = 0; axis < 3; axis++) {
        const bool wraps = grid->periodic[axis] && grid->cells[axis] > 1;
        level->in_order.edge[axis][0].scale = level->in_order.edge[axis][1].scale = wraps;
        level->wraps |= wraps;
    }
    level->split = level->in_order;
    level->split.row_end = 2 * grid->half;
    for (Edge *edge = level->split.edge[0]; edge < level->split.edge[0] + 2; edge++) {
        edge->source = split_place(grid, edge->source);
        edge->target = split_place(grid, edge->target);
    }
}

static flue_status create_level(flue_sim *sim, Level *level, int scale) {
    const Grid *grid = level->grid;
    const int floats =
        7 * line_length(grid, 0) + 3 * line_length(grid, 1) + 3 * line_length(grid, 2);
    TRY(memory_get_zeroed(&sim->memory, sizeof(float) * (size_t)(floats + 13 * 16), &level->lines));
    float *space = level->lines;
    for (int axis = 0; axis < 3; axis++) {
        describe_axis(sim, level, axis, scale, &space);
    }
    describe_split_rows(level, &space);
    describe_ghosts(level);
    return state_require(&level->state, scale > 1 ? ROLES(LEVEL_X, 3) : 0, grid, &sim->memory,
                         &sim->team);
}

flue_status levels_create(flue_sim *sim) {
    Levels *levels = &sim->levels;
    for (int scale = 1;; scale *= 2) {
        Level *level = &levels->level[levels->count++];
        int cells[3];
        for (int axis = 0; axis < 3; axis++) {
            cells[axis] = (sim->grid.cells[axis] + scale - 1) / scale;
        }
        level->coarse_grid = grid_make(sim->grid.dim, cells, sim->grid.periodic);
        level->grid = scale == 1 ? &sim->grid : &level->coarse_grid;
        TRY(create_level(sim, level, scale));
        if (cells[0] == 1 && cells[1] == 1 && cells[2] == 1) {
            return FLUE_OK;
        }
    }
}

flue_status levels_reserve_solids(flue_sim *sim) {
    for (Level *level = sim->levels.level; level < sim->levels.level + sim->levels.count; level++) {
        if (!level->row_distance) {
            TRY(memory_get_zeroed(&sim->memory, sizeof(float) * (size_t)level->grid->row_count,
                                  &level->row_distance));
        }
        TRY(state_require(&level->state, level->state.roles ? ROLES(OPENING, sim->grid.dim) : 0,
                          level->grid, &sim->memory, &sim->team));
    }
    return FLUE_OK;
}

void levels_free(flue_sim *sim) {
    for (Level *level = sim->levels.level; level < sim->levels.level + sim->levels.count; level++) {
        memory_release(&sim->memory, level->lines);
        memory_release(&sim->memory, level->row_distance);
        memory_release(&sim->memory, level->state.block);
    }
}

/* Each particle first leaves its solid by the nearest way, which settles the side that it is on. To
 * stay there would compress the liquid, and that would burst out in the next step. So it goes on to
 * the nearest empty site above the surface that it can reach. */
#include "engine/liquid/displacement.h"

#include "engine/core/numbers.h"
#include "engine/liquid/bins.h"
#include "engine/liquid/collisions.h"
#include "engine/objects/clearance.h"

#include <string.h>

enum { PARTICLES_PER_TASK = 1024 };

/* Cells. A place that is this far from solids sees the centre of its cell. */
#define EXIT_CLEARANCE 0.87f

/* In place of a cell's number, for a particle that stays where it is. */
enum { STAYS = -1 };

typedef struct Displacement {
    Liquids *liquids;
    Walls walls;
    int tasks;
    int32_t *exit_cell;         /* of each particle */
    unsigned char *taken;       /* by cell number, with a bit for each of its sites */
    unsigned char *is_in_space; /* by cell number, for the space that is being filled */
} Displacement;

static void set_position(const Liquids *liquids, int particle, const float point[3]) {
    for (int axis = 0; axis < MIN(liquids_dim(liquids), 3); axis++) {
        liquids->particles.array[PARTICLE_POSITION + axis][particle] =
            point[axis] * liquids->domain->cell_size;
    }
}

/* One of the cells round a point, from whose centre no solid parts it; or STAYS. */
static int32_t cell_beside(const Walls *walls, const float point[3]) {
    const Grid *grid = &walls->domain->grid;
    for (int corner = 0; corner < 1 << grid->dim; corner++) {
        int at[3] = {0};
        for (int axis = 0; axis < MIN(grid->dim, 3); axis++) {
            const int cell = (int)(point[axis] + 0.5f) - (corner >> axis & 1);
            at[axis] = CLAMP(cell, 0, grid->cells[axis] - 1);
        }
        Move move = {.start = {point[0], point[1], point[2]}};
        grid_cell_center(grid, at, move.end);
        if (is_clear(walls, &move)) {
            return (int32_t)cell_number(grid, at[0], at[1], at[2]);
        }
    }
    return STAYS;
}

/* Ends a move from inside a solid outside it, and returns a cell beside that. The shortest way may
 * lead out of the grid, or into a crevice that has no cell of its own. */
static int32_t find_exit(const Walls *walls, Move *move) {
    memcpy(move->end, move->start, sizeof move->end);
    collide_with_walls(walls, move);
    const bool is_in_grid = is_within(walls, move->end);
    const int32_t cell = is_in_grid ? cell_beside(walls, move->end) : STAYS;
    if (cell != STAYS) {
        return cell;
    }
    Walls wide = *walls;
    wide.clearance = EXIT_CLEARANCE;
    return squeeze_out(&wide, move) || squeeze_out(walls, move) ? cell_beside(walls, move->end)
                                                                : STAYS;
}

static void leave_solids(void *context, int task, int worker) {
    (void)worker;
    const Displacement *displacement = context;
    const Liquids *liquids = displacement->liquids;
    const int64_t count = liquids->particles.count;
    const int end = (int)(count * (task + 1) / displacement->tasks);
    for (int k = (int)(count * task / displacement->tasks); k < end; k++) {
        Move move = {0};
        particle_in_cells(liquids, k, move.start);
        displacement->exit_cell[k] = STAYS;
        if (is_inside_solid(liquids->domain, liquids->objects, move.start)) {
            displacement->exit_cell[k] = find_exit(&displacement->walls, &move);
            set_position(liquids, k, move.end);
        }
    }
}

/* ---- Sites ---------------------------------------------------------------------------------- */

_Static_assert(PARTICLES_PER_AXIS == 2, "a site's number has one bit for each axis");

static void find_taken_sites(const Displacement *displacement) {
    const Liquids *liquids = displacement->liquids;
    const Grid *grid = &liquids->domain->grid;
    memset(displacement->taken, 0, (size_t)box_volume(grid_box(grid)));
    for (int k = 0; k < liquids->particles.count; k++) {
        float point[3];
        int at[3];
        int site = 0;
        particle_in_cells(liquids, k, point);
        for (int axis = 0; axis < 3; axis++) {
            at[axis] = CLAMP((int)point[axis], 0, grid->cells[axis] - 1);
            site |= (point[axis] - (float)at[axis] >= 0.5f) << axis;
        }
        if (displacement->exit_cell[k] == STAYS) {
            displacement->taken[cell_number(grid, at[0], at[1], at[2])] |=
                (unsigned char)(1 << site);
        }
    }
}

/* The next particle from `particle` on that waits in this space, or their count. */
static int next_waiting(const Displacement *displacement, int32_t space, int particle) {
    while (particle < displacement->liquids->particles.count &&
           displacement->exit_cell[particle] != space) {
        particle++;
    }
    return particle;
}

/* Puts the waiting particles, from `particle` on, at a cell's free sites. Returns the next one. */
static int fill_cell(const Displacement *displacement, const int at[3], int32_t space,
                     int particle) {
    const Liquids *liquids = displacement->liquids;
    const Grid *grid = &liquids->domain->grid;
    const int taken = displacement->taken[cell_number(grid, at[0], at[1], at[2])];
    for (int site = 0; site < 1 << grid->dim && particle < liquids->particles.count; site++) {
        Move move = {0};
        grid_cell_center(grid, at, move.start);
        for (int axis = 0; axis < MIN(grid->dim, 3); axis++) {
            move.end[axis] = (float)at[axis] + (site >> axis & 1 ? 0.75f : 0.25f);
        }
        if (!(taken >> site & 1) && is_clear(&displacement->walls, &move)) {
            set_position(liquids, particle, move.end);
            particle = next_waiting(displacement, space, particle + 1);
        }
    }
    return particle;
}

/* Starts the flood from all exits in the same space as this particle's. Their particles are marked
 * with a negative number for that space, which it returns. */
static int32_t gather_space(const Displacement *displacement, Flood *flood, int first) {
    const int count = displacement->liquids->particles.count;
    int32_t *exit_cell = displacement->exit_cell;
    const int32_t space = STAYS - 1 - first;
    flood_restart(flood);
    flood_add(flood, exit_cell[first]);
    for (int at[3]; flood_next(flood, at);) {
    }
    unsigned char *is_in_space = displacement->is_in_space;
    memset(is_in_space, false, (size_t)box_volume(grid_box(&flood->domain->grid)));
    for (int k = 0; k < flood->found; k++) {
        is_in_space[flood->queue[k]] = true;
    }
    flood_restart(flood);
    for (int k = first; k < count; k++) {
        if (exit_cell[k] >= 0 && is_in_space[exit_cell[k]]) {
            flood_add(flood, exit_cell[k]);
            exit_cell[k] = space;
        }
    }
    return space;
}

static void fill_space(const Displacement *displacement, Flood *flood, int particle) {
    const Domain *domain = flood->domain;
    const float *level = field_array(domain, FIELD_LIQUID_DISTANCE);
    const int32_t space = gather_space(displacement, flood, particle);
    for (int at[3]; particle < displacement->liquids->particles.count && flood_next(flood, at);) {
        if (level[grid_index(&domain->grid, at[0], at[1], at[2])] > 0) {
            particle = fill_cell(displacement, at, space, particle);
        }
    }
}

static void fill_spaces(Displacement *displacement, int first) {
    Domain *domain = displacement->liquids->domain;
    float *bytes = scratch_borrow(&domain->state, "sites that are taken");
    displacement->taken = (unsigned char *)bytes;
    displacement->is_in_space = displacement->taken + (size_t)box_volume(grid_box(&domain->grid));
    find_taken_sites(displacement);
    Flood flood = flood_begin(domain);
    for (int k = first; k < displacement->liquids->particles.count; k++) {
        if (displacement->exit_cell[k] >= 0) {
            fill_space(displacement, &flood, k);
        }
    }
    flood_end(&flood);
    scratch_return(&domain->state, bytes);
}

void push_liquid_out_of_solids(Liquids *liquids) {
    const int count = liquids->particles.count;
    if (!has_solids(liquids->domain) || count == 0) {
        return;
    }
    domain_finish(liquids->domain);
    Displacement displacement = {.liquids = liquids,
                                 .walls = walls_of(liquids, false),
                                 .tasks = MIN(count / PARTICLES_PER_TASK + 1, MAX_BLOCKS),
                                 .exit_cell = (int32_t *)liquids->particles.spare};
    team_run(&liquids->domain->runtime->team, leave_solids, &displacement, displacement.tasks);
    for (int k = 0; k < count; k++) {
        if (displacement.exit_cell[k] != STAYS) {
            fill_spaces(&displacement, k);
            return;
        }
    }
}

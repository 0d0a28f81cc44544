#include "engine/liquid/thin_walls.h"

#include "engine/core/numbers.h"
#include "engine/liquid/bins.h"
#include "engine/liquid/shores.h"

#include <math.h>

enum { MOST_CORNERS = 8 };

/* In cells. Where a wall's face passes this close to a layer of centres, the particles against it
 * have almost no weight outside it, and would pile up unseen. So it parts those centres too. */
#define GRAZED_DEPTH 0.1f

static int32_t links_at(const Domain *domain, const int at[3]) {
    return domain->solid_rows.links[solid_row_start(&domain->solid_rows, at[1], at[2]) + at[0]];
}

static float distance_at(const Domain *domain, const int at[3]) {
    return field_array(domain,
                       FIELD_SOLID_DISTANCE)[grid_index(&domain->grid, at[0], at[1], at[2])];
}

/* Bit `axis` of a corner's number is set if it is the upper one. At the grid's last cell, it is the
 * same as the lower. */
static void corner_cell(const Grid *grid, const int voxel[3], int corner, int cell[3]) {
    for (int axis = 0; axis < 3; axis++) {
        cell[axis] = MIN(voxel[axis] + (corner >> axis & 1), grid->cells[axis] - 1);
    }
}

/* A bit for each corner that one is linked to, or is the same as. */
static unsigned linked_corners(const Domain *domain, const int voxel[3], int corner,
                               const int cell[3]) {
    const int32_t links = links_at(domain, cell);
    unsigned linked = 0;
    for (int axis = 0; axis < (domain->grid.dim == 3 ? 3 : 2); axis++) {
        const bool is_same = voxel[axis] == domain->grid.cells[axis] - 1;
        const bool is_linked = links & LINK_BIT(CENTERS, axis, !(corner >> axis & 1));
        linked |= (unsigned)(is_same || is_linked) << (corner ^ 1 << axis);
    }
    return linked;
}

Parting find_parting(const Domain *domain, const int cell[3]) {
    const int corners = 1 << domain->grid.dim;
    unsigned outside = 0; /* of solids */
    unsigned grazed = 0;
    unsigned linked[MOST_CORNERS] = {0};
    for (int corner = 0; corner < corners; corner++) {
        int at[3];
        corner_cell(&domain->grid, cell, corner, at);
        if (distance_at(domain, at) > 0) {
            outside |= 1u << corner;
            linked[corner] = linked_corners(domain, cell, corner, at);
        } else if (distance_at(domain, at) > -GRAZED_DEPTH) {
            grazed |= 1u << corner;
        }
    }
    unsigned reached = outside & -outside;
    for (unsigned before = 0; reached != before && reached != outside;) {
        before = reached;
        for (int corner = 0; corner < corners; corner++) {
            reached |= reached >> corner & 1 ? linked[corner] & outside : 0;
        }
    }
    unsigned beyond = outside ^ reached;
    if (!beyond && 2 * __builtin_popcount(grazed) >= corners) {
        beyond = grazed;
    }
    return beyond ? (Parting){.side = {(uint8_t)reached, (uint8_t)beyond}} : (Parting){{0}};
}

bool is_beside_thin_wall(const Liquids *liquids, const int cell[3]) {
    for (int corner = 0; corner < 1 << liquids_dim(liquids); corner++) {
        int voxel[3];
        for (int axis = 0; axis < 3; axis++) {
            voxel[axis] = MAX(cell[axis] - (corner >> axis & 1), 0);
        }
        if (shore_of(liquids, voxel)->parting.side[0]) {
            return true;
        }
    }
    return false;
}

/* A point in a voxel that a wall parts. */
typedef struct Sided {
    int voxel[3];
    float weight[MOST_CORNERS];
    unsigned own, beyond; /* the corners on its side, and on the other */
    float gain;           /* of the weights on its side */
} Sided;

/* The distance to the wall, with a sign for the side, is linear across it. Returns false if no wall
 * parts the point's voxel. */
static bool find_side(const Liquids *liquids, const float point[3], Sided *sided) {
    const Grid *grid = &liquids->domain->grid;
    float fraction[3];
    for (int axis = 0; axis < 3; axis++) {
        const float node = CLAMP(point[axis] - 0.5f, 0, (float)(grid->cells[axis] - 1));
        sided->voxel[axis] = (int)node;
        fraction[axis] = node - (float)sided->voxel[axis];
    }
    const Parting parting = shore_of(liquids, sided->voxel)->parting;
    if (!parting.side[0]) {
        return false;
    }
    float weights[2] = {0}, distances[2] = {0};
    for (int corner = 0; corner < MOST_CORNERS; corner++) {
        float weight = 1;
        for (int axis = 0; axis < 3; axis++) {
            weight *= corner >> axis & 1 ? fraction[axis] : 1 - fraction[axis];
        }
        sided->weight[corner] = weight;
        if ((parting.side[0] | parting.side[1]) >> corner & 1) {
            const int side = parting.side[1] >> corner & 1;
            int cell[3];
            corner_cell(grid, sided->voxel, corner, cell);
            weights[side] += weight;
            distances[side] += weight * distance_at(liquids->domain, cell);
        }
    }
    const int side = distances[1] > distances[0];
    sided->own = parting.side[side];
    sided->beyond = parting.side[!side];
    sided->gain = weights[side] > 0 ? (weights[0] + weights[1]) / weights[side] : 1;
    return true;
}

float share_of_weight(const Liquids *liquids, const float point[3], const int cell[3]) {
    Sided sided;
    if (!find_side(liquids, point, &sided)) {
        return 1;
    }
    int corner = 0;
    for (int axis = 0; axis < 3; axis++) {
        corner |= (cell[axis] > sided.voxel[axis]) << axis;
    }
    if (sided.beyond >> corner & 1) {
        return 0;
    }
    return sided.own >> corner & 1 ? sided.gain : 1;
}

static float weight_on_own_side(const Liquids *liquids, int particle, const int cell[3]) {
    const Grid *grid = &liquids->domain->grid;
    float point[3];
    particle_in_cells(liquids, particle, point);
    float weight = 1;
    for (int axis = 0; axis < 3; axis++) {
        const float node = CLAMP(point[axis] - 0.5f, 0, (float)(grid->cells[axis] - 1));
        weight *= MAX(1 - fabsf(node - (float)cell[axis]), 0);
    }
    return weight > 0 ? weight * share_of_weight(liquids, point, cell) : 0;
}

float density_on_own_side(const Liquids *liquids, const int cell[3],
                          float of_liquid[FLUE_MAX_LIQUIDS]) {
    const float *number = liquids->particles.array[PARTICLE_LIQUID];
    const Grid *grid = &liquids->domain->grid;
    const Box own = {.low = {cell[0], cell[1], cell[2]},
                     .high = {cell[0] + 1, cell[1] + 1, cell[2] + 1}};
    const Box box = box_intersection(box_grown(own, grid->dim, 1), grid_box(grid));
    const float per_particle = 1 / (float)particles_per_cell(grid->dim);
    float density = 0;
    for (int z = box.low[2]; z < box.high[2]; z++) {
        for (int y = box.low[1]; y < box.high[1]; y++) {
            const int32_t *start = liquids->bins.start + cell_number(grid, 0, y, z);
            for (int particle = start[box.low[0]]; particle < start[box.high[0]]; particle++) {
                const float weight = per_particle * weight_on_own_side(liquids, particle, cell);
                density += weight;
                if (of_liquid) {
                    of_liquid[(int)number[particle]] += weight;
                }
            }
        }
    }
    return density;
}

void find_cell_on_own_side(const Liquids *liquids, const float point[3], int cell[3]) {
    Sided sided;
    if (!find_side(liquids, point, &sided)) {
        return;
    }
    float heaviest = 0;
    for (int corner = 0; corner < MOST_CORNERS; corner++) {
        if (!(sided.beyond >> corner & 1) && sided.weight[corner] > heaviest) {
            heaviest = sided.weight[corner];
            corner_cell(&liquids->domain->grid, sided.voxel, corner, cell);
        }
    }
}

/* The offset to the next cell away from any thin walls at a cell's sides or under it. */
static ptrdiff_t away_from_thin_walls(const Extension *level, const int at[3], ptrdiff_t i) {
    const Domain *domain = level->domain;
    const float *distance = field_array(domain, FIELD_SOLID_DISTANCE);
    int from[3] = {at[0], at[1], at[2]};
    ptrdiff_t offset = 0;
    for (int axis = 0; axis < (domain->grid.dim == 3 ? 3 : 2); axis++) {
        const int32_t links = links_at(domain, from);
        const bool links_up = links & LINK_BIT(CENTERS, axis, 1);
        const bool links_down = links & LINK_BIT(CENTERS, axis, 0);
        const int away = axis == 1 && links_down ? 0 : (int)links_up - (int)links_down;
        const int to = from[axis] + away;
        const ptrdiff_t step = away * domain->grid.stride[axis];
        if (distance[i + offset - step] > 0 && to >= level->box.low[axis] &&
            to < level->box.high[axis]) {
            from[axis] = to;
            offset += step;
        }
    }
    return offset;
}

static void deepen(const void *context, const Span *span) {
    const Extension *level = context;
    const float *distance = field_array(level->domain, FIELD_SOLID_DISTANCE);
    FOR_CELLS (span, at, i) {
        const bool is_near = span->cut && distance[i] > 0 && distance[i] < 1;
        const ptrdiff_t away = is_near ? away_from_thin_walls(level, at, i) : 0;
        level->spare[i] = MIN(level->values[i], level->values[i + away]);
    }
}

void deepen_at_thin_walls(Extension *level) {
    RUN_FUNCTION(level->domain, deepen, "levels at thin walls", *level, .box = level->box,
                 .reach = 1, .cut_distance = VOXEL_DIAGONAL);
    swap_with_spare(level);
}

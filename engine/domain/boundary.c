#include "engine/domain/boundary.h"

#include "engine/core/error.h"
#include "engine/core/numbers.h"
#include "kernels/fire/kernels.h"

#include <math.h>

/* Inflows balance if their net flux is below this fraction of the total, which allows for speeds
 * typed to a few digits. */
#define BALANCED_FLUX 1e-4

static const char *const side_names[6] = {"left", "right", "bottom", "top", "back", "front"};

flue_status boundary_check(const flue_grid *sides, flue_error *error) {
    double net_flux = 0; /* both are per unit of the grid's volume */
    double total_flux = 0;
    bool has_open = false;
    for (int side = 0; side < (sides->cells[2] > 0 ? 6 : 4); side++) {
        const int axis = side / 2;
        const int opposite = side ^ 1;
        const int kind = sides->boundary[side];
        const double normal_speed = (double)sides->side_velocity[side][axis];
        if (kind == FLUE_BOUNDARY_PERIODIC && sides->boundary[opposite] != kind) {
            return REFUSE(error, "%s is periodic, so %s must be too", side_names[side],
                          side_names[opposite]);
        }
        if (kind == FLUE_BOUNDARY_WALL && normal_speed != 0) {
            return REFUSE(error, "%s_velocity goes through the wall: make that side an inflow",
                          side_names[side]);
        }
        if (kind == FLUE_BOUNDARY_INFLOW) {
            net_flux += (side % 2 ? -normal_speed : normal_speed) / sides->cells[axis];
            total_flux += fabs(normal_speed) / sides->cells[axis];
        }
        has_open |= kind == FLUE_BOUNDARY_OPEN;
    }
    if (!has_open && fabs(net_flux) > BALANCED_FLUX * total_flux) {
        return REFUSE(error, "the inflow has no way out: make a side open");
    }
    return FLUE_OK;
}

/* The ghost itself has this value. */
static void set_ghost_value(GhostRule *rule, float value) {
    rule->scale = 0;
    rule->offset = value;
}

/* The ghost mirrors the node, so that the side between them has this value. */
static void set_side_value(GhostRule *rule, float value) {
    rule->scale = -1;
    rule->offset = 2 * value;
}

static void set_velocity_rule(GhostRule *rule, const flue_grid *sides, int side, int component) {
    const int kind = sides->boundary[side];
    const bool is_driven = kind == FLUE_BOUNDARY_WALL || kind == FLUE_BOUNDARY_INFLOW;
    const float speed = is_driven ? sides->side_velocity[side][component] : 0;
    if (kind != FLUE_BOUNDARY_OPEN && component == side / 2) {
        /* The face on the side is itself fixed. On a high side it already is the rule's target. */
        set_ghost_value(rule, speed);
        if (side % 2 == 0) {
            rule->target = 0;
        }
    } else if (is_driven) {
        set_side_value(rule, speed);
    }
}

/* Changes a rule of zero gradient into the field's own. */
static void set_rule(GhostRule *rule, const FieldInfo *info, const flue_grid *sides, int side) {
    const int kind = sides->boundary[side];
    const bool air_enters = kind == FLUE_BOUNDARY_INFLOW || kind == FLUE_BOUNDARY_OPEN;
    const bool is_heated = sides->side_heated[side];
    switch (info->sides) {
    case SIDES_VELOCITY:
        set_velocity_rule(rule, sides, side, info->stagger);
        break;
    case SIDES_SMOKE:
        if (air_enters) {
            set_ghost_value(rule, kind == FLUE_BOUNDARY_INFLOW ? sides->side_density[side] : 0);
        }
        break;
    case SIDES_HEAT:
        if (air_enters) {
            set_ghost_value(rule, is_heated ? sides->side_temperature[side] : 0);
        } else if (is_heated) {
            set_side_value(rule, sides->side_temperature[side]);
        }
        break;
    case SIDES_WARMTH:
        if (air_enters) {
            const float given = is_heated ? sides->side_temperature[side] : 0;
            const float temperature = CLAMP(given, COLDEST_GAS, HOTTEST_GAS);
            set_ghost_value(rule, temperature / (AMBIENT_KELVIN + temperature));
        }
        break;
    case SIDES_AMBIENT:
        if (air_enters) {
            set_ghost_value(rule, 0);
        }
        break;
    case SIDES_PRESSURE:
        if (kind == FLUE_BOUNDARY_OPEN) {
            set_side_value(rule, 0);
        }
        break;
    case SIDES_ZERO_GRADIENT:
        break;
    }
}

static void set_field_ghosts(Boundary *boundary, const flue_grid *sides, const Grid *grid,
                             int field) {
    const FieldInfo *info = &field_table[field];
    const Box nodes = boundary->nodes[info->stagger];
    Halo *ghosts = &boundary->ghosts[field];
    Halo *predictor = &boundary->predictor_ghosts[field];
    *ghosts = halo_zero_gradient(nodes.high, grid->periodic);
    *predictor = *ghosts;
    for (int side = 0; side < 2 * grid->dim; side++) {
        const int kind = sides->boundary[side];
        if (kind == FLUE_BOUNDARY_PERIODIC) {
            continue;
        }
        set_rule(&ghosts->rule[side / 2][side % 2], info, sides, side);
        /* The prediction of such a field keeps a zero gradient at an inflow too. */
        const bool is_ambient = info->sides == SIDES_AMBIENT;
        if (kind != FLUE_BOUNDARY_OPEN && !is_ambient) {
            set_rule(&predictor->rule[side / 2][side % 2], info, sides, side);
        }
    }
}

/* A trace stops on a wall, and at the ghost of a side that lets air in. */
static void set_trace_limit(Boundary *boundary, int side, int stagger) {
    const int axis = side / 2;
    const int up = side % 2;
    const int kind = boundary->kind[side];
    float past_last_node = 0.5f;
    if (kind == FLUE_BOUNDARY_OPEN || (kind == FLUE_BOUNDARY_INFLOW && stagger == CENTERS)) {
        past_last_node = 1;
    } else if (stagger == axis) { /* the low side's face is a node, and the high side's is not */
        past_last_node = (float)up;
    }
    if (up) {
        const int last_node = boundary->nodes[stagger].high[axis] - 1;
        boundary->trace_high[stagger][axis] = (float)last_node + past_last_node;
    } else {
        boundary->trace_low[stagger][axis] = -past_last_node;
    }
}

static void set_side_flow(Boundary *boundary, const flue_grid *sides, int dim, int side,
                          const float wind[3]) {
    const int kind = sides->boundary[side];
    set_trace_limit(boundary, side, CENTERS);
    for (int component = 0; component < dim; component++) {
        set_trace_limit(boundary, side, component);
        float speed = kind == FLUE_BOUNDARY_SLIP ? 0 : sides->side_velocity[side][component];
        if (kind == FLUE_BOUNDARY_OPEN) {
            speed = wind[component];
            Halo *upstream = &boundary->upstream_velocity_ghosts[component];
            set_ghost_value(&upstream->rule[side / 2][side % 2], speed);
        }
        boundary->component_speed[component] =
            MAX(boundary->component_speed[component], fabsf(speed));
        boundary->max_speed = MAX(boundary->max_speed, fabsf(speed));
    }
    boundary->has_inflow |= kind == FLUE_BOUNDARY_INFLOW;
}

void boundary_init(Boundary *boundary, const flue_grid *sides, const Grid *grid,
                   const float wind[3]) {
    *boundary =
        (Boundary){.nodes[CENTERS] = grid_box(grid),
                   .zero_gradient = halo_zero_gradient(grid->cells, grid->periodic),
                   .zero_gradient_unwrapped = halo_zero_gradient(grid->cells, (bool[3]){false})};
    for (int axis = 0; axis < grid->dim; axis++) {
        const bool ends_open = sides->boundary[2 * axis + 1] == FLUE_BOUNDARY_OPEN;
        boundary->nodes[axis] = ends_open ? grid_faces_across(grid, axis) : grid_box(grid);
    }
    for (int field = 0; field < FIELD_COUNT; field++) {
        if (field_exists(field, grid->dim)) {
            set_field_ghosts(boundary, sides, grid, field);
        }
    }
    for (int axis = 0; axis < grid->dim; axis++) {
        boundary->upstream_velocity_ghosts[axis] = boundary->ghosts[FIELD_VELOCITY + axis];
    }
    boundary->all_ones = boundary->zero_gradient;
    boundary->zero_at_sides = boundary->zero_gradient;
    for (int side = 0; side < 2 * grid->dim; side++) {
        set_ghost_value(&boundary->all_ones.rule[side / 2][side % 2], 1);
        boundary->kind[side] = sides->boundary[side];
        if (sides->boundary[side] != FLUE_BOUNDARY_PERIODIC) {
            set_side_value(&boundary->zero_at_sides.rule[side / 2][side % 2], 0);
            set_side_flow(boundary, sides, grid->dim, side, wind);
        }
    }
}

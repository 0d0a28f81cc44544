#include "engine/bodies/coupling.h"

#include "engine/bodies/lattice.h"
#include "engine/objects/fuels.h"

#include <math.h>

/* An ember lights only a cell with at least this much fuel. Advection smears traces of fuel far
 * and wide, and without a threshold embers would leave heat wherever they flew. */
#define MIN_FUEL_TO_LIGHT 0.02f

/* An ember's trail is followed for at most so many cells, and only from a cell so far from solids
 * that one more step cannot cross any. */
#define MOST_TRAIL_CELLS 256.0f
#define TRAIL_CLEARANCE 2.0f

/* Cells. A smaller point pushes a ball of this radius, so that it always covers some faces. */
#define MIN_PUSH_RADIUS 1.0f

#define WATER_DENSITY 1000.0f /* kg/m^3, which a body pushes against on waves */

/* Moves one component of the air's velocity towards `target` on the open faces that a ball covers.
 * A face that is wholly covered moves by the fraction `blend`. */
static void blend_velocity(const Domain *air, const Shape *ball, int axis, float target,
                           float blend) {
    const Grid *grid = &air->grid;
    const int *offset = grid->offset;
    const Box faces = box_intersection(grid_from_lattice(grid, shape_box(ball, grid->dim, 0)),
                                       field_nodes(air, FIELD_VELOCITY + axis));
    const Solids solids = domain_solids(air);
    float *u = field_array(air, FIELD_VELOCITY + axis);
    float stagger[3] = {0.5f, 0.5f, 0.5f}; /* from a cell's corner to its face */
    stagger[axis] = 0;
    for (int z = faces.low[2]; z < faces.high[2]; z++) {
        for (int y = faces.low[1]; y < faces.high[1]; y++) {
            const float *open =
                has_solids(air) ? solids.open[axis] + solid_row(&solids, y, z) : NULL;
            for (int x = faces.low[0]; x < faces.high[0]; x++) {
                const ptrdiff_t i = grid_index(grid, x, y, z);
                const float from_center[3] = {
                    (float)(x + offset[0]) + stagger[0] - ball->center[0],
                    (float)(y + offset[1]) + stagger[1] - ball->center[1],
                    grid->dim == 2 ? 0 : (float)(z + offset[2]) + stagger[2] - ball->center[2]};
                const float distance = sqrtf(dot3(from_center, from_center));
                const float coverage = CLAMP(ball->radius + 0.5f - distance, 0, 1);
                const bool is_open = !open || open[x] > 0;
                u[i] += is_open ? blend * coverage * (target - u[i]) : 0;
            }
        }
    }
}

/* Gives the air the momentum that a point lost to drag in this step, but never so much that the
 * air passes the point's own velocity. */
static void apply_drag_reaction(Domain *air, float air_density, const flue_body *def,
                                const float position[3], const float velocity[3], float dt) {
    const int dim = air->grid.dim;
    const ptrdiff_t cell = cell_index_at(air, position);
    Shape ball = {.radius = MAX(def->radius / air->cell_size, MIN_PUSH_RADIUS)};
    float relative_wind[3] = {0};
    for (int axis = 0; axis < dim; axis++) {
        ball.center[axis] = position[axis] / air->cell_size;
        relative_wind[axis] = field_array(air, FIELD_VELOCITY + axis)[cell] - velocity[axis];
    }
    const float drag = def->drag + def->quadratic_drag * sqrtf(dot3(relative_wind, relative_wind));
    const double air_mass = shape_volume(&ball, dim) * cell_volume(air) * (double)air_density;
    const float blend = (float)MIN((double)(def->mass * drag * dt) / air_mass, 1);
    for (int axis = 0; axis < dim; axis++) {
        blend_velocity(air, &ball, axis, velocity[axis], blend);
        air->max_speed = MAX(air->max_speed, fabsf(velocity[axis]));
    }
    air->knows_component_speeds = false;
}

/* The links of the cell that holds a point. */
static int32_t links_at(const Domain *air, const float point[3]) {
    if (!has_solids(air)) {
        return ALL_LINKS;
    }
    const Solids solids = domain_solids(air);
    const ptrdiff_t row = solid_row(&solids, cell_along(air, point, 1), cell_along(air, point, 2));
    return solids.links[row + cell_along(air, point, 0)];
}

/* If an ember lies in unlit fuel and is hot enough, heats that cell and returns true. It also heats
 * the neighbours that no solid cuts off, since one hot cell alone blurs away too soon. */
static bool light_fuel(const Domain *air, float ignition, const float position[3],
                       float ember_temperature) {
    float *temperature = field_array(air, FIELD_TEMPERATURE);
    const ptrdiff_t cell = cell_index_at(air, position);
    if (ember_temperature <= ignition || field_array(air, FIELD_FUEL)[cell] < MIN_FUEL_TO_LIGHT ||
        temperature[cell] >= ignition || is_beyond_window(air, position)) {
        return false;
    }
    temperature[cell] = ember_temperature;
    const int32_t links = links_at(air, position);
    for (int axis = 0; axis < air->grid.dim; axis++) {
        for (int is_high = 0; is_high < 2; is_high++) {
            if (!(links & LINK_BIT(CENTERS, axis, is_high))) {
                continue;
            }
            float beside[3] = {position[0], position[1], position[2]};
            beside[axis] += is_high ? air->cell_size : -air->cell_size;
            const ptrdiff_t neighbor = cell_index_at(air, beside);
            temperature[neighbor] = MAX(temperature[neighbor], ember_temperature);
        }
    }
    return true;
}

/* This and the next return the fields that they changed. */
static FieldSet push_air(const Body *body, Domain *air, float air_density, float dt) {
    const int dim = air->grid.dim;
    for (int k = 0; k < body->count; k++) {
        float position[3], velocity[3];
        body_get_point(body, dim, k, position, velocity);
        if (!is_beyond_window(air, position)) {
            apply_drag_reaction(air, air_density, &body->def, position, velocity, dt);
        }
    }
    return FIELD_BITS(FIELD_VELOCITY, dim);
}

/* Goes back along the way that an ember came in dt, a cell at a time, so that it cannot jump over a
 * thin layer of fuel. It stops near a solid, off which the ember may have bounced. */
static bool light_fuel_on_trail(const Body *body, const Domain *air, int k, float ignition,
                                float dt) {
    float position[3], velocity[3];
    body_get_point(body, air->grid.dim, k, position, velocity);
    const float seconds = MIN(dt, body_array(body, POINT_AGE)[k]);
    const float cells = sqrtf(dot3(velocity, velocity)) * seconds / air->cell_size;
    const int points = (int)MIN(cells, MOST_TRAIL_CELLS) + 1;
    const float *solid_distance = field_array(air, FIELD_SOLID_DISTANCE);
    bool any_lit = false;
    for (int point = 0; point < points; point++) {
        any_lit |= light_fuel(air, ignition, position, body_array(body, POINT_TEMPERATURE)[k]);
        if (solid_distance && solid_distance[cell_index_at(air, position)] < TRAIL_CLEARANCE) {
            break;
        }
        for (int axis = 0; axis < 3; axis++) {
            position[axis] -= velocity[axis] * (seconds / (float)points);
        }
    }
    return any_lit;
}

static FieldSet light_fuel_under_embers(const Body *body, const Domain *air, float ignition,
                                        float dt) {
    bool any_lit = false;
    for (int k = 0; k < body->count; k++) {
        any_lit |= light_fuel_on_trail(body, air, k, ignition, dt);
    }
    return any_lit ? FIELD_BIT(FIELD_TEMPERATURE) : 0;
}

void act_on_air(const Bodies *bodies, float dt) {
    Domain *air = bodies->air;
    const flue_settings *settings = bodies->settings;
    FieldSet changed = 0;
    for (int b = 0; b < bodies->count; b++) {
        const Body *body = &bodies->list[b];
        if (!body_is_particles(body) && !body->blew_up &&
            body->def.drag + body->def.quadratic_drag > 0) {
            const bool is_on_waves = has_field(air, FIELD_HEIGHT);
            changed |= push_air(body, air, is_on_waves ? WATER_DENSITY : settings->air_density, dt);
        } else if (body->def.kind == FLUE_BODY_EMBERS && has_field(air, FIELD_FLAME) &&
                   !is_physical(settings)) { /* whose fuel needs no lighting */
            changed |= light_fuel_under_embers(body, air, settings->ignition, dt);
        }
    }
    for (int field = 0; field < FIELD_COUNT; field++) {
        if (changed & FIELD_BIT(field)) {
            fill_ghosts(air, field, field_nodes(air, field));
        }
    }
    domain_finish(air);
}

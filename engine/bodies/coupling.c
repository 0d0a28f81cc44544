/* What bodies do to the air. It runs on one thread, in order, since neighbours share cells. */
#include "engine/bodies/motion.h"

#include <math.h>

#define ENOUGH_FUEL 0.02f

/* The drag that a point feels is returned to the faces that it covers, as far as that does not
 * take them past the point's own velocity. */
static void push_air(Bodies *bodies, const flue_body *def, const float position[3],
                     const float velocity[3], float frame) {
    const int dim = bodies->air->grid.dim;
    const int *offset = bodies->air->grid.offset;
    Shape ball = {.radius = MAX(def->radius / bodies->air->cell_size, 1.0f)};
    float wind[3] = {0};
    for (int axis = 0; axis < dim; axis++) {
        ball.center[axis] = position[axis] / bodies->air->cell_size;
        wind[axis] =
            field_array(bodies->air, FIELD_VELOCITY + axis)[cell_at(bodies->air, position)] -
            velocity[axis];
    }
    const float drag = def->drag + def->quadratic_drag * sqrtf(dot3(wind, wind));
    const double air =
        shape_volume(&ball, dim) * cell_volume(bodies->air) * (double)bodies->settings->air_density;
    const float share = (float)MIN((double)(def->mass * drag * frame) / air, 1);
    for (int c = 0; c < dim; c++) {
        const Box box =
            box_intersection(grid_from_lattice(&bodies->air->grid, shape_box(&ball, dim, 0)),
                             field_nodes(bodies->air, FIELD_VELOCITY + c));
        const float *open = field_array(bodies->air, FIELD_OPEN_FRACTION + c);
        float *u = field_array(bodies->air, FIELD_VELOCITY + c);
        for (int z = box.low[2]; z < box.high[2]; z++) {
            for (int y = box.low[1]; y < box.high[1]; y++) {
                for (int x = box.low[0]; x < box.high[0]; x++) {
                    const ptrdiff_t i = grid_index(&bodies->air->grid, x, y, z);
                    const float off[3] = {
                        (float)(x + offset[0]) + (c == 0 ? 0 : 0.5f) - ball.center[0],
                        (float)(y + offset[1]) + (c == 1 ? 0 : 0.5f) - ball.center[1],
                        dim == 2 ? 0
                                 : (float)(z + offset[2]) + (c == 2 ? 0 : 0.5f) - ball.center[2]};
                    const float covered = CLAMP(ball.radius + 0.5f - sqrtf(dot3(off, off)), 0, 1);
                    u[i] += !open || open[i] > 0 ? share * covered * (velocity[c] - u[i]) : 0;
                }
            }
        }
        bodies->air->max_speed = MAX(bodies->air->max_speed, fabsf(velocity[c]));
    }
}

/* Heats a cell of unlit fuel, and those beside it, since one cell alone blurs away too soon. */
static bool light_fuel(const Bodies *bodies, const float position[3], float heat) {
    float *temperature = field_array(bodies->air, FIELD_TEMPERATURE);
    const ptrdiff_t i = cell_at(bodies->air, position);
    if (heat <= bodies->settings->ignition ||
        field_array(bodies->air, FIELD_FUEL)[i] < ENOUGH_FUEL ||
        temperature[i] >= bodies->settings->ignition) {
        return false;
    }
    temperature[i] = heat;
    for (int side = 0; side < 2 * bodies->air->grid.dim; side++) {
        float beside[3] = {position[0], position[1], position[2]};
        beside[side / 2] += side % 2 ? bodies->air->cell_size : -bodies->air->cell_size;
        if (!has_solids(bodies->air) ||
            domain_solids(bodies->air).links[i] & LINK_BIT(CENTERS, side / 2, side % 2)) {
            temperature[cell_at(bodies->air, beside)] =
                MAX(temperature[cell_at(bodies->air, beside)], heat);
        }
    }
    return true;
}

void act_on_air(Bodies *bodies, float frame) {
    FieldSet changed = 0;
    for (const Body *body = bodies->list; body < bodies->list + bodies->count; body++) {
        const bool pushes =
            !is_particles(body) && !body->blew_up && body->def.drag + body->def.quadratic_drag > 0;
        const bool lights =
            body->def.kind == FLUE_BODY_EMBERS && field_array(bodies->air, FIELD_FLAME);
        for (int k = 0; k < body->now.count && (pushes || lights); k++) {
            float position[3], velocity[3];
            point_get(body, bodies->air->grid.dim, k, position, velocity);
            if (pushes) {
                push_air(bodies, &body->def, position, velocity, frame);
                changed |= FIELD_BITS(FIELD_VELOCITY, bodies->air->grid.dim);
            } else if (light_fuel(bodies, position, body_array(body, HEAT)[k])) {
                changed |= FIELD_BIT(FIELD_TEMPERATURE);
            }
        }
    }
    for (int field = 0; field < FIELD_COUNT; field++) {
        if (changed & FIELD_BIT(field)) {
            fill_ghosts(bodies->air, field, field_nodes(bodies->air, field));
        }
    }
    domain_finish(bodies->air);
}

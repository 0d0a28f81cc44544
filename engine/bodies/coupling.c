/* What bodies do to the air. It runs on one thread, in order, since neighbours share cells. */
#include "engine/bodies/motion.h"

#include <math.h>

#define ENOUGH_FUEL 0.02f

/* The drag that a point feels is returned to the faces that it covers, as far as that does not
 * take them past the point's own velocity. */
static void push_air(flue_sim *sim, const flue_body *def, const float position[3],
                     const float velocity[3], float frame) {
    const int dim = sim->grid.dim;
    Shape ball = {.radius = MAX(def->radius / sim->cell_size, 1.0f)};
    float wind[3] = {0};
    for (int axis = 0; axis < dim; axis++) {
        ball.center[axis] = position[axis] / sim->cell_size;
        wind[axis] = array_of(sim, VELOCITY + axis)[cell_at(sim, position)] - velocity[axis];
    }
    const float drag = def->drag + def->quadratic_drag * sqrtf(dot3(wind, wind));
    const double air =
        shape_volume(&ball, dim) * cell_volume(sim) * (double)sim->settings.air_density;
    const float share = (float)MIN((double)(def->mass * drag * frame) / air, 1);
    for (int c = 0; c < dim; c++) {
        const Box box = box_intersection(shape_box(&ball, dim, 0), box_of(sim, VELOCITY + c));
        const float *open = array_of(sim, OPENING + c);
        float *u = array_of(sim, VELOCITY + c);
        for (int z = box.low[2]; z < box.high[2]; z++) {
            for (int y = box.low[1]; y < box.high[1]; y++) {
                for (int x = box.low[0]; x < box.high[0]; x++) {
                    const ptrdiff_t i = grid_index(&sim->grid, x, y, z);
                    const float off[3] = {
                        (float)x + (c == 0 ? 0 : 0.5f) - ball.center[0],
                        (float)y + (c == 1 ? 0 : 0.5f) - ball.center[1],
                        dim == 2 ? 0 : (float)z + (c == 2 ? 0 : 0.5f) - ball.center[2]};
                    const float covered = CLAMP(ball.radius + 0.5f - sqrtf(dot3(off, off)), 0, 1);
                    u[i] += !open || open[i] > 0 ? share * covered * (velocity[c] - u[i]) : 0;
                }
            }
        }
        sim->progress.fastest = MAX(sim->progress.fastest, fabsf(velocity[c]));
    }
}

/* Heats a cell of unlit fuel, and those beside it, since one cell alone blurs away too soon. */
static bool light_fuel(const flue_sim *sim, const float position[3], float heat) {
    float *temperature = array_of(sim, TEMPERATURE);
    const ptrdiff_t i = cell_at(sim, position);
    if (heat <= sim->settings.ignition || array_of(sim, FUEL)[i] < ENOUGH_FUEL ||
        temperature[i] >= sim->settings.ignition) {
        return false;
    }
    temperature[i] = heat;
    for (int side = 0; side < 2 * sim->grid.dim; side++) {
        float beside[3] = {position[0], position[1], position[2]};
        beside[side / 2] += side % 2 ? sim->cell_size : -sim->cell_size;
        if (!sim->row_distance || solids_of(sim).links[i] & LINK_BIT(CENTERS, side / 2, side % 2)) {
            temperature[cell_at(sim, beside)] = MAX(temperature[cell_at(sim, beside)], heat);
        }
    }
    return true;
}

void act_on_air(flue_sim *sim, float frame) {
    Roles changed = 0;
    for (const Body *body = sim->bodies->list; body < sim->bodies->list + sim->bodies->count;
         body++) {
        const bool pushes =
            !is_particles(body) && !body->blew_up && body->def.drag + body->def.quadratic_drag > 0;
        const bool lights = body->def.kind == FLUE_BODY_EMBERS && array_of(sim, FLAME);
        for (int k = 0; k < body->now.count && (pushes || lights); k++) {
            float position[3], velocity[3];
            point_get(body, sim->grid.dim, k, position, velocity);
            if (pushes) {
                push_air(sim, &body->def, position, velocity, frame);
                changed |= ROLES(VELOCITY, sim->grid.dim);
            } else if (light_fuel(sim, position, body_array(body, HEAT)[k])) {
                changed |= ROLE(TEMPERATURE);
            }
        }
    }
    for (int role = 0; role <= TEMPERATURE; role++) {
        if (changed & ROLE(role)) {
            refresh_ghosts(sim, box_of(sim, role), output_of(sim, role));
        }
    }
    chain_finish(&sim->runtime.chain);
}

/* A stray particle slips through its host at the terminal speed of a droplet as wide as itself. */
#include "engine/flip/strays.h"

#include "engine/core/numbers.h"
#include "engine/liquid/level_sets.h"

/* A real ball has 0.44. With so much, the grid's eddies hold strays for many seconds, and their
 * liquid's level set lacks their volume meanwhile. */
#define DRAG_COEFFICIENT 0.05

/* Cells in a step. A stray that went further could jump over a layer of its own liquid. */
#define LONGEST_SLIP 1.0

/* Cells per cell_fall_time at which a stray nears its own liquid, and the most in a step. */
#define HOMING_SPEED 1.0
#define LONGEST_HOMING 0.5

/* In m/s upwards. The times that Newton's drag and Stokes' would take over a distance add up. */
static double terminal_velocity(const Liquids *liquids, const flue_liquid *own,
                                const flue_liquid *host) {
    const double width = (double)particle_spacing(liquids);
    const double buoyancy = (double)liquids->settings->liquid_gravity *
                            (1 - (double)own->density / (double)host->density);
    if (buoyancy == 0) {
        return 0;
    }
    const double newton = sqrt(3 * DRAG_COEFFICIENT / (4 * fabs(buoyancy) * width));
    const double stokes = 18 * (double)host->viscosity / (fabs(buoyancy) * width * width);
    return copysign(1 / (newton + stokes), buoyancy);
}

StrayArgs stray_motion(const Substep *step, const Sampling *sampling) {
    const Liquids *liquids = step->liquids;
    const double h = (double)step->domain->cell_size;
    const double fall_times = (double)(step->dt / cell_fall_time(liquids));
    StrayArgs args = {.sampling = *sampling,
                      .sets = level_sets_of(liquids),
                      .number = liquids->particles.array[PARTICLE_LIQUID],
                      .homing = (float)(MIN(HOMING_SPEED * fall_times, LONGEST_HOMING) * h)};
    for (int own = 0; own < liquids->count; own++) {
        for (int host = 0; host < liquids->count; host++) {
            const double rise =
                (double)step->dt *
                terminal_velocity(liquids, &liquids->material[own], &liquids->material[host]);
            args.rise[own][host] = (float)CLAMP(rise, -LONGEST_SLIP * h, LONGEST_SLIP * h);
        }
    }
    return args;
}

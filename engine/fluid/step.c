/* The step: incompressible flow, split into stages (Stam, 1999).
 *
 * The last step's pressure is carried over: half of its impulse is applied before advection and
 * half after, and the projection solves only for the change. That costs no more than the plain
 * scheme, but does not lose the energy that projecting all at once throws away. */
#include "engine/fluid/step.h"

#include "engine/fluid/advection.h"
#include "engine/fluid/combustion.h"
#include "engine/fluid/diffusion.h"
#include "engine/fluid/forces.h"
#include "engine/fluid/projection.h"
#include "engine/objects/emitters.h"
#include "engine/objects/solids.h"

#include <math.h>

/* An impulse grows with the step. One from a far shorter step is mostly noise, hence the bound. */
static float carried_share(const flue_sim *sim, float dt) {
    return sim->progress.last_dt > 0 ? MIN(dt / sim->progress.last_dt, 4.0f) : 0;
}

/* A jolt is over by the next step, so little of the pressure that answers it should be carried. */
static float lasting_share(bool solids_moved, bool jet_started) {
    return jet_started ? 0 : solids_moved ? 0.25f : 1;
}

/* Straight traces gain a little energy at exactly one half, and none just below it. */
static float share_before_advection(const flue_sim *sim) {
    return sim->settings.backtrace == FLUE_BACKTRACE_EULER ? 0.485f : 0.5f;
}

static void substep(flue_sim *sim, float dt) {
    const float carried = carried_share(sim, dt);
    const float early = carried * share_before_advection(sim);
    advect(sim, dt, early);
    const bool solids_moved = move_solids(sim);
    diffuse_scalars(sim, dt);
    burn(sim, dt);
    const bool jet_started = emit(sim);
    apply_forces(sim, dt, carried - early);
    diffuse_velocity(sim, dt);
    project(sim, carried, lasting_share(solids_moved, jet_started));
}

/* How many equal substeps the rest of the frame takes at this speed. */
static double substeps_for(flue_sim *sim, double cfl) {
    const double limit = (double)sim->settings.max_cfl;
    const double wanted = limit > 0 ? MAX(ceil(cfl / limit), 1) : 1;
    const int allowed = sim->settings.max_substeps - sim->stats.substeps;
    sim->stats.warnings |= wanted > allowed ? FLUE_WARN_SUBSTEPS : 0;
    return MIN(wanted, allowed);
}

void fluid_step(flue_sim *sim, double frame) {
    Progress *progress = &sim->progress;
    const double end = progress->time + frame;
    if (progress->unsettled) {
        settle(sim);
    }
    for (double left = frame; left > 0; sim->stats.substeps++) {
        const float speed =
            MAX(MAX(progress->fastest, sim->boundary.fastest), objects_speed(sim, left));
        const double cfl = (double)speed * left / (double)sim->cell_size;
        const double parts = substeps_for(sim, cfl), dt = left / parts;
        objects_advance(sim, dt, left);
        substep(sim, (float)dt);
        left = parts > 1 ? left - dt : 0;
        progress->time = end - left;
        progress->last_dt = (float)dt;
        progress->steps++;
        sim->stats.cfl = MAX(sim->stats.cfl, cfl / parts);
        sim->stats.fuel_burnt += fuel_burnt(sim);
        sim->stats.warnings |= progress->fastest >= SPEED_LIMIT / 2 ? FLUE_WARN_SPEED_LIMIT : 0;
    }
}

#include "engine/api/water.h"

#include "engine/api/still_air.h"
#include "engine/bodies/splashes.h"
#include "engine/core/system.h"
#include "engine/flip/flip.h"
#include "engine/liquid/displacement.h"
#include "engine/liquid/taps.h"
#include "engine/objects/solids.h"
#include "engine/sph/sph.h"

/* ---- The methods ---------------------------------------------------------------------------- */

static bool uses_sph(const flue_sim *sim) {
    return sim->settings.liquid_method == FLUE_LIQUIDS_SPH;
}

static flue_status reserve_method(flue_sim *sim) {
    return uses_sph(sim) ? sph_reserve(&sim->sph, &sim->liquids)
                         : flip_reserve(&sim->flip, &sim->liquids);
}

void free_liquids(flue_sim *sim) {
    sph_free(sim->sph, &sim->runtime.memory);
    flip_free(sim->flip, &sim->runtime.memory);
    liquids_free(&sim->liquids, &sim->runtime.memory);
}

void start_liquid_frame(flue_sim *sim, flue_stats *stats) {
    domain_finish(sim->liquids.domain);
    const double start = monotonic_seconds();
    if (uses_sph(sim)) {
        sph_settle(sim->sph, &sim->liquids);
    } else {
        sph_forget_pressure(&sim->liquids);
    }
    stats->stage_seconds[FLUE_STAGE_LIQUIDS] += monotonic_seconds() - start;
}

double longest_liquid_substep(const flue_sim *sim, double frame_left) {
    const Liquids *liquids = &sim->liquids;
    if (liquids->count == 0) {
        return frame_left;
    }
    const bool is_coupled = air_is_simulated(liquids) || sim->bodies.count > 0;
    const double for_method = uses_sph(sim) ? sph_longest_step(sim->sph, liquids, is_coupled)
                                            : flip_longest_step(liquids);
    const float tap_speed = fastest_tap(liquids, sim->gas.time, sim->gas.time + frame_left);
    const float furthest = sim->settings.max_cfl * liquids->domain->cell_size;
    const double for_bodies = longest_step_for_splashes(&sim->bodies, liquids, frame_left);
    const double longest = MIN(for_method, for_bodies);
    return tap_speed > 0 ? MIN(longest, (double)furthest / (double)tap_speed) : longest;
}

void step_liquids(flue_sim *sim, LiquidStep step, flue_stats *stats) {
    Liquids *liquids = &sim->liquids;
    domain_finish(liquids->domain);
    domain_charge_to(liquids->domain, FLUE_STAGE_LIQUIDS);
    const double start = monotonic_seconds();
    if (uses_sph(sim)) {
        sph_step(sim->sph, liquids, step, stats);
    } else {
        flip_step(sim->flip, liquids, step, stats);
    }
    domain_finish(liquids->domain);
    stats->stage_seconds[FLUE_STAGE_LIQUIDS] += monotonic_seconds() - start;
}

/* ---- Room ----------------------------------------------------------------------------------- */

/* A field changes the step merely by being there, so the fields come last, and all at once. */
static flue_status reserve_in_order(flue_sim *sim, int capacity, FieldSet fields) {
    Liquids *liquids = &sim->liquids;
    TRY(domain_reserve(liquids->domain, 0, DISPLACEMENT_SCRATCH_COUNT));
    TRY(liquids_reserve(liquids, capacity));
    TRY(reserve_method(sim));
    return gas_reserve(&sim->gas, fields | liquid_fields(liquids), &sim->settings, &sim->objects);
}

flue_status reserve_liquids(flue_sim *sim, int capacity) {
    Liquids *liquids = &sim->liquids;
    if (liquids->count == 0) {
        return FLUE_OK;
    }
    if (flue_next_id(sim, FLUE_KIND_TAP, 0)) {
        capacity = MAX(capacity, tap_particle_limit(liquids));
    }
    const bool is_first = !has_field(liquids->domain, FIELD_LIQUID);
    const bool keeps_air = is_first && air_is_in_use(sim);
    const int old_capacity = liquids->particles.capacity;
    const flue_status status =
        reserve_in_order(sim, capacity, keeps_air ? FIELD_BIT(FIELD_LIQUID_VELOCITY) : 0);
    if (status != FLUE_OK) { /* the sort or the method may have no more room than before */
        liquids->particles.capacity = old_capacity;
    }
    if (status != FLUE_OK && capacity == tap_particle_limit(liquids)) {
        const flue_error cause = sim->error;
        report(&sim->error, status,
               "%.120s; taps reserve room for %d particles, and a lower max_particles needs less",
               cause.message, capacity);
    }
    return status;
}

flue_status reserve_liquids_for_settings(flue_sim *sim, const flue_settings *settings) {
    const flue_settings present = sim->settings;
    sim->settings = *settings;
    const flue_status status = reserve_liquids(sim, 0);
    sim->settings = present;
    TRY(status);
    return settings_move_air(settings) ? wake_air(sim) : FLUE_OK;
}

static void catch_up(void *context) {
    flue_sim *sim = context;
    solids_catch_up(&sim->gas.domain, &sim->objects);
    liquids_catch_up(&sim->liquids);
}

void catch_up_with_particles(flue_sim *sim) {
    if (sim->liquids.count > 0) {
        runtime_run(&sim->runtime, sim_cell_count(sim), catch_up, sim);
    }
}

/* The public calls on waves, and what joins them to the rest of the simulation. */
#include "engine/api/waves.h"

#include "engine/core/system.h"
#include "engine/waves/ripples.h"
#include "engine/waves/step.h"

/* A stroke with no dent and no velocity presses the surface down by this fraction of its radius, or
 * of the depth if that is less. It is a matter of taste. */
#define PLAIN_DENT 0.2f

flue_status check_kind_suits_waves(flue_sim *sim, int32_t kind) {
    if (kind == FLUE_KIND_FORCE) {
        return REFUSE(&sim->error, "a surface of waves cannot have forces");
    }
    if (kind != FLUE_KIND_OBSTACLE) {
        return REFUSE(&sim->error, "a surface of waves cannot have emitters, taps or drains");
    }
    return FLUE_OK;
}

flue_status check_body_suits_waves(flue_sim *sim, const flue_body *def) {
    return leaves_trails(def)
               ? REFUSE(&sim->error, "particles cannot leave trails on a surface of waves")
               : FLUE_OK;
}

static flue_status check_grid_for_waves(flue_sim *sim) {
    if (sim->detail) {
        return REFUSE(&sim->error, "waves cannot have detail: set detail.factor to 1");
    }
    if (sim->gas.domain.lattice.follow) {
        return REFUSE(&sim->error, "waves need a grid that stays put: turn grid.follow off");
    }
    if (sim_dim(sim) != 2) {
        return REFUSE(&sim->error, "waves need a 2D grid, which is their surface seen from above");
    }
    if (sim->gas.domain.boundary.has_inflow) {
        return REFUSE(&sim->error, "waves cannot have an inflow: make that side open or a wall");
    }
    if (sim->liquids.count > 0) {
        return REFUSE(&sim->error, "a surface of waves cannot hold liquids");
    }
    FOR_OBJECTS (object, &sim->objects) {
        TRY(check_kind_suits_waves(sim, object->kind));
    }
    for (int b = 0; b < sim->bodies.count; b++) {
        TRY(check_body_suits_waves(sim, &sim->bodies.list[b].def));
    }
    return FLUE_OK;
}

/* The water starts at rest, with none of the smoke, the wind or the pressure that the air had. */
static void remove_air(void *context) {
    Domain *domain = context;
    const FieldSet of_air = carried_fields() | FIELD_BITS(FIELD_VELOCITY, 2) |
                            FIELD_BIT(FIELD_FLAME) | FIELD_BIT(FIELD_PRESSURE) |
                            FIELD_BIT(FIELD_FRAME_PRESSURE);
    domain_set_wind(domain, (float[3]){0});
    for (int field = 0; field < FIELD_COUNT; field++) {
        if (of_air & present_fields(domain) & FIELD_BIT(field)) {
            fill_array(domain, field_array(domain, field), 0, field_nodes(domain, field));
            fill_ghosts(domain, field, field_nodes(domain, field));
        }
    }
}

static flue_status create_waves(flue_sim *sim, const flue_waves *def) {
    TRY(check_grid_for_waves(sim));
    Waves *waves = NULL;
    TRY(memory_get(&sim->runtime.memory, sizeof *waves, &waves));
    const flue_status status = domain_reserve(&sim->gas.domain, WAVE_FIELDS, WAVES_SCRATCH_COUNT);
    if (status != FLUE_OK) {
        memory_release(&sim->runtime.memory, waves);
        return status;
    }
    *waves = (Waves){.domain = &sim->gas.domain, .def = *def};
    sim->waves = waves;
    runtime_run(&sim->runtime, sim_cell_count(sim), remove_air, &sim->gas.domain);
    return FLUE_OK;
}

flue_status flue_set_waves(flue_sim *sim, const flue_waves *waves) {
    REQUIRE_SIM(sim);
    TRY(check_one_process(sim, "waves"));
    flue_waves checked;
    TRY(copy_in(FLUE_STRUCT_WAVES, waves, &checked, &sim->error));
    if (!sim->waves) {
        return create_waves(sim, &checked);
    }
    const bool bed_moves = checked.depth != sim->waves->def.depth;
    if (bed_moves) {
        prepare_for_new_bed(sim);
    }
    sim->waves->def = checked;
    if (bed_moves) {
        settle_waves_on_bed(sim);
    }
    return FLUE_OK;
}

flue_status flue_get_waves(flue_sim *sim, flue_waves *waves) {
    REQUIRE_SIM(sim);
    flue_waves none;
    flue_waves_init(&none);
    none.depth = 0;
    return copy_out(FLUE_STRUCT_WAVES, sim->waves ? &sim->waves->def : &none, waves, &sim->error);
}

flue_status check_field_suits_waves(flue_sim *sim, int field) {
    const char *name = field_table[field].name;
    if (!sim->waves && FIELD_BIT(field) & WAVE_FIELDS) {
        return REFUSE(&sim->error, "only waves have a %s, and there are none", name);
    }
    if (sim->waves && field_table[field].is_carried) {
        return REFUSE(&sim->error, "a surface of waves has no air, and so no %s", name);
    }
    return FLUE_OK;
}

static void run_lowering(void *waves) {
    lower_land_to_rest(waves);
}

void prepare_for_new_bed(flue_sim *sim) {
    runtime_run(&sim->runtime, sim_cell_count(sim), run_lowering, sim->waves);
}

static void run_raising(void *waves) {
    raise_surface_to_ground(waves);
}

void settle_waves_on_bed(flue_sim *sim) {
    runtime_run(&sim->runtime, sim_cell_count(sim), run_raising, sim->waves);
}

typedef struct Denting {
    const Waves *waves;
    Dent dent;
} Denting;

static void run_denting(void *context) {
    const Denting *denting = context;
    make_dent(denting->waves, denting->dent);
    fill_height_ghosts(denting->waves);
}

void ripple_with_stroke(flue_sim *sim, const flue_stroke *stroke) {
    const bool is_plain = stroke->dent == 0 && dot3(stroke->velocity, stroke->velocity) == 0;
    const float plain_dent = PLAIN_DENT * MIN(stroke->radius, sim->waves->def.depth);
    Denting denting = {.waves = sim->waves,
                       .dent = {.from = {stroke->from[0], stroke->from[1]},
                                .to = {stroke->to[0], stroke->to[1]},
                                .radius = stroke->radius,
                                .depth = is_plain ? plain_dent : stroke->dent}};
    runtime_run(&sim->runtime, 0, run_denting, &denting);
}

double step_waves(flue_sim *sim, FrameClock *clock, flue_stats *stats) {
    const double start = monotonic_seconds();
    const double parts = waves_substep_count(sim->waves, &sim->objects, &sim->settings,
                                             sim->gas.time, clock->left, stats);
    const SubstepSpan step = next_substep(clock, parts);
    const double dt = step.dt;
    objects_advance(&sim->objects, sim->gas.time, dt, clock->left);
    waves_substep(sim->waves, &sim->objects, &sim->settings, stats);
    gas_count_substep(&sim->gas, clock, step, stats);
    stats->stage_seconds[FLUE_STAGE_WAVES] += monotonic_seconds() - start;
    return dt;
}

void land_new_drops(flue_sim *sim, double dt) {
    for (int b = 0; b < sim->bodies.count; b++) {
        const Body *body = &sim->bodies.list[b];
        for (int k = 0; k < body->count && body->def.kind == FLUE_BODY_DROPS; k++) {
            const float age = body_array(body, POINT_AGE)[k];
            if (age > 0 && age <= (float)dt) {
                land_drop(sim->waves, body_array(body, POINT_STATE)[k],
                          body_array(body, POINT_STATE + 1)[k]);
            }
        }
    }
    fill_height_ghosts(sim->waves);
}

#include "engine/fluid/combustion.h"

#define AMBIENT_KELVIN 293.15f

static void burn_fuel(flue_sim *sim, float dt) {
    const flue_settings *s = &sim->settings;
    BurnArgs args = {.fuel = array_of(sim, FUEL),
                     .temperature = array_of(sim, TEMPERATURE),
                     .density = array_of(sim, DENSITY),
                     .flame = array_of(sim, FLAME),
                     .ignition = s->ignition,
                     .heat = s->heat,
                     .soot = s->soot,
                     .expansion = s->expansion,
                     .dt = dt,
                     .burn_fraction = (float)(1 - exp_negative((double)(s->burn_rate * dt))),
                     .row_burnt = sim->rows[ROW_BURNT],
                     .solids = solids_of(sim)};
    /* A cell beside a flame reaches ignition in the time that the front takes to cross it. */
    args.front_fuel = s->ignition / MAX(s->heat, 1.0f) * s->flame_speed * dt / sim->cell_size;
    for (int c = 0; c < 3; c++) {
        args.color[c] = array_of(sim, COLOR + c);
        args.soot_color[c] = s->soot_color[c];
    }
    const Box cells = grid_box(&sim->grid);
    RUN(sim, ignite, args, .box = cells, .reach = 1, .cut_distance = CUT_DISTANCE,
        .out = {output_of(sim, FLAME)});
    RUN(sim, burn, args, .box = cells, .out = CARRIED_OUTPUTS(sim));
}

void burn(flue_sim *sim, float dt) {
    sim->runtime.chain.timer = FLUE_STAGE_BURN;
    if (array_of(sim, FLAME)) {
        burn_fuel(sim, dt);
    }
    if (sim->settings.radiation > 0 && array_of(sim, TEMPERATURE)) {
        const RadiateArgs args = {array_of(sim, TEMPERATURE), sim->settings.radiation * dt * 1e-12f,
                                  AMBIENT_KELVIN};
        RUN(sim, radiate, args, .box = grid_box(&sim->grid), .out = {output_of(sim, TEMPERATURE)});
    }
}

double fuel_burnt(const flue_sim *sim) {
    if (!array_of(sim, FLAME)) {
        return 0;
    }
    return rows_sum(&sim->grid, grid_box(&sim->grid), sim->rows[ROW_BURNT]) * cell_volume(sim);
}

#include "engine/fluid/reaction.h"

#include "engine/core/numbers.h"
#include "engine/fluid/heated_sides.h"
#include "engine/fluid/hot_gas.h"
#include "engine/objects/emitters.h"

#include <math.h>

/* A cell's mixing time is the shorter of two. Eddies of speed u take this times h / u, and in still
 * gas buoyancy takes this times sqrt(h / g). Both are as in McDermott, McGrattan and Floyd (2011).
 */
#define EDDY_MIXING_TIME 0.4f
#define BUOYANT_MIXING_TIME 1.4f
#define STANDARD_GRAVITY 9.81f /* m/s^2; so that fuel also burns where there is none */

#define OXYGEN_MOLAR_MASS 32.0f /* g/mol */

/* m^2/kg, for the smoke of flames in red light (Mulholland and Croarkin, 2000). */
#define SOOT_EXTINCTION 8700.0f

/* kW/(m^2 K) that gas loses to a solid, which stays cold. It is a round figure for convection under
 * a layer of hot gas. What a flame radiates to the walls has already been taken from its heat. */
#define WALL_HEAT_TRANSFER 0.01f

EmissionSpan span_of_supply(const Objects *objects, const flue_settings *settings) {
    const float dt = (float)(objects->step_end - objects->step_start);
    EmissionSpan span = {
        .from = objects->step_start, .to = objects->step_end, .fuel = fuel_of(settings)};
    span.decayed[FIELD_DENSITY] = 1 - mean_decay_factor(settings->density_decay, dt);
    return span;
}

void supply_fuel(const Domain *domain, Objects *objects, const flue_settings *settings) {
    domain_charge_to(domain, FLUE_STAGE_EMIT);
    fill_array(domain, field_array(domain, FIELD_SWELLING), 0, grid_box(&domain->grid));
    const EmissionSpan span = span_of_supply(objects, settings);
    emit(domain, objects, &span);
}

Reaction describe_reaction(const Fuel *fuel) {
    const float oxygen_in_air = AMBIENT_OXYGEN * AIR_DENSITY * OXYGEN_MOLAR_MASS / AIR_MOLAR_MASS;
    return (Reaction){.volume = vapor_volume(fuel),
                      .air = fuel->oxygen / oxygen_in_air,
                      .heat = (1 - fuel->radiated_share) * fuel->heat / AIR_HEAT_PER_VOLUME,
                      .soot = fuel->soot_yield * SOOT_EXTINCTION};
}

void react(const Domain *domain, const flue_settings *settings, float dt, float *row_burnt) {
    domain_charge_to(domain, FLUE_STAGE_BURN);
    const float h = domain->cell_size;
    const Box cells = grid_box(&domain->grid);
    ReactArgs args = {.mixture = describe_mixture(domain, settings),
                      .products = field_array(domain, FIELD_PRODUCTS),
                      .flame = field_array(domain, FIELD_FLAME),
                      .oxygen = field_array(domain, FIELD_OXYGEN),
                      .swelling = field_array(domain, FIELD_SWELLING),
                      .eddy_speed = field_array(domain, FIELD_EDDY_SPEED),
                      .mixing_per_speed = dt / (EDDY_MIXING_TIME * h),
                      .least_mixing = dt / (BUOYANT_MIXING_TIME * sqrtf(h / STANDARD_GRAVITY)),
                      .reaction = describe_reaction(fuel_of(settings)),
                      .cooling_factor = decay_factor(settings, FIELD_TEMPERATURE, dt),
                      .wall_exchange = WALL_HEAT_TRANSFER * dt / (AIR_HEAT_PER_VOLUME * h),
                      .per_second = 1 / dt,
                      .row_burnt = row_burnt,
                      .solids = domain_solids(domain)};
    for (int channel = 0; channel < 3; channel++) {
        args.color[channel] = field_array(domain, FIELD_COLOR + channel);
        args.soot_color[channel] = settings->soot_color[channel];
    }
    RUN(domain, fire->react, args, .box = cells, .cut_distance = CUT_DISTANCE,
        .side_output = row_results(&domain->grid, row_burnt),
        .out = {field_output(domain, FIELD_DENSITY), field_output(domain, FIELD_TEMPERATURE),
                field_output(domain, FIELD_FUEL), field_output(domain, FIELD_PRODUCTS),
                field_output(domain, FIELD_FLAME), field_output(domain, FIELD_GAS_DENSITY)});
    exchange_heat_with_sides(domain, args.wall_exchange, dt);
    const int others[] = {FIELD_OXYGEN, FIELD_COLOR, FIELD_COLOR_GREEN, FIELD_COLOR_BLUE};
    for (int k = 0; k < COUNT_OF(others); k++) {
        if (has_field(domain, others[k])) {
            fill_ghosts(domain, others[k], cells);
        }
    }
}

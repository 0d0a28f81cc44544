/* At a low Mach number the pressure is nearly even, so the gas's density follows from its
 * temperature and its make-up. kernels/fire/state.c has the formulas. */
#include "engine/fluid/hot_gas.h"

#include "engine/core/numbers.h"

flue_settings settings_in_effect(const flue_settings *given) {
    flue_settings settings = *given;
    if (is_physical(given)) {
        settings.density_buoyancy = 0;
        settings.heat_buoyancy = 0;
        settings.radiation = 0;
        settings.burn_rate = 0;
        settings.soot = 0;
        settings.expansion = 0;
        settings.flame_speed = 0;
        settings.advection = FLUE_ADVECTION_SPLIT;
    }
    return settings;
}

FieldSet hot_gas_fields(FieldSet fields, const flue_settings *settings) {
    const FieldSet for_gas = FIELD_BIT(FIELD_TEMPERATURE) | FIELD_BIT(FIELD_WARMTH) |
                             FIELD_BIT(FIELD_EDDY_SPEED) | FIELD_BIT(FIELD_GAS_DENSITY) |
                             FIELD_BIT(FIELD_SWELLING);
    if (!(fields & FIELD_BIT(FIELD_FUEL))) {
        return for_gas;
    }
    const bool colors_smoke = fuel_of(settings)->soot_yield > 0 && !is_white(settings->soot_color);
    return for_gas | FIELD_BIT(FIELD_FLAME) | FIELD_BIT(FIELD_PRODUCTS) | FIELD_BIT(FIELD_OXYGEN) |
           (colors_smoke ? FIELD_BITS(FIELD_COLOR, 3) : 0);
}

FieldSet transported_fields(FieldSet fields, const flue_settings *settings) {
    fields &= carried_fields();
    if (is_physical(settings)) {
        fields = (fields & ~FIELD_BIT(FIELD_TEMPERATURE)) | FIELD_BIT(FIELD_WARMTH);
    }
    return fields;
}

Mixture describe_mixture(const Domain *domain, const flue_settings *settings) {
    return (Mixture){.smoke = field_array(domain, FIELD_DENSITY),
                     .fuel = field_array(domain, FIELD_FUEL),
                     .compression = field_array(domain, FIELD_COMPRESSION),
                     .smoke_excess = settings->density_ratio - 1,
                     .fuel_excess = 1 / AIR_DENSITY - vapor_volume(fuel_of(settings)),
                     .temperature = field_array(domain, FIELD_TEMPERATURE),
                     .gas_density = field_array(domain, FIELD_GAS_DENSITY)};
}

void find_warmth(const Domain *domain) {
    domain_charge_to(domain, FLUE_STAGE_ADVECT);
    const WarmthArgs args = {.temperature = field_array(domain, FIELD_TEMPERATURE),
                             .warmth = field_array(domain, FIELD_WARMTH)};
    RUN(domain, fire->find_warmth, args, .box = grid_box(&domain->grid),
        .out = {field_output(domain, FIELD_WARMTH)});
}

void weigh_gas(const Domain *domain, const flue_settings *settings) {
    domain_charge_to(domain, FLUE_STAGE_ADVECT);
    const WeighGasArgs args = {.warmth = field_array(domain, FIELD_WARMTH),
                               .mixture = describe_mixture(domain, settings)};
    RUN(domain, fire->weigh_gas, args, .box = grid_box(&domain->grid),
        .out = {field_output(domain, FIELD_TEMPERATURE), field_output(domain, FIELD_GAS_DENSITY)});
}

static void forget_make_up(const Domain *domain, Box cells) {
    const int fields[] = {FIELD_PRODUCTS, FIELD_OXYGEN, FIELD_GAS_DENSITY, FIELD_COMPRESSION};
    for (int k = 0; k < COUNT_OF(fields); k++) {
        if (has_field(domain, fields[k])) {
            fill_array(domain, field_array(domain, fields[k]), field_table[fields[k]].initial_value,
                       cells);
            fill_ghosts(domain, fields[k], cells);
        }
    }
}

void survey_gas(const Domain *domain, const flue_settings *settings, Box cells) {
    if (!is_physical(settings)) {
        forget_make_up(domain, cells);
        return;
    }
    const SurveyGasArgs args = {.mixture = describe_mixture(domain, settings),
                                .products = field_array(domain, FIELD_PRODUCTS),
                                .oxygen = field_array(domain, FIELD_OXYGEN),
                                .fuel_volume = vapor_volume(fuel_of(settings))};
    RUN(domain, fire->survey_gas, args, .box = cells,
        .out = {field_output(domain, FIELD_GAS_DENSITY), field_output(domain, FIELD_OXYGEN)});
}

const float *varying_density(const Domain *domain, const flue_settings *settings) {
    return is_physical(settings) ? field_array(domain, FIELD_GAS_DENSITY) : NULL;
}

static bool is_within(const Domain *domain, int field, float least, float most) {
    const float *values = field_array(domain, field);
    const Grid *grid = &domain->grid;
    const Box own = own_cells(grid);
    bool is_inside = true;
    for (int z = own.low[2]; values && z < own.high[2]; z++) {
        for (int y = own.low[1]; y < own.high[1]; y++) {
            const float *row = values + grid_index(grid, 0, y, z);
            for (int x = 0; x < grid->cells[0]; x++) {
                is_inside &= row[x] >= least && row[x] <= most;
            }
        }
    }
    return !ranks_any(grid->slabs.ranks, !is_inside);
}

bool gas_is_possible(const Domain *domain) {
    return is_within(domain, FIELD_GAS_DENSITY, LIGHTEST_GAS, HEAVIEST_GAS) &&
           is_within(domain, FIELD_COMPRESSION, 0, VALUE_LIMIT);
}

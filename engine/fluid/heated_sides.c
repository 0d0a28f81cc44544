/* Newton's law of cooling, implicitly, at constant pressure. A cell that holds n ambient volumes of
 * gas at T goes to (n T + exchange T_side) / (n + exchange), and its volume follows that. */
#include "engine/fluid/heated_sides.h"

#include "engine/core/numbers.h"
#include "engine/fluid/hot_gas.h"

typedef struct SideArgs {
    const Domain *domain;
    float temperature; /* K above ambient */
    float exchange, dt;
} SideArgs;

static void exchange_heat(const void *context, const Span *span) {
    const SideArgs *args = context;
    const float *solid_distance = field_array(args->domain, FIELD_SOLID_DISTANCE);
    const float *compression = field_array(args->domain, FIELD_COMPRESSION);
    float *temperature = field_array(args->domain, FIELD_TEMPERATURE);
    float *swelling = field_array(args->domain, FIELD_SWELLING);
    float *gas_density = field_array(args->domain, FIELD_GAS_DENSITY);
    FOR_CELLS (span, at, i) {
        if (solid_distance && solid_distance[i] <= 0) {
            continue;
        }
        const float kelvin = AMBIENT_KELVIN + temperature[i];
        const float volume = 1 + swelling[i] * args->dt;
        const float pressure = compression ? 1 + compression[i] : 1;
        const float gas = pressure * volume * AMBIENT_KELVIN / kelvin;
        const float warming =
            (args->temperature - temperature[i]) * args->exchange / (gas + args->exchange);
        temperature[i] += warming;
        swelling[i] += volume * warming / (kelvin * args->dt);
        gas_density[i] = bounded_density(gas_density[i] * (kelvin / (kelvin + warming)));
    }
}

void exchange_heat_with_sides(const Domain *domain, float exchange, float dt) {
    const flue_grid *sides = &domain->lattice;
    for (int side = 0; side < 2 * domain->grid.dim; side++) {
        if (!sides->side_heated[side] || !side_is_wall(domain->boundary.kind[side])) {
            continue;
        }
        const int axis = side / 2;
        Box layer = grid_box(&domain->grid);
        layer.low[axis] = side % 2 ? layer.high[axis] - 1 : 0;
        layer.high[axis] = layer.low[axis] + 1;
        const SideArgs args = {.domain = domain,
                               .temperature =
                                   CLAMP(sides->side_temperature[side], COLDEST_GAS, HOTTEST_GAS),
                               .exchange = exchange,
                               .dt = dt};
        RUN_FUNCTION(domain, exchange_heat, "heated side", args, .box = layer,
                     .out = {field_output(domain, FIELD_TEMPERATURE),
                             field_output(domain, FIELD_GAS_DENSITY)});
    }
}

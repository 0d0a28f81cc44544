/* Burning and cooling, at cell centres. No ghosts are read.
 *
 *   dF/dt = -k F, where T is at or above the ignition temperature
 *   dT/dt = heat k F - cooling T - radiation ((T + ambient)^4 - ambient^4)
 *
 *   burn     does both
 *   radiate  does the second alone, where there is no fire
 *
 * The fuel's equation is integrated exactly. The temperature takes one step of the linearly
 * implicit midpoint rule, with all three terms at once. That is second order, and a steady flame
 * has the same temperature with any step, which it would not if it were first heated and then
 * cooled. */
#include "kernels/burning.h"

/* The radiative loss is evaluated at no more than this absolute temperature, in K. It is far above
 * any flame's, and keeps the cube from overflowing. */
#define MAX_RADIATING_TEMPERATURE 1e6f

/* Most rows of most scenes have no fuel and no heat, and looking costs less than writing. */
INLINE bool row_is_zero(const float *field, const Span *s, int row) {
    vint any = {0};
    EACH_VECTOR_OF(row, i, n, any |= (vint)keep_first(load(field + i), n));
    return !lane_bits(has_bits(any, ~0));
}

/* The temperature after it has gained `heating` and cooled. Cooling never changes its sign. */
INLINE vfloat heat_and_cool(const BurnArgs *a, vfloat temperature, vfloat heating) {
    const vfloat absolute = vclamp(temperature + a->ambient, 0, MAX_RADIATING_TEMPERATURE);
    const vfloat squared = absolute * absolute;
    /* (absolute^4 - ambient^4) / temperature, factorised. */
    const vfloat radiated = (absolute + a->ambient) * (squared + a->ambient * a->ambient);
    const vfloat loss_per_kelvin = a->cooling + a->radiation * radiated;
    const vfloat half_slope = 0.5f * a->cooling + (2 * a->radiation) * (squared * absolute);
    const vfloat weight = 1.0f / vmax(1.0f + half_slope, loss_per_kelvin);
    const vfloat kept = vmax(1.0f - loss_per_kelvin * weight, splat(0));
    return zero_if_tiny(vmin(temperature * kept + heating * weight, splat(VALUE_LIMIT)));
}

/* Returns the fuel that burnt. */
INLINE vfloat burn_vector(const BurnArgs *a, ptrdiff_t i, ptrdiff_t n) {
    const Fire *fire = &a->fire;
    const vfloat temperature = load(fire->temperature + i);
    const vfloat fuel = vmax(load(fire->fuel + i), splat(0));
    const vfloat burnt =
        choose(less(temperature, splat(fire->ignition)), splat(0), fuel * a->burn_fraction);
    const vfloat earlier = a->starts_substep ? splat(0) : load(fire->flame + i);
    store(fire->flame + i, earlier + burnt * fire->per_substep, n);
    store(fire->temperature + i, heat_and_cool(a, temperature, burnt * fire->heat), n);
    consume_fuel(fire, i, n, fuel, burnt);
    return keep_first(burnt, n);
}

INLINE void cool_row(const BurnArgs *a, const Span *s, int row) {
    float *temperature = a->fire.temperature;
    if (!row_is_zero(temperature, s, row)) {
        EACH_VECTOR_OF(
            row, i, n,
            store(temperature + i, heat_and_cool(a, load(temperature + i), splat(0)), n));
    }
}

KERNEL(burn, BurnArgs) {
    const Fire *fire = &a->fire;
    FOR_ROWS (row) {
        float burnt = 0;
        if (!row_is_zero(fire->fuel, s, row)) {
            Sum sum = {0};
            EACH_VECTOR_OF(row, i, n, sum_add(&sum, burn_vector(a, i, n)));
            burnt = sum_total(&sum);
        } else {
            cool_row(a, s, row);
            if (a->starts_substep && !row_is_zero(fire->flame, s, row)) {
                EACH_VECTOR_OF(row, i, n, store(fire->flame + i, splat(0), n));
            }
        }
        float *row_burnt = fire->row_burnt + s->row + row;
        *row_burnt = a->starts_substep ? burnt : *row_burnt + burnt;
    }
}

KERNEL(radiate, BurnArgs) {
    FOR_ROWS (row) {
        cool_row(a, s, row);
    }
}

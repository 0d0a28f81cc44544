/* The equation of state, in both directions. All fields lie at centres, and no ghosts are read.
 *
 *   find_warmth  w = T / (T0 + T)
 *   weigh_gas    T = T0 w / (1 - w), and the density is P (1 - w) plus what smoke and fuel add
 *   survey_gas   the same density from T, and the oxygen of the air that is left */
#include "kernels/fire/family.h"

INLINE vfloat warmth_of(vfloat temperature) {
    const vfloat bounded = vclamp(temperature, COLDEST_GAS, HOTTEST_GAS);
    return zero_if_tiny(bounded / (AMBIENT_KELVIN + bounded));
}

KERNEL(find_warmth, WarmthArgs) {
    FOR_ROWS (row) {
        FOR_VECTORS (row, i, n) {
            store(a->warmth + i, warmth_of(load(a->temperature + i)), n);
        }
    }
}

KERNEL(weigh_gas, WeighGasArgs) {
    const Mixture *mixture = &a->mixture;
    const float least_left = AMBIENT_KELVIN / (AMBIENT_KELVIN + HOTTEST_GAS);
    FOR_ROWS (row) {
        FOR_VECTORS (row, i, n) {
            const vfloat warmth = load(a->warmth + i);
            const vfloat left = vmax(1.0f - warmth, splat(least_left));
            const vfloat mass = mass_of(mixture, background_pressure(mixture, i) * left,
                                        load(mixture->smoke + i), load_fuel(mixture->fuel, i));
            store(mixture->temperature + i, AMBIENT_KELVIN * warmth / left, n);
            store(mixture->gas_density + i, vclamp(mass, LIGHTEST_GAS, HEAVIEST_GAS), n);
        }
    }
}

KERNEL(survey_gas, SurveyGasArgs) {
    const Mixture *mixture = &a->mixture;
    FOR_ROWS (row) {
        FOR_VECTORS (row, i, n) {
            const vfloat gas = background_pressure(mixture, i) *
                               (1.0f - warmth_of(load(mixture->temperature + i)));
            const vfloat fuel = load_fuel(mixture->fuel, i);
            const vfloat mass = mass_of(mixture, gas, load(mixture->smoke + i), fuel);
            store(mixture->gas_density + i, vclamp(mass, LIGHTEST_GAS, HEAVIEST_GAS), n);
            if (a->oxygen) {
                const vfloat air = gas - fuel * a->fuel_volume - load(a->products + i);
                store(a->oxygen + i, AMBIENT_OXYGEN * vmax(air, splat(0)) / gas, n);
            }
        }
    }
}

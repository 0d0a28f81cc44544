/* The fine fire of the physical model. No ghosts are read.
 *
 *   find_burnable  flame = the lesser of the fuel, and what would heat the gas to `hottest`
 *   burn_flame     burns fuel at the flame's rate, at constant pressure
 *
 * Hot gas has spent its oxygen, so the temperature stands in for a fine field of that. The first is
 * largest where fuel meets cool gas, as the rate of a diffusion flame is. */
#include "kernels/detail/family.h"

/* In volumes of ambient air. Gas that is colder than that air counts as no denser. */
INLINE vfloat gas_in_cell(const FineFireArgs *a, vfloat temperature) {
    return a->ambient / (a->ambient + vmax(temperature, splat(0)));
}

INLINE vfloat most_burnt(const FineFireArgs *a, vfloat temperature) {
    return vmax(a->hottest - temperature, splat(0)) * gas_in_cell(a, temperature) / a->heat;
}

void BUILT(find_burnable)(const FineFireArgs *args, const FineTile *tile) {
    const FineFireArgs a = *args;
    for (int row = 0; row < tile->rows; row++) {
        for (int x = 0; x < tile->width; x += LANES) {
            const ptrdiff_t i = tile->start + row * tile->row_stride + x;
            const vfloat burnable = vmin(load(a.fuel + i), most_burnt(&a, load(a.temperature + i)));
            store(a.flame + i, zero_if_tiny(vmax(burnable, splat(0))), tile->width - x);
        }
    }
}

void BUILT(burn_flame)(const FineFireArgs *args, const FineTile *tile) {
    const FineFireArgs a = *args;
    for (int row = 0; row < tile->rows; row++) {
        for (int x = 0; x < tile->width; x += LANES) {
            const ptrdiff_t i = tile->start + row * tile->row_stride + x;
            const int n = tile->width - x;
            const vfloat temperature = load(a.temperature + i);
            const vfloat burnt = vmin(load(a.flame + i) * a.dt, most_burnt(&a, temperature));
            const vfloat heat = burnt * a.heat;
            const vfloat dilution = a.ambient / (a.ambient + heat);
            const vfloat soot = burnt * a.soot;
            store(a.temperature + i, temperature + heat / gas_in_cell(&a, temperature), n);
            store(a.fuel + i, vmax(load(a.fuel + i) - burnt, splat(0)) * dilution, n);
            store(a.density + i, (load(a.density + i) + soot) * dilution, n);
            for (int c = 0; c < 3 && a.color[0]; c++) {
                store(a.color[c] + i, (load(a.color[c] + i) + soot * a.soot_color[c]) * dilution,
                      n);
            }
        }
    }
}

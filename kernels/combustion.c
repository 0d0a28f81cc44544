/* Fire, at cell centres.
 *
 *   ignite   flame = fuel burnt per second. A cell above the ignition temperature burns part of
 *            its fuel; one beside such a cell burns just enough for the front to keep its speed.
 *            Reads the temperature's ghosts.
 *   burn     turns that fuel into heat and soot, and dilutes what the expansion spreads out.
 *   radiate  dT/dt = -k ((T + ambient)^4 - ambient^4), implicitly, so that T keeps its sign. */
#include "kernels/build.h"

/* The radiative loss is evaluated at no more than this absolute temperature, in K. It is far above
 * any flame's, and keeps the cube from overflowing. */
#define MAX_RADIATING_TEMPERATURE 1e6f

/* The highest temperature among `hottest` and the neighbours that the cell is linked to. */
INLINE vfloat hottest_neighbour(const BurnArgs *a, const Span *s, ptrdiff_t i, ptrdiff_t to_solids,
                                vfloat hottest) {
    FOR_AXES (axis) {
        for (int up = 0; up < 2; up++) {
            vfloat neighbour = load(a->temperature + i + (up ? s->stride[axis] : -s->stride[axis]));
            if (s->cut) {
                const vint links = load_int(a->solids.links + i + to_solids);
                neighbour =
                    choose(has_bits(links, LINK_BIT(CENTERS, axis, up)), neighbour, hottest);
            }
            hottest = vmax(hottest, neighbour);
        }
    }
    return hottest;
}

/* Most rows of most scenes have no fuel and no heat, and looking costs less than writing. */
INLINE bool row_is_zero(const float *field, const Span *s, int row) {
    vint any = {0};
    EACH_VECTOR_OF(row, i, n, any |= (vint)keep_first(load(field + i), n));
    return !lane_bits(has_bits(any, ~0));
}

KERNEL(ignite, BurnArgs) {
    const vfloat ignition = splat(a->ignition);
    FOR_ROWS (row) {
        if (row_is_zero(a->fuel, s, row) && row_is_zero(a->flame, s, row)) {
            continue;
        }
        const ptrdiff_t to_solids = shift_to_solids(&a->solids, s, row);
        FOR_VECTORS (row, i, n) {
            const vfloat temperature = load(a->temperature + i);
            const vfloat burnt_if_lit = vmax(load(a->fuel + i), splat(0)) * a->burn_fraction;
            const vfloat burnt_if_unlit =
                choose(less(hottest_neighbour(a, s, i, to_solids, temperature), ignition), splat(0),
                       vmin(burnt_if_lit, splat(a->front_fuel)));
            store(a->flame + i,
                  choose(less(temperature, ignition), burnt_if_unlit, burnt_if_lit) / a->dt, n);
        }
    }
}

KERNEL(burn, BurnArgs) {
    FOR_ROWS (row) {
        if (row_is_zero(a->fuel, s, row)) {
            a->row_burnt[s->row + row] = 0;
            continue;
        }
        Sum sum = {0};
        FOR_VECTORS (row, i, n) {
            const vfloat fuel = vmax(load(a->fuel + i), splat(0));
            const vfloat burnt = vmin(load(a->flame + i) * a->dt, fuel);
            const vfloat soot = burnt * a->soot;
            const vfloat dilution = 1.0f / (1.0f + burnt * a->expansion);
            store(a->fuel + i, zero_if_tiny((fuel - burnt) * dilution), n);
            store(a->temperature + i, load(a->temperature + i) + burnt * a->heat, n);
            store(a->density + i, (load(a->density + i) + soot) * dilution, n);
            for (int c = 0; c < 3 && a->color[0]; c++) {
                store(a->color[c] + i, (load(a->color[c] + i) + soot * a->soot_color[c]) * dilution,
                      n);
            }
            sum_add(&sum, keep_first(burnt, n));
        }
        a->row_burnt[s->row + row] = sum_total(&sum);
    }
}

KERNEL(radiate, RadiateArgs) {
    FOR_ROWS (row) {
        if (row_is_zero(a->temperature, s, row)) {
            continue;
        }
        FOR_VECTORS (row, i, n) {
            const vfloat above_ambient = load(a->temperature + i);
            const vfloat absolute =
                vclamp(above_ambient + a->ambient, 0, MAX_RADIATING_TEMPERATURE);
            /* (absolute^4 - ambient^4) / above_ambient, factorised. */
            const vfloat loss_per_kelvin =
                (absolute + a->ambient) * (absolute * absolute + a->ambient * a->ambient);
            store(a->temperature + i, above_ambient / (1.0f + a->strength * loss_per_kelvin), n);
        }
    }
}

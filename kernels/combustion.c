/* Fire, at cell centres.
 *
 *   ignite   flame = fuel burnt per second. A cell above the ignition temperature burns a share of
 *            its fuel; one beside such a cell burns just enough for the front to keep its speed.
 *            Reads the temperature's ghosts.
 *   burn     turns that fuel into heat and soot, and thins what the expansion spreads out.
 *   radiate  dT/dt = -k ((T + ambient)^4 - ambient^4), implicitly, so that T keeps its sign. */
#include "kernels/build.h"

INLINE vfloat hottest_neighbour(const BurnArgs *a, const Span *s, ptrdiff_t i, vfloat hottest) {
    FOR_AXES (axis) {
        for (int up = 0; up < 2; up++) {
            vfloat beside = load(a->temperature + i + (up ? s->stride[axis] : -s->stride[axis]));
            if (s->cut) {
                const vint links = load_int(a->solids.links + i);
                beside = choose(has_bits(links, LINK_BIT(CENTERS, axis, up)), beside, hottest);
            }
            hottest = vmax(hottest, beside);
        }
    }
    return hottest;
}

KERNEL(ignite, BurnArgs) {
    const vfloat ignition = splat(a->ignition);
    FOR_ROWS (row) {
        FOR_VECTORS (row, i, n) {
            const vfloat here = load(a->temperature + i);
            const vfloat lit = vmax(load(a->fuel + i), splat(0)) * a->burn_fraction;
            const vfloat catching = choose(less(hottest_neighbour(a, s, i, here), ignition),
                                           splat(0), vmin(lit, splat(a->front_fuel)));
            store(a->flame + i, choose(less(here, ignition), catching, lit) / a->dt, n);
        }
    }
}

KERNEL(burn, BurnArgs) {
    FOR_ROWS (row) {
        Sum sum = {0};
        FOR_VECTORS (row, i, n) {
            const vfloat fuel = vmax(load(a->fuel + i), splat(0));
            const vfloat burnt = vmin(load(a->flame + i) * a->dt, fuel), soot = burnt * a->soot;
            const vfloat thinning = 1.0f / (1.0f + burnt * a->expansion);
            store(a->fuel + i, zero_if_tiny((fuel - burnt) * thinning), n);
            store(a->temperature + i, load(a->temperature + i) + burnt * a->heat, n);
            store(a->density + i, (load(a->density + i) + soot) * thinning, n);
            for (int c = 0; c < 3 && a->color[0]; c++) {
                store(a->color[c] + i, (load(a->color[c] + i) + soot * a->soot_color[c]) * thinning,
                      n);
            }
            sum_add(&sum, s->width - n, keep_first(burnt, n));
        }
        a->row_burnt[s->row + row] = sum_total(&sum);
    }
}

KERNEL(radiate, RadiateArgs) {
    FOR_ROWS (row) {
        FOR_VECTORS (row, i, n) {
            const vfloat above = load(a->temperature + i);
            const vfloat absolute = vclamp(above + a->ambient, 0, 1e6f);
            const vfloat loss =
                (absolute + a->ambient) * (absolute * absolute + a->ambient * a->ambient);
            store(a->temperature + i, above / (1.0f + a->strength * loss), n);
        }
    }
}

/* Into and out of the split rows that the pressure solvers work on.
 *
 *   divergence  b = h div u - expansion flame, where a face passes the fluid's velocity through its
 *               open part and the solid's through the rest. Reads the last faces and the ghosts of
 *               the pressure. Writes whole vectors of both halves, with zeros past the last cell.
 *   unsplit     puts a solution back in order, and adds it to the carried pressure. */
#include "kernels/build.h"

/* Returns b, and adds to `squares` the square of what b would be with no pressure carried. */
INLINE vfloat outflow(const DivergenceArgs *a, const Span *s, bool cut, ptrdiff_t i, ptrdiff_t n,
                      Sum *squares) {
    if (n <= 0) {
        return splat(0);
    }
    const vfloat p = load(a->pressure + i);
    vfloat b = splat(0), carried = splat(0);
    FOR_AXES (axis) {
        vfloat flux[2], rise[2];
        for (int up = 0; up < 2; up++) {
            const ptrdiff_t face = up ? i + s->stride[axis] : i;
            flux[up] = load(a->velocity[axis] + face);
            rise[up] = load(a->pressure + (up ? face : i - s->stride[axis])) - p;
            if (cut) {
                const vfloat open = load(a->solids.open[axis] + face);
                flux[up] = open * flux[up] + (1.0f - open) * load(a->solids.velocity[axis] + face);
                rise[up] *= open;
            }
        }
        b += flux[1] - flux[0];
        carried += rise[0] + rise[1];
    }
    if (a->flame) {
        b -= a->expansion * load(a->flame + i);
    }
    if (cut) {
        const vint links = load_int(a->solids.links + i);
        b = choose(has_bits(links, LINKS_OF(CENTERS)), b, splat(0));
    }
    const vfloat whole = keep_first(b + a->pressure_weight * carried, n);
    sum_add(squares, s->width - n, whole * whole);
    return keep_first(b, n);
}

INLINE void split_outflow(const DivergenceArgs *a, const Span *s, bool cut) {
    FOR_ROWS (row) {
        const ptrdiff_t first = row_start(s, row);
        Sum squares = {0};
        for (ptrdiff_t k = 0; k < a->half; k += LANES) {
            const ptrdiff_t i = first + 2 * k, n = s->width - 2 * k;
            const vfloat low = outflow(a, s, cut, i, n, &squares);
            const vfloat high = outflow(a, s, cut, i + LANES, n - LANES, &squares);
            store_all(a->out + first + k, odd_lanes(low, high));
            store_all(a->out + first + a->half + k, even_lanes(low, high));
        }
        a->row_squares[s->row + row] = sum_total(&squares);
    }
}

KERNEL(divergence, DivergenceArgs) {
    if (s->cut) {
        split_outflow(a, s, true);
    } else {
        split_outflow(a, s, false);
    }
}

INLINE void put_in_order(const UnsplitArgs *a, ptrdiff_t i, ptrdiff_t n, vfloat value) {
    store(a->out + i, value, n);
    if (a->total && n > 0) {
        store(a->total + i,
              zero_if_tiny(a->total_weight * load(a->total + i) + a->out_weight * value), n);
    }
}

KERNEL(unsplit, UnsplitArgs) {
    FOR_ROWS (row) {
        const ptrdiff_t first = row_start(s, row);
        for (ptrdiff_t k = 0; 2 * k < s->width; k += LANES) {
            const vfloat odd = load(a->split + first + k);
            const vfloat even = load(a->split + first + a->half + k);
            put_in_order(a, first + 2 * k, s->width - 2 * k, zip_low(even, odd));
            put_in_order(a, first + 2 * k + LANES, s->width - 2 * k - LANES, zip_high(even, odd));
        }
    }
}

/* Into and out of the split rows that the pressure solvers work on.
 *
 *   divergence  b = h div u - expansion flame, where a face passes the fluid's velocity through its
 *               open part and the solid's through the rest. Reads the last faces and the ghosts of
 *               the pressure. Writes whole vectors of both halves, with zeros past the last cell.
 *   unsplit     puts a solution back in order, and adds it to the last step's pressure. */
#include "kernels/divergence.h"

KERNEL(divergence, DivergenceArgs) {
    if (s->cut) {
        divergence_rows(a, s, NULL, true);
    } else {
        divergence_rows(a, s, NULL, false);
    }
}

INLINE void store_unsplit(const UnsplitArgs *a, ptrdiff_t i, ptrdiff_t n, vfloat value) {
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
            store_unsplit(a, first + 2 * k, s->width - 2 * k, zip_low(even, odd));
            store_unsplit(a, first + 2 * k + LANES, s->width - 2 * k - LANES, zip_high(even, odd));
        }
    }
}

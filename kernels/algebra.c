/* Whole-array arithmetic and reductions, on any stagger. No ghosts are read. */
#include "kernels/build.h"

KERNEL(fill, FillArgs) {
    FOR_ROWS (row) {
        FOR_VECTORS (row, i, n) {
            store(a->out + i, splat(a->value), n);
        }
    }
}

KERNEL(blend, BlendArgs) {
    FOR_ROWS (row) {
        FOR_VECTORS (row, i, n) {
            vfloat value = load(a->a + i) * a->a_weight;
            if (a->b) {
                value += load(a->b + i) * a->b_weight;
            }
            store(a->out + i, vclamp(value, a->low, a->high), n);
        }
    }
}

KERNEL(sum, ReduceArgs) {
    FOR_ROWS (row) {
        Sum sum = {0};
        FOR_VECTORS (row, i, n) {
            const vfloat value = a->b ? load(a->a + i) * load(a->b + i) : load(a->a + i);
            sum_add(&sum, keep_first(value, n));
        }
        a->row_sums[s->row + row] = sum_total(&sum);
    }
}

KERNEL(largest, ReduceArgs) {
    FOR_ROWS (row) {
        vfloat most = splat(0);
        EACH_VECTOR_OF(row, i, n, most = vmax(keep_first(load(a->a + i), n), most));
        a->row_sums[s->row + row] = largest_lane(most);
    }
}

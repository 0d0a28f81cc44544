/* The cell that each particle lies in, and the box of cells round them all. */
#include "kernels/liquid/nodes.h"

KERNEL(find_cells, FindCellsArgs) {
    vfloat least[DIM], most[DIM];
    FOR_AXES (axis) {
        least[axis] = splat((float)a->places.cells[axis]);
        most[axis] = splat(-1);
    }
    FOR_VECTORS (0, i, n) {
        const vfloat x = load(a->places.position[0] + i);
        const vmask is_present =
            less(splat(-HUGE_FLOAT), x) & first_lanes(n < LANES ? (int)n : LANES);
        vint cell = {0};
        int32_t stride = 1;
        FOR_AXES (axis) {
            fetch_ahead(a->places.position[axis] + i);
            const vfloat position = position_in_cells(&a->places, axis, i);
            const vfloat at = between_nodes(position, a->places.cells[axis], true).below;
            least[axis] = choose(is_present, vmin(at, least[axis]), least[axis]);
            most[axis] = choose(is_present, vmax(at, most[axis]), most[axis]);
            cell += to_int(at) * stride;
            stride *= a->places.cells[axis];
        }
        store(a->cell + i, choose(is_present, (vfloat)cell, (vfloat)((vint){0} - 1)), n);
    }
    *a->bounds = (NodeRange){.high = {1, 1, 1}};
    FOR_AXES (axis) {
        a->bounds->low[axis] = (int)least_of_lanes(least[axis])[0];
        a->bounds->high[axis] = (int)largest_lane(most[axis]) + 1;
    }
}

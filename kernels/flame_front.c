/* The flame front, which is thinner than a cell and moves into unlit fuel at a given speed.
 *
 * An unlit cell that the front is nearing burns just enough of its fuel to keep its temperature at
 * ignition (1 - d), where d is its distance from the front in cells. So the temperature holds a
 * level set, which the flow carries, and the cell lights as the front passes its centre.
 *
 *   find_flammable  marks the rows that have unlit fuel that is rich enough to light
 *   locate_front    reads d in such cells that lie beside a lit one; reads the temperature's ghosts
 *   ignite          solves |grad d| = 1 upwind for the next layer of cells, as fast marching does
 *                   (Sethian, 1996), takes the advance off d in both layers, and heats them to
 *                   match; reads the ghosts of d */
#include "kernels/burning.h"

/* Stands for d in all other cells. Any number well above 2 would do. */
#define FAR_FROM_FRONT 8.0f

/* K. The scale of d is kept from zero, for fuel that lights at the ambient temperature. */
#define LEAST_KELVIN_PER_CELL 1.0f

INLINE float kelvin_per_cell(const Fire *fire) {
    return fire->ignition > LEAST_KELVIN_PER_CELL ? fire->ignition : LEAST_KELVIN_PER_CELL;
}

INLINE vmask is_flammable(const Fire *fire, ptrdiff_t i, ptrdiff_t n) {
    const vfloat wanted = keep_first(fire->ignition - load(fire->temperature + i), n);
    return positive(wanted) & less(wanted, load(fire->fuel + i) * fire->heat);
}

KERNEL(find_flammable, FrontArgs) {
    FOR_ROWS (row) {
        vmask any = positive(splat(0));
        EACH_VECTOR_OF(row, i, n, any |= is_flammable(&a->fire, i, n));
        a->row_flammable[s->row + row] = lane_bits(any) ? 1 : 0;
    }
}

/* A field in one of a cell's neighbours, or `otherwise` if a solid parts the two. */
INLINE vfloat linked_value(const FrontArgs *a, const Span *s, int row, const float *field,
                           ptrdiff_t i, int axis, int up, float otherwise) {
    const vfloat value = load(field + i + (up ? s->stride[axis] : -s->stride[axis]));
    if (!s->cut) {
        return value;
    }
    const vint links = load_int(a->solids.links + i + shift_to_solids(&a->solids, s, row));
    return choose(has_bits(links, LINK_BIT(CENTERS, axis, up)), value, splat(otherwise));
}

INLINE vfloat distance_beside_flame(const FrontArgs *a, const Span *s, int row, ptrdiff_t i) {
    const Fire *fire = &a->fire;
    vfloat hottest = splat(-HUGE_FLOAT);
    FOR_AXES (axis) {
        for (int up = 0; up < 2; up++) {
            hottest =
                vmax(hottest, linked_value(a, s, row, fire->temperature, i, axis, up, -HUGE_FLOAT));
        }
    }
    const vfloat temperature = load(fire->temperature + i) * a->reheating;
    const vfloat distance = vmin((fire->ignition - temperature) / kelvin_per_cell(fire), splat(1));
    return choose(less(hottest, splat(fire->ignition)), splat(FAR_FROM_FRONT), distance);
}

KERNEL(locate_front, FrontArgs) {
    FOR_ROWS (row) {
        FOR_VECTORS (row, i, n) {
            const vmask flammable = is_flammable(&a->fire, i, n);
            vfloat distance = splat(FAR_FROM_FRONT);
            if (lane_bits(flammable)) {
                distance = choose(flammable, distance_beside_flame(a, s, row, i), distance);
            }
            store(a->distance + i, distance, n);
        }
    }
}

/* Godunov's upwind solution of |grad d| = 1, from the smaller neighbour along each axis. */
INLINE vfloat solve_eikonal(vfloat x, vfloat y, vfloat z) {
    const vfloat first = vmin(vmin(x, y), z);
    const vfloat second = vmax(vmin(x, y), vmin(vmax(x, y), z)) - first;
    const vfloat third = vmax(vmax(x, y), z) - first;
    const vfloat sum = second + third;
    const vfloat from_two = 0.5f * (second + vsqrt(vmax(2.0f - second * second, splat(0))));
    const vfloat discriminant = sum * sum - 3.0f * (second * second + third * third - 1.0f);
    const vfloat from_three = (sum + vsqrt(vmax(discriminant, splat(0)))) / 3.0f;
    const vfloat beyond = choose(less(third, from_two), from_three, from_two);
    return first + choose(less(second, splat(1)), beyond, splat(1));
}

/* The distance of flammable cells before the front moves. */
INLINE vfloat distance_to_front(const FrontArgs *a, const Span *s, int row, ptrdiff_t i) {
    vfloat nearest[3] = {splat(FAR_FROM_FRONT), splat(FAR_FROM_FRONT), splat(FAR_FROM_FRONT)};
    FOR_AXES (axis) {
        nearest[axis] = vmin(linked_value(a, s, row, a->distance, i, axis, 0, FAR_FROM_FRONT),
                             linked_value(a, s, row, a->distance, i, axis, 1, FAR_FROM_FRONT));
    }
    const vfloat own = load(a->distance + i);
    return choose(less(own, splat(FAR_FROM_FRONT)), own,
                  solve_eikonal(nearest[0], nearest[1], nearest[2]));
}

/* Returns the fuel that burnt. */
INLINE vfloat preheat(const FrontArgs *a, const Span *s, int row, ptrdiff_t i, ptrdiff_t n) {
    const Fire *fire = &a->fire;
    const vmask flammable = is_flammable(fire, i, n);
    if (!lane_bits(flammable)) {
        return splat(0);
    }
    const vfloat distance = distance_to_front(a, s, row, i) - a->advance;
    const vfloat before = load(fire->temperature + i);
    const vfloat wanted = fire->ignition - vmax(distance, splat(0)) * kelvin_per_cell(fire);
    const vmask is_heated = flammable & less(distance, splat(1)) & less(before, wanted);
    if (!lane_bits(is_heated)) {
        return splat(0);
    }
    const vfloat fuel = load(fire->fuel + i);
    const vfloat preheating = vmin((wanted - before) / fire->heat, fuel);
    /* A cell that lights also burns for the rest of the cycle. */
    const vfloat fraction =
        vmin((a->later_advance - distance) * a->burn_per_cell, splat(a->burn_fraction));
    const vfloat flaming = choose(positive(distance), splat(0), fraction * (fuel - preheating));
    const vfloat burnt = choose(is_heated, preheating + flaming, splat(0));
    store(fire->temperature + i, choose(is_heated, wanted + flaming * fire->heat, before), n);
    store(fire->flame + i, load(fire->flame + i) + burnt * fire->per_substep, n);
    consume_fuel(fire, i, n, fuel, burnt);
    return burnt;
}

KERNEL(ignite, FrontArgs) {
    FOR_ROWS (row) {
        if (a->row_flammable[s->row + row] == 0) {
            continue;
        }
        Sum sum = {0};
        FOR_VECTORS (row, i, n) {
            sum_add(&sum, preheat(a, s, row, i, n));
        }
        a->fire.row_burnt[s->row + row] += sum_total(&sum);
    }
}

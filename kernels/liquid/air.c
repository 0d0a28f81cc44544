/* The air beside liquids. A cell is wet if its level is negative, and a face if either of its cells
 * is. All of these read the level's ghosts.
 *
 *   soak       carries a field one more layer into the wet cells
 *   quench     zeroes fields in wet cells, and lets spray take a part of them elsewhere
 *   wet_faces  gives wet faces the liquid's velocity, and closes them to the pressure
 *   kick_dry   u - grad x, on the faces that are not closed */
#include "kernels/face_density.h"
#include "kernels/liquid/nodes.h"

/* The mean of the linked neighbours that are nearer to the air, weighted by how much nearer. */
INLINE vfloat mean_from_shallower(const SoakArgs *a, const Span *s, ptrdiff_t i, vint links) {
    const vfloat level = load(a->level + i);
    vfloat sum = splat(0);
    vfloat weights = splat(0);
    FOR_AXES (axis) {
        for (int up = 0; up < 2; up++) {
            const ptrdiff_t beside = up ? i + s->stride[axis] : i - s->stride[axis];
            const vfloat rise = choose(has_bits(links, LINK_BIT(CENTERS, axis, up)),
                                       vmax(load(a->level + beside) - level, splat(0)), splat(0));
            sum += choose(positive(rise), rise * load(a->in + beside), splat(0));
            weights += rise;
        }
    }
    return zero_if_tiny(sum / vmax(weights, splat(TINY_VALUE)));
}

KERNEL(soak, SoakArgs) {
    FOR_ROWS (row) {
        const ptrdiff_t to_solids = shift_to_solids(&a->solids, s, row);
        FOR_VECTORS (row, i, n) {
            const vmask is_wet = less(load(a->level + i), splat(0));
            vfloat value = load(a->in + i);
            if (lane_bits(is_wet)) {
                const vint links =
                    s->cut ? load_int(a->solids.links + i + to_solids) : (vint){0} + ALL_LINKS;
                value = choose(is_wet, mean_from_shallower(a, s, i, links), value);
            }
            store(a->out + i, value, n);
        }
    }
}

KERNEL(quench, QuenchArgs) {
    FOR_ROWS (row) {
        FOR_VECTORS (row, i, n) {
            const vmask is_wet = less(load(a->level + i), splat(0));
            const vfloat left = 1.0f / (1.0f + a->spray_loss * load(a->fraction + i));
            const vfloat factor = choose(is_wet, splat(0), left);
            const vmask changes = less(factor, splat(1));
            for (int k = 0; k < a->count && lane_bits(changes); k++) {
                const vfloat value = load(a->field[k] + i);
                store(a->field[k] + i, choose(changes, zero_if_tiny(value * factor), value), n);
            }
        }
    }
}

/* Implicit quadratic drag, towards the velocity of the liquid in the two cells of each face. */
INLINE vfloat dragged_by_spray(const WetFacesArgs *a, ptrdiff_t i, ptrdiff_t stride) {
    const vfloat air = load(a->velocity + i);
    const vfloat slip = load(a->liquid_velocity + i) - air;
    const vfloat fraction = 0.5f * (load(a->fraction + i) + load(a->fraction + i - stride));
    const vfloat drag = a->spray_drag * fraction * vabs(slip);
    return air + slip * (drag / (1.0f + drag));
}

KERNEL(wet_faces, WetFacesArgs) {
    const ptrdiff_t stride = s->stride[a->axis];
    FOR_ROWS (row) {
        const ptrdiff_t to_solids = shift_to_solids(&a->solids, s, row);
        FOR_VECTORS (row, i, n) {
            vfloat point[3];
            node_positions(s, row, n, a->axis, point);
            vfloat open = s->cut ? load(a->solids.open[a->axis] + i + to_solids) : splat(1);
            open = choose(positive(point[a->axis]), open, open * a->at_side[0]);
            open = choose(less(point[a->axis], splat(a->last_face)), open, open * a->at_side[1]);
            const vmask is_wet =
                less(vmin(load(a->level + i), load(a->level + i - stride)), splat(0));
            const vfloat u =
                choose(is_wet, load(a->liquid_velocity + i), dragged_by_spray(a, i, stride));
            store(a->velocity + i, choose(positive(open), u, load(a->velocity + i)), n);
            open = over_density(open, a->gas_density, i, stride);
            store(a->coefficient + i, choose(is_wet, splat(0), open), n);
        }
    }
}

KERNEL(kick_dry, KickDryArgs) {
    const ptrdiff_t stride = s->stride[a->axis];
    FOR_ROWS (row) {
        vfloat max_speed = splat(0);
        FOR_VECTORS (row, i, n) {
            const vfloat gradient =
                over_density(load(a->x + i) - load(a->x + i - stride), a->gas_density, i, stride);
            const vfloat before = load(a->velocity + i);
            const vfloat u = choose(positive(load(a->coefficient + i)), before - gradient, before);
            store(a->velocity + i, u, n);
            max_speed = vmax(keep_first(vabs(u), n), max_speed);
        }
        a->row_max_speeds[s->row + row] = largest_lane(max_speed);
    }
}

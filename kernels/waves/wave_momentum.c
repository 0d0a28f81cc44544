/* The momentum of shallow water: d(h u)/dt + div(h u u) = -g h grad(height) + grad(stress).
 *
 *   slope_kick     the first half of a step's gravity.
 *   wave_momentum  advection, the stress, drag and the second half. Advection is upwind, by the
 *                  fluxes that moved the mass, which conserves momentum and so gives bores their
 *                  speed (Stelling and Duinmeijer, 2003).
 *   wave_speed     the largest |u| + |v| + sqrt(g h) in each row.
 *
 * The first two read the ghosts of all their inputs. */
#include "kernels/waves/pond.h"

#if DIM == 2

/* The surface's drop across a face counts for at most this many depths of the water on the face.
 * Otherwise a trickle over a cliff would speed up for ever. With fewer, thin water lags on a
 * beach. */
#define STEEPEST_DROP 8.0f

/* Adds half a step's gravity to the velocity on some faces. It is zero where there is no water to
 * move, the solid's on a closed face, and never more than a cell in a step. */
INLINE vfloat kicked(const Pond *pond, const Span *s, int axis, int row, ptrdiff_t i,
                     vfloat velocity) {
    const ptrdiff_t below = i - s->stride[axis];
    const vfloat sill = vmax(ground_at(pond, below), ground_at(pond, i));
    const vfloat low = load(pond->height + below);
    const vfloat high = load(pond->height + i);
    const vfloat steepest = STEEPEST_DROP * (vmax(low, high) - sill);
    const vfloat drop = vmin(vmax(low - high, -steepest), steepest);
    const float fastest = 1 / pond->dt_over_h < VALUE_LIMIT ? 1 / pond->dt_over_h : VALUE_LIMIT;
    velocity = vclamp(velocity + 0.5f * pond->gravity * pond->dt_over_h * drop, -fastest, fastest);

    const vfloat over_sill = choose(positive(velocity), low, high) - sill;
    velocity = choose(less(splat(pond->dry_depth), over_sill), zero_if_tiny(velocity), splat(0));
    if (s->cut) {
        const ptrdiff_t face = i + shift_to_solids(&pond->solids, s, row);
        velocity = choose(positive(load(pond->solids.open[axis] + face)), velocity,
                          load(pond->solids.velocity[axis] + face));
    }
    return velocity;
}

KERNEL(slope_kick, SlopeKickArgs) {
    float *velocity = a->pond.velocity[a->axis];
    FOR_ROWS (row) {
        FOR_VECTORS (row, i, n) {
            store(velocity + i, kicked(&a->pond, s, a->axis, row, i, load(velocity + i)), n);
        }
    }
}

/* The water round a face is half of each cell beside it. What flows into that brings the velocity
 * of the face that it comes from. */
INLINE vfloat advected_velocity(const WaveMomentumArgs *a, const Span *s, ptrdiff_t i) {
    const float *u = a->pond.velocity[a->axis] + i;
    const ptrdiff_t back = s->stride[a->axis];
    const vfloat velocity = load(u);
    vfloat inflow = splat(a->pond.dry_depth);
    vfloat impulse = a->pond.dt_over_h * (load(a->stress + i) - load(a->stress + i - back));
    FOR_AXES (axis) {
        const float *flux = a->flux[axis] + i;
        const ptrdiff_t stride = s->stride[axis];
        const vfloat from_below = vmax(0.5f * (load(flux - back) + load(flux)), splat(0));
        const vfloat from_above =
            vmax(-0.5f * (load(flux + stride - back) + load(flux + stride)), splat(0));
        inflow += from_below + from_above;
        impulse +=
            from_below * (load(u - stride) - velocity) + from_above * (load(u + stride) - velocity);
    }
    const vfloat depth = 0.5f * (depth_at(&a->pond, i - back) + depth_at(&a->pond, i));
    return velocity + impulse / vmax(depth, inflow);
}

KERNEL(wave_momentum, WaveMomentumArgs) {
    FOR_ROWS (row) {
        FOR_VECTORS (row, i, n) {
            const vfloat velocity = a->drag_factor * advected_velocity(a, s, i);
            store(a->out + i, kicked(&a->pond, s, a->axis, row, i, velocity), n);
        }
    }
}

KERNEL(wave_speed, WaveSpeedArgs) {
    FOR_ROWS (row) {
        vfloat most = splat(0);
        FOR_VECTORS (row, i, n) {
            const CellFaces faces = cell_faces(&a->pond, s, row, i);
            const vfloat speed =
                flow_speed(&faces) + vsqrt(a->pond.gravity * depth_at(&a->pond, i));
            most = vmax(keep_first(speed, n), most);
        }
        a->row_speeds[s->row + row] = largest_lane(most);
    }
}

#endif

/* The mass of shallow water: d(height)/dt + div(h u) = 0, where h is the depth.
 *
 *   outflow     what leaves each cell through each face. The surface in a cell is a plane with
 *               limited slopes, taken to the middle of the step (MUSCL-Hancock). No cell gives
 *               more than it has. Reads the ghosts of the height and the bed, and the last faces.
 *   net_flux    the difference of the two outflows at a face. Reads their ghosts.
 *   continuity  applies the fluxes, and finds the viscous stress and the foam. Reads the last faces
 *               and the ghosts of the foam. */
#include "kernels/waves/pond.h"

#if DIM == 2

/* A face's depth stays within this factor of the depth of its donor's water above the higher of
 * the two beds. With no lower bound a film on a curved bed sticks, and with no upper bound deep
 * water drains a shelf faster than the step can follow. */
#define FACE_DEPTH_RANGE 2.0f

/* The viscosity is the cell size times a speed. This fraction of the wave speed takes out noise a
 * few cells long, while a wave of 20 cells goes for over a hundred of its lengths. */
#define BACKGROUND_VISCOSITY 0.006f

/* Where the water converges, this multiple of its closing speed is added (von Neumann and
 * Richtmyer, 1950). With less, a bore rings, and with more it is smeared. */
#define BORE_VISCOSITY 1.5f

/* Foam is for the picture alone, and these are a matter of taste. Water foams where it closes at
 * over one fraction of the wave speed across a cell, as in a bore, or runs at over another, as on a
 * beach. Each gain is per cell that a wave crosses. */
#define FOAMING_CLOSURE 0.07f
#define FOAM_FROM_CLOSURE 1.6f
#define FOAMING_FROUDE 2.0f
#define FOAM_FROM_RUNNING 0.03f

/* The monotonised central slope (van Leer, 1977). */
INLINE vfloat limited_slope(vfloat below, vfloat above) {
    const vfloat least = vmin(2.0f * vmin(vabs(below), vabs(above)), 0.5f * vabs(below + above));
    return choose(positive(with_sign_of(below, above)), with_sign_of(below, least), splat(0));
}

/* The surface of some cells in the middle of the step. Slopes are per cell. */
typedef struct SurfacePlane {
    vfloat height, slope[2];
} SurfacePlane;

INLINE SurfacePlane surface_plane(const Pond *pond, const Span *s, const CellFaces *faces,
                                  ptrdiff_t i) {
    const vfloat height = load(pond->height + i);
    SurfacePlane plane;
    /* The spreading counts for a whole step, which makes up for a velocity that has yet to be
     * advected. With half, waves that cross a current would slowly grow. */
    vfloat fall = 2.0f * depth_at(pond, i) * spreading_speed(faces);
    FOR_AXES (axis) {
        const ptrdiff_t stride = s->stride[axis];
        plane.slope[axis] =
            limited_slope((height - load(pond->height + i - stride)) * faces->open[axis][0],
                          (load(pond->height + i + stride) - height) * faces->open[axis][1]);
        const vfloat bed_slope =
            0.5f * ((load(pond->bed + i) - load(pond->bed + i - stride)) * faces->open[axis][0] +
                    (load(pond->bed + i + stride) - load(pond->bed + i)) * faces->open[axis][1]);
        fall += 0.5f * (faces->velocity[axis][0] + faces->velocity[axis][1]) *
                (plane.slope[axis] - bed_slope);
    }
    plane.height = height - 0.5f * pond->dt_over_h * fall;
    return plane;
}

/* The depth at the face towards a neighbour, if the surface there is at `level`. */
INLINE vfloat face_depth(const Pond *pond, ptrdiff_t i, ptrdiff_t neighbor, vfloat level) {
    const vfloat ground = ground_at(pond, i);
    const vfloat beyond = ground_at(pond, neighbor);
    const vfloat over_sill = vmax(load(pond->height + i) - vmax(ground, beyond), splat(0));
    return vmin(vmax(level - 0.5f * (ground + beyond), over_sill * (1 / FACE_DEPTH_RANGE)),
                over_sill * FACE_DEPTH_RANGE);
}

INLINE void outflow_at(const OutflowArgs *a, const Span *s, int row, ptrdiff_t i, ptrdiff_t n) {
    const Pond *pond = &a->pond;
    const CellFaces faces = cell_faces(pond, s, row, i);
    const SurfacePlane plane = surface_plane(pond, s, &faces, i);
    vfloat outflow[2][2];
    vfloat total = splat(TINY_VALUE);
    FOR_AXES (axis) {
        FOR_SIDES(up) {
            const float sign = up ? 1.0f : -1.0f;
            const vfloat level = plane.height + 0.5f * sign * plane.slope[axis];
            const vfloat cells =
                vmax(faces.velocity[axis][up] * (sign * pond->dt_over_h), splat(0));
            outflow[axis][up] =
                cells * face_depth(pond, i, up ? i + s->stride[axis] : i - s->stride[axis], level);
            total += outflow[axis][up];
        }
    }
    const vfloat share = vmin(depth_at(pond, i) / total, splat(1));
    FOR_AXES (axis) {
        FOR_SIDES(up) {
            store(a->outflow[axis][up] + i, zero_if_tiny(share * outflow[axis][up]), n);
        }
    }
}

KERNEL(outflow, OutflowArgs) {
    FOR_ROWS (row) {
        FOR_VECTORS (row, i, n) {
            outflow_at(a, s, row, i, n);
        }
    }
}

KERNEL(net_flux, NetFluxArgs) {
    const ptrdiff_t stride = s->stride[a->axis];
    FOR_ROWS (row) {
        FOR_VECTORS (row, i, n) {
            store(a->flux + i, load(a->outflow[1] + i - stride) - load(a->outflow[0] + i), n);
        }
    }
}

/* Adds to the height by compensated summation (Kahan, 1965), so that rounding loses no water
 * however long the run. Returns the new depth. */
INLINE vfloat raise_surface(const ContinuityArgs *a, ptrdiff_t i, ptrdiff_t n, vfloat rise) {
    const vfloat ground = ground_at(&a->pond, i);
    const vfloat before = load(a->pond.height + i);
    const vfloat owed = rise + load(a->remainder + i);
    const vfloat after = vmax(zero_if_tiny(before + owed), ground);
    store(a->pond.height + i, after, n);
    store(a->remainder + i, zero_if_tiny(owed - (after - before)), n);
    return after - ground;
}

/* The foam that first-order upwind advection brings to some cells. */
INLINE vfloat carried_foam(const ContinuityArgs *a, const Span *s, const CellFaces *faces,
                           ptrdiff_t i) {
    const vfloat foam = load(a->foam + i);
    vfloat change = splat(0);
    FOR_AXES (axis) {
        const ptrdiff_t stride = s->stride[axis];
        change += vmax(faces->velocity[axis][0], splat(0)) * (load(a->foam + i - stride) - foam) -
                  vmin(faces->velocity[axis][1], splat(0)) * (load(a->foam + i + stride) - foam);
    }
    return foam + a->pond.dt_over_h * change;
}

INLINE void continuity_at(const ContinuityArgs *a, const Span *s, int row, ptrdiff_t i,
                          ptrdiff_t n) {
    const CellFaces faces = cell_faces(&a->pond, s, row, i);
    vfloat rise = splat(0);
    FOR_AXES (axis) {
        rise += load(a->flux[axis] + i) - load(a->flux[axis] + i + s->stride[axis]);
    }
    const vfloat depth = raise_surface(a, i, n, rise);
    const vfloat wave_speed = vsqrt(a->pond.gravity * depth);
    const vfloat spreading = spreading_speed(&faces);
    const vfloat viscosity =
        BACKGROUND_VISCOSITY * wave_speed + BORE_VISCOSITY * vmax(-spreading, splat(0));
    store(a->stress + i, depth * vmin(viscosity, splat(a->most_viscosity)) * spreading, n);

    const vfloat frothing =
        FOAM_FROM_CLOSURE * vmax(-spreading - FOAMING_CLOSURE * wave_speed, splat(0)) +
        FOAM_FROM_RUNNING * vmax(flow_speed(&faces) - FOAMING_FROUDE * wave_speed, splat(0));
    const vfloat foam = carried_foam(a, s, &faces, i) * a->foam_decay_factor +
                        a->pond.dt_over_h * frothing * (1.0f - load(a->foam + i));
    store(a->new_foam + i, zero_if_tiny(vclamp(foam, 0, 1)), n);
}

KERNEL(continuity, ContinuityArgs) {
    FOR_ROWS (row) {
        FOR_VECTORS (row, i, n) {
            continuity_at(a, s, row, i, n);
        }
    }
}

#endif

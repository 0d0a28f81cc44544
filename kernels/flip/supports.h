/* Where a liquid's nodes meet the grid's sides and the solids. */
#ifndef KERNELS_FLIP_SUPPORTS_H
#define KERNELS_FLIP_SUPPORTS_H

#include "kernels/flip/family.h"

/* The bulk viscosity, over the shear viscosity. Without it, liquid could ease its stress by
 * shrinking, which the projection then undoes, and a thread would stretch as if it were half as
 * viscous. More of it takes more iterations. */
#define BULK 4.0f

/* A face that is nearer to a solid than this many cells feels the drag that it would at this. */
#define NEAREST_WALL 0.25f

/* A vector of nodes, by its row of the span, its index, and its index in the solids' rows. */
typedef struct Nodes {
    int row;
    ptrdiff_t i, in_solids;
} Nodes;

INLINE Nodes nodes_at(const Supports *supports, const Span *s, int row, ptrdiff_t i) {
    return (Nodes){.row = row, .i = i, .in_solids = i + shift_to_solids(&supports->solids, s, row)};
}

/* The lanes whose index along an axis is `wanted`. */
INLINE vmask lanes_at(const Span *s, Nodes at, int axis, int wanted) {
    const int x = s->x + (int)(at.i - row_start(s, at.row));
    const vfloat index =
        axis == 0 ? lane_positions(x) : splat((float)(axis == 1 ? s->y + at.row : s->z));
    return less(vabs(index - (float)wanted), splat(0.5f));
}

/* A no-slip wall beside some nodes. */
typedef struct Grip {
    vfloat inverse_distance; /* per cell; zero where there is none */
    vfloat velocity;         /* the wall's, along itself */
} Grip;

/* The wall that parts nodes from their neighbours along `across`, for the velocity along `axis`.
 * The stagger is that axis, or CENTERS. */
INLINE Grip grip_beside(const Supports *supports, const Span *s, Nodes at, int stagger, int axis,
                        int across, int up) {
    Grip grip = {0};
    if (s->cut) {
        const Solids *solids = &supports->solids;
        const float *distance = solids->distance + at.i;
        const vfloat to_wall =
            (load(distance) + load(distance - (stagger == CENTERS ? 0 : s->stride[axis]))) * 0.5f;
        const vmask is_linked =
            has_bits(load_int(solids->links + at.in_solids), LINK_BIT(stagger, across, up));
        grip.inverse_distance =
            choose(is_linked, splat(0), 1.0f / vclamp(to_wall, NEAREST_WALL, 1));
        grip.velocity = load(solids->velocity[axis] + at.in_solids);
    }
    if (supports->is_no_slip[across][up]) {
        const vmask is_at_side = lanes_at(s, at, across, up ? supports->cells[across] - 1 : 0);
        grip.inverse_distance = choose(is_at_side, splat(2), grip.inverse_distance);
        grip.velocity =
            choose(is_at_side, splat(supports->side_velocity[across][up][axis]), grip.velocity);
    }
    return grip;
}

INLINE vfloat property_at(CellProperty property, ptrdiff_t i) {
    return property.values ? load(property.values + i) : splat(property.uniform);
}

/* Zero where the weight is, whatever `value` holds there. */
INLINE vfloat where_positive(vfloat weight, vfloat value) {
    return choose(positive(weight), value, splat(0));
}

#endif

/* The arguments of the kernels for viscous and elastic stress.
 *
 * Normal stresses lie at centres. The shear stress of two axes lies on the edges where faces across
 * them meet, and edge i is on the low side of cell i along both. Densities are relative to the
 * greatest, and a viscosity is mu dt / h^2 over that density. */
#ifndef KERNELS_FLIP_STRESS_H
#define KERNELS_FLIP_STRESS_H

#include "kernels/liquid/kernels.h"

/* Of two different axes, among the arrays on edges: xy, xz and yz. */
static inline int edge_between(int axis, int other) {
    return axis + other - 1;
}

/* Of any two axes, among those of a symmetric tensor: xx, yy, xy, zz, xz and yz. */
static inline int tensor_entry(int axis, int other) {
    const int low = axis < other ? axis : other;
    const int high = axis + other - low;
    return high * (high + 1) / 2 + (low == high ? 0 : low + 1);
}

/* All that a liquid can lean on or stick to. The sides are by axis, and then low and high. */
typedef struct Supports {
    int cells[3];
    bool is_closed[3][2], is_no_slip[3][2];
    float side_velocity[3][2][3]; /* m/s, of a no-slip side */
    Solids solids;
} Supports;

/* A property of the liquid in each cell. */
typedef struct CellProperty {
    float *values; /* with ghosts; or NULL if it is the same everywhere */
    float uniform;
} CellProperty;

/* A property of each particle's liquid. */
typedef struct LiquidProperty {
    const float *liquid; /* each particle's; NULL if the first value serves for all */
    int count;
    float value[MAX_LEVEL_SETS];
} LiquidProperty;

/* (mass - div stress) u = mass u_before, for the faces that are unknowns. */
typedef struct ViscousSystem {
    float *normal_weight;       /* volume times viscosity, with zero ghosts */
    float *shear_weight[3];     /* the same on edges, and zero on one that touches air or a wall */
    float *mass[3];             /* with the drag of walls */
    float *inverse_diagonal[3]; /* zero on a face that is not an unknown */
    float *velocity[3], *residual[3], *direction[3], *response[3];
} ViscousSystem;

typedef struct ViscousSetupArgs {
    ViscousSystem system;
    const Supports *supports;
    const float *level_set;
    float *volume; /* of liquid that each cell stands for, with zero ghosts */
    CellProperty density, viscosity;
    float *row_sums;
} ViscousSetupArgs;

typedef struct ViscousStepArgs {
    ViscousSystem system;
    float weight;
    float *extents; /* at each row's start in the box: where its unknowns begin, and their length */
    float *row_sums;
} ViscousStepArgs;

/* stress = volume modulus stress / weight, where `stress` holds a splat of strain. */
typedef struct StiffenArgs {
    float *stress;
    const float *weight, *volume;
    CellProperty modulus;
} StiffenArgs;

typedef struct ElasticForceArgs {
    ViscousSystem system;
    const Supports *supports;
    const float *stress; /* one entry, at centres, times the volume, and with zero ghosts */
    int axis, other;     /* of that entry */
} ElasticForceArgs;

/* The derivatives of one velocity component at the centres of liquid cells, and zero at others. */
typedef struct ShearRateArgs {
    const Supports *supports;
    const float *level_set, *velocity;
    int axis;
    float *derivative[3]; /* m/s per cell, along each axis */
    float *is_liquid;     /* 1 or 0 */
} ShearRateArgs;

#endif

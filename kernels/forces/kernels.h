/* The kernels of forces that act within a shape.
 *
 * Each force adds to the gain, which is the velocity that it would give in the step with no drag,
 * and to the drag, which is its rate times the step. Both lie at centres. */
#ifndef KERNELS_FORCES_KERNELS_H
#define KERNELS_FORCES_KERNELS_H

#include "kernels/kernels.h"

enum { MAX_CURVE_POINTS = 512 };

/* Where a force acts. Its weight is the stamp's times the mask's. */
typedef struct ForceRegion {
    Stamp stamp;
    ForceMask mask;
} ForceRegion;

/* A rigid motion. The point at L along a shape's own axes has center + sum of L[k] axes[k]. */
typedef struct RigidMotion {
    float center[3];
    float axes[3][3];
} RigidMotion;

/* All but the turbulence. Each kernel reads the members that its kind of force has. */
typedef struct GainArgs {
    ForceRegion region;
    float *gain[3], *drag;
    float drag_amount;  /* at full weight, as are the next three */
    float along;        /* m/s along the direction, round the axis or along the curve */
    float inward;       /* m/s towards the centre, the axis or the curve */
    float lift;         /* m/s along the axis */
    ForceMask gathered; /* weights `inward` too */
    float direction[3]; /* a unit vector */
    float core; /* cells from the centre, axis or curve, within which a pull or a swirl fades */
    const float *points; /* of a curve, in metres along the shape's own axes */
    int point_count;
    float cells_per_metre;
    RigidMotion motion; /* of a curve, in m/s */
} GainArgs;

/* Adds the curl of one component of a vector potential, times `strength`, to the gain. */
typedef struct EddyArgs {
    ForceRegion region;
    float *gain[3];
    const float *potential;
    int axis;
    float strength;
} EddyArgs;

/* Gives one velocity component its gain and its drag. */
typedef struct ImpelArgs {
    float *velocity;
    int axis;
    const float *gain, *drag; /* the drag may be NULL */
    float gain_scale;
    float speed_limit; /* m/s */
    /* What the velocity has already been given in this step, as in AccelerateArgs. */
    const float *pressure, *buoyant[2];
    float pressure_weight, buoyancy[2];
    const float *gas_density; /* if not NULL, it was given that as in GasKickArgs */
    float lift;
    bool enforces_no_slip;
    Solids solids;
} ImpelArgs;

/* Adds `rate` times the weight to `swelling`, but not in solids or liquids. */
typedef struct SwellArgs {
    ForceRegion region;
    float *swelling;
    float rate;
    const float *solid_distance, *liquid_distance; /* either may be NULL */
} SwellArgs;

/* Multiplies fields by exp(-amount weight). */
typedef struct ThinOutArgs {
    ForceRegion region;
    float amount;
    int count;
    float *field[MAX_BATCH];
} ThinOutArgs;

/* clang-format off */
#define EACH_FORCE_KERNEL(K) \
    K(push_gain) K(radial_gain) K(vortex_gain) K(curve_gain) K(eddy_gain) \
    K(impel) K(swell) K(thin_out)
/* clang-format on */

typedef struct ForceKernels {
    EACH_FORCE_KERNEL(KERNEL_MEMBER)
} ForceKernels;

#endif

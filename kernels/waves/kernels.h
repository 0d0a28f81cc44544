/* The kernels of shallow water. They are built only for 2D.
 *
 * The height of the surface above rest and the bed lie at centres, and velocities on faces. A flux
 * is the depth of water, in metres, that one step takes across a face. */
#ifndef KERNELS_WAVES_KERNELS_H
#define KERNELS_WAVES_KERNELS_H

#include "kernels/kernels.h"

/* What all of these kernels read. */
typedef struct Pond {
    float *height;
    const float *bed;
    float *velocity[2];
    float rest_depth; /* m, where the bed is 0 */
    float dry_depth;  /* m; no water flows out of a cell that has less */
    float gravity;    /* m/s^2 */
    float dt_over_h;  /* of the whole step */
    Solids solids;
} Pond;

typedef struct WaveSpeedArgs {
    Pond pond;
    float *row_speeds; /* m/s */
} WaveSpeedArgs;

/* Half of a step's gravity, on the faces across one axis. */
typedef struct SlopeKickArgs {
    Pond pond;
    int axis;
} SlopeKickArgs;

typedef struct OutflowArgs {
    Pond pond;
    float *outflow[2][2]; /* from each cell, by axis, and then through its low and its high face */
} OutflowArgs;

typedef struct NetFluxArgs {
    const float *outflow[2]; /* along this axis */
    float *flux;
    int axis;
} NetFluxArgs;

typedef struct ContinuityArgs {
    Pond pond;
    const float *flux[2];
    float *remainder;     /* m that rounding has left out of the height */
    float *stress;        /* h nu div u over the cell size, in m^2/s^2 */
    float most_viscosity; /* nu over the cell size, in m/s, beyond which a step is unstable */
    const float *foam;
    float *new_foam;
    float foam_decay_factor;
} ContinuityArgs;

/* The rest of a step, on the faces across one axis. */
typedef struct WaveMomentumArgs {
    Pond pond;
    int axis;
    const float *flux[2];
    const float *stress;
    float drag_factor;
    float *out;
} WaveMomentumArgs;

#define EACH_WAVE_KERNEL(K) \
    K(wave_speed) K(slope_kick) K(outflow) K(net_flux) K(continuity) K(wave_momentum)

typedef struct WaveKernels {
    EACH_WAVE_KERNEL(KERNEL_MEMBER)
} WaveKernels;

#endif

/* The kernels of FLIP. The span of a kernel over particles has their number as its width. */
#ifndef KERNELS_FLIP_KERNELS_H
#define KERNELS_FLIP_KERNELS_H

#include "kernels/flip/stress.h"
#include "kernels/liquid/kernels.h"

/* ---- Particles ------------------------------------------------------------------------------ */

/* The particles, and the fields that they sample. The ghosts of those are read. */
typedef struct Sampling {
    float *position[3], *velocity[3]; /* m and m/s */
    float cells_per_metre;
    int cells[3];
    const float *on_faces[3]; /* m/s */
    const float *level_set;   /* cells */
    /* From 0 for a liquid that sprays and foams as water does, to 1 for one as thick as honey. */
    LiquidProperty thickness;
} Sampling;

typedef struct MoveArgs {
    Sampling sampling;
    float dt;
    bool takes_sidesteps;
    const float *start[3]; /* a copy of the span's positions, with two vectors of padding */
} MoveArgs;

/* velocity = kept velocity + the value on the faces, or in the air velocity + fall. */
typedef struct PickUpArgs {
    Sampling sampling;
    float kept;
    float fall; /* m/s that gravity adds along y */
    float speed_limit;
    float *foam;
    FoamRule foam_rule;
} PickUpArgs;

/* The derivatives are those of ShearRateArgs, by component and then axis, with zero ghosts. */
typedef struct StrainArgs {
    Sampling sampling;
    const float *derivative[3][3], *is_liquid;
    float dt_over_h;
    float *strain[6];
    LiquidProperty kept, gained; /* the fractions of the old and of the new strain that stay */
} StrainArgs;

/* ---- Faces across one axis ------------------------------------------------------------------ */

typedef struct MidpointArgs {
    float *out;
    const float *velocity[3];
    const float *level_set;
    float dt_over_h;
    int axis, cells[3];
    Solids solids;
} MidpointArgs;

typedef struct FreeFallArgs {
    float *before;   /* the particles' mean; where that is unknown, it becomes zero */
    float *velocity; /* the same, after the fall */
    float fall;      /* m/s */
    int axis;
    bool enforces_no_slip; /* for when there is no viscosity to hold the liquid at no-slip solids */
    Solids solids;
} FreeFallArgs;

typedef struct CoefficientArgs {
    float *out;
    const float *level_set;
    const float *inverse_density; /* on the faces, relative to the reference; or NULL for 1 */
    int axis, cells;              /* along it */
    float at_side[2];             /* multiplies the coefficient on the low and the high side */
    Solids solids;
} CoefficientArgs;

/* The gradient of a potential on the faces that liquid can pass. */
typedef struct Gradient {
    const float *potential, *coefficient;
    int axis;
    Solids solids;
} Gradient;

typedef struct PushArgs {
    Gradient gradient;
    float *velocity;
} PushArgs;

/* The two values that are carried out of the liquid, into the air and the solids. */
typedef struct HandOverArgs {
    Gradient drift;
    float *velocity, *before;
    float *motion, *change; /* unknown on the faces that they have yet to reach */
    float blended;          /* the fraction of the grid's velocity that the particles take */
    float speed_limit;
} HandOverArgs;

/* ---- Cells ---------------------------------------------------------------------------------- */

typedef struct NetFlowArgs {
    const float *velocity[3];
    float *out;
    Solids solids;
} NetFlowArgs;

typedef struct CrowdingArgs {
    float *density; /* of the particles; it becomes the right-hand side */
    const float *level_set, *solid_distance;
    float speed; /* m/s of outflow from a cell that has twice its share */
} CrowdingArgs;

/* ---- Several liquids and surface tension ---------------------------------------------------- */

typedef struct MixArgs {
    LevelSets sets;
    float value[MAX_LEVEL_SETS];
    int stagger;
    bool inverts; /* gives one over the mean */
    float *out;
} MixArgs;

typedef struct StrayArgs {
    Sampling sampling;
    LevelSets sets;
    const float *number;                        /* of each particle's liquid */
    float rise[MAX_LEVEL_SETS][MAX_LEVEL_SETS]; /* m, by a stray's own liquid and then its host */
    float homing;                               /* m towards its own liquid */
} StrayArgs;

typedef struct CurvatureArgs {
    const float *in;
    float *out;
    const float *level_set; /* for the curvature: as it was before the smoothing */
    float variance;         /* and the smoothing's, in cells squared */
} CurvatureArgs;

typedef struct JumpArgs {
    Gradient curvature; /* per cell, in place of the potential */
    const float *level_set;
    float speed; /* m/s that a curvature of 1 gives a face whose coefficient is 1 */
    float *velocity;
} JumpArgs;

/* clang-format off */
#define EACH_FLIP_KERNEL(K) \
    K(look_ahead) K(move_particles) K(pick_up) \
    K(mix_liquids) K(move_strays) K(smooth_level_set) K(curvature) K(pressure_jump) \
    K(free_fall) K(face_coefficient) K(push_faces) K(start_hand_over) K(end_hand_over) \
    K(weigh_centers) K(weigh_edges) K(weigh_faces) \
    K(viscous_start) K(viscous_turn) K(viscous_respond) K(viscous_descend) \
    K(stiffen) K(elastic_force) K(shear_rate) K(strain_particles) \
    K(net_flow) K(crowding) K(largest_magnitude)
/* clang-format on */

typedef struct FlipKernels {
    EACH_FLIP_KERNEL(KERNEL_MEMBER)
} FlipKernels;

#endif

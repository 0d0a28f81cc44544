/* What the engine sees of the SPH kernels. Each works on one block of sorted particles, with a
 * particle in each lane: its span starts at a multiple of SPH_BLOCK and is at most that wide.
 *
 * Lengths are in particle spacings and times in steps, so a velocity is the distance that a
 * particle goes in this step. A mass is a fraction of that of the first liquid's particles. */
#ifndef KERNELS_SPH_KERNELS_H
#define KERNELS_SPH_KERNELS_H

#include "kernels/liquid/kernels.h"

enum {
    SPH_BLOCK = 256, /* particles; sums are taken block by block, whatever the threads */
    SPH_SUPPORT = 2, /* the radius of the smoothing kernel, which is one cell */
    FEWEST_LANES = 4 /* of any build */
};

/* A liquid at rest has up to 13 neighbours in 2D, and 38 in 3D. A tap under water has more. */
#define MAX_NEIGHBORS(dim) ((dim) == 3 ? 56 : 28)

/* Values that neighbours read are stored in pairs, since a pair takes one load. A vector has x and
 * y in the first plane of pairs, and in 3D has z in a second one. */
typedef struct Pairs {
    float *values;
    ptrdiff_t plane; /* floats from the first plane to the second */
} Pairs;

/* The planes of a shear stress; see stress.h. */
#define SHEAR_PLANES(dim) ((dim) == 3 ? 3 : 1)

/* Where one vector of particles has its links, among those of its block. */
typedef struct LinkRange {
    int32_t first, end;
    int32_t window[3]; /* the first particle of each; see gather.h */
} LinkRange;

enum { NO_WINDOWS = -1 };

/* A link joins a particle to a neighbour. The k-th links of a vector's particles lie side by side,
 * and a particle with fewer than the others is linked to itself, with no weight. */
typedef struct Links {
    LinkRange *range;  /* by a vector's first particle, over FEWEST_LANES */
    int32_t *offset;   /* where the neighbour is; see gather.h */
    int32_t *gradient; /* of the smoothing kernel, at the particle; two components to a word */
    float *friction;   /* only with viscosity */
} Links;

/* Particles that are sorted by cell. */
typedef struct SortedParticles {
    const float *position[3]; /* m */
    const float *velocity[3]; /* m/s */
    const int32_t *cell_start;
    int cells[3];
    float per_spacing; /* 1/m */
} SortedParticles;

/* What the walls near each particle add to it. */
typedef struct WallTerms {
    float *density;
    float *gradient[3];  /* of that density */
    float *distance;     /* to the nearest */
    float *approach;     /* what the walls' own motion adds to it in this step */
    float *drag;         /* of no-slip walls, per unit of viscosity; only with viscosity */
    float *drag_pull[3]; /* the same times their velocity */
} WallTerms;

/* Adds to one particle's WallTerms, and drops the neighbours that a wall parts from it. Returns how
 * many are left. */
typedef int MeetWalls(const void *context, int particle, int32_t *neighbors, int count);

typedef struct SphSurvey {
    float speed_squared;                 /* m^2/s^2, the largest */
    float lowest, highest, total_height; /* m */
    float pressure;                      /* m^2/s^2, the mean of pressure over density */
    float ram_pressure; /* Pa, the most of any group: its density times its mean velocity squared */
} SphSurvey;

typedef struct SphSurveyArgs {
    SortedParticles particles;
    const float *pressure, *liquid; /* the second is NULL if there is only one */
    int liquid_count;
    const float *density; /* kg/m^3, of each liquid */
    SphSurvey *survey;    /* by block */
} SphSurveyArgs;

typedef struct SphLinkArgs {
    SortedParticles particles;
    Links links;
    WallTerms walls;
    MeetWalls *meet_walls; /* called for the particles near a side or a solid */
    const void *context;
    const float *solid_distance; /* or NULL; the span has the strides of its grid */
    float *reach;                /* by block: how many blocks away its links may read */
} SphLinkArgs;

/* Copies the particles into pairs, in the step's units. */
typedef struct SphPackArgs {
    SortedParticles particles;
    const float *old_pressure; /* Pa */
    float velocity_scale, pressure_scale;
    Pairs position, velocity; /* the position stays in m, so that differences lose nothing */
    Pairs pressure;           /* with its latest change, which is zero */
} SphPackArgs;

typedef struct SphDensityArgs {
    Links links;
    WallTerms walls;
    Pairs position, velocity, pressure;
    Pairs material; /* mass and dynamic viscosity; NULL if all masses are 1 */
    float per_spacing;
    float fall;            /* what gravity adds to the downward velocity */
    float smoothing;       /* a kinematic viscosity */
    float push_rate;       /* the fraction of a compression that the step undoes */
    float deepest;         /* the most of a density that counts as compression in that */
    Pairs skin;            /* as in SphTensionArgs; NULL without tension */
    float pressure_weight; /* which makes it the old pressure */
    float shear_weight;    /* the part of its shear stress to store */

    Pairs shear;            /* the stress by which the pressure's forces differ with direction */
    float *own_gradient[3]; /* of a particle's density, by its own position */
    float *bias;            /* the compression to undo; if negative, the room that there is */
    float *step_size;       /* at most one over the diagonal of the pressure's matrix */
    float *virial;          /* the true pressure over the solver's */
    float *predicted[3];    /* the velocity before pressure */
    float *compression;     /* the sum, by block */
} SphDensityArgs;

typedef struct SphPushArgs {
    Links links;
    Pairs pressure, material, shear;
    float pressure_weight;
    float *own_gradient[3], *predicted[3];
    Pairs velocity; /* the result */
} SphPushArgs;

typedef struct SphResidual {
    float excess;   /* the sum of the compression that is left, beyond what is allowed */
    float squares;  /* the sum of the squares of all errors, weighted by the step sizes */
    float yielding; /* the number of particles that are at the most pressure */
} SphResidual;

typedef struct SphRelaxArgs {
    Links links;
    Pairs velocity, pressure;
    float *own_gradient[3];
    const float *bias, *step_size;
    float momentum, gain;
    Pairs material;
    float most_pressure, most_per_mass;
    SphResidual *residual; /* by block, before the change */
} SphRelaxArgs;

typedef struct SphMoveArgs {
    Pairs velocity, pressure;
    const float *bias;
    FoamRule foam_rule;
    float spacing, velocity_scale, pressure_scale; /* to m, m/s and Pa */
    float longest;                                 /* move along an axis */
    float *position[3], *new_velocity[3], *new_pressure, *foam;
    float *start[3]; /* gets the old positions, from the block's first */
} SphMoveArgs;

typedef struct SphFrictionArgs {
    Links links;
    WallTerms walls;
    Pairs position, material;
    float per_spacing;
    float *stiffness; /* by block, a bound on the eigenvalues of friction over mass */
} SphFrictionArgs;

typedef struct SphShearArgs {
    Links links;
    WallTerms walls;
    Pairs material;
    Pairs inviscid, before, latest, next; /* iterates; the next may replace the one before */
    float viscosity_scale, momentum, gain;
    float *predicted[3]; /* unless NULL, it gets the next iterate's change from `inviscid` */
} SphShearArgs;

/* Times the tension, a pressure on the whole surface of a liquid. The solver's pressure never
 * pulls, so without it a hollow surface would crumble. More makes a small drop stiff. */
#define SKIN_PRESSURE 0.1f

typedef struct SphTensionArgs {
    Links links;
    WallTerms walls;
    Pairs skin; /* the liquid's number, and its surface tension over its density */
    Pairs position, normals, new_normals;
    float per_spacing;
    float *predicted[3];
} SphTensionArgs;

typedef struct SphCurlArgs {
    Links links;
    Pairs velocity;
    Pairs curl; /* its components, and then its length */
    float strength;
    float *predicted[3];
} SphCurlArgs;

typedef struct SphSwirlArgs {
    SortedParticles particles;
    float width; /* radians */
    float *swirl;
} SphSwirlArgs;

/* clang-format off */
#define EACH_SPH_KERNEL(K) \
    K(sph_survey) K(sph_link) K(sph_pack) K(sph_density) K(sph_cancel_shear) K(sph_push) K(sph_relax) K(sph_move) \
    K(sph_friction) K(sph_shear) K(sph_normals) K(sph_smooth_normals) K(sph_tension) \
    K(sph_curl) K(sph_confine) K(sph_swirl)
/* clang-format on */

typedef struct SphKernels {
    EACH_SPH_KERNEL(KERNEL_MEMBER)
} SphKernels;

#endif

/* The arrays that a step of SPH works in. Nothing in them outlasts a step.
 * Their units are those of kernels/sph/kernels.h. */
#ifndef ENGINE_SPH_WORKSPACE_H
#define ENGINE_SPH_WORKSPACE_H

#include "engine/sph/passes.h"
#include "engine/sph/sph.h"

/* What only some scenes need. */
typedef struct SphFeatures {
    bool has_masses, has_viscosity, has_tension, has_confinement;
} SphFeatures;

struct Sph {
    void *block; /* holds all of the arrays */
    int capacity;
    SphFeatures room_for;

    Links links;
    WallTerms walls;
    Pairs position, velocity, pressure, shear;
    Pairs material, skin;
    Pairs spare[2]; /* vectors, for any one of the forces */
    float *own_gradient[3], *predicted[3];
    float *bias, *step_size, *virial;

    /* By block. */
    SphSurvey *survey;
    SphResidual *residual;
    float *reach, *block_values;
};

/* One of the steps into which a substep is cut. */
typedef struct SphStep {
    Sph *sph;
    Liquids *liquids;
    const SphKernels *kernels;
    SphFeatures features;
    float dt;         /* s */
    bool is_last;     /* of its substep */
    bool is_settling; /* no time passes in it, so the walls stand still */
    bool is_calm;     /* the liquid hardly moves */
    float damping;    /* the part of their velocities that the particles lose first */
    float spacing;    /* m */
    float solids_dt;  /* s that the obstacles took to get where they are; 0 after the first step */
    float flow_speed; /* spacings in a step: the speed that limits the step */
    float load_speed; /* the same for a fall through the liquid's depth */
    float most_pressure; /* Pa */
    int reach;           /* blocks from a particle to its furthest neighbour */
    FoamRule foam_rule;
} SphStep;

/* In kg/m^3. That of a very light liquid is raised, so that its particles are not shot out. */
float simulated_density(const Liquids *liquids, int number);

SphFeatures features_of(const Liquids *liquids);
SortedParticles sorted_particles(const Liquids *liquids);

static inline const SphKernels *sph_kernels(const Liquids *liquids) {
    return liquids->domain->runtime->kernels->sph;
}

/* The masses, if they differ. */
static inline Pairs masses_of(const SphStep *step) {
    return step->features.has_masses ? step->sph->material : (Pairs){0};
}

/* The Pa in a unit of the step's pressure. */
static inline float pressure_unit(const SphStep *step) {
    const float speed = step->spacing / step->dt;
    return simulated_density(step->liquids, 0) * speed * speed;
}

/* Lists an array of three, for a kernel's arguments. */
#define EACH_AXIS_OF(array) \
    { (array)[0], (array)[1], (array)[2] }

#endif

/* The kernels of the physical model: a gas of varying density, which mixes and burns.
 *
 * The gas is ideal, and a mole of any part of it has the heat capacity of air. Amounts of gas are
 * in ambient volumes: 1 is as many moles as fill a cell with the ambient air. Densities are over
 * that air's. Temperatures are above the ambient one, T0. */
#ifndef KERNELS_FIRE_KERNELS_H
#define KERNELS_FIRE_KERNELS_H

#include "kernels/fire/weighted.h"

#define AMBIENT_KELVIN 293.15f /* 20 degrees Celsius */
#define AMBIENT_OXYGEN 0.2095f /* by volume */

/* K above ambient. The gas is kept between these, which are 0.1 and 30 times the ambient's absolute
 * temperature, and its density between the next two. No flame comes near them. */
#define COLDEST_GAS (-0.9f * AMBIENT_KELVIN)
#define HOTTEST_GAS (29.0f * AMBIENT_KELVIN)
#define LIGHTEST_GAS 0.02f
#define HEAVIEST_GAS 50.0f

/* The warmth is T / (T0 + T): the fraction of a cell's gas that heating has driven out. It mixes
 * linearly by volume, which the temperature does not. */
typedef struct WarmthArgs {
    const float *temperature;
    float *warmth;
} WarmthArgs;

/* What the density depends on, besides the temperature. */
typedef struct Mixture {
    float *smoke;
    float *fuel;              /* kg/m^3; or NULL */
    const float *compression; /* a sealed region's pressure over the ambient, less 1; or NULL */
    float smoke_excess; /* the density that a unit of smoke adds to the air that it replaces */
    float fuel_excess;  /* the same for the fuel */
    float *temperature;
    float *gas_density;
} Mixture;

/* Finds the temperature and the density from the warmth. */
typedef struct WeighGasArgs {
    const float *warmth;
    Mixture mixture;
} WeighGasArgs;

/* Finds the density and the oxygen from the temperature, which it leaves as it is. */
typedef struct SurveyGasArgs {
    Mixture mixture;
    const float *products; /* only with fuel, as the next is */
    float *oxygen;
    float fuel_volume; /* ambient volumes of a kg in a cubic metre */
} SurveyGasArgs;

/* The speed of the eddies that are smaller than a cell, in m/s. */
typedef struct EddySpeedArgs {
    const float *velocity[3];
    const float *warmth, *smoke;
    const float *fuel;     /* or NULL */
    float molecular_speed; /* that mixes as fast as diffusion does in the ambient air */
    float *speed;
    Solids solids;
} EddySpeedArgs;

/* One explicit step of eddy diffusion. */
typedef struct MixGasArgs {
    const float *eddy_speed;
    float exchange_per_speed; /* the fraction of a cell that crosses a face, for each m/s */
    int count;                /* of fields */
    const float *in[MAX_BATCH];
    float *out[MAX_BATCH];
    Solids solids;
} MixGasArgs;

/* Adds noise to the velocity where there is a flame. */
typedef struct StirArgs {
    float *velocity; /* one component */
    int axis;
    const float *flame;
    float full_flame; /* from which on the noise has its full strength */
    float strength;   /* m/s */
    Noise noise;
} StirArgs;

/* What a kg of fuel in a cubic metre is, takes and gives. */
typedef struct Reaction {
    float volume; /* ambient volumes of its vapour */
    float air;    /* ambient volumes that burn it */
    float heat;   /* K, in one ambient volume, after radiation has taken its share */
    float soot;   /* smoke density */
} Reaction;

typedef struct ReactArgs {
    Mixture mixture;
    float *products, *flame, *oxygen; /* only with fuel */
    float *color[3];                  /* or NULL */
    float soot_color[3];
    float *swelling; /* the ambient volumes of fuel that came in; it becomes the swelling in 1/s */
    const float *eddy_speed;
    float mixing_per_speed; /* the step over the mixing time, for each m/s of that */
    float least_mixing;     /* the same ratio, where there are no eddies */
    Reaction reaction;
    float cooling_factor; /* the fraction of the temperature that `cooling` leaves */
    float wall_exchange;  /* ambient volumes that a closed face brings to its own temperature */
    float per_second;     /* 1 over the step */
    float *row_burnt;
    Solids solids;
} ReactArgs;

/* out = u + (lift (1 - density) - pressure_weight grad p) / density, for one component. */
typedef struct GasKickArgs {
    KickArgs kick;
    const float *gas_density;
    float lift;        /* m/s; gravity times the step, for the upward component */
    float speed_limit; /* m/s */
} GasKickArgs;

/* The Poisson operator's weights across one axis, with each face's open fraction over its density
 * as the coefficient. */
typedef struct FaceWeightArgs {
    const float *gas_density;
    const Laplacian *laplacian;
    float *weights;
    int axis;
    Solids solids;
} FaceWeightArgs;

/* The divergence, where the pressure's gradient has acted through the density. */
typedef struct GasDivergenceArgs {
    DivergenceArgs divergence;
    const float *gas_density;
} GasDivergenceArgs;

/* clang-format off */
#define EACH_FIRE_KERNEL(K) \
    K(survey_gas) \
    K(find_warmth) K(weigh_gas) K(find_eddy_speed) K(mix_gas) K(stir) K(react) \
    K(gas_kick) K(face_weights) K(gas_divergence) \
    K(relax_weighted) K(residual_weighted) K(restrict_weighted) K(coarsen_weights)
/* clang-format on */

typedef struct FireKernels {
    EACH_FIRE_KERNEL(KERNEL_MEMBER)
} FireKernels;

#endif

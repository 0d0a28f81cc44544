/* The kernels that FLIP and SPH share: sorting particles, spreading them over the grid, and making
 * a surface of them. The span of a kernel over particles has their number as its width. */
#ifndef KERNELS_LIQUID_KERNELS_H
#define KERNELS_LIQUID_KERNELS_H

#include "kernels/kernels.h"

/* Marks a node that has no value yet. It is larger than any value. */
#define UNKNOWN_VALUE 1e30f

/* Cells under the surface, within which a lack of particles may be only the air above. The level
 * set stops at 1 in a cell next to the surface. */
#define BLURRED_DEPTH 1.25f

/* The particles' arrays do not fit in a core's cache, and a pass reads more of them at once than
 * the processor prefetches well. This asks for the values a kilobyte on. */
static inline void fetch_ahead(const void *values) {
    __builtin_prefetch((const char *)values + 1024);
}

/* Where particles are, and the cells that they lie among. */
typedef struct Places {
    const float *position[3]; /* m */
    float cells_per_metre;
    int cells[3];
} Places;

/* The nodes from `low` up to, but without, `high`. A kernel that has one reads nothing beyond it.
 */
typedef struct NodeRange {
    int low[3], high[3];
} NodeRange;

/* The number of each particle's cell, x + nx (y + ny z), or -1 if it has been removed. */
typedef struct FindCellsArgs {
    Places places;
    float *cell;       /* holds integers */
    NodeRange *bounds; /* the cells round them all */
} FindCellsArgs;

/* Adds the particles in the span's cells to the nodes round them. */
typedef struct SplatArgs {
    Places places;
    const int32_t *start; /* of each cell's particles */
    const float *value;   /* of each particle */
    bool counts_matches;  /* a value counts as 1 if it is `match`, and otherwise as 0 */
    float match;
    int stagger;
    float *sum, *weight;
} SplatArgs;

/* out = sum / weight, or `if_empty` where no particle is near. */
typedef struct MeanArgs {
    float *out;
    const float *sum, *weight;
    float if_empty;
} MeanArgs;

typedef struct LevelArgs {
    const float *weight; /* of the particles at centres */
    float *density;      /* 1 where the liquid is at rest */
    float *level;        /* cells above the surface, from -1 to 1 */
} LevelArgs;

typedef struct HoleArgs {
    NodeRange range;
    const float *density;
    float *level;
} HoleArgs;

typedef struct SharpenArgs {
    NodeRange range;
    const float *density, *level_set;
    float *share; /* what a cell can take or give through each face on the surface */
    float *fraction;
} SharpenArgs;

/* One pass from `in` to `out`, which differ. */
typedef struct SpreadArgs {
    NodeRange range;
    const float *in;
    float *out;
    float vertical_weight; /* of the neighbours along y, in extend */
    float band;            /* at which distances level off */
} SpreadArgs;

enum { MAX_LEVEL_SETS = 8 };

/* Cells from each centre to each liquid, and to all of them together. */
typedef struct LevelSets {
    int count;
    float *distance[MAX_LEVEL_SETS];
    const float *surface;
} LevelSets;

typedef struct LevelSetArgs {
    LevelSets sets; /* find_own_levels finds the liquids' weights in all but the last */
    float *total_weight;
    float band;
} LevelSetArgs;

/* How particles gain foam and lose it in one step; see foam.h. */
typedef struct FoamRule {
    float calm_change; /* m/s of change in velocity that makes none */
    float gain;        /* per m/s of change beyond that */
    float decay_factor;
} FoamRule;

/* In these four, `level` is the distance to the surface and `fraction` the part that liquid fills.
 */
typedef struct SoakArgs {
    const float *in, *level;
    float *out;
    Solids solids;
} SoakArgs;

typedef struct QuenchArgs {
    int count; /* of fields */
    float *field[MAX_BATCH];
    const float *level, *fraction;
    float spray_loss; /* a rate times dt, for each unit of the fraction */
} QuenchArgs;

typedef struct WetFacesArgs {
    float *velocity, *coefficient;
    const float *liquid_velocity, *level, *fraction;
    const float *gas_density; /* over the air's, which divides the coefficient; or NULL */
    int axis;
    float spray_drag; /* the same, for each m/s between the air and the liquid too */
    float at_side[2]; /* scales the coefficient of the first and the last face */
    float last_face;
    Solids solids;
} WetFacesArgs;

typedef struct KickDryArgs {
    float *velocity, *row_max_speeds;
    const float *coefficient, *x;
    const float *gas_density; /* or NULL */
    int axis;
} KickDryArgs;

/* clang-format off */
#define EACH_LIQUID_KERNEL(K) \
    K(find_cells) K(splat_cells) K(weighted_mean) \
    K(find_level) K(close_holes) K(find_shares) K(sharpen) K(find_own_levels) K(project_level_sets) \
    K(seed_distance) K(spread_distance) K(extend) K(copy_known) \
    K(soak) K(quench) K(wet_faces) K(kick_dry)
/* clang-format on */

typedef struct LiquidKernels {
    EACH_LIQUID_KERNEL(KERNEL_MEMBER)
} LiquidKernels;

#endif

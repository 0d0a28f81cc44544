/* The kernels of detail, which carry smoke on a grid finer than the velocity's.
 *
 * There are three grids, all of cell centres. The coarse one is the gas's own. The motion grid is
 * twice as fine, and holds one component of the fine flow's displacement at a time. The fine grid
 * holds the smoke. Kernels of the coarse grid take a span, as the gas's do. Those of the other two
 * take a tile, and read no ghosts. */
#ifndef KERNELS_DETAIL_KERNELS_H
#define KERNELS_DETAIL_KERNELS_H

#include "kernels/kernels.h"

enum {
    BLOCK_WIDTH = 16, /* cells along x: a cache line, and the widest vector */
    BLOCK_SIDE = 8,   /* cells along y, and along z in 3D */
    MOTION_FACTOR = 2,
    MAX_FINE_FIELDS = 7
};

/* BLOCK_WIDTH nodes along x in each of BLOCK_SIDE rows, or as many as the grid has there. The rows
 * follow one another along y or z, and the layer is the tile's place on the other of the two. */
typedef struct FineTile {
    int x, row, layer;
    int row_axis;
    int width, rows;
    ptrdiff_t start, row_stride; /* in the arrays of its grid */
} FineTile;

/* Linear interpolation from a coarser grid. For each node along each axis it lists the two nodes to
 * blend, and goes on to the end of the last block. */
typedef struct Upsampling {
    const int32_t *below[3], *above[3];
    const float *fraction[3];
    ptrdiff_t stride[3]; /* of the coarser grid */
} Upsampling;

/* ---- The coarse flow ------------------------------------------------------------------------ */

/* Adds the distance that the air at each centre goes in a substep, in cells. */
typedef struct TravelArgs {
    float *travel[3];
    const float *velocity[3];
    float dt_over_h;
    bool is_first; /* the sums start from zero */
    Solids solids;
} TravelArgs;

/* One of two stencils: the binomial blur, or what that blur removes. */
typedef struct FilterArgs {
    float *out;
    const float *in;
} FilterArgs;

/* With A the gradient of the finest band of the travel, it finds |tr(A A)| and |A|^2. */
typedef struct EddyMeasureArgs {
    const float *band[3], *travel[3];
    float *eddying, *shearing;
    /* For a mean of |grad travel|, weighted by the eddies, over the places that can be seen. Those
     * are where any of these fields, times its scale, reaches 1. */
    float *row_weights, *row_strains;
    int visible_count;
    const float *visible[MAX_FINE_FIELDS];
    float visible_scale[MAX_FINE_FIELDS];
} EddyMeasureArgs;

/* From those two, blurred, it finds how far the small eddies move the air, in cells. */
typedef struct AmplitudeArgs {
    float *amplitude;
    const float *eddying, *shearing;
    const float *solid_distance; /* or NULL */
    float strength;
    float viscous; /* viscosity damps amplitudes below this */
    float largest; /* the amplitude levels off at this, which is above 0 */
} AmplitudeArgs;

/* The shift of one of the three sweeps that together follow the travel backwards. */
typedef struct SplitTraceArgs {
    float *shift;
    const float *travel[3];
    const float *solid_distance; /* or NULL */
    int axis;
    int cells[3];
    float *row_longest; /* the largest |shift| of each row */
} SplitTraceArgs;

enum { MAX_CARRIED = 4 };

/* out = in(x + shift) + shift_weight shift, along one axis, by linear interpolation. */
typedef struct CarryArgs {
    int count; /* of arrays */
    float *out[MAX_CARRIED];
    const float *in[MAX_CARRIED];
    float shift_weight[MAX_CARRIED];
    const float *shift;
    int axis, cells;
    bool periodic;
} CarryArgs;

/* ---- The fine flow -------------------------------------------------------------------------- */

enum {
    NOISE_SETS = 2,
    EDDY_TEXELS = 64, /* along each side of the tile of noise, which repeats */
    /* Each row has one more texel, each plane one more row and the tile one more plane, which are
     * copies of the first. */
    EDDY_ROW = EDDY_TEXELS + 1,
    EDDY_PLANE = EDDY_ROW * EDDY_ROW
};

/* The noise is kept within this many times its root mean square. */
#define EDDY_PEAK 2.5f

/* One component of the shift on the motion grid, in fine cells: the coarse one, and the eddies. */
typedef struct MotionArgs {
    float *out;
    Upsampling from_coarse;
    const float *shift, *amplitude;     /* coarse cells */
    const float *offset[NOISE_SETS][3]; /* coarse cells from the air to its place in the noise */
    const float *eddies;                /* this component's tile */
    float weakest; /* an amplitude below this counts as zero, which saves the noise */
    float weight[NOISE_SETS];
    float origin[NOISE_SETS][3]; /* texels, at the window's lower corner */
    float texels_per_cell[3];
    float factor;
} MotionArgs;

/* Diffusivity dt / h^2. A sweep diffuses by no more than this, or it would overshoot. */
#define MOST_SWEPT_DIFFUSION 0.25f

/* Resamples fields along an axis. It reads a copy of the lines that pass through the tile. */
typedef struct FineSweepArgs {
    Upsampling from_motion;
    const float *shift;
    int axis, cells;
    bool periodic;
    float low, high; /* where a sample may lie, unless it is periodic */
    float *field[MAX_FINE_FIELDS];
    float diffusion[MAX_FINE_FIELDS]; /* at most MOST_SWEPT_DIFFUSION */
    float negligible[MAX_FINE_FIELDS];
} FineSweepArgs;

/* A copy can be read this far past either end of its lines. */
enum { LINE_PAD_ALONG_X = 2 * BLOCK_WIDTH, LINE_PAD_ROWS = 8 };

typedef struct LineCopies {
    const float *field[MAX_FINE_FIELDS]; /* at the tile's first node */
    const float *is_solid;               /* 1 or 0; NULL if no solid is within reach */
    ptrdiff_t row_stride;
} LineCopies;

/* ---- Keeping to the coarse smoke ------------------------------------------------------------ */

/* Adds a fine row to the sums of its values and of their magnitudes. */
typedef struct RowTotalsArgs {
    float *sum, *magnitude;
    const float *first_row;
    ptrdiff_t stride[3];
    int factor;
    int from, to; /* along x */
} RowTotalsArgs;

/* The correction that takes the fine field's means towards the coarse field. */
typedef struct PullArgs {
    const float *coarse, *mean, *magnitude;
    const float *blurred_error, *blurred_magnitude;
    float *gain;  /* the fraction of its magnitude that a fine value gains */
    float *share; /* the fraction of the coarse field that is added */
    float weight;
    float faint; /* a coarse value below this is not added */
    float *row_shortfalls, *row_magnitudes;
} PullArgs;

/* field = keep field + (gain + extra_gain) |field| + added, where the two arrays are coarse. */
typedef struct CorrectionArgs {
    float *field;
    Upsampling from_coarse;
    const float *gain;  /* or NULL */
    const float *added; /* or NULL */
    bool is_floor;      /* `added` is not added, but replaces any value of less magnitude */
    float keep, extra_gain;
    float ceiling; /* the gain takes no magnitude past this */
    float negligible;
} CorrectionArgs;

/* Thins the smoke that is fainter than a fraction of that round it, where there are eddies. */
typedef struct ErosionArgs {
    float *density;
    float *color[3]; /* or NULL */
    Upsampling from_coarse;
    const float *mean, *amplitude;
    float faint_fraction;
    float per_cell; /* the rate, for each coarse cell that the eddies move the air */
} ErosionArgs;

/* Lights fine fuel where the coarse gas is alight. */
typedef struct KindleArgs {
    float *fuel, *temperature;
    Upsampling from_coarse;
    const float *coarse_temperature;
    float ignition, heat;
} KindleArgs;

/* The physical model's fire. */
typedef struct FineFireArgs {
    float *fuel, *temperature, *density, *flame;
    float *color[3]; /* or NULL */
    float soot_color[3];
    float heat;    /* K that a kg of fuel gives to a cubic metre of ambient air */
    float soot;    /* the smoke density that it gives */
    float ambient; /* K */
    float hottest; /* K above that; burning takes no cell past it */
    float dt;
} FineFireArgs;

#define EACH_DETAIL_KERNEL(K) \
    K(add_travel) \
    K(blur) K(finest_band) K(measure_eddies) K(eddy_amplitude) K(trace_split) K(carry) K(plan_pull)

typedef struct DetailKernels {
    EACH_DETAIL_KERNEL(KERNEL_MEMBER)

    void (*find_motion)(const MotionArgs *args, const FineTile *tile);
    void (*total_rows)(const RowTotalsArgs *args);
    void (*erode)(const ErosionArgs *args, const FineTile *tile);
    void (*kindle)(const KindleArgs *args, const FineTile *tile);
    void (*find_burnable)(const FineFireArgs *args, const FineTile *tile);
    void (*burn_flame)(const FineFireArgs *args, const FineTile *tile);

    /* It takes a bit for each field to sweep, and returns those that are then not all zero. */
    unsigned (*sweep_tile)(const FineSweepArgs *args, const FineTile *tile,
                           const LineCopies *copies, unsigned fields);

    /* True unless the tile is then all zero. */
    bool (*correct_tile)(const CorrectionArgs *args, const FineTile *tile);
} DetailKernels;

#endif

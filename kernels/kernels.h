/* What the engine sees of the kernels: their arguments, and a table of them for each build.
 *
 * All arrays of a grid share one padded shape, and a pointer addresses cell (0, 0, 0). A velocity
 * component at index i lies on the low face of cell i. A node is a cell centre or a face, whichever
 * holds the field's values. A kernel writes its span and nothing else, but may read up to two
 * vectors past either end of a row. Lengths are in cells, and h is the cell size in metres. */
#ifndef KERNELS_KERNELS_H
#define KERNELS_KERNELS_H

#include "kernels/shape.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* A stagger says where a field's nodes lie: 0, 1 or 2 for the faces across that axis, or this. */
enum { CENTERS = 3 };

enum {
    MAX_BATCH = 6,     /* fields that one stage can write, and so that can share one trace */
    MAX_EMIT_BATCH = 3 /* the same for the emit kernel, which also writes three colours */
};

/* Smoke, heat and fuel are kept within this, which is far past any real value and yet leaves room
 * to multiply two of them. */
#define VALUE_LIMIT 1e12f

/* The part of a grid that one call of a kernel covers: consecutive rows of one plane. */
typedef struct Span {
    ptrdiff_t start; /* index of the first node */
    ptrdiff_t stride[3];
    int x, y, z;   /* of the first node */
    int offset[3]; /* added to those, it gives the lattice indices that shapes and noise use */
    int width, rows;
    int row;  /* number of the first row, for results that are kept per row */
    bool cut; /* the rows may have cut cells, so the kernel must look at the solids */
} Span;

typedef void Kernel(const void *args, const Span *span);

/* Bits of Solids.links. Two neighbouring nodes of a stagger are linked if no solid parts them. */
#define LINK_BIT(stagger, axis, up) (1 << (6 * (stagger) + 2 * (axis) + (up)))
#define LINKS_OF(stagger) (63 << 6 * (stagger))
#define ALL_LINKS 0xffffff
#define NO_SLIP_BIT(axis) (1 << (24 + (axis))) /* the face touches a no-slip solid */

/* A cell whose centre is within this many cells of a solid counts as solid. Nearer than half of
 * this, the search for thin walls would close all of its faces, and seal in whatever it held. */
#define SOLID_SKIN (1.0f / 64)

/* Beyond this many cells from a solid, all faces round a row and round its neighbours are open. */
#define CUT_DISTANCE 2.5f

/* Beyond this many cells from a solid, all links among the corners round a trace's end are open. */
#define TRACE_CLEARANCE 3.5f

/* Where each row starts in arrays whose rows may lie anywhere, and may be shared. It has entries
 * for y and z from -1 to cells + 1. */
typedef struct RowTable {
    const ptrdiff_t *start; /* the entry of row (0, 0) */
    ptrdiff_t plane;        /* entries from one plane's rows to the next; 0 in 2D */
} RowTable;

static inline ptrdiff_t row_table_start(const RowTable *table, int y, int z) {
    return table->start[y + z * table->plane];
}

/* The solids on a grid. Kernels read these arrays only in a cut span. The distance is an array of
 * the grid. The others are found by solid_row, and hold no boundary conditions in their ghosts. */
typedef struct Solids {
    const float *distance;    /* from a cell's centre to the nearest solid, negative inside */
    const float *open[3];     /* the fraction of a face's area that fluid can pass */
    const float *velocity[3]; /* of the solid at a face, in m/s */
    const int32_t *links;
    RowTable rows;
} Solids;

/* The index of a row's node 0 in `open`, `velocity` and `links`. The row may be a ghost. */
static inline ptrdiff_t solid_row(const Solids *solids, int y, int z) {
    return row_table_start(&solids->rows, y, z);
}

/* ---- Advection ------------------------------------------------------------------------------ */

/* A straight trace from every node of a stagger. */
typedef struct Trace {
    const float *velocity[3];
    float dt_over_h; /* negative to trace upstream */
    int stagger;
    int nodes[3];          /* along each axis */
    float low[3], high[3]; /* where a trace may end, in nodes */
    bool periodic[3];
    float reach; /* no trace goes further along the last axis */
    Solids solids;
} Trace;

typedef struct AdvectArgs {
    Trace trace;
    int count; /* of fields */
    float *field[MAX_BATCH];
    float *advected[MAX_BATCH];    /* the semi-Lagrangian result */
    float *limits[MAX_BATCH];      /* how far MacCormack may correct it, downwards and upwards */
    float decay_factor[MAX_BATCH]; /* multiplies the final result */
} AdvectArgs;

/* Interpolates a velocity component at points. The span's width is their number. */
typedef struct ProbeArgs {
    const float *velocity;
    const float *position[3]; /* m */
    float *out;
    float cells_per_metre;
    int axis;                /* of the component */
    int cells[3], offset[3]; /* of the grid */
} ProbeArgs;

/* ---- Whole-array arithmetic ----------------------------------------------------------------- */

/* out = clamp(a_weight a + b_weight b, low, high), where b may be NULL. */
typedef struct BlendArgs {
    float *out;
    const float *a, *b;
    float a_weight, b_weight;
    float low, high;
} BlendArgs;

typedef struct FillArgs {
    float *out;
    float value;
} FillArgs;

/* Each row's sum of a b, or of a if b is NULL. Or its largest a, if that is above zero. */
typedef struct ReduceArgs {
    const float *a, *b;
    float *row_sums;
} ReduceArgs;

/* ---- Forces and diffusion ------------------------------------------------------------------- */

/* A kick applies the pressure's gradient to one velocity component. */
typedef struct KickArgs {
    float *out;
    const float *velocity, *pressure;
    float pressure_weight;
    int axis;
    float *row_max_speeds; /* the largest |out| of each row; or NULL */
    Solids solids;
} KickArgs;

/* Weights a force by the larger of two cell-centred fields times their scales, kept from 0 to 1. */
typedef struct ForceMask {
    const float *field[2]; /* both NULL for a weight of 1 */
    float scale[2];
} ForceMask;

typedef struct VorticityArgs {
    const float *velocity[3];
    float *vector[3];             /* the vorticity, and then the confinement force in its place */
    float *magnitude;             /* of the vorticity */
    float strength;               /* epsilon dt */
    float *row_energy, *row_work; /* each row's sum of u^2 / 2, and what the force adds to it */
    ForceMask mask;
    Solids solids;
} VorticityArgs;

/* Smooth noise in [-1, 1]. It takes new random values at each whole epoch, and blends between. */
typedef struct Noise {
    float frequency; /* per cell; at most 1 */
    float phase;     /* from 0 to 1, between this epoch and the next */
    uint32_t epoch, seed;
} Noise;

typedef struct NoiseArgs {
    float *out;
    Noise noise;
} NoiseArgs;

/* Curl noise: the curl of a vector potential, as a force. */
typedef struct SwirlArgs {
    float *force[3];
    const float *potential[3]; /* in 2D, only the last */
    float strength;
    bool adds_to_force; /* or else it replaces what is there */
    ForceMask mask;
} SwirlArgs;

typedef struct AccelerateArgs {
    float *velocity; /* one component */
    int axis;
    float decay_factor;      /* the fraction of it that drag leaves */
    float wind_gain;         /* m/s gained from the wind */
    float speed_limit;       /* m/s */
    const float *force;      /* m/s gained, at centres; or NULL */
    const float *buoyant[2]; /* fields that lift the fluid; either may be NULL */
    float buoyancy[2];       /* m/s gained per unit of each */
    const float *pressure;
    float pressure_weight;
    bool enforces_no_slip; /* for when there is no viscosity to hold the fluid at no-slip solids */
    Solids solids;
} AccelerateArgs;

/* One Chebyshev iteration of implicit diffusion. */
typedef struct DiffuseArgs {
    float *next; /* holds the iterate before `current`, unless this is the first */
    const float *current;
    const float *rhs; /* the field before it diffused */
    float alpha;      /* diffusivity dt / h^2 */
    float momentum, step;
    int stagger;
    Solids solids;
} DiffuseArgs;

/* ---- Shapes --------------------------------------------------------------------------------- */

/* A shape with a soft edge. Its weight falls from 1 to 0 as the signed distance from the shape goes
 * from outer - width to outer. One with an inner_width is hollow: its weight also rises from 0 to 1
 * as that distance goes from 0 to inner_width. */
typedef struct Stamp {
    Shape shape;
    float outer, width, inner_width;
    int stagger;
} Stamp;

/* A part of a held velocity that varies from node to node. */
typedef struct VaryingHold {
    float (*at)(const struct VaryingHold *hold, const Stamp *stamp, const float point[3]);
    const struct Objects *objects;
    const struct Object *object;
} VaryingHold;

typedef struct EmitArgs {
    Stamp stamp;
    Noise noise;
    float noise_amount; /* from 0 to 1 */
    int count;          /* of fields */
    float *field[MAX_EMIT_BATCH];
    float hold[MAX_EMIT_BATCH]; /* the value to raise each to, or to lower it to if negative */
    float add[MAX_EMIT_BATCH];  /* the amount to add to each */
    float keep;                 /* the fraction of the old value that stays: 1, or 0 to erase */
    float *color[3];            /* premultiplied by field[0]; or NULL */
    float tint[3];              /* the colour of what is emitted */
    float hold_if_lit[MAX_EMIT_BATCH]; /* if not 0, it replaces `hold` where the gas is lit */
    const float *temperature;
    float ignition;
    const float *pressure;    /* for a velocity; or NULL */
    float pressure_weight;    /* of its gradient, which is taken off the held value */
    const float *gas_density; /* which divides that; or NULL */
    VaryingHold varying;      /* added to hold[0], unless its function is NULL */
    Solids solids;
} EmitArgs;

/* Adds the sum of a stamp's weights to *total. */
typedef struct WeighArgs {
    Stamp stamp;
    const float *solid_distance; /* if not NULL, cells in solids are left out */
    double *total;
    Noise noise;
    float noise_amount; /* if not 0, each weight counts with the flicker that `emit` gives it */
} WeighArgs;

/* The union of a signed distance field and a shape, or with `erase` their difference. */
typedef struct CarveArgs {
    Shape shape;
    float *distance;
    bool erase;
} CarveArgs;

/* ---- The Poisson equation ------------------------------------------------------------------- */

/* The discrete operator on one multigrid level.
 *
 * The solver stores each row split by parity: odd cells from index 0, and even cells from index
 * `half`. A red-black sweep then works on whole vectors. Ghosts are zero unless periodic. */
typedef struct Laplacian {
    int cells[3];
    int half;
    const float *width[3];           /* of each cell: 1, but for the last one on a coarse level */
    const float *inverse_spacing[3]; /* 1 / distance across each face; 0 at a wall */
    /* Between these, a cell's width and the distances to both of its neighbours are 1. */
    int regular_from[3], regular_to[3];
    /* Along x, stored split: each cell's width, and its low and high faces' entries. */
    const float *split_width, *split_west, *split_east;
    const float *split_inverse_diagonal; /* of a plain row; NULL if the level has no such row */
    /* These are not split, and only cut rows read them. The open fractions may be NULL. */
    const float *coefficient[3]; /* multiplies the flux through each face */
    const float *open[3];        /* each face's open fraction, which weights the prolongation */
    RowTable
        face_rows; /* of the coefficients and open fractions; zero if they have the grid's shape */
} Laplacian;

/* The index of a row's node 0 in an operator's coefficients and open fractions. */
static inline ptrdiff_t face_row(const Laplacian *op, const ptrdiff_t stride[3], int y, int z) {
    return op->face_rows.start ? row_table_start(&op->face_rows, y, z)
                               : y * stride[1] + z * stride[2];
}

typedef struct RelaxArgs {
    const Laplacian *laplacian;
    float *out;
    const float *x, *b;
    float omega; /* the relaxation factor */
    int color;   /* 0 for the red cells, 1 for the black */
} RelaxArgs;

/* r = b - L x, where b may be NULL. Stores r, the sum of its squares in each row, or both. */
typedef struct ResidualArgs {
    const Laplacian *laplacian;
    const float *x, *b;
    float *out, *row_squares;
} ResidualArgs;

/* Restriction to the next coarser level, and prolongation from it. */
typedef struct TransferArgs {
    const Laplacian *fine, *coarse;
    ptrdiff_t coarse_stride[3];
    float *x;
    const float *b;
    float *coarse_b;       /* split */
    const float *coarse_x; /* not split */
    /* From each fine centre to its parent's, in coarse cells. Along x it is stored split. */
    const float *parent_offset[3];
} TransferArgs;

typedef struct DivergenceArgs {
    const float *velocity[3];
    const float *pressure; /* of the last step */
    float pressure_weight; /* how much of its gradient the velocity already has */
    const float *flame;    /* or any other field that swells the air; or NULL */
    float expansion;       /* h times the volume gained per unit of fuel burnt */
    int half;
    float *out;         /* split */
    float *row_squares; /* of what `out` would be if the velocity had none of that gradient */
    Solids solids;
} DivergenceArgs;

/* Puts a split row back in order, and can add it to a running total. */
typedef struct UnsplitArgs {
    const float *split;
    int half;
    float *out;
    float *total; /* becomes total_weight total + out_weight out; or NULL */
    float total_weight, out_weight;
} UnsplitArgs;

/* ---- The table ------------------------------------------------------------------------------ */

/* clang-format off */
#define EACH_KERNEL(K) \
    K(advect) K(predict) K(correct) K(probe) \
    K(trace_speed) K(sweep) K(survey) K(load_air) K(flux) K(update) K(repair) \
    K(fill) K(blend) K(sum) K(largest) \
    K(kick) K(accelerate) K(curl) K(confine) K(noise) K(swirl) \
    K(diffuse) K(burn) K(radiate) K(find_flammable) K(locate_front) K(ignite) \
    K(emit) K(weigh) K(carve) \
    K(divergence) K(relax) K(residual) K(restrict_residual) K(prolong) K(unsplit)
/* clang-format on */

#define KERNEL_MEMBER(name) Kernel *name;

typedef struct Kernels {
    EACH_KERNEL(KERNEL_MEMBER)

    /* The kernels for water are in families, each with a folder and a table of its own. */
    const struct LiquidKernels *liquid;
    const struct FlipKernels *flip;
    const struct FreeSurfaceKernels *free_surface;
    const struct SphKernels *sph;
    const struct WaveKernels *waves;
    const struct DetailKernels *detail;
    const struct ForceKernels *forces;
    const struct FireKernels *fire;
} Kernels;

typedef enum KernelIsa { KERNELS_BASELINE, KERNELS_AVX2, KERNELS_AVX512, KERNELS_NEON } KernelIsa;

/* NULL if this processor cannot run that build. */
const Kernels *kernels_for(KernelIsa isa, int dim);

/* Makes this thread flush subnormals to zero and round to nearest. Returns what to restore. */
uint64_t float_mode_enter(void);
void float_mode_restore(uint64_t mode);

/* Tells the processor that this thread is spinning. */
void cpu_relax(void);

#endif

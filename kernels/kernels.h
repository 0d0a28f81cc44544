/* What the engine sees of the kernels: their arguments, and a table of them for each build.
 *
 * All arrays of a grid share one padded shape, and a pointer addresses cell (0, 0, 0). A velocity
 * component at index i lies on the low face of cell i. A kernel writes its span and nothing else,
 * but may read up to two vectors past either end of a row. Lengths are in cells. */
#ifndef KERNELS_KERNELS_H
#define KERNELS_KERNELS_H

#include "kernels/shape.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    CENTERS = 3,    /* the lattice of cell centres; lattices 0 to 2 are the faces of that axis */
    MAX_CARRIED = 6 /* fields that can share one trace */
};

/* Consecutive rows of one plane. */
typedef struct Span {
    ptrdiff_t start; /* index of (x, y, z) */
    ptrdiff_t stride[3];
    int x, y, z;
    int width, rows;
    int row;  /* number of the first row, for results that are kept per row */
    bool cut; /* solids are near, so Solids must be consulted */
} Span;

typedef void Kernel(const void *args, const Span *span);

/* Bits of Solids.links. A link joins two neighbouring nodes of a lattice if no solid parts them. */
#define LINK_BIT(lattice, axis, up) (1 << (6 * (lattice) + 2 * (axis) + (up)))
#define LINKS_OF(lattice) (63 << 6 * (lattice))
#define STICKY_BIT(axis) (1 << (24 + (axis))) /* the face touches a no-slip solid */

/* How far a trace must stay from solids for all links round its corners to be open. */
#define TRACE_CLEARANCE 3.5f

typedef struct Solids {
    const float *distance;    /* from a cell's centre to the nearest solid, negative inside */
    const float *open[3];     /* the part of a face that fluid can pass */
    const float *velocity[3]; /* of the solid at a face */
    const int32_t *links;
} Solids;

/* A straight trace from every node of a lattice. */
typedef struct Trace {
    const float *velocity[3];
    float cells_per_speed; /* dt / h, negative to look upstream */
    int lattice;
    int nodes[3];
    float low[3], high[3]; /* where a trace may end, in nodes */
    bool periodic[3];
    float reach; /* no trace goes further along the slowest axis */
    Solids solids;
} Trace;

typedef struct AdvectArgs {
    Trace trace;
    int count;
    float *field[MAX_CARRIED];
    float *moved[MAX_CARRIED]; /* the semi-Lagrangian result */
    float *slack[MAX_CARRIED]; /* how far MacCormack may correct it */
    float keep[MAX_CARRIED];   /* the part that decay leaves */
} AdvectArgs;

/* out = clamp(a_weight a + b_weight b, low, high); b may be NULL. */
typedef struct BlendArgs {
    float *out;
    const float *a, *b;
    float a_weight, b_weight, low, high;
} BlendArgs;

typedef struct FillArgs {
    float *out;
    float value;
} FillArgs;

/* Per row, the sum of a, or of a b. */
typedef struct ReduceArgs {
    const float *a, *b;
    float *rows;
} ReduceArgs;

typedef struct KickArgs {
    float *out;
    const float *velocity, *pressure;
    float share; /* of the pressure's gradient */
    int axis;
    float *fastest; /* per row; or NULL */
    Solids solids;
} KickArgs;

typedef struct VorticityArgs {
    const float *velocity[3];
    float *vector[3]; /* the curl, then the confinement force */
    float *magnitude;
    float strength; /* epsilon dt */
    Solids solids;
} VorticityArgs;

/* Smooth noise in [-1, 1], over space and time. */
typedef struct Noise {
    float frequency; /* per cell */
    float phase;     /* between two epochs */
    uint32_t epoch, seed;
} Noise;

typedef struct NoiseArgs {
    float *out;
    Noise noise;
} NoiseArgs;

typedef struct SwirlArgs {
    float *force[3];
    const float *potential;
    int axis; /* of the potential */
    float strength;
} SwirlArgs;

typedef struct AccelerateArgs {
    float *velocity;
    int axis;
    float keep, add, limit;
    const float *force; /* velocity gained, at centres; or NULL */
    const float *buoyant[2];
    float buoyancy[2]; /* velocity gained per unit of each */
    const float *pressure;
    float share;
    bool stick; /* no viscosity holds the fluid at no-slip solids, so this kernel must */
    Solids solids;
} AccelerateArgs;

typedef struct DiffuseArgs {
    float *next; /* holds the iterate before `current` unless this is the first */
    const float *current, *start;
    float alpha; /* diffusivity dt / h^2 */
    float momentum, step;
    int lattice;
    Solids solids;
} DiffuseArgs;

typedef struct BurnArgs {
    float *fuel, *temperature, *density, *flame, *color[3];
    float ignition, heat, soot, expansion, dt;
    float share;  /* of a lit cell's fuel that burns in this step */
    float spread; /* fuel that a neighbour's flame burns in this step */
    float soot_color[3];
    float *burnt; /* per row */
    Solids solids;
} BurnArgs;

typedef struct RadiateArgs {
    float *temperature;
    float strength; /* per K^3, for this step */
    float ambient;  /* absolute */
} RadiateArgs;

/* A shape's weight falls from 1 to 0 as its distance goes from outer - width to outer. */
typedef struct Stamp {
    Shape shape;
    float outer, width;
    int lattice;
} Stamp;

typedef struct EmitArgs {
    Stamp stamp;
    Noise noise;
    float noise_amount;
    int count;
    float *field[3];
    float hold[3], add[3], keep;
    float *color[3]; /* follows field[0]; or NULL */
    float tint[3];
    Solids solids;
} EmitArgs;

typedef struct WeighArgs {
    Stamp stamp;
    double *total;
} WeighArgs;

typedef struct CarveArgs {
    Shape shape;
    float *distance;
    bool erase;
} CarveArgs;

/* Interpolates a velocity component at points. The span's width is their number. */
typedef struct ProbeArgs {
    const float *velocity, *position[3];
    float *out;
    float cells_per_unit;
    int axis, cells[3];
} ProbeArgs;

/* The pressure solvers store a row split by colour: odd cells from index 0, even cells from index
 * `half`. A red-black sweep then works on whole vectors. Ghosts are zero unless periodic. */
typedef struct Laplacian {
    int cells[3];
    int half;
    const float *width[3];   /* of each cell: 1, but for the last one on a coarse level */
    const float *conduct[3]; /* 1 / distance across each face; 0 at a wall */
    const float *split_width, *split_west, *split_east; /* the same along x, stored split */
    const float *split_inverse; /* 1 / diagonal of a plain row; NULL if there is no such row */
    const float *open[3];       /* not split */
} Laplacian;

typedef struct RelaxArgs {
    const Laplacian *laplacian;
    float *out;
    const float *x, *b;
    float omega;
    int color;
} RelaxArgs;

/* r = b - L x, where b may be NULL. Stores r, its sum of squares per row, or both. */
typedef struct ResidualArgs {
    const Laplacian *laplacian;
    const float *x, *b;
    float *out, *squares;
} ResidualArgs;

typedef struct TransferArgs {
    const Laplacian *fine, *coarse;
    ptrdiff_t coarse_stride[3];
    float *x;
    const float *b;
    float *coarse_b;       /* split */
    const float *coarse_x; /* not split */
    const float *lean[3];  /* from each fine centre to its parent's, in coarse cells; x split */
} TransferArgs;

typedef struct DivergenceArgs {
    const float *velocity[3], *pressure;
    float share;
    const float *flame; /* or NULL */
    float expansion;
    int half;
    float *out;     /* split */
    float *squares; /* per row, of the divergence plus the carried pressure's Laplacian */
    Solids solids;
} DivergenceArgs;

typedef struct UnsplitArgs {
    const float *split;
    int half;
    float *out;
    float *total; /* becomes keep total + gain out; or NULL */
    float keep, gain;
} UnsplitArgs;

/* clang-format off */
#define EACH_KERNEL(K) \
    K(advect) K(predict) K(correct) K(probe) \
    K(fill) K(blend) K(sum) \
    K(kick) K(accelerate) K(curl) K(confine) K(noise) K(swirl) \
    K(diffuse) K(ignite) K(burn) K(radiate) K(emit) K(weigh) K(carve) \
    K(divergence) K(relax) K(residual) K(restrict_residual) K(prolong) K(unsplit)
/* clang-format on */

typedef struct Kernels {
#define KERNEL_MEMBER(name) Kernel *name;
    EACH_KERNEL(KERNEL_MEMBER)
#undef KERNEL_MEMBER
} Kernels;

typedef enum KernelIsa { KERNELS_BASELINE, KERNELS_AVX2, KERNELS_AVX512, KERNELS_NEON } KernelIsa;

/* NULL if this processor cannot run that build. */
const Kernels *kernels_for(KernelIsa isa, int dim);

/* Makes this thread flush subnormal floats to zero and round to nearest. Returns what to restore.
 */
uint64_t float_mode_enter(void);
void float_mode_restore(uint64_t mode);

/* Tells the processor that this thread is spinning. */
void cpu_relax(void);

#endif

/* What the readers of meshes and level sets share: the request, and the lattice that they fill. */
#ifndef TOOLS_LIB_FORMATS_SOLID_H
#define TOOLS_LIB_FORMATS_SOLID_H

#include "tools/lib/formats/npy.h"
#include "tools/lib/support/vector.h"

/* A solid to read from a mesh or a level set, and where in the grid it will stand. */
typedef struct SolidRequest {
    const char *path;
    float scale;         /* m per unit of the file */
    bool is_z_up;        /* in the file; otherwise y is */
    float cell_size;     /* m; the simulation's, which sets how finely the solid is sampled */
    Vector grid_size;    /* m */
    bool may_crop;       /* whether the parts that never come into the grid may be left out */
    const float *center; /* m, where the middle of its bounds goes; NULL if it stays where it is */
    Rotation rotation;   /* about that middle */
    const Bounds *destinations; /* m; the places that the middle moves to, or NULL if none */
    bool has_path;              /* if so, it starts at one of those, and not at `center` */
    bool turns;                 /* whether its rotation ever changes */
    Vector origin; /* m; the grid's lower corner, which is 0 if the solid is placed by its middle */
    double reach;  /* m outside the surface to which an emitter needs distances, or 0 */
    bool is_per_step; /* whether it is sampled in every step, so that speed matters most */
    int threads;      /* that may share the work */
    double depth;     /* m inside the surface to which a force needs distances, or 0 */
} SolidRequest;

/* A solid as signed distances on a regular lattice. Positions are the file's, in m and with y up.
 */
typedef struct SampledSolid {
    Array distances;  /* m, negative inside */
    Vector origin;    /* the position of the first sample */
    double spacing;   /* m between samples */
    Bounds bounds;    /* of the whole solid */
    bool is_cropped;  /* if so, the lattice covers only what comes in or near the grid */
    int open_edges;   /* how many of a mesh's edges border a hole */
    bool is_animated; /* its file also has an animation or a rig */
} SampledSolid;

/* A solid this many times the grid's length is cropped if it may be. Sampling the whole of it would
 * take over 64 times as many samples as the grid has cells, or would blur it. */
#define OVERSIZE_RATIO 4

static inline bool is_oversize(const Bounds *bounds, Vector grid_size) {
    return vector_largest(bounds_size(bounds)) > OVERSIZE_RATIO * vector_largest(grid_size);
}

/* Chooses the lattice for a solid with these bounds, and allocates its distances. */
bool solid_make_lattice(const SolidRequest *request, const Bounds *bounds, SampledSolid *solid,
                        Problem *problem);

/* The spacing for a solid of this length: a cell, or less if that would lose its shape. */
double finest_spacing(double length, double cell_size);

/* The lattice that one shape of a sequence needs. */
typedef struct LatticePlan {
    Bounds bounds;    /* of the shape; empty if it has no faces */
    Vector pivot;     /* about which the object turns; it lies midway between samples */
    double spacing;   /* m; it is doubled if there would be too many samples */
    double sweep;     /* m that any of its surface has moved during the step */
    bool is_centered; /* whether the pivot must be the lattice's middle */
} LatticePlan;

/* Returns a solid with a lattice, but with no distances allocated. It leaves out the parts of a
 * large shape that cannot come near the grid. */
SampledSolid plan_moving_lattice(const SolidRequest *request, const LatticePlan *plan);

static inline Vector sample_position(const SampledSolid *solid, const int at[3]) {
    const Vector steps = {{(double)at[0], (double)at[1], (double)at[2]}};
    return vector_add_scaled(solid->origin, solid->spacing, steps);
}

static inline size_t sample_index(const SampledSolid *solid, const int at[3]) {
    const int *count = solid->distances.count;
    return ((size_t)at[2] * (size_t)count[1] + (size_t)at[1]) * (size_t)count[0] + (size_t)at[0];
}

/* The index of the first sample at this z. */
static inline size_t layer_start(const SampledSolid *solid, int z) {
    const int at[3] = {0, 0, z};
    return sample_index(solid, at);
}

/* The inverse of sample_index. */
static inline void sample_coordinates(const SampledSolid *solid, size_t index, int at[3]) {
    const int *count = solid->distances.count;
    const int row = (int)index / count[0];
    at[0] = (int)index % count[0];
    at[1] = row % count[1];
    at[2] = row / count[1];
}

static inline Vector sample_position_at(const SampledSolid *solid, size_t index) {
    int at[3];
    sample_coordinates(solid, index, at);
    return sample_position(solid, at);
}

/* The box from the first sample to the last. */
static inline Bounds lattice_bounds(const SampledSolid *solid) {
    const size_t last = array_size(&solid->distances) - 1;
    return (Bounds){.low = solid->origin, .high = sample_position_at(solid, last)};
}

#endif

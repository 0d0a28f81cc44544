/* OpenVDB volumes and triangle meshes. They live in a module that is loaded on first use, since its
 * libraries are optional, slow to start and large. */
#ifndef TOOLS_LIB_FORMATS_VDB_H
#define TOOLS_LIB_FORMATS_VDB_H

#include "tools/lib/formats/npy.h"

#include <flue/flue.h>

typedef struct SolidRequest {
    const char *path;
    float scale;
    bool is_z_up;
    float cell_size;
} SolidRequest;

typedef struct SampledSolid {
    Array distances; /* m, with y up */
    float center[3], spacing;
    int open_edges;
} SampledSolid;

typedef struct Mesh {
    float *points;
    uint32_t *triangles;
    size_t point_count, triangle_count;
} Mesh;

/* A frame's sparse grids, which no longer need the simulation. */
typedef struct VdbFrame VdbFrame;

typedef struct VdbModule {
    bool (*read_solid)(const SolidRequest *request, SampledSolid *solid, Problem *problem);
    /* `views` are indexed by FLUE_FIELD_. NULL if memory ran out. */
    VdbFrame *(*capture)(const flue_view *views, const flue_info *info, bool as_halves);
    /* Frees the frame, and first writes it unless `path` is NULL. A failure sets errno. */
    bool (*release)(VdbFrame *frame, const char *path);
} VdbModule;

/* NULL, and what is missing, if this build has none. */
const VdbModule *vdb_module(Problem *problem);

/* Within the module. Free the mesh's arrays whether or not it succeeds. */
bool mesh_read(const SolidRequest *request, Mesh *mesh, int *open_edges, Problem *problem);

#endif

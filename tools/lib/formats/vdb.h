/* Writes OpenVDB volumes, reads solids from level sets, and makes meshes of level sets. The code is
 * in a module that is loaded on first use, since its libraries are optional, large and slow to
 * start. */
#ifndef TOOLS_LIB_FORMATS_VDB_H
#define TOOLS_LIB_FORMATS_VDB_H

#include "tools/lib/formats/mesh.h"
#include "tools/lib/formats/solid.h"

#include <flue/flue.h>

/* One frame's sparse grids. They are copies, so the simulation can continue. */
typedef struct VdbFrame VdbFrame;

typedef struct VdbModule {
    /* Fills a zeroed solid. Free its distances whether or not this succeeds. */
    bool (*read_level_set)(const SolidRequest *request, SampledSolid *solid, Problem *problem);

    /* Copies the fields, or returns NULL if memory runs out. `views` and `is_required` are indexed
     * by FLUE_FIELD_, up to FLUE_FIELD_FLAME. A required field has a grid even if its view has no
     * data. With `half_floats` the file will hold half floats. */
    VdbFrame *(*capture_frame)(const flue_view *views, const bool *is_required,
                               const flue_info *info, bool half_floats);

    /* A failure sets errno. */
    bool (*write_frame)(const VdbFrame *frame, const char *path);
    void (*free_frame)(VdbFrame *frame);

    /* This is level_set_mesh, in mesher.h. */
    bool (*mesh_level_set)(const Array *distances, int threads, Mesh *mesh, Problem *problem);
} VdbModule;

/* Loads the module. If it cannot, returns NULL, and the problem says what is missing. */
const VdbModule *vdb_module(Problem *problem);

#endif

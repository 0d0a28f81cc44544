/* Writes OpenVDB volumes, reads solids from level sets, and makes meshes of level sets. The code is
 * in a module that is loaded on first use, since its libraries are optional, large and slow to
 * start. */
#ifndef TOOLS_LIB_FORMATS_VDB_H
#define TOOLS_LIB_FORMATS_VDB_H

#include "tools/lib/formats/gathering.h"
#include "tools/lib/formats/mesh.h"
#include "tools/lib/formats/solid.h"

#include <flue/flue.h>
#include <stdio.h>

/* What a frame is made from. The arrays are indexed by FLUE_FIELD_. */
typedef struct VdbFields {
    flue_view views[FLUE_FIELD_FLAME + 1]; /* the fine ones, from the density on */
    const bool *is_required;               /* it has a grid even if its view has no data */
    flue_info info;
    Vector origin;        /* m, of the grid's lower corner in the world, with y up */
    float velocity_scale; /* turns the fields' velocity into the film's */
    bool half_floats;     /* the file will hold half floats */
    float typical_flame;  /* fuel burnt per second; far less than this is left out */

    /* On a cluster the views' values must be fetched with this. It is NULL in one process. */
    flue_view (*gather_rows)(flue_sim *sim, const RowRequest *request, float *values);
    flue_sim *sim;
} VdbFields;

/* Which field the view at this index shows. */
static inline int32_t vdb_field_id(int index) {
    return index < FLUE_FIELD_DENSITY ? index : FLUE_FIELD_FINE + index;
}

/* One frame's sparse grids. They are copies, so the simulation can continue. */
typedef struct VdbFrame VdbFrame;

typedef struct VdbModule {
    /* Fills a zeroed solid. Free its distances whether or not this succeeds. */
    bool (*read_level_set)(const SolidRequest *request, SampledSolid *solid, Problem *problem);

    /* Returns a frame with no grids so far, or NULL if memory runs out. */
    VdbFrame *(*begin_frame)(const VdbFields *fields);

    /* Copies the next grids from the fields, and fails if memory runs out. If they come to more
     * than `max_bytes` it stops with the frame not complete: write them, and then call this again.
     */
    bool (*capture_grids)(VdbFrame *frame, size_t max_bytes, bool *is_complete);

    /* Adds the grids that the frame holds to its file, and frees them. A failure sets errno. */
    bool (*write_grids)(VdbFrame *frame, FILE *stream);
    void (*free_frame)(VdbFrame *frame);

    /* This is level_set_mesh, in mesher.h. */
    bool (*mesh_level_set)(const Array *distances, int threads, Mesh *mesh, Problem *problem);
} VdbModule;

/* Loads the module. If it cannot, returns NULL, and the problem says what is missing. */
const VdbModule *vdb_module(Problem *problem);

#endif

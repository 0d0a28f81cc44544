/* Solids from OBJ, STL and VDB files. */
#ifndef TOOLS_LIB_FORMATS_SOLID_H
#define TOOLS_LIB_FORMATS_SOLID_H

#include "tools/lib/formats/npy.h"

/* A solid to read from an OBJ, STL or VDB file. */
typedef struct SolidRequest {
    const char *path;
    float scale;     /* m per unit of the file */
    bool is_z_up;    /* in the file; otherwise y is */
    float cell_size; /* m; the simulation's, which sets how finely the solid is sampled */
} SolidRequest;

/* A solid as signed distances on a regular lattice, with y up. */
typedef struct SampledSolid {
    Array distances; /* m, negative inside */
    float center[3]; /* m, of the lattice */
    float spacing;   /* m between samples */
    int open_edges;  /* how many of a mesh's edges border a hole */
} SampledSolid;

/* Fills a zeroed solid. The caller frees its distances. Only the OpenVDB module has this code, so
 * the programs call it through VdbModule. */
bool solid_read(const SolidRequest *request, SampledSolid *solid, Problem *problem);

#endif

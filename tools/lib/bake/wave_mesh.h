/* The water of waves as a closed mesh, in metres. Its x and y are the grid's, and z is the height
 * above rest. */
#ifndef TOOLS_LIB_BAKE_WAVE_MESH_H
#define TOOLS_LIB_BAKE_WAVE_MESH_H

#include "tools/lib/formats/mesh.h"

#include <flue/flue.h>

/* Fills a zeroed mesh. Free it whether or not this succeeds. */
bool make_wave_mesh(flue_sim *sim, Mesh *mesh, Problem *problem);

#endif

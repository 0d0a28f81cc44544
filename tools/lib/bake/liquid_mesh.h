/* The surface of a liquid as a closed mesh, in metres and with z up. */
#ifndef TOOLS_LIB_BAKE_LIQUID_MESH_H
#define TOOLS_LIB_BAKE_LIQUID_MESH_H

#include "tools/lib/formats/vdb.h"

/* Copies what the mesh of one liquid is made from, so that the simulation can continue. Free the
 * values whether or not this succeeds. */
bool capture_liquid(flue_sim *sim, int32_t number, Array *distances, Problem *problem);

/* Fills a zeroed mesh. Free it whether or not this succeeds. */
bool make_liquid_mesh(const VdbModule *vdb, const Array *distances, const flue_info *info,
                      Mesh *mesh, Problem *problem);

#endif

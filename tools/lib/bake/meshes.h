/* A frame's meshes: one for each of the scene's liquids, or one of its waves. */
#ifndef TOOLS_LIB_BAKE_MESHES_H
#define TOOLS_LIB_BAKE_MESHES_H

#include "tools/lib/bake/bake.h"

/* What they are made from. It is a copy, so the simulation can continue. */
typedef struct MeshSources {
    flue_info info;
    Array liquids[FLUE_MAX_LIQUIDS];
    Mesh waves; /* which is quick to make, and so is made at once */
} MeshSources;

/* Returns the number of meshes in each frame, which is 0 for a scene without water. */
int mesh_count(const Scene *scene);

/* Gives the start of a mesh's file names: "mesh" if it is the only one, or else "mesh0" and so on.
 */
enum { MAX_MESH_STEM = 16 };
void mesh_stem(int index, int count, char stem[MAX_MESH_STEM]);

/* Fills zeroed sources. Free them whether or not this succeeds. */
bool capture_meshes(const Bake *bake, MeshSources *sources, Problem *problem);
void free_mesh_sources(MeshSources *sources);

/* Makes and writes the meshes, with this number in their names. Call it once. */
bool write_meshes(const Bake *bake, MeshSources *sources, int number, Problem *problem);

#endif

/* Distances to a mesh that are quick enough to find in every step, with its surface's velocity. */
#ifndef TOOLS_LIB_SOLIDS_QUICK_DISTANCES_H
#define TOOLS_LIB_SOLIDS_QUICK_DISTANCES_H

#include "tools/lib/formats/mesh.h"
#include "tools/lib/formats/solid.h"

/* The velocities of a mesh's points, and room for those of a lattice's samples. */
typedef struct SurfaceMotion {
    const MeshPoint *of_points; /* m/s */
    float *of_samples;          /* three zeros for each sample at first */
} SurfaceMotion;

/* Sets each of the solid's samples to its distance from the mesh, without a sign, or to `reach` if
 * that is less. Unless `motion` is NULL, samples within reach get the velocity of the nearest point
 * of the surface. Every triangle must have some area. */
bool measure_quickly(const Mesh *mesh, const SurfaceMotion *motion, double reach, int threads,
                     SampledSolid *solid, Problem *problem);

#endif

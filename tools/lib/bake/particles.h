/* A frame's tracers, drops and embers, as a PLY file of points. docs/blender_files.md lists its
 * columns. */
#ifndef TOOLS_LIB_BAKE_PARTICLES_H
#define TOOLS_LIB_BAKE_PARTICLES_H

#include "tools/lib/playback/play.h"

typedef struct ParticleRow ParticleRow;

/* A copy, so the simulation can continue. */
typedef struct Particles {
    ParticleRow *rows;
    size_t count;
} Particles;

bool has_particles(const Scene *scene);

/* Fills zeroed particles. Free their rows whether or not this succeeds. */
bool capture_particles(const Play *play, Particles *particles, Problem *problem);

bool write_particles(const char *path, const Particles *particles, Problem *problem);

#endif

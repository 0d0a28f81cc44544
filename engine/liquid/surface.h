/* The fields that describe the liquids on the grid: the fraction of each cell that they fill, the
 * distance to their surface, and their foam.
 *
 * The surface is where the particles have half of their density at rest, so it encloses their
 * volume. Spray, and sheets thinner than half a cell, count in the fraction but have no surface. */
#ifndef ENGINE_LIQUID_SURFACE_H
#define ENGINE_LIQUID_SURFACE_H

#include "engine/liquid/liquids.h"

enum { SURFACE_SCRATCH_COUNT = 3 };

/* Cells round the particles' box beyond which the fields have their initial values. */
enum { SURFACE_MARGIN = 4 };

/* Cells by which the distance goes on into solids. A renderer's normals read two. */
enum { LAYERS_IN_SOLIDS = 2 };

/* Makes room for the scratch arrays and the sort. The fields are among liquid_fields. */
flue_status surface_reserve(Liquids *liquids);
void surface_free(Liquids *liquids);

/* Adds the stages that build the fields, with their ghosts, from the sorted particles. The solids
 * must not be stale. */
void build_surface(Liquids *liquids);

/* The same, and keeps one of its scratch arrays, which the caller returns. Within the margin, that
 * holds the particles' density over the one at rest, or UNKNOWN_VALUE deep in a solid. */
float *build_surface_and_density(Liquids *liquids);

#endif

/* Carrying values from the nodes that have them to those that do not, and distances away from a
 * surface. A node that has no value holds UNKNOWN_VALUE.
 *
 * These add stages to the chain. They read and write nothing outside their box, and no ghosts. */
#ifndef ENGINE_LIQUID_EXTENSION_H
#define ENGINE_LIQUID_EXTENSION_H

#include "engine/domain/domain.h"
#include "kernels/liquid/kernels.h"

/* Each pass goes from `values` to `spare`, and the two then change places. */
typedef struct Extension {
    const Domain *domain;
    Box box;
    float *values, *spare;
} Extension;

NodeRange node_range(Box box);

void swap_with_spare(Extension *extension);

/* Gives values to `layers` more layers of nodes. */
void extend_values(Extension *extension, int layers);

/* The same, but from the side wherever it can, so that a level surface stays level. */
void extend_sideways(Extension *extension, int layers);

/* Makes a level set the distance to its surface in cells, up to LIQUID_BAND. Its values next to the
 * surface stay as they are. */
void redistance(Extension *extension);

/* Copies the known values to `out`, whose other nodes stay as they are. */
void copy_known_values(const Extension *extension, float *out);

#endif

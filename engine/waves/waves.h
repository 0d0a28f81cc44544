/* Waves: shallow water over a bed, on a 2D grid that is seen from above. A grid of one row is a
 * channel, in which nothing flows along y.
 *
 * All of their state is in the domain's fields. A cell is dry if its height is that of its ground,
 * and the height is never less. A solid's cells keep the water that they had, and carry it along,
 * so the volume over the whole grid is what is conserved. */
#ifndef ENGINE_WAVES_WAVES_H
#define ENGINE_WAVES_WAVES_H

#include "engine/domain/domain.h"
#include "engine/objects/objects.h"

#define WAVE_FIELDS \
    (FIELD_BIT(FIELD_HEIGHT) | FIELD_BIT(FIELD_HEIGHT_REMAINDER) | FIELD_BIT(FIELD_BED) | \
     FIELD_BIT(FIELD_FOAM))

enum { WAVES_SCRATCH_COUNT = 6 };

typedef struct Waves {
    Domain *domain;
    flue_waves def;
} Waves;

/* The axes along which the water flows. */
static inline int wave_axes(const Waves *waves) {
    return waves->domain->grid.cells[1] > 1 ? 2 : 1;
}

/* The level of a cell's ground, in metres above rest. */
static inline float ground_level(const Waves *waves, ptrdiff_t cell) {
    return field_array(waves->domain, FIELD_BED)[cell] - waves->def.depth;
}

static inline float water_depth(const Waves *waves, ptrdiff_t cell) {
    return field_array(waves->domain, FIELD_HEIGHT)[cell] - ground_level(waves, cell);
}

/* Raises a cell's surface by `rise` metres, but leaves it no lower than the ground. What rounding
 * or the ground keeps back is paid in a later step, so no water is lost. It fills no ghosts. */
void add_water(const Waves *waves, ptrdiff_t cell, float rise);

static inline void fill_height_ghosts(const Waves *waves) {
    fill_ghosts(waves->domain, FIELD_HEIGHT, grid_box(&waves->domain->grid));
}

/* Whether the fields hold values that a step could have left. It is for those from a file. */
bool waves_are_possible(const Waves *waves);

/* Call these two before and after the bed or the depth changes, and the second after the height
 * does. Water keeps its level, and land that sinks below rest is flooded to it. */
void lower_land_to_rest(const Waves *waves);
void raise_surface_to_ground(const Waves *waves);

#endif

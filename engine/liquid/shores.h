/* The surface beside solids, where a full cell has fewer particles round it.
 *
 * The room that a solid leaves is counted in sites: the centres of the halves of cells, where
 * poured particles lie. So poured liquid has exactly its density at rest, and its surface is
 * exactly level, whatever the shape of the shore. */
#ifndef ENGINE_LIQUID_SHORES_H
#define ENGINE_LIQUID_SHORES_H

#include "engine/liquid/bins.h"
#include "engine/liquid/thin_walls.h"

/* In cells. The sites that a centre weighs are within 1.3 of it. The rest is for distances that are
 * interpolated. */
#define WEIGHED_SITES_REACH 1.5f

/* Of those sites, along each axis. */
enum { SITE_LAYERS = 2 * PARTICLES_PER_AXIS };

static inline float layer_weight(int layer) {
    return layer == 0 || layer == SITE_LAYERS - 1 ? 0.125f : 0.375f;
}

/* What the solids are to one cell. */
typedef struct Shore {
    uint8_t solid_sites; /* a bit for each of its sites that lies in one */
    Parting parting;     /* of the voxel whose lowest corner is its centre */
} Shore;

static inline Shore *shore_of(const Liquids *liquids, const int cell[3]) {
    return liquids->shores + cell_number(&liquids->domain->grid, cell[0], cell[1], cell[2]);
}

flue_status shores_reserve(Liquids *liquids);
void shores_free(Liquids *liquids);

/* Finds each cell's Shore again, if the solids have changed. */
void follow_shores(Liquids *liquids);

/* The weight of the free sites in each horizontal layer round a centre, from the lowest up. Beyond
 * a side of the grid, the sites are the mirror images of those within. With `is_parted`, their
 * weights do not reach through thin walls. */
void weigh_free_sites(const Liquids *liquids, const int at[3], bool is_parted,
                      float room[SITE_LAYERS]);

/* Corrects densities and levels that were found as if there were no solids. The level is unknown in
 * a solid cell, and so is the density if no site round it is free. */
void correct_levels_at_shores(const Liquids *liquids, float *density, const Extension *level);

/* Turns the filled fraction of the room in each cell into that of the whole cell. */
void correct_fractions_at_shores(const Liquids *liquids, Box cells, const float *of_room,
                                 float *out);

/* Corrects the weights of all liquids but the last, so that their shares of the total are what they
 * would be if level layers of them went on into the solids. A solid cell's total becomes zero. */
void correct_weights_at_shores(const Liquids *liquids, const LevelSetArgs *weights, Box cells);

#endif

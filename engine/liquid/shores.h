/* The surface beside solids, where a full cell has fewer particles round it.
 *
 * The room that a solid leaves is counted in sites: the centres of the halves of cells, where
 * poured particles lie. So poured liquid has exactly its density at rest, and its surface is
 * exactly level, whatever the shape of the shore. */
#ifndef ENGINE_LIQUID_SHORES_H
#define ENGINE_LIQUID_SHORES_H

#include "engine/liquid/extension.h"
#include "engine/liquid/liquids.h"

flue_status shores_reserve(Liquids *liquids);
void shores_free(Liquids *liquids);

/* Finds the sites that lie in solids, if those have changed. */
void follow_solid_sites(Liquids *liquids);

/* Corrects densities and levels that were found as if there were no solids. The level is unknown in
 * a solid cell, and so is the density if no site round it is free. */
void correct_levels_at_shores(const Liquids *liquids, float *density, Extension *level);

/* Turns FIELD_LIQUID from a fraction of the room in each cell into one of the whole cell. */
void correct_fractions_at_shores(const Liquids *liquids, Box cells);

/* Corrects the weights of all liquids but the last, so that their shares of the total are what they
 * would be if level layers of them went on into the solids. A solid cell's total becomes zero. */
void correct_weights_at_shores(const Liquids *liquids, const LevelSetArgs *weights, Box cells);

#endif

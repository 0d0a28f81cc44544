/* Weights that do not reach through a wall that is thinner than a cell.
 *
 * A voxel is a box whose corners are centres. Where a wall parts its corners, a point in it gives
 * the weight of those beyond the wall to those on its own side. Points are in cells. */
#ifndef ENGINE_LIQUID_THIN_WALLS_H
#define ENGINE_LIQUID_THIN_WALLS_H

#include "engine/liquid/extension.h"
#include "engine/liquid/liquids.h"

/* A centre is no further than this from any point of a voxel that it is a corner of. */
#define VOXEL_DIAGONAL 1.75f

/* A bit for each corner on either side of a wall. Both are 0 if no wall parts them. */
typedef struct Parting {
    uint8_t side[2];
} Parting;

/* That of the voxel whose lowest corner is this cell. */
Parting find_parting(const Domain *domain, const int cell[3]);

/* These four read the partings that Liquids.shores holds. */
bool is_beside_thin_wall(const Liquids *liquids, const int cell[3]);

/* What the weight of a point at a centre is multiplied by. */
float share_of_weight(const Liquids *liquids, const float point[3], const int cell[3]);

/* The density of the sorted particles at a centre, with those shares. With several liquids, it can
 * also add up the part of each in `of_liquid`, which may be NULL. */
float density_on_own_side(const Liquids *liquids, const int cell[3],
                          float of_liquid[FLUE_MAX_LIQUIDS]);

/* Changes the cell that a point lies in to the nearest one on its own side. */
void find_cell_on_own_side(const Liquids *liquids, const float point[3], int cell[3]);

/* Keeps each cell beside a thin wall as deep as the next one away from it. Otherwise the air behind
 * the wall would make it seem to be at the surface. */
void deepen_at_thin_walls(Extension *level);

#endif

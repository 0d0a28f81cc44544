/* A fine cell is solid if its centre is inside a solid. A thin one is first made thick enough that
 * no line of cells can pass it, so the sweeps need no links between cells.
 *
 * A solid that moves stops no sweep, since the air goes along with it. It only swallows the smoke
 * that strays into it, so it is made thicker than the flow can stray in a step. */
#include "engine/detail/fine_solids.h"

#include "engine/detail/fine_slabs.h"
#include "engine/objects/clearance.h"
#include "engine/objects/nearby.h"

#include <math.h>

/* Fine cells. A wall between two centres is within this of one of them. */
#define WATERTIGHT_MARGIN 0.501f

/* Coarse cells: the least inradius of a solid that moves. */
#define MOVING_INRADIUS 0.5f

Shape refined_shape(const Detail *detail, Shape shape) {
    const float factor = (float)detail->factor;
    for (int axis = 0; axis < 3; axis++) {
        shape.center[axis] *= factor;
        shape.half[axis] *= factor;
    }
    shape.radius *= factor;
    shape.sample_scale *= factor;
    return shape;
}

void forget_stale_masks(Detail *detail) {
    hold_solids_for_blocks(detail, 0);
    if (detail->solids_version != detail->coarse->solids_version) {
        const LayerRuns masked = layers_round_slab(detail, detail->masked_layers);
        clear_layers(detail, detail->solid_flags, masked.run[0]);
        clear_layers(detail, detail->solid_flags, masked.run[1]);
        detail->solids_version = detail->coarse->solids_version;
    }
}

void forget_masks_of_moved(Detail *detail) {
    FOR_OBJECTS (object, detail->objects) {
        const Box changed = cells_in(detail->coarse, object->changed);
        const Box blocks = blocks_holding(&detail->fine.grid, refined_box(detail, changed));
        FOR_PLACES (block, blocks) {
            detail->solid_flags[block_index(&detail->blocks, block)] = 0;
        }
    }
    detail->solids_version = detail->coarse->solids_version;
}

static bool is_near_solid(const Detail *detail, int distance_field, const Box *coarse_cells) {
    const float *distance = field_array(detail->coarse, distance_field);
    if (!distance) {
        return false;
    }
    FOR_PLACES (at, *coarse_cells) {
        if (distance[grid_index(&detail->coarse_grid, at[0], at[1], at[2])] < CLEAR_OF_SOLIDS) {
            return true;
        }
    }
    return false;
}

static void mark_solid(SolidMask *mask, const Box *cells, const int at[3], bool is_still) {
    const uint16_t bit = (uint16_t)(1u << (at[0] - cells->low[0]));
    const int y = at[1] - cells->low[1];
    const int z = at[2] - cells->low[2];
    mask->any[z][y] |= bit;
    mask->still[z][y] |= is_still ? bit : 0;
}

static void mark_obstacle(const Detail *detail, const Object *obstacle, const Box *cells,
                          SolidMask *mask) {
    const Grid *grid = &detail->fine.grid;
    const Shape shape = refined_shape(detail, obstacle->placed);
    const float inradius = shape.samples ? 0 : shape_inradius(&shape, grid->dim);
    const float wanted = obstacle->moved && !shape.samples ? MOVING_INRADIUS * (float)detail->factor
                                                           : WATERTIGHT_MARGIN;
    const float margin = MAX(wanted - inradius, 0);
    for (int z = cells->low[2]; z < cells->high[2]; z++) {
        float distance[BLOCK_SIDE][BLOCK_WIDTH];
        for (int k = 0; k < BLOCK_SIDE * BLOCK_WIDTH; k++) {
            distance[k / BLOCK_WIDTH][k % BLOCK_WIDTH] = INFINITY;
        }
        const Span span = {.stride = {1, BLOCK_WIDTH},
                           .x = cells->low[0],
                           .y = cells->low[1],
                           .z = z,
                           .offset = {grid->offset[0], grid->offset[1], grid->offset[2]},
                           .width = BLOCK_WIDTH,
                           .rows = BLOCK_SIDE};
        detail->coarse->runtime->kernels->carve(
            &(CarveArgs){.shape = shape, .distance = &distance[0][0]}, &span);
        for (int y = cells->low[1]; y < cells->high[1]; y++) {
            for (int x = cells->low[0]; x < cells->high[0]; x++) {
                if (distance[y - cells->low[1]][x - cells->low[0]] <= margin) {
                    mark_solid(mask, cells, (int[3]){x, y, z}, !obstacle->moved);
                }
            }
        }
    }
}

static void mark_painted_walls(const Detail *detail, const Box *cells, SolidMask *mask) {
    const float factor = (float)detail->factor;
    FOR_PLACES (at, *cells) {
        float point[3];
        grid_cell_center(&detail->fine.grid, at, point);
        for (int axis = 0; axis < 3; axis++) {
            point[axis] /= factor;
        }
        if (painted_distance(detail->coarse, point) * factor < WATERTIGHT_MARGIN) {
            mark_solid(mask, cells, at, true);
        }
    }
}

unsigned find_solid_mask(const Detail *detail, const int block[3]) {
    const int index = block_index(&detail->blocks, block);
    if (detail->solid_flags[index]) {
        return detail->solid_flags[index];
    }
    const Box cells = block_cells(&detail->fine.grid, block);
    const Box coarse_cells = coarse_cells_round(detail, &cells);
    unsigned flags = MASK_IS_KNOWN;
    if (is_near_solid(detail, FIELD_SOLID_DISTANCE, &coarse_cells)) {
        SolidMask *mask = &detail->solid_masks[index];
        *mask = (SolidMask){0};
        const Box in_lattice = box_shifted(coarse_cells, detail->coarse_grid.offset, 1);
        Nearby nearby = obstacles_in(detail->coarse, detail->objects, in_lattice);
        FOR_NEARBY (obstacle, &nearby) {
            mark_obstacle(detail, obstacle, &cells, mask);
        }
        if (is_near_solid(detail, FIELD_PAINTED_DISTANCE, &coarse_cells)) {
            mark_painted_walls(detail, &cells, mask);
        }
        for (int k = 0; k < BLOCK_SIDE * BLOCK_SIDE; k++) {
            flags |= mask->any[k / BLOCK_SIDE][k % BLOCK_SIDE] ? HAS_ANY_SOLID : 0;
            flags |= mask->still[k / BLOCK_SIDE][k % BLOCK_SIDE] ? HAS_STILL_SOLID : 0;
        }
    }
    detail->solid_flags[index] = (uint8_t)flags;
    return flags;
}

static void zero_masked_cells(float *values, const Grid *grid, const Box *cells,
                              const SolidMask *mask) {
    for (int z = cells->low[2]; z < cells->high[2]; z++) {
        for (int y = cells->low[1]; y < cells->high[1]; y++) {
            float *row = values + grid_index(grid, cells->low[0], y, z);
            for (unsigned bits = mask->any[z - cells->low[2]][y - cells->low[1]]; bits;
                 bits &= bits - 1) {
                row[__builtin_ctz(bits)] = 0;
            }
        }
    }
}

static void empty_block_row(const Detail *detail, const void *args, int y, int z, int worker) {
    (void)args;
    (void)worker;
    for (int block[3] = {0, y, z}; block[0] < detail->blocks.count[0]; block[0]++) {
        const int index = block_index(&detail->blocks, block);
        const unsigned fields = detail->blocks.occupied[index];
        if (fields && find_solid_mask(detail, block) & HAS_ANY_SOLID) {
            const Box cells = block_cells(&detail->fine.grid, block);
            FOR_FINE_FIELDS (field, fields) {
                zero_masked_cells(field_array(&detail->fine, (int)field), &detail->fine.grid,
                                  &cells, &detail->solid_masks[index]);
            }
        }
    }
}

void empty_fine_solids(const Detail *detail) {
    if (has_solids(detail->coarse)) {
        run_block_rows(detail, empty_block_row, NULL);
    }
}

float value_beside_solids(const Detail *detail, const float *values, const int at[3]) {
    const Grid *grid = &detail->coarse_grid;
    const float *distance = field_array(detail->coarse, FIELD_SOLID_DISTANCE);
    const ptrdiff_t own = grid_index(grid, at[0], at[1], at[2]);
    if (!distance || distance[own] >= CLEAR_OF_SOLIDS) {
        return values[own];
    }
    if (distance[own] <= -CLEAR_OF_SOLIDS || (distance[own] > 0 && values[own] == 0)) {
        return 0;
    }
    const Box cell = {.low = {at[0], at[1], at[2]}, .high = {at[0] + 1, at[1] + 1, at[2] + 1}};
    const Box round = box_intersection(box_grown(cell, grid->dim, 1), grid_box(grid));
    float least = INFINITY;
    FOR_PLACES (other, round) {
        const ptrdiff_t i = grid_index(grid, other[0], other[1], other[2]);
        least = distance[i] > 0 && fabsf(values[i]) < fabsf(least) ? values[i] : least;
    }
    return least == INFINITY ? 0 : least;
}

/* A job takes a bundle of lines: a row of blocks for the sweep along x, and otherwise a strip of
 * blocks that is a few wide and runs the length of the axis. One layer at a time, it copies the
 * occupied tiles into an array of its own, pads the lines' ends by the boundary conditions, and
 * resamples the copy into the wanted tiles. So no second fine array is needed, and each value makes
 * one trip from memory and back. */
#include "engine/detail/fine_sweeps.h"

#include "engine/detail/fine_slabs.h"
#include "engine/detail/fine_solids.h"

#include <string.h>

enum {
    /* Blocks across a strip. Wide ones read memory in longer runs, but a 2D grid has only its
     * strips to share among threads. */
    STRIP_BLOCKS_3D = 8,
    STRIP_BLOCKS_2D = 2,

    /* The flame is not carried, so its array holds the solids. */
    SOLID_SLOT = FINE_SLOT(FIELD_FLAME),

    /* Nodes past a line's end that a sample can depend on. */
    CUBIC_REACH = 2
};

typedef struct Sweep {
    FineSweepArgs args;
    int row_axis;
    int reach_blocks;
    int strip_blocks;
    LayerRuns copied; /* in a sweep across the slabs */
    unsigned carried;
    ptrdiff_t copy_length, copy_row_stride;
} Sweep;

/* The part of a sweep that one job does. */
typedef struct Bundle {
    const Detail *detail;
    const Sweep *sweep;
    Box blocks;
    Box sources[2]; /* the blocks that it copies, which on slabs go beyond its own */
    int first_cell[3];
    int width;      /* cells along x */
    int rows;       /* cells along the row axis */
    unsigned slots; /* the copies in use */
    float *copies;  /* at the first cell of slot 0 */
} Bundle;

static int strip_blocks(const Grid *fine) {
    return fine->dim == 3 ? STRIP_BLOCKS_3D : STRIP_BLOCKS_2D;
}

/* An odd number of cache lines spreads the rows over the cache. */
static ptrdiff_t copy_row_stride(const Grid *fine, int axis) {
    const int pad_blocks = 2 * LINE_PAD_ALONG_X / BLOCK_WIDTH;
    const int blocks = axis == 0 ? blocks_along(fine, 0) + pad_blocks : strip_blocks(fine) + 1;
    return (ptrdiff_t)BLOCK_WIDTH * (blocks | 1);
}

static ptrdiff_t copy_length(const Grid *fine) {
    const int rows = MAX(fine->cells[1], fine->cells[2]) + 2 * LINE_PAD_ROWS;
    return MAX(copy_row_stride(fine, 0) * BLOCK_SIDE, copy_row_stride(fine, 1) * rows);
}

size_t line_copy_floats(const Grid *fine) {
    return (size_t)copy_length(fine) * MAX_FINE_FIELDS;
}

float fine_diffusion(const Detail *detail, int field, float dt) {
    const float h = detail->fine.cell_size;
    return setting_value(detail->settings, field_table[field].diffusivity) * dt / (h * h);
}

bool air_enters(const Detail *detail, int side) {
    const int kind = detail->coarse->boundary.kind[side];
    return kind == FLUE_BOUNDARY_OPEN || kind == FLUE_BOUNDARY_INFLOW;
}

float entering_value(const Detail *detail, int side, int field) {
    return detail->coarse->boundary.ghosts[field].rule[side / 2][side % 2].offset;
}

/* The copy of a tile's first node. */
static float *copy_at(const Bundle *bundle, int slot, const FineTile *tile) {
    const Sweep *sweep = bundle->sweep;
    return bundle->copies + slot * sweep->copy_length + (tile->x - bundle->first_cell[0]) +
           (tile->row - bundle->first_cell[sweep->row_axis]) * sweep->copy_row_stride;
}

/* With no source, it clears the copy. */
static void copy_tile(float *copy, ptrdiff_t copy_stride, const float *field,
                      const FineTile *tile) {
    static const float zeros[BLOCK_WIDTH];
    const float *source = field ? field + tile->start : zeros;
    const ptrdiff_t stride = field ? tile->row_stride : 0;
    const size_t bytes = sizeof(float) * (size_t)tile->width;
    for (int row = 0, rows = tile->rows; row < rows; row++) {
        if (bytes == sizeof zeros) { /* a constant size needs no call */
            memcpy(copy + row * copy_stride, source + row * stride, sizeof zeros);
        } else {
            memcpy(copy + row * copy_stride, source + row * stride, bytes);
        }
    }
}

static void copy_solid_tile(float *copy, ptrdiff_t copy_stride, const SolidMask *mask,
                            const FineTile *tile) {
    const int layer = tile->layer % BLOCK_SIDE;
    for (int row = 0; row < tile->rows; row++) {
        const unsigned bits =
            tile->row_axis == 1 ? mask->still[layer][row] : mask->still[row][layer];
        for (int x = 0; x < tile->width; x++) {
            copy[row * copy_stride + x] = (float)(bits >> x & 1);
        }
    }
}

/* Sets the nodes past one end of every line. A wall repeats the last node. */
static void pad_lines(const Bundle *bundle, int slot, int up, bool clears) {
    const Sweep *sweep = bundle->sweep;
    const int axis = sweep->args.axis;
    const int cells = sweep->args.cells;
    const int side = 2 * axis + up;
    const ptrdiff_t along = axis == 0 ? 1 : sweep->copy_row_stride;
    const ptrdiff_t across = axis == 0 ? sweep->copy_row_stride : 1;
    const int lines = axis == 0 ? bundle->rows : bundle->width;
    const int depth = slot == SOLID_SLOT && axis == 0 ? BLOCK_WIDTH : CUBIC_REACH;
    const bool is_given = clears || air_enters(bundle->detail, side);
    const float value = clears || slot == SOLID_SLOT
                            ? 0
                            : entering_value(bundle->detail, side, FIELD_DENSITY + slot);
    if (is_given && value == 0 && !clears) {
        return;
    }
    float *copy = bundle->copies + slot * sweep->copy_length;
    for (int k = 0; k < depth; k++) {
        const int node = up ? cells + k : -1 - k;
        const int source =
            sweep->args.periodic ? (node % cells + cells) % cells : CLAMP(node, 0, cells - 1);
        for (int line = 0; line < lines; line++) {
            copy[node * along + line * across] =
                is_given ? value : copy[source * along + line * across];
        }
    }
}

static void copy_blocks(const Bundle *bundle, Box blocks, int layer, bool clears) {
    const Detail *detail = bundle->detail;
    const Sweep *sweep = bundle->sweep;
    const bool has_solid = bundle->slots >> SOLID_SLOT & 1;
    FOR_PLACES (block, blocks) {
        const int index = block_index(&detail->blocks, block);
        const unsigned fields = detail->blocks.occupied[index] & sweep->carried;
        const bool is_solid = has_solid && detail->solid_flags[index] & HAS_STILL_SOLID;
        if (!fields && !is_solid) {
            continue;
        }
        const Box cells = block_cells(&detail->fine.grid, block);
        const FineTile tile = tile_of(&detail->fine.grid, &cells, sweep->row_axis, layer);
        FOR_FINE_FIELDS (field, fields) {
            const int slot = (int)FINE_SLOT(field);
            copy_tile(copy_at(bundle, slot, &tile), sweep->copy_row_stride,
                      clears ? NULL : sweep->args.field[slot], &tile);
        }
        if (is_solid) {
            static const SolidMask no_solids;
            copy_solid_tile(copy_at(bundle, SOLID_SLOT, &tile), sweep->copy_row_stride,
                            clears ? &no_solids : &detail->solid_masks[index], &tile);
        }
    }
}

/* Copies a layer of the bundle, or sets the copy back to zero. */
static void copy_layer(const Bundle *bundle, int layer, bool clears) {
    copy_blocks(bundle, bundle->sources[0], layer, clears);
    copy_blocks(bundle, bundle->sources[1], layer, clears);
    FOR_FINE_FIELDS (field, bundle->slots) {
        pad_lines(bundle, (int)FINE_SLOT(field), 0, clears);
        pad_lines(bundle, (int)FINE_SLOT(field), 1, clears);
    }
}

/* Calls find_solid_mask for the blocks that a block's samples can reach, and joins their flags. */
static unsigned solids_within_reach(const Detail *detail, const Sweep *sweep, const int block[3]) {
    const int axis = sweep->args.axis;
    const int count = detail->blocks.count[axis];
    unsigned flags = 0;
    for (int k = -sweep->reach_blocks; k <= sweep->reach_blocks; k++) {
        int other[3] = {block[0], block[1], block[2]};
        other[axis] = sweep->args.periodic ? (block[axis] + k + count) % count : block[axis] + k;
        flags |= other[axis] >= 0 && other[axis] < count ? find_solid_mask(detail, other) : 0;
    }
    return flags;
}

static void resample_layer(const Bundle *bundle, int layer) {
    const Detail *detail = bundle->detail;
    const Sweep *sweep = bundle->sweep;
    const Grid *grid = &detail->fine.grid;
    FOR_PLACES (block, bundle->blocks) {
        const int index = block_index(&detail->blocks, block);
        const unsigned wanted = detail->blocks.wanted[index];
        if (!wanted) {
            continue;
        }
        const Box cells = block_cells(grid, block);
        const FineTile tile = tile_of(grid, &cells, sweep->row_axis, layer);
        LineCopies copies = {.row_stride = sweep->copy_row_stride};
        FOR_FINE_FIELDS (field, wanted) {
            const int slot = (int)FINE_SLOT(field);
            if (slot == SOLID_SLOT) {
                copies.is_solid = copy_at(bundle, slot, &tile);
            } else {
                copies.field[slot] = copy_at(bundle, slot, &tile);
                prefetch_next_layer(sweep->args.field[slot], grid, &tile);
            }
        }
        detail->blocks.next[index] |= (uint8_t)detail->kernels->sweep_tile(
            &sweep->args, &tile, &copies, wanted & sweep->carried);
    }
}

/* Finds the copies that the bundle needs. A block with a solid in reach wants that copy too. */
static void survey_bundle(Bundle *bundle) {
    const Detail *detail = bundle->detail;
    const Blocks *blocks = &detail->blocks;
    FOR_PLACES (block, bundle->blocks) {
        const int index = block_index(blocks, block);
        if (blocks->wanted[index] && has_solids(detail->coarse) &&
            solids_within_reach(detail, bundle->sweep, block) & HAS_STILL_SOLID) {
            blocks->wanted[index] |= 1 << SOLID_SLOT;
        }
        bundle->slots |= blocks->wanted[index];
        blocks->next[index] = blocks->occupied[index] & (uint8_t)~bundle->sweep->carried;
    }
}

/* The blocks of a job's lines, from end to end. */
static Box blocks_of_lines(const Detail *detail, const Sweep *sweep, int first, int second) {
    const int layer_axis = 3 - sweep->row_axis;
    Box blocks = grid_box(&detail->block_grid);
    if (sweep->args.axis == 0) {
        blocks.low[1] = first;
        blocks.high[1] = first + 1;
    } else {
        blocks.low[0] = first * sweep->strip_blocks;
        blocks.high[0] = MIN((first + 1) * sweep->strip_blocks, blocks.high[0]);
    }
    blocks.low[layer_axis] = second;
    blocks.high[layer_axis] = second + 1;
    return blocks;
}

static void sweep_bundle(const Detail *detail, const void *args, int first, int second,
                         int worker) {
    const Sweep *sweep = args;
    const Grid *grid = &detail->fine.grid;
    const int layer_axis = 3 - sweep->row_axis;
    const bool is_along_x = sweep->args.axis == 0;
    const Box lines = blocks_of_lines(detail, sweep, first, second);
    Bundle bundle = {.detail = detail,
                     .sweep = sweep,
                     .blocks = own_part(&detail->block_grid, lines),
                     .sources = {lines}};
    for (int k = 0; k < 2 && sweep->args.axis == slab_axis(grid); k++) {
        bundle.sources[k] = box_in_slices(&detail->block_grid, lines, sweep->copied.run[k]);
    }
    survey_bundle(&bundle);
    if (!bundle.slots) {
        return;
    }
    int end[3];
    for (int axis = 0; axis < 3; axis++) {
        bundle.first_cell[axis] = lines.low[axis] * block_length(axis);
        end[axis] = MIN(lines.high[axis] * block_length(axis), grid->cells[axis]);
    }
    bundle.width = end[0] - bundle.first_cell[0];
    bundle.rows = end[sweep->row_axis] - bundle.first_cell[sweep->row_axis];
    bundle.copies = detail->line_copies + line_copy_floats(grid) * (size_t)worker +
                    (is_along_x ? LINE_PAD_ALONG_X : LINE_PAD_ROWS * sweep->copy_row_stride);
    for (int layer = bundle.first_cell[layer_axis]; layer < end[layer_axis]; layer++) {
        copy_layer(&bundle, layer, false);
        resample_layer(&bundle, layer);
    }
    copy_layer(&bundle, 0, true);
}

void sweep_fine_fields(Detail *detail, int axis, int reach, float dt) {
    const Grid *grid = &detail->fine.grid;
    Blocks *blocks = &detail->blocks;
    const int cells = grid->cells[axis];
    /* One more, since the last block before a periodic side may be short. */
    const int reach_blocks =
        (reach + block_length(axis) - 1) / block_length(axis) + detail->coarse->grid.periodic[axis];
    Sweep sweep = {.args = {.from_motion = detail->motion_to_fine,
                            .shift = detail->motion,
                            .axis = axis,
                            .cells = cells,
                            .periodic = detail->coarse->grid.periodic[axis],
                            .low = air_enters(detail, 2 * axis) ? -1 : 0,
                            .high = (float)(air_enters(detail, 2 * axis + 1) ? cells : cells - 1)},
                   .row_axis = MAX(axis, 1),
                   .reach_blocks = MIN(reach_blocks, blocks->count[axis]),
                   .strip_blocks = strip_blocks(grid),
                   .carried = carried_in_use(detail),
                   .copy_length = copy_length(grid),
                   .copy_row_stride = copy_row_stride(grid, axis)};
    FOR_FINE_FIELDS (field, sweep.carried) {
        const int slot = (int)FINE_SLOT(field);
        sweep.args.field[slot] = field_array(&detail->fine, (int)field);
        sweep.args.diffusion[slot] =
            MIN(fine_diffusion(detail, (int)field, dt), MOST_SWEPT_DIFFUSION);
        sweep.args.negligible[slot] = detail->negligible[slot];
    }
    if (axis == slab_axis(grid)) {
        sweep.copied = layers_round_slab(detail, sweep.reach_blocks);
        detail->masked_layers = MAX(detail->masked_layers, sweep.reach_blocks);
        hold_solids_for_blocks(detail, sweep.reach_blocks);
        fetch_occupied_blocks(detail, reach);
    }
    const Box own = own_cells(&detail->block_grid);
    const int layer_axis = 3 - sweep.row_axis;
    const Extent strips = {.to = (own.high[0] + sweep.strip_blocks - 1) / sweep.strip_blocks};
    const Extent rows = {.from = own.low[1], .to = own.high[1]};
    const Extent layers = {.from = own.low[layer_axis], .to = own.high[layer_axis]};
    run_jobs(detail, sweep_bundle, &sweep, axis == 0 ? rows : strips, layers);
    uint8_t *occupied = blocks->next;
    blocks->next = blocks->occupied;
    blocks->occupied = occupied;
}

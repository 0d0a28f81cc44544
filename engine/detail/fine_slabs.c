#include "engine/detail/fine_slabs.h"

#include "engine/core/slabs.h"
#include "engine/domain/solid_halo.h"

/* The fewest coarse slices that are a whole number of layers of blocks. */
static int slices_in_whole_layers(int factor) {
    return BLOCK_SIDE % factor == 0 ? BLOCK_SIDE / factor : BLOCK_SIDE;
}

/* Cuts a grid that has `finer` slices for every `coarser` of the coarse grid's. */
static Grid cut_like_blocks(const Detail *detail, Grid grid, int finer, int coarser) {
    Slabs slabs = detail->coarse_grid.slabs;
    slabs.finer = finer;
    slabs.coarser = coarser;
    slabs.unit = slices_in_whole_layers(detail->factor) * finer / coarser;
    return grid_in_slabs(grid, slabs);
}

void cut_fine_grids(Detail *detail) {
    Grid *fine = &detail->fine.grid;
    Box blocks = {0};
    for (int axis = 0; axis < 3; axis++) {
        blocks.high[axis] = blocks_along(fine, axis);
    }
    const Grid of_blocks = grid_make(fine->dim, blocks, detail->coarse->grid.periodic);
    detail->block_grid = cut_like_blocks(detail, of_blocks, detail->factor, BLOCK_SIDE);
    detail->under_blocks = cut_like_blocks(detail, detail->coarse_grid, 1, 1);
    detail->motion_grid = cut_like_blocks(detail, detail->motion_grid, MOTION_FACTOR, 1);
    *fine = cut_like_blocks(detail, *fine, detail->factor, 1);
}

/* ---- Coarse arrays -------------------------------------------------------------------------- */

/* Interpolation reads one coarse cell further, whether or not it goes by the motion grid. */
static Demand demand_of_blocks(const Detail *detail) {
    Demand demand = demand_round_slabs(&detail->coarse_grid, 1);
    demand.readers_grid = &detail->under_blocks;
    return demand;
}

void fetch_for_blocks(const Detail *detail, const float *const *arrays, int count) {
    if (!is_cut_into_slabs(&detail->coarse_grid)) {
        return;
    }
    domain_finish(detail->coarse);
    for (int k = 0; k < count; k++) {
        if (arrays[k]) {
            start_fetch(&detail->coarse_grid, demand_of_blocks(detail), pack_array, arrays[k]);
        }
    }
    finish_fetches(&detail->coarse_grid);
}

void fetch_added_for_blocks(const Detail *detail, const float *added) {
    const RowEntries extents = {.first = detail->row_extents, .entry_size = sizeof(Extent)};
    start_fetch(&detail->coarse_grid, demand_of_blocks(detail), pack_rows, &extents);
    fetch_one_for_blocks(detail, added);
}

void return_from_blocks(const Detail *detail, const float *values) {
    Demand demand = demand_round_slabs(&detail->under_blocks, 0);
    demand.readers_grid = &detail->coarse_grid;
    fetch_array(&detail->under_blocks, demand, values);
}

/* ---- Solids --------------------------------------------------------------------------------- */

LayerRuns layers_round_slab(const Detail *detail, int reach) {
    const Grid *grid = &detail->block_grid;
    const int count = slice_count(grid);
    const Slices all = all_slices(grid);
    const Slices near = {.low = grid->own.low - reach, .high = grid->own.high + reach};
    if (grid->own.low == grid->own.high) {
        return (LayerRuns){0};
    }
    if (!grid->periodic[slab_axis(grid)]) {
        return (LayerRuns){.run = {common_slices(near, all)}};
    }
    if (near.high - near.low >= count) {
        return (LayerRuns){.run = {all}};
    }
    const Slices wrapped = near.low < 0 ? (Slices){.low = near.low + count, .high = count}
                                        : (Slices){.high = MAX(near.high - count, 0)};
    return (LayerRuns){.run = {common_slices(near, all), wrapped}};
}

/* The most coarse slices by which any rank's blocks start before its slab. */
static int largest_overhang(const Detail *detail) {
    const Grid *coarse = &detail->coarse_grid;
    int largest = 0;
    for (int rank = 0; rank < coarse->slabs.ranks->count; rank++) {
        const int overhang =
            slab_of_rank(coarse, rank).low - slab_of_rank(&detail->under_blocks, rank).low;
        largest = MAX(largest, overhang);
    }
    return largest;
}

void hold_solids_for_blocks(const Detail *detail, int reach) {
    if (is_cut_into_slabs(&detail->coarse_grid)) {
        const int slices = (reach * BLOCK_SIDE + detail->factor - 1) / detail->factor;
        deepen_solid_halo(detail->coarse, largest_overhang(detail) + slices + 1);
    }
}

/* ---- Fine fields ---------------------------------------------------------------------------- */

static void pack_occupancy(const Transfer *transfer, const void *context) {
    const Blocks *blocks = context;
    const Entries layers = blocks_in_layers(transfer->grid, transfer->slices);
    start_message(transfer, blocks->occupied + layers.from, (size_t)(layers.to - layers.from));
}

void fetch_occupancy(const Detail *detail, int reach) {
    const Grid *grid = &detail->block_grid;
    /* The search for wanted blocks looks one cell further. The last layer may be short. */
    const int layers = reach / BLOCK_SIDE + 1 + grid->periodic[slab_axis(grid)];
    start_fetch(grid, demand_round_slabs(grid, layers), pack_occupancy, &detail->blocks);
    finish_fetches(grid);
}

/* The least box of cells that holds a field's occupied blocks in one layer. */
static Box occupied_cells(const Detail *detail, int field, int layer) {
    const Grid *grid = &detail->block_grid;
    const Box blocks =
        box_in_slices(grid, grid_box(grid), (Slices){.low = layer, .high = layer + 1});
    Box cells = {0};
    FOR_PLACES (block, blocks) {
        if (detail->blocks.occupied[block_index(&detail->blocks, block)] & FINE_BIT(field)) {
            cells = box_union(cells, block_cells(&detail->fine.grid, block));
        }
    }
    return cells;
}

/* In each plane, one message goes from the box's first cell to its last, and so needs no buffer. */
static void pack_cells(const Transfer *transfer, float *values, Box cells) {
    for (int z = cells.low[2]; z < cells.high[2]; z++) {
        const ptrdiff_t first = grid_index(transfer->grid, cells.low[0], cells.low[1], z);
        const ptrdiff_t end = grid_index(transfer->grid, cells.high[0], cells.high[1] - 1, z);
        start_message(transfer, values + first, sizeof(float) * (size_t)(end - first));
    }
}

static void pack_occupied_blocks(const Transfer *transfer, const void *context) {
    const Detail *detail = context;
    const Slices slices = transfer->slices;
    FOR_FINE_FIELDS (field, carried_in_use(detail)) {
        for (int layer = slices.low / BLOCK_SIDE; layer * BLOCK_SIDE < slices.high; layer++) {
            const Box cells = occupied_cells(detail, (int)field, layer);
            pack_cells(transfer, field_array(&detail->fine, (int)field),
                       box_in_slices(transfer->grid, cells, slices));
        }
    }
}

void fetch_occupied_blocks(const Detail *detail, int reach) {
    Grid grid = detail->fine.grid;
    grid.periodic[slab_axis(&grid)] = detail->coarse->grid.periodic[slab_axis(&grid)];
    start_fetch(&grid, demand_round_slabs(&grid, reach), pack_occupied_blocks, detail);
    finish_fetches(&grid);
}

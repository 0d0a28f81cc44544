#include "engine/detail/transfers.h"

#include "engine/detail/fine_slabs.h"
#include "engine/detail/fine_solids.h"

#include <string.h>

/* Fine cells along x that are averaged at once: whole blocks, and whole cells at any factor. */
enum { MEAN_CHUNK = 3 * BLOCK_WIDTH };

/* ---- Averaging down ------------------------------------------------------------------------- */

static bool is_occupied(const Detail *detail, int field, Box cells) {
    const Box blocks = blocks_over(detail, cells);
    FOR_PLACES (block, blocks) {
        if (detail->blocks.occupied[block_index(&detail->blocks, block)] & FINE_BIT(field)) {
            return true;
        }
    }
    return false;
}

static void average_row(const Detail *detail, const void *args, int y, int z, int worker) {
    (void)worker;
    const int field = *(const int *)args;
    const Grid *grid = &detail->fine.grid;
    const int factor = detail->factor;
    const int width = detail->coarse_grid.cells[0];
    const float weight = 1 / (float)(factor * factor * (grid->dim == 3 ? factor : 1));
    float *mean = detail->spare[MEAN] + grid_index(&detail->coarse_grid, 0, y, z);
    float *magnitude = detail->spare[MAGNITUDE] + grid_index(&detail->coarse_grid, 0, y, z);
    Box cells = refined_box(detail, (Box){.low = {0, y, z}, .high = {width, y + 1, z + 1}});
    memset(mean, 0, sizeof(float) * (size_t)width);
    memset(magnitude, 0, sizeof(float) * (size_t)width);
    if (!is_occupied(detail, field, cells)) {
        return;
    }
    float sums[2][MEAN_CHUNK];
    RowTotalsArgs totals = {.sum = sums[0],
                            .magnitude = sums[1],
                            .first_row = field_array(&detail->fine, field) +
                                         grid_index(grid, 0, cells.low[1], cells.low[2]),
                            .stride = {1, grid->stride[1], grid->stride[2]},
                            .factor = factor};
    for (; cells.low[0] < grid->cells[0]; cells.low[0] += MEAN_CHUNK) {
        totals.from = cells.low[0];
        totals.to = cells.high[0] = MIN(totals.from + MEAN_CHUNK, grid->cells[0]);
        if (!is_occupied(detail, field, cells)) {
            continue;
        }
        detail->kernels->total_rows(&totals);
        for (int k = 0, x = totals.from / factor; k < totals.to - totals.from; x++) {
            float sum[2] = {0};
            for (const int end = k + factor; k < end; k++) {
                sum[0] += sums[0][k];
                sum[1] += sums[1][k];
            }
            mean[x] = weight * sum[0];
            magnitude[x] = weight * sum[1];
        }
    }
}

void average_down(const Detail *detail, int field) {
    run_row_jobs(detail, average_row, &field, own_cells(&detail->under_blocks));
    return_from_blocks(detail, detail->spare[MEAN]);
    return_from_blocks(detail, detail->spare[MAGNITUDE]);
}

void blur_twice(const Detail *detail, float *values) {
    const FilterArgs first = {.out = detail->spare[ADDED], .in = values};
    const FilterArgs second = {.out = values, .in = first.out};
    RUN_DETAIL(detail, blur, first, .reach = 1, .in = {.near = {first.in}},
               .out = {coarse_output(detail, first.out)});
    RUN_DETAIL(detail, blur, second, .reach = 1, .in = {.near = {second.in}});
}

/* ---- What is added -------------------------------------------------------------------------- */

static void add_in_row(const Detail *detail, const void *args, int y, int z, int worker) {
    (void)worker;
    const Addition *addition = args;
    const Grid *grid = &detail->coarse_grid;
    const ptrdiff_t row = grid_index(grid, 0, y, z);
    const float *values = field_array(detail->coarse, addition->field);
    const float even = addition->even_share;
    float *added = detail->spare[ADDED] + row;
    Extent extent = {.from = grid->cells[0]};
    memset(added, 0, sizeof(float) * (size_t)grid->cells[0]);
    for (int x = 0; x < grid->cells[0]; x++) {
        const float share = addition->share ? even + (1 - even) * addition->share[row + x] : even;
        if (share > 0) {
            added[x] = share * value_beside_solids(detail, values, (int[3]){x, y, z});
            if (added[x] != 0) {
                extent = (Extent){.from = MIN(extent.from, x), .to = x + 1};
            }
        }
    }
    detail->row_extents[grid_row(grid, y, z)] = extent;
}

const float *find_added(const Detail *detail, Addition addition) {
    const Grid *grid = &detail->coarse_grid;
    if (has_solids(detail->coarse)) { /* beside which it looks at the neighbours */
        domain_finish(detail->coarse);
        fetch_array(grid, demand_round_slabs(grid, 1), field_array(detail->coarse, addition.field));
    }
    run_coarse_rows(detail, add_in_row, &addition);
    fetch_added_for_blocks(detail, detail->spare[ADDED]);
    return detail->spare[ADDED];
}

const float *field_to_spread(const Detail *detail, int field) {
    if (has_solids(detail->coarse)) {
        return find_added(detail, (Addition){.field = field, .even_share = 1});
    }
    fetch_one_for_blocks(detail, field_array(detail->coarse, field));
    return field_array(detail->coarse, field);
}

/* The blocks of a row to which interpolation brings any of that. */
static Extent blocks_added_to(const Detail *detail, int y, int z) {
    const Box cells = block_cells(&detail->fine.grid, (int[3]){0, y, z});
    Box rows = coarse_cells_round(detail, &cells);
    Extent all = {.from = detail->coarse_grid.cells[0]};
    rows.high[0] = 1;
    FOR_PLACES (at, rows) {
        const Extent extent = detail->row_extents[grid_row(&detail->coarse_grid, at[1], at[2])];
        all = (Extent){.from = MIN(all.from, extent.from), .to = MAX(all.to, extent.to)};
    }
    if (all.to == 0) {
        return (Extent){0};
    }
    return (Extent){.from = MAX(all.from - 1, 0) * detail->factor / BLOCK_WIDTH,
                    .to = (all.to + 1) * detail->factor / BLOCK_WIDTH + 1};
}

/* ---- Correcting ----------------------------------------------------------------------------- */

static void correct_block_row(const Detail *detail, const void *args, int y, int z, int worker) {
    (void)worker;
    const Correction *correction = args;
    const Grid *grid = &detail->fine.grid;
    const unsigned bit = FINE_BIT(correction->field);
    const int first_index = block_index(&detail->blocks, (int[3]){0, y, z});
    const Extent added = correction->args.added ? blocks_added_to(detail, y, z) : (Extent){0};
    uint8_t *occupied = detail->blocks.occupied + first_index;
    uint8_t *next = detail->blocks.next + first_index;
    uint8_t *wanted = detail->blocks.wanted + first_index;
    const int count = detail->blocks.count[0];
    for (int x = 0; x < count; x++) {
        const bool is_left = correction->only_with && !(occupied[x] & correction->only_with);
        wanted[x] = (occupied[x] & bit && !is_left && !correction->args.is_floor) ||
                    (x >= added.from && x < added.to);
        next[x] = wanted[x] ? occupied[x] & (uint8_t)~bit : occupied[x];
    }
    CorrectionArgs own = correction->args;
    for (int layer = z * BLOCK_SIDE; layer < MIN((z + 1) * BLOCK_SIDE, grid->cells[2]); layer++) {
        for (int x = 0; x < count; x++) {
            if (wanted[x]) {
                const Box cells = block_cells(grid, (int[3]){x, y, z});
                const FineTile tile = tile_of(grid, &cells, 1, layer);
                own.added = x >= added.from && x < added.to ? correction->args.added : NULL;
                prefetch_next_layer(own.field, grid, &tile);
                next[x] |= (uint8_t)(detail->kernels->correct_tile(&own, &tile) ? bit : 0);
            }
        }
    }
    memcpy(occupied, next, (size_t)count);
}

void correct_fine_field(const Detail *detail, Correction correction) {
    correction.args.field = field_array(&detail->fine, correction.field);
    correction.args.from_coarse = detail->coarse_to_fine;
    correction.args.negligible = detail->negligible[FINE_SLOT(correction.field)];
    run_block_rows(detail, correct_block_row, &correction);
}

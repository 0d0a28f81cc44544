/* Eddies draw smoke out into threads, which the grid blurs into a haze round each billow. A ray
 * gathers all of the haze on its way, so in 3D that hides the billows' shapes. Here the faintest
 * smoke is thinned, at the rate at which the eddies stir it, and what it loses goes to the smoke
 * nearby. This is for the look, and models nothing. */
#include "engine/detail/billows.h"

#include "engine/detail/fine_slabs.h"
#include "engine/detail/transfers.h"

/* Smoke is haze if it is below this fraction of the mean within a few coarse cells. */
#define HAZE_FRACTION 0.7f

/* The faintest is thinned at this rate, for each coarse cell that the eddies move it. With much
 * more, the smoke breaks up into flakes. */
#define EROSION_PER_CELL 4.0f

static void erode_block_row(const Detail *detail, const void *args, int y, int z, int worker) {
    (void)worker;
    const ErosionArgs *erosion = args;
    const Grid *grid = &detail->fine.grid;
    for (int layer = z * BLOCK_SIDE; layer < MIN((z + 1) * BLOCK_SIDE, grid->cells[2]); layer++) {
        for (int block[3] = {0, y, z}; block[0] < detail->blocks.count[0]; block[0]++) {
            if (detail->blocks.occupied[block_index(&detail->blocks, block)] &
                FINE_BIT(FIELD_DENSITY)) {
                const Box cells = block_cells(grid, block);
                const FineTile tile = tile_of(grid, &cells, 1, layer);
                prefetch_next_layer(erosion->density, grid, &tile);
                detail->kernels->erode(erosion, &tile);
            }
        }
    }
}

/* From the blurred means before and after, in GAIN and SHARE, to the gain that restores the first.
 */
static void find_restoring_gain(const Detail *detail, const void *args, int y, int z, int worker) {
    (void)args;
    (void)worker;
    const ptrdiff_t row = grid_index(&detail->coarse_grid, 0, y, z);
    const float negligible = detail->negligible[FINE_SLOT(FIELD_DENSITY)];
    float *gain = detail->spare[GAIN] + row;
    const float *after = detail->spare[SHARE] + row;
    for (int x = 0; x < detail->coarse_grid.cells[0]; x++) {
        gain[x] = gain[x] > negligible ? (gain[x] - after[x]) / (after[x] + negligible) : 0;
    }
}

static void find_blurred_mean(const Detail *detail, float *mean) {
    average_down(detail, FIELD_DENSITY);
    blend_coarse(detail, mean, 1, detail->spare[MEAN], 0, NULL);
    blur_twice(detail, mean);
}

void sharpen_billows(const Detail *detail) {
    const Grid *coarse = &detail->coarse_grid;
    if (coarse->dim == 2 || detail->settings->detail_strength == 0 ||
        !(occupied_fields(detail) & FINE_BIT(FIELD_DENSITY))) {
        return;
    }
    const unsigned smoke =
        carried_in_use(detail) & fine_bits(FIELD_BIT(FIELD_DENSITY) | FIELD_BITS(FIELD_COLOR, 3));
    ErosionArgs args = {.density = field_array(&detail->fine, FIELD_DENSITY),
                        .from_coarse = detail->coarse_to_fine,
                        .mean = detail->spare[GAIN],
                        .amplitude = detail->amplitude,
                        .faint_fraction = HAZE_FRACTION,
                        .per_cell = EROSION_PER_CELL};
    for (int channel = 0; channel < 3 && smoke & FINE_BIT(FIELD_COLOR); channel++) {
        args.color[channel] = field_array(&detail->fine, FIELD_COLOR + channel);
    }
    find_blurred_mean(detail, detail->spare[GAIN]);
    fetch_one_for_blocks(detail, args.mean);
    run_block_rows(detail, erode_block_row, &args);
    find_blurred_mean(detail, detail->spare[SHARE]);
    run_coarse_rows(detail, find_restoring_gain, NULL);
    fetch_one_for_blocks(detail, detail->spare[GAIN]);
    FOR_FINE_FIELDS (field, smoke) {
        const CorrectionArgs restoring = {
            .gain = detail->spare[GAIN], .keep = 1, .ceiling = VALUE_LIMIT};
        correct_fine_field(detail, (Correction){.field = (int)field, .args = restoring});
    }
}

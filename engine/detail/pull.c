/* Left alone, the fine smoke would drift from the coarse, since their errors differ, and its total
 * would wander, since its advection does not conserve. So the fine field is averaged down, and its
 * error is blurred and fed back. The blur leaves the detail alone, and hides the coarse cells.
 * kernels/detail/pull.c has the form of the correction. */
#include "engine/detail/pull.h"

#include "engine/detail/fine_solids.h"
#include "engine/detail/fine_sweeps.h"

#include <math.h>
#include <string.h>

/* Fractions of a coarse field's peak. A fine value below the first becomes zero, so that blocks go
 * empty again. A coarse one below the second is mostly numerical diffusion, and is not added. */
#define NEGLIGIBLE_FRACTION 2e-5f
#define FAINT_FRACTION 0.01f

/* Whatever the peak, so that decay ends before the edge of underflow, where processors differ. */
#define TINY_FINE_VALUE 1e-12f

/* A fire's fuel dwindles everywhere alike, and so would never fall below its own peak. */
#define NEGLIGIBLE_BURNING_FUEL 1e-5f

/* The gain takes no value past these multiples of the coarse peak. A hot spot would glow, whereas
 * a thin wisp of smoke is rightly denser than the cells that it is smeared over. */
#define HIGHEST_INTENSIVE 1.1f
#define HIGHEST_AMOUNT 4.0f

/* The most by which a total is changed in one step, as a fraction. */
#define LARGEST_TOTAL_GAIN 0.5

/* Fine cells along x that are averaged at once: whole blocks, and whole cells at any factor. */
enum { MEAN_CHUNK = 3 * BLOCK_WIDTH };

/* The roles of the spare arrays. */
enum { MEAN, MAGNITUDE, GAIN, SHARE, ADDED };

void measure_coarse_fields(Detail *detail) {
    const bool burns = has_field(detail->coarse, FIELD_FLAME) && detail->settings->burn_rate > 0;
    FOR_FINE_FIELDS (field, fields_in_use(detail)) {
        const float *values = field_array(detail->coarse, (int)field);
        float peak = field_table[field].is_premultiplied ? detail->peak[FINE_SLOT(FIELD_DENSITY)]
                                                         : largest_coarse(detail, values);
        if (field_table[field].is_signed) {
            blend_coarse(detail, detail->spare[0], -1, values, 0, NULL);
            const float deepest = largest_coarse(detail, detail->spare[0]);
            peak = MAX(peak, deepest);
        }
        const float least =
            field == FIELD_FUEL && burns ? NEGLIGIBLE_BURNING_FUEL : TINY_FINE_VALUE;
        detail->peak[FINE_SLOT(field)] = peak;
        detail->negligible[FINE_SLOT(field)] = MAX(NEGLIGIBLE_FRACTION * peak, least);
    }
}

/* ---- Averaging down ------------------------------------------------------------------------- */

static bool is_occupied(const Detail *detail, int field, Box cells) {
    const Box blocks = blocks_over(detail, cells);
    FOR_BOX (block, blocks) {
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

/* ---- What is added -------------------------------------------------------------------------- */

/* added = (even_share + (1 - even_share) share) times the coarse field. */
typedef struct Addition {
    int field;
    const float *share; /* or NULL */
    float even_share;
} Addition;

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

/* It also finds the extent of each row that is not zero. */
static const float *find_added(const Detail *detail, Addition addition) {
    run_jobs(detail, add_in_row, &addition, detail->coarse_grid.cells[1],
             detail->coarse_grid.cells[2]);
    return detail->spare[ADDED];
}

const float *field_to_spread(const Detail *detail, int field) {
    return has_solids(detail->coarse)
               ? find_added(detail, (Addition){.field = field, .even_share = 1})
               : field_array(detail->coarse, field);
}

/* The blocks of a row to which interpolation brings any of that. */
static Extent blocks_added_to(const Detail *detail, int y, int z) {
    const Box cells = block_cells(&detail->fine.grid, (int[3]){0, y, z});
    Box rows = coarse_cells_round(detail, &cells);
    Extent all = {.from = detail->coarse_grid.cells[0]};
    rows.high[0] = 1;
    FOR_BOX (at, rows) {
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

typedef struct Correction {
    int field;
    unsigned only_with; /* if not 0, it leaves the blocks that have none of these fields */
    CorrectionArgs args;
} Correction;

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
        wanted[x] = (occupied[x] & bit && !is_left) || (x >= added.from && x < added.to);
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

static void correct(const Detail *detail, Correction correction) {
    correction.args.field = field_array(&detail->fine, correction.field);
    correction.args.from_coarse = detail->coarse_to_fine;
    correction.args.negligible = detail->negligible[FINE_SLOT(correction.field)];
    run_block_rows(detail, correct_block_row, &correction);
}

static void find_dilution(const Detail *detail, const void *args, int y, int z, int worker) {
    (void)args;
    (void)worker;
    const ptrdiff_t row = grid_index(&detail->coarse_grid, 0, y, z);
    for (ptrdiff_t i = row; i < row + detail->coarse_grid.cells[0]; i++) {
        detail->spare[GAIN][i] = 1 / (1 + detail->swelling[i]) - 1;
    }
}

void dilute_fine_fields(const Detail *detail) {
    const unsigned burning = FINE_BIT(FIELD_FUEL) | FINE_BIT(FIELD_FLAME);
    if (!(occupied_fields(detail) & burning)) {
        return;
    }
    run_jobs(detail, find_dilution, NULL, detail->coarse_grid.cells[1],
             detail->coarse_grid.cells[2]);
    FOR_FINE_FIELDS (field, fields_in_use(detail)) {
        if (field_table[field].is_carried && !field_table[field].is_intensive) {
            correct(detail, (Correction){.field = (int)field,
                                         .only_with = burning,
                                         .args = {.gain = detail->spare[GAIN], .keep = 1}});
        }
    }
}

void resample_fine_field(const Detail *detail, int field) {
    const float *added = find_added(detail, (Addition){.field = field, .even_share = 1});
    correct(detail, (Correction){.field = field, .args = {.added = added}});
}

/* Blurs an array twice into `out`, by way of `between`. `in` may be `out`, and needs its ghosts. */
static void blur_twice(const Detail *detail, float *out, const float *in, float *between) {
    const FilterArgs first = {.out = between, .in = in};
    const FilterArgs second = {.out = out, .in = between};
    RUN_DETAIL(detail, blur, first, .reach = 1, .out = {coarse_output(detail, between)});
    RUN_DETAIL(detail, blur, second, .reach = 1);
}

/* Leaves the gains and the shares in their arrays, and returns the gain that mends the total. */
static float plan_pull(const Detail *detail, int field, float weight) {
    float *const *spare = detail->spare;
    const float peak = detail->peak[FINE_SLOT(field)];
    const PullArgs args = {.coarse = field_array(detail->coarse, field),
                           .mean = spare[MEAN],
                           .magnitude = spare[MAGNITUDE],
                           .blurred_error = spare[GAIN],
                           .blurred_magnitude = spare[SHARE],
                           .gain = spare[GAIN],
                           .share = spare[SHARE],
                           .weight = weight,
                           .faint = field_table[field].is_carried ? FAINT_FRACTION * peak : peak,
                           .row_shortfalls = detail->rows[0],
                           .row_magnitudes = detail->rows[1]};
    run_jobs(detail, average_row, &field, detail->coarse_grid.cells[1],
             detail->coarse_grid.cells[2]);
    blend_coarse(detail, spare[GAIN], 1, args.coarse, -1, args.mean);
    blur_twice(detail, spare[GAIN], spare[GAIN], spare[ADDED]);
    blend_coarse(detail, spare[SHARE], 1, args.magnitude, 0, NULL);
    blur_twice(detail, spare[SHARE], spare[SHARE], spare[ADDED]);
    RUN_DETAIL(detail, plan_pull, args, .reach = 0);
    const double magnitude = sum_of_rows(detail, args.row_magnitudes);
    const double gain = magnitude > 0 ? sum_of_rows(detail, args.row_shortfalls) / magnitude : 0;
    return (float)CLAMP(gain, -LARGEST_TOTAL_GAIN, LARGEST_TOTAL_GAIN);
}

/* Diffusion that is too quick for the sweeps wears away all that the coarse field lacks. This is
 * the fraction that goes, at the rate of the shortest wave that the coarse grid holds. */
static float diffused_fraction(const Detail *detail, int field, float dt) {
    const float excess = MAX(fine_diffusion(detail, field, dt) - MOST_SWEPT_DIFFUSION, 0);
    return (float)(1 - exp_negative((double)excess * PI * PI / (detail->factor * detail->factor)));
}

void pull_fine_field(const Detail *detail, int field, float weight, float dt) {
    const float peak = detail->peak[FINE_SLOT(field)];
    if (peak < detail->negligible[FINE_SLOT(field)] &&
        !(occupied_fields(detail) & FINE_BIT(field))) {
        return;
    }
    const float diffused = diffused_fraction(detail, field, dt);
    const float highest = field_table[field].is_intensive ? HIGHEST_INTENSIVE : HIGHEST_AMOUNT;
    CorrectionArgs args = {.gain = detail->spare[GAIN],
                           .keep = 1 - diffused,
                           .extra_gain = plan_pull(detail, field, weight),
                           .ceiling = MIN(highest * peak, VALUE_LIMIT)};
    const FieldSet colors = field == FIELD_DENSITY ? FIELD_BITS(FIELD_COLOR, 3) : 0;
    FOR_FINE_FIELDS (each, fine_bits(FIELD_BIT(field) | colors) & fields_in_use(detail)) {
        args.added = find_added(
            detail,
            (Addition){.field = (int)each, .share = detail->spare[SHARE], .even_share = diffused});
        correct(detail, (Correction){.field = (int)each, .args = args});
    }
}

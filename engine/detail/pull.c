/* Left alone, the fine smoke would drift from the coarse, since their errors differ, and its total
 * would wander, since its advection does not conserve. So the fine field is averaged down, and its
 * error is blurred and fed back. The blur leaves the detail alone, and hides the coarse cells.
 * kernels/detail/pull.c has the form of the correction. */
#include "engine/detail/pull.h"

#include "engine/detail/fine_slabs.h"
#include "engine/detail/fine_solids.h"
#include "engine/detail/fine_sweeps.h"
#include "engine/detail/transfers.h"

#include <math.h>

/* Fractions of a coarse field's peak. A fine value below the first becomes zero, so that blocks go
 * empty again. A coarse one below the second is mostly numerical diffusion, and is not added. */
#define NEGLIGIBLE_FRACTION 2e-5f
#define FAINT_FRACTION 0.04f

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

void measure_coarse_fields(Detail *detail) {
    const bool pulls_flame = is_physical(detail->settings);
    const bool burns =
        has_field(detail->coarse, FIELD_FLAME) && (detail->settings->burn_rate > 0 || pulls_flame);
    FOR_FINE_FIELDS (field, pulls_flame ? fields_in_use(detail) : carried_in_use(detail)) {
        const float *values = field_array(detail->coarse, (int)field);
        float peak = detail->peak[FINE_SLOT(FIELD_DENSITY)];
        if (!field_table[field].is_premultiplied) {
            peak = field_table[field].is_signed
                       ? largest_magnitude(detail, values, detail->spare[0])
                       : largest_coarse(detail, values);
        }
        const float least =
            field == FIELD_FUEL && burns ? NEGLIGIBLE_BURNING_FUEL : TINY_FINE_VALUE;
        detail->peak[FINE_SLOT(field)] = peak;
        detail->negligible[FINE_SLOT(field)] = MAX(NEGLIGIBLE_FRACTION * peak, least);
    }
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
    run_coarse_rows(detail, find_dilution, NULL);
    fetch_one_for_blocks(detail, detail->spare[GAIN]);
    FOR_FINE_FIELDS (field, carried_in_use(detail)) {
        if (!field_table[field].is_intensive) {
            correct_fine_field(detail,
                               (Correction){.field = (int)field,
                                            .only_with = burning,
                                            .args = {.gain = detail->spare[GAIN], .keep = 1}});
        }
    }
}

void refill_beside_moving_solids(const Detail *detail) {
    const Domain *coarse = detail->coarse;
    if (!any_obstacle_moved(detail->objects)) {
        return;
    }
    const float *distance = field_array(coarse, FIELD_SOLID_DISTANCE);
    float *share = detail->spare[SHARE];
    RUN_COARSE(detail, coarse->runtime->kernels->fill, "fill", (FillArgs){.out = share},
               .reach = 0);
    domain_finish(coarse);
    FOR_OBJECTS (object, detail->objects) {
        if (is_obstacle(object) && object->moved) {
            const Box near = shape_box(&object->placed, coarse->grid.dim, CLEAR_OF_SOLIDS);
            const Box cells = own_part(&coarse->grid, cells_in(coarse, near));
            FOR_PLACES (at, cells) {
                const ptrdiff_t i = grid_index(&coarse->grid, at[0], at[1], at[2]);
                share[i] = distance[i] < CLEAR_OF_SOLIDS ? 1 : 0;
            }
        }
    }
    FOR_FINE_FIELDS (field, carried_in_use(detail)) {
        const float *least = find_added(detail, (Addition){.field = (int)field, .share = share});
        correct_fine_field(detail,
                           (Correction){.field = (int)field,
                                        .args = {.added = least, .is_floor = true, .keep = 1}});
    }
}

void resample_fine_field(const Detail *detail, int field) {
    const float *added = find_added(detail, (Addition){.field = field, .even_share = 1});
    correct_fine_field(detail, (Correction){.field = field, .args = {.added = added}});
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
                           .faint = FAINT_FRACTION * peak,
                           .row_shortfalls = detail->rows[0],
                           .row_magnitudes = detail->rows[1]};
    average_down(detail, field);
    blend_coarse(detail, spare[GAIN], 1, args.coarse, -1, args.mean);
    blur_twice(detail, spare[GAIN]);
    blend_coarse(detail, spare[SHARE], 1, args.magnitude, 0, NULL);
    blur_twice(detail, spare[SHARE]);
    RUN_DETAIL(detail, plan_pull, args, .reach = 0);
    fetch_one_for_blocks(detail, args.gain);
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
        correct_fine_field(detail, (Correction){.field = (int)each, .args = args});
    }
}

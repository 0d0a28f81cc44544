/* The eddies are a fixed pattern, looked up at coordinates that the coarse flow carries (Neyret,
 * 2003). The flow stretches those, so there are two sets. Each is renewed when it has no weight,
 * and the squares of their weights add up to 1, so the eddies' energy does not pulse. They age with
 * the flow's strain, and not with time, so they live equally long at any speed and frame rate.
 *
 * The coordinates and the amplitude go through the same three sweeps as the smoke. So each parcel
 * of air takes all three components of its eddy from one place in the pattern, however far the
 * sweeps between have moved it. */
#include "engine/detail/fine_flow.h"

#include "engine/detail/eddy_tile.h"
#include "engine/detail/fine_sweeps.h"

#include <float.h>
#include <math.h>

/* The eddies' speed over the square root of the finest band's measure, at a strength of 1. It is a
 * matter of taste: with twice this, billows fray into fuzz. A 2D picture shows every fold, and a 3D
 * one only those that are deep enough to cast a shadow. */
#define EDDY_GAIN_2D 3.0f
#define EDDY_GAIN_3D 8.0f

/* Coarse cells. The amplitude levels off at this times the flow's mean strain, so that the few
 * fiercest places are not stirred into fog while the rest get too little. */
#define AMPLITUDE_PER_STRAIN 0.85f

/* Coarse cells. However long the step, it also levels off at this. With much more, one step would
 * fold the smallest eddies over. */
#define LARGEST_AMPLITUDE 0.7f

/* Smoke, heat or fuel at this fraction of its peak counts in full towards the mean strain. */
#define VISIBLE_FRACTION 0.05f

/* The strain in a set's life. A longer one draws the eddies out into streaks, and in a shorter one
 * they have no time to roll the smoke up, and only blur it. */
#define STRAIN_PER_LIFE 6.0f

/* However long the step, a set lasts for several. */
#define LARGEST_PHASE_STEP 0.25f

/* Fine cells. No grid is longer, and it fits in an int. */
#define LONGEST_REACH 0x1p22f

/* Nodes beyond a sample's place that it depends on, with diffusion. */
enum { SAMPLE_REACH = 2 };

void record_travel(const Detail *detail, float dt) {
    const Domain *coarse = detail->coarse;
    TravelArgs args = {.dt_over_h = dt / coarse->cell_size,
                       .is_first = detail->backlog.substeps == 0,
                       .solids = domain_solids(coarse)};
    for (int axis = 0; axis < coarse->grid.dim; axis++) {
        args.travel[axis] = detail->travel[axis];
        args.velocity[axis] = field_array(coarse, FIELD_VELOCITY + axis);
    }
    RUN_DETAIL(detail, add_travel, args, .reach = 1, .row_distance = coarse->row_distance,
               .cut_distance = CUT_DISTANCE,
               .out = {coarse_output(detail, args.travel[0]), coarse_output(detail, args.travel[1]),
                       coarse_output(detail, args.travel[2])});
}

/* The roles of the spare arrays, after those for the band's components. */
enum { EDDYING = 3, SHEARING };

/* Measures the eddies, and returns the strain. */
static float measure_turbulence(const Detail *detail) {
    EddyMeasureArgs measure = {.eddying = detail->spare[EDDYING],
                               .shearing = detail->spare[SHEARING],
                               .row_weights = detail->rows[0],
                               .row_strains = detail->rows[1]};
    for (int axis = 0; axis < detail->coarse_grid.dim; axis++) {
        const FilterArgs band = {.out = detail->spare[axis], .in = detail->travel[axis]};
        RUN_DETAIL(detail, finest_band, band, .reach = 1, .out = {coarse_output(detail, band.out)});
        measure.band[axis] = band.out;
        measure.travel[axis] = band.in;
    }
    FOR_FINE_FIELDS (field, carried_in_use(detail)) {
        const float peak = detail->peak[FINE_SLOT(field)];
        if (!field_table[field].is_premultiplied && peak > detail->negligible[FINE_SLOT(field)]) {
            measure.visible[measure.visible_count] = field_array(detail->coarse, (int)field);
            measure.visible_scale[measure.visible_count++] = 1 / (VISIBLE_FRACTION * peak);
        }
    }
    RUN_DETAIL(
        detail, measure_eddies, measure, .reach = 1,
        .out = {coarse_output(detail, measure.eddying), coarse_output(detail, measure.shearing)});
    const double weight = sum_of_rows(detail, measure.row_weights);
    return weight > 0 ? (float)(sum_of_rows(detail, measure.row_strains) / weight) : 0;
}

/* Returns the furthest that the eddies can move the air, in coarse cells. */
static float find_amplitude(const Detail *detail, float strain) {
    const float strength = detail->settings->detail_strength;
    const AmplitudeArgs args = {
        .amplitude = detail->amplitude,
        .eddying = detail->spare[EDDYING],
        .shearing = detail->spare[SHEARING],
        .solid_distance = field_array(detail->coarse, FIELD_SOLID_DISTANCE),
        .strength = strength * (detail->coarse_grid.dim == 3 ? EDDY_GAIN_3D : EDDY_GAIN_2D),
        .largest = CLAMP(AMPLITUDE_PER_STRAIN * strength * strain, FLT_EPSILON, LARGEST_AMPLITUDE)};
    RUN_DETAIL(detail, eddy_amplitude, args, .reach = 1,
               .out = {coarse_output(detail, args.amplitude)});
    return EDDY_PEAK * args.largest;
}

static double set_age(double phase, int set) {
    return phase + (double)set / NOISE_SETS;
}

/* Renews the sets whose lives end. The offsets' ghosts are not saved, so it fills those too. */
static void age_noise(Detail *detail, float strain) {
    const double before = detail->phase;
    detail->phase += (double)MIN(strain / STRAIN_PER_LIFE, LARGEST_PHASE_STEP);
    for (int set = 0; set < NOISE_SETS; set++) {
        const bool is_renewed = floor(set_age(detail->phase, set)) > floor(set_age(before, set));
        for (int axis = 0; axis < detail->coarse_grid.dim; axis++) {
            const FillArgs args = {.out = detail->offset[set][axis]};
            Kernel *fill = is_renewed ? detail->coarse->runtime->kernels->fill : NULL;
            if (fill || detail->coarse->grid.periodic[0] ||
                grid_wraps_rows(&detail->coarse->grid)) {
                RUN_COARSE(detail, fill, "fill", args, .out = {coarse_output(detail, args.out)});
            }
        }
    }
}

/* The stage reads from any distance, so it runs alone. */
static void carry_array(Detail *detail, float **array, const float *shift, int axis,
                        float shift_weight) {
    const CarryArgs args = {.out = detail->spare[1],
                            .in = *array,
                            .shift = shift,
                            .shift_weight = shift_weight,
                            .axis = axis,
                            .cells = detail->coarse_grid.cells[axis],
                            .periodic = detail->coarse->grid.periodic[axis]};
    RUN_DETAIL(detail, carry, args, .out = {coarse_output(detail, args.out)});
    domain_finish(detail->coarse);
    detail->spare[1] = *array;
    *array = args.out;
}

/* Finds a sweep's coarse shifts, and carries the eddies by them. Returns the longest. */
static float sweep_eddies(Detail *detail, float *shift, int axis) {
    SplitTraceArgs args = {.shift = shift,
                           .solid_distance = field_array(detail->coarse, FIELD_SOLID_DISTANCE),
                           .axis = axis,
                           .row_longest = detail->rows[0]};
    for (int k = 0; k < 3; k++) {
        args.travel[k] = detail->travel[k];
        args.cells[k] = detail->coarse_grid.cells[k];
    }
    domain_finish(detail->coarse);
    RUN_DETAIL(detail, trace_split, args, .reach = 0);
    const float longest = largest_of_rows(detail, args.row_longest);
    carry_array(detail, &detail->amplitude, shift, axis, 0);
    for (int set = 0; set < NOISE_SETS; set++) {
        for (int k = 0; k < detail->coarse_grid.dim; k++) {
            carry_array(detail, &detail->offset[set][k], shift, axis, k == axis ? 1 : 0);
        }
    }
    return longest;
}

/* ---- The blocks that smoke can reach -------------------------------------------------------- */

typedef struct Reach {
    const float *shift;
    int axis;
    int cells; /* the furthest that any sample depends on */
    unsigned carried;
    unsigned entering[2]; /* the fields that the air brings through each side */
} Reach;

static int whole_cells(float cells) {
    return (int)floorf(CLAMP(cells, -LONGEST_REACH, LONGEST_REACH));
}

/* The fields that are occupied from one cell to another, inclusive, on a block's lines. */
static unsigned fields_between(const Detail *detail, const Reach *reach, const int block[3],
                               int first, int last) {
    const int axis = reach->axis;
    const int cells = detail->fine.grid.cells[axis];
    const bool is_periodic = detail->coarse->grid.periodic[axis];
    unsigned fields =
        (first < 0 ? reach->entering[0] : 0) | (last >= cells ? reach->entering[1] : 0);
    if (is_periodic) {
        const int length = MIN(last - first, cells - 1);
        first = (first % cells + cells) % cells;
        last = first + length;
    } else {
        first = CLAMP(first, 0, cells - 1);
        last = CLAMP(last, 0, cells - 1);
    }
    int other[3] = {block[0], block[1], block[2]};
    for (; last >= 0; first = 0, last -= cells) { /* twice, if it wraps round */
        const int last_block = MIN(last, cells - 1) / block_length(axis);
        for (other[axis] = first / block_length(axis); other[axis] <= last_block; other[axis]++) {
            fields |= detail->blocks.occupied[block_index(&detail->blocks, other)];
        }
    }
    return fields & reach->carried;
}

/* The same for the cells that a block's own samples can depend on. */
static unsigned fields_upstream(const Detail *detail, const Reach *reach, const int block[3],
                                const Box *cells) {
    const Box coarse = coarse_cells_round(detail, cells);
    float least = INFINITY;
    float most = -INFINITY;
    for (int z = coarse.low[2]; z < coarse.high[2]; z++) {
        for (int y = coarse.low[1]; y < coarse.high[1]; y++) {
            const ptrdiff_t row = grid_index(&detail->coarse_grid, 0, y, z);
            for (ptrdiff_t i = row + coarse.low[0]; i < row + coarse.high[0]; i++) {
                const float eddy = EDDY_PEAK * detail->amplitude[i];
                least = MIN(least, reach->shift[i] - eddy);
                most = MAX(most, reach->shift[i] + eddy);
            }
        }
    }
    if (has_solids(detail->coarse)) { /* which can shorten a shift to nothing */
        least = MIN(least, 0);
        most = MAX(most, 0);
    }
    const float factor = (float)detail->factor;
    return fields_between(detail, reach, block,
                          cells->low[reach->axis] + whole_cells(factor * least) - SAMPLE_REACH,
                          cells->high[reach->axis] + whole_cells(factor * most) + SAMPLE_REACH);
}

static void want_block_row(const Detail *detail, const void *args, int y, int z, int worker) {
    (void)worker;
    const Reach *reach = args;
    for (int block[3] = {0, y, z}; block[0] < detail->blocks.count[0]; block[0]++) {
        const int index = block_index(&detail->blocks, block);
        const Box cells = block_cells(&detail->fine.grid, block);
        unsigned wanted = detail->blocks.occupied[index] & reach->carried;
        if (wanted != reach->carried &&
            fields_between(detail, reach, block, cells.low[reach->axis] - reach->cells,
                           cells.high[reach->axis] + reach->cells) &
                ~wanted) {
            wanted |= fields_upstream(detail, reach, block, &cells);
        }
        detail->blocks.wanted[index] = (uint8_t)wanted;
    }
}

static void want_reachable_blocks(const Detail *detail, const float *shift, int axis, int cells) {
    Reach reach = {.shift = shift, .axis = axis, .cells = cells, .carried = carried_in_use(detail)};
    for (int up = 0; up < 2; up++) {
        const int side = 2 * axis + up;
        FOR_FINE_FIELDS (field, air_enters(detail, side) ? reach.carried : 0) {
            reach.entering[up] |=
                entering_value(detail, side, (int)field) != 0 ? FINE_BIT(field) : 0;
        }
    }
    run_block_rows(detail, want_block_row, &reach);
}

/* ---- The shifts on the motion grid ---------------------------------------------------------- */

/* The fine blocks along an axis that interpolate from a range of the motion grid's nodes. */
static Extent blocks_reading(const Detail *detail, int axis, int first_node, int last_node) {
    const int last_cell = detail->fine.grid.cells[axis] - 1;
    const int first = (2 * first_node - 1) * detail->factor / (2 * MOTION_FACTOR);
    const int last = ((2 * last_node + 3) * detail->factor - MOTION_FACTOR) / (2 * MOTION_FACTOR);
    return (Extent){.from = MAX(first, 0) / block_length(axis),
                    .to = MIN(last, last_cell) / block_length(axis) + 1};
}

static bool any_is_wanted(const Blocks *blocks, const Box *box) {
    FOR_PLACES (block, *box) {
        if (blocks->wanted[block_index(blocks, block)]) {
            return true;
        }
    }
    return false;
}

static void find_motion_of_row(const Detail *detail, const void *args, int y, int z, int worker) {
    (void)worker;
    const Grid *grid = &detail->motion_grid;
    for (int block[3] = {0, y, z}; block[0] < blocks_along(grid, 0); block[0]++) {
        const Box nodes = block_cells(grid, block);
        Box readers;
        for (int axis = 0; axis < 3; axis++) {
            const Extent extent =
                blocks_reading(detail, axis, nodes.low[axis], nodes.high[axis] - 1);
            readers.low[axis] = extent.from;
            readers.high[axis] = extent.to;
        }
        if (!any_is_wanted(&detail->blocks, &readers)) {
            continue;
        }
        for (int layer = nodes.low[2]; layer < nodes.high[2]; layer++) {
            const Extent extent = blocks_reading(detail, 2, layer, layer);
            readers.low[2] = extent.from;
            readers.high[2] = extent.to;
            if (any_is_wanted(&detail->blocks, &readers)) {
                const FineTile tile = tile_of(grid, &nodes, 1, layer);
                detail->kernels->find_motion(args, &tile);
            }
        }
    }
}

/* A periodic axis holds a whole number of tiles, unless that would squeeze them too much. */
static float texels_per_cell(const Detail *detail, int axis) {
    const float cells = (float)detail->coarse_grid.cells[axis];
    const float tiles = floorf(cells * TEXELS_PER_CELL / EDDY_TEXELS + 0.25f);
    return detail->coarse->grid.periodic[axis] && tiles > 0 ? tiles * EDDY_TEXELS / cells
                                                            : TEXELS_PER_CELL;
}

/* Each life of each set starts at a random place in the tile. */
static void place_noise(const Detail *detail, int set, MotionArgs *args) {
    const double age = set_age(detail->phase, set);
    const uint64_t life = (uint64_t)age * NOISE_SETS + (uint64_t)set;
    const uint64_t salt = mix_bits(mix_bits((uint64_t)detail->settings->detail_seed + 1) + life);
    double sine = 0;
    double cosine = 0;
    sine_and_cosine(180 * (age - floor(age)), &sine, &cosine);
    args->weight[set] = (float)sine;
    for (int axis = 0; axis < detail->coarse_grid.dim; axis++) {
        const double start = (double)(uint16_t)(salt >> 16 * axis) * (EDDY_TEXELS / 0x1p16);
        const double corner =
            detail->coarse_grid.offset[axis] * (double)args->texels_per_cell[axis];
        args->origin[set][axis] = (float)fmod(start + corner, EDDY_TEXELS);
        args->offset[set][axis] = detail->offset[set][axis];
    }
}

static void find_motion(const Detail *detail, const float *shift, int axis) {
    const Grid *grid = &detail->motion_grid;
    MotionArgs args = {.out = detail->motion,
                       .from_coarse = detail->coarse_to_motion,
                       .shift = shift,
                       .amplitude = detail->amplitude,
                       .eddies = detail->eddies + eddy_tile_length(grid->dim) * (size_t)axis,
                       .factor = (float)detail->factor};
    for (int k = 0; k < grid->dim; k++) {
        args.texels_per_cell[k] = texels_per_cell(detail, k);
    }
    for (int set = 0; set < NOISE_SETS; set++) {
        place_noise(detail, set, &args);
    }
    run_jobs(detail, find_motion_of_row, &args, blocks_along(grid, 1), blocks_along(grid, 2));
}

float advect_fine_fields(Detail *detail, float dt) {
    const float strain = measure_turbulence(detail);
    const float longest_eddy = find_amplitude(detail, strain);
    float *shift = detail->spare[0];
    age_noise(detail, strain);
    for (int axis = 0; axis < detail->coarse_grid.dim; axis++) {
        const float longest = sweep_eddies(detail, shift, axis) + longest_eddy;
        const int reach = whole_cells((float)detail->factor * longest) + 1 + SAMPLE_REACH;
        want_reachable_blocks(detail, shift, axis, reach);
        find_motion(detail, shift, axis);
        sweep_fine_fields(detail, axis, reach, dt);
    }
    return strain;
}

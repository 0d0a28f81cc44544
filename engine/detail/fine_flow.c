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
#include "engine/detail/fine_slabs.h"
#include "engine/detail/fine_sweeps.h"
#include "engine/detail/reach.h"
#include "engine/detail/turbulence.h"

#include <math.h>

/* The strain in a set's life. A longer one draws the eddies out into streaks, and in a shorter one
 * they have no time to roll the smoke up, and only blur it. */
#define STRAIN_PER_LIFE 6.0f

/* Eddies whose amplitude is below this fraction of the longest move are left out. */
#define WEAKEST_EDDY 2e-3f

/* However long the step, a set lasts for several. */
#define LARGEST_PHASE_STEP 0.25f

/* The roles of the spare arrays. */
enum { SHIFT, FIRST_CARRIED };
_Static_assert(FIRST_CARRIED + MAX_CARRIED <= SPARE_ARRAYS, "a whole set is carried at once");

void record_travel(const Detail *detail, float dt) {
    const Domain *coarse = detail->coarse;
    TravelArgs args = {.dt_over_h = dt / coarse->cell_size,
                       .is_first = detail->backlog.substeps == 0,
                       .solids = domain_solids(coarse)};
    for (int axis = 0; axis < coarse->grid.dim; axis++) {
        args.travel[axis] = detail->travel[axis];
        args.velocity[axis] = field_array(coarse, FIELD_VELOCITY + axis);
    }
    RUN_DETAIL(detail, add_travel, args, .reach = 1,
               .in = {.near = {args.velocity[slab_axis(&coarse->grid)]}},
               .row_distance = coarse->row_distance, .cut_distance = CUT_DISTANCE,
               .out = {coarse_output(detail, args.travel[0]), coarse_output(detail, args.travel[1]),
                       coarse_output(detail, args.travel[2])});
}

static double set_age(double phase, int set) {
    return phase + (double)set / NOISE_SETS;
}

/* Renews the sets whose lives end. */
static void age_noise(Detail *detail, float strain) {
    const double before = detail->phase;
    detail->phase += (double)MIN(strain / STRAIN_PER_LIFE, LARGEST_PHASE_STEP);
    for (int set = 0; set < NOISE_SETS; set++) {
        const bool is_renewed = floor(set_age(detail->phase, set)) > floor(set_age(before, set));
        for (int axis = 0; axis < detail->coarse_grid.dim && is_renewed; axis++) {
            const FillArgs args = {.out = detail->offset[set][axis]};
            RUN_COARSE(detail, detail->coarse->runtime->kernels->fill, "fill", args, .reach = 0);
        }
    }
}

/* The slices that linear interpolation reads at a distance, which rounding may lengthen. */
static int slices_within(const Grid *grid, float distance) {
    return (int)MIN(distance + 0.5f, (float)slice_count(grid)) + 1;
}

/* Carries a set's offsets, and with the first set the amplitude, into spare arrays that then take
 * their places. The stage reads from any distance, so it runs alone. */
static void carry_set(Detail *detail, int set, const float *shift, int axis, float longest) {
    const Grid *grid = &detail->coarse->grid;
    const int dim = detail->coarse_grid.dim;
    const bool is_periodic = detail->coarse->grid.periodic[axis];
    float **arrays[MAX_CARRIED];
    const int count = set == 0 ? dim + 1 : dim;
    CarryArgs args = {.count = count,
                      .shift = shift,
                      .axis = axis,
                      .cells = detail->coarse_grid.cells[axis],
                      .periodic = is_periodic};
    args.shift_weight[axis] = 1;
    for (int k = 0; k < count; k++) {
        arrays[k] = k < dim ? &detail->offset[set][k] : &detail->amplitude;
        args.in[k] = *arrays[k];
        args.out[k] = detail->spare[FIRST_CARRIED + k];
        if (is_periodic) {
            RUN_COARSE(detail, NULL, "halo", args, .out = {coarse_output(detail, *arrays[k])});
        }
    }
    domain_finish(detail->coarse);
    for (int k = 0; k < count && axis == slab_axis(grid); k++) {
        start_fetch(grid, demand_round_slabs(grid, slices_within(grid, longest)), pack_array,
                    args.in[k]);
    }
    finish_fetches(grid);
    RUN_DETAIL(detail, carry, args, .reach = 0);
    domain_finish(detail->coarse);
    for (int k = 0; k < count; k++) {
        detail->spare[FIRST_CARRIED + k] = *arrays[k];
        *arrays[k] = args.out[k];
    }
}

/* The traces read the travel at the middles of their paths. */
static void fetch_travel(const Detail *detail) {
    const Grid *grid = &detail->coarse_grid;
    if (!is_cut_into_slabs(grid)) {
        return;
    }
    const float *across = detail->travel[slab_axis(grid)];
    const float longest = largest_magnitude(detail, across, detail->spare[SHIFT]);
    const Demand demand = demand_round_slabs(grid, slices_within(grid, longest / 2));
    for (int axis = 0; axis < grid->dim; axis++) {
        start_fetch(grid, demand, pack_array, detail->travel[axis]);
    }
    finish_fetches(grid);
}

/* Brings a sweep's shifts and its eddies to the ranks whose blocks they move. */
static void fetch_flow_for_blocks(const Detail *detail, const float *shift) {
    const float *arrays[2 + 3 * NOISE_SETS] = {shift, detail->amplitude};
    int count = 2;
    for (int set = 0; set < NOISE_SETS; set++) {
        for (int axis = 0; axis < detail->coarse_grid.dim; axis++) {
            arrays[count++] = detail->offset[set][axis];
        }
    }
    fetch_for_blocks(detail, arrays, count);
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
    for (int set = 0; set < NOISE_SETS; set++) {
        carry_set(detail, set, shift, axis, longest);
    }
    fetch_flow_for_blocks(detail, shift);
    return longest;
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

/* The motion grid's blocks that this process's fine ones interpolate from. */
static Box motion_blocks_read(const Detail *detail) {
    const Grid *grid = &detail->motion_grid;
    const Box own = own_cells(grid);
    return box_is_empty(own) ? own : blocks_holding(grid, box_grown(own, grid->dim, 1));
}

static void find_motion(const Detail *detail, const float *shift, int axis, float longest_eddy) {
    const Grid *grid = &detail->motion_grid;
    MotionArgs args = {.out = detail->motion,
                       .from_coarse = detail->coarse_to_motion,
                       .shift = shift,
                       .amplitude = detail->amplitude,
                       .weakest = WEAKEST_EDDY * longest_eddy,
                       .eddies = detail->eddies + eddy_tile_length(grid->dim) * (size_t)axis,
                       .factor = (float)detail->factor};
    for (int k = 0; k < grid->dim; k++) {
        args.texels_per_cell[k] = texels_per_cell(detail, k);
    }
    for (int set = 0; set < NOISE_SETS; set++) {
        place_noise(detail, set, &args);
    }
    run_row_jobs(detail, find_motion_of_row, &args, motion_blocks_read(detail));
}

float advect_fine_fields(Detail *detail, float dt) {
    const float strain = measure_turbulence(detail);
    const float longest_eddy = find_amplitude(detail, strain, dt);
    float *shift = detail->spare[SHIFT];
    age_noise(detail, strain);
    fetch_travel(detail);
    for (int axis = 0; axis < detail->coarse_grid.dim; axis++) {
        const float longest = sweep_eddies(detail, shift, axis) + longest_eddy;
        const int reach = want_reachable_blocks(detail, shift, axis, longest);
        find_motion(detail, shift, axis, longest_eddy);
        sweep_fine_fields(detail, axis, reach, dt);
    }
    return strain;
}

/* The kernels of detail, against plain double-precision references. */
#include "engine/detail/eddy_tile.h"
#include "tests/engine/detailed.h"
#include "tests/kernels/fixture.h"

enum { IN, OUT, SHIFT, TRAVEL };

KERNEL_TEST(the_blur_is_binomial_and_the_band_is_what_it_removes) {
    for (int removes = 0; removes < 2 && !f->cut; removes++) {
        const FilterArgs args = {.out = f->now[OUT], .in = f->now[IN]};
        run_kernel(f, removes ? f->kernels->detail->finest_band : f->kernels->detail->blur, &args);
        const Box round = box_grown((Box){.high = {1, 1, 1}}, f->dim, 1);
        EACH_CELL (f, at, i) {
            double mean = 0;
            FOR_PLACES (step, round) {
                const int halvings = f->dim + abs(step[0]) + abs(step[1]) + abs(step[2]);
                mean += ldexp(f->old[IN][i + grid_index(f->grid, step[0], step[1], step[2])],
                              -halvings);
            }
            EXPECT(f, OUT, i, removes ? f->old[IN][i] - mean : mean, 1e-6);
        }
    }
}

/* Linear interpolation at a place counted in nodes, which stops at the first and the last. */
static double interpolate(const Grid *grid, const float *values, const double place[3]) {
    double sum = 0;
    for (int corner = 0; corner < 1 << grid->dim; corner++) {
        double weight = 1;
        ptrdiff_t index = 0;
        for (int axis = 0; axis < 3; axis++) {
            const int last = grid->cells[axis] - 1;
            const double inside = CLAMP(place[axis], 0, last);
            const int up = corner >> axis & 1;
            weight *= up ? inside - floor(inside) : 1 - (inside - floor(inside));
            index += MIN((int)inside + up, last) * grid->stride[axis];
        }
        sum += weight * values[index];
    }
    return sum;
}

KERNEL_TEST(a_sweep_takes_its_shift_from_the_middle_of_the_path_and_carries_by_it) {
    const int axis = (f->width + f->cut) % f->dim;
    const SplitTraceArgs trace = {.shift = f->now[SHIFT],
                                  .travel = COMPONENTS(f, TRAVEL),
                                  .axis = axis,
                                  .cells = {f->width, ROWS, f->grid->cells[2]},
                                  .row_longest = f->row_results};
    const CarryArgs carry = {.count = 1,
                             .out = {f->now[OUT]},
                             .in = {f->now[IN]},
                             .shift_weight = {0.5f},
                             .shift = f->now[SHIFT],
                             .axis = axis,
                             .cells = f->grid->cells[axis]};
    run_kernel(f, f->kernels->detail->trace_split, &trace);
    run_kernel(f, f->kernels->detail->carry, &carry);
    EACH_CELL (f, at, i) {
        double middle[3] = {0}, start[3] = {at[0], at[1], at[2]};
        for (int k = 0; k < f->dim; k++) {
            middle[k] = at[k] + (k <= axis ? -0.5 : 0.5) * f->old[TRAVEL + k][i];
        }
        const double shift = -interpolate(f->grid, f->old[TRAVEL + axis], middle);
        start[axis] += shift;
        EXPECT(f, SHIFT, i, shift, 2e-5);
        EXPECT(f, OUT, i, interpolate(f->grid, f->old[IN], start) + 0.5 * shift, 1e-4);
    }
}

/* ---- Tiles ---------------------------------------------------------------------------------- */

static void randomize(float *values, const Grid *grid, uint64_t *seed, float low, float high) {
    const Box cells = grid_box(grid);
    FOR_PLACES (at, cells) {
        values[grid_index(grid, at[0], at[1], at[2])] = uniform(seed, low, high);
    }
}

/* Interpolates a coarser grid's array at a cell of a finer one. */
static double upsampled(const Grid *from, const float *values, const Grid *to, const int at[3]) {
    double place[3];
    for (int axis = 0; axis < 3; axis++) {
        place[axis] = (at[axis] + 0.5) * from->cells[axis] / to->cells[axis] - 0.5;
    }
    return interpolate(from, values, place);
}

static ptrdiff_t index_in(const Grid *grid, const int at[3]) {
    return grid_index(grid, at[0], at[1], at[2]);
}

/* The first layer of the second block along x, which the grid cuts short. */
static Box tile_cells(const Grid *grid) {
    Box cells = block_cells(grid, (int[3]){1, 0, 0});
    cells.high[2] = 1;
    return cells;
}

static float *fine_density(const Detail *detail) {
    return state_slot(&detail->fine.state, detail->fine.state.slot[FIELD_DENSITY]);
}

static void check_correction(const Detail *detail, uint64_t *seed) {
    const Grid *fine = &detail->fine.grid, *coarse = &detail->coarse_grid;
    const Box cells = tile_cells(fine);
    const FineTile tile = tile_of(fine, &cells, 1, 0);
    const CorrectionArgs args = {.field = fine_density(detail),
                                 .from_coarse = detail->coarse_to_fine,
                                 .gain = detail->spare[0],
                                 .added = detail->spare[1],
                                 .keep = 0.75f,
                                 .extra_gain = 0.1f,
                                 .ceiling = 2.5f};
    randomize(detail->spare[0], coarse, seed, -1, 1);
    randomize(detail->spare[1], coarse, seed, -1, 1);
    FOR_PLACES (at, cells) {
        args.field[index_in(fine, at)] = -2;
    }
    assert_true(detail->kernels->correct_tile(&args, &tile));
    FOR_PLACES (at, cells) {
        const double scaled = -2 + 2 * (upsampled(coarse, args.gain, fine, at) + 0.1);
        NEAR(args.field[index_in(fine, at)],
             0.75 * MAX(scaled, -2.5) + upsampled(coarse, args.added, fine, at), 1e-5);
    }
    assert_true(args.field[cells.high[0]] == 0);
}

/* The noise is a tile whose value is its texel's number along x. */
static void check_motion(const Detail *detail, uint64_t *seed) {
    const Grid *grid = &detail->motion_grid, *coarse = &detail->coarse_grid;
    const Box cells = block_cells(grid, (int[3]){0, 0, 0});
    const FineTile tile = tile_of(grid, &cells, 1, cells.high[2] - 1);
    MotionArgs args = {.out = detail->motion,
                       .from_coarse = detail->coarse_to_motion,
                       .shift = detail->spare[0],
                       .amplitude = detail->amplitude,
                       .eddies = detail->eddies,
                       .weight = {0.01f, 0.02f},
                       .origin = {{10, 60, -3}, {20, 1, 2}},
                       .texels_per_cell = {3, 3, 3},
                       .factor = 2};
    for (size_t k = 0; k < eddy_tile_length(grid->dim); k++) {
        detail->eddies[k] = (float)(k % EDDY_ROW);
    }
    randomize(detail->spare[0], coarse, seed, -1, 1);
    randomize(detail->amplitude, coarse, seed, 0, 1);
    for (int k = 0; k < NOISE_SETS * grid->dim; k++) {
        randomize(detail->offset[k % 2][k / 2], coarse, seed, -2, 2);
        args.offset[k % 2][k / 2] = detail->offset[k % 2][k / 2];
    }
    detail->kernels->find_motion(&args, &tile);
    const Box layer = {.low = {0, 0, tile.layer}, .high = {tile.width, tile.rows, tile.layer + 1}};
    FOR_PLACES (at, layer) {
        double noise = 0;
        for (int set = 0; set < NOISE_SETS; set++) {
            const double place = at[0] / 2.0 + upsampled(coarse, args.offset[set][0], grid, at);
            noise += args.weight[set] * (args.origin[set][0] + 3 * place);
        }
        const double eddy = upsampled(coarse, args.amplitude, grid, at) * noise;
        NEAR(args.out[index_in(grid, at)], 2 * (upsampled(coarse, args.shift, grid, at) + eddy),
             1e-5);
    }
}

/* Lagrange's cubic through four nodes, clamped to the middle two, and then diffused by a quarter.
 */
static double resampled(const float *line, ptrdiff_t stride, double place) {
    const int second = (int)floor(place);
    const double t = place - second;
    double node[4], cubic = 0;
    for (int j = 0; j < 4; j++) {
        double weight = node[j] = line[(second - 1 + j) * stride];
        for (int k = 0; k < 4; k++) {
            weight *= k == j ? 1 : (t - (k - 1)) / (j - k);
        }
        cubic += weight;
    }
    const double curvature =
        (1 - t) * (node[0] - 2 * node[1] + node[2]) + t * (node[1] - 2 * node[2] + node[3]);
    const double value = CLAMP(cubic, MIN(node[1], node[2]), MAX(node[1], node[2])) + curvature / 4;
    return CLAMP(value, fmin(fmin(node[0], node[1]), fmin(node[2], node[3])),
                 fmax(fmax(node[0], node[1]), fmax(node[2], node[3])));
}

static void check_sweep(const Detail *detail, uint64_t *seed, int axis, float longest) {
    enum { STRIDE = 128, LINES = 48, ORIGIN = LINE_PAD_ROWS * STRIDE + LINE_PAD_ALONG_X };
    static float copy[LINES * STRIDE];
    const Grid *fine = &detail->fine.grid;
    const Box cells = tile_cells(fine);
    const FineTile tile = tile_of(fine, &cells, 1, 0);
    const FineSweepArgs args = {.from_motion = detail->motion_to_fine,
                                .shift = detail->motion,
                                .axis = axis,
                                .cells = fine->cells[axis],
                                .low = -1,
                                .high = (float)fine->cells[axis] - 1,
                                .field = {fine_density(detail)},
                                .diffusion = {MOST_SWEPT_DIFFUSION}};
    const LineCopies copies = {.field = {copy + ORIGIN + tile.x}, .row_stride = STRIDE};
    for (int k = 0; k < COUNT_OF(copy); k++) {
        copy[k] = uniform(seed, -1, 1);
    }
    randomize(detail->motion, &detail->motion_grid, seed, -longest, longest);
    assert_int_equal(detail->kernels->sweep_tile(&args, &tile, &copies, 1), 1);
    FOR_PLACES (at, cells) {
        const double place = at[axis] + upsampled(&detail->motion_grid, args.shift, fine, at);
        const float *line = copy + ORIGIN + (axis == 0 ? at[1] * STRIDE : at[0]);
        NEAR(args.field[0][index_in(fine, at)],
             resampled(line, axis == 0 ? 1 : STRIDE, CLAMP(place, args.low, args.high)), 1e-4);
    }
}

TEST(the_kernels_of_tiles_interpolate_at_every_factor) {
    uint64_t seed = 1;
    for (int k = 0; k < 6; k++) {
        const int dim = 2 + k / 3, factor = 2 + k % 3;
        flue_sim *sim = create_detailed(grid_of(29 / factor, 5, dim == 3 ? 3 : 0), factor, NULL);
        for (KernelIsa isa = KERNELS_BASELINE; isa <= KERNELS_NEON; isa++) {
            if (kernels_for(isa, dim)) {
                sim->detail->kernels = kernels_for(isa, dim)->detail;
                check_correction(sim->detail, &seed);
                check_motion(sim->detail, &seed);
                for (int axis = 0; axis < 2; axis++) {
                    check_sweep(sim->detail, &seed, axis, 1.9f); /* by blends */
                    check_sweep(sim->detail, &seed, axis, 12);   /* and by gathers */
                }
            }
        }
        flue_destroy(sim);
    }
}

TEST(the_eddies_have_no_divergence_and_a_unit_mean_square) {
    const ptrdiff_t strides[3] = {1, EDDY_ROW, EDDY_PLANE};
    for (int dim = 2; dim <= 3; dim++) {
        flue_sim *sim = create_detailed(grid_of(2, 2, dim == 3 ? 2 : 0), 2, NULL);
        const Box inner = {.low = {1, 1, dim - 2},
                           .high = {EDDY_TEXELS, EDDY_TEXELS, dim == 3 ? EDDY_TEXELS : 1}};
        double largest = 0, squares = 0;
        FOR_PLACES (at, inner) {
            double divergence = 0;
            for (int axis = 0; axis < dim; axis++) {
                const float *own = sim->detail->eddies + eddy_tile_length(dim) * axis + at[0] +
                                   at[1] * strides[1] + at[2] * strides[2];
                divergence += own[strides[axis]] - own[-strides[axis]];
                squares += *own * *own;
            }
            largest = fmax(largest, fabs(divergence));
        }
        NEAR(largest, 0, 1e-4);
        NEAR(squares / (dim * box_volume(inner)), 1, 0.05);
        flue_destroy(sim);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_blur_is_binomial_and_the_band_is_what_it_removes),
        cmocka_unit_test(a_sweep_takes_its_shift_from_the_middle_of_the_path_and_carries_by_it),
        cmocka_unit_test(the_kernels_of_tiles_interpolate_at_every_factor),
        cmocka_unit_test(the_eddies_have_no_divergence_and_a_unit_mean_square)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

/* The kernels of split advection. */
#include "kernels/split.h"
#include "tests/kernels/fixture.h"

enum { VELOCITY, SPEED = VELOCITY + 3, IN, OUT, AIR = OUT + 1, AIR_FLUX, FIELD, FLUX = FIELD + 4 };
enum { MOST_FIELDS = FLUX - FIELD };

/* The width picks the reach, so that every number of levels of blends comes up, and whether the
 * axis is periodic. Solids are everywhere, for all that the distance says. */
static SweepAxis lines_along(Fixture *f, int axis) {
    const int nodes = f->grid->cells[axis];
    const int reach = 1 + f->width % 7;
    const bool periodic = f->width % 5 == 0;
    set_bytes(f->grid, f->now[SOLID_DISTANCE], 0);
    keep_as_input(f);
    return (SweepAxis){.axis = axis,
                       .nodes = nodes,
                       .periodic = periodic,
                       .first = periodic ? 0 : -1,
                       .last = periodic ? nodes - 1 : nodes,
                       .reach = reach,
                       .dt_over_h = 1.1f * (float)reach,
                       .solids = f->solids};
}

/* The index of the node that is k along from a cell, kept from `first` to `last`. */
static ptrdiff_t node_from(const Fixture *f, const SweepAxis *along, const int at[3], int k,
                           int first, int last) {
    int node[3] = {at[0], at[1], at[2]};
    const int wanted = at[along->axis] + k;
    const int wrapped = (wanted + 100 * along->nodes) % along->nodes;
    const bool is_beyond = wanted < first || wanted > last;
    node[along->axis] = along->periodic && is_beyond ? wrapped : CLAMP(wanted, first, last);
    return grid_index(f->grid, node[0], node[1], node[2]);
}

static double value_along(const Fixture *f, const SweepAxis *along, int array, const int at[3],
                          int k) {
    return f->old[array][node_from(f, along, at, k, along->first, along->last)];
}

/* ---- Velocity ------------------------------------------------------------------------------- */

/* A wall below and an open side above. */
static SweepLimits limits_of(const SweepAxis *along, int stagger) {
    return (SweepLimits){.stagger = stagger,
                         .low = along->periodic ? -INFINITY : -0.5f,
                         .high = INFINITY,
                         .is_open = {false, !along->periodic}};
}

static int linked_nodes(const Fixture *f, const SweepAxis *along, int stagger, const int at[3],
                        int up) {
    int count = 0;
    while (count < 20 &&
           is_linked(f, node_from(f, along, at, up ? count : -count, 0, along->nodes - 1), stagger,
                     along->axis, up)) {
        count++;
    }
    return count;
}

/* A field on the faces across `axis`, at a face across `stagger`. */
static double mean_at_face(const Fixture *f, int array, ptrdiff_t i, int axis, int stagger) {
    const float *values = f->old[array];
    const ptrdiff_t before = neighbour(f, i, stagger, 0);
    if (axis == stagger) {
        return values[i];
    }
    return ((double)values[i] + values[face_of(f, i, axis, 1)] + values[before] +
            values[face_of(f, before, axis, 1)]) /
           4;
}

/* The polynomial through `order` nodes of an array, round the point that lies upstream of a cell by
 * `fraction` of a step at the speed in another. */
static double interpolate(const Fixture *f, const SweepAxis *along, const SweepLimits *limits,
                          int array, int speed, double fraction, const int at[3], int order) {
    const int axis = along->axis;
    const int node = at[axis];
    const ptrdiff_t i = grid_index(f->grid, at[0], at[1], at[2]);
    const int linked_low = -linked_nodes(f, along, limits->stagger, at, 0);
    const int linked_high = linked_nodes(f, along, limits->stagger, at, 1);
    double shift = -fraction * along->dt_over_h * mean_at_face(f, speed, i, axis, limits->stagger);
    shift = fmax(CLAMP(shift, -along->reach, along->reach), (double)limits->low - node);
    shift = CLAMP(shift, linked_low, linked_high);

    /* Air that leaves does not feel the ghost. Along x, that goes for all of its row. */
    const int to_side = along->nodes - 1 - node;
    const bool leaves =
        limits->is_open[1] && (axis == 0 || to_side == 0) &&
        mean_at_face(f, speed, i + to_side * f->stride[axis], axis, limits->stagger) > 0;
    const int below = (int)floor(shift);
    const int first = below + 1 - order / 2;
    double sum = 0;
    for (int j = first; j < first + order; j++) {
        double weight = 1;
        for (int other = first; other < first + order; other++) {
            weight *= other == j ? 1 : (shift - other) / (j - other);
        }
        const int read = CLAMP(j, linked_low, leaves ? MIN(linked_high, to_side) : linked_high);
        sum += weight * value_along(f, along, array, at, read);
    }
    return sum;
}

KERNEL_TEST(sweep_interpolates_a_cubic_upstream) {
    for (int axis = 0; axis < f->dim; axis++) {
        for (int stagger = 0; stagger < f->dim; stagger++) {
            const SweepAxis along = lines_along(f, axis);
            const SweepArgs args = {.along = along,
                                    .limits = limits_of(&along, stagger),
                                    .speed = f->now[SPEED],
                                    .in = f->now[IN],
                                    .out = f->now[OUT]};
            run_kernel(f, f->kernels->sweep, &args);
            EACH_CELL (f, at, i) {
                EXPECT(f, OUT, i, interpolate(f, &along, &args.limits, IN, SPEED, 1, at, 4), 1e-5);
            }
            assert_nothing_else_changed(f);
        }
    }
}

#define CROSS_SHIFT_BOUND 0.1f

static double cross_shift(const Fixture *f, const SweepAxis *along, ptrdiff_t i) {
    const int axis = along->axis;
    const float *u = f->old[VELOCITY + axis];
    double sum = 0;
    for (int other = 0; other < f->dim; other++) {
        if (other != axis && is_linked(f, i, axis, other, 0) && is_linked(f, i, axis, other, 1)) {
            const double slope =
                ((double)u[neighbour(f, i, other, 1)] - u[neighbour(f, i, other, 0)]) / 2;
            sum +=
                (other > axis ? slope : -slope) * mean_at_face(f, VELOCITY + other, i, other, axis);
        }
    }
    return CLAMP(sum * along->dt_over_h * along->dt_over_h / 2, -CROSS_SHIFT_BOUND,
                 CROSS_SHIFT_BOUND);
}

KERNEL_TEST(trace_speed_is_the_speed_at_the_midpoint) {
    for (int axis = 0; axis < f->dim; axis++) {
        SweepAxis along = lines_along(f, axis);
        along.dt_over_h *= f->width % 2 ? 2 : 0.2f; /* only a short step leaves the bound unused */
        const TraceSpeedArgs args = {.along = along,
                                     .limits = limits_of(&along, axis),
                                     .velocity = COMPONENTS(f, VELOCITY),
                                     .largest_cross_shift = CROSS_SHIFT_BOUND,
                                     .speed = f->now[SPEED]};
        run_kernel(f, f->kernels->trace_speed, &args);
        EACH_CELL (f, at, i) {
            const double speed =
                interpolate(f, &along, &args.limits, VELOCITY + axis, VELOCITY + axis, 0.5, at, 2);
            EXPECT(f, SPEED, i, speed + cross_shift(f, &along, i) / along.dt_over_h, 1e-5);
        }
        assert_nothing_else_changed(f);
    }
}

/* ---- Scalars -------------------------------------------------------------------------------- */

static void apply_to_array(Fixture *f, int array, float scale, float offset) {
    float *values = f->now[array] - f->grid->origin;
    for (ptrdiff_t k = 0; k < f->grid->length; k++) {
        values[k] = fabsf(values[k]) * scale + offset;
    }
    keep_as_input(f);
}

static void fill_masks(BlockMask masks[ROW_RESULTS], BlockMask value) {
    for (int row = 0; row < ROW_RESULTS; row++) {
        masks[row] = value;
    }
}

static Cargo cargo_of(const Fixture *f, BlockMask *occupied) {
    Cargo cargo = {.count = 1 + f->width % MOST_FIELDS,
                   .cells = f->width,
                   .air = f->now[AIR],
                   .occupied = occupied};
    for (int k = 0; k < cargo.count; k++) {
        cargo.field[k] = f->now[FIELD + k];
    }
    return cargo;
}

static Fluxes fluxes_of(const Fixture *f, int axis, BlockMask *crossed) {
    Fluxes fluxes = {.air = f->now[AIR_FLUX],
                     .crossed = crossed,
                     .row_stride = grid_row(f->grid, axis == 1, axis == 2)};
    for (int k = 0; k < MOST_FIELDS; k++) {
        fluxes.field[k] = f->now[FLUX + k];
    }
    return fluxes;
}

static double air_through(const Fixture *f, const SweepAxis *along, ptrdiff_t i) {
    const double open = f->cut ? f->old[SOLID_OPEN + along->axis][i] : 1;
    const double u =
        open * f->old[VELOCITY][i] + (1 - open) * f->old[SOLID_VELOCITY + along->axis][i];
    return open > 0 ? CLAMP(u * along->dt_over_h, -along->reach, along->reach) : 0;
}

/* The mean of the part of a cell that leaves it, as Leonard (1991) gives it: QUICKEST, kept between
 * the cell's value and the lesser of the downwind value and his reference value. */
static double leaving_mean(double upwind, double value, double downwind, double courant) {
    if ((downwind - value) * (value - upwind) <= 0 || courant >= 1 || courant == 0) {
        return value;
    }
    const double quickest = (value + downwind) / 2 - courant / 2 * (downwind - value) -
                            (1 - courant * courant) / 6 * (downwind - 2 * value + upwind);
    const double reference = upwind + (value - upwind) / courant;
    return downwind > value ? fmin(quickest, fmin(downwind, reference))
                            : fmax(quickest, fmax(downwind, reference));
}

static double amount_through(const Fixture *f, const SweepAxis *along, int array, const int face[3],
                             double air) {
    const int upstream = air > 0 ? -1 : 1;
    double wanted = fabs(air);
    double amount = 0;
    for (int passed = 0, cell = air > 0 ? -1 : 0;; passed++, cell += upstream) {
        const ptrdiff_t behind =
            node_from(f, along, face, air > 0 ? cell : cell + 1, 0, along->nodes - along->periodic);
        const bool is_closed = f->cut && f->old[SOLID_OPEN + along->axis][behind] == 0;
        const double held = value_along(f, along, AIR, face, cell);
        const double value = value_along(f, along, array, face, cell);
        if (wanted <= held || is_closed || passed == along->reach) {
            const double upwind =
                is_closed ? value : value_along(f, along, array, face, cell + upstream);
            const double downwind = value_along(f, along, array, face, cell - upstream);
            return -upstream *
                   (amount + wanted * leaving_mean(upwind, value, downwind, wanted / held));
        }
        amount += held * value;
        wanted -= held;
    }
}

/* The kernel may fill a row's padding, so that is put back. */
static void restore_row_ends(Fixture *f, int array) {
    EACH_CELL (f, at, i) {
        if (at[0] == f->width - 1) {
            memcpy(f->now[array] + i + 1, f->old[array] + i + 1, 15 * sizeof(float));
        }
    }
}

KERNEL_TEST(flux_takes_whole_cells_and_part_of_the_next) {
    BlockMask occupied[ROW_RESULTS], crossed[ROW_RESULTS];
    fill_masks(occupied, ~(BlockMask)0);
    apply_to_array(f, AIR, 1, 0.1f);
    for (int axis = 0; axis < f->dim; axis++) {
        const FluxArgs args = {.cargo = cargo_of(f, occupied),
                               .fluxes = fluxes_of(f, axis, crossed),
                               .along = lines_along(f, axis),
                               .velocity = f->now[VELOCITY]};
        run_kernel(f, f->kernels->flux, &args);
        EACH_CELL (f, at, i) {
            const double air = air_through(f, &args.along, i);
            EXPECT(f, AIR_FLUX, i, air, 1e-5);
            for (int k = 0; k < args.cargo.count; k++) {
                EXPECT(f, FLUX + k, i, amount_through(f, &args.along, FIELD + k, at, air), 3e-5);
            }
        }
        restore_row_ends(f, AIR_FLUX);
        for (int k = 0; k < args.cargo.count; k++) {
            restore_row_ends(f, FLUX + k);
        }
        assert_nothing_else_changed(f);
    }
}

static double net_outflow(const Fixture *f, int array, ptrdiff_t i, int axis) {
    return (double)f->old[array][face_of(f, i, axis, 1)] - f->old[array][i];
}

static void check_update(Fixture *f, int axis) {
    BlockMask occupied[ROW_RESULTS], crossed[ROW_RESULTS];
    float missing[ROW_RESULTS] = {0}, weight[ROW_RESULTS] = {0};
    fill_masks(crossed, ~(BlockMask)0);
    UpdateArgs args = {.cargo = cargo_of(f, occupied),
                       .fluxes = fluxes_of(f, axis, crossed),
                       .ledger = {.missing = {missing}, .weight = {weight}},
                       .axis = axis,
                       .is_last = axis == f->dim - 1};
    for (int k = 0; k < MOST_FIELDS; k++) {
        args.is_signed[k] = k != 1;
        args.decay_factor[k] = 0.75f;
    }
    run_kernel(f, f->kernels->update, &args);
    const double decayed =
        args.is_last ? 0.75 : 1; /* the ledger counts the rest of the decay too */
    double wanted_missing = 0, wanted_weight = 0, size = 1;
    EACH_CELL (f, at, i) {
        const double air = f->old[AIR][i] - net_outflow(f, AIR_FLUX, i, axis);
        const double counted = args.is_last ? 1 : fmax(air, 0);
        const double share = fmin(fabs(air - 1), 0.25);
        wanted_missing += f->now[FIELD][i] * 0.75 / decayed * (air - counted);
        wanted_weight += args.is_last ? f->now[FIELD][i] * share : 0;
        size += fabsf(f->now[FIELD][i]);
        EXPECT(f, AIR, i, args.is_last ? share : counted, 1e-6);
        for (int k = 0; k < args.cargo.count; k++) {
            const double old = f->old[FIELD + k][i];
            const double amount = old * f->old[AIR][i] - net_outflow(f, FLUX + k, i, axis);
            const double value = fabs(air) < 1e-3 ? old : amount / air;
            EXPECT(f, FIELD + k, i, (args.is_signed[k] ? value : fmax(value, 0)) * decayed,
                   1e-5 + 2e-6 / (air * air));
        }
    }
    NEAR(rows_sum(f->grid, grid_box(f->grid), missing), wanted_missing, 1e-6 * size);
    NEAR(rows_sum(f->grid, grid_box(f->grid), weight), wanted_weight, 1e-6 * size);
}

KERNEL_TEST(update_keeps_amounts_and_books_the_air_that_it_writes_off) {
    for (int axis = 0; axis < f->dim; axis++) {
        check_update(f, axis);
        assert_nothing_else_changed(f);
    }
}

/* One row has a single value, and the others have none. */
KERNEL_TEST(air_is_loaded_and_amounts_are_repaired_wherever_the_survey_finds_some) {
    BlockMask occupied[ROW_RESULTS];
    const Cargo cargo = cargo_of(f, occupied);
    const int array = FIELD + cargo.count - 1;
    const ptrdiff_t marked = grid_index(f->grid, f->width * 2 / 3, 1, 0);
    apply_to_array(f, IN, 1, 0);
    EACH_CELL (f, at, i) {
        for (int k = 0; k < cargo.count; k++) {
            f->now[FIELD + k][i] = FIELD + k == array && i == marked ? 3 : 0;
        }
    }
    keep_as_input(f);
    run_kernel(f, f->kernels->survey, &cargo);
    EACH_CELL (f, at, i) {
        assert_int_equal(__builtin_popcountll(occupied[grid_row(f->grid, at[1], at[2])]),
                         at[1] == 1 && at[2] == 0);
    }

    LoadAirArgs load = {.cargo = cargo, .flame = f->now[IN], .swelling = 0.5f};
    RepairArgs repair = {.cargo = cargo};
    load.is_amount[cargo.count - 1] = f->cut;
    repair.gain[cargo.count - 1] = 0.125f;
    run_kernel(f, f->kernels->load_air, &load);
    run_kernel(f, f->kernels->repair, &repair);
    EACH_CELL (f, at, i) {
        const double air = 1 + 0.5 * f->old[IN][i];
        const double loaded = f->old[array][i] / (f->cut ? air : 1);
        EXPECT(f, AIR, i, air, 1e-6);
        EXPECT(f, array, i, loaded * (1 + 0.125 * air), 1e-6);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sweep_interpolates_a_cubic_upstream),
        cmocka_unit_test(trace_speed_is_the_speed_at_the_midpoint),
        cmocka_unit_test(flux_takes_whole_cells_and_part_of_the_next),
        cmocka_unit_test(update_keeps_amounts_and_books_the_air_that_it_writes_off),
        cmocka_unit_test(air_is_loaded_and_amounts_are_repaired_wherever_the_survey_finds_some)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

/* The kernels that interpolate: advect, predict, correct and probe. */
#include "tests/kernels/fixture.h"

enum { VELOCITY, FIELD = VELOCITY + 3, ADVECTED, LIMITS, POSITION, PROBED = POSITION + 3 };

#define DECAY_FACTOR 0.5f

/* An interpolated value, and the range of the corners that it came from. */
typedef struct Sample {
    double value, low, high;
} Sample;

/* A point that lies exactly on `high` takes that node as its upper corner. */
static Sample interpolate(const Fixture *f, const float *field, const double point[3],
                          const float high[3]) {
    Sample sample = {.value = 0, .low = INFINITY, .high = -INFINITY};
    for (int corner = 0; corner < 1 << f->dim; corner++) {
        double weight = 1;
        ptrdiff_t i = 0;
        for (int axis = 0; axis < f->dim; axis++) {
            const int up = corner >> axis & 1;
            const double below = floor(fmin(point[axis], high[axis] - 0.25));
            weight *= up ? point[axis] - below : 1 - point[axis] + below;
            i += ((int)below + up) * f->stride[axis];
        }
        sample.value += weight * field[i];
        sample.low = fmin(sample.low, field[i]);
        sample.high = fmax(sample.high, field[i]);
    }
    return sample;
}

static double velocity_at_node(const Fixture *f, int stagger, int axis, ptrdiff_t i) {
    const float *u = f->old[VELOCITY + axis] + i;
    if (stagger == axis) {
        return *u;
    }
    const float *behind = stagger == CENTERS ? u : u - f->stride[stagger];
    return ((double)u[0] + u[f->stride[axis]] + behind[0] + behind[f->stride[axis]]) / 4;
}

static Sample sample_at_departure(const Fixture *f, const Trace *trace, const float *field,
                                  const int at[3]) {
    const ptrdiff_t i = grid_index(f->grid, at[0], at[1], at[2]);
    double point[3] = {0};
    for (int axis = 0; axis < f->dim; axis++) {
        const double end =
            at[axis] + velocity_at_node(f, trace->stagger, axis, i) * trace->dt_over_h;
        if (trace->periodic[axis]) {
            point[axis] = end - trace->nodes[axis] * floor(end / trace->nodes[axis]);
        } else {
            point[axis] = CLAMP(end, trace->low[axis], trace->high[axis]);
        }
    }
    return interpolate(f, field, point, trace->high);
}

/* The width picks the stagger, the length of the step, and whether x is periodic. All links are
 * opened, so the walk near solids must end where the plain trace does. */
static AdvectArgs prepare_advection(Fixture *f) {
    AdvectArgs args = {.trace = {.velocity = COMPONENTS(f, VELOCITY),
                                 .dt_over_h = f->width % 3 ? -2.7f : 0.3f,
                                 .stagger = f->width % 4 < f->dim ? f->width % 4 : CENTERS,
                                 .periodic = {f->width % 5 == 0 && !f->cut},
                                 .reach = 9, /* further than any trace goes */
                                 .solids = f->solids},
                       .count = 1,
                       .field = {f->now[FIELD]},
                       .advected = {f->now[ADVECTED]},
                       .limits = {f->now[LIMITS]},
                       .decay_factor = {DECAY_FACTOR}};
    for (int axis = 0; axis < f->dim; axis++) {
        const int cells = f->grid->cells[axis];
        args.trace.nodes[axis] = cells;
        args.trace.low[axis] = -0.5f;
        args.trace.high[axis] = (float)cells + (args.trace.periodic[axis] ? 1 : -0.5f);
    }
    set_bytes(f->grid, f->now[SOLID_LINKS], 0xff);
    keep_as_input(f);
    return args;
}

KERNEL_TEST(advect_interpolates_upstream) {
    const AdvectArgs args = prepare_advection(f);
    run_kernel(f, f->kernels->advect, &args);
    EACH_CELL (f, at, i) {
        const Sample sample = sample_at_departure(f, &args.trace, f->old[FIELD], at);
        EXPECT(f, ADVECTED, i, DECAY_FACTOR * sample.value, 1e-5);
    }
}

KERNEL_TEST(maccormack_corrects_within_the_corners) {
    AdvectArgs args = prepare_advection(f);
    const Trace upstream = args.trace;
    run_kernel(f, f->kernels->predict, &args);
    args.trace.dt_over_h *= -1;
    run_kernel(f, f->kernels->correct, &args);
    EACH_CELL (f, at, i) {
        const Sample predicted = sample_at_departure(f, &upstream, f->old[FIELD], at);
        const Sample returned = sample_at_departure(f, &args.trace, f->now[ADVECTED], at);
        const double unlimited = predicted.value + (f->old[FIELD][i] - returned.value) / 2;
        const double wanted = CLAMP(unlimited, predicted.low, predicted.high);
        /* The limits are stored with 7 bits after the leading one. */
        const double truncation = fabs(wanted - predicted.value) / 128;
        WITHIN_RANGE(f->now[FIELD][i] / DECAY_FACTOR, predicted.low - 1e-6, predicted.high + 1e-6);
        EXPECT(f, FIELD, i, DECAY_FACTOR * wanted, 1e-5 + DECAY_FACTOR * truncation);
    }
    EACH_CELL (f, at, i) {
        const Sample predicted = sample_at_departure(f, &upstream, f->old[FIELD], at);
        EXPECT(f, ADVECTED, i, predicted.value, 1e-5);
        f->now[LIMITS][i] = f->old[LIMITS][i]; /* the loop above checked their effect */
    }
}

/* Probes as many points as the grid is wide. They lie all over the grid, and some outside it. */
static void check_probe(Fixture *f, const int offset[3]) {
    const int *cells = f->grid->cells;
    const ProbeArgs args = {.velocity = f->now[FIELD],
                            .position = COMPONENTS(f, POSITION),
                            .out = f->now[PROBED],
                            .cells_per_metre = 4, /* a power of two, so that scaling is exact */
                            .axis = f->width % f->dim,
                            .cells = {cells[0], cells[1], cells[2]},
                            .offset = {offset[0], offset[1], offset[2]}};
    uint64_t seed = f->width;
    for (int axis = 0; axis < f->dim; axis++) {
        for (int k = 0; k < f->width; k++) {
            const float margin = k % 4 == 0 ? 5 : 0;
            const float in_grid = uniform(&seed, -margin, (float)cells[axis] + margin);
            f->now[POSITION + axis][k] = ((float)offset[axis] + in_grid) / args.cells_per_metre;
        }
    }
    keep_as_input(f);
    const Span span = {.stride = {1, f->stride[1], f->stride[2]}, .width = f->width, .rows = 1};
    f->kernels->probe(&args, &span);

    const float high[3] = {(float)cells[0], (float)cells[1], (float)cells[2]};
    for (int k = 0; k < f->width; k++) {
        double point[3] = {0};
        for (int axis = 0; axis < f->dim; axis++) {
            const double in_lattice = (double)args.cells_per_metre * f->old[POSITION + axis][k];
            const double first_node = axis == args.axis ? 0 : 0.5;
            // NOLINTNEXTLINE(clang-analyzer-core.*): it cannot see that dim is 2 or 3
            point[axis] = CLAMP(in_lattice - offset[axis], 0, cells[axis]) - first_node;
        }
        EXPECT(f, PROBED, k, interpolate(f, f->old[FIELD], point, high).value, 1e-5);
    }
}

KERNEL_TEST(probe_interpolates_at_points) {
    check_probe(f, (int[3]){0, 0, 0});
}

KERNEL_TEST(probe_takes_positions_in_the_lattice) {
    check_probe(f, (int[3]){7, 2, 5});
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(advect_interpolates_upstream),
                                       cmocka_unit_test(maccormack_corrects_within_the_corners),
                                       cmocka_unit_test(probe_interpolates_at_points),
                                       cmocka_unit_test(probe_takes_positions_in_the_lattice)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

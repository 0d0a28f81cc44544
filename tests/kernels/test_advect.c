#include "tests/kernels/fixture.h"

typedef struct Found {
    double value, low, high;
} Found;

static Found interpolate(const Fixture *f, const float *field, const double node[3],
                         const float high[3]) {
    Found found = {0, 9, -9};
    for (int corner = 0; corner < 1 << f->dim; corner++) {
        double weight = 1;
        ptrdiff_t i = 0;
        for (int a = 0; a < f->dim; a++) {
            const double base = floor(fmin(node[a], high[a] - 0.25));
            weight *= corner >> a & 1 ? node[a] - base : 1 - node[a] + base;
            i += ((int)base + (corner >> a & 1)) * f->step[a];
        }
        found = (Found){found.value + weight * field[i], fmin(found.low, field[i]),
                        fmax(found.high, field[i])};
    }
    return found;
}

static Found trace_from(const Fixture *f, const Trace *t, const float *field, const int at[3],
                        ptrdiff_t i) {
    double node[3] = {0};
    for (int a = 0; a < f->dim; a++) {
        const float *u = f->old[a] + i, *back = t->stagger == CENTERS ? u : u - f->step[t->stagger];
        const double speed =
            a == t->stagger ? *u : ((double)u[0] + u[f->step[a]] + back[0] + back[f->step[a]]) / 4;
        node[a] = at[a] + speed * t->dt_over_h;
        node[a] = t->periodic[a] ? node[a] - t->nodes[a] * floor(node[a] / t->nodes[a])
                                 : CLAMP(node[a], t->low[a], t->high[a]);
    }
    return interpolate(f, field, node, t->high);
}

/* With every link open, the walk near solids must land where the plain trace does. */
static AdvectArgs arguments(Fixture *f) {
    const int width = f->grid->cells[0], stagger = width % 4 < f->dim ? width % 4 : CENTERS;
    AdvectArgs args = {{{f->now[0], f->now[1], f->now[2]},
                        width % 3 ? -2.7f : 0.3f,
                        stagger,
                        .reach = 9,
                        .solids = f->solids},
                       1,
                       {f->now[3]},
                       {f->now[4]},
                       {f->now[5]},
                       {0.5f}};
    for (int a = 0; a < f->dim; a++) {
        args.trace.nodes[a] = f->grid->cells[a];
        args.trace.periodic[a] = a == 0 && width % 5 == 0 && !f->cut;
        args.trace.low[a] = -0.5f;
        args.trace.high[a] = (float)f->grid->cells[a] + (args.trace.periodic[a] ? 1 : -0.5f);
    }
    memset(f->now[LINK_BITS] - f->grid->origin, 0xff, sizeof(float) * f->grid->length);
    keep_input(f);
    return args;
}

KERNEL_TEST(advect_interpolates_upstream) {
    const AdvectArgs args = arguments(f);
    run_kernel(f, f->kernels->advect, &args);
    EACH_CELL (f, at, i) {
        expect(f, 4, i, 0.5 * trace_from(f, &args.trace, f->old[3], at, i).value, 1e-5);
    }
}

KERNEL_TEST(maccormack_corrects_within_the_corners) {
    AdvectArgs args = arguments(f);
    const Trace upstream = args.trace;
    run_kernel(f, f->kernels->predict, &args);
    args.trace.dt_over_h *= -1;
    run_kernel(f, f->kernels->correct, &args);
    EACH_CELL (f, at, i) {
        const Found first = trace_from(f, &upstream, f->old[3], at, i);
        const double free =
            first.value + (f->old[3][i] - trace_from(f, &args.trace, f->now[4], at, i).value) / 2;
        const double wanted = CLAMP(free, first.low, first.high);
        WITHIN_RANGE(2 * f->now[3][i], first.low - 1e-6, first.high + 1e-6);
        expect(f, 3, i, wanted / 2,
               1e-5 + fabs(wanted - first.value) / 256); /* the range has 8 bits */
    }
    EACH_CELL (f, at, i) {
        expect(f, 4, i, trace_from(f, &upstream, f->old[3], at, i).value, 1e-5);
        f->now[5][i] = f->old[5][i];
    }
}

KERNEL_TEST(probe_interpolates_at_points) {
    const int *n = f->grid->cells, axis = n[0] % f->dim;
    const ProbeArgs args = {
        f->now[3], {f->now[0], f->now[1], f->now[2]}, f->now[4], 5, axis, {n[0], n[1], n[2]}};
    f->kernels->probe(&args,
                      &(Span){.stride = {1, f->step[1], f->step[2]}, .width = n[0], .rows = 1});
    for (int k = 0; k < n[0]; k++) {
        double node[3] = {0};
        for (int a = 0; a < f->dim; a++) {
            node[a] = CLAMP(5.0 * f->old[a][k], 0, n[a]) - (a == axis ? 0 : 0.5);
        }
        expect(f, 4, k,
               interpolate(f, f->old[3], node, (float[3]){(float)n[0], (float)n[1], (float)n[2]})
                   .value,
               1e-5);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(advect_interpolates_upstream),
                                       cmocka_unit_test(maccormack_corrects_within_the_corners),
                                       cmocka_unit_test(probe_interpolates_at_points)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

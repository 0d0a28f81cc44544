/* Runs a kernel of every build on seeded input, at widths 1 to 67, with and without solids, and
 * holds what it writes to a plain reference in double precision. All else must stay untouched. */
#ifndef TESTS_KERNELS_FIXTURE_H
#define TESTS_KERNELS_FIXTURE_H

#include "engine/api/sim.h"
#include "tests/support.h"

enum { ARRAYS = 20, DISTANCES = 12, OPEN = 13, SOLID = 16, LINK_BITS = 19 };

typedef struct Fixture {
    flue_sim *sim; /* for its grid, kernels and levels */
    const Kernels *kernels;
    const Grid *grid;
    int dim;
    const ptrdiff_t *step;
    bool cut;
    Solids solids;
    float *now[ARRAYS], *old[ARRAYS]; /* in [-1, 1] at first */
    float *block, *copy;
    size_t size;
    float rows[64];
} Fixture;

#define EACH_CELL(f, at, i) \
    for (int n_ = 0, at[3] = {0}, i = 0; \
         at[0] = n_ % (f)->grid->cells[0], at[1] = n_ / (f)->grid->cells[0] % (f)->grid->cells[1], \
             at[2] = n_ / (f)->grid->cells[0] / (f)->grid->cells[1], \
             i = (int)grid_index((f)->grid, at[0], at[1], at[2]), at[2] < (f)->grid->cells[2]; \
         n_++)

static inline void run_kernel(Fixture *f, Kernel *kernel, const void *args) {
    for (int z = 0; z < f->grid->cells[2]; z++) {
        kernel(args, &(Span){.start = z * f->step[2],
                             .stride = {1, f->step[1], f->step[2]},
                             .z = z,
                             .width = f->grid->cells[0],
                             .rows = f->grid->cells[1],
                             .row = grid_row(f->grid, 0, z),
                             .cut = f->cut});
    }
}

/* Checks one value, and puts back what was there, so that any other change shows at the end. */
static inline void expect(Fixture *f, int array, ptrdiff_t i, double wanted, double error) {
    NEAR(f->now[array][i], wanted, error);
    f->now[array][i] = f->old[array][i];
}

static inline void keep_input(Fixture *f) {
    memcpy(f->copy, f->block, f->size);
}

static inline bool is_linked(const Fixture *f, ptrdiff_t i, int stagger, int side) {
    return !f->cut || f->solids.links[i] & LINK_BIT(stagger, side / 2, side % 2);
}

static inline ptrdiff_t beside(const Fixture *f, ptrdiff_t i, int side) {
    return side % 2 ? i + f->step[side / 2] : i - f->step[side / 2];
}

static inline void fill_fixture(Fixture *f, uint64_t seed) {
    for (ptrdiff_t k = 0; k < ARRAYS * f->grid->length; k++) {
        const ptrdiff_t array = k / f->grid->length;
        const float value = uniform(&seed, -1, 1);
        f->block[k] = array == DISTANCES               ? 4 * value
                      : array >= OPEN && array < SOLID ? fmaxf(value + 0.6f, 0) / 1.6f
                                                       : value;
        if (array == LINK_BITS) {
            memcpy(&f->block[k], &(uint32_t){(uint32_t)(seed >> 33)}, 4);
        }
    }
    for (int array = 0; array < ARRAYS; array++) {
        f->now[array] = f->block + array * f->grid->length + f->grid->origin;
        f->old[array] = f->copy + array * f->grid->length + f->grid->origin;
    }
    f->solids = (Solids){f->now[DISTANCES],
                         {f->now[OPEN], f->now[OPEN + 1], f->now[OPEN + 2]},
                         {f->now[SOLID], f->now[SOLID + 1], f->now[SOLID + 2]},
                         (const int32_t *)f->now[LINK_BITS]};
    keep_input(f);
}

static inline void for_every_build(void check(Fixture *)) {
    DEFAULT(host, host);
    host.threads = 1;
    for (int n = 0; n < 2 * 67; n++) {
        flue_grid domain = grid_of(1 + n / 2, 3, n % 2 ? 3 : 0);
        domain.boundary[FLUE_RIGHT] = domain.boundary[FLUE_BOTTOM] = FLUE_BOUNDARY_OPEN;
        flue_sim *sim = create(domain, NULL, &host);
        Fixture f = {sim,
                     NULL,
                     &sim->gas.domain.grid,
                     sim->gas.domain.grid.dim,
                     sim->gas.domain.grid.stride,
                     .size = sizeof(float) * ARRAYS * sim->gas.domain.grid.length};
        f.block = malloc(f.size), f.copy = malloc(f.size);
        fill_fixture(&f, n);
        for (int k = 0; k < 8; k++) {
            f.cut = k % 2;
            if ((f.kernels = kernels_for(k / 2, f.dim))) {
                check(&f);
                assert_int_equal(memcmp(f.block, f.copy, f.size), 0);
            }
        }
        free(f.block), free(f.copy);
        flue_destroy(sim);
    }
}

#define KERNEL_TEST(name) \
    static void name##_check(Fixture *f); \
    TEST(name) { \
        for_every_build(name##_check); \
    } \
    static void name##_check(Fixture *f)

#endif

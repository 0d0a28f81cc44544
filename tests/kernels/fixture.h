/* Runs a kernel of every build on seeded input, at widths 1 to 67, with and without solids, and
 * compares what it writes with a plain reference in double precision.
 *
 * Each array has two copies: kernels work on `now`, and references read `old`. Checking a value
 * puts the old one back, so any difference left at the end is a stray write. */
#ifndef TESTS_KERNELS_FIXTURE_H
#define TESTS_KERNELS_FIXTURE_H

#include "engine/api/sim.h"
#include "tests/support.h"

/* The arrays. A test names those below TEST_ARRAYS as it likes; they start out in [-1, 1]. */
enum {
    TEST_ARRAYS = 16,
    SOLID_DISTANCE = TEST_ARRAYS, /* from -4 to 4 cells */
    SOLID_OPEN,                   /* three arrays from 0 to 1, with a fifth of the faces closed */
    SOLID_VELOCITY = SOLID_OPEN + 3,  /* three arrays */
    SOLID_LINKS = SOLID_VELOCITY + 3, /* random bits */
    ARRAY_COUNT
};

enum {
    MAX_WIDTH = 67,        /* four of the widest vectors and part of a fifth */
    ROWS = 3,              /* along y and z, so that there is a row at each side and one between */
    TABLE_ROWS = ROWS + 3, /* with the ghosts and the last faces */
    ROW_RESULTS = (ROWS + 1) * (ROWS + 1)
};

/* The three arrays of a vector field, as an initialiser. */
#define COMPONENTS(f, first) \
    { (f)->now[first], (f)->now[(first) + 1], (f)->now[(first) + 2] }

typedef struct Fixture {
    flue_sim *sim; /* for its grid and multigrid levels; open on the right and at the bottom */
    const Kernels *kernels;
    const Grid *grid;
    int dim;
    int width; /* of the grid. Tests also use it to vary their other arguments. */
    const ptrdiff_t *stride;
    bool cut;      /* for Span.cut */
    int offset[3]; /* for Span.offset; zero unless a test sets it */
    Solids solids; /* for kernels; references read the SOLID_ arrays, which these are copies of */
    float *solid_block; /* holds those copies, with their rows in reverse order */
    ptrdiff_t *row_starts;
    float *now[ARRAY_COUNT], *old[ARRAY_COUNT];
    float *now_block, *old_block; /* these hold the arrays, with their padding */
    size_t block_size;            /* bytes */
    float row_results[ROW_RESULTS];
} Fixture;

/* Moves `at` to the next cell, x fastest, and returns that cell's index. */
static inline int next_cell(const Grid *grid, int at[3]) {
    at[0]++;
    for (int axis = 0; axis < 2 && at[axis] == grid->cells[axis]; axis++) {
        at[axis] = 0;
        at[axis + 1]++;
    }
    return (int)grid_index(grid, at[0], at[1], at[2]);
}

/* Loops over the cells, with their coordinates in `at` and their array index in `i`. */
#define EACH_CELL(f, at, i) \
    for (int at[3] = {0}, i = 0; at[2] < (f)->grid->cells[2]; i = next_cell((f)->grid, at))

/* Runs a kernel on all cells, a plane at a time. */
static inline void run_kernel(Fixture *f, Kernel *kernel, const void *args) {
    for (int z = 0; z < f->grid->cells[2]; z++) {
        kernel(args, &(Span){.start = z * f->stride[2],
                             .stride = {1, f->stride[1], f->stride[2]},
                             .z = z,
                             .offset = {f->offset[0], f->offset[1], f->offset[2]},
                             .width = f->width,
                             .rows = f->grid->cells[1],
                             .row = grid_row(f->grid, 0, z),
                             .cut = f->cut});
    }
}

/* Checks one value that a kernel wrote, and puts back what was there. */
#define EXPECT(f, array, i, wanted, error) \
    do { \
        NEAR((f)->now[array][i], wanted, error); \
        (f)->now[array][i] = (f)->old[array][i]; \
    } while (0)

/* Call this after EXPECT has seen every value that the kernels should have written. */
static inline void assert_nothing_else_changed(const Fixture *f) {
    assert_int_equal(memcmp(f->now_block, f->old_block, f->block_size), 0);
}

static inline float *solid_copy(const Fixture *f, int array) {
    return f->solid_block + (array - SOLID_OPEN) * f->grid->length + f->grid->origin;
}

static inline int32_t links_at(const Fixture *f, ptrdiff_t i) {
    int32_t links = 0;
    memcpy(&links, &f->old[SOLID_LINKS][i], sizeof links);
    return links;
}

/* Each array's rows go in reverse order, so a kernel that does not look them up reads wrong ones.
 */
static inline void copy_solids(Fixture *f) {
    const int planes = f->dim == 3 ? TABLE_ROWS : 1;
    for (int row = 0; row < TABLE_ROWS * planes; row++) {
        const int other = TABLE_ROWS * planes - 1 - row;
        const ptrdiff_t first = grid_index(f->grid, 0, -1, -1);
        f->row_starts[row] = first + other * f->stride[1];
        for (int array = SOLID_OPEN; array <= SOLID_LINKS; array++) {
            memcpy(solid_copy(f, array) + f->row_starts[row] - 1,
                   f->now[array] + first + row * f->stride[1] - 1, sizeof(float) * f->stride[1]);
        }
    }
}

/* Makes what a test has written to `now` part of the input. */
static inline void keep_as_input(Fixture *f) {
    memcpy(f->old_block, f->now_block, f->block_size);
    copy_solids(f);
}

/* Sets every byte of an array, its padding included. */
static inline void set_bytes(const Grid *grid, float *array, int byte) {
    memset(array - grid->origin, byte, sizeof(float) * grid->length);
}

static inline double sum_of_row_results(const Fixture *f) {
    return rows_sum(f->grid, grid_box(f->grid), f->row_results);
}

/* The index of the neighbour below or above. */
static inline ptrdiff_t neighbour(const Fixture *f, ptrdiff_t i, int axis, int up) {
    return up ? i + f->stride[axis] : i - f->stride[axis];
}

/* The index of a cell's low or high face. */
static inline ptrdiff_t face_of(const Fixture *f, ptrdiff_t i, int axis, int up) {
    return i + up * f->stride[axis];
}

static inline bool is_linked(const Fixture *f, ptrdiff_t i, int stagger, int axis, int up) {
    return !f->cut || links_at(f, i) & LINK_BIT(stagger, axis, up);
}

static inline double smoothstep(double t) {
    return t * t * (3 - 2 * t);
}

static inline void randomize_array(Fixture *f, int array, uint64_t *seed) {
    float *values = f->now[array] - f->grid->origin;
    for (ptrdiff_t k = 0; k < f->grid->length; k++) {
        const float value = uniform(seed, -1, 1);
        if (array == SOLID_DISTANCE) {
            values[k] = 4 * value;
        } else if (array >= SOLID_OPEN && array < SOLID_OPEN + 3) {
            values[k] = fmaxf(value + 0.6f, 0) / 1.6f;
        } else if (array == SOLID_LINKS) {
            const uint32_t bits = (uint32_t)(*seed >> 33); /* the low bits are not very random */
            memcpy(&values[k], &bits, sizeof bits);
        } else {
            values[k] = value;
        }
    }
}

/* Gives an array, its padding included, new random values. Keep them as input afterwards. */
static inline void fill_uniformly(Fixture *f, int array, float low, float high) {
    uint64_t seed = f->width * ARRAY_COUNT + array;
    for (ptrdiff_t i = -f->grid->origin; i < f->grid->length - f->grid->origin; i++) {
        f->now[array][i] = uniform(&seed, low, high);
    }
}

static inline Fixture create_fixture(int dim, int width) {
    DEFAULT(host, host);
    host.threads = 1;
    flue_grid lattice = grid_of(width, ROWS, dim == 3 ? ROWS : 0);
    lattice.boundary[FLUE_RIGHT] = FLUE_BOUNDARY_OPEN;
    lattice.boundary[FLUE_BOTTOM] = FLUE_BOUNDARY_OPEN;
    flue_sim *sim = create(lattice, NULL, &host);
    const Grid *grid = &sim->gas.domain.grid;
    Fixture f = {.sim = sim,
                 .grid = grid,
                 .dim = dim,
                 .width = width,
                 .stride = grid->stride,
                 .block_size = sizeof(float) * ARRAY_COUNT * grid->length};
    f.now_block = malloc(f.block_size);
    f.old_block = malloc(f.block_size);
    f.solid_block = calloc(ARRAY_COUNT - SOLID_OPEN, sizeof(float) * grid->length);
    f.row_starts = calloc((size_t)TABLE_ROWS * TABLE_ROWS, sizeof(ptrdiff_t));
    assert_true(f.now_block && f.old_block && f.solid_block && f.row_starts);
    uint64_t seed = 2 * width + dim;
    for (int array = 0; array < ARRAY_COUNT; array++) {
        f.now[array] = f.now_block + array * grid->length + grid->origin;
        f.old[array] = f.old_block + array * grid->length + grid->origin;
        randomize_array(&f, array, &seed);
    }
    const ptrdiff_t plane = dim == 3 ? TABLE_ROWS : 0;
    f.solids = (Solids){.distance = f.now[SOLID_DISTANCE],
                        .links = (const int32_t *)solid_copy(&f, SOLID_LINKS),
                        .rows = {.start = f.row_starts + 1 + plane, .plane = plane}};
    for (int axis = 0; axis < 3; axis++) {
        f.solids.open[axis] = solid_copy(&f, SOLID_OPEN + axis);
        f.solids.velocity[axis] = solid_copy(&f, SOLID_VELOCITY + axis);
    }
    keep_as_input(&f);
    return f;
}

static inline void destroy_fixture(Fixture *f) {
    free(f->now_block);
    free(f->old_block);
    free(f->solid_block);
    free(f->row_starts);
    flue_destroy(f->sim);
}

typedef void KernelCheck(Fixture *f);

static inline void run_check(KernelCheck *check, Fixture *f) {
    /* A kernel that writes no row results must not pass on those of the build before it. They are
     * large, and not NaN, because a maximum can skip a NaN. */
    for (int row = 0; row < ROW_RESULTS; row++) {
        f->row_results[row] = 1e30f;
    }
    check(f);
    assert_nothing_else_changed(f);
}

/* Part of a vector, whole ones, and a split row that is full or nearly so. */
static inline bool is_telling_width(int width) {
    return width == 1 || width == 6 || (width >= 31 && width <= 33) || width == MAX_WIDTH;
}

static inline void for_every_build(KernelCheck *check, bool is_quick) {
    for (int dim = 2; dim <= 3; dim++) {
        for (int width = 1; width <= MAX_WIDTH; width++) {
            if (is_quick && !is_telling_width(width)) {
                continue;
            }
            Fixture f = create_fixture(dim, width);
            int builds_run = 0;
            for (KernelIsa isa = KERNELS_BASELINE; isa <= KERNELS_NEON; isa++) {
                f.kernels = kernels_for(isa, dim);
                if (f.kernels) {
                    f.cut = false;
                    run_check(check, &f);
                    f.cut = true;
                    run_check(check, &f);
                    builds_run++;
                }
            }
            destroy_fixture(&f);
            assert_true(builds_run > 0);
        }
    }
}

/* Defines a test whose body runs for every build, width and value of `cut`, with a fixture `f`. */
#define KERNEL_TEST(name) KERNEL_TEST_ON_WIDTHS(name, false)

/* The same on a few widths, in a tenth of the time. */
#define QUICK_KERNEL_TEST(name) KERNEL_TEST_ON_WIDTHS(name, true)

#define KERNEL_TEST_ON_WIDTHS(name, is_quick) \
    static void name##_check(Fixture *f); \
    TEST(name) { \
        for_every_build(name##_check, is_quick); \
    } \
    static void name##_check(Fixture *f)

#endif

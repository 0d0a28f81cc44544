/* The two limits of a roofline model: memory bandwidth, from a triad over arrays far larger than
 * the caches, and the peak rate of additions and multiplications. Neither uses fused multiply-add,
 * since the kernels do not. */
#include "bench/cases.h"
#include "tools/lib/render/image.h"

#include <stdlib.h>

enum {
    ARRAY_LENGTH = 1 << 25, /* floats, or 128 MiB, in each of three arrays */
    CHUNKS = 256,           /* of work to share out, which is one for each of the most threads */
    CHUNK_LENGTH = ARRAY_LENGTH / CHUNKS,
    TRIAD_BYTES = 4 * sizeof(float) /* for each element: three reads and a write */
};

enum {
    LANES = 16, /* floats in the widest vector */
    /* Independent chains of operations. Too few would wait on each operation's latency, and many
     * more would not fit in the 16 vector registers of SSE and AVX2. The pragmas repeat it. */
    CHAINS = 12,
    CHAIN_LENGTH = 20000, /* so long that loading and storing the chains does not count */
    CHAIN_SPACING = 1024  /* floats between chunks, so that no two share a cache line */
};

typedef struct Arrays {
    float *a, *b, *c; /* in the same allocation as this struct */
    int threads;
} Arrays;

static void *set_up(const Case *self, Problem *problem) {
    Arrays *arrays = allocate(1, sizeof *arrays + sizeof(float) * 3 * ARRAY_LENGTH, problem);
    if (!arrays) {
        return NULL;
    }
    arrays->a = (float *)(arrays + 1);
    arrays->b = arrays->a + ARRAY_LENGTH;
    arrays->c = arrays->b + ARRAY_LENGTH;
    arrays->threads = self->threads;
    /* Each thread touches its own pages first, which places them in its own NUMA node. */
#pragma omp parallel for num_threads(self->threads)
    for (int k = 0; k < ARRAY_LENGTH; k++) {
        arrays->a[k] = 1;
        arrays->b[k] = 1;
        arrays->c[k] = 1;
    }
    return arrays;
}

/* Frees the arrays, and returns `work` with the thread count filled in. */
static Work tear_down(Arrays *arrays, Work work) {
    work.team = arrays->threads;
    free(arrays);
    return work;
}

VECTORISED static void triad(float *a, const float *b, const float *c) {
#pragma omp simd
    for (int k = 0; k < CHUNK_LENGTH; k++) {
        a[k] += 0.5f * b[k] * c[k];
    }
}

static void run_bandwidth(void *state) {
    const Arrays *arrays = state;
#pragma omp parallel for num_threads(arrays->threads)
    for (ptrdiff_t first = 0; first < ARRAY_LENGTH; first += CHUNK_LENGTH) {
        triad(arrays->a + first, arrays->b + first, arrays->c + first);
    }
}

static Work tear_down_bandwidth(void *state) {
    const double elements = ARRAY_LENGTH;
    return tear_down(state, (Work){.cells = elements, .bytes = elements * (double)TRIAD_BYTES});
}

/* Half of the chains multiply by one and half add zero, so the values never overflow. Both numbers
 * come from memory, or the compiler would remove the work. */
VECTORISED static void run_chains(float *values) {
    const float one = values[0];
    const float zero = values[0] - 1;
#pragma omp simd
    for (int lane = 0; lane < LANES; lane++) {
        float chain[CHAINS];
#pragma GCC unroll 12
        for (int k = 0; k < CHAINS; k++) {
            chain[k] = values[LANES * k + lane];
        }
        for (int link = 0; link < CHAIN_LENGTH; link++) {
#pragma GCC unroll 12
            for (int k = 0; k < CHAINS; k++) {
                chain[k] = k % 2 ? chain[k] * one : chain[k] + zero;
            }
        }
#pragma GCC unroll 12
        for (int k = 0; k < CHAINS; k++) {
            values[LANES * k + lane] = chain[k];
        }
    }
}

static void run_arithmetic(void *state) {
    const Arrays *arrays = state;
#pragma omp parallel for num_threads(arrays->threads)
    for (ptrdiff_t chunk = 0; chunk < CHUNKS; chunk++) {
        run_chains(arrays->a + CHAIN_SPACING * chunk);
    }
}

static Work tear_down_arithmetic(void *state) {
    const double links = (double)LANES * (double)CHUNKS * (double)CHAIN_LENGTH;
    return tear_down(state, (Work){.cells = links, .flops = links * (double)CHAINS});
}

const Method bandwidth_method = {
    .set_up = set_up, .run = run_bandwidth, .tear_down = tear_down_bandwidth};
const Method arithmetic_method = {
    .set_up = set_up, .run = run_arithmetic, .tear_down = tear_down_arithmetic};

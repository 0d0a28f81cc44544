/* This machine's limits: the bandwidth of a triad far larger than the caches, and the peak of
 * additions and multiplications. Neither fuses the two, since the kernels do not. */
#include "bench/cases.h"
#include "tools/lib/render/image.h"

#include <stdlib.h>

enum { FLOATS = 1 << 25, PIECES = 256, CHAINS = 12, ROUNDS = 20000 };

typedef struct Probe {
    float *a, *b, *c;
    int threads;
} Probe;

static void *set_up(const Case *self, Problem *problem) {
    Probe *probe = allocate(1, sizeof *probe + sizeof(float) * 3 * FLOATS, problem);
    if (probe) {
        float *floats = (float *)(probe + 1);
        *probe = (Probe){floats, floats + FLOATS, floats + (ptrdiff_t)2 * FLOATS, self->threads};
#pragma omp parallel for num_threads(self->threads)
        for (int k = 0; k < FLOATS; k++) {
            probe->a[k] = probe->b[k] = probe->c[k] = 1;
        }
    }
    return probe;
}

VECTORISED static void triad(float *a, const float *b, const float *c) {
#pragma omp simd
    for (int k = 0; k < FLOATS / PIECES; k++) {
        a[k] += 0.5f * b[k] * c[k];
    }
}

static void stream(void *state) {
    const Probe *probe = state;
#pragma omp parallel for num_threads(probe->threads)
    for (ptrdiff_t first = 0; first < FLOATS; first += FLOATS / PIECES) {
        triad(probe->a + first, probe->b + first, probe->c + first);
    }
}

/* Enough separate chains to hide the latency, in as many registers as every build has. */
VECTORISED static void churn(float *values) {
    const float factor = values[0], term = values[0] - 1;
#pragma omp simd
    for (int lane = 0; lane < 16; lane++) {
        float chain[CHAINS];
#pragma GCC unroll 12
        for (int k = 0; k < CHAINS; k++) {
            chain[k] = values[16 * k + lane];
        }
        for (int round = 0; round < ROUNDS; round++) {
#pragma GCC unroll 12
            for (int k = 0; k < CHAINS; k++) {
                chain[k] = k % 2 ? chain[k] * factor : chain[k] + term;
            }
        }
#pragma GCC unroll 12
        for (int k = 0; k < CHAINS; k++) {
            values[16 * k + lane] = chain[k];
        }
    }
}

static void compute(void *state) {
    const Probe *probe = state;
#pragma omp parallel for num_threads(probe->threads)
    for (ptrdiff_t piece = 0; piece < PIECES; piece++) {
        churn(probe->a + 1024 * piece);
    }
}

static Work finish(void *state, Work work) {
    work.team = ((Probe *)state)->threads;
    free(state);
    return work;
}

static Work finish_stream(void *state) {
    return finish(state, (Work){.cells = FLOATS, .bytes = 16.0 * FLOATS});
}

static Work finish_compute(void *state) {
    return finish(
        state, (Work){.cells = 16.0 * PIECES * ROUNDS, .flops = 16.0 * PIECES * ROUNDS * CHAINS});
}

const Method bandwidth_method = {set_up, stream, finish_stream};
const Method arithmetic_method = {set_up, compute, finish_compute};

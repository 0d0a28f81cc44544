/* Times FFTW in single precision on the Poisson equation, laplacian(p) = b, with unit cells.
 *
 * In a closed box the cosine transform diagonalises the discrete Laplacian. So a solve is a forward
 * transform (DCT-II), a division by the eigenvalues and the inverse transform (DCT-III), and is
 * exact but for rounding. Planning is not timed.
 *
 *     peer-fftw FILE.npy THREADS */
#include "bench/peers/peer.h"
#include "tools/lib/system/clock.h"

#include <fftw3.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* The constant mode's eigenvalue is zero. This keeps the division by it finite without a branch. */
#define EIGENVALUE_SHIFT 1e-30f

static float *allocate_floats(size_t count) {
    float *values = fftwf_alloc_real(count);
    require(values != NULL, RUN_FAILED, "out of memory");
    return values;
}

/* Returns those of the second difference along a row of cells with closed ends. */
static float *make_eigenvalues(int cells) {
    float *eigenvalues = allocate_floats((size_t)cells);
    for (int k = 0; k < cells; k++) {
        eigenvalues[k] = (float)(2 * cos(M_PI * k / cells) - 2);
    }
    return eigenvalues;
}

static fftwf_plan plan_transform(const Array *b, float *in, float *out, fftwf_r2r_kind kind) {
    /* FFTW lists the slowest axis first. */
    int shape[3] = {0};
    for (int axis = 0; axis < b->dimensions; axis++) {
        shape[b->dimensions - 1 - axis] = b->count[axis];
    }
    const fftwf_r2r_kind kinds[3] = {kind, kind, kind};
    fftwf_plan plan = fftwf_plan_r2r(b->dimensions, shape, in, out, kinds, FFTW_MEASURE);
    require(plan != NULL, RUN_FAILED, "FFTW cannot plan the transform");
    return plan;
}

static void divide_by_eigenvalues(const Array *b, float *modes, float *const eigenvalues[3],
                                  int threads) {
    /* A transform and its inverse together multiply by twice the length of each axis. */
    const float normalisation = 1.0f / (float)(array_size(b) << b->dimensions);
#pragma omp parallel for collapse(2) num_threads(threads)
    for (int z = 0; z < b->count[2]; z++) {
        for (int y = 0; y < b->count[1]; y++) {
            const float across = eigenvalues[1][y] + eigenvalues[2][z] - EIGENVALUE_SHIFT;
            float *row = modes + cell_index(b, (int[]){0, y, z});
            for (int x = 0; x < b->count[0]; x++) {
                row[x] *= normalisation / (eigenvalues[0][x] + across);
            }
        }
    }
    modes[0] = 0; /* The mean pressure is arbitrary. */
}

/* Returns b - laplacian(p) in one cell. Beyond a wall, the pressure is the cell's own. */
static double residual_at(const Array *b, const float *p, const int cell[3]) {
    const ptrdiff_t i = cell_index(b, cell);
    double residual = b->values[i];
    ptrdiff_t stride = 1;
    for (int axis = 0; axis < 3; axis++) {
        const double below = cell[axis] > 0 ? p[i - stride] : p[i];
        const double above = cell[axis] < b->count[axis] - 1 ? p[i + stride] : p[i];
        residual -= below + above - 2.0 * p[i];
        stride *= b->count[axis];
    }
    return residual;
}

static double relative_residual(const Array *b, const float *p) {
    double residual_squares = 0;
    double b_squares = 0;
    for (int z = 0; z < b->count[2]; z++) {
        for (int y = 0; y < b->count[1]; y++) {
            for (int x = 0; x < b->count[0]; x++) {
                const int cell[3] = {x, y, z};
                const double residual = residual_at(b, p, cell);
                const float value = b->values[cell_index(b, cell)];
                residual_squares += residual * residual;
                b_squares += value * value;
            }
        }
    }
    return sqrt(residual_squares / b_squares);
}

int main(int argc, char **argv) {
    const int threads = argc == 3 ? (int)strtol(argv[2], NULL, 10) : 0;
    require(threads > 0, WRONG_INPUT, "usage: peer-fftw FILE.npy THREADS");
    const Array b = read_right_hand_side(argv[1]);
    float *p = allocate_floats(array_size(&b));
    float *input = allocate_floats(array_size(&b));
    float *eigenvalues[3];
    for (int axis = 0; axis < 3; axis++) {
        eigenvalues[axis] = make_eigenvalues(b.count[axis]);
    }

    require(fftwf_init_threads(), RUN_FAILED, "FFTW cannot start its threads");
    fftwf_plan_with_nthreads(threads);
    fftwf_plan forward = plan_transform(&b, input, p, FFTW_REDFT10);
    fftwf_plan inverse = plan_transform(&b, p, p, FFTW_REDFT01);
    /* Planning overwrites the arrays, so the input is filled after it. */
    memcpy(input, b.values, sizeof(float) * array_size(&b));

    double seconds[TIMED_SOLVES];
    for (int solve = 0; solve < TIMED_SOLVES; solve++) {
        const double start = seconds_now();
        fftwf_execute(forward);
        divide_by_eigenvalues(&b, p, eigenvalues, threads);
        fftwf_execute(inverse);
        seconds[solve] = seconds_now() - start;
    }
    print_result(seconds, relative_residual(&b, p));
    return 0;
}

/* Solves a right-hand side from `flue-bench --dump` with FFTW's single-precision cosine transform,
 * which is exact for a closed box. Prints the median time and the residual left, as JSON.
 *
 *     peer-fftw FILE.npy THREADS */
#include "bench/peers/peer.h"

#include <fftw3.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static void divide_by_eigenvalues(const Array *b, float *x, float *const eigenvalues[3],
                                  int threads) {
    const float scale = 1.0f / (float)(array_size(b) << b->dimensions);
#pragma omp parallel for num_threads(threads)
    for (int row = 0; row < b->count[1] * b->count[2]; row++) {
        const float across =
            eigenvalues[1][row % b->count[1]] + eigenvalues[2][row / b->count[1]] - 1e-30f;
        for (int k = 0; k < b->count[0]; k++) {
            x[(ptrdiff_t)row * b->count[0] + k] *= scale / (eigenvalues[0][k] + across);
        }
    }
    x[0] = 0;
}

int main(int count, char **words) {
    const Array b = read_right_side(count == 3 ? words[1] : "");
    const int threads = (int)strtol(words[2], NULL, 10);
    const int sizes[3] = {b.count[2], b.count[1], b.count[0]}, *shape = sizes + 3 - b.dimensions;
    float *x = fftwf_alloc_real(array_size(&b)), *source = fftwf_alloc_real(array_size(&b)),
          *eigenvalues[3];
    for (int axis = 0; axis < 3; axis++) {
        eigenvalues[axis] = fftwf_alloc_real((size_t)b.count[axis]);
        for (int k = 0; k < b.count[axis]; k++) {
            eigenvalues[axis][k] = (float)(2 * cos(M_PI * k / b.count[axis]) - 2);
        }
    }
    fftwf_init_threads();
    fftwf_plan_with_nthreads(threads);
    fftwf_plan forward =
        fftwf_plan_r2r(b.dimensions, shape, source, x,
                       (fftwf_r2r_kind[]){FFTW_REDFT10, FFTW_REDFT10, FFTW_REDFT10}, FFTW_MEASURE);
    fftwf_plan back =
        fftwf_plan_r2r(b.dimensions, shape, x, x,
                       (fftwf_r2r_kind[]){FFTW_REDFT01, FFTW_REDFT01, FFTW_REDFT01}, FFTW_MEASURE);
    memcpy(source, b.values, sizeof(float) * array_size(&b));
    double seconds[RUNS];
    for (int run = 0; run < RUNS; run++) {
        seconds[run] = -seconds_now();
        fftwf_execute(forward);
        divide_by_eigenvalues(&b, x, eigenvalues, threads);
        fftwf_execute(back);
        seconds[run] += seconds_now();
    }
    double left = 0, whole = 0;
    for (ptrdiff_t i = 0; i < (ptrdiff_t)array_size(&b); i++) {
        double residual = b.values[i];
        for (ptrdiff_t axis = 0, step = 1; axis < 3; step *= b.count[axis++]) {
            const ptrdiff_t at = i / step % b.count[axis];
            residual -= (double)x[i - step * (at > 0)] + x[i + step * (at < b.count[axis] - 1)] -
                        2.0 * x[i];
        }
        left += residual * residual, whole += b.values[i] * b.values[i];
    }
    print_outcome(seconds, sqrt(left / whole));
    return 0;
}

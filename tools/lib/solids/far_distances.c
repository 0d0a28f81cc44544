/* Fast sweeping (Zhao, 2005): |grad d| = 1 is solved with upwind differences, by passing through
 * the lattice once towards each of its corners. */
#include "tools/lib/solids/far_distances.h"

#include <stdlib.h>

/* Samples above this fraction of the largest were interpolated from some beyond the band. */
#define TRUSTED_FRACTION 0.7f

#define UNKNOWN 1e9f /* m */

/* Takes in the nearer neighbour on each axis, from the least up, while that is upwind. */
static double upwind_distance(const SampledSolid *solid, const int at[3]) {
    double nearest[3];
    for (int axis = 0; axis < 3; axis++) {
        nearest[axis] = (double)UNKNOWN;
        for (int side = -1; side <= 1; side += 2) {
            int beside[3] = {at[0], at[1], at[2]};
            beside[axis] = CLAMP(at[axis] + side, 0, solid->distances.count[axis] - 1);
            const double distance = solid->distances.values[sample_index(solid, beside)];
            nearest[axis] = MIN(nearest[axis], distance);
        }
    }
    const double least = MIN(MIN(nearest[0], nearest[1]), nearest[2]);
    const double most = MAX(MAX(nearest[0], nearest[1]), nearest[2]);
    const double middle =
        CLAMP(nearest[2], MIN(nearest[0], nearest[1]), MAX(nearest[0], nearest[1]));
    const double above[3] = {0, middle - least, most - least};
    double rise = solid->spacing;
    double sum = 0;
    double squares = -solid->spacing * solid->spacing;
    for (int used = 2; used <= 3 && rise > above[used - 1]; used++) {
        sum += above[used - 1];
        squares += above[used - 1] * above[used - 1];
        rise = (sum + sqrt(MAX(sum * sum - used * squares, 0))) / used;
    }
    return least + rise;
}

static void sweep_towards(const SampledSolid *solid, int corner, const bool *is_far, float least) {
    const size_t total = array_size(&solid->distances);
    for (size_t k = 0; k < total; k++) {
        int at[3];
        sample_coordinates(solid, k, at);
        for (int axis = 0; axis < 3; axis++) {
            at[axis] = corner >> axis & 1 ? at[axis] : solid->distances.count[axis] - 1 - at[axis];
        }
        const size_t sample = sample_index(solid, at);
        if (is_far[sample]) {
            const float found = (float)upwind_distance(solid, at);
            solid->distances.values[sample] = CLAMP(found, least, solid->distances.values[sample]);
        }
    }
}

bool extend_distances(SampledSolid *solid, Problem *problem) {
    const size_t total = array_size(&solid->distances);
    float *distances = solid->distances.values;
    bool *is_far = allocate(total, sizeof(bool), problem);
    CHECK(is_far);
    float trusted = 0;
    for (size_t k = 0; k < total; k++) {
        trusted = MAX(trusted, TRUSTED_FRACTION * distances[k]);
    }
    for (size_t k = 0; k < total; k++) {
        is_far[k] = distances[k] > trusted;
        distances[k] = is_far[k] ? UNKNOWN : distances[k];
    }
    for (int corner = 0; corner < 8; corner++) {
        sweep_towards(solid, corner, is_far, trusted);
    }
    free(is_far);
    return true;
}

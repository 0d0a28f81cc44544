/* One point's distance to a shape. The same for every build; shape_rows.h does whole vectors. */
#include "kernels/shape.h"

#include <math.h>
#include <stddef.h>

void shape_to_local(const Shape *shape, const float point[3], float local[3]) {
    for (int a = 0; a < 3; a++) {
        local[a] = 0;
        for (int b = 0; b < 3; b++) {
            local[a] += shape->axes[a][b] * (point[b] - shape->center[b]);
        }
    }
}

void shape_from_local(const Shape *shape, const float local[3], float point[3]) {
    for (int b = 0; b < 3; b++) {
        point[b] = shape->center[b];
        for (int a = 0; a < 3; a++) {
            point[b] += shape->axes[a][b] * local[a];
        }
    }
}

static float larger(float a, float b) {
    return a > b ? a : b;
}

/* Linear interpolation, with the outermost samples continued outwards. */
static float interpolate_samples(const Shape *shape, int dim, const float local[3]) {
    ptrdiff_t base = 0, stride = 1, step[3];
    float part[3], corner[8];
    for (int a = 0; a < dim; a++) {
        const int last = shape->sample_counts[a] - 1;
        const float along = (local[a] / shape->half[a] + 1) * 0.5f * (float)(last + 1) - 0.5f;
        const float clamped = -larger(-larger(along, 0), (float)-last);
        const int below = (int)clamped;
        part[a] = clamped - (float)below;
        step[a] = below < last ? stride : 0;
        base += below * stride;
        stride *= last + 1;
    }
    for (int c = 0; c < 1 << dim; c++) {
        ptrdiff_t at = base;
        for (int a = 0; a < dim; a++) {
            at += c >> a & 1 ? step[a] : 0;
        }
        corner[c] = shape->samples[at];
    }
    for (int a = dim - 1; a >= 0; a--) {
        // NOLINTNEXTLINE(clang-analyzer-core.*): it cannot see that dim is 2 or 3
        for (int c = 0; c < 1 << a; c++) {
            corner[c] += part[a] * (corner[c + (1 << a)] - corner[c]);
        }
    }
    // NOLINTNEXTLINE(clang-analyzer-core.*): it cannot see that dim is 2 or 3
    return corner[0] * shape->sample_scale;
}

float shape_distance(const Shape *shape, int dim, const float point[3]) {
    float local[3], outside = 0, deepest = -INFINITY;
    shape_to_local(shape, point, local);
    for (int a = 0; a < dim; a++) {
        const float beyond = fabsf(local[a]) - shape->half[a];
        outside += beyond > 0 ? beyond * beyond : 0;
        deepest = larger(deepest, beyond);
    }
    if (shape->samples) {
        const float sampled = interpolate_samples(shape, dim, local);
        const float gap = larger(sampled, 0);
        return (outside > 0 ? sqrtf(outside + gap * gap) : sampled) - shape->radius;
    }
    return (deepest > 0 ? sqrtf(outside) : deepest) - shape->radius;
}

/* Each span is a cubic Hermite curve. Its tangents point as Catmull and Rom's do, from the point
 * before to the point after, but are as long as the span's own chord. So a short span between two
 * long ones makes no loop. */
#include "engine/forces/curves.h"

#include "engine/core/numbers.h"
#include "engine/objects/shapes.h"

#include <string.h>

/* A span is cut into this many segments, or fewer if the curve would have more than the second. */
enum { SEGMENTS_PER_SPAN = 8, ENOUGH_SEGMENTS = 96 };

typedef const float (*Points)[3];

static int segments_per_span(int point_count) {
    return CLAMP(ENOUGH_SEGMENTS / (point_count - 1), 1, SEGMENTS_PER_SPAN);
}

int polyline_count(int point_count) {
    return (point_count - 1) * segments_per_span(point_count) + 1;
}

/* A unit vector, or zero. A curve that ends where it starts has no corner there. */
static void find_tangent(Points points, int count, int index, float tangent[3]) {
    const int last = count - 1;
    const bool is_closed = distance_between(points[0], points[last]) == 0;
    const float *before = points[index > 0 ? index - 1 : is_closed ? last - 1 : 0];
    const float *after = points[index < last ? index + 1 : is_closed ? 1 : last];
    const float length = distance_between(before, after);
    for (int axis = 0; axis < 3; axis++) {
        tangent[axis] = length > 0 ? (after[axis] - before[axis]) / length : 0;
    }
}

void append_polyline(float *points, int point_count) {
    const Points given = (Points)points;
    const int segments = segments_per_span(point_count);
    float *out = points + (ptrdiff_t)3 * point_count;
    for (int span = 0; span < point_count - 1; span++) {
        const float *from = given[span];
        const float *to = given[span + 1];
        const float chord = distance_between(from, to);
        float leaving[3], arriving[3];
        find_tangent(given, point_count, span, leaving);
        find_tangent(given, point_count, span + 1, arriving);
        for (int k = 0; k < segments; k++) {
            const float t = (float)k / (float)segments;
            for (int axis = 0; axis < 3; axis++) {
                const float bend = t * (1 - t) * ((1 - t) * leaving[axis] - t * arriving[axis]);
                *out++ = from[axis] + t * t * (3 - 2 * t) * (to[axis] - from[axis]) + chord * bend;
            }
        }
    }
    memcpy(out, given[point_count - 1], sizeof given[0]);
}

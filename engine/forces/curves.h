/* The smooth curve through a force's points. The force's array holds the points that it was given,
 * and after them those of a polyline that follows the curve. */
#ifndef ENGINE_FORCES_CURVES_H
#define ENGINE_FORCES_CURVES_H

#include <flue/flue.h>

/* The number of points in the polyline, for two given points or more. */
int polyline_count(int point_count);

static inline const float *polyline_of(const flue_force *force) {
    return force->points + (ptrdiff_t)3 * force->point_count;
}

/* Writes the polyline after the given points, where there must be room for it. */
void append_polyline(float *points, int point_count);

#endif

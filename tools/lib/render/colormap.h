/* The colour map that field views and their legends share. */
#ifndef TOOLS_LIB_RENDER_COLORMAP_H
#define TOOLS_LIB_RENDER_COLORMAP_H

#include "tools/lib/render/image.h"

/* Returns the sRGB colour of a value from -1 to 1. The map diverges from black at 0: through blue
 * for negative values, and through red to yellow for positive ones. */
static inline rgba colormap(float value) {
    /* Evenly spaced, four to a unit. */
    static const rgba stops[] = {
        {0.80f, 0.98f, 1.00f, 1}, {0.25f, 0.75f, 0.92f, 1}, {0.13f, 0.43f, 0.78f, 1},
        {0.10f, 0.18f, 0.46f, 1}, {0.04f, 0.04f, 0.07f, 1}, {0.42f, 0.10f, 0.36f, 1},
        {0.80f, 0.24f, 0.26f, 1}, {0.98f, 0.58f, 0.14f, 1}, {1.00f, 0.96f, 0.68f, 1}};
    const float position = CLAMP(4 + 4 * value, 0.0f, 7.999f); /* just short of the last stop */
    const int stop = (int)position;
    return stops[stop] + (stops[stop + 1] - stops[stop]) * (position - (float)stop);
}

/* The colour of a particle, for a value from 0 to 1. It starts in the blue, so that one at rest
 * shows against the dark. */
static inline rgba particle_colormap(float value) {
    static const rgba stops[] = {{0.16f, 0.25f, 0.62f, 1},
                                 {0.13f, 0.55f, 0.80f, 1},
                                 {0.35f, 0.80f, 0.70f, 1},
                                 {0.95f, 0.85f, 0.35f, 1},
                                 {1.00f, 0.98f, 0.92f, 1}};
    const float position = CLAMP(4 * value, 0.0f, 3.999f);
    const int stop = (int)position;
    return stops[stop] + (stops[stop + 1] - stops[stop]) * (position - (float)stop);
}

/* A cubic that is near enough to the sRGB curve for a colour map. */
static inline rgba approximate_linear(rgba srgb) {
    return srgb * srgb * (0.75f + 0.25f * srgb);
}

/* Sums over the magnitudes of the values in a view, from which its range is found. */
typedef struct Magnitudes {
    double sum, sum_of_squares, largest;
} Magnitudes;

static inline void add_magnitude(Magnitudes *magnitudes, double magnitude) {
    magnitudes->sum += magnitude;
    magnitudes->sum_of_squares += magnitude * magnitude;
    magnitudes->largest = MAX(magnitudes->largest, magnitude);
}

/* Returns a round value for the top of the colour map. */
float automatic_range(const Magnitudes *magnitudes);

#endif

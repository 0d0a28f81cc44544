/* Short ways to set up and measure liquids through the public calls. */
#ifndef TESTS_ENGINE_LIQUIDS_H
#define TESTS_ENGINE_LIQUIDS_H

#include "tests/support.h"

static inline flue_shape box_between(const float low[3], const float high[3]) {
    DEFAULT(shape, shape);
    shape.kind = FLUE_SHAPE_BOX;
    for (int axis = 0; axis < 3; axis++) {
        shape.center[axis] = (low[axis] + high[axis]) / 2;
        shape.extent[axis] = high[axis] - low[axis];
    }
    return shape;
}

/* A rectangle in 2D, which in 3D goes through the whole depth of the grid. */
static inline flue_shape slab_between(float left, float bottom, float right, float top) {
    return box_between((float[3]){left, bottom, -10}, (float[3]){right, top, 10});
}

static inline int32_t add_liquid_of(flue_sim *sim, float density) {
    DEFAULT(liquid, liquid);
    liquid.density = density;
    int32_t number = -1;
    OK(flue_add_liquid(sim, &liquid, &number));
    return number;
}

static inline flue_liquid_view particles_of(flue_sim *sim) {
    DEFAULT(liquid_view, particles);
    OK(flue_view_liquids(sim, &particles));
    return particles;
}

/* That of one liquid's particles, in m^3, or in m^2 in 2D. */
static inline double volume_of(flue_sim *sim, int32_t number) {
    const flue_liquid_view particles = particles_of(sim);
    int count = 0;
    for (int k = 0; k < particles.count; k++) {
        count += (particles.liquid ? (int32_t)particles.liquid[k] : 0) == number;
    }
    return count * pow(particles.spacing, particles.position[2] ? 3 : 2);
}

#endif

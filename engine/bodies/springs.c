#include "engine/bodies/springs.h"

#include "engine/core/numbers.h"

#include <math.h>

/* Below this fraction of its rest volume the gas pushes no harder. Without a floor, the pressure
 * of a body that is flattened or turned inside out would be infinite or negative. */
#define MIN_VOLUME_RATIO 0.05f

#define MIN_LENGTH 1e-12f /* m; keeps the force finite when a spring's ends coincide */

/* out = the vector of point `to` minus that of point `from`. The vector starts at
 * `first_component`, which is 0 for the position and dim for the velocity. */
static inline void difference(const StateVector *y, int dim, int first_component, int from, int to,
                              float out[3]) {
    for (int axis = 0; axis < 3; axis++) {
        const float *values = y->component[first_component + axis];
        out[axis] = axis < dim ? values[to] - values[from] : 0;
    }
}

/* Returns a spring's length, and sets `span` to the vector from its first end to its second. */
static inline float spring_length(const StateVector *y, int dim, const flue_spring *spring,
                                  float span[3]) {
    difference(y, dim, 0, spring->ends[0], spring->ends[1], span);
    return MAX(sqrtf(dot3(span, span)), MIN_LENGTH);
}

/* A face's area times its normal, which is half the cross product of two edges. A segment in 2D is
 * given a second edge of 2 along z, so that its area is its length. */
static void face_area_vector(const StateVector *y, int dim, const flue_face *face, float area[3]) {
    float a[3];
    float b[3] = {0, 0, 2};
    difference(y, dim, 0, face->corners[0], face->corners[1], a);
    if (dim == 3) {
        difference(y, dim, 0, face->corners[0], face->corners[2], b);
    }
    area[0] = (a[1] * b[2] - a[2] * b[1]) / 2;
    area[1] = (a[2] * b[0] - a[0] * b[2]) / 2;
    area[2] = (a[0] * b[1] - a[1] * b[0]) / 2;
}

/* Sums the signed volumes of the cones from point 0 to each face. */
float enclosed_volume(const Body *body, int dim, const StateVector *y) {
    float volume = 0;
    for (int f = 0; f < body->def.face_count; f++) {
        const flue_face *face = &body->def.faces[f];
        float area[3], from_apex[3];
        face_area_vector(y, dim, face, area);
        difference(y, dim, 0, 0, face->corners[0], from_apex);
        volume += dot3(area, from_apex) / (float)dim;
    }
    return volume;
}

static float volume_ratio(const Body *body, int dim, const StateVector *y) {
    const float ratio = enclosed_volume(body, dim, y) / body->rest_volume;
    return MAX(ratio, MIN_VOLUME_RATIO);
}

/* The force on each face is shared equally among its `dim` corners. */
static void add_gas_pressure(const Body *body, int dim, const StateVector *y,
                             const StateVector *derivative) {
    const flue_body *def = &body->def;
    const float acceleration_per_area = copysignf(def->pressure, body->rest_volume) /
                                        (volume_ratio(body, dim, y) * def->mass * (float)dim);
    for (int f = 0; f < def->face_count; f++) {
        const flue_face *face = &def->faces[f];
        float area[3];
        face_area_vector(y, dim, face, area);
        for (int corner = 0; corner < dim; corner++) {
            for (int axis = 0; axis < dim; axis++) {
                float *acceleration = derivative->component[dim + axis];
                // NOLINTNEXTLINE(clang-analyzer-core.*): it cannot see that dim is 2 or 3
                acceleration[face->corners[corner]] += acceleration_per_area * area[axis];
            }
        }
    }
}

void add_spring_accelerations(const Body *body, int dim, const StateVector *y,
                              const StateVector *derivative) {
    const flue_body *def = &body->def;
    for (int s = 0; s < def->spring_count; s++) {
        const flue_spring *spring = &def->springs[s];
        float span[3], relative_velocity[3];
        const float length = spring_length(y, dim, spring, span);
        difference(y, dim, dim, spring->ends[0], spring->ends[1], relative_velocity);
        const float elastic = def->stiffness * (length - spring->length);
        const float viscous = def->damping * dot3(relative_velocity, span) / length;
        const float tension =
            spring->share * (elastic + viscous) + def->attraction / (length * length);
        const float acceleration_per_length = tension / (length * def->mass);
        for (int axis = 0; axis < dim; axis++) {
            float *acceleration = derivative->component[dim + axis];
            // NOLINTNEXTLINE(clang-analyzer-core.*): it cannot see that dim is 2 or 3
            acceleration[spring->ends[0]] += acceleration_per_length * span[axis];
            acceleration[spring->ends[1]] -= acceleration_per_length * span[axis];
        }
    }
    if (body->rest_volume != 0) {
        add_gas_pressure(body, dim, y, derivative);
    }
}

double spring_energy(const Body *body, int dim, const StateVector *y) {
    const flue_body *def = &body->def;
    double energy = 0;
    for (int s = 0; s < def->spring_count; s++) {
        const flue_spring *spring = &def->springs[s];
        float span[3];
        const float length = spring_length(y, dim, spring, span);
        const float stretch = length - spring->length;
        const float elastic = spring->share * def->stiffness * stretch * stretch / 2;
        energy += (double)(elastic - def->attraction / length);
    }
    if (body->rest_volume != 0) {
        const float pressure_times_volume = def->pressure * fabsf(body->rest_volume);
        energy -= (double)pressure_times_volume * log((double)volume_ratio(body, dim, y));
    }
    return energy;
}

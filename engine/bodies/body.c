#include "engine/bodies/body.h"

#include "engine/core/error.h"
#include "engine/core/numbers.h"
#include "engine/core/sizes.h"

enum { FLOATS_PER_LINE = 16 }; /* in a cache line */

flue_status body_allocate(Body *body, Memory *memory) {
    const size_t capacity =
        (size_t)(body_is_particles(body) ? body->def.capacity : body->def.point_count);
    /* Each array starts on a cache line, and has a line of padding after it. */
    const size_t lines = (capacity + FLOATS_PER_LINE - 1) / FLOATS_PER_LINE + 1;
    body->stride = lines * FLOATS_PER_LINE;
    /* Arrays that the integrator does not use are never touched, so they take no real memory. */
    const uint64_t bytes = sizeof(float) * POINT_ARRAYS * (uint64_t)body->stride;
    TRY(memory_get(memory, saturated_size(bytes), &body->arrays));
    return memory_get_zeroed(memory, capacity / BLOCK_POINTS + 1, &body->block_has_dead);
}

flue_status body_reserve_strides(Body *body, Memory *memory) {
    return body->strides
               ? FLUE_OK
               : memory_get(memory, sizeof(Stride) * (size_t)body->def.capacity, &body->strides);
}

void body_touch_arrays(const Body *body, int dim, int32_t integrator) {
    const flue_body *def = &body->def;
    const double most_born = def->burst + (double)def->rate * (double)def->lifetime;
    const double points =
        body_is_particles(body) ? MIN(most_born, def->capacity) : def->point_count;
    const int components = body_has_velocity(body) ? 2 * dim : dim;
    const int arrays = POINT_HISTORY + MAX_COMPONENTS * integrator_history_length(integrator);
    for (int array = 0; array < arrays; array++) {
        if (array < POINT_STATE || (array - POINT_STATE) % MAX_COMPONENTS < components) {
            memory_touch(body_array(body, array), sizeof(float) * (size_t)points);
        }
    }
}

void body_free(Body *body, Memory *memory) {
    memory_release(memory, body->arrays);
    memory_release(memory, body->strides);
    memory_release(memory, body->block_has_dead);
    memory_release(memory, (void *)body->def.points);
    memory_release(memory, (void *)body->def.springs);
    memory_release(memory, (void *)body->def.faces);
    deformation_free(&body->source_deformation, memory);
    memory_release(memory, (void *)body->source.samples);
}

void body_get_point(const Body *body, int dim, int k, float position[3], float velocity[3]) {
    const bool has_velocity = body_has_velocity(body);
    for (int axis = 0; axis < 3; axis++) {
        position[axis] = axis < dim ? body_array(body, POINT_STATE + axis)[k] : 0;
        velocity[axis] =
            axis < dim && has_velocity ? body_array(body, POINT_STATE + dim + axis)[k] : 0;
    }
}

void body_set_point(const Body *body, int dim, int k, const float position[3],
                    const float velocity[3]) {
    for (int axis = 0; axis < dim; axis++) {
        body_array(body, POINT_STATE + axis)[k] = position[axis];
        // NOLINTNEXTLINE(clang-analyzer-core.*): it cannot see that dim is 2 or 3
        body_array(body, POINT_STATE + dim + axis)[k] = velocity[axis];
    }
    body_array(body, POINT_HISTORY_LENGTH)[k] = 0;
}

void body_reset_points(Body *body, int dim) {
    const float at_rest[3] = {0};
    body->count = body->def.point_count;
    for (int k = 0; k < body->count; k++) {
        const flue_point *point = &body->def.points[k];
        body_set_point(body, dim, k, point->position, point->pinned ? at_rest : point->velocity);
        body_array(body, POINT_AGE)[k] = 0;
        body_array(body, POINT_TEMPERATURE)[k] = body->def.temperature;
    }
}

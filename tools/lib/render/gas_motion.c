/* Gathers the velocity from the faces to the centres of the coarse cells, one vector for each. */
#include "tools/lib/render/volume.h"

/* Faster gas is blurred as if it went this fraction of the box's height while the shutter is open.
 * One wild cell would otherwise make every ray slow. */
#define MAX_BLUR_HEIGHTS 0.25f

enum { PLANES_PER_BATCH = 4 };

static float max_speed(const Frame *frame, const GasMotion *motion) {
    return motion->shutter > 0 ? MAX_BLUR_HEIGHTS * (float)frame->gas.box[1] / motion->shutter
                               : INFINITY;
}

static void center_planes(const Frame *frame, const void *context, int first, int end,
                          rgba *scratch) {
    (void)scratch;
    const GasMotion *motion = context;
    const int *cells = frame->info.cells;
    const float cells_per_metre = 1 / frame->gas.cell_size, limit = max_speed(frame, motion);
    Vec3 *out = motion->velocity + (ptrdiff_t)first * cells[0] * cells[1];
    for (int z = first; z < end; z++) {
        for (int y = 0; y < cells[1]; y++) {
            for (int x = 0; x < cells[0]; x++) {
                const ptrdiff_t i = cell_index(frame, x, y, z);
                const Vec3 velocity = (Vec3){velocity_at(frame, 0, i), velocity_at(frame, 1, i),
                                             velocity_at(frame, 2, i), 0} *
                                      cells_per_metre;
                const float speed = sqrtf(dot(velocity, velocity));
                *out++ = speed > limit ? velocity * (limit / speed) : velocity;
            }
        }
    }
}

/* Rays through liquids are traced one by one, and not blurred. */
static float blurred_seconds(const Frame *frame) {
    return has_liquids(frame) ? 0 : shutter_seconds(frame);
}

bool needs_gas_motion(const Frame *frame) {
    return blurred_seconds(frame) != 0 || frame->request.pass == PASS_MOTION;
}

bool find_gas_motion(Frame *frame, GasMotion *motion) {
    *motion = (GasMotion){.shutter = blurred_seconds(frame)};
    if (!needs_gas_motion(frame)) {
        return true;
    }
    const int *cells = frame->info.cells;
    const size_t row = (size_t)cells[0], plane = row * (size_t)cells[1];
    const size_t count = plane * (size_t)cells[2], padding = plane + row + 1;
    Buffer *buffer = &frame->renderer->buffers[BUFFER_GAS_VELOCITY];
    CHECK(buffer_reserve(buffer, (count + padding) * sizeof(Vec3), frame->problem));
    motion->velocity = buffer->data;
    memset(motion->velocity + count, 0, padding * sizeof(Vec3));
    CHECK(parallel_rows(frame, cells[2], PLANES_PER_BATCH, 0, center_planes, motion));

    float fastest_squared = 0;
    for (size_t k = 0; k < count; k++) {
        fastest_squared = MAX(fastest_squared, dot(motion->velocity[k], motion->velocity[k]));
    }
    motion->reach = sqrtf(fastest_squared) * motion->shutter / 2;
    return true;
}

/* Prepares the gas of a 3D scene: finds its empty space, and lights it. */
#include "tools/lib/render/volume.h"

/* As a share of the temperature at which gas starts to glow. */
#define WARM_SHARE 0.55f

/* `look.fade` thins the gas out towards the box's top and sides. Nothing fades at the floor. */
static bool find_fades(Frame *frame, Volume *volume) {
    const FineGas *gas = &frame->gas;
    Buffer *buffer = &frame->renderer->buffers[BUFFER_FADES];
    const size_t count = (size_t)gas->cells[0] + (size_t)gas->cells[1] + (size_t)gas->cells[2];
    CHECK(buffer_reserve(buffer, count * sizeof(float), frame->problem));
    float *fade = buffer->data;
    for (int axis = 0; axis < 3; axis++) {
        volume->fade[axis] = fade;
        const float width = frame->look.fade * (float)gas->box[axis];
        for (int k = 0; k < gas->cells[axis]; k++) {
            const int to_lower = gas->first[axis] + k, to_upper = gas->box[axis] - 1 - to_lower;
            const int distance = axis == 1 ? to_upper : MIN(to_lower, to_upper);
            *fade++ = width > 0 && gas->box[axis] > 1 ? smoothstep((float)distance / width) : 1;
        }
    }
    return true;
}

/* Row 0 of this job is the sun, and row 1 the sky. */
static void cast_daylight(const Frame *frame, const void *volume, int first, int end,
                          rgba *scratch) {
    for (int row = first; row < end; row++) {
        (row == 0 ? cast_sunlight : cast_skylight)(frame, volume, scratch);
    }
}

static bool light_volume(Frame *frame, const Solids *solids, Volume *volume) {
    Buffer *sun = &frame->renderer->buffers[BUFFER_SUNLIGHT];
    CHECK(buffer_reserve(sun, fine_cell_count(frame) * sizeof *volume->sun, frame->problem));
    volume->sun = sun->data;
    const size_t scratch = MAX(sunlight_scratch(frame), skylight_scratch(frame));
    CHECK(parallel_rows(frame, 2, 1, scratch, cast_daylight, volume));

    CHECK(gather_light_grid(frame, volume));
    if (frame->look.firelight > 0) {
        find_fire_lights(frame, volume);
    }
    if (frame->fire_lights.count > 0) {
        CHECK(spread_fire_glow(frame, volume));
    }
    return shadow_light_grid(frame, volume, solids);
}

bool volume_prepare(Frame *frame, const Solids *solids, Volume *volume) {
    *volume = (Volume){.cell_length = REFERENCE_LENGTHS_PER_HEIGHT / (float)frame->gas.box[1],
                       .warm_temperature = WARM_SHARE * frame->material->min_glow_temperature,
                       .rows_per_plane = frame->gas.cells[1] + 2 * VOXEL_BORDER};
    CHECK(find_fades(frame, volume));
    CHECK(find_gas_motion(frame, &volume->motion));
    CHECK(find_empty_bricks(frame, volume));
    return frame->request.pass == PASS_MOTION || light_volume(frame, solids, volume);
}

/* Prepares the gas of a 3D scene: finds its empty space, and lights it. */
#include "tools/lib/render/volume.h"

#include <float.h>

/* As a share of the temperature at which gas starts to glow. */
#define WARM_SHARE 0.7f

/* Per reference length. Over the height of the grid, it adds about one 8-bit level to black. */
#define MIN_GLOW 1e-4f

#define FINE_BURN_SHARE \
    0.02f /* of a typical flame's rate; shorter steps begin before its sheet \
           */

static float find_glow_temperature(const Frame *frame) {
    const Material *material = frame->material;
    const Look *look = &frame->look;
    const float gain = exp2f(MAX(look->exposure, 0.0f)) * MAX(look->flame + look->reaction, 1.0f);
    int step = 0;
    while (step < FLAME_TABLE_STEPS &&
           brightest_channel(material->flame.light[step + 1]) * gain < MIN_GLOW) {
        step++;
    }
    return (float)(step * KELVIN_PER_STEP) / MAX(look->temperature_scale, FLT_EPSILON);
}

static float find_min_density(const Look *look) {
    const Ramp *ramp = &look->smoke_opacity_ramp;
    float density = MIN_EXTINCTION / MAX(look->opacity, FLT_EPSILON);
    for (int k = 0; k < ramp->count && ramp->stops[k].value[0] == 0; k++) {
        density = MAX(density, ramp->stops[k].position);
    }
    return density;
}

/* `look.fade` thins the gas out towards the box's top and sides. Nothing fades at the floor. */
static bool find_fades(Frame *frame, Volume *volume) {
    const FineGas *gas = &frame->gas;
    Buffer *buffer = &frame->renderer->buffers[BUFFER_FADES];
    const size_t count = (size_t)gas->cells[0] + 2 * (size_t)gas->cells[1] + (size_t)gas->cells[2];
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
    volume->flame_fade = volume->fade[1];
    volume->fade[1] = fade;
    const float height = plume_fade(&frame->look) * (float)gas->box[1];
    for (int y = 0; y < gas->cells[1]; y++) {
        const int to_top = gas->box[1] - 1 - gas->first[1] - y;
        fade[y] = volume->flame_fade[y] * (height > 0 ? smoothstep((float)to_top / height) : 1);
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
        if (frame->request.quality == QUALITY_FINAL) {
            CHECK(find_way_to_fire(frame, &volume->light_grid));
        }
    }
    return shadow_light_grid(frame, volume, solids);
}

Volume empty_volume(const Frame *frame) {
    Volume volume = {.cell_length = REFERENCE_LENGTHS_PER_HEIGHT / (float)frame->gas.box[1],
                     .opacity = frame->look.opacity,
                     .opacity_ramp = &frame->look.smoke_opacity_ramp,
                     .min_density = find_min_density(&frame->look),
                     .glow_temperature = find_glow_temperature(frame),
                     .rows_per_plane = frame->gas.cells[1] + 2 * VOXEL_BORDER};
    volume.warm_temperature = WARM_SHARE * volume.glow_temperature;
    volume.fine_burn_rate =
        glows_by_soot(&frame->look) ? FINE_BURN_SHARE * frame->look.soot.burn_rate : INFINITY;
    return volume;
}

bool volume_prepare(Frame *frame, const Solids *solids, Volume *volume) {
    *volume = empty_volume(frame);
    CHECK(find_fades(frame, volume));
    CHECK(find_gas_motion(frame, &volume->motion));
    CHECK(find_empty_bricks(frame, volume));
    return frame->request.pass == PASS_MOTION || light_volume(frame, solids, volume);
}

/* Smoke and flame along a single ray, by the method of ray_march.c. So a fire shows through a
 * liquid, and is mirrored in it. */
#include "tools/lib/render/rays.h"
#include "tools/lib/render/tracer.h"

INLINE void sample_gas(const Volume *volume, Vec3 position, bool is_final, Voxel *sample) {
    int first[3];
    float weights[9];
#pragma GCC unroll 3
    for (ptrdiff_t axis = 0; axis < 3; axis++) {
        float *weight = weights + 3 * axis;
        first[axis] = filter_weights(position[axis], is_final, &weight[0], &weight[1], &weight[2]);
    }
    interpolate_voxels(volume, first[0], row_index(volume, first[1], first[2]), weights, 1,
                       is_final, sample);
}

INLINE GasLight march_at_quality(const Tracer *tracer, Ray ray, float length, float jitter,
                                 bool is_final) {
    const Frame *frame = tracer->frame;
    const Volume *volume = tracer->gas;
    const float step = is_final ? MAX_FINAL_STEP : PREVIEW_STEP;
    const float step_length = step * volume->cell_length;
    const Crossing grid = cross_grid(tracer, ray);
    const float start = MAX(grid.enter, 0.0f) + jitter * step;
    const float span = MIN(grid.leave, length) - start;
    const int steps = span > 0 ? (int)(span / step) + 1 : 0;
    GasLight light = {.transmittance = 1};
    float last_burn_rate = 0;
    for (int k = 0; k < steps && light.transmittance > MIN_RAY_TRANSMITTANCE; k++) {
        const Vec3 position =
            clamp_to_grid(&tracer->liquids.surface, point_along(ray, start + (float)k * step));
        const CellIndices brick =
            __builtin_convertvector(position / (float)BRICK_SIZE, CellIndices);
        const int distance =
            volume->brick_distance[brick[0] + (ptrdiff_t)volume->bricks[0] *
                                                  (brick[1] + volume->bricks[1] * brick[2])];
        if (distance > 0) {
            k += (int)((float)(BRICK_SIZE * (distance - 1)) / step);
            last_burn_rate = 0;
            continue;
        }
        Voxel sample;
        sample_gas(volume, position, is_final, &sample);
        const float extinction = sample[VOXEL_EXTINCTION];
        const float weight = pass_through(extinction, step_length, &light.transmittance);
        light.scattered += (rgba){sample[0], sample[1], sample[2], 0} *
                           (weight * extinction / (sample[VOXEL_WEIGHT] + MIN_VOXEL_WEIGHT));
        const float temperature = sample[VOXEL_TEMPERATURE], burn_rate = sample[VOXEL_BURN_RATE];
        if (temperature > volume->glow_temperature || burn_rate > 0) {
            light.emitted +=
                flame_along(frame->material, temperature, burn_rate, last_burn_rate) * weight;
            if (glows_by_soot(&frame->look)) {
                light.emitted += smoke_glow(frame->material, temperature, extinction) * weight;
            }
        }
        last_burn_rate = burn_rate;
    }
    return light;
}

VECTORISED GasLight march_gas(const Tracer *tracer, Ray ray, float length, float jitter) {
    /* Two calls, so that each is compiled for its own step and filter. */
    return tracer->frame->request.quality == QUALITY_FINAL
               ? march_at_quality(tracer, ray, length, jitter, true)
               : march_at_quality(tracer, ray, length, jitter, false);
}

rgba fire_on_surface(const Tracer *tracer, Vec3 position, Vec3 normal) {
    const float point[3] = {position[0], position[1], position[2]};
    const float facing[3] = {normal[0], normal[1], normal[2]};
    return firelight_at(&tracer->frame->fire_lights, point, facing);
}

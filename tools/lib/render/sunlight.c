/* Shadows. Light crosses the grid one slice at a time along the axis nearest its direction, and
 * each cell dims what it takes from the slice before. */
#include "tools/lib/render/material.h"

#include <math.h>

typedef struct Sweep {
    int axis[3]; /* along a line, across lines, and across slices */
    int count[3];
    ptrdiff_t step[3]; /* in the result; the first two lead towards the light */
    float lean[2];     /* of a ray, per slice */
    float depth;       /* per unit of density, per slice */
} Sweep;

INLINE void dim_line(const Frame *frame, const Sweep *s, const float *near, const float *far,
                     ptrdiff_t cell, ptrdiff_t cell_step, float *out, ptrdiff_t step,
                     bool leans_up) {
    const float *density = frame->fields[FLUE_FIELD_DENSITY].data + cell;
    const int count = s->count[0];
    const float lean = fabsf(s->lean[0]), tilt = fabsf(s->lean[1]), depth = s->depth;
    const ptrdiff_t beside = leans_up ? step : -step;
    const int edge = leans_up ? count - 1 : 0;
    out[edge * step] = 1;
#pragma omp simd
    for (int k = !leans_up; k < count - leans_up; k++) {
        const ptrdiff_t i = k * step;
        out[i] =
            mix(mix(near[i], near[i + beside], lean), mix(far[i], far[i + beside], lean), tilt);
    }
#pragma omp simd
    for (int k = 0; k < count; k++) {
        const float smoke = fabsf(density[k * cell_step]) * depth;
        out[k * step] = out[k * step] / (1 + smoke * (1 + 0.5f * smoke)) + 1e-9f;
    }
    const float *distance = frame->fields[FLUE_FIELD_DISTANCE].data;
    if (distance) {
#pragma omp simd
        for (int k = 0; k < count; k++) {
            out[k * step] *= distance[cell + k * cell_step] < -1 ? 0.5f : 1;
        }
    }
}

VECTORISED static void sweep_slices(const Frame *frame, const Sweep *s, float *light,
                                    const float *sky) {
    const int64_t *stride = frame->fields[FLUE_FIELD_DENSITY].stride;
    const bool from_top = frame->toward_light[s->axis[2]] > 0;
    const int beside = s->lean[1] > 0 ? 1 : -1;
    for (int n = 0; n < s->count[2]; n++) {
        const int slice = from_top ? s->count[2] - 1 - n : n;
        for (int line = 0; line < s->count[1]; line++) {
            float *out = light + slice * s->step[2] + line * s->step[1];
            const float *near = n > 0 ? out + (from_top ? s->step[2] : -s->step[2]) : sky;
            const bool has_far = n > 0 && line + beside >= 0 && line + beside < s->count[1];
            const float *far = has_far ? near + beside * s->step[1] : sky;
            const ptrdiff_t cell = slice * stride[s->axis[2]] + line * stride[s->axis[1]];
            if (s->axis[0] == 0) {
                dim_line(frame, s, near, far, cell, 1, out, 1, s->lean[0] > 0);
            } else {
                dim_line(frame, s, near, far, cell, stride[1], out, s->step[0], s->lean[0] > 0);
            }
        }
    }
}

const float *cast_sunlight(Frame *frame) {
    const int *cells = frame->info.cells;
    const float toward[3] = {frame->toward_light[0], frame->toward_light[1],
                             frame->info.dimensions == 3 ? frame->toward_light[2] : 0};
    int main = fabsf(toward[0]) > fabsf(toward[1]) ? 0 : 1;
    main = fabsf(toward[2]) > fabsf(toward[main]) ? 2 : main;
    const float along = MAX(fabsf(toward[main]), 1e-6f);
    const ptrdiff_t packed[3] = {1, cells[0], (ptrdiff_t)cells[0] * cells[1]};
    Sweep s = {.axis = {main == 0 ? 1 : 0, main == 2 ? 1 : 2, main}};
    for (int k = 0; k < 3; k++) {
        s.count[k] = cells[s.axis[k]];
        s.step[k] = packed[s.axis[k]];
    }
    s.lean[0] = toward[s.axis[0]] / along;
    s.lean[1] = toward[s.axis[1]] / along;
    s.depth = frame->look.opacity * frame->look.shadow * 4 / (float)cells[1] *
              sqrtf(dot3(toward, toward)) / along;

    const ptrdiff_t total = packed[2] * cells[2], sky_size = s.step[0] * s.count[0];
    Buffer *buffer = &frame->renderer->buffers[BUFFER_SUNLIGHT];
    if (!buffer_fit(buffer, sizeof(float) * (size_t)(total + sky_size), frame->problem)) {
        return NULL;
    }
    float *light = buffer->data, *sky = light + total;
    for (int k = 0; k < s.count[0]; k++) {
        sky[k * s.step[0]] = 1;
    }
    sweep_slices(frame, &s, light, sky);
    return light;
}

/* The frame's list of strokes. */
#include "tools/lib/render/strokes.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define BALL_MIN_PIXELS 0.7f

/* A ball with a smaller radius, in pixels, has no room for shading and gets one colour. */
#define MIN_SHADED_RADIUS 1.5f

/* Makes room for `extra` bytes after the `used` ones, which it keeps. */
static bool extend_buffer(Buffer *buffer, size_t used, size_t extra, Problem *problem) {
    const size_t size = used + extra;
    if (size > buffer->size) {
        Buffer larger = {0};
        CHECK(buffer_reserve(&larger, size + size / 2, problem));
        if (used > 0) {
            memcpy(larger.data, buffer->data, used);
        }
        buffer_release(buffer);
        *buffer = larger;
    }
    return true;
}

bool reserve_strokes(Frame *frame, size_t count) {
    Buffer *buffer = &frame->renderer->buffers[BUFFER_STROKES];
    CHECK(extend_buffer(buffer, sizeof(Stroke) * frame->stroke_count, sizeof(Stroke) * count,
                        frame->problem));
    frame->strokes = buffer->data;
    return true;
}

bool reserve_lit_strokes(Frame *frame, size_t count) {
    Buffer *buffer = &frame->renderer->buffers[BUFFER_STROKE_SURFACES];
    CHECK(extend_buffer(buffer, sizeof(Surface) * (size_t)frame->surface_count,
                        sizeof(Surface) * count, frame->problem));
    frame->surfaces = buffer->data;
    return reserve_strokes(frame, count);
}

Stroke *add_stroke(Frame *frame, const float from[3], const float to[3], float radius,
                   float min_pixels, rgba color) {
    Stroke *stroke = &frame->strokes[frame->stroke_count];
    *stroke = (Stroke){.color = color, .depth = dot3(to, frame->camera.back)};
    const float scale = camera_project(&frame->camera, to, stroke->to);
    stroke->radius = MAX(radius * scale, min_pixels);
    if (scale > 0 && camera_project(&frame->camera, from, stroke->from) > 0) {
        frame->stroke_count++;
    }
    return stroke;
}

static int32_t keep_surface(Frame *frame, const Surface *surface) {
    frame->surfaces[frame->surface_count] = *surface;
    return frame->surface_count++;
}

void add_ball(Frame *frame, const float from[3], const float to[3], float radius, rgba color,
              const Surface *surface) {
    Stroke *stroke = add_stroke(frame, from, to, radius, BALL_MIN_PIXELS, color);
    if (stroke->radius < MIN_SHADED_RADIUS) {
        const rgba light = reflected_light(&surface->light, (Finish){0}, color, TOWARD_EYE);
        stroke->color = (light + UNIT_ALPHA) * color[CHANNEL_ALPHA];
    } else {
        stroke->kind = STROKE_BALL;
        stroke->surface = keep_surface(frame, surface);
    }
}

void add_facet(Frame *frame, const Surface *surface, rgba color, float depth) {
    const Corner *corners = surface->corners;
    Stroke stroke = {.color = color,
                     .depth = depth,
                     .kind = STROKE_FACET,
                     .surface = keep_surface(frame, surface)};
    for (int axis = 0; axis < 2; axis++) {
        const float a = corners[0].pixel[axis], b = corners[1].pixel[axis];
        stroke.from[axis] = MIN(MIN(a, b), corners[2].pixel[axis]);
        stroke.to[axis] = MAX(MAX(a, b), corners[2].pixel[axis]);
    }
    frame->strokes[frame->stroke_count++] = stroke;
}

bool is_behind_surface(const Frame *frame, const float position[3], float margin) {
    float pixel[2];
    if (!frame->depths || camera_project(&frame->camera, position, pixel) == 0) {
        return false;
    }
    const Image *layer = &frame->scattered;
    const float x = pixel[0] * (float)layer->width / (float)frame->width;
    const float y = pixel[1] * (float)layer->height / (float)frame->height;
    const bool is_in_view = x >= 0 && x < (float)layer->width && y >= 0 && y < (float)layer->height;
    return is_in_view && dot3(position, frame->camera.back) + margin <
                             frame->depths[(ptrdiff_t)y * layer->width + (ptrdiff_t)x];
}

#include "tools/lib/render/strokes.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* A sphere has ambient light, diffuse light, and a white highlight where it faces the sun. */
#define SPHERE_AMBIENT 0.18f
#define HIGHLIGHT_BRIGHTNESS 0.35f
#define HIGHLIGHT_START 0.93f /* the cosine of the angle to the sun at the highlight's edge */
#define HIGHLIGHT_WIDTH 0.07f /* from there to a cosine of 1 */

#define LIQUID_VEIL 0.5f /* the share of its colour */

bool reserve_strokes(Frame *frame, size_t count) {
    Buffer *buffer = &frame->renderer->buffers[BUFFER_STROKES];
    const size_t size = sizeof(Stroke) * (frame->stroke_count + count);
    if (size > buffer->size) {
        Buffer larger = {0};
        CHECK(buffer_reserve(&larger, size + size / 2, frame->problem));
        if (frame->stroke_count > 0) {
            memcpy(larger.data, buffer->data, sizeof(Stroke) * frame->stroke_count);
        }
        free(buffer->data);
        *buffer = larger;
    }
    frame->strokes = buffer->data;
    return true;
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

/* Returns the colour at (dx, dy) pixels from the sphere's centre. */
INLINE rgba shade_sphere(const Frame *frame, const Stroke *stroke, float dx, float dy) {
    const Camera *camera = &frame->camera;
    /* The normal, along the camera's axes. */
    const float x = dx / stroke->radius;
    const float y = -dy / stroke->radius;
    const float z = sqrtf(MAX(1 - x * x - y * y, 0.0f));
    const float diffuse = MAX(x * dot3(frame->toward_light, camera->right) +
                                  y * dot3(frame->toward_light, camera->up) +
                                  z * dot3(frame->toward_light, camera->back),
                              0.0f);
    const float highlight = smoothstep((diffuse - HIGHLIGHT_START) / HIGHLIGHT_WIDTH);
    rgba color = stroke->color * (SPHERE_AMBIENT + diffuse) + HIGHLIGHT_BRIGHTNESS * highlight;
    color[CHANNEL_ALPHA] = stroke->color[CHANNEL_ALPHA];
    return color;
}

/* A ball in a 2D liquid takes on some of the liquid's colour, which gives it a waterline. */
INLINE rgba submerge(const Frame *frame, int x, int y, rgba ball, rgba behind) {
    const Camera *camera = &frame->camera;
    const Image *layer = &frame->scattered;
    const ptrdiff_t row = (y - camera->top) * layer->height / camera->height;
    const int column = (x - camera->left) * layer->width / camera->width;
    const float veil = LIQUID_VEIL * frame->liquid_cover[row * layer->width + column];
    return ball + (behind - ball) * (rgba){veil, veil, veil, 0};
}

INLINE void draw_stroke(const Frame *frame, const Stroke *stroke, int first, int end, rgba *rows) {
    const Camera *camera = &frame->camera;
    const float *from = stroke->from, *to = stroke->to;

    /* The bounding box, clipped to these rows and to the viewport. */
    const float reach = stroke->radius + 1;
    const float top = MAX(MIN(from[1], to[1]) - reach, (float)MAX(first, camera->top));
    const float bottom =
        MIN(MAX(from[1], to[1]) + reach, (float)MIN(end, camera->top + camera->height));
    const float left = MAX(MIN(from[0], to[0]) - reach, (float)camera->left);
    const float right = MIN(MAX(from[0], to[0]) + reach, (float)(camera->left + camera->width));
    if (!(top < bottom && left < right)) {
        return;
    }

    const float segment[2] = {to[0] - from[0], to[1] - from[1]};
    const float inverse_length_squared =
        1 / MAX(segment[0] * segment[0] + segment[1] * segment[1], 1e-6f);
    for (int y = (int)top; (float)y < bottom; y++) {
        rgba *row = rows + (ptrdiff_t)(y - first) * frame->width;
        for (int x = (int)left; (float)x < right; x++) {
            /* The offset of the pixel's centre from the nearest point of the segment. */
            float dx = (float)x + 0.5f - from[0];
            float dy = (float)y + 0.5f - from[1];
            const float t =
                CLAMP((dx * segment[0] + dy * segment[1]) * inverse_length_squared, 0.0f, 1.0f);
            dx -= t * segment[0];
            dy -= t * segment[1];
            const float coverage = MIN(stroke->radius + 0.5f - sqrtf(dx * dx + dy * dy), 1.0f);
            if (coverage > 0) {
                rgba color = stroke->color;
                if (stroke->is_sphere) {
                    color = shade_sphere(frame, stroke, dx, dy);
                    color = frame->liquid_cover ? submerge(frame, x, y, color, row[x]) : color;
                }
                color *= coverage;
                row[x] = row[x] * (1 - color[CHANNEL_ALPHA]) + color;
            }
        }
    }
}

VECTORISED void draw_strokes(const Frame *frame, int first, int end, rgba *rows) {
    for (size_t k = 0; k < frame->stroke_count; k++) {
        draw_stroke(frame, &frame->strokes[k], first, end, rows);
    }
}

/* Thin things that would blur in the layers, such as the velocity's arrows. */
#include "tools/lib/render/marks.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { ARROWS_ACROSS = 36 };

bool reserve_marks(Frame *frame, size_t count) {
    Buffer *buffer = &frame->renderer->buffers[BUFFER_MARKS];
    const size_t size = sizeof(Mark) * (frame->mark_count + count);
    if (size > buffer->size) {
        Buffer larger = {0};
        CHECK(buffer_fit(&larger, size + size / 2, frame->problem));
        if (frame->mark_count > 0) {
            memcpy(larger.data, buffer->data, sizeof(Mark) * frame->mark_count);
        }
        free(buffer->data);
        *buffer = larger;
    }
    frame->marks = buffer->data;
    return true;
}

Mark *add_mark(Frame *frame, const float from[3], const float to[3], float radius,
               float least_pixels, rgba color) {
    Mark *mark = &frame->marks[frame->mark_count];
    *mark = (Mark){.color = color, .depth = dot3(to, frame->camera.back)};
    const float scale = camera_project(&frame->camera, to, mark->to);
    mark->radius = MAX(radius * scale, least_pixels);
    frame->mark_count += scale > 0 && camera_project(&frame->camera, from, mark->from) > 0;
    return mark;
}

/* An arrow's length levels off with speed, so that slow flow shows and fast flow does not overlap.
 */
static void add_arrow(Frame *frame, const float point[3], float spacing, float usual_speed) {
    float velocity[3], tip[3], neck[3];
    for (int axis = 0; axis < 3; axis++) {
        flue_sample(frame->sim, FLUE_FIELD_U + axis, point, 1, &velocity[axis]);
    }
    const float speed = sqrtf(dot3(velocity, velocity)), part = speed / (speed + usual_speed);
    for (int axis = 0; axis < 3; axis++) {
        tip[axis] = point[axis] + velocity[axis] * 1.2f * spacing / (speed + usual_speed);
        neck[axis] = tip[axis] + (point[axis] - tip[axis]) * 0.15f;
    }
    const rgba color = (rgba){0.5f, 1.2f, 2, 1} * smoothstep(5 * part) * 0.8f;
    add_mark(frame, point, tip, 0.025f * spacing, 0.5f, color);
    add_mark(frame, neck, tip, 0.08f * spacing, 1, color);
}

static bool place_arrows(Frame *frame) {
    const Camera *camera = &frame->camera;
    const float pixels = (float)MAX(camera->width, camera->height) / ARROWS_ACROSS;
    CHECK(reserve_marks(frame, (size_t)2 * (ARROWS_ACROSS + 1) * (ARROWS_ACROSS + 1)));
    for (int row = 0; ((float)row + 0.5f) * pixels < (float)camera->height; row++) {
        for (int column = 0; ((float)column + 0.5f) * pixels < (float)camera->width; column++) {
            const float pixel[2] = {(float)camera->left + ((float)column + 0.5f) * pixels,
                                    (float)camera->top + ((float)row + 0.5f) * pixels};
            float point[3];
            camera_unproject(camera, pixel, camera->target, point);
            bool is_inside = true;
            for (int axis = 0; axis < frame->info.dimensions; axis++) {
                is_inside &= point[axis] >= 0 &&
                             point[axis] <= (float)frame->info.cells[axis] * frame->info.cell_size;
            }
            if (is_inside) {
                add_arrow(frame, point, pixels / camera->scale,
                          0.3f * (float)frame->info.cells[1] * frame->info.cell_size);
            }
        }
    }
    return true;
}

bool place_marks(Frame *frame) {
    const bool has_arrows = frame->look.arrows || frame->look.view == VIEW_VELOCITY;
    const Content content = frame->shot.content;
    CHECK(frame->look.view != VIEW_PICTURE || content > CONTENT_EFFECT || place_bodies(frame));
    return content != CONTENT_ALL || !has_arrows || place_arrows(frame);
}

INLINE rgba shade_ball(const Frame *frame, const Mark *mark, float dx, float dy) {
    const Camera *camera = &frame->camera;
    const float x = dx / mark->radius, y = -dy / mark->radius,
                z = sqrtf(MAX(1 - x * x - y * y, 0.0f));
    const float facing = MAX(x * dot3(frame->toward_light, camera->right) +
                                 y * dot3(frame->toward_light, camera->up) +
                                 z * dot3(frame->toward_light, camera->back),
                             0.0f);
    const float sheen = smoothstep((facing - 0.93f) / 0.07f);
    rgba color = mark->color * (0.18f + facing) + 0.35f * sheen;
    color[3] = mark->color[3];
    return color;
}

INLINE void draw_mark(const Frame *frame, const Mark *mark, int first, int end, rgba *rows) {
    const Camera *camera = &frame->camera;
    const float reach = mark->radius + 1;
    const float along[2] = {mark->to[0] - mark->from[0], mark->to[1] - mark->from[1]};
    const float top = MAX(MIN(mark->from[1], mark->to[1]) - reach, (float)MAX(first, camera->top));
    const float bottom =
        MIN(MAX(mark->from[1], mark->to[1]) + reach, (float)MIN(end, camera->top + camera->height));
    const float left = MAX(MIN(mark->from[0], mark->to[0]) - reach, (float)camera->left);
    const float right =
        MIN(MAX(mark->from[0], mark->to[0]) + reach, (float)(camera->left + camera->width));
    if (!(top < bottom && left < right)) {
        return;
    }
    const float per_length = 1 / MAX(along[0] * along[0] + along[1] * along[1], 1e-6f);
    for (int y = (int)top; (float)y < bottom; y++) {
        rgba *row = rows + (ptrdiff_t)(y - first) * frame->width;
        for (int x = (int)left; (float)x < right; x++) {
            float dx = (float)x + 0.5f - mark->from[0], dy = (float)y + 0.5f - mark->from[1];
            const float t = CLAMP((dx * along[0] + dy * along[1]) * per_length, 0.0f, 1.0f);
            dx -= t * along[0], dy -= t * along[1];
            const float covered = MIN(mark->radius + 0.5f - sqrtf(dx * dx + dy * dy), 1.0f);
            if (covered > 0) {
                const rgba color =
                    (mark->is_ball ? shade_ball(frame, mark, dx, dy) : mark->color) * covered;
                row[x] = row[x] * (1 - color[3]) + color;
            }
        }
    }
}

VECTORISED void draw_marks(const Frame *frame, int first, int end, rgba *rows) {
    for (size_t k = 0; k < frame->mark_count; k++) {
        draw_mark(frame, &frame->marks[k], first, end, rows);
    }
}

/* Shading in 3D: each ray gathers light from front to back, and leaps over clear bricks. */
#include "tools/render/volume.h"

#include <math.h>

typedef struct Ray {
    float start[3], along[3]; /* `along` is a unit vector */
} Ray;

INLINE void point_on(const Ray *ray, float t, float place[3]) {
    for (int axis = 0; axis < 3; axis++) {
        place[axis] = ray->start[axis] + t * ray->along[axis];
    }
}

/* Where a ray is within half a cell of the grid, which is as far as anything shows. */
INLINE bool cross_grid(const Ray *ray, const int cells[3], float *enter, float *leave) {
    *enter = -1e9f, *leave = 1e9f;
    for (int axis = 0; axis < 3; axis++) {
        const float speed = fabsf(ray->along[axis]) > 1e-6f ? ray->along[axis] : 1e-6f;
        const float a = (-0.99f - ray->start[axis]) / speed;
        const float b = ((float)cells[axis] - 0.01f - ray->start[axis]) / speed;
        *enter = MAX(*enter, MIN(a, b));
        *leave = MIN(*leave, MAX(a, b));
    }
    return *enter < *leave;
}

/* Linear interpolation, or the quadratic B-spline, which costs three times as much but is smooth.
 */
INLINE void sample(const Volume *volume, const float place[3], bool fine, Voxel *sum) {
    const Voxel *first = volume->voxels;
    float weight[3][3];
    for (int axis = 0; axis < 3; axis++) {
        const int below = (int)(place[axis] + (fine ? 3.5f : 4)) - 4;
        const float t = place[axis] - (float)below - (fine ? 0.5f : 0);
        weight[axis][0] = fine ? (1 - t) * (1 - t) / 2 : 1 - t;
        weight[axis][1] = fine ? 0.5f + t * (1 - t) : t;
        weight[axis][2] = t * t / 2;
        first += below * volume->stride[axis];
    }
    *sum = (Voxel){0};
    for (int z = 0; z < 2 + fine; z++) {
        Voxel plane = {0};
        for (int y = 0; y < 2 + fine; y++) {
            const Voxel *row = first + y * volume->stride[1] + z * volume->stride[2];
            const Voxel line = row[0] * weight[0][0] + row[1] * weight[0][1];
            plane += (fine ? line + row[2] * weight[0][2] : line) * weight[1][y];
        }
        *sum += plane * weight[2][z];
    }
}

static rgba light_on_surface(const Frame *frame, const Volume *volume, const float place[3],
                             const float normal[3], float sun) {
    return rgb_of(frame->look.ambient) * (0.7f + 0.3f * normal[1]) +
           rgb_of(frame->look.light_color) * (sun * MAX(dot3(normal, frame->toward_light), 0.0f)) +
           volume->fire_color * firelight_at(volume, place, normal);
}

static rgba shade_solid(const Frame *frame, const Volume *volume, const float place[3]) {
    float normal[3];
    for (int axis = 0; axis < 3; axis++) {
        Voxel side[2];
        for (int up = 0; up < 2; up++) {
            float beside[3] = {place[0], place[1], place[2]};
            beside[axis] += (float)up - 0.5f;
            for (int k = 0; k < 3; k++) {
                beside[k] = CLAMP(beside[k], -0.99f, (float)frame->info.cells[k] - 0.01f);
            }
            sample(volume, beside, true, &side[up]);
        }
        normal[axis] = side[0][VOXEL_SOLIDITY] - side[1][VOXEL_SOLIDITY];
    }
    const float length = MAX(sqrtf(dot3(normal, normal)), 1e-6f);
    float outside[3];
    for (int axis = 0; axis < 3; axis++) {
        normal[axis] /= length;
        outside[axis] = place[axis] + normal[axis];
    }
    const float sun = sample_packed(volume->sunlight, frame->info.cells, outside);
    return rgb_of(frame->look.solid_color) * light_on_surface(frame, volume, place, normal, sun) +
           (rgba){0, 0, 0, 1};
}

/* A floor that fades into the background. */
static rgba shade_ground(const Frame *frame, const Volume *volume, const Ray *ray) {
    const int *cells = frame->info.cells;
    if (ray->along[1] > -1e-4f || dot3(frame->look.ground, frame->look.ground) == 0) {
        return (rgba){0};
    }
    Ray up = {.along = {frame->toward_light[0], frame->toward_light[1], frame->toward_light[2]}};
    point_on(ray, (-0.5f - ray->start[1]) / ray->along[1], up.start);
    const float reach = 1.3f * (float)MAX(MAX(cells[0], cells[1]), cells[2]);
    const float dx = up.start[0] - (float)cells[0] / 2, dz = up.start[2] - (float)cells[2] / 2;
    const float shown = smoothstep(1 - sqrtf(dx * dx + dz * dz) / reach);
    float enter = 0, leave = 0, sun = 1, place[3];
    if (shown == 0) {
        return (rgba){0};
    }
    if (cross_grid(&up, cells, &enter, &leave) && leave > 0) {
        point_on(&up, MAX(enter, 0.0f), place);
        sun +=
            (sample_packed(volume->sunlight, cells, place) - 1) * smoothstep((leave - enter) / 8);
    }
    const rgba light = light_on_surface(frame, volume, up.start, (float[3]){0, 1, 0}, sun);
    return (rgb_of(frame->look.ground) * light + (rgba){0, 0, 0, 1}) * shown;
}

/* How many cells a ray can go from here and meet nothing. */
INLINE float clearance_at(const Volume *volume, const float place[3]) {
    const int x = (int)(place[0] * (1.0f / BRICK)), y = (int)(place[1] * (1.0f / BRICK));
    const int z = (int)(place[2] * (1.0f / BRICK));
    return (float)(BRICK * volume->clear[x + (y + z * volume->bricks[1]) * volume->bricks[0]] -
                   BRICK - 2);
}

INLINE void march(const Frame *frame, const Volume *volume, const Ray *ray, float jitter, bool fine,
                  rgba *lit, rgba *flame) {
    const float usual = fine ? 0.6f : 1.25f, per_cell = 4 / (float)frame->info.cells[1];
    float step = usual;
    float t = 0, leave = 0, clear = 1, solidity = 0;
    rgba scattered = {0}, given = {0};
    for (t = cross_grid(ray, frame->info.cells, &t, &leave) ? t + jitter * step : leave;
         t < leave && clear > 0.004f; t += step) {
        float place[3];
        point_on(ray, t, place);
        const float leap = clearance_at(volume, place);
        if (leap > 0) {
            t += usual * (float)(int)(leap / usual);
            step = usual;
            continue;
        }
        Voxel voxel;
        sample(volume, place, fine, &voxel);
        if (voxel[VOXEL_SOLIDITY] > SOLID_SURFACE) {
            point_on(ray,
                     t - step * (voxel[VOXEL_SOLIDITY] - SOLID_SURFACE) /
                             (voxel[VOXEL_SOLIDITY] - solidity),
                     place);
            scattered += shade_solid(frame, volume, place) * clear;
            clear = 0;
            break;
        }
        solidity = voxel[VOXEL_SOLIDITY];
        /* Thin, cool smoke has no detail to miss. */
        const bool is_haze = !fine && solidity == 0 && voxel[VOXEL_DEPTH] < 0.5f &&
                             voxel[VOXEL_TEMPERATURE] * frame->look.temperature_scale < 200;
        step = is_haze ? 2 * usual : usual;
        const float length = step * per_cell;
        const float through =
            length / (1 + voxel[VOXEL_DEPTH] * length); /* the unshadowed length */
        scattered += (rgba){voxel[0], voxel[1], voxel[2], voxel[3]} * (through * clear);
        given +=
            emission(frame, voxel[VOXEL_TEMPERATURE], voxel[VOXEL_BURNING]) * (through * clear);
        clear *= through / length;
    }
    const bool has_ground = frame->shot.content == CONTENT_ALL && clear > 0.004f;
    *lit = has_ground ? scattered + shade_ground(frame, volume, ray) * clear : scattered;
    *flame = given;
}

INLINE Ray ray_through(const Frame *frame, int x, int y) {
    const Camera *camera = &frame->camera;
    const float right =
        (((float)x + 0.5f) / (float)frame->lit.width - 0.5f) * (float)camera->width / camera->scale;
    const float up = (0.5f - ((float)y + 0.5f) / (float)frame->lit.height) * (float)camera->height /
                     camera->scale;
    Ray ray;
    for (int axis = 0; axis < 3; axis++) {
        const float offset = right * camera->right[axis] + up * camera->up[axis];
        ray.start[axis] = (camera->target[axis] + offset) / frame->info.cell_size - 0.5f;
        ray.along[axis] = offset * camera->nearness - camera->back[axis];
    }
    const float scale = 1 / sqrtf(dot3(ray.along, ray.along));
    for (int axis = 0; axis < 3; axis++) {
        ray.along[axis] *= scale;
    }
    return ray;
}

VECTORISED static void march_rows(const Frame *shared, const void *context, int first, int end,
                                  rgba *space) {
    (void)space;
    const Frame copy = *shared, *frame = &copy;
    for (int y = first; y < end; y++) {
        rgba *lit = image_row(&frame->lit, y), *flame = image_row(&frame->flame, y);
        for (int x = 0; x < frame->lit.width; x++) {
            const Ray ray = ray_through(frame, x, y);
            const float spread =
                0.7548777f * (float)x + 0.5698403f * (float)y; /* breaks up banding */
            if (frame->shot.quality == QUALITY_FINAL) {
                march(frame, context, &ray, spread - floorf(spread), true, &lit[x], &flame[x]);
            } else {
                march(frame, context, &ray, spread - floorf(spread), false, &lit[x], &flame[x]);
            }
        }
    }
}

bool shade_volume(Frame *frame) {
    Volume volume;
    return fit_layers(frame, 0) && volume_prepare(frame, &volume) &&
           run_rows(frame, frame->lit.height, 4, 0, march_rows, &volume);
}

/* Where a ray ends in 3D: on a solid, or on the ground. */
#include "tools/lib/render/rays.h"

static rgba light_on_surface(const Frame *frame, const Volume *volume, const float place[3],
                             const float normal[3], float sun) {
    return rgb_of(frame->look.ambient) * (0.7f + 0.3f * normal[1]) +
           rgb_of(frame->look.light_color) * (sun * MAX(dot3(normal, frame->toward_light), 0.0f)) +
           volume->fire_color * firelight_at(volume, place, normal);
}

VECTORISED static float solidity_at(const Frame *frame, const Volume *volume,
                                    const float place[3]) {
    const Voxel *first = volume->voxels;
    float weights[9];
    for (ptrdiff_t axis = 0; axis < 3; axis++) {
        const float inside = CLAMP(place[axis], -0.99f, (float)frame->info.cells[axis] - 0.01f);
        float *w = weights + 3 * axis;
        first += weigh(inside, true, w, w + 1, w + 2) * volume->stride[axis];
    }
    Voxel voxel;
    blend(volume, first, weights, 1, true, &voxel);
    return voxel[VOXEL_SOLIDITY];
}

rgba shade_solid(const Frame *frame, const Volume *volume, const float place[3]) {
    float normal[3];
    for (int axis = 0; axis < 3; axis++) {
        float beside[3] = {place[0], place[1], place[2]};
        beside[axis] -= 0.5f;
        normal[axis] = solidity_at(frame, volume, beside);
        beside[axis] += 1;
        normal[axis] -= solidity_at(frame, volume, beside);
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

rgba shade_ground(const Frame *frame, const Volume *volume, const Ray *ray) {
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

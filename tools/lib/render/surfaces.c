/* Diffuse shading of the surfaces on which a ray can end in 3D: solids and the ground. */
#include "tools/lib/render/rays.h"

/* Hemisphere lighting: a surface takes all the ambient light if it faces up, and 40% if down. */
#define AMBIENT_SIDEWAYS 0.7f
#define AMBIENT_UPWARD_GAIN 0.3f

#define GROUND_HEIGHT (-0.5f) /* in cells: the grid's floor */
#define GROUND_RADIUS 1.3f    /* in the grid's longest sides; it has faded out completely there */
#define MIN_DESCENT 1e-4f     /* a ray that falls less steeply misses the ground */

/* The shadow on the ground fades out where the ray to the sun crosses fewer cells than this, so
 * that the grid's outline does not show in it. */
#define SHADOW_FADE_CELLS 8

/* Interpolates the sun's transmittance trilinearly, with the position clamped to the grid. */
static float sun_transmittance_at(const Frame *frame, const Volume *volume,
                                  const float position[3]) {
    const int *cells = frame->info.cells;
    const ptrdiff_t stride[3] = {1, cells[0], (ptrdiff_t)cells[0] * cells[1]};
    const float *corner = volume->sun_transmittance;
    ptrdiff_t next[3];
    float t[3];
    for (int axis = 0; axis < 3; axis++) {
        const float clamped = CLAMP(position[axis], 0.0f, (float)(cells[axis] - 1));
        const int below = (int)clamped;
        t[axis] = clamped - (float)below;
        next[axis] = below + 1 < cells[axis] ? stride[axis] : 0;
        corner += below * stride[axis];
    }
    float planes[2];
    for (int z = 0; z < 2; z++) {
        const float *lower = corner + z * next[2];
        const float *upper = lower + next[1];
        planes[z] =
            mix(mix(lower[0], lower[next[0]], t[0]), mix(upper[0], upper[next[0]], t[0]), t[1]);
    }
    return mix(planes[0], planes[1], t[2]);
}

/* Returns the ambient light, sunlight and firelight that fall on a surface. */
static rgba incident_light(const Frame *frame, const Volume *volume, const float position[3],
                           const float normal[3], float sun_transmittance) {
    const float ambient = AMBIENT_SIDEWAYS + AMBIENT_UPWARD_GAIN * normal[1];
    const float sun = sun_transmittance * MAX(dot3(normal, frame->toward_light), 0.0f);
    return rgb_of(frame->look.ambient) * ambient + rgb_of(frame->look.light_color) * sun +
           volume->fire_color * firelight_at(volume, position, normal);
}

/* Always with the quadratic filter, since linear interpolation would give faceted normals. */
VECTORISED static float solid_level_at(const Frame *frame, const Volume *volume,
                                       const float position[3]) {
    const Voxel *first = volume->voxels;
    float weights[9];
    for (ptrdiff_t axis = 0; axis < 3; axis++) {
        const float clamped =
            CLAMP(position[axis], LOWER_BOUND, (float)frame->info.cells[axis] - BOUNDS_INSET);
        float *weight = weights + 3 * axis;
        first += filter_weights(clamped, true, &weight[0], &weight[1], &weight[2]) *
                 volume->stride[axis];
    }
    Voxel voxel;
    interpolate_voxels(volume, first, weights, 1, true, &voxel);
    return voxel[VOXEL_SOLID_LEVEL];
}

rgba shade_solid(const Frame *frame, const Volume *volume, const float position[3]) {
    /* The level rises inwards, so the normal is minus its gradient. */
    float normal[3];
    for (int axis = 0; axis < 3; axis++) {
        float beside[3] = {position[0], position[1], position[2]};
        beside[axis] -= 0.5f;
        normal[axis] = solid_level_at(frame, volume, beside);
        beside[axis] += 1;
        normal[axis] -= solid_level_at(frame, volume, beside);
    }
    const float length = MAX(sqrtf(dot3(normal, normal)), 1e-6f);

    /* The sun is sampled a cell outside, so that the surface does not shadow itself. */
    float outside[3];
    for (int axis = 0; axis < 3; axis++) {
        normal[axis] /= length;
        outside[axis] = position[axis] + normal[axis];
    }
    const float sun = sun_transmittance_at(frame, volume, outside);
    return rgb_of(frame->look.solid_color) * incident_light(frame, volume, position, normal, sun) +
           UNIT_ALPHA;
}

/* A point of the ground takes the transmittance from where its ray to the sun enters the grid. */
static float sun_on_ground(const Frame *frame, const Volume *volume, const float position[3]) {
    const float *to_sun = frame->toward_light;
    const Ray shadow_ray = {.origin = {position[0], position[1], position[2]},
                            .direction = {to_sun[0], to_sun[1], to_sun[2]}};
    float t_enter = 0, t_exit = 0;
    if (!(intersect_bounds(&shadow_ray, frame->info.cells, &t_enter, &t_exit) && t_exit > 0)) {
        return 1;
    }
    float entry[3];
    point_on_ray(&shadow_ray, MAX(t_enter, 0.0f), entry);
    return mix(1, sun_transmittance_at(frame, volume, entry),
               smoothstep((t_exit - t_enter) / SHADOW_FADE_CELLS));
}

rgba shade_ground(const Frame *frame, const Volume *volume, const Ray *ray) {
    const int *cells = frame->info.cells;
    if (ray->direction[1] > -MIN_DESCENT || dot3(frame->look.ground, frame->look.ground) == 0) {
        return (rgba){0};
    }
    float position[3];
    point_on_ray(ray, (GROUND_HEIGHT - ray->origin[1]) / ray->direction[1], position);
    const float radius = GROUND_RADIUS * (float)MAX(MAX(cells[0], cells[1]), cells[2]);
    const float dx = position[0] - (float)cells[0] / 2;
    const float dz = position[2] - (float)cells[2] / 2;
    const float alpha = smoothstep(1 - sqrtf(dx * dx + dz * dz) / radius);
    if (alpha == 0) {
        return (rgba){0};
    }
    const float up[3] = {0, 1, 0};
    const rgba light =
        incident_light(frame, volume, position, up, sun_on_ground(frame, volume, position));
    return (rgb_of(frame->look.ground) * light + UNIT_ALPHA) * alpha;
}

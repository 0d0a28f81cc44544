/* Diffuse shading of the surfaces on which a ray can end in 3D: solids and the ground. */
#include "tools/lib/render/rays.h"

#define GROUND_HEIGHT (-0.5f) /* in cells: the grid's floor */
#define GROUND_RADIUS 1.3f    /* in the grid's longest sides; it has faded out completely there */
#define MIN_DESCENT 1e-4f     /* a ray that falls less steeply misses the ground */

/* The shadow on the ground fades out where the ray to the sun crosses fewer cells than this, so
 * that the grid's outline does not show in it. */
#define SHADOW_FADE_CELLS 8

/* Interpolates the sun's transmittance trilinearly, with the position clamped to the grid. */
INLINE float sun_transmittance_at(const Frame *frame, const Volume *volume,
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

/* Returns the ambient light that falls on a surface. */
INLINE rgba ambient_light(const Frame *frame, const float normal[3]) {
    return rgb_of(frame->look.ambient) * hemisphere_share(normal[1]);
}

/* Returns the sunlight that falls on a surface with no shadow. */
INLINE rgba sunlight(const Frame *frame, const float normal[3]) {
    return rgb_of(frame->look.light_color) * MAX(dot3(normal, frame->toward_light), 0.0f);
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
    const rgba light = ambient_light(frame, normal) + sunlight(frame, normal) * sun +
                       volume->fire_color * firelight_at(volume, position, normal);
    return rgb_of(frame->look.solid_color) * light + UNIT_ALPHA;
}

/* Finds where the rays meet the ground, as rays from there to the sun, and the ground's opacity at
 * those points times their visibility. Returns false if none of them shows. */
INLINE bool meet_ground(const Frame *frame, const TileRays *rays,
                        const float visibility[PACKET_RAYS], TileRays *to_sun,
                        float alpha[PACKET_RAYS]) {
    const int *cells = frame->info.cells;
    const float radius = GROUND_RADIUS * (float)MAX(MAX(cells[0], cells[1]), cells[2]);
    int shows = 0;
#pragma omp simd reduction(| : shows)
    for (int k = 0; k < PACKET_RAYS; k++) {
        const float descent = -rays->direction[1][k];
        const float t = (rays->origin[1][k] - GROUND_HEIGHT) / MAX(descent, MIN_DESCENT);
        to_sun->origin[0][k] = rays->origin[0][k] + t * rays->direction[0][k];
        to_sun->origin[1][k] = GROUND_HEIGHT;
        to_sun->origin[2][k] = rays->origin[2][k] + t * rays->direction[2][k];
        const float dx = to_sun->origin[0][k] - (float)cells[0] / 2;
        const float dz = to_sun->origin[2][k] - (float)cells[2] / 2;
        const float opacity = smoothstep(1 - sqrtf(dx * dx + dz * dz) / radius) * visibility[k];
        alpha[k] = descent < MIN_DESCENT ? 0 : opacity;
        shows |= alpha[k] > 0;
    }
    for (int axis = 0; axis < 3; axis++) {
        FOR_RAYS (k) {
            to_sun->direction[axis][k] = frame->toward_light[axis];
        }
    }
    return shows;
}

/* A point of the ground takes the transmittance from where its ray to the sun enters the grid. */
INLINE void sun_on_ground(const Frame *frame, const Volume *volume, const TileRays *to_sun,
                          float sun[PACKET_RAYS]) {
    float t_enter[PACKET_RAYS], t_exit[PACKET_RAYS];
    intersect_bounds(to_sun, frame->info.cells, t_enter, t_exit);
    for (int k = 0; k < PACKET_RAYS; k++) {
        sun[k] = 1;
        if (t_enter[k] < t_exit[k] && t_exit[k] > 0) {
            float entry[3];
            point_on_ray(to_sun, k, MAX(t_enter[k], 0.0f), entry);
            sun[k] = mix(1, sun_transmittance_at(frame, volume, entry),
                         smoothstep((t_exit[k] - t_enter[k]) / SHADOW_FADE_CELLS));
        }
    }
}

/* Finds firelight_at points of the ground. */
INLINE void firelight_on_ground(const Volume *volume, const float x[PACKET_RAYS],
                                const float z[PACKET_RAYS], float total[PACKET_RAYS]) {
    FOR_RAYS (k) {
        total[k] = 0;
    }
    for (int n = 0; n < volume->light_count; n++) {
        const FireLight light = volume->lights[n];
        const float height = light.position[1] - GROUND_HEIGHT;
        FOR_RAYS (k) {
            const float dx = light.position[0] - x[k], dz = light.position[2] - z[k];
            const float distance_squared =
                dx * dx + dz * dz + (height * height + light.radius_squared);
            total[k] +=
                light.intensity * surface_facing(height, distance_squared) / distance_squared;
        }
    }
}

VECTORISED static void shade_ground(const Frame *frame, const Volume *volume, const TileRays *rays,
                                    const float visibility[PACKET_RAYS],
                                    float color[4][PACKET_RAYS]) {
    TileRays to_sun;
    float alpha[PACKET_RAYS], sun[PACKET_RAYS], fire[PACKET_RAYS];
    if (!meet_ground(frame, rays, visibility, &to_sun, alpha)) {
        return;
    }
    sun_on_ground(frame, volume, &to_sun, sun);
    firelight_on_ground(volume, to_sun.origin[0], to_sun.origin[2], fire);

    const float up[3] = {0, 1, 0};
    const rgba albedo = rgb_of(frame->look.ground);
    const rgba from_ambient = albedo * ambient_light(frame, up) + UNIT_ALPHA;
    const rgba from_sun = albedo * sunlight(frame, up);
    const rgba from_fire = albedo * volume->fire_color;
#pragma GCC unroll 4
    for (int channel = 0; channel < 4; channel++) {
        const float ambient = from_ambient[channel];
        const float per_sun = from_sun[channel], per_fire = from_fire[channel];
        FOR_RAYS (k) {
            color[channel][k] += (ambient + per_sun * sun[k] + per_fire * fire[k]) * alpha[k];
        }
    }
}

void add_ground(const Frame *frame, const Volume *volume, const TileRays *rays,
                const float visibility[PACKET_RAYS], float color[4][PACKET_RAYS]) {
    if (dot3(frame->look.ground, frame->look.ground) > 0) {
        shade_ground(frame, volume, rays, visibility, color);
    }
}

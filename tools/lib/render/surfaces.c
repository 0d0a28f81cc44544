/* Diffuse shading of solids and the ground, by the sun, the sky and the fire. The ground is a disc
 * under the box that fades into the background. */
#include "tools/lib/render/surfaces.h"
#include "tools/lib/render/ground_texture.h"

#define MIN_DESCENT 1e-4f /* a ray that falls less steeply misses the ground */

/* Further off than the box's longest side, the ground also fades into haze. Half of it shows at
 * this share of its radius. */
#define HAZE_SHARE 0.4f

#define TEXTURE_CELLS_PER_HEIGHT 0.9f /* of its coarsest octave, to the box's height */

/* The smoke's shadow fades out where the ray to the sun crosses fewer coarse cells than this, so
 * that the window's outline does not show in it. */
#define SHADOW_FADE_CELLS 4

/* The share of the sunlight that reaches a surface after being scattered on by smoke. */
#define SCATTERED_SHARE 0.2f

/* Normals of a tile that have a smaller cosine than this between them lie across an edge. */
#define EDGE_COSINE 0.7f

/* What the rays of a tile end on. */
typedef struct TileSurfaces {
    TileRays normals;          /* from the points that they meet */
    float alpha[PACKET_RAYS];  /* the surface's opacity times its visibility */
    float ground[PACKET_RAYS]; /* the factor on the ground's colour; 0 on a solid */
    float solid[PACKET_RAYS];  /* 1 on a solid, and otherwise 0 */
} TileSurfaces;

/* Gives the ground its texture. `distance` is from the plane of the camera's target. */
INLINE void texture_ground(const Frame *frame, const Solids *solids, const TileRays *rays,
                           const float distance[PACKET_RAYS], TileSurfaces *surfaces) {
    TileRays *normals = &surfaces->normals;
    const float scale = TEXTURE_CELLS_PER_HEIGHT / (float)frame->gas.box[1];
    const float center_x = solids->box_center[0], center_z = solids->box_center[2];
    const float pixel = cells_per_pixel(frame) * scale;
    const float widening = frame->camera.inverse_distance * frame->gas.cell_size;
    float x[PACKET_RAYS], z[PACKET_RAYS], footprint[PACKET_RAYS];
    FOR_RAYS (k) {
        x[k] = (normals->origin[0][k] - center_x) * scale;
        z[k] = (normals->origin[2][k] - center_z) * scale;
        /* A pixel's patch is long and narrow. This is the side of a square of its area. */
        footprint[k] = pixel * fabsf(1 + distance[k] * widening) /
                       sqrtf(fabsf(rays->direction[1][k]) + MIN_DESCENT);
    }
    GroundTexture texture;
    find_ground_texture(x, z, footprint, frame->look.ground_texture, &texture);
    FOR_RAYS (k) {
        const float along_x = texture.slope[0][k], along_z = texture.slope[1][k];
        const float up = 1 / sqrtf(1 + along_x * along_x + along_z * along_z);
        normals->direction[0][k] = -along_x * up;
        normals->direction[1][k] = up;
        normals->direction[2][k] = -along_z * up;
        surfaces->ground[k] = texture.albedo[k];
    }
}

/* From there, a ray that falls has met the floor's plane behind the eye. */
INLINE bool eye_is_below_ground(const Camera *camera) {
    return camera->target[1] * camera->inverse_distance + camera->back[1] < 0;
}

INLINE void meet_ground(const Frame *frame, const Solids *solids, const TileRays *rays,
                        const float visibility[PACKET_RAYS], TileSurfaces *surfaces) {
    const Look *look = &frame->look;
    const float height = solids->box_center[1] - solids->box_half_size[1];
    const float center_x = solids->box_center[0], center_z = solids->box_center[2];
    const float longest = 2 * brightest(solids->box_half_size);
    const float per_radius = 1 / (look->ground_size * longest);
    float distance[PACKET_RAYS];
    const float has_ground =
        dot3(look->ground, look->ground) > 0 && !eye_is_below_ground(&frame->camera) ? 1 : 0;
    TileRays *normals = &surfaces->normals;
    FOR_RAYS (k) {
        const float descent = -rays->direction[1][k];
        const float t = (rays->origin[1][k] - height) / MAX(descent, MIN_DESCENT);
        normals->origin[0][k] = rays->origin[0][k] + t * rays->direction[0][k];
        normals->origin[1][k] = height;
        normals->origin[2][k] = rays->origin[2][k] + t * rays->direction[2][k];
        normals->direction[0][k] = 0;
        normals->direction[1][k] = 1;
        normals->direction[2][k] = 0;
        const float dx = normals->origin[0][k] - center_x, dz = normals->origin[2][k] - center_z;
        const float radius = sqrtf(dx * dx + dz * dz);
        const float haze = clamp_from_zero((radius - longest) * per_radius, 1) * (1 / HAZE_SHARE);
        const float opacity = smoothstep(1 - radius * per_radius) * has_ground / (1 + haze);
        surfaces->alpha[k] = descent < MIN_DESCENT ? 0 : opacity * visibility[k];
        surfaces->ground[k] = 1;
        surfaces->solid[k] = 0;
        distance[k] = t;
    }
    if (look->ground_texture > 0 && mask_above(surfaces->alpha, 0)) {
        texture_ground(frame, solids, rays, distance, surfaces);
    }
}

/* Puts the solids in front of the ground. Returns whether there is an edge between two of them. */
INLINE bool meet_solids(const Solids *solids, const TileRays *rays, const SolidHits *hits,
                        const float visibility[PACKET_RAYS], TileSurfaces *surfaces) {
    if (!hits->hit) {
        return false;
    }
    FOR_BITS (k, hits->hit) {
        for (int axis = 0; axis < 3; axis++) {
            surfaces->normals.origin[axis][k] =
                rays->origin[axis][k] + hits->t[k] * rays->direction[axis][k];
        }
        surfaces->alpha[k] = visibility[k];
        surfaces->ground[k] = 0;
        surfaces->solid[k] = 1;
    }
    find_solid_normals(solids, hits, &surfaces->normals);
    const Vec3 first =
        ray_of_tile(&surfaces->normals, (unsigned)__builtin_ctz(hits->hit)).direction;
    bool has_edge = false;
    FOR_BITS (k, hits->hit) {
        has_edge |= dot(ray_of_tile(&surfaces->normals, k).direction, first) < EDGE_COSINE;
    }
    return has_edge;
}

/* Interpolates Volume.sun trilinearly, with the position clamped to the window. */
INLINE float sun_root_at(const Frame *frame, const Volume *volume, Vec3 position) {
    const int *cells = frame->gas.cells;
    const ptrdiff_t stride[3] = {1, packed_index(frame, 0, 1, 0), packed_index(frame, 0, 0, 1)};
    const uint16_t *corner = volume->sun;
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
        const uint16_t *lower = corner + z * next[2], *upper = lower + next[1];
        planes[z] =
            mix(mix(lower[0], lower[next[0]], t[0]), mix(upper[0], upper[next[0]], t[0]), t[1]);
    }
    return mix(planes[0], planes[1], t[2]) * sun_root(1);
}

/* A point outside the window takes the smoke's shadow from where its ray to the sun enters. */
INLINE void shadow_by_smoke(const Frame *frame, const Volume *volume, const TileRays *to_sun,
                            unsigned mask, float sun[PACKET_RAYS]) {
    float t_enter[PACKET_RAYS], t_exit[PACKET_RAYS], length[PACKET_RAYS];
    intersect_bounds(to_sun, frame->gas.cells, t_enter, t_exit);
    FOR_RAYS (k) {
        t_enter[k] = MAX(t_enter[k], 0.0f);
        length[k] = t_exit[k] - t_enter[k];
    }
    const float per_fade_length = 1 / (float)(SHADOW_FADE_CELLS * frame->gas.factor);
    FOR_BITS (k, mask & mask_above(length, 0)) {
        const float root =
            sun_root_at(frame, volume, point_along(ray_of_tile(to_sun, k), t_enter[k]));
        const float through = mix(root * root * root * root, root, SCATTERED_SHARE);
        sun[k] *= mix(1, through, smoothstep(length[k] * per_fade_length));
    }
}

/* Finds the sun's light on each surface, as a multiple of its colour. */
INLINE void sun_on_surfaces(const Frame *frame, const Volume *volume, const Solids *solids,
                            const TileSurfaces *surfaces, unsigned mask, float sun[PACKET_RAYS]) {
    const TileRays *normals = &surfaces->normals;
    const float pixel = cells_per_pixel(frame);
    TileRays to_sun;
    float cosine[PACKET_RAYS] = {0};
    for (int axis = 0; axis < 3; axis++) {
        const float toward_light = frame->toward_light[axis];
        FOR_RAYS (k) {
            /* Lifted clear of the surface, which would otherwise shadow itself. */
            to_sun.origin[axis][k] = normals->origin[axis][k] + normals->direction[axis][k] * pixel;
            to_sun.direction[axis][k] = toward_light;
            cosine[k] += normals->direction[axis][k] * toward_light;
        }
    }
    mask &= mask_above(cosine, 0);
    find_solid_shadows(solids, &to_sun, mask, pixel / 2, sun);
    shadow_by_smoke(frame, volume, &to_sun, mask, sun);
    FOR_RAYS (k) {
        sun[k] *= MAX(cosine[k], 0.0f);
    }
}

/* Finds firelight_at each surface, as a multiple of the fire's colour. */
INLINE void fire_on_surfaces(const FireLights *lights, const TileRays *normals,
                             float total[PACKET_RAYS]) {
    FOR_RAYS (k) {
        total[k] = 0;
    }
    for (int n = 0; n < lights->count; n++) {
        const FireLight light = lights->list[n];
        FOR_RAYS (k) {
            const float x = light.position[0] - normals->origin[0][k];
            const float y = light.position[1] - normals->origin[1][k];
            const float z = light.position[2] - normals->origin[2][k];
            const float height = x * normals->direction[0][k] + y * normals->direction[1][k] +
                                 z * normals->direction[2][k];
            const float distance_squared = x * x + y * y + z * z + light.radius_squared;
            total[k] +=
                light.intensity * surface_facing(height, distance_squared) / distance_squared;
        }
    }
}

VECTORISED bool add_surfaces(const Frame *frame, const Volume *volume, const Solids *solids,
                             const TileRays *rays, const SolidHits *hits,
                             const float visibility[PACKET_RAYS], float color[4][PACKET_RAYS]) {
    const Look *look = &frame->look;
    TileSurfaces surfaces;
    meet_ground(frame, solids, rays, visibility, &surfaces);
    const bool has_edge = meet_solids(solids, rays, hits, visibility, &surfaces) || hits->near != 0;
    const unsigned shown = mask_above(surfaces.alpha, 0);
    if (!shown) {
        return has_edge && mask_above(visibility, 0);
    }
    float sun[PACKET_RAYS], fire[PACKET_RAYS], open[PACKET_RAYS];
    sun_on_surfaces(frame, volume, solids, &surfaces, shown, sun);
    fire_on_surfaces(&frame->fire_lights, &surfaces.normals, fire);
    find_solid_occlusion(solids, &surfaces.normals, shown, open);
    for (int channel = 0; channel < 3; channel++) {
        const float ambient = look->ambient[channel], per_sun = look->light_color[channel];
        const float per_fire = frame->fire_lights.color[channel];
        const float ground = look->ground[channel], solid = look->solid_color[channel];
        FOR_RAYS (k) {
            const float sky = ambient * hemisphere_share(surfaces.normals.direction[1][k]);
            const float light = per_sun * sun[k] + (sky + per_fire * fire[k]) * open[k];
            color[channel][k] += (ground * surfaces.ground[k] + solid * surfaces.solid[k]) * light *
                                 surfaces.alpha[k];
        }
    }
    FOR_RAYS (k) {
        color[CHANNEL_ALPHA][k] += surfaces.alpha[k];
    }
    return has_edge;
}

/* Rays against the solids of a 3D scene, by sphere tracing (Hart 1996). A tile's rays are tested
 * against each solid's bounding sphere, and then step towards it together. */
#include "tools/lib/render/solids_3d.h"

enum { MAX_STEPS = 512 };

/* As shares of a pixel: the distance that counts as a hit, and the growth of the shortest step from
 * one to the next. So a ray that grazes a surface takes ever longer steps. */
#define HIT_DISTANCE 0.03f
#define STEP_GROWTH 0.03f

/* The edge of a shadow widens by this much per unit of distance. The real sun's is a fifth of it.
 */
#define PENUMBRA 0.05f

/* Ambient light is looked for at two heights above a surface, in heights of the box. */
#define NEAR_OCCLUSION 0.012f
#define FAR_OCCLUSION 0.045f
#define OCCLUSION_STRENGTH 0.4f /* of each */

/* Returns a mask of the lines that pass within a margin of a solid's bounding sphere. The margin
 * grows by `spread` per unit of distance. */
INLINE unsigned lines_near(const Solid *solid, const TileRays *rays, float margin, float spread) {
    const float center[3] = {solid->center[0], solid->center[1], solid->center[2]};
    const float radius = solid->bounding_radius;
    float room[PACKET_RAYS];
    FOR_RAYS (k) {
        const float x = center[0] - rays->origin[0][k], y = center[1] - rays->origin[1][k];
        const float z = center[2] - rays->origin[2][k];
        const float along =
            x * rays->direction[0][k] + y * rays->direction[1][k] + z * rays->direction[2][k];
        const float reach = radius + margin + spread * (fabsf(along) + radius);
        room[k] = reach * reach - (x * x + y * y + z * z - along * along);
    }
    return mask_above(room, 0);
}

/* Narrows each ray from `enter` to `leave` to the slab within `half_width` of a plane. */
INLINE void clip_to_slab(const TileRays *rays, Vec3 center, Vec3 normal, float half_width,
                         float enter[PACKET_RAYS], float leave[PACKET_RAYS]) {
    const float x = normal[0], y = normal[1], z = normal[2], level = dot(center, normal);
    FOR_RAYS (k) {
        const float to_plane =
            level - (rays->origin[0][k] * x + rays->origin[1][k] * y + rays->origin[2][k] * z);
        const float rate =
            rays->direction[0][k] * x + rays->direction[1][k] * y + rays->direction[2][k] * z;
        const float inverse = 1 / (fabsf(rate) > 1e-6f ? rate : 1e-6f);
        const float middle = to_plane * inverse, half = half_width * fabsf(inverse);
        enter[k] = MAX(enter[k], middle - half);
        leave[k] = MIN(leave[k], middle + half);
    }
}

/* Returns a mask of the rays that have any length left. */
INLINE unsigned rays_left(const float t[PACKET_RAYS], const float leave[PACKET_RAYS]) {
    float left[PACKET_RAYS];
    FOR_RAYS (k) {
        left[k] = leave[k] - t[k];
    }
    return mask_above(left, 0);
}

/* Narrows the rays to the parts that may be within `margin` of a solid. */
INLINE unsigned clip_to_solid(const Solids *solids, const Solid *solid, const TileRays *rays,
                              float margin, float enter[PACKET_RAYS], float leave[PACKET_RAYS]) {
    for (int axis = 0; axis < 3; axis++) {
        clip_to_slab(rays, solid->center, solid->axes[axis],
                     solid->half_size[axis] + solid->radius + margin, enter, leave);
        if (solid->is_cut_off) {
            Vec3 normal = {0};
            normal[axis] = 1;
            clip_to_slab(rays, solids->box_center, normal, solids->box_half_size[axis] + margin,
                         enter, leave);
        }
    }
    return rays_left(enter, leave);
}

INLINE void trace_solid(const Solids *solids, const Solid *solid, const TileRays *rays,
                        const float t_eye[PACKET_RAYS], float pixel, SolidHits *hits) {
    float t[PACKET_RAYS], leave[PACKET_RAYS], distance[PACKET_RAYS];
    FOR_RAYS (k) {
        t[k] = t_eye[k];
        leave[k] = hits->t[k];
    }
    unsigned active = clip_to_solid(solids, solid, rays, pixel, t, leave), near = 0, hit = 0;
    for (int n = 0; n < MAX_STEPS && active; n++) {
        find_solid_distances(solids, solid, rays, t, active, distance);
        near |= active & ~mask_above(distance, pixel);
        FOR_BITS (k, active & ~mask_above(distance, HIT_DISTANCE * pixel)) {
            hits->t[k] = t[k] + distance[k];
            hits->solid[k] = solid;
            hit |= 1u << k;
        }
        const float min_step = STEP_GROWTH * pixel * (float)n;
        FOR_RAYS (k) {
            t[k] = MIN(t[k] + MAX(distance[k], min_step), leave[k]);
        }
        active &= ~hit & rays_left(t, leave);
    }
    hits->hit |= hit;
    hits->near |= near & ~hit;
}

VECTORISED void hit_solids(const Solids *solids, const TileRays *rays,
                           const float t_eye[PACKET_RAYS], float pixel, SolidHits *hits) {
    hits->hit = 0;
    hits->near = 0;
    FOR_RAYS (k) {
        hits->t[k] = INFINITY;
    }
    for (int n = 0; n < solids->count; n++) {
        if (lines_near(&solids->list[n], rays, pixel, 0)) {
            trace_solid(solids, &solids->list[n], rays, t_eye, pixel, hits);
        }
    }
}

/* By differences between the corners of a tetrahedron. On a lattice they span more than a sample,
 * which hides its facets. */
VECTORISED void find_solid_normals(const Solids *solids, const SolidHits *hits, TileRays *normals) {
    static const float corners[4][3] = {{1, 1, 1}, {1, -1, -1}, {-1, 1, -1}, {-1, -1, 1}};
    for (unsigned left = hits->hit; left;) {
        const Solid *solid = hits->solid[__builtin_ctz(left)];
        unsigned mask = 0;
        FOR_BITS (k, left) {
            mask |= (unsigned)(hits->solid[k] == solid) << k;
        }
        left &= ~mask;
        const float reach = solid->lattice.values ? 0.6f / dimmest(solid->lattice.per_cell) : 0.05f;
        TileRays probes = *normals;
        float t[PACKET_RAYS], distance[4][PACKET_RAYS];
        for (int corner = 0; corner < 4; corner++) {
            FOR_RAYS (k) {
                probes.direction[0][k] = corners[corner][0];
                probes.direction[1][k] = corners[corner][1];
                probes.direction[2][k] = corners[corner][2];
                t[k] = reach;
            }
            find_solid_distances(solids, solid, &probes, t, mask, distance[corner]);
        }
        FOR_BITS (k, mask) {
            Vec3 gradient = {0};
            for (int corner = 0; corner < 4; corner++) {
                gradient += vec3_of(corners[corner]) * distance[corner][k];
            }
            const Vec3 normal = normalize(gradient);
            for (int axis = 0; axis < 3; axis++) {
                normals->direction[axis][k] = normal[axis];
            }
        }
    }
}

/* The light follows a ray's nearest miss, as a share of the width of the shadow's edge there. */
INLINE void cast_shadow(const Solids *solids, const Solid *solid, const TileRays *rays,
                        unsigned mask, float blur, float lit[PACKET_RAYS]) {
    float farthest = 0;
    FOR_BITS (k, mask) {
        const Ray ray = ray_of_tile(rays, k);
        farthest = MAX(farthest, dot(solid->center - ray.origin, ray.direction));
    }
    float t[PACKET_RAYS], leave[PACKET_RAYS], miss[PACKET_RAYS], distance[PACKET_RAYS];
    FOR_RAYS (k) {
        t[k] = 0;
        leave[k] = INFINITY;
        miss[k] = 1;
    }
    const float margin = blur + PENUMBRA * (farthest + solid->bounding_radius);
    mask &= clip_to_solid(solids, solid, rays, margin, t, leave);
    for (int n = 0; n < MAX_STEPS && mask; n++) {
        find_solid_distances(solids, solid, rays, t, mask, distance);
        FOR_RAYS (k) {
            const float width = blur + PENUMBRA * t[k];
            miss[k] = MIN(miss[k], t[k] < leave[k] ? distance[k] / width : 1);
            t[k] += MAX(MIN(distance[k], leave[k] - t[k]), width / 2);
        }
        mask &= rays_left(t, leave) & mask_above(miss, 0);
    }
    FOR_RAYS (k) {
        lit[k] *= smoothstep(miss[k]);
    }
}

VECTORISED void find_solid_shadows(const Solids *solids, const TileRays *to_sun, unsigned mask,
                                   float blur, float lit[PACKET_RAYS]) {
    FOR_RAYS (k) {
        lit[k] = 1;
    }
    for (int n = 0; n < solids->count && mask; n++) {
        const unsigned near = mask & lines_near(&solids->list[n], to_sun, blur, PENUMBRA);
        if (near) {
            cast_shadow(solids, &solids->list[n], to_sun, near, blur, lit);
            mask &= mask_above(lit, 0);
        }
    }
}

/* In the open, a point at some height above a surface is that far from any solid. The nearer it is,
 * the more of the sky is hidden (Evans 2006). */
VECTORISED void find_solid_occlusion(const Solids *solids, const TileRays *normals, unsigned mask,
                                     float lit[PACKET_RAYS]) {
    const float box_height = 2 * solids->box_half_size[1];
    const float heights[2] = {NEAR_OCCLUSION * box_height, FAR_OCCLUSION * box_height};
    float hidden[2][PACKET_RAYS] = {0}, t[PACKET_RAYS], distance[PACKET_RAYS];
    for (int n = 0; n < solids->count; n++) {
        const unsigned near = mask & lines_near(&solids->list[n], normals, 2 * heights[1], 0);
        for (int level = 0; level < 2 && near; level++) {
            FOR_RAYS (k) {
                t[k] = heights[level];
            }
            find_solid_distances(solids, &solids->list[n], normals, t, near, distance);
            FOR_RAYS (k) {
                hidden[level][k] = MAX(hidden[level][k], 1 - distance[k] / t[k]);
            }
        }
    }
    FOR_RAYS (k) {
        lit[k] = 1;
    }
    for (int level = 0; level < 2; level++) {
        FOR_RAYS (k) {
            const float share = clamp_from_zero(hidden[level][k], 1);
            lit[k] -= OCCLUSION_STRENGTH * share * share * (3 - 2 * share);
        }
    }
}

/* Rays against the solids of a 3D scene, by sphere tracing (Hart 1996). A tile's rays are first
 * tested together against each solid's bounding sphere, and then one by one against its box. */
#include "tools/lib/render/solids_3d.h"

enum { MAX_STEPS = 512 };

/* As shares of a pixel: the distance that counts as a hit, and the shortest step. */
#define HIT_DISTANCE 0.02f
#define MIN_STEP 0.5f

/* The edge of a shadow widens by this much per unit of distance. The real sun's is a fifth of it.
 */
#define PENUMBRA 0.05f

/* Ambient light is looked for at two heights above a surface, in heights of the box. */
#define NEAR_OCCLUSION 0.012f
#define FAR_OCCLUSION 0.045f
#define OCCLUSION_STRENGTH 0.4f /* of each */

typedef struct Interval {
    float enter, leave;
} Interval;

INLINE Interval cross_box(Vec3 origin, Vec3 direction, Vec3 half_size) {
    const Vec3 inverse = 1 / choose(direction * direction > 1e-12f, direction, (Vec3){0} + 1e-6f);
    const Vec3 lower = (-half_size - origin) * inverse, upper = (half_size - origin) * inverse;
    return (Interval){.enter = brightest(choose(lower < upper, lower, upper)),
                      .leave = dimmest(choose(lower < upper, upper, lower))};
}

/* Returns the part of a ray that may be within `margin` of a solid. */
INLINE Interval near_solid(const Solids *solids, const Solid *solid, Ray ray, float margin) {
    const Vec3 offset = ray.origin - solid->center;
    Vec3 origin = {0}, direction = {0};
    for (int axis = 0; axis < 3; axis++) {
        origin[axis] = dot(offset, solid->axes[axis]);
        direction[axis] = dot(ray.direction, solid->axes[axis]);
    }
    const Interval own = cross_box(origin, direction, solid->half_size + (solid->radius + margin));
    const Interval grid =
        cross_box(ray.origin - solids->box_center, ray.direction, solids->box_half_size + margin);
    return (Interval){.enter = MAX(own.enter, grid.enter), .leave = MIN(own.leave, grid.leave)};
}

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

INLINE void trace_solid(const Solids *solids, const Solid *solid, Ray ray, float pixel, unsigned k,
                        SolidHits *hits) {
    const Interval part = near_solid(solids, solid, ray, pixel);
    const float end = MIN(part.leave, hits->t[k]);
    float t = part.enter, nearest = INFINITY;
    for (int n = 0; n < MAX_STEPS && t < end; n++) {
        const float distance = distance_from_solid(solids, solid, point_along(ray, t));
        if (distance < HIT_DISTANCE * pixel) {
            hits->t[k] = t + distance;
            hits->solid[k] = solid;
            hits->hit |= 1u << k;
            return;
        }
        nearest = MIN(nearest, distance);
        /* A ray that grazes a surface for long takes ever longer steps. */
        t += MAX(distance, MIN_STEP * pixel * (float)n / 16);
    }
    hits->near |= (unsigned)(nearest < pixel) << k;
}

VECTORISED void hit_solids(const Solids *solids, const TileRays *rays, float pixel,
                           SolidHits *hits) {
    hits->hit = 0;
    hits->near = 0;
    FOR_RAYS (k) {
        hits->t[k] = INFINITY;
    }
    for (const Solid *solid = solids->list; solid < solids->list + solids->count; solid++) {
        FOR_BITS (k, lines_near(solid, rays, pixel, 0)) {
            trace_solid(solids, solid, ray_of_tile(rays, k), pixel, k, hits);
        }
    }
}

/* The light follows the ray's nearest miss, as a share of the width of the shadow's edge there. */
INLINE float light_past(const Solids *solids, const Solid *solid, Ray ray, float blur) {
    const float farthest = dot(solid->center - ray.origin, ray.direction) + solid->bounding_radius;
    const Interval part = near_solid(solids, solid, ray, blur + PENUMBRA * MAX(farthest, 0.0f));
    float t = MAX(part.enter, 0.0f), miss = 1;
    for (int n = 0; n < MAX_STEPS && t < part.leave && miss > 0; n++) {
        const float width = blur + PENUMBRA * t;
        const float distance = distance_from_solid(solids, solid, point_along(ray, t));
        miss = MIN(miss, distance / width);
        t += MAX(distance, width / 2);
    }
    return smoothstep(miss);
}

VECTORISED void find_solid_shadows(const Solids *solids, float points[3][PACKET_RAYS],
                                   unsigned mask, Vec3 toward_sun, float blur,
                                   float lit[PACKET_RAYS]) {
    TileRays rays;
    for (int axis = 0; axis < 3; axis++) {
        const float direction = toward_sun[axis];
        FOR_RAYS (k) {
            rays.origin[axis][k] = points[axis][k];
            rays.direction[axis][k] = direction;
            lit[k] = 1;
        }
    }
    for (const Solid *solid = solids->list; solid < solids->list + solids->count; solid++) {
        FOR_BITS (k, mask & lines_near(solid, &rays, blur, PENUMBRA)) {
            lit[k] *= light_past(solids, solid, ray_of_tile(&rays, k), blur);
            mask &= ~((unsigned)(lit[k] == 0) << k);
        }
    }
}

/* In the open, a point at some height above a surface is that far from any solid. The nearer it is,
 * the more of the sky is hidden (Evans 2006). */
VECTORISED void find_solid_occlusion(const Solids *solids, const TileRays *normals, unsigned mask,
                                     float lit[PACKET_RAYS]) {
    const float box_height = 2 * solids->box_half_size[1];
    const float heights[2] = {NEAR_OCCLUSION * box_height, FAR_OCCLUSION * box_height};
    float hidden[2][PACKET_RAYS] = {0};
    for (const Solid *solid = solids->list; solid < solids->list + solids->count; solid++) {
        FOR_BITS (k, mask & lines_near(solid, normals, 2 * heights[1], 0)) {
            for (int n = 0; n < 2; n++) {
                const Vec3 point = point_along(ray_of_tile(normals, k), heights[n]);
                const float share = 1 - distance_from_solid(solids, solid, point) / heights[n];
                hidden[n][k] = MAX(hidden[n][k], share);
            }
        }
    }
    FOR_RAYS (k) {
        lit[k] = 1 - OCCLUSION_STRENGTH * (smoothstep(hidden[0][k]) + smoothstep(hidden[1][k]));
    }
}

/* Surface tension, as a force on the particles near the surface (Brackbill, Kothe and Zemach,
 * 1992). Sums are over one liquid's particles, so each liquid has a skin of its own, and the
 * tensions of two that touch add up. A normal points inwards, and its length adds up to 1 across
 * the skin.
 *
 *     n_i = 2 (sum_j grad W_ij + grad walls_i)
 *     density a_i = tension (curvature_i smoothed n_i + SKIN_PRESSURE n_i)
 *     curvature = -div (smoothed n / |smoothed n|) */
#include "kernels/sph/links.h"

/* A pass moves a normal this far towards each neighbour's, per unit of the link's steepness. The
 * steepnesses of a particle add up to about 2. */
#define NORMAL_SMOOTHING 0.35f

/* The gradient of a link within one liquid, and otherwise zero. */
INLINE Vector gradient_within(const Links *links, const Source *skins, vfloat liquid,
                              ptrdiff_t link) {
    const vfloat other = gather(skins, link).along[0];
    const vfloat is_same = choose(positive(vabs(other - liquid)), splat(0), splat(1));
    return scaled(link_gradient(links, link), is_same);
}

KERNEL(sph_normals, SphTensionArgs) {
    FOR_VECTORS (0, i, n) {
        const vfloat liquid = load_planes(a->skin, 1, i).along[0];
        const Source skins = source_of(a->skin, 1, &a->links, i);
        Vector normal = load_vector(a->walls.gradient, i);
        FOR_LINKS(link, i) {
            normal = plus(normal, gradient_within(&a->links, &skins, liquid, link));
        }
        store_planes(a->new_normals, PLANES, i, scaled(normal, splat(2)));
    }
}

KERNEL(sph_smooth_normals, SphTensionArgs) {
    FOR_VECTORS (0, i, n) {
        const vfloat liquid = load_planes(a->skin, 1, i).along[0];
        const Vector normal = load_planes(a->normals, PLANES, i);
        const Source skins = source_of(a->skin, 1, &a->links, i);
        const Source normals = source_of(a->normals, PLANES, &a->links, i);
        Vector smoothed = normal;
        FOR_LINKS(link, i) {
            const Vector gradient = gradient_within(&a->links, &skins, liquid, link);
            const Vector other = gather(&normals, link);
            smoothed = plus_scaled(smoothed, minus(other, normal),
                                   NORMAL_SMOOTHING * vsqrt(dot(gradient, gradient)));
        }
        store_planes(a->new_normals, PLANES, i, smoothed);
    }
}

/* Per spacing. A sharper bend is not resolved. */
#define MOST_CURVATURE 0.7f

/* Shorter normals are the noise of how the particles lie inside the liquid. */
#define SHORTEST_NORMAL 0.03f

/* Each neighbour counts by the length of its normal, and the sum is divided by what a sphere of
 * unit curvature would give with the same neighbours (after Adami, Hu and Adams, 2010). */
KERNEL(sph_tension, SphTensionArgs) {
    FOR_VECTORS (0, i, n) {
        const Vector skin = load_planes(a->skin, 1, i);
        const Positions positions = positions_at(a->position, a->per_spacing, &a->links, i);
        const Vector normal = load_planes(a->normals, PLANES, i);
        const vfloat length = vsqrt(dot(normal, normal));
        const Vector inwards = scaled(normal, 1.0f / vmax(length, splat(TINY_VALUE)));
        const Source skins = source_of(a->skin, 1, &a->links, i);
        const Source normals = source_of(a->normals, PLANES, &a->links, i);
        Vector cohesion = load_vector(a->walls.gradient, i);
        vfloat bend = splat(0), of_sphere = splat(0);
        FOR_LINKS(link, i) {
            const Vector gradient = gradient_within(&a->links, &skins, skin.along[0], link);
            const Vector other = gather(&normals, link);
            const Vector way = displacement(&positions, link);
            const vfloat weight = vsqrt(dot(other, other));
            const vfloat across = dot(inwards, gradient);
            bend += weight * across - dot(other, gradient);
            of_sphere -= weight * (dot(way, gradient) - dot(way, inwards) * across);
            cohesion = plus(cohesion, gradient);
        }
        const vfloat curvature = (DIM - 1.0f) * bend / vmax(of_sphere, splat(SHORTEST_NORMAL));
        const vfloat pull = choose(less(length, splat(SHORTEST_NORMAL)), splat(0),
                                   vclamp(curvature, -MOST_CURVATURE, MOST_CURVATURE));
        const Vector force = plus_scaled(scaled(normal, pull), cohesion, splat(2 * SKIN_PRESSURE));
        store_vector(a->predicted, i,
                     plus_scaled(load_vector(a->predicted, i), force, skin.along[1]));
    }
}

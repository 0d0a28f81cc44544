/* Vorticity confinement, which gives eddies back the spin that they lose. */
#include "kernels/sph/links.h"

/* Where a curl keeps its length. In 2D its only component is the first. */
enum { CURL_LENGTH = 2 * PLANES - 1 };

INLINE Vector cross(Vector a, Vector b) {
    Vector product = {0};
    for (int k = 0; k < CURL_LENGTH; k++) {
        const int next = DIM == 2 ? 0 : (k + 1) % 3, last = DIM == 2 ? 1 : (k + 2) % 3;
        product.along[k] = a.along[next] * b.along[last] - a.along[last] * b.along[next];
    }
    return product;
}

/* curl_i = sum_j (u_i - u_j) x grad W_ij */
KERNEL(sph_curl, SphCurlArgs) {
    FOR_VECTORS (0, i, n) {
        const Vector velocity = load_planes(a->velocity, PLANES, i);
        const Source velocities = source_of(a->velocity, PLANES, &a->links, i);
        Vector curl = {0};
        FOR_LINKS(link, i) {
            const Vector relative = minus(velocity, gather(&velocities, link));
            curl = plus(curl, cross(relative, link_gradient(&a->links, link)));
        }
        curl.along[CURL_LENGTH] = vsqrt(dot(curl, curl));
        store_planes(a->curl, PLANES, i, curl);
    }
}

/* Adds strength N x curl, where N is the direction in which the curl's length grows (Fedkiw, Stam
 * and Jensen, 2001; for particles, Macklin and Müller, 2013). */
KERNEL(sph_confine, SphCurlArgs) {
    const Pairs last_plane = {.values = a->curl.values + (PLANES - 1) * a->curl.plane};
    FOR_VECTORS (0, i, n) {
        const Vector curl = load_planes(a->curl, PLANES, i);
        const Source lengths = source_of(last_plane, 1, &a->links, i);
        Vector growth = {0};
        FOR_LINKS(link, i) {
            const vfloat other = gather(&lengths, link).along[1];
            growth = plus_scaled(growth, link_gradient(&a->links, link),
                                 other - curl.along[CURL_LENGTH]);
        }
        const Vector push =
            DIM == 2 ? scaled((Vector){.along = {growth.along[1], -growth.along[0]}}, curl.along[0])
                     : cross(growth, curl);
        const vfloat strength = a->strength / vmax(vsqrt(dot(growth, growth)), splat(TINY_VALUE));
        store_vector(a->predicted, i, plus_scaled(load_vector(a->predicted, i), push, strength));
    }
}

/* Each triangle measures its distance to the samples beside it. Those are the seeds, and each keeps
 * the nearest point of the surface. Sweeps along the axes then hand seeds from sample to sample,
 * and a sample keeps the one whose point is nearest (Danielsson, 1980; Bridson, 2008).
 *
 * So distances are exact near the surface, where they decide what is inside. Further out they are
 * to some point of the surface, and too long by under a spacing, mostly by far less.
 *
 * Lengths here are in spacings, from the first sample. A thread owns the samples that it changes,
 * and meets triangles and neighbours in a fixed order, so no result depends on the threads. */
#include "tools/lib/solids/quick_distances.h"

#include "tools/lib/support/parallel.h"

#include <stdlib.h>

/* Both ends of a link between samples that crosses the surface are within 1 of it. The rest makes
 * the normal exact in the cells that the surface cuts. */
#define SEED_BAND 1.5f

enum { NO_SEED = -1 };
enum { SHORT_ROW = 6 }; /* samples; clipping such a row costs more than it saves */
enum {
    ROUNDS = 2
}; /* of sweeps; in the first, a nearer part can block the seed of a further one */
enum { LAYERS_PER_SLAB = 8 }; /* each slab looks through all the triangles for its own */

typedef struct Seed {
    float point[3];
    uint32_t triangle;
} Seed;

typedef struct Measuring {
    const Mesh *mesh;
    const SurfaceMotion *motion;
    const SampledSolid *solid;
    const int *count;  /* of samples along each axis */
    MeshPoint *points; /* the mesh's, in spacings */
    float *squares;    /* for each sample, its least square distance so far */
    int32_t *nearest;  /* for each sample, the index of the sample that is its seed */
    Seed *seeds;       /* for each sample; set only if it is a seed */
} Measuring;

/* ---- Seeds ---------------------------------------------------------------------------------- */

/* A triangle is corner + s * sides[0] + t * sides[1], where s, t and 1 - s - t are its weights. */
typedef struct Facet {
    Vector corner, sides[2];
    double dots[3]; /* of the first side with itself, with the second, and of that with itself */
    Vector normal;  /* of unit length */
    Bounds bounds;
} Facet;

static Facet facet_of(const Measuring *measuring, uint32_t triangle) {
    Facet facet = {.bounds = bounds_empty()};
    Vector corners[3];
    for (int k = 0; k < 3; k++) {
        const uint32_t point = measuring->mesh->triangles[triangle].corners[k];
        corners[k] = vector_of(measuring->points[point].position);
        bounds_include(&facet.bounds, corners[k]);
    }
    facet.corner = corners[0];
    facet.sides[0] = vector_subtract(corners[1], corners[0]);
    facet.sides[1] = vector_subtract(corners[2], corners[0]);
    facet.dots[0] = vector_dot(facet.sides[0], facet.sides[0]);
    facet.dots[1] = vector_dot(facet.sides[0], facet.sides[1]);
    facet.dots[2] = vector_dot(facet.sides[1], facet.sides[1]);
    const Vector area = vector_cross(facet.sides[0], facet.sides[1]);
    facet.normal = vector_length(area) > 0 ? vector_normalize(area) : area;
    return facet;
}

typedef struct Weights {
    double s, t;
} Weights;

static double fraction_of(double part, double whole) {
    return part <= 0 ? 0 : part >= whole ? 1 : part / whole;
}

/* The point's projection on the plane, unless that is beyond an edge. It is then on that edge or,
 * past an obtuse corner, on the next. */
static inline Weights nearest_weights(const Facet *facet, Vector point) {
    const Vector offset = vector_subtract(point, facet->corner);
    const double *dots = facet->dots;
    const double first = vector_dot(offset, facet->sides[0]);
    const double second = vector_dot(offset, facet->sides[1]);
    const double whole = dots[0] * dots[2] - dots[1] * dots[1];
    const double s = dots[2] * first - dots[1] * second;
    const double t = dots[0] * second - dots[1] * first;
    if (t <= 0 && first > 0 && first < dots[0]) {
        return (Weights){.s = first / dots[0]};
    }
    if (s <= 0 && second > 0 && second < dots[2]) {
        return (Weights){.t = second / dots[2]};
    }
    if (first <= 0 && second <= 0) {
        return (Weights){0};
    }
    if (s > 0 && t > 0 && s + t < whole) {
        return (Weights){.s = s / whole, .t = t / whole};
    }
    const double along =
        fraction_of(second - first + dots[0] - dots[1], dots[0] - 2 * dots[1] + dots[2]);
    return (Weights){.s = 1 - along, .t = along};
}

static double square_gap(const Bounds *bounds, int axis, int at) {
    const double gap = at - CLAMP((double)at, bounds->low.v[axis], bounds->high.v[axis]);
    return gap * gap;
}

/* Narrows a range of x to the samples of a row that are near the facet's plane. */
static void clip_to_plane(const Facet *facet, double height_at_zero, int *first, int *last) {
    const double slope = facet->normal.v[0];
    if (*last - *first > SHORT_ROW && slope != 0) {
        const double crossing = -height_at_zero / slope;
        const double half_width = (double)SEED_BAND / fabs(slope);
        const int low = (int)CLAMP(crossing - half_width, *first, *last);
        *last = (int)CLAMP(crossing + half_width, *first, *last);
        *first = low;
    }
}

static void seed_row(const Measuring *measuring, const Facet *facet, uint32_t triangle, int y,
                     int z, int first, int last) {
    const double row_gap = square_gap(&facet->bounds, 1, y) + square_gap(&facet->bounds, 2, z);
    if (row_gap >= (double)(SEED_BAND * SEED_BAND)) {
        return;
    }
    const double height_at_zero =
        vector_dot(vector_subtract((Vector){{0, y, z}}, facet->corner), facet->normal);
    clip_to_plane(facet, height_at_zero, &first, &last);
    const size_t row = sample_index(measuring->solid, (int[3]){0, y, z});
    for (int x = first; x <= last; x++) {
        const size_t sample = row + (size_t)x;
        const double least = MIN(measuring->squares[sample], SEED_BAND * SEED_BAND);
        const double height = height_at_zero + x * facet->normal.v[0];
        if (MAX(row_gap + square_gap(&facet->bounds, 0, x), height * height) >= least) {
            continue;
        }
        const Vector position = {{x, y, z}};
        const Weights weights = nearest_weights(facet, position);
        const Vector point =
            vector_add_scaled(vector_add_scaled(facet->corner, weights.s, facet->sides[0]),
                              weights.t, facet->sides[1]);
        const Vector gap = vector_subtract(position, point);
        if (vector_dot(gap, gap) < least) {
            measuring->squares[sample] = (float)vector_dot(gap, gap);
            measuring->nearest[sample] = (int32_t)sample;
            measuring->seeds[sample] =
                (Seed){.point = {(float)point.v[0], (float)point.v[1], (float)point.v[2]},
                       .triangle = triangle};
        }
    }
}

/* Finds the samples that may be near a triangle, from `first` to `last`, which start as the limits.
 * Fails if there are none. */
static bool find_nearby_samples(const Measuring *measuring, uint32_t triangle, int first[3],
                                int last[3]) {
    const uint32_t *corners = measuring->mesh->triangles[triangle].corners;
    for (int axis = 2; axis >= 0; axis--) {
        const float a = measuring->points[corners[0]].position[axis];
        const float b = measuring->points[corners[1]].position[axis];
        const float c = measuring->points[corners[2]].position[axis];
        const float low = MIN(MIN(a, b), c) - SEED_BAND;
        const float high = MAX(MAX(a, b), c) + SEED_BAND;
        CHECK(low < (float)last[axis] && high > (float)first[axis]);
        first[axis] = low < (float)first[axis] ? first[axis] : (int)low + 1;
        last[axis] = high > (float)last[axis] ? last[axis] : (int)high;
    }
    return true;
}

static void seed_slab(const void *context, int slab) {
    const Measuring *measuring = context;
    const int *count = measuring->count;
    const int bottom = slab * LAYERS_PER_SLAB;
    for (uint32_t triangle = 0; triangle < measuring->mesh->triangle_count; triangle++) {
        int first[3] = {0, 0, bottom};
        int last[3] = {count[0] - 1, count[1] - 1, MIN(bottom + LAYERS_PER_SLAB, count[2]) - 1};
        if (!find_nearby_samples(measuring, triangle, first, last)) {
            continue;
        }
        const Facet facet = facet_of(measuring, triangle);
        for (int z = first[2]; z <= last[2]; z++) {
            for (int y = first[1]; y <= last[1]; y++) {
                seed_row(measuring, &facet, triangle, y, z, first[0], last[0]);
            }
        }
    }
}

/* ---- Sweeps --------------------------------------------------------------------------------- */

/* Offers each sample of a row the seed of the sample that is `from` further on in memory. */
static inline void hand_on(const Measuring *measuring, int y, int z, ptrdiff_t from) {
    const ptrdiff_t row = (ptrdiff_t)sample_index(measuring->solid, (int[3]){0, y, z});
    int32_t *nearest = measuring->nearest + row;
    float *squares = measuring->squares + row;
    const int last = measuring->count[0] - 1;
    const int step = from == 1 ? -1 : 1;
    const int end = from == 1 ? -1 : last + 1;
    for (int x = from == 1 ? last - 1 : from == -1; x != end; x += step) {
        const int32_t offer = nearest[x + from];
        if (offer == NO_SEED || offer == nearest[x]) {
            continue;
        }
        const float *point = measuring->seeds[offer].point;
        const float gap[3] = {point[0] - (float)x, point[1] - (float)y, point[2] - (float)z};
        const float square = gap[0] * gap[0] + gap[1] * gap[1] + gap[2] * gap[2];
        nearest[x] = square < squares[x] ? offer : nearest[x];
        squares[x] = MIN(square, squares[x]);
    }
}

static void sweep_along_x_and_y(const void *context, int z) {
    const Measuring *measuring = context;
    const int *count = measuring->count;
    for (int y = 0; y < count[1]; y++) {
        if (y > 0) {
            hand_on(measuring, y, z, -count[0]);
        }
        hand_on(measuring, y, z, -1);
        hand_on(measuring, y, z, 1);
    }
    for (int y = count[1] - 2; y >= 0; y--) {
        hand_on(measuring, y, z, count[0]);
    }
}

static void sweep_along_z(const void *context, int y) {
    const Measuring *measuring = context;
    const int *count = measuring->count;
    const ptrdiff_t layer = (ptrdiff_t)count[0] * count[1];
    for (int z = 1; z < count[2]; z++) {
        hand_on(measuring, y, z, -layer);
    }
    for (int z = count[2] - 2; z >= 0; z--) {
        hand_on(measuring, y, z, layer);
    }
}

/* ---- Results -------------------------------------------------------------------------------- */

static void set_seed_velocities(const void *context, int z) {
    const Measuring *measuring = context;
    const SampledSolid *solid = measuring->solid;
    for (size_t k = layer_start(solid, z); k < layer_start(solid, z + 1); k++) {
        if (measuring->nearest[k] == NO_SEED) {
            continue;
        }
        const Seed *seed = &measuring->seeds[k];
        const Facet facet = facet_of(measuring, seed->triangle);
        const Weights weights = nearest_weights(&facet, vector_of(seed->point));
        const uint32_t *corners = measuring->mesh->triangles[seed->triangle].corners;
        const MeshPoint *of_points = measuring->motion->of_points;
        for (int axis = 0; axis < 3; axis++) {
            const double first = of_points[corners[0]].position[axis];
            measuring->motion->of_samples[3 * k + (size_t)axis] =
                (float)(first + weights.s * (of_points[corners[1]].position[axis] - first) +
                        weights.t * (of_points[corners[2]].position[axis] - first));
        }
    }
}

static void finish_layer(const void *context, int z) {
    const Measuring *measuring = context;
    const SampledSolid *solid = measuring->solid;
    const size_t end = layer_start(solid, z + 1);
    for (size_t k = layer_start(solid, z); k < end; k++) {
        const float square = measuring->squares[k];
        const size_t seed = (size_t)measuring->nearest[k];
        const bool is_seed = measuring->seeds[k].triangle != UINT32_MAX;
        if (measuring->motion && !is_seed && measuring->nearest[k] != NO_SEED) {
            float *velocities = measuring->motion->of_samples;
            for (size_t axis = 0; axis < 3; axis++) {
                velocities[3 * k + axis] = velocities[3 * seed + axis];
            }
        }
        solid->distances.values[k] = sqrtf(square) * (float)solid->spacing;
    }
}

static void start_measuring(const Measuring *measuring, double reach) {
    const SampledSolid *solid = measuring->solid;
    for (size_t k = 0; k < measuring->mesh->point_count; k++) {
        for (int axis = 0; axis < 3; axis++) {
            const double position = measuring->mesh->points[k].position[axis];
            measuring->points[k].position[axis] =
                (float)((position - solid->origin.v[axis]) / solid->spacing);
        }
    }
    const float band = (float)(reach / solid->spacing);
    const size_t total = array_size(&solid->distances);
    for (size_t k = 0; k < total; k++) {
        measuring->squares[k] = band * band;
        measuring->nearest[k] = NO_SEED;
        measuring->seeds[k].triangle = UINT32_MAX;
    }
}

bool measure_quickly(const Mesh *mesh, const SurfaceMotion *motion, double reach, int threads,
                     SampledSolid *solid, Problem *problem) {
    const size_t total = array_size(&solid->distances);
    const int *count = solid->distances.count;
    const Measuring measuring = {
        .mesh = mesh,
        .motion = motion,
        .solid = solid,
        .count = count,
        .points = allocate(mesh->point_count, sizeof(MeshPoint), problem),
        .squares = solid->distances.values,
        .nearest = allocate(total, sizeof(int32_t), problem),
        .seeds = allocate(total, sizeof(Seed), problem),
    };
    const bool ok = measuring.points && measuring.nearest && measuring.seeds;
    if (ok) {
        start_measuring(&measuring, reach);
        const int slabs = (count[2] + LAYERS_PER_SLAB - 1) / LAYERS_PER_SLAB;
        share_loop(seed_slab, &measuring, slabs, threads);
        if (motion) {
            share_loop(set_seed_velocities, &measuring, count[2], threads);
        }
        for (int round = 0; round < ROUNDS; round++) {
            share_loop(sweep_along_x_and_y, &measuring, count[2], threads);
            share_loop(sweep_along_z, &measuring, count[1], threads);
        }
        share_loop(finish_layer, &measuring, count[2], threads);
    }
    free(measuring.points);
    free(measuring.nearest);
    free(measuring.seeds);
    return ok;
}

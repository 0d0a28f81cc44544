/* The engine interpolates between samples, so a wall that passes between them is not there. On a
 * flat sheet the interpolated distance is at most half a spacing, at any tilt. At a crease it is at
 * most 0.61, and at the corner of a box 0.63. So a wall has no gap if each of its faces is moved
 * out until it is that far from the wall's middle.
 *
 * The thickness is measured along the normal, so thick solids keep their size. */
#include "tools/lib/solids/walls.h"

#include "tools/lib/solids/regions.h"
#include "tools/lib/support/parallel.h"

#include <stdlib.h>

#define HALF_WALL 0.65 /* spacings; see above */

/* A sheet is also made just over a cell thick, so that an emitter always covers cell centres. But
 * it must fit in the lattice's padding. */
#define HALF_SHEET_CELLS 0.51
#define MAX_HALF_SHEET 2.0 /* spacings */

/* Two faces make a wall if the cosine of the angle between them is above this, which is about 37
 * degrees. A blunter wedge is the edge of a thick solid, and padding would put a bead along it. */
#define PARALLEL_COSINE 0.8

/* Spacings. Faces nearer to each other than this are at the same place. */
#define SAME_PLACE 1e-4

/* Spacings by which a probe keeps from a triangle's edges, so that it does not run along the next
 * face. */
#define EDGE_INSET 0.05

/* Spacings. Further from a wall than this, the distance does not shape the flow, and is left. */
#define WALL_REACH 4.0

enum { HITS_PER_TRACE = 32 }; /* a probe that meets more faces is traced again */

enum { TRIANGLES_PER_TURN = 256 }; /* that a thread claims at once */

enum { OUTSIDE, INSIDE, ON_NEITHER_SIDE };

typedef struct Walls {
    const SampledSolid *solid;
    const Tree *tree;
    int threads;
    bool is_hurried;   /* whether looks_thick may spare the traces */
    bool *is_thin;     /* for each triangle */
    const Tree *thin;  /* of those that are */
    uint8_t *sides;    /* for each sample, before any padding */
    double thickness;  /* m; the least that a wall needs */
    double half_sheet; /* m; the padding of a sheet */
} Walls;

/* Finds one of the eight samples round a point. Beyond the lattice they are the nearest ones. */
static void sample_near(const SampledSolid *solid, Vector point, int corner, int at[3]) {
    for (int axis = 0; axis < 3; axis++) {
        const double below = floor((point.v[axis] - solid->origin.v[axis]) / solid->spacing);
        at[axis] = (int)CLAMP(below + (corner >> axis & 1), 0, solid->distances.count[axis] - 1);
    }
}

/* A point is what the first sample that it can see is. If it sees none, it is within a thin solid.
 * So the samples after the last one that is outside need no trace. */
static bool is_point_inside(const Walls *walls, Vector point) {
    int at[8][3];
    uint8_t sides[8];
    int last_outside = -1;
    for (int corner = 0; corner < 8; corner++) {
        sample_near(walls->solid, point, corner, at[corner]);
        sides[corner] = walls->sides[sample_index(walls->solid, at[corner])];
        last_outside = sides[corner] == OUTSIDE ? corner : last_outside;
    }
    for (int corner = 0; corner <= last_outside; corner++) {
        if (sides[corner] != ON_NEITHER_SIDE &&
            !tree_blocks(walls->tree, point, sample_position(walls->solid, at[corner]))) {
            return sides[corner] == INSIDE;
        }
    }
    return true;
}

/* If all the samples round a point are inside, the engine already sees solid there. */
static bool is_buried(const Walls *walls, Vector point) {
    for (int corner = 0; corner < 8; corner++) {
        int at[3];
        sample_near(walls->solid, point, corner, at);
        if (walls->sides[sample_index(walls->solid, at)] != INSIDE) {
            return false;
        }
    }
    return true;
}

typedef struct Hit {
    double fraction;
    uint32_t triangle;
} Hit;

/* The nearest hits along a segment, in order, so that one trace serves for many steps. */
typedef struct Hits {
    Vector from, to;
    double after;     /* only hits beyond this fraction are kept */
    bool is_complete; /* the list has all of those */
    int count;
    Hit list[HITS_PER_TRACE];
} Hits;

static bool keep_hit(void *context, uint32_t triangle, double fraction) {
    Hits *hits = context;
    if (fraction <= hits->after || fraction >= 1) {
        return false;
    }
    if (hits->count == HITS_PER_TRACE) {
        hits->is_complete = false;
        if (fraction >= hits->list[HITS_PER_TRACE - 1].fraction) {
            return false;
        }
        hits->count--;
    }
    int place = hits->count++;
    for (; place > 0 && hits->list[place - 1].fraction > fraction; place--) {
        hits->list[place] = hits->list[place - 1];
    }
    hits->list[place] = (Hit){.fraction = fraction, .triangle = triangle};
    return false;
}

/* Returns the first hit beyond a fraction, or the segment's end. `after` must never decrease. */
static Hit next_hit(const Tree *tree, Hits *hits, double after) {
    const bool is_used_up = hits->count == 0 || hits->list[hits->count - 1].fraction <= after;
    if (is_used_up && !hits->is_complete) {
        hits->after = after;
        hits->count = 0;
        hits->is_complete = true;
        tree_trace(tree, hits->from, hits->to, keep_hit, hits);
    }
    for (int k = 0; k < hits->count; k++) {
        if (hits->list[k].fraction > after) {
            return hits->list[k];
        }
    }
    return (Hit){.fraction = 1};
}

/* Returns how far the solid goes on from a point of the surface in a direction, up to the thickness
 * of a wall. It passes through faces that are buried in the solid. */
static double solid_depth(const Walls *walls, Vector point, Vector direction) {
    const Vector end = vector_add_scaled(point, walls->thickness, direction);
    double reached = 0; /* as a fraction of the way to the end */
    bool is_wedge = false;
    Hits hits = {.from = point, .to = end};
    while (reached < 1) {
        const Hit hit = next_hit(walls->tree, &hits, reached + SAME_PLACE);
        if (!is_point_inside(walls, vector_lerp(point, end, (reached + hit.fraction) / 2))) {
            break;
        }
        const Vector normal = vector_normalize(mesh_normal(walls->tree->mesh, hit.triangle));
        is_wedge = fabs(vector_dot(normal, direction)) < PARALLEL_COSINE;
        reached = hit.fraction;
    }
    return walls->thickness * (is_wedge ? 1 : reached);
}

/* Returns how far a triangle must move out at one of its points, in m. */
static double padding_at(const Walls *walls, uint32_t triangle, Vector point) {
    if (is_buried(walls, point)) {
        return 0;
    }
    const Mesh *mesh = walls->tree->mesh;
    const Vector centroid = mesh_centroid(mesh, triangle);
    const double inset = EDGE_INSET * walls->solid->spacing;
    const Vector probe =
        vector_lerp(point, centroid, inset / MAX(vector_distance(point, centroid), inset));
    const Vector normal = vector_normalize(mesh_normal(mesh, triangle));
    double thickness = solid_depth(walls, probe, vector_scale(normal, -1));
    if (thickness < walls->thickness) {
        thickness += solid_depth(walls, probe, normal);
    }
    return thickness == 0 ? walls->half_sheet : MAX(walls->thickness - thickness, 0) / 2;
}

static double interpolate_distance(const SampledSolid *solid, Vector point) {
    const Vector steps = vector_scale(vector_subtract(point, solid->origin), 1 / solid->spacing);
    int below[3];
    double fractions[3];
    for (int axis = 0; axis < 3; axis++) {
        below[axis] = (int)CLAMP(steps.v[axis], 0, solid->distances.count[axis] - 2);
        fractions[axis] = CLAMP(steps.v[axis] - below[axis], 0, 1);
    }
    double sum = 0;
    for (int corner = 0; corner < 8; corner++) {
        int at[3];
        double weight = 1;
        for (int axis = 0; axis < 3; axis++) {
            const int is_above = corner >> axis & 1;
            at[axis] = below[axis] + is_above;
            weight *= is_above ? fractions[axis] : 1 - fractions[axis];
        }
        sum += weight * (double)solid->distances.values[sample_index(solid, at)];
    }
    return sum;
}

/* Whether the samples show room for a whole wall just behind a point of a triangle. That takes no
 * trace, and settles most of a thick solid. */
static bool looks_thick(const Walls *walls, uint32_t triangle, Vector point) {
    const SampledSolid *solid = walls->solid;
    const Vector normal = vector_normalize(mesh_normal(walls->tree->mesh, triangle));
    for (int side = -1; side <= 1; side += 2) {
        const Vector behind = vector_add_scaled(point, side * solid->spacing, normal);
        if (interpolate_distance(solid, behind) < -walls->thickness / 2) {
            return true;
        }
    }
    return false;
}

/* Probes a triangle at its centroid and, if it is larger than a spacing, halfway to each corner. On
 * a cropped lattice, a probe that would be outside moves to the point nearest to the middle. */
static bool is_thin(const Walls *walls, uint32_t triangle, const Bounds *lattice) {
    const Mesh *mesh = walls->tree->mesh;
    Bounds bounds = bounds_empty();
    for (int corner = 0; corner < 3; corner++) {
        bounds_include(&bounds, mesh_corner(mesh, triangle, corner));
    }
    if (!bounds_overlap(&bounds, lattice)) {
        return false;
    }
    const Vector centroid = mesh_centroid(mesh, triangle);
    const int probes = vector_largest(bounds_size(&bounds)) > walls->solid->spacing ? 4 : 1;
    for (int k = 0; k < probes; k++) {
        Vector probe =
            k == 0 ? centroid : vector_lerp(centroid, mesh_corner(mesh, triangle, k - 1), 0.5);
        if (!bounds_hold(lattice, probe)) {
            probe = nearest_point_on_triangle(mesh, triangle, bounds_center(lattice));
        }
        const bool is_settled = walls->is_hurried && looks_thick(walls, triangle, probe);
        if (!is_settled && padding_at(walls, triangle, probe) > 0) {
            return true;
        }
    }
    return false;
}

static void find_thin_triangles(const void *context, int turn) {
    const Walls *walls = context;
    const Bounds lattice = lattice_bounds(walls->solid);
    const size_t first = (size_t)turn * TRIANGLES_PER_TURN;
    const size_t end = MIN(first + TRIANGLES_PER_TURN, walls->tree->mesh->triangle_count);
    for (size_t k = first; k < end; k++) {
        walls->is_thin[k] = is_thin(walls, (uint32_t)k, &lattice);
    }
}

static void pad_layer(const void *context, int z) {
    const Walls *walls = context;
    const SampledSolid *solid = walls->solid;
    const double reach = WALL_REACH * solid->spacing + walls->half_sheet;
    Nearest nearest = {0};
    for (size_t k = layer_start(solid, z); k < layer_start(solid, z + 1); k++) {
        const double distance = (double)solid->distances.values[k];
        if (distance >= reach) {
            continue;
        }
        const double search = MIN(fabs(distance) + walls->half_sheet, reach);
        tree_find_nearest(walls->thin, sample_position_at(solid, k), search, &nearest);
        const double padding =
            nearest.is_found ? padding_at(walls, nearest.triangle, nearest.point) : 0;
        if (padding > 0) {
            const bool is_in_this_wall = nearest.distance < SAME_PLACE * solid->spacing - distance;
            const double to_wall = is_in_this_wall ? distance : nearest.distance;
            solid->distances.values[k] = (float)MIN(distance, to_wall - padding);
        }
    }
}

static bool pad_thin_triangles(Walls walls, Problem *problem) {
    const Mesh *mesh = walls.tree->mesh;
    const int turns = (int)(mesh->triangle_count / TRIANGLES_PER_TURN) + 1;
    share_loop(find_thin_triangles, &walls, turns, walls.threads);
    Tree thin;
    const bool ok = tree_build(&thin, mesh, walls.is_thin, problem);
    if (ok && thin.triangle_count > 0) {
        walls.thin = &thin;
        share_loop(pad_layer, &walls, walls.solid->distances.count[2], walls.threads);
    }
    tree_free(&thin);
    return ok;
}

bool thicken_walls(const SolidRequest *request, const Tree *tree, SampledSolid *solid,
                   Problem *problem) {
    const size_t total = array_size(&solid->distances);
    const Walls walls = {
        .solid = solid,
        .tree = tree,
        .threads = request->threads,
        .is_hurried = request->is_per_step,
        .is_thin = allocate(tree->mesh->triangle_count, sizeof(bool), problem),
        .sides = allocate(total, sizeof(uint8_t), problem),
        .thickness = 2 * HALF_WALL * solid->spacing,
        .half_sheet = CLAMP(HALF_SHEET_CELLS * (double)request->cell_size,
                            HALF_WALL * solid->spacing, MAX_HALF_SHEET * solid->spacing),
    };
    const float on_surface = (float)(ON_SURFACE * solid->spacing);
    bool ok = walls.sides && walls.is_thin;
    for (size_t k = 0; ok && k < total; k++) {
        const float distance = solid->distances.values[k];
        const uint8_t side = distance < 0 ? INSIDE : OUTSIDE;
        walls.sides[k] = fabsf(distance) <= on_surface ? ON_NEITHER_SIDE : side;
    }
    ok = ok && pad_thin_triangles(walls, problem);
    free(walls.sides);
    free(walls.is_thin);
    return ok;
}

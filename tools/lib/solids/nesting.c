/* A part surrounds a point if a ray from there crosses it an odd number of times. Several rays
 * vote, since one may leave through a hole or graze an edge. A point is solid if more solid parts
 * than cavities surround it, so parts that overlap make their union.
 *
 * Winding is often wrong, so it does not decide what is a cavity: a part that lies clear inside a
 * solid is one. Only if it touches or cuts another part does its winding count. */
#include "tools/lib/solids/nesting.h"

#include <stdlib.h>

/* They are spread round the sphere, and lie along no axis or diagonal that a model would favour. */
static const Vector ray_directions[] = {
    {{0.871, 0.317, 0.376}},   {{-0.829, -0.443, 0.341}}, {{-0.293, 0.907, -0.302}},
    {{0.389, -0.853, -0.348}}, {{0.211, -0.397, 0.893}},  {{-0.431, -0.173, -0.886}},
    {{-0.523, 0.587, 0.618}},
};
enum { RAY_COUNT = COUNT_OF(ray_directions), VOTES_NEEDED = RAY_COUNT - 2 };

/* Two hits this close, as a fraction of the ray, are on copies of one face. */
#define SAME_HIT 1e-7

/* The search for a ray's first hit starts with this fraction of it, and doubles that. Among many
 * faces it then ends long before it has met them all. */
#define FIRST_STRETCH (1.0 / 256)

/* What one ray finds of one part. */
typedef struct Tally {
    const Mesh *mesh;
    Vector direction;
    int hits;
    int winding; /* hits from behind, less those from the front */
    double first_fraction;
    int hits_at_first; /* how many of the hits are at that fraction */
} Tally;

static bool count_hit(void *context, uint32_t triangle, double fraction) {
    Tally *tally = context;
    if (tally->hits == 0 || fraction < tally->first_fraction - SAME_HIT) {
        tally->first_fraction = fraction;
        tally->hits_at_first = 0;
    }
    tally->hits_at_first += fraction <= tally->first_fraction + SAME_HIT;
    tally->hits++;
    tally->winding += vector_dot(mesh_normal(tally->mesh, triangle), tally->direction) > 0 ? 1 : -1;
    return false;
}

static bool is_inside_by_ray(const Part *part, const Tally *tally) {
    /* Where a part overlaps itself the hits are even, and only the winding shows the inside. */
    const bool is_wound_round = !part->is_misoriented && tally->winding != 0;
    /* A two-sided surface has every face twice, so its hits count in pairs. */
    const bool is_in_two_sided = tally->hits_at_first == 2 && tally->hits % 4 == 2;
    return tally->hits % 2 != 0 || is_wound_round || is_in_two_sided;
}

static bool surrounds(const Nesting *nesting, size_t part, Vector point) {
    int votes = 0;
    for (int r = 0; votes < VOTES_NEEDED && votes + RAY_COUNT - r >= VOTES_NEEDED; r++) {
        Tally tally = {.mesh = nesting->tree->mesh, .direction = ray_directions[r]};
        const Vector end = vector_add_scaled(point, nesting->ray_length, tally.direction);
        tree_trace(&nesting->part_trees.of_part[part], point, end, count_hit, &tally);
        votes += is_inside_by_ray(&nesting->parts->list[part], &tally);
    }
    return votes >= VOTES_NEEDED;
}

/* The parts that surround a point. */
typedef struct Surroundings {
    const Nesting *nesting;
    Vector point;
    const Part *inner; /* if not NULL, only parts whose bounds hold this one are counted */
    int solids, cavities;
    const Part *outermost; /* NULL if there is none */
} Surroundings;

static double bounds_volume(const Bounds *bounds) {
    const Vector size = bounds_size(bounds);
    return size.v[0] * size.v[1] * size.v[2];
}

static void count_part(void *context, uint32_t index) {
    Surroundings *around = context;
    const Part *part = &around->nesting->parts->list[index];
    const Part *inner = around->inner;
    if (inner && !(bounds_hold(&part->bounds, inner->bounds.low) &&
                   bounds_hold(&part->bounds, inner->bounds.high))) {
        return;
    }
    if (part->role == PART_SHEET || !surrounds(around->nesting, index, around->point)) {
        return;
    }
    around->solids += part->role == PART_SOLID;
    around->cavities += part->role == PART_CAVITY;
    if (!around->outermost ||
        bounds_volume(&part->bounds) > bounds_volume(&around->outermost->bounds)) {
        around->outermost = part;
    }
}

static Surroundings count_surroundings(const Nesting *nesting, Vector point, const Part *inner) {
    Surroundings around = {.nesting = nesting, .point = point, .inner = inner};
    tree_visit_bounds(&nesting->part_trees.of_bounds, point, count_part, &around);
    return around;
}

/* What a ray through the whole mesh finds of the parts that have holes. */
typedef struct OpenHits {
    const Parts *parts;
    int count;
    const Part *first_part; /* open or not; NULL if it meets none */
    double first_fraction;
} OpenHits;

static bool count_open_hit(void *context, uint32_t triangle, double fraction) {
    OpenHits *hits = context;
    const Part *part = part_of(hits->parts, triangle);
    hits->count += part->is_open;
    if (!hits->first_part || fraction < hits->first_fraction) {
        hits->first_fraction = fraction;
        hits->first_part = part;
    }
    return false;
}

static OpenHits trace_open_parts(const Nesting *nesting, Vector point, int ray, double fraction) {
    OpenHits hits = {.parts = nesting->parts};
    const Vector end =
        vector_add_scaled(point, fraction * nesting->ray_length, ray_directions[ray]);
    tree_trace(nesting->tree, point, end, count_open_hit, &hits);
    return hits;
}

static bool is_within_open_parts(const Nesting *nesting, Vector point) {
    int votes = 0;
    for (int r = 0; r < RAY_COUNT; r++) {
        votes += trace_open_parts(nesting, point, r, 1).count % 2;
    }
    return votes >= VOTES_NEEDED;
}

static bool sees_mostly_open_parts(const Nesting *nesting, Vector point) {
    int votes = 0;
    for (int r = 0; r < RAY_COUNT && 2 * votes < RAY_COUNT; r++) {
        const Part *first = NULL;
        double fraction = FIRST_STRETCH;
        while (!first && fraction <= 1) {
            first = trace_open_parts(nesting, point, r, fraction).first_part;
            fraction *= 2;
        }
        votes += first && first->is_open;
    }
    return 2 * votes > RAY_COUNT;
}

bool is_in_solid(const Nesting *nesting, Vector point, bool is_enclosed) {
    const Surroundings around = count_surroundings(nesting, point, NULL);
    if (around.solids > 0) {
        return around.solids > around.cavities;
    }
    /* Loose faces that close a space between them are a solid with cracks. Closed parts that do so
     * are the walls of a room. */
    const bool is_sealed =
        is_enclosed || (nesting->parts->open_parts_close && is_within_open_parts(nesting, point));
    return is_sealed && sees_mostly_open_parts(nesting, point);
}

typedef struct Contact {
    const Parts *parts;
    const Part *part;
} Contact;

static bool is_of_another_part(void *context, uint32_t triangle, double fraction) {
    (void)fraction;
    const Contact *contact = context;
    return part_of(contact->parts, triangle) != contact->part;
}

/* Sets the flag of each part that is not exposed and has an edge that meets another part. */
static void find_contacts(const Nesting *nesting, bool *touches_another) {
    const Mesh *mesh = nesting->tree->mesh;
    for (size_t triangle = 0; triangle < mesh->triangle_count; triangle++) {
        Contact contact = {.parts = nesting->parts, .part = part_of(nesting->parts, triangle)};
        bool *touches = &touches_another[nesting->parts->of_triangle[triangle]];
        for (int corner = 0; corner < 3 && !*touches && !contact.part->is_exposed; corner++) {
            *touches = tree_trace(nesting->tree, mesh_corner(mesh, triangle, corner),
                                  mesh_corner(mesh, triangle, (corner + 1) % 3), is_of_another_part,
                                  &contact);
        }
    }
}

/* The parts round this one must have their roles, and it must still be a sheet itself. */
static PartRole choose_role(const Nesting *nesting, const Part *part, bool touches_another) {
    if (part->is_exposed) {
        return PART_SOLID;
    }
    const Vector point = mesh_centroid(nesting->tree->mesh, part->triangle);
    const Surroundings around = count_surroundings(nesting, point, part);
    if (!around.outermost) {
        return PART_SOLID;
    }
    const bool is_buried = around.solids > around.cavities;
    const bool is_wound_as_cavity = part->signed_volume * around.outermost->signed_volume < 0;
    if (is_buried && (!touches_another || is_wound_as_cavity)) {
        return PART_CAVITY;
    }
    return part->is_open ? PART_SHEET : PART_SOLID;
}

typedef struct Rank {
    double volume; /* of a part's bounds */
    size_t index;
} Rank;

static int compare_largest_first(const void *a, const void *b) {
    const Rank *first = a;
    const Rank *second = b;
    if (first->volume != second->volume) {
        return first->volume > second->volume ? -1 : 1;
    }
    return first->index < second->index ? -1 : 1;
}

static void assign_roles(Nesting *nesting, const bool *touches_another, Rank *order) {
    Parts *parts = nesting->parts;
    for (size_t k = 0; k < parts->count; k++) {
        parts->list[k].role = PART_SHEET;
        order[k] = (Rank){.volume = bounds_volume(&parts->list[k].bounds), .index = k};
    }
    qsort(order, parts->count, sizeof(Rank), compare_largest_first);
    for (size_t k = 0; k < parts->count; k++) {
        Part *part = &parts->list[order[k].index];
        if (!part->has_wide_holes) {
            part->role = choose_role(nesting, part, touches_another[order[k].index]);
        }
    }
}

bool nesting_find(Nesting *nesting, const Tree *tree, Parts *parts, Problem *problem) {
    const Bounds bounds = parts_bounds(parts);
    *nesting = (Nesting){
        .tree = tree,
        .parts = parts,
        .ray_length = 2 * vector_length(bounds_size(&bounds)),
    };
    bool *touches_another = allocate(parts->count, sizeof(bool), problem);
    Rank *order = allocate(parts->count, sizeof(Rank), problem);
    const bool ok =
        touches_another && order && part_trees_build(&nesting->part_trees, tree, parts, problem);
    if (ok) {
        if (parts->count > 1) {
            find_contacts(nesting, touches_another);
        }
        assign_roles(nesting, touches_another, order);
    }
    free(touches_another);
    free(order);
    return ok;
}

void nesting_free(Nesting *nesting) {
    part_trees_free(&nesting->part_trees);
    *nesting = (Nesting){0};
}

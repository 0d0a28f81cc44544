/* A source is an emitter, a tap, a shape in which particles are born, or a stroke of paint. Points
 * are spread through it, and tested against the obstacles whose bounds meet its own. Whatever moves
 * is left out, since it may come clear later. */
#include "tools/lib/playback/notes.h"

#include "tools/lib/playback/measuring.h"
#include "tools/lib/scene_file/advice.h"
#include "tools/lib/scene_file/note.h"
#include "tools/lib/scene_file/placement.h"
#include "tools/lib/scene_file/sequence.h"

#include <stdlib.h>

/* The points that are tested in a source. These give the buried fraction to about 2%. A field may
 * fill little of its bounds, so it takes more tries, and with too few points nothing is said. */
enum { WANTED_POINTS = 256, MAX_TRIES = 16384, MIN_POINTS = 16 };

/* A source is buried if more than this of its volume is covered, and more than half of its surface.
 * A burner that is sunk halfway into a table is not. Nor is an emitter that coats an obstacle, as
 * fuel does a log, although most of its volume is inside. */
#define BURIED_FRACTION 0.7

/* Cells. A point this near to an obstacle's surface is on it. */
#define SURFACE_TOLERANCE 0.01

typedef struct Cover {
    const Item *item;
    PlacedShape placed;
    int points; /* of the latest source, that it covers */
} Cover;

typedef struct Burial {
    const Scene *scene;
    double tolerance; /* m */
    Cover *obstacles; /* all that stand still */
    size_t obstacle_count;
    size_t *near; /* the indices of those whose bounds meet the source's */
    size_t near_count;
} Burial;

/* Fails if the item may move or be absent, or has a file that is not loaded yet. */
static bool place_item(const Play *play, size_t index, PlacedShape *placed) {
    const Item *item = &play->scene->items[index];
    CHECK(stands_still(item) && is_always_there(item) && !is_sequence(play->scene, item));
    flue_shape shape = item->shape;
    if (item->kind == ITEM_STROKE) {
        shape = stroke_shape(&item->stroke, play->scene->dim);
    } else if (item->file) {
        CHECK(play->ids[index] && flue_get_shape(play->sim, play->ids[index], &shape) == FLUE_OK);
    }
    *placed = placed_shape_of(&shape, play->scene->dim);
    return !placed->is_empty;
}

static bool is_source(const Scene *scene, size_t index) {
    const Item *item = &scene->items[index];
    return item->kind == ITEM_EMITTER || item->kind == ITEM_TAP ||
           (item->kind == ITEM_PARTICLES && item->source == SOURCE_SHAPE) ||
           (starts_a_stroke(scene, index) && item->stroke.brush == FLUE_BRUSH_PAINT);
}

/* Returns an obstacle whose signed distance at the point is below `distance`, or NULL. */
static Cover *find_cover(const Burial *burial, Vector point, double distance) {
    const double margin = burial->tolerance;
    const Bounds around = bounds_around(point, (Vector){{margin, margin, margin}});
    for (size_t k = 0; k < burial->near_count; k++) {
        Cover *cover = &burial->obstacles[burial->near[k]];
        if (bounds_overlap(&cover->placed.bounds, &around) &&
            placed_shape_distance(&cover->placed, point) < distance) {
            return cover;
        }
    }
    return NULL;
}

/* Points that fill a shape's own bounds evenly, however many are taken. Their steps are the inverse
 * powers of the root of x^4 = x + 1, as in Roberts's R sequences. */
static Vector nth_point(const PlacedShape *placed, int n) {
    static const double steps[3] = {0.8191725133961645, 0.6710436067037893, 0.5497004779019703};
    Vector own = placed->own_bounds.low;
    for (int axis = 0; axis < 3; axis++) {
        own.v[axis] += fmod(0.5 + n * steps[axis], 1) * bounds_size(&placed->own_bounds).v[axis];
    }
    return vector_add_scaled(placed->center, 1, rotate_vector(&placed->rotation, own));
}

/* Moves a point inside a shape to its surface, along the gradient of the distance. Fails deep in a
 * field, where the distance is constant. */
static bool move_to_surface(const PlacedShape *placed, double step, Vector *point) {
    const double distance = placed_shape_distance(placed, *point);
    Vector gradient = {0};
    for (int axis = 0; axis < placed->dim; axis++) {
        Vector beside = *point;
        beside.v[axis] += step;
        gradient.v[axis] = (placed_shape_distance(placed, beside) - distance) / step;
    }
    CHECK(vector_length(gradient) > 0.5); /* it is 1 where the distance is true */
    *point = vector_add_scaled(*point, -distance, vector_normalize(gradient));
    return true;
}

typedef struct Counts {
    int points, covered_points;
    int surface_points, covered_surface_points;
} Counts;

/* Counts the source's points that are in the grid. It stops once too many are clear for a burial.
 * A point of its surface is covered if it is nearer to an obstacle than the signed `clearance`. */
static Counts count_points(const Burial *burial, const PlacedShape *source, double clearance) {
    const Bounds grid = {.high = scene_grid_size(burial->scene)};
    Counts counts = {0};
    for (int n = 0; n < MAX_TRIES && counts.points < WANTED_POINTS; n++) {
        Vector point = nth_point(source, n);
        if (!bounds_hold(&grid, point) ||
            placed_shape_distance(source, point) > burial->tolerance) {
            continue;
        }
        counts.points++;
        Cover *cover = find_cover(burial, point, -burial->tolerance);
        if (cover) {
            cover->points++;
            counts.covered_points++;
        } else if (counts.points - counts.covered_points >
                   (1 - BURIED_FRACTION) * (double)WANTED_POINTS) {
            break;
        }
        if (move_to_surface(source, burial->tolerance, &point) && bounds_hold(&grid, point)) {
            counts.surface_points++;
            counts.covered_surface_points += find_cover(burial, point, clearance) != NULL;
        }
    }
    return counts;
}

static void find_near_obstacles(Burial *burial, const Item *item, const PlacedShape *source) {
    burial->near_count = 0;
    for (size_t k = 0; k < burial->obstacle_count; k++) {
        if (burial->obstacles[k].item != item &&
            bounds_overlap(&burial->obstacles[k].placed.bounds, &source->bounds)) {
            burial->obstacles[k].points = 0;
            burial->near[burial->near_count++] = k;
        }
    }
}

static const Section *largest_cover(const Burial *burial) {
    const Cover *largest = &burial->obstacles[burial->near[0]];
    for (size_t k = 1; k < burial->near_count; k++) {
        const Cover *cover = &burial->obstacles[burial->near[k]];
        largest = cover->points > largest->points ? cover : largest;
    }
    return largest->item->section;
}

static void note_if_buried(Burial *burial, const Item *item, const PlacedShape *source) {
    find_near_obstacles(burial, item, source);
    if (burial->near_count == 0) {
        return;
    }
    /* All of a power comes out through any part that is clear, even a face flush with a table. */
    const bool has_power = item->kind == ITEM_EMITTER && item->emitter.power > 0;
    const Counts counts =
        count_points(burial, source, has_power ? -burial->tolerance : burial->tolerance);
    const double clear_allowed = has_power ? 0 : counts.surface_points / 2.0;
    if (counts.points < MIN_POINTS || counts.covered_points <= BURIED_FRACTION * counts.points ||
        counts.surface_points - counts.covered_surface_points > clear_allowed) {
        return;
    }
    const Section *obstacle = largest_cover(burial);
    print_note(burial->scene, item->section, NULL,
               "it is %sinside [%.60s%s%.60s], and nothing comes out in a solid",
               counts.covered_points < counts.points ? "mostly " : "", obstacle->kind,
               *obstacle->name ? " " : "", obstacle->name);
}

static void note_buried_sources(const Play *play, Burial *burial) {
    const Scene *scene = play->scene;
    for (size_t k = 0; k < scene->count; k++) {
        PlacedShape placed;
        if (item_is_solid(&scene->items[k]) && place_item(play, k, &placed)) {
            burial->obstacles[burial->obstacle_count++] =
                (Cover){.item = &scene->items[k], .placed = placed};
        }
    }
    for (size_t k = 0; k < scene->count && burial->obstacle_count > 0; k++) {
        PlacedShape placed;
        if (is_source(scene, k) && place_item(play, k, &placed)) {
            note_if_buried(burial, &scene->items[k], &placed);
        }
    }
}

bool print_notes(const Play *play, Problem *problem) {
    const Scene *scene = play->scene;
    print_advice(scene);
    note_buried_probes(play);
    if (play->first_held_pour) {
        print_note(scene, play->first_held_pour, NULL,
                   "it may be left out, since it can make more particles than [liquids] "
                   "max_particles allows");
    }
    size_t obstacle_count = 0;
    for (size_t k = 0; k < scene->count; k++) {
        obstacle_count += item_is_solid(&scene->items[k]);
    }
    Burial burial = {.scene = scene,
                     .tolerance = SURFACE_TOLERANCE * (double)scene_cell_size(scene),
                     .obstacles = allocate(obstacle_count, sizeof(Cover), problem),
                     .near = allocate(obstacle_count, sizeof(size_t), problem)};
    const bool ok = burial.obstacles && burial.near;
    if (ok) {
        note_buried_sources(play, &burial);
    }
    free(burial.obstacles);
    free(burial.near);
    return ok;
}

/* Each note is certain of what it says. So a shape that moves is outside the grid only if all that
 * it can reach is beyond one side, and only one that stands still is compared with the cells. */
#include "tools/lib/scene_file/placement.h"

#include "tools/lib/scene_file/forces.h"
#include "tools/lib/scene_file/note.h"

/* Cells by which a shape may miss the grid, from rounding, and still touch it. A floor that ends at
 * an open side closes that side. */
#define SIDE_TOLERANCE 1e-3

/* A closed mesh this many times the grid's length is probably in millimetres or centimetres. */
enum { WRONG_UNITS_RATIO = 50 };

/* Samples this many cells apart make a wall about four cells thick, which shows in the flow. */
enum { COARSE_SPACING = 3 };

/* Liquids are poured as this many particles along each side of a cell. */
enum { PARTICLES_PER_CELL_SIDE = 2 };

/* A recorded frame has few other events between the pieces of a drag. */
enum { ITEMS_BETWEEN_STROKES = 4 };

bool keeps_its_rotation(const Item *item) {
    for (size_t k = 0; k < item->keyframe_count; k++) {
        const Vector rotation = vector_of(item->keyframes[k].rotation);
        if (vector_distance(rotation, vector_of(item->shape.rotation)) > 0) {
            return false;
        }
    }
    return vector_length(vector_of(item->shape.spin)) == 0;
}

/* Returns the bounds of everything that the shape covers at any time. */
static Bounds swept_bounds(const Item *item, const PlacedShape *placed) {
    Bounds centers = item->travels ? item->destinations : bounds_empty();
    if (!is_placed_by_path(item)) { /* a path replaces the centre */
        bounds_include(&centers, placed->center);
    }
    Bounds reach = {.low = vector_subtract(placed->bounds.low, placed->center),
                    .high = vector_subtract(placed->bounds.high, placed->center)};
    if (!keeps_its_rotation(item)) {
        const double radius = vector_length(placed->half_size) + placed->radius;
        reach = bounds_around((Vector){0}, (Vector){{radius, radius, radius}});
    }
    return (Bounds){.low = vector_add_scaled(centers.low, 1, reach.low),
                    .high = vector_add_scaled(centers.high, 1, reach.high)};
}

/* A cropped lattice holds too little of a solid to tell where that is. */
static Bounds whole_solid_bounds(const Item *item, const SampledSolid *solid) {
    const Bounds own = bounds_around((Vector){0}, vector_scale(bounds_size(&solid->bounds), 0.5));
    const Rotation rotation = rotation_of(item->shape.rotation);
    const bool has_center = find_entry(item->section, "center");
    return transform_bounds(&own, &rotation,
                            has_center ? vector_of(item->shape.center)
                                       : bounds_center(&solid->bounds));
}

/* The key that says where the item is. */
static const char *place_key(const Item *item) {
    if (item->kind == ITEM_STROKE) {
        return "from";
    }
    if (item->path) {
        return "path";
    }
    return find_entry(item->section, "center") ? "center" : "file";
}

static bool note_beyond_a_side(const Scene *scene, const Item *item, const Bounds *bounds) {
    const Vector grid = scene_grid_size(scene);
    const double tolerance = SIDE_TOLERANCE * (double)scene_cell_size(scene);
    for (int axis = 0; axis < scene->dim; axis++) {
        const double low = bounds->low.v[axis];
        const double high = bounds->high.v[axis];
        if (high < -tolerance || low > grid.v[axis] + tolerance) {
            const double origin = scene->origin.v[axis];
            /* Four digits of the grid's size, however far away it is. */
            const int digits = 4 + (int)lround(log10(1 + fabs(origin) / grid.v[axis]));
            print_note(
                scene, item->section, place_key(item),
                "it is outside the grid, whose %c is %.*g to %.*g m; its own is %.*g to %.*g m",
                "xyz"[axis], digits, origin, digits, origin + grid.v[axis], digits, origin + low,
                digits, origin + high);
            return true;
        }
    }
    return false;
}

typedef enum Comparison { NEARER, FURTHER } Comparison;

/* Whether the centre of any cell in or next to `bounds` is nearer to the shape, or further from it,
 * than a signed distance. The cells are the grid's, cut into `parts` along each axis. */
static bool has_fine_cell(const Scene *scene, int parts, const Bounds *bounds,
                          const PlacedShape *placed, Comparison comparison, double distance) {
    const double cell_size = (double)scene_cell_size(scene) / parts;
    int first[3] = {0};
    int last[3] = {0};
    for (int axis = 0; axis < scene->dim; axis++) {
        const int last_cell = parts * scene->grid.cells[axis] - 1;
        first[axis] = (int)CLAMP(bounds->low.v[axis] / cell_size - 1, 0, last_cell);
        last[axis] = (int)CLAMP(bounds->high.v[axis] / cell_size + 1, 0, last_cell);
    }
    for (int z = first[2]; z <= last[2]; z++) {
        for (int y = first[1]; y <= last[1]; y++) {
            for (int x = first[0]; x <= last[0]; x++) {
                const Vector center = {{x + 0.5, y + 0.5, scene->dim == 3 ? z + 0.5 : 0}};
                const double found = placed_shape_distance(placed, vector_scale(center, cell_size));
                if (comparison == NEARER ? found <= distance : found > distance) {
                    return true;
                }
            }
        }
    }
    return false;
}

static bool has_cell(const Scene *scene, const Bounds *bounds, const PlacedShape *placed,
                     Comparison comparison, double distance) {
    return has_fine_cell(scene, 1, bounds, placed, comparison, distance);
}

bool holds_a_particle(const Scene *scene, const PlacedShape *placed) {
    const double inside = -SIDE_TOLERANCE * (double)scene_cell_size(scene);
    return !placed->is_empty &&
           has_fine_cell(scene, PARTICLES_PER_CELL_SIDE, &placed->bounds, placed, NEARER, inside);
}

static double half_cell_diagonal(const Scene *scene) {
    return sqrt(scene->dim) / 2 * (double)scene_cell_size(scene);
}

/* Held values go to the centres of cells. The library enlarges a shape whose box is smaller than a
 * cell, but not the fine details of a larger field. */
static bool misses_every_center(const Scene *scene, const Item *item, const PlacedShape *placed) {
    const flue_emitter *emitter = &item->emitter;
    if (item->kind != ITEM_EMITTER || !item->file || item_emits_from_surface(item) ||
        emitter->density_rate != 0 || emitter->temperature_rate != 0 || emitter->fuel_rate != 0 ||
        emitter->power != 0) {
        return false;
    }
    double enlargement = 0;
    for (int axis = 0; axis < scene->dim; axis++) {
        enlargement = MAX(enlargement, half_cell_diagonal(scene) - placed->half_size.v[axis]);
    }
    return !has_cell(scene, &placed->bounds, placed, NEARER, enlargement);
}

static bool note_still_shape(const Scene *scene, const Item *item, const PlacedShape *placed) {
    const Bounds grid = {.high = scene_grid_size(scene)};
    const double touching = (1 + SIDE_TOLERANCE) * half_cell_diagonal(scene);
    /* A field's distances are rough outside it, so bounds that are in the grid are trusted more. */
    const bool is_within_grid =
        bounds_hold(&grid, placed->bounds.low) && bounds_hold(&grid, placed->bounds.high);
    const char *text = NULL;
    if (placed->is_empty ||
        (!is_within_grid && !has_cell(scene, &placed->bounds, placed, NEARER, touching))) {
        text = "it is outside the grid: no part of it comes within a cell";
    } else if (item_is_solid(item) && is_always_there(item) &&
               !has_cell(scene, &grid, placed, FURTHER, 0)) {
        text = "it fills the whole grid, and leaves no air";
    } else if (misses_every_center(scene, item, placed)) {
        text = "it is too thin to cover the centre of any cell; use a finer grid, or give a rate";
    } else if (item->kind == ITEM_LIQUID && !holds_a_particle(scene, placed)) {
        text = "its part in the grid is too thin to hold a particle, as they are half a cell "
               "apart; make it larger, or use a finer grid";
    }
    if (text) {
        print_note(scene, item->section, place_key(item), "%s", text);
    }
    return text != NULL;
}

static void note_empty_file(const Scene *scene, const Item *item) {
    const char *cause = "none of its distances is negative";
    if (has_extension(item->file->value, "png")) {
        cause = item->invert
                    ? "every pixel is dark and opaque, and invert is on"
                    : "the inside is what is dark, or what is opaque if any pixel is clear";
    } else if (!has_extension(item->file->value, "npy")) {
        cause = "it is too thin for this grid";
    }
    print_note(scene, item->section, "file", "it has no solid in it: %s", cause);
}

/* A large floor or wall may be meant, so size alone is suspect only in a closed and bulky solid. */
static void note_units_and_axes(const Scene *scene, const Item *item, const SampledSolid *solid,
                                bool is_misplaced) {
    const Vector size = bounds_size(&solid->bounds);
    const double longest = vector_largest(size);
    const double shortest = vector_smallest(size);
    const double grid_length = vector_largest(scene_grid_size(scene));
    const bool is_suspect = !find_entry(item->section, "scale") && solid->open_edges == 0 &&
                            longest > (double)WRONG_UNITS_RATIO * grid_length &&
                            shortest > OVERSIZE_RATIO * grid_length;
    if (is_suspect || (is_misplaced && is_oversize(&solid->bounds, scene_grid_size(scene)))) {
        print_note(scene, item->section, "file",
                   "it is %.4g m long, and the grid %.4g m; for a file in millimetres, set scale = "
                   "0.001",
                   longest, grid_length);
    } else if (is_misplaced && !find_entry(item->section, "center") && !item->path) {
        print_note(scene, item->section, "file",
                   "it stands where its file puts it; center moves it, and up says whether y or z "
                   "is vertical in the file");
    } else if (longest < (double)scene_cell_size(scene) / 2 && item_is_solid(item)) {
        print_note(scene, item->section, "file",
                   "it is only %.4g m long, and a cell is %.4g m; check its scale", longest,
                   (double)scene_cell_size(scene));
    }
}

static void note_coarse_samples(const Scene *scene, const Item *item, const SampledSolid *solid) {
    const double cells = solid->spacing / (double)scene_cell_size(scene);
    if (cells >= (double)COARSE_SPACING) {
        print_note(scene, item->section, "file",
                   "it is so large that its samples are %.3g m apart, or %.0f cells; finer detail "
                   "is lost, and thin parts grow at least that thick",
                   solid->spacing, cells);
    }
}

/* The smooth curve may bulge a little beyond its points, which is left out. */
static void note_misplaced_curve(const Scene *scene, const Item *item) {
    const Bounds points = bounds_of_curve(item);
    const double radius = (double)item->shape.radius;
    const Vector half_size =
        vector_add_scaled((Vector){{radius, radius, radius}}, 0.5, bounds_size(&points));
    const Vector middle =
        vector_add_scaled(vector_of(item->shape.center), 1, bounds_center(&points));
    const Bounds tube = bounds_around(middle, half_size);
    if (stands_still(item) && vector_length(vector_of(item->shape.rotation)) == 0) {
        note_beyond_a_side(scene, item, &tube);
    }
}

void note_misplaced_shape(const Scene *scene, const Item *item, const flue_shape *shape,
                          const SampledSolid *solid) {
    if (item->kind == ITEM_PARTICLES && item->source == SOURCE_FLAMES) {
        return;
    }
    if (item->kind == ITEM_FORCE && item->force.kind == FLUE_FORCE_CURVE) {
        note_misplaced_curve(scene, item);
        return;
    }
    PlacedShape placed = placed_shape_of(shape, scene->dim);
    const bool is_cropped = solid && solid->is_cropped;
    if (placed.is_empty && !is_cropped) {
        note_empty_file(scene, item);
        return;
    }
    if (is_cropped && !stands_still(item)) { /* it is the whole solid that sweeps */
        placed.bounds = whole_solid_bounds(item, solid);
        placed.half_size = vector_scale(bounds_size(&solid->bounds), 0.5);
    }
    const Bounds bounds =
        solid && stands_still(item) ? whole_solid_bounds(item, solid) : swept_bounds(item, &placed);
    const bool is_misplaced = note_beyond_a_side(scene, item, &bounds) ||
                              (stands_still(item) && note_still_shape(scene, item, &placed));
    if (solid) {
        note_units_and_axes(scene, item, solid, is_misplaced);
        note_coarse_samples(scene, item, solid);
    }
}

void note_misplaced_sequence(const Scene *scene, const Item *item, const Bounds *bounds,
                             Vector pivot) {
    const Bounds own = {.low = vector_subtract(bounds->low, pivot),
                        .high = vector_subtract(bounds->high, pivot)};
    const Rotation rotation = rotation_of(item->shape.rotation);
    PlacedShape placed = {
        .center = find_entry(item->section, "center") ? vector_of(item->shape.center) : pivot};
    placed.bounds = transform_bounds(&own, &rotation, placed.center);
    for (int axis = 0; axis < 3; axis++) {
        placed.half_size.v[axis] = MAX(-own.low.v[axis], own.high.v[axis]);
    }
    const Bounds swept = swept_bounds(item, &placed);
    note_units_and_axes(scene, item, &(SampledSolid){.bounds = *bounds},
                        note_beyond_a_side(scene, item, &swept));
}

bool starts_a_stroke(const Scene *scene, size_t index) {
    const Item *item = &scene->items[index];
    if (item->kind != ITEM_STROKE) {
        return false;
    }
    for (size_t back = 1; item->time && back <= MIN(index, ITEMS_BETWEEN_STROKES + 1); back++) {
        const Item *earlier = item - back;
        if (earlier->kind == ITEM_STROKE &&
            vector_distance(vector_of(earlier->stroke.to), vector_of(item->stroke.from)) == 0) {
            return false;
        }
    }
    return true;
}

/* Cut cells, after Batty, Bertails and Bridson (2007), with a rule that makes thin walls tight.
 *
 * A cell is solid if its centre is. A face is closed if the segment between its two cell centres
 * meets a solid, which is what stops thin walls from leaking. Otherwise it is open by the fraction
 * of its area that lies outside the surface. The links follow from the faces. */
#include "engine/objects/solids.h"

#include "engine/core/numbers.h"
#include "engine/objects/swept_cells.h"

#include <math.h>

/* A cell whose centre is this many cells from any solid has all of its faces fully open: the
 * furthest corner of a neighbour across one of them is 1.7 cells away. */
#define ALL_FACES_OPEN 2.0f

/* No solid fits between two neighbouring centres whose distances add up to more than one cell. The
 * 2% more is for distances that are interpolated from samples. */
#define ROOM_FOR_A_WALL 1.02f

typedef struct SolidArgs {
    const Domain *domain;
    const Objects *objects;
    int axis; /* of the faces */
} SolidArgs;

/* Whether a node has a neighbour at the far side of the grid, along `first_axis` or a later one. */
static bool is_at_periodic_side(const Grid *grid, const int at[3], int first_axis) {
    for (int axis = first_axis; axis < 3; axis++) {
        if (grid->periodic[axis] && (at[axis] == 0 || at[axis] >= grid->cells[axis] - 1)) {
            return true;
        }
    }
    return false;
}

/* False unless the object is an obstacle whose bounding box is within `margin` cells of a cell. */
static bool is_obstacle_near(const Grid *grid, const Object *object, const int at[3], int margin) {
    const int inset = (int)SOLID_BAND - margin;
    bool is_near = object->is_obstacle;
    for (int axis = 0; axis < grid->dim && is_near; axis++) {
        // NOLINTNEXTLINE(clang-analyzer-core.*): it cannot see that dim is 2 or 3
        const int cell = at[axis] + grid->offset[axis];
        is_near = cell >= object->band.low[axis] + inset && cell < object->band.high[axis] - inset;
    }
    return is_near;
}

/* The distance does not see across a periodic side, so rows there are always cut. */
static void find_row_distances(const void *context, const Span *span) {
    const Domain *domain = ((const SolidArgs *)context)->domain;
    const Grid *grid = &domain->grid;
    for (int y = span->y; y < span->y + span->rows; y++) {
        const float *distance =
            field_array(domain, FIELD_SOLID_DISTANCE) + grid_index(grid, 0, y, span->z);
        float least = is_at_periodic_side(grid, (int[3]){0, y, span->z}, 1) ? 0 : SOLID_BAND;
        for (int x = 0; x < grid->cells[0]; x++) {
            least = MIN(least, distance[x]);
        }
        domain->row_distance[grid_row(grid, y, span->z)] = least;
    }
}

/* Whether an obstacle meets the segment between a face's two centres, inside the grid. */
static bool is_segment_blocked(const SolidArgs *args, const int face[3]) {
    const Grid *grid = &args->domain->grid;
    const int axis = args->axis;
    float from[3], to[3];
    grid_cell_center(grid, face, from);
    grid_cell_center(grid, face, to);
    from[axis] = MAX(from[axis] - 1, (float)grid->offset[axis]);
    to[axis] = MIN(to[axis], (float)(grid->offset[axis] + grid->cells[axis]));
    FOR_OBJECTS (object, args->objects) {
        if (is_obstacle_near(grid, object, face, 2) &&
            shape_meets_segment(&object->placed, grid->dim, from, to)) {
            return true;
        }
    }
    return false;
}

/* The first and the last face of a periodic axis are one, with half of its segment at each end. */
static bool is_face_blocked(const SolidArgs *args, const int face[3]) {
    const Grid *grid = &args->domain->grid;
    const int axis = args->axis;
    if (!grid->periodic[axis] || face[axis] % grid->cells[axis] != 0) {
        return is_segment_blocked(args, face);
    }
    int first[3] = {face[0], face[1], face[2]};
    int last[3] = {face[0], face[1], face[2]};
    first[axis] = 0;
    last[axis] = grid->cells[axis];
    return is_segment_blocked(args, first) || is_segment_blocked(args, last);
}

/* `below` and `above` are the distances at the face's two cell centres. */
static float open_fraction(const SolidArgs *args, const int face[3], float below, float above) {
    const int axis = args->axis;
    const bool is_on_side = face[axis] % args->domain->grid.cells[axis] == 0;
    if (below <= 0 || above <= 0) {
        return 0;
    }
    if (is_on_side && side_is_wall(args->domain->boundary.kind[2 * axis + (face[axis] > 0)])) {
        return 1; /* the side itself says what passes */
    }
    if ((is_on_side || below + above < ROOM_FOR_A_WALL) && is_face_blocked(args, face)) {
        return 0;
    }
    /* The distance's gradient has length 1, so its slope across the face gives its slope along it.
     * That is kept from zero, for a surface parallel to the face. */
    const float slope_across = above - below;
    const float slope_along = sqrtf(MAX(1 - slope_across * slope_across, 1e-4f));
    return MIN(0.5f + (below + above) / (2 * slope_along), 1.0f);
}

/* NULL if none is nearer to the point, which lies on this face, than `least`. */
static const Object *nearest_obstacle(const SolidArgs *args, const int face[3],
                                      const float point[3], float least) {
    const Grid *grid = &args->domain->grid;
    const Object *nearest = NULL;
    FOR_OBJECTS (object, args->objects) {
        if (is_obstacle_near(grid, object, face, 3)) {
            const float distance = shape_distance(&object->placed, grid->dim, point);
            nearest = distance < least ? object : nearest;
            least = MIN(least, distance);
        }
    }
    return nearest;
}

/* Each face's open fraction, and the velocity and slip of the nearest solid. */
static void find_faces(const void *context, const Span *span) {
    const SolidArgs *args = context;
    const Domain *domain = args->domain;
    const int axis = args->axis;
    const ptrdiff_t step = span->stride[axis];
    const float *distance = field_array(domain, FIELD_SOLID_DISTANCE);
    const float *painted = field_array(domain, FIELD_PAINTED_DISTANCE);
    float *open = field_array(domain, FIELD_OPEN_FRACTION + axis);
    float *velocity = field_array(domain, FIELD_SOLID_VELOCITY + axis);
    int32_t *links = (int32_t *)field_array(domain, FIELD_SOLID_LINKS);
    FOR_CELLS (span, face, i) {
        const float below = distance[i - step];
        const float above = distance[i];
        open[i] = 1;
        velocity[i] = 0;
        links[i] &= ~NO_SLIP_BIT(axis);
        if (below < ALL_FACES_OPEN || above < ALL_FACES_OPEN) {
            float point[3];
            grid_cell_center(&domain->grid, face, point);
            point[axis] -= 0.5f;
            const bool is_inner = face[axis] % domain->grid.cells[axis] != 0;
            const float to_painted =
                painted && is_inner ? (painted[i] + painted[i - step]) / 2 : SOLID_BAND;
            const Object *nearest = nearest_obstacle(args, face, point, to_painted);
            open[i] = open_fraction(args, face, below, above);
            velocity[i] = nearest ? object_velocity(args->objects, nearest, point, axis) : 0;
            links[i] |= nearest && nearest->obstacle.no_slip ? NO_SLIP_BIT(axis) : 0;
        }
    }
}

/* Two centres are linked if the face between them is open. Two faces are linked if both are open
 * and air can get from one to the other. */
static int32_t links_at(const Solids *solids, const Span *span, int dim, ptrdiff_t i) {
    int32_t links = 0;
    for (int side = 0; side < 2 * dim; side++) {
        const int axis = side / 2;
        const int up = side % 2;
        const ptrdiff_t step = up ? span->stride[axis] : -span->stride[axis];
        const float *between = solids->open[axis] + (up ? i + step : i);
        links |= between[0] > 0 ? LINK_BIT(CENTERS, axis, up) : 0;
        for (int stagger = 0; stagger < dim; stagger++) {
            const float *open = solids->open[stagger];
            const bool has_way =
                stagger == axis || between[0] > 0 || between[-span->stride[stagger]] > 0;
            if (has_way && open[i] > 0 && open[i + step] > 0) {
                links |= LINK_BIT(stagger, axis, up);
            }
        }
    }
    /* A face keeps its no-slip bit only if it touches the solid, which a missing link shows. */
    for (int stagger = 0; stagger < dim; stagger++) {
        if (__builtin_popcount((unsigned)(links & LINKS_OF(stagger))) < 2 * dim) {
            links |= solids->links[i] & NO_SLIP_BIT(stagger);
        }
    }
    return links;
}

static void find_links(const void *context, const Span *span) {
    const Domain *domain = ((const SolidArgs *)context)->domain;
    const Solids solids = domain_solids(domain);
    int32_t *links = (int32_t *)field_array(domain, FIELD_SOLID_LINKS);
    FOR_CELLS (span, at, i) {
        const bool is_clear =
            solids.distance[i] > ALL_FACES_OPEN + 1 && !is_at_periodic_side(&domain->grid, at, 0);
        links[i] = is_clear ? ALL_LINKS : links_at(&solids, span, domain->grid.dim, i);
    }
}

typedef struct ZeroArgs {
    float *values;
    const float *distance;
} ZeroArgs;

static void zero_solid_cells(const void *context, const Span *span) {
    const ZeroArgs *args = context;
    if (span->cut) {
        FOR_CELLS (span, at, i) {
            args->values[i] = args->distance[i] > 0 ? args->values[i] : 0;
        }
    }
}

static void zero_fields_in_solids(const Domain *domain, Box box) {
    for (int field = 0; field < FIELD_COUNT; field++) {
        if (field_table[field].is_zero_in_solids && has_field(domain, field)) {
            const ZeroArgs args = {.values = field_array(domain, field),
                                   .distance = field_array(domain, FIELD_SOLID_DISTANCE)};
            RUN_FUNCTION(domain, zero_solid_cells, "empty solids", args, .box = box,
                         .cut_distance = CUT_DISTANCE, .out = {field_output(domain, field)});
        }
    }
}

static void find_distances(const Domain *domain, const Objects *objects, Box box) {
    float *distance = field_array(domain, FIELD_SOLID_DISTANCE);
    if (has_field(domain, FIELD_PAINTED_DISTANCE)) {
        const BlendArgs copy = {.out = distance,
                                .a = field_array(domain, FIELD_PAINTED_DISTANCE),
                                .a_weight = 1,
                                .low = -INFINITY,
                                .high = SOLID_BAND};
        RUN(domain, blend, copy, .box = box);
    } else {
        fill_array(domain, distance, SOLID_BAND, box);
    }
    FOR_OBJECTS (object, objects) {
        if (object->is_obstacle) {
            const CarveArgs args = {.shape = object->placed, .distance = distance};
            RUN(domain, carve, args, .box = box_intersection(box, cells_in(domain, object->band)));
        }
    }
    fill_ghosts(domain, FIELD_SOLID_DISTANCE, box);
    domain_finish(domain);
}

/* The nodes whose faces and links may depend on these cells. A change at a periodic side also shows
 * at the opposite one. */
static Box nodes_around(const Grid *grid, Box cells) {
    Box around = box_grown(cells, grid->dim, 1);
    for (int axis = 0; axis < grid->dim; axis++) {
        if (grid->periodic[axis] &&
            (around.low[axis] < 0 || around.high[axis] > grid->cells[axis])) {
            around.low[axis] = 0;
            around.high[axis] = grid->cells[axis] + 1;
        }
    }
    return box_intersection(around, grid_face_box(grid));
}

void solids_rebuild(Domain *domain, const Objects *objects, Box changed) {
    ensure_same_lattice(objects, domain->cell_size);
    const Grid *grid = &domain->grid;
    const Box cells = cells_in(domain, changed);
    if (box_is_empty(cells)) {
        return;
    }
    const Box around = nodes_around(grid, cells);
    SolidArgs args = {.domain = domain, .objects = objects};

    find_distances(domain, objects, cells);
    RUN_FUNCTION(domain, find_row_distances, "solid rows", args, .box = around);
    for (args.axis = 0; args.axis < grid->dim; args.axis++) {
        RUN_FUNCTION(domain, find_faces, "solid faces", args,
                     .box = box_intersection(around, grid_faces_across(grid, args.axis)),
                     .reach = 1, .out = {field_output(domain, FIELD_OPEN_FRACTION + args.axis)});
    }
    domain_finish(domain);
    RUN_FUNCTION(domain, find_links, "solid links", args, .box = around, .reach = 1);
    zero_fields_in_solids(domain, cells);
    domain_finish(domain);
    domain->solids_changed = box_union(domain->solids_changed, around);
}

typedef struct Rebuild {
    Domain *domain;
    const Objects *objects;
    Box changed;
} Rebuild;

static void run_rebuild(void *context) {
    const Rebuild *rebuild = context;
    solids_rebuild(rebuild->domain, rebuild->objects, rebuild->changed);
}

void solids_rebuild_now(Domain *domain, const Objects *objects, Box changed) {
    Rebuild rebuild = {.domain = domain, .objects = objects, .changed = changed};
    runtime_run(domain->runtime, box_volume(cells_in(domain, changed)), run_rebuild, &rebuild);
}

bool solids_will_change(const Domain *domain, const Objects *objects) {
    FOR_OBJECTS (object, objects) {
        if (!box_is_empty(cells_in(domain, object->changed))) {
            return true;
        }
    }
    return false;
}

void move_solids(Domain *domain, const Objects *objects) {
    domain_charge_to(domain, FLUE_STAGE_SOLIDS);
    Box changed = {0};
    FOR_OBJECTS (object, objects) {
        changed = box_union(changed, object->changed);
        if (object->is_obstacle && object->moved) {
            refill_swept_cells(domain, objects, object);
        }
    }
    solids_rebuild(domain, objects, changed);
}

void paint_wall(Domain *domain, const Objects *objects, const Shape *shape, bool erases) {
    const int dim = domain->grid.dim;
    /* Any thinner than a cell's diagonal, and the centres that it covers would not form a wall. */
    const CarveArgs args = {.shape = shape_thickened(*shape, dim, sqrtf((float)dim) / 2),
                            .distance = field_array(domain, FIELD_PAINTED_DISTANCE),
                            .erase = erases};
    const Box band = shape_box(&args.shape, dim, SOLID_BAND);
    RUN(domain, carve, args, .box = cells_in(domain, band));
    solids_rebuild(domain, objects, band);
}

/* Cut cells, after Batty, Bertails and Bridson (2007), with a rule that makes thin walls tight.
 *
 * A cell is solid if its centre is. A face is closed if the segment between its two cell centres
 * meets a solid, which is what stops thin walls from leaking. Otherwise it is open by the fraction
 * of its area that lies outside the surface. The links follow from the faces. */
#include "engine/objects/cut_cells.h"

#include "engine/core/numbers.h"
#include "engine/domain/solid_halo.h"
#include "engine/objects/nearby.h"
#include "engine/objects/solid_bounds.h"

#include <math.h>

/* A cell whose centre is this many cells from any solid has all of its faces fully open: the
 * furthest corner of a neighbour across one of them is 1.7 cells away. */
#define ALL_FACES_OPEN 2.0f

/* No solid fits between two neighbouring centres whose distances add up to more than one cell. The
 * 2% more is for distances that are interpolated from samples. */
#define ROOM_FOR_A_WALL 1.02f

/* Cells round a face in which an obstacle can give it its velocity and slip. */
enum { WIDEST_MARGIN = 3 };

/* An obstacle that a margin leaves out is half a cell further than that from the face. Half of that
 * is kept for rounding. */
#define BEYOND_MARGIN 0.25f

typedef struct SolidArgs {
    const Domain *domain;
    const Objects *objects;
    int axis; /* of the faces */
} SolidArgs;

/* The obstacles whose bounding boxes are within `margin` cells of a cell. */
static Nearby obstacles_round(const SolidArgs *args, const int at[3], int margin) {
    const Grid *grid = &args->domain->grid;
    Box box = {.high = {1, 1, 1}};
    for (int axis = 0; axis < grid->dim; axis++) {
        // NOLINTNEXTLINE(clang-analyzer-core.*): it cannot see that dim is 2 or 3
        box.low[axis] = at[axis] + grid->offset[axis] - margin;
        box.high[axis] = at[axis] + grid->offset[axis] + margin + 1;
    }
    return obstacles_in(args->domain, args->objects, box);
}

static bool is_on_side(const Grid *grid, const int face[3], int axis) {
    return face[axis] == 0 || face[axis] == grid->cells[axis];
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
    Nearby nearby = obstacles_round(args, face, 2);
    FOR_NEARBY (obstacle, &nearby) {
        if (shape_meets_segment(&obstacle->placed, grid->dim, from, to)) {
            return true;
        }
    }
    return false;
}

/* The first and the last face of a periodic axis are one, with half of its segment at each end. */
static bool is_face_blocked(const SolidArgs *args, const int face[3]) {
    const Grid *grid = &args->domain->grid;
    const int axis = args->axis;
    if (!grid->periodic[axis] || !is_on_side(grid, face, axis)) {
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
    const bool is_outer = is_on_side(&args->domain->grid, face, axis);
    if (below <= 0 || above <= 0) {
        return 0;
    }
    if (is_outer && side_is_wall(args->domain->boundary.kind[2 * axis + (face[axis] > 0)])) {
        return 1; /* the side itself says what passes */
    }
    if ((is_outer || below + above < ROOM_FOR_A_WALL) && is_face_blocked(args, face)) {
        return 0;
    }
    /* The distance's gradient has length 1, so its slope across the face gives its slope along it.
     * That is kept from zero, for a surface parallel to the face. */
    const float slope_across = above - below;
    const float slope_along = sqrtf(MAX(1 - slope_across * slope_across, 1e-4f));
    return MIN(0.5f + (below + above) / (2 * slope_along), 1.0f);
}

typedef struct Nearest {
    const Object
        *obstacle; /* NULL if none is nearer than the distance that the search began with */
    float distance;
} Nearest;

static Nearest nearest_within(const SolidArgs *args, const int face[3], const float point[3],
                              int margin, float least) {
    const Object *nearest = NULL;
    Nearby nearby = obstacles_round(args, face, margin);
    FOR_NEARBY (obstacle, &nearby) {
        const float distance = shape_distance(&obstacle->placed, args->domain->grid.dim, point);
        if (distance < least || (distance == least && nearest && obstacle->id < nearest->id)) {
            nearest = obstacle;
            least = distance;
        }
    }
    return (Nearest){.obstacle = nearest, .distance = least};
}

/* NULL if none is nearer to the point, which lies on this face, than `least`. Among crowded
 * obstacles most of those within the widest margin cannot be the nearest. So it first tries the
 * margin that the expected distance suggests, and keeps what it finds if nothing outside that can
 * be nearer. */
static const Object *nearest_obstacle(const SolidArgs *args, const int face[3],
                                      const float point[3], float expected, float least) {
    const int margin = (int)CLAMP(expected + 1, 0, (float)WIDEST_MARGIN);
    Nearest nearest = nearest_within(args, face, point, margin, least);
    if (margin < WIDEST_MARGIN && nearest.distance > (float)margin + BEYOND_MARGIN) {
        nearest = nearest_within(args, face, point, WIDEST_MARGIN, least);
    }
    return nearest.obstacle;
}

/* Each face's open fraction, and the velocity and slip of the nearest solid. */
static void find_faces_in_row(const SolidArgs *args, const Span *span, int y) {
    const Domain *domain = args->domain;
    const Grid *grid = &domain->grid;
    const SolidRows *rows = &domain->solid_rows;
    const int axis = args->axis;
    const ptrdiff_t step = span->stride[axis];
    const ptrdiff_t first = grid_index(grid, 0, y, span->z);
    const float *distance = field_array(domain, FIELD_SOLID_DISTANCE) + first;
    const float *painted = field_array(domain, FIELD_PAINTED_DISTANCE);
    const ptrdiff_t start = solid_row_start(rows, y, span->z);
    float *open = rows->open[axis] + start;
    float *velocity = rows->velocity[axis] + start;
    int32_t *links = rows->links + start;
    const int end = span->x + span->width;
    for (int x = span->x; x < end; x++) {
        open[x] = 1;
        velocity[x] = 0;
    }
    for (int x = span->x; x < end; x++) {
        links[x] &= ~NO_SLIP_BIT(axis);
    }
    for (int x = span->x; x < end; x++) {
        const float below = distance[x - step];
        const float above = distance[x];
        if (below < ALL_FACES_OPEN || above < ALL_FACES_OPEN) {
            const int face[3] = {x, y, span->z};
            float point[3];
            grid_cell_center(grid, face, point);
            point[axis] -= 0.5f;
            const ptrdiff_t i = first + x;
            const float to_painted = painted && !is_on_side(grid, face, axis)
                                         ? (painted[i] + painted[i - step]) / 2
                                         : SOLID_BAND;
            const Object *nearest =
                nearest_obstacle(args, face, point, (below + above) / 2, to_painted);
            open[x] = open_fraction(args, face, below, above);
            velocity[x] = nearest ? object_velocity(args->objects, nearest, point, axis) : 0;
            links[x] |= nearest && nearest->obstacle.no_slip ? NO_SLIP_BIT(axis) : 0;
        }
    }
    const int high_ghost = grid->cells[0] + (axis == 0);
    open[-1] = open[source_node(grid, axis, 0, -1)];
    open[high_ghost] = open[source_node(grid, axis, 0, high_ghost)];
}

static void find_faces(const void *context, const Span *span) {
    const SolidArgs *args = context;
    for (int y = span->y; y < span->y + span->rows; y++) {
        if (row_owns_slot(&args->domain->solid_rows, y, span->z)) {
            find_faces_in_row(args, span, y);
        }
    }
}

/* The open fractions across `axis`, from a node on. Ghost rows own no slots, so their sources stand
 * in for them. */
static const float *open_from(const Domain *domain, int axis, const int node[3]) {
    const int y = source_node(&domain->grid, axis, 1, node[1]);
    const int z = source_node(&domain->grid, axis, 2, node[2]);
    return domain->solid_rows.open[axis] + solid_row_start(&domain->solid_rows, y, z) + node[0];
}

/* Adds the links towards one side to `count` nodes of a row. Two centres are linked if the face
 * between them is open. Two faces are linked if both are open and air can get from one to the
 * other. The loops have no branches, so that the compiler can vectorise them. */
static void link_to_side(const Domain *domain, const int first[3], int count, int axis, int up,
                         int32_t *links) {
    int neighbour[3] = {first[0], first[1], first[2]};
    int face[3] = {first[0], first[1], first[2]};
    neighbour[axis] += up ? 1 : -1;
    face[axis] += up;
    const float *between = open_from(domain, axis, face);
    for (int k = 0; k < count; k++) {
        links[k] |= between[k] > 0 ? LINK_BIT(CENTERS, axis, up) : 0;
    }
    for (int stagger = 0; stagger < domain->grid.dim; stagger++) {
        int other_face[3] = {face[0], face[1], face[2]};
        // NOLINTNEXTLINE(clang-analyzer-core.*): it cannot see that dim is 2 or 3
        other_face[stagger]--;
        const float *here = open_from(domain, stagger, first);
        const float *there = open_from(domain, stagger, neighbour);
        /* Along their own axis, only a cell lies between two faces. */
        const float *other_way = stagger == axis ? here : open_from(domain, axis, other_face);
        const int32_t bit = LINK_BIT(stagger, axis, up);
        for (int k = 0; k < count; k++) {
            const int has_way = (between[k] > 0) | (other_way[k] > 0);
            links[k] |= bit & -(has_way & (here[k] > 0) & (there[k] > 0));
        }
    }
}

/* Redoes the links of `count` nodes of a row, which `links` points at. */
static void link_nodes(const Domain *domain, const int first[3], int count, int32_t *links) {
    const int dim = domain->grid.dim;
    for (int k = 0; k < count; k++) {
        links[k] &= ~ALL_LINKS;
    }
    for (int side = 0; side < 2 * dim; side++) {
        link_to_side(domain, first, count, side / 2, side % 2, links);
    }
    /* A face keeps its no-slip bit only if it touches the solid, which a missing link shows. */
    for (int stagger = 0; stagger < dim; stagger++) {
        const int32_t all_sides = ((1 << 2 * dim) - 1) * LINK_BIT(stagger, 0, 0);
        for (int k = 0; k < count; k++) {
            links[k] &= (links[k] & all_sides) == all_sides ? ~NO_SLIP_BIT(stagger) : ~0;
        }
    }
}

/* Whether a node has all of its links for certain. */
static bool is_clear(const Grid *grid, const float *row_distances, const int at[3]) {
    return row_distances[at[0]] > ALL_FACES_OPEN + 1 && !is_at_periodic_side(grid, at, 0);
}

static void find_links_in_row(const Domain *domain, const Span *span, int y) {
    const Grid *grid = &domain->grid;
    const SolidRows *rows = &domain->solid_rows;
    const float *distance =
        field_array(domain, FIELD_SOLID_DISTANCE) + grid_index(grid, 0, y, span->z);
    int32_t *links = rows->links + solid_row_start(rows, y, span->z);
    int first[3] = {span->x, y, span->z};
    int last[3] = {span->x + span->width - 1, y, span->z};
    while (first[0] <= last[0] && is_clear(grid, distance, first)) {
        links[first[0]++] = ALL_LINKS;
    }
    while (first[0] <= last[0] && is_clear(grid, distance, last)) {
        links[last[0]--] = ALL_LINKS;
    }
    if (first[0] > last[0]) {
        return;
    }
    link_nodes(domain, first, last[0] - first[0] + 1, links + first[0]);
    for (int at[3] = {first[0], y, span->z}; at[0] < last[0]; at[0]++) {
        if (is_clear(grid, distance, at)) {
            links[at[0]] = ALL_LINKS;
        }
    }
}

static void find_links(const void *context, const Span *span) {
    const Domain *domain = ((const SolidArgs *)context)->domain;
    for (int y = span->y; y < span->y + span->rows; y++) {
        if (row_owns_slot(&domain->solid_rows, y, span->z)) {
            find_links_in_row(domain, span, y);
        }
    }
}

void find_cut_cells(const Domain *domain, const Objects *objects, const BoxList *nodes) {
    const Grid *grid = &domain->grid;
    SolidArgs args = {.domain = domain, .objects = objects};
    FOR_BOXES (box, nodes) {
        for (args.axis = 0; args.axis < grid->dim; args.axis++) {
            RUN_FUNCTION(domain, find_faces, "solid faces", args,
                         .box = box_intersection(*box, grid_faces_across(grid, args.axis)),
                         .reach = 1, .side_output = domain->solid_rows.pool);
        }
    }
    domain_finish(domain);
    fetch_solid_rows(domain, nodes);
    FOR_BOXES (box, nodes) {
        RUN_FUNCTION(domain, find_links, "solid links", args, .box = *box, .reach = 1,
                     .side_output = domain->solid_rows.pool);
    }
    domain_finish(domain);
    fetch_solid_rows(domain, nodes);
}

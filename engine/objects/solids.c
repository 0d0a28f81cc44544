/* A cell is solid if its centre is. A face is closed if the segment between its two centres meets
 * a solid, which is what stops thin walls from leaking; otherwise it is open by the part of it that
 * lies outside the surface. Links follow from the faces. */
#include "engine/objects/solids.h"

#include "engine/objects/sweeping.h"

#include <math.h>

#define UNTOUCHED 2.0f /* cells from a solid beyond which faces and links are all open */

typedef struct SolidArgs {
    const flue_sim *sim;
    int axis;
} SolidArgs;

static bool is_on_seam(const Grid *grid, const int at[3], int first_axis) {
    for (int axis = first_axis; axis < grid->dim; axis++) {
        // NOLINTNEXTLINE(clang-analyzer-core.*): it cannot see that dim is 2 or 3
        if (grid->periodic[axis] && (at[axis] == 0 || at[axis] >= grid->cells[axis] - 1)) {
            return true;
        }
    }
    return false;
}

static void measure_rows(const void *args, const Span *s) {
    const flue_sim *sim = ((const SolidArgs *)args)->sim;
    const Grid *grid = &sim->grid;
    for (int y = s->y; y < s->y + s->rows; y++) {
        const float *distance = array_of(sim, DISTANCE) + grid_index(grid, 0, y, s->z);
        float least = is_on_seam(grid, (int[3]){0, y, s->z}, 1) ? 0 : SOLID_BAND;
        for (int x = 0; x < grid->cells[0]; x++) {
            least = MIN(least, distance[x]);
        }
        sim->row_distance[grid_row(grid, y, s->z)] = least;
    }
}

/* Whether an obstacle lies across the part of a face's segment that is inside the grid. */
static bool is_barred(const flue_sim *sim, const int face[3], int axis) {
    const int dim = sim->grid.dim, n = sim->grid.cells[axis];
    const bool on_seam = sim->grid.periodic[axis] && face[axis] % n == 0;
    for (int image = 0; image <= on_seam; image++) {
        int at[3] = {face[0], face[1], face[2]};
        float from[3], to[3];
        at[axis] = on_seam ? image * n : at[axis];
        center_of(at, dim, from);
        center_of(at, dim, to);
        from[axis] = MAX(from[axis] - 1, 0);
        to[axis] = MIN(to[axis], (float)n);
        FOR_OBJECTS (object, sim) {
            if (is_within(object, at, dim, 2) &&
                shape_meets_segment(&object->placed, dim, from, to)) {
                return true;
            }
        }
    }
    return false;
}

static float opening_of(const flue_sim *sim, const int at[3], int axis, float below, float above) {
    const bool on_side = at[axis] % sim->grid.cells[axis] == 0;
    if (below <= 0 || above <= 0) {
        return 0;
    }
    if (on_side && sim->domain.boundary[2 * axis + (at[axis] > 0)] <= FLUE_BOUNDARY_WALL) {
        return 1; /* the side itself says what passes */
    }
    if ((on_side || below + above < 1.02f) && is_barred(sim, at, axis)) {
        return 0;
    }
    const float tilt = sqrtf(MAX(1 - (above - below) * (above - below), 1e-4f));
    return MIN(0.5f + (below + above) / (2 * tilt), 1.0f);
}

static const Object *nearest_obstacle(const flue_sim *sim, const int at[3], const float point[3],
                                      float least) {
    const Object *nearest = NULL;
    FOR_OBJECTS (object, sim) {
        if (is_within(object, at, sim->grid.dim, 3)) {
            const float distance = shape_distance(&object->placed, sim->grid.dim, point);
            nearest = distance < least ? object : nearest;
            least = MIN(least, distance);
        }
    }
    return nearest;
}

static void find_faces(const void *args, const Span *s) {
    const flue_sim *sim = ((const SolidArgs *)args)->sim;
    const int axis = ((const SolidArgs *)args)->axis;
    const float *distance = array_of(sim, DISTANCE), *painted = array_of(sim, PAINTED);
    float *open = array_of(sim, OPENING + axis), *velocity = array_of(sim, SOLID_VELOCITY + axis);
    int32_t *links = (int32_t *)array_of(sim, LINKS);
    FOR_CELLS (s, at, i) {
        const float below = distance[i - s->stride[axis]], above = distance[i];
        open[i] = 1;
        velocity[i] = 0;
        links[i] &= ~NO_SLIP_BIT(axis);
        if (below < UNTOUCHED || above < UNTOUCHED) {
            float point[3];
            center_of(at, sim->grid.dim, point);
            point[axis] -= 0.5f;
            const bool is_inner = at[axis] % sim->grid.cells[axis] != 0;
            const float wall =
                painted && is_inner ? (painted[i] + painted[i - s->stride[axis]]) / 2 : SOLID_BAND;
            const Object *nearest = nearest_obstacle(sim, at, point, wall);
            open[i] = opening_of(sim, at, axis, below, above);
            velocity[i] = nearest ? object_velocity(sim, nearest, point, axis) : 0;
            links[i] |= nearest && nearest->obstacle.no_slip ? NO_SLIP_BIT(axis) : 0;
        }
    }
}

/* Two faces are linked if both are open and air can get from one to the other. */
static int32_t links_at(const Solids *solids, const Span *s, int dim, ptrdiff_t i) {
    int32_t links = 0;
    for (int side = 0; side < 2 * dim; side++) {
        const int axis = side / 2, up = side % 2;
        const ptrdiff_t step = up ? s->stride[axis] : -s->stride[axis];
        const float *gate = solids->open[axis] + (up ? i + step : i);
        links |= gate[0] > 0 ? LINK_BIT(CENTERS, axis, up) : 0;
        for (int c = 0; c < dim; c++) {
            const bool has_way = c == axis || gate[0] > 0 || gate[-s->stride[c]] > 0;
            if (has_way && solids->open[c][i] > 0 && solids->open[c][i + step] > 0) {
                links |= LINK_BIT(c, axis, up);
            }
        }
    }
    for (int c = 0; c < dim; c++) {
        if (__builtin_popcount((unsigned)(links & LINKS_OF(c))) < 2 * dim) {
            links |= solids->links[i] & NO_SLIP_BIT(c);
        }
    }
    return links;
}

static void find_links(const void *args, const Span *s) {
    const flue_sim *sim = ((const SolidArgs *)args)->sim;
    const Solids solids = solids_of(sim);
    int32_t *links = (int32_t *)array_of(sim, LINKS);
    FOR_CELLS (s, at, i) {
        const bool is_free = solids.distance[i] > UNTOUCHED + 1 && !is_on_seam(&sim->grid, at, 0);
        links[i] = is_free ? ALL_LINKS : links_at(&solids, s, sim->grid.dim, i);
    }
}

static void empty_solid_cells(const void *args, const Span *s) {
    const flue_sim *sim = ((const SolidArgs *)args)->sim;
    const float *distance = array_of(sim, DISTANCE);
    for (int role = DENSITY; role <= FLAME && s->cut; role++) {
        float *field = array_of(sim, role);
        if (field) {
            FOR_CELLS (s, at, i) {
                field[i] = distance[i] > 0 ? field[i] : 0;
            }
        }
    }
}

static void find_distances(flue_sim *sim, Box box) {
    const Output distance = output_of(sim, DISTANCE);
    if (array_of(sim, PAINTED)) {
        const BlendArgs copy = {distance.values, array_of(sim, PAINTED), NULL, 1, 0, -INFINITY,
                                SOLID_BAND};
        RUN(sim, blend, copy, .box = box);
    } else {
        const FillArgs far = {distance.values, SOLID_BAND};
        RUN(sim, fill, far, .box = box);
    }
    FOR_OBJECTS (object, sim) {
        if (object->is_obstacle) {
            const CarveArgs args = {object->placed, distance.values, false};
            RUN(sim, carve, args, .box = box_intersection(box, object->box));
        }
    }
    refresh_ghosts(sim, box, distance);
    chain_finish(&sim->runtime.chain);
}

void solids_rebuild(flue_sim *sim, Box changed) {
    const Grid *grid = &sim->grid;
    const Box cells = grid_box(grid);
    changed = box_intersection(changed, cells);
    if (box_volume(changed) == 0) {
        return;
    }
    find_distances(sim, changed);
    Box around = box_grown(changed, grid->dim, 1);
    for (int axis = 0; axis < grid->dim; axis++) { /* a change at a seam shows on its other side */
        if (grid->periodic[axis] &&
            (around.low[axis] < 0 || around.high[axis] > cells.high[axis])) {
            around.low[axis] = 0;
            around.high[axis] = cells.high[axis] + 1;
        }
    }
    around = box_intersection(around, grid_face_box(grid));

    SolidArgs args = {sim, 0};
    CHAIN_ADD(&sim->runtime.chain, measure_rows, "solid rows", args, .grid = grid, .box = around);
    for (args.axis = 0; args.axis < grid->dim; args.axis++) {
        Box faces = cells;
        faces.high[args.axis]++;
        CHAIN_ADD(&sim->runtime.chain, find_faces, "solid faces", args, .grid = grid,
                  .box = box_intersection(around, faces),
                  .out = {{array_of(sim, OPENING + args.axis), &sim->boundary.faces[args.axis]}});
    }
    chain_finish(&sim->runtime.chain);
    CHAIN_ADD(&sim->runtime.chain, find_links, "solid links", args, .grid = grid, .box = around);
    CHAIN_ADD(&sim->runtime.chain, empty_solid_cells, "empty solids", args, .grid = grid,
              .box = changed, .row_distance = sim->row_distance, .cut_distance = CUT_DISTANCE,
              .out = CARRIED_OUTPUTS(sim));
    chain_finish(&sim->runtime.chain);
    sim->solids_changed = box_union(sim->solids_changed, around);
    sim->regions.is_current = false;
}

bool move_solids(flue_sim *sim) {
    sim->runtime.chain.timer = FLUE_STAGE_SOLIDS;
    Box changed = {0};
    FOR_OBJECTS (object, sim) {
        if (object->is_obstacle && (object->moved || object->had_moved)) {
            const Box box = shape_box(&object->placed, sim->grid.dim, SOLID_BAND);
            changed = box_union(changed, box_union(object->box, box));
            if (object->moved) {
                refill_swept_cells(sim, object);
            }
            object->box = box;
        }
    }
    solids_rebuild(sim, changed);
    return box_volume(box_intersection(changed, grid_box(&sim->grid))) > 0;
}

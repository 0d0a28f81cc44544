#include "engine/objects/swept_cells.h"

#include "engine/core/numbers.h"
#include "engine/domain/solid_halo.h"
#include "engine/objects/nearby.h"

#include <math.h>

/* Added to each interpolation weight. Where all corners but one of zero weight are behind solids,
 * that one still gives a value. */
#define WEIGHT_FLOOR 0.001f

#define TRAVEL_MARGIN 0.1f  /* cells, for the error in an interpolated distance */
#define LONGEST_TRAVEL 1e6f /* cells; more than any grid has, and safe to make an int of */

/* A centre this near an obstacle's surface, in cells, may round to either side of it. */
#define SURFACE_ROUNDING 1e-3f

/* Cells. It covers the errors of a rough travel, and of the distances to a deforming field. */
#define ROUGH_MARGIN 1.0f

/* A segment may seem to meet a shape that it misses by up to this fraction of its length. */
#define NEAR_MISS 0.02f

typedef struct RefillArgs {
    const Domain *domain;
    const Objects *objects;
    const Object *obstacle;
    int count; /* of fields */
    float *field[MAX_BATCH];
    float *before[MAX_BATCH]; /* copies of them */
} RefillArgs;

/* Whether no painted wall lies between two points, judged at steps of half a cell. */
static bool clears_painted_walls(const Domain *domain, const float from[3], const float to[3]) {
    const Grid *grid = &domain->grid;
    const float *painted = field_array(domain, FIELD_PAINTED_DISTANCE);
    const float along[3] = {to[0] - from[0], to[1] - from[1], to[2] - from[2]};
    const int steps = painted ? (int)(2 * sqrtf(dot3(along, along))) + 1 : 0;
    for (int step = 1; step < steps; step++) {
        const float t = (float)step / (float)steps;
        int cell[3];
        for (int axis = 0; axis < 3; axis++) {
            cell[axis] = (int)(from[axis] + t * along[axis]) - grid->offset[axis];
        }
        if (painted[grid_index(grid, cell[0], cell[1], cell[2])] <= 0) {
            return false;
        }
    }
    return true;
}

static bool clears_resting_obstacles(const RefillArgs *args, const float from[3],
                                     const float to[3]) {
    const float along[3] = {to[0] - from[0], to[1] - from[1], to[2] - from[2]};
    const float margin = NEAR_MISS * sqrtf(dot3(along, along));
    Nearby nearby = obstacles_near(args->domain, args->objects, from, to, margin);
    FOR_NEARBY (other, &nearby) {
        if (!other->moved &&
            shape_meets_segment(&other->placed, args->domain->grid.dim, from, to)) {
            return false;
        }
    }
    return true;
}

/* Whether the obstacle lay between a point and a cell's centre. A point on its very surface seems
 * cut off from all of them, unless `looks_closely`. */
static bool was_cut_off(const RefillArgs *args, const float origin[3], const float point[3],
                        bool looks_closely) {
    const int dim = args->domain->grid.dim;
    Shape shape = args->obstacle->previous;
    if (!looks_closely) {
        return shape_meets_segment(&shape, dim, origin, point);
    }
    shape.radius -= MIN(2 * SURFACE_ROUNDING, shape_inradius(&shape, dim) / 2);
    return shape_surely_meets_segment(&shape, dim, origin, point);
}

/* Whether the cell `source` is on the same side of the moving obstacle as `origin` was, and on the
 * same side of every resting solid as `center` is. */
static bool may_draw_from(const RefillArgs *args, const int source[3], const float origin[3],
                          const float center[3], bool looks_closely) {
    const Grid *grid = &args->domain->grid;
    const float *distance = field_array(args->domain, FIELD_SOLID_DISTANCE);
    float point[3];
    grid_cell_center(grid, source, point);
    if (distance[grid_index(grid, source[0], source[1], source[2])] <= 0 ||
        was_cut_off(args, origin, point, looks_closely)) {
        return false;
    }
    return clears_resting_obstacles(args, center, point) &&
           clears_painted_walls(args->domain, center, point);
}

/* Interpolates the fields at `origin`, from the corners that it may draw from, into cell i.
 * If there are none, it empties the cell and returns false. */
static bool refill_cell(const RefillArgs *args, ptrdiff_t i, const float center[3],
                        const float origin[3], bool looks_closely) {
    const Grid *grid = &args->domain->grid;
    float sum[MAX_BATCH] = {0};
    float total_weight = 0;
    for (int corner = 0; corner < 1 << grid->dim; corner++) {
        int source[3] = {0};
        float weight = 1;
        for (int axis = 0; axis < grid->dim; axis++) {
            const float first = (float)grid->offset[axis];
            const float last = first + (float)grid->cells[axis] - 1;
            const float along = CLAMP(origin[axis] - 0.5f, first, last);
            const float node = MIN(floorf(along) + (float)(corner >> axis & 1), last);
            source[axis] = (int)node - grid->offset[axis];
            weight *= (1 + WEIGHT_FLOOR) - fabsf(along - node);
        }
        if (may_draw_from(args, source, origin, center, looks_closely)) {
            total_weight += weight;
            for (int k = 0; k < args->count; k++) {
                sum[k] +=
                    weight * args->before[k][grid_index(grid, source[0], source[1], source[2])];
            }
        }
    }
    for (int k = 0; k < args->count; k++) {
        args->field[k][i] = total_weight > 0 ? sum[k] / total_weight : 0;
    }
    return total_weight > 0;
}

/* A figure's top speed is that of one limb, and following a point back takes a dozen distances. So
 * this first rules out a cell that is now well inside, and one whose air came a shorter way than
 * its distances at both ends add up to. `before` is the distance at the start of the substep. */
static bool needs_no_refill(const RefillArgs *args, const float center[3], float before) {
    const float after = shape_distance(&args->obstacle->placed, args->domain->grid.dim, center);
    if (after < -ROUGH_MARGIN) {
        return true;
    }
    return before > 0 && after > 0 && before + after > ROUGH_MARGIN &&
           before + after >
               ROUGH_MARGIN + object_rough_travel_to(args->objects, args->obstacle, center);
}

static void refill_span(const void *context, const Span *span) {
    const RefillArgs *args = context;
    const Grid *grid = &args->domain->grid;
    const Shape *previous = &args->obstacle->previous;
    const float *distance = field_array(args->domain, FIELD_SOLID_DISTANCE);
    const float travel = object_step_travel(args->objects, args->obstacle);
    const bool follows_velocities = object_follows_velocities(args->obstacle);
    FOR_CELLS (span, at, i) {
        if (distance[i] > travel + TRAVEL_MARGIN && distance[i] < SOLID_BAND) {
            continue; /* the obstacle cannot have got here */
        }
        float center[3], origin[3];
        grid_cell_center(grid, at, center);
        if (follows_velocities && needs_no_refill(args, center, distance[i])) {
            continue;
        }
        object_carry_back(args->objects, args->obstacle, center, origin);
        const bool was_in_skin = distance[i] == 0 && shape_distance(previous, grid->dim, center) <
                                                         SOLID_SKIN + SURFACE_ROUNDING;
        if (shape_distance(previous, grid->dim, origin) > -SURFACE_ROUNDING &&
            (was_in_skin || shape_meets_segment(previous, grid->dim, origin, center)) &&
            !refill_cell(args, i, center, origin, false)) {
            refill_cell(args, i, center, origin, true);
        }
    }
}

/* A cell that is uncovered takes its region's pressure with its gas. */
static FieldSet refilled_fields(FieldSet fields) {
    return fields & (carried_fields() | FIELD_BIT(FIELD_COMPRESSION));
}

int refill_scratch_count(FieldSet fields) {
    fields = refilled_fields(fields);
    return take_batch(&fields, MAX_BATCH).count;
}

void refill_swept_cells(Domain *domain, const Objects *objects, const Object *obstacle) {
    const int dim = domain->grid.dim;
    const float travel = object_step_travel(objects, obstacle);
    const int reach = (int)MIN(travel, LONGEST_TRAVEL) + 2;
    const Box swept =
        box_union(shape_box(&obstacle->previous, dim, 1), shape_box(&obstacle->placed, dim, 1));
    const Box sources = cells_in(domain, box_grown(swept, dim, reach));
    deepen_solid_halo(domain, reach + 1);

    for (FieldSet fields = refilled_fields(present_fields(domain)); fields;) {
        const FieldBatch batch = take_batch(&fields, MAX_BATCH);
        RefillArgs args = {
            .domain = domain, .objects = objects, .obstacle = obstacle, .count = batch.count};
        Stage stage = {.kernel = refill_span,
                       .name = "refill",
                       ON_DOMAIN(domain),
                       .box = cells_in(domain, swept),
                       .reach = reach};
        for (int k = 0; k < batch.count; k++) {
            args.field[k] = field_array(domain, batch.field[k]);
            args.before[k] = scratch_borrow(&domain->state, "field before the refill");
            stage.in.far[k] = args.before[k];
            stage.out[k] = field_output(domain, batch.field[k]);
            copy_array(domain, args.before[k], args.field[k], sources);
        }
        domain_finish(domain);
        CHAIN_ADD_STAGE(&domain->runtime->chain, &stage, args);
        domain_finish(domain);
        for (int k = 0; k < batch.count; k++) {
            scratch_return(&domain->state, args.before[k]);
        }
    }
}

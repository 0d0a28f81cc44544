#include "engine/objects/sweeping.h"

#include "engine/objects/solids.h"

#include <math.h>

typedef struct SweepArgs {
    const flue_sim *sim;
    const Object *obstacle;
    int count;
    float *field[MAX_BATCH], *copy[MAX_BATCH];
} SweepArgs;

/* Whether no painted wall lies between, judged at half-cell steps. */
static bool clears_painted_walls(const flue_sim *sim, const float from[3], const float to[3]) {
    const float *painted = array_of(sim, PAINTED);
    const float along[3] = {to[0] - from[0], to[1] - from[1], to[2] - from[2]};
    const int steps = painted ? (int)(2 * sqrtf(dot3(along, along))) + 1 : 0;
    for (int k = 1; k < steps; k++) {
        const float t = (float)k / (float)steps;
        if (painted[grid_index(&sim->grid, (int)(from[0] + t * along[0]),
                               (int)(from[1] + t * along[1]), (int)(from[2] + t * along[2]))] <=
            0) {
            return false;
        }
    }
    return true;
}

/* Whether the cell at `source` is on the same side of the mover as `origin` was, and of every
 * other solid as `center` is. */
static bool may_draw_from(const SweepArgs *a, const int source[3], const float origin[3],
                          const float center[3]) {
    const flue_sim *sim = a->sim;
    const int dim = sim->grid.dim;
    float point[3];
    center_of(source, dim, point);
    if (array_of(sim, DISTANCE)[grid_index(&sim->grid, source[0], source[1], source[2])] <= 0 ||
        shape_meets_segment(&a->obstacle->earlier, dim, origin, point)) {
        return false;
    }
    FOR_OBJECTS (other, sim) {
        if (other->is_obstacle && !other->moved &&
            shape_meets_segment(&other->placed, dim, center, point)) {
            return false;
        }
    }
    return clears_painted_walls(sim, center, point);
}

static void refill(const SweepArgs *a, ptrdiff_t i, const float center[3], const float origin[3]) {
    const Grid *grid = &a->sim->grid;
    float sum[MAX_BATCH] = {0}, total = 0;
    for (int corner = 0; corner < 1 << grid->dim; corner++) {
        int source[3] = {0};
        float weight = 1;
        for (int axis = 0; axis < grid->dim; axis++) {
            const float last = (float)grid->cells[axis] - 1,
                        along = CLAMP(origin[axis] - 0.5f, 0, last);
            source[axis] = (int)MIN(floorf(along) + (float)(corner >> axis & 1), last);
            weight *= 1.001f - fabsf(along - (float)source[axis]);
        }
        if (may_draw_from(a, source, origin, center)) {
            total += weight;
            for (int k = 0; k < a->count; k++) {
                sum[k] += weight * a->copy[k][grid_index(grid, source[0], source[1], source[2])];
            }
        }
    }
    for (int k = 0; k < a->count; k++) {
        a->field[k][i] = total > 0 ? sum[k] / total : 0;
    }
}

static void refill_span(const void *args, const Span *s) {
    const SweepArgs *a = args;
    const int dim = a->sim->grid.dim;
    const float *distance = array_of(a->sim, DISTANCE);
    const float travel = shape_travel(&a->obstacle->earlier, &a->obstacle->placed, dim);
    FOR_CELLS (s, at, i) {
        if (distance[i] > travel + 0.1f && distance[i] < SOLID_BAND) {
            continue;
        }
        float center[3], local[3], origin[3];
        center_of(at, dim, center);
        shape_to_local(&a->obstacle->placed, center, local);
        shape_from_local(&a->obstacle->earlier, local, origin);
        if (shape_distance(&a->obstacle->earlier, dim, origin) > 0 &&
            shape_meets_segment(&a->obstacle->earlier, dim, origin, center)) {
            refill(a, i, center, origin);
        }
    }
}

void refill_swept_cells(flue_sim *sim, const Object *obstacle) {
    const Grid *grid = &sim->grid;
    const float travel = MIN(shape_travel(&obstacle->earlier, &obstacle->placed, grid->dim), 1e6f);
    const Box swept = box_union(shape_box(&obstacle->earlier, grid->dim, 1),
                                shape_box(&obstacle->placed, grid->dim, 1));
    const Box sources =
        box_intersection(box_grown(swept, grid->dim, (int)travel + 2), grid_box(grid));
    SweepArgs args = {.sim = sim, .obstacle = obstacle};
    for (int role = DENSITY; role < DENSITY + MAX_BATCH; role++) {
        if (array_of(sim, role)) {
            const BlendArgs copy = {array_of(sim, SCRATCH + args.count),
                                    array_of(sim, role),
                                    NULL,
                                    1,
                                    0,
                                    -INFINITY,
                                    INFINITY};
            RUN(sim, blend, copy, .box = sources);
            args.field[args.count] = array_of(sim, role);
            args.copy[args.count++] = copy.out;
        }
    }
    chain_finish(&sim->runtime.chain);
    CHAIN_ADD(&sim->runtime.chain, refill_span, "refill", args, .grid = grid,
              .box = box_intersection(swept, grid_box(grid)), .out = CARRIED_OUTPUTS(sim));
    chain_finish(&sim->runtime.chain);
}

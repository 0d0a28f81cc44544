/* Finds where a ray meets a liquid's surface or a solid, by sphere tracing (Hart, 1996): it steps
 * by the distance to the nearest surface until that is negative, and then closes in by regula
 * falsi.
 *
 * The distances level off a few cells out, so further from any surface it leaps by bricks. */
#include "tools/lib/render/tracer.h"

/* Smoothing fills in the distance inside a thin wall, so it needs more dilation than elsewhere. */
#define TRACED_DILATION (SOLID_DILATION + 0.1f)

/* A brick is clear if all its cells are further than this from a surface. A point is within 0.87 of
 * a cell's centre, so the rest is a margin for the spline. */
#define CLEAR_DISTANCE 1.3f
#define CELL_REACH 0.9f

#define MIN_STEP 0.4f /* a ray may miss what is thinner than this */
enum { REFINEMENTS = 2, MAX_CLEARANCE = 8 };

/* ---- Clear bricks ---- */

INLINE void lower_to_magnitude(float *least, const SmoothField *field, ptrdiff_t row, int count,
                               float level) {
    if (field->values) {
#pragma omp simd
        for (int x = 0; x < count; x++) {
            least[x] = MIN(least[x], fabsf(field->values[row + x] - level));
        }
    }
}

typedef struct BrickSearch {
    const Tracer *tracer;
    uint8_t *clearance;
} BrickSearch;

/* A row of this job is a row of bricks. */
VECTORISED static void mark_bricks(const Frame *frame, const void *context, int first, int end,
                                   rgba *scratch) {
    const BrickSearch *search = context;
    const Tracer *tracer = search->tracer;
    const DrawnLiquids *liquids = &tracer->liquids;
    const int *cells = frame->info.cells;
    float *least = (float *)scratch;
    for (int row = first; row < end; row++) {
        const int low_y = row % tracer->bricks[1] * BRICK_SIZE;
        const int low_z = row / tracer->bricks[1] * BRICK_SIZE;
        for (int x = 0; x < cells[0]; x++) {
            least[x] = FAR_AWAY;
        }
        for (int z = low_z; z < MIN(low_z + BRICK_SIZE, cells[2]); z++) {
            for (int y = low_y; y < MIN(low_y + BRICK_SIZE, cells[1]); y++) {
                const ptrdiff_t start = offset_of_cell(&liquids->surface, (CellIndices){0, y, z});
                lower_to_magnitude(least, &liquids->surface, start, cells[0], 0);
                lower_to_magnitude(least, &tracer->solids, start, cells[0], TRACED_DILATION);
                for (int k = 0; k < liquids->count; k++) {
                    lower_to_magnitude(least, &liquids->own[k], start, cells[0], 0);
                }
            }
        }
        uint8_t *clearance = search->clearance + (ptrdiff_t)row * tracer->bricks[0];
        memset(clearance, MAX_CLEARANCE, (size_t)tracer->bricks[0]);
        for (int x = 0; x < cells[0]; x++) {
            if (least[x] < CLEAR_DISTANCE) {
                clearance[x / BRICK_SIZE] = 0;
            }
        }
    }
}

bool find_clear_bricks(Frame *frame, Tracer *tracer) {
    int *bricks = tracer->bricks;
    for (int axis = 0; axis < 3; axis++) {
        bricks[axis] = frame->info.cells[axis] / BRICK_SIZE + 1;
    }
    const int rows = bricks[1] * bricks[2];
    const size_t count = (size_t)rows * (size_t)bricks[0];
    Buffer *buffer = &frame->renderer->buffers[BUFFER_CLEAR_BRICKS];
    CHECK(buffer_reserve(buffer, 2 * count, frame->problem));
    const BrickSearch search = {.tracer = tracer, .clearance = buffer->data};
    CHECK(parallel_rows(frame, rows, bricks[1], (size_t)frame->info.cells[0] / 4 + 1, mark_bricks,
                        &search));
    find_brick_distances(bricks, MAX_CLEARANCE, search.clearance);
    tracer->brick_clearance = search.clearance;
    return true;
}

/* ---- Marching ---- */

/* Returns how far a ray can leap from a position, or 0 if it is too near to a surface to tell. */
INLINE float safe_leap(const Tracer *tracer, Vec3 position, int medium) {
    const DrawnLiquids *liquids = &tracer->liquids;
    const CellIndices cell =
        __builtin_convertvector(clamp_to_grid(&liquids->surface, position) + 0.5f, CellIndices);
    const CellIndices brick = cell / BRICK_SIZE;
    const int clearance =
        tracer->brick_clearance[brick[0] + (ptrdiff_t)tracer->bricks[0] *
                                               (brick[1] + tracer->bricks[1] * brick[2])];
    const ptrdiff_t i = offset_of_cell(&liquids->surface, cell);
    float distance = medium == AIR ? liquids->surface.values[i] : -liquids->surface.values[i];
    if (medium != AIR && liquids->count > 1) {
        distance = MIN(distance, -liquids->own[medium].values[i]);
    }
    if (tracer->solids.values) {
        distance = MIN(distance, tracer->solids.values[i] - TRACED_DILATION);
    }
    if (distance < CLEAR_DISTANCE + MIN_STEP) {
        return 0;
    }
    return distance - CELL_REACH + (float)(BRICK_SIZE * MAX(clearance - 1, 0));
}

/* The nearest surface that bounds a medium. */
typedef struct Boundary {
    float distance; /* negative beyond it */
    HitKind kind;
    int beyond; /* from a liquid, the medium on its other side */
} Boundary;

INLINE Boundary boundary_at(const Tracer *tracer, Vec3 position, int medium) {
    const DrawnLiquids *liquids = &tracer->liquids;
    const Spline spline = spline_at(&liquids->surface, position);
    const float outside = spline_value(&liquids->surface, &spline);
    Boundary boundary = {
        .distance = medium == AIR ? outside : -outside, .kind = HIT_INTERFACE, .beyond = AIR};
    if (medium != AIR && liquids->count > 1) {
        const NearestLiquid other = nearest_liquid(liquids, &spline, medium);
        const float midway = (other.distance - spline_value(&liquids->own[medium], &spline)) / 2;
        if (midway < boundary.distance) {
            boundary.distance = midway;
            boundary.beyond = other.number;
        }
    }
    if (tracer->solids.values) {
        const float to_solid = spline_value(&tracer->solids, &spline) - TRACED_DILATION;
        if (to_solid < boundary.distance) {
            boundary = (Boundary){.distance = to_solid, .kind = HIT_SOLID};
        }
    }
    return boundary;
}

INLINE Hit hit_on_boundary(const Tracer *tracer, Ray ray, float t, int medium, Boundary boundary) {
    const DrawnLiquids *liquids = &tracer->liquids;
    Hit hit = {
        .kind = boundary.kind, .t = t, .position = point_along(ray, t), .beyond = boundary.beyond};
    const Spline spline = spline_at(&liquids->surface, hit.position);
    Vec3 gradient;
    if (boundary.kind == HIT_SOLID) {
        gradient = spline_gradient(&tracer->solids, &spline);
        hit.color = rgb_of(tracer->frame->look.solid_color);
    } else if (boundary.beyond != AIR) {
        gradient = spline_gradient(&liquids->own[boundary.beyond], &spline) -
                   spline_gradient(&liquids->own[medium], &spline);
    } else {
        gradient = spline_gradient(&liquids->surface, &spline) * (medium == AIR ? 1.0f : -1.0f);
        hit.beyond = medium == AIR ? nearest_liquid(liquids, &spline, AIR).number : AIR;
    }
    hit.normal = normalize(gradient);
    return hit;
}

/* Closes in on a boundary that lies between two distances along a ray. */
INLINE float refine(const Tracer *tracer, Ray ray, int medium, float t_before, float t_beyond,
                    float beyond) {
    float before = MAX(boundary_at(tracer, point_along(ray, t_before), medium).distance, 0.0f);
    for (int k = 0;; k++) {
        const float t = mix(t_before, t_beyond, before / (before - beyond));
        if (k == REFINEMENTS) {
            return t;
        }
        const float distance = boundary_at(tracer, point_along(ray, t), medium).distance;
        if (fabsf(distance) < 2e-3f) {
            return t;
        }
        if (distance < 0) {
            t_beyond = t;
            beyond = distance;
        } else {
            t_before = t;
            before = distance;
        }
    }
}

/* Makes the hit that of a boundary, if the ray meets one between two distances. */
INLINE bool march(const Tracer *tracer, Ray ray, int medium, float start, float end, Hit *hit) {
    float t = start, t_before = start;
    while (true) {
        const Vec3 position = point_along(ray, t);
        float step = safe_leap(tracer, position, medium);
        if (step == 0) {
            const Boundary boundary = boundary_at(tracer, position, medium);
            if (boundary.distance < 0) {
                t = t > start ? refine(tracer, ray, medium, t_before, t, boundary.distance) : t;
                *hit = hit_on_boundary(tracer, ray, t, medium, boundary);
                return true;
            }
            step = boundary.distance + MIN_STEP;
        }
        if (!(t < end && t + step > t)) {
            return false;
        }
        t_before = t;
        t = MIN(t + step, end);
    }
}

/* The normal of a side of the grid. */
INLINE Vec3 facing(Ray ray, int axis) {
    Vec3 normal = {0};
    normal[axis] = ray.direction[axis] > 0 ? -1 : 1;
    return normal;
}

VECTORISED Hit next_hit(const Tracer *tracer, Ray ray, int medium) {
    const Crossing grid = cross_grid(tracer, ray);
    Hit hit = {.kind = HIT_NOTHING, .t = FAR_AWAY};
    const bool leaves_by_floor = grid.leave_axis == 1 && ray.direction[1] < 0;
    if (medium != AIR && !(leaves_by_floor && tracer->has_floor)) {
        hit = (Hit){.kind = HIT_GLASS,
                    .t = CLAMP(grid.leave, 0.0f, FAR_AWAY),
                    .normal = facing(ray, grid.leave_axis),
                    .beyond = AIR};
    } else if (tracer->has_floor && ray.direction[1] < -1e-4f) {
        const float t = (FLOOR_HEIGHT - ray.origin[1]) / ray.direction[1];
        hit = (Hit){.kind = HIT_FLOOR, .t = MAX(t, 0.0f), .normal = UPWARDS};
    }
    if (tracer->balls.count > 0) {
        hit_balls(&tracer->balls, ray, &hit);
    }
    const float start = MAX(grid.enter, 0.0f), end = MIN(grid.leave, hit.t);
    if (start < end && march(tracer, ray, medium, start, end, &hit) && hit.t == grid.enter) {
        /* The grid's side cuts through whatever this is. */
        hit.kind = hit.kind == HIT_SOLID ? HIT_SOLID : HIT_GLASS;
        hit.normal = facing(ray, grid.enter_axis);
    }
    hit.position = point_along(ray, hit.t);
    return hit;
}

VECTORISED bool meets_opaque(const Tracer *tracer, Ray ray) {
    Hit hit = {.kind = HIT_NOTHING, .t = FAR_AWAY};
    hit_balls(&tracer->balls, ray, &hit);
    const SmoothField *solids = &tracer->solids;
    const float end = solids->values ? cross_grid(tracer, ray).leave : 0;
    for (float t = 0; t < end && hit.kind == HIT_NOTHING;) {
        const Vec3 position = point_along(ray, t);
        float distance = solids->values[nearest_cell(solids, position)] - CELL_REACH;
        if (distance < CLEAR_DISTANCE) {
            distance = smooth_value_at(solids, position);
            hit.kind = distance < TRACED_DILATION ? HIT_SOLID : HIT_NOTHING;
        }
        t += MAX(distance - TRACED_DILATION, 0.0f) + MIN_STEP;
    }
    return hit.kind != HIT_NOTHING;
}

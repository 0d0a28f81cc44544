/* Finds where a ray meets a liquid's surface or a solid, by sphere tracing (Hart, 1996): it steps
 * by the distance to the nearest surface until that is negative, and then closes in by regula
 * falsi.
 *
 * The distances level off a few cells out, so further from any surface it leaps by each cell's
 * clearance. */
#include "tools/lib/render/tracer.h"

/* Smoothing fills in the distance inside a thin wall, so it needs more dilation than elsewhere. */
#define TRACED_DILATION (SOLID_DILATION + 0.1f)

#define CELL_REACH 0.9f /* a little more than the way from a cell's centre to its corner */

#define UNBLURRED_SHARE 0.1f /* of a normal; it takes over where blurring has flattened a sheet */

/* The shortest step, by quality. A ray may miss what is thinner. */
static const float min_steps[] = {
    [QUALITY_DRAFT] = 1.2f, [QUALITY_LIVE] = 0.9f, [QUALITY_FINAL] = 0.4f};

enum { REFINEMENTS = 5, MAX_CLEARANCE = 12, ROWS_PER_BATCH = 128 };

/* ---- Clearance ---- */

INLINE void mark_near_level(uint8_t *clearance, const SmoothField *field, ptrdiff_t first,
                            int count, float level) {
    if (field->values) {
        const float *values = field->values + first;
#pragma omp simd
        for (int k = 0; k < count; k++) {
            clearance[k] = fabsf(values[k] - level) < CELL_REACH ? 0 : clearance[k];
        }
    }
}

/* The offset of the first value of a SmoothField, which is in its border. */
INLINE ptrdiff_t first_offset(const Tracer *tracer) {
    return offset_of_cell(&tracer->liquids.surface, (CellIndices){0} - SPLINE_BORDER);
}

/* A row of this job is a row of a SmoothField. */
VECTORISED static void mark_surfaces(const Frame *frame, const void *context, int first, int end,
                                     rgba *scratch) {
    (void)frame;
    (void)scratch;
    const Tracer *tracer = context;
    const DrawnLiquids *liquids = &tracer->liquids;
    const ptrdiff_t start = first_offset(tracer) + first * liquids->surface.stride[1];
    const int count = (end - first) * (int)liquids->surface.stride[1];
    uint8_t *clearance = tracer->clearance + start;
    memset(clearance, MAX_CLEARANCE, (size_t)count);
    mark_near_level(clearance, &liquids->surface, start, count, 0);
    mark_near_level(clearance, &tracer->solids, start, count, TRACED_DILATION);
    for (int k = 0; k < liquids->count; k++) {
        mark_near_level(clearance, &liquids->own[k], start, count, 0);
    }
}

bool find_clearance(Frame *frame, Tracer *tracer) {
    int sides[3];
    for (int axis = 0; axis < 3; axis++) {
        sides[axis] = frame->info.cells[axis] + 2 * SPLINE_BORDER;
    }
    tracer->min_step = min_steps[frame->request.quality];
    const int rows = sides[1] * sides[2];
    Buffer *buffer = &frame->renderer->buffers[BUFFER_CLEARANCE];
    CHECK(buffer_reserve(buffer, 2 * (size_t)rows * (size_t)sides[0], frame->problem));
    tracer->clearance = (uint8_t *)buffer->data - first_offset(tracer);
    CHECK(parallel_rows(frame, rows, ROWS_PER_BATCH, 0, mark_surfaces, tracer));
    find_brick_distances(sides, MAX_CLEARANCE, buffer->data);
    return true;
}

/* ---- Marching ---- */

/* Returns how far a ray can leap from a position, or 0 if it is too near to a surface to tell.
 * `stretch` is the length of the ray that crosses one cell along its main axis. */
INLINE float safe_leap(const Tracer *tracer, Vec3 position, float stretch) {
    const int clearance = tracer->clearance[nearest_cell(&tracer->liquids.surface, position)];
    return clearance > 0 ? (float)(clearance - 1) * stretch + tracer->min_step : 0;
}

/* Whether the nearest cell is outside a medium. A ray may be that far in without having come near
 * a surface, if it has just entered the grid, or if the distance is steep. */
INLINE bool has_left(const Tracer *tracer, Vec3 position, int medium) {
    const DrawnLiquids *liquids = &tracer->liquids;
    const ptrdiff_t i = nearest_cell(&liquids->surface, position);
    if (tracer->solids.values && tracer->solids.values[i] < TRACED_DILATION) {
        return true;
    }
    if (medium == AIR) {
        return liquids->surface.values[i] < 0;
    }
    return liquids->surface.values[i] > 0 ||
           (liquids->count > 1 && liquids->own[medium].values[i] > 0);
}

INLINE float stretch_of(Ray ray) {
    return 1 / sqrtf(brightest(ray.direction * ray.direction));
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
    if (boundary.kind == HIT_SOLID) {
        hit.normal = normalize(spline_gradient(&tracer->solids, &spline));
        hit.color = rgb_of(tracer->frame->look.solid_color);
    } else if (boundary.beyond != AIR) {
        hit.normal = hit.lift = normalize(spline_gradient(&liquids->own[boundary.beyond], &spline) -
                                          spline_gradient(&liquids->own[medium], &spline));
    } else {
        const float side = medium == AIR ? 1 : -1;
        const Vec3 gradient = spline_gradient(&liquids->surface, &spline) * side;
        hit.lift = normalize(gradient);
        hit.normal = normalize(spline_gradient(&liquids->blurred, &spline) * side +
                               gradient * UNBLURRED_SHARE);
        hit.beyond = medium == AIR ? nearest_liquid(liquids, &spline, AIR).number : AIR;
    }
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
        if (fabsf(distance) < SURFACE_OFFSET / 8) {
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
    const float stretch = stretch_of(ray);
    float t = start, t_before = start;
    while (true) {
        const Vec3 position = point_along(ray, t);
        float step = safe_leap(tracer, position, stretch);
        if (step == 0 || has_left(tracer, position, medium)) {
            const Boundary boundary = boundary_at(tracer, position, medium);
            if (boundary.distance < 0) {
                t = t > start ? refine(tracer, ray, medium, t_before, t, boundary.distance) : t;
                *hit = hit_on_boundary(tracer, ray, t, medium, boundary);
                return true;
            }
            step = MAX(step, boundary.distance + tracer->min_step);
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
    static const Vec3 axes[3] = {{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}};
    return choose(ray.direction > 0, -axes[axis], axes[axis]);
}

VECTORISED Hit next_hit(const Tracer *tracer, Ray ray, int medium) {
    const Crossing grid = cross_grid(tracer, ray);
    Hit hit = {.kind = HIT_NOTHING, .t = FAR_AWAY};
    const bool leaves_by_floor = grid.leaves[1] == grid.leave && ray.direction[1] < 0;
    if (medium != AIR && !(leaves_by_floor && tracer->has_floor)) {
        hit = (Hit){.kind = HIT_GLASS,
                    .t = CLAMP(grid.leave, 0.0f, FAR_AWAY),
                    .normal = facing(ray, axis_of(grid.leaves, grid.leave)),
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
        hit.normal = facing(ray, axis_of(grid.enters, grid.enter));
    }
    hit.position = point_along(ray, hit.t);
    return hit;
}

VECTORISED bool meets_opaque(const Tracer *tracer, Ray ray) {
    Hit hit = {.kind = HIT_NOTHING, .t = FAR_AWAY};
    hit_balls(&tracer->balls, ray, &hit);
    const SmoothField *solids = &tracer->solids;
    const float stretch = stretch_of(ray);
    const float end = cross_grid(tracer, ray).leave;
    for (float t = 0; solids->values && t < end && hit.kind == HIT_NOTHING;) {
        const Vec3 position = point_along(ray, t);
        float distance = solids->values[nearest_cell(solids, position)] - CELL_REACH;
        if (distance < TRACED_DILATION + tracer->min_step) {
            distance = smooth_value_at(solids, position);
            hit.kind = distance < TRACED_DILATION ? HIT_SOLID : HIT_NOTHING;
        }
        t += MAX(distance - TRACED_DILATION + tracer->min_step,
                 safe_leap(tracer, position, stretch));
    }
    return hit.kind != HIT_NOTHING;
}

/* A stride is cut into short capsules, and each raises the fields to its values times a weight that
 * falls smoothly to zero across its edge. Raising, unlike adding, leaves no bead where two overlap.
 *
 * A trail that is too thin for the grid is painted wider and fainter, with the same amount in each
 * metre. So the coarse grid holds the mean of the fine one.
 *
 * Each task paints one slab of the grid, with all strides in order. So no two write to one cell,
 * and the result does not depend on the number of threads. */
#include "engine/trails/painting.h"

#include "engine/detail/blocks.h"
#include "engine/detail/fine_emitters.h"
#include "engine/objects/clearance.h"
#include "engine/objects/nearby.h"

#include <float.h>
#include <math.h>

/* Cells. With this edge and at least this radius, the sum over a trail's section is the same within
 * a few per cent wherever it lies among the cells. A sharper or a thinner one shows beads. */
#define EDGE_WIDTH 1.5f
#define LEAST_RADIUS 0.75f

/* What the smooth edge adds to the square of the radius, in the area of a round section. */
#define EDGE_VARIANCE (EDGE_WIDTH * EDGE_WIDTH / 20)

/* The size of the noise's lumps, and the length of a capsule, in radii or cells of the gas. */
#define LUMP_SIZE 3.0f
#define CAPSULE_LENGTH 1.5f

/* Blended noise seldom comes near -1 or 1, so it is amplified by this and clamped. */
#define NOISE_GAIN 2.0f

/* Cells of the gas between the points at which a line is tested against painted walls. */
#define WALL_PROBE_SPACING 0.5f

enum { MOST_SLABS = 64 }; /* since each looks at every stride */

typedef struct Canvas {
    const Bodies *bodies;
    const Detail *detail; /* or NULL */
    const Domain *domain; /* the gas's, or the detail's */
    const Strides *strides;
    FieldSet fields;
    float *values[TRAIL_VALUES]; /* NULL for those that are not painted */
    float *color[3];             /* NULL if the smoke has none */
    float reach;                 /* cells from a stride's line */
    int slab_cells;
} Canvas;

/* One end of a capsule, in cells of the lattice that is painted. */
typedef struct Knot {
    float point[3];
    float radius;
    float values[TRAIL_VALUES];
} Knot;

static float full_radius(const flue_body *def, const Domain *air) {
    return def->trail_radius > 0 ? def->trail_radius : air->cell_size;
}

float trail_reach(const flue_body *def, const Domain *air) {
    const float widest = full_radius(def, air) * (1 + def->trail_noise);
    return MAX(widest, LEAST_RADIUS * air->cell_size) + EDGE_WIDTH / 2 * air->cell_size;
}

static float mix(float from, float to, float fraction) {
    return from + fraction * (to - from);
}

static float smoothstep(float t) {
    return t * t * (3 - 2 * t);
}

/* Value noise from -1 to 1, with a random number at each point of whole coordinates. */
static float lumps_at(const float point[3], int dim, int32_t seed) {
    float sum = 0;
    for (int corner = 0; corner < 1 << dim; corner++) {
        uint64_t bits = (uint64_t)seed;
        float weight = 1;
        for (int axis = 0; axis < MIN(dim, 3); axis++) {
            const float below = floorf(point[axis]);
            const float fraction = smoothstep(point[axis] - below);
            const int is_high = corner >> axis & 1;
            weight *= is_high ? fraction : 1 - fraction;
            bits = bits * 0x9e3779b1u + (uint64_t)((int64_t)below + is_high);
        }
        sum += weight * ((float)(mix_bits(bits) >> 40) / (1 << 23) - 1);
    }
    return CLAMP(NOISE_GAIN * sum, -1, 1);
}

/* The true radius in metres, at a fraction of the way along a stride. */
static float radius_along(const Canvas *canvas, const Stride *stride, float fraction) {
    const flue_body *def = canvas->strides->def;
    const Domain *air = canvas->bodies->air;
    const StrideEnd *ends = stride->ends;
    const float full = full_radius(def, air);
    const float age = mix(ends[0].age, ends[1].age, fraction);
    const float radius =
        full * (1 - def->trail_taper * (age < def->lifetime ? age / def->lifetime : 1));
    if (def->trail_noise == 0) {
        return radius;
    }
    float point[3];
    for (int axis = 0; axis < 3; axis++) {
        point[axis] = mix(ends[0].position[axis], ends[1].position[axis], fraction) /
                      (LUMP_SIZE * MAX(full, air->cell_size));
    }
    return radius * (1 + def->trail_noise * lumps_at(point, air->grid.dim, def->seed));
}

static Knot knot_along(const Canvas *canvas, const Stride *stride, float line[2][3],
                       float fraction) {
    const float radius = radius_along(canvas, stride, fraction) / canvas->domain->cell_size;
    Knot knot = {.radius = MAX(radius, LEAST_RADIUS)};
    float strength = radius / knot.radius;
    if (canvas->domain->grid.dim == 3) {
        const float squared = MAX(radius * radius - EDGE_VARIANCE, LEAST_RADIUS * LEAST_RADIUS);
        knot.radius = sqrtf(squared);
        strength = MIN(radius * radius / (squared + EDGE_VARIANCE), 1);
    }
    for (int axis = 0; axis < 3; axis++) {
        knot.point[axis] = mix(line[0][axis], line[1][axis], fraction);
    }
    for (int v = 0; v < TRAIL_VALUES; v++) {
        knot.values[v] =
            strength * mix(stride->ends[0].values[v], stride->ends[1].values[v], fraction);
    }
    return knot;
}

/* Whether a solid holds a cell's centre, or parts it from a point of the trail's line. */
static bool is_hidden(const Canvas *canvas, const float center[3], const float on_line[3]) {
    const Domain *air = canvas->bodies->air;
    const float scale = canvas->detail ? 1 / (float)canvas->detail->factor : 1;
    const float from[3] = {scale * center[0], scale * center[1], scale * center[2]};
    const float to[3] = {scale * on_line[0], scale * on_line[1], scale * on_line[2]};
    Nearby nearby = obstacles_near(air, canvas->bodies->objects, from, to, 0);
    FOR_NEARBY (obstacle, &nearby) {
        if (shape_meets_segment(&obstacle->placed, air->grid.dim, from, to)) {
            return true;
        }
    }
    if (!has_field(air, FIELD_PAINTED_DISTANCE)) {
        return false;
    }
    const int probes = (int)(distance_between(from, to) / WALL_PROBE_SPACING) + 1;
    for (int k = 0; k < probes; k++) {
        const float t = (float)k / (float)probes;
        const float point[3] = {mix(from[0], to[0], t), mix(from[1], to[1], t),
                                mix(from[2], to[2], t)};
        if (painted_distance(air, point) <= 0) {
            return true;
        }
    }
    return false;
}

/* The smoke that it adds is white. */
static void raise_cell(const Canvas *canvas, ptrdiff_t i, const Knot *from, const Knot *to,
                       float fraction, float weight) {
    for (int v = 0; v < TRAIL_VALUES; v++) {
        if (!canvas->values[v]) {
            continue;
        }
        const float before = canvas->values[v][i];
        const float held = weight * mix(from->values[v], to->values[v], fraction);
        const float after = MAX(before, held + (1 - weight) * MIN(before, 0));
        canvas->values[v][i] = after;
        for (int c = 0; c < 3 && trail_field[v] == FIELD_DENSITY && canvas->color[0]; c++) {
            canvas->color[c][i] += after - before;
        }
    }
}

/* The cells of `within` whose centres may be within `reach` of a line. */
static Box cells_round(const float from[3], const float to[3], float reach, int dim, Box within) {
    for (int axis = 0; axis < dim; axis++) {
        const float low = (float)within.low[axis];
        const float high = (float)within.high[axis];
        within.low[axis] = (int)CLAMP(MIN(from[axis], to[axis]) - reach + 0.5f, low, high);
        within.high[axis] = (int)CLAMP(MAX(from[axis], to[axis]) + reach + 0.5f, low, high);
    }
    return within;
}

static void paint_capsule(const Canvas *canvas, const Knot *from, const Knot *to, Box slab,
                          bool is_near_solid) {
    const Grid *grid = &canvas->domain->grid;
    const float *solid_distance = field_array(canvas->domain, FIELD_SOLID_DISTANCE);
    const float reach = MAX(from->radius, to->radius) + EDGE_WIDTH / 2;
    const Box cells = cells_round(from->point, to->point, reach, grid->dim, slab);
    const float along[3] = {to->point[0] - from->point[0], to->point[1] - from->point[1],
                            to->point[2] - from->point[2]};
    const float per_squared_length = 1 / (dot3(along, along) + FLT_EPSILON);
    if (canvas->detail && !box_is_empty(cells)) {
        occupy_cells(canvas->detail, cells, canvas->fields);
    }
    FOR_PLACES (at, cells) {
        const float center[3] = {(float)at[0] + 0.5f, (float)at[1] + 0.5f,
                                 grid->dim == 3 ? (float)at[2] + 0.5f : 0};
        const float out[3] = {center[0] - from->point[0], center[1] - from->point[1],
                              center[2] - from->point[2]};
        const float fraction = CLAMP(dot3(out, along) * per_squared_length, 0, 1);
        const float across[3] = {out[0] - fraction * along[0], out[1] - fraction * along[1],
                                 out[2] - fraction * along[2]};
        const float outer = mix(from->radius, to->radius, fraction) + EDGE_WIDTH / 2;
        const float squared = dot3(across, across);
        if (squared >= outer * outer) {
            continue;
        }
        const ptrdiff_t i = grid_index(grid, at[0] - grid->offset[0], at[1] - grid->offset[1],
                                       at[2] - grid->offset[2]);
        if (solid_distance && solid_distance[i] <= 0) { /* a field may overstate how far it is */
            continue;
        }
        if (is_near_solid) {
            const float on_line[3] = {center[0] - across[0], center[1] - across[1],
                                      center[2] - across[2]};
            if (is_hidden(canvas, center, on_line)) {
                continue;
            }
        }
        const float depth = (outer - sqrtf(squared)) / EDGE_WIDTH;
        raise_cell(canvas, i, from, to, fraction, smoothstep(MIN(depth, 1)));
    }
}

/* Paints a stride, moved by `shift` cells. */
static void paint_stride(const Canvas *canvas, const Stride *stride, const float shift[3],
                         Box slab) {
    const Domain *domain = canvas->domain;
    const Domain *air = canvas->bodies->air;
    const float cells_per_meter = 1 / domain->cell_size;
    float line[2][3];
    for (int end = 0; end < 2; end++) {
        const StrideEnd *at = &stride->ends[end];
        for (int axis = 0; axis < 3; axis++) {
            line[end][axis] =
                (at->position[axis] + at->drift[axis]) * cells_per_meter + shift[axis];
        }
    }
    if (box_is_empty(cells_round(line[0], line[1], canvas->reach, domain->grid.dim, slab))) {
        return;
    }
    const float longest =
        CAPSULE_LENGTH * MAX(full_radius(canvas->strides->def, air), air->cell_size);
    const int capsules =
        (int)(distance_between(stride->ends[0].position, stride->ends[1].position) / longest) + 1;
    /* The stride knows nothing of the solids across a periodic side. */
    const bool is_near_solid = stride->is_near_solid || (has_solids(air) && dot3(shift, shift) > 0);
    Knot from = knot_along(canvas, stride, line, 0);
    for (int k = 1; k <= capsules; k++) {
        const Knot to = knot_along(canvas, stride, line, (float)k / (float)capsules);
        paint_capsule(canvas, &from, &to, slab, is_near_solid);
        from = to;
    }
}

/* A quick test, in metres along one axis, that spares a slab most of the strides. */
static bool passes_between(const Stride *stride, int axis, float low, float high) {
    const float from = stride->ends[0].position[axis] + stride->ends[0].drift[axis];
    const float to = stride->ends[1].position[axis] + stride->ends[1].drift[axis];
    return MAX(from, to) >= low && MIN(from, to) <= high;
}

static void paint_slab(void *context, int task, int worker) {
    (void)worker;
    const Canvas *canvas = context;
    const Grid *grid = &canvas->domain->grid;
    const int last_axis = grid->dim - 1;
    Box slab = grid_window(grid);
    slab.low[last_axis] += task * canvas->slab_cells;
    slab.high[last_axis] = MIN(slab.low[last_axis] + canvas->slab_cells, slab.high[last_axis]);
    Box images = {.high = {1, 1, 1}}; /* what passes a periodic side comes in at the other */
    for (int axis = 0; axis < grid->dim; axis++) {
        images.low[axis] -= grid->periodic[axis];
        images.high[axis] += grid->periodic[axis];
    }
    FOR_PLACES (image, images) {
        const float shift[3] = {(float)(image[0] * grid->cells[0]),
                                (float)(image[1] * grid->cells[1]),
                                (float)(image[2] * grid->cells[2])};
        const float cell_size = canvas->domain->cell_size;
        const float low =
            ((float)slab.low[last_axis] - shift[last_axis] - canvas->reach) * cell_size;
        const float high =
            ((float)slab.high[last_axis] - shift[last_axis] + canvas->reach) * cell_size;
        for (int k = 0; k < canvas->strides->count; k++) {
            const Stride *stride = &canvas->strides->list[k];
            if (passes_between(stride, last_axis, low, high)) {
                paint_stride(canvas, stride, shift, slab);
            }
        }
    }
}

void paint_strides(const Bodies *bodies, const Detail *detail, const Strides *strides,
                   FieldSet fields) {
    const Domain *air = bodies->air;
    const Domain *domain = detail ? &detail->fine : air;
    const int depth = domain->grid.cells[domain->grid.dim - 1];
    Canvas canvas = {.bodies = bodies,
                     .detail = detail,
                     .domain = domain,
                     .strides = strides,
                     .fields = fields,
                     .reach = trail_reach(strides->def, air) / domain->cell_size,
                     /* Whole blocks, so that no two tasks mark the same one as occupied. */
                     .slab_cells = BLOCK_SIDE * (depth / (BLOCK_SIDE * MOST_SLABS) + 1)};
    for (int v = 0; v < TRAIL_VALUES; v++) {
        canvas.values[v] =
            fields & FIELD_BIT(trail_field[v]) ? field_array(domain, trail_field[v]) : NULL;
    }
    for (int c = 0; c < 3 && has_field(air, FIELD_COLOR); c++) {
        canvas.color[c] = field_array(domain, FIELD_COLOR + c);
    }
    team_run(&air->runtime->team, paint_slab, &canvas,
             (depth + canvas.slab_cells - 1) / canvas.slab_cells);
}

/* Gathers a scene's solids, and gives the signed distance to each. */
#include "tools/lib/render/solids_3d.h"
#include "tools/lib/support/shapes.h"
#include "tools/lib/support/vector.h"

#define MIN_THICKNESS 0.1f /* cells; a sheet of no thickness would not show */

/* A lattice's shape is drawn thicker by this share of its spacing, so that thin parts show. */
#define LATTICE_DILATION 0.25f

/* A solid cell that is further than this from every obstacle, in coarse cells, is a painted wall.
 */
#define WALL_CLEARANCE 1.5f
#define SURFACE_REACH 0.6f /* only cells this near to a surface are tried */

#define FAR_OFF 1e12f /* cells; its square is finite */

INLINE Vec3 at_least(Vec3 values, Vec3 limits) {
    return choose(values > limits, values, limits);
}

/* Returns the distance to a box, from how far a point lies beyond its sides across each axis. */
INLINE float box_distance(float x, float y, float z) {
    const float out_x = clamp_from_zero(x, FAR_OFF), out_y = clamp_from_zero(y, FAR_OFF);
    const float out_z = clamp_from_zero(z, FAR_OFF);
    return sqrtf(out_x * out_x + out_y * out_y + out_z * out_z) -
           clamp_from_zero(-MAX(MAX(x, y), z), FAR_OFF);
}

/* Interpolates trilinearly. Beyond the outermost samples, the distance to them is added. */
INLINE float lattice_distance(const DistanceLattice *lattice, Vec3 point) {
    const Vec3 place = point * lattice->per_cell + lattice->last / 2;
    const Vec3 clamped = -at_least(-at_least(place, (Vec3){0}), -lattice->last);
    const float *near = lattice->values;
    ptrdiff_t next[3];
    float t[3], beyond_squared = 0;
    for (int axis = 0; axis < 3; axis++) {
        const int below = (int)clamped[axis];
        const float beyond = (place[axis] - clamped[axis]) / lattice->per_cell[axis];
        beyond_squared += beyond * beyond;
        t[axis] = clamped[axis] - (float)below;
        next[axis] = t[axis] > 0 ? lattice->stride[axis] : 0;
        near += below * lattice->stride[axis];
    }
    const float *far = near + next[2];
    const rgba low = {near[0], near[next[1]], far[0], far[next[1]]};
    const rgba high = {near[next[0]], near[next[0] + next[1]], far[next[0]],
                       far[next[0] + next[1]]};
    const rgba edges = mix_colors(low, high, t[0]);
    const float value =
        mix(mix(edges[0], edges[1], t[1]), mix(edges[2], edges[3], t[1]), t[2]) * lattice->scale;
    const float outside = MAX(value, 0.0f);
    return sqrtf(outside * outside + beyond_squared) + MIN(value, 0.0f);
}

VECTORISED void find_solid_distances(const Solids *solids, const Solid *solid, const TileRays *rays,
                                     const float t[PACKET_RAYS], unsigned mask,
                                     float distance[PACKET_RAYS]) {
    float point[3][PACKET_RAYS], own[3][PACKET_RAYS];
#pragma GCC unroll 3
    for (int axis = 0; axis < 3; axis++) {
        FOR_RAYS (k) {
            point[axis][k] = rays->origin[axis][k] + t[k] * rays->direction[axis][k];
        }
    }
#pragma GCC unroll 3
    for (int axis = 0; axis < 3; axis++) {
        const Vec3 unit = solid->axes[axis];
        const float x = unit[0], y = unit[1], z = unit[2], center = dot(solid->center, unit);
        FOR_RAYS (k) {
            own[axis][k] = point[0][k] * x + point[1][k] * y + point[2][k] * z - center;
        }
    }
    const float half[3] = {solid->half_size[0], solid->half_size[1], solid->half_size[2]};
    const float radius = solid->radius;
    FOR_RAYS (k) {
        distance[k] = box_distance(fabsf(own[0][k]) - half[0], fabsf(own[1][k]) - half[1],
                                   fabsf(own[2][k]) - half[2]) -
                      radius;
    }
    if (solid->kind == FLUE_SHAPE_CYLINDER || solid->kind == FLUE_SHAPE_CONE) {
        const bool is_cone = solid->kind == FLUE_SHAPE_CONE;
        FOR_RAYS (k) {
            const float out = sqrtf(own[0][k] * own[0][k] + own[2][k] * own[2][k]);
            distance[k] = is_cone
                              ? distance_to_cone(out, own[1][k], half[0], 2 * half[1])
                              : box_distance(out - half[0], fabsf(own[1][k]) - half[1], -FAR_OFF);
        }
    }
    if (solid->lattice.values) {
        FOR_BITS (k, ~mask & ((1u << PACKET_RAYS) - 1)) {
            distance[k] = FAR_OFF;
        }
        FOR_BITS (k, mask) {
            const Vec3 place = {own[0][k], own[1][k], own[2][k], 0};
            const float to_shape = lattice_distance(&solid->lattice, place) - radius;
            distance[k] = MAX(distance[k], to_shape);
        }
    }
    if (solid->is_cut_off) {
        const Vec3 center = solids->box_center, size = solids->box_half_size;
        const float middle[3] = {center[0], center[1], center[2]};
        const float reach[3] = {size[0], size[1], size[2]};
        FOR_RAYS (k) {
            const float to_grid = box_distance(fabsf(point[0][k] - middle[0]) - reach[0],
                                               fabsf(point[1][k] - middle[1]) - reach[1],
                                               fabsf(point[2][k] - middle[2]) - reach[2]);
            distance[k] = MAX(distance[k], to_grid);
        }
    }
}

static Vec3 vec3_of_counts(const int32_t counts[3]) {
    return (Vec3){(float)counts[0], (float)counts[1], (float)counts[2], 0};
}

static Solid with_bounds(const Solids *solids, Solid solid) {
    solid.bounding_radius = sqrtf(dot(solid.half_size, solid.half_size)) + solid.radius;
    const Vec3 offset = solid.center - solids->box_center;
    Vec3 reach = at_least(offset, -offset) + solid.radius;
    for (int axis = 0; axis < 3; axis++) {
        reach += at_least(solid.axes[axis], -solid.axes[axis]) * solid.half_size[axis];
    }
    solid.is_cut_off = brightest(reach - solids->box_half_size) > 0;
    return solid;
}

static Solid solid_of_shape(const Frame *frame, const flue_shape *shape) {
    const float per_metre = 1 / frame->gas.cell_size;
    const Rotation rotation = rotation_of(shape->rotation);
    const bool is_round = shape_rounding(shape) > 0;
    Solid solid = {.kind = shape->kind,
                   .radius = is_round ? MAX(shape->radius * per_metre, MIN_THICKNESS) : 0};
    for (int axis = 0; axis < 3; axis++) {
        const double *turned = rotation.axes[axis].v;
        solid.axes[axis] = (Vec3){(float)turned[0], (float)turned[1], (float)turned[2], 0};
        solid.center[axis] = fine_coordinate(frame, axis, shape->center[axis]);
        solid.half_size[axis] =
            MAX(shape_half_size(shape, axis) * per_metre, is_round ? 0 : MIN_THICKNESS / 2);
    }
    if (shape->kind == FLUE_SHAPE_FIELD) {
        const int32_t *counts = shape->sample_counts;
        solid.lattice = (DistanceLattice){
            .values = shape->samples,
            .stride = {1, counts[0], (ptrdiff_t)counts[0] * counts[1]},
            .last = vec3_of_counts(counts) - WHITE,
            .per_cell = vec3_of_counts(counts) / (2 * solid.half_size + UNIT_ALPHA),
            .scale = per_metre};
        solid.radius = LATTICE_DILATION / brightest(solid.lattice.per_cell);
    }
    return solid;
}

/* The window's own distance field is the only record of painted walls. */
static Solid solid_of_window(const Frame *frame) {
    const flue_view *distance = &frame->fields[FLUE_FIELD_DISTANCE];
    const float factor = (float)frame->gas.factor;
    const Vec3 size = vec3_of_counts(frame->info.cells) * factor;
    return (Solid){
        .center = (size - WHITE) / 2,
        .axes = {{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}},
        .half_size = size / 2,
        .lattice = {.values = distance->data,
                    .stride = {1, (ptrdiff_t)distance->stride[1], (ptrdiff_t)distance->stride[2]},
                    .last = vec3_of_counts(frame->info.cells) - WHITE,
                    .per_cell = WHITE / factor,
                    .scale = factor},
        .radius = SOLID_DILATION * factor};
}

/* Returns a mask of the cells, out of PACKET_RAYS from `first` on, that a surface passes through.
 */
INLINE unsigned surface_cells(const float *first, int count) {
    float depth[PACKET_RAYS] = {0};
#pragma omp simd
    for (int k = 0; k < MIN(count, PACKET_RAYS); k++) {
        depth[k] = SURFACE_REACH - fabsf(first[k]);
    }
    return mask_above(depth, 0);
}

/* Whether any of some coarse cells, from (x, y, z) on along x, is far from every obstacle. */
static bool is_far_from_obstacles(const Frame *frame, const Solids *solids, int x, int y, int z,
                                  unsigned mask) {
    const float factor = (float)frame->gas.factor, center = (factor - 1) / 2;
    TileRays points = {0};
    float t[PACKET_RAYS] = {0}, distance[PACKET_RAYS];
    FOR_RAYS (k) {
        points.origin[0][k] = (float)(x + k) * factor + center;
        points.origin[1][k] = (float)y * factor + center;
        points.origin[2][k] = (float)z * factor + center;
    }
    for (int n = 0; n < solids->count && mask; n++) {
        find_solid_distances(solids, &solids->list[n], &points, t, mask, distance);
        mask &= mask_above(distance, WALL_CLEARANCE * factor);
    }
    return mask != 0;
}

VECTORISED static bool has_painted_walls(const Frame *frame, const Solids *solids, Span planes) {
    const float *distance = frame->fields[FLUE_FIELD_DISTANCE].data;
    const int *cells = frame->info.cells;
    for (int z = planes.first; distance && z < planes.end; z++) {
        for (int y = 0; y < cells[1]; y++) {
            for (int x = 0; x < cells[0]; x += PACKET_RAYS) {
                const unsigned mask =
                    surface_cells(distance + cell_index(frame, x, y, z), cells[0] - x);
                if (mask && is_far_from_obstacles(frame, solids, x, y, z, mask)) {
                    return true;
                }
            }
        }
    }
    return false;
}

/* Leaves room in the list for one more. */
static bool gather_obstacles(Frame *frame, Solids *solids) {
    size_t capacity = 1;
    for (flue_id id = 0; (id = next_present_obstacle(frame->sim, id));) {
        capacity++;
    }
    Buffer *buffer = &frame->renderer->buffers[BUFFER_SHAPES];
    CHECK(buffer_reserve(buffer, capacity * sizeof(Solid), frame->problem));
    Solid *list = buffer->data;
    const Vec3 box = vec3_of_counts(frame->gas.box);
    *solids = (Solids){.box_center = (box - WHITE) / 2 - vec3_of_counts(frame->gas.first),
                       .box_half_size = box / 2,
                       .list = list};
    for (flue_id id = 0; (id = next_present_obstacle(frame->sim, id));) {
        flue_shape shape;
        flue_shape_init(&shape);
        flue_get_shape(frame->sim, id, &shape);
        list[solids->count++] = with_bounds(solids, solid_of_shape(frame, &shape));
    }
    return true;
}

bool find_painted_walls(Frame *frame, Span planes, bool *has_any) {
    Solids obstacles;
    CHECK(gather_obstacles(frame, &obstacles));
    *has_any = has_painted_walls(frame, &obstacles, planes);
    return true;
}

bool gather_solids(Frame *frame, Solids *solids) {
    CHECK(gather_obstacles(frame, solids));
    if (has_painted_walls(frame, solids, (Span){.end = frame->info.cells[2]})) {
        Solid *list = frame->renderer->buffers[BUFFER_SHAPES].data;
        list[solids->count++] = with_bounds(solids, solid_of_window(frame));
    }
    return true;
}

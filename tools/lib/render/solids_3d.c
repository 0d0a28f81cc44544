/* Gathers a scene's solids, and gives the signed distance to each. */
#include "tools/lib/render/solids_3d.h"
#include "tools/lib/support/vector.h"

#define MIN_THICKNESS 0.1f /* cells; a sheet of no thickness would not show */

/* A lattice's shape is drawn thicker by this share of its spacing, so that thin parts show. */
#define LATTICE_DILATION 0.25f

/* A solid cell that is further than this from every obstacle, in coarse cells, is a painted wall.
 */
#define WALL_CLEARANCE 1.5f

INLINE Vec3 at_least(Vec3 values, Vec3 limits) {
    return choose(values > limits, values, limits);
}

INLINE float box_distance(Vec3 point, Vec3 half_size) {
    const Vec3 beyond = at_least(point, -point) - half_size;
    const Vec3 outside = at_least(beyond, (Vec3){0});
    return sqrtf(dot(outside, outside)) + MIN(brightest(beyond), 0.0f);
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

float distance_from_solid(const Solids *solids, const Solid *solid, Vec3 point) {
    const Vec3 offset = point - solid->center;
    const Vec3 own = {dot(offset, solid->axes[0]), dot(offset, solid->axes[1]),
                      dot(offset, solid->axes[2]), 0};
    float distance = box_distance(own, solid->half_size);
    if (solid->lattice.values) {
        const float to_shape = lattice_distance(&solid->lattice, own);
        distance = MAX(distance, to_shape);
    }
    const float to_grid = box_distance(point - solids->box_center, solids->box_half_size);
    return MAX(distance - solid->radius, to_grid);
}

/* By central differences. On a lattice they span a sample and a half, which hides its facets. */
Vec3 normal_of_solid(const Solids *solids, const Solid *solid, Vec3 point) {
    const float reach = solid->lattice.values ? 0.75f / dimmest(solid->lattice.per_cell) : 0.05f;
    Vec3 gradient = {0};
    for (int axis = 0; axis < 3; axis++) {
        const Vec3 step = solid->axes[axis] * reach;
        gradient += solid->axes[axis] * (distance_from_solid(solids, solid, point + step) -
                                         distance_from_solid(solids, solid, point - step));
    }
    return normalize(gradient);
}

static Vec3 vec3_of_counts(const int32_t counts[3]) {
    return (Vec3){(float)counts[0], (float)counts[1], (float)counts[2], 0};
}

static Solid with_bounds(Solid solid) {
    solid.bounding_radius = sqrtf(dot(solid.half_size, solid.half_size)) + solid.radius;
    return solid;
}

static Solid solid_of_shape(const Frame *frame, const flue_shape *shape) {
    const float per_metre = 1 / frame->gas.cell_size;
    const Rotation rotation = rotation_of(shape->rotation);
    const bool is_round = shape->kind == FLUE_SHAPE_SPHERE || shape->kind == FLUE_SHAPE_CAPSULE;
    Solid solid = {.radius = is_round ? MAX(shape->radius * per_metre, MIN_THICKNESS) : 0};
    for (int axis = 0; axis < 3; axis++) {
        const double *turned = rotation.axes[axis].v;
        solid.axes[axis] = (Vec3){(float)turned[0], (float)turned[1], (float)turned[2], 0};
        solid.center[axis] = fine_coordinate(frame, axis, shape->center[axis]);
        solid.half_size[axis] =
            is_round ? 0 : MAX(shape->extent[axis] * per_metre, MIN_THICKNESS) / 2;
    }
    if (shape->kind == FLUE_SHAPE_CAPSULE) {
        solid.half_size[1] = shape->length * per_metre / 2;
    } else if (shape->kind == FLUE_SHAPE_FIELD) {
        const int32_t *counts = shape->sample_counts;
        solid.lattice = (DistanceLattice){
            .values = shape->samples,
            .stride = {1, counts[0], (ptrdiff_t)counts[0] * counts[1]},
            .last = vec3_of_counts(counts) - WHITE,
            .per_cell = vec3_of_counts(counts) / (2 * solid.half_size + UNIT_ALPHA),
            .scale = per_metre};
        solid.radius = LATTICE_DILATION / brightest(solid.lattice.per_cell);
    }
    return with_bounds(solid);
}

/* The window's own distance field is the only record of painted walls. */
static Solid solid_of_window(const Frame *frame) {
    const flue_view *distance = &frame->fields[FLUE_FIELD_DISTANCE];
    const float factor = (float)frame->gas.factor;
    const Vec3 size = vec3_of_counts(frame->gas.cells);
    return with_bounds((Solid){.center = (size - WHITE) / 2,
                               .axes = {{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}},
                               .half_size = size / 2,
                               .lattice = {.values = distance->data,
                                           .stride = {1, distance->stride[1], distance->stride[2]},
                                           .last = vec3_of_counts(frame->info.cells) - WHITE,
                                           .per_cell = WHITE / factor,
                                           .scale = factor},
                               .radius = SOLID_DILATION * factor});
}

/* Tries the obstacle that was near the last cell first. */
static bool is_near_obstacle(const Solids *solids, Vec3 point, float clearance, int *last) {
    for (int k = 0; k < solids->count; k++) {
        const int index = (*last + k) % solids->count;
        if (distance_from_solid(solids, &solids->list[index], point) < clearance) {
            *last = index;
            return true;
        }
    }
    return false;
}

INLINE bool has_solid_cell(const float *distances, int count) {
    int found = 0;
#pragma omp simd reduction(| : found)
    for (int x = 0; x < count; x++) {
        found |= distances[x] < SOLID_DILATION;
    }
    return found;
}

VECTORISED static bool has_painted_walls(const Frame *frame, const Solids *solids) {
    const float *distance = frame->fields[FLUE_FIELD_DISTANCE].data;
    const int *cells = frame->info.cells;
    const float factor = (float)frame->gas.factor;
    int last = 0;
    for (int z = 0; distance && z < cells[2]; z++) {
        for (int y = 0; y < cells[1]; y++) {
            const float *row = distance + cell_index(frame, 0, y, z);
            const int width = has_solid_cell(row, cells[0]) ? cells[0] : 0;
            for (int x = 0; x < width; x++) {
                /* Deep inside a solid there is nothing to see. */
                if (fabsf(row[x]) > SOLID_DILATION) {
                    continue;
                }
                const Vec3 cell = {(float)x, (float)y, (float)z, 0};
                const Vec3 point = cell * factor + WHITE * ((factor - 1) / 2);
                if (!is_near_obstacle(solids, point, WALL_CLEARANCE * factor, &last)) {
                    return true;
                }
            }
        }
    }
    return false;
}

bool gather_solids(Frame *frame, Solids *solids) {
    size_t capacity = 1;
    for (flue_id id = 0; (id = flue_next_id(frame->sim, FLUE_KIND_OBSTACLE, id));) {
        capacity++;
    }
    Buffer *buffer = &frame->renderer->buffers[BUFFER_SHAPES];
    CHECK(buffer_reserve(buffer, capacity * sizeof(Solid), frame->problem));
    Solid *list = buffer->data;
    const Vec3 box = vec3_of_counts(frame->gas.box);
    *solids = (Solids){.box_center = (box - WHITE) / 2 - vec3_of_counts(frame->gas.first),
                       .box_half_size = box / 2,
                       .list = list};
    for (flue_id id = 0; (id = flue_next_id(frame->sim, FLUE_KIND_OBSTACLE, id));) {
        flue_shape shape;
        flue_shape_init(&shape);
        flue_get_shape(frame->sim, id, &shape);
        list[solids->count++] = solid_of_shape(frame, &shape);
    }
    if (has_painted_walls(frame, solids)) {
        list[solids->count++] = solid_of_window(frame);
    }
    return true;
}

#include "engine/bodies/spawning.h"

#include "engine/bodies/lattice.h"
#include "engine/objects/shapes.h"

#include <math.h>

/* Rejection sampling drops a particle after this many misses, so that an empty shape cannot hang a
 * step. A shape that fills a fortieth of its box loses fewer than one particle in a hundred. */
enum { MAX_ATTEMPTS = 200 };

/* Cells. A point this near the source counts as inside, so a box of no thickness still spawns. */
#define SURFACE_TOLERANCE 1e-3f

/* An ember starts up to this fraction cooler than the body's temperature, so that those of one
 * frame do not all die together. */
#define TEMPERATURE_SPREAD 0.25f

/* A fire whose flame field sums to no more than this is out, and spawns nothing. */
#define MIN_TOTAL_FLAME 1e-3

#define MAX_PER_FRAME 1e9 /* more than any capacity, and still fits an int */

/* SplitMix64. Its top 24 bits give a float in [0, 1). */
static float random_uniform(uint64_t *random) {
    *random += 0x9e3779b97f4a7c15u;
    return (float)(mix_bits(*random) >> 40) / (1 << 24);
}

/* A triangular distribution on [-1, 1). */
static float random_triangular(uint64_t *random) {
    const float first = random_uniform(random);
    return first + random_uniform(random) - 1;
}

/* Counts a new particle, and returns the state of a generator of its own. */
static uint64_t seed_next_particle(Body *body) {
    const uint64_t number = body->spawn_count++;
    return mix_bits(number ^ (uint64_t)body->def.seed << 33) + body->id;
}

/* Adds a particle at a point that is given in cells, unless it is outside or in a solid. */
static void add_particle(Body *body, const Domain *air, const float point[3], uint64_t *random) {
    const flue_body *def = &body->def;
    const int dim = air->grid.dim;
    float position[3] = {0};
    float velocity[3] = {0};
    bool is_inside = true;
    for (int axis = 0; axis < dim; axis++) {
        position[axis] = point[axis] * air->cell_size;
        velocity[axis] = def->velocity[axis] + 2 * def->spread * random_triangular(random);
        is_inside &= point[axis] >= 0 && point[axis] <= (float)air->lattice.cells[axis];
    }
    const float *solid_distance = field_array(air, FIELD_SOLID_DISTANCE);
    if (is_inside && (!solid_distance || solid_distance[cell_index_at(air, position)] > 0)) {
        const int k = body->count++;
        body_set_point(body, dim, k, position, velocity);
        body_array(body, POINT_AGE)[k] = 0;
        body_array(body, POINT_TEMPERATURE)[k] =
            def->temperature * (1 - TEMPERATURE_SPREAD * random_uniform(random));
    }
}

/* Samples the source uniformly, by rejection from its bounding box. */
static void spawn_in_source(Body *body, const Domain *air, double time, int count) {
    const int dim = air->grid.dim;
    const Pose pose = pose_make(body->source.center, body->source.rotation);
    const Shape shape = place_shape(&body->source, &pose, time, dim, air->cell_size);
    for (int n = 0; n < count; n++) {
        uint64_t random = seed_next_particle(body);
        for (int attempt = 0; attempt < MAX_ATTEMPTS; attempt++) {
            float local[3] = {0};
            float point[3];
            for (int axis = 0; axis < dim; axis++) {
                local[axis] = (2 * random_uniform(&random) - 1) * (shape.half[axis] + shape.radius);
            }
            shape_from_local(&shape, local, point);
            if (shape_distance(&shape, dim, point) <= SURFACE_TOLERANCE) {
                add_particle(body, air, point, &random);
                break;
            }
        }
    }
}

/* A place in the running sum of the flame field, at the start of a row. */
typedef struct RowCursor {
    int y, z;
    double sum_before; /* of the earlier rows */
} RowCursor;

/* Moves the cursor on to the row in which the running sum reaches `target`, and returns the x at
 * which it does. It reads the row sums that sum_field left. */
static int seek_flame(const Domain *air, RowCursor *row, double target) {
    const Grid *grid = &air->grid;
    while (row->y + 1 < grid->cells[1] || row->z + 1 < grid->cells[2]) {
        const double sum = row->sum_before + (double)air->row_sums[grid_row(grid, row->y, row->z)];
        if (!(sum < target)) {
            break;
        }
        row->sum_before = sum;
        row->y++;
        if (row->y == grid->cells[1]) {
            row->y = 0;
            row->z++;
        }
    }
    const float *flame = field_array(air, FIELD_FLAME) + grid_index(grid, 0, row->y, row->z);
    double remaining = target - row->sum_before;
    int x = 0;
    while (x + 1 < grid->cells[0] && remaining > (double)flame[x]) {
        remaining -= (double)flame[x];
        x++;
    }
    return x;
}

/* Picks cells in proportion to their burning rate, by stratified sampling: the running sum of the
 * flame field is cut into `count` equal parts, and each gives one particle. */
static void spawn_in_flames(Body *body, const Domain *air, int count) {
    const Grid *grid = &air->grid;
    const double total = sum_field(air, FIELD_FLAME);
    if (!(total > MIN_TOTAL_FLAME)) {
        return;
    }
    RowCursor row = {0};
    for (int n = 0; n < count; n++) {
        uint64_t random = seed_next_particle(body);
        const int x = seek_flame(air, &row, (n + (double)random_uniform(&random)) / count * total);
        float point[3] = {(float)(x + grid->offset[0]), (float)(row.y + grid->offset[1]),
                          (float)(row.z + grid->offset[2])};
        for (int axis = 0; axis < grid->dim; axis++) {
            // NOLINTNEXTLINE(clang-analyzer-core.*): it cannot see that dim is 2 or 3
            point[axis] += random_uniform(&random);
        }
        add_particle(body, air, point, &random);
    }
}

uint32_t spawn_particles(Body *body, const Domain *air, double time, int count) {
    const int room = body->def.capacity - body->count;
    const int allowed = MIN(count, room);
    if (body->has_source) {
        spawn_in_source(body, air, time, allowed);
    } else if (allowed > 0 && has_field(air, FIELD_FLAME)) {
        spawn_in_flames(body, air, allowed);
    }
    return count > room ? FLUE_WARN_PARTICLE_CAP : 0;
}

uint32_t spawn_at_rate(Body *body, const Domain *air, double time, float frame_dt) {
    const double due = body->spawn_remainder + (double)body->def.rate * (double)frame_dt;
    body->spawn_remainder = due - floor(due);
    return spawn_particles(body, air, time, (int)MIN(due, MAX_PER_FRAME));
}

/* New particles. Their random numbers are hashed from the seed and the number born so far. */
#include "engine/bodies/motion.h"

enum { MOST_TRIES = 200 }; /* to hit a shape from within its box */

/* In [0, 1). */
static float next_random(uint64_t *state) {
    *state += 0x9e3779b97f4a7c15u;
    return (float)(mix_bits(*state) >> 40) / (1 << 24);
}

static uint64_t random_state(Body *body) {
    return mix_bits(body->now.born++ ^ (uint64_t)body->def.seed << 33) + body->id;
}

static void add_particle(const Bodies *bodies, Body *body, const float cells[3], uint64_t *random) {
    const int dim = bodies->air->grid.dim, k = body->now.count;
    float position[3] = {0}, velocity[3] = {0};
    bool is_inside = true;
    for (int axis = 0; axis < dim; axis++) {
        const float first = next_random(random), bell = first + next_random(random) - 1;
        position[axis] = cells[axis] * bodies->air->cell_size;
        velocity[axis] = body->def.velocity[axis] + 2 * body->def.spread * bell;
        is_inside &= cells[axis] >= 0 && cells[axis] <= (float)bodies->air->lattice.cells[axis];
    }
    if (is_inside &&
        (!has_solids(bodies->air) ||
         field_array(bodies->air, FIELD_SOLID_DISTANCE)[cell_at(bodies->air, position)] > 0)) {
        point_put(body, dim, k, position, velocity);
        body_array(body, AGE)[k] = 0;
        body_array(body, HEAT)[k] = body->def.temperature * (1 - 0.25f * next_random(random));
        body->now.count++;
    }
}

static void born_in_shape(const Bodies *bodies, Body *body, int count) {
    const int dim = bodies->air->grid.dim;
    const Pose pose = pose_make(body->source.center, body->source.rotation);
    const Shape shape =
        place_shape(&body->source, &pose, bodies->time, dim, bodies->air->cell_size);
    for (int n = 0; n < count; n++) {
        uint64_t random = random_state(body);
        for (int tries = 0; tries < MOST_TRIES; tries++) {
            float local[3] = {0}, point[3];
            for (int axis = 0; axis < dim; axis++) {
                local[axis] = (2 * next_random(&random) - 1) * (shape.half[axis] + shape.radius);
            }
            shape_from_local(&shape, local, point);
            if (shape_distance(&shape, dim, point) <= 1e-3f) {
                add_particle(bodies, body, point, &random);
                break;
            }
        }
    }
}

/* Lays all burning end to end, and takes one place at random from each of `count` equal parts. */
static void born_in_flames(Bodies *bodies, Body *body, int count) {
    const Grid *grid = &bodies->air->grid;
    const double total = sum_field(bodies->air, FIELD_FLAME);
    const float *row_sums = bodies->air->row_sums;
    double passed = 0;
    for (int n = 0, row = 0; n < count && total > 1e-3; n++) {
        uint64_t random = random_state(body);
        const double place = (n + (double)next_random(&random)) / count * total;
        int x = 0, y = row % grid->cells[1], z = row / grid->cells[1];
        while (row + 1 < grid->cells[1] * grid->cells[2] &&
               passed + (double)row_sums[grid_row(grid, y, z)] < place) {
            passed += (double)row_sums[grid_row(grid, y, z)];
            row++;
            y = row % grid->cells[1], z = row / grid->cells[1];
        }
        const float *flame = field_array(bodies->air, FIELD_FLAME) + grid_index(grid, 0, y, z);
        for (double left = place - passed; x + 1 < grid->cells[0] && left > (double)flame[x]; x++) {
            left -= (double)flame[x];
        }
        float point[3] = {(float)(x + grid->offset[0]), (float)(y + grid->offset[1]),
                          (float)(z + grid->offset[2])};
        for (int axis = 0; axis < grid->dim; axis++) {
            // NOLINTNEXTLINE(clang-analyzer-core.*): it cannot see that dim is 2 or 3
            point[axis] += next_random(&random);
        }
        add_particle(bodies, body, point, &random);
    }
}

void give_birth(Bodies *bodies, Body *body, int count) {
    if (count > body->def.capacity - body->now.count) {
        count = body->def.capacity - body->now.count;
        bodies->warnings |= FLUE_WARN_PARTICLE_CAP;
    }
    if (body->has_source) {
        born_in_shape(bodies, body, count);
    } else if (count > 0 && field_array(bodies->air, FIELD_FLAME)) {
        born_in_flames(bodies, body, count);
    }
}

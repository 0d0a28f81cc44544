#include "engine/bodies/spawning.h"

#include "engine/bodies/lattice.h"
#include "engine/objects/clearance.h"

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

#define MAX_PER_STEP 1e9 /* more than any capacity, and still fits an int */

/* Particles that are born at even intervals during a step. */
typedef struct Births {
    const Domain *air;
    const Objects *objects;
    BodyStep step;
    int count;
    double first_age, interval; /* s */
} Births;

/* At the end of the step. */
static float age_of(const Births *births, int n) {
    return (float)CLAMP(births->first_age - n * births->interval, 0, (double)births->step.dt);
}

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
static void add_particle(Body *body, const Births *births, const float point[3], float age,
                         uint64_t *random) {
    const Domain *air = births->air;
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
    if (is_inside && !is_inside_solid(air, births->objects, point)) {
        const int k = body->count++;
        body_set_point(body, dim, k, position, velocity);
        body_array(body, POINT_AGE)[k] = age;
        body_array(body, POINT_TEMPERATURE)[k] =
            def->temperature * (1 - TEMPERATURE_SPREAD * random_uniform(random));
    }
}

/* The source as it was `age` seconds before the step's end. */
static Shape source_at(const Body *body, const Births *births, float age) {
    const BodyStep *step = &births->step;
    Pose pose = pose_make(body->source.center, body->source.rotation);
    if (body->source_moves) {
        const double fraction = 1 - (double)((step->frame_left + age) / step->frame);
        pose = pose_between(&body->source_start, &pose, fraction);
    }
    const Deformation *deformation = &body->source_deformation;
    const double part = step->dt > 0 ? 1 - (double)(age / step->dt) : 1;
    return place_deformed(deformation, &body->source, fraction_within(deformation, part), &pose,
                          step->end - (double)age, births->air->grid.dim, births->air->cell_size);
}

/* Samples the source uniformly, by rejection from its bounding box. */
static void spawn_in_source(Body *body, const Births *births) {
    const int dim = births->air->grid.dim;
    const bool moves = body->source_moves || is_deformed(&body->source_deformation) ||
                       dot3(body->source.spin, body->source.spin) > 0;
    Shape shape = source_at(body, births, 0);
    for (int n = 0; n < births->count; n++) {
        const float age = age_of(births, n);
        if (moves) {
            shape = source_at(body, births, age);
        }
        uint64_t random = seed_next_particle(body);
        for (int attempt = 0; attempt < MAX_ATTEMPTS; attempt++) {
            float local[3] = {0};
            float point[3];
            for (int axis = 0; axis < dim; axis++) {
                local[axis] = (2 * random_uniform(&random) - 1) * (shape.half[axis] + shape.radius);
            }
            shape_from_local(&shape, local, point);
            if (shape_distance(&shape, dim, point) <= SURFACE_TOLERANCE) {
                add_particle(body, births, point, age, &random);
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
 * flame field is cut into `count` equal parts, and each gives one particle. The parts are in
 * order of place, so the times of birth are random. */
static void spawn_in_flames(Body *body, const Births *births) {
    const Domain *air = births->air;
    const int count = births->count;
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
        const float age = births->step.dt * random_uniform(&random);
        add_particle(body, births, point, age, &random);
    }
}

static void spawn(Body *body, const Births *births) {
    if (births->count == 0) {
        return;
    }
    if (body->has_source) {
        spawn_in_source(body, births);
    } else if (has_field(births->air, FIELD_FLAME)) {
        spawn_in_flames(body, births);
    }
}

void spawn_burst(Body *body, const Domain *air, const Objects *objects, double time) {
    spawn(body,
          &(Births){.air = air, .objects = objects, .step.end = time, .count = body->def.burst});
}

uint32_t spawn_at_rate(Body *body, const Domain *air, const Objects *objects,
                       const BodyStep *step) {
    const double rate = (double)body->def.rate;
    const double due = body->spawn_remainder + rate * (double)step->dt;
    body->spawn_remainder = due - floor(due);
    /* The last is born spawn_remainder / rate before the end. Those that would have died by then
     * are left out, so that they take no room. */
    const double alive = floor((double)body->def.lifetime * rate - body->spawn_remainder) + 1;
    const double number = body->has_source ? CLAMP(alive, 0, floor(due)) : floor(due);
    const int wanted = (int)MIN(number, MAX_PER_STEP);
    Births births = {.air = air,
                     .objects = objects,
                     .step = *step,
                     .count = MIN(wanted, body->def.capacity - body->count)};
    if (births.count > 0 && rate > 0) { /* those that fit are spread evenly */
        births.first_age = (body->spawn_remainder + number - 1) / rate;
        births.interval = number / births.count / rate;
    }
    spawn(body, &births);
    return births.count < wanted ? FLUE_WARN_PARTICLE_CAP : 0;
}

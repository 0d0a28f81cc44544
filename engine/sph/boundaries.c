/* Walls. Each is taken as flat, and adds the density of the particle's mirror image in it. That is
 * a function of the distance alone, like the density maps of Koschier and Bender (2017), so a wall
 * needs no particles of its own, and its pressure is that of the particle. */
#include "engine/sph/boundaries.h"

#include "engine/core/numbers.h"
#include "engine/objects/clearance.h"
#include "engine/objects/nearby.h"

/* A particle rests half a spacing from a wall. There the wall adds the density of the missing half
 * of the lattice, and is steep enough to balance the other half. */
#define RESTING_DISTANCE 0.5f
#define RESTING_DENSITY(dim) ((dim) == 2 ? 0.15938461f : 0.14968459f)
#define RESTING_STEEPNESS(dim) ((dim) == 2 ? 1.01309945f : 1.02004167f)

#define SAMPLED_NORMAL_STEP 0.25f /* cells; a sampled distance has no finer detail */

enum { MOST_WALLS = 4 }; /* that one particle feels: the nearest */

typedef struct Wall {
    uint32_t key;   /* a side's number, or 6 for the painted walls, or 6 plus an obstacle's id */
    float distance; /* spacings */
    float normal[3];
    float velocity[3]; /* m/s */
    bool has_no_slip;  /* for a viscous liquid, as every solid has */
} Wall;

/* One particle and what is round it. */
typedef struct Surroundings {
    const SphStep *step;
    int particle;
    float point[3]; /* cells */
    Wall walls[MOST_WALLS + 1];
    int wall_count;
    int32_t *neighbors;
    int neighbor_count;
} Surroundings;

static bool is_nearer(const Wall *a, const Wall *b) {
    return a->distance < b->distance || (a->distance == b->distance && a->key < b->key);
}

static void insert_wall(Surroundings *near, const Wall *wall) {
    int place = near->wall_count;
    for (; place > 0 && is_nearer(wall, &near->walls[place - 1]); place--) {
        near->walls[place] = near->walls[place - 1];
    }
    near->walls[place] = *wall;
    near->wall_count = MIN(near->wall_count + 1, MOST_WALLS);
}

static void find_sides(Surroundings *near) {
    const Domain *domain = near->step->liquids->domain;
    for (int side = 0; side < 2 * MIN(domain->grid.dim, 3); side++) {
        const int axis = side / 2;
        const bool is_upper = side % 2 == 1;
        const float along = near->point[axis];
        const float distance =
            PARTICLES_PER_AXIS * (is_upper ? (float)domain->grid.cells[axis] - along : along);
        const int32_t kind = domain->boundary.kind[side];
        if (distance < 1 && side_is_wall(kind)) {
            Wall wall = {.key = (uint32_t)side,
                         .distance = distance,
                         .velocity = EACH_AXIS_OF(domain->lattice.side_velocity[side]),
                         .has_no_slip = kind == FLUE_BOUNDARY_WALL};
            wall.normal[axis] = is_upper ? -1 : 1;
            wall.velocity[axis] = 0;
            insert_wall(near, &wall);
        }
    }
}

/* ---- Solids --------------------------------------------------------------------------------- */

/* Where a particle lies against an obstacle, in cells. Until the first step has moved the
 * particles, the obstacle is a substep ahead of them, so the particle is carried along with it. */
static void place_beside(const SphStep *step, const Object *obstacle, int particle,
                         float point[3]) {
    particle_in_cells(step->liquids, particle, point);
    if (obstacle && obstacle->moved && step->solids_dt > 0) {
        object_carry_forwards(step->liquids->objects, obstacle, point, point);
    }
}

/* Drops the neighbours beyond a thin obstacle. Only one that lies behind the tangent plane can be.
 * Both particles of a pair test the same segment, so that they agree. */
static void drop_hidden_neighbors(Surroundings *near, const Object *obstacle, const Wall *wall,
                                  const float point[3]) {
    const int dim = liquids_dim(near->step->liquids);
    int kept = 0;
    for (int k = 0; k < near->neighbor_count; k++) {
        const int32_t neighbor = near->neighbors[k];
        float other[3];
        place_beside(near->step, obstacle, neighbor, other);
        const float way[3] = {other[0] - point[0], other[1] - point[1], other[2] - point[2]};
        const bool is_first = near->particle < neighbor;
        if (wall->distance + PARTICLES_PER_AXIS * dot3(way, wall->normal) > 0 ||
            !shape_meets_segment(&obstacle->placed, dim, is_first ? point : other,
                                 is_first ? other : point)) {
            near->neighbors[kept++] = neighbor;
        }
    }
    near->neighbor_count = kept;
}

/* `obstacle` is NULL for the painted walls, which are too thick to have neighbours across them. */
static void meet_solid(Surroundings *near, const Object *obstacle) {
    const Liquids *liquids = near->step->liquids;
    const int dim = liquids_dim(liquids);
    const bool is_exact = obstacle && !obstacle->placed.samples;
    Wall wall = {.key = 6 + (obstacle ? obstacle->id : 0), .has_no_slip = true};
    float point[3];
    place_beside(near->step, obstacle, near->particle, point);
    wall.distance =
        PARTICLES_PER_AXIS *
        (is_exact ? shape_distance_and_normal(&obstacle->placed, dim, point, wall.normal)
                  : solid_distance(liquids->domain, obstacle, point));
    if (wall.distance >= SPH_SUPPORT) {
        return;
    }
    if (!is_exact) {
        solid_normal(liquids->domain, obstacle, point, SAMPLED_NORMAL_STEP, wall.normal);
    }
    if (obstacle) {
        drop_hidden_neighbors(near, obstacle, &wall, point);
        for (int axis = 0; axis < dim && obstacle->moved; axis++) {
            wall.velocity[axis] = object_velocity(liquids->objects, obstacle, point, axis);
        }
    }
    insert_wall(near, &wall);
}

static void find_solids(Surroundings *near) {
    const Liquids *liquids = near->step->liquids;
    if (has_field(liquids->domain, FIELD_PAINTED_DISTANCE)) {
        meet_solid(near, NULL);
    }
    Nearby nearby = obstacles_near(liquids->domain, liquids->objects, near->point, near->point, 1);
    FOR_NEARBY (obstacle, &nearby) {
        meet_solid(near, obstacle);
    }
}

/* ---- What they add -------------------------------------------------------------------------- */

/* The stress of a shear from the wall to a resting particle, fading as its steepness does. */
static void add_drag(const Surroundings *near, const Wall *wall, float steepness) {
    const SphStep *step = near->step;
    const WallTerms *terms = &step->sph->walls;
    const float drag = MIN(steepness, 2) / RESTING_DISTANCE;
    terms->drag[near->particle] += drag;
    for (int axis = 0; axis < MIN(liquids_dim(step->liquids), 3); axis++) {
        terms->drag_pull[axis][near->particle] +=
            drag * wall->velocity[axis] * (step->dt / step->spacing);
    }
}

/* A wall's density is a cubic, as the smoothing kernel is. Where walls meet, each counts only the
 * space that the others leave open, so the lattice is at rest in a corner too. */
static void add_walls(const Surroundings *near) {
    const SphStep *step = near->step;
    const WallTerms *terms = &step->sph->walls;
    const int dim = liquids_dim(step->liquids), particle = near->particle;
    const float resting = RESTING_DENSITY(dim), fade = 3 * resting / RESTING_STEEPNESS(dim);
    float open = 1, gradient[3] = {0}, approach = 0;
    for (const Wall *wall = near->walls; wall < near->walls + near->wall_count; wall++) {
        const float depth = MAX(1 + (RESTING_DISTANCE - MAX(wall->distance, 0)) / fade, 0);
        const float density = resting * depth * depth * depth;
        const float steepness = RESTING_STEEPNESS(dim) * depth * depth;
        const float left_open = 1 - MIN(density, resting);
        for (int axis = 0; axis < 3; axis++) {
            gradient[axis] = left_open * gradient[axis] - open * steepness * wall->normal[axis];
        }
        approach = left_open * approach + open * steepness * dot3(wall->normal, wall->velocity);
        terms->density[particle] += open * density;
        open *= left_open;
        if (wall->has_no_slip && step->features.has_viscosity) {
            add_drag(near, wall, steepness);
        }
    }
    terms->distance[particle] = near->wall_count > 0 ? MAX(near->walls[0].distance, 0) : 0;
    terms->approach[particle] = step->is_settling ? 0 : approach * (step->dt / step->spacing);
    for (int axis = 0; axis < MIN(dim, 3); axis++) {
        terms->gradient[axis][particle] = gradient[axis];
    }
}

int meet_walls(const void *context, int particle, int32_t *neighbors, int count) {
    Surroundings near; /* it is too large to zero for each particle */
    near.step = context;
    near.particle = particle;
    near.wall_count = 0;
    near.neighbors = neighbors;
    near.neighbor_count = count;
    particle_in_cells(near.step->liquids, particle, near.point);
    find_sides(&near);
    if (has_solids(near.step->liquids->domain)) {
        find_solids(&near);
    }
    add_walls(&near);
    return near.neighbor_count;
}

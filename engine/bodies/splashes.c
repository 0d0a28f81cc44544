/* Neighbouring points push the same particles. So each task takes some rows of cells, and goes
 * through all points in their order. */
#include "engine/bodies/splashes.h"

#include "engine/bodies/immersion.h"
#include "engine/bodies/lattice.h"
#include "engine/bodies/surroundings.h"
#include "engine/liquid/bins.h"

#include <math.h>

/* Cells. A smaller point pushes the particles within this radius, so that it always finds some. */
#define MIN_PUSH_RADIUS 0.75f

/* Cells. A smaller point makes no splash that the grid can show. */
#define MIN_SPLASH_RADIUS 0.5f

/* In a substep, a point may go this many radii through a liquid, or a cell if that is more. */
#define RADII_PER_STEP 0.5f

/* In a substep, a particle loses no more than this times its speed towards a ball's centre. With
 * less a long step loses the ball's momentum, and with more it splashes higher than short steps do.
 */
#define MOST_RADIAL_PUSH 1.1f

/* The surface lifts a ball and gets no reaction, since the ball displaces nothing. Waves at the
 * ball's own period could grow on that. So a ball calms the surface inside it, at this times
 * sqrt(gravity / radius). A narrow tank then settles in about ten seconds. */
#define CALMING 1.5f

/* Each task looks at every point, so there are few. */
enum { TASKS_PER_THREAD = 2 };

typedef struct Splashes {
    const Bodies *bodies;
    Liquids *liquids;
    float dt; /* s */
    Box cells;
    int tasks;
} Splashes;

typedef struct Push {
    Shape ball;        /* that it pushes, in cells */
    float velocity[3]; /* m/s */
    float heave;       /* m/s: the vertical velocity that it calms the liquid towards */
    LiquidDrag drag;
    bool is_small;
    float seconds; /* the substep, times the fraction of that ball that is the point's own */
    float wave_speed_squared; /* m^2/s^2: gravity times its radius */
    float layer;              /* cells under a surface in which it calms the liquid */
    float calming;            /* the rate of that at the surface, times `seconds` */
} Push;

/* The fraction that a particle keeps of its speed relative to the heave. A ball that is much faster
 * than its own waves does not calm them, and so keeps its splash. */
static float calming_factor(const Liquids *liquids, const Push *push, int liquid, ptrdiff_t cell,
                            float speed) {
    const int field = liquids->count > 1 ? FIELD_LEVEL_SET + liquid : FIELD_LIQUID_DISTANCE;
    const float nearness = CLAMP(1 + field_array(liquids->domain, field)[cell] / push->layer, 0, 1);
    const float waves = push->wave_speed_squared;
    return waves > 0 ? 1 / (1 + push->calming * nearness * (waves / (waves + speed * speed))) : 1;
}

/* The push along the radius throws the liquid aside, as a solid would. Viscous drag, and all of a
 * small ball's, is straight. */
static void push_particle(Liquids *liquids, const Push *push, int particle, ptrdiff_t row) {
    float *const *array = liquids->particles.array;
    const int dim = liquids_dim(liquids);
    float point[3];
    particle_in_cells(liquids, particle, point);
    const float distance = distance_between(point, push->ball.center);
    const float coverage = MIN(0.5f + (push->ball.radius - distance) * PARTICLES_PER_AXIS, 1);
    if (!(coverage > 0)) {
        return;
    }
    float slip[3] = {0}, outwards[3] = {0};
    for (int axis = 0; axis < MIN(dim, 3); axis++) {
        slip[axis] = push->velocity[axis] - array[PARTICLE_VELOCITY + axis][particle];
        outwards[axis] = distance > 0 ? (point[axis] - push->ball.center[axis]) / distance : 0;
    }
    const int liquid = array[PARTICLE_LIQUID] ? (int)array[PARTICLE_LIQUID][particle] : 0;
    const float speed = sqrtf(dot3(slip, slip));
    const float radial_speed = push->is_small ? 0 : speed;
    const float viscosity = liquids->material[liquid].viscosity;
    const float straight =
        MIN(drag_rate(push->drag, speed - radial_speed, viscosity) * push->seconds, 1);
    const float radial =
        MIN(radial_gain(dim) * drag_rate(push->drag, radial_speed, 0) * push->seconds,
            MOST_RADIAL_PUSH * (1 - straight));
    const float approach = MAX(dot3(slip, outwards), 0);
    for (int axis = 0; axis < MIN(dim, 3); axis++) {
        array[PARTICLE_VELOCITY + axis][particle] +=
            coverage * (straight * slip[axis] + radial * approach * outwards[axis]);
    }
    float *upwards = &array[PARTICLE_VELOCITY + 1][particle];
    *upwards = push->heave + (*upwards - push->heave) *
                                 calming_factor(liquids, push, liquid, row + (int)point[0], speed);
}

static void push_cells(Liquids *liquids, const Push *push, Box cells) {
    const int32_t *start = liquids->bins.start;
    for (int z = cells.low[2]; z < cells.high[2]; z++) {
        for (int y = cells.low[1]; y < cells.high[1]; y++) {
            const int32_t *row = start + cell_number(&liquids->domain->grid, 0, y, z);
            for (int k = row[cells.low[0]]; k < row[cells.high[0]]; k++) {
                push_particle(liquids, push, k, grid_index(&liquids->domain->grid, 0, y, z));
            }
        }
    }
}

static bool can_push(const Body *body, int dim) {
    return !body_is_particles(body) && !body->blew_up && ball_volume(dim, body->def.radius) > 0;
}

static Shape ball_of(const Body *body, const Domain *domain, int point, float velocity[3]) {
    Shape ball = {.radius = MAX(body->def.radius / domain->cell_size, MIN_PUSH_RADIUS)};
    body_get_point(body, domain->grid.dim, point, ball.center, velocity);
    for (int axis = 0; axis < 3; axis++) {
        ball.center[axis] /= domain->cell_size;
    }
    return ball;
}

static void push_with_body(const Splashes *splashes, const Body *body, Box cells) {
    const Domain *domain = splashes->liquids->domain;
    const int dim = domain->grid.dim;
    const float radius = body->def.radius;
    const float own_share = MIN(radius / (MIN_PUSH_RADIUS * domain->cell_size), 1);
    Push push = {.drag = liquid_drag(splashes->liquids, radius),
                 .is_small = radius <= LARGEST_SMALL_RADIUS * domain->cell_size,
                 .seconds = splashes->dt * ball_volume(dim, own_share) / ball_volume(dim, 1)};
    const float gravity = fabsf(body->def.gravity);
    const float pushed_radius = MAX(radius / domain->cell_size, MIN_PUSH_RADIUS);
    push.wave_speed_squared = gravity * radius;
    push.layer = MIN(pushed_radius, LIQUID_BAND);
    push.calming = CALMING * sqrtf(gravity / radius) * (pushed_radius / push.layer) * push.seconds;
    for (int k = 0; k < body->count; k++) {
        push.ball = ball_of(body, domain, k, push.velocity);
        const Box covered =
            box_intersection(cells, shape_box(&push.ball, dim, 0.5f / PARTICLES_PER_AXIS));
        if (!box_is_empty(covered)) {
            float center[3];
            body_get_point(body, dim, k, center, push.velocity);
            push.heave = liquid_heave(splashes->liquids, center, radius, push.velocity[1]);
            push_cells(splashes->liquids, &push, covered);
        }
    }
}

static void push_rows(void *context, int task, int worker) {
    (void)worker;
    const Splashes *splashes = context;
    Box cells = splashes->cells;
    const int rows = cells.high[1] - cells.low[1];
    cells.high[1] = cells.low[1] + rows * (task + 1) / splashes->tasks;
    cells.low[1] += rows * task / splashes->tasks;
    for (int b = 0; b < splashes->bodies->count; b++) {
        const Body *body = &splashes->bodies->list[b];
        if (can_push(body, liquids_dim(splashes->liquids))) {
            push_with_body(splashes, body, cells);
        }
    }
}

void push_liquids(const Bodies *bodies, Liquids *liquids, float dt) {
    Team *team = &liquids->domain->runtime->team;
    Splashes splashes = {.bodies = bodies,
                         .liquids = liquids,
                         .dt = dt,
                         .cells = cells_near_liquid(liquids, 0),
                         .tasks = team->size > 1 ? TASKS_PER_THREAD * team->size : 1};
    if (!box_is_empty(splashes.cells)) {
        team_run(team, push_rows, &splashes, splashes.tasks);
    }
}

/* In cells per second. A ball that drifts with a liquid does not go through it. */
static float speed_through_liquid(const Liquids *liquids, const Shape *ball,
                                  const float velocity[3]) {
    const Domain *domain = liquids->domain;
    const float h = domain->cell_size;
    const float center[3] = {ball->center[0] * h, ball->center[1] * h, ball->center[2] * h};
    const ptrdiff_t cell = cell_index_at(domain, center);
    const bool is_wet = field_array(domain, FIELD_LIQUID_DISTANCE)[cell] < 1;
    float flow[3] = {0};
    for (int axis = 0; axis < MIN(domain->grid.dim, 3) && is_wet; axis++) {
        flow[axis] = field_array(domain, liquid_velocity_field(liquids) + axis)[cell];
    }
    return distance_between(velocity, flow) / h;
}

double longest_step_for_splashes(const Bodies *bodies, const Liquids *liquids, double frame_left) {
    const Domain *domain = liquids->domain;
    const int dim = domain->grid.dim;
    const Box wet = cells_near_liquid(liquids, 0);
    double longest = frame_left;
    for (int b = 0; b < bodies->count; b++) {
        const Body *body = &bodies->list[b];
        if (body_is_particles(body) || body->def.radius < MIN_SPLASH_RADIUS * domain->cell_size) {
            continue;
        }
        for (int k = 0; k < body->count; k++) {
            float velocity[3];
            const Shape ball = ball_of(body, domain, k, velocity);
            const float speed = speed_through_liquid(liquids, &ball, velocity);
            const Box reached = shape_box(&ball, dim, speed * (float)frame_left);
            if (speed > 0 && !box_is_empty(box_intersection(reached, wet))) {
                longest = MIN(longest, (double)(MAX(RADII_PER_STEP * ball.radius, 1) / speed));
            }
        }
    }
    return longest;
}

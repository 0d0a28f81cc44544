/* A ball is a porous body that the liquid fills. It feels the pressure that bears and
 * accelerates the liquid inside it, and is dragged towards that liquid's velocity. splashes.c gives
 * the liquid the reaction.
 *
 * A small ball samples the liquids' distances at its centre, and takes their surfaces as planes. A
 * large one is cut into cubes, and samples them in each. */
#include "engine/bodies/immersion.h"

#include "engine/bodies/lattice.h"
#include "engine/bodies/probing.h"
#include "engine/bodies/surroundings.h"

#include <math.h>

/* A large ball is this many cubes across. They give its draught to 2% of its radius. */
enum { CUBES_ACROSS_2D = 12, CUBES_ACROSS_3D = 7 };

/* The drag coefficients of a cylinder and a sphere, at Reynolds numbers from 1e3 to 1e5. */
#define DRAG_COEFFICIENT_2D 1.1f
#define DRAG_COEFFICIENT_3D 0.47f

/* A ball that the grid resolves takes the liquid inside it along, so it meets less than the full
 * speed. Its coefficient grows by this much for each cell of its radius, up to one at which little
 * liquid passes through. The flow round it then sets its drag. */
#define COEFFICIENT_PER_CELL 1.0f
#define LARGEST_COEFFICIENT 4.0f

/* Stokes's drag on a sphere is this times viscosity / radius^2, for each unit of displaced mass. */
#define STOKES_FACTOR 4.5f

/* A ball that bobs loses its energy to waves, which are mostly too small for the grid. They take
 * this times sqrt(gravity / radius) of its speed in a second, which settles it in a few periods.
 * That is its speed relative to the liquid some way off. The liquid gets no reaction, so with that
 * inside it, the ball would take energy from its own waves that they do not lose. */
#define WAVE_DAMPING 1.0f

float ball_volume(int dim, float radius) {
    return (float)PI * radius * radius * (dim == 3 ? radius * 4 / 3 : 1);
}

LiquidDrag liquid_drag(const Liquids *liquids, float radius) {
    const bool is_3d = liquids_dim(liquids) == 3;
    const float coefficient = (is_3d ? DRAG_COEFFICIENT_3D : DRAG_COEFFICIENT_2D) +
                              COEFFICIENT_PER_CELL * radius / liquids->domain->cell_size;
    const float area_per_volume = (is_3d ? 0.75f : 2 / (float)PI) / radius;
    return (LiquidDrag){.per_speed = MIN(coefficient, LARGEST_COEFFICIENT) * area_per_volume / 2,
                        .per_viscosity = STOKES_FACTOR / (radius * radius)};
}

/* ---- Samples -------------------------------------------------------------------------------- */

/* The liquids at some points, each of which stands for a small ball or for a cube of a large one.
 */
typedef struct Samples {
    int count;
    float position[3][BLOCK_POINTS];
    float distance[BLOCK_POINTS]; /* cells to the surface of all liquids */
    float wet[BLOCK_POINTS];      /* the fraction of the ball or the cube that is in a liquid */
    float share[FLUE_MAX_LIQUIDS][BLOCK_POINTS]; /* the same for each liquid, of several */
    float velocity[3][BLOCK_POINTS];
} Samples;

static void probe_samples(const Liquids *liquids, int field, Samples *samples, float *out) {
    const StateVector at = {{samples->position[0], samples->position[1], samples->position[2]}};
    probe_field(liquids->domain, field, samples->count, &at, out);
}

typedef enum Solid { CUBE, DISC, SPHERE } Solid;

/* The fraction of a solid that lies behind a plane. Its centre is `height` half widths before it.
 */
static float fraction_behind(Solid solid, float height) {
    const float s = CLAMP(height, -1, 1);
    if (solid == DISC) { /* it has the true slope at s = 0, and is within 0.005 elsewhere */
        const float slope = 2 / (float)PI;
        return 0.5f - s * (0.5f + (slope - 0.5f) * (1 - s * s) * (1 + s * s / 3));
    }
    return 0.5f - s * (solid == SPHERE ? 0.75f - 0.25f * s * s : 0.5f);
}

/* `half_width` is in cells. Returns false, and does no more, if all samples are dry. */
static bool measure_samples(Samples *samples, const Liquids *liquids, Solid solid,
                            float half_width) {
    const float scale = 1 / MIN(half_width, LIQUID_BAND);
    bool any_wet = false;
    probe_samples(liquids, FIELD_LIQUID_DISTANCE, samples, samples->distance);
    for (int k = 0; k < samples->count; k++) {
        const float height = samples->distance[k] * scale;
        samples->wet[k] = height < 1 ? fraction_behind(solid, height) : 0;
        any_wet |= samples->wet[k] > 0;
    }
    if (!any_wet) {
        return false;
    }
    for (int liquid = 0; liquid < liquids->count && liquids->count > 1; liquid++) {
        float *share = samples->share[liquid];
        probe_samples(liquids, FIELD_LEVEL_SET + liquid, samples, share);
        for (int k = 0; k < samples->count; k++) {
            share[k] = MAX(fraction_behind(solid, share[k] * scale), 0);
        }
    }
    /* There may be no velocity above the surface, so it is read from below. */
    for (int k = 0; k < samples->count; k++) {
        samples->position[1][k] -= MAX(samples->distance[k], 0) * liquids->domain->cell_size;
    }
    for (int axis = 0; axis < liquids_dim(liquids); axis++) {
        probe_samples(liquids, liquid_velocity_field(liquids) + axis, samples,
                      samples->velocity[axis]);
    }
    return true;
}

/* ---- Balls ---------------------------------------------------------------------------------- */

/* A ball, and the sums over its samples. Those are per unit of `volume`. */
typedef struct Bather {
    const Liquids *liquids;
    LiquidDrag drag;
    float position[3], velocity[3];

    float volume;
    float filled[FLUE_MAX_LIQUIDS]; /* the volume in each liquid */
    float resistance;
    float pull[3]; /* the resistance times the liquid's velocity */
} Bather;

/* It is taken where it will be in the middle of the substep. From the start, the lift would lag and
 * feed the bobbing. */
static Bather bather_at(const Body *body, const Liquids *liquids, int point) {
    Bather bather = {.liquids = liquids, .drag = liquid_drag(liquids, body->def.radius)};
    body_get_point(body, liquids_dim(liquids), point, bather.position, bather.velocity);
    for (int axis = 0; axis < 3; axis++) {
        bather.position[axis] += bather.velocity[axis] * (body->dt / 2);
    }
    return bather;
}

/* The speed that sets the quadratic drag at a sample. A large ball has that only where it faces the
 * stream, as in splashes.c. If the two differed, a bobbing ball would feed its own waves. */
static float speed_for_drag(const Bather *bather, const float stream[3], const float *offset) {
    const float speed = distance_between(stream, bather->velocity);
    if (!offset) {
        return speed;
    }
    const float scale = speed * dot3(offset, offset);
    if (!(scale > 0)) {
        return speed;
    }
    const float approach = MAX(dot3(bather->velocity, offset) - dot3(stream, offset), 0);
    return radial_gain(liquids_dim(bather->liquids)) * approach * approach / scale;
}

/* `offset` is the sample's from the centre of a large ball, and otherwise NULL. */
static void add_sample(Bather *bather, const Samples *samples, int k, float volume,
                       const float *offset) {
    const Liquids *liquids = bather->liquids;
    bather->volume += volume;
    if (!(samples->wet[k] > 0)) {
        return;
    }
    float velocity[3] = {0};
    for (int axis = 0; axis < liquids_dim(liquids); axis++) {
        velocity[axis] = samples->velocity[axis][k];
    }
    const float speed = speed_for_drag(bather, velocity, offset);
    float shares = 0;
    for (int liquid = 0; liquid < liquids->count && liquids->count > 1; liquid++) {
        shares += samples->share[liquid][k];
    }
    for (int liquid = 0; liquid < liquids->count; liquid++) {
        const flue_liquid *material = &liquids->material[liquid];
        const float share = shares > 0 ? samples->share[liquid][k] / shares : (float)(liquid == 0);
        const float filled = volume * samples->wet[k] * share;
        const float mass = filled * material->density;
        const float resistance = mass * drag_rate(bather->drag, speed, material->viscosity);
        bather->filled[liquid] += filled;
        bather->resistance += resistance;
        for (int axis = 0; axis < 3; axis++) {
            bather->pull[axis] += resistance * velocity[axis];
        }
    }
}

/* Waves damp a ball as far as it is in two fluids at once, of which the air may be one. */
static void store_bather(Immersion *immersion, int k, const Bather *bather, const flue_body *def) {
    const Liquids *liquids = bather->liquids;
    float mass = 0;
    float in_air = 1;
    float mixedness = 1;
    for (int liquid = 0; liquid < liquids->count; liquid++) {
        const float fraction = bather->filled[liquid] / bather->volume;
        mass += bather->filled[liquid] * liquids->material[liquid].density;
        in_air -= fraction;
        mixedness -= fraction * fraction;
    }
    mixedness = MAX(mixedness - in_air * in_air, 0);
    const float wave_rate = WAVE_DAMPING * sqrtf(mixedness * fabsf(def->gravity) / def->radius);
    const float resistance = bather->resistance;
    const float scale = ball_volume(liquids_dim(liquids), def->radius) / bather->volume;
    immersion->displaced[k] = mass * scale;
    immersion->damping[k] = mass * scale * wave_rate;
    immersion->resistance[k] = resistance * scale;
    for (int axis = 0; axis < 3; axis++) {
        immersion->velocity[axis][k] = resistance > 0 ? bather->pull[axis] / resistance : 0;
    }
    float acceleration[3] = {0};
    immersion->heave[k] = 0;
    if (mass > 0) {
        liquid_acceleration(liquids, bather->position, def->radius, acceleration);
        immersion->heave[k] =
            liquid_heave(liquids, bather->position, def->radius, bather->velocity[1]);
    }
    for (int axis = 0; axis < 3; axis++) {
        immersion->acceleration[axis][k] = acceleration[axis];
    }
}

static bool immerse_small(Immersion *immersion, const Body *body, const Liquids *liquids, int first,
                          int count) {
    const int dim = liquids_dim(liquids);
    Samples samples = {.count = count};
    for (int axis = 0; axis < dim; axis++) {
        const float *position = body_array(body, POINT_STATE + axis) + first;
        const float *velocity = body_array(body, POINT_STATE + dim + axis) + first;
        for (int k = 0; k < count; k++) {
            samples.position[axis][k] = position[k] + velocity[k] * (body->dt / 2);
        }
    }
    const float radius = body->def.radius / liquids->domain->cell_size;
    if (!measure_samples(&samples, liquids, dim == 3 ? SPHERE : DISC, radius)) {
        return false;
    }
    for (int k = 0; k < count; k++) {
        Bather bather = bather_at(body, liquids, first + k);
        add_sample(&bather, &samples, k, 1, NULL);
        store_bather(immersion, k, &bather, &body->def);
    }
    return true;
}

/* The cubes that a ball is cut into. */
typedef struct Cubes {
    int count;
    float side;                    /* m */
    float offset[BLOCK_POINTS][3]; /* m from the centre */
    float volume[BLOCK_POINTS];    /* the fraction that is in the ball */
} Cubes;

static void cut_ball(Cubes *cubes, int dim, float radius) {
    const int across = dim == 3 ? CUBES_ACROSS_3D : CUBES_ACROSS_2D;
    const float middle = (float)(across - 1) / 2;
    cubes->count = 0;
    cubes->side = 2 * radius / (float)across;
    for (int k = 0; k < across * across * (dim == 3 ? across : 1); k++) {
        const int at[3] = {k % across, k / across % across, k / (across * across)};
        const float offset[3] = {(float)at[0] - middle, (float)at[1] - middle,
                                 dim == 3 ? (float)at[2] - middle : 0};
        const float volume = middle + 1 - sqrtf(dot3(offset, offset));
        for (int axis = 0; axis < 3; axis++) {
            cubes->offset[cubes->count][axis] = offset[axis] * cubes->side;
        }
        cubes->volume[cubes->count] = MIN(volume, 1);
        cubes->count += volume > 0;
    }
}

static bool immerse_large(Immersion *immersion, const Body *body, const Liquids *liquids, int first,
                          int count) {
    Cubes cubes;
    cut_ball(&cubes, liquids_dim(liquids), body->def.radius);
    Samples samples = {.count = cubes.count};
    bool any_wet = false;
    for (int k = 0; k < count; k++) {
        Bather bather = bather_at(body, liquids, first + k);
        for (int axis = 0; axis < 3; axis++) {
            for (int cube = 0; cube < cubes.count; cube++) {
                samples.position[axis][cube] = bather.position[axis] + cubes.offset[cube][axis];
            }
        }
        const float half_width = cubes.side / (2 * liquids->domain->cell_size);
        any_wet |= measure_samples(&samples, liquids, CUBE, half_width);
        for (int cube = 0; cube < cubes.count; cube++) {
            add_sample(&bather, &samples, cube, cubes.volume[cube], cubes.offset[cube]);
        }
        store_bather(immersion, k, &bather, &body->def);
    }
    return any_wet;
}

bool find_immersion(Immersion *immersion, const Body *body, const Liquids *liquids, int first,
                    int count) {
    if (!(ball_volume(liquids_dim(liquids), body->def.radius) > 0)) {
        return false;
    }
    return body->def.radius > LARGEST_SMALL_RADIUS * liquids->domain->cell_size
               ? immerse_large(immersion, body, liquids, first, count)
               : immerse_small(immersion, body, liquids, first, count);
}

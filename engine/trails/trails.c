#include "engine/trails/trails.h"

#include "engine/bodies/lattice.h"
#include "engine/bodies/probing.h"
#include "engine/fluid/combustion.h"
#include "engine/fluid/sources.h"
#include "engine/objects/clearance.h"
#include "engine/trails/painting.h"

#include <math.h>

/* A stride is burnt in so many cycles in a second, but in no more than the second in all. */
#define AGEING_CYCLES_PER_SECOND 96.0f
#define MOST_AGEING_CYCLES 32.0f

/* Cells. A trail is blown no nearer to a solid than this, which is where particles stop too. */
#define SOLID_CLEARANCE 0.1f

/* The values at one end of a block of strides, as the kernels that burn take them. */
typedef struct Parcels {
    float values[TRAIL_VALUES][BLOCK_POINTS];
    float flame[BLOCK_POINTS];
} Parcels;

typedef struct Ageing {
    const Bodies *bodies;
    const Strides *strides;
} Ageing;

FieldSet trail_fields(const flue_body *def) {
    const float values[TRAIL_VALUES] = {def->trail_density, def->trail_temperature,
                                        def->trail_fuel};
    FieldSet fields = 0;
    for (int v = 0; v < TRAIL_VALUES && leaves_trails(def); v++) {
        fields |= values[v] > 0 ? FIELD_BIT(trail_field[v]) : 0;
    }
    return fields;
}

/* Does to the parcels what the gas would have done in this time, had each been in a cell. */
static void age_parcels(const Bodies *bodies, Parcels *parcels, int count, float seconds) {
    const Domain *air = bodies->air;
    const flue_settings *settings = bodies->settings;
    const FieldSet decaying = decaying_fields(air, settings);
    for (int v = 0; v < TRAIL_VALUES; v++) {
        if (decaying & FIELD_BIT(trail_field[v])) {
            const float factor = decay_factor(settings, trail_field[v], seconds);
            for (int k = 0; k < count; k++) {
                parcels->values[v][k] *= factor;
            }
        }
    }
    if (!has_reactions(air, settings)) {
        return;
    }
    const int cycles = (int)MIN(seconds * AGEING_CYCLES_PER_SECOND, MOST_AGEING_CYCLES - 1) + 1;
    float burnt = 0;
    const Burning burning = {.dt = seconds / (float)cycles,
                             .substep = seconds,
                             .starts_substep = true,
                             .row_burnt = &burnt};
    BurnArgs args = describe_burning(air, settings, &burning);
    args.fire.density = parcels->values[0];
    args.fire.temperature = parcels->values[1];
    args.fire.fuel = parcels->values[2];
    args.fire.flame = parcels->flame;
    args.fire.color[0] = NULL;
    args.fire.expansion = settings->expansion; /* no advection will dilute these */
    for (int cycle = 0; cycle < cycles; cycle++) {
        air->runtime->kernels->burn(&args, &(Span){.width = count, .rows = 1});
    }
}

/* Finds the values at one end of each stride, which was laid this long before the substep's end. */
static void find_values(const Ageing *ageing, Stride *strides, int count, int end, float seconds) {
    const flue_body *def = ageing->strides->def;
    Parcels parcels = {0};
    for (int k = 0; k < count; k++) {
        const float warmth = strides[k].ends[end].warmth;
        parcels.values[0][k] = def->trail_density;
        parcels.values[1][k] = def->trail_temperature * warmth;
        parcels.values[2][k] = def->trail_fuel * warmth;
    }
    if (seconds > 0) {
        age_parcels(ageing->bodies, &parcels, count, seconds);
    }
    for (int k = 0; k < count; k++) {
        for (int v = 0; v < TRAIL_VALUES; v++) {
            strides[k].ends[end].values[v] = parcels.values[v][k];
        }
    }
}

static float solids_within(const Bodies *bodies, const float position[3], float reach) {
    const float cell_size = bodies->air->cell_size;
    const float point[3] = {position[0] / cell_size, position[1] / cell_size,
                            position[2] / cell_size};
    return cell_size * distance_to_solids(bodies->air, bodies->objects, point, reach / cell_size);
}

/* The same for the way that the air has carried it. */
static void find_drifts(const Ageing *ageing, Stride *strides, int count, int end, float seconds) {
    const Domain *air = ageing->bodies->air;
    float positions[3][BLOCK_POINTS] = {0};
    float velocity[3][BLOCK_POINTS] = {0};
    const StateVector points = {.component = {positions[0], positions[1], positions[2]}};
    for (int k = 0; k < count; k++) {
        for (int axis = 0; axis < 3; axis++) {
            positions[axis][k] = strides[k].ends[end].position[axis];
        }
    }
    for (int axis = 0; axis < air->grid.dim; axis++) {
        probe_field(air, FIELD_VELOCITY + axis, count, &points, velocity[axis]);
    }
    for (int k = 0; k < count; k++) {
        StrideEnd *at = &strides[k].ends[end];
        const float flow[3] = {velocity[0][k], velocity[1][k], velocity[2][k]};
        const float way = seconds * sqrtf(dot3(flow, flow));
        float fraction = 1;
        if (has_solids(air) && way > 0) {
            const float clearance = SOLID_CLEARANCE * air->cell_size;
            const float room = solids_within(ageing->bodies, at->position, way + clearance);
            fraction = CLAMP((room - clearance) / way, 0, 1);
        }
        for (int axis = 0; axis < 3; axis++) {
            at->drift[axis] = fraction * seconds * flow[axis];
        }
    }
}

/* A particle that leaves the lattice may go any way beyond it, or blow up. */
static void shorten_stride(const Domain *air, Stride *stride) {
    const float *from = stride->ends[0].position;
    float *to = stride->ends[1].position;
    const float length = distance_between(from, to);
    float longest = 0;
    for (int axis = 0; axis < air->grid.dim; axis++) {
        longest += lattice_extent(air, axis);
    }
    for (int axis = 0; axis < 3 && !(length <= longest); axis++) {
        to[axis] =
            from[axis] + (length < BLOWN_UP ? (to[axis] - from[axis]) * longest / length : 0);
    }
}

static bool is_near_solid(const Ageing *ageing, const Stride *stride) {
    const StrideEnd *ends = stride->ends;
    const Domain *air = ageing->bodies->air;
    float reach = distance_between(ends[0].position, ends[1].position) +
                  trail_reach(ageing->strides->def, air);
    reach += sqrtf(MAX(dot3(ends[0].drift, ends[0].drift), dot3(ends[1].drift, ends[1].drift)));
    return has_field(air, FIELD_PAINTED_DISTANCE) ||
           solids_within(ageing->bodies, ends[0].position, 2 * reach) < reach;
}

static void age_block(void *context, int task, int worker) {
    (void)worker;
    const Ageing *ageing = context;
    const Strides *all = ageing->strides;
    const Domain *air = ageing->bodies->air;
    for (int first = task * BLOCK_POINTS; first < all->count; first += MAX_BLOCKS * BLOCK_POINTS) {
        Stride *strides = all->list + first;
        const int count = MIN(all->count - first, BLOCK_POINTS);
        for (int k = 0; k < count; k++) {
            shorten_stride(air, &strides[k]);
        }
        for (int end = 0; end < 2; end++) {
            const float seconds = all->time_left + (end == 0 ? all->seconds : 0);
            find_values(ageing, strides, count, end, seconds);
            find_drifts(ageing, strides, count, end, seconds);
        }
        for (int k = 0; k < count; k++) {
            strides[k].is_near_solid = has_solids(air) && is_near_solid(ageing, &strides[k]);
        }
    }
}

void lay_trails(void *context, const Strides *strides) {
    Trails *trails = context;
    const Bodies *bodies = trails->bodies;
    const Domain *air = bodies->air;
    if (strides->count == 0) {
        return;
    }
    FieldSet fields = trail_fields(strides->def);
    if (fields & FIELD_BIT(FIELD_FUEL) && has_field(air, FIELD_FLAME)) { /* its soot and its heat */
        fields |= FIELD_BIT(FIELD_DENSITY) | FIELD_BIT(FIELD_TEMPERATURE);
    }
    domain_finish(air);
    Ageing ageing = {.bodies = bodies, .strides = strides};
    const int blocks = (strides->count + BLOCK_POINTS - 1) / BLOCK_POINTS;
    team_run(&air->runtime->team, age_block, &ageing, MIN(blocks, MAX_BLOCKS));
    paint_strides(bodies, NULL, strides, fields);
    if (trails->detail) {
        paint_strides(bodies, trails->detail, strides, fields);
    }
    trails->painted |= fields | (FIELD_BITS(FIELD_COLOR, 3) & present_fields(air));
}

void finish_trails(const Trails *trails) {
    const Domain *air = trails->bodies->air;
    if (!trails->painted) {
        return;
    }
    for (int field = 0; field < FIELD_COUNT; field++) {
        if (trails->painted & FIELD_BIT(field)) {
            fill_ghosts(air, field, field_nodes(air, field));
        }
    }
    domain_finish(air);
    detail_empty_solids(trails->detail);
}

/* ---- Where they will be --------------------------------------------------------------------- */

bool any_trails(const Bodies *bodies) {
    for (int b = 0; b < bodies->count; b++) {
        const Body *body = &bodies->list[b];
        if (leaves_trails(&body->def) && (body->count > 0 || body->def.rate > 0)) {
            return true;
        }
    }
    return false;
}

/* The cells that the trail of a particle in this shape can reach, whichever way it bounces. */
static Box reach_from(const Body *body, const Domain *air, const Shape *start, float speed,
                      float dt) {
    const float way = (speed + fabsf(body->def.gravity) * dt / 2) * dt;
    const float cells = (way + trail_reach(&body->def, air)) / air->cell_size;
    return shape_box(start, air->grid.dim, cells);
}

static Box reach_of_births(const Body *body, const Domain *air, double time, float dt) {
    const flue_body *def = &body->def;
    const float speed = sqrtf(dot3(def->velocity, def->velocity)) + 2 * def->spread;
    const Pose now = pose_make(body->source.center, body->source.rotation);
    const Pose poses[2] = {now, body->source_moves ? body->source_start : now};
    Box box = {0};
    for (int k = 0; k < 2; k++) {
        const Shape source = place_hull(&body->source_deformation, &body->source, &poses[k], time,
                                        air->grid.dim, air->cell_size);
        box = box_union(box, reach_from(body, air, &source, speed, dt));
    }
    return box;
}

Box reach_of_trails(const Bodies *bodies, double time, float dt) {
    const Domain *air = bodies->air;
    Box box = {0};
    for (int b = 0; b < bodies->count; b++) {
        const Body *body = &bodies->list[b];
        if (!leaves_trails(&body->def)) {
            continue;
        }
        for (int k = 0; k < body->count; k++) {
            float position[3], velocity[3];
            body_get_point(body, air->grid.dim, k, position, velocity);
            const Shape point = place_segment(position, position, 0, air->grid.dim, air->cell_size);
            box =
                box_union(box, reach_from(body, air, &point, sqrtf(dot3(velocity, velocity)), dt));
        }
        if (body->has_source && body->def.rate > 0) { /* flames are in the window already */
            box = box_union(box, reach_of_births(body, air, time, dt));
        }
    }
    return box_intersection(box, lattice_box(&air->lattice));
}

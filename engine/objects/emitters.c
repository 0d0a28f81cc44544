/* An emitter is stamped into the fields, several times in a substep if it moves. Its held values
 * and its rates take separate stamps, since only the rates must add up to an exact total. */
#include "engine/objects/emitters.h"

#include "engine/core/numbers.h"
#include "engine/objects/clearance.h"
#include "engine/objects/layers.h"
#include "engine/objects/motion.h"

#include <math.h>
#include <string.h>

enum { MOST_STAMPS = 1024 }; /* along the way that an emitter goes in one substep */

/* Cells between stamps, at the least. Closer ones would only cover the same cells again. */
#define CLOSEST_STAMPS 0.7f

/* The width in cells of an edge that is not soft. A hard edge lies twice this outside the shape, so
 * that a centre exactly on the surface counts as inside. */
#define HARD_EDGE 1e-5f

/* Cells by which a shape may pass the lattice's side, from rounding, and still count as inside. */
#define SIDE_TOLERANCE 1e-3f

FieldSet emission_fields(const Emission *emission) {
    FieldSet fields = 0;
    for (int field = 0; field < FIELD_COUNT; field++) {
        if (emission->hold[field] != 0 || emission->add[field] != 0) {
            fields |= FIELD_BIT(field);
        }
    }
    if (fields & FIELD_BIT(FIELD_DENSITY) && !is_white(emission->color)) {
        fields |= FIELD_BITS(FIELD_COLOR, 3);
    }
    return fields & carried_fields();
}

static void set_held_values(Emission *emission, const flue_emitter *emitter) {
    emission->hold[FIELD_DENSITY] = emitter->density;
    emission->hold[FIELD_TEMPERATURE] = emitter->temperature;
    emission->hold[FIELD_FUEL] = emitter->fuel;
}

static void set_added_values(Emission *emission, const flue_emitter *emitter, float scale) {
    emission->add[FIELD_DENSITY] = emitter->density_rate * scale;
    emission->add[FIELD_TEMPERATURE] = emitter->temperature_rate * scale;
    emission->add[FIELD_FUEL] = emitter->fuel_rate * scale;
}

static bool has_rates(const flue_emitter *emitter) {
    return emitter->density_rate != 0 || emitter->temperature_rate != 0 || emitter->fuel_rate != 0;
}

FieldSet emitter_fields(const flue_emitter *emitter) {
    Emission emission = {0};
    set_held_values(&emission, emitter);
    set_added_values(&emission, emitter, 1);
    memcpy(emission.color, emitter->color, sizeof emission.color);
    return emission_fields(&emission);
}

/* The fields of a batch must have one stagger. The colours follow the density, which comes first in
 * its batch because it is the first carried field. */
static void stamp_fields(const Domain *domain, Stamp stamp, const Emission *emission,
                         FieldBatch batch) {
    const Box covered = shape_box(&stamp.shape, domain->grid.dim, stamp.outer);
    stamp.stagger = field_table[batch.field[0]].stagger;
    EmitArgs args = {.stamp = stamp,
                     .noise = emission->noise,
                     .noise_amount = emission->noise_amount,
                     .count = batch.count,
                     .temperature = field_array(domain, FIELD_TEMPERATURE),
                     .ignition = emission->ignition,
                     .keep = emission->erases ? 0 : 1 + emission->growth,
                     .solids = domain_solids(domain)};
    Stage stage = {.kernel = domain->runtime->kernels->emit,
                   .name = "emit",
                   ON_DOMAIN(domain),
                   .box = box_intersection(grid_from_lattice(&domain->grid, covered),
                                           field_nodes(domain, batch.field[0])),
                   .cut_distance = CUT_DISTANCE};
    if (stamp.stagger != CENTERS) {
        args.varying = emission->varying;
    }
    if (stamp.stagger != CENTERS && emission->pressure_weight != 0) {
        args.pressure = field_array(domain, FIELD_PRESSURE);
        args.pressure_weight = emission->pressure_weight;
        stage.reach = 1;
    }
    for (int k = 0; k < batch.count; k++) {
        args.field[k] = field_array(domain, batch.field[k]);
        args.hold[k] = emission->hold[batch.field[k]];
        args.hold_if_lit[k] = batch.field[k] == FIELD_FUEL ? emission->lit_fuel : 0;
        args.add[k] = emission->add[batch.field[k]];
        stage.out[k] = field_output(domain, batch.field[k]);
    }
    for (int channel = 0; channel < 3 && batch.field[0] == FIELD_DENSITY; channel++) {
        args.color[channel] = field_array(domain, FIELD_COLOR + channel);
        args.tint[channel] = emission->color[channel];
        stage.out[batch.count + channel] = field_output(domain, FIELD_COLOR + channel);
    }
    CHAIN_ADD_STAGE(&domain->runtime->chain, &stage, args);
}

static void apply_stamp(const Domain *domain, Stamp stamp, const Emission *emission) {
    FieldSet scalars =
        emission->erases ? present_fields(domain) & carried_fields() : emission_fields(emission);
    scalars &= ~FIELD_BITS(FIELD_COLOR, 3);
    while (scalars) {
        stamp_fields(domain, stamp, emission, take_batch(&scalars, MAX_EMIT_BATCH));
    }
    for (int axis = 0; axis < domain->grid.dim; axis++) {
        if (emission->hold[FIELD_VELOCITY + axis] != 0 || emission->varying.at) {
            stamp_fields(domain, stamp, emission,
                         (FieldBatch){.count = 1, .field = {FIELD_VELOCITY + axis}});
        }
    }
}

void emit_in_shape(const Domain *domain, const Objects *objects, const Shape *shape, float softness,
                   const Emission *emission) {
    const int dim = domain->grid.dim;
    /* A shape smaller than a cell is made large enough to cover the nearest centre. */
    const bool is_upright_box = shape->profile == PROFILE_NONE && shape->radius == 0 &&
                                shape->axes[0][0] == 1 && shape->axes[1][1] == 1;
    const Shape thick = shape_thickened(*shape, dim, is_upright_box ? 0.5f : sqrtf((float)dim) / 2);
    const Stamp stamp = {.shape = lifted_off_solids(domain, objects, shape, thick, 0),
                         .outer = 2 * HARD_EDGE,
                         .width = CLAMP(softness, HARD_EDGE, shape_inradius(&thick, dim))};
    apply_stamp(domain, stamp, emission);
}

/* Applies an emission's held values where an emitter acts, when it has this shape. */
static void hold_in_emitter(const Domain *domain, const Objects *objects, const Object *object,
                            const Shape *shape, const Emission *emission) {
    const float softness = object->emitter.softness / domain->cell_size;
    if (emits_from_surface(&object->emitter)) {
        apply_stamp(domain, layer_for_holding(shape, layer_thickness(objects, object), softness),
                    emission);
    } else {
        emit_in_shape(domain, objects, shape, softness, emission);
    }
}

/* `solid_distance` is NULL, unless the box lies inside the grid. */
static double sum_weights(const Domain *domain, const Stamp *stamp, Box box,
                          const float *solid_distance) {
    double total = 0;
    const Stage stage = {
        .kernel = domain->runtime->kernels->weigh, .grid = &domain->grid, .box = box};
    stage_run_now(&stage,
                  &(WeighArgs){.stamp = *stamp, .solid_distance = solid_distance, .total = &total});
    return total;
}

/* Weighing such a stamp would take too long, and its edge is a negligible part of it. */
static bool dwarfs_lattice(const Domain *domain, Box stamp) {
    return box_volume(stamp) > 8 * box_volume(lattice_box(&domain->lattice)) + 1e5;
}

/* The sum of a layer's weights, with those in solids and beyond the lattice, which give nothing. */
static double weigh_layer(const Domain *domain, const Stamp *stamp) {
    const Box box = shape_box(&stamp->shape, domain->grid.dim, stamp->outer);
    if (dwarfs_lattice(domain, box)) {
        const float thickness = stamp->outer - (stamp->width + stamp->inner_width) / 2;
        return shape_area(&stamp->shape, domain->grid.dim) * (double)thickness;
    }
    return sum_weights(domain, stamp, grid_from_lattice(&domain->grid, box), NULL);
}

/* The sum of a stamp's weights outside solids. What spills out of the lattice only because the
 * stamp is wider than the true shape is left out too, so that a shape inside the lattice loses none
 * of its output. */
static double weigh_stamp(const Domain *domain, const Stamp *stamp, const Shape *shape) {
    const int dim = domain->grid.dim;
    const Box lattice = lattice_box(&domain->lattice);
    Box box = shape_box(&stamp->shape, dim, stamp->outer);
    for (int axis = 0; axis < dim; axis++) {
        const float half_extent = shape_half_extent(shape, dim, axis) - SIDE_TOLERANCE;
        if (shape->center[axis] - half_extent >= 0) {
            box.low[axis] = MAX(box.low[axis], 0);
        }
        if (shape->center[axis] + half_extent <= (float)lattice.high[axis]) {
            box.high[axis] = MIN(box.high[axis], lattice.high[axis]);
        }
    }
    if (dwarfs_lattice(domain, box)) {
        return shape_volume(&stamp->shape, dim);
    }
    const Box all = grid_from_lattice(&domain->grid, box);
    const Box in_grid = cells_in(domain, box);
    if (!has_solids(domain) || box_is_empty(in_grid)) {
        return sum_weights(domain, stamp, all, NULL);
    }
    const double in_air =
        sum_weights(domain, stamp, in_grid, field_array(domain, FIELD_SOLID_DISTANCE));
    if (box_volume(in_grid) == box_volume(all)) {
        return in_air;
    }
    return in_air +
           (sum_weights(domain, stamp, all, NULL) - sum_weights(domain, stamp, in_grid, NULL));
}

/* The stamp that spreads an amount through a shape. It is at least two cells across and has an edge
 * one cell wide, so it glides over the grid without steps. */
static Stamp volume_for_adding(const Domain *domain, const Objects *objects, const Shape *shape,
                               float softness) {
    const int dim = domain->grid.dim;
    const Shape thick = shape_thickened(*shape, dim, 1);
    return (Stamp){.shape = lifted_off_solids(domain, objects, shape, thick, 0.5f),
                   .outer = 0.5f,
                   .width = 1 + MIN(softness, shape_inradius(&thick, dim)),
                   .stagger = CENTERS};
}

/* Adds the rates for `seconds`, spread over the cells so that their total is exact. */
static void add_rates(const Domain *domain, const Objects *objects, Object *object,
                      const Shape *shape, double seconds, const float decayed[FIELD_COUNT],
                      Emission emission) {
    const int dim = domain->grid.dim;
    const bool is_layer = emits_from_surface(&object->emitter);
    const float thickness = layer_thickness(objects, object);
    const Shape thick = shape_thickened(*shape, dim, 1);
    if (box_is_empty(cells_in(domain, shape_box(&thick, dim, 1 + thickness)))) {
        return;
    }
    const float softness = object->emitter.softness / domain->cell_size;
    const Stamp stamp = is_layer ? layer_for_adding(shape, thickness, softness)
                                 : volume_for_adding(domain, objects, shape, softness);
    if (object->stamp_weight == 0 || object->weighed_solids != domain->solids_version) {
        object->stamp_weight =
            is_layer ? weigh_layer(domain, &stamp) : weigh_stamp(domain, &stamp, shape);
        object->exposed =
            has_solids(domain) && !is_layer ? exposed_fraction(domain, objects, shape) : 1;
        object->weighed_solids = domain->solids_version;
    }
    const double volume = is_layer
                              ? layer_volume(objects, object, shape)
                              : object_volume_as(objects, object, shape) * (double)object->exposed;
    const double scale = seconds * volume / MAX(object->stamp_weight, 1e-6);
    set_added_values(&emission, &object->emitter, (float)scale);
    for (int field = 0; field < FIELD_COUNT; field++) {
        emission.add[field] *= 1 - decayed[field];
    }
    apply_stamp(domain, stamp, &emission);
    if (object->moved || object_may_move(object)) {
        object->stamp_weight = 0;
    }
}

/* The stamps that an emitter takes in a span of time. */
typedef struct Trail {
    double from, seconds; /* for which it is on */
    int stamps;           /* 0 if it is off */
} Trail;

/* An emitter's times are floats, so one that starts exactly on a frame may seem to start a rounding
 * error earlier. That error is 1e-7 of the time, and never much of a span. */
static double time_rounding(double time, double span) {
    return MIN(1e-7 * time, 1e-3 * span);
}

/* There are enough stamps that each lies within half of the emitter's inradius of the last. One
 * that collides needs only one, since it takes the air round it along. */
static Trail trail_between(const Objects *objects, const Object *object, double from, double to) {
    Trail trail = {.from = MAX((double)object->emitter.start, from)};
    trail.seconds = MIN((double)object->emitter.stop, to) - trail.from;
    if (object->kind == FLUE_KIND_EMITTER && trail.seconds > time_rounding(trail.from, to - from)) {
        const float spacing = MAX(emitter_inradius(objects, object) / 2, CLOSEST_STAMPS);
        const double share = (to - from) / (objects->step_end - objects->step_start);
        const float travel =
            is_obstacle(object) ? 0 : object_travel(objects, object) * (float)share;
        trail.stamps = (int)MIN(travel / spacing, MOST_STAMPS - 1) + 1;
    }
    return trail;
}

static double stamp_time(const Trail *trail, int stamp) {
    return trail->from + trail->seconds * (stamp + 0.5) / trail->stamps;
}

/* One that collides emits round its solid, which is already where the substep ends. */
static Shape stamp_shape(const Objects *objects, const Object *object, const Trail *trail,
                         int stamp) {
    return is_obstacle(object) ? object->placed
                               : object_shape_at(objects, object, stamp_time(trail, stamp));
}

/* An emission with the emitter's colour and its noise at this time, and nothing to give yet. */
static Emission emission_at(const Domain *domain, const flue_emitter *emitter, double time) {
    Emission emission = {.noise = noise_at_time(domain, emitter->noise_size, emitter->noise_rate,
                                                emitter->seed, time),
                         .noise_amount = emitter->noise};
    memcpy(emission.color, emitter->color, sizeof emission.color);
    return emission;
}

void emit_from(const Domain *domain, const Objects *objects, Object *object,
               const EmissionSpan *span) {
    ensure_same_lattice(objects, domain->cell_size);
    const flue_emitter *emitter = &object->emitter;
    const Trail trail = trail_between(objects, object, span->from, span->to);
    for (int k = 0; k < trail.stamps; k++) {
        const Shape shape = stamp_shape(objects, object, &trail, k);
        Emission emission = emission_at(domain, emitter, stamp_time(&trail, k));
        if (has_rates(emitter)) {
            add_rates(domain, objects, object, &shape, trail.seconds / trail.stamps, span->decayed,
                      emission);
        }
        set_held_values(&emission, emitter);
        emission.lit_fuel = span->top_up > 0 ? emitter->fuel * (1 + span->top_up) : 0;
        emission.ignition = span->ignition;
        hold_in_emitter(domain, objects, object, &shape, &emission);
    }
}

void emit(const Domain *domain, Objects *objects, const EmissionSpan *span) {
    domain_charge_to(domain, FLUE_STAGE_EMIT);
    FOR_OBJECTS (object, objects) {
        emit_from(domain, objects, object, span);
    }
}

static bool blows_unevenly(const Object *object) {
    return object->emitter.normal_speed != 0 || (object->emitter.inherit != 0 && object->moved);
}

bool emitter_blows(const Object *object) {
    return dot3(object->emitter.velocity, object->emitter.velocity) > 0 || blows_unevenly(object);
}

/* The velocity that an emitter gives at a face, along its normal and from its own motion. Inside a
 * shape the first falls to zero at the middle, as the flow from an even source does. */
static float uneven_velocity(const VaryingHold *hold, const Stamp *stamp, const float point[3]) {
    const Object *object = hold->object;
    const Shape *shape = &stamp->shape;
    const int dim = hold->objects->dim;
    const int axis = stamp->stagger;
    float velocity = 0;
    if (object->emitter.normal_speed != 0) {
        float beside[3] = {point[0], point[1], point[2]};
        beside[axis] = point[axis] + 0.5f;
        const float above = shape_distance(shape, dim, beside);
        beside[axis] = point[axis] - 0.5f;
        const float below = shape_distance(shape, dim, beside);
        const float depth = -(above + below) / (2 * MAX(shape_inradius(shape, dim), 1));
        velocity +=
            object->emitter.normal_speed * CLAMP(above - below, -1, 1) * CLAMP(1 - depth, 0, 1);
    }
    if (object->emitter.inherit != 0) {
        float local[3], at_end[3]; /* object_velocity knows the place where the substep ends */
        shape_to_local(shape, point, local);
        shape_from_local(&object->placed, local, at_end);
        velocity += object->emitter.inherit * object_velocity(hold->objects, object, at_end, axis);
    }
    return velocity;
}

/* A flow straight out of a shape is all divergence, which the projection would remove. So the air
 * that leaves, the speed times the area, is made at the surface, or all through the volume. */
typedef struct Outflow {
    Stamp stamp;
    float swelling; /* 1/s, where the stamp's weight is 1 */
} Outflow;

static Outflow outflow_of(const Domain *domain, const Objects *objects, const Object *object,
                          const Shape *shape) {
    const bool is_layer = emits_from_surface(&object->emitter);
    const Stamp stamp =
        is_layer ? layer_for_outflow(shape) : volume_for_adding(domain, objects, shape, 0);
    const double weight =
        is_layer ? weigh_layer(domain, &stamp) : weigh_stamp(domain, &stamp, shape);
    const float exposed =
        has_solids(domain) && !is_layer ? exposed_fraction(domain, objects, shape) : 1;
    const double flux = (double)(exposed * object->emitter.normal_speed / domain->cell_size) *
                        shape_area(shape, objects->dim);
    return (Outflow){.stamp = stamp, .swelling = (float)(flux / MAX(weight, 1e-6))};
}

static void make_outflow(const Domain *domain, const Objects *objects, const Object *object,
                         const Trail *trail) {
    const Outflow outflow = outflow_of(domain, objects, object, &object->placed);
    const double time_on = trail->seconds / (objects->step_end - objects->step_start);
    const Emission emission = {.add[FIELD_SWELLING] = outflow.swelling * (float)time_on};
    stamp_fields(domain, outflow.stamp, &emission,
                 (FieldBatch){.count = 1, .field = {FIELD_SWELLING}});
}

void fill_outflows(const Domain *domain, const Objects *objects) {
    const double start = objects->step_start;
    const double dt = objects->step_end - start;
    domain_charge_to(domain, FLUE_STAGE_EMIT);
    FOR_OBJECTS (object, objects) {
        const flue_emitter *emitter = &object->emitter;
        FieldSet held = 0; /* a rate gives its total however much air it goes into */
        held |= emitter->density > 0 && emitter->density_rate == 0 ? FIELD_BIT(FIELD_DENSITY) : 0;
        held |= emitter->fuel > 0 && emitter->fuel_rate == 0 ? FIELD_BIT(FIELD_FUEL) : 0;
        if (emitter->normal_speed <= 0 || !held || (double)emitter->stop < start ||
            (double)emitter->start >= start - time_rounding(start, dt)) {
            continue;
        }
        const Outflow outflow = outflow_of(domain, objects, object, &object->previous);
        const Emission emission = {.growth = outflow.swelling * (float)dt};
        stamp_fields(domain, outflow.stamp, &emission, take_batch(&held, MAX_EMIT_BATCH));
    }
}

bool blow(const Domain *domain, const Objects *objects, float pressure_weight) {
    ensure_same_lattice(objects, domain->cell_size);
    domain_charge_to(domain, FLUE_STAGE_EMIT);
    const double start = objects->step_start;
    const double rounding = time_rounding(start, objects->step_end - start);
    bool jet_started = false;
    FOR_OBJECTS (object, objects) {
        const flue_emitter *emitter = &object->emitter;
        if (!emitter_blows(object)) {
            continue;
        }
        const Trail trail = trail_between(objects, object, start, objects->step_end);
        for (int k = 0; k < trail.stamps; k++) {
            const Shape shape = stamp_shape(objects, object, &trail, k);
            Emission emission = emission_at(domain, emitter, stamp_time(&trail, k));
            emission.pressure_weight = pressure_weight;
            if (blows_unevenly(object)) {
                emission.varying =
                    (VaryingHold){.at = uneven_velocity, .objects = objects, .object = object};
            }
            for (int own_axis = 0; own_axis < domain->grid.dim; own_axis++) {
                for (int axis = 0; axis < 3; axis++) { /* the velocity turns with the shape */
                    emission.hold[FIELD_VELOCITY + axis] +=
                        emitter->velocity[own_axis] * shape.axes[own_axis][axis];
                }
            }
            hold_in_emitter(domain, objects, object, &shape, &emission);
        }
        if (trail.stamps > 0 && emitter->normal_speed != 0) {
            make_outflow(domain, objects, object, &trail);
        }
        jet_started |= trail.stamps > 0 && (double)emitter->start >= start - rounding;
    }
    return jet_started;
}

EmitterActivity emitter_activity(const Objects *objects) {
    const double dt = objects->step_end - objects->step_start;
    EmitterActivity activity = {0};
    FOR_OBJECTS (object, objects) {
        const flue_emitter *emitter = &object->emitter;
        const Trail trail = trail_between(objects, object, objects->step_start, objects->step_end);
        activity.any_blows |= trail.stamps > 0 && emitter_blows(object);
        if (trail.stamps == 0 || !emitter_fields(emitter)) {
            continue;
        }
        const float travel = object_travel(objects, object);
        const float noise_rate = emitter->noise > 0 ? emitter->noise_rate : 0;
        activity.any_switches |= trail.seconds < dt - time_rounding(objects->step_end, dt);
        activity.any_is_on = true;
        activity.any_changes |= has_rates(emitter) || noise_rate > 0 || travel > 0;
        activity.travel = MAX(activity.travel, travel);
        activity.noise_rate = MAX(activity.noise_rate, noise_rate);
    }
    return activity;
}

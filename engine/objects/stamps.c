/* A stamp is a shape, or a layer round one, with a weight that falls to zero at its edge. Held
 * values are scaled by that weight. Amounts are shared out by it, so they need its sum too. */
#include "engine/objects/stamps.h"

#include "engine/core/numbers.h"
#include "engine/core/slabs.h"
#include "engine/objects/layers.h"
#include "engine/objects/lifting.h"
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

void stamp_fields(const Domain *domain, Stamp stamp, const Emission *emission, FieldBatch batch) {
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
        args.gas_density = emission->gas_density;
        stage.reach = 1;
        stage.in = (Inputs){.near = {args.pressure, args.gas_density},
                            .skipped_axes = ALL_AXES_BUT(stamp.stagger)};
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

void apply_stamp(const Domain *domain, Stamp stamp, const Emission *emission) {
    FieldSet scalars =
        emission->erases ? present_fields(domain) & carried_fields() : emission_fields(emission);
    scalars &= ~FIELD_BITS(FIELD_COLOR, 3);
    if (emission->add[FIELD_SWELLING] != 0 && has_field(domain, FIELD_SWELLING)) {
        scalars |= FIELD_BIT(FIELD_SWELLING);
    }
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

void hold_in_emitter(const Domain *domain, const Objects *objects, const Object *object,
                     const Shape *shape, const Emission *emission) {
    const float softness = object->emitter.softness / domain->cell_size;
    if (emits_from_surface(&object->emitter)) {
        apply_stamp(domain, layer_for_holding(shape, layer_thickness(objects, object), softness),
                    emission);
    } else {
        emit_in_shape(domain, objects, shape, softness, emission);
    }
}

static void add_weights(const Domain *domain, const WeighArgs *args, Box box) {
    const Stage stage = {
        .kernel = domain->runtime->kernels->weigh, .grid = &domain->grid, .box = box};
    stage_run_now(&stage, args);
}

static double run_weigh(const Domain *domain, WeighArgs args, Box box) {
    const Grid *grid = &domain->grid;
    double total = 0;
    args.total = &total;
    if (args.solid_distance) { /* only the rank that owns a cell knows whether it is solid */
        begin_turn_in_box(grid, box, &total, sizeof total);
        add_weights(domain, &args, own_part(grid, box));
        end_turn_in_box(grid, box, &total, sizeof total);
    } else {
        add_weights(domain, &args, box);
    }
    return total;
}

/* `solid_distance` is NULL, unless the box lies inside the grid. */
static double sum_weights(const Domain *domain, const Stamp *stamp, Box box,
                          const float *solid_distance) {
    return run_weigh(domain, (WeighArgs){.stamp = *stamp, .solid_distance = solid_distance}, box);
}

/* Weighing such a stamp would take too long, and its edge is a negligible part of it. */
static bool dwarfs_lattice(const Domain *domain, Box stamp) {
    return box_volume(stamp) > 8 * box_volume(lattice_box(&domain->lattice)) + 1e5;
}

double weigh_in_air(const Domain *domain, const Stamp *stamp, const Emission *emission) {
    const Box box = cells_in(domain, shape_box(&stamp->shape, domain->grid.dim, stamp->outer));
    const WeighArgs args = {.stamp = *stamp,
                            .solid_distance = field_array(domain, FIELD_SOLID_DISTANCE),
                            .noise = emission->noise,
                            .noise_amount = emission->noise_amount};
    return box_is_empty(box) ? 0 : run_weigh(domain, args, box);
}

double weigh_layer(const Domain *domain, const Stamp *stamp) {
    const Box box = shape_box(&stamp->shape, domain->grid.dim, stamp->outer);
    if (dwarfs_lattice(domain, box)) {
        const float thickness = stamp->outer - (stamp->width + stamp->inner_width) / 2;
        return shape_area(&stamp->shape, domain->grid.dim) * (double)thickness;
    }
    return sum_weights(domain, stamp, grid_from_lattice(&domain->grid, box), NULL);
}

double weigh_stamp(const Domain *domain, const Stamp *stamp, const Shape *shape) {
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

Stamp volume_for_adding(const Domain *domain, const Objects *objects, const Shape *shape,
                        float softness) {
    const int dim = domain->grid.dim;
    const Shape thick = shape_thickened(*shape, dim, 1);
    return (Stamp){.shape = lifted_off_solids(domain, objects, shape, thick, 0.5f),
                   .outer = 0.5f,
                   .width = 1 + MIN(softness, shape_inradius(&thick, dim)),
                   .stagger = CENTERS};
}

double time_rounding(double time, double span) {
    return MIN(1e-7 * time, 1e-3 * span);
}

Passage passage_between(const Objects *objects, const Object *object, double from, double to) {
    Passage passage = {.from = MAX((double)object->emitter.start, from)};
    passage.seconds = MIN((double)object->emitter.stop, to) - passage.from;
    if (object->kind == FLUE_KIND_EMITTER &&
        passage.seconds > time_rounding(passage.from, to - from)) {
        const float spacing = MAX(emitter_inradius(objects, object) / 2, CLOSEST_STAMPS);
        const double share = (to - from) / (objects->step_end - objects->step_start);
        const float travel =
            is_obstacle(object) ? 0 : object_travel(objects, object) * (float)share;
        passage.stamps = (int)MIN(travel / spacing, MOST_STAMPS - 1) + 1;
    }
    return passage;
}

double stamp_time(const Passage *passage, int stamp) {
    return passage->from + passage->seconds * (stamp + 0.5) / passage->stamps;
}

Shape stamp_shape(const Objects *objects, const Object *object, const Passage *passage, int stamp) {
    return is_obstacle(object) ? object->placed
                               : object_shape_at(objects, object, stamp_time(passage, stamp));
}

Emission emission_at(const Domain *domain, const flue_emitter *emitter, double time) {
    Emission emission = {.noise = noise_at_time(domain, emitter->noise_size, emitter->noise_rate,
                                                emitter->seed, time),
                         .noise_amount = emitter->noise};
    memcpy(emission.color, emitter->color, sizeof emission.color);
    return emission;
}

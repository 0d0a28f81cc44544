#include "engine/objects/emitters.h"

#include "engine/fluid/forces.h"

#include <math.h>
#include <string.h>

enum { MOST_STAMPS = 1024 }; /* along the way that an emitter goes in one substep */

Roles dose_roles(const Dose *dose) {
    Roles roles = 0;
    for (int k = 0; k < 3; k++) {
        roles |= dose->hold[k] != 0 || dose->add[k] != 0 ? ROLE(DENSITY + k) : 0;
    }
    return roles & ROLE(DENSITY) && !is_white(dose->color) ? roles | ROLES(COLOR, 3) : roles;
}

Roles emitter_roles(const flue_emitter *e) {
    return dose_roles(&(Dose){.hold = {e->density, e->temperature, e->fuel},
                              .add = {e->density_rate, e->temperature_rate, e->fuel_rate},
                              .color = {e->color[0], e->color[1], e->color[2]}});
}

static void apply(flue_sim *sim, Stamp stamp, const Dose *dose) {
    const int dim = sim->grid.dim;
    const Box box = shape_box(&stamp.shape, dim, stamp.outer);
    const EmitArgs blank = {.stamp = stamp,
                            .noise = dose->noise,
                            .noise_amount = dose->noise_amount,
                            .keep = dose->erases ? 0 : 1,
                            .solids = solids_of(sim)};
    EmitArgs args = blank;
    args.stamp.stagger = CENTERS;
    const Roles roles = dose->erases ? sim->state.reserved : dose_roles(dose);
    for (int k = 0; k < 3; k++) {
        args.color[k] = roles & ROLE(DENSITY) ? array_of(sim, COLOR + k) : NULL;
        args.tint[k] = dose->color[k];
        if (roles & ROLE(DENSITY + k)) {
            args.field[args.count] = array_of(sim, DENSITY + k);
            args.hold[args.count] = dose->hold[k];
            args.add[args.count++] = dose->add[k];
        }
    }
    if (args.count > 0) {
        RUN(sim, emit, args, .box = box_intersection(box, grid_box(&sim->grid)),
            .cut_distance = CUT_DISTANCE, .out = CARRIED_OUTPUTS(sim));
    }
    for (int c = 0; c < dim; c++) {
        args = blank;
        args.stamp.stagger = c;
        args.count = 1;
        args.field[0] = array_of(sim, VELOCITY + c);
        args.hold[0] = dose->velocity[c];
        if (args.hold[0] != 0) {
            RUN(sim, emit, args, .box = box_intersection(box, box_of(sim, VELOCITY + c)),
                .cut_distance = CUT_DISTANCE, .out = {output_of(sim, VELOCITY + c)});
        }
    }
}

void press(flue_sim *sim, const Shape *shape, float softness, const Dose *dose) {
    const int dim = sim->grid.dim;
    const bool is_upright_box =
        shape->radius == 0 && shape->axes[0][0] == 1 && shape->axes[1][1] == 1;
    /* A shape smaller than a cell still holds the nearest one. */
    const Shape thick = shape_thickened(*shape, dim, is_upright_box ? 0.5f : sqrtf((float)dim) / 2);
    const float width = CLAMP(softness, 1e-5f, shape_depth(&thick, dim));
    apply(sim, (Stamp){thick, 2e-5f, width, CENTERS}, dose);
}

/* The sum of a stamp's weights over all the cells that the true shape stands for. */
static double weigh(const flue_sim *sim, const Stamp *stamp, const Shape *shape) {
    const int dim = sim->grid.dim;
    Box box = shape_box(&stamp->shape, dim, stamp->outer);
    for (int axis = 0; axis < dim; axis++) { /* only the true shape may spill out of the grid */
        const float reach = shape_reach(shape, dim, axis) - 1e-3f;
        if (shape->center[axis] - reach >= 0) {
            box.low[axis] = MAX(box.low[axis], 0);
        }
        if (shape->center[axis] + reach <= (float)sim->grid.cells[axis]) {
            box.high[axis] = MIN(box.high[axis], sim->grid.cells[axis]);
        }
    }
    if (box_volume(box) > 8 * box_volume(grid_box(&sim->grid)) + 1e5) {
        return shape_volume(&stamp->shape, dim); /* so large that its rim is nothing */
    }
    double total = 0;
    stage_run_now(&(Stage){.kernel = sim->runtime.kernels->weigh, .grid = &sim->grid, .box = box},
                  &(WeighArgs){*stamp, &total});
    return total;
}

/* Adds the rates for `seconds`, spread over the cells so that their total is exact. */
static void pour(flue_sim *sim, Object *object, const Shape *shape, double seconds, Dose dose) {
    const flue_emitter *e = &object->emitter;
    const int dim = sim->grid.dim;
    const Shape thick = shape_thickened(*shape, dim, 1);
    const float softness = MIN(e->softness / sim->cell_size, shape_depth(&thick, dim));
    const Stamp stamp = {thick, 0.5f, 1 + softness, CENTERS};
    if (box_volume(box_intersection(shape_box(&thick, dim, 1), grid_box(&sim->grid))) == 0) {
        return;
    }
    if (object->rate_weight == 0) {
        object->rate_weight = weigh(sim, &stamp, shape);
    }
    const float scale = (float)(seconds * object->volume / MAX(object->rate_weight, 1e-6));
    dose.add[0] = e->density_rate * scale;
    dose.add[1] = e->temperature_rate * scale;
    dose.add[2] = e->fuel_rate * scale;
    apply(sim, stamp, &dose);
    if (object->moved) {
        object->rate_weight = 0;
    }
}

static void emit_at(flue_sim *sim, Object *object, double time, double seconds) {
    const flue_emitter *e = &object->emitter;
    const double part = (time - sim->objects.since) / (sim->objects.until - sim->objects.since);
    const Pose pose = pose_between(&object->earlier_pose, &object->pose, part);
    const Shape shape =
        object->moved ? place_shape(&object->shape, &pose, time, sim->grid.dim, sim->cell_size)
                      : object->placed;
    Dose dose = {.noise = noise_at_time(sim, e->noise_size, e->noise_rate, e->seed, time),
                 .noise_amount = e->noise};
    memcpy(dose.color, e->color, sizeof dose.color);
    if (e->density_rate != 0 || e->temperature_rate != 0 || e->fuel_rate != 0) {
        pour(sim, object, &shape, seconds, dose);
    }
    dose.hold[0] = e->density;
    dose.hold[1] = e->temperature;
    dose.hold[2] = e->fuel;
    for (int k = 0; k < 9; k++) {
        dose.velocity[k % 3] +=
            k / 3 < sim->grid.dim ? e->velocity[k / 3] * shape.axes[k / 3][k % 3] : 0;
    }
    press(sim, &shape, e->softness / sim->cell_size, &dose);
}

bool emit(flue_sim *sim) {
    sim->runtime.chain.timer = FLUE_STAGE_EMIT;
    bool jet_started = false;
    FOR_OBJECTS (object, sim) {
        const flue_emitter *e = &object->emitter;
        const double from = MAX((double)e->start, sim->objects.since);
        const double seconds = MIN((double)e->stop, sim->objects.until) - from;
        /* Times are floats, so a start on a frame's edge may lie a hair inside the frame before. */
        const double hair = MIN(1e-7 * from, 1e-3 * (sim->objects.until - sim->objects.since));
        if (object->is_obstacle || seconds <= hair) {
            continue;
        }
        const float spacing = MAX(shape_depth(&object->placed, sim->grid.dim) / 2, 0.7f);
        const float travel = shape_travel(&object->earlier, &object->placed, sim->grid.dim);
        const int stamps = (int)MIN(travel / spacing, MOST_STAMPS - 1) + 1;
        for (int k = 0; k < stamps; k++) {
            emit_at(sim, object, from + seconds * (k + 0.5) / stamps, seconds / stamps);
        }
        jet_started |=
            dot3(e->velocity, e->velocity) > 0 && (double)e->start >= sim->objects.since - hair;
    }
    return jet_started;
}

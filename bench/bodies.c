/* The bodies' part of a frame, alone: tracers all over the developed plume, and a pile of balls. */
#include "engine/api/sim.h"

#include "bench/cases.h"
#include "tools/lib/scene_file/forms.h"
#include "tools/lib/scene_file/schema.h"

#include <math.h>

enum { SETTLING_FRAMES = 40 };

static void advance(void *context) {
    const Stepper *stepper = context;
    bodies_step(&stepper->sim->bodies, stepper->sim->gas.time, (float)stepper->dt);
}

static void run(void *state) {
    Stepper *stepper = state;
    runtime_run(&stepper->sim->runtime, INFINITY, advance, stepper);
}

static Stepper *populate(Stepper *stepper, const Case *self, const flue_shape *source,
                         const flue_body *body, Problem *problem) {
    stepper->points = self->size;
    stepper->total =
        (flue_stats){.substeps = 1, .threads = info_of(stepper->sim).threads, .seconds = 1};
    if (!succeeded(flue_add_body(stepper->sim, source, body, NULL), flue_message(stepper->sim),
                   problem)) {
        stepper_finish(stepper);
        return NULL;
    }
    for (int frame = 0; frame < (source ? 1 : SETTLING_FRAMES); frame++) {
        run(stepper);
    }
    return stepper;
}

static void *set_up_tracers(const Case *self, Problem *problem) {
    Stepper *stepper =
        step_method.set_up(&(Case){.dim = 2, .size = 1024, .threads = self->threads}, problem);
    Item item;
    item_defaults(&item, ITEM_PARTICLES);
    item.shape = (flue_shape){sizeof item.shape, FLUE_SHAPE_BOX, {0.5f, 0.5f}, 1, {1, 1}};
    item.body.capacity = item.body.burst = self->size;
    if (stepper) {
        stepper->sim->settings.integrator = FLUE_INTEGRATOR_MIDPOINT;
    }
    return stepper ? populate(stepper, self, &item.shape, &item.body, problem) : NULL;
}

/* The pile is 40 balls deep, and as wide as it takes. */
static void *set_up_balls(const Case *self, Problem *problem) {
    const flue_host host = host_for(self);
    flue_grid grid;
    flue_sim *sim = NULL;
    flue_error error;
    flue_body body;
    Item item;
    flue_grid_init(&grid);
    item_defaults(&item, ITEM_BALLS);
    grid.cells[0] = self->size / 25, grid.cells[1] = 80;
    item.count = self->size;
    item.size[0] = (float)grid.cells[0] / 80, item.center[0] = item.size[0] / 2,
    item.center[1] = 0.02f;
    item.body.radius = 0.009f, item.body.drag = 0.1f;
    Stepper *stepper = NULL;
    if (build_form(&item, 2, &body, problem) &&
        succeeded(flue_create(&grid, NULL, &host, &sim, &error), error.message, problem)) {
        stepper = stepper_create(sim, 1.0 / 60, problem);
        stepper = stepper ? populate(stepper, self, NULL, &body, problem) : NULL;
    }
    free_form(&body);
    return stepper;
}

const Method tracers_method = {set_up_tracers, run, stepper_finish};
const Method balls_method = {set_up_balls, run, stepper_finish};

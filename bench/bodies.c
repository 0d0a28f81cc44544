/* The bodies' part of a frame, alone: tracers all over the developed plume, and a pile of balls. */
#include "engine/api/sim.h"

#include "bench/cases.h"
#include "tools/lib/scene_file/forms.h"
#include "tools/lib/scene_file/schema.h"

#include <math.h>

enum {
    SETTLING_FRAMES = 40,  /* for the pile to come to rest before it is timed */
    PILE_GRID_HEIGHT = 80, /* cells in one metre */
    BALLS_PER_COLUMN = 25  /* of cells, which with this radius makes the pile 40 balls deep */
};
#define BALL_RADIUS 0.009f /* m */

static void advance(void *context) {
    const Stepper *stepper = context;
    const float dt = (float)stepper->dt;
    bodies_step(&stepper->sim->bodies,
                (BodyStep){.end = stepper->sim->gas.time, .dt = dt, .frame = dt});
}

static void run(void *state) {
    Stepper *stepper = state;
    runtime_run(&stepper->sim->runtime, INFINITY, advance, stepper);
}

/* Adds the body and lets it settle. On failure it frees the stepper, and returns NULL. */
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
    const Case plume = {.dim = 2, .size = standard_plume_size(2), .threads = self->threads};
    Stepper *stepper = step_method.set_up(&plume, problem);
    if (!stepper) {
        return NULL;
    }
    stepper->sim->settings.integrator = FLUE_INTEGRATOR_MIDPOINT;
    flue_shape whole_grid;
    flue_shape_init(&whole_grid);
    whole_grid.kind = FLUE_SHAPE_BOX;
    whole_grid.center[0] = whole_grid.center[1] = 0.5f;
    whole_grid.extent[0] = whole_grid.extent[1] = 1;
    Item item;
    item_defaults(&item, ITEM_PARTICLES);
    item.body.capacity = self->size;
    item.body.burst = self->size;
    return populate(stepper, self, &whole_grid, &item.body, problem);
}

/* The pile is always as deep, and as wide as it takes. */
static void *set_up_balls(const Case *self, Problem *problem) {
    flue_grid grid;
    flue_grid_init(&grid);
    grid.cells[0] = self->size / BALLS_PER_COLUMN;
    grid.cells[1] = PILE_GRID_HEIGHT;

    Item item;
    item_defaults(&item, ITEM_BALLS);
    item.count = self->size;
    item.size[0] = (float)grid.cells[0] / (float)PILE_GRID_HEIGHT;
    item.center[0] = item.size[0] / 2;
    item.center[1] = 0.02f;
    item.body.radius = BALL_RADIUS;
    item.body.drag = 0.1f;

    const flue_host host = host_for(self);
    flue_sim *sim = NULL;
    flue_error error;
    flue_body body;
    Stepper *stepper = NULL;
    if (build_form(&item, 2, (Vector){0}, &body, problem) &&
        succeeded(flue_create(&grid, NULL, &host, &sim, &error), error.message, problem)) {
        stepper = stepper_create(sim, 1.0 / 60, problem);
        stepper = stepper ? populate(stepper, self, NULL, &body, problem) : NULL;
    }
    free_form(&body);
    return stepper;
}

const Method tracers_method = {.set_up = set_up_tracers, .run = run, .tear_down = stepper_finish};
const Method balls_method = {.set_up = set_up_balls, .run = run, .tear_down = stepper_finish};

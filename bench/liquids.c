/* How the cost of a step grows with the number of a liquid's particles. The dam is that of
 * scenes/dam3d.ini, on a finer grid for more particles, with steps that shorten as the cells do. */
#include "bench/cases.h"

#include <math.h>

enum { SETTLING_FRAMES = 3 };

#define DAM_WIDTH 0.4f  /* m, in a box of 1 m */
#define DAM_HEIGHT 0.6f /* m */

/* A frame lasts as long as this speed, in m/s, takes to cross a cell. FLIP then takes one step
 * in it, and SPH two. */
#define CROSSING_SPEED 8.0

/* Along a side, for about as many particles as the case asks for. */
static int cells_for(const Case *self) {
    const double when_full = self->size / (double)(DAM_WIDTH * DAM_HEIGHT);
    return (int)lround(pow(when_full, 1.0 / self->dim) / 2);
}

static flue_status release_dam(flue_sim *sim, double dt) {
    flue_liquid water;
    flue_liquid_init(&water);
    flue_shape dam;
    flue_shape_init(&dam);
    dam.kind = FLUE_SHAPE_BOX; /* whose middle is the grid's corner */
    dam.extent[0] = 2 * DAM_WIDTH;
    dam.extent[1] = 2 * DAM_HEIGHT;
    dam.extent[2] = 2;
    flue_status status = flue_add_liquid(sim, &water, NULL);
    status = status == FLUE_OK ? flue_pour(sim, &dam, 0, NULL) : status;
    for (int frame = 0; frame < SETTLING_FRAMES && status == FLUE_OK; frame++) {
        status = flue_step(sim, dt, NULL);
    }
    return status;
}

static void *set_up(const Case *self, Problem *problem) {
    const flue_host host = host_for(self);
    flue_grid grid;
    flue_grid_init(&grid);
    for (int axis = 0; axis < 3; axis++) {
        grid.cells[axis] = axis < self->dim ? cells_for(self) : 0;
    }
    flue_settings settings;
    flue_settings_init(&settings);
    settings.liquid_method = self->variant;
    const double dt = 1 / (CROSSING_SPEED * cells_for(self));
    flue_sim *sim = NULL;
    flue_error error;
    if (!succeeded(flue_create(&grid, &settings, &host, &sim, &error), error.message, problem) ||
        !succeeded(release_dam(sim, dt), flue_message(sim), problem)) {
        flue_destroy(sim);
        return NULL;
    }
    Stepper *stepper = stepper_create(sim, dt, problem);
    if (stepper) {
        stepper->points = liquid_view_of(sim).count;
    }
    return stepper;
}

const Method dam_method = {.set_up = set_up, .run = stepper_run, .tear_down = stepper_finish};

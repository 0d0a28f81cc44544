/* The window must hold the smoke, all that the next step can bring smoke to, and a margin of air
 * round that. A side that has to move out goes further than it must, and sides move in only when
 * that saves much, so most steps keep their window. */
#include "engine/fluid/window_choice.h"

#include "engine/core/numbers.h"
#include "engine/fluid/combustion.h"
#include "engine/fluid/passing_obstacles.h"
#include "engine/fluid/release.h"
#include "engine/fluid/smoke_extent.h"
#include "engine/forces/demands.h"
#include "engine/objects/layers.h"
#include "engine/objects/motion.h"

#include <math.h>

/* The margin is follow_margin for a cloud up to this many cells wide, and grows in proportion for a
 * wider one. An open side lets a cloud rise too freely, by an amount that falls with the cube of
 * its distance in widths, but in 2D only with the square. These keep that to a few percent. */
#define WIDTH_FOR_MARGIN_3D 50.0f
#define WIDTH_FOR_MARGIN_2D 10.0f

/* The head of a jet rolls up to about this fraction of the way that its core goes. */
#define JET_SPREAD 0.2f

/* A side that moves leaves half a block to spare, and this fraction of the window's length. */
#define SPARE_FRACTION 0.04f

/* A window that is large enough shrinks only to this fraction of its cells, or less. */
#define WORTH_SHRINKING 0.7

/* In the physical model: the volumes that a volume of air gains when all of its oxygen is burnt. */
#define MOST_SWELLING_OF_AIR 7.0

static int dimensions_of(const flue_grid *lattice) {
    return lattice->cells[2] > 0 ? 3 : 2;
}

/* Whether a side moves or heats the air, or brings smoke. */
static bool side_is_source(const flue_grid *lattice, int side) {
    const int kind = lattice->boundary[side];
    const float *velocity = lattice->side_velocity[side];
    return kind == FLUE_BOUNDARY_INFLOW ||
           (kind == FLUE_BOUNDARY_WALL && dot3(velocity, velocity) > 0) ||
           (kind != FLUE_BOUNDARY_PERIODIC && lattice->side_heated[side]);
}

/* The layer of a box's cells that lies against one of its sides. */
static Box layer_at_side(Box box, int side) {
    const int axis = side / 2;
    box.low[axis] = side % 2 ? box.high[axis] - 1 : box.low[axis];
    box.high[axis] = box.low[axis] + 1;
    return box;
}

/* The least window that holds the part of a box that is in the lattice, which must not be empty. */
static Box window_round(const flue_grid *lattice, Box box) {
    const Box whole = lattice_box(lattice);
    box = box_intersection(box, whole);
    for (int axis = 0; axis < 3; axis++) {
        const int low_side = 2 * axis;
        const bool wraps = lattice->boundary[low_side] == FLUE_BOUNDARY_PERIODIC;
        const int blocks = (box.high[axis] + WINDOW_BLOCK - 1) / WINDOW_BLOCK;
        box.low[axis] = wraps ? 0 : box.low[axis] / WINDOW_BLOCK * WINDOW_BLOCK;
        box.high[axis] = wraps ? whole.high[axis] : MIN(blocks * WINDOW_BLOCK, whole.high[axis]);
    }
    return box;
}

Box first_window(const flue_grid *lattice) {
    return lattice->follow ? window_round(lattice, (Box){.high = {1, 1, 1}}) : lattice_box(lattice);
}

bool is_possible_window(const flue_grid *lattice, Box window) {
    const Box whole = lattice_box(lattice);
    for (int axis = 0; axis < 3; axis++) {
        if (window.low[axis] < 0 || window.low[axis] >= window.high[axis] ||
            window.high[axis] > whole.high[axis]) {
            return false;
        }
    }
    return box_contains(window, window_round(lattice, window));
}

/* ---- What a step can reach ------------------------------------------------------------------ */

typedef struct Forecast {
    const Gas *gas;
    const Objects *objects;
    const flue_settings *settings;
    float dt;
} Forecast;

/* The cells by which a box swells when its volume grows by this many. */
static float swelling(Box box, int dim, double added_volume) {
    double area = 0;
    for (int axis = 0; axis < dim; axis++) {
        area += 2 * box_volume(box) / (box.high[axis] - box.low[axis]);
    }
    /* A ball in the box has about half of its area. */
    return (float)MIN(2 * added_volume / area, (double)FURTHEST_CELL);
}

typedef struct FuelSum {
    const Domain *domain;
    double total;
} FuelSum;

static void sum_fuel(void *context) {
    FuelSum *sum = context;
    sum->total = sum_field(sum->domain, FIELD_FUEL);
}

/* A fire that has yet to start shows nothing in the velocity, so this supposes that all is alight.
 */
static Box swollen_by_fire(const Forecast *forecast, Box smoke) {
    const Domain *domain = &forecast->gas->domain;
    const flue_settings *settings = forecast->settings;
    const bool burns = is_physical(settings) && has_field(domain, FIELD_FUEL);
    if (box_is_empty(smoke) || !(burns || expanding_flame(domain, settings))) {
        return smoke;
    }
    FuelSum fuel = {.domain = domain};
    runtime_run(domain->runtime, box_volume(grid_box(&domain->grid)), sum_fuel, &fuel);
    const float burnt = MIN(settings->burn_rate * forecast->dt, 1);
    double added_volume = fuel.total * (double)(burnt * settings->expansion);
    if (burns) { /* it mixes in a few substeps, but only with the air that is there */
        added_volume = MIN(fuel.total * (double)swelling_per_fuel(settings),
                           MOST_SWELLING_OF_AIR * box_volume(smoke));
    }
    return grown_by(smoke, domain->grid.dim, swelling(smoke, domain->grid.dim, added_volume));
}

/* The cells that an emitter's jet covers in some seconds, from the box that the emitter sweeps. */
static Box stretched_by_jet(const Forecast *forecast, const Object *object, Box box,
                            float seconds) {
    const int dim = forecast->objects->dim;
    const float *own = object->emitter.velocity;
    const float cells_per_speed = seconds / forecast->objects->cell_size;
    const Motion motion =
        object_motion(forecast->objects, object, forecast->gas->time, (double)forecast->dt);
    const float turn = MIN(motion.turn_rate * forecast->dt * (float)(PI / 180), 2);
    const float spread = sqrtf(dot3(own, own)) * (turn + JET_SPREAD) +
                         MAX(object->emitter.normal_speed, 0) +
                         fabsf(object->emitter.inherit) * motion.speed;
    for (int axis = 0; axis < dim; axis++) {
        float speed = 0;
        for (int own_axis = 0; own_axis < dim; own_axis++) {
            speed += own[own_axis] * object->placed.axes[own_axis][axis];
        }
        box = box_stretched(box, axis, (speed - spread) * cells_per_speed,
                            (speed + spread) * cells_per_speed);
    }
    return box;
}

/* Where an emitter goes while it is on, and where what it gives can get to. */
static Box reach_of_emitter(const Forecast *forecast, const Object *object) {
    const flue_settings *settings = forecast->settings;
    const flue_emitter *emitter = &object->emitter;
    const Domain *domain = &forecast->gas->domain;
    const int dim = domain->grid.dim;
    const double now = forecast->gas->time;
    const double end = now + (double)forecast->dt;
    const double from = MAX((double)emitter->start, now);
    const double to = MIN((double)emitter->stop, end);
    if (from > to || (double)emitter->stop <= now) {
        return (Box){0};
    }
    Box box = object_swept_box(forecast->objects, object, from, to);
    box = grown_by(box, dim, layer_thickness(forecast->objects, object));
    box = box_intersection(box_grown(box, dim, 1), lattice_box(&domain->lattice));
    if (box_is_empty(box)) {
        return box;
    }
    const float seconds = (float)(end - from);
    const Release release = release_of(domain, forecast->objects, object, settings, seconds);
    box = grown_by(box, dim, swelling(box, dim, release.added_volume));
    const float sunk = release.sinking * seconds * seconds / (2 * domain->cell_size);
    const float risen = release.rising * seconds * seconds / (2 * domain->cell_size);
    box = box_stretched(box, 1, MIN(sunk, risen), MAX(sunk, risen));
    for (int axis = 0; axis < dim; axis++) {
        const float drift = settings->wind[axis] * seconds / domain->cell_size;
        box = box_stretched(box, axis, drift, drift);
    }
    return stretched_by_jet(forecast, object, box, seconds);
}

/* The cells of the lattice that may have smoke by the end of the step. */
static Box reach_of_step(const Forecast *forecast, Box touched) {
    const Domain *domain = &forecast->gas->domain;
    const Box whole = lattice_box(&domain->lattice);
    const double now = forecast->gas->time;
    Box box = smoke_extent(domain, forecast->settings, grid_box(&domain->grid), forecast->dt);
    box = box_union(swollen_by_fire(forecast, box), touched);
    FOR_OBJECTS (object, forecast->objects) {
        if (object->kind == FLUE_KIND_EMITTER) {
            box = box_union(box, reach_of_emitter(forecast, object));
        }
    }
    const Period frame = {.from = now, .to = now + (double)forecast->dt};
    box = reach_with_forces(domain, forecast->objects, frame, box);
    for (int side = 0; side < 2 * dimensions_of(&domain->lattice); side++) {
        if (side_is_source(&domain->lattice, side)) {
            const int axis = side / 2;
            const float travel =
                domain->lattice.side_velocity[side][axis] * forecast->dt / domain->cell_size;
            box = box_union(box, box_stretched(layer_at_side(whole, side), axis, travel, travel));
        }
    }
    return box_intersection(pushed_by_obstacles(forecast->objects, now, (double)forecast->dt, box),
                            whole);
}

/* ---- The window round it -------------------------------------------------------------------- */

static Box with_margin(Box smoke, int dim, const flue_settings *settings) {
    int width = smoke.high[0] - smoke.low[0];
    for (int axis = 1; axis < dim; axis++) {
        width = MIN(width, smoke.high[axis] - smoke.low[axis]);
    }
    const float scale =
        MAX((float)width / (dim == 3 ? WIDTH_FOR_MARGIN_3D : WIDTH_FOR_MARGIN_2D), 1);
    return grown_by(smoke, dim, scale * (float)settings->follow_margin);
}

/* Each side goes to a little beyond what is needed, unless it is already between the two. */
static Box fitted_window(const flue_grid *lattice, Box present, Box needed) {
    Box roomy = needed;
    for (int axis = 0; axis < dimensions_of(lattice); axis++) {
        const float spare =
            WINDOW_BLOCK / 2.0f + SPARE_FRACTION * (float)(needed.high[axis] - needed.low[axis]);
        roomy = box_stretched(roomy, axis, -spare, spare);
        if (present.low[axis] <= needed.low[axis]) {
            roomy.low[axis] = MAX(roomy.low[axis], present.low[axis]);
        }
        if (present.high[axis] >= needed.high[axis]) {
            roomy.high[axis] = MIN(roomy.high[axis], present.high[axis]);
        }
    }
    return window_round(lattice, roomy);
}

Box choose_window(const Gas *gas, const Objects *objects, const flue_settings *settings,
                  Box touched, double dt) {
    const Domain *domain = &gas->domain;
    const int dim = domain->grid.dim;
    const flue_grid *lattice = &domain->lattice;
    const Box whole = lattice_box(lattice);
    const Box present = grid_window(&domain->grid);
    const Forecast forecast = {
        .gas = gas, .objects = objects, .settings = settings, .dt = (float)dt};
    Box needed = with_margin(reach_of_step(&forecast, touched), dim, settings);
    /* Nothing but the window holds painted walls, so it never leaves them. */
    needed = box_union(needed, grown_by(painted_extent(domain), dim, SOLID_BAND));
    needed = box_intersection(needed, whole);
    if (box_is_empty(needed)) {
        needed = box_shifted((Box){.high = {1, 1, 1}}, present.low, 1);
    }
    /* Only the window that the smoke itself needs takes in obstacles, or one that was leaving
     * would draw the window after it. */
    const Box for_smoke = fitted_window(lattice, present, needed);
    needed = box_union(needed, stirred_near(objects, gas->time, dt, for_smoke));
    needed = box_intersection(needed, whole);
    const Box fitted = fitted_window(lattice, present, needed);
    const Box stirred = box_intersection(stirred_near(objects, gas->time, dt, present), whole);
    const bool will_do = box_contains(present, box_union(needed, stirred)) &&
                         box_volume(fitted) > WORTH_SHRINKING * box_volume(present);
    return will_do ? present : fitted;
}

bool window_cuts_smoke(const Gas *gas, const Objects *objects, const flue_settings *settings) {
    const Domain *domain = &gas->domain;
    const Box whole = lattice_box(&domain->lattice);
    const Box window = grid_window(&domain->grid);
    bool cuts = false;
    for (int side = 0; side < 2 * domain->grid.dim; side++) {
        const Box layer = layer_at_side(grid_box(&domain->grid), side);
        cuts |=
            is_cut_side(domain, side) && !box_is_empty(smoke_extent(domain, settings, layer, 0));
        cuts |= side_is_source(&domain->lattice, side) &&
                !box_contains(window, layer_at_side(whole, side));
    }
    FOR_OBJECTS (object, objects) {
        const flue_emitter *emitter = &object->emitter;
        const bool is_on = object->kind == FLUE_KIND_EMITTER &&
                           (double)emitter->start < objects->step_end &&
                           (double)emitter->stop >= objects->step_end;
        const Box covered = box_intersection(shape_box(&object->placed, objects->dim, 0), whole);
        cuts |= is_on && !box_contains(window, covered);
    }
    return cuts;
}

#include "tools/lib/scene_file/timing.h"

#include <math.h>

#define MAX_RUN_UP_STEPS 1e9

/* A position's error is within this fraction of it, which is a few roundings of a float. That is
 * never taken to be more than a small part of a step, which would show in slow motion. */
#define POSITION_ROUNDING 2e-7
#define LARGEST_SNAP 1e-3

/* As an item's time: before the first step, but after the objects and the liquids. */
#define START_OF_RUN_UP (-0.5)

static const Track *speed_track(const Scene *scene) {
    return find_track(&scene->tracks, "time", "speed");
}

double speed_at(const Scene *scene, double film_time) {
    const Track *track = speed_track(scene);
    return track ? track_value(track, film_time) : scene->speed;
}

double mean_speed(const Scene *scene, double from, double to) {
    const Track *track = speed_track(scene);
    return track && to > from ? track_integral(track, from, to) / (to - from)
                              : speed_at(scene, from);
}

double steps_in_frame(const Scene *scene, int frame) {
    return mean_speed(scene, (frame - 1) * scene->frame_seconds, frame * scene->frame_seconds);
}

double position_of_frame(const Scene *scene, int frame) {
    return frame * mean_speed(scene, 0, frame * scene->frame_seconds);
}

double snapped_position(double position) {
    const double whole = round(position);
    return fabs(position - whole) <= MIN(POSITION_ROUNDING * whole, LARGEST_SNAP) ? whole
                                                                                  : position;
}

bool needs_look_ahead(const Scene *scene) {
    return speed_track(scene) || scene->speed != floorf(scene->speed);
}

bool resolve_run_up(Scene *scene, Problem *problem) {
    if (scene->run_up == 0) {
        return true;
    }
    const double steps = MAX(round(scene->run_up / scene->frame_seconds), 1);
    if (steps > MAX_RUN_UP_STEPS) {
        const Section *section = find_section(&scene->document, "time");
        set_problem(problem, WRONG_INPUT, "it would take %.3g frames, and the limit is %.3g", steps,
                    MAX_RUN_UP_STEPS);
        return add_location(&scene->document, section, find_entry(section, "run_up"), problem);
    }
    scene->run_up_steps = (int)steps;
    for (size_t k = 0; k < scene->count; k++) {
        Item *item = &scene->items[k];
        item->seconds = item->time ? item->seconds : MIN(item->seconds, START_OF_RUN_UP);
    }
    return true;
}

static void shift_span(const Scene *scene, const Item *item, float *start, float *stop) {
    if (find_entry(item->section, "start")) {
        *start = (float)MIN(library_time(scene, *start), MAX_SCENE_SECONDS);
    }
    *stop = (float)MIN(library_time(scene, *stop), MAX_SCENE_SECONDS);
}

Item with_library_times(const Scene *scene, const Item *item) {
    Item copy = *item;
    switch (item->kind) {
    case ITEM_EMITTER:
        shift_span(scene, item, &copy.emitter.start, &copy.emitter.stop);
        break;
    case ITEM_OBSTACLE:
        shift_span(scene, item, &copy.obstacle.start, &copy.obstacle.stop);
        break;
    case ITEM_TAP:
        shift_span(scene, item, &copy.tap.start, &copy.tap.stop);
        break;
    case ITEM_DRAIN:
        shift_span(scene, item, &copy.drain.start, &copy.drain.stop);
        break;
    case ITEM_FORCE:
        shift_span(scene, item, &copy.force.start, &copy.force.stop);
        break;
    default:
        break;
    }
    return copy;
}

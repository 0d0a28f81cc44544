/* Wrappers that return the results of the library's queries by value. They ignore the status: given
 * a valid simulation and id these queries cannot fail, and otherwise they return defaults. */
#ifndef TOOLS_LIB_SUPPORT_QUERIES_H
#define TOOLS_LIB_SUPPORT_QUERIES_H

#include <flue/flue.h>
#include <math.h>
#include <stdbool.h>

#define OXYGEN_IN_AIR 0.2095f /* FLUE_FIELD_OXYGEN where nothing has burnt */

static inline flue_info info_of(flue_sim *sim) {
    flue_info info;
    flue_info_init(&info);
    flue_get_info(sim, &info);
    return info;
}

static inline flue_settings settings_of(flue_sim *sim) {
    flue_settings settings;
    flue_settings_init(&settings);
    flue_get_settings(sim, &settings);
    return settings;
}

/* `field` is one of FLUE_FIELD_. */
static inline flue_view view_of(flue_sim *sim, int32_t field) {
    flue_view view;
    flue_view_init(&view);
    flue_view_field(sim, field, &view);
    return view;
}

/* Returns how many times finer than the grid's cells those of a view are. */
static inline int refinement(const flue_view *view, const flue_info *info) {
    return view->cell_size > 0 ? (int)lroundf(info->cell_size / view->cell_size) : 1;
}

/* A loop that declares `id` and sets it to the id of each body in turn. */
#define FOR_BODY_IDS(id, sim) for (flue_id id = 0; (id = flue_next_id(sim, FLUE_KIND_BODY, id));)

/* Returns a body's parameters. */
static inline flue_body body_of(flue_sim *sim, flue_id id) {
    flue_body body;
    flue_body_init(&body);
    flue_get_body(sim, id, &body);
    return body;
}

/* Returns a view of the current positions and velocities of a body's points. */
static inline flue_body_view body_view_of(flue_sim *sim, flue_id id) {
    flue_body_view points;
    flue_body_view_init(&points);
    flue_view_body(sim, id, &points);
    return points;
}

/* Returns a view of the particles of all liquids. */
static inline flue_liquid_view liquid_view_of(flue_sim *sim) {
    flue_liquid_view particles;
    flue_liquid_view_init(&particles);
    flue_view_liquids(sim, &particles);
    return particles;
}

static inline flue_liquid material_of(flue_sim *sim, int32_t number) {
    flue_liquid material;
    flue_liquid_init(&material);
    flue_get_liquid(sim, number, &material);
    return material;
}

/* Returns the distance to one liquid's surface. The only liquid has no field of its own. */
static inline flue_view own_distance_view(flue_sim *sim, int32_t number) {
    const bool is_only = number == 0 && liquid_view_of(sim).liquid_count == 1;
    return view_of(sim,
                   is_only ? FLUE_FIELD_LIQUID_DISTANCE : FLUE_FIELD_DISTANCE_TO_LIQUID + number);
}

/* Its depth is 0 if the simulation has no waves. */
static inline flue_waves waves_of(flue_sim *sim) {
    flue_waves waves;
    flue_waves_init(&waves);
    flue_get_waves(sim, &waves);
    return waves;
}

/* As flue_next_id, for the obstacles that have started and have not stopped. */
static inline flue_id next_present_obstacle(flue_sim *sim, flue_id id) {
    const double time = info_of(sim).time * (1 + 1e-6); /* docs/api.md has this rule */
    while ((id = flue_next_id(sim, FLUE_KIND_OBSTACLE, id))) {
        flue_obstacle obstacle;
        flue_obstacle_init(&obstacle);
        const float never = obstacle.stop;
        flue_get_obstacle(sim, id, &obstacle);
        if (time >= (double)obstacle.start &&
            (time < (double)obstacle.stop || obstacle.stop == never)) {
            break;
        }
    }
    return id;
}

static inline flue_machine this_machine(void) {
    flue_machine machine;
    flue_machine_init(&machine);
    flue_get_machine(&machine);
    return machine;
}

#endif

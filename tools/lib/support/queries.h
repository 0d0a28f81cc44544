/* Wrappers that return the results of the library's queries by value. They ignore the status: given
 * a valid simulation and id these queries cannot fail, and otherwise they return defaults. */
#ifndef TOOLS_LIB_SUPPORT_QUERIES_H
#define TOOLS_LIB_SUPPORT_QUERIES_H

#include <flue/flue.h>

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

static inline flue_machine this_machine(void) {
    flue_machine machine;
    flue_machine_init(&machine);
    flue_get_machine(&machine);
    return machine;
}

#endif

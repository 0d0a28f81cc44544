#include "tools/lib/scene_file/versions.h"

void restore_first_defaults(flue_settings *settings) {
    settings->advection = FLUE_ADVECTION_MACCORMACK;
}

/* Whether the scene names a backtrace while it has yet to name an advection scheme. */
static bool names_backtrace_first(const Scene *scene, const Section *solver) {
    if (find_entry(solver, "backtrace")) {
        return true;
    }
    for (size_t k = 0; k < scene->count; k++) {
        const Item *item = &scene->items[k];
        if (item->kind == ITEM_CHANGE && find_entry(item->section, "solver.advection")) {
            return false;
        }
        if (item->kind == ITEM_CHANGE && find_entry(item->section, "solver.backtrace")) {
            return true;
        }
    }
    return false;
}

/* Most scenes state no version. One that chooses a backtrace was written for a scheme that has one,
 * and split would ignore its choice. */
void resolve_advection(Scene *scene) {
    const Section *solver = find_section(&scene->document, "solver");
    if (!find_entry(solver, "advection") &&
        (scene->version == 1 || names_backtrace_first(scene, solver))) {
        scene->settings.advection = FLUE_ADVECTION_MACCORMACK;
    }
}

bool assume_earlier_version(Scene *scene) {
    if (scene->version == 1 || find_entry(find_section(&scene->document, "scene"), "version")) {
        return false;
    }
    scene->version--;
    resolve_advection(scene);
    return true;
}

/* These are the first mistakes that anyone makes, since every effect is off until it is set. Very
 * many things can heat the air or move it, so those two notes are only for the plainest scenes. */
#include "tools/lib/scene_file/source_advice.h"

#include "tools/lib/scene_file/note.h"
#include "tools/lib/scene_file/used_keys.h"
#include "tools/lib/support/words.h"

static bool gives_nothing(const Scene *scene, size_t index) {
    const Section *section = scene->items[index].section;
    for (size_t e = 0; e < section->count; e++) {
        CHECK(!is_one_of(section->entries[e].key,
                         "power|fuel|fuel_rate|density|density_rate|temperature|temperature_rate|"
                         "velocity|normal_speed|inherit|collide"));
    }
    for (size_t k = 0; k < scene->count; k++) {
        CHECK(scene->items[k].kind != ITEM_ADJUST || scene->items[k].target_index != index);
    }
    return true;
}

static void note_empty_emitters(const Scene *scene) {
    const char *cure = uses_model(scene, FLUE_COMBUSTION_PHYSICAL)
                           ? "a burner needs a power in kW"
                           : "set its density for smoke, or its temperature, fuel or velocity";
    for (size_t k = 0; k < scene->count; k++) {
        if (scene->items[k].kind == ITEM_EMITTER && gives_nothing(scene, k)) {
            print_note(scene, scene->items[k].section, NULL, "it gives nothing; %s", cure);
        }
    }
}

/* Whether the scene is only still air in the simple model, with emitters and obstacles that stand
 * still, and sides that neither heat the air nor push it. */
static bool is_plain(const Scene *scene) {
    CHECK(scene->settings.combustion_model == FLUE_COMBUSTION_SIMPLE && scene->tracks.count == 0);
    for (int field = 0; field < COUNT_OF(scene->initial); field++) {
        CHECK(!scene->initial[field]);
    }
    for (int side = 0; side < 2 * scene->dim; side++) {
        CHECK(!scene->grid.side_heated[side] &&
              scene->grid.boundary[side] != FLUE_BOUNDARY_INFLOW &&
              vector_length(vector_of(scene->grid.side_velocity[side])) == 0);
    }
    for (size_t k = 0; k < scene->count; k++) {
        const Item *item = &scene->items[k];
        CHECK((item->kind == ITEM_EMITTER || item->kind == ITEM_OBSTACLE) && stands_still(item));
    }
    return true;
}

/* Returns whether it printed the note. */
static bool note_unlit_fuel(const Scene *scene) {
    const Item *source = NULL;
    for (size_t k = 0; k < scene->count; k++) {
        const Item *item = &scene->items[k];
        if (item->kind == ITEM_EMITTER) {
            /* Noise can raise a temperature above the emitter's own. */
            const float hottest = item->emitter.temperature * (1 + item->emitter.noise);
            CHECK(MAX(hottest, 0) < scene->settings.ignition &&
                  item->emitter.temperature_rate <= 0);
            source = !source && item_emits_fuel(item) && item->emitter.power == 0 ? item : source;
        }
    }
    CHECK(source && scene->settings.burn_rate > 0);
    print_note(scene, source->section, NULL,
               "its fuel will not light, because nothing is as hot as [combustion] ignition, "
               "%g K; give it a temperature above that",
               (double)scene->settings.ignition);
    return true;
}

static bool is_air_pushed(const Scene *scene) {
    const flue_settings *settings = &scene->settings;
    bool is_pushed = settings->density_buoyancy != 0 || settings->turbulence != 0 ||
                     settings->expansion != 0 || vector_length(vector_of(settings->wind)) > 0;
    for (size_t k = 0; k < scene->count; k++) {
        const Section *section = scene->items[k].section;
        is_pushed |= find_entry(section, "velocity") || find_entry(section, "normal_speed");
    }
    return is_pushed;
}

/* A scene that names heat_buoyancy, even as 0, or that conducts its heat, means what it says. */
static void note_heat_without_lift(const Scene *scene) {
    if (find_entry(find_section(&scene->document, "fluid"), "heat_buoyancy") ||
        scene->settings.heat_diffusion > 0 || is_air_pushed(scene)) {
        return;
    }
    for (size_t k = 0; k < scene->count; k++) {
        const Item *item = &scene->items[k];
        if (item->kind == ITEM_EMITTER &&
            (item->emitter.temperature > 0 || item->emitter.temperature_rate > 0)) {
            print_note(scene, item->section, NULL,
                       "its hot air will not rise without [fluid] heat_buoyancy, such as 0.004");
            return;
        }
    }
}

void print_source_advice(const Scene *scene) {
    note_empty_emitters(scene);
    if (is_plain(scene) && !note_unlit_fuel(scene)) {
        note_heat_without_lift(scene);
    }
}

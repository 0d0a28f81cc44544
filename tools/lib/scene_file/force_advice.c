#include "tools/lib/scene_file/force_advice.h"

#include "tools/lib/scene_file/forces.h"
#include "tools/lib/scene_file/note.h"

static void note_if_given(const Scene *scene, const Section *section, const char *key,
                          const char *text) {
    if (find_entry(section, key)) {
        print_note(scene, section, key, "%s", text);
    }
}

/* ---- Masks ---------------------------------------------------------------------------------- */

/* Fuel may give both, so it counts as either. */
static bool item_gives(const Item *item, int32_t mask) {
    const bool is_heat = mask == FLUE_MASK_HEAT;
    const flue_emitter *emitter = &item->emitter;
    switch (item->kind) {
    case ITEM_EMITTER:
        return item_emits_fuel(item) ||
               (is_heat ? emitter->temperature > 0 || emitter->temperature_rate > 0
                        : emitter->density > 0 || emitter->density_rate > 0);
    case ITEM_STROKE:
        return item->stroke.fuel > 0 ||
               (is_heat ? item->stroke.temperature : item->stroke.density) > 0;
    case ITEM_PARTICLES:
        return item->body.trail_fuel > 0 ||
               (is_heat ? item->body.trail_temperature : item->body.trail_density) > 0;
    default:
        return false;
    }
}

/* Whether anything may give the air what a mask of smoke or heat looks for. */
static bool scene_gives(const Scene *scene, int32_t mask) {
    const bool is_heat = mask == FLUE_MASK_HEAT;
    bool gives = scene->fuel || (is_heat ? scene->temperature : scene->density);
    for (int side = 0; side < 2 * scene->dim; side++) {
        gives |= is_heat ? scene->grid.side_heated[side] != 0 : scene->grid.side_density[side] > 0;
    }
    for (size_t k = 0; k < scene->count && !gives; k++) {
        gives = item_gives(&scene->items[k], mask);
    }
    return gives;
}

/* What the notes need to know of the whole scene. */
typedef struct Contents {
    bool has_smoke, has_heat;
} Contents;

static void note_mask(const Scene *scene, Contents contents, const Section *section, int32_t mask,
                      const char *key, const char *level_key) {
    if (mask == FLUE_MASK_NONE) {
        note_if_given(scene, section, level_key, "it has no effect without a mask");
    } else if (!(mask == FLUE_MASK_HEAT ? contents.has_heat : contents.has_smoke)) {
        print_note(scene, section, key, "nothing gives any %s, so it will act nowhere%s",
                   mask == FLUE_MASK_HEAT ? "heat" : "smoke",
                   scene->liquid_count > 0 ? "; a mask leaves liquids out" : "");
    }
}

/* ---- Forces --------------------------------------------------------------------------------- */

static bool is_at_grid_corner(const Item *item) {
    const bool has_place = find_entry(item->section, "center") || item->path || item->file;
    return !has_place && !item->points && vector_length(vector_of(item->shape.center)) == 0;
}

static void note_shape_and_axis(const Scene *scene, const Item *item) {
    if (is_at_grid_corner(item)) {
        print_note(scene, item->section, NULL,
                   "its shape has no center, so it is at the grid's lower corner");
    }
    if (acts_everywhere(item)) {
        note_if_given(scene, item->section, "falloff",
                      "it has no effect on a force that acts everywhere; give that a radius or a "
                      "shape");
    }
    if (scene->dim == 2 && item->force.kind == FLUE_FORCE_VORTEX) {
        note_if_given(scene, item->section, "lift", "it has no effect in 2D");
        note_if_given(scene, item->section, "direction",
                      "it has no effect in 2D; a negative strength turns a vortex clockwise");
    }
}

static bool has_side(const Scene *scene, int32_t boundary) {
    for (int side = 0; side < 2 * scene->dim; side++) {
        if (scene->grid.boundary[side] == boundary) {
            return true;
        }
    }
    return false;
}

/* Why a force can move nothing in this scene, or NULL. */
static const char *cause_of_idleness(const Scene *scene, Contents contents, const Item *item) {
    const flue_force *force = &item->force;
    const int32_t kind = force->kind;
    const bool has_liquids = scene->liquid_count > 0;
    const bool has_gas = contents.has_smoke || contents.has_heat;
    const bool is_sealed_and_even = acts_everywhere(item) && force->mask == FLUE_MASK_NONE &&
                                    !has_side(scene, FLUE_BOUNDARY_OPEN);
    if (force->strength == 0 && force->inward == 0 && force->lift == 0) {
        return "its strength is 0";
    }
    if ((kind == FLUE_FORCE_SINK || kind == FLUE_FORCE_BURST) && has_liquids && !has_gas) {
        return "it acts only on the air; for liquids, use a [drain] or kind = repel";
    }
    if ((kind == FLUE_FORCE_ATTRACT || kind == FLUE_FORCE_REPEL) && force->mask == FLUE_MASK_NONE &&
        !has_gas && !has_liquids) {
        return "it moves smoke, heat and liquids, and the scene has none; a sink or a burst moves "
               "clear air";
    }
    if (kind == FLUE_FORCE_BURST && is_sealed_and_even) {
        return "air cannot swell everywhere in a closed box; give it a shape, or open a side";
    }
    if (kind == FLUE_FORCE_PUSH && is_sealed_and_even && !has_liquids &&
        !has_side(scene, FLUE_BOUNDARY_PERIODIC)) {
        return "the pressure cancels an even push on all of the air in a closed box; give it a "
               "shape or a mask, or open the sides";
    }
    if (kind == FLUE_FORCE_CURVE && is_sealed_and_even && !has_liquids &&
        !has_side(scene, FLUE_BOUNDARY_PERIODIC)) {
        return "its tube fills the closed box, so the air has no way back; give it a radius";
    }
    return NULL;
}

void print_force_advice(const Scene *scene) {
    const Contents contents = {.has_smoke = scene_gives(scene, FLUE_MASK_SMOKE),
                               .has_heat = scene_gives(scene, FLUE_MASK_HEAT)};
    const Document *document = &scene->document;
    note_mask(scene, contents, find_section(document, "fluid"), scene->settings.confinement_mask,
              "confinement_mask", "confinement_mask_level");
    note_mask(scene, contents, find_section(document, "turbulence"),
              scene->settings.turbulence_mask, "mask", "mask_level");
    for (size_t k = 0; k < scene->count; k++) {
        const Item *item = &scene->items[k];
        if (item->kind != ITEM_FORCE) {
            continue;
        }
        note_shape_and_axis(scene, item);
        note_mask(scene, contents, item->section, item->force.mask, "mask", "mask_level");
        const char *cause = cause_of_idleness(scene, contents, item);
        if (cause) {
            print_note(scene, item->section, NULL, "%s", cause);
        }
    }
}

#include "tools/lib/scene_file/key_advice.h"

#include "tools/lib/scene_file/note.h"
#include "tools/lib/scene_file/schema.h"
#include "tools/lib/scene_file/sequence.h"
#include "tools/lib/scene_file/used_keys.h"
#include "tools/lib/support/words.h"

static void note_beside_choice(const Scene *scene, const Item *item, const Entry *entry,
                               const flue_param *param, int32_t choice) {
    char word[16];
    nth_word(param->choices, choice, word, sizeof word);
    print_note(scene, item->section, entry->key, "it has no effect with %s = %s", param->name,
               word);
}

static void note_keys_of_other_kinds(const Scene *scene, const Item *item) {
    const Section *section = item->section;
    for (size_t e = 0; e < section->count; e++) {
        const Entry *entry = &section->entries[e];
        if (takes_shape(item->kind) && shape_ignores_key(item, entry->key)) {
            note_beside_choice(scene, item, entry, library_param(FLUE_STRUCT_SHAPE, "shape"),
                               item->shape.kind);
        } else if (force_ignores_key(item, entry->key)) {
            note_beside_choice(scene, item, entry, library_param(FLUE_STRUCT_FORCE, "kind"),
                               item->force.kind);
        }
    }
}

/* Notes the keys of a surface or a trail that do nothing without another. */
static void note_idle_emission_keys(const Scene *scene, const Item *item) {
    const char *text = NULL;
    if (item->kind == ITEM_EMITTER) {
        if (item->emitter.thickness > 0 && !item_emits_from_surface(item)) {
            text = "thickness does nothing without emit_from = surface";
        } else if (item->emitter.inherit > 0 && stands_still(item) && !is_sequence(scene, item)) {
            text = "inherit does nothing while it stands still";
        }
    } else if (item->kind == ITEM_PARTICLES) {
        const flue_body *body = &item->body;
        flue_body defaults;
        flue_body_init(&defaults);
        if (!item_leaves_trails(item) &&
            (body->trail_radius > 0 || body->trail_taper > 0 || body->trail_noise > 0)) {
            text = "they leave no trail without trail_density, trail_temperature or trail_fuel";
        } else if (body->trail_taper > 0 && body->lifetime == defaults.lifetime) {
            text = "trail_taper does nothing without a lifetime";
        }
    }
    if (text) {
        print_note(scene, item->section, NULL, "%s", text);
    }
}

void note_idle_keys(const Scene *scene, const Item *item) {
    note_keys_of_other_kinds(scene, item);
    note_idle_emission_keys(scene, item);
    if (item->loop && !item->keyframes && (item->tracks.count > 0 || is_sequence(scene, item))) {
        print_note(scene, item->section, "loop",
                   "it repeats only a path, or keyframes on center and rotation");
    }
}

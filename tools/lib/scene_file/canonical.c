/* Doubles are printed with 17 digits and floats with up to 9, which read back to the same bits. */
#include "tools/lib/scene_file/canonical.h"

#include "engine/saving/crc32.h"
#include "tools/lib/scene_file/adjustments.h"
#include "tools/lib/scene_file/inputs.h"
#include "tools/lib/scene_file/schema.h"
#include "tools/lib/scene_file/sequence.h"
#include "tools/lib/scene_file/timing.h"
#include "tools/lib/scene_file/values.h"
#include "tools/lib/scene_file/versions.h"
#include "tools/lib/scene_file/world.h"
#include "tools/lib/support/cluster.h"
#include "tools/lib/support/param.h"
#include "tools/lib/support/sizes.h"
#include "tools/lib/support/text_buffer.h"
#include "tools/lib/support/words.h"

#include <stdlib.h>
#include <string.h>

/* In bytes. This is the limit of the .npy reader, the highest of any file that a scene can name.
 * A cluster is allowed as much for each rank. */
#define MAX_INPUT_SIZE GIGABYTES(9)

/* Some keys, such as left_temperature, take effect when given, even at their default values. */
static bool is_switched_on(const Key *key) {
    const uint32_t offset = key->param->switch_offset;
    return offset && *(const int32_t *)((const char *)key->data + offset);
}

/* `defaults` lists the same keys as `keys`, in a struct that has the default values. */
static void write_non_default_keys(FILE *stream, const Scene *scene, const Keys *keys,
                                   const Keys *defaults) {
    for (int k = 0; k < keys->count; k++) {
        const Key *key = &keys->list[k];
        if (key->param->type == FLUE_TYPE_TEXT) {
            continue;
        }
        if (is_switched_on(key) || values_differ(key->param, key->data, defaults->list[k].data)) {
            char text[MAX_VALUE_TEXT];
            format_scene_value(scene, key->param, key->data, text, sizeof text);
            fprintf(stream, "%s = %s\n", key->param->name, text);
        }
    }
}

void write_item_keys(FILE *stream, const Scene *scene, const Item *item) {
    Item copy = *item; /* keys_of takes no const item */
    Item defaults;
    item_defaults_in_world(scene, &defaults, item->kind);
    const Keys keys = keys_of(type_of_item(item->kind), NULL, &copy);
    const Keys default_keys = keys_of(type_of_item(item->kind), NULL, &defaults);
    write_non_default_keys(stream, scene, &keys, &default_keys);
    for (size_t e = 0; item->kind == ITEM_ADJUST && e < item->section->count; e++) {
        const Entry *entry = &item->section->entries[e];
        if (is_adjusted_key(entry)) {
            const char *quote = quote_for(entry->value);
            fprintf(stream, "%s = %s%s%s\n", entry->key, quote, entry->value, quote);
        }
    }
}

static void add_piece(void *context, const unsigned char *bytes, size_t size) {
    uint32_t *checksum = context;
    *checksum = crc32_after(*checksum, bytes, size);
}

static bool add_to_checksum(void *checksum, const char *path, Problem *problem) {
    const size_t max_size = MAX_INPUT_SIZE * (size_t)(cluster ? cluster->count : 1);
    return scan_file(path, max_size, add_piece, checksum, problem);
}

/* Writes the checksum of all that `entry` names, or nothing if `entry` is NULL. */
static bool write_checksum(FILE *stream, const Scene *scene, const char *key, const Entry *entry,
                           Problem *problem) {
    if (!entry) {
        return true;
    }
    uint32_t checksum = 0;
    CHECK(visit_files_of(scene, entry, add_to_checksum, &checksum, problem));
    fprintf(stream, "%s = a file with the CRC-32 %08lx\n", key, (unsigned long)checksum);
    return true;
}

static bool write_sequence_timing(FILE *stream, const Scene *scene, const Item *item,
                                  Problem *problem) {
    NumberedFiles files;
    SequenceTiming timing;
    if (!find_sequence(scene, item, &files, &timing, problem)) {
        return add_location(&scene->document, item->section, item->file, problem);
    }
    fprintf(stream, "sequence = %d files from %.17g s, at %.17g a second\n", files.count,
            timing.start, timing.rate);
    return true;
}

/* A [change] ends a setting's keyframes, even if it sets the value that the scene holds. */
static void write_ended_tracks(FILE *stream, const Scene *scene, const Section *change) {
    FOR_TRACKS (track, &scene->tracks) {
        const flue_param *param = track->param;
        for (size_t e = 0; e < change->count; e++) {
            if (track->struct_offset == offsetof(Scene, settings) &&
                live_key(change->entries[e].key, NULL, NULL).param == param) {
                fprintf(stream, "%s.%s = no more keyframes\n", param->section, param->name);
            }
        }
    }
}

/* `settings` holds those in force before the item, and a [change] section updates them. */
static bool write_canonical_item(FILE *stream, const Scene *scene, const Item *item,
                                 flue_settings *settings, Problem *problem) {
    fprintf(stream, "[%s]\n", type_of_item(item->kind)->kind);
    /* With a run-up, `start = 0` differs from no start at all. */
    const Item timed = with_library_times(scene, item);
    write_item_keys(stream, scene, &timed);
    if (item->seconds >= 0) {
        fprintf(stream, "time = %.17g\n", item->seconds);
    }
    if (item->points || item->links) {
        fprintf(stream, "points = %s\nlinks = %s\n", item->points ? item->points->value : "",
                item->links ? item->links->value : "");
    }
    if (item->target) {
        fprintf(stream, "target = %zu\n", item->target_index + 1);
    }
    FOR_TRACKS (track, &item->tracks) {
        write_track(stream, track);
    }
    if (item->is_path_smooth) {
        fputs("path = smooth\n", stream);
    }
    for (size_t k = 0; k < item->keyframe_count; k++) {
        const flue_keyframe *keyframe = &item->keyframes[k];
        fprintf(stream, "path = %.9g: %.9g %.9g %.9g @ %.9g %.9g %.9g\n", keyframe->time,
                keyframe->center[0], keyframe->center[1], keyframe->center[2],
                keyframe->rotation[0], keyframe->rotation[1], keyframe->rotation[2]);
    }
    if (item->kind == ITEM_CHANGE) {
        const flue_settings old_settings = *settings;
        Look look = scene->look;
        CHECK(scene_change(scene, item->section, settings, &look, problem));
        /* The look does not affect the simulation. Comparing it with itself leaves it out. */
        write_changes(stream, &old_settings, settings, &look, &look, scene);
        write_ended_tracks(stream, scene, item->section);
    }
    CHECK(!is_sequence(scene, item) || write_sequence_timing(stream, scene, item, problem));
    return write_checksum(stream, scene, "file", item->file, problem);
}

bool write_canonical(FILE *stream, const Scene *scene, Problem *problem) {
    Scene copy = *scene;
    Scene defaults = {0};
    scene_defaults(&defaults);
    restore_first_defaults(&defaults.settings);
    /* These keys are left out by making their values the defaults. They do not affect the
     * simulation, except for `all`, which has already been applied to the six sides. */
    defaults.look = scene->look;
    defaults.flipbook = scene->flipbook;
    defaults.frames = scene->frames;
    defaults.first_frame = scene->first_frame;
    defaults.speed = scene->speed;
    defaults.version = scene->version;
    defaults.all = scene->all;

    fprintf(stream, "dt = %.17g\n", scene->frame_seconds);
    if (scene->has_waves) {
        fputs("[waves]\n", stream);
    }
    for (const SectionType *type = section_types; type->item_kind == NOT_AN_ITEM; type++) {
        const Keys keys = keys_of(type, &copy, NULL);
        const Keys default_keys = keys_of(type, &defaults, NULL);
        write_non_default_keys(stream, scene, &keys, &default_keys);
        if (strcmp(type->kind, "initial") == 0) {
            for (int k = 0; k < keys.count; k++) {
                const Key *key = &keys.list[k];
                CHECK(write_checksum(stream, scene, key->param->name, *text_member(key), problem));
            }
        }
    }
    FOR_TRACKS (track, &scene->tracks) {
        if (track->struct_offset == offsetof(Scene, settings) ||
            track->struct_offset == offsetof(Scene, waves)) {
            write_track(stream, track);
        }
    }
    for (size_t k = 0; k < scene->count; k++) {
        CHECK(write_canonical_item(stream, scene, &scene->items[k], &copy.settings, problem));
    }
    return true;
}

void write_changes(FILE *stream, const flue_settings *old_settings, const flue_settings *settings,
                   const Look *old_look, const Look *look, const Scene *scene) {
    for (int k = 0;; k++) {
        /* The casts are safe, since nothing is written through these keys. */
        const Key key = nth_live_key(k, (flue_settings *)settings, (Look *)look);
        const Key old_key = nth_live_key(k, (flue_settings *)old_settings, (Look *)old_look);
        if (!key.param) {
            return;
        }
        if (values_differ(key.param, key.data, old_key.data)) {
            char text[MAX_VALUE_TEXT];
            format_scene_value(scene, key.param, key.data, text, sizeof text);
            fprintf(stream, "%s.%s = %s\n", key.param->section, key.param->name, text);
        }
    }
}

/* The pattern of a sequence names no file, but its folder is there. */
static bool make_absolute(const char *path, char absolute[MAX_PATH]) {
    if (!is_numbered_pattern(path)) {
        return real_path_of(path, absolute);
    }
    char folder[MAX_PATH];
    char absolute_folder[MAX_PATH];
    Problem ignored;
    folder_of(path, folder);
    return real_path_of(folder, absolute_folder) &&
           join_path(absolute, absolute_folder, file_name_of(path), &ignored);
}

static void write_entry(FILE *stream, const Scene *scene, const Section *section,
                        const Entry *entry) {
    char path[MAX_PATH];
    char absolute[MAX_PATH];
    Problem ignored;
    const bool names_file = same_word(section->kind, "initial") || same_word(entry->key, "file");
    if (names_file && join_path(path, scene->folder, entry->value, &ignored) &&
        make_absolute(path, absolute)) {
        const char quote = strchr(absolute, '"') ? '\'' : '"';
        fprintf(stream, "%s = %c%s%c\n", entry->key, quote, absolute, quote);
    } else {
        const char *quote = quote_for(entry->value);
        fprintf(stream, "%s = %s%s%s\n", entry->key, quote, entry->value, quote);
    }
}

/* Whether a recording leaves an entry out. It gives its own length and number of frames, and those
 * are the take's steps. */
static bool is_of_the_clock(const Scene *scene, const Section *section, const Entry *entry) {
    return entry == scene->dt || entry == scene->fps ||
           (same_word(section->kind, "time") &&
            (same_word(entry->key, "frames") || same_word(entry->key, "speed")));
}

/* Whether it is the file's dt or fps, and --set has given the other. */
static bool is_overridden(const Scene *scene, const Section *section, const Entry *entry) {
    (void)section;
    return scene->dt && scene->fps && (entry == scene->dt || entry == scene->fps) &&
           entry->line != FROM_COMMAND_LINE;
}

typedef bool EntryTest(const Scene *scene, const Section *section, const Entry *entry);

static void write_section(FILE *stream, const Scene *scene, const Section *section,
                          EntryTest *is_left_out) {
    const char *quote = quote_for(section->name);
    fprintf(stream, "\n[%s%s%s%s%s]\n", section->kind, *section->name ? " " : "", quote,
            section->name, quote);
    for (size_t e = 0; e < section->count; e++) {
        if (!is_left_out(scene, section, &section->entries[e])) {
            write_entry(stream, scene, section, &section->entries[e]);
        }
    }
}

void write_scene(FILE *stream, const Scene *scene) {
    for (size_t s = 0; s < scene->document.count; s++) {
        write_section(stream, scene, &scene->document.sections[s], is_overridden);
    }
}

/* A recording names its scheme, whatever chose it: the scene's own version is not written, and a
 * backtrace among the events that follow would choose MacCormack. */
static void write_unnamed_advection(FILE *stream, const Scene *scene) {
    if (!find_entry(find_section(&scene->document, "solver"), "advection")) {
        char scheme[MAX_VALUE_TEXT];
        format_value(library_param(FLUE_STRUCT_SETTINGS, "advection"), &scene->settings, scene->dim,
                     scheme, sizeof scheme);
        fprintf(stream, "\n[solver]\nadvection = %s\n", scheme);
    }
}

void write_document(FILE *stream, const Scene *scene, int frames) {
    fprintf(stream, "[scene]\nversion = %d\n\n[time]\ndt = %.17g\nframes = %d\n", SCENE_VERSION,
            scene->frame_seconds, frames);
    write_unnamed_advection(stream, scene);
    for (const SectionType *type = section_types; type->item_kind == NOT_AN_ITEM; type++) {
        const Section *section = find_section(&scene->document, type->kind);
        if (section && strcmp(type->kind, "scene") != 0) {
            write_section(stream, scene, section, is_of_the_clock);
        }
    }
    for (size_t k = 0; k < scene->count; k++) {
        write_section(stream, scene, scene->items[k].section, is_of_the_clock);
    }
    for (size_t k = 0; k < scene->probe_count; k++) {
        write_section(stream, scene, scene->probes[k].section, is_of_the_clock);
    }
}

#include "tools/lib/scene_file/canonical.h"

#include "tools/lib/scene_file/schema.h"
#include "tools/lib/scene_file/values.h"
#include "tools/lib/support/param.h"
#include "tools/lib/support/words.h"

#include <stdlib.h>
#include <string.h>
#include <zlib.h>

static void write_differences(FILE *stream, const Keys *keys, const Keys *usual, int dim) {
    for (int k = 0; k < keys->count; k++) {
        const flue_param *param = keys->list[k].param;
        const char *data = keys->list[k].data;
        const bool is_switched_on =
            param->switch_offset && *(const int32_t *)(data + param->switch_offset);
        if (param->type != FLUE_TYPE_TEXT &&
            (is_switched_on || values_differ(param, data, usual->list[k].data))) {
            char text[128];
            format_value(param, data, dim, text, sizeof text);
            fprintf(stream, "%s = %s\n", param->name, text);
        }
    }
}

void write_item_keys(FILE *stream, const Scene *scene, const Item *item) {
    Item usual, copy = *item;
    item_defaults(&usual, item->kind);
    const Keys keys = keys_of(type_of_item(item->kind), NULL, &copy);
    const Keys usual_keys = keys_of(type_of_item(item->kind), NULL, &usual);
    write_differences(stream, &keys, &usual_keys, scene->dim);
}

static bool write_checksum(FILE *stream, const Scene *scene, const char *key, const Entry *entry,
                           Problem *problem) {
    char path[MAX_PATH];
    Bytes bytes;
    if (entry) {
        CHECK(join_path(path, scene->folder, entry->value, problem) &&
              read_file(path, (size_t)9 << 30, &bytes, problem));
        fprintf(stream, "%s = a file with the CRC-32 %08lx\n", key,
                crc32_z(0, bytes.data, bytes.size));
        free(bytes.data);
    }
    return true;
}

static bool write_item(FILE *stream, const Scene *scene, const Item *item, flue_settings *settings,
                       Problem *problem) {
    fprintf(stream, "[%s]\n", type_of_item(item->kind)->kind);
    write_item_keys(stream, scene, item);
    if (item->seconds >= 0) {
        fprintf(stream, "time = %.17g\n", item->seconds);
    }
    if (item->points || item->links) {
        fprintf(stream, "points = %s\nlinks = %s\n", item->points ? item->points->value : "",
                item->links ? item->links->value : "");
    }
    if (item->target) {
        fprintf(stream, "target = %zu\n", item->moved + 1);
    }
    for (const flue_keyframe *key = item->keyframes;
         key && key < item->keyframes + item->keyframe_count; key++) {
        fprintf(stream, "path = %.9g: %.9g %.9g %.9g @ %.9g %.9g %.9g\n", key->time, key->center[0],
                key->center[1], key->center[2], key->rotation[0], key->rotation[1],
                key->rotation[2]);
    }
    if (item->kind == ITEM_CHANGE) {
        const flue_settings before = *settings;
        Look look = scene->look;
        CHECK(scene_change(scene, item->section, settings, &look, problem));
        write_changes(stream, &before, settings, &look, &look, scene->dim);
    }
    return write_checksum(stream, scene, "file", item->file, problem);
}

bool write_canonical(FILE *stream, const Scene *scene, Problem *problem) {
    Scene usual = {0}, copy = *scene;
    scene_defaults(&usual);
    usual.look = scene->look, usual.flipbook = scene->flipbook;
    usual.frames = scene->frames, usual.all = scene->all, usual.version = scene->version;
    fprintf(stream, "dt = %.17g\n", scene->frame_seconds);
    for (const SectionType *type = section_types; type->item_kind == NOT_NAMED; type++) {
        const Keys keys = keys_of(type, &copy, NULL), usual_keys = keys_of(type, &usual, NULL);
        write_differences(stream, &keys, &usual_keys, scene->dim);
        for (int k = 0; k < keys.count && strcmp(type->kind, "initial") == 0; k++) {
            const flue_param *param = keys.list[k].param;
            CHECK(write_checksum(stream, scene, param->name,
                                 *(const Entry **)((char *)&copy + param->offset), problem));
        }
    }
    for (size_t k = 0; k < scene->count; k++) {
        CHECK(write_item(stream, scene, &scene->items[k], &copy.settings, problem));
    }
    return true;
}

void write_changes(FILE *stream, const flue_settings *old_settings, const flue_settings *settings,
                   const Look *old_look, const Look *look, int dim) {
    for (int k = 0;; k++) {
        const Key key = nth_live_key(k, (flue_settings *)settings, (Look *)look);
        if (!key.param) {
            return;
        }
        if (values_differ(key.param, key.data,
                          key.data == look ? (const void *)old_look : old_settings)) {
            char text[128];
            format_value(key.param, key.data, dim, text, sizeof text);
            fprintf(stream, "%s.%s = %s\n", key.param->section, key.param->name, text);
        }
    }
}

static void write_entry(FILE *stream, const Scene *scene, const Section *section,
                        const Entry *entry) {
    char path[MAX_PATH], full[MAX_PATH];
    Problem unused;
    const bool is_file = same_word(section->kind, "initial") || same_word(entry->key, "file");
    if (is_file && join_path(path, scene->folder, entry->value, &unused) && realpath(path, full)) {
        const char quote = strchr(full, '"') ? '\'' : '"';
        fprintf(stream, "%s = %c%s%c\n", entry->key, quote, full, quote);
    } else if (entry != scene->dt && entry != scene->fps && !same_word(entry->key, "frames")) {
        fprintf(stream, "%s = %s\n", entry->key, entry->value);
    }
}

static void write_section(FILE *stream, const Scene *scene, const Section *section) {
    fprintf(stream, "\n[%s%s%s]\n", section->kind, *section->name ? " " : "", section->name);
    for (size_t e = 0; e < section->count; e++) {
        write_entry(stream, scene, section, &section->entries[e]);
    }
}

void write_document(FILE *stream, const Scene *scene, int frames) {
    fprintf(stream, "[scene]\nversion = %d\n\n[time]\ndt = %.17g\nframes = %d\n", SCENE_VERSION,
            scene->frame_seconds, frames);
    for (const SectionType *type = section_types + 1; type->item_kind == NOT_NAMED; type++) {
        const Section *section = find_section(&scene->document, type->kind);
        if (section) {
            write_section(stream, scene, section);
        }
    }
    for (size_t k = 0; k < scene->count; k++) {
        write_section(stream, scene, scene->items[k].section);
    }
}

/* Seeded scene files that may have any section and any key, since they are drawn from the reader's
 * own tables. Many combinations are refused, so the line that an error names is dropped until the
 * scene starts. The files that scenes name are written beside them, in SCENE_FOLDER. */
#ifndef TESTS_TOOLS_RANDOM_SCENE_FILE_H
#define TESTS_TOOLS_RANDOM_SCENE_FILE_H

#include "tests/seeds.h"
#include "tests/tools/random_values.h"
#include "tools/lib/formats/npy.h"
#include "tools/lib/formats/png.h"
#include "tools/lib/playback/play.h"
#include "tools/lib/scene_file/keyable.h"

/* Asserts that a call of the programs' code succeeds. It must be given `problem`. */
#define SUCCEEDS(call) \
    do { \
        Problem problem = {0}; \
        if (!(call)) { \
            fail_msg("%s: %s", #call, problem.text); \
        } \
    } while (0)

#define SCENE_PATH SCENE_FOLDER "/scene.ini"

enum { MAX_LINES = 500 };

typedef struct Draft {
    Dice dice;
    int cells[3];
    char lines[MAX_LINES][MAX_LINE]; /* one that has been dropped is empty */
    int count;
} Draft;

static inline char *new_line(Draft *draft) {
    assert_true(draft->count < MAX_LINES);
    return draft->lines[draft->count++];
}

/* ---- The files that a scene may name -------------------------------------------------------- */

/* A ball's signed distances, with one more entry along `axis` if that is not -1. */
static inline void write_array(const Draft *draft, const char *stem, int axis) {
    Array array = {.dimensions = draft->dice.dim};
    for (int k = 0; k < 3; k++) {
        array.count[k] = MAX(draft->cells[k], 1) + (k == axis && k < array.dimensions);
    }
    array.values = calloc(array_size(&array), sizeof(float));
    assert_non_null(array.values);
    const bool is_signed = strcmp(stem, "cells") != 0;
    for (int k = 0; k < (int)array_size(&array); k++) {
        const float x = (k % array.count[0] + 0.5f) / array.count[0];
        const float y = (k / array.count[0] % array.count[1] + 0.5f) / array.count[1];
        const float distance = hypotf(x - 0.4f, y - 0.4f) - 0.25f;
        array.values[k] = is_signed ? distance : fmaxf(-distance, 0);
    }
    char path[MAX_PATH];
    snprintf(path, sizeof path, SCENE_FOLDER "/%s_%d.npy", stem, array.dimensions);
    SUCCEEDS(npy_write(path, &array, &problem));
    free(array.values);
}

static inline void write_named_files(const Draft *draft) {
    SUCCEEDS(make_folder(SCENE_FOLDER, &problem));
    write_array(draft, "cells", -1);
    write_array(draft, "distances", -1);
    write_array(draft, "u", 0);
    write_array(draft, "v", 1);
    write_array(draft, "w", 2);
    uint8_t pixels[3][3][4] = {[1][1][3] = 255, [2][1][3] = 255};
    const Bitmap mask = {.width = 3, .height = 3, .depth = 8, .has_alpha = true, .pixels = pixels};
    Problem ignored; /* a build without PNG files then refuses the line that names it */
    png_save(SCENE_FOLDER "/mask.png", &mask, &ignored);
    for (int number = 0; number < 3; number++) {
        char path[MAX_PATH], text[MAX_LINE] = "";
        snprintf(path, sizeof path, SCENE_FOLDER "/mesh_%d.obj", number);
        append(text, "v 0.%d 0.1 0.1\nv 0.8 0.1 0.1\nv 0.2 0.8 0.1\nv 0.2 0.2 0.7\n", number + 1);
        append(text, "f 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4\n%s", number == 2 ? "f 2 4 3\n" : "");
        SUCCEEDS(write_file(path, text, strlen(text), &problem));
    }
}

/* ---- Drawing the lines ---------------------------------------------------------------------- */

static inline void draw_keys(Draft *draft, const SectionType *type, bool only_adjustable) {
    static Scene defaults;
    Item item;
    const Keys keys = default_keys(type, &defaults, &item);
    for (const Key *key = keys.list; key < keys.list + keys.count; key++) {
        const SpecialKey *special = special_key(type->kind, key->param);
        const bool is_keyable = can_be_keyframed(type, key->param);
        const int percent = special ? special->percent : USUAL_PERCENT;
        const bool is_drawn = only_adjustable ? is_keyable && happens(&draft->dice, 10)
                                              : happens(&draft->dice, percent);
        if (is_drawn && key->param->type != FLUE_TYPE_CELLS) {
            char *line = new_line(draft);
            append(line, "%s =", key->param->name);
            append_value(&draft->dice, type->kind, key->param, is_keyable && !only_adjustable,
                         line);
        }
    }
}

static inline void draw_changes(Draft *draft) {
    const flue_param *param = NULL;
    for (int k = 0; (param = nth_live_key(k, NULL, NULL).param); k++) {
        if (happens(&draft->dice, is_one_of(param->name, "model|method") ? 30 : 5)) {
            char *line = new_line(draft);
            append(line, "%s.%s =", param->section, param->name);
            append_value(&draft->dice, param->section, param, false, line);
        }
    }
}

/* Liquids and waves each rule out much else, so a scene is chosen to be about one of these. */
typedef enum Medium { GAS, LIQUIDS, WAVES } Medium;

/* Those that cap the cost of a run are always there. */
static inline int percent_of_section(const SectionType *type, Medium medium) {
    if (is_one_of(type->kind, "grid|time|solver|bodies|liquids|render|flipbook")) {
        return 100;
    }
    if (is_one_of(type->kind, "liquid|tap|drain")) {
        return medium == LIQUIDS ? 70 : 0;
    }
    if (strcmp(type->kind, "waves") == 0) {
        return medium == WAVES ? 100 : 0;
    }
    return is_one_of(type->kind, "emitter|combustion|probe|force|obstacle|boundary") ? 75 : 40;
}

static inline void draw_sections(Draft *draft) {
    Dice *dice = &draft->dice;
    Medium medium = happens(dice, 35) ? LIQUIDS : GAS;
    medium = dice->dim == 2 && happens(dice, 25) ? WAVES : medium;
    for (const SectionType *type = section_types; type->kind; type++) {
        const bool is_item = type->item_kind != NOT_AN_ITEM;
        int count = happens(dice, percent_of_section(type, medium));
        count += count && is_item && happens(dice, 25);
        for (int k = 0; k < count; k++) {
            append(new_line(draft), is_item ? "[%s %c]" : "[%s]", type->kind, 'a' + k);
            if (type->item_kind == NOT_AN_ITEM && strcmp(type->kind, "grid") == 0) {
                append(new_line(draft), dice->dim == 3 ? "cells = %d %d %d" : "cells = %d %d",
                       draft->cells[0], draft->cells[1], draft->cells[2]);
            }
            draw_keys(draft, type, false);
            if (type->item_kind == ITEM_CHANGE) {
                draw_changes(draft);
            } else if (type->item_kind == ITEM_ADJUST) {
                draw_keys(draft, type_of_item(happens(dice, 60) ? ITEM_EMITTER : ITEM_FORCE), true);
            }
        }
    }
}

/* ---- Dropping those that are refused -------------------------------------------------------- */

/* The caller frees the text. */
static inline Bytes text_of_draft(const Draft *draft) {
    Bytes text = {.data = calloc(MAX_LINES, MAX_LINE)};
    assert_non_null(text.data);
    for (int k = 0; k < draft->count; k++) {
        text.size +=
            (size_t)snprintf((char *)text.data + text.size, MAX_LINE, "%s\n", draft->lines[k]);
    }
    return text;
}

/* Does what `flue check` does to find errors. */
static inline bool draft_starts(const Draft *draft, Problem *problem) {
    const Bytes text = text_of_draft(draft);
    DEFAULT(host, host);
    host.threads = 1;
    Scene scene;
    Play play = {0};
    bool ok = scene_parse(&scene, "draft", &text, (Overrides){0}, problem);
    snprintf(scene.folder, sizeof scene.folder, SCENE_FOLDER);
    ok = ok && play_start(&play, &scene, &host, problem) && play_until(&play, INFINITY, problem);
    play_stop(&play);
    scene_free(&scene);
    free(text.data);
    return ok;
}

/* Whether a message has the key or the kind of section that a line starts with. */
static inline bool mentions(const char *message, const char *line) {
    char word[MAX_LINE] = "";
    line += *line == '[';
    append(word, "%.*s", (int)strcspn(line, " ]"), line);
    return strlen(word) > 1 && strstr(message, word);
}

/* A scene needs these, or would take long or be about something else without them. */
static inline bool must_stay(const char *line) {
    static const char *const starts[] = {"[grid",    "cells",    "[time", "[solver",
                                         "[bodies",  "[liquids", "max_",  "capacity",
                                         "segments", "[render",  "[waves"};
    for (int k = 0; k < COUNT_OF(starts); k++) {
        if (strncmp(line, starts[k], strlen(starts[k])) == 0) {
            return true;
        }
    }
    return false;
}

/* If the message gives no line, this takes one that it mentions, or else any. */
static inline int refused_line(Draft *draft, const char *message) {
    const char *location = strstr(message, "draft:");
    const long number = location ? strtol(location + strlen("draft:"), NULL, 10) : 0;
    if (number > 0 && *draft->lines[number - 1] && !must_stay(draft->lines[number - 1])) {
        return (int)number - 1;
    }
    for (int attempt = 0; attempt < 20 * MAX_LINES; attempt++) {
        const int index = pick(&draft->dice.seed, draft->count);
        const char *line = draft->lines[index];
        if (*line && !must_stay(line) && (attempt > MAX_LINES || mentions(message, line))) {
            return index;
        }
    }
    fail_msg("no line is left to drop: %s", message);
    return 0;
}

/* A header takes its section with it. */
static inline void drop_line(Draft *draft, int index) {
    const bool is_header = *draft->lines[index] == '[';
    do {
        *draft->lines[index++] = 0;
    } while (is_header && index < draft->count && *draft->lines[index] != '[');
}

/* Writes SCENE_PATH. The grid has at least this many cells, unless it is only one thick. */
static inline void write_random_scene(int seed, int cells) {
    Draft *draft = calloc(1, sizeof *draft);
    assert_non_null(draft);
    Dice *dice = &draft->dice;
    dice->seed = spread_seed(seed);
    dice->dim = happens(dice, 40) ? 3 : 2;
    dice->is_extreme = happens(dice, 30);
    const int least = (int)ceil(pow(cells, 1.0 / dice->dim));
    for (int axis = 0; axis < dice->dim; axis++) {
        const bool is_thin = axis != 1 ? happens(dice, 5) : dice->dim == 2 && happens(dice, 5);
        draft->cells[axis] = is_thin ? 1 : least + pick(&dice->seed, least / 3);
    }
    write_named_files(draft);
    draw_sections(draft);
    for (Problem problem; !draft_starts(draft, &problem);) {
        drop_line(draft, refused_line(draft, problem.text));
    }
    const Bytes text = text_of_draft(draft);
    SUCCEEDS(write_file(SCENE_PATH, text.data, text.size, &problem));
    free(text.data);
    free(draft);
}

#endif

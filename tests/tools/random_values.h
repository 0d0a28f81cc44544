/* Seeded text for the value of any key of a scene. A number comes from the key's type, unit, range
 * and default, so a new key needs nothing here unless it is text, or sets the cost of a run. */
#ifndef TESTS_TOOLS_RANDOM_VALUES_H
#define TESTS_TOOLS_RANDOM_VALUES_H

#include "tests/engine/random_structs.h"
#include "tools/lib/support/param.h"
#include "tools/lib/support/words.h"

enum { MAX_LINE = 240 };

typedef struct Dice {
    uint64_t seed;
    int dim;
    bool is_extreme; /* some numbers are at an end of their range */
} Dice;

/* A key with values of its own. In those, $ is a random point, and % is the number of dimensions.
 */
typedef struct SpecialKey {
    const char *section; /* NULL for any */
    const char *name;
    int percent;        /* of the sections that have it */
    const char *values; /* with ; between them; NULL for any value */
} SpecialKey;

enum { USUAL_PERCENT = 30 };

/* clang-format off */
static const SpecialKey special_keys[] = {
    {"scene", "version", 50, "1;2"},
    {"grid", "origin", 20, "0.1 -0.1;-0.1 0.05 0.1"},
    {"grid", "height", 20, "0.8;1.3"},
    {"grid", "follow_margin", 80, "4;5"},
    {"time", "dt", 20, "0.03"},
    {"time", "fps", 70, "24;24;30;240"},
    {"time", "frames", 10, "4"},
    {"time", "run_up", 20, "0.03"},
    {"time", "speed", 35, "0.3;0.75;1.5;0: 1 | 0.05: 0 | 0.1: 0 | 0.2: 2"},
    {"time", "max_substeps", 100, "1;3"},
    {"boundary", "all", 70, "wall;open;open;periodic"},
    {"solver", "max_iterations", 100, "2;6"},
    {"bodies", "substeps", 100, "1;3"},
    {"bodies", "particle_substeps", 30, "2"},
    {"liquids", "max_particles", 100, "300;4000"},
    {"combustion", "model", 70, NULL},
    {"combustion", "burn_rate", 80, "4;30"},
    {"detail", "factor", 100, "2;2;3;4"},
    {"waves", "rain", 50, "300"},
    {"initial", "density", 50, "cells_%.npy"},
    {"initial", "temperature", 30, "cells_%.npy"},
    {"initial", "fuel", 30, "cells_%.npy"},
    {"initial", "u", 30, "u_%.npy"},
    {"initial", "v", 30, "v_%.npy"},
    {"initial", "w", 30, "w_%.npy"},
    {"initial", "height", 50, "cells_%.npy"},
    {"initial", "bed", 50, "cells_%.npy"},
    {"render", "width", 100, "1;7;16;21"},
    {"render", "height", 100, "1;9;16"},
    {"render", "view", 25, NULL},
    {"camera", "follow", 30, "emitter a;obstacle a;tap a"},
    {"flipbook", "columns", 100, "1;2"},
    {"flipbook", "rows", 100, "1"},
    {"flipbook", "overlap", 100, "1"},
    {"flipbook", "tile_width", 100, "4;9"},
    {"flipbook", "tile_height", 100, "4;9"},
    {"emitter", "density", 80, NULL},
    {"emitter", "temperature", 80, NULL},
    {"emitter", "fuel", 70, NULL},
    {"emitter", "power", 50, "20;300"},
    {"force", "kind", 100, NULL},
    {"force", "points", 50, "$ | $;$ | $ | $ | $"},
    {"particles", "kind", 80, NULL},
    {"particles", "capacity", 100, "5;40"},
    {"particles", "burst", 80, "1;5"},
    {"particles", "rate", 70, "200;0: 0 | 0.1: 500"},
    {"balls", "count", 70, "2;9"},
    {"springs", "form", 80, NULL},
    {"springs", "segments", 100, "3;6"},
    {"springs", "from", 90, NULL},
    {"springs", "to", 90, NULL},
    {"springs", "points", 30, "$ | $ | $"},
    {"springs", "links", 30, "0 1 | 1 2"},
    {"stroke", "liquid", 20, "0;1"},
    {"grab", "point", 50, "0;1"},
    {"probe", "target", 30, "obstacle a;emitter a"},
    {"probe", "measure", 40, "speed pressure;flame fuel;max_temperature;foam;bed;gas_density"},
    {"move", "target", 100, "emitter a;emitter a;obstacle a;force a;tap a;drain a"},
    {"adjust", "target", 100, "emitter a;emitter a;force a"},
    {NULL, "target", 100, "balls a;springs a"},
    {NULL, "center", 85, NULL},
    {NULL, "shape", 60, "sphere;box;capsule;cylinder;cone"},
    {NULL, "point_radius", 80, "0.01;0.06"},
    {NULL, "start", 15, NULL},
    {NULL, "time", 50, "0;0.01;0.04;0.09"},
    {NULL, "path", 20, "0: $ | 0.2: $ @ 80;smooth 0: $ | 0.06: $ | 0.2: $;0: 0.5 0.5 | 0.05: $ | 0.1: 0.5 0.5"},
    {NULL, "file", 25, "distances_%.npy;distances_%.npy;mask.png;mesh_1.obj;mesh_#.obj;mesh_#.obj"},
    {NULL, "scale", 20, "0.7;0: 0.5 | 0.2: 1"},
    {NULL, "sequence_start", 40, "0.02"},
    {NULL, "sequence_fps", 40, "10"},
};
/* clang-format on */

static inline const SpecialKey *special_key(const char *section, const flue_param *param) {
    for (const SpecialKey *key = special_keys; key < special_keys + COUNT_OF(special_keys); key++) {
        const bool is_for_it =
            key->section ? strcmp(key->section, section) == 0 : strcmp(section, "camera") != 0;
        if (is_for_it && strcmp(key->name, param->name) == 0) {
            return key;
        }
    }
    return NULL;
}

static inline bool happens(Dice *dice, int percent) {
    return pick(&dice->seed, 100) < percent;
}

__attribute__((format(printf, 2, 3))) static inline void append(char line[MAX_LINE],
                                                                const char *format, ...) {
    const size_t length = strlen(line);
    va_list arguments;
    va_start(arguments, format);
    assert_true(vsnprintf(line + length, MAX_LINE - length, format, arguments) <
                (int)(MAX_LINE - length));
    va_end(arguments);
}

/* Large enough to act within a few frames, in a grid that is about a metre across. */
static inline double usual_number(Dice *dice, const flue_param *param) {
    uint64_t *seed = &dice->seed;
    const bool is_place = is_one_of(param->name, "center|from|to|position|target");
    if (strcmp(param->unit, "m") == 0) {
        return is_place ? uniform(seed, 0.05f, 0.8f) : uniform(seed, 0.03f, 0.4f);
    }
    if (strcmp(param->unit, "s") == 0) {
        return param->initial > 0 ? uniform(seed, 0.05f, 0.2f) : uniform(seed, 0, 0.05f);
    }
    if (strcmp(param->unit, "K") == 0) {
        return uniform(seed, 0, 1800);
    }
    if (param->initial != 0) {
        return param->initial * uniform(seed, 0.2f, 3);
    }
    const bool is_small = is_one_of(param->unit, "m²/s|m/s² per K|N/m");
    const float most = param->type == FLUE_TYPE_ANGLES ? 300 : is_small ? 0.01f : 3;
    return uniform(seed, param->min < 0 ? -most : 0, fminf(most, (float)param->max));
}

static inline void append_numbers(Dice *dice, const flue_param *param, char line[MAX_LINE]) {
    int count = param->type == FLUE_TYPE_VECTOR ? dice->dim : 1;
    if (param->type == FLUE_TYPE_COLOR || (param->type == FLUE_TYPE_ANGLES && dice->dim == 3)) {
        count = 3;
    }
    for (int k = 0; k < count; k++) {
        double number = usual_number(dice, param);
        /* A spin would take an angle at its limit out of range, which stops the run. */
        if (dice->is_extreme && happens(dice, 15) && strcmp(param->name, "rotation") != 0) {
            number = (double[]){param->min, param->max, 0}[pick(&dice->seed, 3)];
        }
        number = CLAMP(number, param->min, param->max);
        append(line, param->type == FLUE_TYPE_INT ? " %.0f" : " %.4g", number);
    }
}

/* Returns the start of one of the parts of a list. */
static inline const char *random_part(Dice *dice, const char *list, char separator) {
    int count = 1;
    for (const char *c = list; *c; c++) {
        count += *c == separator;
    }
    for (int skipped = pick(&dice->seed, count); skipped > 0; list++) {
        skipped -= *list == separator;
    }
    return list;
}

static inline void append_special(Dice *dice, const char *values, char line[MAX_LINE]) {
    append(line, " ");
    for (const char *c = random_part(dice, values, ';'); *c && *c != ';'; c++) {
        for (int axis = 0; *c == '$' && axis < dice->dim; axis++) {
            append(line, " %.2f", uniform(&dice->seed, 0.05f, 0.9f));
        }
        if (*c != '$') {
            append(line, "%c", *c == '%' ? '0' + dice->dim : *c);
        }
    }
}

static inline void append_ramp(Dice *dice, const flue_param *param, char line[MAX_LINE]) {
    const float step = *param->unit ? 700 : 0.5f; /* K, or a density */
    for (int stop = 0, count = 2 + pick(&dice->seed, 2); stop < count; stop++) {
        append(line, "%s %.3g:", stop ? " |" : "", step * uniform(&dice->seed, stop, stop + 0.9f));
        for (int k = param->type == FLUE_TYPE_COLOR_RAMP ? 3 : 1; k > 0; k--) {
            append(line, " %.2f", sometimes(&dice->seed, 1));
        }
    }
}

static inline void append_value(Dice *dice, const char *section, const flue_param *param,
                                bool may_have_keyframes, char line[MAX_LINE]) {
    const SpecialKey *special = special_key(section, param);
    if (special && special->values) {
        append_special(dice, special->values, line);
    } else if (param->type == FLUE_TYPE_TEXT) {
        fail_msg("[%s] %s needs a row in special_keys", section, param->name);
    } else if (param->type == FLUE_TYPE_CHOICE) {
        const char *word = random_part(dice, param->choices, '|');
        append(line, " %.*s", (int)strcspn(word, "|"), word);
    } else if (param->type == FLUE_TYPE_RAMP || param->type == FLUE_TYPE_COLOR_RAMP) {
        append_ramp(dice, param, line);
    } else if (may_have_keyframes && happens(dice, 20)) {
        append(line, "%s", happens(dice, 30) ? " smooth" : "");
        for (int key = 0; key < 3; key++) {
            append(line, "%s %g:", key ? " |" : "", 0.07 * key - 0.01);
            append_numbers(dice, param, line);
        }
    } else {
        append_numbers(dice, param, line);
    }
}

#endif

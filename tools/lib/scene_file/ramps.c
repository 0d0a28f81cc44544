/* A stop's position and value are read and written as plain keys are, so they take the same
 * spellings. */
#include "tools/lib/scene_file/ramps.h"

#include "tools/lib/scene_file/values.h"
#include "tools/lib/support/words.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const flue_param position_param = {
    .unit = "", .type = FLUE_TYPE_FLOAT, .offset = offsetof(RampStop, position), .max = 1e6};

static bool has_colors(const flue_param *ramp_param) {
    return ramp_param->type == FLUE_TYPE_COLOR_RAMP;
}

static flue_param value_param(const flue_param *ramp_param) {
    return (flue_param){.unit = "",
                        .type = has_colors(ramp_param) ? FLUE_TYPE_COLOR : FLUE_TYPE_FLOAT,
                        .offset = offsetof(RampStop, value),
                        .min = ramp_param->min,
                        .max = ramp_param->max};
}

/* Parses one stop and appends it. Only a ramp's sole stop may leave out its position. */
static bool parse_stop(const flue_param *param, char *text, bool is_sole, Ramp *ramp,
                       Problem *problem) {
    if (ramp->count == MAX_RAMP_STOPS) {
        return REJECT(problem, "a ramp has at most %d stops", MAX_RAMP_STOPS);
    }
    const char *form = has_colors(param) ? "POSITION: RED GREEN BLUE" : "POSITION: FACTOR";
    char *position = strchr(text, ':') ? trim(split_at(&text, ':')) : NULL;
    text = trim(text);
    if (!*text || strchr(text, ':') || (position ? !*position : !is_sole)) {
        return REJECT(problem, "expected %s, with | between stops", form);
    }
    RampStop *stop = &ramp->stops[ramp->count];
    if (position && !parse_value(&position_param, position, 3, stop, problem)) {
        return WITHIN(problem, "its position");
    }
    if (ramp->count > 0 && stop->position <= stop[-1].position) {
        return REJECT(problem, "positions must increase, and %g comes after %g", stop->position,
                      stop[-1].position);
    }
    const flue_param value = value_param(param);
    if (!parse_value(&value, text, 3, stop, problem)) {
        return WITHIN(problem, "its %s", has_colors(param) ? "colour" : "factor");
    }
    if (!has_colors(param)) {
        stop->value[1] = stop->value[2] = stop->value[0];
    }
    ramp->count++;
    return true;
}

bool parse_ramp(const flue_param *param, const char *text, Ramp *ramp, Problem *problem) {
    Ramp parsed = {0};
    if (!same_word(text, param->choices)) {
        const size_t size = strlen(text) + 1;
        char *copy = allocate(size, 1, problem);
        CHECK(copy);
        memcpy(copy, text, size);
        const bool has_one_stop = !strchr(text, '|');
        bool ok = true;
        for (char *rest = copy; ok && rest;) {
            ok = parse_stop(param, split_at(&rest, '|'), has_one_stop, &parsed, problem);
        }
        free(copy);
        if (!ok) {
            return WITHIN(problem, "stop %d", parsed.count + 1);
        }
    }
    *ramp = parsed;
    return true;
}

void format_ramp(const flue_param *param, const Ramp *ramp, char *text, size_t text_size) {
    const flue_param value = value_param(param);
    snprintf(text, text_size, "%s", ramp->count ? "" : param->choices);
    for (int k = 0; k < ramp->count; k++) {
        char position_text[MAX_PLAIN_TEXT], value_text[MAX_PLAIN_TEXT];
        format_value(&position_param, &ramp->stops[k], 3, position_text, sizeof position_text);
        format_value(&value, &ramp->stops[k], 3, value_text, sizeof value_text);
        const size_t used = strlen(text);
        snprintf(text + used, text_size - used, "%s%s: %s", k ? " | " : "", position_text,
                 value_text);
    }
}

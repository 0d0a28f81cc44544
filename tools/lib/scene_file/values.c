#include "tools/lib/scene_file/values.h"

#include "tools/lib/scene_file/ramps.h"
#include "tools/lib/support/param.h"
#include "tools/lib/support/words.h"

#include <ctype.h>
#include <float.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static int component_count(const flue_param *param) {
    switch (param->type) {
    case FLUE_TYPE_INT:
    case FLUE_TYPE_CHOICE:
    case FLUE_TYPE_FLOAT:
        return 1;
    default:
        return 3;
    }
}

/* Whether the components are int32_t. Otherwise they are float or double. */
static bool is_integer(const flue_param *param) {
    return param->type == FLUE_TYPE_INT || param->type == FLUE_TYPE_CHOICE ||
           param->type == FLUE_TYPE_CELLS;
}

static void store_components(const flue_param *param, const double numbers[3], void *data) {
    void *member = (char *)data + param->offset;
    for (int k = 0; k < component_count(param); k++) {
        if (is_integer(param)) {
            ((int32_t *)member)[k] = (int32_t)numbers[k];
        } else if (param->type == FLUE_TYPE_DOUBLE_VECTOR) {
            ((double *)member)[k] = numbers[k];
        } else {
            ((float *)member)[k] = (float)numbers[k];
        }
    }
}

/* Turns the other usual spellings of a Boolean into "off" or "on". */
static const char *as_off_or_on(const char *text) {
    if (same_word(text, "false") || same_word(text, "no") || same_word(text, "0")) {
        return "off";
    }
    if (same_word(text, "true") || same_word(text, "yes") || same_word(text, "1")) {
        return "on";
    }
    return text;
}

/* Checks that the text gave enough numbers. A single number stands for a grey if it is a colour,
 * and for a rotation about z if it is an angle. */
static bool complete_components(const flue_param *param, const char *text, int dim,
                                double numbers[3], int count, Problem *problem) {
    if (param->type == FLUE_TYPE_COLOR || param->type == FLUE_TYPE_ANGLES) {
        if (count == 2) {
            CHECK(check_no_decimal_comma(text, problem));
            return REJECT(problem, "it takes one number or three");
        }
        if (count == 1 && param->type == FLUE_TYPE_COLOR) {
            numbers[1] = numbers[0];
            numbers[2] = numbers[0];
        } else if (count == 1) {
            numbers[2] = numbers[0];
            numbers[0] = 0;
        }
        return true;
    }
    /* In 3D a position or a size needs its z. Other vectors, such as velocities, may leave it 0. */
    const int min_count = strcmp(param->unit, "m") == 0 ? dim : 2;
    if (component_count(param) > 1 && count < min_count) {
        return REJECT(problem, "'%.60s' needs %s", text,
                      min_count == 3 ? "three numbers in 3D" : "two or three numbers");
    }
    return true;
}

/* Whether text that is not a list of numbers starts with one, and goes on like "50 kW" or "2cm". */
static bool has_unit(const char *text) {
    const char *rest = text + strspn(text, "0123456789.+- \t");
    return strpbrk(text, "0123456789") && rest > text && isalpha((unsigned char)*rest) &&
           !strchr("eExX", *rest) && !is_one_of(rest, "nan|inf");
}

bool parse_value_from(Vector origin, const flue_param *param, const char *text, int dim, void *data,
                      Problem *problem) {
    if (is_ramp(param)) {
        return parse_ramp(param, text, (Ramp *)((char *)data + param->offset), problem);
    }
    if (param->type == FLUE_TYPE_CHOICE) {
        const bool is_boolean = strcmp(param->choices, "off|on") == 0;
        void *member = (char *)data + param->offset;
        return parse_choice(is_boolean ? as_off_or_on(text) : text, param->choices, member,
                            problem);
    }
    double numbers[3] = {0};
    const bool is_word_for_zero = param->choices && same_word(text, param->choices);
    if (!is_word_for_zero) {
        int count = 0;
        if (!parse_numbers(text, numbers, component_count(param), &count, problem)) {
            if (*param->unit && has_unit(text)) {
                return REJECT(problem, "'%.60s' must be in %s, with no unit written", text,
                              param->unit);
            }
            return false;
        }
        for (int k = 0; k < count; k++) {
            CHECK(check_range(numbers[k], param->min + origin.v[k], param->max + origin.v[k],
                              is_integer(param), problem));
            numbers[k] -= origin.v[k];
        }
        CHECK(complete_components(param, text, dim, numbers, count, problem));
    }
    store_components(param, numbers, data);
    if (param->switch_offset) {
        *(int32_t *)((char *)data + param->switch_offset) = 1;
    }
    return true;
}

bool parse_value(const flue_param *param, const char *text, int dim, void *data, Problem *problem) {
    return parse_value_from((Vector){0}, param, text, dim, data, problem);
}

/* These use the fewest digits, from six up, that read back as the same value. */
static void format_float(double origin, float value, char *text, size_t text_size) {
    const double number =
        origin == 0 ? value : origin + value; /* a sum would lose the sign of -0 */
    for (int digits = FLT_DIG; digits <= DBL_DECIMAL_DIG; digits++) {
        snprintf(text, text_size, "%.*g", digits, number);
        if ((float)(strtod(text, NULL) - origin) == value) {
            return;
        }
    }
}

static void format_double(double value, char *text, size_t text_size) {
    for (int digits = FLT_DIG; digits <= DBL_DECIMAL_DIG; digits++) {
        snprintf(text, text_size, "%.*g", digits, value);
        if (strtod(text, NULL) == value) {
            return;
        }
    }
}

void format_value_from(Vector origin, const flue_param *param, const void *data, int dim,
                       char *text, size_t text_size) {
    const void *member = (const char *)data + param->offset;
    if (is_ramp(param)) {
        format_ramp(param, member, text, text_size);
        return;
    }
    if (param->type == FLUE_TYPE_CHOICE) {
        nth_word(param->choices, *(const int32_t *)member, text, text_size);
        return;
    }
    if (param->choices && *(const float *)member == 0) { /* a word for zero, as in max_cfl = off */
        nth_word(param->choices, 0, text, text_size);
        return;
    }
    const bool is_spatial = param->type == FLUE_TYPE_VECTOR || param->type == FLUE_TYPE_CELLS ||
                            param->type == FLUE_TYPE_DOUBLE_VECTOR;
    const int count = is_spatial ? dim : component_count(param);
    text[0] = 0;
    for (int k = 0; k < count; k++) {
        char number[32];
        if (is_integer(param)) {
            snprintf(number, sizeof number, "%d", ((const int32_t *)member)[k]);
        } else if (param->type == FLUE_TYPE_DOUBLE_VECTOR) {
            format_double(((const double *)member)[k], number, sizeof number);
        } else {
            format_float(origin.v[k], ((const float *)member)[k], number, sizeof number);
        }
        const size_t used = strlen(text);
        snprintf(text + used, text_size - used, "%s%s", k ? " " : "", number);
    }
}

void format_value(const flue_param *param, const void *data, int dim, char *text,
                  size_t text_size) {
    format_value_from((Vector){0}, param, data, dim, text, text_size);
}

void set_to_default(const flue_param *param, void *data) {
    if (is_ramp(param)) {
        memset((char *)data + param->offset, 0, sizeof(Ramp));
        return;
    }
    const double numbers[3] = {param->initial, param->initial, param->initial};
    store_components(param, numbers, data);
}

bool values_differ(const flue_param *param, const void *data, const void *other_data) {
    const size_t component_size =
        param->type == FLUE_TYPE_DOUBLE_VECTOR ? sizeof(double) : sizeof(float); /* or int32_t */
    const size_t size =
        is_ramp(param) ? sizeof(Ramp) : component_size * (size_t)component_count(param);
    return memcmp((const char *)data + param->offset, (const char *)other_data + param->offset,
                  size) != 0;
}

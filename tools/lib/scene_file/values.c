/* The programs never call setlocale, so strtod reads a decimal point in any locale. */
#include "tools/lib/scene_file/values.h"

#include "tools/lib/support/words.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define DIGITS "0123456789"

static bool is_digit(char c) {
    return c >= '0' && c <= '9';
}

/* strtod alone would also take "nan", "inf", and the 0x64 in "640x64". */
static const char *scan_decimal(const char *text, double *number) {
    const char *end = text + (*text == '-' || *text == '+');
    const size_t whole = strspn(end, DIGITS);
    end += whole;
    const size_t fraction = *end == '.' ? strspn(++end, DIGITS) : 0;
    end += fraction;
    if (*end == 'e' || *end == 'E') {
        const char *exponent = end + 1 + (end[1] == '-' || end[1] == '+');
        end = is_digit(*exponent) ? exponent + strspn(exponent, DIGITS) : end;
    }
    char copy[400];
    if (whole + fraction == 0 || end - text >= (ptrdiff_t)sizeof copy) {
        return NULL;
    }
    snprintf(copy, sizeof copy, "%.*s", (int)(end - text), text);
    *number = strtod(copy, NULL);
    return end;
}

static const char *scan_number(const char *text, double *number) {
    const char *end = scan_decimal(text, number);
    double divisor = 1;
    if (end && *end == '/') {
        end = scan_decimal(end + 1, &divisor);
        *number = divisor != 0 ? *number / divisor : (double)NAN;
    }
    return end && isfinite(*number) ? end : NULL;
}

static const char *skip_separator(const char *text) {
    text += strspn(text, " \t");
    text += strncmp(text, "×", strlen("×")) == 0 ? strlen("×") : *text && strchr(",xX", *text);
    return text + strspn(text, " \t");
}

static bool is_the_end(const char *text) {
    text += strspn(text, " \t)]");
    return !*text || ((*text == ';' || *text == '#') && !strpbrk(text, DIGITS));
}

static bool reject_comma(const char *text, Problem *problem) {
    return REJECT(problem,
                  "'%.60s' may have a decimal comma: write decimals with a point, as in 0.5, "
                  "and no thousands separators",
                  text);
}

static bool has_tight_comma(const char *text) {
    for (const char *c = strchr(text, ','); c; c = strchr(c + 1, ',')) {
        if (c > text && is_digit(c[-1]) && is_digit(c[1])) {
            return true;
        }
    }
    return false;
}

bool parse_numbers(const char *text, double *numbers, int most, int *count, Problem *problem) {
    bool has_loose = false, has_padded = false;
    const char *at = text + strspn(text, " \t([");
    for (*count = 0;; (*count)++) {
        double number = 0;
        const char *end = scan_number(at, &number);
        const bool is_last = end && is_the_end(end);
        if (!end || (!is_last && (at = skip_separator(end)) == end)) {
            return REJECT(problem, "'%.60s' is not %s", text,
                          most == 1 ? "a finite number" : "a list of finite numbers");
        }
        if (*count == most) {
            return has_tight_comma(text) ? reject_comma(text, problem)
                                         : REJECT(problem, "'%.60s' has more than %d number%s",
                                                  text, most, most == 1 ? "" : "s");
        }
        numbers[*count] = number;
        if (is_last) {
            (*count)++;
            return !((has_loose || has_padded) && has_tight_comma(text)) ||
                   reject_comma(text, problem);
        }
        has_loose |= at - end > 1 || *end != ',';
        has_padded |= at[0] == '0' && is_digit(at[1]);
    }
}

static bool check_range(double number, double low, double high, bool whole, Problem *problem) {
    if (whole && number != floor(number)) {
        return REJECT(problem, "%.10g is not a whole number", number);
    }
    return (number >= low && number <= high) ||
           REJECT(problem, "%.10g is out of range: the limits are %.10g and %.10g", number, low,
                  high);
}

bool parse_number(const char *text, double low, double high, double *number, Problem *problem) {
    int count = 0;
    return parse_numbers(text, number, 1, &count, problem) &&
           check_range(*number, low, high, false, problem);
}

bool parse_integer(const char *text, double low, double high, int *integer, Problem *problem) {
    double number = 0;
    CHECK(parse_number(text, low, high, &number, problem) &&
          check_range(number, low, high, true, problem));
    *integer = (int)number;
    return true;
}

static int width_of(const flue_param *param) {
    return param->type == FLUE_TYPE_CELLS || param->type > FLUE_TYPE_FLOAT ? 3 : 1;
}

static const char *as_switch(const char *text) {
    static const char *const words[] = {"false", "true", "no", "yes", "0", "1"};
    for (int k = 0; k < COUNT_OF(words); k++) {
        if (same_word(text, words[k])) {
            return k % 2 ? "on" : "off";
        }
    }
    return text;
}

/* Checks how many numbers there are, and spreads a single one. */
static bool fill_out(const flue_param *param, const char *text, int dim, double numbers[3],
                     int count, Problem *problem) {
    if (param->type == FLUE_TYPE_ANGLES || param->type == FLUE_TYPE_COLOR) {
        if (count == 1) {
            numbers[2] = numbers[0];
            numbers[0] = numbers[1] = param->type == FLUE_TYPE_COLOR ? numbers[2] : 0;
        }
        return count != 2 ||
               (has_tight_comma(text) ? reject_comma(text, problem)
                                      : REJECT(problem, "it takes one number or three"));
    }
    const int fewest = width_of(param) == 1 ? 1 : strcmp(param->unit, "m") == 0 ? dim : 2;
    return count >= fewest || REJECT(problem, "'%.60s' needs %s", text,
                                     fewest == 3 ? "three numbers in 3D" : "two or three numbers");
}

bool parse_value(const flue_param *param, const char *text, int dim, void *data, Problem *problem) {
    void *member = (char *)data + param->offset;
    if (param->type == FLUE_TYPE_CHOICE) {
        const bool is_switch = strcmp(param->choices, "off|on") == 0;
        return parse_choice(is_switch ? as_switch(text) : text, param->choices, member, problem);
    }
    double numbers[3] = {0};
    int count = 0;
    if (!param->choices || !same_word(text, param->choices)) {
        CHECK(parse_numbers(text, numbers, width_of(param), &count, problem));
        for (int k = 0; k < count; k++) {
            CHECK(check_range(numbers[k], param->min, param->max, param->type < FLUE_TYPE_FLOAT,
                              problem));
        }
        CHECK(fill_out(param, text, dim, numbers, count, problem));
    }
    for (int k = 0; k < width_of(param); k++) {
        if (param->type < FLUE_TYPE_FLOAT) {
            ((int32_t *)member)[k] = (int32_t)numbers[k];
        } else {
            ((float *)member)[k] = (float)numbers[k];
        }
    }
    if (param->switch_offset) {
        *(int32_t *)((char *)data + param->switch_offset) = 1;
    }
    return true;
}

void format_float(float value, char *text, size_t room) {
    for (int digits = 6; digits <= 9; digits++) {
        snprintf(text, room, "%.*g", digits, (double)value);
        if ((float)strtod(text, NULL) == value) {
            return;
        }
    }
}

void format_value(const flue_param *param, const void *data, int dim, char *text, size_t room) {
    const void *member = (const char *)data + param->offset;
    if (param->type == FLUE_TYPE_CHOICE || (param->choices && *(const float *)member == 0)) {
        nth_word(param->choices, param->type == FLUE_TYPE_CHOICE ? *(const int32_t *)member : 0,
                 text, room);
        return;
    }
    const bool is_spatial = param->type == FLUE_TYPE_VECTOR || param->type == FLUE_TYPE_CELLS;
    text[0] = 0;
    for (int k = 0; k < (is_spatial ? dim : width_of(param)); k++) {
        char number[32];
        if (param->type < FLUE_TYPE_FLOAT) {
            snprintf(number, sizeof number, "%d", ((const int32_t *)member)[k]);
        } else {
            format_float(((const float *)member)[k], number, sizeof number);
        }
        snprintf(text + strlen(text), room - strlen(text), "%s%s", k ? " " : "", number);
    }
}

void set_to_initial(const flue_param *param, void *data) {
    const int32_t whole = (int32_t)CLAMP(param->initial, INT32_MIN, INT32_MAX);
    const float real = (float)param->initial;
    for (size_t k = 0; k < (size_t)width_of(param); k++) {
        memcpy((char *)data + param->offset + 4 * k,
               param->type < FLUE_TYPE_FLOAT ? (const void *)&whole : &real, 4);
    }
}

bool values_differ(const flue_param *param, const void *a, const void *b) {
    return memcmp((const char *)a + param->offset, (const char *)b + param->offset,
                  4 * (size_t)width_of(param)) != 0;
}

/* The programs never call setlocale, so strtod reads a decimal point in any locale. */
#include "tools/lib/scene_file/numbers.h"

#include "tools/lib/support/words.h"

#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* A smaller size of memory is surely one whose unit was left out. */
#define LEAST_BYTES 1e6
#define MOST_BYTES 1e15

#define DIGITS "0123456789"
#define TIMES_SIGN "×"

/* In characters. The largest double has 309 digits when it is written without an exponent. */
enum { MAX_NUMBER_TEXT = 400 };

static bool is_digit(char c) {
    return c >= '0' && c <= '9';
}

static const char *skip_sign(const char *text) {
    return *text == '-' || *text == '+' ? text + 1 : text;
}

/* Reads a decimal number and returns its end, or NULL if there is none. It finds the end itself,
 * because strtod would also accept "nan", "inf", and hexadecimal: "0x64" here means 0 by 64. */
static const char *scan_decimal(const char *text, double *number) {
    const char *end = skip_sign(text);
    size_t digit_count = strspn(end, DIGITS);
    end += digit_count;
    if (*end == '.') {
        const size_t decimals = strspn(end + 1, DIGITS);
        digit_count += decimals;
        end += 1 + decimals;
    }
    if (*end == 'e' || *end == 'E') {
        const char *exponent = skip_sign(end + 1);
        if (is_digit(*exponent)) {
            end = exponent + strspn(exponent, DIGITS);
        }
    }
    if (digit_count == 0 || end - text >= MAX_NUMBER_TEXT) {
        return NULL;
    }
    char copy[MAX_NUMBER_TEXT];
    snprintf(copy, sizeof copy, "%.*s", (int)(end - text), text);
    *number = strtod(copy, NULL);
    return end;
}

/* Reads a decimal or a fraction and returns its end, or NULL if there is no finite number. */
static const char *scan_number(const char *text, double *number) {
    const char *end = scan_decimal(text, number);
    if (end && *end == '/') {
        double divisor = 1;
        end = scan_decimal(end + 1, &divisor);
        if (divisor == 0) {
            return NULL;
        }
        *number /= divisor;
    }
    return end && isfinite(*number) ? end : NULL;
}

/* Skips blanks and at most one comma, x or multiplication sign. */
static const char *skip_separator(const char *text) {
    text += strspn(text, " \t");
    if (strncmp(text, TIMES_SIGN, strlen(TIMES_SIGN)) == 0) {
        text += strlen(TIMES_SIGN);
    } else if (*text == ',' || *text == 'x' || *text == 'X') {
        text++;
    }
    return text + strspn(text, " \t");
}

/* A comment may follow the last number with no blank before it. One with a digit in it is refused,
 * since "1;2" is more likely to be a list. */
static bool is_end_of_list(const char *text) {
    text += strspn(text, " \t)]");
    const bool is_comment = (*text == ';' || *text == '#') && !strpbrk(text, DIGITS);
    return !*text || is_comment;
}

bool check_no_decimal_comma(const char *text, Problem *problem) {
    for (const char *comma = strchr(text, ','); comma; comma = strchr(comma + 1, ',')) {
        if (comma > text && is_digit(comma[-1]) && is_digit(comma[1])) {
            return REJECT(problem,
                          "'%.60s' may have a decimal comma: write decimals with a point, as in "
                          "0.5, and no thousands separators",
                          text);
        }
    }
    return true;
}

/* "1,2" is a list of two numbers. A comma between digits is taken for a mistake only with further
 * evidence: too many numbers, another kind of separator ("0,5 1"), or a leading zero ("1,05"). */
bool parse_numbers(const char *text, double *numbers, int max_count, int *count, Problem *problem) {
    bool has_other_separator = false;
    bool has_leading_zero = false;
    const char *next = text + strspn(text, " \t([");
    *count = 0;
    while (true) {
        double number = 0;
        const char *end = scan_number(next, &number);
        const bool is_last = end && is_end_of_list(end);
        const bool has_separator = end && skip_separator(end) != end;
        if (!is_last && !has_separator) {
            return REJECT(problem, "'%.60s' is not %s", text,
                          max_count == 1 ? "a finite number" : "a list of finite numbers");
        }
        if (*count == max_count) {
            CHECK(check_no_decimal_comma(text, problem));
            return REJECT(problem, "'%.60s' has more than %d number%s", text, max_count,
                          plural(max_count));
        }
        numbers[*count] = number;
        *count += 1;
        if (is_last) {
            break;
        }
        next = skip_separator(end);
        has_other_separator |= next - end > 1 || *end != ',';
        has_leading_zero |= next[0] == '0' && is_digit(next[1]);
    }
    if (has_other_separator || has_leading_zero) {
        return check_no_decimal_comma(text, problem);
    }
    return true;
}

bool check_range(double number, double low, double high, bool must_be_whole, Problem *problem) {
    if (must_be_whole && number != floor(number)) {
        return REJECT(problem, "%.10g is not a whole number", number);
    }
    if (number >= low && number <= high) {
        return true;
    }
    return REJECT(problem, "%.10g is out of range: the limits are %.10g and %.10g", number, low,
                  high);
}

bool parse_number(const char *text, double low, double high, double *number, Problem *problem) {
    int count = 0;
    CHECK(parse_numbers(text, number, 1, &count, problem));
    return check_range(*number, low, high, false, problem);
}

bool parse_integer(const char *text, double low, double high, int *integer, Problem *problem) {
    double number = 0;
    CHECK(parse_number(text, low, high, &number, problem));
    CHECK(check_range(number, low, high, true, problem));
    *integer = (int)number;
    return true;
}

/* The bytes in a unit such as G, GB or GiB, or 0 if it is not one. */
static double unit_of_memory(const char *unit) {
    static const char prefixes[] = "kmgt";
    const char *prefix = *unit ? strchr(prefixes, tolower((unsigned char)*unit)) : NULL;
    if (!prefix) {
        return !*unit || strcasecmp(unit, "b") == 0 ? 1 : 0;
    }
    const double power = (double)(prefix - prefixes + 1);
    if (strcasecmp(unit + 1, "ib") == 0) {
        return pow(1024, power);
    }
    return !unit[1] || strcasecmp(unit + 1, "b") == 0 ? pow(1000, power) : 0;
}

bool parse_bytes(const char *text, uint64_t *bytes, Problem *problem) {
    CHECK(check_no_decimal_comma(text, problem));
    char *unit = NULL;
    const double number = strtod(text, &unit);
    const double amount = number * unit_of_memory(unit + strspn(unit, " "));
    if (!(amount >= LEAST_BYTES && amount <= MOST_BYTES)) {
        return REJECT(problem, "'%.60s' is not a size from 1M to 1000T, such as 800M or 1.5G",
                      text);
    }
    *bytes = (uint64_t)amount;
    return true;
}

/* Quick readers for the plain numbers that fill a text file of vertices and faces. Each either
 * gives exactly what the C library would, or declines, and leaves the text to that. */
#ifndef TOOLS_LIB_FORMATS_DECIMALS_H
#define TOOLS_LIB_FORMATS_DECIMALS_H

#include <float.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

enum { MOST_EXACT_DIGITS = DBL_DIG }; /* a double holds any integer that has this many */

/* Appends the digits at the start of the text to a number, and returns how many they are. It stops
 * at `most`. */
static inline size_t take_digits(const char *text, size_t most, uint64_t *number) {
    size_t count = 0;
    for (; count < most && text[count] >= '0' && text[count] <= '9'; count++) {
        *number = 10 * *number + (uint64_t)(text[count] - '0');
    }
    return count;
}

/* Reads a text such as -12.375, as strtod does. Its digits and their power of ten are both exact,
 * so their quotient is rounded once (Clinger, 1990). */
static inline bool read_plain_double(const char *text, size_t length, double *number) {
    static const double powers_of_ten[MOST_EXACT_DIGITS + 1] = {
        1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15};
    const bool is_negative = length > 0 && text[0] == '-';
    size_t next = is_negative;
    uint64_t digits = 0;
    const size_t whole = take_digits(text + next, length - next, &digits);
    next += whole;
    next += next < length && text[next] == '.';
    const size_t decimals = take_digits(text + next, length - next, &digits);
    if (next + decimals != length || whole == 0 || whole + decimals > MOST_EXACT_DIGITS) {
        return false;
    }
    const double size = (double)digits / powers_of_ten[decimals];
    *number = is_negative ? -size : size;
    return true;
}

/* The same, as strtof does. A second rounding goes wrong only from half-way between two floats. */
static inline bool read_plain_float(const char *text, size_t length, double *number) {
    const uint64_t half = UINT64_C(1) << (DBL_MANT_DIG - FLT_MANT_DIG - 1);
    uint64_t bits = 0;
    if (!read_plain_double(text, length, number)) {
        return false;
    }
    memcpy(&bits, number, sizeof bits);
    *number = (double)(float)*number;
    return bits % (2 * half) != half;
}

#endif

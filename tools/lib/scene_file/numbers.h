/* Parses numbers as people type them in scene files and on the command line. */
#ifndef TOOLS_LIB_SCENE_FILE_NUMBERS_H
#define TOOLS_LIB_SCENE_FILE_NUMBERS_H

#include "tools/lib/support/problem.h"

#include <stdint.h>

/* Parses from one to `max_count` finite numbers. Blanks, commas or an x may separate them, brackets
 * may enclose them, and each may be a fraction such as 1/60. */
bool parse_numbers(const char *text, double *numbers, int max_count, int *count, Problem *problem);

/* These parse one number, which must be between `low` and `high` inclusive. */
bool parse_number(const char *text, double low, double high, double *number, Problem *problem);
bool parse_integer(const char *text, double low, double high, int *integer, Problem *problem);

/* Parses an amount of memory, such as 800M, 1.5 GB or 2GiB. */
bool parse_bytes(const char *text, uint64_t *bytes, Problem *problem);

/* Checks that a number is between `low` and `high` inclusive and, if asked, that it is whole. */
bool check_range(double number, double low, double high, bool must_be_whole, Problem *problem);

/* Fails if the text has a comma directly between two digits, as in "0,5". Call it when a list is
 * wrong or ambiguous, since such a comma is then the likely cause. */
bool check_no_decimal_comma(const char *text, Problem *problem);

#endif

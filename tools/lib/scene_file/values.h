/* Between the text of a value and the member of a struct that a flue_param describes. */
#ifndef TOOLS_LIB_SCENE_FILE_VALUES_H
#define TOOLS_LIB_SCENE_FILE_VALUES_H

#include "tools/lib/support/problem.h"

#include <flue/flue.h>

/* Up to `most` finite numbers, with blanks, commas or an x between. 1/60 is a number too. */
bool parse_numbers(const char *text, double *numbers, int most, int *count, Problem *problem);

bool parse_number(const char *text, double low, double high, double *number, Problem *problem);
bool parse_integer(const char *text, double low, double high, int *integer, Problem *problem);

/* Positions and sizes need `dim` numbers. On failure the struct is unchanged. */
bool parse_value(const flue_param *param, const char *text, int dim, void *data, Problem *problem);

/* Text that parses back to the same bits. */
void format_value(const flue_param *param, const void *data, int dim, char *text, size_t room);
void format_float(float value, char *text, size_t room);

void set_to_initial(const flue_param *param, void *data);
bool values_differ(const flue_param *param, const void *a, const void *b);

#endif

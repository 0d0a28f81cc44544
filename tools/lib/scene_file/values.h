/* Converts between a key's text and the member of a struct that a flue_param describes. In each
 * function, `data` is the whole struct and `dim` is the scene's number of dimensions. */
#ifndef TOOLS_LIB_SCENE_FILE_VALUES_H
#define TOOLS_LIB_SCENE_FILE_VALUES_H

#include "tools/lib/render/look.h"
#include "tools/lib/scene_file/numbers.h"
#include "tools/lib/support/vector.h"

#include <flue/flue.h>

/* Bytes that are enough for a formatted number, word or vector, and for any value, even a ramp. */
enum { MAX_PLAIN_TEXT = 128, MAX_VALUE_TEXT = MAX_RAMP_STOPS * MAX_PLAIN_TEXT };

/* Parses the text, checks its range and stores it. Positions and sizes need at least `dim` numbers.
 * On failure the struct is unchanged. */
bool parse_value(const flue_param *param, const char *text, int dim, void *data, Problem *problem);

/* Writes the value as text that parse_value reads back to the same bits. */
void format_value(const flue_param *param, const void *data, int dim, char *text, size_t text_size);

/* The same for a member that is measured from `origin`, which the text is not. */
bool parse_value_from(Vector origin, const flue_param *param, const char *text, int dim, void *data,
                      Problem *problem);
void format_value_from(Vector origin, const flue_param *param, const void *data, int dim,
                       char *text, size_t text_size);

/* Sets the member, or each of its components, to the parameter's default. */
void set_to_default(const flue_param *param, void *data);

/* Whether the member's bits differ between two structs. */
bool values_differ(const flue_param *param, const void *data, const void *other_data);

#endif

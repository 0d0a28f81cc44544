/* Row macros for the programs' own tables of flue_param. A row describes one member of a struct,
 * and the member's name is its key in a scene file. Before a group of rows, define STRUCT as the
 * struct's type and SECTION as the name of the section. */
#ifndef TOOLS_LIB_SUPPORT_PARAM_H
#define TOOLS_LIB_SUPPORT_PARAM_H

#include <flue/flue.h>

/* A type beyond the library's own, for a value that needs a parser of its own, such as a file's
 * name or a path of keyframes. The member is a pointer to the Entry that holds the text. */
enum { FLUE_TYPE_TEXT = 100 };

/* The member is a Ramp, of factors or of colours. */
enum { FLUE_TYPE_RAMP = 101, FLUE_TYPE_COLOR_RAMP };

/* The member is three doubles. */
enum { FLUE_TYPE_DOUBLE_VECTOR = 110 };

/* clang-format off */

/* A number or a vector. `type_suffix` completes one of FLUE_TYPE_, as INT does. */
#define PARAM(type_suffix, member, unit_text, low, high, default_value, help_text) \
    {.section = SECTION, .name = #member, .unit = unit_text, .help = help_text, \
     .type = FLUE_TYPE_##type_suffix, .offset = offsetof(STRUCT, member), \
     .min = low, .max = high, .initial = default_value}

/* A point that has no effect unless it is given, which sets the member has_MEMBER. */
#define OPTIONAL_POINT(member, help_text) \
    {.section = SECTION, .name = #member, .unit = "m", .help = help_text, \
     .type = FLUE_TYPE_VECTOR, .offset = offsetof(STRUCT, member), .min = -1e6, .max = 1e6, \
     .switch_offset = offsetof(STRUCT, has_##member)}

/* One of `words`, which have '|' between them. The member holds the word's index. */
#define CHOICE(member, words, default_index, help_text) \
    {.section = SECTION, .name = #member, .unit = "", .help = help_text, .choices = words, \
     .type = FLUE_TYPE_CHOICE, .offset = offsetof(STRUCT, member), .initial = default_index}

/* A ramp, which is off by default. Its values are from 0 to 1; the unit is its positions'. */
#define RAMP(type_suffix, member, unit_text, help_text) \
    {.section = SECTION, .name = #member, .unit = unit_text, .help = help_text, .choices = "off", \
     .type = FLUE_TYPE_##type_suffix, .offset = offsetof(STRUCT, member), .max = 1}

#define TEXT(member, unit_text, help_text) PARAM(TEXT, member, unit_text, 0, 0, 0, help_text)

/* clang-format on */

#endif

/* Rows for the programs' own parameter tables. Define STRUCT and SECTION before each group. */
#ifndef TOOLS_LIB_SUPPORT_PARAM_H
#define TOOLS_LIB_SUPPORT_PARAM_H

#include <flue/flue.h>

/* A value whose reader parses it itself. The member is a pointer to its Entry. */
enum { FLUE_TYPE_TEXT = 100 };

/* clang-format off */
#define PARAM(type, member, unit, min, max, initial, help) \
    {SECTION, #member, unit, help, NULL, FLUE_TYPE_##type, offsetof(STRUCT, member), 0, min, max, initial}
#define CHOICE(member, words, initial, help) \
    {SECTION, #member, "", help, words, FLUE_TYPE_CHOICE, offsetof(STRUCT, member), 0, 0, 0, initial}
#define TEXT(member, unit, help) PARAM(TEXT, member, unit, 0, 0, 0, help)
/* clang-format on */

#endif

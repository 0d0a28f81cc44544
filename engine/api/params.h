/* The one description of every parameter, and the checks that come from it. */
#ifndef ENGINE_API_PARAMS_H
#define ENGINE_API_PARAMS_H

#include <flue/flue.h>

#define FURTHEST 1e6 /* m from the origin */

typedef struct StructInfo {
    const char *name;
    size_t size;
    const flue_param *params;
    int count;
} StructInfo;

/* NULL for an unknown FLUE_STRUCT_. */
const StructInfo *struct_info(int32_t which);

/* How many numbers a parameter has. */
int param_width(const flue_param *param);

/* Checks a caller's struct and copies it. Members that an older caller lacks get their defaults. */
flue_status copy_in(int32_t which, const void *given, void *copy, flue_error *error);

/* Checks that a caller's struct can take a result, and copies as much as it has room for. */
flue_status check_size(int32_t which, const void *given, flue_error *error);
flue_status copy_out(int32_t which, const void *result, void *given, flue_error *error);

/* Checks `count` numbers that belong to no struct. */
flue_status check_numbers(const char *name, const float *numbers, size_t count, double low,
                          double high, flue_error *error);

#endif

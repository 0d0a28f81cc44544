/* The description of every public struct and its parameters, and the checks that follow from it.
 * `which` is always a FLUE_STRUCT_. */
#ifndef ENGINE_API_PARAMS_H
#define ENGINE_API_PARAMS_H

#include <flue/flue.h>

#define MAX_DISTANCE 1e6 /* m; the limit on any coordinate or length */
#define MAX_ANGLE 1e9    /* degrees */

typedef struct StructInfo {
    const char *name;         /* of its C type */
    size_t size;              /* bytes, in this version */
    const flue_param *params; /* NULL if the struct only holds results */
    int count;                /* of parameters */
} StructInfo;

/* Returns NULL if there is no such struct. */
const StructInfo *struct_info(int32_t which);

/* The bytes that a parameter takes in its struct. */
size_t param_size(const flue_param *param);

/* Checks a caller's struct and copies it. Members that an older caller lacks get their defaults. */
flue_status copy_in(int32_t which, const void *given, void *copy, flue_error *error);

/* Checks that a caller's struct is not NULL, and that its `size` is one that this version knows. */
flue_status check_size(int32_t which, const void *given, flue_error *error);

/* Checks the size of a caller's struct, and copies as much of a result as it has room for. */
flue_status copy_out(int32_t which, const void *result, void *given, flue_error *error);

/* Checks that `numbers` is not NULL and that all lie from `low` to `high`, which no NaN does.
 * `name` is for the message. */
flue_status check_numbers(const char *name, const float *numbers, size_t count, double low,
                          double high, flue_error *error);

#endif

/* Defaults and range checks, from the parameter table. */
#include "engine/api/params.h"

#include "engine/core/error.h"

#include <math.h>
#include <stdbool.h>
#include <string.h>

enum {
    NUMBER_SIZE = 4, /* bytes; every number in a parameter is an int32_t or a float */
    SIZE_MEMBER = sizeof(uint32_t), /* bytes of the `size` with which each struct starts */
    MIN_STRUCT_SIZE = SIZE_MEMBER + NUMBER_SIZE
};

static bool holds_floats(const flue_param *param) {
    return param->type >= FLUE_TYPE_FLOAT;
}

static int number_count(const flue_param *param) {
    switch (param->type) {
    case FLUE_TYPE_CELLS:
    case FLUE_TYPE_VECTOR:
    case FLUE_TYPE_ANGLES:
    case FLUE_TYPE_COLOR:
        return 3;
    default:
        return 1;
    }
}

size_t param_size(const flue_param *param) {
    return NUMBER_SIZE * (size_t)number_count(param);
}

static void set_default(const flue_param *param, void *member) {
    for (int k = 0; k < number_count(param); k++) {
        if (holds_floats(param)) {
            ((float *)member)[k] = (float)param->initial;
        } else {
            ((int32_t *)member)[k] = (int32_t)param->initial;
        }
    }
}

const flue_param *flue_get_param(int32_t which, int32_t index) {
    const StructInfo *info = struct_info(which);
    return info && index >= 0 && index < info->count ? &info->params[index] : NULL;
}

flue_status flue_init(int32_t which, void *data, size_t size) {
    const StructInfo *info = struct_info(which);
    if (!info || !data || size < SIZE_MEMBER || size > UINT32_MAX) {
        return FLUE_ERROR_ARGUMENT;
    }
    memset(data, 0, size);
    *(uint32_t *)data = (uint32_t)size;
    for (int p = 0; p < info->count; p++) {
        const flue_param *param = &info->params[p];
        if (param->offset + param_size(param) <= size) {
            set_default(param, (char *)data + param->offset);
        }
    }
    return FLUE_OK;
}

flue_status check_numbers(const char *name, const float *numbers, size_t count, double low,
                          double high, flue_error *error) {
    if (!numbers) {
        return REFUSE(error, "%s is NULL", name);
    }
    for (size_t k = 0; k < count; k++) {
        if (!(numbers[k] >= (float)low && numbers[k] <= (float)high)) {
            return REFUSE(error, "%s must be from %g to %g, not %g", name, low, high,
                          (double)numbers[k]);
        }
    }
    return FLUE_OK;
}

static flue_status check_param(const flue_param *param, const void *member, flue_error *error) {
    if (holds_floats(param)) {
        /* A float that has a word for zero, such as "off", may be zero whatever its range. */
        const bool is_off = param->choices && *(const float *)member == 0;
        return is_off ? FLUE_OK
                      : check_numbers(param->name, member, (size_t)number_count(param), param->min,
                                      param->max, error);
    }
    for (int k = 0; k < number_count(param); k++) {
        const int32_t value = ((const int32_t *)member)[k];
        const bool means_2d = param->type == FLUE_TYPE_CELLS && k == 2 && value == 0;
        if ((value < param->min || value > param->max) && !means_2d) {
            return REFUSE(error, "%s must be from %.0f to %.0f, not %d", param->name, param->min,
                          param->max, value);
        }
    }
    return FLUE_OK;
}

flue_status check_size(int32_t which, const void *given, flue_error *error) {
    const StructInfo *info = struct_info(which);
    if (!given) {
        return REFUSE(error, "the %s is NULL", info->name);
    }
    const uint32_t size = *(const uint32_t *)given;
    if (size < MIN_STRUCT_SIZE || size % NUMBER_SIZE != 0 || size > info->size) {
        return REFUSE(error,
                      "%s.size is %u: fill it with %s_init, from a header no newer than Flue %s",
                      info->name, size, info->name, flue_version());
    }
    return FLUE_OK;
}

/* Copies the first `size` bytes of a struct, except for its own `size`. */
static void copy_members(void *to, const void *from, uint32_t size) {
    memcpy((char *)to + SIZE_MEMBER, (const char *)from + SIZE_MEMBER, size - SIZE_MEMBER);
}

flue_status copy_in(int32_t which, const void *given, void *copy, flue_error *error) {
    const StructInfo *info = struct_info(which);
    TRY(check_size(which, given, error));
    TRY(flue_init(which, copy, info->size));
    copy_members(copy, given, *(const uint32_t *)given);
    for (int p = 0; p < info->count; p++) {
        TRY(check_param(&info->params[p], (const char *)copy + info->params[p].offset, error));
    }
    return FLUE_OK;
}

flue_status copy_out(int32_t which, const void *result, void *given, flue_error *error) {
    TRY(check_size(which, given, error));
    copy_members(given, result, *(const uint32_t *)given);
    return FLUE_OK;
}

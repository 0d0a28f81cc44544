/* Defaults and range checks, from the parameter table. */
#include "engine/api/params.h"

#include "engine/core/error.h"

#include <math.h>
#include <stdbool.h>
#include <string.h>

int param_width(const flue_param *param) {
    return param->type == FLUE_TYPE_CELLS || param->type > FLUE_TYPE_FLOAT ? 3 : 1;
}

const flue_param *flue_get_param(int32_t which, int32_t index) {
    const StructInfo *info = struct_info(which);
    return info && index >= 0 && index < info->count ? &info->params[index] : NULL;
}

flue_status flue_init(int32_t which, void *data, size_t size) {
    const StructInfo *info = struct_info(which);
    if (!info || !data || size < sizeof(uint32_t) || size > UINT32_MAX) {
        return FLUE_ERROR_ARGUMENT;
    }
    memset(data, 0, size);
    *(uint32_t *)data = (uint32_t)size;
    for (int p = 0; p < info->count; p++) {
        const flue_param *param = &info->params[p];
        void *member = (char *)data + param->offset;
        const int width = param_width(param);
        for (int k = 0; k < width && param->offset + 4 * (size_t)width <= size; k++) {
            if (param->type < FLUE_TYPE_FLOAT) {
                ((int32_t *)member)[k] = (int32_t)param->initial;
            } else {
                ((float *)member)[k] = (float)param->initial;
            }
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
    if (param->type >= FLUE_TYPE_FLOAT) {
        const bool is_off = param->choices && *(const float *)member == 0;
        return is_off ? FLUE_OK
                      : check_numbers(param->name, member, (size_t)param_width(param), param->min,
                                      param->max, error);
    }
    for (int k = 0; k < param_width(param); k++) {
        const int32_t value = ((const int32_t *)member)[k];
        if ((value < param->min || value > param->max) && !(k == 2 && value == 0)) {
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
    if (size < 8 || size % 4 != 0 || size > info->size) {
        return REFUSE(error,
                      "%s.size is %u: fill it with %s_init, from a header no newer than Flue %s",
                      info->name, size, info->name, flue_version());
    }
    return FLUE_OK;
}

flue_status copy_in(int32_t which, const void *given, void *copy, flue_error *error) {
    const StructInfo *info = struct_info(which);
    TRY(check_size(which, given, error));
    TRY(flue_init(which, copy, info->size));
    memcpy((char *)copy + 4, (const char *)given + 4, *(const uint32_t *)given - 4);
    for (int p = 0; p < info->count; p++) {
        TRY(check_param(&info->params[p], (const char *)copy + info->params[p].offset, error));
    }
    return FLUE_OK;
}

flue_status copy_out(int32_t which, const void *result, void *given, flue_error *error) {
    TRY(check_size(which, given, error));
    memcpy((char *)given + 4, (const char *)result + 4, *(const uint32_t *)given - 4);
    return FLUE_OK;
}

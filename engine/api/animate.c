/* flue_animate. A mean is the sum of the exact means of the curve's pieces, each weighted by the
 * time that it covers. So a rate adds up to the same total whatever the length of the steps. */
#include "engine/api/params.h"
#include "engine/core/curve.h"
#include "engine/core/error.h"
#include "engine/core/numbers.h"

#include <math.h>

#define MAX_KEY_TIME 1e15 /* s, on either side of 0; it keeps sums of times finite */

/* One component of a list of keys. */
typedef struct Curve {
    const flue_key *keys;
    size_t count;
    int component;
    bool is_smooth;
} Curve;

static double key_value(const Curve *curve, size_t k) {
    return (double)curve->keys[k].value[curve->component];
}

static Secant secant_after(const Curve *curve, size_t k) {
    if (k + 1 == curve->count) {
        return (Secant){0};
    }
    return (Secant){.seconds = curve->keys[k + 1].time - curve->keys[k].time,
                    .rise = key_value(curve, k + 1) - key_value(curve, k)};
}

static CurvePiece piece_after(const Curve *curve, size_t k) {
    return (CurvePiece){.start = curve->keys[k].time,
                        .from = key_value(curve, k),
                        .secant = secant_after(curve, k),
                        .is_smooth = curve->is_smooth,
                        .before = k > 0 ? secant_after(curve, k - 1) : (Secant){0},
                        .after = secant_after(curve, k + 1)};
}

static double curve_value(const Curve *curve, double time) {
    size_t k = 0;
    while (k + 1 < curve->count && curve->keys[k + 1].time <= time) {
        k++;
    }
    if (k + 1 == curve->count) {
        return key_value(curve, k);
    }
    const CurvePiece piece = piece_after(curve, k);
    return piece_value(&piece, time);
}

/* It sums differences from the value at the start, so a value that is held comes out exactly. */
static double curve_mean(const Curve *curve, double from, double to) {
    const double first = curve_value(curve, from);
    if (from == to) {
        return first;
    }
    const size_t last = curve->count - 1;
    const double seconds_held = to - CLAMP(curve->keys[last].time, from, to);
    double integral = (key_value(curve, last) - first) * seconds_held;
    for (size_t k = 0; k < last; k++) {
        const double start = MAX(from, curve->keys[k].time);
        const double end = MIN(to, curve->keys[k + 1].time);
        if (start < end) {
            const CurvePiece piece = piece_after(curve, k);
            integral += (piece_mean(&piece, start, end) - first) * (end - start);
        }
    }
    return first + integral / (to - from);
}

static bool is_valid_time(double time) {
    return fabs(time) <= MAX_KEY_TIME;
}

static int component_count(const flue_param *param) {
    return (int)(param_size(param) / sizeof(float));
}

static flue_status check_keys(const flue_param *param, const flue_key *keys, size_t count,
                              flue_error *error) {
    for (size_t k = 0; k < count; k++) {
        if (!is_valid_time(keys[k].time)) {
            return REFUSE(error, "%s: the time of keyframe %zu must be from %g to %g", param->name,
                          k + 1, -MAX_KEY_TIME, MAX_KEY_TIME);
        }
        if (k > 0 && keys[k].time <= keys[k - 1].time) {
            return REFUSE(error, "%s: keyframe %zu is not later than the one before", param->name,
                          k + 1);
        }
        for (int component = 0; component < component_count(param); component++) {
            const float value = keys[k].value[component];
            if (!(value >= (float)param->min && value <= (float)param->max)) {
                return REFUSE(error, "%s: keyframe %zu must be from %g to %g, not %g", param->name,
                              k + 1, param->min, param->max, (double)value);
            }
        }
    }
    return FLUE_OK;
}

static bool is_number(const flue_param *param) {
    return param->type == FLUE_TYPE_INT ||
           (param->type >= FLUE_TYPE_FLOAT && param->type <= FLUE_TYPE_COLOR);
}

flue_status flue_animate(const flue_param *param, const flue_key *keys, size_t count,
                         int32_t smooth, double from, double to, void *data, flue_error *error) {
    if (!param || !param->name || !keys || !data || count == 0) {
        return REFUSE(error, "it needs a parameter, a struct and at least one keyframe");
    }
    if (!is_number(param)) {
        return REFUSE(error, "%s cannot have keyframes: it is not a number that can vary",
                      param->name);
    }
    if (!is_valid_time(from) || !is_valid_time(to) || to < from) {
        return REFUSE(error, "%s: from %g s to %g s is not a span of time", param->name, from, to);
    }
    TRY(check_keys(param, keys, count, error));
    void *member = (char *)data + param->offset;
    for (int component = 0; component < component_count(param); component++) {
        const Curve curve = {
            .keys = keys, .count = count, .component = component, .is_smooth = smooth != 0};
        const double mean = curve_mean(&curve, from, to);
        if (param->type == FLUE_TYPE_INT) {
            *(int32_t *)member = (int32_t)CLAMP(floor(mean + 0.5), param->min, param->max);
        } else { /* rounding must not take it out of range */
            ((float *)member)[component] = CLAMP((float)mean, (float)param->min, (float)param->max);
        }
    }
    return FLUE_OK;
}

/* Converts between a ramp and its text: "POSITION: VALUE | POSITION: VALUE", or a value alone,
 * which holds everywhere, or "off". */
#ifndef TOOLS_LIB_SCENE_FILE_RAMPS_H
#define TOOLS_LIB_SCENE_FILE_RAMPS_H

#include "tools/lib/render/look.h"
#include "tools/lib/support/param.h"
#include "tools/lib/support/problem.h"

static inline bool is_ramp(const flue_param *param) {
    return param->type == FLUE_TYPE_RAMP || param->type == FLUE_TYPE_COLOR_RAMP;
}

/* The parameter's range is that of the values. On failure the ramp is unchanged. */
bool parse_ramp(const flue_param *param, const char *text, Ramp *ramp, Problem *problem);

/* Writes text that parse_ramp reads back to the same bits. */
void format_ramp(const flue_param *param, const Ramp *ramp, char *text, size_t text_size);

#endif

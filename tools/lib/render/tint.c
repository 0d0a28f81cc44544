#include "tools/lib/render/tint.h"

#include <stdbool.h>

/* What white stands for. Real water is far clearer, and a tankful would hardly show. */
static const float water_color[3] = {0.1f, 0.56f, 0.8f};

/* The clarity that suits a grid, in its heights. A dye or an oil is denser in colour than water. */
#define WATER_CLARITY 0.6f
#define TINTED_CLARITY 0.25f

/* A tinted liquid bends light as oil and honey do. */
#define WATER_INDEX 1.333f
#define TINTED_INDEX 1.47f

Tint tint_of(const flue_liquid *liquid, float grid_height) {
    const bool is_water = liquid->color[0] >= 1 && liquid->color[1] >= 1 && liquid->color[2] >= 1;
    const float *color = is_water ? water_color : liquid->color;
    const float suitable = (is_water ? WATER_CLARITY : TINTED_CLARITY) * grid_height;
    return (Tint){.color = {color[0], color[1], color[2]},
                  .clarity = liquid->clarity > 0 ? liquid->clarity : suitable,
                  .refractive_index = is_water ? WATER_INDEX : TINTED_INDEX};
}

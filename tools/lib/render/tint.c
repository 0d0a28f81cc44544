#include "tools/lib/render/tint.h"

/* What white stands for. Real water is far clearer, and a tankful would hardly show. Further
 * white liquids take the next colours, so that they can be told apart. */
static const float white_colors[][3] = {
    {0.1f, 0.56f, 0.8f}, {0.95f, 0.62f, 0.06f}, {0.85f, 0.07f, 0.12f}, {0.2f, 0.75f, 0.15f}};
enum { WHITE_COLORS = sizeof white_colors / sizeof white_colors[0] };

/* The clarity that suits a grid, in its heights. A dye or an oil is denser in colour than water. */
#define WATER_CLARITY 0.6f
#define TINTED_CLARITY 0.25f

/* A tinted liquid bends light as oil and honey do. */
#define WATER_INDEX 1.333f
#define TINTED_INDEX 1.47f

bool is_white(const flue_liquid *liquid) {
    return liquid->color[0] >= 1 && liquid->color[1] >= 1 && liquid->color[2] >= 1;
}

Tint tint_of(const flue_liquid *liquid, int whites_before, float grid_height) {
    const bool is_water = is_white(liquid) && whites_before == 0;
    const float *color =
        is_white(liquid) ? white_colors[whites_before % WHITE_COLORS] : liquid->color;
    const float suitable = (is_water ? WATER_CLARITY : TINTED_CLARITY) * grid_height;
    return (Tint){.color = {color[0], color[1], color[2]},
                  .clarity = liquid->clarity > 0 ? liquid->clarity : suitable,
                  .refractive_index = is_water ? WATER_INDEX : TINTED_INDEX};
}

/* Applies a look's ramps to the black body's table, once for each picture. */
#include "tools/lib/render/optics.h"

#include "tools/lib/render/soot.h"

#include <float.h>

#define FIRE_LUMINANCE 0.33f /* of an orange flame whose red is 1 */

static rgba ramp_color(const Ramp *ramp, float position) {
    return (rgba){ramp_at(ramp, position, CHANNEL_RED), ramp_at(ramp, position, CHANNEL_GREEN),
                  ramp_at(ramp, position, CHANNEL_BLUE), 0};
}

rgba smoke_ramp_factors(const Look *look, float density) {
    return (ramp_color(&look->smoke_color_ramp, density) + UNIT_ALPHA) *
           ramp_at(&look->smoke_opacity_ramp, density, 0);
}

/* The eye finds green far brighter than orange, and a green flame of the same strength would be a
 * flat glare. So a hue that is more luminous than fire's is dimmed to match. */
rgba ramp_flame_color(const Look *look, float kelvin) {
    const rgba color = ramp_color(&look->flame_color_ramp, kelvin);
    const float limit = FIRE_LUMINANCE * brightest_channel(color);
    const float luminance = luminance_of(color);
    return luminance > limit ? color * (limit / luminance) : color;
}

/* A colour ramp replaces the black body's hue and keeps its brightness, so that one colour is
 * enough for a flame with dim edges and a bright core. */
static rgba flame_entry(const Look *look, rgba blackbody, float kelvin) {
    const float brightness = brightest_channel(blackbody);
    rgba light =
        look->flame_color_ramp.count ? ramp_flame_color(look, kelvin) * brightness : blackbody;
    light[CHANNEL_ALPHA] = brightest_channel(light) * look->flame_opacity;
    return light * ramp_at(&look->flame_opacity_ramp, kelvin, 0);
}

void material_prepare(Material *material, const Look *look, const FlameTable *blackbody,
                      float burn_constant) {
    material->look = *look;
    for (int step = 0; step <= FLAME_TABLE_STEPS; step++) {
        const float kelvin = (float)(step * KELVIN_PER_STEP);
        rgba light = blackbody->light[step];
        if (glows_by_soot(look)) {
            const rgba hue = flame_light(blackbody, soot_hue_kelvin(look, kelvin));
            light = hue * (soot_radiance(look, kelvin) / MAX(brightest_channel(hue), FLT_MIN));
        }
        material->flame.light[step] = flame_entry(look, light, kelvin);
    }
    int dark_steps = 0;
    while (dark_steps < FLAME_TABLE_STEPS &&
           brightest_channel(blackbody->light[dark_steps + 1]) <= 0) {
        dark_steps++;
    }
    material->min_glow_temperature =
        (float)(dark_steps * KELVIN_PER_STEP) / MAX(look->temperature_scale, FLT_EPSILON);
    const float sheet_rate = sheet_burn_rate(look, burn_constant);
    material->per_sheet_rate = sheet_rate > FLT_EPSILON ? 1 / sheet_rate : 0;
    material->has_smoke_ramps = look->smoke_color_ramp.count || look->smoke_opacity_ramp.count;
}

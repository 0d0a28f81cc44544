#include "tools/lib/render/optics.h"

#include <float.h>

void material_prepare(Material *material, const Look *look, const FlameTable *blackbody) {
    material->look = *look;
    material->flame = *blackbody;
    int dark_steps = 0;
    while (dark_steps < FLAME_TABLE_STEPS &&
           brightest_channel(material->flame.light[dark_steps + 1]) <= 0) {
        dark_steps++;
    }
    material->min_glow_temperature =
        (float)(dark_steps * KELVIN_PER_STEP) / MAX(look->temperature_scale, FLT_EPSILON);
}

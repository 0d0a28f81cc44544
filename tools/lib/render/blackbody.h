/* The light that hot gas emits: the colour of a black body, tabulated by temperature. */
#ifndef TOOLS_LIB_RENDER_BLACKBODY_H
#define TOOLS_LIB_RENDER_BLACKBODY_H

#include "tools/lib/render/image.h"

/* The absolute temperature, 20 °C, that a simulated temperature of 0 is drawn as. */
#define AMBIENT_KELVIN 293.15f

#define FIRST_GLOW_KELVIN 650.0 /* absolute; cooler gas emits nothing */

/* Finds the CIE 1931 chromaticity (x, y) of a black body at an absolute temperature. */
void blackbody_xy(double kelvin, double *x, double *y);

/* Returns the colour that hot gas is drawn in, with its brightest channel at 1. */
rgba blackbody_hue(float above_ambient);

enum { FLAME_TABLE_STEPS = 512, KELVIN_PER_STEP = 16 };

/* Emitted light in linear sRGB. Entry k is for k * KELVIN_PER_STEP above ambient. The red channel
 * is about 1 at 1400 K above ambient. */
typedef struct FlameTable {
    rgba light[FLAME_TABLE_STEPS + 1];
} FlameTable;

void flame_table_fill(FlameTable *table);

/* Interpolates the table at a temperature in K above ambient, clamped to the table's range. */
INLINE rgba flame_light(const FlameTable *table, float above_ambient) {
    const float position = CLAMP(above_ambient * (1.0f / (float)KELVIN_PER_STEP), 0.0f,
                                 (float)FLAME_TABLE_STEPS - 1.0f);
    const int step = (int)position;
    return table->light[step] +
           (table->light[step + 1] - table->light[step]) * (position - (float)step);
}

#endif

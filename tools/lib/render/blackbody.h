/* The colour of hot things. */
#ifndef TOOLS_LIB_RENDER_BLACKBODY_H
#define TOOLS_LIB_RENDER_BLACKBODY_H

#include "tools/lib/render/image.h"

#define AMBIENT_KELVIN 293.15f

/* CIE 1931 chromaticity. */
void blackbody_xy(double kelvin, double *x, double *y);

enum { FLAME_STEPS = 512, KELVIN_PER_STEP = 16 };

/* Light in linear sRGB, by kelvin above ambient. It is about 1 at 1400 K. */
typedef struct FlameTable {
    rgba light[FLAME_STEPS + 1];
} FlameTable;

void flame_table_fill(FlameTable *table);

INLINE rgba flame_light(const FlameTable *table, float above_ambient) {
    const float place = CLAMP(above_ambient * (1.0f / KELVIN_PER_STEP), 0.0f, FLAME_STEPS - 1.0f);
    const int step = (int)place;
    return table->light[step] +
           (table->light[step + 1] - table->light[step]) * (place - (float)step);
}

#endif

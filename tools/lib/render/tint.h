/* What a liquid does to light, once the defaults of its colour and clarity are filled in. */
#ifndef TOOLS_LIB_RENDER_TINT_H
#define TOOLS_LIB_RENDER_TINT_H

#include <flue/flue.h>
#include <stdbool.h>

typedef struct Tint {
    float color[3]; /* in linear RGB */
    float clarity;  /* m of liquid over which white light takes on that colour */
    float refractive_index;
} Tint;

/* Whether it has the default colour. */
bool is_white(const flue_liquid *liquid);

/* `whites_before` counts the white liquids with a lower number. `grid_height` is in m. */
Tint tint_of(const flue_liquid *liquid, int whites_before, float grid_height);

#endif

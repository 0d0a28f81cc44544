/* How a scene is drawn. None of it changes the simulation. */
#ifndef TOOLS_LIB_RENDER_LOOK_H
#define TOOLS_LIB_RENDER_LOOK_H

#include <flue/flue.h>

enum {
    VIEW_PICTURE,
    VIEW_VELOCITY,
    VIEW_VORTICITY,
    VIEW_PRESSURE,
    VIEW_DIVERGENCE,
    VIEW_TEMPERATURE,
    VIEW_FUEL,
    VIEW_DENSITY,
    NUM_VIEWS
};

/* look_params describes each member. Colours are linear RGB. */
typedef struct Look {
    int32_t width, height;
    float exposure;
    float background[3], background_top[3];
    float opacity, smoke_color[3];
    float light[3], light_color[3], ambient[3], shadow, relief;
    float flame, reaction, blue, temperature_scale, glow, firelight;
    float fuel_opacity, solid_color[3], ground[3], fade;
    int32_t view;
    float range;
    int32_t arrows, slice_axis;
    float slice;

    float azimuth, elevation, zoom, field_of_view, aim, orbit;
} Look;

extern const flue_param look_params[];
extern const int look_param_count;

#endif

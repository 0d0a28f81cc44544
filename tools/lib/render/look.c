#include "tools/lib/render/look.h"

#include "tools/lib/support/param.h"

/* clang-format off */
#define STRUCT Look
const flue_param look_params[] = {
#define SECTION "render"
    PARAM(INT, width, "pixels", 0, 16384, 0, "of the picture; 0 follows the height and the grid's shape"),
    PARAM(INT, height, "pixels", 0, 16384, 0, "likewise; with both 0 the longer side is 768"),
    PARAM(FLOAT, exposure, "stops", -20, 20, 0, "brightens everything but the background"),
    PARAM(COLOR, background, "", 0, 1, 0.004, "at the bottom of the picture"),
    PARAM(COLOR, background_top, "", 0, 1, 0.004, "at its top"),
    PARAM(FLOAT, opacity, "", 0, 1e6, 3, "optical depth of unit density across a quarter of the grid's height"),
    PARAM(COLOR, smoke_color, "", 0, 1, 0.8, "multiplies the smoke's own colour"),
    PARAM(VECTOR, light, "", -1e3, 1e3, 0, "direction towards the light; 0 0 0 is above and to the left"),
    PARAM(COLOR, light_color, "", 0, 1e3, 1.5, "and its strength"),
    PARAM(COLOR, ambient, "", 0, 1e3, 0.25, "light from all round"),
    PARAM(FLOAT, shadow, "", 0, 100, 0.6, "how darkly smoke shadows itself"),
    PARAM(FLOAT, relief, "", 0, 100, 1, "how much 2D smoke is shaded like a surface"),
    PARAM(FLOAT, flame, "", 0, 1e6, 2, "brightness of hot gas"),
    PARAM(FLOAT, reaction, "s", 0, 1e6, 0, "more brightness, per unit of fuel burnt per second"),
    PARAM(FLOAT, blue, "s", 0, 1e6, 0, "blue light from fuel that burns while still cool"),
    PARAM(FLOAT, temperature_scale, "", 0, 1e6, 1, "multiplies the temperature that gives the flame its colour"),
    PARAM(FLOAT, glow, "", 0, 100, 0.15, "the halo round flames"),
    PARAM(FLOAT, firelight, "", 0, 100, 1, "how much flames light smoke, solids and the ground"),
    PARAM(FLOAT, fuel_opacity, "", 0, 1e6, 0, "shows unlit fuel as a green haze"),
    PARAM(COLOR, solid_color, "", 0, 1, 0.12, "of obstacles and walls"),
    PARAM(COLOR, ground, "", 0, 1, 0, "colour of a floor under a 3D scene; 0 has none"),
    PARAM(FLOAT, fade, "", 0, 0.5, 0, "the part of the grid over which smoke fades at the top and sides"),
    CHOICE(view, "picture|velocity|vorticity|pressure|divergence|temperature|fuel|density", 0, "a field with a legend, in place of the picture"),
    PARAM(FLOAT, range, "", 0, 1e12, 0, "of the legend; 0 follows the field"),
    CHOICE(arrows, "off|on", 0, "draws the velocity over the picture"),
    CHOICE(slice_axis, "x|y|z", 2, "across which a 3D field is sliced"),
    PARAM(FLOAT, slice, "", 0, 1, 0.5, "where, as a part of the grid"),
#undef SECTION
#define SECTION "camera"
    PARAM(FLOAT, azimuth, "degrees", -1e6, 1e6, 25, "round the vertical; 0 looks at the front"),
    PARAM(FLOAT, elevation, "degrees", -89, 89, 10, "above the horizontal"),
    PARAM(FLOAT, zoom, "", 0.1, 20, 1, "1 fits the grid's middle section, so near corners may be cut off"),
    PARAM(FLOAT, field_of_view, "degrees", 0, 90, 30, "0 has no perspective"),
    PARAM(FLOAT, aim, "", 0, 1, 0.5, "the height looked at, as a part of the grid's"),
    PARAM(FLOAT, orbit, "degrees/s", -1e4, 1e4, 0, "added to the azimuth"),
#undef SECTION
};
/* clang-format on */

const int look_param_count = (int)(sizeof look_params / sizeof look_params[0]);

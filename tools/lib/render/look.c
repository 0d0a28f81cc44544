#include "tools/lib/render/look.h"

#include "tools/lib/render/camera.h"
#include "tools/lib/support/param.h"

#include <math.h>
#include <string.h>

/* clang-format off */
#define STRUCT Look
const flue_param look_params[] = {
#define SECTION "render"
    PARAM(INT, width, "pixels", 0, 16384, 0, "the width of the picture; 0 derives it from `height` and the grid's shape"),
    PARAM(INT, height, "pixels", 0, 16384, 0, "the height of the picture; 0 derives it from `width` and the grid's shape, or 16:9 with `camera.position`; if both are 0 the longer side is 768"),
    PARAM(FLOAT, exposure, "stops", -20, 20, 0, "brightens everything but the background"),
    PARAM(COLOR, background, "", 0, 1, 0.004, "the background colour at the bottom of the picture"),
    PARAM(COLOR, background_top, "", 0, 1, 0.004, "the background colour at the top of the picture"),
    PARAM(FLOAT, opacity, "", 0, 1e6, 3, "how opaque smoke looks: the optical depth of smoke of density 1 across a quarter of the grid's height"),
    PARAM(COLOR, smoke_color, "", 0, 1, 0.8, "a tint that multiplies the smoke's own colour"),
    PARAM(VECTOR, light, "", -1e3, 1e3, 0, "the direction towards the light; 0 0 0 puts it above and to the left"),
    PARAM(COLOR, light_color, "", 0, 1e3, 1.5, "the colour and strength of the light"),
    PARAM(COLOR, ambient, "", 0, 1e3, 0.25, "the colour and strength of the light that comes from all directions"),
    PARAM(FLOAT, shadow, "", 0, 100, 0.6, "how darkly smoke shadows itself"),
    PARAM(FLOAT, relief, "", 0, 100, 1, "how much 2D smoke and flame are shaded as if they had depth"),
    PARAM(FLOAT, flame, "", 0, 1e6, 2, "the brightness of hot gas, or in the physical model of its soot"),
    PARAM(FLOAT, reaction, "s", 0, 1e6, 0, "the brightness added to a flame, per unit of fuel burnt per second"),
    PARAM(FLOAT, blue, "s", 0, 1e6, 0, "the brightness of the blue light from fuel that burns while still cool; in the physical model a factor on the fuel's own, and 1 by default"),
    PARAM(FLOAT, temperature_scale, "", 0, 1e6, 1, "multiplies the temperature that gives the flame its colour"),
    PARAM(FLOAT, glow, "", 0, 100, 0.15, "the strength of the halo round flames"),
    PARAM(FLOAT, firelight, "", 0, 100, 1, "how much flames light smoke, solids and the ground"),
    PARAM(FLOAT, flame_opacity, "", 0, 1e3, 4, "how much a flame covers what is behind it, per unit of its light; 0 only adds light, and gives no alpha"),
    PARAM(FLOAT, sheets, "", 0, 1e3, 4, "the brightness added to the thin sheet where a flame's fuel runs out, as a multiple of the flame's own"),
    PARAM(FLOAT, sheet_fuel, "", 1e-4, 1e3, 0.15, "the amount of fuel at which `sheets` draws its bright sheet; more moves the sheet into the flame. In the physical model it is the burning rate over a typical flame's, and 1.3 by default"),
    RAMP(COLOR_RAMP, flame_color_ramp, "K", "the colour of flames by temperature above ambient, as in `600: 0 0.3 0.05 | 1600: 0.4 1 0.1`, or one colour; `off` is a black body's"),
    RAMP(RAMP, flame_opacity_ramp, "K", "a factor on the light and cover of flames by temperature above ambient, as in `700: 0 | 900: 1`"),
    RAMP(COLOR_RAMP, smoke_color_ramp, "", "a factor on `smoke_color` by density, as in `0: 1 1 1 | 2: 0.3 0.2 0.1`"),
    RAMP(RAMP, smoke_opacity_ramp, "", "a factor on `opacity` by density, as in `0.05: 0 | 0.2: 1`"),
    PARAM(FLOAT, fuel_opacity, "", 0, 1e6, 0, "the opacity of a haze that shows unlit fuel"),
    PARAM(COLOR, fuel_color, "", 0, 1, 0, "the colour of that haze"),
    PARAM(COLOR, solid_color, "", 0, 1, 0.12, "the colour of obstacles and walls"),
    PARAM(COLOR, ground, "", 0, 1, 0, "the colour of a floor under a 3D scene; 0 draws no floor"),
    PARAM(FLOAT, fade, "", 0, 0.5, 0, "the fraction of the grid over which smoke fades out at the top and sides"),
    CHOICE(view, "picture|velocity|vorticity|pressure|divergence|temperature|fuel|density|swirl|particles|oxygen", 0, "what to draw: the shaded picture, or one field with a legend"),
    PARAM(FLOAT, range, "", 0, 1e12, 0, "the range of a field view's legend, or the depth in metres that a row of waves is drawn down to; 0 fits it to the field"),
    CHOICE(arrows, "off|on", 0, "draws velocity arrows over the picture"),
    CHOICE(slice_axis, "x|y|z", 2, "the axis across which a 3D field is sliced"),
    PARAM(FLOAT, slice, "", 0, 1, 0.5, "the position of the slice along `slice_axis`, as a fraction of the grid"),
    PARAM(FLOAT, foam, "", 0, 100, 1, "how strongly foam and bubbles show on liquids"),
    PARAM(FLOAT, ripples, "", 0, 10, 1, "the strength of ripples, too small for the grid, that are drawn on moving 3D liquids"),
    PARAM(FLOAT, tiles, "", 0, 1000, 8, "the number of tiles, to the grid's height, on the wall behind 2D liquids and the floor under 3D ones; 0 draws none"),
    CHOICE(tank, "off|on", 1, "draws the edges of the grid round 3D liquids, as a glass tank, unless a side is open"),
    PARAM(FLOAT, swirl_width, "degrees", 1, 90, 20, "the width of the bell curve that scores a neighbour's motion in the swirl view"),
    PARAM(FLOAT, shutter, "", 0, 2, 0, "the fraction of a frame over which smoke and flame are blurred by their motion; a film camera's is 0.5"),
    PARAM(FLOAT, anisotropy, "", -0.9, 0.9, 0.35, "how much 3D smoke scatters sunlight onwards, which gives it a bright rim against the sun; 0 scatters it evenly"),
    PARAM(FLOAT, ground_size, "", 0.1, 1e4, 1.3, "the radius at which the floor under 3D smoke has faded out, in the grid's longest sides; 30 gives a hazy horizon"),
    PARAM(FLOAT, ground_texture, "", 0, 4, 1, "how mottled and bumpy the floor under 3D smoke is; 0 makes it plain"),
#undef SECTION
#define SECTION "camera"
    PARAM(FLOAT, azimuth, "degrees", -1e6, 1e6, 25, "the camera's angle round the vertical axis; 0 looks at the front"),
    PARAM(FLOAT, elevation, "degrees", -89, 89, 10, "the camera's angle above the horizontal"),
    PARAM(FLOAT, zoom, "", 0.1, 20, 1, "the magnification; 1 fits the grid's middle section, so near corners may be cut off"),
    PARAM(FLOAT, field_of_view, "degrees", 0, 90, 30, "the camera's angle of view; 0 gives an orthographic view"),
    PARAM(FLOAT, aim, "", 0, 1, 0.5, "the height that the camera looks at, as a fraction of the grid's height"),
    PARAM(FLOAT, orbit, "degrees/s", -1e4, 1e4, 0, "the rate at which the camera circles the scene, added to `azimuth`"),
    OPTIONAL_POINT(position, "where the camera stands; with it, `azimuth`, `elevation`, `orbit` and `zoom` do nothing"),
    OPTIONAL_POINT(target, "the point that the camera looks at, in place of `aim`"),
    {.section = SECTION, .name = "lens", .unit = "mm", .type = FLUE_TYPE_FLOAT, .offset = offsetof(Look, lens), .min = 1, .max = 5000, .choices = "auto",
     .help = "the focal length, on a sensor 36 mm wide; auto follows `field_of_view`"},
    PARAM(VECTOR, follow_offset, "m", -1e6, 1e6, 0, "with `follow`, the offset from the object's centre to the point that the camera looks at"),
#undef SECTION
};
/* clang-format on */

const int look_param_count = (int)(sizeof look_params / sizeof look_params[0]);

void light_direction(const Look *look, float toward_light[3]) {
    static const float from_upper_left[3] = {-0.5f, 0.8f, 0.45f};
    const float *light = dot3(look->light, look->light) > 0 ? look->light : from_upper_left;
    for (int axis = 0; axis < 3; axis++) {
        toward_light[axis] = light[axis] / sqrtf(dot3(light, light));
    }
}

void set_default_colors(Look *look) {
    static const float fuel_color[3] = {0.12f, 0.5f, 0.25f};
    memcpy(look->fuel_color, fuel_color, sizeof fuel_color);
}

/* A fire shines in the dark. A liquid needs light surroundings, and is best seen from above. */
void suit_look_to_liquids(Look *look, int dimensions) {
    static const float background[3] = {0.012f, 0.016f, 0.024f};
    static const float background_top[3] = {0.028f, 0.042f, 0.068f};
    static const float ground[3] = {0.2f, 0.205f, 0.21f};
    static const float solid_color[3] = {0.5f, 0.22f, 0.1f};
    memcpy(look->background, background, sizeof background);
    memcpy(look->background_top, background_top, sizeof background_top);
    memcpy(look->solid_color, solid_color, sizeof solid_color);
    if (dimensions == 3) {
        memcpy(look->ground, ground, sizeof ground);
        look->elevation = 22;
        look->zoom = 0.62f;
        look->aim = 0.41f;
    }
}

void suit_look_to_waves(Look *look, int rows) {
    static const float sunlight[3] = {1.6f, 1.5f, 1.3f};
    static const float skylight[3] = {0.22f, 0.25f, 0.3f};
    static const float rock_color[3] = {0.25f, 0.245f, 0.23f};
    memcpy(look->light_color, sunlight, sizeof sunlight);
    memcpy(look->ambient, skylight, sizeof skylight);
    memcpy(look->solid_color, rock_color, sizeof rock_color);
    look->is_side_view = rows == 1;
}

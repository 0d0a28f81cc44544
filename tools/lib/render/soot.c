#include "tools/lib/render/soot.h"

#include "tools/lib/render/material.h"

#include <math.h>
#include <string.h>

/* Air's density, heat capacity and temperature times the root of gravity, in kW/m^2.5. A fire's
 * power over this is its characteristic diameter to the power 2.5, or 1.5 for a line of fire. */
#define PLUME_POWER 1110.0f

/* A fire of unknown power is taken to be this share of the grid's height across, and none less than
 * the second. */
#define USUAL_DIAMETER 0.2f
#define LEAST_DIAMETER 0.01f

/* Planck's law is taken in red light, at 0.61 micrometres, where Wien's form of it is exact enough.
 * This is the second radiation constant over that wavelength. blender_fire.py has the same. */
#define RED_PHOTON_KELVIN 23587.0f

/* What the radiance levels off towards. It is low because the engine's hottest gas is too hot. */
#define MAX_RADIANCE 2

/* A cell's temperature is a mean over thin flames and the cooler gas between them, and the soot
 * that shines is in the flames. So its own absolute temperature varies less: from a typical
 * flame to cold gas it falls by only a span. A slice has no depth to soften its edges, so its span
 * is smaller. */
#define TYPICAL_SOOT_KELVIN 1790.0f
#define SOOT_SPAN_IN_3D 935
#define SOOT_SPAN_IN_2D 560

/* The span for the hue, which takes a flame from yellow in its core to red at its tips. */
#define HUE_SPAN_KELVIN 2550
#define REDDEST_HUE_KELVIN 400.0f /* the table of hues is black a little below this */

/* A cell that is only warm holds no flame, so its light fades in over this many K of first glow. */
#define GLOW_FADE_KELVIN 400

/* A 3D flame is brightest in sheets, where it burns at about the typical rate. In a slice they
 * would be mere outlines, so a 2D flame has none, and more of its light is that of hot smoke. */
#define SHEETS_IN_3D 24
#define SHEET_RATIO 1.3f
#define FLAME_SOOT_IN_2D 0.25f
#define GAIN_IN_2D 16

/* A cell's mean soot hides the gaps between wisps, through which a large fire shows. So the optical
 * depth across a fire levels off towards this. */
#define MAX_FIRE_DEPTH 12

#define SMOKE_BEFORE_FLAME 0.5f /* the share of that depth, on average */

/* The heat is the engine's, and the temperature is what it gives in pool fires. The flame's soot is
 * of the order measured in those, where a volume fraction of one in a million absorbs about 15/m.
 * The last four were chosen for their look. */
typedef struct FuelLook {
    float heat;        /* kJ/kg */
    float temperature; /* as in SootGlow */
    float flame_soot;  /* 1/m, in a typical flame */
    float smoke;       /* 1/m, in gas that has just burnt */
    float brightness;  /* of a typical flame, once exposed, for each unit of `flame` */
    float blue;        /* the light of its radicals */
    float hue;         /* as in SootGlow; a flame with less soot radiates less, and is yellower */
    float dusk;        /* the brightness of the surroundings, which a dim flame needs dark */
} FuelLook;

/* clang-format off */
static const FuelLook fuel_looks[] = {
    [FLUE_FUEL_METHANE] = {.heat = 49600, .temperature = 1800, .flame_soot = 1,  .smoke = 0,    .brightness = 0.5f, .blue = 0.16f,  .hue = 2800, .dusk = 0.1f},
    [FLUE_FUEL_PROPANE] = {.heat = 43700, .temperature = 1700, .flame_soot = 8,  .smoke = 2.2f, .brightness = 1.1f, .blue = 0.025f, .hue = 2700, .dusk = 0.6f},
    [FLUE_FUEL_HEPTANE] = {.heat = 41200, .temperature = 1550, .flame_soot = 15, .smoke = 3.5f, .brightness = 1.1f, .blue = 0,      .hue = 2500, .dusk = 1},
    [FLUE_FUEL_WOOD] =    {.heat = 12400, .temperature = 1180, .flame_soot = 12, .smoke = 4.5f, .brightness = 1.4f, .blue = 0,      .hue = 2500, .dusk = 0.6f},
};
/* clang-format on */

/* Returns 0 for a typical flame, and -1 for cold gas. */
static float excess_heat(const Look *look, float above_ambient) {
    return above_ambient / look->soot.temperature - 1;
}

float soot_radiance(const Look *look, float above_ambient) {
    const float gas = AMBIENT_KELVIN + above_ambient;
    const float soot = TYPICAL_SOOT_KELVIN + look->soot.span * excess_heat(look, above_ambient);
    const float planck = expf(RED_PHOTON_KELVIN * (1 / TYPICAL_SOOT_KELVIN - 1 / soot));
    const float light = planck * smoothstep((gas - (float)FIRST_GLOW_KELVIN) / GLOW_FADE_KELVIN);
    return light / (1 + light / MAX_RADIANCE);
}

float soot_hue_kelvin(const Look *look, float above_ambient) {
    if (!glows_by_soot(look)) {
        return above_ambient;
    }
    const float hue = look->soot.hue + HUE_SPAN_KELVIN * excess_heat(look, above_ambient);
    return MAX(hue, REDDEST_HUE_KELVIN);
}

static float fire_diameter(const FireScale *fire) {
    const float exponent = fire->dimensions == 3 ? 2.5f : 1.5f;
    const float diameter = fire->power > 0 ? powf(fire->power / PLUME_POWER, 1 / exponent)
                                           : USUAL_DIAMETER * fire->grid_height;
    return CLAMP(diameter, LEAST_DIAMETER * fire->grid_height, fire->grid_height);
}

static float reference_length(const FireScale *fire) {
    return fire->grid_height / (float)REFERENCE_LENGTHS_PER_HEIGHT;
}

/* A 2D scene is drawn as a slab. */
static float fire_thickness(const FireScale *fire) {
    return fire->dimensions == 3 ? fire_diameter(fire) : reference_length(fire);
}

/* Returns the factor on the absorption of soot, which is near 1 in a small fire. */
static float soot_share(const FireScale *fire) {
    return 1 / (1 + fuel_looks[fire->fuel].smoke * fire_thickness(fire) / MAX_FIRE_DEPTH);
}

/* The exposure follows the burner's power and not the flames, so that a film does not flicker. */
static void expose_for_fire(Look *look, const FireScale *fire) {
    const FuelLook *fuel = &fuel_looks[fire->fuel];
    const bool is_3d = fire->dimensions == 3;
    /* A flame fills about the cube of its characteristic diameter. */
    const float burn_rate = PLUME_POWER / (fuel->heat * sqrtf(fire_diameter(fire)));
    const float path = soot_share(fire) * fire_thickness(fire);
    const float depth = (fuel->flame_soot + fuel->smoke) * path;
    /* In 3D the camera opens up for the light that smoke hides. */
    const float gain = is_3d ? 1 + SMOKE_BEFORE_FLAME * fuel->smoke * path : GAIN_IN_2D;
    const float per_rate = reference_length(fire) / burn_rate;
    const float flame_soot = fuel->flame_soot * (is_3d ? 1 : FLAME_SOOT_IN_2D);
    look->soot = (SootGlow){.exposure = look->flame * gain * fuel->brightness / depth,
                            .flame_depth = flame_soot * soot_share(fire) * per_rate,
                            .burn_rate = burn_rate,
                            .temperature = fuel->temperature,
                            .span = is_3d ? SOOT_SPAN_IN_3D : SOOT_SPAN_IN_2D,
                            .hue = fuel->hue};
    look->blue *= (is_3d ? gain : 1) * fuel->blue * per_rate / fire_thickness(fire);
    look->reaction += look->soot.exposure * look->soot.flame_depth;
    look->flame = 0;
}

Look drawn_look(const Look *look, flue_sim *sim) {
    Look drawn = *look;
    const flue_settings settings = settings_of(sim);
    if (settings.combustion_model == FLUE_COMBUSTION_PHYSICAL) {
        const flue_info info = info_of(sim);
        const FireScale fire = {.fuel = settings.fuel,
                                .power = look->fire_power,
                                .dimensions = info.dimensions,
                                .grid_height = info.cell_size * (float)info.box[1]};
        expose_for_fire(&drawn, &fire);
    }
    return drawn;
}

void suit_look_to_real_flames(Look *look, int dimensions) {
    look->sheets = dimensions == 3 ? SHEETS_IN_3D : 0;
    look->sheet_fuel = SHEET_RATIO;
    look->blue = 1;
}

void suit_look_to_soot(Look *look, const FireScale *fire) {
    static const float soot_color[3] = {0.07f, 0.07f, 0.07f};
    memcpy(look->smoke_color, soot_color, sizeof soot_color);
    look->opacity = soot_share(fire) * reference_length(fire);
    look->firelight = fire->dimensions == 3 ? 4 : 1.2f;
    look->glow = 0.08f;
    look->fade = fire->has_open_top ? 0.1f : 0; /* under a ceiling it would hide the smoke */
}

void surround_with_dusk(Look *look, const FireScale *fire) {
    static const float background[3] = {0.07f, 0.066f, 0.075f};
    static const float background_top[3] = {0.028f, 0.048f, 0.09f};
    static const float sunlight[3] = {0.3f, 0.32f, 0.4f};
    static const float skylight[3] = {0.07f, 0.09f, 0.13f};
    static const float ground[3] = {0.11f, 0.1f, 0.09f};
    const float dusk = fuel_looks[fire->fuel].dusk;
    for (int c = 0; c < 3; c++) {
        look->background[c] = dusk * background[c];
        look->background_top[c] = dusk * background_top[c];
        look->light_color[c] = dusk * sunlight[c];
        look->ambient[c] = dusk * skylight[c];
        look->ground[c] = ground[c];
    }
}

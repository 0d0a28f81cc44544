/* The optical properties of gas, in 2D and 3D alike: from the values of the fields at a point to
 * the light that is scattered, blocked and emitted there.
 *
 * All are given per reference length (see material.h). Temperatures are as simulated, in K above
 * ambient, and burn rates are in fuel per second. blender_fire.py builds the same functions from
 * shader nodes. */
#ifndef TOOLS_LIB_RENDER_OPTICS_H
#define TOOLS_LIB_RENDER_OPTICS_H

#include "tools/lib/render/blackbody.h"
#include "tools/lib/render/look.h"

/* Hot smoke is drawn dark, like soot, because pale smoke would turn a flame pink. The factor on its
 * albedo starts to fall from 1 at 300 K above ambient, and is near its floor by 900 K. */
#define SOOT_RAMP_INTERCEPT 1.5f
#define SOOT_RAMP_KELVIN 600
#define SOOT_MIN_ALBEDO 0.03f

/* Unlit fuel is a haze, which fades out as the fuel warms by this much. */
#define FUEL_HAZE_KELVIN 300

/* Fuel that burns while cool emits blue light, as at the base of a candle's flame. The blue fades
 * out over BLUE_FADE_KELVIN, and is gone at BLUE_END_KELVIN above ambient. */
#define BLUE_FLAME_COLOR ((rgba){0.04f, 0.16f, 1, 0})
#define BLUE_END_KELVIN 1250
#define BLUE_FADE_KELVIN 600

/* A share of the typical flame's temperature; see shining_temperature. */
#define THIN_FLAME_SHARE 0.8f

#define PLUME_FADES 4 /* see plume_fade */
#define MAX_PLUME_FADE 0.5f

#define MAX_BURN_RATE 1e4f /* fuel per second; keeps the emission finite */

/* The sheet is dark beyond this multiple of its own burn rate. The limit keeps powers finite. */
#define MAX_SHEET_RATIO 100.0f

/* A Look, in the form that is quickest to evaluate. */
typedef struct Material {
    Look look;
    FlameTable flame;           /* with the ramps applied, and the cover in alpha */
    float min_glow_temperature; /* cooler gas emits nothing, unless it burns */
    float per_sheet_rate;       /* 1 over the burn rate at the sheet; 0 if there is no sheet */
    bool has_smoke_ramps;
} Material;

/* Returns the burn rate at a flame's sheet. `burn_constant` is the setting combustion.burn_rate. */
INLINE float sheet_burn_rate(const Look *look, float burn_constant) {
    return (glows_by_soot(look) ? look->soot.burn_rate : burn_constant) * look->sheet_fuel;
}

/* The look is as drawn_look gives it. */
void material_prepare(Material *material, const Look *look, const FlameTable *blackbody,
                      float burn_constant);

/* Returns the colour in which `flame_color_ramp` draws gas at a scaled temperature. */
rgba ramp_flame_color(const Look *look, float kelvin);

/* Returns the factors that the smoke's ramps put on its scattering and its extinction. */
rgba smoke_ramp_factors(const Look *look, float density);

/* Returns the temperature that gas shines at. On a coarse grid a cell of the physical model can
 * burn fast and yet be cool on average, so its flames count for more the faster it burns. */
INLINE float shining_temperature(const Look *look, float temperature, float burn_rate) {
    if (!glows_by_soot(look) || !(burn_rate > 0)) {
        return temperature;
    }
    const float share = burn_rate / (burn_rate + look->soot.burn_rate);
    return temperature + share * MAX(THIN_FLAME_SHARE * look->soot.temperature - temperature, 0.0f);
}

/* Returns the share of the grid's height over which smoke thins out at the top, besides the fade of
 * all gas. A real fire's plume is dark all the way up, so a short fade would look like a lid. */
INLINE float plume_fade(const Look *look) {
    return glows_by_soot(look) ? MIN(PLUME_FADES * look->fade, MAX_PLUME_FADE) : 0;
}

/* Returns the factor on the albedo of smoke at a temperature. */
INLINE float soot_darkening(const Look *look, float temperature) {
    const float kelvin = temperature * look->temperature_scale;
    return CLAMP(SOOT_RAMP_INTERCEPT - kelvin * (1.0f / SOOT_RAMP_KELVIN), SOOT_MIN_ALBEDO, 1.0f);
}

/* Returns the extinction coefficient of unlit fuel. */
INLINE float fuel_haze(const Look *look, float fuel, float temperature) {
    return fuel * look->fuel_opacity * (1 - smoothstep(temperature / FUEL_HAZE_KELVIN));
}

/* Returns the extinction coefficient of smoke, which is at most its density times look.opacity. */
INLINE float smoke_extinction(const Material *material, float density) {
    const Look *look = &material->look;
    const float factor =
        material->has_smoke_ramps ? smoke_ramp_factors(look, density)[CHANNEL_ALPHA] : 1;
    return MAX(density, 0.0f) * look->opacity * factor;
}

/* Returns the scattering coefficient in red, green and blue, and the extinction coefficient in
 * alpha. The first is the albedo times the second. `smoke` holds the red, green, blue and density
 * fields, or the density four times if the smoke has no colour. */
INLINE rgba smoke_of(const Material *material, rgba smoke, float temperature, float fuel) {
    const Look *look = &material->look;
    smoke[CHANNEL_ALPHA] = MAX(smoke[CHANNEL_ALPHA], 0.0f);
    if (material->has_smoke_ramps) {
        smoke *= smoke_ramp_factors(look, smoke[CHANNEL_ALPHA]);
    }
    smoke *= (rgb_of(look->smoke_color) * soot_darkening(look, temperature) + UNIT_ALPHA) *
             look->opacity;
    if (look->fuel_opacity > 0) {
        smoke += (rgb_of(look->fuel_color) + UNIT_ALPHA) * fuel_haze(look, fuel, temperature);
    }
    return smoke;
}

/* Returns the factor on the black body's light, for gas that burns this much fuel per second. */
INLINE float flame_strength(const Look *look, float burn_rate) {
    return look->flame + look->reaction * clamp_from_zero(burn_rate, MAX_BURN_RATE);
}

/* Returns the factor on BLUE_FLAME_COLOR. */
INLINE float blue_strength(const Look *look, float kelvin, float burn_rate) {
    return look->blue * CLAMP(burn_rate, 0.0f, MAX_BURN_RATE) *
           smoothstep((BLUE_END_KELVIN - kelvin) / BLUE_FADE_KELVIN);
}

/* A real flame is brightest in a thin sheet, where its fuel meets the air. Here that is a peak of
 * about 1 where the burn rate is about the sheet's, with the shape 4 u^7 / (1 + u^8)^2 in their
 * ratio u. A ray can step right over it, so this returns its exact mean from u = a to u = b
 * (pre-integration; Engel, Kraus and Ertl 2001). That is the divided difference of the integral
 * u^8 / (2 + 2 u^8), factorised so that it also holds where a = b. */
INLINE float sheet_between(float a, float b) {
    a = clamp_from_zero(a, MAX_SHEET_RATIO);
    b = clamp_from_zero(b, MAX_SHEET_RATIO);
    const float a2 = a * a, b2 = b * b;
    const float a4 = a2 * a2, b4 = b2 * b2;
    return 0.5f * (a + b) * (a2 + b2) * (a4 + b4) / ((1 + a4 * a4) * (1 + b4 * b4));
}

/* Returns the mean light that gas emits along a step of a ray, over which the burn rate goes from
 * `last_burn_rate` to `burn_rate`. Alpha is the flame's cover: sum it like the colours, and leave
 * the ray's transmittance alone. packet.h has the same for many rays at once. */
INLINE rgba flame_along(const Material *material, float temperature, float burn_rate,
                        float last_burn_rate) {
    const Look *look = &material->look;
    const float kelvin = temperature * look->temperature_scale;
    const float sheet = sheet_between(burn_rate * material->per_sheet_rate,
                                      last_burn_rate * material->per_sheet_rate);
    rgba light = flame_light(&material->flame, kelvin) *
                 (flame_strength(look, burn_rate) * (1 + look->sheets * sheet));
    if (look->blue > 0) {
        light += BLUE_FLAME_COLOR * blue_strength(look, kelvin, burn_rate);
    }
    return light;
}

/* Likewise at a point. */
INLINE rgba flame_of(const Material *material, float temperature, float burn_rate) {
    return flame_along(material, temperature, burn_rate, burn_rate);
}

/* Returns the light of hot smoke, which in the physical model emits as strongly as it absorbs. */
INLINE rgba smoke_glow(const Material *material, float temperature, float extinction) {
    const Look *look = &material->look;
    return flame_light(&material->flame, temperature * look->temperature_scale) *
           (look->soot.exposure * extinction);
}

#endif

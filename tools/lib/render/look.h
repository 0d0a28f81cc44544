/* How a scene is drawn: the keys of its [render] and [camera] sections. None of them changes the
 * simulation. */
#ifndef TOOLS_LIB_RENDER_LOOK_H
#define TOOLS_LIB_RENDER_LOOK_H

#include "tools/lib/render/ramp.h"

#include <flue/flue.h>

#include <stdbool.h>

/* The values of Look.view: the shaded picture, or one field as a colour map. */
enum {
    VIEW_PICTURE,
    VIEW_VELOCITY,
    VIEW_VORTICITY,
    VIEW_PRESSURE,
    VIEW_DIVERGENCE,
    VIEW_TEMPERATURE,
    VIEW_FUEL,
    VIEW_DENSITY,
    VIEW_SWIRL,
    VIEW_PARTICLES,
    VIEW_OXYGEN,
    NUM_VIEWS
};

/* How the physical model's flames glow (soot.h). It is all 0 in the simple model. */
typedef struct SootGlow {
    float exposure;    /* the light of opaque soot in a typical flame */
    float flame_depth; /* of a flame's own soot, per reference length and unit of burning rate */
    float burn_rate;   /* kg/(m^3 s), in a typical flame */
    float temperature; /* K above ambient, in the bright parts of a typical flame */
    float span;        /* K that soot is cooler by in cold gas than in those parts */
    float hue;         /* K above ambient at which blackbody_hue has the colour of those parts */
} SootGlow;

/* The table in look.c gives each member's unit, range, default and meaning. Colours are in linear
 * RGB. */
typedef struct Look {
    /* [render] */
    int32_t width, height;
    float exposure;
    float background[3], background_top[3];
    float opacity, smoke_color[3];
    float light[3], light_color[3], ambient[3], shadow, relief;
    float flame, reaction, blue, temperature_scale, glow, firelight;
    float flame_opacity, sheets, sheet_fuel;
    Ramp flame_color_ramp, flame_opacity_ramp, smoke_color_ramp, smoke_opacity_ramp;
    float fuel_opacity, fuel_color[3], solid_color[3], ground[3], fade;
    int32_t view;
    float range;
    int32_t arrows, slice_axis;
    float slice;
    float foam, ripples, tiles;
    int32_t tank;
    float swirl_width;
    float shutter, anisotropy, ground_size, ground_texture;

    /* [camera] */
    float azimuth, elevation, zoom, field_of_view, aim, orbit;
    float position[3], target[3], lens;
    int32_t has_position, has_target; /* whether those keys were given */
    float follow_offset[3];
    int32_t is_following; /* no key: 1 if the scene has camera.follow */
    float followed[3];    /* no key: where that object is, which the playback keeps up to date */
    double film_lead;     /* no key: s by which the film's time, which turns the orbit, leads the
                             library's */

    int32_t is_side_view; /* no key: 1 gives one row of waves a picture with some height */
    float fire_power;     /* no key: kW of the scene's strongest emitter */
    SootGlow soot;        /* no key: only drawn_look sets it */
} Look;

static inline bool glows_by_soot(const Look *look) {
    return look->soot.burn_rate > 0;
}

/* Whether a 3D picture is taken by another camera than the plain orbit. */
static inline bool has_free_camera(const Look *look) {
    return look->has_position || look->has_target || look->is_following || look->lens > 0;
}

/* Whether the view shows the liquids' particles, rather than a field. */
static inline bool is_particle_view(const Look *look) {
    return look->view == VIEW_SWIRL || look->view == VIEW_PARTICLES;
}

/* Finds the unit vector towards the sun. */
void light_direction(const Look *look, float toward_light[3]);

/* Sets the defaults that look_params cannot hold, which are colours other than greys. */
void set_default_colors(Look *look);

/* Changes the defaults to those of a scene with liquids. */
void suit_look_to_liquids(Look *look, int dimensions);

/* Changes the defaults to those of a scene of waves, on a grid with this many rows. */
void suit_look_to_waves(Look *look, int rows);

/* One row for each member of Look. */
extern const flue_param look_params[];
extern const int look_param_count;

#endif

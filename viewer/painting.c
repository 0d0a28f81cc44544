/* The amounts in this file are a matter of how painting looks and feels, and have no physical
 * source. Strokes are recorded with their values, so changing them does not affect a replay. */
#include "viewer/painting.h"

#include "tools/lib/render/camera.h"
#include "tools/lib/scene_file/schema.h"
#include "viewer/liquids.h"

#include <math.h>

/* The fraction of the pointer's velocity that each tool gives to the air. Fuel gets little, so that
 * a trail stays where it is laid. */
static const float stir_fractions[NUM_TOOLS] = {
    [TOOL_SMOKE] = 0.4f, [TOOL_COLOR] = 0.4f, [TOOL_FIRE] = 0.4f,
    [TOOL_FUEL] = 0.03f, [TOOL_WIND] = 1,     [TOOL_POUR] = 0.4f};

/* The pointer's speed counts for less as it grows, and never for more than one grid height in this
 * time. Otherwise a flick of the mouse would cost many substeps. */
#define MIN_CROSSING_SECONDS 0.25f
#define MAX_STROKE_VELOCITY 1e4f /* m/s, the most that the library accepts */

/* Where the scene has combustion, fire is fuel at three times the default ignition temperature.
 * Elsewhere it is thin smoke that is hot enough to glow. */
#define LIT_FUEL_TEMPERATURE 900.0f       /* K above ambient */
#define GLOWING_SMOKE_TEMPERATURE 1600.0f /* K above ambient */
#define GLOWING_SMOKE_DENSITY 0.1f

/* In kg/m^3, for the physical model. It is about twice the propane that the air round it can burn,
 * so a stroke flares at once and then burns on as it rises. */
#define PHYSICAL_FUEL 0.15f

#define HUE_TURNS_PER_SECOND 0.25 /* of the colour tool, in simulated time */

/* Water that is pushed at more than this fraction of the speed of its waves piles up in a bore. */
#define MAX_FROUDE_NUMBER 0.5f

/* The channels are squared cosines a third of a turn apart, from 0.02 to 1. They are rounded to two
 * decimals, which keeps a recording short. */
void color_from_hue(double hue, float color[3]) {
    for (int channel = 0; channel < 3; channel++) {
        const double wave = 0.5 + 0.5 * cos(2 * M_PI * (hue - channel / 3.0));
        color[channel] = (float)round(100 * (0.02 + 0.98 * wave * wave)) / 100;
    }
}

/* Sets what a tool puts down, in a stroke that has the defaults. */
static void set_stroke_contents(flue_stroke *stroke, Tool tool, flue_sim *sim) {
    const flue_settings settings = settings_of(sim);
    const bool is_physical = settings.combustion_model == FLUE_COMBUSTION_PHYSICAL;
    const float fuel = is_physical ? PHYSICAL_FUEL : 1;
    switch (tool) {
    case TOOL_SMOKE:
        stroke->density = 1;
        break;
    case TOOL_COLOR:
        stroke->density = 1;
        color_from_hue(HUE_TURNS_PER_SECOND * info_of(sim).time, stroke->color);
        break;
    case TOOL_FIRE:
        if (is_physical || settings.burn_rate > 0) {
            stroke->fuel = fuel;
            stroke->temperature = LIT_FUEL_TEMPERATURE;
        } else {
            stroke->density = GLOWING_SMOKE_DENSITY;
            stroke->temperature = GLOWING_SMOKE_TEMPERATURE;
        }
        break;
    case TOOL_FUEL:
        stroke->fuel = fuel;
        break;
    case TOOL_WALL:
        stroke->brush = FLUE_BRUSH_WALL;
        break;
    case TOOL_ERASE:
        stroke->brush = FLUE_BRUSH_ERASE;
        break;
    default: /* Wind only stirs. */
        break;
    }
}

/* A stroke with no velocity makes a dent. */
static void suit_stroke_to_waves(flue_stroke *stroke, bool makes_ripples, const flue_waves *waves) {
    const float speed = sqrtf(dot3(stroke->velocity, stroke->velocity));
    const float most = makes_ripples ? 0 : MAX_FROUDE_NUMBER * sqrtf(waves->gravity * waves->depth);
    for (int axis = 0; axis < 3 && speed > most; axis++) {
        stroke->velocity[axis] = makes_ripples ? 0 : stroke->velocity[axis] * most / speed;
    }
}

Item painted_item(const Play *play, const BrushMove *move) {
    const float height = play->scene->grid.height;
    const float speed = sqrtf(dot3(move->velocity, move->velocity));
    const float stir =
        stir_fractions[move->tool] * height / (height + MIN_CROSSING_SECONDS * speed);
    Item item;
    item_defaults(&item, ITEM_STROKE);
    flue_stroke *stroke = &item.stroke;
    stroke->radius = move->radius;
    for (int axis = 0; axis < play->scene->dim; axis++) {
        stroke->from[axis] = move->from[axis];
        stroke->to[axis] = move->to[axis];
        stroke->velocity[axis] =
            CLAMP(stir * move->velocity[axis], -MAX_STROKE_VELOCITY, MAX_STROKE_VELOCITY);
    }
    const bool pours = tool_pours(move->tool, play->scene);
    if (!pours) {
        set_stroke_contents(stroke, move->tool, play->sim);
    }
    if (play->scene->has_waves) {
        suit_stroke_to_waves(stroke, pours, &play->scene->waves);
    } else if (pours) {
        item = pouring_item(play, move->liquid_choice, stroke);
    }
    return item;
}

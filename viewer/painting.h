/* The tools, and the scene event that a movement of each painting tool becomes. Nothing here knows
 * of the window, so the page for browsers paints with it too. */
#ifndef VIEWER_PAINTING_H
#define VIEWER_PAINTING_H

#include "tools/lib/playback/play.h"

/* What the left mouse button does, in the order of the keys 0 to 9. */
typedef enum Tool {
    TOOL_POUR, /* on waves, it makes ripples */
    TOOL_SMOKE,
    TOOL_COLOR,
    TOOL_FIRE,
    TOOL_FUEL,
    TOOL_WIND,
    TOOL_WALL,
    TOOL_ERASE,
    TOOL_DRAG,
    TOOL_SHAPE,
    NUM_TOOLS
} Tool;

static inline bool paints_in_air(Tool tool) {
    return tool >= TOOL_SMOKE && tool <= TOOL_FUEL;
}

typedef struct BrushMove {
    Tool tool;
    int liquid_choice;    /* as liquids.h counts them */
    float radius;         /* m */
    float from[3], to[3]; /* m */
    float velocity[3];    /* m/s, of the pointer */
} BrushMove;

/* Waves have no air, so on them the tools that would paint it do as the pouring tool does. */
static inline bool tool_pours(Tool tool, const Scene *scene) {
    return tool == TOOL_POUR || (paints_in_air(tool) && scene->has_waves);
}

/* Returns a stroke, or the first drop of a liquid that the simulation does not have yet. */
Item painted_item(const Play *play, const BrushMove *move);

/* Gives a bright colour in linear RGB. The hue goes once round the colour wheel from 0 to 1. */
void color_from_hue(double hue, float color[3]);

#endif

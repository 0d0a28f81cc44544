#include "viewer/brush.h"

#include "viewer/liquids.h"

#include <string.h>

/* With no motion event for this long, the brush is being held still. */
enum { STILL_AFTER_MS = 30 };

float brush_radius(const Viewer *viewer) {
    return viewer->brush_size * viewer->session.run->scene.grid.height;
}

static bool is_pouring(const Viewer *viewer) {
    return tool_pours(viewer->pointer.tool, &viewer->session.run->scene);
}

void brush_paint_to(Viewer *viewer, const float point[3]) {
    Pointer *pointer = &viewer->pointer;
    BrushMove move = {.tool = pointer->tool,
                      .liquid_choice = viewer->liquid_choice,
                      .radius = brush_radius(viewer)};
    memcpy(move.from, pointer->painted_to, sizeof move.from);
    memcpy(move.to, point, sizeof move.to);
    memcpy(move.velocity, pointer->velocity, sizeof move.velocity);
    memcpy(pointer->painted_to, point, sizeof pointer->painted_to);
    const Item item = painted_item(main_play(&viewer->session), &move);
    viewer_apply(viewer, &item, 0);
}

/* Each pour rebuilds the liquid's surface, which is too much work for every event from a mouse. And
 * each ripple adds to the last, so their height would depend on the mouse. */
void brush_move_to(Viewer *viewer, const float point[3]) {
    if (!is_pouring(viewer) || viewer->is_paused) {
        brush_paint_to(viewer, point);
    }
}

void brush_keep_flowing(Viewer *viewer) {
    Pointer *pointer = &viewer->pointer;
    const bool flows = paints_in_air(pointer->tool);
    const bool is_still = SDL_GetTicks() - pointer->moved_at_ms > STILL_AFTER_MS;
    if (pointer->gesture == GESTURE_PAINT && (is_pouring(viewer) || (flows && is_still))) {
        if (is_still) {
            memset(pointer->velocity, 0, sizeof pointer->velocity);
        }
        brush_paint_to(viewer, pointer->last_point);
    }
}

void cycle_liquid(Viewer *viewer) {
    if (viewer->session.run->scene.has_waves) {
        viewer_notify(viewer, "nothing can be poured on waves");
        return;
    }
    viewer->liquid_choice++;
    viewer->tool = TOOL_POUR;
    const LiquidChoice liquid = chosen_liquid(&viewer->session.run->scene, viewer->liquid_choice);
    viewer_notify(viewer, "pour: %.60s", liquid.name);
}

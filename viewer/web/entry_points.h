/* What the page's worker calls, through page/engine.js. One scene is open at a time.
 *
 * Calls that return bool leave the reason for a failure in web_problem. All but web_open and
 * web_problem need an open scene. A text that is returned lasts until the next call. */
#ifndef VIEWER_WEB_ENTRY_POINTS_H
#define VIEWER_WEB_ENTRY_POINTS_H

#include <stdbool.h>
#include <stdint.h>

#define ENTRY_POINT __attribute__((used, visibility("default")))

ENTRY_POINT const char *web_problem(void);

/* Starts a built-in scene. Each line of `overrides` is an argument of --set. The last scene is
 * closed first, so that the two never need memory at once. */
ENTRY_POINT bool web_open(const char *name, const char *overrides);

/* Facts about the scene. The aspect is its picture's width over its height. */
ENTRY_POINT int web_cells(int axis);
ENTRY_POINT bool web_has_waves(void);
ENTRY_POINT double web_frame_seconds(void);
ENTRY_POINT double web_aspect(void);

ENTRY_POINT bool web_step(void);

/* In hexadecimal, as `flue run --json` gives it. */
ENTRY_POINT const char *web_state_hash(void);

/* Returns rows of red, green, blue and alpha bytes, or NULL. They last until the next picture. */
ENTRY_POINT const uint8_t *web_draw(int width, int height, bool is_final);

/* Paints a stroke of "smoke", "fire" or "water". Its ends are fractions of the picture from the top
 * left, and its velocity is in those per second. The radius is a fraction of the grid's height. */
ENTRY_POINT bool web_paint(const char *tool, float radius, float from_x, float from_y, float to_x,
                           float to_y, float velocity_x, float velocity_y);

/* Sets a key of the settings or the look, named SECTION.KEY, while the scene runs. */
ENTRY_POINT bool web_set(const char *key, const char *value);

/* Describes the slider that flue-view has for such a key, in five lines: its value, its two ends,
 * its unit and its help. Returns NULL if there is none. */
ENTRY_POINT const char *web_slider(const char *key);

#endif

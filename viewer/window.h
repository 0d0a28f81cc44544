/* The SDL window, and the two buffers of pixels that are drawn for it. */
#ifndef VIEWER_WINDOW_H
#define VIEWER_WINDOW_H

#include "tools/lib/render/canvas.h"
#include "tools/lib/support/problem.h"

#include <SDL.h>

enum { BYTES_PER_PIXEL = 4 };

typedef struct Window {
    SDL_Window *handle;
    SDL_Renderer *renderer;
    SDL_Texture *texture;
    Canvas picture;         /* the scene alone, kept so that the overlay can change without it */
    Canvas screen;          /* the picture with the overlay on top */
    float pixels_per_point; /* above 1 on a high-DPI display, where SDL's events are in points */
} Window;

/* Opens a window of this size in points, or smaller if the display has no room for it. Call
 * window_close whether or not this succeeds. */
bool window_open(Window *window, int width, int height, Problem *problem);
void window_close(Window *window);

/* Makes the canvases the window's size in pixels. They are blank after a change of size. */
bool window_resize_canvases(Window *window, Problem *problem);

/* Shows the `screen` canvas. */
void window_present(const Window *window);

void window_toggle_fullscreen(Window *window);

#endif

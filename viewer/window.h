/* The window, and the pixels that go in it. */
#ifndef VIEWER_WINDOW_H
#define VIEWER_WINDOW_H

#include "tools/lib/render/canvas.h"
#include "tools/lib/support/problem.h"

#include <SDL.h>

typedef struct Window {
    SDL_Window *window;
    SDL_Renderer *renderer;
    SDL_Texture *texture;
    Canvas picture; /* the scene alone */
    Canvas screen;  /* with the controls over it */
    float density;  /* pixels per point */
} Window;

/* Close it whether or not this succeeds. */
bool window_open(Window *window, int width, int height, Problem *problem);
void window_close(Window *window);

/* Makes the canvases the window's size in pixels. */
bool window_fit(Window *window, Problem *problem);
void window_show(const Window *window);

#endif

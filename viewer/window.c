#include "viewer/window.h"

#include <stdlib.h>
#include <string.h>

bool window_open(Window *window, int width, int height, Problem *problem) {
    SDL_SetHint(SDL_HINT_VIDEO_X11_NET_WM_BYPASS_COMPOSITOR, "0");
    SDL_SetHint(SDL_HINT_MOUSE_FOCUS_CLICKTHROUGH, "1");
    /* With no display SDL quietly takes a driver that shows nothing. */
    if (SDL_Init(SDL_INIT_VIDEO) != 0 || (!SDL_getenv("SDL_VIDEODRIVER") &&
                                          strstr("offscreen dummy", SDL_GetCurrentVideoDriver()))) {
        return FAIL(problem, "there is no display; `flue run SCENE` draws pictures without one");
    }
    SDL_Rect room = {0, 0, width, height};
    SDL_GetDisplayUsableBounds(0, &room);
    const double shrink = MIN(MIN(0.95 * room.w / width, 0.92 * room.h / height), 1);
    window->window = SDL_CreateWindow("Flue", SDL_WINDOWPOS_CENTERED, SDL_WINDOWPOS_CENTERED,
                                      (int)(width * shrink), (int)(height * shrink),
                                      SDL_WINDOW_RESIZABLE | SDL_WINDOW_ALLOW_HIGHDPI);
    window->renderer = window->window ? SDL_CreateRenderer(window->window, -1, 0) : NULL;
    return (window->renderer || FAIL(problem, "cannot open a window: %s", SDL_GetError())) &&
           window_fit(window, problem);
}

static void drop_pixels(Window *window) {
    if (window->texture) {
        SDL_DestroyTexture(window->texture);
    }
    free(window->picture.pixels);
    free(window->screen.pixels);
}

bool window_fit(Window *window, Problem *problem) {
    int width = 0, height = 0, points = 0;
    SDL_GetRendererOutputSize(window->renderer, &width, &height);
    SDL_GetWindowSize(window->window, &points, NULL);
    window->density = (float)MAX(width, 1) / (float)MAX(points, 1);
    width = MAX(width, 2), height = MAX(height, 2);
    if (width == window->screen.width && height == window->screen.height) {
        return true;
    }
    drop_pixels(window);
    const size_t count = (size_t)width * (size_t)height;
    window->picture = (Canvas){width, height, allocate(count, 4, problem), (ptrdiff_t)4 * width};
    window->screen = (Canvas){width, height, allocate(count, 4, problem), (ptrdiff_t)4 * width};
    window->texture = SDL_CreateTexture(window->renderer, SDL_PIXELFORMAT_RGBA32,
                                        SDL_TEXTUREACCESS_STREAMING, width, height);
    return window->picture.pixels && window->screen.pixels &&
           (window->texture || FAIL(problem, "cannot draw in the window: %s", SDL_GetError()));
}

void window_show(const Window *window) {
    SDL_UpdateTexture(window->texture, NULL, window->screen.pixels, (int)window->screen.pitch);
    SDL_RenderCopy(window->renderer, window->texture, NULL, NULL);
    SDL_RenderPresent(window->renderer);
}

void window_close(Window *window) {
    drop_pixels(window);
    if (window->renderer) {
        SDL_DestroyRenderer(window->renderer);
    }
    if (window->window) {
        SDL_DestroyWindow(window->window);
    }
    SDL_Quit();
}

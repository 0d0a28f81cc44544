#include "viewer/window.h"

#include <stdlib.h>
#include <string.h>

/* A new window takes at most these fractions of the display, which leaves room for its frame. */
#define MAX_DISPLAY_WIDTH 0.95
#define MAX_DISPLAY_HEIGHT 0.92

enum { MIN_CANVAS_SIZE = 2 }; /* pixels, so that each half of a split screen has one */

/* With no display, SDL silently picks a driver that shows nothing. That counts as a failure unless
 * the user asked for the driver. */
static bool start_video(void) {
    CHECK(SDL_Init(SDL_INIT_VIDEO) == 0);
    const bool is_invisible = strstr("offscreen dummy", SDL_GetCurrentVideoDriver()) != NULL;
    return !is_invisible || SDL_getenv("SDL_VIDEODRIVER") != NULL;
}

bool window_open(Window *window, int width, int height, Problem *problem) {
    SDL_SetHint(SDL_HINT_VIDEO_X11_NET_WM_BYPASS_COMPOSITOR, "0");
    SDL_SetHint(SDL_HINT_MOUSE_FOCUS_CLICKTHROUGH, "1");
    if (!start_video()) {
        return FAIL(problem, "there is no display; `flue run SCENE` draws pictures without one");
    }
    SDL_StopTextInput(); /* or an input method, as for Chinese, would take the letter keys */
    SDL_Rect display = {.w = width, .h = height};
    SDL_GetDisplayUsableBounds(0, &display);
    const double fitting_scale =
        MIN(MAX_DISPLAY_WIDTH * display.w / width, MAX_DISPLAY_HEIGHT * display.h / height);
    const double scale = MIN(fitting_scale, 1);
    window->handle = SDL_CreateWindow("Flue", SDL_WINDOWPOS_CENTERED, SDL_WINDOWPOS_CENTERED,
                                      (int)(width * scale), (int)(height * scale),
                                      SDL_WINDOW_RESIZABLE | SDL_WINDOW_ALLOW_HIGHDPI);
    if (window->handle) {
        window->renderer = SDL_CreateRenderer(window->handle, -1, 0);
    }
    if (!window->renderer) {
        return FAIL(problem, "cannot open a window: %s", SDL_GetError());
    }
    return window_resize_canvases(window, problem);
}

/* The canvas has no pixels if this fails. */
static Canvas allocate_canvas(int width, int height, Problem *problem) {
    return (Canvas){.width = width,
                    .height = height,
                    .pixels = allocate((size_t)width * (size_t)height, BYTES_PER_PIXEL, problem),
                    .pitch = (ptrdiff_t)BYTES_PER_PIXEL * width};
}

static void free_canvases(Window *window) {
    if (window->texture) {
        SDL_DestroyTexture(window->texture);
    }
    free(window->picture.pixels);
    free(window->screen.pixels);
}

bool window_resize_canvases(Window *window, Problem *problem) {
    int width = 0;
    int height = 0;
    int width_in_points = 0;
    SDL_GetRendererOutputSize(window->renderer, &width, &height);
    SDL_GetWindowSize(window->handle, &width_in_points, NULL);
    window->pixels_per_point = (float)MAX(width, 1) / (float)MAX(width_in_points, 1);
    width = MAX(width, MIN_CANVAS_SIZE);
    height = MAX(height, MIN_CANVAS_SIZE);
    if (width == window->screen.width && height == window->screen.height) {
        return true;
    }
    free_canvases(window);
    window->picture = allocate_canvas(width, height, problem);
    window->screen = allocate_canvas(width, height, problem);
    window->texture = SDL_CreateTexture(window->renderer, SDL_PIXELFORMAT_RGBA32,
                                        SDL_TEXTUREACCESS_STREAMING, width, height);
    CHECK(window->picture.pixels && window->screen.pixels);
    if (!window->texture) {
        return FAIL(problem, "cannot draw in the window: %s", SDL_GetError());
    }
    return true;
}

void window_present(const Window *window) {
    SDL_UpdateTexture(window->texture, NULL, window->screen.pixels, (int)window->screen.pitch);
    SDL_RenderCopy(window->renderer, window->texture, NULL, NULL);
    SDL_RenderPresent(window->renderer);
}

void window_toggle_fullscreen(Window *window) {
    const bool is_fullscreen = SDL_GetWindowFlags(window->handle) & SDL_WINDOW_FULLSCREEN;
    SDL_SetWindowFullscreen(window->handle, is_fullscreen ? 0 : SDL_WINDOW_FULLSCREEN_DESKTOP);
}

void window_close(Window *window) {
    free_canvases(window);
    if (window->renderer) {
        SDL_DestroyRenderer(window->renderer);
    }
    if (window->handle) {
        SDL_DestroyWindow(window->handle);
    }
    SDL_Quit();
}

/* Pictures of a simulation, for the viewer and the command line alike. */
#ifndef TOOLS_LIB_RENDER_RENDER_H
#define TOOLS_LIB_RENDER_RENDER_H

#include "tools/lib/render/camera.h"
#include "tools/lib/render/canvas.h"
#include "tools/lib/render/image.h"

typedef enum Quality {
    QUALITY_DRAFT, /* shades a quarter of the picture's width, for a moving camera */
    QUALITY_LIVE,  /* half of it, or in 3D two rays a cell if that is less */
    QUALITY_FINAL  /* every pixel, with finer rays */
} Quality;

typedef enum Content {
    CONTENT_ALL,    /* over the background */
    CONTENT_EFFECT, /* smoke, flame and bodies alone, premultiplied */
    CONTENT_SMOKE,
    CONTENT_MOTION /* pixels per second, right and down, times a weight; then the weight */
} Content;

/* Give either a canvas, for dithered sRGB, or an image, for tone-mapped linear light. */
typedef struct Shot {
    const Look *look;
    Quality quality;
    Content content;
    const Canvas *canvas;
    const Image *image;
} Shot;

typedef struct Renderer Renderer;

Renderer *renderer_create(Problem *problem);
void renderer_destroy(Renderer *renderer);

/* Uses as many threads as the simulation does. */
bool render(Renderer *renderer, flue_sim *sim, const Shot *shot, Problem *problem);

#endif

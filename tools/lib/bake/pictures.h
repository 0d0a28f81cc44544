/* The pictures of one frame of a bake: rendered on the simulation's thread, and then encoded and
 * written on the writer's. */
#ifndef TOOLS_LIB_BAKE_PICTURES_H
#define TOOLS_LIB_BAKE_PICTURES_H

#include "tools/lib/bake/bake.h"
#include "tools/lib/formats/png.h"

/* Those that no format asks for have no pixels. */
typedef struct Pictures {
    Bitmap scene;        /* 8-bit sRGB, for PNG frames and films */
    Image deep_scene;    /* for 16-bit PNG */
    Image effect;        /* with premultiplied alpha, and no background or solids */
    Image linear_effect; /* the same without the tone curve */
} Pictures;

/* Completes a request that gives the pass and where the picture goes, as for a frame of a bake. */
RenderRequest as_final(const Play *play, RenderRequest request);

/* Fills zeroed pictures. Free them whether or not this succeeds. */
bool capture_pictures(const Bake *bake, Pictures *pictures, Problem *problem);

bool write_pictures(Bake *bake, Pictures *pictures, int frame, Problem *problem);
void free_pictures(Pictures *pictures);

#endif

/* The renderer's interface. The viewer and the command line both draw simulations through it. */
#ifndef TOOLS_LIB_RENDER_RENDER_H
#define TOOLS_LIB_RENDER_RENDER_H

#include "tools/lib/render/camera.h"
#include "tools/lib/render/canvas.h"
#include "tools/lib/render/image.h"

/* The resolution at which smoke and flame are shaded. The result is upsampled to the picture. */
typedef enum Quality {
    QUALITY_DRAFT, /* a quarter of the picture's width, for a moving camera */
    QUALITY_LIVE,  /* half of its width, or in 3D two rays per cell if that is less */
    QUALITY_FINAL  /* every pixel, and in 3D with shorter steps and a smoother filter */
} Quality;

/* The render pass. All but the first have premultiplied alpha, and no background or solids. */
typedef enum RenderPass {
    PASS_ALL,    /* the whole scene, over the background */
    PASS_EFFECT, /* smoke, liquids, flame and bodies */
    PASS_SMOKE,  /* smoke and liquids */
    PASS_MOTION  /* motion vectors: red and green are pixels per second, right and down */
} RenderPass;

/* A request for one picture. Give either a canvas or an image; its size is the picture's. */
typedef struct RenderRequest {
    const Look *look;
    Quality quality;
    RenderPass pass;
    bool fades_glow;      /* the halo round flames dies away before the picture's edges */
    bool is_linear;       /* leaves out the tone curve, so that light may be above 1 */
    bool holds_out;       /* 3D solids that are not drawn still hide the gas behind them */
    double frame_seconds; /* of which Look.shutter is a fraction; 0 draws no motion blur */
    float slowdown;       /* 1 less the take's speed in the film; it shortens particles' streaks */
    const Canvas *canvas; /* receives dithered 8-bit sRGB */
    const Image *image;   /* receives tone-mapped linear light */

    /* For PASS_MOTION. */
    float speed;                  /* multiplies the fluid's velocity, in slow motion */
    const Camera *earlier_camera; /* where a free camera was a moment ago, or NULL */
    double seconds_earlier;
} RenderRequest;

/* The most bytes that the voxels of a 3D picture take. With less, the bands of a large picture are
 * thin, and overlap more. */
enum { VOXEL_BUDGET = 160 << 20 };

/* Holds the tables and buffers that are reused from one picture to the next. */
typedef struct Renderer Renderer;

/* Returns NULL if memory runs out. */
Renderer *renderer_create(Problem *problem);
void renderer_destroy(Renderer *renderer);

/* Draws the simulation's present state, on as many threads as the simulation uses. On ranks all
 * must call it with the same request. Only the first draws, and the others need no pixels. */
bool render(Renderer *renderer, flue_sim *sim, const RenderRequest *request, Problem *problem);

#endif

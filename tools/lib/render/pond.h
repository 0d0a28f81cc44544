/* Drawing waves: a pond from above, or one row from the side.
 *
 * From above, all is worked out in the picture's frame: x goes right, y down and z to the eye. The
 * ground is painted once and kept (pond_ground.c). Slopes, caustics and shadows are found for each
 * cell (pond_cells.c), and are resampled before they are shaded (pond.c, pond_rocks.c). */
#ifndef TOOLS_LIB_RENDER_POND_H
#define TOOLS_LIB_RENDER_POND_H

#include "tools/lib/render/frame.h"
#include "tools/lib/render/slice.h"
#include "tools/lib/render/vector.h"

/* Water is drawn as if its depth at rest were this fraction of the grid's longer side, so that a
 * puddle and a bay refract alike. Depths below are in that unit. */
#define APPARENT_DEPTH 0.09f

#define FILM_DEPTH 0.004f /* shallower water only dampens the ground */
#define DAMP_FILM 2e-6f   /* and less than this is rounding */
#define DEEPEST_SEEN 1.5f /* deeper water refracts no more */

#define FAR_FROM_ROCKS 12.0f /* cells; the library's distance levels off here */

/* The bed is seen shifted by this times its depth and the slope. More would tear it up. */
#define BED_SHIFT 0.14f

#define POND_FOAM_COLOR ((rgba){0.9f, 0.94f, 0.95f, 0})
#define SAND_COLOR ((rgba){0.42f, 0.32f, 0.19f, 0})

/* The optical depth of a unit of depth, there and back, and the colour that deep water tends to. */
#define WATER_ABSORPTION ((rgba){3.3f, 1.35f, 1.25f, 0})
#define WATER_COLOR ((rgba){0.002f, 0.026f, 0.034f, 0})

/* The channels of Pond.surface. The depth is negative on land. */
enum { SURFACE_SLOPE_X, SURFACE_SLOPE_Y, SURFACE_DEPTH, SURFACE_FOAM };

/* The channels of Pond.light. The spread is the area that the sun's rays cover on the bed, over
 * that at the surface, so caustics lie where it passes 0. */
enum { LIGHT_SPREAD, LIGHT_SUNLIT, LIGHT_DAMPNESS, LIGHT_ROCK_DISTANCE };

/* The channels of Pond.rocks: their distance in its pixels, and its gradient. The dampness is kept
 * here on its way to Pond.light. */
enum { ROCK_SLOPE_X, ROCK_SLOPE_Y, ROCK_DISTANCE, ROCK_DAMPNESS };

enum { MOST_ROCK_FRAMES = 64 }; /* the grain of any more obstacles does not move with them */

/* Where an obstacle is, in units of the grid's longer side. */
typedef struct RockFrame {
    float center[2], cosine, sine, radius;
} RockFrame;

typedef struct Pond {
    float rest_depth; /* m */
    Vec3 sun;         /* a unit vector towards it */
    Image ground;     /* its colour in the sun, at the viewport's size; alpha is a stone's height */

    /* These have a pixel for each cell, unless the grid is finer than the picture. */
    int cell_step;
    float side; /* the longer one, in those pixels */
    Image surface, light, rocks;

    const float *foam_pattern;

    int rock_count;
    RockFrame rock_frames[MOST_ROCK_FRAMES];
} Pond;

/* From 0 to 1. */
INLINE float random_at(int x, int y, uint32_t seed) {
    uint32_t bits = (uint32_t)x * 0x8da6b343u ^ (uint32_t)y * 0xd8163841u ^ seed * 0xcb1ab31fu;
    bits = (bits ^ bits >> 15) * 0x2c1b3c6du;
    bits = (bits ^ bits >> 12) * 0x297a2d39u;
    return (float)(int32_t)(bits >> 8) / (1 << 24);
}

/* Smooth noise from 0 to 1, with features of size 1, as its gradient and then its value. */
INLINE Vec3 noise_with_slope(float x, float y, uint32_t seed) {
    const float left = floorf(x), top = floorf(y);
    const float s = x - left, t = y - top;
    const int i = (int)left, j = (int)top;
    const float first = random_at(i, j, seed);
    const float along = random_at(i + 1, j, seed) - first, down = random_at(i, j + 1, seed) - first;
    const float twist = random_at(i + 1, j + 1, seed) - first - along - down;
    const float u = s * s * (3 - 2 * s), v = t * t * (3 - 2 * t);
    return (Vec3){6 * s * (1 - s) * (along + twist * v), 6 * t * (1 - t) * (down + twist * u),
                  first + along * u + down * v + twist * u * v, 0};
}

/* The value alone, in a form that a loop can be vectorised with. */
INLINE float noise_at(float x, float y, uint32_t seed) {
    const float left = floorf(x), top = floorf(y);
    const float s = x - left, t = y - top, u = s * s * (3 - 2 * s);
    const int i = (int)left, j = (int)top;
    return mix(mix(random_at(i, j, seed), random_at(i + 1, j, seed), u),
               mix(random_at(i, j + 1, seed), random_at(i + 1, j + 1, seed), u),
               t * t * (3 - 2 * t));
}

/* Finds Pond.ground, which it paints again only if the bed, the light or the size has changed. */
bool find_pond_ground(Frame *frame, Pond *pond);

/* Fills the images of cells. */
bool find_pond_cells(Frame *frame, Pond *pond);

void find_rock_frames(const Frame *frame, Pond *pond);

/* Draws any rock over a pixel's colour. `distance` is from the rocks, in cells, and the position is
 * in units of the grid's longer side. */
rgba draw_rock(const Frame *frame, const Pond *pond, float distance, const float position[2],
               rgba color);

bool find_foam_pattern(Frame *frame, Pond *pond);

/* From 0 on the threads that foam lasts longest on, to about 1 in the middle of a hole. */
float foam_hole_at(const Pond *pond, float x, float y);

#endif

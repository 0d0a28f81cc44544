/* Liquids in 2D are drawn from the side, as a slab in a flat glass tank before a tiled wall.
 *
 * The slab is rounded off towards each edge of a liquid, so there it catches the sun and bends the
 * view of the wall. Further in, its flow ripples the view. */
#include "tools/lib/render/slab.h"
#include "tools/lib/render/tiles.h"

enum { ROWS_PER_BATCH = 16 };

/* Lengths, in the grid's heights. */
#define SLAB_THICKNESS 0.3f
#define RIM_WIDTH 0.0028f
#define LENS_SHIFT 0.035f  /* how far the view of the wall shifts at an edge */
#define RIPPLE_SHIFT 0.08f /* and in a flow as fast as a fall through the grid */

#define LENS_CELLS 2.4f  /* the width of the rounded part, within the band that has distances */
#define EDGE_PIXELS 1.5f /* the width of the anti-aliased outline */

#define BACK_LIGHT 16.0f   /* the wall looks this much brighter through a liquid */
#define SUN_IN_LIQUID 1.8f /* times the sun's light, so that it glows against the wall */
#define DEPTH_FADE 7.0f    /* light fades this much faster than in 3D, for a sense of depth */
#define MAX_DEPTH 3.0f     /* optical; it gets no darker, so that milk is not black */
#define RIM_COVER 0.8f
#define SEAM_COVER 0.6f /* of the line between two liquids */
#define FOAM_COVER 0.7f

/* The nearest edge of a liquid to a point in it. */
typedef struct Edge {
    float distance; /* in cells; negative beyond it */
    float rounding; /* from 1 at the edge to 0 where the slab is flat */
    Vec3 outwards;  /* shorter than 1 in a thin sheet, which faces both ways */
} Edge;

/* One pixel of the layers. */
typedef struct Pixel {
    Vec3 position;
    float width; /* in cells */
    Spline spline;
    Edge surface, seam; /* against the air, and against another liquid */
    Medium medium;
} Pixel;

/* Returns the wall's light at a position, in a pixel that is `pixel` cells wide. */
INLINE rgba wall_light(const Frame *frame, const Slab *slab, Vec3 position, float pixel) {
    const float height = (float)frame->info.cells[1], scale = frame->look.tiles / height;
    const rgba light = mix_colors(slab->backdrop[0], slab->backdrop[1],
                                  CLAMP((position[1] + 0.5f) / height, 0.0f, 1.0f));
    return scale > 0 ? light * tile_pattern((position[0] + 0.5f) * scale,
                                            (position[1] + 0.5f) * scale, pixel * scale)
                     : light;
}

/* Smoothing flattens the level in a thin sheet or a small drop, which would blur its outline. So
 * the distance is the level over its slope. */
INLINE Edge edge_of(float level, Vec3 gradient) {
    return (Edge){.distance = -level / CLAMP(sqrtf(dot(gradient, gradient)), 0.1f, 1.0f),
                  .rounding = 1 - smoothstep(-level / LENS_CELLS),
                  .outwards = gradient};
}

/* Finds a pixel's seam and its medium, which is a blend where two liquids meet. */
INLINE void find_medium(const DrawnLiquids *liquids, Pixel *pixel) {
    const Spline *spline = &pixel->spline;
    const NearestLiquid first = nearest_liquid(liquids, spline, AIR);
    Medium *medium = &pixel->medium;
    *medium = liquids->media[first.number];
    pixel->seam = (Edge){.distance = INFINITY};
    if (liquids->count == 1 || first.distance < -LENS_CELLS) {
        return;
    }
    const NearestLiquid second = nearest_liquid(liquids, spline, first.number);
    const Vec3 gradient = spline_gradient(&liquids->own[first.number], spline) -
                          spline_gradient(&liquids->own[second.number], spline);
    pixel->seam = edge_of((first.distance - second.distance) / 2, gradient / 2);
    const Medium *other = &liquids->media[second.number];
    const float share = MAX(0.5f - pixel->seam.distance / pixel->width, 0.0f);
    medium->tint = mix_colors(medium->tint, other->tint, share);
    medium->albedo = mix_colors(medium->albedo, other->albedo, share);
    medium->extinction = mix_colors(medium->extinction, other->extinction, share);
}

/* The light deepens in a liquid's own colour, whatever lies above. Oil under water would otherwise
 * be a muddy green. */
INLINE rgba daylight_in(const Slab *slab, const Pixel *pixel) {
    const rgba extinction = pixel->medium.extinction;
    const float depth = MIN(spline_value(&slab->depth, &pixel->spline), MAX_DEPTH);
    const rgba depths = extinction * (3 * depth / sum_of_four(extinction));
    return WHITE / (1 + depths * DEPTH_FADE) * spline_value(&slab->shafts, &pixel->spline);
}

/* Returns the premultiplied colour of the slab itself: the light that it scatters, and the wall. */
INLINE rgba shade_slab(const Frame *frame, const Slab *slab, const Pixel *pixel, rgba daylight) {
    const float height = (float)frame->info.cells[1];
    const Edge edge = pixel->seam.rounding > pixel->surface.rounding ? pixel->seam : pixel->surface;
    const float facing = dot(edge.outwards, vec3_of(frame->toward_light));
    const float sun = SUN_IN_LIQUID * (1 + edge.rounding * (0.4f + 1.2f * facing));
    const rgba transmittance =
        transmittance_of(pixel->medium.extinction * (SLAB_THICKNESS * height));
    const rgba scattered =
        pixel->medium.albedo * (1 - transmittance) * daylight * diffuse_light(frame, WHITE * sun);
    if (frame->request.pass != PASS_ALL) {
        return scattered + see_through(transmittance);
    }
    const Vec3 flow = {spline_value(&slab->velocity[0], &pixel->spline),
                       spline_value(&slab->velocity[1], &pixel->spline), 0, 0};
    const Vec3 shift = flow * (RIPPLE_SHIFT / fall_speed(frame)) -
                       edge.outwards * (LENS_SHIFT * edge.rounding * edge.rounding);
    const rgba wall = wall_light(frame, slab, pixel->position + shift * height, 2 * pixel->width);
    return scattered + wall * transmittance * daylight * BACK_LIGHT + UNIT_ALPHA;
}

/* Returns the share of a pixel that a line covers, which runs just inside an edge. */
INLINE float line_cover(const Frame *frame, const Edge *edge, float pixel) {
    const float width = RIM_WIDTH * (float)frame->info.cells[1];
    const float facing = dot(edge->outwards, vec3_of(frame->toward_light));
    return smoothstep(1 - fabsf(edge->distance - width / 2) / (width + pixel)) * 2 * width /
           (2 * width + pixel) * (0.65f + 0.35f * facing);
}

INLINE rgba over(rgba front, rgba back) {
    return front + back * (1 - front[CHANNEL_ALPHA]);
}

/* Returns the premultiplied colour of the slab, with its foam and the lines along its edges. */
INLINE rgba shade_liquid(const Frame *frame, const Slab *slab, const Pixel *pixel) {
    const Medium *medium = &pixel->medium;
    const rgba daylight = daylight_in(slab, pixel);
    const rgba froth =
        mix_colors(FOAM_COLOR, medium->tint, 0.3f) * foam_light(frame, 0.7f) + UNIT_ALPHA;
    const rgba sheen =
        mix_colors(FOAM_COLOR, medium->tint, 0.8f) * diffuse_light(frame, WHITE * 0.5f) +
        UNIT_ALPHA;
    const float foam =
        foam_cover(frame, spline_value(&slab->liquids->foam, &pixel->spline)) * medium->froth;
    rgba color = shade_slab(frame, slab, pixel, daylight);
    color = over(froth * (daylight + UNIT_ALPHA) * (foam * FOAM_COVER), color);
    color = over(sheen * (line_cover(frame, &pixel->seam, pixel->width) * SEAM_COVER), color);
    return over(froth * (line_cover(frame, &pixel->surface, pixel->width) * RIM_COVER), color);
}

/* Returns the premultiplied colour of the liquid in a pixel, which may be none. */
INLINE rgba liquid_in_pixel(const Frame *frame, const Slab *slab, Vec3 position, float width) {
    const SmoothField *surface = &slab->liquids->surface;
    if (surface->values[nearest_cell(surface, position)] > 1.5f) {
        return (rgba){0};
    }
    Pixel pixel = {.position = position, .width = width, .spline = spline_at(surface, position)};
    const float level = spline_value(surface, &pixel.spline);
    pixel.surface =
        edge_of(level, level > -LENS_CELLS ? spline_gradient(surface, &pixel.spline) : UPWARDS);
    const float cover = smoothstep(0.5f + pixel.surface.distance / (EDGE_PIXELS * width));
    if (cover == 0) {
        return (rgba){0};
    }
    if (frame->request.pass == PASS_MOTION) {
        return liquid_motion(frame, position) * cover;
    }
    find_medium(slab->liquids, &pixel);
    return shade_liquid(frame, slab, &pixel) * cover;
}

VECTORISED static void shade_rows(const Frame *shared, const void *context, int first, int end,
                                  rgba *scratch) {
    (void)scratch;
    const Frame local = *shared; /* see RowsJob */
    const Frame *frame = &local;
    const Slab *slab = context;
    const Image *layer = &frame->scattered;
    const float pixel = (float)frame->info.cells[0] / (float)layer->width;
    const float row_height = (float)frame->info.cells[1] / (float)layer->height;
    const bool has_wall = frame->request.pass == PASS_ALL && frame->look.tiles > 0;
    for (int y = first; y < end; y++) {
        rgba *row = image_row(layer, y);
        for (int x = 0; x < layer->width; x++) {
            const Vec3 position = {((float)x + 0.5f) * pixel - 0.5f,
                                   ((float)(layer->height - y) - 0.5f) * row_height - 0.5f, 0, 0};
            rgba color = liquid_in_pixel(frame, slab, position, pixel);
            frame->liquid_cover[(ptrdiff_t)y * layer->width + x] = color[CHANNEL_ALPHA];
            if (has_wall && color[CHANNEL_ALPHA] < 1) {
                color = over(color, wall_light(frame, slab, position, pixel) + UNIT_ALPHA);
            }
            row[x] = over(row[x], color);
        }
    }
}

bool shade_liquids_2d(Frame *frame, const DrawnLiquids *liquids) {
    Slab slab = {.liquids = liquids,
                 .backdrop = {light_of_background(frame, frame->look.background),
                              light_of_background(frame, frame->look.background_top)}};
    Buffer *buffer = &frame->renderer->buffers[BUFFER_DEPTHS];
    const size_t pixels = (size_t)frame->scattered.width * (size_t)frame->scattered.height;
    CHECK(buffer_reserve(buffer, pixels * sizeof(float), frame->problem));
    frame->liquid_cover = buffer->data;
    return light_slab(frame, &slab) &&
           parallel_rows(frame, frame->scattered.height, ROWS_PER_BATCH, 0, shade_rows, &slab);
}

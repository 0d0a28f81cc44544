/* Liquids in 2D are drawn from the side, as in a flat glass tank before a tiled wall.
 *
 * The slab of liquid is rounded off towards its surface, so there it bends the view of the wall,
 * and has a bright rim. Further in, its flow ripples the view. It is lit from above by beams, which
 * the surface bends into shafts, and which fade with depth. */
#include "tools/lib/render/liquids.h"
#include "tools/lib/render/tiles.h"

enum { ROWS_PER_BATCH = 16, BEAMS_PER_CELL = 4 };

/* Lengths, in the grid's heights. */
#define SLAB_THICKNESS 0.3f
#define RIM_WIDTH 0.0035f
#define LENS_SHIFT 0.035f  /* how far the view of the wall shifts at the surface */
#define RIPPLE_SHIFT 0.02f /* and in a flow as fast as a fall through the grid */

#define LENS_CELLS 2.4f /* the width of the rounded part, within the band that has distances */

#define BACK_LIGHT 2.2f     /* the wall looks this much brighter through a liquid */
#define SUN_IN_LIQUID 0.8f  /* the share of the sun's light that it scatters */
#define SHAFT_CONTRAST 0.5f /* the rest of the light is even */
#define MAX_SHAFT 3.0f      /* times the even light */
#define DEPTH_FADE 2.0f     /* light fades this much faster than in 3D, for a sense of depth */
#define BEAM_BENDING 0.5f   /* as a share of what Snell's law gives */
#define RIM_COVER 0.8f
#define SEAM_COVER 0.35f /* of the line between two liquids */
#define FOAM_COVER 0.75f

typedef struct Slab {
    const DrawnLiquids *liquids;
    SmoothField light[3];  /* in each cell, by colour */
    SmoothField ripple[2]; /* the shift of the view, in cells */
    rgba backdrop[2];      /* the light that gives the background's bottom and top */
} Slab;

/* ---- Light ---- */

/* A beam of light on its way down through the rows of cells. */
typedef struct Beam {
    float x;
    float slope; /* cells sideways for each row */
    bool is_in_liquid;
} Beam;

/* Takes a beam through a row of cells, and adds its share of the light to them. The grid's sides
 * mirror it. */
static void advance_beam(const DrawnLiquids *liquids, int y, Beam *beam, float *shafts) {
    const SmoothField *surface = &liquids->surface;
    const float last = surface->last_cell[0];
    beam->x += beam->slope;
    if (beam->x < -0.5f || beam->x > last + 0.5f) {
        beam->x = CLAMP(beam->x - beam->slope, -0.5f, last + 0.5f);
        beam->slope = -beam->slope;
    }
    const Vec3 position = {beam->x, (float)y, 0, 0};
    const float distance = surface->values[nearest_cell(surface, position)];
    if (distance < 0 && !beam->is_in_liquid) {
        const Spline spline = spline_at(surface, position - UPWARDS * distance);
        const Vec3 normal = normalize(spline_gradient(surface, &spline));
        beam->slope = -normal[0] * (1 - 1 / liquids->media[0].refractive_index) * BEAM_BENDING;
    }
    beam->is_in_liquid = distance < 0;
    const int left = (int)(beam->x + 1) - 1;
    const rgba weights = spline_weights(beam->x - (float)left) / (float)BEAMS_PER_CELL;
    for (int k = 0; k < SPLINE_TAPS; k++) {
        shafts[CLAMP(left - 1 + k, 0, (int)last)] += weights[k];
    }
}

/* Fills the packed arrays of the light's three colours, a row at a time from the top. */
static void cast_light(const Frame *frame, const DrawnLiquids *liquids, void *scratch,
                       float *const light[3]) {
    const int width = frame->info.cells[0], beam_count = width * BEAMS_PER_CELL;
    rgba *depth = scratch;
    Beam *beams = (Beam *)(depth + width);
    float *shafts = (float *)(beams + beam_count);
    memset(depth, 0, sizeof(rgba) * (size_t)width);
    for (int k = 0; k < beam_count; k++) {
        beams[k] = (Beam){.x = ((float)k + 0.5f) / BEAMS_PER_CELL - 0.5f};
    }
    for (int y = frame->info.cells[1] - 1; y >= 0; y--) {
        memset(shafts, 0, sizeof(float) * (size_t)width);
        for (int k = 0; k < beam_count; k++) {
            advance_beam(liquids, y, &beams[k], shafts);
        }
        rgba left = depth[0];
        for (int x = 0; x < width; x++) {
            /* The light spreads sideways as it goes down, which softens the shadows of drops. */
            const rgba above = (left + depth[x] + depth[MIN(x + 1, width - 1)]) / 3;
            left = depth[x];
            depth[x] = above + optical_depth_of_cell(liquids, (Vec3){(float)x, (float)y, 0, 0});
            const rgba color = daylight_under(depth[x] * DEPTH_FADE) *
                               mix(1, MIN(shafts[x], MAX_SHAFT), SHAFT_CONTRAST);
            for (int channel = 0; channel < 3; channel++) {
                light[channel][(ptrdiff_t)y * width + x] = color[channel];
            }
        }
    }
}

static bool light_slab(Frame *frame, Slab *slab) {
    const int width = frame->info.cells[0];
    const size_t cells = (size_t)width * (size_t)frame->info.cells[1];
    const size_t scratch =
        (size_t)width * (sizeof(rgba) + BEAMS_PER_CELL * sizeof(Beam) + sizeof(float));
    Buffer *buffers = frame->renderer->buffers;
    CHECK(buffer_reserve(&buffers[BUFFER_PHOTONS], scratch, frame->problem));
    CHECK(buffer_reserve(&buffers[BUFFER_DAYLIGHT], 3 * cells * sizeof(float), frame->problem));
    float *packed = buffers[BUFFER_DAYLIGHT].data;
    float *const light[3] = {packed, packed + cells, packed + 2 * cells};
    cast_light(frame, slab->liquids, buffers[BUFFER_PHOTONS].data, light);
    for (int channel = 0; channel < 3; channel++) {
        const flue_view view = {.data = light[channel], .stride = {1, width, 0}};
        CHECK(smooth_field_make(frame, view, 0, &buffers[BUFFER_SLAB + channel],
                                &slab->light[channel]));
    }
    for (int axis = 0; axis < 2; axis++) {
        CHECK(smooth_field_make(frame, frame->fields[FLUE_FIELD_U + axis], 1,
                                &buffers[BUFFER_SLAB + 3 + axis], &slab->ripple[axis]));
    }
    return true;
}

/* ---- Pixels ---- */

/* Returns the wall's light at a position, in a pixel that is `pixel` cells wide. */
INLINE rgba wall_light(const Frame *frame, const Slab *slab, Vec3 position, float pixel) {
    const float height = (float)frame->info.cells[1], scale = frame->look.tiles / height;
    const rgba light = mix_colors(slab->backdrop[0], slab->backdrop[1],
                                  CLAMP((position[1] + 0.5f) / height, 0.0f, 1.0f));
    return scale > 0 ? light * tile_pattern((position[0] + 0.5f) * scale,
                                            (position[1] + 0.5f) * scale, pixel * scale)
                     : light;
}

/* Returns the cover of a line `distance` cells away. */
INLINE float line_cover(const Frame *frame, float distance, float pixel) {
    const float width = RIM_WIDTH * (float)frame->info.cells[1];
    return smoothstep(1 - fabsf(distance) / (width + pixel)) * 2 * width / (2 * width + pixel);
}

/* The medium at a point, blended over a pixel where two meet, and the cover of the seam there. */
INLINE Medium medium_at(const Frame *frame, const DrawnLiquids *liquids, const Spline *spline,
                        float pixel, float *seam) {
    const NearestLiquid first = nearest_liquid(liquids, spline, AIR);
    Medium medium = liquids->media[first.number];
    *seam = 0;
    if (liquids->count > 1) {
        const NearestLiquid second = nearest_liquid(liquids, spline, first.number);
        const Medium *other = &liquids->media[second.number];
        const float distance = (second.distance - first.distance) / 2;
        const float share = MAX(0.5f - distance / pixel, 0.0f);
        medium.tint = mix_colors(medium.tint, other->tint, share);
        medium.albedo = mix_colors(medium.albedo, other->albedo, share);
        medium.extinction = mix_colors(medium.extinction, other->extinction, share);
        *seam = line_cover(frame, distance, pixel);
    }
    return medium;
}

INLINE rgba over(rgba front, rgba back) {
    return front + back * (1 - front[CHANNEL_ALPHA]);
}

/* Returns the premultiplied colour of liquid that is `depth` cells under the surface. */
INLINE rgba shade_liquid(const Frame *frame, const Slab *slab, Vec3 position, const Spline *spline,
                         float depth, Vec3 normal, float pixel) {
    const DrawnLiquids *liquids = slab->liquids;
    const float height = (float)frame->info.cells[1];
    float seam = 0;
    const Medium medium = medium_at(frame, liquids, spline, pixel, &seam);
    const rgba daylight = {spline_value(&slab->light[0], spline),
                           spline_value(&slab->light[1], spline),
                           spline_value(&slab->light[2], spline), 0};
    const float rounding = 1 - smoothstep(depth / LENS_CELLS); /* 1 at the surface */
    const float facing = dot(normal, vec3_of(frame->toward_light));
    const rgba transmittance = transmittance_of(medium.extinction * (SLAB_THICKNESS * height));
    rgba color =
        medium.albedo * (1 - transmittance) * daylight *
        diffuse_light(frame, WHITE * (SUN_IN_LIQUID * (1 + rounding * (0.3f + 0.7f * facing))));
    if (frame->request.pass == PASS_ALL) {
        const Vec3 flow = {spline_value(&slab->ripple[0], spline),
                           spline_value(&slab->ripple[1], spline), 0, 0};
        const float fall_speed = sqrtf(2 * 9.81f * height * frame->info.cell_size);
        const Vec3 shift =
            flow * (RIPPLE_SHIFT / fall_speed * 4) - normal * (LENS_SHIFT * rounding * rounding);
        color += wall_light(frame, slab, position + shift * height, 2 * pixel) * transmittance *
                     daylight * BACK_LIGHT +
                 UNIT_ALPHA;
    } else {
        color += see_through(transmittance);
    }
    const rgba froth =
        mix_colors(FOAM_COLOR, medium.tint, 0.25f) * diffuse_light(frame, WHITE) + UNIT_ALPHA;
    const float foam = foam_cover(frame, spline_value(&liquids->foam, spline));
    const float rim =
        line_cover(frame, depth - RIM_WIDTH * height / 2, pixel) * (0.65f + 0.35f * facing);
    color = over(froth * (foam * foam * FOAM_COVER), color);
    return over(froth * MAX(rim * RIM_COVER, seam * SEAM_COVER), color);
}

/* Returns the premultiplied colour of the liquid in a pixel, which may be none. */
INLINE rgba liquid_in_pixel(const Frame *frame, const Slab *slab, Vec3 position, float pixel) {
    const SmoothField *surface = &slab->liquids->surface;
    if (surface->values[nearest_cell(surface, position)] > 1.5f) {
        return (rgba){0};
    }
    const Spline spline = spline_at(surface, position);
    const float level = spline_value(surface, &spline);
    const Vec3 gradient = level > -LENS_CELLS ? spline_gradient(surface, &spline) : UPWARDS;
    /* Smoothing flattens the distance in a thin sheet, which would blur its outline. */
    const float slope = sqrtf(dot(gradient, gradient));
    const float cover = smoothstep(0.5f - level / (1.5f * pixel * MAX(slope, 0.1f)));
    if (cover == 0) {
        return (rgba){0};
    }
    if (frame->request.pass == PASS_MOTION) {
        return liquid_motion(frame, position) * cover;
    }
    const float depth = -level / CLAMP(slope - level, 0.1f, 1.0f);
    return shade_liquid(frame, slab, position, &spline, depth, gradient, pixel) * cover;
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
    return light_slab(frame, &slab) &&
           parallel_rows(frame, frame->scattered.height, ROWS_PER_BATCH, 0, shade_rows, &slab);
}

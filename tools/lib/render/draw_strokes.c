/* Painting strokes on a band of the picture's rows. A pixel's coverage comes from its distance to
 * the stroke's outline. */
#include "tools/lib/render/slice.h"
#include "tools/lib/render/strokes.h"

#include <math.h>

#define LIQUID_VEIL 0.5f /* the share of its colour that a 2D liquid gives to a body in it */

#define STREAK_TAIL 0.15f     /* the brightness of a streak's tail, relative to its head's */
#define HALO_BRIGHTNESS 0.06f /* round a spark, relative to its core's */

#define FRINGE_PIXELS 0.8f
#define SEAM_OVERLAP 1e-3f   /* pixels; more than rounding can open between two facets */
#define MIN_FACET_AREA 1e-4f /* square pixels; a smaller facet's slopes would be noise */

/* The pixels that a stroke may touch, from `left` and `top` to before `right` and `bottom`. */
typedef struct PixelBox {
    int left, top, right, bottom;
} PixelBox;

/* The rows that are being painted. */
typedef struct Band {
    rgba *pixels;
    int first, end;
} Band;

/* Finds the stroke's box within the band and the viewport. Returns false if it is empty. */
INLINE bool clip_stroke(const Camera *camera, const Stroke *stroke, Band band, PixelBox *box) {
    const float *from = stroke->from, *to = stroke->to;
    const float reach = stroke->radius + 1;
    const float top = MAX(MIN(from[1], to[1]) - reach, (float)MAX(band.first, camera->top));
    const float bottom =
        MIN(MAX(from[1], to[1]) + reach, (float)MIN(band.end, camera->top + camera->height));
    if (!(top < bottom)) {
        return false;
    }
    const float left = MAX(MIN(from[0], to[0]) - reach, (float)camera->left);
    const float right = MIN(MAX(from[0], to[0]) + reach, (float)(camera->left + camera->width));
    if (!(left < right)) {
        return false;
    }
    *box = (PixelBox){.left = (int)left,
                      .top = (int)top,
                      .right = (int)ceilf(right),
                      .bottom = (int)ceilf(bottom)};
    return true;
}

INLINE void paint_over(rgba *pixel, rgba color) {
    *pixel = *pixel * (1 - color[CHANNEL_ALPHA]) + color;
}

/* Only what is opaque has a surface for a shadow to fall on. */
INLINE void darken(rgba *pixel, float shade) {
    const float opacity = MIN((*pixel)[CHANNEL_ALPHA], 1.0f);
    *pixel *= 1 - WHITE * (shade * opacity * opacity);
}

/* Returns the premultiplied colour of a lit stroke at a pixel. Where smoke or a liquid hides some
 * of it, it takes that share from the layer, which facets that overlap can do alike. */
INLINE rgba lit_color(const Frame *frame, const Stroke *stroke, Vec3 normal, float brightness,
                      int x, int y) {
    const Camera *camera = &frame->camera;
    const Image *layer = &frame->scattered;
    const Surface *surface = &frame->surfaces[stroke->surface];
    const rgba light = reflected_light(&surface->light, surface->finish, stroke->color, normal);
    const rgba color = light * brightness + UNIT_ALPHA;
    const float alpha = stroke->color[CHANNEL_ALPHA];
    if (!frame->liquid_cover && (camera->is_flat || alpha == 1)) {
        return color * alpha;
    }
    const float across = fraction_at(x - camera->left, camera->width);
    const float down = fraction_at(y - camera->top, camera->height);
    const rgba behind = sample_image(layer, across, down);
    if (!frame->liquid_cover) {
        return mix_colors(behind, color, alpha);
    }
    const ptrdiff_t row = (ptrdiff_t)(down * (float)layer->height);
    const float cover =
        frame->liquid_cover[row * layer->width + (int)(across * (float)layer->width)];
    return (color + (behind - color) * WHITE * (LIQUID_VEIL * cover)) * alpha;
}

/* Where a pixel's centre lies beside a stroke's segment, in pixels. */
typedef struct Offset {
    float direction[2], length; /* of the segment */
    float along, across;        /* from its start; `across` is to the right of its direction */
} Offset;

/* A moving ball covers a pixel for the part of the exposure in which its centre is near enough.
 * The pixel shows the point of the ball that passes it half-way through that time. */
INLINE rgba ball_color(const Frame *frame, const Stroke *stroke, const Offset *at, int x, int y) {
    const float radius = stroke->radius;
    float center = at->length / 2, share = 1;
    if (at->length > 1) {
        const float half_chord = sqrtf(MAX(radius * radius - at->across * at->across, 0.0f));
        const float enter = MAX(at->along - half_chord, 0.0f);
        const float leave = MIN(at->along + half_chord, at->length);
        center = (enter + leave) / 2;
        share = MAX(leave - enter, 0.0f) / at->length;
    }
    const float ahead = (at->along - center) / radius, aside = at->across / radius;
    const Vec3 normal = normal_from_tilt(ahead * at->direction[0] - aside * at->direction[1],
                                         -ahead * at->direction[1] - aside * at->direction[0]);
    return lit_color(frame, stroke, normal, 1, x, y) * share;
}

INLINE float streak_brightness(const Offset *at) {
    return mix(STREAK_TAIL, 1, CLAMP((at->along + 1) / (at->length + 1), 0.0f, 1.0f));
}

/* Paints a pixel whose centre is `distance` from the segment, and inside the stroke's outline. */
INLINE void paint_pixel(const Frame *frame, const Stroke *stroke, const Offset *at, float distance,
                        int x, int y, rgba *pixel) {
    const float coverage = MIN(stroke->radius + 0.5f - distance, 1.0f);
    const float inwards = 1 - distance / (stroke->radius + 0.5f);
    switch (stroke->kind) {
    case STROKE_STREAK:
        paint_over(pixel, stroke->color * (coverage * streak_brightness(at)));
        break;
    case STROKE_SPARK: {
        const float core = CLAMP(stroke->radius / SPARK_HALO + 0.5f - distance, 0.0f, 1.0f);
        const float halo = HALO_BRIGHTNESS * inwards * inwards * inwards;
        const float brightness = streak_brightness(at);
        *pixel += stroke->color * ((core + halo) * brightness * brightness);
        break;
    }
    case STROKE_SHADOW:
        darken(pixel, stroke->color[CHANNEL_ALPHA] * smoothstep(inwards));
        break;
    case STROKE_RING_SHADOW: {
        const float nearness = inwards * (RING_SHADOW / (RING_SHADOW - 1));
        const float outside = CLAMP(distance - stroke->radius / RING_SHADOW + 0.5f, 0.0f, 1.0f);
        darken(pixel, stroke->color[CHANNEL_ALPHA] * MIN(nearness * nearness, 1.0f) * outside);
        break;
    }
    case STROKE_BALL:
        paint_over(pixel, ball_color(frame, stroke, at, x, y) * coverage);
        break;
    default:
        paint_over(pixel, stroke->color * coverage);
    }
}

INLINE void draw_segment(const Frame *frame, const Stroke *stroke, PixelBox box, Band band) {
    const float *from = stroke->from, *to = stroke->to;
    const float span[2] = {to[0] - from[0], to[1] - from[1]};
    Offset at = {.direction = {1, 0}, .length = sqrtf(span[0] * span[0] + span[1] * span[1])};
    if (at.length > 1e-3f) {
        at.direction[0] = span[0] / at.length;
        at.direction[1] = span[1] / at.length;
    }
    const float outer = stroke->radius + 0.5f;
    for (int y = box.top; y < box.bottom; y++) {
        rgba *row = band.pixels + (ptrdiff_t)(y - band.first) * frame->width;
        for (int x = box.left; x < box.right; x++) {
            const float dx = (float)x + 0.5f - from[0], dy = (float)y + 0.5f - from[1];
            at.along = dx * at.direction[0] + dy * at.direction[1];
            at.across = dy * at.direction[0] - dx * at.direction[1];
            const float beyond = at.along - CLAMP(at.along, 0.0f, at.length);
            const float distance_squared = beyond * beyond + at.across * at.across;
            if (distance_squared < outer * outer) {
                paint_pixel(frame, stroke, &at, sqrtf(distance_squared), x, y, &row[x]);
            }
        }
    }
}

/* Returns a facet's colour at a pixel, given the weights of its corners there. */
INLINE rgba facet_color(const Frame *frame, const Stroke *stroke, Vec3 weights, int x, int y) {
    const Surface *surface = &frame->surfaces[stroke->surface];
    weights = choose(weights > 0, weights, (Vec3){0});
    weights /= sum_of_four(weights);
    Corner here = {0};
    for (int k = 0; k < 3; k++) {
        const Corner *corner = &surface->corners[k];
        here.tilt[0] += corner->tilt[0] * weights[k];
        here.tilt[1] += corner->tilt[1] * weights[k];
        here.strand += corner->strand * weights[k];
        here.offset += corner->offset * weights[k];
        here.half_width += corner->half_width * weights[k];
    }
    const float off_crest = 2 * (here.strand - floorf(here.strand)) - 1;
    const float brightness = 1 - surface->groove_depth * off_crest * off_crest;
    const float inside = surface->knows_outline ? here.half_width - fabsf(here.offset) : 1;
    const Vec3 normal = normal_from_tilt(here.tilt[0], here.tilt[1]);
    return lit_color(frame, stroke, normal, brightness, x, y) * CLAMP(inside, 0.0f, 1.0f);
}

/* A facet of a mesh that does not know its outline fades out beyond its own edges. So that outline
 * is smooth too, and nothing shows through the seams. */
INLINE void draw_facet(const Frame *frame, const Stroke *stroke, PixelBox box, Band band) {
    const Surface *surface = &frame->surfaces[stroke->surface];
    const Corner *corners = surface->corners;
    /* Element k of each vector belongs to the edge opposite corner k. */
    Vec3 start_x = {0}, start_y = {0}, span_x = {0}, span_y = {0}, inverse_length = {0};
    for (int k = 0; k < 3; k++) {
        const float *start = corners[(k + 1) % 3].pixel, *end = corners[(k + 2) % 3].pixel;
        start_x[k] = start[0];
        start_y[k] = start[1];
        span_x[k] = end[0] - start[0];
        span_y[k] = end[1] - start[1];
        inverse_length[k] = 1 / sqrtf(span_x[k] * span_x[k] + span_y[k] * span_y[k] + 1e-12f);
    }
    const float twice_area = span_x[0] * span_y[1] - span_y[0] * span_x[1];
    if (!(fabsf(twice_area) > MIN_FACET_AREA)) {
        return;
    }
    const Vec3 altitudes = inverse_length * fabsf(twice_area);
    span_x /= twice_area;
    span_y /= twice_area;
    for (int y = box.top; y < box.bottom; y++) {
        rgba *row = band.pixels + (ptrdiff_t)(y - band.first) * frame->width;
        for (int x = box.left; x < box.right; x++) {
            const Vec3 weights =
                span_x * ((float)y + 0.5f - start_y) - span_y * ((float)x + 0.5f - start_x);
            const Vec3 inside = weights * altitudes; /* pixels from each edge */
            const float beyond = -sum_of_four(choose(inside < 0, inside, (Vec3){0}));
            const float coverage = surface->knows_outline ? (float)(beyond < SEAM_OVERLAP)
                                                          : 1 - beyond / FRINGE_PIXELS;
            if (coverage > 0) {
                paint_over(&row[x], facet_color(frame, stroke, weights, x, y) * coverage);
            }
        }
    }
}

VECTORISED void draw_strokes(const Frame *frame, int first, int end, rgba *rows) {
    const Band band = {.pixels = rows, .first = first, .end = end};
    for (size_t k = 0; k < frame->stroke_count; k++) {
        const Stroke *stroke = &frame->strokes[k];
        PixelBox box;
        if (!clip_stroke(&frame->camera, stroke, band, &box)) {
            continue;
        }
        if (stroke->kind == STROKE_FACET) {
            draw_facet(frame, stroke, box, band);
        } else {
            draw_segment(frame, stroke, box, band);
        }
    }
}

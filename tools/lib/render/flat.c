/* Shading in 2D. Smoke is lit cell by cell, but the fields are stretched to the layers' size before
 * they become opacity and flame, so a coarse grid still gives smooth, sharp edges. */
#include "tools/lib/render/material.h"

#include <math.h>

typedef struct Flat {
    const float *sunlight;
    int thinning; /* cells to a pixel, where the grid is finer than the picture */
    Image smoke;  /* lit colour times depth; depth */
    Image fire;   /* temperature, burning, distance to a solid, light on it */
} Flat;

/* Treats the opacity as a height, and gives the slope that faces the light. */
INLINE float relief_at(const Frame *frame, int x, int y, ptrdiff_t i) {
    const float *density = frame->fields[FLUE_FIELD_DENSITY].data + i;
    const ptrdiff_t up = frame->fields[FLUE_FIELD_DENSITY].stride[1];
    const int *cells = frame->info.cells;
    const float rise =
        frame->toward_light[0] * (density[x < cells[0] - 1] - density[-(x > 0)]) +
        frame->toward_light[1] * (density[y < cells[1] - 1 ? up : 0] - density[y > 0 ? -up : 0]);
    const float slope = -rise * frame->look.relief * frame->look.opacity * (float)cells[1] *
                        0.004f / (1 + fabsf(*density) * frame->look.opacity);
    return 1 + 0.9f * slope / (1 + fabsf(slope));
}

INLINE rgba lit_smoke(const Frame *frame, const Flat *flat, int x, int y, ptrdiff_t i) {
    if (frame->shot.content == CONTENT_MOTION) {
        return motion_at(frame, i);
    }
    const rgba smoke = smoke_at(frame, i);
    if (smoke[3] < 1e-4f) {
        return (rgba){0};
    }
    const float sun = flat->sunlight[x + (ptrdiff_t)y * frame->info.cells[0]];
    const rgba light = rgb_of(frame->look.light_color) * sun + rgb_of(frame->look.ambient);
    return smoke * (light * relief_at(frame, x, y, i) + (rgba){0, 0, 0, 1});
}

/* A rim that is bright towards the light. */
INLINE float light_on_solid(const Frame *frame, int x, int y, const float *distance) {
    const ptrdiff_t up = frame->fields[FLUE_FIELD_DISTANCE].stride[1];
    const int *cells = frame->info.cells;
    const float facing =
        frame->toward_light[0] * (distance[x < cells[0] - 1] - distance[-(x > 0)]) +
        frame->toward_light[1] * (distance[y < cells[1] - 1 ? up : 0] - distance[y > 0 ? -up : 0]);
    return 0.5f + 0.25f * facing * smoothstep(1 + *distance * 40 / (float)cells[1]);
}

VECTORISED static void gather_cells(const Frame *shared, const void *context, int first, int end,
                                    rgba *space) {
    (void)space;
    const Frame copy = *shared, *frame = &copy; /* so that stores cannot alias it */
    const Flat flat = *(const Flat *)context;
    const flue_view *fields = frame->fields;
    const float *distance =
        frame->shot.content == CONTENT_ALL ? fields[FLUE_FIELD_DISTANCE].data : NULL;
    for (int row = first; row < end; row++) {
        const int y = (flat.smoke.height - 1 - row) * flat.thinning + flat.thinning / 2;
        rgba *smoke = image_row(&flat.smoke, row), *fire = image_row(&flat.fire, row);
        const float row_shown = fade_along(frame, 1, y);
        for (int column = 0; column < flat.smoke.width; column++) {
            const int x = column * flat.thinning + flat.thinning / 2;
            const ptrdiff_t i = cell_index(frame, x, y, 0);
            const float shown = row_shown * fade_along(frame, 0, x);
            const bool by_solid = distance && distance[i] < 4;
            smoke[column] = lit_smoke(frame, &flat, x, y, i) * shown;
            fire[column] =
                (rgba){field_at(&fields[FLUE_FIELD_TEMPERATURE], i) * shown,
                       field_at(&fields[FLUE_FIELD_FLAME], i) * shown, by_solid ? distance[i] : 4,
                       by_solid ? light_on_solid(frame, x, y, distance + i) : 0};
        }
    }
}

VECTORISED static void shade_rows(const Frame *shared, const void *context, int first, int end,
                                  rgba *space) {
    const Frame copy = *shared, *frame = &copy;
    const Flat *flat = context;
    const int width = frame->lit.width, height = frame->lit.height;
    const float magnified = (float)width / (float)flat->smoke.width,
                softness = smoothstep(magnified / 4);
    Stretcher smoke_rows = stretcher_make(&flat->smoke, width, height, softness, space);
    Stretcher fire_rows =
        stretcher_make(&flat->fire, width, height, softness, space + stretcher_space(width));
    const float pixels_per_cell = magnified / (float)flat->thinning;
    const rgba solid = rgb_of(frame->look.solid_color);
    for (int y = first; y < end; y++) {
        rgba *lit = image_row(&frame->lit, y), *flame = image_row(&frame->flame, y);
        stretch_row(&smoke_rows, y, lit);
        stretch_row(&fire_rows, y, flame);
        for (int x = 0; x < width; x++) {
            const rgba fire = flame[x];
            const float depth = CLAMP(lit[x][3], 0.0f, 1e6f), alpha = absorbed(depth);
            rgba smoke = depth > 1e-5f ? lit[x] * (alpha / lit[x][3]) : (rgba){0};
            rgba light = emission(frame, fire[0], fire[1]) * (1 - 0.5f * alpha);
            if (fire[2] < 3) {
                const float covered =
                    smoothstep((SOLID_SKIN - fire[2]) * pixels_per_cell / 1.5f + 0.5f);
                const rgba surface = solid * (rgb_of(frame->look.ambient) +
                                              rgb_of(frame->look.light_color) * fire[3]);
                smoke += (surface + (rgba){0, 0, 0, 1} - smoke) * covered;
                light *= 1 - covered;
            }
            lit[x] = smoke;
            flame[x] = light;
        }
    }
}

bool shade_flat(Frame *frame) {
    const int *cells = frame->info.cells;
    Buffer *buffers = frame->renderer->buffers;
    Flat flat = {cast_sunlight(frame), CLAMP(cells[0] / frame->camera.width, 1, cells[1])};
    const int width = cells[0] / flat.thinning, height = cells[1] / flat.thinning;
    return flat.sunlight && fit_layers(frame, width) &&
           image_fit(&flat.smoke, &buffers[BUFFER_CELLS], width, height, frame->problem) &&
           image_fit(&flat.fire, &buffers[BUFFER_MORE_CELLS], width, height, frame->problem) &&
           run_rows(frame, height, 16, 0, gather_cells, &flat) &&
           run_rows(frame, frame->lit.height, 48, 2 * stretcher_space(frame->lit.width), shade_rows,
                    &flat);
}

/* Lights 2D liquids from above. The surface bends beams of light into shafts, and the light fades
 * with the depth of liquid over a cell. */
#include "tools/lib/render/slab.h"

enum { BEAMS_PER_CELL = 4 };

#define SHAFT_CONTRAST 0.5f /* the rest of the light is even */
#define MAX_SHAFT 3.0f      /* times the even light */
#define BEAM_BENDING 0.5f   /* as a share of what Snell's law gives */
#define BEAM_SLANT 0.6f     /* cells sideways for each row, under a sun on the horizon */

/* A beam of light on its way down through the rows of cells. */
typedef struct Beam {
    float x;
    float slope; /* cells sideways for each row */
    bool is_in_liquid;
} Beam;

/* Takes a beam through a row of cells, and adds its share of the light to them. One that leaves by
 * a side is replaced at the other, which keeps the light even. */
INLINE void advance_beam(const DrawnLiquids *liquids, int y, float slant, Beam *beam,
                         float *shafts) {
    const SmoothField *surface = &liquids->surface;
    const float last = surface->last_cell[0];
    beam->x += beam->slope;
    if (beam->x < -0.5f || beam->x > last + 0.5f) {
        *beam = (Beam){.x = CLAMP(beam->x - copysignf(last + 1, beam->x), -0.5f, last + 0.5f),
                       .slope = slant,
                       .is_in_liquid = true};
    }
    const Vec3 position = {beam->x, (float)y, 0, 0};
    const float distance = surface->values[nearest_cell(surface, position)];
    if (distance < 0 && !beam->is_in_liquid) {
        const Spline spline = spline_at(surface, position - UPWARDS * distance);
        const Vec3 normal = normalize(spline_gradient(surface, &spline));
        beam->slope =
            slant - normal[0] * (1 - 1 / liquids->media[0].refractive_index) * BEAM_BENDING;
    }
    beam->is_in_liquid = distance < 0;
    const int left = (int)(beam->x + 1) - 1;
    const rgba weights = spline_weights(beam->x - (float)left) / (float)BEAMS_PER_CELL;
    for (int k = 0; k < SPLINE_TAPS; k++) {
        shafts[CLAMP(left - 1 + k, 0, (int)last)] += weights[k];
    }
}

/* Fills a packed array with the factor on each cell's light. */
VECTORISED static void cast_shafts(const Frame *frame, const DrawnLiquids *liquids, Beam *beams,
                                   float *shafts) {
    const int width = frame->info.cells[0], beam_count = width * BEAMS_PER_CELL;
    const float slant = -frame->toward_light[0] * BEAM_SLANT;
    for (int k = 0; k < beam_count; k++) {
        beams[k] = (Beam){.x = ((float)k + 0.5f) / BEAMS_PER_CELL - 0.5f, .slope = slant};
    }
    for (int y = frame->info.cells[1] - 1; y >= 0; y--) {
        float *row = shafts + (ptrdiff_t)y * width;
        memset(row, 0, sizeof(float) * (size_t)width);
        for (int k = 0; k < beam_count; k++) {
            advance_beam(liquids, y, slant, &beams[k], row);
        }
        for (int x = 0; x < width; x++) {
            row[x] = mix(1, MIN(row[x], MAX_SHAFT), SHAFT_CONTRAST);
        }
    }
}

/* Fills a packed array with the optical depth above each cell. It spreads sideways as it goes down,
 * which softens the shadows of drops. */
VECTORISED static void sum_depths(const Frame *frame, const DrawnLiquids *liquids, float *depths) {
    const int width = frame->info.cells[0], top = frame->info.cells[1] - 1;
    for (int y = top; y >= 0; y--) {
        float *row = depths + (ptrdiff_t)y * width;
        const float *above = row + width;
        for (int x = 0; x < width; x++) {
            const rgba own = optical_depth_of_cell(liquids, (Vec3){(float)x, (float)y, 0, 0});
            row[x] = sum_of_four(own) / 3;
            if (y < top) {
                row[x] += (above[MAX(x - 1, 0)] + above[x] + above[MIN(x + 1, width - 1)]) / 3;
            }
        }
    }
}

typedef struct Lighting {
    const DrawnLiquids *liquids;
    Beam *beams;
    float *shafts, *depths;
} Lighting;

/* Each of the two is one thread's work, and a row of this job. */
static void light_cells(const Frame *frame, const void *context, int first, int end,
                        rgba *scratch) {
    (void)end;
    (void)scratch;
    const Lighting *lighting = context;
    if (first == 0) {
        cast_shafts(frame, lighting->liquids, lighting->beams, lighting->shafts);
    } else {
        sum_depths(frame, lighting->liquids, lighting->depths);
    }
}

bool light_slab(Frame *frame, Slab *slab) {
    const int width = frame->info.cells[0];
    const size_t cells = (size_t)width * (size_t)frame->info.cells[1];
    Buffer *buffers = frame->renderer->buffers;
    CHECK(buffer_reserve(&buffers[BUFFER_PHOTONS], sizeof(Beam) * BEAMS_PER_CELL * (size_t)width,
                         frame->problem));
    CHECK(buffer_reserve(&buffers[BUFFER_DAYLIGHT], 2 * cells * sizeof(float), frame->problem));
    float *packed = buffers[BUFFER_DAYLIGHT].data;
    const Lighting lighting = {.liquids = slab->liquids,
                               .beams = buffers[BUFFER_PHOTONS].data,
                               .shafts = packed,
                               .depths = packed + cells};
    CHECK(parallel_rows(frame, 2, 1, 0, light_cells, &lighting));
    const flue_view shafts = {.data = lighting.shafts, .stride = {1, width, 0}};
    const flue_view depths = {.data = lighting.depths, .stride = {1, width, 0}};
    Buffer *next = &buffers[BUFFER_SLAB];
    return smooth_field_make(frame, shafts, 0, next, &slab->shafts) &&
           smooth_field_make(frame, depths, 0, next + 1, &slab->depth) &&
           smooth_field_make(frame, frame->fields[FLUE_FIELD_U], 1, next + 2, &slab->velocity[0]) &&
           smooth_field_make(frame, frame->fields[FLUE_FIELD_V], 1, next + 3, &slab->velocity[1]);
}

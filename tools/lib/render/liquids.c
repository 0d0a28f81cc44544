/* A liquid absorbs so that light takes on its tint over a path as long as its clarity. It also
 * scatters a little, alike in every colour. So a clear liquid is seen by what lies behind it, and
 * one with little clarity, such as milk or paint, is opaque and has its own colour. */
#include "tools/lib/render/liquids.h"

#include "tools/lib/render/tint.h"
#include "tools/lib/render/tone_curve.h"

#define MIN_TINT 1e-3f /* keeps the absorption finite */

#define SCATTERING 0.3f /* the optical depth over a path as long as the clarity */

/* Blurring takes the particles' lumps out of a surface, but also thins its sheets and streams. In
 * 3D the lumps show mostly in the shading, so only the normals come from a blurred copy. */
enum { OUTLINE_BLURS_2D = 1, NORMAL_BLURS = 2, SEAM_BLURS = 1 };

#define FOAM_GAIN 1.7f        /* foam hides most of the light well before its field reaches 1 */
#define THICK_VISCOSITY 2e-4f /* m^2/s; a liquid with this has half of water's ripples and foam */

static Medium medium_of(const Frame *frame, int number) {
    const flue_liquid liquid = material_of(frame->sim, number);
    int whites_before = 0;
    for (int k = 0; k < number; k++) {
        const flue_liquid earlier = material_of(frame->sim, k);
        whites_before += is_white(&earlier);
    }
    const Tint given =
        tint_of(&liquid, whites_before, frame->info.cell_size * (float)frame->info.cells[1]);
    const float clarity = given.clarity / frame->info.cell_size;
    Medium medium = {.tint = rgb_of(given.color),
                     .refractive_index = given.refractive_index,
                     .froth =
                         liquid.elasticity > 0 ? 0 : 1 / (1 + liquid.viscosity / THICK_VISCOSITY)};
    for (int channel = 0; channel < 3; channel++) {
        const float tint = MAX(medium.tint[channel], MIN_TINT);
        const float optical_depth = SCATTERING - logf(tint);
        medium.extinction[channel] = optical_depth / clarity;
        medium.albedo[channel] = sqrtf(tint) * SCATTERING / optical_depth;
    }
    return medium;
}

VECTORISED static bool has_gas(const Frame *frame) {
    const int *cells = frame->info.cells;
    const flue_view *fields = frame->fields;
    int found = fields[FLUE_FIELD_TEMPERATURE].data || fields[FLUE_FIELD_FUEL].data;
    for (int row = 0; row < cells[1] * cells[2] && !found; row++) {
        const float *density =
            fields[FLUE_FIELD_DENSITY].data + cell_index(frame, 0, row % cells[1], row / cells[1]);
#pragma omp simd reduction(| : found)
        for (int x = 0; x < cells[0]; x++) {
            found |= density[x] > 0;
        }
    }
    return found;
}

bool prepare_liquids(Frame *frame, DrawnLiquids *liquids) {
    Buffer *buffers = frame->renderer->buffers;
    *liquids = (DrawnLiquids){.particles = liquid_view_of(frame->sim), .has_gas = has_gas(frame)};
    liquids->count = liquids->particles.liquid_count;
    for (int k = 0; k < liquids->count; k++) {
        liquids->media[k] = medium_of(frame, k);
        CHECK(smooth_field_make(frame, view_of(frame->sim, FLUE_FIELD_DISTANCE_TO_LIQUID + k),
                                SEAM_BLURS, &buffers[BUFFER_OWN_SURFACES + k], &liquids->own[k]));
    }
    const flue_view distance = frame->fields[FLUE_FIELD_LIQUID_DISTANCE];
    const bool is_flat = frame->camera.is_flat;
    if (!is_flat) {
        CHECK(smooth_field_make(frame, distance, NORMAL_BLURS, &buffers[BUFFER_BLURRED_SURFACE],
                                &liquids->blurred));
    }
    return smooth_field_make(frame, distance, is_flat ? OUTLINE_BLURS_2D : 0,
                             &buffers[BUFFER_SURFACE], &liquids->surface) &&
           add_threads(frame, liquids) &&
           smooth_field_make(frame, view_of(frame->sim, FLUE_FIELD_FOAM), 0, &buffers[BUFFER_FOAM],
                             &liquids->foam);
}

rgba light_of_background(const Frame *frame, const float color[3]) {
    const rgba light = {inverse_tone_curve(color[0]), inverse_tone_curve(color[1]),
                        inverse_tone_curve(color[2]), 0};
    return light / exp2f(frame->look.exposure);
}

float foam_cover(const Frame *frame, float foam) {
    const float amount = foam * frame->look.foam * FOAM_GAIN;
    return opacity_of_depth(amount * amount);
}

rgba liquid_motion(const Frame *frame, Vec3 position) {
    const Vec3 velocity = velocity_near(frame, position);
    return motion_in_pixels_at(frame, (position + 0.5f) * frame->info.cell_size,
                               (float[3]){velocity[0], velocity[1], velocity[2]});
}

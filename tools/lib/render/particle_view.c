/* The views that draw the liquids' particles as dots, coloured by their speed or their swirl. In 3D
 * they show those in the slice of cells. */
#include "tools/lib/render/colormap.h"
#include "tools/lib/render/liquids.h"
#include "tools/lib/render/strokes.h"

enum { MAX_DOTS = 1 << 20 };

#define DOT_RADIUS 0.45f /* in the particles' spacing */
#define RANGE_IN_MEANS 3
#define DOT_MIN_PIXELS 0.6f

static bool is_in_slice(const Frame *frame, const flue_liquid_view *particles, int k) {
    const float *across = particles->position[frame->camera.axes[2]];
    return !across || (int)(across[k] / frame->info.cell_size) == frame->camera.slice;
}

static bool find_values(Frame *frame, const flue_liquid_view *particles, float *values) {
    if (frame->look.view == VIEW_SWIRL) {
        return flue_liquid_swirl(frame->sim, frame->look.swirl_width, values,
                                 (size_t)particles->count) == FLUE_OK ||
               FAIL(frame->problem, "%s", flue_message(frame->sim));
    }
    for (int k = 0; k < particles->count; k++) {
        float velocity[3];
        read_vector(particles->velocity, k, velocity);
        values[k] = sqrtf(dot3(velocity, velocity));
    }
    return true;
}

bool add_particle_dots(Frame *frame) {
    const flue_liquid_view particles = liquid_view_of(frame->sim);
    if (particles.count == 0) {
        return true;
    }
    Buffer *buffer = &frame->renderer->buffers[BUFFER_PARTICLES];
    CHECK(buffer_reserve(buffer, sizeof(float) * (size_t)particles.count, frame->problem));
    float *values = buffer->data;
    CHECK(find_values(frame, &particles, values));

    int dots = 0;
    Magnitudes magnitudes = {0};
    for (int k = 0; k < particles.count; k++) {
        if (is_in_slice(frame, &particles, k)) {
            add_magnitude(&magnitudes, values[k]);
            dots++;
        }
    }
    /* Swirl peaks in a few particles, beside which the rest would all look alike. */
    magnitudes.largest = MIN(magnitudes.largest, RANGE_IN_MEANS * magnitudes.sum / MAX(dots, 1));
    frame->legend_range = frame->look.range > 0 ? frame->look.range : automatic_range(&magnitudes);
    const int every = dots / MAX_DOTS + 1;
    CHECK(reserve_strokes(frame, (size_t)(dots / every) + 1));
    for (int k = 0, found = 0; k < particles.count; k++) {
        if (is_in_slice(frame, &particles, k) && found++ % every == 0) {
            float position[3];
            read_vector(particles.position, k, position);
            const rgba color =
                approximate_linear(particle_colormap(values[k] / frame->legend_range));
            add_stroke(frame, position, position, DOT_RADIUS * particles.spacing, DOT_MIN_PIXELS,
                       color);
        }
    }
    return true;
}

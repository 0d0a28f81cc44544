/* Shadows from the sun, as its transmittance to every cell.
 *
 * The light sweeps through the grid one slice at a time, along the axis nearest to its direction.
 * Each cell interpolates the light bilinearly in the slice before, where its ray to the sun crosses
 * that slice, and attenuates it by its own smoke. A slice is worked on in lines of cells. */
#include "tools/lib/render/material.h"

#include <math.h>

/* Added to every cell's light, so that deep shadow never reaches slow, denormal numbers. */
#define MIN_TRANSMITTANCE 1e-9f

/* Only cells this far inside a solid, in cells, block light, so that a lit surface does not shadow
 * itself. Each such cell passes a fraction of the light, which softens the shadow's edge. */
#define SOLID_SHADOW_BIAS 1
#define SOLID_CELL_TRANSMITTANCE 0.5f

enum { ALONG_LINE, ACROSS_LINES, ACROSS_SLICES };

/* The arrays are indexed by the three directions above. */
typedef struct Sweep {
    int axis[3];         /* of the grid */
    int count[3];        /* of cells */
    ptrdiff_t stride[3]; /* in the packed result */
    float slope[2];      /* cells that a ray to the sun moves sideways per slice, from -1 to 1 */
    float optical_depth; /* of one slice of unit density, along that ray */
} Sweep;

/* Returns the light that leaves a cell, by the Beer-Lambert law with exp(depth) expanded to second
 * order. `distance` is to the nearest solid, and blocks the light below `blocking_distance`. */
INLINE float attenuate(float light, float depth, float distance, float blocking_distance) {
    const float through_smoke = light / (1 + depth * (1 + 0.5f * depth)) + MIN_TRANSMITTANCE;
    return through_smoke * (distance < blocking_distance ? SOLID_CELL_TRANSMITTANCE : 1);
}

/* Lights one line, which starts at index `cell` of the fields. In the slice before, `upstream` is
 * the same line, and `upstream_beside` is its neighbour on the sun's side. */
INLINE void light_line(const Frame *frame, const Sweep *sweep, const float *upstream,
                       const float *upstream_beside, ptrdiff_t cell, ptrdiff_t cell_stride,
                       float *out, ptrdiff_t stride) {
    const float *density = frame->fields[FLUE_FIELD_DENSITY].data + cell;
    const int count = sweep->count[ALONG_LINE];
    const float weight_along = fabsf(sweep->slope[ALONG_LINE]);
    const float weight_across = fabsf(sweep->slope[ACROSS_LINES]);
    const float depth_per_density = sweep->optical_depth;

    /* Without solids the density stands in for their distance, and never blocks. */
    const float *solids = frame->fields[FLUE_FIELD_DISTANCE].data;
    const float *distance = solids ? solids + cell : density;
    const float blocking_distance = solids ? -SOLID_SHADOW_BIAS : -INFINITY;

    /* The cell at the sun's end of the line is lit from outside the grid. */
    const bool sun_is_at_end = sweep->slope[ALONG_LINE] > 0;
    const ptrdiff_t sunward = sun_is_at_end ? stride : -stride;
    const int first = sun_is_at_end ? 0 : 1;
    const int end = sun_is_at_end ? count - 1 : count;
    const int edge = sun_is_at_end ? count - 1 : 0;
    out[edge * stride] = attenuate(1, fabsf(density[edge * cell_stride]) * depth_per_density,
                                   distance[edge * cell_stride], blocking_distance);
    /* One loop does it all, since a second would stall on loading what the first had just stored.
     */
#pragma omp simd
    for (int k = first; k < end; k++) {
        const ptrdiff_t i = k * stride;
        const float light =
            mix(mix(upstream[i], upstream[i + sunward], weight_along),
                mix(upstream_beside[i], upstream_beside[i + sunward], weight_along), weight_across);
        out[i] = attenuate(light, fabsf(density[k * cell_stride]) * depth_per_density,
                           distance[k * cell_stride], blocking_distance);
    }
}

/* Lights the lines from `first` to `end - 1` of every slice, counted from the sun's side.
 * `unshadowed` is a line of ones, which stands for any line outside the grid. */
VECTORISED static void sweep_slices(const Frame *frame, const Sweep *sweep, int first, int end,
                                    float *transmittance, const float *unshadowed) {
    const int64_t *field_stride = frame->fields[FLUE_FIELD_DENSITY].stride;
    const int slices = sweep->count[ACROSS_SLICES], lines = sweep->count[ACROSS_LINES];
    const ptrdiff_t slice_stride = sweep->stride[ACROSS_SLICES];
    const ptrdiff_t line_stride = sweep->stride[ACROSS_LINES];
    const int sunward_slice = frame->toward_light[sweep->axis[ACROSS_SLICES]] > 0 ? 1 : -1;
    const int sunward_line = sweep->slope[ACROSS_LINES] > 0 ? 1 : -1;
    for (int n = 0; n < slices; n++) {
        const int slice = sunward_slice > 0 ? slices - 1 - n : n;
        for (int k = first; k < end; k++) {
            const int line = sunward_line > 0 ? lines - 1 - k : k;
            float *out = transmittance + slice * slice_stride + line * line_stride;
            const float *upstream = n > 0 ? out + sunward_slice * slice_stride : unshadowed;
            const bool has_beside = n > 0 && k > 0;
            const float *beside = has_beside ? upstream + sunward_line * line_stride : unshadowed;
            const ptrdiff_t cell = slice * field_stride[sweep->axis[ACROSS_SLICES]] +
                                   line * field_stride[sweep->axis[ACROSS_LINES]];
            if (sweep->axis[ALONG_LINE] == 0) { /* constant strides of 1 vectorise better */
                light_line(frame, sweep, upstream, beside, cell, 1, out, 1);
            } else {
                light_line(frame, sweep, upstream, beside, cell, field_stride[1], out,
                           sweep->stride[ALONG_LINE]);
            }
        }
    }
}

static Sweep plan_sweep(const Frame *frame) {
    const int *cells = frame->info.cells;
    const float to_sun[3] = {frame->toward_light[0], frame->toward_light[1],
                             frame->info.dimensions == 3 ? frame->toward_light[2] : 0};
    int major_axis = fabsf(to_sun[0]) > fabsf(to_sun[1]) ? 0 : 1;
    if (fabsf(to_sun[2]) > fabsf(to_sun[major_axis])) {
        major_axis = 2;
    }
    Sweep sweep = {.axis = {[ALONG_LINE] = major_axis == 0 ? 1 : 0,
                            [ACROSS_LINES] = major_axis == 2 ? 1 : 2,
                            [ACROSS_SLICES] = major_axis}};
    const ptrdiff_t packed_stride[3] = {1, cells[0], (ptrdiff_t)cells[0] * cells[1]};
    for (int k = 0; k < 3; k++) {
        sweep.count[k] = cells[sweep.axis[k]];
        sweep.stride[k] = packed_stride[sweep.axis[k]];
    }
    const float major = MAX(fabsf(to_sun[major_axis]), 1e-6f);
    sweep.slope[ALONG_LINE] = to_sun[sweep.axis[ALONG_LINE]] / major;
    sweep.slope[ACROSS_LINES] = to_sun[sweep.axis[ACROSS_LINES]] / major;
    sweep.optical_depth = frame->look.opacity * frame->look.shadow *
                          (float)REFERENCE_LENGTHS_PER_HEIGHT / (float)cells[1] *
                          sqrtf(dot3(to_sun, to_sun)) / major;
    return sweep;
}

static ptrdiff_t swept_cells(const Sweep *sweep) {
    return (ptrdiff_t)sweep->count[0] * sweep->count[1] * sweep->count[2];
}

/* The cells are followed by room for the unshadowed line. */
float *allocate_sun_transmittance(Frame *frame) {
    const Sweep sweep = plan_sweep(frame);
    const ptrdiff_t line_span = sweep.stride[ALONG_LINE] * sweep.count[ALONG_LINE];
    const size_t size = sizeof(float) * (size_t)(swept_cells(&sweep) + line_span);
    Buffer *buffer = &frame->renderer->buffers[BUFFER_SUNLIGHT];
    return buffer_reserve(buffer, size, frame->problem) ? buffer->data : NULL;
}

void fill_sun_transmittance(const Frame *frame, float *transmittance) {
    const Sweep sweep = plan_sweep(frame);
    float *unshadowed = transmittance + swept_cells(&sweep);
    for (int k = 0; k < sweep.count[ALONG_LINE]; k++) {
        unshadowed[k * sweep.stride[ALONG_LINE]] = 1;
    }
    const int lines = sweep.count[ACROSS_LINES];
    /* If a slice has a line in every plane of the fields, going through it jumps about in memory.
     * But a line depends on none that is further from the sun, so each can be taken through all
     * the slices before the next, which reads the fields in order. */
    const int band = sweep.axis[ACROSS_LINES] == 2 ? 1 : lines;
    for (int first = 0; first < lines; first += band) {
        sweep_slices(frame, &sweep, first, first + band, transmittance, unshadowed);
    }
}

const float *compute_sun_transmittance(Frame *frame) {
    float *transmittance = allocate_sun_transmittance(frame);
    if (transmittance) {
        fill_sun_transmittance(frame, transmittance);
    }
    return transmittance;
}

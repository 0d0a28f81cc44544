/* The shadows that smoke casts in the sun, for every fine cell.
 *
 * The light sweeps through the window one slice at a time, along the axis nearest to its direction.
 * Each cell interpolates the light bilinearly in the slice before, where its ray to the sun crosses
 * that slice, and attenuates it by its own smoke. So a shadow is as sharp as the cells where it
 * starts, and softens with distance. A slice is worked on in lines of cells. */
#include "tools/lib/render/volume.h"

enum { ALONG_LINE, ACROSS_LINES, ACROSS_SLICES };

/* The arrays are indexed by the three directions above. */
typedef struct Sweep {
    int axis[3];         /* of the grid */
    int count[3];        /* of cells */
    ptrdiff_t stride[3]; /* in the packed result */
    float slope[2];      /* cells that a ray to the sun moves sideways per slice, from -1 to 1 */
    float path;          /* cells that the ray goes per slice */
} Sweep;

static Sweep plan_sweep(const Frame *frame) {
    const float *to_sun = frame->toward_light;
    int major_axis = fabsf(to_sun[0]) > fabsf(to_sun[1]) ? 0 : 1;
    if (fabsf(to_sun[2]) > fabsf(to_sun[major_axis])) {
        major_axis = 2;
    }
    Sweep sweep = {.axis = {[ALONG_LINE] = major_axis == 0 ? 1 : 0,
                            [ACROSS_LINES] = major_axis == 2 ? 1 : 2,
                            [ACROSS_SLICES] = major_axis},
                   .path = 1 / fabsf(to_sun[major_axis])};
    const ptrdiff_t packed_stride[3] = {1, packed_index(frame, 0, 1, 0),
                                        packed_index(frame, 0, 0, 1)};
    for (int k = 0; k < 3; k++) {
        sweep.count[k] = frame->gas.cells[sweep.axis[k]];
        sweep.stride[k] = packed_stride[sweep.axis[k]];
    }
    sweep.slope[ALONG_LINE] = to_sun[sweep.axis[ALONG_LINE]] * sweep.path;
    sweep.slope[ACROSS_LINES] = to_sun[sweep.axis[ACROSS_LINES]] * sweep.path;
    return sweep;
}

float sun_depth_per_extinction(const Frame *frame, const Volume *volume) {
    return frame->look.shadow * volume->cell_length * plan_sweep(frame).path;
}

/* Added to every cell's light, so that deep shadow never reaches slow, denormal numbers. */
#define MIN_LIGHT 1e-9f

/* Finds the light that leaves one line, by the Beer-Lambert law with exp(depth) expanded to second
 * order. In the slice before, `upstream` is the same line, and `beside` is its neighbour on the
 * sun's side. Both have a lit cell beyond each end. */
INLINE void light_line(const Sweep *sweep, const float *upstream, const float *beside,
                       const float *depths, float *restrict light) {
    const float weight_along = fabsf(sweep->slope[ALONG_LINE]);
    const float weight_across = fabsf(sweep->slope[ACROSS_LINES]);
    const ptrdiff_t sunward = sweep->slope[ALONG_LINE] > 0 ? 1 : -1;
    const int count = sweep->count[ALONG_LINE];
#pragma omp simd
    for (int k = 0; k < count; k++) {
        const float arriving =
            mix(mix(upstream[k], upstream[k + sunward], weight_along),
                mix(beside[k], beside[k + sunward], weight_along), weight_across);
        light[k] = arriving / (1 + depths[k] * (1 + 0.5f * depths[k])) + MIN_LIGHT;
    }
}

INLINE void fill_with_ones(float *values, ptrdiff_t count) {
#pragma omp simd
    for (ptrdiff_t k = 0; k < count; k++) {
        values[k] = 1;
    }
}

INLINE void store_line(const float *light, int count, uint16_t *out, ptrdiff_t stride) {
#pragma omp simd simdlen(8)
    for (int k = 0; k < count; k++) {
        out[k * stride] = (uint16_t)(int32_t)(light[k] * (float)SUN_LEVELS + 0.5f);
    }
}

/* Returns the floats from one line of the scratch space to the next. */
static ptrdiff_t line_pitch(const Sweep *sweep) {
    return 4 * (ptrdiff_t)scratch_for_floats(sweep->count[ALONG_LINE] + 2);
}

/* A line of depths, and the light of two sheets. A sheet is the same line in every slice, after one
 * that stands for the open sky. */
size_t sunlight_scratch(const Frame *frame) {
    const Sweep sweep = plan_sweep(frame);
    return (size_t)(line_pitch(&sweep) / 4 * (1 + 2 * (sweep.count[ACROSS_SLICES] + 1)));
}

/* Whether a line along x has no smoke. Lines along y are not known to. */
INLINE bool is_clear(const Frame *frame, const Volume *volume, const Sweep *sweep, int line,
                     int slice) {
    if (sweep->axis[ALONG_LINE] != 0) {
        return false;
    }
    const bool slices_are_layers = sweep->axis[ACROSS_SLICES] == 1;
    const Span span = occupied_cells(frame, volume, slices_are_layers ? slice : line,
                                     slices_are_layers ? line : slice);
    return span.first >= span.end;
}

/* A line depends on none that is further from the sun. So each is taken through all the slices
 * before the next, and only two sheets are kept at full precision. */
VECTORISED void cast_sunlight(const Frame *frame, const Volume *volume, rgba *scratch) {
    const Sweep sweep = plan_sweep(frame);
    const int *axis = sweep.axis;
    const int slices = sweep.count[ACROSS_SLICES], lines = sweep.count[ACROSS_LINES];
    const Span whole_line = {.first = 0, .end = sweep.count[ALONG_LINE]};
    const flue_view *density = &frame->gas.fields[FLUE_FIELD_DENSITY];
    const float scale = sun_depth_per_extinction(frame, volume) / (float)SUN_ROOT;
    const ptrdiff_t pitch = line_pitch(&sweep), sheet_size = pitch * (slices + 1);
    float *depths = (float *)scratch, *sheets = depths + pitch;
    fill_with_ones(sheets, 2 * sheet_size);
    int lit_beside = slices; /* the first slices of the sheet before, which have no shadow at all */
    for (int k = 0; k < lines; k++) {
        int lit = 0;
        const int line = sweep.slope[ACROSS_LINES] > 0 ? lines - 1 - k : k;
        float *sheet = sheets + k % 2 * sheet_size + 1;
        const float *beside = sheets + (k + 1) % 2 * sheet_size + 1;
        for (int n = 0; n < slices; n++) {
            const int slice = frame->toward_light[axis[ACROSS_SLICES]] > 0 ? slices - 1 - n : n;
            const float *cells = density->data + slice * density->stride[axis[ACROSS_SLICES]] +
                                 line * density->stride[axis[ACROSS_LINES]];
            uint16_t *out = volume->sun + slice * sweep.stride[ACROSS_SLICES] +
                            line * sweep.stride[ACROSS_LINES];
            const float line_scale = scale * volume->fade[axis[ACROSS_SLICES]][slice] *
                                     volume->fade[axis[ACROSS_LINES]][line];
            const float *fade = volume->fade[axis[ALONG_LINE]];
            float *light = sheet + (n + 1) * pitch;
            const bool has_smoke = !is_clear(frame, volume, &sweep, line, slice);
            if (!has_smoke && lit == n && n <= lit_beside) {
                fill_with_ones(light, whole_line.end);
                memset(out, UINT8_MAX, sizeof *out * (size_t)whole_line.end);
                lit++;
            } else if (axis[ALONG_LINE] == 0) { /* constant strides of 1 vectorise better */
                if (has_smoke) {
                    shadow_depths(volume, cells, 1, fade, line_scale, whole_line, depths);
                } else {
                    memset(depths, 0, sizeof(float) * (size_t)whole_line.end);
                }
                light_line(&sweep, light - pitch, beside + n * pitch, depths, light);
                store_line(light, whole_line.end, out, 1);
            } else {
                shadow_depths(volume, cells, (ptrdiff_t)density->stride[1], fade, line_scale,
                              whole_line, depths);
                light_line(&sweep, light - pitch, beside + n * pitch, depths, light);
                store_line(light, whole_line.end, out, sweep.stride[ALONG_LINE]);
            }
        }
        lit_beside = lit;
    }
}

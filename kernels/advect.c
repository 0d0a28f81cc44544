/* Advection: dq/dt + u . grad q = 0.
 *
 *   advect    q'(x) = q(x - u dt), interpolated linearly             semi-Lagrangian
 *   predict   the same, and the range of the corners that it used    MacCormack, first half
 *   correct   q' + (q - q'(x + u dt)) / 2, limited to that range     MacCormack, second half
 *
 * Where a solid gets in the way of a trace, MacCormack keeps the semi-Lagrangian result.
 * Fields lie on the trace's stagger. Reads their ghosts one node out, corners included. */
#include "kernels/trace.h"

/* Keeps 0 / 0 out of a point whose visible corners have no weight. Any tiny number would do. */
#define MIN_VISIBLE_WEIGHT 1e-20f

/* A float's sign, its exponent and the top 7 bits of its mantissa: the bfloat16 format. */
#define UPPER_16_BITS 0xffff0000u

/* An interpolated value, and the range of the corners that it came from. */
typedef struct Sample {
    vfloat value, low, high;
} Sample;

/* Multilinear interpolation at departure points k and up. Each axis merges the corners in pairs. */
INLINE Sample interpolate(const vfloat corner[CORNERS], const Departures *departures, int k) {
    Sample merged[CORNERS];
    FOR_CORNERS (c) {
        merged[c] = (Sample){.value = corner[c], .low = corner[c], .high = corner[c]};
    }
    FOR_AXES (axis) {
        const vfloat weight = load(departures->weight[axis] + k);
        FOR_CORNERS (c) {
            if (c % (2 << axis) == 0) {
                const Sample lower = merged[c];
                const Sample upper = merged[c + (1 << axis)];
                merged[c] = (Sample){.value = lerp(lower.value, upper.value, weight),
                                     .low = vmin(lower.low, upper.low),
                                     .high = vmax(lower.high, upper.high)};
            }
        }
    }
    return merged[0];
}

/* The same over the corners that are not behind a solid, with their weights normalised. */
INLINE Sample interpolate_visible(const vfloat corner[CORNERS], const Departures *departures,
                                  int k) {
    const vint occlusion = load_int(departures->occlusion + k);
    vfloat visible_value[CORNERS], visibility[CORNERS];
    vfloat low = splat(HUGE_FLOAT);
    vfloat high = splat(-HUGE_FLOAT);
    FOR_CORNERS (c) {
        const vmask hidden = has_bits(occlusion, 1 << c);
        visible_value[c] = choose(hidden, splat(0), corner[c]);
        visibility[c] = choose(hidden, splat(0), splat(1));
        low = choose(hidden, low, vmin(low, corner[c]));
        high = choose(hidden, high, vmax(high, corner[c]));
    }
    const vfloat total_weight =
        vmax(interpolate(visibility, departures, k).value, splat(MIN_VISIBLE_WEIGHT));
    const vfloat value = interpolate(visible_value, departures, k).value / total_weight;
    return (Sample){.value = vmin(vmax(value, low), high), .low = low, .high = high};
}

/* The lanes where a solid blocked the trace or hides a corner. */
INLINE vmask is_occluded(const Departures *departures, int k) {
    return has_bits(load_int(departures->occlusion + k), ~0);
}

/* Samples a field at departure points k and up. `field` points at the node of point k. */
INLINE Sample sample_field(const float *field, const Span *s, bool cut,
                           const Departures *departures, int k) {
    const ptrdiff_t rows[4] = {0, s->stride[1], s->stride[2], s->stride[1] + s->stride[2]};
    vfloat corner[CORNERS] = {0};
    fetch_pairs(field, departures->offset + k, rows, CORNERS / 2, corner);
    const Sample plain = interpolate(corner, departures, k);
    if (!cut || !lane_bits(is_occluded(departures, k))) {
        return plain;
    }
    const vmask occluded = is_occluded(departures, k);
    const Sample visible = interpolate_visible(corner, departures, k);
    return (Sample){.value = choose(occluded, visible.value, plain.value),
                    .low = choose(occluded, visible.low, plain.low),
                    .high = choose(occluded, visible.high, plain.high)};
}

/* How far the limiter lets a sample fall and rise, as the upper and lower 16 bits of one float.
 * That saves fetching the corners again or storing two more arrays. Truncating the two only ever
 * narrows the range, by under 1%. */
INLINE vfloat pack_limits(Sample sample) {
    const vuint below = (vuint)vmax(sample.value - sample.low, splat(0));
    const vuint above = (vuint)vmax(sample.high - sample.value, splat(0));
    return (vfloat)((below & UPPER_16_BITS) | above >> 16);
}

/* MacCormack's limiter: clamps a correction to the limits that pack_limits made. */
INLINE vfloat limit_correction(vfloat correction, vfloat limits) {
    const vfloat above = (vfloat)((vuint)limits << 16);
    const vfloat below = (vfloat)((vuint)limits & UPPER_16_BITS);
    return vmin(vmax(correction, -below), above);
}

typedef enum AdvectionPass { SEMI_LAGRANGIAN, PREDICTOR, CORRECTOR } AdvectionPass;

/* Advects `count` nodes of field f, from index `first` on. */
INLINE void advect_chunk(const AdvectArgs *a, const Span *s, AdvectionPass pass, bool cut, int f,
                         ptrdiff_t first, int count, const Departures *departures) {
    float *field = a->field[f] + first;
    float *advected = a->advected[f] + first;
    float *limits = pass == SEMI_LAGRANGIAN ? NULL : a->limits[f] + first;
    const float decay_factor = a->decay_factor[f];
    for (int k = 0; k < count; k += LANES) {
        const Sample sample =
            sample_field((pass == CORRECTOR ? advected : field) + k, s, cut, departures, k);
        if (pass == SEMI_LAGRANGIAN) {
            store(advected + k, zero_if_tiny(sample.value * decay_factor), count - k);
        } else if (pass == PREDICTOR) {
            vfloat packed = pack_limits(sample);
            if (cut) { /* limits of zero allow no correction */
                packed = choose(has_bits(load_int(departures->occlusion + k), TRACE_BLOCKED),
                                splat(0), packed);
            }
            store(advected + k, sample.value, count - k);
            store(limits + k, packed, count - k);
        } else {
            vfloat correction =
                limit_correction(0.5f * (load(field + k) - sample.value), load(limits + k));
            if (cut) {
                correction = choose(is_occluded(departures, k), splat(0), correction);
            }
            store(field + k, zero_if_tiny((load(advected + k) + correction) * decay_factor),
                  count - k);
        }
    }
}

INLINE void advect_span(const AdvectArgs *a, const Span *s, AdvectionPass pass) {
    Departures departures;
    FOR_ROWS (row) {
        for (int x = 0; x < s->width; x += TRACE_CHUNK) {
            const int count = s->width - x < TRACE_CHUNK ? s->width - x : TRACE_CHUNK;
            trace_chunk(&a->trace, s, row, x, count, &departures);
            for (int f = 0; f < a->count; f++) {
                if (s->cut) {
                    advect_chunk(a, s, pass, true, f, row_start(s, row) + x, count, &departures);
                } else {
                    advect_chunk(a, s, pass, false, f, row_start(s, row) + x, count, &departures);
                }
            }
        }
    }
}

KERNEL(advect, AdvectArgs) {
    advect_span(a, s, SEMI_LAGRANGIAN);
}

KERNEL(predict, AdvectArgs) {
    advect_span(a, s, PREDICTOR);
}

KERNEL(correct, AdvectArgs) {
    advect_span(a, s, CORRECTOR);
}

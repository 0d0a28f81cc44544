/* Advection: dq/dt + u . grad q = 0.
 *
 *   advect    q'(x) = q(x - u dt), interpolated linearly             semi-Lagrangian
 *   predict   the same, and the range of the corners that it used    MacCormack, first half
 *   correct   q' + (q - q'(x + u dt)) / 2, kept within that range    MacCormack, second half
 *
 * Fields lie on the trace's stagger. Reads their ghosts one node out, corners included. */
#include "kernels/trace.h"

typedef struct Sample {
    vfloat value, low, high;
} Sample;

INLINE Sample interpolate(const vfloat corner[CORNERS], const Footprints *feet, int k) {
    Sample all[CORNERS];
    FOR_CORNERS (c) {
        all[c] = (Sample){corner[c], corner[c], corner[c]};
    }
    FOR_AXES (axis) {
        const vfloat part = load(feet->part[axis] + k);
        FOR_CORNERS (c) {
            if (c % (2 << axis) == 0) {
                const Sample a = all[c], b = all[c + (1 << axis)];
                all[c] = (Sample){lerp(a.value, b.value, part), vmin(a.low, b.low),
                                  vmax(a.high, b.high)};
            }
        }
    }
    return all[0];
}

/* The same over the corners that are not behind a solid, with their weights made up to one. */
INLINE Sample interpolate_visible(const vfloat corner[CORNERS], const Footprints *feet, int k) {
    const vint lost = load_int(feet->lost + k);
    vfloat seen[CORNERS], weight[CORNERS], low = splat(1e30f), high = splat(-1e30f);
    FOR_CORNERS (c) {
        const vmask hidden = has_bits(lost, 1 << c);
        seen[c] = choose(hidden, splat(0), corner[c]);
        weight[c] = choose(hidden, splat(0), splat(1));
        low = choose(hidden, low, vmin(low, corner[c]));
        high = choose(hidden, high, vmax(high, corner[c]));
    }
    const vfloat total = vmax(interpolate(weight, feet, k).value, splat(1e-20f));
    return (Sample){vmin(vmax(interpolate(seen, feet, k).value / total, low), high), low, high};
}

INLINE vmask is_disturbed(const Footprints *feet, int k) {
    return has_bits(load_int(feet->lost + k), ~0);
}

INLINE Sample sample(const float *field, const Span *s, bool cut, const Footprints *feet, int k) {
    const ptrdiff_t rows[4] = {0, s->stride[1], s->stride[2], s->stride[1] + s->stride[2]};
    vfloat corner[CORNERS] = {0};
    fetch_pairs(field, feet->offset + k, rows, CORNERS / 2, corner);
    const Sample plain = interpolate(corner, feet, k);
    if (!cut || !lane_bits(is_disturbed(feet, k))) {
        return plain;
    }
    const vmask near = is_disturbed(feet, k);
    const Sample visible = interpolate_visible(corner, feet, k);
    return (Sample){choose(near, visible.value, plain.value), choose(near, visible.low, plain.low),
                    choose(near, visible.high, plain.high)};
}

/* The room below and above a sample, in 16 bits each. That saves fetching the corners again or
 * storing two more arrays. Cutting the digits off only ever narrows the range, by under 1%. */
INLINE vfloat pack_slack(Sample sample) {
    const vuint below = (vuint)vmax(sample.value - sample.low, splat(0));
    const vuint above = (vuint)vmax(sample.high - sample.value, splat(0));
    return (vfloat)((below & 0xffff0000u) | above >> 16);
}

INLINE vfloat within_slack(vfloat change, vfloat slack) {
    return vmin(vmax(change, -(vfloat)((vuint)slack & 0xffff0000u)), (vfloat)((vuint)slack << 16));
}

typedef enum Half { WHOLE, PREDICT, CORRECT } Half;

INLINE void carry(const AdvectArgs *a, const Span *s, Half half, bool cut, int f, ptrdiff_t first,
                  int count, const Footprints *feet) {
    float *field = a->field[f] + first, *moved = a->advected[f] + first;
    float *slack = half == WHOLE ? NULL : a->limits[f] + first;
    const float keep = a->decay_factor[f];
    for (int k = 0; k < count; k += LANES) {
        const Sample found = sample((half == CORRECT ? moved : field) + k, s, cut, feet, k);
        if (half == WHOLE) {
            store(moved + k, zero_if_tiny(found.value * keep), count - k);
        } else if (half == PREDICT) {
            vfloat room = pack_slack(found);
            if (cut) {
                room = choose(has_bits(load_int(feet->lost + k), BLOCKED), splat(0), room);
            }
            store(moved + k, found.value, count - k);
            store(slack + k, room, count - k);
        } else {
            vfloat change = within_slack(0.5f * (load(field + k) - found.value), load(slack + k));
            if (cut) {
                change = choose(is_disturbed(feet, k), splat(0), change);
            }
            store(field + k, zero_if_tiny((load(moved + k) + change) * keep), count - k);
        }
    }
}

INLINE void carry_span(const AdvectArgs *a, const Span *s, Half half) {
    Footprints feet;
    FOR_ROWS (row) {
        for (int x = 0; x < s->width; x += STRETCH) {
            const int count = s->width - x < STRETCH ? s->width - x : STRETCH;
            trace_stretch(&a->trace, s, row, x, count, &feet);
            for (int f = 0; f < a->count; f++) {
                if (s->cut) {
                    carry(a, s, half, true, f, row_start(s, row) + x, count, &feet);
                } else {
                    carry(a, s, half, false, f, row_start(s, row) + x, count, &feet);
                }
            }
        }
    }
}

KERNEL(advect, AdvectArgs) {
    carry_span(a, s, WHOLE);
}

KERNEL(predict, AdvectArgs) {
    carry_span(a, s, PREDICT);
}

KERNEL(correct, AdvectArgs) {
    carry_span(a, s, CORRECT);
}

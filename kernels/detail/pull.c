/* Keeps the fine fields to the coarse ones. No ghosts are read.
 *
 *   total_rows    sums the fine rows that lie in one coarse row
 *   plan_pull     turns the blurred error of those means into a gain and a share to add
 *   correct_tile  applies both
 *   erode         thins faint smoke beside dense smoke
 *   kindle        lights fine fuel where the coarse flame front has passed
 *
 * A gain scales what is there, so it keeps every edge. Adding makes haze, and is kept for where the
 * fine field has next to nothing to scale. */
#include "kernels/detail/family.h"

/* The gain makes up an error of at most this many times the fine magnitude. The rest is added. */
#define LARGEST_GAIN 3.0f

void BUILT(total_rows)(const RowTotalsArgs *args) {
    const RowTotalsArgs a = *args;
    for (int x = a.from; x < a.to; x += LANES) {
        vfloat sum = splat(0);
        vfloat magnitude = splat(0);
        for (int z = 0; z < (DIM == 3 ? a.factor : 1); z++) {
            for (int y = 0; y < a.factor; y++) {
                const vfloat value = load(a.first_row + x + y * a.stride[1] + z * a.stride[2]);
                sum += value;
                magnitude += vabs(value);
            }
        }
        store_all(a.sum + x - a.from, sum);
        store_all(a.magnitude + x - a.from, magnitude);
    }
}

KERNEL(plan_pull, PullArgs) {
    FOR_ROWS (row) {
        Sum shortfalls = {0};
        Sum magnitudes = {0};
        FOR_VECTORS (row, i, n) {
            const vfloat coarse = load(a->coarse + i);
            const vfloat mean = load(a->mean + i);
            const vfloat magnitude = load(a->magnitude + i);
            const vfloat error = load(a->blurred_error + i);
            const vfloat scalable = load(a->blurred_magnitude + i);
            const vfloat gain =
                a->weight * vclamp(error / (scalable + TINY_VALUE), -1, LARGEST_GAIN);
            const vfloat unmet =
                vmax(vabs(error) - LARGEST_GAIN * scalable, splat(0)) / (vabs(error) + TINY_VALUE);
            const vfloat share =
                choose(less(splat(a->faint), vabs(coarse)),
                       a->weight * unmet * vclamp((coarse - mean) / coarse, 0, 1), splat(0));
            store(a->gain + i, zero_if_tiny(gain), n);
            store(a->share + i, zero_if_tiny(share), n);
            sum_add(&shortfalls,
                    keep_first(coarse - (mean + gain * magnitude + share * coarse), n));
            sum_add(&magnitudes, keep_first(magnitude, n));
        }
        a->row_shortfalls[s->row + row] = sum_total(&shortfalls);
        a->row_magnitudes[s->row + row] = sum_total(&magnitudes);
    }
}

bool BUILT(correct_tile)(const CorrectionArgs *args, const FineTile *tile) {
    const float keep = args->keep;
    const float extra_gain = args->extra_gain;
    const float ceiling = args->ceiling;
    const float negligible = args->negligible;
    const FineTile own = *tile;
    vint any = {0};
    for (int x = 0; x < own.width; x += LANES) {
        vfloat gain[BLOCK_SIDE];
        vfloat added[BLOCK_SIDE];
        const bool scales = args->gain != NULL;
        const bool adds = args->added != NULL;
        if (scales) {
            upsample_rows(&args->from_coarse, args->gain, &own, x, gain);
        }
        if (adds) {
            upsample_rows(&args->from_coarse, args->added, &own, x, added);
        }
        float *field = args->field + own.start + x;
        for (int row = 0; row < own.rows; row++) {
            vfloat value = load(field + row * own.row_stride);
            if (scales) {
                const vfloat magnitude = vabs(value);
                const vfloat most = vmax(magnitude, splat(ceiling));
                value += vmax(gain[row] + extra_gain, splat(-1)) * magnitude;
                value = vmin(vmax(value, -most), most);
            }
            value *= keep;
            if (adds && args->is_floor) {
                value = choose(less(vabs(value), vabs(added[row])), added[row], value);
            } else if (adds) {
                value += added[row];
            }
            value = zero_if_below(value, negligible);
            store(field + row * own.row_stride, value, own.width - x);
            any |= (vint)keep_first(value, own.width - x);
        }
    }
    return any_is_set(any);
}

void BUILT(erode)(const ErosionArgs *args, const FineTile *tile) {
    for (int x = 0; x < tile->width; x += LANES) {
        vfloat mean[BLOCK_SIDE];
        vfloat amplitude[BLOCK_SIDE];
        upsample_rows(&args->from_coarse, args->mean, tile, x, mean);
        upsample_rows(&args->from_coarse, args->amplitude, tile, x, amplitude);
        for (int row = 0; row < tile->rows; row++) {
            const ptrdiff_t i = tile->start + row * tile->row_stride + x;
            const vfloat density = load(args->density + i);
            const vfloat faint = args->faint_fraction * mean[row] + TINY_VALUE;
            const vfloat loss = args->per_cell * amplitude[row] * vmax(faint - density, splat(0));
            const vfloat kept = faint / (faint + loss); /* an implicit step */
            store(args->density + i, density * kept, tile->width - x);
            for (int c = 0; c < 3 && args->color[0]; c++) {
                store(args->color[c] + i, load(args->color[c] + i) * kept, tile->width - x);
            }
        }
    }
}

/* As at the coarse front, the fuel pays for the heat that lights it. */
void BUILT(kindle)(const KindleArgs *args, const FineTile *tile) {
    const vfloat ignition = splat(args->ignition);
    for (int x = 0; x < tile->width; x += LANES) {
        vfloat coarse[BLOCK_SIDE];
        upsample_rows(&args->from_coarse, args->coarse_temperature, tile, x, coarse);
        for (int row = 0; row < tile->rows; row++) {
            const ptrdiff_t i = tile->start + row * tile->row_stride + x;
            const vfloat fuel = load(args->fuel + i);
            const vfloat temperature = load(args->temperature + i);
            const vfloat wanted =
                choose(less(coarse[row], ignition), splat(0), ignition - temperature);
            const vmask lights = positive(wanted) & less(wanted, fuel * args->heat);
            if (lane_bits(lights)) {
                const vfloat left = vmax(fuel - wanted / args->heat, splat(0));
                store(args->fuel + i, choose(lights, left, fuel), tile->width - x);
                store(args->temperature + i, choose(lights, ignition, temperature),
                      tile->width - x);
            }
        }
    }
}

/* One component of the fine flow's shift, on the motion grid:
 *
 *   shift = factor (coarse shift + amplitude sum over the sets of weight noise(x + offset))
 *
 * The offsets are carried by the coarse flow, so the noise goes along with the air. */
#include "kernels/detail/family.h"

/* Coarse cells. Eddies that move the air by less than this are left out, which saves the noise. */
#define WEAKEST_AMPLITUDE 1e-5f

/* Texels. Further out than this, a float could not tell one from the next. */
#define FURTHEST_TEXEL 1e7f

INLINE vfloat sample_eddies(const float *eddies, const vfloat texel[3]) {
    static const ptrdiff_t rows[4] = {0, EDDY_ROW, EDDY_PLANE, EDDY_PLANE + EDDY_ROW};
    static const int32_t strides[3] = {1, EDDY_ROW, EDDY_PLANE};
    vint offset = -LANE_INDEX;
    vfloat fraction[3];
    FOR_AXES (axis) {
        const vfloat place = vclamp(texel[axis], -FURTHEST_TEXEL, FURTHEST_TEXEL);
        const vfloat below = vfloor(place);
        fraction[axis] = place - below;
        offset += (to_int(below) & (EDDY_TEXELS - 1)) * strides[axis];
    }
    int32_t offsets[LANES];
    vfloat corners[CORNERS];
    store_all(offsets, (vfloat)offset);
    gather_pairs(eddies, offsets, rows, CORNERS / 2, corners);
    return blend_corners(corners, fraction);
}

/* Adds one set's noise to each row's. */
INLINE void add_noise_set(const MotionArgs *a, const FineTile *tile, int x, int set,
                          vfloat noise[BLOCK_SIDE]) {
    vfloat offset[3][BLOCK_SIDE];
    for (int axis = 0; axis < DIM; axis++) {
        upsample_rows(&a->from_coarse, a->offset[set][axis], tile, x, offset[axis]);
    }
    for (int row = 0; row < tile->rows; row++) {
        const vfloat node[3] = {lane_positions(tile->x + x), splat((float)(tile->row + row)),
                                splat((float)tile->layer)};
        vfloat texel[3];
        FOR_AXES (axis) {
            const vfloat place = node[axis] * (1.0f / MOTION_FACTOR) + offset[axis][row];
            texel[axis] = a->origin[set][axis] + a->texels_per_cell[axis] * place;
        }
        noise[row] += a->weight[set] * sample_eddies(a->eddies, texel);
    }
}

/* The tile's rows must follow one another along y. */
void BUILT(find_motion)(const MotionArgs *args, const FineTile *tile) {
    for (int x = 0; x < tile->width; x += LANES) {
        vfloat shift[BLOCK_SIDE];
        vfloat amplitude[BLOCK_SIDE];
        vfloat noise[BLOCK_SIDE] = {0};
        vint any_eddies = {0};
        upsample_rows(&args->from_coarse, args->shift, tile, x, shift);
        upsample_rows(&args->from_coarse, args->amplitude, tile, x, amplitude);
        for (int row = 0; row < BLOCK_SIDE; row++) {
            amplitude[row] = zero_if_below(amplitude[row], WEAKEST_AMPLITUDE);
            any_eddies |= (vint)amplitude[row];
        }
        for (int set = 0; set < NOISE_SETS && any_is_set(any_eddies); set++) {
            add_noise_set(args, tile, x, set, noise);
        }
        for (int row = 0; row < tile->rows; row++) {
            const vfloat eddy = amplitude[row] * vclamp(noise[row], -EDDY_PEAK, EDDY_PEAK);
            store(args->out + tile->start + row * tile->row_stride + x,
                  args->factor * (shift[row] + eddy), tile->width - x);
        }
    }
}

/* One component of the fine flow's shift, on the motion grid:
 *
 *   shift = factor (coarse shift + amplitude sum over the sets of weight noise(x + offset))
 *
 * The offsets are carried by the coarse flow, so the noise goes along with the air. */
#include "kernels/detail/family.h"

/* Texels. Further out than this, a float could not tell one from the next. */
#define FURTHEST_TEXEL 1e7f

/* Where a vector of nodes lies in the tile of noise. */
typedef struct NoisePlaces {
    int32_t offset[LANES]; /* as gather_pairs takes them */
    vfloat fraction[3];
} NoisePlaces;

/* Places one set along one axis, for the vector at x in each of the tile's rows. */
INLINE void place_along(const MotionArgs *a, const FineTile *tile, int x, int set, int axis,
                        NoisePlaces places[BLOCK_SIDE]) {
    const int32_t stride = axis == 0 ? 1 : axis == 1 ? EDDY_ROW : EDDY_PLANE;
    const float origin = a->origin[set][axis];
    const float texels_per_cell = a->texels_per_cell[axis];
    vfloat offset[BLOCK_SIDE];
    upsample_rows(&a->from_coarse, a->offset[set][axis], tile, x, offset);
    for (int row = 0; row < BLOCK_SIDE; row++) {
        const vfloat node = axis == 0 ? lane_positions(tile->x + x)
                                      : splat((float)(axis == 1 ? tile->row + row : tile->layer));
        const vfloat cells = node * (1.0f / MOTION_FACTOR) + offset[row];
        const vfloat texel =
            vclamp(origin + texels_per_cell * cells, -FURTHEST_TEXEL, FURTHEST_TEXEL);
        const vfloat below = vfloor(texel);
        const vint earlier = axis == 0 ? -LANE_INDEX : load_int(places[row].offset);
        places[row].fraction[axis] = texel - below;
        store_all(places[row].offset,
                  (vfloat)(earlier + (to_int(below) & (EDDY_TEXELS - 1)) * stride));
    }
}

INLINE vfloat sample_eddies(const float *eddies, const NoisePlaces *places) {
    static const ptrdiff_t rows[4] = {0, EDDY_ROW, EDDY_PLANE, EDDY_PLANE + EDDY_ROW};
    vfloat corners[CORNERS];
    gather_pairs(eddies, places->offset, rows, CORNERS / 2, corners);
    return blend_corners(corners, places->fraction);
}

/* The tile's rows must follow one another along y. */
void BUILT(find_motion)(const MotionArgs *args, const FineTile *given) {
    FineTile tile = *given;
    tile.row_axis = 1;
    for (int x = 0; x < tile.width; x += LANES) {
        vfloat shift[BLOCK_SIDE];
        vfloat amplitude[BLOCK_SIDE];
        NoisePlaces places[NOISE_SETS][BLOCK_SIDE];
        vint any_eddies = {0};
        upsample_rows(&args->from_coarse, args->shift, &tile, x, shift);
        upsample_rows(&args->from_coarse, args->amplitude, &tile, x, amplitude);
        for (int row = 0; row < BLOCK_SIDE; row++) {
            amplitude[row] = zero_if_below(amplitude[row], args->weakest);
            any_eddies |= (vint)amplitude[row];
        }
        for (int set = 0; set < NOISE_SETS && any_is_set(any_eddies); set++) {
            FOR_AXES (axis) {
                place_along(args, &tile, x, set, axis, places[set]);
            }
        }
        for (int row = 0; row < tile.rows; row++) {
            vfloat noise = splat(0);
            for (int set = 0; set < NOISE_SETS && any_is_set((vint)amplitude[row]); set++) {
                noise += args->weight[set] * sample_eddies(args->eddies, &places[set][row]);
            }
            const vfloat eddy = amplitude[row] * vclamp(noise, -EDDY_PEAK, EDDY_PEAK);
            store(args->out + tile.start + row * tile.row_stride + x,
                  args->factor * (shift[row] + eddy), tile.width - x);
        }
    }
}

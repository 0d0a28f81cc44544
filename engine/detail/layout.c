#include "engine/detail/layout.h"

#include "engine/core/sizes.h"
#include "engine/core/system.h"
#include "engine/detail/fine_slabs.h"

enum { CACHE_LINE = 64 }; /* bytes */

/* Hands out the parts of one allocation. With no base it only counts their bytes. */
typedef struct Carver {
    char *base;
    size_t used;
} Carver;

static void *carve(Carver *carver, size_t count, size_t item_size) {
    char *part = carver->base ? carver->base + carver->used : NULL;
    const uint64_t lines = ((uint64_t)count * item_size + CACHE_LINE - 1) / CACHE_LINE;
    carver->used = saturated_size(carver->used + lines * CACHE_LINE);
    return part;
}

static float *carve_array(Carver *carver, const Grid *grid) {
    float *start = carve(carver, (size_t)grid->length, sizeof(float));
    if (start && is_cut_into_slabs(grid)) {
        const Entries own = entries_of_slices(grid, grid->own);
        system_prefer_huge_pages(start + grid->origin + own.from,
                                 sizeof(float) * (size_t)(own.to - own.from));
    }
    return start ? start + grid->origin : NULL;
}

/* Centres beyond the coarser grid's first and last take the value there. */
static Upsampling carve_upsampling(Carver *carver, const Grid *from, const Grid *to) {
    Upsampling map = {.stride = {1, from->stride[1], from->stride[2]}};
    for (int axis = 0; axis < 3; axis++) {
        const int count = blocks_along(to, axis) * block_length(axis);
        int32_t *below = carve(carver, (size_t)count, sizeof *below);
        int32_t *above = carve(carver, (size_t)count, sizeof *above);
        float *fraction = carve(carver, (size_t)count, sizeof *fraction);
        const int64_t sources = from->cells[axis];
        const int64_t unit = 2 * (int64_t)to->cells[axis]; /* of a place, to keep it whole */
        for (int node = 0; node < count && carver->base; node++) {
            const int64_t place =
                CLAMP((2 * node + 1) * sources - unit / 2, 0, (sources - 1) * unit);
            below[node] = (int32_t)(place / unit);
            above[node] = below[node] + (place % unit > 0);
            fraction[node] = (float)((double)(place % unit) / (double)unit);
        }
        map.below[axis] = below;
        map.above[axis] = above;
        map.fraction[axis] = fraction;
    }
    return map;
}

size_t lay_out_arrays(Detail *detail, char *base) {
    Carver carver = {.base = base};
    const Grid *coarse = &detail->coarse_grid;
    const Grid *fine = &detail->fine.grid;
    Blocks *blocks = &detail->blocks;
    for (int axis = 0; axis < 3; axis++) {
        blocks->count[axis] = blocks_along(fine, axis);
    }
    blocks->occupied = carve(&carver, block_total(blocks), 1);
    blocks->wanted = carve(&carver, block_total(blocks), 1);
    blocks->next = carve(&carver, block_total(blocks), 1);
    detail->solid_flags = carve(&carver, block_total(blocks), 1);
    detail->solid_masks = carve(&carver, block_total(blocks), sizeof(SolidMask));
    detail->coarse_to_motion = carve_upsampling(&carver, coarse, &detail->motion_grid);
    detail->motion_to_fine = carve_upsampling(&carver, &detail->motion_grid, fine);
    detail->coarse_to_fine = carve_upsampling(&carver, coarse, fine);
    for (int axis = 0; axis < coarse->dim; axis++) {
        for (int set = 0; set < NOISE_SETS; set++) {
            detail->offset[set][axis] = carve_array(&carver, coarse);
        }
    }
    detail->lasting_bytes = carver.used;
    detail->motion = carve_array(&carver, &detail->motion_grid);
    for (int axis = 0; axis < coarse->dim; axis++) {
        detail->travel[axis] = carve_array(&carver, coarse);
    }
    detail->swelling = carve_array(&carver, coarse);
    detail->amplitude = carve_array(&carver, coarse);
    for (int k = 0; k < SPARE_ARRAYS; k++) {
        detail->spare[k] = carve_array(&carver, coarse);
    }
    for (int k = 0; k < ROW_ARRAYS; k++) {
        detail->rows[k] = carve(&carver, (size_t)coarse->row_count, sizeof(float));
    }
    detail->row_extents = carve(&carver, (size_t)coarse->row_count, sizeof(Extent));
    detail->working_bytes = carver.used - detail->lasting_bytes;
    return carver.used;
}

Detail with_window(const Detail *detail, Box window) {
    const int dim = detail->coarse->grid.dim;
    Detail placed = {.coarse = detail->coarse,
                     .objects = detail->objects,
                     .settings = detail->settings,
                     .kernels = detail->kernels,
                     .factor = detail->factor,
                     .eddies = detail->eddies,
                     .phase = detail->phase};
    Box motion = {.high = {1, 1, 1}};
    for (int axis = 0; axis < dim; axis++) {
        motion.high[axis] = MOTION_FACTOR * (window.high[axis] - window.low[axis]);
    }
    placed.coarse_grid =
        grid_in_slabs(grid_make(dim, window, (bool[3]){false}), detail->coarse->grid.slabs);
    placed.motion_grid = grid_make(dim, motion, (bool[3]){false});

    /* Its boundary has no rules for ghosts: the sweeps take their sides from the coarse one. */
    Domain *fine = &placed.fine;
    fine->runtime = detail->coarse->runtime;
    fine->lattice = detail->coarse->lattice;
    fine->grid = grid_make(dim, refined_box(detail, window), (bool[3]){false});
    fine->cell_size = detail->coarse->cell_size / (float)detail->factor;
    fine->boundary.nodes[CENTERS] = grid_box(&fine->grid);
    for (int field = FIELD_DENSITY; field <= FIELD_FLAME; field++) {
        fine->boundary.ghosts[field] = halo_zero(fine->grid.cells);
    }
    for (int axis = 0; axis < dim; axis++) {
        fine->lattice.cells[axis] *= detail->factor;
    }
    cut_fine_grids(&placed);
    return placed;
}

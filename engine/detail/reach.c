/* A block wants a field if that is occupied anywhere in the range that its own shifts span. To find
 * that range takes a look at its coarse cells, so the longest shift of all first rules most out. */
#include "engine/detail/reach.h"

#include "engine/detail/fine_slabs.h"
#include "engine/detail/fine_sweeps.h"

#include <math.h>

/* Fine cells. No grid is longer, and it fits in an int. */
#define LONGEST_REACH 0x1p22f

/* Nodes beyond a sample's place that it depends on, with diffusion. */
enum { SAMPLE_REACH = 2 };

typedef struct Reach {
    const float *shift;
    int axis;
    int cells; /* the furthest that any sample depends on */
    unsigned carried;
    unsigned entering[2]; /* the fields that the air brings through each side */
} Reach;

static int whole_cells(float cells) {
    return (int)floorf(CLAMP(cells, -LONGEST_REACH, LONGEST_REACH));
}

/* The fields that are occupied from one cell to another, inclusive, on a block's lines. */
static unsigned fields_between(const Detail *detail, const Reach *reach, const int block[3],
                               int first, int last) {
    const int axis = reach->axis;
    const int cells = detail->fine.grid.cells[axis];
    const bool is_periodic = detail->coarse->grid.periodic[axis];
    unsigned fields =
        (first < 0 ? reach->entering[0] : 0) | (last >= cells ? reach->entering[1] : 0);
    if (is_periodic) {
        const int length = MIN(last - first, cells - 1);
        first = (first % cells + cells) % cells;
        last = first + length;
    } else {
        first = CLAMP(first, 0, cells - 1);
        last = CLAMP(last, 0, cells - 1);
    }
    int other[3] = {block[0], block[1], block[2]};
    for (; last >= 0; first = 0, last -= cells) { /* twice, if it wraps round */
        const int last_block = MIN(last, cells - 1) / block_length(axis);
        for (other[axis] = first / block_length(axis); other[axis] <= last_block; other[axis]++) {
            fields |= detail->blocks.occupied[block_index(&detail->blocks, other)];
        }
    }
    return fields & reach->carried;
}

/* The same for the cells that a block's own samples can depend on. */
static unsigned fields_upstream(const Detail *detail, const Reach *reach, const int block[3],
                                const Box *cells) {
    const Box coarse = coarse_cells_round(detail, cells);
    float least = INFINITY;
    float most = -INFINITY;
    for (int z = coarse.low[2]; z < coarse.high[2]; z++) {
        for (int y = coarse.low[1]; y < coarse.high[1]; y++) {
            const ptrdiff_t row = grid_index(&detail->coarse_grid, 0, y, z);
            for (ptrdiff_t i = row + coarse.low[0]; i < row + coarse.high[0]; i++) {
                const float eddy = EDDY_PEAK * detail->amplitude[i];
                least = MIN(least, reach->shift[i] - eddy);
                most = MAX(most, reach->shift[i] + eddy);
            }
        }
    }
    if (has_solids(detail->coarse)) { /* which can shorten a shift to nothing */
        least = MIN(least, 0);
        most = MAX(most, 0);
    }
    const float factor = (float)detail->factor;
    return fields_between(detail, reach, block,
                          cells->low[reach->axis] + whole_cells(factor * least) - SAMPLE_REACH,
                          cells->high[reach->axis] + whole_cells(factor * most) + SAMPLE_REACH);
}

static void want_block_row(const Detail *detail, const void *args, int y, int z, int worker) {
    (void)worker;
    const Reach *reach = args;
    for (int block[3] = {0, y, z}; block[0] < detail->blocks.count[0]; block[0]++) {
        const int index = block_index(&detail->blocks, block);
        const Box cells = block_cells(&detail->fine.grid, block);
        unsigned wanted = detail->blocks.occupied[index] & reach->carried;
        if (wanted != reach->carried &&
            fields_between(detail, reach, block, cells.low[reach->axis] - reach->cells,
                           cells.high[reach->axis] + reach->cells) &
                ~wanted) {
            wanted |= fields_upstream(detail, reach, block, &cells);
        }
        detail->blocks.wanted[index] = (uint8_t)wanted;
    }
}

int want_reachable_blocks(const Detail *detail, const float *shift, int axis, float longest) {
    const int cells = whole_cells((float)detail->factor * longest) + 1 + SAMPLE_REACH;
    Reach reach = {.shift = shift, .axis = axis, .cells = cells, .carried = carried_in_use(detail)};
    for (int up = 0; up < 2; up++) {
        const int side = 2 * axis + up;
        FOR_FINE_FIELDS (field, air_enters(detail, side) ? reach.carried : 0) {
            reach.entering[up] |=
                entering_value(detail, side, (int)field) != 0 ? FINE_BIT(field) : 0;
        }
    }
    if (axis == slab_axis(&detail->fine.grid)) {
        fetch_occupancy(detail, cells);
    }
    run_block_rows(detail, want_block_row, &reach);
    return cells;
}

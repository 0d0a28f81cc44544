/* Only the occupied blocks of each fine field are saved. */
#include "engine/saving/fine_fields.h"

#include "engine/detail/blocks.h"
#include "engine/saving/parts.h"

/* Far beyond anything that a step makes, and small enough that sums of them stay finite. */
#define LARGEST_PHASE 1e15
#define LARGEST_VALUE 1e30f

static void serialize_cells(Stream *stream, float *values, const Grid *grid, Box cells) {
    const size_t width = (size_t)(cells.high[0] - cells.low[0]);
    cells.high[0] = cells.low[0] + 1;
    FOR_PLACES (at, cells) {
        serialize_floats(stream, values + grid_index(grid, at[0], at[1], at[2]), width,
                         LARGEST_VALUE);
    }
}

static void serialize_own_blocks(Stream *stream, void *context) {
    const Detail *detail = context;
    const Grid *fine = &detail->fine.grid;
    const Box own = blocks_over(detail, grid_box(fine));
    FOR_PLACES (block, own) {
        uint8_t *occupied = &detail->blocks.occupied[block_index(&detail->blocks, block)];
        uint8_t fields = *occupied & (uint8_t)fields_in_use(detail);
        SERIALIZE(stream, fields);
        stream->is_damaged |= (fields & ~fields_in_use(detail)) != 0;
        if (stream->is_damaged) {
            return;
        }
        if (is_reading(stream)) {
            *occupied = fields;
        }
        FOR_FINE_FIELDS (field, fields) {
            serialize_cells(stream, field_array(&detail->fine, (int)field), fine,
                            block_cells(fine, block));
        }
    }
}

void serialize_detail(Stream *stream, Detail *detail) {
    if (!detail) {
        return;
    }
    const Grid *coarse = &detail->coarse_grid;
    serialize_nonnegative_double(stream, &detail->phase, LARGEST_PHASE);
    for (int set = 0; set < NOISE_SETS; set++) {
        for (int axis = 0; axis < coarse->dim; axis++) {
            serialize_array(stream, coarse, detail->offset[set][axis], grid_box(coarse),
                            LARGEST_VALUE);
        }
    }
    serialize_parts(stream, serialize_own_blocks, detail);
}

/* The memory of detail, and moving it to another window. */
#include "engine/core/sizes.h"
#include "engine/core/system.h"
#include "engine/detail/blocks.h"
#include "engine/detail/eddy_tile.h"
#include "engine/detail/fine_sweeps.h"
#include "engine/detail/layout.h"

#include <string.h>

/* In one process. It is the coarse grid's own limit, and keeps rows and blocks within an int. */
#define MOST_FINE_CELLS 0x1p30
/* Along an axis of the whole box. Past this, a float could not place a shape to a part of a cell.
 */
#define MOST_FINE_CELLS_ALONG 0x1p22

enum {
    FIELD_SKEW = 5 * BLOCK_WIDTH /* floats between the fields' places in a page, as in Grid */
};

static Memory *memory_of(const Detail *detail) {
    return &detail->coarse->runtime->memory;
}

static size_t field_bytes(const Detail *detail) {
    return saturated_size(sizeof(float) *
                          ((uint64_t)detail->fine.grid.length + MAX_FINE_FIELDS * FIELD_SKEW));
}

static size_t line_copies_wanted(const Detail *detail) {
    return line_copy_floats(&detail->fine.grid) * (size_t)detail->coarse->runtime->team.size;
}

uint64_t detail_bytes(const Detail *detail, Box window) {
    if (!detail) {
        return 0;
    }
    Detail placed = with_window(detail, window);
    return lay_out_arrays(&placed, NULL) + sizeof(float) * line_copies_wanted(&placed) +
           field_bytes(&placed) * (size_t)__builtin_popcountll(present_fields(&detail->fine));
}

/* A slab's memory is sparse. It starts as zeros, and must be touched only where it is needed. */
static void clear_fresh(const Detail *detail, void *start, size_t bytes) {
    if (!is_cut_into_slabs(&detail->coarse_grid)) {
        memset(start, 0, bytes);
    }
}

static flue_status reserve_line_copies(Detail *detail) {
    const size_t wanted = line_copies_wanted(detail);
    float *old = detail->line_copies;
    if (wanted > detail->line_copy_count) {
        TRY(get_memory_for_arrays(&detail->fine.grid, sizeof(float) * wanted, memory_of(detail),
                                  &detail->line_copies));
        clear_fresh(detail, detail->line_copies, sizeof(float) * wanted);
        memory_release(memory_of(detail), old);
        detail->line_copy_count = wanted;
    }
    return FLUE_OK;
}

/* The kernels of the coarse grid reach across it by offsets of 32 bits. That limit also keeps the
 * numbers of the whole fine grid's rows and blocks within an int. */
static flue_status check_fine_slabs(const Detail *detail) {
    const Grid *coarse = &detail->coarse->grid;
    flue_error *error = memory_of(detail)->error;
    if (coarse->length > INT32_MAX) {
        return report(error, FLUE_ERROR_LIMIT,
                      "detail: it works on a gas of at most 2^31 cells, with padding");
    }
    const Grid fine = with_window(detail, grid_window(coarse)).fine.grid;
    for (int rank = 0; rank < fine.slabs.ranks->count; rank++) {
        const double cells =
            box_volume(box_in_slices(&fine, grid_box(&fine), slab_of_rank(&fine, rank)));
        if (cells > MOST_FINE_CELLS) {
            return report(error, FLUE_ERROR_LIMIT,
                          "detail: a factor of %d makes a slab of %.3g fine cells; the limit is "
                          "2^30 for each rank",
                          detail->factor, cells);
        }
    }
    return FLUE_OK;
}

flue_status detail_check_window(const Detail *detail, Box window) {
    if (detail && is_cut_into_slabs(&detail->coarse->grid)) {
        return check_fine_slabs(detail);
    }
    const double cells = detail ? box_volume(refined_box(detail, window)) : 0;
    if (cells > MOST_FINE_CELLS) {
        return report(memory_of(detail)->error, FLUE_ERROR_LIMIT,
                      "detail: a factor of %d makes %.3g fine cells; the limit is 2^30",
                      detail->factor, cells);
    }
    return FLUE_OK;
}

/* All but the fields. It does not touch the working arrays, which must be cleared before use. */
static flue_status allocate_arrays(Detail *detail) {
    TRY(get_memory_for_arrays(&detail->coarse_grid, lay_out_arrays(detail, NULL), memory_of(detail),
                              &detail->arrays));
    clear_fresh(detail, detail->arrays, detail->lasting_bytes);
    lay_out_arrays(detail, detail->arrays);
    return reserve_line_copies(detail);
}

static void clear_working_arrays(const Detail *detail) {
    clear_fresh(detail, detail->arrays + detail->lasting_bytes, detail->working_bytes);
}

/* The spare arrays trade places with lasting ones, so they are not all in the working part. */
void detail_discard_scratch(const Detail *detail) {
    if (!detail || !is_cut_into_slabs(&detail->coarse_grid)) {
        return;
    }
    const Grid *coarse = &detail->coarse_grid, *motion = &detail->motion_grid;
    system_discard_pages(detail->motion - motion->origin, sizeof(float) * (size_t)motion->length);
    for (int k = 0; k < SPARE_ARRAYS; k++) {
        system_discard_pages(detail->spare[k] - coarse->origin,
                             sizeof(float) * (size_t)coarse->length);
    }
}

static void free_window(Detail *detail) {
    for (int slot = 0; slot < MAX_FINE_FIELDS; slot++) {
        memory_release(memory_of(detail), detail->field_block[slot]);
    }
    memory_release(memory_of(detail), detail->arrays);
    memory_release(memory_of(detail), detail->line_copies);
}

/* Allocates the fields with these bits, or none of them, and does not touch their pages. */
static flue_status allocate_fields(Detail *detail, unsigned fields) {
    flue_status status = FLUE_OK;
    FOR_FINE_FIELDS (field, fields) {
        if (status == FLUE_OK) {
            status =
                get_memory_for_arrays(&detail->fine.grid, field_bytes(detail), memory_of(detail),
                                      &detail->field_block[FINE_SLOT(field)]);
        }
    }
    FOR_FINE_FIELDS (field, status == FLUE_OK ? 0 : fields) {
        memory_release(memory_of(detail), detail->field_block[FINE_SLOT(field)]);
        detail->field_block[FINE_SLOT(field)] = NULL;
    }
    return status;
}

static void start_field(Detail *detail, int field) {
    float *start = detail->field_block[FINE_SLOT(field)] + FINE_SLOT(field) * FIELD_SKEW;
    state_attach(&detail->fine.state, field, start, &detail->fine.grid,
                 &detail->coarse->runtime->team);
}

/* Copies the occupied blocks of a field into another, which may be in another window. */
static void copy_field(const Detail *from, int from_field, const Detail *to, int to_field) {
    const Grid *from_grid = &from->fine.grid;
    const Grid *to_grid = &to->fine.grid;
    const Box all = blocks_over(from, grid_box(from_grid));
    FOR_PLACES (block, all) {
        if (!(from->blocks.occupied[block_index(&from->blocks, block)] & FINE_BIT(from_field))) {
            continue;
        }
        const Box cells =
            cells_in(&to->fine, box_shifted(block_cells(from_grid, block), from_grid->offset, 1));
        const Box source = grid_from_lattice(from_grid, box_shifted(cells, to_grid->offset, 1));
        for (int z = 0; z < cells.high[2] - cells.low[2] && !box_is_empty(cells); z++) {
            for (int y = 0; y < cells.high[1] - cells.low[1]; y++) {
                memcpy(field_array(&to->fine, to_field) +
                           grid_index(to_grid, cells.low[0], cells.low[1] + y, cells.low[2] + z),
                       field_array(&from->fine, from_field) + grid_index(from_grid, source.low[0],
                                                                         source.low[1] + y,
                                                                         source.low[2] + z),
                       sizeof(float) * (size_t)(cells.high[0] - cells.low[0]));
            }
        }
        const Box covered = blocks_over(to, cells);
        FOR_PLACES (at, covered) {
            to->blocks.occupied[block_index(&to->blocks, at)] |= (uint8_t)FINE_BIT(to_field);
        }
    }
}

flue_status detail_reserve(Detail *detail, FieldSet fields) {
    if (!detail) {
        return FLUE_OK;
    }
    const unsigned fresh = fine_bits(fields & ~present_fields(&detail->fine));
    /* If the coarse grid found no room for a field, the steps since have not carried it here. */
    const unsigned left_behind = fine_bits(fields & ~present_fields(detail->coarse)) & ~fresh;
    TRY(reserve_line_copies(detail));
    TRY(allocate_fields(detail, fresh));
    FOR_FINE_FIELDS (field, fresh | left_behind) {
        if (fresh & FINE_BIT(field)) {
            start_field(detail, (int)field);
        } else {
            const Entries own = entries_of_slices(&detail->fine.grid, detail->fine.grid.own);
            memset(field_array(&detail->fine, (int)field) + own.from, 0,
                   sizeof(float) * (size_t)(own.to - own.from));
        }
        if (field_table[field].is_premultiplied) { /* the smoke so far is white */
            copy_field(detail, FIELD_DENSITY, detail, (int)field);
        }
    }
    return FLUE_OK;
}

flue_status detail_create(Detail **detail, Domain *coarse, const Objects *objects,
                          const flue_settings *settings) {
    Memory *memory = &coarse->runtime->memory;
    const int factor = coarse->lattice.detail;
    if (factor == 1) {
        return FLUE_OK;
    }
    for (int axis = 0; axis < coarse->grid.dim; axis++) {
        if ((double)coarse->lattice.cells[axis] * factor > MOST_FINE_CELLS_ALONG) {
            return report(memory->error, FLUE_ERROR_LIMIT,
                          "detail: the limit is 2^22 fine cells along an axis");
        }
    }
    const Detail parts = {.coarse = coarse,
                          .objects = objects,
                          .settings = settings,
                          .kernels = coarse->runtime->kernels->detail,
                          .factor = factor};
    TRY(detail_check_window(&parts, grid_window(&coarse->grid)));
    TRY(memory_get(memory, sizeof **detail, detail));
    **detail = with_window(&parts, grid_window(&coarse->grid));
    TRY(allocate_arrays(*detail));
    clear_working_arrays(*detail);
    TRY(eddy_tiles_create(coarse->grid.dim, memory, &(*detail)->eddies));
    return detail_reserve(*detail, present_fields(coarse));
}

void detail_free(Detail *detail) {
    if (detail) {
        free_window(detail);
        memory_release(memory_of(detail), detail->eddies);
        memory_release(memory_of(detail), detail);
    }
}

/* Air that was outside the old window takes the offsets of the nearest that was inside. */
static void copy_offsets(const Detail *from, const Detail *to) {
    const Grid *old = &from->coarse_grid;
    const Grid *grid = &to->coarse_grid;
    const Box rows = {.high = {1, grid->cells[1], grid->cells[2]}};
    FOR_PLACES (at, rows) {
        const int y = CLAMP(at[1] + grid->offset[1] - old->offset[1], 0, old->cells[1] - 1);
        const int z = CLAMP(at[2] + grid->offset[2] - old->offset[2], 0, old->cells[2] - 1);
        for (int k = 0; k < NOISE_SETS * grid->dim; k++) {
            const int set = k / grid->dim;
            const float *source = from->offset[set][k % grid->dim] + grid_index(old, 0, y, z);
            float *target = to->offset[set][k % grid->dim] + grid_index(grid, 0, at[1], at[2]);
            for (int x = 0; x < grid->cells[0]; x++) {
                target[x] =
                    source[CLAMP(x + grid->offset[0] - old->offset[0], 0, old->cells[0] - 1)];
            }
        }
    }
}

/* Both windows' arrays are allocated at once, so that a failure loses nothing. But the system backs
 * a page only once it is touched. Each old field is freed before the next new one is touched, and
 * the old working arrays before the new. A host's allocator may have no such delay. */
uint64_t detail_bytes_spared(const Detail *detail, Box window) {
    if (!detail || memory_of(detail)->host->allocate) {
        return 0;
    }
    Detail placed = with_window(detail, window);
    lay_out_arrays(&placed, NULL);
    const size_t later_fields = (size_t)__builtin_popcountll(present_fields(&detail->fine)) - 1;
    return later_fields * MIN(field_bytes(detail), field_bytes(&placed)) +
           MIN(detail->working_bytes, placed.working_bytes);
}

flue_status detail_move(Detail *detail, Box window) {
    if (!detail) {
        return FLUE_OK;
    }
    TRY(detail_check_window(detail, window));
    Memory *memory = memory_of(detail);
    const unsigned fields = fine_bits(present_fields(&detail->fine));
    const uint64_t uncounted = detail_bytes_spared(detail, window);
    Detail moved = with_window(detail, window);
    memory->used -= uncounted;
    flue_status status = allocate_arrays(&moved);
    status = status == FLUE_OK ? allocate_fields(&moved, fields) : status;
    memory->used += uncounted;
    if (status != FLUE_OK) {
        free_window(&moved);
        return status;
    }
    FOR_FINE_FIELDS (field, fields) {
        start_field(&moved, (int)field);
        copy_field(detail, (int)field, &moved, (int)field);
        memory_release(memory, detail->field_block[FINE_SLOT(field)]);
        detail->field_block[FINE_SLOT(field)] = NULL;
    }
    copy_offsets(detail, &moved);
    free_window(detail);
    *detail = moved;
    clear_working_arrays(detail);
    return FLUE_OK;
}

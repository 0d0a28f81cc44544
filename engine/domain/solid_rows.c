#include "engine/domain/solid_rows.h"

#include "engine/core/error.h"
#include "engine/core/numbers.h"
#include "engine/core/slabs.h"

#include <string.h>

enum {
    MARGIN = 48,   /* floats at each end of the pool, since kernels read two vectors past a row */
    EXTRA_ROWS = 3 /* along an axis, besides its cells: two ghosts and the last face */
};

static flue_status create_table(SolidRows *rows, const Grid *grid, Memory *memory) {
    const ptrdiff_t plane = grid->cells[1] + EXTRA_ROWS;
    const ptrdiff_t entries = plane * (grid->dim == 3 ? grid->cells[2] + EXTRA_ROWS : 1);
    ptrdiff_t *table = NULL;
    TRY(memory_get_zeroed(
        memory, sizeof *table * (size_t)entries + 2 * sizeof(bool) * (size_t)grid->row_count,
        &table));
    rows->table_block = table;
    rows->plane = grid->dim == 3 ? plane : 0;
    rows->start = table + 1 + rows->plane;
    rows->wants_slot = (bool *)(table + entries);
    rows->is_near = rows->wants_slot + grid->row_count;
    rows->slot_length = (1 + 2 * grid->dim) * grid->stride[1];
    return FLUE_OK;
}

static void point_at_lines(SolidRows *rows, const Grid *grid) {
    float *first_line = rows->pool.values + MARGIN;
    rows->links = (int32_t *)first_line;
    for (int axis = 0; axis < grid->dim; axis++) {
        rows->open[axis] = first_line + (1 + axis) * grid->stride[1];
        rows->velocity[axis] = first_line + (1 + grid->dim + axis) * grid->stride[1];
    }
}

/* A line's node -1 is the last entry of the line before it. */
static void fill_open_air(const SolidRows *rows, const Grid *grid) {
    for (ptrdiff_t x = -1; x < grid->stride[1] - 1; x++) {
        rows->links[x] = ALL_LINKS;
        for (int axis = 0; axis < grid->dim; axis++) {
            rows->open[axis][x] = 1;
        }
    }
}

/* The pool grows by a quarter at least, so that many small obstacles do not each copy it. While it
 * is copied there are two of it, so one that grows past half of all rows takes them all, and the
 * two are never larger than that. */
static int next_capacity(int capacity, int64_t count, int all_rows) {
    const int64_t wanted = MAX(count, capacity + capacity / 4);
    return capacity > 0 && 2 * wanted > all_rows ? all_rows : (int)wanted;
}

static flue_status grow_pool(SolidRows *rows, const Grid *grid, int capacity, Memory *memory) {
    const SolidRows old = *rows;
    const ptrdiff_t floats = MARGIN + (1 + capacity) * rows->slot_length + MARGIN;
    float *pool = NULL;
    TRY(memory_get(memory, sizeof(float) * (size_t)floats + sizeof(ptrdiff_t) * (size_t)capacity,
                   &pool));
    rows->pool = (FloatRange){.values = pool, .count = floats};
    rows->free_slots = (ptrdiff_t *)(pool + floats);
    rows->capacity = capacity;
    point_at_lines(rows, grid);

    int free_count = 0;
    for (int slot = capacity; slot > old.capacity; slot--) {
        rows->free_slots[free_count++] = slot * rows->slot_length;
    }
    for (int k = 0; k < old.capacity - old.used; k++) {
        rows->free_slots[free_count++] = old.free_slots[k];
    }
    if (old.pool.values) {
        memcpy(pool, old.pool.values, sizeof(float) * (size_t)old.pool.count);
        memory_release(memory, old.pool.values);
    }
    /* The new slots are touched here, so that a step does not wait for their pages. */
    memset(pool + old.pool.count, 0, sizeof(float) * (size_t)(floats - old.pool.count));
    fill_open_air(rows, grid);
    return FLUE_OK;
}

static int count_all_rows(const Grid *grid) {
    return (grid->cells[1] + 1) * (grid->dim == 3 ? grid->cells[2] + 1 : 1);
}

/* It never moves, and only the count of its memory grows. */
static flue_status grow_sparse_pool(SolidRows *rows, const Grid *grid, int capacity,
                                    Memory *memory) {
    const int all_rows = count_all_rows(grid);
    const double held_slots = 1 + MIN(capacity, held_fraction(grid) * all_rows);
    const size_t held = sizeof(float) * (size_t)held_slots * (size_t)rows->slot_length;
    if (!rows->pool.values) {
        const ptrdiff_t floats = MARGIN + (1 + all_rows) * rows->slot_length + MARGIN;
        TRY(memory_get_sparse(memory, sizeof(float) * (size_t)floats, held, &rows->pool.values));
        rows->pool.count = floats;
        point_at_lines(rows, grid);
        fill_open_air(rows, grid);
    }
    TRY(memory_count_held(memory, rows->pool.values, held));
    rows->capacity = capacity;
    return FLUE_OK;
}

bool solid_rows_have_room(const SolidRows *rows, const Grid *grid, int64_t count) {
    return rows->pool.values && MIN(count, count_all_rows(grid)) <= rows->capacity;
}

flue_status solid_rows_reserve(SolidRows *rows, const Grid *grid, int64_t count, Memory *memory) {
    if (solid_rows_have_room(rows, grid, count)) {
        return FLUE_OK;
    }
    if (!rows->table_block) {
        TRY(create_table(rows, grid, memory));
    }
    const int all_rows = count_all_rows(grid);
    const int capacity = next_capacity(rows->capacity, MIN(count, all_rows), all_rows);
    return is_cut_into_slabs(grid) ? grow_sparse_pool(rows, grid, capacity, memory)
                                   : grow_pool(rows, grid, capacity, memory);
}

void solid_rows_free(SolidRows *rows, Memory *memory) {
    memory_release(memory, rows->pool.values);
    memory_release(memory, rows->table_block);
}

static void acquire_slot(SolidRows *rows, const Grid *grid, int y, int z) {
    ENSURE(rows->used < rows->capacity, "the solids need more than the %d rows reserved for them",
           rows->capacity);
    rows->used++;
    const ptrdiff_t start = is_cut_into_slabs(grid) ? (1 + grid_row(grid, y, z)) * rows->slot_length
                                                    : rows->free_slots[rows->capacity - rows->used];
    rows->start[y + z * rows->plane] = start;
    if (owns_row(grid, y, z)) {
        memcpy(rows->links + start - 1, rows->links - 1, sizeof(float) * (size_t)rows->slot_length);
    }
}

static void release_slot(SolidRows *rows, const Grid *grid, int y, int z) {
    if (!is_cut_into_slabs(grid)) {
        rows->free_slots[rows->capacity - rows->used] = solid_row_start(rows, y, z);
    }
    rows->used--;
    rows->start[y + z * rows->plane] = 0;
}

/* Calls `change` for each row whose wish is `wants_slot`, and is not yet met. */
static void meet_wishes(SolidRows *rows, const Grid *grid, const BoxList *boxes, bool wants_slot,
                        void change(SolidRows *rows, const Grid *grid, int y, int z)) {
    FOR_BOXES (box, boxes) {
        for (int z = box->low[2]; z < box->high[2]; z++) {
            for (int y = box->low[1]; y < box->high[1]; y++) {
                if (rows->wants_slot[grid_row(grid, y, z)] == wants_slot &&
                    row_owns_slot(rows, y, z) != wants_slot) {
                    change(rows, grid, y, z);
                }
            }
        }
    }
}

/* All slots are released before any is acquired, so a moving obstacle needs room for one pose. */
void solid_rows_assign(SolidRows *rows, const Grid *grid, const BoxList *boxes) {
    meet_wishes(rows, grid, boxes, false, release_slot);
    meet_wishes(rows, grid, boxes, true, acquire_slot);
}

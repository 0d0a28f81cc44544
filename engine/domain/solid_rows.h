/* The links, open fractions and velocities of a domain's solids, stored only near them.
 *
 * A row of nodes near a solid owns a slot in a pool. All other rows, ghosts included, share slot 0,
 * which holds the values of open air. A slot is a line of links, then a line of open fractions for
 * each axis, and then one of velocities for each.
 *
 * On slabs every rank has the whole table, and each row has a slot of its own to take, in a sparse
 * pool. A rank touches only those in and near its slab. */
#ifndef ENGINE_DOMAIN_SOLID_ROWS_H
#define ENGINE_DOMAIN_SOLID_ROWS_H

#include "engine/core/stage.h"

typedef struct SolidRows {
    /* Where to write what Solids reads. Add solid_row_start to get a row's node 0. */
    int32_t *links;
    float *open[3], *velocity[3];

    ptrdiff_t *start;      /* the entry of row (0, 0) in the table of all rows' starts */
    ptrdiff_t plane;       /* entries from one plane's rows to the next; 0 in 2D */
    ptrdiff_t slot_length; /* floats */
    int capacity, used;    /* slots that rows can own, and that they do */
    ptrdiff_t *free_slots; /* a stack of the starts of the other capacity - used */

    /* By grid_row, for whoever builds the solids: whether a row should own a slot, and whether it
     * has a cell within CUT_DISTANCE of a solid. */
    bool *wants_slot, *is_near;

    void *table_block; /* holds the table and the flags */
    FloatRange pool;   /* its block also holds the stack */
} SolidRows;

/* Whether solid_rows_reserve would have nothing to do. */
bool solid_rows_have_room(const SolidRows *rows, const Grid *grid, int64_t count);

/* Makes room for `count` rows to own a slot, or for all rows if there are fewer. It may move the
 * pool. A failure leaves all values as they were. */
flue_status solid_rows_reserve(SolidRows *rows, const Grid *grid, int64_t count, Memory *memory);
void solid_rows_free(SolidRows *rows, Memory *memory);

static inline ptrdiff_t solid_row_start(const SolidRows *rows, int y, int z) {
    return rows->start[y + z * rows->plane];
}

static inline bool row_owns_slot(const SolidRows *rows, int y, int z) {
    return solid_row_start(rows, y, z) != 0;
}

/* In these boxes, takes back the slots that rows do not want, and then gives one that is filled
 * with open air to each row that wants one. No stage that reads the solids may be waiting. To need
 * more than was reserved is a bug, and stops the program. */
void solid_rows_assign(SolidRows *rows, const Grid *grid, const BoxList *boxes);

#endif

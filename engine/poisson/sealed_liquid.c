/* The last cell of a sealed region is a dead end: none of its high faces is open. Most liquids have
 * none or a few, so a flood fill starts only from those. It heads upwards, and stops at the first
 * sign of a surface. */
#include "engine/poisson/sealed_liquid.h"

#include <string.h>

enum { UNSEEN, IN_THIS_SEARCH, SEEN_BEFORE };

typedef struct Search {
    const Grid *grid;
    const LiquidOperator *op;
    float *mark;

    /* Indices of cells. Those that are done fill it from the start, and those that are waiting
     * fill it from the end, as a stack. */
    uint32_t *cells;
    ptrdiff_t capacity, done, first_waiting;
} Search;

static inline void add_cell(Search *search, ptrdiff_t i) {
    search->mark[i] = IN_THIS_SEARCH;
    search->cells[--search->first_waiting] = (uint32_t)i;
}

/* Returns false if the cell beyond an open face is air. One that an earlier search saw is as good,
 * since that search stopped short of this cell only if it had found air. */
static inline bool cross_face(Search *search, ptrdiff_t i, int axis, bool up) {
    const ptrdiff_t beyond = up ? i + search->grid->stride[axis] : i - search->grid->stride[axis];
    if (!(search->op->coefficient[axis][up ? beyond : i] > 0)) {
        return true;
    }
    if (search->op->inverse_diagonal[beyond] == 0 || search->mark[beyond] == SEEN_BEFORE) {
        return false;
    }
    if (search->mark[beyond] == UNSEEN) {
        add_cell(search, beyond);
    }
    return true;
}

/* Returns whether the region is sealed, and if so leaves all of its cells as done. */
static bool flood(Search *search, ptrdiff_t start) {
    search->done = 0;
    search->first_waiting = search->capacity;
    add_cell(search, start);
    bool is_sealed = true;
    while (search->first_waiting < search->capacity) {
        const uint32_t i = search->cells[search->first_waiting++];
        search->cells[search->done++] = i;
        for (int turn = 0; turn < search->grid->dim && is_sealed; turn++) {
            const int axis = (turn + 2) % search->grid->dim; /* y comes last, and is taken first */
            is_sealed = cross_face(search, i, axis, false) && cross_face(search, i, axis, true);
        }
    }
    for (ptrdiff_t k = 0; k < search->done; k++) {
        search->mark[search->cells[k]] = SEEN_BEFORE;
    }
    return is_sealed;
}

static bool is_dead_end(const Search *search, ptrdiff_t i) {
    bool is_closed = search->op->inverse_diagonal[i] > 0;
    for (int axis = 0; axis < search->grid->dim && is_closed; axis++) {
        is_closed = !(search->op->coefficient[axis][i + search->grid->stride[axis]] > 0);
    }
    return is_closed;
}

/* A sealed region stays in the list, and the next search has the room that is left. */
static void search_from_row(Search *search, ptrdiff_t first) {
    for (ptrdiff_t i = first; i < first + search->grid->cells[0]; i++) {
        if (is_dead_end(search, i) && search->mark[i] == UNSEEN && flood(search, i)) {
            search->op->inverse_diagonal[i] = 0;
            search->cells += search->done;
            search->capacity -= search->done;
        }
    }
}

void pin_sealed_liquid(FreeSurfaceSolver *solver) {
    const LiquidLevel *finest = solver->level;
    const Grid *grid = finest->grid;
    solver->sealed_count = 0;
    if (!memchr(solver->has_dead_end, true, (size_t)grid->row_count)) {
        return;
    }
    Search search = {.grid = grid,
                     .op = &finest->op,
                     .mark = scratch_borrow(finest->state, "marks of a search"),
                     .cells = solver->sealed_cells,
                     .capacity = (ptrdiff_t)box_volume(grid_box(grid))};
    const FillArgs clearing = {.out = search.mark, .value = UNSEEN};
    RUN_KERNEL(solver->runtime, fill, clearing, .grid = grid, .box = finest->rows);
    chain_finish(&solver->runtime->chain);
    for (int z = 0; z < grid->cells[2]; z++) {
        for (int y = 0; y < grid->cells[1]; y++) {
            if (solver->has_dead_end[grid_row(grid, y, z)]) {
                search_from_row(&search, grid_index(grid, 0, y, z));
            }
        }
    }
    solver->sealed_count = search.cells - solver->sealed_cells;
    scratch_return(finest->state, search.mark);
}

static void subtract(float *values, const uint32_t *first, const uint32_t *end, float amount) {
    for (const uint32_t *cell = first; cell < end; cell++) {
        values[*cell] -= amount;
    }
}

void balance_sealed_liquid(const FreeSurfaceSolver *solver, float *b, float *guess) {
    if (solver->sealed_count > 0) {
        chain_finish(&solver->runtime->chain);
    }
    const uint32_t *end_of_list = solver->sealed_cells + solver->sealed_count;
    for (const uint32_t *first = solver->sealed_cells; first < end_of_list;) {
        const uint32_t *end = first;
        double sum = 0;
        do {
            sum += (double)b[*end++];
        } while (end < end_of_list && solver->level->op.inverse_diagonal[*end] > 0);
        subtract(b, first, end, (float)(sum / (double)(end - first)));
        if (guess) {
            subtract(guess, first, end, guess[*first]);
        }
        first = end;
    }
}

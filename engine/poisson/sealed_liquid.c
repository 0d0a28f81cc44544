/* The last cell of a sealed region is a dead end: none of its high faces is open. Most liquids have
 * none or a few, so a flood fill starts only from those. It heads upwards, and stops at the first
 * sign of a surface. It takes a run of cells along x at a time. */
#include "engine/poisson/sealed_liquid.h"

#include <string.h>

enum { UNSEEN };

typedef struct Search {
    const Grid *grid;
    const LiquidOperator *op;
    uint32_t number; /* of this search, from 1 */
    uint32_t *mark;  /* the number of the search that has seen each cell */
    bool has_found_air;

    /* Indices of cells. Those that are done fill it from the start, and the first cell of each run
     * that is waiting fills it from the end, as a stack. */
    uint32_t *cells;
    ptrdiff_t capacity, done, first_waiting;
} Search;

static inline bool is_air(const Search *search, ptrdiff_t i) {
    return search->op->inverse_diagonal[i] == 0;
}

/* The furthest cell that is joined to cell i along x, in a direction of 1 or -1. */
static ptrdiff_t end_of_run(Search *search, ptrdiff_t i, int direction) {
    const float *coefficient_ahead = search->op->coefficient[0] + (direction > 0);
    while (coefficient_ahead[i] > 0 && !is_air(search, i + direction)) {
        i += direction;
    }
    search->has_found_air |= coefficient_ahead[i] > 0;
    return i;
}

static void add_run(Search *search, ptrdiff_t through) {
    const ptrdiff_t first = end_of_run(search, through, -1);
    const ptrdiff_t last = end_of_run(search, through, 1);
    const uint32_t number = search->number;
    for (ptrdiff_t i = first; i <= last; i++) {
        search->mark[i] = number;
    }
    search->cells[--search->first_waiting] = (uint32_t)first;
}

/* A cell that an earlier search saw is as good as air, since that search stopped short of this run
 * only if it had found air. */
static void cross_faces(Search *search, ptrdiff_t first, ptrdiff_t last, int axis, bool up) {
    const ptrdiff_t step = up ? search->grid->stride[axis] : -search->grid->stride[axis];
    const float *coefficient = search->op->coefficient[axis] + (up ? step : 0);
    for (ptrdiff_t i = first; i <= last; i++) {
        if (!(coefficient[i] > 0)) {
            continue;
        }
        if (!is_air(search, i + step) && search->mark[i + step] == UNSEEN) {
            add_run(search, i + step);
        } else if (is_air(search, i + step) || search->mark[i + step] != search->number) {
            search->has_found_air = true;
            return;
        }
    }
}

/* Returns whether the region is sealed, and if so leaves all of its cells as done. */
static bool flood(Search *search, ptrdiff_t start) {
    search->number++;
    search->has_found_air = false;
    search->done = 0;
    search->first_waiting = search->capacity;
    add_run(search, start);
    while (search->first_waiting < search->capacity && !search->has_found_air) {
        const ptrdiff_t first = (ptrdiff_t)search->cells[search->first_waiting++];
        const ptrdiff_t last = end_of_run(search, first, 1);
        for (ptrdiff_t i = first; i <= last; i++) {
            search->cells[search->done++] = (uint32_t)i;
        }
        for (int axis = search->grid->dim - 1; axis > 0; axis--) { /* y is last on, and first off */
            cross_faces(search, first, last, axis, false);
            cross_faces(search, first, last, axis, true);
        }
    }
    return !search->has_found_air;
}

static bool is_dead_end(const Search *search, ptrdiff_t i) {
    bool is_closed = !is_air(search, i);
    for (int axis = 0; axis < search->grid->dim && is_closed; axis++) {
        is_closed = !(search->op->coefficient[axis][i + search->grid->stride[axis]] > 0);
    }
    return is_closed;
}

/* A sealed region stays in the list, and the next search has the room that is left. */
static void search_from_row(Search *search, ptrdiff_t first) {
    for (ptrdiff_t i = first; i < first + search->grid->cells[0]; i++) {
        if (is_dead_end(search, i) && search->mark[i] == UNSEEN && flood(search, i)) {
            search->op->inverse_diagonal[search->cells[0]] = 0;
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
    float *marks = scratch_borrow(finest->state, "marks of a search");
    Search search = {.grid = grid,
                     .op = &finest->op,
                     .mark = (uint32_t *)marks,
                     .cells = solver->sealed_cells,
                     .capacity = (ptrdiff_t)box_volume(grid_box(grid))};
    const FillArgs clearing = {.out = marks, .value = UNSEEN};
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
    scratch_return(finest->state, marks);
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

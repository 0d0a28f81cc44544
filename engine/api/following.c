/* flue_refit: it chooses the window, checks that there is memory for it, and moves to it. */
#include "engine/api/following.h"

#include "engine/core/system.h"
#include "engine/core/topology.h"
#include "engine/fluid/wind.h"
#include "engine/fluid/window_choice.h"
#include "engine/fluid/window_move.h"
#include "engine/trails/trails.h"

#include <stdio.h>
#include <string.h>

/* Unless the host sets a limit, a window takes at most this much of the memory that the rest of the
 * process leaves. What remains is for the checkpoint that saves the run when it can grow no more.
 */
#define WINDOW_SHARE_OF_MEMORY (2.0 / 3)

/* What the arrays take on a window. */
typedef struct ArrayBytes {
    uint64_t fields, scratch; /* of the gas */
    uint64_t detail;
} ArrayBytes;

static int field_count(const Domain *domain) {
    return __builtin_popcountll(present_fields(domain));
}

static ArrayBytes array_bytes(const flue_sim *sim, Box window) {
    const Domain *domain = &sim->gas.domain;
    const Grid grid = grid_make(domain->grid.dim, window, domain->grid.periodic);
    return (ArrayBytes){
        .fields = state_bytes_of_pieces(&grid, field_count(domain)),
        .scratch = state_bytes_of_pieces(&grid, gas_scratch_count(&sim->gas, &sim->settings)),
        .detail = detail_bytes(sim->detail, window)};
}

/* Moves the gas and its detail, but only if there will be room for the scratch arrays too. It may
 * leave the gas without those, whether or not it fails. */
static flue_status move_arrays(flue_sim *sim, Box window) {
    Memory *memory = &sim->runtime.memory;
    const flue_settings settings = settings_in_window(&sim->gas.domain.lattice, &sim->settings);
    const ArrayBytes before = array_bytes(sim, grid_window(&sim->gas.domain.grid));
    const ArrayBytes after = array_bytes(sim, window);
    if (after.fields + after.scratch + after.detail > memory->limit) {
        return FLUE_ERROR_LIMIT;
    }
    Gas *old = NULL;
    state_release_scratch(&sim->gas.domain.state, memory);
    TRY(memory_get(memory, sizeof *old, &old));
    flue_status status = gas_start_move(&sim->gas, old, window, &sim->objects, &settings);
    const uint64_t bytes_at_end =
        memory->used - before.fields - before.detail + after.scratch + after.detail;
    if (status == FLUE_OK) {
        status = bytes_at_end > memory->limit ? FLUE_ERROR_LIMIT : detail_move(sim->detail, window);
    }
    if (status == FLUE_OK) {
        gas_finish_move(old, &sim->objects);
    } else {
        gas_cancel_move(&sim->gas, old);
    }
    memory_release(memory, old);
    return status;
}

/* About the most that the simulation holds during a move to this window, or after it. */
static double bytes_for_move(const flue_sim *sim, Box window) {
    const ArrayBytes before = array_bytes(sim, grid_window(&sim->gas.domain.grid));
    const ArrayBytes after = array_bytes(sim, window);
    /* The solver's coarse levels and the solids' rows take about as much as one more field. */
    const uint64_t added =
        after.fields + after.fields / (uint64_t)field_count(&sim->gas.domain) + after.detail;
    const double with_both = (double)(sim->runtime.memory.used + added) - (double)before.scratch;
    return MAX(with_both - (double)detail_bytes_spared(sim->detail, window),
               with_both + (double)after.scratch - (double)(before.fields + before.detail));
}

static flue_status report_no_room(flue_sim *sim, flue_status status, Box window, double needed,
                                  double allowed) {
    char cells[64] = "";
    for (int axis = 0; axis < sim_dim(sim); axis++) {
        const size_t used = strlen(cells);
        snprintf(cells + used, sizeof cells - used, "%s%d", axis ? " x " : "",
                 window.high[axis] - window.low[axis]);
    }
    if (status == FLUE_ERROR_MEMORY) {
        return report(&sim->error, status,
                      "out of memory: the smoke needs a window of %s cells, and about %.3g GB",
                      cells, needed * 1e-9);
    }
    char estimate[32] = ""; /* one that would seem to fit is left out */
    if (needed > allowed) {
        snprintf(estimate, sizeof estimate, " and about %.3g GB", needed * 1e-9);
    }
    return report(&sim->error, status,
                  "too large for memory: the smoke needs a window of %s cells%s, but only %.3g GB "
                  "is allowed",
                  cells, estimate, allowed * 1e-9);
}

static flue_status restock_scratch(flue_sim *sim) {
    const flue_status status = sim_reserve(sim, 0);
    sim->lacks_scratch = status != FLUE_OK;
    return status;
}

flue_status move_window(flue_sim *sim, Box window, uint64_t allowed) {
    TRY(detail_check_window(sim->detail, window));
    Memory *memory = &sim->runtime.memory;
    const uint64_t limit = memory->limit;
    const double needed = bytes_for_move(sim, window);
    allowed = MIN(allowed, limit);
    memory->limit = allowed;
    const flue_status moved = move_arrays(sim, window);
    memory->limit = limit;
    const flue_status restocked = restock_scratch(sim);
    const flue_status status = moved != FLUE_OK ? moved : restocked;
    return status == FLUE_OK ? FLUE_OK
                             : report_no_room(sim, status, window, needed, (double)allowed);
}

static uint64_t bytes_allowed(const flue_sim *sim) {
    if (sim->host.max_bytes > 0) {
        return sim->host.max_bytes;
    }
    const uint64_t available = system_memory_for(sim->runtime.memory.used);
    return (uint64_t)(WINDOW_SHARE_OF_MEMORY * (double)available);
}

static flue_status fit_window(flue_sim *sim, Box touched, double dt) {
    const flue_settings settings = settings_in_window(&sim->gas.domain.lattice, &sim->settings);
    const Box present = grid_window(&sim->gas.domain.grid);
    touched = box_union(touched, reach_of_trails(&sim->bodies, sim->gas.time, (float)dt));
    const Box window = choose_window(&sim->gas, &sim->objects, &settings, touched, dt);
    if (memcmp(&window, &present, sizeof window) != 0) {
        return move_window(sim, window, bytes_allowed(sim));
    }
    return sim->lacks_scratch ? restock_scratch(sim) : FLUE_OK;
}

flue_status hold_in_window(flue_sim *sim, Box cells) {
    const Domain *domain = &sim->gas.domain;
    cells = box_intersection(cells, lattice_box(&domain->lattice));
    if (!sim_follows(sim) || box_is_empty(cells)) {
        return FLUE_OK;
    }
    const Box touched = box_union(sim->touched, cells);
    TRY(box_contains(grid_window(&domain->grid), cells) ? FLUE_OK : fit_window(sim, touched, 0));
    sim->touched = touched;
    return FLUE_OK;
}

flue_status flue_refit(flue_sim *sim, double dt) {
    REQUIRE_SIM(sim);
    TRY(check_frame_length(sim, dt));
    return sim_follows(sim) ? fit_window(sim, sim->touched, dt) : FLUE_OK;
}

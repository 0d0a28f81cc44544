/* flue_refit. */
#include "engine/api/following.h"

#include "engine/fluid/wind.h"
#include "engine/fluid/window_choice.h"
#include "engine/fluid/window_move.h"

#include <stdio.h>
#include <string.h>

/* Fails if the gas that has just been made will not fit once the old one, which had `old_bytes`,
 * is gone and it has its scratch arrays. */
static flue_status check_room_for_scratch(flue_sim *sim, int scratch_count, uint64_t old_bytes) {
    const Memory *memory = &sim->runtime.memory;
    const uint64_t scratch_bytes = state_bytes_of_pieces(&sim->gas.domain.grid, scratch_count);
    return memory->used - old_bytes + scratch_bytes <= memory->limit ? FLUE_OK : FLUE_ERROR_LIMIT;
}

static flue_status replace_gas(flue_sim *sim, Box window) {
    Memory *memory = &sim->runtime.memory;
    const flue_settings settings = settings_in_window(&sim->gas.domain.lattice, &sim->settings);
    const int scratch_count = gas_scratch_count(&sim->gas, &settings);
    Gas *old = NULL;
    state_release_scratch(&sim->gas.domain.state, memory);
    TRY(memory_get(memory, sizeof *old, &old));
    flue_status status = gas_start_move(&sim->gas, old, window, &sim->objects, &settings);
    if (status == FLUE_OK) {
        status = check_room_for_scratch(
            sim, scratch_count,
            sizeof *old + state_bytes_of_pieces(&old->domain.grid, old->domain.state.slot_count));
    }
    if (status == FLUE_OK) {
        gas_finish_move(old, &sim->objects);
    } else {
        gas_cancel_move(&sim->gas, old);
    }
    memory_release(memory, old);
    return status;
}

/* Nearly all of a simulation's memory is in arrays of the window's shape. */
static flue_status report_no_room(flue_sim *sim, flue_status status, Box window, double bytes) {
    char cells[64] = "";
    for (int axis = 0; axis < sim_dim(sim); axis++) {
        const size_t used = strlen(cells);
        snprintf(cells + used, sizeof cells - used, "%s%d", axis ? " by " : "",
                 window.high[axis] - window.low[axis]);
    }
    if (status == FLUE_ERROR_MEMORY) {
        return report(&sim->error, status,
                      "out of memory: the smoke needs a window of %s cells, and about %.3g GB",
                      cells, bytes * 1e-9);
    }
    const double limit = (double)sim->runtime.memory.limit;
    return report(&sim->error, status,
                  "too large for memory: the smoke needs a window of %s cells, and about %.3g GB; "
                  "%.3g GB is allowed",
                  cells, MAX(bytes, limit) * 1e-9, limit * 1e-9);
}

static flue_status restock_scratch(flue_sim *sim) {
    const flue_status status = sim_reserve(sim, 0);
    sim->lacks_scratch = status != FLUE_OK;
    return status;
}

flue_status move_window(flue_sim *sim, Box window) {
    const Grid *grid = &sim->gas.domain.grid;
    const double growth =
        (double)grid_make(grid->dim, window, grid->periodic).length / (double)grid->length;
    const double bytes = (double)sim->runtime.memory.used * growth;
    const flue_status moved = replace_gas(sim, window);
    const flue_status restocked = restock_scratch(sim);
    const flue_status status = moved != FLUE_OK ? moved : restocked;
    return status == FLUE_OK ? FLUE_OK : report_no_room(sim, status, window, bytes);
}

static flue_status fit_window(flue_sim *sim, Box touched, double dt) {
    const flue_settings settings = settings_in_window(&sim->gas.domain.lattice, &sim->settings);
    const Box present = grid_window(&sim->gas.domain.grid);
    const Box window = choose_window(&sim->gas, &sim->objects, &settings, touched, dt);
    if (memcmp(&window, &present, sizeof window) != 0) {
        return move_window(sim, window);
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

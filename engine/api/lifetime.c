/* Creating, configuring and destroying a simulation. */
#include "engine/api/on_ranks.h"
#include "engine/api/sim.h"
#include "engine/api/water.h"
#include "engine/core/system.h"
#include "engine/fluid/hot_gas.h"
#include "engine/fluid/wind.h"
#include "engine/fluid/window_choice.h"

#include <string.h>

enum { MOST_CELLS = 1 << 30, MOST_ROWS = 1 << 30 };

/* Traces use 32-bit offsets, so an array must have fewer entries than this, with its padding. That
 * is at most 48 entries a row, three more rows and planes, and a few pages. */
#define MOST_PADDED_CELLS (INT32_MAX - 4096)

static const Kernels *kernels_of(int32_t isa, int dim) {
    return kernels_for((KernelIsa)(isa - FLUE_ISA_BASELINE), dim);
}

static int dimensions_of(const flue_grid *grid) {
    return grid->cells[2] > 0 ? 3 : 2;
}

const char *flue_version(void) {
    return FLUE_VERSION;
}

flue_status flue_get_machine(flue_machine *machine) {
    flue_machine found = {.memory = system_memory()};
    topology_count(&found);
    for (int isa = FLUE_ISA_BASELINE; isa <= FLUE_ISA_NEON; isa++) {
        found.isas |= kernels_of(isa, 2) ? 1u << isa : 0;
    }
    return copy_out(FLUE_STRUCT_MACHINE, &found, machine, NULL);
}

static flue_status choose_kernels(flue_sim *sim, int dim) {
    if (sim->host.isa == FLUE_ISA_BEST) {
        sim->host.isa = FLUE_ISA_NEON;
        while (!kernels_of(sim->host.isa, dim)) {
            sim->host.isa--;
        }
    }
    sim->runtime.kernels = kernels_of(sim->host.isa, dim);
    if (!sim->runtime.kernels) {
        return report(&sim->error, FLUE_ERROR_UNSUPPORTED,
                      "isa: this processor lacks that instruction set");
    }
    return FLUE_OK;
}

static double padded_cells(const flue_grid *grid) {
    const double planes = dimensions_of(grid) == 3 ? grid->cells[2] + 3 : 1;
    return (grid->cells[0] + 48.0) * (grid->cells[1] + 3) * planes;
}

static flue_status check_slabs(const flue_grid *grid, int ranks, flue_error *error) {
    const bool is_3d = dimensions_of(grid) == 3;
    const int slices = grid->cells[is_3d ? 2 : 1];
    if (grid->follow) {
        return report(error, FLUE_ERROR_UNSUPPORTED,
                      "follow: a grid that follows the smoke cannot be cut among ranks");
    }
    if (ranks > slices) {
        return report(error, FLUE_ERROR_LIMIT,
                      "too many ranks: the grid is cut along %s, where it has %d cells, so it can "
                      "use at most %d ranks, not %d",
                      is_3d ? "z" : "y", slices, slices, ranks);
    }
    const int thickest = (slices + ranks - 1) / ranks;
    const double cells = box_volume(lattice_box(grid)) / slices * thickest;
    if (cells > (double)MOST_CELLS) {
        return report(error, FLUE_ERROR_LIMIT,
                      "cells: a slab of %.3g is too large; the limit is 2^30 for each rank", cells);
    }
    if ((double)grid->cells[1] * grid->cells[2] > (double)MOST_ROWS) {
        return report(error, FLUE_ERROR_LIMIT,
                      "cells: those along y times those along z must be at most 2^30");
    }
    return FLUE_OK;
}

static flue_status check_grid_size(const flue_grid *grid, const Ranks *ranks, flue_error *error) {
    if (ranks) {
        return check_slabs(grid, ranks->count, error);
    }
    const double cells = box_volume(lattice_box(grid));
    if (cells > (double)MOST_CELLS || padded_cells(grid) > MOST_PADDED_CELLS) {
        return report(error, FLUE_ERROR_LIMIT,
                      "cells: a grid of %.3g is too large; the limit is 2^30, or 2^31 with padding",
                      cells);
    }
    return FLUE_OK;
}

static flue_status check_settings(flue_sim *sim, const flue_grid *grid, const flue_settings *given,
                                  flue_settings *checked) {
    flue_error *error = &sim->error;
    TRY(copy_in(FLUE_STRUCT_SETTINGS, given, checked, error));
    if (sim->runtime.ranks && settings_in_effect(checked).advection != FLUE_ADVECTION_SPLIT &&
        padded_cells(grid) > MOST_PADDED_CELLS) {
        return report(error, FLUE_ERROR_LIMIT,
                      "advection: only split works on more than 2^31 cells, with padding");
    }
    for (int side = 0; side < 2 * dimensions_of(grid) && checked->conserve_density; side++) {
        const int kind = grid->boundary[side];
        if (kind == FLUE_BOUNDARY_OPEN || kind == FLUE_BOUNDARY_INFLOW) {
            return REFUSE(error, "conserve_density needs a box with no open side and no inflow");
        }
    }
    return FLUE_OK;
}

static flue_status create_parts(flue_sim *sim, const flue_grid *grid,
                                const flue_settings *settings) {
    const Domain *domain = &sim->gas.domain;
    flue_settings_init(&sim->given_settings);
    TRY(settings ? check_settings(sim, grid, settings, &sim->given_settings) : FLUE_OK);
    sim->settings = settings_in_effect(&sim->given_settings);
    TRY(boundary_check(grid, &sim->error));
    TRY(check_grid_size(grid, sim->runtime.ranks, &sim->error));
    TRY(choose_kernels(sim, dimensions_of(grid)));
    const flue_settings in_window = settings_in_window(grid, &sim->settings);
    TRY(gas_create(&sim->gas, &sim->runtime, grid, first_window(grid), &in_window));
    update_outside_velocity(&sim->gas.domain, &sim->settings, 0);
    sim->objects.dim = domain->grid.dim;
    sim->objects.cell_size = domain->cell_size;
    bodies_init(&sim->bodies, &sim->gas.domain, &sim->objects, &sim->settings);
    sim->liquids =
        (Liquids){.domain = &sim->gas.domain, .objects = &sim->objects, .settings = &sim->settings};
    return detail_create(&sim->detail, &sim->gas.domain, &sim->objects, &sim->settings);
}

/* The fine fields come first, so that no failure leaves a coarse field without its fine version. */
static flue_status reserve_gas(flue_sim *sim, FieldSet fields, const flue_settings *settings) {
    TRY(detail_reserve(sim->detail, gas_fields_with(&sim->gas, fields, settings)));
    return gas_reserve(&sim->gas, fields, settings, &sim->objects);
}

flue_status sim_reserve(flue_sim *sim, FieldSet fields) {
    TRY(reserve_gas(sim, fields, &sim->settings));
    return reserve_liquids(sim, 0);
}

flue_status flue_create(const flue_grid *grid, const flue_settings *settings, const flue_host *host,
                        flue_sim **sim, flue_error *error) {
    return create_on_ranks(grid, settings, host, NULL, sim, error);
}

flue_status create_on_ranks(const flue_grid *grid, const flue_settings *settings,
                            const flue_host *host, const Ranks *ranks, flue_sim **sim,
                            flue_error *error) {
    if (!sim) {
        return REFUSE(error, "sim is NULL");
    }
    *sim = NULL;
    flue_grid own_grid;
    flue_host own_host;
    flue_host_init(&own_host);
    TRY(copy_in(FLUE_STRUCT_GRID, grid, &own_grid, error));
    TRY(host ? copy_in(FLUE_STRUCT_HOST, host, &own_host, error) : FLUE_OK);
    if (!own_host.allocate != !own_host.release) {
        return REFUSE(error, "allocate and release must be given together");
    }

    /* The simulation holds its own account of memory, so it comes from one that is passed on. */
    Memory memory = {.host = &own_host, .error = error, .limit = UINT64_MAX};
    flue_sim *made = NULL;
    TRY(memory_get_zeroed(&memory, sizeof *made, &made));
    made->host = own_host;
    runtime_init(&made->runtime, &made->host, &made->error);
    made->runtime.ranks = ranks && ranks->count > 1 ? ranks : NULL;
    made->runtime.memory.used = memory.used;

    const flue_status status = create_parts(made, &own_grid, settings);
    if (status != FLUE_OK) {
        report(error, status, "%s", made->error.message);
        flue_destroy(made);
        return status;
    }
    *sim = made;
    return FLUE_OK;
}

void flue_destroy(flue_sim *sim) {
    if (!sim) {
        return;
    }
    detail_free(sim->detail);
    free_liquids(sim);
    bodies_free(&sim->bodies);
    memory_release(&sim->runtime.memory, sim->waves);
    objects_free(&sim->objects, &sim->runtime.memory);
    gas_free(&sim->gas);
    runtime_free(&sim->runtime);
    const flue_host host = sim->host;
    memory_release(&(Memory){.host = &host}, sim);
}

const char *flue_message(const flue_sim *sim) {
    return sim ? sim->error.message : "the simulation is NULL";
}

flue_status flue_set_threads(flue_sim *sim, int32_t threads) {
    REQUIRE_SIM(sim);
    if (threads < 0 || threads > MAX_THREADS) {
        return REFUSE(&sim->error, "threads must be from 0 to %d, not %d", MAX_THREADS, threads);
    }
    const int before = sim->runtime.team.size;
    team_resize(&sim->runtime.team, threads);
    const flue_status status = detail_reserve(sim->detail, 0);
    if (status != FLUE_OK) {
        team_resize(&sim->runtime.team, before);
    }
    return status;
}

static bool gas_differs(const flue_settings *a, const flue_settings *b) {
    return is_physical(a) != is_physical(b) ||
           (is_physical(a) && (a->fuel != b->fuel || a->density_ratio != b->density_ratio));
}

static void survey_all_gas(void *context) {
    const flue_sim *sim = context;
    survey_gas(&sim->gas.domain, &sim->settings, grid_box(&sim->gas.domain.grid));
}

flue_status flue_set_settings(flue_sim *sim, const flue_settings *settings) {
    REQUIRE_SIM(sim);
    flue_settings given;
    TRY(check_settings(sim, &sim->gas.domain.lattice, settings, &given));
    const flue_settings checked = settings_in_effect(&given);
    TRY(reserve_liquids_for_settings(sim, &checked));
    TRY(reserve_gas(sim, 0, &checked)); /* last, since a new field changes the step */
    for (int b = 0; b < sim->bodies.count && checked.integrator != sim->settings.integrator; b++) {
        body_touch_arrays(&sim->bodies.list[b], sim_dim(sim), checked.integrator);
    }
    const bool changes_gas = gas_differs(&sim->settings, &checked);
    /* The other model's pressure held up another weight. */
    sim->gas.pressure_is_impulse |= is_physical(&sim->settings) != is_physical(&checked);
    sim->given_settings = given;
    sim->settings = checked;
    if (changes_gas) {
        runtime_run(&sim->runtime, sim_cell_count(sim), survey_all_gas, sim);
    }
    if (sim->waves) { /* they have no air for a wind to move */
        return FLUE_OK;
    }
    const flue_settings in_window = settings_in_window(&sim->gas.domain.lattice, &checked);
    domain_set_wind(&sim->gas.domain, in_window.wind);
    update_outside_velocity(&sim->gas.domain, &checked, sim->gas.time);
    if (sim->gas.steps == 0) {
        sim->gas.needs_projection |= start_wind(&sim->gas.domain, &in_window);
    }
    return FLUE_OK;
}

flue_status flue_get_grid(flue_sim *sim, flue_grid *grid) {
    REQUIRE_SIM(sim);
    return copy_out(FLUE_STRUCT_GRID, &sim->gas.domain.lattice, grid, &sim->error);
}

flue_status flue_get_settings(flue_sim *sim, flue_settings *settings) {
    REQUIRE_SIM(sim);
    return copy_out(FLUE_STRUCT_SETTINGS, &sim->given_settings, settings, &sim->error);
}

flue_status flue_get_info(flue_sim *sim, flue_info *info) {
    REQUIRE_SIM(sim);
    const Domain *domain = &sim->gas.domain;
    flue_info found = {.dimensions = domain->grid.dim,
                       .threads = sim->runtime.team.size,
                       .isa = sim->host.isa,
                       .cell_size = domain->cell_size,
                       .time = sim->gas.time,
                       .steps = sim->gas.steps,
                       .bytes = sim->runtime.memory.used};
    memcpy(found.cells, domain->grid.cells, sizeof found.cells);
    for (int axis = 0; axis < 3; axis++) {
        found.first[axis] = domain->grid.offset[axis];
        found.box[axis] = MAX(domain->lattice.cells[axis], 1);
    }
    return copy_out(FLUE_STRUCT_INFO, &found, info, &sim->error);
}

/* Creating, configuring and destroying a simulation. */
#include "engine/api/api.h"
#include "engine/bodies/bodies.h"

#include <string.h>

enum { MOST_CELLS = 1 << 30 };

static const Kernels *kernels_of(int32_t isa, int dim) {
    return kernels_for((KernelIsa)(isa - FLUE_ISA_BASELINE), dim);
}

const char *flue_version(void) {
    return FLUE_VERSION;
}

flue_status flue_get_machine(flue_machine *machine) {
    flue_machine found = {.memory = topology_memory()};
    topology_count(&found);
    for (int isa = FLUE_ISA_BASELINE; isa <= FLUE_ISA_NEON; isa++) {
        found.isas |= kernels_of(isa, 2) ? 1u << isa : 0;
    }
    return deliver(FLUE_STRUCT_MACHINE, &found, machine, NULL);
}

static flue_status choose_kernels(flue_sim *sim) {
    if (sim->host.isa == FLUE_ISA_BEST) {
        for (sim->host.isa = FLUE_ISA_NEON; !kernels_of(sim->host.isa, 2);) {
            sim->host.isa--;
        }
    }
    sim->runtime.kernels = kernels_of(sim->host.isa, sim->grid.dim);
    return sim->runtime.kernels ? FLUE_OK
                                : report(&sim->error, FLUE_ERROR_UNSUPPORTED,
                                         "isa: this processor lacks that instruction set");
}

static flue_status lay_out_grid(flue_sim *sim) {
    const flue_grid *domain = &sim->domain;
    const int dim = domain->cells[2] > 0 ? 3 : 2;
    const double cells = (double)domain->cells[0] * domain->cells[1] * MAX(domain->cells[2], 1);
    const double padded =
        (domain->cells[0] + 48.0) * (domain->cells[1] + 3) * (dim == 3 ? domain->cells[2] + 3 : 1);
    if (cells > MOST_CELLS || padded > INT32_MAX - 4096) { /* traces use 32-bit offsets */
        return report(&sim->error, FLUE_ERROR_LIMIT,
                      "cells: a grid of %.3g is too large; the limit is 2^30, or 2^31 with padding",
                      cells);
    }
    bool periodic[3];
    for (int side = 0; side < 6; side += 2) {
        periodic[side / 2] = domain->boundary[side] == FLUE_BOUNDARY_PERIODIC;
    }
    sim->grid = grid_make(dim, domain->cells, periodic);
    sim->cell_size = domain->height / (float)domain->cells[1];
    sim->boundary = boundary_make(domain, &sim->grid, sim->settings.wind);
    return FLUE_OK;
}

static flue_status check_settings(flue_sim *sim, const flue_settings *given,
                                  flue_settings *checked) {
    TRY(adopt(FLUE_STRUCT_SETTINGS, given, checked, &sim->error));
    for (int side = 0; side < (sim->domain.cells[2] > 0 ? 6 : 4) && checked->conserve_density;
         side++) {
        const int kind = sim->domain.boundary[side];
        if (kind == FLUE_BOUNDARY_OPEN || kind == FLUE_BOUNDARY_INFLOW) {
            return REFUSE(&sim->error,
                          "conserve_density needs a box with no open side and no inflow");
        }
    }
    return FLUE_OK;
}

static flue_status build(flue_sim *sim, const flue_settings *settings) {
    flue_settings_init(&sim->settings);
    TRY(settings ? check_settings(sim, settings, &sim->settings) : FLUE_OK);
    TRY(boundary_check(&sim->domain, &sim->error));
    TRY(lay_out_grid(sim));
    TRY(choose_kernels(sim));
    Roles roles = 0;
    for (int side = 0; side < 2 * sim->grid.dim; side++) {
        roles |= sim->domain.side_heated[side] ? ROLE(TEMPERATURE) : 0;
    }
    TRY(sim_reserve(sim, roles, &sim->settings));
    for (int k = 0; k < NUM_ROW_ARRAYS; k++) {
        TRY(memory_get_zeroed(&sim->runtime.memory, sizeof(float) * (size_t)sim->grid.row_count,
                              &sim->rows[k]));
    }
    sim->progress.unsettled = sim->boundary.has_inflow;
    TRY(memory_get_zeroed(&sim->runtime.memory, sizeof *sim->bodies, &sim->bodies));
    TRY(regions_reserve(sim, false));
    PoissonSides sides = {0};
    for (int side = 0; side < 2 * sim->grid.dim; side++) {
        sides.is_zero[side / 2][side % 2] = sim->domain.boundary[side] == FLUE_BOUNDARY_OPEN;
    }
    return poisson_operator_create(&sim->poisson, &sim->runtime, &sim->grid, &sim->state, &sides);
}

flue_status flue_create(const flue_grid *grid, const flue_settings *settings, const flue_host *host,
                        flue_sim **sim, flue_error *error) {
    if (!sim) {
        return REFUSE(error, "sim is NULL");
    }
    *sim = NULL;
    flue_grid domain;
    flue_host own_host;
    flue_host_init(&own_host);
    TRY(adopt(FLUE_STRUCT_GRID, grid, &domain, error));
    TRY(host ? adopt(FLUE_STRUCT_HOST, host, &own_host, error) : FLUE_OK);
    if (!own_host.allocate != !own_host.release) {
        return REFUSE(error, "allocate and release must be given together");
    }
    Memory memory = {&own_host, error, 0, topology_memory()};
    flue_sim *made = NULL;
    TRY(memory_get_zeroed(&memory, sizeof *made, &made));
    made->domain = domain;
    made->host = own_host;
    runtime_init(&made->runtime, &made->host, &made->error);
    made->runtime.memory.used = memory.used;
    const flue_status status = build(made, settings);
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
    FOR_OBJECTS (object, sim) {
        object_free(sim, object);
    }
    memory_release(&sim->runtime.memory, sim->objects.list);
    for (int k = 0; k < NUM_ROW_ARRAYS; k++) {
        memory_release(&sim->runtime.memory, sim->rows[k]);
    }
    memory_release(&sim->runtime.memory, sim->state.block);
    bodies_free(sim);
    regions_free(sim);
    poisson_operator_free(&sim->poisson);
    memory_release(&sim->runtime.memory, sim->row_distance);
    runtime_free(&sim->runtime);
    const flue_host host = sim->host;
    memory_release(&(Memory){.host = &host}, sim);
}

const char *flue_message(const flue_sim *sim) {
    return sim ? sim->error.message : "the simulation is NULL";
}

flue_status flue_set_threads(flue_sim *sim, int32_t threads) {
    NEED_SIM(sim);
    if (threads < 0 || threads > MAX_THREADS) {
        return REFUSE(&sim->error, "threads must be from 0 to %d, not %d", MAX_THREADS, threads);
    }
    team_resize(&sim->runtime.team, threads);
    return FLUE_OK;
}

flue_status flue_set_settings(flue_sim *sim, const flue_settings *settings) {
    NEED_SIM(sim);
    flue_settings checked;
    TRY(check_settings(sim, settings, &checked));
    TRY(sim_reserve(sim, 0, &checked));
    sim->settings = checked;
    sim->boundary = boundary_make(&sim->domain, &sim->grid, checked.wind);
    return FLUE_OK;
}

flue_status flue_get_grid(flue_sim *sim, flue_grid *grid) {
    NEED_SIM(sim);
    return deliver(FLUE_STRUCT_GRID, &sim->domain, grid, &sim->error);
}

flue_status flue_get_settings(flue_sim *sim, flue_settings *settings) {
    NEED_SIM(sim);
    return deliver(FLUE_STRUCT_SETTINGS, &sim->settings, settings, &sim->error);
}

flue_status flue_get_info(flue_sim *sim, flue_info *info) {
    NEED_SIM(sim);
    flue_info found = {.dimensions = sim->grid.dim,
                       .threads = sim->runtime.team.size,
                       .isa = sim->host.isa,
                       .cell_size = sim->cell_size,
                       .time = sim->progress.time,
                       .steps = sim->progress.steps,
                       .bytes = sim->runtime.memory.used};
    memcpy(found.cells, sim->grid.cells, sizeof found.cells);
    return deliver(FLUE_STRUCT_INFO, &found, info, &sim->error);
}

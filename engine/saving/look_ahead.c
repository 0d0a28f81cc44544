/* flue_look_ahead: copies a simulation, and takes the copy part of the way through a step.
 *
 * On ranks, FLUE_ERROR_LIMIT means that all have failed together, and may go on. */
#include "engine/api/deforming.h"
#include "engine/saving/copy.h"

/* The copy has the simulation's threads and kernels, and what is left of its memory. */
static flue_host host_for_copy(const flue_sim *sim) {
    const Memory *memory = &sim->runtime.memory;
    flue_host host = sim->host;
    host.threads = sim->runtime.team.size;
    host.max_bytes = memory->used < memory->limit ? memory->limit - memory->used : 1;
    return host;
}

static flue_status copy_sim(flue_sim *sim, flue_sim **copy) {
    Memory *memory = &sim->runtime.memory;
    void *data = NULL;
    size_t size = 0;
    flue_status status = save_for_copy(sim, &data, &size);
    if (status == FLUE_OK) {
        const flue_host host = host_for_copy(sim);
        status = load_copy(data, size, &host, sim->runtime.ranks, copy, &sim->error);
    }
    memory_release(memory, data);
    return status;
}

/* A rank that runs out of memory halfway leaves the others waiting for it, and then nothing can be
 * saved. So ranks first agree that each has room for the copy and for its bytes. */
static bool fits_on_all_ranks(flue_sim *sim) {
    const Memory *memory = &sim->runtime.memory;
    const Ranks *ranks = sim->runtime.ranks;
    return !ranks || !ranks_any(ranks, 2 * memory->used + size_for_copy(sim) > memory->limit);
}

/* Destroys the copy, which may be NULL. Its own message would know only of its share of memory. */
static flue_status explain_failure(flue_sim *sim, flue_sim *copy, flue_status status) {
    const Memory *memory = &sim->runtime.memory;
    if (status == FLUE_ERROR_LIMIT) {
        report(&sim->error, status,
               "too large for memory: a copy does not fit beside the simulation's %.3g GB, and "
               "this process may use %.3g GB",
               (double)memory->used * 1e-9, (double)memory->limit * 1e-9);
    } else if (copy) {
        sim->error = copy->error;
    }
    flue_destroy(copy);
    return status;
}

flue_status flue_look_ahead(flue_sim *sim, double dt, double seconds, flue_sim **ahead) {
    REQUIRE_SIM(sim);
    REQUIRE(sim, ahead);
    *ahead = NULL;
    TRY(check_frame_length(sim, dt));
    if (!(seconds >= 0 && seconds <= dt)) {
        return REFUSE(&sim->error, "seconds must be from 0 to dt, which is %g, not %g", dt,
                      seconds);
    }
    if (!fits_on_all_ranks(sim)) {
        return explain_failure(sim, NULL, FLUE_ERROR_LIMIT);
    }
    flue_sim *copy = NULL;
    flue_status status = copy_sim(sim, &copy);
    if (status == FLUE_OK && seconds > 0) {
        status = step_part_way(copy, dt, seconds);
        status = status == FLUE_OK ? halt_deformations(copy) : status;
    }
    if (status != FLUE_OK) {
        explain_failure(sim, copy, status);
        return sim->runtime.ranks && status == FLUE_ERROR_LIMIT ? FLUE_ERROR_MEMORY : status;
    }
    *ahead = copy;
    return FLUE_OK;
}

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

static flue_status report_no_room(flue_sim *sim, uint64_t used, uint64_t limit) {
    return report(&sim->error, FLUE_ERROR_LIMIT,
                  "too large for memory: a copy does not fit beside the simulation's %.3g GB, and "
                  "this process may use %.3g GB",
                  (double)used * 1e-9, (double)limit * 1e-9);
}

/* A rank that runs out of memory halfway leaves the others waiting for it, and then nothing can be
 * saved. So ranks first agree that each has room for the copy and for its bytes. If not, all give
 * the figures of the last that has none. */
static flue_status check_room_on_ranks(flue_sim *sim) {
    const Memory *memory = &sim->runtime.memory;
    const Ranks *ranks = sim->runtime.ranks;
    const bool is_short = 2 * memory->used + size_for_copy(sim) > memory->limit;
    if (!ranks_any(ranks, is_short)) {
        return FLUE_OK;
    }
    const int short_rank = (int)ranks_largest(ranks, is_short ? (float)ranks->rank : 0);
    uint64_t used_and_limit[2] = {memory->used, memory->limit};
    ranks_broadcast(ranks, short_rank, used_and_limit, sizeof used_and_limit);
    return report_no_room(sim, used_and_limit[0], used_and_limit[1]);
}

/* Destroys the copy, which may be NULL. Its own message would know only of its share of memory. */
static flue_status explain_failure(flue_sim *sim, flue_sim *copy, flue_status status) {
    const Memory *memory = &sim->runtime.memory;
    if (status == FLUE_ERROR_LIMIT) {
        report_no_room(sim, memory->used, memory->limit);
    } else if (copy) {
        sim->error = copy->error;
    }
    flue_destroy(copy);
    return sim->runtime.ranks && status == FLUE_ERROR_LIMIT ? FLUE_ERROR_MEMORY : status;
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
    TRY(sim->runtime.ranks ? check_room_on_ranks(sim) : FLUE_OK);
    flue_sim *copy = NULL;
    flue_status status = copy_sim(sim, &copy);
    if (status == FLUE_OK && seconds > 0) {
        status = step_part_way(copy, dt, seconds);
        status = status == FLUE_OK ? halt_deformations(copy) : status;
    }
    if (status != FLUE_OK) {
        return explain_failure(sim, copy, status);
    }
    *ahead = copy;
    return FLUE_OK;
}

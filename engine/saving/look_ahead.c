/* flue_look_ahead: copies a simulation, and takes the copy part of the way through a step. */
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
        status = load_copy(data, size, &host, copy, &sim->error);
    }
    memory_release(memory, data);
    if (status == FLUE_ERROR_LIMIT) { /* the copy's own message knows only of its share */
        report(&sim->error, status,
               "too large for memory: a copy does not fit beside the simulation's %.3g GB, and "
               "this process may use %.3g GB",
               (double)memory->used * 1e-9, (double)memory->limit * 1e-9);
    }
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
    TRY(copy_sim(sim, ahead));
    if (seconds > 0) {
        step_part_way(*ahead, dt, seconds);
    }
    return FLUE_OK;
}

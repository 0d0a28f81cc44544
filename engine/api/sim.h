/* The simulation: the top of the engine. It owns the parts, and only the API and saving see it.
 *
 * Each public function checks all of its input before it changes anything. */
#ifndef ENGINE_API_SIM_H
#define ENGINE_API_SIM_H

#include "engine/api/params.h"
#include "engine/bodies/bodies.h"
#include "engine/core/error.h"
#include "engine/core/numbers.h"
#include "engine/detail/detail.h"
#include "engine/fluid/gas.h"
#include "engine/liquid/liquids.h"

struct flue_sim {
    flue_settings given_settings; /* as the caller set them */
    flue_settings settings;       /* without those that the combustion model ignores */
    flue_host host;
    flue_error error;
    Runtime runtime;

    Gas gas;        /* its domain is the whole lattice, unless that follows the smoke */
    Detail *detail; /* or NULL */
    Objects objects;
    Bodies bodies;
    Liquids liquids;
    struct Flip *flip; /* NULL until it is needed, as the next two are */
    struct Sph *sph;
    struct Waves *waves;
    flue_id last_id; /* given to an object or a body */
    Box touched;     /* the cells that a window must hold, since the caller has just changed them */
    bool lacks_scratch; /* a move of the window could not get back the arrays that a step needs */
};

static inline int sim_dim(const flue_sim *sim) {
    return sim->gas.domain.grid.dim;
}

static inline double sim_cell_count(const flue_sim *sim) {
    return box_volume(grid_box(&sim->gas.domain.grid));
}

/* Makes room for these fields, and for all that a step needs with them. */
flue_status sim_reserve(flue_sim *sim, FieldSet fields);

/* Refuses a feature, by its name, if ranks share the simulation. */
static inline flue_status check_one_process(flue_sim *sim, const char *feature) {
    return sim->runtime.ranks ? report(&sim->error, FLUE_ERROR_UNSUPPORTED,
                                       "%s cannot be cut among ranks", feature)
                              : FLUE_OK;
}

/* Refuses a dt that flue_step cannot take. */
flue_status check_frame_length(flue_sim *sim, double dt);

/* Takes the first `seconds` of a step of dt, in the substeps that the whole step would have. */
flue_status step_part_way(flue_sim *sim, double dt, double seconds);

/* Both return from the caller if the pointer is NULL. */
#define REQUIRE_SIM(sim) TRY((sim) ? FLUE_OK : FLUE_ERROR_ARGUMENT)
#define REQUIRE(sim, pointer) TRY((pointer) ? FLUE_OK : REFUSE(&(sim)->error, #pointer " is NULL"))

#endif

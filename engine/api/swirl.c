/* flue_liquid_swirl. */
#include "engine/api/sim.h"
#include "engine/sph/sph.h"

enum { CELLS_PER_PARTICLE = 10 }; /* its rough cost, to judge whether to wake threads */

typedef struct SwirlJob {
    const Liquids *liquids;
    float width;
    float *swirl;
} SwirlJob;

static void run_swirl_job(void *context) {
    const SwirlJob *job = context;
    measure_swirl(job->liquids, job->width, job->swirl);
}

flue_status flue_liquid_swirl(flue_sim *sim, float width, float *swirl, size_t count) {
    REQUIRE_SIM(sim);
    const int particles = sim->liquids.particles.count;
    if (!(width >= 1 && width <= 90)) {
        return REFUSE(&sim->error, "the swirl's width must be from 1 to 90 degrees, not %g",
                      (double)width);
    }
    if (count != (size_t)particles) {
        return REFUSE(&sim->error, "count is %zu, but the liquids have %d particles", count,
                      particles);
    }
    if (particles > 0) {
        REQUIRE(sim, swirl);
        SwirlJob job = {.liquids = &sim->liquids, .width = width, .swirl = swirl};
        runtime_run(&sim->runtime, (double)CELLS_PER_PARTICLE * particles, run_swirl_job, &job);
    }
    return FLUE_OK;
}

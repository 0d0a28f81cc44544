/* What the rest of the API needs of a grid that follows the smoke. */
#ifndef ENGINE_API_FOLLOWING_H
#define ENGINE_API_FOLLOWING_H

#include "engine/api/sim.h"

static inline bool sim_follows(const flue_sim *sim) {
    return sim->gas.domain.lattice.follow;
}

/* Makes this box of the lattice the window, if the simulation then fits in `allowed` bytes and in
 * its own limit. A failure leaves it whole, and at worst sets lacks_scratch. */
flue_status move_window(flue_sim *sim, Box window, uint64_t allowed);

/* Before a caller changes these cells of the lattice: makes the window hold them, until the next
 * step is over. On a grid that does not follow, it does nothing. */
flue_status hold_in_window(flue_sim *sim, Box cells);

#endif

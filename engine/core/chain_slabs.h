/* What the chain does on a grid that is cut into slabs. It is for the chain's own use. */
#ifndef ENGINE_CORE_CHAIN_SLABS_H
#define ENGINE_CORE_CHAIN_SLABS_H

#include "engine/core/chain.h"

/* Runs the chain's stages in this rank's slab, and fetches their inputs as they need them. */
void run_on_slab(Chain *chain);

/* After a stage has filled its outputs' ghosts from each rank's own slices: fills those that lie
 * across a periodic side from their sources. */
void wrap_ghosts_round_slabs(const Stage *stage);

#endif

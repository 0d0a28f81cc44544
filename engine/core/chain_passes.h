/* The two ways in which threads share out the stages of a chain. They are for the chain's own use.
 */
#ifndef ENGINE_CORE_CHAIN_PASSES_H
#define ENGINE_CORE_CHAIN_PASSES_H

#include "engine/core/chain.h"

static inline StageRange all_stages(const Chain *chain) {
    return (StageRange){.end = chain->count};
}

/* The cells whose rows some of these stages cover. The last faces count as the last cells. */
Box covered_cells(const Chain *chain, StageRange stages);

/* Cell updates. A pass with fewer stays on one thread. */
double updates_worth_sharing(const Team *team);

/* Whether any set of rows can go through the whole chain by itself, as it can through one stage. */
bool can_split_by_rows(const Chain *chain);

/* Runs stages for which that holds, in some slices. */
void run_by_rows(Chain *chain, StageRange stages, Slices slices);

/* Runs all stages in this process's slices, by blocks and seams. With `leaves_seams`, each stage
 * stops short of another rank's slab by its lag. */
void run_by_slices(Chain *chain, bool leaves_seams);
int most_blocks_of_slices(const Chain *chain);

#endif

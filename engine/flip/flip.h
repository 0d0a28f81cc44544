/* Liquids by FLIP: particles carry them, and the grid keeps them from being compressed. */
#ifndef ENGINE_FLIP_FLIP_H
#define ENGINE_FLIP_FLIP_H

#include "engine/liquid/liquids.h"

typedef struct Flip Flip;

/* Creates *flip if it is NULL, and makes room for a step. A failure loses nothing. */
flue_status flip_reserve(Flip **flip, Liquids *liquids);
void flip_free(Flip *flip, Memory *memory);

/* In s. It finishes the chain. */
double flip_longest_step(const Liquids *liquids);

void flip_step(Flip *flip, Liquids *liquids, LiquidStep step, flue_stats *stats);

#endif

/* A breadth-first search through the cells that no solid parts. */
#ifndef ENGINE_LIQUID_FLOOD_H
#define ENGINE_LIQUID_FLOOD_H

#include "engine/domain/domain.h"

enum { FLOOD_SCRATCH_COUNT = 2 };

typedef struct Flood {
    Domain *domain;
    Solids solids;
    uint32_t *place; /* in the queue, by cell number */
    int32_t *queue;  /* of cell numbers */
    int found, visited;
    bool has_way_out; /* a cell that it has visited lies at an open side */
} Flood;

/* A search that has found no cell yet. It finishes the chain, and borrows its scratch arrays until
 * its end. */
Flood flood_begin(Domain *domain);
void flood_end(const Flood *flood);

/* Forgets all that it has found. */
void flood_restart(Flood *flood);

void flood_add(Flood *flood, int32_t cell_number);

/* Gives the next cell, and adds its neighbours. Returns false once there is none. */
bool flood_next(Flood *flood, int at[3]);

#endif

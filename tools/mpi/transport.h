/* Messages between ranks, through MPI. No other file calls it. */
#ifndef TOOLS_MPI_TRANSPORT_H
#define TOOLS_MPI_TRANSPORT_H

#include "engine/core/ranks.h"

/* Starts MPI. The caller fills in most_threads before it creates a simulation. */
Ranks *transport_start(int *argc, char ***argv);
void transport_stop(void);

#endif

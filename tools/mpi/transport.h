/* Messages between ranks, through MPI. */
#ifndef TOOLS_MPI_TRANSPORT_H
#define TOOLS_MPI_TRANSPORT_H

#include "engine/core/ranks.h"
#include "tools/lib/support/cluster.h"

/* MPI must have started. The caller fills in most_threads before it creates a simulation. */
Ranks *transport_start(void);

/* Says whether threads outnumber the processors, so that a rank that waits should make way. */
void transport_set_crowded(bool is_crowded);

Traffic transport_traffic(void);

#endif

/* Joins the programs' shared code to the engine's ranks. */
#ifndef TOOLS_MPI_JOINING_H
#define TOOLS_MPI_JOINING_H

#include "engine/core/ranks.h"

/* Sets `cluster`, which keeps the pointer. */
void join_cluster(Ranks *ranks);

#endif

/* How the ranks on one machine share its cores and its memory. */
#ifndef TOOLS_MPI_MACHINE_H
#define TOOLS_MPI_MACHINE_H

#include <flue/flue.h>
#include <stdbool.h>

/* Finds the other ranks on this machine, and their bindings. All ranks must call it, before any
 * can fail. */
void survey_machine(void);

/* Gives a host that leaves its threads or its memory open this rank's share of them. If it is to
 * pin threads, binds the rank to cores of its own. Returns whether threads outnumber processors.
 * Unless they do, the host steps on OpenMP's threads, and not on the pool's. */
bool take_share_of_machine(flue_host *host);

#endif

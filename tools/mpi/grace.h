/* Gives the ranks time to finish their step and save, when mpirun itself is told to stop. */
#ifndef TOOLS_MPI_GRACE_H
#define TOOLS_MPI_GRACE_H

#include <sys/types.h>

/* Call it before MPI starts, since it forks. The calls below do nothing unless Open MPI's mpirun
 * started this process as the first on its machine. */
void grace_start(void);

/* Names a rank on this machine. Once one of them is gone, there is nothing to wait for. */
void grace_watch(pid_t rank);

/* Says that this rank has got a message through, and so is not stuck. */
void grace_note_progress(void);

/* Says that the files are complete. Call it before MPI ends, which needs the launcher. If that is
 * gone, this kills the machine's ranks instead. */
void grace_end(void);

#endif

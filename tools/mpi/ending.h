/* How the ranks end together when one of them fails. */
#ifndef TOOLS_MPI_ENDING_H
#define TOOLS_MPI_ENDING_H

#include "tools/lib/support/problem.h"

/* Sets what the first rank does before it reports a failure. `tidy` may be NULL. */
void at_failure(void (*tidy)(void *context), void *context);

/* Ends all ranks with the problem's status and one message, which may be another rank's. */
_Noreturn void fail_on_all_ranks(const Problem *problem);

/* Does not return if another rank has failed. Call it now and then during a wait, which has lasted
 * `waited_seconds`. */
void end_if_another_failed(double waited_seconds);

#endif

/* What signals and the clock ask of a run between two steps. All ranks get the same answer. */
#ifndef TOOLS_CLI_INTERRUPTS_H
#define TOOLS_CLI_INTERRUPTS_H

#include <stdbool.h>

typedef struct Requests {
    bool stop;
    bool save; /* a checkpoint, and go on */
} Requests;

/* Makes SIGINT and SIGTERM, and on ranks SIGUSR1, ask for a stop, rather than end the process. */
void catch_interrupts(void);

/* `save_time` is when the next checkpoint is due, by seconds_now. All ranks must call this. */
Requests take_requests(double save_time);

/* Whether to leave out lines of --progress, because nothing may be reading them. */
bool is_output_stalled(void);

#endif

/* Starts other programs, never through a shell. */
#ifndef TOOLS_LIB_SYSTEM_PROCESSES_H
#define TOOLS_LIB_SYSTEM_PROCESSES_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

typedef struct ProcessDef {
    /* The program and its arguments, up to a NULL. A name without a folder is sought on the PATH.
     */
    const char *const *words;
    FILE *input;     /* or NULL for this program's own */
    FILE *output;    /* or NULL to send it with its errors, since this program's own may be JSON */
    FILE *held_file; /* or NULL; is_file_held is true of it for as long as the child runs */
    bool is_quiet;   /* its errors are discarded */
} ProcessDef;

typedef struct Process {
    intptr_t handle;
} Process;

/* What process_wait returns for a program whose libraries are missing, and for one that was killed
 * or that crashed. */
enum { PROCESS_CANNOT_LOAD = 127, PROCESS_KILLED = -1 };

/* Returns 0 or an errno. The child gets a process group of its own, so Ctrl-C does not reach it. */
int process_start(const ProcessDef *def, Process *process);

/* Waits for it to end, and returns its exit status. Call it once for each that started. */
int process_wait(Process process);

/* A child gets an end only through its ProcessDef. Sets errno if it fails. */
bool open_pipe(FILE **read_end, FILE **write_end);

int own_process_id(void);

/* Whether it is certain that no process has this id. */
bool has_process_ended(int id);

#endif

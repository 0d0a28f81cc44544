/* Predicts the peak resident memory of `flue run`, from that of this process.
 *
 * The library touches the memory that its steps will use when it is given the things that need it.
 * So a process that has set a scene up is as large as one that runs it, and measuring it counts the
 * program, its libraries and the scene's files too. */
#ifndef TOOLS_CLI_PEAK_MEMORY_H
#define TOOLS_CLI_PEAK_MEMORY_H

#include "tools/lib/playback/play.h"

/* In bytes. */
typedef struct PeakMemory {
    uint64_t simulating; /* with --write none */
    uint64_t with_png;   /* or 0 if there is too little memory to find out */
    /* On a grid that follows the smoke, those are for the first window. This is `simulating` for
     * one that fills the box, and 0 on any other grid. */
    uint64_t with_full_window;
} PeakMemory;

/* The play must have applied all items that a run would. It draws one picture. */
PeakMemory predict_peak_memory(const Play *play);

#endif

/* The CSV file of a run's probes, with a row for each frame. docs/formats.md describes it. */
#ifndef TOOLS_LIB_BAKE_PROBE_FILE_H
#define TOOLS_LIB_BAKE_PROBE_FILE_H

#include "tools/lib/bake/bake.h"

typedef struct ProbeFile {
    bool has_rows; /* if not, the calls below do nothing */
    FILE *stream;  /* NULL on ranks but the first, which only help to measure */
    char path[MAX_PATH];
} ProbeFile;

/* Starts the file in the plan's folder, which must exist. A resumed run goes on with the one that
 * is there. Close it whether or not this succeeds. */
bool probe_file_open(ProbeFile *file, const BakePlan *plan, const Play *play, Problem *problem);

/* Writes the row of the present frame, where other programs can read it at once. */
bool probe_file_add_row(ProbeFile *file, const Play *play, Problem *problem);

/* Waits until the rows so far are on the disk. */
bool probe_file_sync(ProbeFile *file, Problem *problem);

void probe_file_close(ProbeFile *file);

#endif

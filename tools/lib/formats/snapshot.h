/* A copy of a simulation's fields, to write while it runs on. */
#ifndef TOOLS_LIB_FORMATS_SNAPSHOT_H
#define TOOLS_LIB_FORMATS_SNAPSHOT_H

#include "tools/lib/formats/npy.h"

#include <flue/flue.h>

enum { SNAPSHOT_FIELDS = FLUE_FIELD_FUEL + 1 };

extern const char *const field_names[SNAPSHOT_FIELDS];

typedef struct Snapshot {
    Array fields[SNAPSHOT_FIELDS]; /* with NULL values where the simulation has none */
    float cell_size;
} Snapshot;

/* Free it whether or not this succeeds. */
bool snapshot_take(Snapshot *snapshot, flue_sim *sim, Problem *problem);
void snapshot_free(Snapshot *snapshot);

/* VTK image data, with the velocity averaged to the cells. */
bool vti_write(const char *path, const Snapshot *snapshot, Problem *problem);

#endif

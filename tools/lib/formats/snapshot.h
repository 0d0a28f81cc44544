/* A copy of a simulation's fields, which can be written to files while the simulation continues. */
#ifndef TOOLS_LIB_FORMATS_SNAPSHOT_H
#define TOOLS_LIB_FORMATS_SNAPSHOT_H

#include "tools/lib/formats/npy.h"

#include <flue/flue.h>

/* Indexed by FLUE_FIELD_, they are the face velocities, density, temperature and fuel. */
enum { SNAPSHOT_FIELDS = FLUE_FIELD_FUEL + 1 };

/* Their names, in file names and in VTK files. */
extern const char *const field_names[SNAPSHOT_FIELDS];

typedef struct Snapshot {
    Array fields[SNAPSHOT_FIELDS]; /* with NULL values where a field is left out */
    float cell_size;               /* m */
} Snapshot;

/* Copies the fields. One that the simulation lacks is all zeros if `is_required` is set for it.
 * Free the snapshot whether or not this succeeds. */
bool snapshot_take(Snapshot *snapshot, flue_sim *sim, const bool is_required[SNAPSHOT_FIELDS],
                   Problem *problem);
void snapshot_free(Snapshot *snapshot);

/* Writes VTK image data, with the velocity averaged to the cells' centres. */
bool vti_write(const char *path, const Snapshot *snapshot, Problem *problem);

#endif

/* A copy of a simulation's fields, which can be written to files while the simulation continues. */
#ifndef TOOLS_LIB_FORMATS_SNAPSHOT_H
#define TOOLS_LIB_FORMATS_SNAPSHOT_H

#include "tools/lib/formats/npy.h"

#include <flue/flue.h>

/* A snapshot's fields. Up to the fuel, they are numbered as FLUE_FIELD_ does. */
enum {
    SNAPSHOT_HEIGHT = FLUE_FIELD_FUEL + 1,
    SNAPSHOT_BED,
    SNAPSHOT_LIQUID,
    SNAPSHOT_PRESSURE,
    SNAPSHOT_SURFACE,
    SNAPSHOT_OWN_SURFACE, /* add a liquid's number */
    SNAPSHOT_FIELDS = SNAPSHOT_OWN_SURFACE + FLUE_MAX_LIQUIDS
};

typedef struct SnapshotField {
    const char *name; /* in file names and in VTK files; it has no underscore */
    int32_t id;       /* one of FLUE_FIELD_ */
} SnapshotField;

extern const SnapshotField snapshot_fields[SNAPSHOT_FIELDS];

typedef struct Snapshot {
    Array fields[SNAPSHOT_FIELDS]; /* with NULL values where a field is left out */
    int dimensions, cells[3];
    float cell_size; /* m */
} Snapshot;

/* Copies the fields, in the API's units. Some are there, empty, even if the simulation lacks them
 * so far: those of the air for which `is_required` is set, by FLUE_FIELD_, and those that
 * `liquid_count` liquids have. Free the snapshot whether or not this succeeds. */
bool snapshot_take(Snapshot *snapshot, flue_sim *sim, const bool *is_required, int liquid_count,
                   Problem *problem);
void snapshot_free(Snapshot *snapshot);

/* Writes VTK image data, with the velocity averaged to the cells' centres. */
bool vti_write(const char *path, const Snapshot *snapshot, Problem *problem);

#endif

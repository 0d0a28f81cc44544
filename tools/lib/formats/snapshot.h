/* A simulation's fields at one moment, and writing them to files. Smoke, heat, fuel and flame are
 * the fine ones. A snapshot reads the simulation's own arrays until it is copied.
 *
 * On a cluster it cannot be copied, and must be written within write_on_first_rank. */
#ifndef TOOLS_LIB_FORMATS_SNAPSHOT_H
#define TOOLS_LIB_FORMATS_SNAPSHOT_H

#include "tools/lib/formats/gathering.h"
#include "tools/lib/formats/npy.h"
#include "tools/lib/support/vector.h"

#include <flue/flue.h>

/* A snapshot's fields. Up to the fuel, they are numbered as FLUE_FIELD_ does. */
enum {
    SNAPSHOT_FLAME = FLUE_FIELD_FUEL + 1, /* this and the next only in the physical model */
    SNAPSHOT_OXYGEN,
    SNAPSHOT_HEIGHT,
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

typedef struct FieldValues {
    bool is_written;
    flue_view view;
    float ambient; /* the value outside the window, and inside it if the view has no data */
    float *copy;   /* what the view points to after snapshot_copy */
} FieldValues;

typedef struct Snapshot {
    FieldValues fields[SNAPSHOT_FIELDS];
    flue_sim *sim;
    flue_info info;
    Vector origin; /* m, of the grid's lower corner in the world; snapshot_of leaves it 0 */
} Snapshot;

/* Some fields are written, empty, even if the simulation lacks them so far: those of the air for
 * which `is_required` is set, by FLUE_FIELD_, and those that `liquid_count` liquids have. */
Snapshot snapshot_of(flue_sim *sim, const bool *is_required, int liquid_count);

/* Gives the snapshot arrays of its own, of `snapshot_bytes` in all, so that the simulation can
 * continue. Free the snapshot whether or not this succeeds. */
bool snapshot_copy(Snapshot *snapshot, Problem *problem);
size_t snapshot_bytes(const Snapshot *snapshot);
void snapshot_free(Snapshot *snapshot);

/* As open_row_reader, for one of the snapshot's fields. */
bool open_snapshot_rows(RowReader *reader, const Snapshot *snapshot, int field, Problem *problem);

/* Writes a row that read_row has returned, as floats in the API's units. */
void write_field_row(FILE *stream, const FieldValues *values, const float *row);

/* Writes a field with the shape of the whole grid, whatever its window. */
bool snapshot_write_npy(const char *path, const Snapshot *snapshot, int field, Problem *problem);

/* Writes the window as VTK image data, with the velocity at the centres of the smoke's cells. */
bool vti_write(const char *path, const Snapshot *snapshot, Problem *problem);

#endif

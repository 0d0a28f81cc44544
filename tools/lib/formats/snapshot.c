#include "tools/lib/formats/snapshot.h"

#include "tools/lib/support/file.h"
#include "tools/lib/support/queries.h"

#include <stdlib.h>
#include <string.h>

/* The distance to a liquid that is not there yet, in cells. Others level off at about as much. */
#define FAR_CELLS 3.0f

enum {
    CHUNK_VALUES = 1024,   /* that are converted to the API's units at a time */
    MIN_HOLE_VALUES = 2048 /* two blocks of a file system, so that at least one stays empty */
};

#define OWN_SURFACE(number) \
    [SNAPSHOT_OWN_SURFACE + (number)] = {.name = "surface" #number, \
                                         .id = FLUE_FIELD_DISTANCE_TO_LIQUID + (number)}

const SnapshotField snapshot_fields[SNAPSHOT_FIELDS] = {
    [FLUE_FIELD_U] = {.name = "u", .id = FLUE_FIELD_U},
    [FLUE_FIELD_V] = {.name = "v", .id = FLUE_FIELD_V},
    [FLUE_FIELD_W] = {.name = "w", .id = FLUE_FIELD_W},
    [FLUE_FIELD_DENSITY] = {.name = "density", .id = FLUE_FIELD_FINE + FLUE_FIELD_DENSITY},
    [FLUE_FIELD_TEMPERATURE] = {.name = "temperature",
                                .id = FLUE_FIELD_FINE + FLUE_FIELD_TEMPERATURE},
    [FLUE_FIELD_FUEL] = {.name = "fuel", .id = FLUE_FIELD_FINE + FLUE_FIELD_FUEL},
    [SNAPSHOT_FLAME] = {.name = "flame", .id = FLUE_FIELD_FINE + FLUE_FIELD_FLAME},
    [SNAPSHOT_OXYGEN] = {.name = "oxygen", .id = FLUE_FIELD_OXYGEN},
    [SNAPSHOT_HEIGHT] = {.name = "height", .id = FLUE_FIELD_HEIGHT},
    [SNAPSHOT_BED] = {.name = "bed", .id = FLUE_FIELD_BED},
    [SNAPSHOT_LIQUID] = {.name = "liquid", .id = FLUE_FIELD_LIQUID},
    [SNAPSHOT_PRESSURE] = {.name = "pressure", .id = FLUE_FIELD_LIQUID_PRESSURE},
    [SNAPSHOT_SURFACE] = {.name = "surface", .id = FLUE_FIELD_LIQUID_DISTANCE},
    OWN_SURFACE(0),
    OWN_SURFACE(1),
    OWN_SURFACE(2),
    OWN_SURFACE(3),
    OWN_SURFACE(4),
    OWN_SURFACE(5),
    OWN_SURFACE(6),
    OWN_SURFACE(7),
};

static bool is_of_burning(int field) {
    return field == SNAPSHOT_FLAME || field == SNAPSHOT_OXYGEN;
}

static bool is_expected(int field, const bool *is_required, int liquid_count) {
    if (is_of_burning(field)) {
        return is_required[FLUE_FIELD_FLAME];
    }
    if (field >= SNAPSHOT_OWN_SURFACE) {
        return liquid_count > 1 && field - SNAPSHOT_OWN_SURFACE < liquid_count;
    }
    return field >= SNAPSHOT_LIQUID ? liquid_count > 0
                                    : field <= FLUE_FIELD_FUEL && is_required[field];
}

/* The air out there need not have the wind of the settings: a wall stops that, and with drag it
 * builds up slowly. So this samples a corner of the box that the window does not reach, if any. */
static float value_beyond_window(flue_sim *sim, const flue_info *info, int32_t field) {
    float corner[3];
    for (int axis = 0; axis < 3; axis++) {
        corner[axis] = info->first[axis] > 0 ? 0 : info->cell_size * (float)info->box[axis];
    }
    const bool is_whole = memcmp(info->cells, info->box, sizeof info->box) == 0;
    float value = 0;
    return !is_whole && flue_sample(sim, field, corner, 1, &value) == FLUE_OK ? value : 0;
}

Snapshot snapshot_of(flue_sim *sim, const bool *is_required, int liquid_count) {
    Snapshot snapshot = {.sim = sim, .info = info_of(sim)};
    const bool is_physical = settings_of(sim).combustion_model == FLUE_COMBUSTION_PHYSICAL;
    for (int field = 0; field < SNAPSHOT_FIELDS; field++) {
        if (is_of_burning(field) && !is_physical) {
            continue;
        }
        const bool is_wanted = is_expected(field, is_required, liquid_count);
        const flue_view view = field >= SNAPSHOT_OWN_SURFACE && is_wanted
                                   ? own_distance_view(sim, field - SNAPSHOT_OWN_SURFACE)
                                   : view_of(sim, snapshot_fields[field].id);
        snapshot.fields[field] = (FieldValues){
            .is_written = view.data || is_wanted,
            .view = view,
            .ambient = field >= SNAPSHOT_SURFACE ? FAR_CELLS * snapshot.info.cell_size : 0};
    }
    snapshot.fields[SNAPSHOT_OXYGEN].ambient = OXYGEN_IN_AIR;
    for (int axis = 0; axis < snapshot.info.dimensions; axis++) {
        const int field = FLUE_FIELD_U + axis;
        snapshot.fields[field].ambient = value_beyond_window(sim, &snapshot.info, field);
    }
    return snapshot;
}

static size_t value_count(const flue_view *view) {
    return (size_t)view->count[0] * (size_t)view->count[1] * (size_t)view->count[2];
}

size_t snapshot_bytes(const Snapshot *snapshot) {
    size_t bytes = 0;
    for (int field = 0; field < SNAPSHOT_FIELDS; field++) {
        const flue_view *view = &snapshot->fields[field].view;
        bytes += view->data ? sizeof(float) * value_count(view) : 0;
    }
    return bytes;
}

static bool copy_field(FieldValues *values, Problem *problem) {
    flue_view *view = &values->view;
    float *out = values->copy = allocate(value_count(view), sizeof(float), problem);
    CHECK(out);
    for (int z = 0; z < view->count[2]; z++) {
        for (int y = 0; y < view->count[1]; y++, out += view->count[0]) {
            memcpy(out, view->data + y * view->stride[1] + z * view->stride[2],
                   sizeof(float) * (size_t)view->count[0]);
        }
    }
    view->data = values->copy;
    view->stride[1] = view->count[0];
    view->stride[2] = (int64_t)view->count[0] * view->count[1];
    return true;
}

bool snapshot_copy(Snapshot *snapshot, Problem *problem) {
    for (int field = 0; field < SNAPSHOT_FIELDS; field++) {
        FieldValues *values = &snapshot->fields[field];
        CHECK(!values->view.data || copy_field(values, problem));
    }
    return true;
}

void snapshot_free(Snapshot *snapshot) {
    for (int field = 0; field < SNAPSHOT_FIELDS; field++) {
        free(snapshot->fields[field].copy);
    }
}

bool open_snapshot_rows(RowReader *reader, const Snapshot *snapshot, int field, Problem *problem) {
    return open_row_reader(reader, snapshot->sim, snapshot_fields[field].id,
                           &snapshot->fields[field].view, problem);
}

void write_field_row(FILE *stream, const FieldValues *values, const float *row) {
    const flue_view *view = &values->view;
    const float scale = (float)view->scale;
    float chunk[CHUNK_VALUES];
    for (int first = 0; first < view->count[0]; first += CHUNK_VALUES) {
        const int count = MIN(view->count[0] - first, CHUNK_VALUES);
        for (int x = 0; x < count; x++) {
            chunk[x] = row ? scale * row[first + x] : values->ambient;
        }
        fwrite(chunk, sizeof(float), (size_t)count, stream);
    }
}

/* A long run of zeros is skipped, which leaves a hole in the file. Its last value is written, since
 * a file that ended in a hole would be cut short. */
static bool write_repeated(FILE *stream, float value, int64_t count) {
    if (value == 0 && count > MIN_HOLE_VALUES) {
        CHECK(fseeko(stream, (off_t)sizeof(float) * (count - 1), SEEK_CUR) == 0);
        count = 1;
    }
    float chunk[CHUNK_VALUES];
    for (int k = 0; k < MIN(count, CHUNK_VALUES); k++) {
        chunk[k] = value;
    }
    for (; count > 0; count -= CHUNK_VALUES) {
        fwrite(chunk, sizeof(float), (size_t)MIN(count, CHUNK_VALUES), stream);
    }
    return true;
}

/* Writes the rows of the window at their places in an array of the whole grid. */
static bool write_in_place(FILE *stream, const FieldValues *values, RowReader *reader,
                           const Array *whole) {
    const flue_view *view = &values->view;
    int64_t written = 0;
    for (int z = 0; z < view->count[2]; z++) {
        for (int y = 0; y < view->count[1]; y++) {
            const int64_t row =
                (int64_t)(view->first[2] + z) * whole->count[1] + view->first[1] + y;
            const int64_t start = row * whole->count[0] + view->first[0];
            CHECK(write_repeated(stream, values->ambient, start - written));
            write_field_row(stream, values, read_row(reader, y, z, 0));
            written = start + view->count[0];
        }
    }
    return write_repeated(stream, values->ambient, (int64_t)array_size(whole) - written);
}

bool snapshot_write_npy(const char *path, const Snapshot *snapshot, int field, Problem *problem) {
    const flue_info *info = &snapshot->info;
    const FieldValues *values = &snapshot->fields[field];
    const int factor = refinement(&values->view, info);
    Array whole = {.dimensions = info->dimensions};
    for (int axis = 0; axis < 3; axis++) {
        whole.count[axis] =
            values->view.count[axis] + factor * (info->box[axis] - info->cells[axis]);
    }
    NewFile file;
    RowReader reader;
    bool ok = open_snapshot_rows(&reader, snapshot, field, problem) &&
              new_file_open(&file, path, problem);
    if (ok) {
        npy_write_header(file.stream, &whole);
        ok = write_in_place(file.stream, values, &reader, &whole)
                 ? new_file_commit(&file, false, problem)
                 : new_file_fail(&file, problem);
    }
    close_row_reader(&reader);
    return ok;
}

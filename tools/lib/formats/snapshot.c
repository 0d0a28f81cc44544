#include "tools/lib/formats/snapshot.h"

#include "tools/lib/support/queries.h"

#include <stdlib.h>

/* The distance to a liquid that is not there yet, in cells. Others level off at about as much. */
#define FAR_CELLS 3.0f

#define OWN_SURFACE(number) \
    [SNAPSHOT_OWN_SURFACE + (number)] = {.name = "surface" #number, \
                                         .id = FLUE_FIELD_DISTANCE_TO_LIQUID + (number)}

const SnapshotField snapshot_fields[SNAPSHOT_FIELDS] = {
    [FLUE_FIELD_U] = {.name = "u", .id = FLUE_FIELD_U},
    [FLUE_FIELD_V] = {.name = "v", .id = FLUE_FIELD_V},
    [FLUE_FIELD_W] = {.name = "w", .id = FLUE_FIELD_W},
    [FLUE_FIELD_DENSITY] = {.name = "density", .id = FLUE_FIELD_DENSITY},
    [FLUE_FIELD_TEMPERATURE] = {.name = "temperature", .id = FLUE_FIELD_TEMPERATURE},
    [FLUE_FIELD_FUEL] = {.name = "fuel", .id = FLUE_FIELD_FUEL},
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

static bool copy_field(const flue_view *view, int dimensions, float if_absent, Array *array,
                       Problem *problem) {
    *array = (Array){.dimensions = dimensions,
                     .count = {view->count[0], view->count[1], view->count[2]}};
    array->values = allocate(array_size(array), sizeof(float), problem);
    CHECK(array->values);
    const float scale = (float)view->scale;
    float *out = array->values;
    for (int z = 0; z < view->count[2]; z++) {
        for (int y = 0; y < view->count[1]; y++) {
            const ptrdiff_t row = y * view->stride[1] + z * view->stride[2];
            for (int x = 0; x < view->count[0]; x++) {
                *out++ = view->data ? scale * view->data[row + x] : if_absent;
            }
        }
    }
    return true;
}

static bool is_expected(int field, const bool *is_required, int liquid_count) {
    if (field >= SNAPSHOT_OWN_SURFACE) {
        return liquid_count > 1 && field - SNAPSHOT_OWN_SURFACE < liquid_count;
    }
    return field >= SNAPSHOT_LIQUID ? liquid_count > 0
                                    : field <= FLUE_FIELD_FUEL && is_required[field];
}

bool snapshot_take(Snapshot *snapshot, flue_sim *sim, const bool *is_required, int liquid_count,
                   Problem *problem) {
    const flue_info info = info_of(sim);
    *snapshot = (Snapshot){.cell_size = info.cell_size,
                           .dimensions = info.dimensions,
                           .cells = {info.cells[0], info.cells[1], info.cells[2]}};
    for (int field = 0; field < SNAPSHOT_FIELDS; field++) {
        const bool is_wanted = is_expected(field, is_required, liquid_count);
        const flue_view view = field >= SNAPSHOT_OWN_SURFACE && is_wanted
                                   ? own_distance_view(sim, field - SNAPSHOT_OWN_SURFACE)
                                   : view_of(sim, snapshot_fields[field].id);
        const float if_absent = field >= SNAPSHOT_SURFACE ? FAR_CELLS * info.cell_size : 0;
        if (view.data || is_wanted) {
            CHECK(copy_field(&view, info.dimensions, if_absent, &snapshot->fields[field], problem));
        }
    }
    return true;
}

void snapshot_free(Snapshot *snapshot) {
    for (int field = 0; field < SNAPSHOT_FIELDS; field++) {
        free(snapshot->fields[field].values);
    }
}

#include "tools/lib/formats/snapshot.h"

#include "tools/lib/support/queries.h"

#include <stdlib.h>
#include <string.h>

const char *const field_names[SNAPSHOT_FIELDS] = {"u", "v", "w", "density", "temperature", "fuel"};

static void copy_packed(const flue_view *view, float *out) {
    for (int z = 0; z < view->count[2]; z++) {
        for (int y = 0; y < view->count[1]; y++) {
            memcpy(out, view->data + y * view->stride[1] + z * view->stride[2],
                   sizeof(float) * (size_t)view->count[0]);
            out += view->count[0];
        }
    }
}

bool snapshot_take(Snapshot *snapshot, flue_sim *sim, const bool is_required[SNAPSHOT_FIELDS],
                   Problem *problem) {
    const flue_info info = info_of(sim);
    *snapshot = (Snapshot){.cell_size = info.cell_size};
    for (int field = 0; field < SNAPSHOT_FIELDS; field++) {
        const flue_view view = view_of(sim, field);
        Array *array = &snapshot->fields[field];
        *array = (Array){.dimensions = info.dimensions,
                         .count = {view.count[0], view.count[1], view.count[2]}};
        if (view.data || is_required[field]) {
            array->values = allocate(array_size(array), sizeof(float), problem);
            CHECK(array->values);
        }
        if (view.data) {
            copy_packed(&view, array->values);
        }
    }
    return true;
}

void snapshot_free(Snapshot *snapshot) {
    for (int field = 0; field < SNAPSHOT_FIELDS; field++) {
        free(snapshot->fields[field].values);
    }
}

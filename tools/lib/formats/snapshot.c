#include "tools/lib/formats/snapshot.h"

#include "tools/lib/support/queries.h"

#include <stdlib.h>
#include <string.h>

const char *const field_names[SNAPSHOT_FIELDS] = {"u", "v", "w", "density", "temperature", "fuel"};

bool snapshot_take(Snapshot *snapshot, flue_sim *sim, Problem *problem) {
    const flue_info info = info_of(sim);
    *snapshot = (Snapshot){.cell_size = info.cell_size};
    for (int field = 0; field < SNAPSHOT_FIELDS; field++) {
        const flue_view view = view_of(sim, field);
        Array *array = &snapshot->fields[field];
        *array = (Array){info.dimensions, {view.count[0], view.count[1], view.count[2]}, NULL};
        CHECK(!view.data || (array->values = allocate(array_size(array), sizeof(float), problem)));
        for (ptrdiff_t row = 0; view.data && row < (ptrdiff_t)view.count[1] * view.count[2];
             row++) {
            memcpy(array->values + row * view.count[0],
                   view.data + row % view.count[1] * view.stride[1] +
                       row / view.count[1] * view.stride[2],
                   sizeof(float) * (size_t)view.count[0]);
        }
    }
    return true;
}

void snapshot_free(Snapshot *snapshot) {
    for (int field = 0; field < SNAPSHOT_FIELDS; field++) {
        free(snapshot->fields[field].values);
    }
}

/* The layout of the first rank's copies of fields. The fields lie end to end, and all have the same
 * strides, with room for one more face than cells along each axis. */
#include "tools/lib/render/remote.h"

static const flue_view *view_in_frame(const Frame *frame, GridFields fields, int field) {
    return fields.is_fine ? &frame->gas.fields[field] : &frame->fields[field];
}

GridFields existing_fields(const Frame *frame, GridFields fields) {
    GridFields existing = {.is_fine = fields.is_fine};
    FOR_FIELDS (field, fields) {
        if (view_in_frame(frame, fields, field)->data) {
            existing.flags |= FIELD_FLAG(field);
        }
    }
    return existing;
}

static size_t floats_per_field(const Frame *frame, const Window *window) {
    size_t floats = 1;
    for (int axis = 0; axis < frame->info.dimensions; axis++) {
        floats *= (size_t)window->cells[axis] + 1;
    }
    return floats;
}

size_t window_floats(const Frame *frame, GridFields fields, const Window *window) {
    return (size_t)__builtin_popcount(fields.flags) * floats_per_field(frame, window);
}

void show_window(Frame *frame, GridFields fields, const Window *window, const float *values) {
    flue_view *views = fields.is_fine ? frame->gas.fields : frame->fields;
    const int view_count = fields.is_fine ? COUNT_OF(frame->gas.fields) : COUNT_OF(frame->fields);
    for (int field = 0; field < view_count; field++) {
        flue_view *view = &views[field];
        view->stride[1] = window->cells[0] + 1;
        view->stride[2] = view->stride[1] * (window->cells[1] + 1);
        view->data = NULL;
        if (fields.flags & FIELD_FLAG(field)) {
            view->data = values;
            values += floats_per_field(frame, window);
        }
    }
    for (int axis = 0; axis < 3; axis++) {
        (fields.is_fine ? frame->gas.first : frame->info.first)[axis] = window->first[axis];
        (fields.is_fine ? frame->gas.cells : frame->info.cells)[axis] = window->cells[axis];
    }
}

float *window_values(const Frame *frame, GridFields fields, int field, float *values) {
    return values + (view_in_frame(frame, fields, field)->data - values);
}

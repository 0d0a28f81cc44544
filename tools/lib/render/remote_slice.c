/* Brings a small window of the fields to the first rank. Each owner packs its part of a field into
 * one message. */
#include "tools/lib/render/remote.h"
#include "tools/lib/support/cluster.h"

#include <string.h>

/* The values of a field, from `low` up to `high` along each axis. */
typedef struct Part {
    int low[3], high[3];
    size_t bytes; /* 0 if there are none */
} Part;

static Part part_of_rank(const Frame *frame, int32_t field, const Window *window, int rank) {
    const Slab slab = cluster->slab_of(frame->sim, field, rank);
    Part part = {.bytes = sizeof(float)};
    for (int axis = 0; axis < 3; axis++) {
        const int last_face = field == FLUE_FIELD_U + axis ? 1 : 0;
        part.low[axis] = window->first[axis];
        part.high[axis] = window->first[axis] + window->cells[axis] + last_face;
        if (axis == frame->info.dimensions - 1) {
            part.low[axis] = MAX(part.low[axis], slab.low);
            part.high[axis] = MIN(part.high[axis], slab.high);
        }
        part.bytes *= (size_t)MAX(part.high[axis] - part.low[axis], 0);
    }
    return part;
}

static void pack_part(const flue_view *view, const Part *part, float *packed) {
    const size_t width = (size_t)(part->high[0] - part->low[0]);
    for (int z = part->low[2]; z < part->high[2]; z++) {
        for (int y = part->low[1]; y < part->high[1]; y++) {
            const float *row = view->data + y * view->stride[1] + z * view->stride[2];
            memcpy(packed, row + part->low[0], width * sizeof(float));
            packed += width;
        }
    }
}

static void unpack_part(const float *packed, const Part *part, const Window *window,
                        const int64_t stride[3], float *values) {
    const size_t width = (size_t)(part->high[0] - part->low[0]);
    const int *first = window->first;
    for (int z = part->low[2]; z < part->high[2]; z++) {
        for (int y = part->low[1]; y < part->high[1]; y++) {
            float *row = values + (y - first[1]) * stride[1] + (z - first[2]) * stride[2];
            memcpy(row, packed, width * sizeof(float));
            packed += width;
        }
    }
}

bool send_window(Frame *frame, GridFields fields, const Window *window) {
    Buffer *message = &frame->renderer->buffers[BUFFER_MESSAGE];
    FOR_FIELDS (field, fields) {
        const flue_view view = view_of(frame->sim, library_field(fields, field));
        const Part part = part_of_rank(frame, library_field(fields, field), window, cluster->rank);
        if (part.bytes > 0) {
            CHECK(buffer_reserve(message, part.bytes, frame->problem));
            pack_part(&view, &part, message->data);
            cluster->send(0, message->data, part.bytes);
        }
    }
    return true;
}

bool fetch_window(Frame *frame, GridFields fields, const Window *window) {
    Buffer *copy = &frame->renderer->buffers[BUFFER_REMOTE_CELLS];
    Buffer *message = &frame->renderer->buffers[BUFFER_MESSAGE];
    const size_t bytes = window_floats(frame, fields, window) * sizeof(float);
    CHECK(buffer_reserve(copy, bytes, frame->problem));
    show_window(frame, fields, window, copy->data);
    ask_for_window(fields, window);
    const int64_t *stride = (fields.is_fine ? frame->gas.fields : frame->fields)->stride;
    FOR_FIELDS (field, fields) {
        const flue_view own = view_of(frame->sim, library_field(fields, field));
        for (int rank = 0; rank < cluster->count; rank++) {
            const Part part = part_of_rank(frame, library_field(fields, field), window, rank);
            if (part.bytes == 0) {
                continue;
            }
            CHECK(buffer_reserve(message, part.bytes, frame->problem));
            if (rank == 0) {
                pack_part(&own, &part, message->data);
            } else {
                cluster->receive(rank, message->data, part.bytes);
            }
            unpack_part(message->data, &part, window, stride,
                        window_values(frame, fields, field, copy->data));
        }
    }
    return true;
}

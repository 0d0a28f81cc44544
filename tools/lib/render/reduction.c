/* The owner of each plane averages it along x and y, and the first rank averages those results
 * along z, in order. So nothing depends on where the slabs are cut. A velocity is averaged over a
 * face of the block. The distance to solids takes the block's least, which keeps thin walls. */
#include "tools/lib/render/reduction.h"

#include "tools/lib/render/volume.h"
#include "tools/lib/support/cluster.h"

#include <float.h>

/* Distances are in cells, and level off a few cells out. Divided by a larger factor, they would put
 * the open air within SOLID_DILATION of a wall. */
enum { MAX_DISTANCE_DIVISOR = 2 };

static bool is_on_faces(const Reduction *reduction, int axis) {
    return reduction->field == FLUE_FIELD_U + axis;
}

static int result_count(const Reduction *reduction, int axis) {
    return reduction->cells[axis] + (is_on_faces(reduction, axis) ? 1 : 0);
}

/* Along one axis, returns the view's values that go into one of the result. */
static Span block_of(const Reduction *reduction, const flue_view *view, int axis, int index) {
    const int first = MIN(index * reduction->factor, view->count[axis] - 1);
    const int length = is_on_faces(reduction, axis) ? 1 : reduction->factor;
    return (Span){.first = first, .end = MIN(first + length, view->count[axis])};
}

static bool is_row_wanted(const Reduction *reduction, int y, int z) {
    return !reduction->is_wanted || reduction->is_wanted[y + (ptrdiff_t)z * reduction->cells[1]];
}

static size_t plane_bytes(const Reduction *reduction, int z) {
    size_t rows = 0;
    for (int y = 0; y < result_count(reduction, 1); y++) {
        rows += is_row_wanted(reduction, y, z);
    }
    return rows * (size_t)result_count(reduction, 0) * sizeof(float);
}

static float reduce_block(const Reduction *reduction, const float *plane, int64_t row_stride,
                          Span columns, Span rows) {
    float sum = 0, least = FLT_MAX;
    for (int y = rows.first; y < rows.end; y++) {
        for (int x = columns.first; x < columns.end; x++) {
            const float value = plane[x + y * row_stride];
            sum += value;
            least = MIN(least, value);
        }
    }
    if (reduction->field == FLUE_FIELD_DISTANCE) {
        return least / (float)MIN(reduction->factor, MAX_DISTANCE_DIVISOR);
    }
    return sum / (float)((columns.end - columns.first) * (rows.end - rows.first));
}

/* Packs the wanted rows of the view's plane `source`, which goes into the result's plane z. */
static void pack_plane(const Reduction *reduction, const flue_view *view, int source, int z,
                       float *packed) {
    const float *plane = view->data + source * view->stride[2];
    const int width = result_count(reduction, 0);
    for (int y = 0; y < result_count(reduction, 1); y++) {
        if (!is_row_wanted(reduction, y, z)) {
            continue;
        }
        if (reduction->factor == 1) {
            memcpy(packed, plane + y * view->stride[1], (size_t)width * sizeof(float));
        } else {
            const Span rows = block_of(reduction, view, 1, y);
            for (int x = 0; x < width; x++) {
                packed[x] = reduce_block(reduction, plane, view->stride[1],
                                         block_of(reduction, view, 0, x), rows);
            }
        }
        packed += width;
    }
}

static bool is_all_zero(const float *values, int count) {
    int x = 0;
    while (x < count && values[x] == 0) {
        x++;
    }
    return x == count;
}

/* Adds one of a block's planes to the result. */
static void add_plane(const Reduction *reduction, const float *packed, Span block, int source,
                      int z) {
    const int width = result_count(reduction, 0);
    const float share = 1 / (float)(block.end - block.first);
    for (int y = 0; y < result_count(reduction, 1); y++) {
        if (!is_row_wanted(reduction, y, z)) {
            continue;
        }
        float *row = reduction->result + y * reduction->stride[1] + z * reduction->stride[2];
        const bool is_first = source == block.first;
        if (reduction->field == FLUE_FIELD_DISTANCE) {
            for (int x = 0; x < width; x++) {
                row[x] = is_first ? packed[x] : MIN(row[x], packed[x]);
            }
        } else if (!is_all_zero(packed, width)) {
            for (int x = 0; x < width; x++) {
                row[x] = (is_first ? 0 : row[x]) + packed[x] * share;
            }
        }
        packed += width;
    }
}

/* Takes this rank's part in moving the planes of one owner. */
static void move_slab(const Frame *frame, const Reduction *reduction, int owner, float *message) {
    const flue_view view = view_of(frame->sim, reduction->field);
    const Slab slab = cluster->slab_of(frame->sim, reduction->field, owner);
    for (int z = slab.low / reduction->factor; z < result_count(reduction, 2); z++) {
        const Span block = block_of(reduction, &view, 2, z);
        const Span owned = {.first = MAX(block.first, slab.low), .end = MIN(block.end, slab.high)};
        const size_t bytes = owned.first < owned.end ? plane_bytes(reduction, z) : 0;
        for (int source = owned.first; source < owned.end && bytes > 0; source++) {
            if (owner == cluster->rank) {
                pack_plane(reduction, &view, source, z, message);
            } else {
                cluster->receive(owner, message, bytes);
            }
            if (is_first_rank()) {
                add_plane(reduction, message, block, source, z);
            } else {
                cluster->send(0, message, bytes);
            }
        }
    }
}

bool gather_reduced(Frame *frame, const Reduction *reduction) {
    Buffer *message = &frame->renderer->buffers[BUFFER_MESSAGE];
    const size_t floats = (size_t)result_count(reduction, 0) * (size_t)result_count(reduction, 1);
    CHECK(buffer_reserve(message, floats * sizeof(float), frame->problem));
    for (int owner = 0; owner < cluster->count; owner++) {
        if (is_first_rank() || owner == cluster->rank) {
            move_slab(frame, reduction, owner, message->data);
        }
    }
    return true;
}

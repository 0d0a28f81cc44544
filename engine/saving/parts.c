#include "engine/saving/parts.h"

#include "engine/saving/spool.h"

/* How far a rank has read. A damaged stream stays where the damage was found. */
typedef struct Progress {
    size_t position;
    size_t is_damaged; /* as wide, so that no padding is sent */
} Progress;

static Progress progress_of(const Stream *stream) {
    return (Progress){.position = stream->position, .is_damaged = stream->is_damaged};
}

static void set_progress(Stream *stream, Progress progress) {
    stream->position = progress.position;
    stream->is_damaged = progress.is_damaged;
}

/* Keeps where one process would have stopped: at the earliest damage, or else the furthest on. */
static void join_progress(void *value, const void *other, size_t size) {
    (void)size;
    Progress *a = value;
    const Progress *b = other;
    const bool is_further = b->position > a->position;
    if (a->is_damaged ? b->is_damaged && !is_further : b->is_damaged || is_further) {
        *a = *b;
    }
}

/* This also measures. */
static void write_parts(Stream *stream, SerializePart *part, void *context) {
    const size_t start = stream->position;
    if (stream->spool) {
        spool_begin_part(stream->spool);
    }
    part(stream, context);
    if (stream->spool) {
        spool_end_part(stream->spool);
    }
    stream->position = start + (size_t)ranks_total(stream->ranks, stream->position - start);
}

void serialize_parts(Stream *stream, SerializePart *part, void *context) {
    if (!is_reading(stream)) {
        write_parts(stream, part, context);
        return;
    }
    Progress progress = progress_of(stream);
    ranks_begin_turn(stream->ranks, &progress, sizeof progress);
    set_progress(stream, progress);
    part(stream, context);
    progress = progress_of(stream);
    ranks_end_turn(stream->ranks, &progress, sizeof progress);
    set_progress(stream, progress);
}

typedef struct SavedArray {
    const Grid *grid;
    float *values;
    Box nodes;
    float max_magnitude;
} SavedArray;

/* It stops at damage, since the zeros that it would read there cost time and memory. */
static void serialize_own_rows(Stream *stream, void *context) {
    const SavedArray *array = context;
    const Box own = own_part(array->grid, array->nodes);
    for (int z = own.low[2]; z < own.high[2] && !box_is_empty(own); z++) {
        for (int y = own.low[1]; y < own.high[1] && !stream->is_damaged; y++) {
            serialize_floats(stream, array->values + grid_index(array->grid, own.low[0], y, z),
                             (size_t)(own.high[0] - own.low[0]), array->max_magnitude);
        }
    }
}

static size_t bytes_before_own_rows(const SavedArray *array) {
    const Box own = own_part(array->grid, array->nodes);
    const int axis = slab_axis(array->grid);
    Box before = array->nodes;
    before.high[axis] = own.low[axis];
    return box_is_empty(own) ? 0 : sizeof(float) * (size_t)box_volume(before);
}

void serialize_array(Stream *stream, const Grid *grid, float *values, Box nodes,
                     float max_magnitude) {
    SavedArray array = {
        .grid = grid, .values = values, .nodes = nodes, .max_magnitude = max_magnitude};
    if (!is_reading(stream) || !stream->ranks) {
        serialize_parts(stream, serialize_own_rows, &array);
        return;
    }
    /* If the input ends before this rank's part, an earlier rank finds that. */
    const size_t skipped = bytes_before_own_rows(&array);
    if (!stream->is_damaged && skipped <= stream->end - stream->position) {
        stream->position += skipped;
        serialize_own_rows(stream, &array);
    }
    Progress progress = progress_of(stream);
    ranks_combine(stream->ranks, &progress, sizeof progress, join_progress);
    set_progress(stream, progress);
}

#include "tools/lib/formats/gathering.h"

#include "tools/lib/support/cluster.h"
#include "tools/lib/support/queries.h"

#include <stdlib.h>
#include <string.h>

enum {
    PIECE_VALUES = 1 << 16, /* enough to take longer on a network than the request for them */
    NO_MORE_REQUESTS = -1   /* as a request's field */
};

static size_t value_count(const flue_view *view, const RowRequest *request) {
    return (size_t)view->count[0] * (size_t)(request->high[1] - request->low[1]) *
           (size_t)(request->high[2] - request->low[2]);
}

static bool has_value_above(const float *values, size_t count, float threshold) {
    int is_above = 0;
#pragma omp simd reduction(| : is_above)
    for (size_t k = 0; k < count; k++) {
        is_above |= values[k] > threshold;
    }
    return is_above;
}

/* Copies rows that this rank owns. Returns false if they are to be skipped. */
static bool pack_own_rows(const flue_view *view, const RowRequest *request, float *values) {
    float *out = values;
    for (int z = request->low[2]; z < request->high[2]; z++) {
        for (int y = request->low[1]; y < request->high[1]; y++, out += view->count[0]) {
            memcpy(out, view->data + y * view->stride[1] + z * view->stride[2],
                   sizeof(float) * (size_t)view->count[0]);
        }
    }
    return !request->skips_faint ||
           has_value_above(values, value_count(view, request), request->threshold);
}

/* ---- The other ranks ------------------------------------------------------------------------ */

/* An answer is a flag, and then the values if that is set. */
static bool answer(flue_sim *sim, const RowRequest *request, Problem *problem) {
    const flue_view view = view_of(sim, request->field);
    const size_t count = value_count(&view, request);
    float *values = allocate(count, sizeof(float), problem);
    CHECK(values);
    const bool has_values = pack_own_rows(&view, request, values);
    cluster->send(0, &has_values, sizeof has_values);
    if (has_values) {
        cluster->send(0, values, count * sizeof(float));
    }
    free(values);
    return true;
}

static bool answer_requests(flue_sim *sim, Problem *problem) {
    for (;;) {
        RowRequest request;
        cluster->receive(0, &request, sizeof request);
        if (request.field == NO_MORE_REQUESTS) {
            return true;
        }
        CHECK(answer(sim, &request, problem));
    }
}

/* ---- The first rank ------------------------------------------------------------------------- */

bool write_on_first_rank(flue_sim *sim, bool (*write)(void *context, Problem *problem),
                         void *context, Problem *problem) {
    /* The first view after a change rebuilds the solids, which takes all ranks. */
    view_of(sim, FLUE_FIELD_U);
    if (!is_first_rank()) {
        return answer_requests(sim, problem);
    }
    const bool ok = write(context, problem);
    const RowRequest last = {.field = NO_MORE_REQUESTS};
    for (int rank = 1; cluster && rank < cluster->count; rank++) {
        cluster->send(rank, &last, sizeof last);
    }
    return ok;
}

/* Returns false if the rank has skipped its rows. */
static bool ask_rank(int rank, const flue_view *view, const RowRequest *request, float *values) {
    if (rank == cluster->rank) {
        return pack_own_rows(view, request, values);
    }
    bool has_values = false;
    cluster->send(rank, request, sizeof *request);
    cluster->receive(rank, &has_values, sizeof has_values);
    if (has_values) {
        cluster->receive(rank, values, value_count(view, request) * sizeof(float));
    }
    return has_values;
}

flue_view gather_rows(flue_sim *sim, const RowRequest *request, float *values) {
    const flue_view whole = view_of(sim, request->field);
    const int slab_axis = info_of(sim).dimensions - 1;
    flue_view gathered = whole;
    gathered.data = NULL;
    for (int axis = 1; axis < 3; axis++) {
        gathered.first[axis] = request->low[axis];
        gathered.count[axis] = request->high[axis] - request->low[axis];
        gathered.stride[axis] = gathered.stride[axis - 1] * gathered.count[axis - 1];
    }
    for (int rank = 0; rank < cluster->count; rank++) {
        const Slab slab = cluster->slab_of(sim, request->field, rank);
        RowRequest part = *request;
        part.low[slab_axis] = MAX(request->low[slab_axis], slab.low);
        part.high[slab_axis] = MIN(request->high[slab_axis], slab.high);
        if (part.low[slab_axis] >= part.high[slab_axis]) {
            continue;
        }
        float *place =
            values + (part.low[slab_axis] - request->low[slab_axis]) * gathered.stride[slab_axis];
        if (ask_rank(rank, &whole, &part, place)) {
            gathered.data = values;
        } else {
            memset(place, 0, value_count(&whole, &part) * sizeof(float));
        }
    }
    return gathered;
}

/* ---- Reading in order ----------------------------------------------------------------------- */

/* A piece has room for a row and the next one, however long they are. */
static int rows_in_piece(const flue_view *view) {
    return MAX(PIECE_VALUES / view->count[0], 2);
}

bool open_row_reader(RowReader *reader, flue_sim *sim, int32_t field, const flue_view *view,
                     Problem *problem) {
    *reader = (RowReader){.sim = sim, .field = field, .whole = *view};
    if (!cluster || !view->data) {
        reader->held = *view;
        memset(reader->held.first, 0, sizeof reader->held.first);
        return true;
    }
    reader->piece =
        allocate((size_t)rows_in_piece(view) * (size_t)view->count[0], sizeof(float), problem);
    return reader->piece != NULL;
}

void close_row_reader(RowReader *reader) {
    free(reader->piece);
}

static bool holds(const flue_view *view, const RowRequest *rows) {
    bool holds_all = true;
    for (int axis = 1; axis < 3; axis++) {
        holds_all &= rows->low[axis] >= view->first[axis] &&
                     rows->high[axis] <= view->first[axis] + view->count[axis];
    }
    return holds_all;
}

/* Adds the rows that will be read next: whole planes if they fit in a piece. */
static RowRequest filling_a_piece(const flue_view *whole, RowRequest rows) {
    const int room = rows_in_piece(whole);
    const int planes = rows.high[2] - rows.low[2];
    if (planes * whole->count[1] <= room) {
        rows.low[1] = 0;
        rows.high[1] = whole->count[1];
        rows.high[2] = MIN(rows.low[2] + room / whole->count[1], whole->count[2]);
    } else {
        rows.high[1] = MIN(rows.low[1] + room / planes, whole->count[1]);
    }
    return rows;
}

const float *read_row(RowReader *reader, int y, int z, int axis) {
    if (!reader->whole.data) {
        return NULL;
    }
    RowRequest wanted = {.field = reader->field, .low = {0, y, z}, .high = {0, y + 1, z + 1}};
    wanted.high[axis]++;
    const flue_view *held = &reader->held;
    if (!holds(held, &wanted)) {
        const RowRequest piece = filling_a_piece(&reader->whole, wanted);
        reader->held = gather_rows(reader->sim, &piece, reader->piece);
    }
    return held->data + (y - held->first[1]) * held->stride[1] +
           (z - held->first[2]) * held->stride[2];
}

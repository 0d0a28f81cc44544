/* A piece travels as its size and then its bytes. A size of 0 ends a rank's part. */
#include "engine/saving/spool.h"

#include "engine/core/numbers.h"
#include "engine/saving/crc32.h"

#include <string.h>

static bool has_sink(const Spool *spool) {
    return !spool->ranks || spool->ranks->rank == 0;
}

static void send_piece(const Spool *spool) {
    const Ranks *ranks = spool->ranks;
    ranks->send(ranks->context, 0, &spool->filled, sizeof spool->filled);
    if (spool->filled > 0) {
        ranks->send(ranks->context, 0, spool->sink->piece, spool->filled);
    }
    ranks->wait(ranks->context);
}

/* Returns false at the end of that rank's part. */
static bool receive_piece(Spool *spool, int from) {
    const Ranks *ranks = spool->ranks;
    ranks->receive(ranks->context, from, &spool->filled, sizeof spool->filled);
    ranks->wait(ranks->context);
    if (spool->filled > 0) {
        ranks->receive(ranks->context, from, spool->sink->piece, spool->filled);
        ranks->wait(ranks->context);
    }
    return spool->filled > 0;
}

void spool_flush(Spool *spool) {
    const Sink *sink = spool->sink;
    if (spool->filled == 0) {
        return;
    }
    if (has_sink(spool)) {
        spool->crc = crc32_after(spool->crc, sink->piece, spool->filled);
        sink->write(sink->context, sink->piece, spool->filled);
    } else {
        send_piece(spool);
    }
    spool->filled = 0;
}

void spool_write(Spool *spool, const void *bytes, size_t size) {
    const Sink *sink = spool->sink;
    if (!has_sink(spool) && !spool->is_own_part) {
        return;
    }
    for (size_t done = 0; done < size;) {
        const size_t taken = MIN(size - done, sink->piece_size - spool->filled);
        memcpy(sink->piece + spool->filled, (const char *)bytes + done, taken);
        spool->filled += taken;
        done += taken;
        if (spool->filled == sink->piece_size) {
            spool_flush(spool);
        }
    }
}

void spool_begin_part(Spool *spool) {
    spool->is_own_part = true;
}

void spool_end_part(Spool *spool) {
    spool->is_own_part = false;
    spool_flush(spool);
    if (!has_sink(spool)) {
        send_piece(spool);
        return;
    }
    for (int rank = 1; spool->ranks && rank < spool->ranks->count; rank++) {
        while (receive_piece(spool, rank)) {
            spool_flush(spool);
        }
    }
}

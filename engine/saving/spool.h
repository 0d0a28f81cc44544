/* Writes a checkpoint a piece at a time, so that no rank holds all of it. The first rank gives its
 * pieces to the sink, and the others send theirs to the first. */
#ifndef ENGINE_SAVING_SPOOL_H
#define ENGINE_SAVING_SPOOL_H

#include "engine/api/on_ranks.h"

typedef struct Spool {
    const Ranks *ranks; /* or NULL */
    const Sink *sink;
    size_t filled;    /* bytes of the sink's piece */
    uint32_t crc;     /* of all that the sink has been given */
    bool is_own_part; /* outside those, all ranks have the same bytes, and only the first's count */
} Spool;

void spool_write(Spool *spool, const void *bytes, size_t size);

/* Passes on what is in the piece. */
void spool_flush(Spool *spool);

/* All ranks call these round the writing of their parts, which reach the sink in rank order. */
void spool_begin_part(Spool *spool);
void spool_end_part(Spool *spool);

#endif

#include "tools/lib/support/cluster.h"

const Cluster *cluster;

void begin_turn(void *state, size_t size) {
    if (!is_first_rank()) {
        cluster->receive(cluster->rank - 1, state, size);
    }
}

/* The relay ends back at the first rank, which tells the others. */
void end_turn(void *state, size_t size) {
    if (!cluster || cluster->count == 1) {
        return;
    }
    cluster->send((cluster->rank + 1) % cluster->count, state, size);
    if (is_first_rank()) {
        cluster->receive(cluster->count - 1, state, size);
    }
    cluster->broadcast(state, size);
}

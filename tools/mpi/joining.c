#include "tools/mpi/joining.h"

#include "engine/api/on_ranks.h"
#include "tools/lib/support/cluster.h"

static Ranks *all_ranks;

static void send_bytes(int to, const void *bytes, size_t size) {
    all_ranks->send(all_ranks->context, to, bytes, size);
    all_ranks->wait(all_ranks->context);
}

static void receive_bytes(int from, void *bytes, size_t size) {
    all_ranks->receive(all_ranks->context, from, bytes, size);
    all_ranks->wait(all_ranks->context);
}

static void broadcast(void *bytes, size_t size) {
    ranks_broadcast(all_ranks, 0, bytes, size);
}

static bool any(bool flag) {
    return ranks_any(all_ranks, flag);
}

static flue_status create(const flue_grid *grid, const flue_settings *settings,
                          const flue_host *host, flue_sim **sim, flue_error *error) {
    return create_on_ranks(grid, settings, host, all_ranks, sim, error);
}

static Slab slab_of(flue_sim *sim, int32_t field, int rank) {
    const OwnedSlices slices = slices_owned_by(sim, field, rank);
    return (Slab){.low = slices.low, .high = slices.high};
}

void join_cluster(Ranks *ranks) {
    static Cluster joined = {.send = send_bytes,
                             .receive = receive_bytes,
                             .broadcast = broadcast,
                             .any = any,
                             .create = create,
                             .slab_of = slab_of,
                             .fetch_beside = fetch_slices_beside};
    all_ranks = ranks;
    joined.rank = ranks->rank;
    joined.count = ranks->count;
    cluster = &joined;
}

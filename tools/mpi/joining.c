#include "tools/mpi/joining.h"

#include "engine/api/on_ranks.h"
#include "tools/lib/support/cluster.h"
#include "tools/mpi/ending.h"
#include "tools/mpi/machine.h"
#include "tools/mpi/transport.h"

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

static void begin_own_turn(void *state, size_t size) {
    ranks_begin_turn(all_ranks, state, size);
}

static void end_own_turn(void *state, size_t size) {
    ranks_end_turn(all_ranks, state, size);
}

static void fit_host(flue_host *host) {
    transport_set_crowded(take_share_of_machine(host));
    all_ranks->most_threads = (int)ranks_largest(all_ranks, (float)host->threads);
}

static flue_status create(const flue_grid *grid, const flue_settings *settings,
                          const flue_host *host, flue_sim **sim, flue_error *error) {
    return create_on_ranks(grid, settings, host, all_ranks, sim, error);
}

static Slab slab_of(flue_sim *sim, int32_t field, int rank) {
    const OwnedSlices slices = slices_owned_by(sim, field, rank);
    return (Slab){.low = slices.low, .high = slices.high};
}

static flue_status save(flue_sim *sim, const void *attachment, size_t attachment_size,
                        WritePiece *write, void *context) {
    static unsigned char piece[1 << 20]; /* enough to make a message's latency negligible */
    const Sink sink = {
        .write = write, .context = context, .piece = piece, .piece_size = sizeof piece};
    return save_on_ranks(sim, attachment, attachment_size, &sink);
}

static flue_status load(ReadPiece *read, void *context, size_t size, const flue_host *host,
                        flue_sim **sim, size_t *attachment_offset, size_t *attachment_size,
                        flue_error *error) {
    const Source source = {.read = read, .context = context, .size = size};
    return load_on_ranks(&source, host, all_ranks, sim, attachment_offset, attachment_size, error);
}

void join_cluster(Ranks *ranks) {
    static Cluster joined = {.send = send_bytes,
                             .receive = receive_bytes,
                             .broadcast = broadcast,
                             .any = any,
                             .begin_turn = begin_own_turn,
                             .end_turn = end_own_turn,
                             .fit_host = fit_host,
                             .traffic = transport_traffic,
                             .at_failure = at_failure,
                             .create = create,
                             .save = save,
                             .load = load,
                             .slab_of = slab_of,
                             .discard_scratch = discard_scratch,
                             .fetch_beside = fetch_slices_beside};
    all_ranks = ranks;
    joined.rank = ranks->rank;
    joined.count = ranks->count;
    cluster = &joined;
}

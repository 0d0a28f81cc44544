/* Broadcasts and combinations follow a binomial tree, in log2(count) rounds. */
#include "engine/core/ranks.h"

#include "engine/core/error.h"
#include "engine/core/numbers.h"

static void send_now(const Ranks *ranks, int to, const void *bytes, size_t size) {
    ranks->send(ranks->context, to, bytes, size);
    ranks->wait(ranks->context);
}

static void receive_now(const Ranks *ranks, int from, void *bytes, size_t size) {
    ranks->receive(ranks->context, from, bytes, size);
    ranks->wait(ranks->context);
}

void ranks_broadcast(const Ranks *ranks, int root, void *bytes, size_t size) {
    if (!ranks) {
        return;
    }
    const int count = ranks->count;
    const int place = (ranks->rank - root + count) % count; /* counted from the root */
    for (int informed = 1; informed < count; informed *= 2) {
        if (place < informed && place + informed < count) {
            send_now(ranks, (ranks->rank + informed) % count, bytes, size);
        } else if (place >= informed && place < 2 * informed) {
            receive_now(ranks, (ranks->rank - informed + count) % count, bytes, size);
        }
    }
}

void ranks_combine(const Ranks *ranks, void *value, size_t size, Combine *combine) {
    if (!ranks) {
        return;
    }
    ENSURE(size <= MAX_COMBINED_BYTES, "%zu bytes are too many to combine", size);
    _Alignas(16) char other[MAX_COMBINED_BYTES];
    for (int distance = 1; distance < ranks->count; distance *= 2) {
        if (ranks->rank & distance) {
            send_now(ranks, ranks->rank - distance, value, size);
            break;
        }
        if (ranks->rank + distance < ranks->count) {
            receive_now(ranks, ranks->rank + distance, other, size);
            combine(value, other, size);
        }
    }
    ranks_broadcast(ranks, 0, value, size);
}

static void merge_bits(void *value, const void *other, size_t size) {
    for (size_t k = 0; k < size; k++) {
        ((unsigned char *)value)[k] |= ((const unsigned char *)other)[k];
    }
}

void ranks_merge(const Ranks *ranks, void *bytes, size_t size) {
    for (size_t done = 0; done < size; done += MAX_COMBINED_BYTES) {
        ranks_combine(ranks, (char *)bytes + done, MIN(size - done, MAX_COMBINED_BYTES),
                      merge_bits);
    }
}

bool ranks_any(const Ranks *ranks, bool flag) {
    ranks_merge(ranks, &flag, sizeof flag);
    return flag;
}

static void keep_larger(void *value, const void *other, size_t size) {
    (void)size;
    *(float *)value = MAX(*(float *)value, *(const float *)other);
}

float ranks_largest(const Ranks *ranks, float value) {
    ranks_combine(ranks, &value, sizeof value, keep_larger);
    return value;
}

static void add_whole_numbers(void *value, const void *other, size_t size) {
    (void)size;
    *(uint64_t *)value += *(const uint64_t *)other;
}

uint64_t ranks_total(const Ranks *ranks, uint64_t value) {
    ranks_combine(ranks, &value, sizeof value, add_whole_numbers);
    return value;
}

void ranks_begin_turn_among(const Ranks *ranks, RankRange turns, void *state, size_t size) {
    if (ranks->rank > turns.first && ranks->rank <= turns.last) {
        receive_now(ranks, ranks->rank - 1, state, size);
    }
}

void ranks_end_turn_among(const Ranks *ranks, RankRange turns, void *state, size_t size) {
    if (ranks->rank >= turns.first && ranks->rank < turns.last) {
        send_now(ranks, ranks->rank + 1, state, size);
    }
    ranks_broadcast(ranks, turns.last, state, size);
}

void ranks_begin_turn(const Ranks *ranks, void *state, size_t size) {
    if (ranks) {
        ranks_begin_turn_among(ranks, (RankRange){.last = ranks->count - 1}, state, size);
    }
}

void ranks_end_turn(const Ranks *ranks, void *state, size_t size) {
    if (ranks) {
        ranks_end_turn_among(ranks, (RankRange){.last = ranks->count - 1}, state, size);
    }
}

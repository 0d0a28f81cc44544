#include "tools/cli/rank_report.h"

#include "tools/lib/support/words.h"
#include "tools/lib/system/memory.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

Traffic traffic_so_far(void) {
    return cluster ? cluster->traffic() : (Traffic){0};
}

void add_traffic_since(Traffic *total, Traffic before) {
    const Traffic now = traffic_so_far();
    total->messages += now.messages - before.messages;
    total->bytes += now.bytes - before.bytes;
    total->waits += now.waits - before.waits;
    total->wait_seconds += now.wait_seconds - before.wait_seconds;
}

RankRecord *gather_rank_records(const Play *play, Traffic traffic, Problem *problem) {
    RankRecord *records = allocate((size_t)cluster->count, sizeof *records, problem);
    if (!records) {
        return NULL;
    }
    records[0] = (RankRecord){.threads = info_of(play->sim).threads,
                              .peak_bytes = peak_resident_bytes(),
                              .traffic = traffic};
    if (!is_first_rank()) {
        cluster->send(0, records, sizeof *records);
        return records;
    }
    for (int rank = 1; rank < cluster->count; rank++) {
        cluster->receive(rank, &records[rank], sizeof *records);
    }
    return records;
}

void summarize_ranks(const RankRecord *records) {
    int fewest = (int)records[0].threads;
    int most = fewest;
    for (int rank = 1; rank < cluster->count; rank++) {
        fewest = MIN(fewest, (int)records[rank].threads);
        most = MAX(most, (int)records[rank].threads);
    }
    fprintf(stderr, "%d rank%s of ", cluster->count, plural(cluster->count));
    if (fewest < most) {
        fprintf(stderr, "%d to ", fewest);
    }
    fprintf(stderr, "%d thread%s", most, plural(most));
}

void print_ranks_json(const RankRecord *records) {
    printf(", \"ranks\": %d, \"per_rank\": [", cluster->count);
    for (int rank = 0; rank < cluster->count; rank++) {
        const RankRecord *record = &records[rank];
        printf("%s{\"threads\": %" PRId64, rank ? ", " : "", record->threads);
        printf(", \"messages\": %" PRIu64, record->traffic.messages);
        printf(", \"bytes\": %" PRIu64, record->traffic.bytes);
        printf(", \"waits\": %" PRIu64, record->traffic.waits);
        printf(", \"wait_seconds\": %.6f", record->traffic.wait_seconds);
        printf(", \"peak_bytes\": %" PRIu64 "}", record->peak_bytes);
    }
    putchar(']');
}

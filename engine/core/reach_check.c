#include "engine/core/reach_check.h"

#include "engine/core/error.h"
#include "engine/core/numbers.h"

#include <stdlib.h>
#include <string.h>

enum {
    FIRST_USES = 3,
    SAMPLE_INTERVAL = 61, /* a prime, so that it does not fall on the same stage of every step */
    ROW_LEAD = 8          /* a row starts in the middle of the padding before its node 0 */
};

static int counter_of(const Stage *stage) {
    const uint64_t kernel = mix_bits((uintptr_t)stage->kernel);
    const uint64_t key = (uint64_t)stage->grid->length << 20 | (uint64_t)stage->reach;
    return (int)(mix_bits(kernel + key) % REACH_COUNTERS);
}

bool reach_check_is_due(ReachCheck *check, const Stage *stage) {
    /* On a grid that wraps, each stage runs by itself and may read the far side. A rank has
     * no memory for the far values. */
    if (!check->is_on || !stage->kernel || !stage->state || grid_wraps_rows(stage->grid) ||
        is_cut_into_slabs(stage->grid)) {
        return false;
    }
    const uint32_t use = check->uses[counter_of(stage)]++;
    return use < FIRST_USES || use % SAMPLE_INTERVAL == 0;
}

/* A run of a kernel on rows y_low up to y_high of plane z. It may read the entries from `first` up
 * to `end` of each array, counted from the array's start. */
typedef struct Probe {
    const Stage *stage;
    const void *args;
    int y_low, y_high, z;
    ptrdiff_t first, end;
} Probe;

/* The middle of the box at first, and after that anywhere in it. */
static int pick_node(Box box, int axis, uint32_t uses) {
    const uint64_t count = (uint64_t)(box.high[axis] - box.low[axis]);
    const uint64_t place = uses <= 1 ? count / 2 : mix_bits(3 * uses + (uint64_t)axis) % count;
    return box.low[axis] + (int)place;
}

static Probe choose_probe(const Stage *stage, const void *args, uint32_t uses) {
    const Grid *grid = stage->grid;
    Probe probe = {.stage = stage,
                   .args = args,
                   .y_low = pick_node(stage->box, 1, uses),
                   .z = pick_node(stage->box, 2, uses)};
    probe.y_high = probe.y_low + 1;
    ptrdiff_t start = grid_index(grid, -ROW_LEAD, probe.y_low, probe.z);
    ptrdiff_t slice_length = grid->stride[1];
    if (grid->dim == 3 &&
        (stage->reach > 0 || stage->reads_whole_slice)) { /* a whole plane, from its ghost row on */
        probe.y_low = stage->box.low[1];
        probe.y_high = stage->box.high[1];
        start = grid_index(grid, -ROW_LEAD, -1, probe.z);
        slice_length = grid->stride[2];
    }
    probe.first = MAX(grid->origin + start - stage->reach * slice_length, 0);
    probe.end = MIN(grid->origin + start + (stage->reach + 1) * slice_length, grid->length);
    return probe;
}

/* A snapshot holds all that the probe may write: the near part of each array, and the side output.
 */
static size_t near_bytes(const Probe *probe) {
    return sizeof(float) * (size_t)(probe->end - probe->first);
}

static size_t side_bytes(const Probe *probe) {
    return sizeof(float) * (size_t)probe->stage->side_output.count;
}

static size_t snapshot_size(const Probe *probe) {
    return near_bytes(probe) * (size_t)probe->stage->state->slot_count + side_bytes(probe);
}

typedef enum Direction { TO_SNAPSHOT, FROM_SNAPSHOT } Direction;

static void copy_bytes(Direction direction, char *snapshot, void *live, size_t bytes) {
    if (bytes > 0) {
        memcpy(direction == TO_SNAPSHOT ? snapshot : live,
               direction == TO_SNAPSHOT ? live : snapshot, bytes);
    }
}

static void copy_snapshot(const Probe *probe, Direction direction, char *snapshot) {
    const State *state = probe->stage->state;
    for (int slot = 0; slot < state->slot_count; slot++) {
        copy_bytes(direction, snapshot, state->slot_start[slot] + probe->first, near_bytes(probe));
        snapshot += near_bytes(probe);
    }
    copy_bytes(direction, snapshot, probe->stage->side_output.values, side_bytes(probe));
}

/* Flips most of each exponent. It also flips the sign and the digits in a pattern that differs from
 * entry to entry, so that no difference cancels it. Doing all that twice puts every value back. */
static void flip_bits(float *array, ptrdiff_t from, ptrdiff_t to) {
    for (ptrdiff_t k = from; k < to; k++) {
        uint32_t bits = 0;
        memcpy(&bits, &array[k], sizeof bits);
        bits ^= 0x3f000000u | ((uint32_t)k * 0x9e3779b1u & 0x807fffffu);
        memcpy(&array[k], &bits, sizeof bits);
    }
}

static void flip_far_values(const Probe *probe) {
    const State *state = probe->stage->state;
    for (int slot = 0; slot < state->slot_count; slot++) {
        float *array = state->slot_start[slot];
        flip_bits(array, 0, probe->first);
        flip_bits(array, probe->end, state->length);
    }
}

static void run_and_undo(const Probe *probe, char *before, char *result) {
    stage_run_rows(probe->stage, probe->args, probe->y_low, probe->y_high, probe->z);
    copy_snapshot(probe, TO_SNAPSHOT, result);
    copy_snapshot(probe, FROM_SNAPSHOT, before);
}

void reach_check_run(const ReachCheck *check, const Stage *stage, const void *args) {
    const Probe probe = choose_probe(stage, args, check->uses[counter_of(stage)]);
    const size_t size = snapshot_size(&probe);
    char *before = malloc(3 * size); /* not the host's allocator, which a step must never call */
    if (!before) {
        return;
    }
    char *expected = before + size;
    char *found = expected + size;
    copy_snapshot(&probe, TO_SNAPSHOT, before);
    run_and_undo(&probe, before, expected);
    flip_far_values(&probe);
    run_and_undo(&probe, before, found);
    flip_far_values(&probe);
    const bool is_same = memcmp(expected, found, size) == 0;
    free(before);
    ENSURE(is_same, "the stage \"%s\" reads further than its reach of %d, at row %d of plane %d",
           stage->name, stage->reach, probe.y_low, probe.z);
}

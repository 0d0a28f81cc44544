#include "engine/core/chain.h"

#include "engine/core/numbers.h"

#include <string.h>

enum {
    WORTH_SHARING = 16384, /* cell updates */
    BATCH_CELLS = 32768,   /* that a stage does at a time; shorter runs defeat prefetching */
    BLOCKS_PER_THREAD = 8, /* wanted, for balance */
    FEWEST_BLOCKS = 4      /* per thread: a chain is cut short rather than have fewer */
};

static int slice_axis(const Grid *grid) {
    return grid->dim - 1;
}

static void run_kernel(const Stage *stage, const void *args, int y_low, int y_high, int z) {
    const Grid *grid = stage->grid;
    const float *distance = stage->near > 0 ? grid->row_distance : NULL;
    for (int y = y_low, end = y_high; y < y_high; y = end, end = y_high) {
        const int row = grid_row(grid, y, z), x = stage->box.low[0];
        const bool cut = distance && distance[row] < stage->near;
        if (distance) {
            for (end = y + 1; end < y_high && (distance[row + end - y] < stage->near) == cut;) {
                end++;
            }
        }
        const Span span = {grid_index(grid, x, y, z),
                           {1, grid->stride[1], grid->stride[2]},
                           x,
                           y,
                           z,
                           stage->box.high[0] - x,
                           end - y,
                           row,
                           cut};
        stage->kernel(args, &span);
    }
}

void stage_run_now(const Stage *stage, const void *args) {
    for (int z = stage->box.low[2]; z < stage->box.high[2] && box_volume(stage->box) > 0; z++) {
        run_kernel(stage, args, stage->box.low[1], stage->box.high[1], z);
    }
}

/* Charges a worker's time to stages, and reads the clock only when the stage changes. */
typedef struct Stopwatch {
    Chain *chain;
    int worker, timer;
    double since;
} Stopwatch;

static Stopwatch start_watch(Chain *chain, int worker) {
    return (Stopwatch){chain, worker, chain->links[0].timer, monotonic_seconds()};
}

static void charge(Stopwatch *watch, int next_timer) {
    const double now = monotonic_seconds();
    watch->chain->busy[watch->worker][watch->timer] += now - watch->since;
    watch->since = now;
    watch->timer = next_timer;
}

static void run_link(Stopwatch *watch, const Link *link, int y_low, int y_high, int z) {
    const Stage *stage = &link->stage;
    const flue_host *host = watch->chain->team->host;
    y_low = MAX(y_low, stage->box.low[1]);
    y_high = MIN(y_high, stage->box.high[1]);
    if (y_low >= y_high || z < stage->box.low[2] || z >= stage->box.high[2]) {
        return;
    }
    if (link->timer != watch->timer) {
        charge(watch, link->timer);
    }
    const double start = host->trace ? monotonic_seconds() : 0;
    if (stage->kernel) {
        run_kernel(stage, link->args, y_low, y_high, z);
    }
    for (int k = 0; k < MAX_BATCH; k++) {
        if (stage->out[k].field && stage->out[k].halo) {
            halo_push(stage->out[k].halo, stage->grid, stage->out[k].field, y_low, y_high, z);
        }
    }
    if (host->trace) {
        host->trace(host->context, watch->worker, stage->name, start, monotonic_seconds());
    }
}

static int batch_rows(const Grid *grid) {
    return MAX(2, BATCH_CELLS / grid->cells[0] & ~1);
}

/* Stage k covers the slices from low + low_lean lag to high + high_lean lag. */
static void sweep(Stopwatch *watch, int low, int low_lean, int high, int high_lean) {
    const Chain *chain = watch->chain;
    const Grid *grid = chain->links[0].stage.grid;
    const int pace = grid->dim == 2 ? batch_rows(grid) : 1;
    const int end = high + (high_lean + 1) * chain->links[chain->count - 1].lag;
    for (int front = low; front < end; front += pace) {
        for (const Link *link = chain->links; link < chain->links + chain->count; link++) {
            const int from = MAX(front - link->lag, low + low_lean * link->lag);
            const int to = MIN(front + pace - link->lag, high + high_lean * link->lag);
            if (grid->dim == 2) {
                run_link(watch, link, from, to, 0);
            } else if (from < to) {
                run_link(watch, link, 0, grid->cells[1] + 1, from);
            }
        }
    }
}

static void run_block_and_seams(void *context, int block, int worker) {
    Chain *chain = context;
    const Grid *grid = chain->links[0].stage.grid;
    const int slices = grid->cells[slice_axis(grid)], last = chain->blocks - 1;
    const int low = slices * block / chain->blocks, high = slices * (block + 1) / chain->blocks;
    Stopwatch watch = start_watch(chain, worker);
    sweep(&watch, low, block > 0, block < last ? high : high + 1, block < last ? -1 : 0);
    if (block > 0 && atomic_fetch_add(&chain->seams[block - 1], 1) == 1) {
        sweep(&watch, low, -1, low, 1);
    }
    if (block < last && atomic_fetch_add(&chain->seams[block], 1) == 1) {
        sweep(&watch, high, -1, high, 1);
    }
    charge(&watch, 0);
}

/* With no stage lagging, any set of rows can go through the whole chain by itself. */
static void run_rows(void *context, int block, int worker) {
    Chain *chain = context;
    const Grid *grid = chain->links[0].stage.grid;
    const Box all = grid_face_box(grid);
    const int64_t rows = (int64_t)all.high[1] * all.high[2];
    const int end = (int)(rows * (block + 1) / chain->blocks);
    Stopwatch watch = start_watch(chain, worker);
    for (int row = (int)(rows * block / chain->blocks); row < end;) {
        const int y = row % all.high[1];
        const int count = MIN(MIN(batch_rows(grid), end - row), all.high[1] - y);
        for (int k = 0; k < chain->count; k++) {
            run_link(&watch, &chain->links[k], y, y + count, row / all.high[1]);
        }
        row += count;
    }
    charge(&watch, 0);
}

/* The slices that a seam takes from each of its blocks. */
static int depth_of(const Link *last) {
    return last->lag + last->stage.reach;
}

void chain_finish(Chain *chain) {
    if (chain->count == 0) {
        return;
    }
    const Link *last = &chain->links[chain->count - 1];
    const Grid *grid = last->stage.grid;
    double work = 0;
    for (int k = 0; k < chain->count; k++) {
        work += box_volume(chain->links[k].stage.box);
    }
    const int wanted = chain->team->shared ? chain->team->size * BLOCKS_PER_THREAD : 1;
    chain->blocks = (int)CLAMP(2 * work / WORTH_SHARING, 1, wanted);
    if (last->lag > 0) {
        const int fitting = grid->cells[slice_axis(grid)] / (2 * depth_of(last));
        chain->blocks = CLAMP(fitting, 1, chain->blocks);
        for (int seam = 0; seam < chain->blocks; seam++) {
            atomic_store_explicit(&chain->seams[seam], 0, memory_order_relaxed);
        }
    }
    team_run(chain->team, last->lag > 0 ? run_block_and_seams : run_rows, chain, chain->blocks);
    chain->count = 0;
}

static int deepest_allowed(const Chain *chain, const Grid *grid) {
    if (!chain->team->shared || box_volume(grid_box(grid)) * 4 < WORTH_SHARING) {
        return INT32_MAX;
    }
    return grid->cells[slice_axis(grid)] / (2 * FEWEST_BLOCKS * chain->team->size);
}

static void append(Chain *chain, const Stage *stage, const void *args, size_t args_size) {
    int lag = 0;
    if (chain->count > 0) {
        /* Stay behind what this stage reads, and off what the last one has yet to read. */
        const Link *last = &chain->links[chain->count - 1];
        lag = last->lag + MAX(stage->reach, last->stage.reach);
        if (chain->count == MAX_STAGES || stage->grid != last->stage.grid ||
            lag + stage->reach > deepest_allowed(chain, stage->grid)) {
            chain_finish(chain);
            lag = 0;
        }
    }
    Link *link = &chain->links[chain->count++];
    link->stage = *stage;
    link->lag = lag;
    link->timer = chain->timer;
    if (args) {
        memcpy(link->args, args, args_size);
    }
}

void chain_add(Chain *chain, const Stage *stage, const void *args, size_t args_size) {
    if (box_volume(stage->box) == 0) {
        return;
    }
    if (!stage->grid->periodic[1] && !stage->grid->periodic[2]) {
        append(chain, stage, args, args_size);
        return;
    }
    /* These ghosts come from the far side of the grid, so each waits for all of its stage. */
    Stage inside = *stage, ghosts = *stage;
    memset(inside.out, 0, sizeof inside.out);
    ghosts.kernel = NULL;
    append(chain, &inside, args, args_size);
    chain_finish(chain);
    append(chain, &ghosts, NULL, 0);
    chain_finish(chain);
}

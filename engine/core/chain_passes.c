#include "engine/core/chain_passes.h"

#include "engine/core/numbers.h"
#include "engine/core/system.h"

/* These change only the speed, which flue-bench measures, and never a result. */
enum {
    /* Cell updates in a chain. With fewer, handing a part to another thread costs what it saves. */
    UPDATES_WORTH_SHARING = 16384,
    /* Every thread takes part in starting a pass, so a large team needs this many for each. */
    UPDATES_WORTH_A_THREAD = 512,
    /* A smaller block costs about as much to claim as to run. */
    FEWEST_UPDATES_PER_BLOCK = 2048,
    /* Cells that a stage does before the next takes over. Shorter runs defeat prefetching, and
     * longer ones leave the cache before the next stage reads them. */
    CELLS_PER_TURN = 32768,
    /* Fewer blocks leave a thread idle while the last finishes, and more add seams. */
    BLOCKS_PER_THREAD = 8
};

/* Charges a worker's time to timers, and reads the clock only when the timer changes. */
typedef struct Stopwatch {
    Chain *chain;
    int worker, timer;
    double since;
} Stopwatch;

static Stopwatch start_watch(Chain *chain, int worker) {
    return (Stopwatch){.chain = chain,
                       .worker = worker,
                       .timer = chain->queue[0].timer,
                       .since = monotonic_seconds()};
}

static void charge_time(Stopwatch *watch) {
    const double now = monotonic_seconds();
    watch->chain->busy[watch->worker][watch->timer] += now - watch->since;
    watch->since = now;
}

/* Runs one stage on those of rows y_low up to y_high of plane z that lie in its box. */
static void run_rows(Stopwatch *watch, const QueuedStage *queued, int y_low, int y_high, int z) {
    const Stage *stage = &queued->stage;
    const flue_host *host = watch->chain->team->host;
    y_low = MAX(y_low, stage->box.low[1]);
    y_high = MIN(y_high, stage->box.high[1]);
    if (y_low >= y_high || z < stage->box.low[2] || z >= stage->box.high[2]) {
        return;
    }
    if (queued->timer != watch->timer) {
        charge_time(watch);
        watch->timer = queued->timer;
    }
    const double start = host->trace ? monotonic_seconds() : 0;
    if (stage->kernel) {
        stage_run_rows(stage, queued->args, y_low, y_high, z);
    }
    stage_fill_ghosts(stage, y_low, y_high, z);
    if (host->trace) {
        host->trace(host->context, watch->worker, stage->name, start, monotonic_seconds());
    }
}

/* The same for rows of cells, with the last faces that lie beyond them. Those faces must go with
 * the last cells, since in an array of centres they are those cells' ghosts. */
static void run_stage(Stopwatch *watch, const QueuedStage *queued, int y_low, int y_high, int z) {
    const Grid *grid = queued->stage.grid;
    if (y_low >= y_high) {
        return;
    }
    if (y_high == grid->cells[1]) {
        y_high++;
    }
    run_rows(watch, queued, y_low, y_high, z);
    if (z == grid->cells[2] - 1) {
        run_rows(watch, queued, y_low, y_high, z + 1);
    }
}

static int rows_per_turn(const Grid *grid) {
    return MAX(2, CELLS_PER_TURN / grid->cells[0] & ~1);
}

/* A block or a seam, as the picture in chain.h shows them. A stage covers the slices from
 * low + low_slope lag up to high + high_slope lag. */
typedef struct Trapezoid {
    int low, low_slope;
    int high, high_slope;
} Trapezoid;

static void sweep(Stopwatch *watch, Trapezoid tile) {
    const Chain *chain = watch->chain;
    const QueuedStage *last = &chain->queue[chain->count - 1];
    const Grid *grid = last->stage.grid;
    const int slices_per_turn = grid->dim == 2 ? rows_per_turn(grid) : 1;
    const int end = tile.high + (tile.high_slope + 1) * last->lag;
    for (int front = tile.low; front < end; front += slices_per_turn) {
        for (const QueuedStage *queued = chain->queue; queued <= last; queued++) {
            const int lag = queued->lag;
            const int from = MAX(front - lag, tile.low + tile.low_slope * lag);
            const int to = MIN(front + slices_per_turn - lag, tile.high + tile.high_slope * lag);
            if (grid->dim == 2) {
                run_stage(watch, queued, from, to, 0);
            } else if (from < to) {
                run_stage(watch, queued, 0, grid->cells[1], from);
            }
        }
    }
}

/* Notes that a block beside the seam is done, and fills the seam if the other one is too. */
static void arrive_at_seam(Stopwatch *watch, int seam, int slice) {
    if (atomic_fetch_add(&watch->chain->finished_beside[seam], 1) == 0) {
        return;
    }
    PassObserver *observer = watch->chain->team->observer;
    const double start = observer ? monotonic_seconds() : 0;
    sweep(watch, (Trapezoid){.low = slice, .low_slope = -1, .high = slice, .high_slope = 1});
    if (observer) {
        observer->times[seam + 1].seam_seconds = monotonic_seconds() - start;
    }
}

static void run_block_and_seams(void *context, int block, int worker) {
    Chain *chain = context;
    const Grid *grid = chain->queue[0].stage.grid;
    const int slices = grid->own.high - grid->own.low;
    const int low = grid->own.low + slices * block / chain->blocks;
    const int high = grid->own.low + slices * (block + 1) / chain->blocks;
    const bool is_first = block == 0;
    const bool is_last = block == chain->blocks - 1;
    const bool has_seam_below = !is_first || (chain->leaves_seams && low > 0);
    const bool has_seam_above = !is_last || (chain->leaves_seams && high < slice_count(grid));
    Stopwatch watch = start_watch(chain, worker);
    sweep(&watch, (Trapezoid){.low = low,
                              .low_slope = has_seam_below ? 1 : 0,
                              .high = high,
                              .high_slope = has_seam_above ? -1 : 0});
    if (!is_first) {
        arrive_at_seam(&watch, block - 1, low);
    }
    if (!is_last) {
        arrive_at_seam(&watch, block, high);
    }
    charge_time(&watch);
}

Box covered_cells(const Chain *chain, StageRange stages) {
    const Grid *grid = chain->queue[0].stage.grid;
    Box box = chain->queue[stages.first].stage.box;
    for (int k = stages.first + 1; k < stages.end; k++) {
        box = box_union(box, chain->queue[k].stage.box);
    }
    for (int axis = 0; axis < 3; axis++) {
        box.low[axis] = CLAMP(box.low[axis], 0, grid->cells[axis] - 1);
        box.high[axis] = CLAMP(box.high[axis], box.low[axis] + 1, grid->cells[axis]);
    }
    return box;
}

/* With no stage lagging, any set of rows can go through the whole chain by itself. Only the covered
 * rows are shared out, or the work on a small object would fall to a few of the blocks. */
static void run_block_of_rows(void *context, int block, int worker) {
    Chain *chain = context;
    const Grid *grid = chain->queue[0].stage.grid;
    const Box box = chain->covered;
    const int height = box.high[1] - box.low[1];
    const int64_t rows = (int64_t)height * (box.high[2] - box.low[2]);
    const int end = (int)(rows * (block + 1) / chain->blocks);
    Stopwatch watch = start_watch(chain, worker);
    for (int row = (int)(rows * block / chain->blocks); row < end;) {
        const int y = box.low[1] + row % height;
        const int z = box.low[2] + row / height;
        const int count = MIN(MIN(rows_per_turn(grid), end - row), box.high[1] - y);
        for (int k = chain->running.first; k < chain->running.end; k++) {
            run_stage(&watch, &chain->queue[k], y, y + count, z);
        }
        row += count;
    }
    charge_time(&watch);
}

double updates_worth_sharing(const Team *team) {
    return MAX(UPDATES_WORTH_SHARING, UPDATES_WORTH_A_THREAD * team->size);
}

/* A pass that is shared at all has paid for the whole team. So every thread gets the same number of
 * blocks, unless those would be too small. */
static int blocks_for(const Team *team, double updates) {
    if (updates < updates_worth_sharing(team)) {
        return 1;
    }
    const double worthwhile = 2 * updates / (double)UPDATES_WORTH_SHARING;
    const int per_thread = (int)CLAMP(worthwhile / team->size, 1, (double)BLOCKS_PER_THREAD);
    return (int)MIN(per_thread * team->size, updates / (double)FEWEST_UPDATES_PER_BLOCK);
}

bool can_split_by_rows(const Chain *chain) {
    bool needs_slices = chain->queue[chain->count - 1].lag > 0;
    for (int k = 0; k < chain->count; k++) {
        const Stage *stage = &chain->queue[k].stage;
        needs_slices |= stage->grid->dim == 3 && stage->reads_whole_slice;
    }
    return !needs_slices;
}

static int blocks_for_stages(const Chain *chain, StageRange stages, Slices slices) {
    if (!chain->team->shared) {
        return 1;
    }
    double updates = 0;
    for (int k = stages.first; k < stages.end; k++) {
        const Stage *stage = &chain->queue[k].stage;
        updates += box_volume(box_in_slices(stage->grid, stage->box, slices));
    }
    return blocks_for(chain->team, updates);
}

void run_by_rows(Chain *chain, StageRange stages, Slices slices) {
    chain->running = stages;
    chain->covered =
        box_in_slices(chain->queue[0].stage.grid, covered_cells(chain, stages), slices);
    if (!box_is_empty(chain->covered)) {
        chain->blocks = blocks_for_stages(chain, stages, slices);
        team_run(chain->team, run_block_of_rows, chain, chain->blocks);
    }
}

/* A seam takes this many slices from each of its blocks, and two seams must not meet. */
int most_blocks_of_slices(const Chain *chain) {
    const QueuedStage *last = &chain->queue[chain->count - 1];
    const Slices own = last->stage.grid->own;
    const int seam_depth = last->lag + last->reach;
    return MAX((own.high - own.low) / MAX(2 * seam_depth, 1), 1);
}

void run_by_slices(Chain *chain, bool leaves_seams) {
    const int wanted = blocks_for_stages(chain, all_stages(chain), chain->queue[0].stage.grid->own);
    const int most = MIN(most_blocks_of_slices(chain), wanted);
    chain->blocks = most > chain->team->size ? most - most % chain->team->size : most;
    chain->leaves_seams = leaves_seams;
    for (int seam = 0; seam < chain->blocks; seam++) {
        atomic_store_explicit(&chain->finished_beside[seam], 0, memory_order_relaxed);
    }
    team_run(chain->team, run_block_and_seams, chain, chain->blocks);
}

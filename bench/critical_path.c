/* A discrete-event simulation of team_run: the worker whose clock is earliest acts next. */
#include "bench/critical_path.h"

/* What a worker does next. It goes round the first three until no block is left. */
typedef enum Action { CLAIM_BLOCK, ARRIVE_AT_LOW_SEAM, ARRIVE_AT_HIGH_SEAM, REST } Action;

typedef struct ModelWorker {
    double clock; /* s */
    Action next;
    int block;      /* that it claimed last */
    int first, end; /* its own blocks that nobody has claimed */
} ModelWorker;

typedef struct Model {
    const BlockTime *times;
    int blocks, size;
    ModelWorker workers[MAX_THREADS];
    int finished_beside[MAX_BLOCKS]; /* for the seam below each block, how many of its two blocks */
} Model;

/* Returns -1 if all are resting. */
static int earliest_worker(const Model *model) {
    int earliest = -1;
    for (int k = 0; k < model->size; k++) {
        const ModelWorker *worker = &model->workers[k];
        if (worker->next != REST &&
            (earliest < 0 || worker->clock < model->workers[earliest].clock)) {
            earliest = k;
        }
    }
    return earliest;
}

/* A worker takes its own blocks from one end, and then others' from the other. Returns -1 if none
 * is left. */
static int claim_block(Model *model, int worker) {
    for (int k = 0; k < model->size; k++) {
        const int owner = (worker + k) % model->size;
        ModelWorker *from = &model->workers[owner];
        if (from->first < from->end) {
            return (k == 0) == works_upwards(owner) ? from->first++ : --from->end;
        }
    }
    return -1;
}

/* The second worker to arrive at the seam below a block fills it. Returns the time that takes. */
static double arrive_at_seam(Model *model, int block) {
    const bool exists = block > 0 && block < model->blocks;
    return exists && ++model->finished_beside[block] == 2 ? model->times[block].seam_seconds : 0;
}

static void act(Model *model, int index) {
    ModelWorker *worker = &model->workers[index];
    if (worker->next == ARRIVE_AT_LOW_SEAM) {
        worker->clock += arrive_at_seam(model, worker->block);
        worker->next = ARRIVE_AT_HIGH_SEAM;
    } else if (worker->next == ARRIVE_AT_HIGH_SEAM) {
        worker->clock += arrive_at_seam(model, worker->block + 1);
        worker->next = CLAIM_BLOCK;
    } else {
        worker->block = claim_block(model, index);
        worker->clock += worker->block < 0 ? 0 : model->times[worker->block].seconds;
        worker->next = worker->block < 0 ? REST : ARRIVE_AT_LOW_SEAM;
    }
}

double critical_path(const BlockTime *times, int blocks, int workers) {
    Model model = {.times = times, .blocks = blocks, .size = workers};
    for (int k = 0; k < workers; k++) {
        model.workers[k] = (ModelWorker){
            .next = CLAIM_BLOCK, .first = blocks * k / workers, .end = blocks * (k + 1) / workers};
    }
    double latest = 0;
    for (int worker; (worker = earliest_worker(&model)) >= 0;) {
        latest = model.workers[worker].clock;
        act(&model, worker);
    }
    return latest;
}

#include "engine/core/team.h"

#include "engine/core/numbers.h"
#include "engine/core/system.h"
#include "kernels/kernels.h"

#ifdef _OPENMP
#include <omp.h>
#define HAVE_OPENMP true
#else
#define HAVE_OPENMP false
#endif

enum { SPINS_BEFORE_YIELDING = 200 };

/* Worker.unclaimed holds two numbers of this many bits, so that one atomic exchange covers both. */
enum { BLOCK_BITS = 16, BLOCK_MASK = (1 << BLOCK_BITS) - 1 };

static uint32_t pack_range(int first, int end) {
    return (uint32_t)first | (uint32_t)end << BLOCK_BITS;
}

void team_resize(Team *team, int threads) {
    if (threads == 0) {
        flue_machine machine = {0};
        topology_count(&machine);
        threads = machine.default_threads;
    }
    const bool has_threads = team->host->run_tasks || HAVE_OPENMP || system_has_thread_pool();
    team->size = has_threads ? threads : 1;
    placement_destroy(team->placement);
    team->placement = placement_create(team->host->pin, team->size);
}

void team_free(Team *team) {
    placement_destroy(team->placement);
}

/* Spins briefly, since the next pass usually comes within microseconds. After that it offers the
 * core to the thread that it may be waiting for, in case the two share one. */
static void wait_a_little(int *spins) {
    if (++*spins < SPINS_BEFORE_YIELDING) {
        cpu_relax();
    } else {
        system_yield();
    }
}

/* Work stealing. The owner takes blocks from one end and others from the other, so each keeps to
 * adjacent rows. Returns -1 if none is left. */
static int claim_block(Worker *from, bool takes_first) {
    uint32_t range = atomic_load(&from->unclaimed);
    for (;;) {
        const int first = (int)(range & BLOCK_MASK);
        const int end = (int)(range >> BLOCK_BITS);
        if (first >= end) {
            return -1;
        }
        const uint32_t rest = takes_first ? pack_range(first + 1, end) : pack_range(first, end - 1);
        if (atomic_compare_exchange_weak(&from->unclaimed, &range, rest)) {
            return takes_first ? first : end - 1;
        }
    }
}

/* Runs blocks until none is left. The leader may start a new pass at any time when this thread
 * holds no block, so team->pass is read only after a block has been claimed. */
static void run_blocks(Team *team, int worker) {
    for (int k = 0; k < team->size; k++) {
        const int owner = (worker + k) % team->size;
        const bool takes_first = (k == 0) == works_upwards(owner);
        for (int block; (block = claim_block(&team->workers[owner], takes_first)) >= 0;) {
            team->pass(team->pass_context, block, worker);
            atomic_fetch_sub(&team->unfinished, 1);
        }
    }
}

static void follow(Team *team, int worker) {
    unsigned seen = 0;
    for (int spins = 0; !atomic_load(&team->dismissed); wait_a_little(&spins)) {
        const unsigned epoch = atomic_load(&team->epoch);
        if (epoch != seen) {
            seen = epoch;
            spins = 0;
            run_blocks(team, worker);
        }
    }
}

static void take_part(void *context, int32_t worker) {
    Team *team = context;
    const uint64_t mode = float_mode_enter();
    placement_enter(team->placement, worker);
    if (atomic_fetch_add(&team->arrivals, 1) == 0) {
        team->leader = worker;
        team->job(team->job_context);
        atomic_store(&team->dismissed, true);
    } else {
        follow(team, worker);
    }
    placement_leave(team->placement, worker);
    float_mode_restore(mode);
}

void team_lead(Team *team, bool worth_waking, void job(void *context), void *context) {
    team->job = job;
    team->job_context = context;
    team->shared = worth_waking && team->size > 1;
    team->passes = 0;
    team->shared_seconds = 0;
    atomic_store(&team->epoch, 0);
    atomic_store(&team->arrivals, 0);
    atomic_store(&team->dismissed, false);
    if (!team->shared) {
        take_part(team, 0);
    } else if (team->host->run_tasks) {
        team->host->run_tasks(team->host->context, take_part, team, team->size);
    } else {
#ifdef _OPENMP
#pragma omp parallel num_threads(team->size)
        take_part(team, omp_get_thread_num());
#else
        system_run_tasks(take_part, team, team->size);
#endif
    }
}

static void run_observed(const Team *team, Pass *pass, void *context, int blocks) {
    PassObserver *observer = team->observer;
    double start = monotonic_seconds();
    for (int block = 0; block < blocks; block++) {
        BlockTime *time = &observer->times[block];
        time->seam_seconds = 0;
        pass(context, block, team->leader);
        const double end = monotonic_seconds();
        time->seconds = end - start - time->seam_seconds;
        start = end;
    }
    observer->pass_done(observer->context, observer->times, blocks);
}

void team_run(Team *team, Pass *pass, void *context, int blocks) {
    if (team->observer) {
        run_observed(team, pass, context, blocks);
        return;
    }
    if (!team->shared || blocks == 1) {
        for (int block = 0; block < blocks; block++) {
            pass(context, block, team->leader);
        }
        return;
    }
    const double start = monotonic_seconds();
    team->pass = pass;
    team->pass_context = context;
    atomic_store(&team->unfinished, blocks);
    for (int worker = 0; worker < team->size; worker++) {
        const int first = blocks * worker / team->size;
        const int end = blocks * (worker + 1) / team->size;
        atomic_store_explicit(&team->workers[worker].unclaimed, pack_range(first, end),
                              memory_order_release);
    }
    atomic_fetch_add(&team->epoch, 1);
    run_blocks(team, team->leader);
    for (int spins = 0; atomic_load(&team->unfinished) > 0;) {
        wait_a_little(&spins);
    }
    team->passes++;
    team->shared_seconds += monotonic_seconds() - start;
}

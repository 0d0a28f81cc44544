#include "engine/core/team.h"

#include "engine/core/numbers.h"
#include "kernels/kernels.h"

#include <sched.h>

#ifdef _OPENMP
#include <omp.h>
#define HAVE_OPENMP true
#else
#define HAVE_OPENMP false
#endif

void team_resize(Team *team, int threads) {
    if (threads == 0) {
        flue_machine machine = {0};
        topology_count(&machine);
        threads = machine.default_threads;
    }
    team->size = HAVE_OPENMP || team->host->run_tasks ? threads : 1;
    placement_destroy(team->placement);
    team->placement = placement_create(team->host->pin, team->size);
}

void team_free(Team *team) {
    placement_destroy(team->placement);
}

/* Spins briefly, then offers the core to whoever we may be waiting for. */
static void wait_a_little(int *spins) {
    if (++*spins < 200) {
        cpu_relax();
    } else {
        sched_yield();
    }
}

/* The owner takes from the front and others from the back, so each keeps to adjacent rows. */
static int claim(Worker *from, bool is_owner) {
    uint32_t range = atomic_load(&from->unclaimed);
    while ((range & 0xffff) < range >> 16) {
        if (atomic_compare_exchange_weak(&from->unclaimed, &range,
                                         is_owner ? range + 1 : range - 0x10000)) {
            return (int)(is_owner ? range & 0xffff : (range >> 16) - 1);
        }
    }
    return -1;
}

/* A pass cannot end while we hold one of its blocks, so only then is it safe to read. */
static void work(Team *team, int worker) {
    for (int k = 0; k < team->size; k++) {
        Worker *from = &team->workers[(worker + k) % team->size];
        for (int block; (block = claim(from, k == 0)) >= 0;) {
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
            work(team, worker);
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
#endif
    }
}

void team_run(Team *team, Pass *pass, void *context, int blocks) {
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
        const int first = blocks * worker / team->size, end = blocks * (worker + 1) / team->size;
        atomic_store_explicit(&team->workers[worker].unclaimed, (uint32_t)(first | end << 16),
                              memory_order_release);
    }
    atomic_fetch_add(&team->epoch, 1);
    work(team, team->leader);
    for (int spins = 0; atomic_load(&team->unfinished) > 0;) {
        wait_a_little(&spins);
    }
    team->passes++;
    team->shared_seconds += monotonic_seconds() - start;
}

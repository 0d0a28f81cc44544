/* A rank's binding is the set of processors that its launcher lets it use. Ranks whose bindings
 * overlap, as all do with `mpirun --bind-to none`, divide the cores equally, as they do the grid.
 */
#include "tools/mpi/machine.h"

#include "engine/core/topology.h"
#include "tools/lib/support/cluster.h"
#include "tools/lib/support/macros.h"
#include "tools/mpi/grace.h"

#include <mpi.h>
#include <sched.h>
#include <stdio.h>
#include <sys/resource.h>
#include <unistd.h>

typedef struct LocalRank {
    pid_t process;
    cpu_set_t binding;
} LocalRank;

static struct {
    int ranks;           /* on this machine */
    int sharers;         /* those whose bindings overlap this one's, itself among them */
    int sharers_before;  /* those of them with a lower number */
    int own_processors;  /* in this rank's binding */
    int used_processors; /* in any rank's */
} local;

void survey_machine(void) {
    MPI_Comm machine;
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &machine);
    int own_index = 0;
    MPI_Comm_rank(machine, &own_index);
    MPI_Comm_size(machine, &local.ranks);
    LocalRank own = {.process = getpid()};
    sched_getaffinity(0, sizeof own.binding, &own.binding);
    cpu_set_t used = own.binding;
    for (int index = 0; index < local.ranks; index++) {
        LocalRank other = own;
        MPI_Bcast(&other, sizeof other, MPI_BYTE, index, machine);
        grace_watch(other.process);
        CPU_OR(&used, &used, &other.binding);
        cpu_set_t common;
        CPU_AND(&common, &own.binding, &other.binding);
        if (index == own_index || CPU_COUNT(&common) > 0) {
            local.sharers++;
            local.sharers_before += index < own_index;
        }
    }
    local.own_processors = CPU_COUNT(&own.binding);
    local.used_processors = CPU_COUNT(&used);
    MPI_Comm_free(&machine);
}

/* By default mpirun binds each of one or two ranks to a single core. */
static void note_narrow_binding(int asked_threads) {
    cpu_set_t launcher;
    if (sched_getaffinity(getppid(), sizeof launcher, &launcher) != 0) {
        return;
    }
    const int available = CPU_COUNT(&launcher);
    const bool is_narrow = asked_threads == 0 ? 2 * local.used_processors <= available
                                              : asked_threads > local.own_processors &&
                                                    local.used_processors < available;
    if (is_narrow) {
        fprintf(stderr,
                "note: the binding leaves %d of this machine's %d processors idle; to use them "
                "all, give mpirun --bind-to none, or --map-by slot:PE=CORES_OF_A_RANK\n",
                available - local.used_processors, available);
    }
}

static int share_of_threads(const flue_machine *machine) {
    int threads = MIN(machine->default_threads, machine->cores / local.sharers);
    if (machine->cpu_quota > 0) {
        threads = MIN(threads, (int)machine->cpu_quota / local.ranks);
    }
    return MAX(threads, 1);
}

/* A limit from ulimit is each process's own, so it is not to be divided. */
static bool is_own_limit(uint64_t bytes) {
    struct rlimit addresses;
    struct rlimit data;
    return (getrlimit(RLIMIT_AS, &addresses) == 0 && addresses.rlim_cur == bytes) ||
           (getrlimit(RLIMIT_DATA, &data) == 0 && data.rlim_cur == bytes);
}

bool take_share_of_machine(flue_host *host) {
    flue_machine machine = {.size = sizeof machine};
    flue_get_machine(&machine);
    if (is_first_rank()) {
        note_narrow_binding(host->threads);
    }
    if (host->threads == 0) {
        host->threads = share_of_threads(&machine);
    }
    if (host->max_bytes == 0 && !is_own_limit(machine.memory)) {
        host->max_bytes = machine.memory / (uint64_t)local.ranks;
    }
    if (host->pin != FLUE_PIN_NONE && local.sharers > 1) {
        topology_keep_share(local.sharers_before, local.sharers);
    }
    const bool exceeds_quota =
        machine.cpu_quota > 0 && (float)(host->threads * local.ranks) > machine.cpu_quota;
    const bool is_crowded =
        exceeds_quota || host->threads * local.sharers > machine.hardware_threads;
#ifdef _OPENMP
    if (!is_crowded) { /* in a crowd, OpenMP's threads would spin on each other's cores */
        host->run_tasks = NULL;
    }
#endif
    return is_crowded;
}

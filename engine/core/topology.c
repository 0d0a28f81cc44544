/* Counting cores and pinning threads, through hwloc where the build has it. */
#include "engine/core/topology.h"

#include "engine/core/numbers.h"
#include "engine/core/system.h"

#include <stdlib.h>

#ifdef _OPENMP
#include <omp.h>
#endif

/* OMP_PROC_BIND has already pinned the calling thread, so hwloc would see one core. */
static bool openmp_places_threads(void) {
#ifdef _OPENMP
    return omp_get_proc_bind() != omp_proc_bind_false;
#else
    return false;
#endif
}

static int usable_processors(void) {
#ifdef _OPENMP
    return omp_get_num_procs();
#else
    return system_processors();
#endif
}

#ifdef FLUE_HAVE_HWLOC
#include <hwloc.h>

struct Placement {
    hwloc_topology_t topology;
    hwloc_cpuset_t place[MAX_THREADS];  /* where each worker is pinned */
    hwloc_cpuset_t former[MAX_THREADS]; /* where its thread could run before */
};

static hwloc_topology_t load_topology(void) {
    hwloc_topology_t topology = NULL;
    if (openmp_places_threads() || hwloc_topology_init(&topology) != 0) {
        return NULL;
    }
    hwloc_topology_set_flags(topology, HWLOC_TOPOLOGY_FLAG_IS_THISSYSTEM |
                                           HWLOC_TOPOLOGY_FLAG_RESTRICT_TO_CPUBINDING |
                                           HWLOC_TOPOLOGY_FLAG_DONT_CHANGE_BINDING);
    if (hwloc_topology_load(topology) != 0) {
        hwloc_topology_destroy(topology);
        return NULL;
    }
    return topology;
}

static unsigned count_of(hwloc_topology_t topology, hwloc_obj_type_t type, int *depth) {
    *depth = hwloc_get_type_or_below_depth(topology, type);
    return hwloc_get_nbobjs_by_depth(topology, *depth);
}

static void count_cores(flue_machine *machine) {
    hwloc_topology_t topology = load_topology();
    if (topology) {
        int depth = 0;
        machine->cores = (int)count_of(topology, HWLOC_OBJ_CORE, &depth);
        machine->hardware_threads = (int)count_of(topology, HWLOC_OBJ_PU, &depth);
        hwloc_topology_destroy(topology);
    }
}

void topology_keep_share(int share, int count) {
    hwloc_topology_t topology = load_topology();
    if (!topology) {
        return;
    }
    int depth = 0;
    const int cores = (int)count_of(topology, HWLOC_OBJ_CORE, &depth);
    const int first = share * cores / count;
    const int end = MAX((share + 1) * cores / count, first + 1);
    hwloc_cpuset_t kept = hwloc_bitmap_alloc();
    if (kept) {
        for (int core = first; core < end; core++) {
            hwloc_bitmap_or(kept, kept,
                            hwloc_get_obj_by_depth(topology, depth, (unsigned)core)->cpuset);
        }
        hwloc_set_cpubind(topology, kept, HWLOC_CPUBIND_PROCESS);
        hwloc_bitmap_free(kept);
    }
    hwloc_topology_destroy(topology);
}

Placement *placement_create(int pin, int threads) {
    Placement *placement = pin == FLUE_PIN_NONE ? NULL : calloc(1, sizeof *placement);
    if (!placement || !(placement->topology = load_topology())) {
        free(placement);
        return NULL;
    }
    const bool spread = pin == FLUE_PIN_SPREAD || pin == FLUE_PIN_SPREAD_SMT;
    int depth = 0;
    const unsigned places = count_of(
        placement->topology, pin >= FLUE_PIN_COMPACT_SMT ? HWLOC_OBJ_PU : HWLOC_OBJ_CORE, &depth);
    for (unsigned worker = 0; worker < (unsigned)threads; worker++) {
        const unsigned place = spread ? worker * places / (unsigned)threads : worker % places;
        placement->place[worker] =
            hwloc_get_obj_by_depth(placement->topology, depth, place)->cpuset;
        placement->former[worker] = hwloc_bitmap_alloc_full();
    }
    return placement;
}

void placement_destroy(Placement *placement) {
    if (placement) {
        for (int worker = 0; worker < MAX_THREADS; worker++) {
            hwloc_bitmap_free(placement->former[worker]);
        }
        hwloc_topology_destroy(placement->topology);
        free(placement);
    }
}

void placement_enter(Placement *placement, int worker) {
    if (placement && placement->former[worker] &&
        hwloc_get_cpubind(placement->topology, placement->former[worker], HWLOC_CPUBIND_THREAD) ==
            0) {
        hwloc_set_cpubind(placement->topology, placement->place[worker], HWLOC_CPUBIND_THREAD);
    }
}

void placement_leave(Placement *placement, int worker) {
    if (placement && placement->former[worker]) {
        hwloc_set_cpubind(placement->topology, placement->former[worker], HWLOC_CPUBIND_THREAD);
    }
}

#else

static void count_cores(flue_machine *machine) {
    (void)machine;
    (void)openmp_places_threads;
}

void topology_keep_share(int share, int count) {
    (void)share;
    (void)count;
}

Placement *placement_create(int pin, int threads) {
    (void)pin;
    (void)threads;
    return NULL;
}

void placement_destroy(Placement *placement) {
    (void)placement;
}

void placement_enter(Placement *placement, int worker) {
    (void)placement;
    (void)worker;
}

void placement_leave(Placement *placement, int worker) {
    (void)placement;
    (void)worker;
}

#endif

void topology_count(flue_machine *machine) {
    machine->cores = machine->hardware_threads = usable_processors();
    count_cores(machine);
    machine->cpu_quota = (float)system_cpu_quota();
    int threads = MIN(machine->cores, MAX_THREADS);
    if (machine->cpu_quota > 0) {
        threads = MIN(threads, (int)machine->cpu_quota);
    }
#ifdef _OPENMP
    threads = MIN(threads, omp_get_max_threads());
#endif
    machine->default_threads = MAX(threads, 1);
}

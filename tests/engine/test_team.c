/* Threads from a host, from OpenMP, and none. This also runs under ThreadSanitizer. Code that may
 * run off the main thread asserts nothing: it returns an Outcome, which the test then checks. */
#include "engine/core/system.h"
#include "engine/core/topology.h"
#include "tests/engine/task_threads.h"
#include "tests/support.h"

#include <errno.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <sys/stat.h>
#include <time.h>

enum { TEAM_SIZE = 3, FRAMES = 4, BALLS = 2100 };

static void run_tasks_backwards(void *context, flue_task *task, void *work, int32_t count) {
    for (int k = count - 1; k >= 0; k--) {
        task(work, k);
    }
}

static flue_host host_with(int threads) {
    DEFAULT(host, host);
    host.threads = threads;
    return host;
}

/* ---- A scene with fire, a moving solid and balls, large enough to be shared among threads --- */

typedef struct Outcome {
    flue_status status; /* of the first call that failed */
    flue_stats stats;   /* of the last frame */
    uint64_t hash;
    pthread_t caller;
} Outcome;

static flue_status add_objects(flue_sim *sim) {
    const flue_shape burner = sphere_at(0.06f, 0.2f, 0.5f, 0.1f);
    DEFAULT(emitter, emitter);
    emitter.fuel = 1;
    emitter.temperature = 900;

    flue_shape paddle = sphere_at(0.06f, 0.6f, 0.5f, 0.1f);
    paddle.kind = FLUE_SHAPE_BOX;
    paddle.spin[2] = 90;
    DEFAULT(obstacle, obstacle);

    flue_point points[BALLS] = {0};
    for (int k = 0; k < BALLS; k++) {
        points[k].position[0] = 0.004f * (float)(k % 30);
        points[k].position[1] = 0.0001f * (float)k;
    }
    DEFAULT(body, balls);
    balls.kind = FLUE_BODY_BALLS;
    balls.points = points;
    balls.point_count = BALLS;

    flue_status status = flue_add_emitter(sim, &burner, &emitter, NULL);
    if (status == FLUE_OK) {
        status = flue_add_obstacle(sim, &paddle, &obstacle, NULL);
    }
    if (status == FLUE_OK) {
        status = flue_add_body(sim, NULL, &balls, NULL);
    }
    return status;
}

static Outcome run_scene(const flue_host *host, int dimensions) {
    const flue_grid grid = dimensions == 3 ? grid_of(40, 24, 64) : grid_of(40, 300, 0);
    DEFAULT(settings, settings);
    settings.heat_buoyancy = 0.01f;
    settings.confinement = 2;
    settings.burn_rate = 2;
    settings.expansion = 2;
    settings.body_substeps = 2;

    Outcome outcome = {.caller = pthread_self()};
    flue_stats_init(&outcome.stats);
    flue_sim *sim = NULL;
    outcome.status = flue_create(&grid, &settings, host, &sim, NULL);
    if (outcome.status == FLUE_OK) {
        outcome.status = add_objects(sim);
    }
    for (int frame = 0; frame < FRAMES && outcome.status == FLUE_OK; frame++) {
        outcome.status = flue_step(sim, 0.01, &outcome.stats);
    }
    if (outcome.status == FLUE_OK) {
        outcome.status = flue_state_hash(sim, &outcome.hash);
    }
    flue_destroy(sim);
    return outcome;
}

/* Equal hashes mean nothing unless the scene ran: its fire burnt and its air moved. */
static void assert_ran(const Outcome *outcome) {
    OK(outcome->status);
    assert_true(outcome->stats.fuel_burnt > 0);
    assert_true(outcome->stats.cfl > 0);
    assert_true(outcome->stats.iterations > 0);
}

static void assert_ran_on_team(const Outcome *outcome, int threads) {
    assert_ran(outcome);
    assert_int_equal(outcome->stats.threads, threads);
    assert_true(outcome->stats.syncs > 0);
}

/* ---- The tests ------------------------------------------------------------------------------ */

static bool has_several_bits(unsigned bits) {
    return (bits & (bits - 1)) != 0;
}

/* A trace function that sets a bit for each thread that works. On a busy machine one thread could
 * take every block, so it pauses here until another has had one. The order is relaxed so as to add
 * no synchronisation that would hide a race from ThreadSanitizer. */
static void note_worker(void *context, int32_t thread, const char *kernel, double start,
                        double end) {
    atomic_uint *workers = context;
    const unsigned bit = 1u << thread;
    if (!has_several_bits(atomic_fetch_or_explicit(workers, bit, memory_order_relaxed) | bit)) {
        nanosleep(&(struct timespec){.tv_nsec = 1000000}, NULL);
    }
}

TEST(a_hosts_tasks_may_run_together_or_in_any_order) {
    for (int dimensions = 2; dimensions <= 3; dimensions++) {
        flue_host host = host_with(1);
        const Outcome alone = run_scene(&host, dimensions);
        assert_ran(&alone);

        host = host_with(TEAM_SIZE);
        host.run_tasks = run_tasks_backwards;
        const Outcome backwards = run_scene(&host, dimensions);
        assert_ran_on_team(&backwards, TEAM_SIZE);
        assert_int_equal(backwards.hash, alone.hash);

        atomic_uint workers = 0;
        host.run_tasks = run_tasks_together;
        host.trace = note_worker;
        host.context = &workers;
        const Outcome together = run_scene(&host, dimensions);
        assert_ran_on_team(&together, TEAM_SIZE);
        assert_true(has_several_bits(workers));
        assert_int_equal(together.hash, alone.hash);
    }
}

static void *run_on_one_thread(void *outcome) {
    const flue_host host = host_with(1);
    *(Outcome *)outcome = run_scene(&host, 2);
    return NULL;
}

TEST(simulations_run_at_once_from_threads_and_openmp_regions) {
    Outcome here, beside, in_region[3];
    pthread_t other;
    assert_int_equal(pthread_create(&other, NULL, run_on_one_thread, &beside), 0);
    run_on_one_thread(&here);
    assert_int_equal(pthread_join(other, NULL), 0);
    assert_ran(&here);
    assert_ran(&beside);
    assert_int_equal(beside.hash, here.hash);

#pragma omp parallel for num_threads(2) schedule(static)
    for (int k = 0; k < 3; k++) {
        in_region[k] = run_scene(NULL, 2);
    }
    for (int k = 0; k < 3; k++) {
        assert_ran(&in_region[k]);
        assert_int_equal(in_region[k].hash, here.hash);
    }
#ifdef _OPENMP
    assert_false(pthread_equal(in_region[0].caller, in_region[2].caller));
#endif
}

/* A trace function that keeps the affinity of the thread that works. */
static void note_affinity(void *context, int32_t thread, const char *kernel, double start,
                          double end) {
    sched_getaffinity(0, sizeof(cpu_set_t), context);
}

/* Pinning needs hwloc, and changes nothing on a single core. */
static bool pinning_narrows_affinity(void) {
    Placement *placement = placement_create(FLUE_PIN_SPREAD, 2);
    const bool is_supported = placement != NULL;
    placement_destroy(placement);
    return is_supported && this_machine().cores > 1;
}

TEST(a_call_leaves_the_threads_affinity_and_float_mode_alone) {
    cpu_set_t before, during, after;
    assert_int_equal(sched_getaffinity(0, sizeof before, &before), 0);
    during = before;
    flue_host host = host_with(2);
    host.pin = FLUE_PIN_SPREAD;
    host.run_tasks = run_tasks_backwards; /* so that both tasks pin this very thread */
    host.trace = note_affinity;
    host.context = &during;
    const Outcome outcome = run_scene(&host, 2);
    assert_ran_on_team(&outcome, 2);
    if (pinning_narrows_affinity()) {
        assert_true(CPU_COUNT(&during) < CPU_COUNT(&before));
    }
    assert_int_equal(sched_getaffinity(0, sizeof after, &after), 0);
    assert_true(CPU_EQUAL(&before, &after));

    /* The engine's floating-point mode would flush this to zero. */
    volatile float subnormal = 1e-39f;
    assert_true(subnormal * 0.5f > 0);
}

static void make_directory(const char *path) {
    assert_true(mkdir(path, 0777) == 0 || errno == EEXIST);
}

static void write_text(const char *path, const char *text) {
    FILE *file = fopen(path, "w");
    assert_non_null(file);
    assert_true(fputs(text, file) >= 0);
    assert_int_equal(fclose(file), 0);
}

/* The quota in cores of a process that has this line in /proc/self/cgroup. */
static double quota_of(const char *membership) {
    write_text("groups/member", membership);
    return control_group_quota("groups/member", "groups");
}

TEST(the_tightest_quota_of_a_group_and_its_ancestors_counts) {
    make_directory("groups");
    make_directory("groups/a");
    make_directory("groups/a/b");
    make_directory("groups/cpu");
    write_text("groups/a/cpu.max", "150000 100000\n");
    write_text("groups/a/b/cpu.max", "max 100000\n");
    write_text("groups/cpu/cpu.cfs_quota_us", "300000\n");
    write_text("groups/cpu/cpu.cfs_period_us", "100000\n");
    NEAR(quota_of("0::/\n"), 0, 0);        /* cgroup v2, with no quota */
    NEAR(quota_of("0::/a/b\n"), 1.5, 0);   /* cgroup v2, with its parent's */
    NEAR(quota_of("4:cpu:/gone\n"), 3, 0); /* cgroup v1, with only the root in sight */
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_hosts_tasks_may_run_together_or_in_any_order),
        cmocka_unit_test(simulations_run_at_once_from_threads_and_openmp_regions),
        cmocka_unit_test(a_call_leaves_the_threads_affinity_and_float_mode_alone),
        cmocka_unit_test(the_tightest_quota_of_a_group_and_its_ancestors_counts)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

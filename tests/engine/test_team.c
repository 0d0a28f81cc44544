/* Threads from a host, from OpenMP, and none. This also runs under ThreadSanitizer. */
#include "engine/core/topology.h"
#include "tests/support.h"

#include <pthread.h>
#include <sched.h>
#include <sys/stat.h>

typedef struct Call {
    flue_task *task;
    void *work;
    int32_t index;
} Call;

static void *make_call(void *call) {
    ((Call *)call)->task(((Call *)call)->work, ((Call *)call)->index);
    return NULL;
}

/* On threads of their own, or with a context, one after another and backwards. */
static void run_tasks(void *context, flue_task *task, void *work, int32_t count) {
    pthread_t threads[8];
    Call calls[8];
    for (int k = count - 1; k >= 0; k--) {
        calls[k] = (Call){task, work, k};
        context ? (void)make_call(&calls[k])
                : (void)pthread_create(&threads[k], NULL, make_call, &calls[k]);
    }
    for (int k = 0; k < count && !context; k++) {
        pthread_join(threads[k], NULL);
    }
}

static uint64_t busy_scene(const flue_host *host, int depth) {
    DEFAULT(settings, settings);
    DEFAULT(emitter, emitter);
    DEFAULT(obstacle, obstacle);
    DEFAULT(body, body);
    settings.heat_buoyancy = 0.01f,
    settings.confinement = settings.burn_rate = settings.expansion = 2, settings.body_substeps = 2;
    emitter.fuel = 1, emitter.temperature = 900;
    flue_sim *sim = create(grid_of(40, depth ? 24 : 300, depth), &settings, host);
    flue_shape shape = sphere_at(0.06f, 0.2f, 0.5f, 0.1f);
    flue_point points[2100] = {0};
    for (int k = 0; k < 2100; k++) {
        points[k].position[0] = 0.004f * (float)(k % 30),
        points[k].position[1] = 0.0001f * (float)k;
    }
    body.kind = FLUE_BODY_BALLS, body.points = points, body.point_count = 2100;
    flue_add_emitter(sim, &shape, &emitter, NULL);
    shape.center[1] = 0.6f, shape.kind = FLUE_SHAPE_BOX, shape.spin[2] = 90;
    flue_add_obstacle(sim, &shape, &obstacle, NULL);
    flue_add_body(sim, NULL, &body, NULL);
    for (int frame = 0; frame < 4; frame++) {
        flue_step(sim, 0.01, NULL);
    }
    uint64_t hash = 0;
    flue_state_hash(sim, &hash);
    flue_destroy(sim);
    return hash;
}

static void *run_alone(void *hash) {
    DEFAULT(host, host);
    host.threads = 1;
    *(uint64_t *)hash = busy_scene(&host, 0);
    return NULL;
}

TEST(a_hosts_tasks_may_run_together_or_in_any_order) {
    DEFAULT(host, host);
    for (int depth = 0; depth <= 64; depth += 64) {
        host.threads = 1, host.run_tasks = NULL;
        const uint64_t wanted = busy_scene(&host, depth);
        host.threads = 3, host.run_tasks = run_tasks, host.context = NULL;
        assert_int_equal(busy_scene(&host, depth), wanted);
        host.context = &host;
        assert_int_equal(busy_scene(&host, depth), wanted);
    }
}

TEST(simulations_run_at_once_from_threads_and_openmp_regions) {
    uint64_t hashes[5] = {0};
    pthread_t other;
    pthread_create(&other, NULL, run_alone, &hashes[0]);
    run_alone(&hashes[1]);
    pthread_join(other, NULL);
#pragma omp parallel for num_threads(2)
    for (int k = 2; k < 5; k++) {
        hashes[k] = busy_scene(NULL, 0);
    }
    for (int k = 1; k < 5; k++) {
        assert_int_equal(hashes[k], hashes[0]);
    }
}

TEST(a_call_leaves_the_threads_affinity_and_float_mode_alone) {
    cpu_set_t before, after;
    volatile float tiny = 1e-39f;
    DEFAULT(host, host);
    host.pin = FLUE_PIN_SPREAD, host.threads = 2, host.run_tasks = run_tasks, host.context = &host;
    sched_getaffinity(0, sizeof before, &before);
    busy_scene(&host, 0);
    sched_getaffinity(0, sizeof after, &after);
    assert_true(CPU_EQUAL(&before, &after) && tiny * 0.5f > 0);
}

static void put(const char *path, const char *text) {
    FILE *file = fopen(path, "w");
    assert_non_null(file);
    fputs(text, file);
    fclose(file);
}

TEST(the_tightest_quota_of_a_group_and_its_ancestors_counts) {
    mkdir("groups", 0777), mkdir("groups/a", 0777), mkdir("groups/a/b", 0777),
        mkdir("groups/cpu", 0777);
    put("groups/a/cpu.max", "150000 100000\n");
    put("groups/a/b/cpu.max", "max 100000\n");
    put("groups/cpu/cpu.cfs_quota_us", "300000\n");
    put("groups/cpu/cpu.cfs_period_us", "100000\n");
    const char *const members[] = {"0::/\n", "0::/a/b\n", "4:cpu:/gone\n"};
    for (int k = 0; k < 3; k++) {
        put("groups/member", members[k]);
        NEAR(topology_quota("groups/member", "groups"), 1.5 * k, 0);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_hosts_tasks_may_run_together_or_in_any_order),
        cmocka_unit_test(simulations_run_at_once_from_threads_and_openmp_regions),
        cmocka_unit_test(a_call_leaves_the_threads_affinity_and_float_mode_alone),
        cmocka_unit_test(the_tightest_quota_of_a_group_and_its_ancestors_counts)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

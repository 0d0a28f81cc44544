/* The calls on forces, and that forces give the same bits however they are run. */
#include "engine/api/sim.h"
#include "tests/engine/task_threads.h"
#include "tests/support.h"

static const float bend[3][3] = {{-0.3f, -0.2f, 0}, {0, 0.1f, 0.05f}, {0.3f, 0, 0}};

/* Fills each block with NaNs, so that a cell which is read before it is written shows. */
static void *dirty_allocate(void *context, size_t bytes, size_t alignment) {
    ++*(int *)context;
    void *block = aligned_alloc(alignment, (bytes / alignment + 1) * alignment);
    return block ? memset(block, 0xff, bytes) : NULL;
}

static void plain_release(void *context, void *block) {
    (void)context;
    free(block);
}

static flue_force force_of_kind(int32_t kind) {
    DEFAULT(force, force);
    force.kind = kind;
    force.point_count = 3;
    force.points = bend[0];
    return force;
}

typedef enum Variant {
    FLAT,
    PERIODIC,
    DEEP_WITH_DETAIL,
    FOLLOWING,
    WITH_FLIP,
    WITH_SPH,
    VARIANTS
} Variant;

static flue_grid grid_for(Variant variant) {
    flue_grid grid = variant == DEEP_WITH_DETAIL ? grid_of(19, 14, 9)
                     : variant >= WITH_FLIP      ? grid_of(27, 20, 0)
                                                 : grid_of(75, 56, 0);
    for (int side = 0; side < 6 && variant < WITH_FLIP; side++) {
        grid.boundary[side] = variant == PERIODIC ? FLUE_BOUNDARY_PERIODIC : FLUE_BOUNDARY_OPEN;
    }
    grid.detail = variant == DEEP_WITH_DETAIL ? 2 : 1;
    grid.follow = variant == FOLLOWING;
    return grid;
}

/* Every kind, spinning, some masked, and some across the grid's sides. */
static flue_sim *create_with_all_forces(Variant variant, const flue_host *host) {
    DEFAULT(settings, settings);
    settings.confinement = settings.turbulence = 2;
    settings.confinement_mask = FLUE_MASK_HEAT;
    settings.turbulence_mask = FLUE_MASK_SMOKE;
    settings.heat_buoyancy = 0.003f;
    settings.liquid_method = variant == WITH_SPH ? FLUE_LIQUIDS_SPH : FLUE_LIQUIDS_FLIP;
    flue_sim *sim = create(grid_for(variant), &settings, host);
    DEFAULT(emitter, emitter);
    emitter.density = 1;
    emitter.temperature = 200;
    const flue_shape source = sphere_at(0.6f, 0.6f, 0.3f, 0.25f);
    OK(flue_add_emitter(sim, &source, &emitter, NULL));
    add_solid(sim, sphere_at(0.8f, 0.5f, 0.3f, 0.1f));
    if (variant >= WITH_FLIP) {
        DEFAULT(liquid, liquid);
        const flue_shape pool = sphere_at(0.4f, 0.2f, 0, 0.25f);
        OK(flue_add_liquid(sim, &liquid, NULL));
        OK(flue_pour(sim, &pool, 0, NULL));
    }
    uint64_t seed = (uint64_t)variant + 1;
    for (int32_t kind = FLUE_FORCE_PUSH; kind <= FLUE_FORCE_BURST; kind++) {
        flue_force force = force_of_kind(kind);
        force.strength = force.inward = force.lift = uniform(&seed, 0.3f, 1);
        force.falloff = uniform(&seed, 0, 0.1f);
        force.eddy_size = 0.3f;
        force.mask = (kind + (int)variant) % 4 % 3;
        force.stop = uniform(&seed, 0.04f, 0.1f);
        const float x = uniform(&seed, 0, 1.3f);
        flue_shape shape = sphere_at(x, uniform(&seed, 0, 1), 0.3f, 0.25f);
        shape.spin[2] = 90;
        OK(flue_add_force(sim, &shape, &force, NULL));
    }
    return sim;
}

static uint64_t hash_after_run(Variant variant, bool varies) {
    int allocations = 0;
    DEFAULT(host, host);
    DEFAULT(machine, machine);
    OK(flue_get_machine(&machine));
    host.threads = 1;
    host.context = &allocations;
    host.run_tasks = run_tasks_together;
    host.allocate = dirty_allocate;
    host.release = plain_release;
    flue_sim *sim = create_with_all_forces(variant, &host);
    for (int frame = 0; frame < 4; frame++) {
        if (varies) {
            do {
                host.isa = host.isa % FLUE_ISA_NEON + 1;
            } while (!(machine.isas >> host.isa & 1));
            host.threads = 1 + frame % 3;
            sim = reloaded(sim, &host);
        }
        sim->runtime.chain.reach_check.is_on = !varies && frame == 1;
        OK(flue_refit(sim, 1.0 / 60));
        const int before = allocations;
        run_frames(sim, 1, 1.0 / 60);
        assert_int_equal(allocations, before);
    }
    double smoke = 0;
    OK(flue_total(sim, FLUE_FIELD_DENSITY, &smoke));
    WITHIN_RANGE(smoke, 0.01, 1);
    const uint64_t hash = hash_of(sim);
    flue_destroy(sim);
    return hash;
}

TEST(forces_give_the_same_bits_on_any_threads_and_kernels_and_after_a_checkpoint) {
    for (Variant variant = FLAT; variant < VARIANTS; variant++) {
        assert_int_equal(hash_after_run(variant, true), hash_after_run(variant, false));
    }
}

TEST(a_force_can_be_read_changed_listed_and_removed) {
    flue_sim *sim = create(grid_of(16, 16, 0), NULL, NULL);
    flue_force force = force_of_kind(FLUE_FORCE_CURVE);
    flue_id id = 0;
    OK(flue_add_force(sim, NULL, &force, &id));
    assert_int_equal(flue_next_id(sim, FLUE_KIND_FORCE, 0), id);
    OK(flue_get_force(sim, id, &force));
    assert_ptr_not_equal(force.points, bend);
    force.strength = 2;
    OK(flue_set_force(sim, id, &force)); /* with the simulation's own points */
    OK(flue_get_force(sim, id, &force));
    NEAR(force.strength, 2, 0);
    NEAR(force.points[6], bend[2][0], 0);

    force.kind = FLUE_FORCE_BURST; /* which needs another field */
    OK(flue_set_force(sim, id, &force));
    run_frames(sim, 1, 0.01);
    OK(flue_remove(sim, id));
    assert_int_equal(flue_next_id(sim, FLUE_KIND_FORCE, 0), 0);
    flue_destroy(sim);
}

TEST(a_bad_force_is_refused_and_changes_nothing) {
    flue_sim *sim = create(grid_of(16, 16, 0), NULL, NULL);
    flue_force force = force_of_kind(FLUE_FORCE_CURVE);
    flue_id id = 0;
    OK(flue_add_force(sim, NULL, &force, &id));
    flue_force bad[5] = {force, force, force, force, force_of_kind(FLUE_FORCE_DRAG)};
    bad[0].point_count = 1;
    bad[1].points = NULL;
    bad[2].points = (const float[9]){0, NAN};
    bad[3].start = 2;
    bad[3].stop = 1;
    bad[4].strength = -1;
    for (int k = 0; k < 5; k++) {
        assert_int_equal(flue_add_force(sim, NULL, &bad[k], NULL), FLUE_ERROR_ARGUMENT);
        assert_int_equal(flue_set_force(sim, id, &bad[k]), FLUE_ERROR_ARGUMENT);
    }
    const flue_shape bad_shape = sphere_at(0, 0, 0, -1);
    assert_int_equal(flue_add_force(sim, &bad_shape, &force, NULL), FLUE_ERROR_ARGUMENT);
    assert_int_equal(flue_next_id(sim, FLUE_KIND_FORCE, id), 0);
    OK(flue_get_force(sim, id, &force));
    assert_int_equal(force.point_count, 3);
    assert_int_equal(flue_get_force(sim, add_solid(sim, sphere_at(0, 0, 0, 0.1f)), &force),
                     FLUE_ERROR_ARGUMENT);
    flue_destroy(sim);
}

/* The air that leaves through the grid's sides, in m^2/s. It is a square, a metre across. */
static double outflow_of(flue_sim *sim, int cells) {
    DEFAULT(view, u);
    DEFAULT(view, v);
    OK(flue_view_field(sim, FLUE_FIELD_U, &u));
    OK(flue_view_field(sim, FLUE_FIELD_V, &v));
    double sum = 0;
    for (int k = 0; k < cells; k++) {
        sum += u.data[cells + k * u.stride[1]] - u.data[k * u.stride[1]];
        sum += v.data[k + cells * v.stride[1]] - v.data[k];
    }
    return sum / cells;
}

static flue_sim *stepped_with_force(int cells, const flue_shape *shape, int32_t kind) {
    flue_grid grid = grid_of(cells, cells, 0);
    for (int side = 0; side < 4; side++) {
        grid.boundary[side] = FLUE_BOUNDARY_OPEN;
    }
    flue_sim *sim = create(grid, NULL, NULL);
    const flue_force force = force_of_kind(kind);
    OK(flue_add_force(sim, shape, &force, NULL));
    run_frames(sim, 2, 1.0 / 240);
    return sim;
}

static flue_shape box_of_height(float height) {
    flue_shape box = sphere_at(0.5f, 0.5f, 0, 0.1f);
    box.kind = FLUE_SHAPE_BOX;
    box.extent[0] = 0.4f;
    box.extent[1] = height;
    return box;
}

TEST(a_sink_draws_its_speed_times_its_area_however_thin_it_is) {
    const float heights[3] = {0, 0.04f, 0.3f};
    for (int cells = 20; cells <= 40; cells *= 2) {
        for (int k = 0; k < 3; k++) {
            const flue_shape vent = box_of_height(heights[k]);
            flue_sim *sim = stepped_with_force(cells, &vent, FLUE_FORCE_SINK);
            NEAR(outflow_of(sim, cells) / (2 * (vent.extent[0] + vent.extent[1])), -1, 0.05);
            flue_destroy(sim);
        }
    }
}

TEST(a_curve_in_a_flat_shape_has_the_thinnest_tube) {
    const flue_shape flat = box_of_height(0);
    const flue_shape point = sphere_at(0.5f, 0.5f, 0, 1e-6f);
    flue_sim *in_flat = stepped_with_force(20, &flat, FLUE_FORCE_CURVE);
    flue_sim *in_point = stepped_with_force(20, &point, FLUE_FORCE_CURVE);
    double totals[2];
    OK(flue_total(in_flat, FLUE_FIELD_U, &totals[0]));
    OK(flue_total(in_point, FLUE_FIELD_U, &totals[1]));
    assert_true(totals[1] > 0.001);
    NEAR(totals[0], totals[1], 1e-6);
    flue_destroy(in_flat);
    flue_destroy(in_point);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(
            forces_give_the_same_bits_on_any_threads_and_kernels_and_after_a_checkpoint),
        cmocka_unit_test(a_force_can_be_read_changed_listed_and_removed),
        cmocka_unit_test(a_bad_force_is_refused_and_changes_nothing),
        cmocka_unit_test(a_sink_draws_its_speed_times_its_area_however_thin_it_is),
        cmocka_unit_test(a_curve_in_a_flat_shape_has_the_thinnest_tube)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

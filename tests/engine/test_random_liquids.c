/* Random scenes with liquids stay finite, keep their particles in the grid, allocate nothing in a
 * step, and give the same bits however they are run. */
#include "tests/engine/liquids.h"

/* The build with sanitizers is slow, and asks for fewer. */
#ifndef SCENES
#define SCENES 24
#endif

static bool chance(uint64_t *seed, float probability) {
    return uniform(seed, 0, 1) < probability;
}

static int below(uint64_t *seed, int count) {
    return (int)uniform(seed, 0, (float)count) % count;
}

static flue_shape random_shape(uint64_t *seed, float size) {
    flue_shape shape = sphere_at(0, 0, 0, uniform(seed, 0.1f, 1) * size);
    shape.kind = below(seed, 3);
    for (int axis = 0; axis < 3; axis++) {
        shape.center[axis] = uniform(seed, 0, 1);
        shape.extent[axis] = uniform(seed, 0.01f, 3) * size;
        shape.rotation[axis] = chance(seed, 0.5f) ? uniform(seed, 0, 90) : 0;
    }
    return shape;
}

static void add_random_liquid(flue_sim *sim, uint64_t *seed) {
    DEFAULT(liquid, liquid);
    liquid.density = powf(10, (float)below(seed, 5));
    liquid.viscosity = chance(seed, 0.3f) ? uniform(seed, 0, 0.1f) : 0;
    liquid.surface_tension = chance(seed, 0.3f) ? uniform(seed, 0, 0.001f) * liquid.density : 0;
    liquid.elasticity = chance(seed, 0.2f) ? uniform(seed, 0, 2) * liquid.density : 0;
    int32_t number = 0;
    OK(flue_add_liquid(sim, &liquid, &number));
    const flue_shape shape = random_shape(seed, chance(seed, 0.1f) ? 4 : 0.5f);
    OK(flue_pour(sim, &shape, number, (float[3]){uniform(seed, -1, 1), 0, uniform(seed, -1, 1)}));
}

static void add_random_ball(flue_sim *sim, uint64_t *seed) {
    const flue_point point = {.position = {uniform(seed, 0.2f, 0.6f), 0.6f, 0.4f}};
    DEFAULT(body, ball);
    ball.kind = FLUE_BODY_BALLS;
    ball.radius = uniform(seed, 0.02f, 0.15f);
    ball.mass = uniform(seed, 0.01f, 20);
    ball.point_count = 1;
    ball.points = &point;
    OK(flue_add_body(sim, NULL, &ball, NULL));
}

static void paint_random_stroke(flue_sim *sim, uint64_t *seed) {
    DEFAULT(stroke, stroke);
    stroke.brush = below(seed, FLUE_BRUSH_POUR + 1);
    stroke.radius = uniform(seed, 0.02f, 0.2f);
    for (int axis = 0; axis < 3; axis++) {
        stroke.from[axis] = uniform(seed, 0, 1);
        stroke.to[axis] = uniform(seed, 0, 1);
        stroke.velocity[axis] = uniform(seed, -2, 2);
    }
    OK(flue_paint(sim, &stroke));
}

static void change_at_random(flue_sim *sim, uint64_t *seed) {
    flue_shape shape = random_shape(seed, 0.2f);
    shape.spin[2] = chance(seed, 0.5f) ? uniform(seed, -300, 300) : 0;
    DEFAULT(obstacle, obstacle);
    DEFAULT(emitter, emitter);
    DEFAULT(tap, tap);
    DEFAULT(drain, drain);
    DEFAULT(settings, settings);
    switch (below(seed, 9)) {
    case 0:
        obstacle.no_slip = chance(seed, 0.5f);
        OK(flue_add_obstacle(sim, &shape, &obstacle, NULL));
        break;
    case 1:
        emitter.density = emitter.fuel = 1;
        emitter.temperature = 600;
        OK(flue_add_emitter(sim, &shape, &emitter, NULL));
        break;
    case 2:
        tap.velocity[0] = chance(seed, 0.5f) ? uniform(seed, -3, 3) : 0;
        OK(flue_add_tap(sim, &shape, &tap, NULL));
        break;
    case 3:
        OK(flue_add_drain(sim, &shape, &drain, NULL));
        break;
    case 4:
        OK(flue_get_settings(sim, &settings));
        settings.liquid_method = !settings.liquid_method;
        OK(flue_set_settings(sim, &settings));
        break;
    case 5:
        add_random_ball(sim, seed);
        break;
    case 6:
        if (particles_of(sim).liquid_count < FLUE_MAX_LIQUIDS) {
            add_random_liquid(sim, seed);
        }
        break;
    default:
        paint_random_stroke(sim, seed);
        break;
    }
}

static flue_sim *create_random(uint64_t *seed, const flue_host *host) {
    const bool is_3d = chance(seed, 0.35f);
    const int across = is_3d ? 5 + below(seed, 7) : 9 + below(seed, 40);
    flue_grid grid = grid_of(across + below(seed, 4), across, is_3d ? across - below(seed, 4) : 0);
    for (int side = 0; side < (is_3d ? 6 : 4); side++) {
        grid.boundary[side] = chance(seed, 0.6f) ? FLUE_BOUNDARY_SLIP : 1 + below(seed, 2);
    }
    DEFAULT(settings, settings);
    settings.liquid_method = chance(seed, 0.35f);
    settings.liquid_confinement = chance(seed, 0.5f) ? 2 : 0;
    settings.heat_buoyancy = 0.01f;
    settings.burn_rate = 3;
    settings.combustion_model = across % 3 ? FLUE_COMBUSTION_SIMPLE : FLUE_COMBUSTION_PHYSICAL;
    flue_sim *sim = create(grid, &settings, host);
    for (int left = 1 + below(seed, 3); left > 0; left--) {
        add_random_liquid(sim, seed);
    }
    return sim;
}

static void check_state(flue_sim *sim) {
    const flue_info info = info_of(sim);
    const flue_liquid_view particles = particles_of(sim);
    for (int axis = 0; axis < info.dimensions; axis++) {
        for (int k = 0; k < particles.count; k++) {
            WITHIN_RANGE(particles.position[axis][k], 0, (float)info.cells[axis] * info.cell_size);
            WITHIN_RANGE(particles.velocity[axis][k], -200, 200);
        }
    }
    for (int field = 0; field <= FLUE_FIELD_FOAM; field++) {
        double total = 0;
        OK(flue_total(sim, field, &total));
        assert_true(isfinite(total));
    }
}

static void run_random_frames(flue_sim *sim, uint64_t *seed, int frames) {
    for (int frame = 0; frame < frames; frame++) {
        change_at_random(sim, seed);
        const uint64_t bytes = info_of(sim).bytes;
        run_frames(sim, 1, chance(seed, 0.3f) ? 1.0 / 24 : 1.0 / 240);
        assert_int_equal(info_of(sim).bytes, bytes);
        check_state(sim);
    }
}

/* A way to run a scene, which must not change its result. */
typedef struct Variant {
    int threads, isa;
    bool saves_midway;
} Variant;

static uint64_t final_hash(int scene, Variant variant) {
    uint64_t seed = (uint64_t)scene * 0x9e3779b97f4a7c15u;
    DEFAULT(host, host);
    host.threads = variant.threads;
    host.isa = variant.isa;
    flue_sim *sim = create_random(&seed, &host);
    run_random_frames(sim, &seed, 4);
    if (variant.saves_midway) {
        size_t size = 0;
        void *data = save_to_memory(sim, &size);
        const uint64_t saved = hash_of(sim);
        flue_destroy(sim);
        OK(flue_load(data, size, &host, &sim, NULL, NULL, NULL));
        assert_int_equal(hash_of(sim), saved);
        free(data);
    }
    run_random_frames(sim, &seed, 3);
    const uint64_t hash = hash_of(sim);
    flue_destroy(sim);
    return hash;
}

static void check_every_scene(Variant variant) {
    static uint64_t references[SCENES + 1];
    int differing = 0;
    for (int scene = 1; scene <= SCENES; scene++) {
        if (references[scene] == 0) {
            references[scene] = final_hash(scene, (Variant){.threads = 1});
        }
        if (final_hash(scene, variant) != references[scene]) {
            print_error("scene %d differs, with instruction set %d\n", scene, variant.isa);
            differing++;
        }
    }
    assert_int_equal(differing, 0);
}

TEST(a_saved_simulation_goes_on_to_the_bit) {
    check_every_scene((Variant){.threads = 1, .saves_midway = true});
}

TEST(threads_change_no_bit) {
    check_every_scene((Variant){.threads = 3});
}

TEST(instruction_sets_change_no_bit) {
    DEFAULT(machine, machine);
    OK(flue_get_machine(&machine));
    for (int isa = FLUE_ISA_BASELINE; isa <= FLUE_ISA_NEON; isa++) {
        const bool is_best = machine.isas >> isa == 1; /* which gave the references */
        if (machine.isas & 1u << isa && !is_best) {
            check_every_scene((Variant){.threads = 1, .isa = isa});
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_saved_simulation_goes_on_to_the_bit),
        cmocka_unit_test(threads_change_no_bit),
        cmocka_unit_test(instruction_sets_change_no_bit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

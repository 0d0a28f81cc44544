/* Several domains in one runtime, and domains that are windows on a larger lattice. */
#include "engine/api/sim.h"
#include "engine/fluid/forces.h"
#include "engine/fluid/sources.h"
#include "engine/fluid/step.h"
#include "engine/objects/emitters.h"
#include "engine/objects/solids.h"
#include "tests/engine/same_solids.h"

static flue_settings fire_settings(void) {
    DEFAULT(settings, settings);
    settings.heat_buoyancy = 0.004f;
    settings.burn_rate = 5;
    settings.turbulence = 1;
    return settings;
}

/* A flickering burner, and a spinning, no-slip plate above it. */
static flue_sim *create_fire(int dim, int cells) {
    const flue_settings settings = fire_settings();
    flue_grid grid = grid_of(cells, cells, dim == 3 ? cells : 0);
    for (int side = 0; side < 2 * dim; side++) {
        grid.boundary[side] = FLUE_BOUNDARY_OPEN;
    }
    flue_sim *sim = create(grid, &settings, NULL);
    flue_shape shape = sphere_at(0.55f, 0.4f, 0.55f, 0.08f);
    DEFAULT(emitter, emitter);
    emitter.density_rate = 10;
    emitter.fuel = 1;
    emitter.temperature = 600;
    emitter.velocity[1] = 0.5f;
    emitter.color[0] = emitter.noise = 0.5f;
    OK(flue_add_emitter(sim, &shape, &emitter, NULL));

    DEFAULT(obstacle, obstacle);
    obstacle.no_slip = true;
    shape.kind = FLUE_SHAPE_BOX;
    shape.center[1] = 0.56f;
    shape.extent[1] = 0.01f;
    shape.spin[2] = 400;
    OK(flue_add_obstacle(sim, &shape, &obstacle, NULL));
    solids_catch_up_now(&sim->gas.domain, &sim->objects); /* as flue_step would */
    return sim;
}

/* A second gas on a simulation's lattice, in its runtime, with its fields and solids. */
static Gas *create_gas(flue_sim *sim, Runtime *runtime, Box window) {
    Gas *gas = calloc(1, sizeof *gas);
    OK(gas_create(gas, runtime, &sim->gas.domain.lattice, window, &sim->settings));
    OK(gas_reserve(gas, present_fields(&sim->gas.domain), &sim->settings, &sim->objects));
    return gas;
}

static void destroy_gas(Gas *gas) {
    gas_free(gas);
    free(gas);
}

/* Odd offsets and sizes, well clear of the burner and the plate. */
static Box odd_window(int dim, int cells) {
    Box window = {.low = {cells / 4 | 1, cells / 8 | 1, 0}, .high = {cells - 3, cells - 2, 1}};
    if (dim == 3) {
        window.low[2] = cells / 5 | 1;
        window.high[2] = cells - 4;
    }
    return window;
}

/* Asserts that two domains agree to the bit in a box of their lattice, and that something is there.
 */
static void assert_same_fields(const Domain *a, const Domain *b, Box in_lattice, FieldSet fields) {
    for (int field = 0; field < FIELD_COUNT; field++) {
        if (!(fields & present_fields(a) & FIELD_BIT(field))) {
            continue;
        }
        int nonzero = 0;
        FOR_BOX (in_lattice, at) {
            const float *in_a = field_array(a, field) - index_of(&a->grid, a->grid.offset);
            const float *in_b = field_array(b, field) - index_of(&b->grid, b->grid.offset);
            uint32_t bits[2];
            memcpy(&bits[0], in_a + index_of(&a->grid, at), sizeof bits[0]);
            memcpy(&bits[1], in_b + index_of(&b->grid, at), sizeof bits[1]);
            if (bits[0] != bits[1]) {
                fail_msg("%s differs at %d %d %d", field_table[field].name, at[0], at[1], at[2]);
            }
            nonzero += bits[0] != 0;
        }
        assert_true(nonzero > 0);
    }
    assert_true(assert_same_solids(a, b, in_lattice) > 0);
}

/* A gas that works with a simulation's objects and settings. */
typedef struct Pair {
    flue_sim *sim;
    Gas *gas;
    double dt;
} Pair;

/* The stages whose results are local, on both domains in turn, with the objects shared. */
static void run_local_stages(void *context) {
    const Pair *pair = context;
    Objects *objects = &pair->sim->objects;
    Domain *domains[2] = {&pair->sim->gas.domain, &pair->gas->domain};
    for (int step = 0; step < 4; step++) {
        objects_advance(objects, step * pair->dt, pair->dt, pair->dt);
        const EmissionSpan span = {.from = objects->step_start, .to = objects->step_end};
        const ForceStep forces = {.time = span.from,
                                  .dt = (float)pair->dt,
                                  .parts = 1,
                                  .confinement = &pair->sim->gas.confinement};
        for (int k = 0; k < 2; k++) {
            move_solids(domains[k], objects);
            emit(domains[k], objects, &span);
            blow(domains[k], objects, 0, NULL);
            apply_forces(domains[k], &pair->sim->settings, &forces);
        }
    }
}

TEST(shapes_and_noise_do_not_depend_on_the_window) {
    for (int dim = 2; dim <= 3; dim++) {
        for (int fps = 24; fps <= 240; fps *= 10) {
            const int cells = dim == 2 ? 90 : 40;
            const Box window = odd_window(dim, cells);
            flue_sim *sim = create_fire(dim, cells);
            Pair pair = {
                .sim = sim, .gas = create_gas(sim, &sim->runtime, window), .dt = 1.0 / fps};
            runtime_run(&sim->runtime, INFINITY, run_local_stages, &pair);
            const FieldSet untouched = FIELD_BIT(FIELD_FLAME) | FIELD_BIT(FIELD_PRESSURE) |
                                       FIELD_BIT(FIELD_FRAME_PRESSURE);
            assert_same_fields(&sim->gas.domain, &pair.gas->domain, box_grown(window, dim, -2),
                               ~untouched);
            destroy_gas(pair.gas);
            flue_destroy(sim);
        }
    }
}

/* Embers from the flames, and a heavy ball that falls through the air onto a painted wall. */
static void add_bodies(flue_sim *sim, Gas *gas) {
    sim->bodies.air = &gas->domain;
    OK(gas_reserve(gas, FIELD_BIT(FIELD_PAINTED_DISTANCE), &sim->settings, &sim->objects));
    DEFAULT(body, embers);
    embers.kind = FLUE_BODY_EMBERS;
    embers.rate = 600;
    embers.drag = 20;
    OK(flue_add_body(sim, NULL, &embers, NULL));
    DEFAULT(body, ball);
    ball.kind = FLUE_BODY_BALLS;
    ball.radius = 0.03f;
    ball.drag = 2;
    ball.point_count = 1;
    ball.points = &(flue_point){.position = {0.42f, 0.33f, 0.5f}, .velocity = {0, -1, 0}};
    OK(flue_add_body(sim, NULL, &ball, NULL));
}

static void run_bodies(void *context) {
    const Pair *pair = context;
    flue_sim *sim = pair->sim;
    Domain *air = &pair->gas->domain;
    const Shape wall = place_segment((float[3]){0.36f, 0.22f, 0.5f}, (float[3]){0.5f, 0.22f, 0.5f},
                                     0.04f, air->grid.dim, air->cell_size);
    paint_wall(air, &sim->objects, &wall, false);
    for (int step = 0; step < 6; step++) {
        objects_advance(&sim->objects, step * pair->dt, pair->dt, pair->dt);
        const Sources sources =
            plan_sources(air, &sim->objects, &sim->settings, pair->gas->row_burnt);
        for (int cycle = 0; cycle < sources.cycles; cycle++) {
            run_sources(&sources, cycle);
        }
        blow(air, &sim->objects, 0, NULL);
        domain_finish(air);
        const float dt = (float)pair->dt;
        bodies_step(&sim->bodies, (BodyStep){.end = (step + 1) * pair->dt, .dt = dt, .frame = dt});
    }
}

static void assert_same_points(const Body *a, const Body *b, int dim) {
    assert_true(a->count > 0);
    assert_int_equal(a->count, b->count);
    for (int k = 0; k < a->count; k++) {
        float position[2][3], velocity[2][3];
        body_get_point(a, dim, k, position[0], velocity[0]);
        body_get_point(b, dim, k, position[1], velocity[1]);
        for (int axis = 0; axis < dim; axis++) {
            NEAR(position[0][axis], position[1][axis], 1e-5);
            NEAR(velocity[0][axis], velocity[1][axis], 1e-4);
        }
    }
}

TEST(bodies_move_in_a_window_as_in_the_whole_lattice) {
    for (int dim = 2; dim <= 3; dim++) {
        const int cells = dim == 2 ? 90 : 40;
        flue_sim *whole = create_fire(dim, cells);
        flue_sim *owner = create_fire(dim, cells);
        Gas *window = create_gas(owner, &owner->runtime, odd_window(dim, cells));
        Pair pairs[2] = {{.sim = whole, .gas = &whole->gas, .dt = 1.0 / 60},
                         {.sim = owner, .gas = window, .dt = 1.0 / 60}};
        for (int k = 0; k < 2; k++) {
            add_bodies(pairs[k].sim, pairs[k].gas);
            runtime_run(&pairs[k].sim->runtime, INFINITY, run_bodies, &pairs[k]);
        }
        for (int b = 0; b < 2; b++) {
            assert_same_points(&whole->bodies.list[b], &owner->bodies.list[b], dim);
        }
        const float ball_height = body_array(&owner->bodies.list[1], POINT_STATE + 1)[0];
        WITHIN_RANGE(ball_height, 0.27, 0.32); /* the wall stopped it */
        owner->bodies.air = &owner->gas.domain;
        destroy_gas(window);
        flue_destroy(owner);
        flue_destroy(whole);
    }
}

/* Gases that are stepped together, each with the objects and settings of a simulation. */
typedef struct Ensemble {
    int count;
    Gas *gas[2];
    flue_sim *owner[2];
    double dt;
} Ensemble;

static void step_all(void *context) {
    const Ensemble *ensemble = context;
    for (int k = 0; k < ensemble->count; k++) {
        flue_stats stats = {0};
        flue_sim *owner = ensemble->owner[k];
        Gas *gas = ensemble->gas[k];
        FrameClock clock =
            gas_start_frame(gas, &owner->objects, &owner->settings, ensemble->dt, &stats);
        while (clock.left > 0) {
            gas_substep(gas, &owner->objects, &owner->settings, &clock, &stats);
        }
    }
}

TEST(a_coarse_and_a_fine_gas_share_a_runtime_and_each_runs_as_if_alone) {
    const int cells[2] = {32, 96};
    DEFAULT(host, host);
    host.threads = 2;
    Runtime *runtime = create_runtime(2, &host);
    Ensemble ensemble = {.count = 2, .dt = 1.0 / 24};
    for (int k = 0; k < 2; k++) {
        flue_sim *owner = ensemble.owner[k] = create_fire(2, cells[k]);
        ensemble.gas[k] = create_gas(owner, runtime, lattice_box(&owner->gas.domain.lattice));
        ensemble.gas[k]->needs_projection = owner->gas.needs_projection;
    }
    for (int frame = 0; frame < 6; frame++) {
        runtime_run(runtime, INFINITY, step_all, &ensemble);
    }
    for (int k = 0; k < 2; k++) {
        flue_sim *alone = create_fire(2, cells[k]);
        run_frames(alone, 6, ensemble.dt);
        const Domain *domain = &alone->gas.domain;
        assert_same_fields(domain, &ensemble.gas[k]->domain, grid_box(&domain->grid),
                           present_fields(domain));
        flue_destroy(alone);
        destroy_gas(ensemble.gas[k]);
        flue_destroy(ensemble.owner[k]);
    }
    destroy_runtime(runtime);
}

/* The sum of the smoke's density, and its mean height in cells of the lattice. */
typedef struct Plume {
    double total, height;
} Plume;

static Plume measure(const Domain *domain) {
    Plume plume = {0};
    FOR_BOX (grid_box(&domain->grid), at) {
        const double density = field_array(domain, FIELD_DENSITY)[index_of(&domain->grid, at)];
        plume.total += density;
        plume.height += density * (at[1] + domain->grid.offset[1] + 0.5);
    }
    plume.height /= plume.total;
    return plume;
}

TEST(a_fire_in_a_window_with_open_sides_rises_as_in_the_whole_lattice) {
    for (int dim = 2; dim <= 3; dim++) {
        const int cells = dim == 2 ? 90 : 40;
        flue_sim *whole = create_fire(dim, cells);
        flue_sim *owner = create_fire(dim, cells);
        Gas *gas = create_gas(owner, &owner->runtime, odd_window(dim, cells));
        Ensemble ensemble = {.count = 1, .gas = {gas}, .owner = {owner}, .dt = 1.0 / 60};
        for (int frame = 0; frame < 10; frame++) {
            run_frames(whole, 1, ensemble.dt);
            runtime_run(&owner->runtime, INFINITY, step_all, &ensemble);
        }
        const Plume wanted = measure(&whole->gas.domain);
        const Plume found = measure(&gas->domain);
        const double rise = wanted.height - 0.4 * cells;
        assert_true(rise > 1);
        NEAR(found.height, wanted.height, 0.1 * rise);
        NEAR(found.total, wanted.total, 0.05 * wanted.total);
        destroy_gas(gas);
        flue_destroy(owner);
        flue_destroy(whole);
    }
}

static void emit_into_another_lattice(void *context) {
    flue_sim *const *sims = context;
    emit(&sims[0]->gas.domain, &sims[1]->objects, &(EmissionSpan){0});
}

TEST(objects_placed_for_another_cell_size_are_refused) {
    flue_sim *sims[2] = {create_fire(2, 16), create_fire(2, 32)};
    assert_aborts(emit_into_another_lattice, sims, "another lattice");
    flue_destroy(sims[0]);
    flue_destroy(sims[1]);
}

TEST(a_window_keeps_only_the_sides_that_it_shares_with_the_lattice) {
    flue_grid lattice = grid_of(20, 20, 20);
    lattice.boundary[FLUE_LEFT] = lattice.boundary[FLUE_RIGHT] = FLUE_BOUNDARY_PERIODIC;
    lattice.boundary[FLUE_BACK] = lattice.boundary[FLUE_FRONT] = FLUE_BOUNDARY_PERIODIC;
    lattice.boundary[FLUE_BOTTOM] = lattice.boundary[FLUE_TOP] = FLUE_BOUNDARY_WALL;
    const int32_t wanted[6] = {FLUE_BOUNDARY_OPEN, FLUE_BOUNDARY_OPEN,     FLUE_BOUNDARY_WALL,
                               FLUE_BOUNDARY_OPEN, FLUE_BOUNDARY_PERIODIC, FLUE_BOUNDARY_PERIODIC};
    Runtime *runtime = create_runtime(3, NULL);
    Domain domain = {0};
    OK(domain_create(&domain, runtime, &lattice, (Box){.high = {10, 10, 20}}));
    assert_memory_equal(domain.boundary.kind, wanted, sizeof wanted);
    assert_true(!domain.grid.periodic[0] && domain.grid.periodic[2]);
    domain_free(&domain);
    destroy_runtime(runtime);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(shapes_and_noise_do_not_depend_on_the_window),
        cmocka_unit_test(bodies_move_in_a_window_as_in_the_whole_lattice),
        cmocka_unit_test(a_coarse_and_a_fine_gas_share_a_runtime_and_each_runs_as_if_alone),
        cmocka_unit_test(a_fire_in_a_window_with_open_sides_rises_as_in_the_whole_lattice),
        cmocka_unit_test(objects_placed_for_another_cell_size_are_refused),
        cmocka_unit_test(a_window_keeps_only_the_sides_that_it_shares_with_the_lattice)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

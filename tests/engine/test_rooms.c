/* The physical model's fires in sealed rooms, and the fuel that an emitter's power gives. */
#include "kernels/fire/kernels.h"
#include "tests/engine/detailed.h"

/* Propane, from Tewarson's table. */
#define FUEL_HEAT 43700.0   /* kJ/kg */
#define OXYGEN_HEAT 12800.0 /* kJ for each kg of oxygen */
#define RADIATED_SHARE 0.29
#define FUEL_MOLAR_MASS 44.1   /* g/mol */
#define OXYGEN_MOLAR_MASS 32.0 /* g/mol */

#define AMBIENT_PRESSURE 101.325 /* kPa */
#define HEAT_CAPACITY_RATIO 1.4

#define CELL 0.05f /* m */
enum { ROOM_CELLS = 8 };

static flue_sim *create_physical(flue_grid grid) {
    DEFAULT(settings, settings);
    settings.combustion_model = FLUE_COMBUSTION_PHYSICAL;
    DEFAULT(host, host);
    host.threads = 1;
    grid.height = CELL * (float)grid.cells[1];
    return create(grid, &settings, &host);
}

static flue_grid cube_of(int cells, int dim) {
    return grid_of(cells, cells, dim == 3 ? cells : 0);
}

/* Its centre and its size are in cells. */
static flue_shape block_at(float x, float y, float z, float width, float height, float depth) {
    flue_shape shape = sphere_at(x * CELL, y * CELL, z * CELL, CELL);
    shape.kind = FLUE_SHAPE_BOX;
    shape.extent[0] = width * CELL;
    shape.extent[1] = height * CELL;
    shape.extent[2] = depth * CELL;
    return shape;
}

static flue_id add_burner(flue_sim *sim, flue_shape shape, float power) {
    DEFAULT(emitter, emitter);
    emitter.power = power;
    flue_id id = 0;
    OK(flue_add_emitter(sim, &shape, &emitter, &id));
    return id;
}

/* Returns the kJ that are released. */
static double burn_for(flue_sim *sim, double seconds, double fps) {
    double heat = 0;
    for (long frame = 0; frame < lround(seconds * fps); frame++) {
        heat += run_frames(sim, 1, 1 / fps).heat_released;
    }
    return heat;
}

/* ---- Rooms ---------------------------------------------------------------------------------- */

/* It fills the grid's lower corner. */
typedef struct Room {
    flue_sim *sim;
    int dim;
    flue_id door; /* its whole right wall */
} Room;

/* Obstacles close it off from an open grid, or else it is the grid, with cold walls. */
static Room sealed_room(int dim, bool has_obstacles, float power) {
    flue_grid grid = cube_of(ROOM_CELLS, dim);
    for (int side = 0; side < 2 * dim; side++) {
        grid.side_heated[side] = !has_obstacles;
    }
    if (has_obstacles) {
        grid.cells[0] = grid.cells[1] = ROOM_CELLS + 4;
        grid.boundary[FLUE_RIGHT] = grid.boundary[FLUE_TOP] = FLUE_BOUNDARY_OPEN;
    }
    Room room = {.sim = create_physical(grid), .dim = dim};
    if (has_obstacles) {
        add_solid(room.sim, block_at(4, 8.5f, 4, 10, 1, 10));
        room.door = add_solid(room.sim, block_at(8.5f, 4, 4, 1, 10, 10));
    }
    add_burner(room.sim, block_at(3.5f, 0, 4, 3, 2, 3), power);
    return room;
}

typedef struct Contents {
    double oxygen;   /* kg */
    double pressure; /* the mean, over the ambient */
} Contents;

/* The moles in a cell follow from its density, since burning keeps their number. */
static Contents contents_of(const Room *room) {
    const Box cells = {.high = {ROOM_CELLS, ROOM_CELLS, room->dim == 3 ? ROOM_CELLS : 1}};
    const double air_in_cell = AIR_DENSITY * pow(CELL, room->dim);
    const flue_view density = view_of(room->sim, FLUE_FIELD_GAS_DENSITY);
    const flue_view oxygen = view_of(room->sim, FLUE_FIELD_OXYGEN);
    const flue_view fuel = view_of(room->sim, FLUE_FIELD_FUEL);
    const flue_view temperature = view_of(room->sim, FLUE_FIELD_TEMPERATURE);
    Contents contents = {0};
    FOR_PLACES (at, cells) {
        const double moles = value_at(&density, at) - value_at(&fuel, at) / AIR_DENSITY *
                                                          (1 - AIR_MOLAR_MASS / FUEL_MOLAR_MASS);
        contents.oxygen +=
            air_in_cell * moles * value_at(&oxygen, at) * OXYGEN_MOLAR_MASS / AIR_MOLAR_MASS;
        contents.pressure +=
            moles * (1 + value_at(&temperature, at) / AMBIENT_KELVIN) / box_volume(cells);
    }
    return contents;
}

/* Burns a room for a time, checks both balances, and returns the kJ that were released. */
static double burn_in_balance(const Room *room, double power, double seconds, double fps) {
    const double oxygen = contents_of(room).oxygen;
    const double heat = burn_for(room->sim, seconds, fps);
    const double held = total_of(room->sim, FLUE_FIELD_FUEL);
    NEAR((heat + held * FUEL_HEAT) / (power * seconds), 1, 1e-3);
    NEAR((oxygen - contents_of(room).oxygen) * OXYGEN_HEAT / heat, 1, 0.02);
    WITHIN_RANGE(heat / (oxygen * OXYGEN_HEAT), 0.3, 1.005);
    return heat;
}

TEST(sealed_room_conserves_fuel_and_oxygen) {
    static const struct {
        int dim;
        bool has_obstacles;
        float power;
        double fps;
    } cases[] = {{.dim = 2, .has_obstacles = true, .power = 900, .fps = 24},
                 {.dim = 2, .has_obstacles = false, .power = 400, .fps = 240},
                 {.dim = 3, .has_obstacles = true, .power = 200, .fps = 24}};
    for (int k = 0; k < COUNT_OF(cases); k++) {
        const Room room = sealed_room(cases[k].dim, cases[k].has_obstacles, cases[k].power);
        burn_in_balance(&room, cases[k].power, 1.5, cases[k].fps);
        flue_destroy(room.sim);
    }
}

TEST(fire_goes_out_in_a_sealed_room_and_relights_when_the_door_opens) {
    const float power = 8;
    const Room room = sealed_room(2, true, power);
    const double oxygen = contents_of(&room).oxygen;
    burn_in_balance(&room, power, 50, 24);
    NEAR(burn_for(room.sim, 2, 24), 0, 0);
    /* Flames go out at 13.5% of oxygen in cold air, and at less in hot. */
    WITHIN_RANGE(AMBIENT_OXYGEN * contents_of(&room).oxygen / oxygen, 0.07, 0.135);

    OK(flue_remove(room.sim, room.door));
    WITHIN_RANGE(burn_for(room.sim, 2, 24), 2 * power, 52 * power);
    NEAR(contents_of(&room).pressure, 1, 0.01);
    assert_int_equal(run_frames(room.sim, 1, 1.0 / 24).warnings, 0);
    flue_destroy(room.sim);
}

TEST(room_that_gains_a_liquid_loses_its_pressure) {
    const Room room = sealed_room(2, true, 8);
    burn_for(room.sim, 0.5, 24);
    assert_true(contents_of(&room).pressure > 1.05);
    DEFAULT(liquid, water);
    OK(flue_add_liquid(room.sim, &water, NULL));
    OK(flue_remove(room.sim, room.door));
    burn_for(room.sim, 0.1, 24);
    NEAR(contents_of(&room).pressure, 1, 0.01);
    flue_destroy(room.sim);
}

/* At constant volume, heat Q raises an ideal gas's pressure by (gamma - 1) Q / V. */
static double pressure_from(double heat) {
    const double volume = pow(CELL * ROOM_CELLS, 2);
    return (HEAT_CAPACITY_RATIO - 1) * heat / (volume * AMBIENT_PRESSURE);
}

TEST(heat_raises_the_pressure_in_a_closed_box) {
    const Room box = {.sim = create_physical(cube_of(ROOM_CELLS, 2)), .dim = 2};
    add_burner(box.sim, block_at(3.5f, 0, 0, 3, 2, 3), 20);
    const double heat = (1 - RADIATED_SHARE) * burn_for(box.sim, 1, 24);
    /* The fuel's own volume adds another 1%. */
    NEAR((contents_of(&box).pressure - 1) / pressure_from(heat), 1.01, 0.02);
    flue_destroy(box.sim);
}

TEST(side_with_a_temperature_gives_10_watts_for_each_square_meter_and_kelvin) {
    for (int side = 0; side < 4; side++) {
        flue_grid grid = cube_of(ROOM_CELLS, 2);
        grid.side_heated[side] = 1;
        grid.side_temperature[side] = side % 2 ? 200 : -100;
        const Room box = {.sim = create_physical(grid), .dim = 2};
        const double seconds = 0.02;
        run_frames(box.sim, 2, seconds / 2);
        const double heat = 0.01 * CELL * ROOM_CELLS * grid.side_temperature[side] * seconds;
        /* The cooled box leaks, and so stays at the ambient pressure. */
        const double capacity =
            AIR_DENSITY * AIR_HEAT_CAPACITY / (heat > 0 ? HEAT_CAPACITY_RATIO : 1);
        NEAR(total_of(box.sim, FLUE_FIELD_TEMPERATURE) * capacity / heat, 1, 0.02);
        flue_destroy(box.sim);
    }
}

TEST(hot_emitter_does_not_pump_a_cold_room_empty) {
    const Room room = sealed_room(2, true, 0);
    DEFAULT(emitter, emitter);
    emitter.temperature = 1000;
    emitter.fuel_rate = 1e-6f;
    const flue_shape shape = block_at(4, 0, 0, 3, 4, 1);
    OK(flue_add_emitter(room.sim, &shape, &emitter, NULL));
    burn_for(room.sim, 3, 24);
    NEAR(contents_of(&room).pressure, 1, 0.01);
    flue_destroy(room.sim);
}

TEST(sealed_room_with_a_fan_keeps_its_pressure_and_resumes_exactly) {
    Room rooms[2];
    for (int k = 0; k < 2; k++) {
        rooms[k] = sealed_room(2, true, 100);
        flue_shape fan = block_at(4, 5, 0, 4, 0.5f, 1);
        fan.spin[2] = 200;
        add_solid(rooms[k].sim, fan);
        burn_for(rooms[k].sim, 0.5, 24);
    }
    rooms[1].sim = reloaded(rooms[1].sim, NULL);
    const double before = contents_of(&rooms[0]).pressure;
    const double heat = (1 - RADIATED_SHARE) * burn_for(rooms[0].sim, 0.5, 24);
    burn_for(rooms[1].sim, 0.5, 24);
    assert_int_equal(hash_of(rooms[0].sim), hash_of(rooms[1].sim));
    /* The walls take some of the heat. */
    WITHIN_RANGE((contents_of(&rooms[0]).pressure - before) / pressure_from(heat), 0.7, 1);
    flue_destroy(rooms[0].sim);
    flue_destroy(rooms[1].sim);
}

/* ---- Power ---------------------------------------------------------------------------------- */

/* An emitter gives 50 kW for a part of a frame, in a closed box with a table in it. */
static void check_power(int dim, flue_shape shape, flue_emitter emitter) {
    flue_sim *sim = create_physical(cube_of(ROOM_CELLS, dim));
    add_solid(sim, block_at(7, 0, 4, 4, 4.4f, 10));
    emitter.power = 50;
    emitter.start = 0.01f;
    emitter.stop = 0.07f;
    OK(flue_add_emitter(sim, &shape, &emitter, NULL));
    const double heat = burn_for(sim, 2.0 / 24, 24);
    NEAR((heat + total_of(sim, FLUE_FIELD_FUEL) * FUEL_HEAT) / (50 * 0.06), 1, 1e-3);
    flue_destroy(sim);
}

TEST(all_of_an_emitters_power_reaches_the_air) {
    const flue_shape ball = sphere_at(3 * CELL, 4 * CELL, 4 * CELL, 1.5f * CELL);
    flue_shape spinning = block_at(3, 4, 4, 4, 1, 2);
    spinning.spin[2] = 900;
    const flue_shape shapes[] = {
        block_at(3, 0, 4, 3, 0.01f, 3),                        /* thin, on the floor */
        block_at(5, 2, 4, 3, 2, 3),                            /* partly in the table */
        sphere_at(2 * CELL, -2.9f * CELL, 4 * CELL, 3 * CELL), /* barely through the floor */
        sphere_at(3 * CELL, 3 * CELL, 4 * CELL, 1e-4f), spinning};
    for (int dim = 2; dim <= 3; dim++) {
        DEFAULT(emitter, emitter);
        for (int k = 0; k < COUNT_OF(shapes); k++) {
            check_power(dim, shapes[k], emitter);
        }
        emitter.noise = 1;
        emitter.noise_size = 10 * CELL;
        check_power(dim, ball, emitter);
        emitter.collide = 1;
        check_power(dim, ball, emitter);
    }
}

TEST(pool_on_a_table_gives_its_fuel_to_the_same_cells_as_one_on_the_floor) {
    for (int dim = 2; dim <= 3; dim++) {
        const float thickness = dim == 3 ? 2 : 0.2f; /* of the table, and of the half-sunk pool */
        for (int top = 0; top <= 3; top += 3) {
            flue_sim *sim = create_physical(cube_of(ROOM_CELLS, dim));
            if (top > 0) {
                add_solid(sim, block_at(4, (float)top - thickness / 2, 4, 10, thickness, 10));
            }
            add_burner(sim, block_at(4, (float)top, 4, 4, thickness, 4), 50);
            run_frames(sim, 1, 1e-4);
            const flue_view fuel = view_of(sim, FLUE_FIELD_FUEL);
            const double on_top = value_at(&fuel, (int[3]){4, top, dim == 3 ? 4 : 0});
            double column = 0;
            for (int y = 0; y < ROOM_CELLS; y++) {
                column += value_at(&fuel, (int[3]){4, y, dim == 3 ? 4 : 0});
            }
            WITHIN_RANGE(on_top / column, 0.95, 1);
            flue_destroy(sim);
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sealed_room_conserves_fuel_and_oxygen),
        cmocka_unit_test(fire_goes_out_in_a_sealed_room_and_relights_when_the_door_opens),
        cmocka_unit_test(room_that_gains_a_liquid_loses_its_pressure),
        cmocka_unit_test(heat_raises_the_pressure_in_a_closed_box),
        cmocka_unit_test(side_with_a_temperature_gives_10_watts_for_each_square_meter_and_kelvin),
        cmocka_unit_test(hot_emitter_does_not_pump_a_cold_room_empty),
        cmocka_unit_test(sealed_room_with_a_fan_keeps_its_pressure_and_resumes_exactly),
        cmocka_unit_test(all_of_an_emitters_power_reaches_the_air),
        cmocka_unit_test(pool_on_a_table_gives_its_fuel_to_the_same_cells_as_one_on_the_floor),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

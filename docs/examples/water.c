/* Pours oil on water from a tap, and draws the two in the terminal. */
#include <flue/flue.h>

#include <stdio.h>
#include <stdlib.h>

enum { COLUMNS = 48, LINES = 24, FRAMES = 480 };

/* Liquids are numbered in the order in which they are added. */
enum { WATER, OIL };

static flue_status add_water(flue_sim *sim) {
    flue_liquid water;
    flue_liquid_init(&water);
    const flue_status status = flue_add_liquid(sim, &water, NULL);

    flue_shape pool;
    flue_shape_init(&pool);
    pool.kind = FLUE_SHAPE_BOX;
    pool.center[0] = 0.5f;
    pool.center[1] = 0.15f;
    pool.extent[0] = 1;
    pool.extent[1] = 0.3f;
    return status == FLUE_OK ? flue_pour(sim, &pool, WATER, NULL) : status;
}

static flue_status add_tap_of_oil(flue_sim *sim) {
    flue_liquid oil;
    flue_liquid_init(&oil);
    oil.density = 700;
    const flue_status status = flue_add_liquid(sim, &oil, NULL);

    flue_shape spout;
    flue_shape_init(&spout);
    spout.center[0] = 0.3f;
    spout.center[1] = 0.7f;
    spout.radius = 0.04f;
    flue_tap tap;
    flue_tap_init(&tap);
    tap.liquid = OIL;
    tap.velocity[1] = -0.6f;
    tap.stop = 2;
    return status == FLUE_OK ? flue_add_tap(sim, &spout, &tap, NULL) : status;
}

/* A liquid is wherever the distance to it is negative. */
static flue_status draw_point(flue_sim *sim, const float point[3]) {
    static const char marks[] = {[WATER] = '~', [OIL] = 'o'};
    char mark = ' ';
    for (int liquid = WATER; liquid <= OIL; liquid++) {
        float distance = 0;
        const flue_status status =
            flue_sample(sim, FLUE_FIELD_DISTANCE_TO_LIQUID + liquid, point, 1, &distance);
        if (status != FLUE_OK) {
            return status;
        }
        if (distance < 0) {
            mark = marks[liquid];
        }
    }
    putchar(mark);
    return FLUE_OK;
}

static flue_status run(flue_sim *sim) {
    flue_status status = add_water(sim);
    if (status == FLUE_OK) {
        status = add_tap_of_oil(sim);
    }
    for (int frame = 0; frame < FRAMES && status == FLUE_OK; frame++) {
        status = flue_step(sim, 1.0 / 60, NULL);
    }
    for (int line = 0; line < LINES && status == FLUE_OK; line++) {
        for (int column = 0; column < COLUMNS && status == FLUE_OK; column++) {
            const float x = ((float)column + 0.5f) / (float)COLUMNS;
            const float y = 1 - ((float)line + 0.5f) / (float)LINES;
            status = draw_point(sim, (const float[3]){x, y, 0});
        }
        putchar('\n');
    }
    return status;
}

int main(void) {
    flue_grid grid;
    flue_grid_init(&grid);
    grid.cells[0] = 48;
    grid.cells[1] = 48;
    flue_sim *sim = NULL;
    flue_error error;
    if (flue_create(&grid, NULL, NULL, &sim, &error) != FLUE_OK) {
        fprintf(stderr, "cannot create the simulation: %s\n", error.message);
        return EXIT_FAILURE;
    }
    const flue_status status = run(sim);
    if (status != FLUE_OK) {
        fprintf(stderr, "the pouring failed: %s\n", flue_message(sim));
    }
    flue_destroy(sim);
    return status == FLUE_OK ? EXIT_SUCCESS : EXIT_FAILURE;
}

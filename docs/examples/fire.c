/* A small 2D fire, drawn in the terminal.
 *
 * Build it with: cc fire.c $(pkg-config --cflags --libs flue) */
#include <flue/flue.h>

#include <stdio.h>
#include <stdlib.h>

enum { FRAMES = 75, COLUMNS = 64, LINES = 24 };

/* Returns an empty box of air, one metre square, in which fuel can burn. On failure it says why,
 * and returns NULL. */
static flue_sim *create_simulation(void) {
    /* Every struct starts with its init function, which fills in the defaults. */
    flue_grid grid;
    flue_grid_init(&grid);
    grid.cells[0] = 64;
    grid.cells[1] = 64; /* set cells[2] as well for 3D */
    grid.height = 1;    /* m */
    grid.boundary[FLUE_TOP] = FLUE_BOUNDARY_OPEN;

    flue_settings settings;
    flue_settings_init(&settings);
    settings.burn_rate = 6;          /* 1/s, at which lit fuel turns into heat */
    settings.heat_buoyancy = 0.003f; /* m/s^2 upwards for each kelvin above ambient */
    settings.cooling = 3;            /* 1/s; less gives a taller flame */

    flue_sim *sim = NULL;
    flue_error error;
    if (flue_create(&grid, &settings, NULL, &sim, &error) != FLUE_OK) {
        fprintf(stderr, "cannot create the simulation: %s\n", error.message);
    }
    return sim;
}

/* Adds a disc near the floor that gives off fuel, hot enough to ignite. */
static flue_status add_burner(flue_sim *sim) {
    flue_shape disc;
    flue_shape_init(&disc);
    disc.kind = FLUE_SHAPE_SPHERE;
    disc.center[0] = 0.5f; /* m from the lower left corner */
    disc.center[1] = 0.12f;
    disc.radius = 0.1f;

    flue_emitter burner;
    flue_emitter_init(&burner);
    burner.fuel = 1;
    burner.temperature = 600; /* K above ambient; fuel ignites at 300 */

    return flue_add_emitter(sim, &disc, &burner, NULL);
}

/* Denser characters are hotter. */
static char character_for(float temperature) {
    static const char ramp[] = " .:*#";
    const int hottest = (int)sizeof ramp - 2;
    const int level = (int)(temperature / 300);
    if (level < 0) {
        return ramp[0];
    }
    return ramp[level < hottest ? level : hottest];
}

/* Samples the temperature at each character's centre. y is up, so the first line has the most. */
static flue_status draw(flue_sim *sim) {
    for (int line = 0; line < LINES; line++) {
        for (int column = 0; column < COLUMNS; column++) {
            const float x = ((float)column + 0.5f) / (float)COLUMNS;
            const float y = 1 - ((float)line + 0.5f) / (float)LINES;
            const float point[3] = {x, y, 0};
            float temperature = 0;
            const flue_status status =
                flue_sample(sim, FLUE_FIELD_TEMPERATURE, point, 1, &temperature);
            if (status != FLUE_OK) {
                return status;
            }
            putchar(character_for(temperature));
        }
        putchar('\n');
    }
    return FLUE_OK;
}

int main(void) {
    flue_sim *sim = create_simulation();
    if (!sim) {
        return EXIT_FAILURE;
    }

    flue_status status = add_burner(sim);
    for (int frame = 0; frame < FRAMES && status == FLUE_OK; frame++) {
        status = flue_step(sim, 1.0 / 60, NULL);
    }
    if (status == FLUE_OK) {
        status = draw(sim);
    }

    /* A call that fails leaves its cause with the simulation. */
    if (status != FLUE_OK) {
        fprintf(stderr, "the fire failed: %s\n", flue_message(sim));
    }
    flue_destroy(sim);
    return status == FLUE_OK ? EXIT_SUCCESS : EXIT_FAILURE;
}

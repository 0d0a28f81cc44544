/* A fire, drawn in letters. Build it with: cc fire.c $(pkg-config --cflags --libs flue) */
#include <flue/flue.h>
#include <stdio.h>

int main(void) {
    flue_grid grid;
    flue_settings settings;
    flue_shape shape;
    flue_emitter wood;
    flue_grid_init(&grid), flue_settings_init(&settings);
    flue_shape_init(&shape), flue_emitter_init(&wood);
    grid.cells[0] = grid.cells[1] = 64;
    settings.heat_buoyancy = 0.003f, settings.cooling = 3, settings.burn_rate = 6;
    shape.center[0] = 0.5f, shape.center[1] = 0.12f;
    wood.fuel = 1, wood.temperature = 600;

    flue_sim *sim = NULL;
    int failed = flue_create(&grid, &settings, NULL, &sim, NULL);
    failed = failed || flue_add_emitter(sim, &shape, &wood, NULL);
    for (int frame = 0; frame < 40 && !failed; frame++) {
        failed = flue_step(sim, 1.0 / 60, NULL);
    }
    for (int k = 0; k < 64 * 24 && !failed; k++) {
        float point[3] = {(float)(k & 63) / 64, 1 - (float)(k >> 6) / 24, 0}, heat = 0;
        failed = flue_sample(sim, FLUE_FIELD_TEMPERATURE, point, 1, &heat);
        printf("%c%s", " .:*#"[heat < 1600 ? (int)heat / 400 : 4], k % 64 == 63 ? "\n" : "");
    }
    flue_destroy(sim);
    return failed;
}

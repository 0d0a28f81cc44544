/* A game loop: a player walks through a smoke screen, and a guard looks for them. */
#include <flue/flue.h>
#include <stdio.h>

int main(void) {
    flue_grid room;
    flue_settings settings;
    flue_grid_init(&room);
    flue_settings_init(&settings);
    room.cells[0] = room.cells[2] = 48, room.cells[1] = 16;
    room.height = 3;
    /* The frame's budget: one step of two cycles, however fast the air moves. */
    settings.max_substeps = 1;
    settings.max_iterations = 2;

    flue_sim *sim = NULL;
    flue_error error;
    if (flue_create(&room, &settings, NULL, &sim, &error) != FLUE_OK) {
        fprintf(stderr, "%s\n", error.message);
        return 1;
    }

    flue_shape player;
    flue_obstacle solid;
    flue_stroke screen;
    flue_stats stats;
    flue_id id = 0;
    flue_shape_init(&player), flue_obstacle_init(&solid);
    flue_stroke_init(&screen), flue_stats_init(&stats);
    player.kind = FLUE_SHAPE_CAPSULE;
    player.radius = 0.35f, player.length = 1.1f;
    player.center[0] = player.center[1] = 1, player.center[2] = 4.5f;
    screen.from[0] = screen.to[0] = 4.5f, screen.from[1] = screen.to[1] = 1, screen.to[2] = 9;
    screen.radius = 1.5f, screen.density = 1;
    int failed = flue_add_obstacle(sim, &player, &solid, &id) || flue_paint(sim, &screen);

    const float guard[3] = {8.5f, 1.6f, 3};
    float seen = 0;
    for (int frame = 1; frame <= 100 && !failed; frame++) {
        player.center[0] += 2.0f / 30;
        failed = flue_move(sim, id, player.center, NULL) || flue_step(sim, 1.0 / 30, &stats) ||
                 flue_transmittance(sim, guard, player.center, 2, &seen);
        if (frame % 20 == 0) {
            printf("the guard sees %3.0f%%; %.1f ms left a divergence of %.0e\n", 100 * seen,
                   1e3 * stats.seconds, stats.divergence);
        }
    }
    if (failed) {
        fprintf(stderr, "%s\n", flue_message(sim));
    }
    flue_destroy(sim);
    return failed || seen < 0.3f; /* they have come out on the guard's side */
}

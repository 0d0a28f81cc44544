/* A game loop: a player walks through a smoke screen, and a guard looks for them. */
#include <flue/flue.h>

#include <stdio.h>
#include <stdlib.h>

enum { FRAMES = 100, FRAMES_PER_SECOND = 30 };

static flue_sim *create_room(void) {
    flue_grid room;
    flue_grid_init(&room);
    room.cells[0] = 48;
    room.cells[1] = 16;
    room.cells[2] = 48;
    room.height = 3; /* m; cells are cubes, so the floor is 9 m square */

    /* The frame's budget: one substep of two multigrid cycles, however fast the air moves. */
    flue_settings settings;
    flue_settings_init(&settings);
    settings.max_substeps = 1;
    settings.max_iterations = 2;

    flue_sim *sim = NULL;
    flue_error error;
    if (flue_create(&room, &settings, NULL, &sim, &error) != FLUE_OK) {
        fprintf(stderr, "cannot create the simulation: %s\n", error.message);
    }
    return sim;
}

/* A thick line of smoke across the middle of the room. */
static flue_status lay_smoke_screen(flue_sim *sim) {
    flue_stroke screen;
    flue_stroke_init(&screen);
    screen.from[0] = screen.to[0] = 4.5f;
    screen.from[1] = screen.to[1] = 1;
    screen.from[2] = 0;
    screen.to[2] = 9;
    screen.radius = 1.5f;
    screen.density = 1;
    return flue_paint(sim, &screen);
}

static flue_status add_player(flue_sim *sim, const float position[3], flue_id *id) {
    flue_shape capsule;
    flue_shape_init(&capsule);
    capsule.kind = FLUE_SHAPE_CAPSULE;
    capsule.radius = 0.35f;
    capsule.length = 1.1f;
    for (int axis = 0; axis < 3; axis++) {
        capsule.center[axis] = position[axis];
    }
    flue_obstacle obstacle;
    flue_obstacle_init(&obstacle);
    return flue_add_obstacle(sim, &capsule, &obstacle, id);
}

/* Moves the player through the smoke, and finds how much of them the guard can see. */
static flue_status play_frame(flue_sim *sim, flue_id player, const float position[3],
                              flue_stats *stats, float *visibility) {
    const float guard[3] = {8.5f, 1.6f, 3};
    const float extinction = 2; /* 1/m, in smoke of density 1 */
    flue_status status = flue_move(sim, player, position, NULL);
    if (status == FLUE_OK) {
        status = flue_step(sim, 1.0 / (double)FRAMES_PER_SECOND, stats);
    }
    if (status == FLUE_OK) {
        status = flue_transmittance(sim, guard, position, extinction, visibility);
    }
    return status;
}

int main(void) {
    flue_sim *sim = create_room();
    if (!sim) {
        return EXIT_FAILURE;
    }
    float position[3] = {1, 1, 4.5f};
    flue_id player = 0;
    flue_status status = add_player(sim, position, &player);
    if (status == FLUE_OK) {
        status = lay_smoke_screen(sim);
    }

    flue_stats stats;
    flue_stats_init(&stats);
    float visibility = 0;
    for (int frame = 1; frame <= FRAMES && status == FLUE_OK; frame++) {
        position[0] += 2.0f / (float)FRAMES_PER_SECOND; /* a brisk walk */
        status = play_frame(sim, player, position, &stats, &visibility);
        if (status == FLUE_OK && frame % 20 == 0) {
            printf("the guard sees %3.0f%%; %.1f ms left a divergence of %.0e\n", 100 * visibility,
                   1e3 * stats.seconds, stats.divergence);
        }
    }
    if (status != FLUE_OK) {
        fprintf(stderr, "the game failed: %s\n", flue_message(sim));
    }
    flue_destroy(sim);

    /* By now the player should have come out on the guard's side. */
    return status == FLUE_OK && visibility >= 0.3f ? EXIT_SUCCESS : EXIT_FAILURE;
}

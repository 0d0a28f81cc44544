#include "tools/lib/playback/aiming.h"

#include "tools/lib/playback/sequences.h"

#include <string.h>

/* Returns false if the body has no points. */
static bool find_middle_of_points(flue_sim *sim, flue_id id, float middle[3]) {
    const flue_body_view points = body_view_of(sim, id);
    for (int axis = 0; axis < 3 && points.count > 0; axis++) {
        double sum = 0;
        for (int k = 0; k < points.count && points.position[axis]; k++) {
            sum += points.position[axis][k];
        }
        middle[axis] = (float)(sum / points.count);
    }
    return points.count > 0;
}

/* The result depends only on the present frame, so a resumed run has the same camera. */
void aim_camera(Play *play) {
    play->look.film_lead = play_film_time(play) - info_of(play_shown(play)).time;
    const Item *item = play->scene->followed;
    if (!item) {
        return;
    }
    flue_sim *sim = play_shown(play);
    const flue_id id = play->ids[item - play->scene->items];
    Look *look = &play->look;
    if (find_middle_of_sequence(play, item, look->followed)) {
        return;
    }
    if (is_movable(item->kind)) {
        flue_shape shape;
        flue_shape_init(&shape);
        if (flue_get_shape(sim, id, &shape) == FLUE_OK) {
            memcpy(look->followed, shape.center, sizeof look->followed);
        }
    } else if (!id || !find_middle_of_points(sim, id, look->followed)) {
        memcpy(look->followed, play->scene->look.followed, sizeof look->followed);
    }
}

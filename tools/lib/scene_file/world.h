/* The world, in which a scene's text and a run's output give positions. The library, Scene, Item
 * and Look measure them from the grid's lower corner, which is at `grid.origin` in the world. The
 * origin is added and subtracted in double precision, so a distant grid loses no accuracy. */
#ifndef TOOLS_LIB_SCENE_FILE_WORLD_H
#define TOOLS_LIB_SCENE_FILE_WORLD_H

#include "tools/lib/scene_file/scene.h"

/* Whether a key is a point, which the origin moves, rather than a size or a direction. */
bool is_position(const flue_param *param);

static inline Vector to_world(const Scene *scene, const float position[3]) {
    return vector_add_scaled(scene->origin, 1, vector_of(position));
}

static inline void from_world(const Scene *scene, Vector point, float position[3]) {
    for (int axis = 0; axis < 3; axis++) {
        position[axis] = (float)(point.v[axis] - scene->origin.v[axis]);
    }
}

/* parse_value and format_value for any key of a scene. The text of a position is in the world. */
bool parse_scene_value(const Scene *scene, const flue_param *param, const char *text, void *data,
                       Problem *problem);
void format_scene_value(const Scene *scene, const flue_param *param, const void *data, char *text,
                        size_t text_size);

/* The same for a point that has no key of its own, such as one of a list. */
bool parse_position(const Scene *scene, const char *text, float position[3], Problem *problem);
void format_position(const Scene *scene, const float position[3], char *text, size_t text_size);

/* item_defaults, with each position at the world's origin, as in a section that leaves it out. */
void item_defaults_in_world(const Scene *scene, Item *item, ItemKind kind);

/* Rounds an item's positions to those that text in the world can give. That changes only
 * coordinates that are under a billionth of the origin's. */
void round_to_world(const Scene *scene, Item *item);

#endif

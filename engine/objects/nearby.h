/* Finds the obstacles near a place, without looking at the others. */
#ifndef ENGINE_OBJECTS_NEARBY_H
#define ENGINE_OBJECTS_NEARBY_H

#include "engine/domain/domain.h"
#include "engine/objects/objects.h"

/* Builds the domain's tree of obstacles. Call it after any of them has come, gone or moved. */
void index_obstacles(Domain *domain, const Objects *objects);

/* A search for the obstacles whose bounding boxes overlap a box of the lattice. */
typedef struct Nearby {
    const BoxTree *tree;
    const Object *list;
    Box box;
    int cursor;
} Nearby;

static inline Nearby obstacles_in(const Domain *domain, const Objects *objects, Box box) {
    return (Nearby){.tree = &domain->obstacle_tree, .list = objects->list, .box = box};
}

/* A search that finds at least those within `margin` cells of a segment. */
Nearby obstacles_near(const Domain *domain, const Objects *objects, const float from[3],
                      const float to[3], float margin);

/* NULL at the end. They come in no particular order, so a caller must settle ties by their ids. */
static inline const Object *next_obstacle(Nearby *nearby) {
    const int index = box_tree_next(nearby->tree, &nearby->box, &nearby->cursor);
    return index == NO_ITEM ? NULL : &nearby->list[index];
}

#define FOR_NEARBY(obstacle, nearby) \
    for (const Object *obstacle; ((obstacle) = next_obstacle(nearby)) != NULL;)

#endif

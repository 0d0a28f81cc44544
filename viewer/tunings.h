/* What the user has tuned, as keys of the scene. They are laid over the scene whenever it starts
 * again, as --set would be. */
#ifndef VIEWER_TUNINGS_H
#define VIEWER_TUNINGS_H

#include "tools/lib/scene_file/scene.h"

typedef struct Tunings {
    Assignment *list; /* they own their texts */
    char **originals; /* for each, the text that the scene gave its key; empty if none */
    size_t count;
} Tunings;

/* Adds a tuning, or replaces that of the same key. `scene` is the one that is running. */
bool tunings_set(Tunings *tunings, const Scene *scene, Assignment assignment, Problem *problem);

/* Copies those that still apply to a scene that has been read again without them. A key that has
 * been edited in the file since, or whose object is gone, loses its tuning. */
bool tunings_still_valid(const Tunings *tunings, const Scene *untuned, Tunings *valid,
                         Problem *problem);

/* `copy` must be empty. Free it whether or not this succeeds. */
bool tunings_copy(const Tunings *tunings, Tunings *copy, Problem *problem);

void tunings_free(Tunings *tunings);

#endif

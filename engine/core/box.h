/* Boxes of whole cells, or of other nodes. */
#ifndef ENGINE_CORE_BOX_H
#define ENGINE_CORE_BOX_H

#include <stdbool.h>

/* From `low` up to, but without, `high`. In 2D it is one deep along z. */
typedef struct Box {
    int low[3], high[3];
} Box;

/* A box's corners are kept within this many cells of the origin, so that they fit in an int. */
#define FURTHEST_CELL 1e8f

/* The number of nodes in it. */
double box_volume(Box box);

static inline bool box_is_empty(Box box) {
    return box.high[0] <= box.low[0] || box.high[1] <= box.low[1] || box.high[2] <= box.low[2];
}

/* Neither may be empty. */
static inline bool boxes_overlap(const Box *a, const Box *b) {
    return a->low[0] < b->high[0] && b->low[0] < a->high[0] && a->low[1] < b->high[1] &&
           b->low[1] < a->high[1] && a->low[2] < b->high[2] && b->low[2] < a->high[2];
}

/* Any box contains an empty one. */
bool box_contains(Box outer, Box inner);

Box box_intersection(Box a, Box b);

/* The least box that holds both. */
Box box_union(Box a, Box b);

/* Moved by `sign` times the shift. */
Box box_shifted(Box box, const int shift[3], int sign);

/* With `margin` more nodes on each side, along the first `dim` axes. */
Box box_grown(Box box, int dim, int margin);

enum { MAX_LISTED_BOXES = 16 };

/* A few boxes that cover all that was added, so that places far apart can be worked on without the
 * space between them. None is empty, but they may overlap. */
typedef struct BoxList {
    int count;
    Box box[MAX_LISTED_BOXES];
} BoxList;

/* Merges the box with a listed one if that covers no more nodes, or if the list is full. Boxes
 * that have come to overlap so much that one round them all is smaller become that one. */
void box_list_add(BoxList *list, Box box);

#define FOR_BOXES(each, list) \
    for (const Box *each = (list)->box; each < (list)->box + (list)->count; each++)

#endif

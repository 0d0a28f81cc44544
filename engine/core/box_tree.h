/* A bounding volume hierarchy: it finds those of many boxes that overlap a given one, in a time
 * that grows with the logarithm of their number.
 *
 * The nodes lie in depth-first order, and each knows where its subtree ends. So a search needs no
 * stack, and any number of threads can search at once. */
#ifndef ENGINE_CORE_BOX_TREE_H
#define ENGINE_CORE_BOX_TREE_H

#include "engine/core/box.h"
#include "engine/core/memory.h"

enum { NO_ITEM = -1 };

typedef struct BoxNode {
    Box box;  /* holds all of the subtree's boxes */
    int item; /* NO_ITEM unless it is a leaf */
    int end;  /* the first node after the subtree */
} BoxNode;

typedef struct BoxTree {
    BoxNode *leaves; /* those added since the tree was last built */
    int leaf_count, leaf_capacity;
    BoxNode *nodes;
    int node_count, node_capacity;
} BoxTree;

/* Makes room for `count` boxes. The tree stays as it was. */
flue_status box_tree_reserve(BoxTree *tree, int count, Memory *memory);
void box_tree_free(BoxTree *tree, Memory *memory);

/* Adds a box for the next build. It must not be empty, nor reach 2^29 from the origin. */
void box_tree_add(BoxTree *tree, Box box, int item);

/* Replaces the tree with one of the boxes that were added since the last build. */
void box_tree_build(BoxTree *tree);

/* Returns the next item whose box overlaps `box`, or NO_ITEM at the end. `cursor` starts at 0. The
 * items come in no particular order. */
static inline int box_tree_next(const BoxTree *tree, const Box *box, int *cursor) {
    for (int at = *cursor; at < tree->node_count;) {
        const BoxNode *node = &tree->nodes[at];
        if (!boxes_overlap(&node->box, box)) {
            at = node->end;
        } else if (node->item == NO_ITEM) {
            at++;
        } else {
            *cursor = at + 1;
            return node->item;
        }
    }
    return NO_ITEM;
}

#endif

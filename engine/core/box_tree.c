#include "engine/core/box_tree.h"

#include "engine/core/error.h"
#include "engine/core/numbers.h"

#include <limits.h>

flue_status box_tree_reserve(BoxTree *tree, int count, Memory *memory) {
    TRY(memory_grow(memory, sizeof(BoxNode), count, &tree->leaf_capacity, &tree->leaves));
    return memory_grow(memory, sizeof(BoxNode), 2 * count, &tree->node_capacity, &tree->nodes);
}

void box_tree_free(BoxTree *tree, Memory *memory) {
    memory_release(memory, tree->leaves);
    memory_release(memory, tree->nodes);
}

void box_tree_add(BoxTree *tree, Box box, int item) {
    ENSURE(tree->leaf_count < tree->leaf_capacity, "a tree has room for only %d boxes",
           tree->leaf_capacity);
    tree->leaves[tree->leaf_count++] = (BoxNode){.box = box, .item = item};
}

static int twice_center(const BoxNode *leaf, int axis) {
    return leaf->box.low[axis] + leaf->box.high[axis];
}

/* Parts two or more leaves at the middle of their centres, along the axis on which those spread
 * furthest. Returns how many come first. Each split halves a spread, which bounds the depth. */
static int split_leaves(BoxNode *leaves, int count) {
    int widest_axis = 0;
    int widest_spread = 0;
    int middle = 0;
    for (int axis = 0; axis < 3; axis++) {
        int least = INT_MAX;
        int most = INT_MIN;
        for (int k = 0; k < count; k++) {
            least = MIN(least, twice_center(&leaves[k], axis));
            most = MAX(most, twice_center(&leaves[k], axis));
        }
        if (most - least > widest_spread) {
            widest_axis = axis;
            widest_spread = most - least;
            middle = least + widest_spread / 2;
        }
    }
    if (widest_spread == 0) {
        return count / 2;
    }
    int first_count = 0;
    for (int k = 0; k < count; k++) {
        if (twice_center(&leaves[k], widest_axis) <= middle) {
            const BoxNode leaf = leaves[k];
            leaves[k] = leaves[first_count];
            leaves[first_count++] = leaf;
        }
    }
    return first_count;
}

/* Appends the subtree of these leaves, and returns its box. */
static Box build_subtree(BoxTree *tree, BoxNode *leaves, int count) {
    BoxNode *node = &tree->nodes[tree->node_count++];
    if (count == 1) {
        *node = leaves[0];
    } else {
        const int first_count = split_leaves(leaves, count);
        const Box first = build_subtree(tree, leaves, first_count);
        const Box second = build_subtree(tree, leaves + first_count, count - first_count);
        *node = (BoxNode){.box = box_union(first, second), .item = NO_ITEM};
    }
    node->end = tree->node_count;
    return node->box;
}

void box_tree_build(BoxTree *tree) {
    tree->node_count = 0;
    if (tree->leaf_count > 0) {
        build_subtree(tree, tree->leaves, tree->leaf_count);
    }
    tree->leaf_count = 0;
}

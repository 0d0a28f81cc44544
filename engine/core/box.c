#include "engine/core/box.h"

#include "engine/core/numbers.h"

#include <math.h>

double box_volume(Box box) {
    double volume = 1;
    for (int axis = 0; axis < 3; axis++) {
        volume *= MAX(box.high[axis] - box.low[axis], 0);
    }
    return volume;
}

bool box_contains(Box outer, Box inner) {
    return box_volume(box_intersection(outer, inner)) == box_volume(inner);
}

Box box_intersection(Box a, Box b) {
    for (int axis = 0; axis < 3; axis++) {
        a.low[axis] = MAX(a.low[axis], b.low[axis]);
        a.high[axis] = MIN(a.high[axis], b.high[axis]);
    }
    return a;
}

Box box_union(Box a, Box b) {
    if (box_is_empty(a) || box_is_empty(b)) {
        return box_is_empty(a) ? b : a;
    }
    for (int axis = 0; axis < 3; axis++) {
        a.low[axis] = MIN(a.low[axis], b.low[axis]);
        a.high[axis] = MAX(a.high[axis], b.high[axis]);
    }
    return a;
}

Box box_shifted(Box box, const int shift[3], int sign) {
    for (int axis = 0; axis < 3; axis++) {
        box.low[axis] += sign * shift[axis];
        box.high[axis] += sign * shift[axis];
    }
    return box;
}

Box box_grown(Box box, int dim, int margin) {
    for (int axis = 0; axis < dim; axis++) {
        box.low[axis] -= margin;
        box.high[axis] += margin;
    }
    return box;
}

static void merge_if_smaller(BoxList *list) {
    Box all = {0};
    double volume = 0;
    FOR_BOXES (box, list) {
        all = box_union(all, *box);
        volume += box_volume(*box);
    }
    if (box_volume(all) <= volume) {
        *list = (BoxList){.count = 1, .box = {all}};
    }
}

void box_list_add(BoxList *list, Box box) {
    if (box_is_empty(box)) {
        return;
    }
    int best = 0;
    double least_growth = INFINITY;
    for (int k = 0; k < list->count; k++) {
        const double growth = box_volume(box_union(list->box[k], box)) - box_volume(list->box[k]);
        if (growth < least_growth) {
            least_growth = growth;
            best = k;
        }
    }
    if (least_growth <= box_volume(box) || list->count == MAX_LISTED_BOXES) {
        list->box[best] = box_union(list->box[best], box);
    } else {
        list->box[list->count++] = box;
    }
    merge_if_smaller(list);
}

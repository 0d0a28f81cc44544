#include "engine/liquid/extension.h"

#include <string.h>

/* Small enough to change nothing that shows, beside a neighbour at the same height. */
#define SLIGHT_WEIGHT 0x1p-16f

/* Each gains a cell along an axis, and 0.6 of one along a diagonal. */
enum { DISTANCE_PASSES = 3 };

NodeRange node_range(Box box) {
    NodeRange range;
    memcpy(range.low, box.low, sizeof range.low);
    memcpy(range.high, box.high, sizeof range.high);
    return range;
}

void swap_with_spare(Extension *extension) {
    float *written = extension->spare;
    extension->spare = extension->values;
    extension->values = written;
}

/* The arguments of the next pass. */
static SpreadArgs take_turn(Extension *extension, float vertical_weight) {
    swap_with_spare(extension);
    return (SpreadArgs){.range = node_range(extension->box),
                        .in = extension->spare,
                        .out = extension->values,
                        .vertical_weight = vertical_weight,
                        .band = LIQUID_BAND};
}

static void extend(Extension *extension, int layers, float vertical_weight) {
    for (int layer = 0; layer < layers; layer++) {
        const SpreadArgs args = take_turn(extension, vertical_weight);
        RUN(extension->domain, liquid->extend, args, .box = extension->box, .reach = 1);
    }
}

void extend_values(Extension *extension, int layers) {
    extend(extension, layers, 1);
}

void extend_sideways(Extension *extension, int layers) {
    extend(extension, layers, SLIGHT_WEIGHT);
}

void redistance(Extension *extension) {
    const SpreadArgs seed = take_turn(extension, 1);
    RUN(extension->domain, liquid->seed_distance, seed, .box = extension->box, .reach = 1);
    for (int pass = 0; pass < DISTANCE_PASSES; pass++) {
        const SpreadArgs args = take_turn(extension, 1);
        RUN(extension->domain, liquid->spread_distance, args, .box = extension->box, .reach = 1);
    }
}

void copy_known_values(const Extension *extension, float *out) {
    const SpreadArgs args = {.in = extension->values, .out = out};
    RUN(extension->domain, liquid->copy_known, args, .box = extension->box);
}

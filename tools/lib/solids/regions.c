/* The mesh cuts the lattice into regions, and each region is all solid or all air. A flood fill
 * finds a region, and nesting.c judges one sample of it.
 *
 * The fill first keeps clear of the surface, so it does not get through cracks and small holes.
 * Then all regions grow at once towards the surface, and meet in such holes. What none reaches lies
 * in thin parts and narrow gaps, and is filled last. */
#include "tools/lib/solids/regions.h"

#include "tools/lib/solids/holes.h"
#include "tools/lib/solids/nesting.h"

#include <stdlib.h>

/* Lengths here are in spacings. */

/* The first fill keeps this far from the surface, so a hole up to twice as wide is closed. It is
 * half the diagonal of a cube of samples. */
#define CLEARANCE 0.866

enum { UNLABELLED, IN_QUEUE, AIR, SOLID };

typedef struct Regions {
    SampledSolid *solid;
    const Tree *tree;
    Nesting nesting;
    uint8_t *labels;
    uint32_t *queue; /* has room for every sample */
    size_t queue_length;
} Regions;

static double distance_at(const Regions *regions, size_t sample) {
    return (double)regions->solid->distances.values[sample] / regions->solid->spacing;
}

static void enqueue(Regions *regions, size_t sample, uint8_t label) {
    regions->labels[sample] = label;
    regions->queue[regions->queue_length++] = (uint32_t)sample;
}

/* Whether no triangle lies between two neighbours. */
static bool are_joined(const Regions *regions, size_t a, size_t b) {
    return distance_at(regions, a) + distance_at(regions, b) > 1 + ON_SURFACE ||
           !tree_blocks(regions->tree, sample_position_at(regions->solid, a),
                        sample_position_at(regions->solid, b));
}

/* Spreads the labels of the queue's samples, breadth first, to all unlabelled ones that they can
 * reach while keeping this clearance. Returns whether they reached the lattice's side. */
static bool flood(Regions *regions, double clearance) {
    const int *count = regions->solid->distances.count;
    const size_t strides[3] = {1, (size_t)count[0], (size_t)count[0] * (size_t)count[1]};
    bool reaches_side = false;
    for (size_t k = 0; k < regions->queue_length; k++) {
        const size_t sample = regions->queue[k];
        int at[3];
        sample_coordinates(regions->solid, sample, at);
        for (int side = 0; side < 6; side++) {
            const int axis = side / 2;
            const bool is_upwards = side % 2;
            if (at[axis] == (is_upwards ? count[axis] - 1 : 0)) {
                reaches_side = true;
                continue;
            }
            const size_t next = is_upwards ? sample + strides[axis] : sample - strides[axis];
            if (regions->labels[next] == UNLABELLED && distance_at(regions, next) > clearance &&
                are_joined(regions, sample, next)) {
                enqueue(regions, next, regions->labels[sample]);
            }
        }
    }
    return reaches_side;
}

/* The first sample is outside the mesh, unless the lattice is cropped. This fills its region, and
 * marks the parts that are nearest to some sample of it. */
static void fill_outer_air(Regions *regions, Parts *parts) {
    regions->queue_length = 0;
    enqueue(regions, 0, AIR);
    flood(regions, CLEARANCE);
    Nearest nearest = {0};
    for (size_t k = 0; k < regions->queue_length && parts->count > 1; k++) {
        const size_t sample = regions->queue[k];
        if (distance_at(regions, sample) <= CLEARANCE + 1) {
            tree_find_nearest(regions->tree, sample_position_at(regions->solid, sample), HUGE_VAL,
                              &nearest);
            part_of(parts, nearest.triangle)->is_exposed = true;
        }
    }
}

/* A region is judged by its first sample, which lies by its outer boundary. */
static void fill_other_regions(Regions *regions, double clearance) {
    const size_t total = array_size(&regions->solid->distances);
    for (size_t sample = 0; sample < total; sample++) {
        if (regions->labels[sample] != UNLABELLED || distance_at(regions, sample) <= clearance) {
            continue;
        }
        regions->queue_length = 0;
        enqueue(regions, sample, IN_QUEUE);
        const bool is_enclosed = !flood(regions, clearance);
        const Vector position = sample_position_at(regions->solid, sample);
        const uint8_t label = is_in_solid(&regions->nesting, position, is_enclosed) ? SOLID : AIR;
        for (size_t k = 0; k < regions->queue_length; k++) {
            regions->labels[regions->queue[k]] = label;
        }
    }
}

static void grow_to_surface(Regions *regions) {
    const size_t total = array_size(&regions->solid->distances);
    regions->queue_length = 0;
    for (size_t sample = 0; sample < total; sample++) {
        if (regions->labels[sample] != UNLABELLED &&
            distance_at(regions, sample) <= CLEARANCE + 1) {
            enqueue(regions, sample, regions->labels[sample]);
        }
    }
    flood(regions, ON_SURFACE);
}

static bool label_samples(Regions *regions, Parts *parts, Problem *problem) {
    if (regions->solid->is_cropped) { /* it does not show whether air gets in through a hole */
        CHECK(measure_holes(regions->tree->mesh, regions->solid->spacing, parts, problem));
    } else {
        fill_outer_air(regions, parts);
    }
    CHECK(nesting_find(&regions->nesting, regions->tree, parts, problem));
    fill_other_regions(regions, CLEARANCE);
    grow_to_surface(regions);
    fill_other_regions(regions, ON_SURFACE);
    return true;
}

bool sign_distances(SampledSolid *solid, const Tree *tree, Parts *parts, Problem *problem) {
    const size_t total = array_size(&solid->distances);
    Regions regions = {.solid = solid,
                       .tree = tree,
                       .labels = allocate(total, sizeof(uint8_t), problem),
                       .queue = allocate(total, sizeof(uint32_t), problem)};
    const bool ok = regions.labels && regions.queue && label_samples(&regions, parts, problem);
    const float least_depth = (float)(ON_SURFACE * solid->spacing);
    for (size_t k = 0; ok && k < total; k++) {
        if (regions.labels[k] != AIR) {
            solid->distances.values[k] = -MAX(solid->distances.values[k], least_depth);
        }
    }
    nesting_free(&regions.nesting);
    free(regions.labels);
    free(regions.queue);
    return ok;
}

/* The broad phase for balls: a hierarchy of uniform grids.
 *
 * Balls whose radii are within a factor of two form a size class, and each class has a grid of bins
 * that suits it. So one large ball does not crowd all the small ones into a few bins. A ball looks
 * for contacts in its own class and in the larger ones.
 *
 * A layer is the bins of one class at one y. A slab is the layers of all classes but the largest in
 * some range of y. It is so thick that no ball can touch balls of two slabs that are not adjacent,
 * nor belong to one such slab and touch a ball of the other. */
#ifndef ENGINE_BODIES_BALL_BINS_H
#define ENGINE_BODIES_BALL_BINS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    MAX_SIZE_CLASSES = 16, /* the last also takes any smaller balls */
    MAX_LAYERS = 4096      /* in all classes together */
};

/* Balls get a speculative contact when the gap is below this fraction of their radii. An empirical
 * value: a wider margin lists more contacts that do nothing, and a narrower one lets more balls
 * overlap before they are seen. */
#define SPECULATIVE_MARGIN 0.15f

/* A ball during one substep. */
typedef struct Ball {
    float position[3];            /* m, at the substep's start */
    float radius;                 /* m */
    float velocity[3];            /* m/s, at its end */
    float inverse_mass;           /* 1/kg */
    float position_correction[3]; /* m, moved in addition to velocity * dt */
    int32_t id;                   /* its index among all balls before they are sorted */
    int32_t body;                 /* its body's index in the list */
    int32_t point;                /* its index in that body */
    bool is_touching;             /* some contact gave it an impulse */
} Ball;

typedef struct SizeClass {
    int ball_count;
    float max_radius;      /* m */
    float low[3], high[3]; /* m, the bounds of the centres; the bins start at `low` */
    float bin_size;        /* m */
    int bins[3];           /* along each axis */
    int first_bin, first_layer;
} SizeClass;

typedef struct BallBins {
    int32_t *bin_of;    /* by id */
    int32_t *bin_start; /* for each bin, the index of its first sorted ball; then their number */

    SizeClass classes[MAX_SIZE_CLASSES]; /* the largest first; none is empty */
    int class_count;

    int32_t layer_start[MAX_LAYERS + 1]; /* as bin_start, for each layer */
    int layer_count;

    double slab_origin, slab_height; /* m */
    int slab_count;
} BallBins;

/* The entries that bin_start needs for this many balls. */
size_t bin_start_length(size_t ball_count);

/* Lays out the bins for one or more balls, and copies those into `sorted` in the order of theirs.
 */
void sort_into_bins(BallBins *bins, const Ball *unsorted, int ball_count, Ball *sorted);

/* The index of the class that a layer belongs to. */
int class_of_layer(const BallBins *bins, int layer);

/* A class's first layer in a slab. That of the next slab is the end of its layers there. */
int first_layer_in_slab(const BallBins *bins, const SizeClass *size_class, int slab);

/* Along an axis, the bin that holds a coordinate in metres, or the nearest bin. */
static inline int bin_along(const SizeClass *size_class, float coordinate, int axis) {
    const float bin = (coordinate - size_class->low[axis]) / size_class->bin_size;
    const int last = size_class->bins[axis] - 1;
    if (bin >= (float)last) {
        return last;
    }
    return bin > 0 ? (int)bin : 0;
}

/* y varies slowest, so that a layer's bins are contiguous. */
static inline int bin_index(const SizeClass *size_class, int x, int y, int z) {
    return size_class->first_bin + x + size_class->bins[0] * (z + size_class->bins[2] * y);
}

#endif

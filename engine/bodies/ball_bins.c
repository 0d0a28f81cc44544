#include "engine/bodies/ball_bins.h"

#include "engine/core/numbers.h"

#include <math.h>
#include <string.h>

/* A class has at most BINS_PER_BALL bins for each ball, and SPARE_BINS more. Sparse balls would
 * otherwise need any number of empty bins, each of which takes memory and time to clear. */
enum { BINS_PER_BALL = 8, SPARE_BINS = 64 };
#define BIN_GROWTH 1.25f       /* widens the bins, until there are few enough */
#define MAX_BINS_PER_AXIS 1e8f /* keeps a trial count within an int */

/* A slab's contacts go one reach below it, and a layer and a reach above it. So it must be three
 * times the greater of those thick, and the fourth is for rounding. */
#define SLAB_REACHES 4.0
#define MAX_SLABS 256.0 /* enough to share out, and few enough to visit when most are empty */

size_t bin_start_length(size_t ball_count) {
    const size_t for_sorting = 2;
    return BINS_PER_BALL * ball_count + (size_t)SPARE_BINS * MAX_SIZE_CLASSES + for_sorting;
}

/* How many times the largest radius can be halved and still be above this one. */
static int octave_of(float radius, float largest) {
    int octave = 0;
    while (octave < MAX_SIZE_CLASSES - 1 && 2 * radius < largest) {
        largest /= 2;
        octave++;
    }
    return octave;
}

/* The end of the run of balls from `first` on that have its radius. A body's balls all do. */
static int end_of_equal_balls(const Ball *balls, int first, int count) {
    int end = first + 1;
    while (end < count && balls[end].radius == balls[first].radius) {
        end++;
    }
    return end;
}

static void add_equal_balls(SizeClass *size_class, const Ball *balls, int count) {
    if (size_class->ball_count == 0) {
        memcpy(size_class->low, balls[0].position, sizeof size_class->low);
        memcpy(size_class->high, balls[0].position, sizeof size_class->high);
    }
    SizeClass grown = *size_class; /* a copy can stay in registers */
    for (int k = 0; k < count; k++) {
        for (int axis = 0; axis < 3; axis++) {
            grown.low[axis] = MIN(grown.low[axis], balls[k].position[axis]);
            grown.high[axis] = MAX(grown.high[axis], balls[k].position[axis]);
        }
    }
    grown.max_radius = MAX(grown.max_radius, balls[0].radius);
    grown.ball_count += count;
    *size_class = grown;
}

/* Finds the classes, with their counts, radii and bounds. */
static void find_classes(BallBins *bins, const Ball *balls, int count) {
    float largest = 0;
    for (int id = 0; id < count; id++) {
        largest = MAX(largest, balls[id].radius);
    }
    SizeClass by_octave[MAX_SIZE_CLASSES] = {0};
    for (int first = 0; first < count;) {
        const int end = end_of_equal_balls(balls, first, count);
        add_equal_balls(&by_octave[octave_of(balls[first].radius, largest)], balls + first,
                        end - first);
        first = end;
    }
    bins->class_count = 0;
    for (int octave = 0; octave < MAX_SIZE_CLASSES; octave++) {
        if (by_octave[octave].ball_count > 0) {
            bins->classes[bins->class_count++] = by_octave[octave];
        }
    }
}

static const SizeClass *class_of_ball(const BallBins *bins, const Ball *ball) {
    const SizeClass *size_class = &bins->classes[bins->class_count - 1];
    while (size_class->max_radius < ball->radius) {
        size_class--;
    }
    return size_class;
}

static float longest_contact(const SizeClass *size_class) {
    return 2 * size_class->max_radius * (1 + SPECULATIVE_MARGIN);
}

/* Covers a class's bounds with bins that are at least as wide as its longest contact, so that a
 * ball can touch only those in its own bin and the adjacent ones. Returns the number of bins. */
static int lay_out_bins(SizeClass *size_class, int max_layers) {
    size_class->bin_size = longest_contact(size_class);
    const double max_bins = (double)BINS_PER_BALL * size_class->ball_count + (double)SPARE_BINS;
    for (;;) {
        double bin_count = 1;
        for (int axis = 0; axis < 3; axis++) {
            const float span =
                (size_class->high[axis] - size_class->low[axis]) / size_class->bin_size;
            size_class->bins[axis] = (int)MIN(span, MAX_BINS_PER_AXIS) + 1;
            bin_count *= size_class->bins[axis];
        }
        if (bin_count <= max_bins && size_class->bins[1] <= max_layers) {
            return (int)bin_count;
        }
        size_class->bin_size *= BIN_GROWTH;
    }
}

static void lay_out_slabs(BallBins *bins) {
    bins->slab_count = 0;
    if (bins->class_count == 1) {
        return;
    }
    float reach = longest_contact(&bins->classes[0]);
    float low = INFINITY;
    float high = -INFINITY;
    for (int k = 1; k < bins->class_count; k++) {
        reach = MAX(reach, bins->classes[k].bin_size);
        low = MIN(low, bins->classes[k].low[1]);
        high = MAX(high, bins->classes[k].high[1]);
    }
    const double span = (double)high - (double)low;
    bins->slab_origin = (double)low;
    bins->slab_height = MAX(SLAB_REACHES * (double)reach, span / MAX_SLABS);
    bins->slab_count = (int)MIN(span / bins->slab_height, MAX_SLABS) + 1;
}

/* A counting sort. The counts are stored two places on, so that their prefix sums lie one place on
 * and can serve as cursors. Placing the balls then leaves each bin's start in its own place. */
static void sort_balls(BallBins *bins, int bin_count, const Ball *unsorted, int ball_count,
                       Ball *sorted) {
    int32_t *bin_start = bins->bin_start;
    memset(bin_start, 0, sizeof(int32_t) * ((size_t)bin_count + 2));
    for (int id = 0; id < ball_count; id++) {
        const SizeClass *size_class = class_of_ball(bins, &unsorted[id]);
        const float *position = unsorted[id].position;
        const int bin =
            bin_index(size_class, bin_along(size_class, position[0], 0),
                      bin_along(size_class, position[1], 1), bin_along(size_class, position[2], 2));
        bins->bin_of[id] = bin;
        bin_start[bin + 2]++;
    }
    for (int bin = 0; bin < bin_count; bin++) {
        bin_start[bin + 2] += bin_start[bin + 1];
    }
    for (int id = 0; id < ball_count; id++) {
        sorted[bin_start[bins->bin_of[id] + 1]++] = unsorted[id];
    }
}

void sort_into_bins(BallBins *bins, const Ball *unsorted, int ball_count, Ball *sorted) {
    find_classes(bins, unsorted, ball_count);
    SizeClass *end = bins->classes + bins->class_count;
    int bin_count = 0;
    bins->layer_count = 0;
    for (SizeClass *size_class = bins->classes; size_class < end; size_class++) {
        const int layers_each = (MAX_LAYERS - bins->layer_count) / (int)(end - size_class);
        size_class->first_bin = bin_count;
        size_class->first_layer = bins->layer_count;
        bin_count += lay_out_bins(size_class, layers_each);
        bins->layer_count += size_class->bins[1];
    }
    lay_out_slabs(bins);
    sort_balls(bins, bin_count, unsorted, ball_count, sorted);
    for (const SizeClass *size_class = bins->classes; size_class < end; size_class++) {
        for (int y = 0; y <= size_class->bins[1]; y++) {
            bins->layer_start[size_class->first_layer + y] =
                bins->bin_start[bin_index(size_class, 0, y, 0)];
        }
    }
}

int class_of_layer(const BallBins *bins, int layer) {
    int index = bins->class_count - 1;
    while (bins->classes[index].first_layer > layer) {
        index--;
    }
    return index;
}

/* A layer belongs to the slab that holds its lower side. */
int first_layer_in_slab(const BallBins *bins, const SizeClass *size_class, int slab) {
    const double layers = size_class->bins[1];
    const double height = bins->slab_origin - (double)size_class->low[1] + slab * bins->slab_height;
    const double below = slab == bins->slab_count ? layers : height / (double)size_class->bin_size;
    return size_class->first_layer + (int)CLAMP(ceil(below), 0, layers);
}

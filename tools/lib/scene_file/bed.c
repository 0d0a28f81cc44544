/* The bed is the sum of a plane, a bowl and noise. It feeds the simulation, so it is made of plain
 * arithmetic, which gives the same bits everywhere. */
#include "tools/lib/scene_file/bed.h"

#include <math.h>

enum { OCTAVES = 3 };
#define OCTAVE_GAIN 0.35 /* of each octave over the one before; at 0.5 a shore looks ragged */

#define HIGHEST_BED 1e5 /* m; the library's limit */

/* From -1 to 1. It is the finaliser of MurmurHash3 (Appleby, 2011). */
static double lattice_value(uint32_t x, uint32_t y, uint32_t seed) {
    uint32_t bits = x * 0x9e3779b1u + y * 0x7feb352du + seed * 0x846ca68bu;
    bits = (bits ^ bits >> 16) * 0x85ebca6bu;
    bits = (bits ^ bits >> 13) * 0xc2b2ae35u;
    return (double)(bits ^ bits >> 16) / 0x1p31 - 1;
}

/* Random values on a lattice, blended with no jump in slope or curvature (Perlin, 2002). */
static double value_noise(double x, double y, uint32_t seed) {
    const double at[2] = {x, y};
    uint32_t corner[2];
    double weight[2];
    for (int axis = 0; axis < 2; axis++) {
        const double t = at[axis] - floor(at[axis]);
        corner[axis] = (uint32_t)at[axis];
        weight[axis] = t * t * t * (10 + t * (6 * t - 15));
    }
    double sum = 0;
    for (uint32_t up = 0; up < 2; up++) {
        const double left = lattice_value(corner[0], corner[1] + up, seed);
        const double right = lattice_value(corner[0] + 1, corner[1] + up, seed);
        sum += (left + weight[0] * (right - left)) * (up ? weight[1] : 1 - weight[1]);
    }
    return sum;
}

static double bumps_at(const Scene *scene, double x, double y) {
    const double size = scene->bed.bump_size > 0 ? scene->bed.bump_size
                                                 : scene_grid_size(scene).v[0] / BUMPS_ACROSS;
    double frequency = 1 / MAX(size, scene_cell_size(scene));
    double amplitude = scene->bed.bumps;
    double sum = 0;
    for (uint32_t octave = 0; octave < OCTAVES; octave++) {
        const uint32_t seed = (uint32_t)scene->bed.bump_seed * OCTAVES + octave;
        sum += amplitude * value_noise(x * frequency, y * frequency, seed);
        frequency *= 2;
        amplitude *= OCTAVE_GAIN;
    }
    return sum;
}

static double bed_at(const Scene *scene, const int cell[2]) {
    const int axes = scene->grid.cells[1] > 1 ? 2 : 1;
    double point[2] = {0};
    double bed = 0;
    for (int axis = 0; axis < axes; axis++) {
        const double from_middle = (2.0 * cell[axis] + 1) / scene->grid.cells[axis] - 1;
        point[axis] = (cell[axis] + 0.5) * scene_cell_size(scene);
        bed += scene->bed.slope[axis] * point[axis] + scene->bed.bowl * from_middle * from_middle;
    }
    return bed + bumps_at(scene, point[0], point[1]);
}

bool has_shaped_bed(const Scene *scene) {
    const BedShape *bed = &scene->bed;
    return bed->slope[0] != 0 || bed->slope[1] != 0 || bed->bowl != 0 || bed->bumps != 0;
}

bool make_bed(const Scene *scene, Array *bed, Problem *problem) {
    const int32_t *cells = scene->grid.cells;
    *bed = (Array){.dimensions = 2, .count = {cells[0], cells[1], 1}};
    bed->values = allocate(array_size(bed), sizeof(float), problem);
    CHECK(bed->values);
    float *value = bed->values;
    for (int cell[2] = {0, 0}; cell[1] < cells[1]; cell[1]++) {
        for (cell[0] = 0; cell[0] < cells[0]; cell[0]++) {
            const double height = bed_at(scene, cell);
            *value++ = (float)CLAMP(height, -HIGHEST_BED, HIGHEST_BED);
        }
    }
    return true;
}

/* The flow is the curl of a random potential (Bridson, Hourihan and Nordenstam, 2007). Each of the
 * potential's components starts as white noise on a coarse lattice, which is subdivided as a cubic
 * B-spline, and gains an octave of noise at each level. The weights give the velocity Kolmogorov's
 * spectrum. */
#include "engine/detail/eddy_tile.h"

#include "engine/core/error.h"
#include "engine/core/numbers.h"

#include <math.h>

enum { OCTAVES = 3, LAST_TEXEL = EDDY_TEXELS - 1 };

/* An octave's potential over that of the next larger one: 2^(-1/3) for the speed of an eddy half as
 * large, and 1/2 for its size, with a little more for what interpolation takes from it. */
#define OCTAVE_WEIGHT 0.45f

/* A periodic array with `side` nodes along each of `dim` axes, x fastest. */
typedef struct Cube {
    float *values;
    int side, dim;
} Cube;

static int cube_volume(const Cube *cube) {
    return cube->side * cube->side * (cube->dim == 3 ? cube->side : 1);
}

/* From -1 to 1. */
static float white_noise(uint64_t index) {
    return (float)(mix_bits(index) >> 40) * 0x1p-23f - 1;
}

/* Blurs by 1 2 1 along each axis. `spare` is as large as the cube, and they may trade places. */
static void smooth(Cube *cube, float **spare) {
    const int volume = cube_volume(cube);
    for (int stride = 1; stride < volume; stride *= cube->side) {
        const int along = (cube->side - 1) * stride; /* the index's bits for this axis */
        float *in = cube->values;
        float *out = *spare;
        for (int i = 0; i < volume; i++) {
            const int across = i & ~along;
            out[i] = 0.5f * in[i] + 0.25f * (in[across | ((i + stride) & along)] +
                                             in[across | ((i - stride) & along)]);
        }
        cube->values = out;
        *spare = in;
    }
}

/* Doubles the nodes along each axis, by linear interpolation. A blur then makes that a B-spline. */
static void subdivide(Cube *cube, float **spare) {
    const int old = cube->side;
    float *in = cube->values;
    float *out = *spare;
    cube->side *= 2;
    for (int i = 0; i < cube_volume(cube); i++) {
        out[i] = 0;
    }
    for (int i = 0; i < cube_volume(cube) >> cube->dim; i++) {
        const int row = i / old % old + cube->side * (i / (old * old));
        out[2 * (i % old + cube->side * row)] = in[i] * (float)(1 << cube->dim);
    }
    cube->values = out;
    *spare = in;
    smooth(cube, spare);
}

static void make_potential(Cube *cube, float **spare, int component) {
    float weight = 1;
    cube->side = EDDY_TEXELS >> (OCTAVES - 1);
    for (int octave = 0; octave < OCTAVES; octave++) {
        if (octave > 0) {
            subdivide(cube, spare);
        }
        const uint64_t salt = (uint64_t)(1 + component * OCTAVES + octave) << 32;
        for (int i = 0; i < cube_volume(cube); i++) {
            const float larger = octave > 0 ? cube->values[i] : 0;
            cube->values[i] = larger + weight * white_noise(salt + (uint64_t)i);
        }
        smooth(cube, spare);
        weight *= OCTAVE_WEIGHT;
    }
}

/* Adds `sign` times the potential's derivative along an axis to a tile, copies included. */
static void add_derivative(float *tile, const Cube *potential, int axis, float sign) {
    const int stride = axis == 0 ? 1 : axis == 1 ? EDDY_TEXELS : EDDY_TEXELS * EDDY_TEXELS;
    const int along = LAST_TEXEL * stride;
    for (int z = 0; z < (potential->dim == 3 ? EDDY_ROW : 1); z++) {
        for (int y = 0; y < EDDY_ROW; y++) {
            const int row = EDDY_TEXELS * ((y & LAST_TEXEL) + EDDY_TEXELS * (z & LAST_TEXEL));
            for (int x = 0; x < EDDY_ROW; x++) {
                const int i = row + (x & LAST_TEXEL);
                const int across = i & ~along;
                *tile++ += sign * (potential->values[across | ((i + stride) & along)] -
                                   potential->values[across | ((i - stride) & along)]);
            }
        }
    }
}

static void normalize(float *values, size_t count) {
    double squares = 0;
    for (size_t i = 0; i < count; i++) {
        squares += (double)(values[i] * values[i]);
    }
    const float scale = (float)sqrt((double)count / squares);
    for (size_t i = 0; i < count; i++) {
        values[i] *= scale;
    }
}

flue_status eddy_tiles_create(int dim, Memory *memory, float **tiles) {
    const size_t length = eddy_tile_length(dim);
    float *work = NULL;
    TRY(memory_get_zeroed(memory, sizeof(float) * length * (size_t)dim, tiles));
    TRY(memory_get(memory, sizeof(float) * length * 2, &work));
    Cube potential = {.values = work, .dim = dim};
    float *spare = work + length;
    for (int component = dim == 3 ? 0 : 2; component < 3; component++) {
        const int next = (component + 1) % 3;
        const int last = (component + 2) % 3;
        make_potential(&potential, &spare, component);
        add_derivative(*tiles + length * (size_t)next, &potential, last, 1);
        add_derivative(*tiles + length * (size_t)last, &potential, next, -1);
    }
    normalize(*tiles, length * (size_t)dim);
    memory_release(memory, work);
    return FLUE_OK;
}

/* The light that a fire throws on its own smoke, with the smoke's shadows.
 *
 * The mean radiance at a point is the integral over r of E(r) T(r), where E is the mean emission on
 * a sphere of radius r round the point, and T the transmittance from there. Each level of a pyramid
 * of ever coarser grids stands for a shell of such spheres, twice as large as the last. So from the
 * top down
 *
 *     light = T (emission * thickness + light of the level above)
 *
 * where T = 1 / (1 + depth), with the shell's mean optical depth. That passes more light than
 * exp(-depth), as smoke with gaps between its billows does. The light also crosses the shells round
 * its source, so each level passes up T times its emission. In clear air all this is the inverse
 * square law. The levels are aligned with the box, so the light keeps still when a window moves. */
#include "tools/lib/render/volume.h"

enum { MAX_LEVELS = 16, PLANES_PER_BATCH = 4 };

/* In cells of its level. A level blurs a point like a Gaussian whose deviation is 0.71 cells, and
 * these add up to 1 / (4 pi r^2) if the thickness is 0.71 ln 2 sqrt(pi / 2). */
#define SHELL_THICKNESS 0.61f

/* The share of the extinction that dims the fire's light, at each end of its way. The rest scatters
 * it onwards. */
#define ABSORBED_SHARE 0.45f

typedef struct Level {
    LightGrid grid;
    int first[3]; /* its lowest cell, counted from the box's corner in its own cells */
} Level;

typedef struct LevelPair {
    Level fine, coarse; /* the coarse one has no cells above the top of the pyramid */
    float cell_length;  /* of the gas's cells, in reference lengths */
} LevelPair;

static int half_rounded_down(int value) {
    return (value - (value & 1)) / 2;
}

/* A coarse cell c overlaps the fine ones from 2c - 1 to 2c + 2, with these weights. */
static const float tent[4] = {0.125f, 0.375f, 0.375f, 0.125f};

static Level level_above(const Level *fine) {
    Level coarse = {.grid.cell_side = 2 * fine->grid.cell_side};
    for (int axis = 0; axis < 3; axis++) {
        coarse.first[axis] = half_rounded_down(fine->first[axis] - 1);
        const int last = half_rounded_down(fine->first[axis] + fine->grid.count[axis]);
        coarse.grid.count[axis] = last + 1 - coarse.first[axis];
    }
    return coarse;
}

/* Returns the lowest of the four fine cells under a coarse one, which may be outside the level. */
INLINE int first_under(const LevelPair *pair, int axis, int coarse) {
    return 2 * (pair->coarse.first[axis] + coarse) - 1 - pair->fine.first[axis];
}

enum { ROW_PADDING = 4 }; /* the cells beyond each end of a fine row that are under coarse ones */

INLINE float shell_thickness(const LevelPair *pair) {
    return SHELL_THICKNESS * (float)pair->fine.grid.cell_side * pair->cell_length;
}

INLINE float shell_depth_per_extinction(const Frame *frame, const LevelPair *pair) {
    return shell_thickness(pair) * frame->look.shadow * ABSORBED_SHARE;
}

VECTORISED static void coarsen_planes(const Frame *frame, const void *context, int first, int end,
                                      rgba *scratch) {
    const LevelPair *pair = context;
    const float depth_per_extinction = shell_depth_per_extinction(frame, pair);
    const LightGrid fine = pair->fine.grid, coarse = pair->coarse.grid;
    rgba *blend = scratch + ROW_PADDING;
    for (int z = first; z < end; z++) {
        for (int y = 0; y < coarse.count[1]; y++) {
            memset(scratch, 0, sizeof(rgba) * (size_t)(fine.count[0] + 2 * ROW_PADDING));
            for (int k = 0; k < 16; k++) {
                const int fine_y = first_under(pair, 1, y) + k % 4;
                const int fine_z = first_under(pair, 2, z) + k / 4;
                if (fine_y < 0 || fine_y >= fine.count[1] || fine_z < 0 ||
                    fine_z >= fine.count[2]) {
                    continue;
                }
                const rgba *row = light_row(&fine, fine_y, fine_z);
                const float weight = tent[k % 4] * tent[k / 4];
                for (int x = 0; x < fine.count[0]; x++) {
                    const float depth = row[x][CHANNEL_ALPHA] * depth_per_extinction;
                    const float passed = weight / (1 + depth);
                    blend[x] += row[x] * (rgba){passed, passed, passed, weight};
                }
            }
            rgba *out = light_row(&coarse, y, z);
            for (int x = 0; x < coarse.count[0]; x++) {
                const rgba *under = blend + first_under(pair, 0, x);
                out[x] = (under[0] + under[3]) * tent[0] + (under[1] + under[2]) * tent[1];
            }
        }
    }
}

/* Returns the lower of the two coarse cells round a fine one, and finds the other's weight. */
INLINE int first_above(const LevelPair *pair, int axis, int fine, float *weight) {
    const int in_box = pair->fine.first[axis] + fine;
    *weight = in_box & 1 ? 0.25f : 0.75f;
    return half_rounded_down(in_box - 1) - pair->coarse.first[axis];
}

/* Interpolates the coarse level along y and z, for a row of the fine one. */
INLINE void blend_rows_above(const LevelPair *pair, int y, int z, rgba *blend) {
    const LightGrid *coarse = &pair->coarse.grid;
    if (!coarse->cells) {
        memset(blend, 0, sizeof(rgba) * (size_t)coarse->count[0]);
        return;
    }
    float ty = 0, tz = 0;
    const int low_y = first_above(pair, 1, y, &ty), low_z = first_above(pair, 2, z, &tz);
    const rgba *near = light_row(coarse, low_y, low_z), *far = light_row(coarse, low_y, low_z + 1);
    const int row = coarse->count[0];
    for (int x = 0; x < row; x++) {
        blend[x] = mix_colors(mix_colors(near[x], near[x + row], ty),
                              mix_colors(far[x], far[x + row], ty), tz);
    }
}

VECTORISED static void light_planes(const Frame *frame, const void *context, int first, int end,
                                    rgba *blend) {
    const LevelPair pair = *(const LevelPair *)context;
    const LightGrid *fine = &pair.fine.grid;
    const float thickness = shell_thickness(&pair);
    const float depth_per_extinction = shell_depth_per_extinction(frame, &pair);
    for (int z = first; z < end; z++) {
        for (int y = 0; y < fine->count[1]; y++) {
            blend_rows_above(&pair, y, z, blend);
            rgba *row = light_row(fine, y, z);
            for (int x = 0; x < fine->count[0]; x++) {
                float t = 0;
                const rgba *above = blend + first_above(&pair, 0, x, &t);
                const float depth = row[x][CHANNEL_ALPHA] * depth_per_extinction;
                row[x] =
                    (row[x] * thickness + mix_colors(above[0], above[1], t)) * (1 / (1 + depth));
            }
        }
    }
}

static size_t cells_in(const Level *level) {
    const int *count = level->grid.count;
    return (size_t)count[0] * (size_t)count[1] * (size_t)count[2];
}

bool spread_fire_glow(Frame *frame, const Volume *volume) {
    const int *box = frame->gas.box;
    Level levels[MAX_LEVELS + 1] = {{.grid = volume->light_grid}};
    for (int axis = 0; axis < 3; axis++) {
        levels[0].first[axis] = frame->gas.first[axis] / volume->light_grid.cell_side - 1;
    }
    int top = 0;
    size_t cells = 0;
    levels[1] = level_above(&levels[0]);
    while (top + 1 < MAX_LEVELS && levels[top].grid.cell_side < MAX(MAX(box[0], box[1]), box[2])) {
        top++;
        cells += cells_in(&levels[top]);
        levels[top + 1] = level_above(&levels[top]);
    }
    Buffer *buffer = &frame->renderer->buffers[BUFFER_FIRE_GLOW];
    CHECK(buffer_reserve(buffer, cells * sizeof(rgba), frame->problem));

    const size_t scratch = (size_t)levels[0].grid.count[0] + 2 * (size_t)ROW_PADDING;
    rgba *unused = buffer->data;
    for (int k = 1; k <= top; k++) {
        levels[k].grid.cells = unused;
        unused += cells_in(&levels[k]);
        const LevelPair pair = {
            .fine = levels[k - 1], .coarse = levels[k], .cell_length = volume->cell_length};
        CHECK(parallel_rows(frame, levels[k].grid.count[2], PLANES_PER_BATCH, scratch,
                            coarsen_planes, &pair));
    }
    for (int k = top; k >= 0; k--) {
        const LevelPair pair = {
            .fine = levels[k], .coarse = levels[k + 1], .cell_length = volume->cell_length};
        CHECK(parallel_rows(frame, levels[k].grid.count[2], PLANES_PER_BATCH, scratch, light_planes,
                            &pair));
    }
    return true;
}

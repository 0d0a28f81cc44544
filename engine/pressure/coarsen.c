/* Solids on the coarse levels. A coarse face is as open as the fine faces that lie on it. */
#include "engine/sim.h"

typedef struct CoarsenArgs {
    const Level *fine, *coarse;
    int axis;
} CoarsenArgs;

static float mean_opening(const CoarsenArgs *a, const int at[3]) {
    const Laplacian *l = &a->fine->laplacian;
    const int b = (a->axis + 1) % 3, c = (a->axis + 2) % 3;
    int child[3];
    float open = 0, area = 0;
    child[a->axis] = MIN(2 * at[a->axis], l->cells[a->axis]);
    for (child[c] = 2 * at[c]; child[c] < MIN(2 * at[c] + 2, l->cells[c]); child[c]++) {
        for (child[b] = 2 * at[b]; child[b] < MIN(2 * at[b] + 2, l->cells[b]); child[b]++) {
            const float part = l->width[b][child[b]] * l->width[c][child[c]];
            open +=
                part * l->open[a->axis][grid_index(a->fine->grid, child[0], child[1], child[2])];
            area += part;
        }
    }
    return open / area;
}

static void coarsen_faces(const void *args, const Span *s) {
    const CoarsenArgs *a = args;
    float *open = state_array(&a->coarse->state, OPENING + a->axis);
    for (int y = s->y; y < s->y + s->rows; y++) {
        for (int x = s->x; x < s->x + s->width; x++) {
            open[grid_index(a->coarse->grid, x, y, s->z)] = mean_opening(a, (int[3]){x, y, s->z});
        }
    }
}

/* A row is cut if any of its children is. Restriction takes siblings together, so on coarse levels
 * they then all take the parent's word; on the finest, CUT_DISTANCE covers them. */
static void coarsen_rows(const Level *fine, const Level *coarse, bool is_finest) {
    for (int row = 0; row < coarse->grid->row_count; row++) {
        coarse->row_distance[row] = SOLID_BAND;
    }
    for (int pass = 0; pass < (is_finest ? 1 : 2); pass++) {
        for (int z = 0; z < fine->grid->cells[2]; z++) {
            for (int y = 0; y < fine->grid->cells[1]; y++) {
                float *child = &fine->row_distance[grid_row(fine->grid, y, z)];
                float *parent = &coarse->row_distance[grid_row(coarse->grid, y / 2, z / 2)];
                *(pass == 0 ? parent : child) = MIN(*parent, *child);
            }
        }
    }
}

void levels_follow_solids(flue_sim *sim) {
    Levels *levels = &sim->levels;
    const int dim = sim->grid.dim;
    if (!sim->grid.row_distance) {
        return;
    }
    for (int k = 0; k < levels->count; k++) {
        Level *level = &levels->level[k];
        level->grid->row_distance = level->row_distance;
        for (int axis = 0; axis < dim; axis++) {
            level->laplacian.open[axis] =
                state_array(k ? &level->state : &sim->state, OPENING + axis);
        }
    }
    for (int k = 1; k < levels->count && box_volume(levels->stale) > 0; k++) {
        const Level *coarse = &levels->level[k];
        for (int axis = 0; axis < 3; axis++) {
            levels->stale.low[axis] /= 2;
            levels->stale.high[axis] = levels->stale.high[axis] / 2 + 1;
        }
        for (int axis = 0; axis < dim; axis++) {
            Box faces = grid_box(coarse->grid);
            faces.high[axis]++;
            const CoarsenArgs args = {coarse - 1, coarse, axis};
            CHAIN_ADD(&sim->chain, coarsen_faces, "coarsen", args, .grid = coarse->grid,
                      .box = box_overlap(faces, box_grown(levels->stale, dim, 1)));
        }
        chain_finish(&sim->chain);
        coarsen_rows(coarse - 1, coarse, k == 1);
    }
    levels->stale = (Box){0};
}

/* Cell-centred geometric multigrid. The smoother is red-black successive over-relaxation,
 * restriction sums the children's residuals, and prolongation is linear. */
#include "engine/poisson/multigrid.h"

/* Red-black sweeps smooth best when slightly over-relaxed. The benchmark's plumes, solved to 1e-5,
 * take 15 to 30% more cycles at 1, up to 20% more at 1.3, and 30 to 45% more at 1.45. */
#define OVER_RELAXATION 1.15f

/* A mean of weights that vary is too stiff, so the coarse levels correct too little, and more
 * over-relaxation there makes up for it. On a pool fire these save a fifth of the cycles. */
#define WEIGHTED_FINEST_3D 1.2f
#define WEIGHTED_COARSE_2D 1.3f
#define WEIGHTED_COARSE_3D 1.4f

enum { POST_SMOOTHING_SWEEPS = 2 };

/* In 3D a warm start seldom needs more cycles with one sweep on the way down than with two. An odd
 * periodic axis does, since it puts cells of one colour side by side. */
static int pre_smoothing_sweeps(const Level *level) {
    return level->grid->dim == 2 || level->wraps ? 2 : 1;
}

static int axes_longer_than(const Level *level, int cells) {
    int count = 0;
    for (int axis = 0; axis < 3; axis++) {
        count += level->grid->cells[axis] > cells;
    }
    return count;
}

/* Along a single line of cells, over-relaxation does not help. */
static float relaxation_factor(const PoissonOperator *op, const Level *level) {
    const int axes = axes_longer_than(level, 1);
    if (axes <= 1) {
        return 1;
    }
    if (!has_weights(level)) {
        return OVER_RELAXATION;
    }
    if (level == op->level) {
        return axes == 3 ? WEIGHTED_FINEST_3D : OVER_RELAXATION;
    }
    return axes == 3 ? WEIGHTED_COARSE_3D : WEIGHTED_COARSE_2D;
}

/* Ghosts that are zero stay so, and only those that wrap have to be filled again. */
static Output solution_output(const Level *level, float *x) {
    return (Output){.values = x, .halo = level->wraps ? &level->split_halo : NULL};
}

void clear_solution(const PoissonOperator *op, const Level *level, float *x) {
    const FillArgs args = {.out = x, .value = 0};
    RUN_ON_LEVEL(op, level, fill, args, .box = grid_split_box(level->grid),
                 .out = {{.values = x, .halo = &level->split_halo}});
}

void smooth(const PoissonOperator *op, const Level *level, float *out, const float *x,
            const float *b, float omega) {
    for (int color = 0; color < 2; color++) {
        const RelaxArgs args = {.laplacian = &level->laplacian,
                                .out = out,
                                .x = x,
                                .b = b,
                                .omega = omega,
                                .color = color};
        if (has_weights(level)) {
            const WeightedRelaxArgs weighted = {.relax = args, .weights = level->weights};
            RUN_ON_LEVEL(op, level, fire->relax_weighted, weighted, .box = grid_box(level->grid),
                         .reach = 1, .in.near = {x}, .out = {solution_output(level, out)});
        } else {
            RUN_ON_LEVEL(op, level, relax, args, .box = grid_box(level->grid), .reach = 1,
                         .in.near = {x}, .cut_distance = CUT_DISTANCE,
                         .out = {solution_output(level, out)});
        }
    }
}

/* Cycles converge worst on a grid that is nearly a line of cells. There, every other level is
 * visited twice, as in a W-cycle, which costs next to nothing. */
static int visits_to(const PoissonOperator *op, const Level *coarse) {
    const bool is_line = axes_longer_than(coarse, 3) == 1;
    return is_line && (coarse - op->level) % 2 == 1 ? 2 : 1;
}

/* A row finds its sibling's residual too, so it reads two slices away. */
static void restrict_residual(const PoissonOperator *op, const Level *level, TransferArgs args) {
    const Grid *coarse = level[1].grid;
    const FloatRange coarse_b = {.values = args.coarse_b - coarse->origin, .count = coarse->length};
    const Inputs in = {.near = {args.b}, .far = {args.x}};
    if (has_weights(level)) {
        const WeightedTransferArgs weighted = {.transfer = args, .weights = level->weights};
        RUN_ON_LEVEL(op, level, fire->restrict_weighted, weighted, .box = grid_box(level->grid),
                     .reach = 2, .in = in, .side_output = coarse_b);
    } else {
        RUN_ON_LEVEL(op, level, restrict_residual, args, .box = grid_box(level->grid), .reach = 2,
                     .in = in, .cut_distance = CUT_DISTANCE, .side_output = coarse_b);
    }
}

static void add_coarse_correction(const PoissonOperator *op, const Level *level, float *x,
                                  const float *b) {
    const Level *coarse = level + 1;
    float *coarse_x = state_array(coarse->state, LEVEL_X);
    float *coarse_b = state_array(coarse->state, LEVEL_B);
    float *correction = state_array(coarse->state, LEVEL_X_UNSPLIT);
    const TransferArgs transfer = {
        .fine = &level->laplacian,
        .coarse = &coarse->laplacian,
        .coarse_stride = {1, coarse->grid->stride[1], coarse->grid->stride[2]},
        .x = x,
        .b = b,
        .coarse_b = coarse_b,
        .coarse_x = correction,
        .parent_offset = {level->parent_offset[0], level->parent_offset[1],
                          level->parent_offset[2]}};

    restrict_residual(op, level, transfer);
    complete_coarse_array(op, coarse, coarse_b, grid_box(coarse->grid), 0);
    clear_solution(op, coarse, coarse_x);
    for (int visit = 0; visit < visits_to(op, coarse); visit++) {
        v_cycle(op, coarse, coarse_x, coarse_b);
    }

    const UnsplitArgs unsplit = {.split = coarse_x, .half = coarse->grid->half, .out = correction};
    RUN_ON_LEVEL(
        op, coarse, unsplit, unsplit, .box = grid_box(coarse->grid),
        .out = {{.values = correction, .halo = coarse->wraps ? &coarse->unsplit_halo : NULL}});
    if (is_cut_into_slabs(coarse->grid)) {
        complete_coarse_array(op, coarse, correction, grid_box(coarse->grid), 1);
    }
    RUN_ON_LEVEL(op, level, prolong, transfer, .box = grid_box(level->grid),
                 .cut_distance = CUT_DISTANCE, .out = {solution_output(level, x)});
}

void v_cycle(const PoissonOperator *op, const Level *level, float *x, const float *b) {
    for (int sweep = 0; sweep < pre_smoothing_sweeps(level); sweep++) {
        smooth(op, level, x, x, b, relaxation_factor(op, level));
    }
    if (level + 1 < op->level + op->level_count) {
        add_coarse_correction(op, level, x, b);
    }
    for (int sweep = 0; sweep < POST_SMOOTHING_SWEEPS; sweep++) {
        smooth(op, level, x, x, b, relaxation_factor(op, level));
    }
}

void short_cycle(const PoissonOperator *op, float *x, const float *b, int sweeps) {
    if (op->level_count > 1) {
        add_coarse_correction(op, op->level, x, b);
    }
    for (int sweep = 0; sweep < sweeps; sweep++) {
        smooth(op, op->level, x, x, b, relaxation_factor(op, op->level));
    }
}

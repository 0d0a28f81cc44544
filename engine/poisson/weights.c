/* An operator whose coefficients change everywhere in every step, and are stored as weights. */
#include "engine/core/error.h"
#include "engine/core/slabs.h"
#include "engine/poisson/operator.h"

static void coarsen_weights(const PoissonOperator *op, Level *coarse) {
    const Level *fine = coarse - 1;
    for (int axis = 0; axis < coarse->grid->dim; axis++) {
        coarse->weights.across[axis] = state_array(coarse->state, LEVEL_WEIGHT + axis);
        const CoarsenWeightsArgs args = {
            .fine = &fine->laplacian,
            .coarse = &coarse->laplacian,
            .fine_stride = {1, fine->grid->stride[1], fine->grid->stride[2]},
            .fine_weights = fine->weights.across[axis],
            .coarse_weights = coarse->weights.across[axis],
            .axis = axis};
        const Box faces = grid_faces_across(coarse->grid, axis);
        RUN_ON_LEVEL(op, coarse, fire->coarsen_weights, args, .box = part_to_fill(coarse, faces),
                     .out = {{.values = args.coarse_weights}});
        complete_coarse_array(op, coarse, args.coarse_weights, faces, 1);
    }
}

void poisson_operator_set_weights(PoissonOperator *op, FaceWeights weights) {
    ENSURE(op->reserved & POISSON_WEIGHTS, "the Poisson operator has no room for its weights");
    const Grid *finest = op->level[0].grid;
    op->level[0].weights = weights;
    for (int axis = 0; axis < finest->dim && is_cut_into_slabs(finest); axis++) {
        chain_finish(&op->runtime->chain);
        fetch_array(finest, demand_round_slabs(finest, 1), weights.across[axis]);
    }
    for (int k = 1; k < op->level_count; k++) {
        coarsen_weights(op, &op->level[k]);
    }
}

void poisson_operator_drop_weights(PoissonOperator *op) {
    for (int k = 0; k < op->level_count; k++) {
        op->level[k].weights = (FaceWeights){0};
    }
}

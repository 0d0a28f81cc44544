/* The Poisson operator with a stored weight on every face, for coefficients that vary everywhere:
 *
 *   (L x)_i = sum over the faces of cell i of weight (x_beyond - x_i)
 *
 * A weight is the face's area times its coefficient, over the distance across it. Weights are split
 * like x (see Laplacian), and each lies at the place of the cell above its face. Along y and z they
 * are zero past a row's last cell. */
#ifndef KERNELS_FIRE_WEIGHTED_H
#define KERNELS_FIRE_WEIGHTED_H

#include "kernels/kernels.h"

typedef struct FaceWeights {
    float *across[3];
} FaceWeights;

typedef struct WeightedRelaxArgs {
    RelaxArgs relax;
    FaceWeights weights;
} WeightedRelaxArgs;

typedef struct WeightedResidualArgs {
    ResidualArgs residual;
    FaceWeights weights;
} WeightedResidualArgs;

typedef struct WeightedTransferArgs {
    TransferArgs transfer;
    FaceWeights weights; /* of the fine level */
} WeightedTransferArgs;

/* Finds a coarse level's weights across one axis. Spans are whole rows of that level's faces. */
typedef struct CoarsenWeightsArgs {
    const Laplacian *fine, *coarse;
    ptrdiff_t fine_stride[3];
    const float *fine_weights;
    float *coarse_weights;
    int axis;
} CoarsenWeightsArgs;

#endif

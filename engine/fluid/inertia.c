/* The pressure acts on a face through the density there, so the projection solves
 *
 *   div (grad x / density) = div u - swelling
 *
 * The operator keeps its solids, since they still guide the interpolation between its levels. */
#include "engine/fluid/inertia.h"

void begin_inertia(PoissonOperator *poisson, Domain *domain) {
    FaceWeights weights = {0};
    for (int axis = 0; axis < domain->grid.dim; axis++) {
        weights.across[axis] = scratch_borrow(&domain->state, "weights of the faces");
        const FaceWeightArgs args = {.gas_density = field_array(domain, FIELD_GAS_DENSITY),
                                     .laplacian = &poisson->level[0].laplacian,
                                     .weights = weights.across[axis],
                                     .axis = axis,
                                     .solids = domain_solids(domain)};
        RUN(domain, fire->face_weights, args, .box = grid_faces_across(&domain->grid, axis),
            .reach = 1, .in = {.near = {args.gas_density}, .skipped_axes = ALL_AXES_BUT(axis)},
            .is_independent = axis > 0, .cut_distance = CUT_DISTANCE,
            .out = {{.values = args.weights}});
    }
    poisson_operator_set_weights(poisson, weights);
}

void end_inertia(PoissonOperator *poisson, Domain *domain) {
    for (int axis = 0; axis < domain->grid.dim; axis++) {
        scratch_return(&domain->state, poisson->level[0].weights.across[axis]);
    }
    poisson_operator_drop_weights(poisson);
}

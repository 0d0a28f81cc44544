/* dq/dt = nu L q, by the theta method.
 *
 * Theta is 1/2 (Crank-Nicolson, second order) for short steps, and rises towards 1 (backward Euler)
 * so that no Fourier mode changes sign in a step. If one did, the pressure that the next step
 * reuses would amplify it.
 *
 * The implicit system's eigenvalues have known bounds, so Chebyshev iteration solves it in a number
 * of sweeps that is fixed in advance, with no reductions. The result is a polynomial in L, so it
 * conserves the field's total. */
#include "engine/fluid/diffusion.h"

#include "engine/core/numbers.h"

#include <math.h>

/* The error that the iteration leaves, as a fraction of the change that the step makes. At 1e-2 the
 * Taylor-Green vortex no longer converges at second order, and 1e-3 is just enough. */
#define TOLERANCE 1e-4

/* nu dt / h^2 is capped at this times the square of the grid's length, which bounds the number of
 * sweeps. By then one step evens out the whole grid. */
#define LARGEST_FOURIER_NUMBER 100

typedef struct ChebyshevResult {
    const float *solution;
    double error; /* a bound, as a fraction of the first guess's */
} ChebyshevResult;

/* Solves (1 - alpha L) q = the field, starting from the field. Both iterates are scratch arrays. */
static ChebyshevResult solve_implicit(const Domain *domain, int field, double alpha,
                                      double half_range, float *const iterate[2]) {
    const double middle = 1 + half_range; /* of the eigenvalues */
    const Box nodes = field_nodes(domain, field);
    const float *values = field_array(domain, field);
    DiffuseArgs args = {.rhs = values,
                        .current = values,
                        .alpha = (float)alpha,
                        .step = (float)(1 / middle),
                        .stagger = field_table[field].stagger,
                        .solids = domain_solids(domain)};
    copy_array(domain, iterate[1], values, nodes);

    double ratio = half_range / middle; /* by which a sweep shrinks the error */
    double error = 1;
    for (int sweep = 0; error > TOLERANCE; sweep++) {
        if (sweep > 0) {
            const double next_ratio = 1 / (2 * middle / half_range - ratio);
            args.momentum = (float)(next_ratio * ratio);
            args.step = (float)(2 * next_ratio / half_range);
            ratio = next_ratio;
        }
        args.next = iterate[sweep % 2];
        RUN(domain, diffuse, args, .box = nodes, .reach = 1, .in.near = {args.current},
            .cut_distance = CUT_DISTANCE,
            .out = {{.values = args.next, .halo = &domain->boundary.ghosts[field]}});
        args.current = args.next;
        error *= ratio;
    }
    return (ChebyshevResult){.solution = args.current, .error = error};
}

static void diffuse(Domain *domain, const flue_settings *settings, int field, float dt) {
    const float diffusivity = setting_value(settings, field_table[field].diffusivity);
    if (!has_field(domain, field) || diffusivity == 0) {
        return;
    }
    const Grid *grid = &domain->grid;
    const double longest = MAX(MAX(grid->cells[0], grid->cells[1]), grid->cells[2]);
    const double h = (double)domain->cell_size;
    const double alpha =
        MIN((double)diffusivity * (double)dt / (h * h), LARGEST_FOURIER_NUMBER * longest * longest);
    /* The finest mode has the eigenvalue -4 dim. The 6 leaves it a margin before it changes sign.
     */
    const double theta = MAX(0.5, 1 - 1 / (6 * grid->dim * alpha));

    float *iterate[2];
    for (int k = 0; k < 2; k++) {
        iterate[k] = scratch_borrow(&domain->state, "Chebyshev iterate");
    }
    const ChebyshevResult implicit =
        solve_implicit(domain, field, theta * alpha, 2 * grid->dim * theta * alpha, iterate);

    /* That was backward Euler over theta dt, which this extrapolates to dt. It stops short by the
     * iteration's error, so that the error cannot change a mode's sign either. */
    const double weight = (1 - implicit.error) / theta;
    const BlendArgs args = {.out = field_array(domain, field),
                            .a = implicit.solution,
                            .b = field_array(domain, field),
                            .a_weight = (float)weight,
                            .b_weight = (float)(1 - weight),
                            .low = field_table[field].is_signed ? -VALUE_LIMIT : 0,
                            .high = VALUE_LIMIT};
    RUN(domain, blend, args, .box = field_nodes(domain, field),
        .out = {field_output(domain, field)});
    for (int k = 0; k < 2; k++) {
        scratch_return(&domain->state, iterate[k]);
    }
}

void diffuse_scalars(Domain *domain, const flue_settings *settings, float dt) {
    domain_charge_to(domain, FLUE_STAGE_DIFFUSE);
    for (int field = 0; field < FIELD_COUNT; field++) {
        if (field_table[field].is_carried) {
            diffuse(domain, settings, field, dt);
        }
    }
}

void diffuse_velocity(Domain *domain, const flue_settings *settings, float dt) {
    domain_charge_to(domain, FLUE_STAGE_DIFFUSE);
    for (int axis = 0; axis < domain->grid.dim; axis++) {
        diffuse(domain, settings, FIELD_VELOCITY + axis, dt);
    }
}

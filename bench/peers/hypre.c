/* Times hypre on the Poisson equation, -laplacian(p) = -b, with unit cells. The signs make the
 * matrix positive definite, as conjugate gradients need. The preconditioner is one cycle of PFMG,
 * which is hypre's structured multigrid. Each MPI rank takes a slab, and setting up is not timed.
 *
 *     mpirun -n 2 peer-hypre FILE.npy */
#include "bench/peers/peer.h"
#include "tools/lib/system/clock.h"

#include <HYPRE_struct_ls.h>
#include <mpi.h>

#define TOLERANCE 1e-3 /* of the relative residual, as in the standard plume */

/* Added to the diagonal, because the matrix of a closed box is otherwise singular. */
#define DIAGONAL_SHIFT 1e-10

enum { MAX_ITERATIONS = 100, MAX_STENCIL_SIZE = 7 };

/* hypre's numbers for these choices. */
enum { RELAX_SYMMETRIC_RED_BLACK = 2, COARSEN_NON_GALERKIN = 1 };

/* One rank's cells, which are consecutive in the right-hand side. */
typedef struct Share {
    int low[3], high[3]; /* its first and last cell along each axis */
    ptrdiff_t first_index;
    ptrdiff_t cell_count;
} Share;

static Share share_of(const Array *b, int rank, int ranks) {
    const int slowest_axis = b->dimensions - 1;
    Share share = {.high = {b->count[0] - 1, b->count[1] - 1, b->count[2] - 1}};
    share.low[slowest_axis] = b->count[slowest_axis] * rank / ranks;
    share.high[slowest_axis] = b->count[slowest_axis] * (rank + 1) / ranks - 1;
    share.first_index = cell_index(b, share.low);
    share.cell_count = cell_index(b, share.high) - share.first_index + 1;
    return share;
}

static double *allocate_doubles(ptrdiff_t count) {
    double *values = calloc((size_t)count, sizeof(double));
    require(values != NULL, RUN_FAILED, "out of memory");
    return values;
}

/* The entries are the lower and the upper neighbour along each axis, and then the cell itself. */
static HYPRE_StructStencil make_stencil(int dim) {
    HYPRE_StructStencil stencil = NULL;
    HYPRE_StructStencilCreate(dim, 2 * dim + 1, &stencil);
    int entry = 0;
    for (int axis = 0; axis < dim; axis++) {
        for (int direction = -1; direction <= 1; direction += 2) {
            int offset[3] = {0};
            offset[axis] = direction;
            HYPRE_StructStencilSetElement(stencil, entry++, offset);
        }
    }
    HYPRE_StructStencilSetElement(stencil, entry, (int[3]){0});
    return stencil;
}

/* Fills in one cell's coefficients, in the stencil's order. Nothing flows through a wall. */
static void fill_matrix_row(const Array *b, const int cell[3], double *row) {
    double diagonal = DIAGONAL_SHIFT;
    int entry = 0;
    for (int axis = 0; axis < b->dimensions; axis++) {
        for (int direction = -1; direction <= 1; direction += 2) {
            const int neighbour = cell[axis] + direction;
            const double coefficient = neighbour >= 0 && neighbour < b->count[axis] ? -1 : 0;
            row[entry++] = coefficient;
            diagonal -= coefficient;
        }
    }
    row[entry] = diagonal;
}

static HYPRE_StructMatrix make_matrix(const Array *b, HYPRE_StructGrid grid, Share *share) {
    const int stencil_size = 2 * b->dimensions + 1;
    double *coefficients = allocate_doubles(share->cell_count * stencil_size);
    double *row = coefficients;
    for (int z = share->low[2]; z <= share->high[2]; z++) {
        for (int y = share->low[1]; y <= share->high[1]; y++) {
            for (int x = share->low[0]; x <= share->high[0]; x++) {
                fill_matrix_row(b, (int[]){x, y, z}, row);
                row += stencil_size;
            }
        }
    }
    int entries[MAX_STENCIL_SIZE] = {0, 1, 2, 3, 4, 5, 6};
    HYPRE_StructMatrix matrix = NULL;
    HYPRE_StructMatrixCreate(MPI_COMM_WORLD, grid, make_stencil(b->dimensions), &matrix);
    HYPRE_StructMatrixInitialize(matrix);
    HYPRE_StructMatrixSetBoxValues(matrix, share->low, share->high, stencil_size, entries,
                                   coefficients);
    HYPRE_StructMatrixAssemble(matrix);
    free(coefficients);
    return matrix;
}

/* Returns a vector that holds -b. */
static HYPRE_StructVector make_vector(const Array *b, HYPRE_StructGrid grid, Share *share) {
    double *values = allocate_doubles(share->cell_count);
    for (ptrdiff_t k = 0; k < share->cell_count; k++) {
        values[k] = -b->values[share->first_index + k];
    }
    HYPRE_StructVector vector = NULL;
    HYPRE_StructVectorCreate(MPI_COMM_WORLD, grid, &vector);
    HYPRE_StructVectorInitialize(vector);
    HYPRE_StructVectorSetBoxValues(vector, share->low, share->high, values);
    HYPRE_StructVectorAssemble(vector);
    free(values);
    return vector;
}

static HYPRE_StructSolver make_solver(void) {
    HYPRE_StructSolver multigrid = NULL;
    HYPRE_StructPFMGCreate(MPI_COMM_WORLD, &multigrid);
    HYPRE_StructPFMGSetMaxIter(multigrid, 1);
    HYPRE_StructPFMGSetTol(multigrid, 0);
    HYPRE_StructPFMGSetZeroGuess(multigrid);
    HYPRE_StructPFMGSetRelaxType(multigrid, RELAX_SYMMETRIC_RED_BLACK);
    HYPRE_StructPFMGSetRAPType(multigrid, COARSEN_NON_GALERKIN);

    HYPRE_StructSolver solver = NULL;
    HYPRE_StructPCGCreate(MPI_COMM_WORLD, &solver);
    HYPRE_StructPCGSetTol(solver, TOLERANCE);
    HYPRE_StructPCGSetTwoNorm(solver, 1);
    HYPRE_StructPCGSetMaxIter(solver, MAX_ITERATIONS);
    HYPRE_StructPCGSetLogging(solver, 1);
    HYPRE_StructPCGSetPrecond(solver, HYPRE_StructPFMGSolve, HYPRE_StructPFMGSetup, multigrid);
    return solver;
}

int main(int argc, char **argv) {
    int rank = 0;
    int ranks = 1;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    HYPRE_Init();
    require(argc == 2, WRONG_INPUT, "usage: mpirun -n RANKS peer-hypre FILE.npy");
    const Array b = read_right_hand_side(argv[1]);

    Share share = share_of(&b, rank, ranks);
    HYPRE_StructGrid grid = NULL;
    HYPRE_StructGridCreate(MPI_COMM_WORLD, b.dimensions, &grid);
    HYPRE_StructGridSetExtents(grid, share.low, share.high);
    HYPRE_StructGridAssemble(grid);
    HYPRE_StructMatrix matrix = make_matrix(&b, grid, &share);
    HYPRE_StructVector right_hand_side = make_vector(&b, grid, &share);
    HYPRE_StructVector pressure = make_vector(&b, grid, &share); /* zeroed before each solve */
    HYPRE_StructSolver solver = make_solver();
    HYPRE_StructPCGSetup(solver, matrix, right_hand_side, pressure);

    double seconds[TIMED_SOLVES];
    for (int solve = 0; solve < TIMED_SOLVES; solve++) {
        HYPRE_StructVectorSetConstantValues(pressure, 0);
        MPI_Barrier(MPI_COMM_WORLD);
        const double start = seconds_now();
        HYPRE_StructPCGSolve(solver, matrix, right_hand_side, pressure);
        seconds[solve] = seconds_now() - start;
    }
    /* hypre gathers the errors of all calls in one flag, including a failure to converge. */
    require(HYPRE_GetError() == 0, RUN_FAILED, "hypre failed, or did not converge");
    double residual = 0;
    HYPRE_StructPCGGetFinalRelativeResidualNorm(solver, &residual);
    if (rank == 0) {
        print_result(seconds, residual);
    }
    return MPI_Finalize();
}

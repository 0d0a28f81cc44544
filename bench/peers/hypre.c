/* The same with hypre's conjugate gradients, preconditioned by one PFMG cycle, to 1e-3. The ranks
 * take slabs, and setting up is not timed.
 *
 *     mpirun -n 2 peer-hypre FILE.npy */
#include "bench/peers/peer.h"

#include <HYPRE_struct_ls.h>
#include <mpi.h>

static HYPRE_StructMatrix make_matrix(const Array *b, HYPRE_StructGrid grid, int low[3],
                                      int high[3], ptrdiff_t first, ptrdiff_t count,
                                      double *values) {
    const int entries = 2 * b->dimensions + 1;
    HYPRE_StructStencil stencil = NULL;
    HYPRE_StructMatrix matrix = NULL;
    HYPRE_StructStencilCreate(b->dimensions, entries, &stencil);
    for (int side = 0; side < entries; side++) { /* the last is the cell itself */
        int offset[4] = {0};
        offset[side / 2] = side < entries - 1 ? side % 2 * 2 - 1 : 0;
        HYPRE_StructStencilSetElement(stencil, side, offset);
    }
    for (ptrdiff_t k = 0; k < count; k++) {
        const ptrdiff_t i = first + k, at[3] = {i % b->count[0], i / b->count[0] % b->count[1],
                                                i / b->count[0] / b->count[1]};
        double *row = values + k * entries;
        row[entries - 1] = 1e-10; /* so that the closed box is not quite singular */
        for (int side = 0; side < entries - 1; side++) {
            row[side] = at[side / 2] == (side % 2 ? b->count[side / 2] - 1 : 0) ? 0 : -1;
            row[entries - 1] -= row[side];
        }
    }
    HYPRE_StructMatrixCreate(MPI_COMM_WORLD, grid, stencil, &matrix);
    HYPRE_StructMatrixInitialize(matrix);
    HYPRE_StructMatrixSetBoxValues(matrix, low, high, entries, (int[]){0, 1, 2, 3, 4, 5, 6},
                                   values);
    HYPRE_StructMatrixAssemble(matrix);
    return matrix;
}

static HYPRE_StructSolver make_solver(void) {
    HYPRE_StructSolver solver = NULL, cycle = NULL;
    HYPRE_StructPFMGCreate(MPI_COMM_WORLD, &cycle);
    HYPRE_StructPFMGSetMaxIter(cycle, 1);
    HYPRE_StructPFMGSetTol(cycle, 0);
    HYPRE_StructPFMGSetZeroGuess(cycle);
    HYPRE_StructPFMGSetRelaxType(cycle, 2); /* symmetric red-black */
    HYPRE_StructPFMGSetRAPType(cycle, 1);
    HYPRE_StructPCGCreate(MPI_COMM_WORLD, &solver);
    HYPRE_StructPCGSetTol(solver, 1e-3);
    HYPRE_StructPCGSetTwoNorm(solver, 1);
    HYPRE_StructPCGSetMaxIter(solver, 100);
    HYPRE_StructPCGSetLogging(solver, 1);
    HYPRE_StructPCGSetPrecond(solver, HYPRE_StructPFMGSolve, HYPRE_StructPFMGSetup, cycle);
    return solver;
}

int main(int count, char **words) {
    int rank = 0, ranks = 1;
    MPI_Init(&count, &words);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    HYPRE_Init();
    const Array b = read_right_side(count == 2 ? words[1] : "");
    const int slow = b.dimensions - 1;
    int low[3] = {0}, high[3] = {b.count[0] - 1, b.count[1] - 1, b.count[2] - 1};
    low[slow] = b.count[slow] * rank / ranks, high[slow] = b.count[slow] * (rank + 1) / ranks - 1;
    const ptrdiff_t slice = (ptrdiff_t)array_size(&b) / b.count[slow],
                    cells = slice * (high[slow] - low[slow] + 1);
    double *values = calloc((size_t)cells, 7 * sizeof(double)), seconds[RUNS], residual = 0;
    HYPRE_StructGrid grid = NULL;
    HYPRE_StructVector vectors[2];
    HYPRE_StructGridCreate(MPI_COMM_WORLD, b.dimensions, &grid);
    HYPRE_StructGridSetExtents(grid, low, high);
    HYPRE_StructGridAssemble(grid);
    HYPRE_StructMatrix matrix = make_matrix(&b, grid, low, high, slice * low[slow], cells, values);
    for (ptrdiff_t k = 0; k < cells; k++) {
        values[k] = -b.values[slice * low[slow] + k];
    }
    for (int k = 0; k < 2; k++) {
        HYPRE_StructVectorCreate(MPI_COMM_WORLD, grid, &vectors[k]);
        HYPRE_StructVectorInitialize(vectors[k]);
        HYPRE_StructVectorSetBoxValues(vectors[k], low, high, values);
        HYPRE_StructVectorAssemble(vectors[k]);
    }
    free(values);
    HYPRE_StructSolver solver = make_solver();
    HYPRE_StructPCGSetup(solver, matrix, vectors[0], vectors[1]);
    for (int run = 0; run < RUNS; run++) {
        HYPRE_StructVectorSetConstantValues(vectors[1], 0);
        MPI_Barrier(MPI_COMM_WORLD);
        seconds[run] = -seconds_now();
        HYPRE_StructPCGSolve(solver, matrix, vectors[0], vectors[1]);
        seconds[run] += seconds_now();
    }
    HYPRE_StructPCGGetFinalRelativeResidualNorm(solver, &residual);
    if (rank == 0) {
        print_outcome(seconds, residual);
    }
    return MPI_Finalize();
}

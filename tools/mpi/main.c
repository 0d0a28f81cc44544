/* The `flue-mpi` program: `flue run` on the ranks that mpirun starts. */
#include "tools/cli/commands.h"
#include "tools/mpi/joining.h"
#include "tools/mpi/transport.h"

#include <string.h>

int main(int argc, char **argv) {
    join_cluster(transport_start(&argc, &argv));
    Problem problem;
    if (argc < 2 || strcmp(argv[1], "run") != 0) {
        fputs("usage: mpirun -n N flue-mpi run SCENE [OPTIONS]\n", stderr);
        return WRONG_INPUT;
    }
    if (!command_run(argv + 2, &problem)) {
        fprintf(stderr, "flue-mpi: %s\n", problem.text);
        return problem.status;
    }
    transport_stop();
    return 0;
}

/* The `flue-mpi` program: `flue run` on the ranks that mpirun starts. */
#include "tools/cli/commands.h"
#include "tools/cli/output.h"
#include "tools/lib/system/program.h"
#include "tools/mpi/ending.h"
#include "tools/mpi/grace.h"
#include "tools/mpi/joining.h"
#include "tools/mpi/machine.h"
#include "tools/mpi/transport.h"

#include <mpi.h>
#include <string.h>

#define USAGE "mpirun -n N flue-mpi run SCENE"

static void print_help(void) {
    puts(USAGE ": `flue run` on N ranks, with the result of one process\n");
    print_options(stdout, run_options);
    puts("\n--threads, --pin and --max-memory are for each rank. `flue` has the other commands.");
}

static bool dispatch(char **words, Problem *problem) {
    if (!*words) {
        return REJECT(problem, "no command; try `" USAGE "`, or --help");
    }
    if (has_flag(words, "--help") || has_flag(words, "-h") || strcmp(*words, "help") == 0) {
        if (is_first_rank()) {
            print_help();
        }
        return true;
    }
    if (strcmp(*words, "--version") == 0) {
        if (is_first_rank()) {
            printf("flue-mpi %s\n", flue_version());
        }
        return true;
    }
    if (strcmp(*words, "run") != 0) {
        return REJECT(problem, "the only command is run, not '%s'; `flue` has the others", *words);
    }
    return command_run(words + 1, problem);
}

int main(int argc, char **argv) {
    start_program(&argc, &argv);
    grace_start();
    /* The thread that leads a step sends its messages, and that may be any of them. */
    int thread_level = 0;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_SERIALIZED, &thread_level);
    survey_machine();
    join_cluster(transport_start());

    ignore_broken_pipes();
    Problem problem;
    const bool ok = thread_level >= MPI_THREAD_SERIALIZED ||
                    FAIL(&problem, "this MPI library cannot be used with threads");
    if (!ok || !dispatch(argv + 1, &problem) || !flush_output(&problem)) {
        fail_on_all_ranks(&problem);
    }
    wait_for_ranks(); /* another may yet fail */
    grace_end();
    MPI_Finalize();
    return 0;
}

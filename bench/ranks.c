/* Compares flue-mpi with flue, by running both programs on one scene.
 *
 * An iteration is one run of each, so that both see the machine in much the same state. Speeds are
 * of the steps alone, as the programs report them. The two state hashes must be the same. */
#include "bench/cases.h"

#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

/* The case of memory makes the scene a cube, as high as it is usually wide, and so as full of fire.
 * By its last frame the traces have their full length, and so have the halos. */
#define CUBE_HEIGHT "--set=grid.height=0.9"
#define CUBE_FRAMES "--frames=40"

enum { MAX_REPORT_BYTES = 1 << 20, MAX_WORDS = 24, HASH_DIGITS = 16 };

typedef struct Comparison {
    const Case *self;
    char folder[MAX_PATH]; /* temporary; it holds the next three */
    char scene[MAX_PATH], report[MAX_PATH], messages[MAX_PATH];
    char flue[MAX_PATH], flue_mpi[MAX_PATH];
    double process_seconds, rank_seconds, cell_steps; /* summed over the runs */
    RankWork latest;
    Problem *problem;
    bool has_failed;
} Comparison;

static bool find_sibling(const char *name, char path[MAX_PATH]) {
    char program[MAX_PATH] = "";
    char folder[MAX_PATH];
    Problem ignored;
    CHECK(readlink("/proc/self/exe", program, MAX_PATH - 1) > 0);
    folder_of(program, folder);
    return join_path(path, folder, name, &ignored) && access(path, X_OK) == 0;
}

bool has_flue_mpi(void) {
    char path[MAX_PATH];
    return find_sibling("flue-mpi", path);
}

/* ---- One run -------------------------------------------------------------------------------- */

/* What a run printed for --json, and the peak of its process in bytes. */
typedef struct Outcome {
    Bytes json;
    double peak_bytes;
} Outcome;

/* The largest value that a key has anywhere in the report, or 0. */
static double largest_value(const Outcome *outcome, const char *quoted_key) {
    double largest = 0;
    for (const char *at = (const char *)outcome->json.data; (at = strstr(at, quoted_key));) {
        at += strlen(quoted_key) + strlen(": ");
        largest = MAX(largest, strtod(at, NULL));
    }
    return largest;
}

static bool have_same_hash(const Outcome *a, const Outcome *b) {
    static const char key[] = "\"state_hash\": \"";
    const char *first = strstr((const char *)a->json.data, key);
    const char *second = strstr((const char *)b->json.data, key);
    return first && second && strncmp(first, second, strlen(key) + HASH_DIGITS) == 0;
}

static bool explain_failure(const Comparison *comparison, const char *program, Problem *problem) {
    Bytes messages;
    CHECK(read_file(comparison->messages, MAX_REPORT_BYTES, &messages, problem));
    set_problem(problem, RUN_FAILED, "%s failed: %s", program, (const char *)messages.data);
    free(messages.data);
    return false;
}

static bool run_program(const Comparison *comparison, const char *const *words, Outcome *outcome,
                        Problem *problem) {
    const int flags = O_WRONLY | O_CREAT | O_TRUNC;
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, comparison->report, flags, 0600);
    posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, comparison->messages, flags, 0600);
    pid_t process = 0;
    const int error =
        posix_spawnp(&process, words[0], &actions, NULL, (char *const *)words, environ);
    posix_spawn_file_actions_destroy(&actions);
    if (error != 0) {
        return FAIL(problem, "cannot run %s: %s", words[0], strerror(error));
    }
    int status = -1;
    struct rusage usage = {0};
    while (wait4(process, &status, 0, &usage) < 0 && errno == EINTR) {
        /* A signal interrupted the wait. */
    }
    if (status != 0) {
        return explain_failure(comparison, words[0], problem);
    }
    outcome->peak_bytes = 1024.0 * (double)usage.ru_maxrss;
    return read_file(comparison->report, MAX_REPORT_BYTES, &outcome->json, problem);
}

/* With no ranks it runs flue, on as many threads as there would be ranks. */
static bool run_scene(const Comparison *comparison, bool on_ranks, Outcome *outcome,
                      Problem *problem) {
    const Case *self = comparison->self;
    char ranks[16];
    char threads[32];
    char cells[64];
    snprintf(ranks, sizeof ranks, "%d", self->threads);
    snprintf(threads, sizeof threads, "--threads=%d", on_ranks ? 1 : self->threads);
    snprintf(cells, sizeof cells, "--set=grid.cells=%d %d %d", self->size, self->size, self->size);
    const char *words[MAX_WORDS] = {"mpirun",       "-n",
                                    ranks,          comparison->flue_mpi,
                                    "run",          comparison->scene,
                                    "--write=none", "--json",
                                    threads,        self->size > 0 ? cells : NULL,
                                    CUBE_HEIGHT,    CUBE_FRAMES};
    enum { PROGRAM_WORD = 3 };
    if (!on_ranks) {
        words[PROGRAM_WORD] = comparison->flue;
    }
    return run_program(comparison, on_ranks ? words : words + PROGRAM_WORD, outcome, problem);
}

/* ---- The case ------------------------------------------------------------------------------- */

static void free_comparison(Comparison *comparison) {
    remove(comparison->scene);
    remove(comparison->report);
    remove(comparison->messages);
    rmdir(comparison->folder);
    free(comparison);
}

static bool prepare(Comparison *comparison, Problem *problem) {
    const char *parent = getenv("TMPDIR");
    const char *text = (const char *)comparison->self->scene->text;
    if (!find_sibling("flue", comparison->flue) ||
        !find_sibling("flue-mpi", comparison->flue_mpi)) {
        return FAIL(problem, "flue and flue-mpi must be beside flue-bench");
    }
    CHECK(join_path(comparison->folder, parent ? parent : "/tmp", "flue-bench-XXXXXX", problem));
    if (!mkdtemp(comparison->folder)) {
        return FAIL(problem, "cannot create %s", comparison->folder);
    }
    CHECK(join_path(comparison->scene, comparison->folder, "scene.ini", problem));
    CHECK(join_path(comparison->report, comparison->folder, "report.json", problem));
    CHECK(join_path(comparison->messages, comparison->folder, "messages.txt", problem));
    /* The ranks run as whoever runs this, and those that measure memory may outnumber the cores. */
    setenv("OMPI_ALLOW_RUN_AS_ROOT", "1", 0);
    setenv("OMPI_ALLOW_RUN_AS_ROOT_CONFIRM", "1", 0);
    setenv("OMPI_MCA_rmaps_base_oversubscribe", "1", 0);
    return write_file(comparison->scene, text, strlen(text), problem);
}

static void *set_up(const Case *self, Problem *problem) {
    Comparison *comparison = allocate(1, sizeof *comparison, problem);
    if (!comparison) {
        return NULL;
    }
    comparison->self = self;
    comparison->problem = problem;
    if (!prepare(comparison, problem)) {
        free_comparison(comparison);
        return NULL;
    }
    return comparison;
}

static bool record(Comparison *comparison, const Outcome *process, const Outcome *ranks) {
    if (!have_same_hash(process, ranks)) {
        return FAIL(comparison->problem, "the ranks' state hash differs from one process's");
    }
    const double steps = largest_value(ranks, "\"steps\"");
    const double seconds = largest_value(ranks, "\"step_seconds\"");
    comparison->process_seconds += largest_value(process, "\"step_seconds\"");
    comparison->rank_seconds += seconds;
    comparison->cell_steps += largest_value(ranks, "\"cells_per_second\"") * seconds;
    comparison->latest =
        (RankWork){.cells_per_second = comparison->cell_steps / comparison->rank_seconds,
                   .speed_ratio = comparison->process_seconds / comparison->rank_seconds,
                   .memory_ratio = largest_value(ranks, "\"peak_bytes\"") / process->peak_bytes,
                   .messages = largest_value(ranks, "\"messages\"") / steps,
                   .sent_bytes = largest_value(ranks, "\"bytes\"") / steps};
    return true;
}

static void run(void *state) {
    Comparison *comparison = state;
    Outcome process = {0};
    Outcome ranks = {0};
    comparison->has_failed = comparison->has_failed ||
                             !run_scene(comparison, false, &process, comparison->problem) ||
                             !run_scene(comparison, true, &ranks, comparison->problem) ||
                             !record(comparison, &process, &ranks);
    free(process.json.data);
    free(ranks.json.data);
}

static Work tear_down(void *state) {
    Comparison *comparison = state;
    const Work work = {.team = comparison->self->threads,
                       .on_ranks = comparison->latest,
                       .has_failed = comparison->has_failed};
    free_comparison(comparison);
    return work;
}

const Method ranks_method = {.set_up = set_up, .run = run, .tear_down = tear_down};

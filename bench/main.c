/* flue-bench's command line. Options that start with --benchmark_ go to Google Benchmark as they
 * are, and several of its own are translated into those. */
#include "bench/case_list.h"
#include "bench/cases.h"
#include "bench/table.h"
#include "tools/lib/scene_file/numbers.h"
#include "tools/lib/scene_file/values.h"
#include "tools/lib/support/options.h"

#include <stdlib.h>
#include <string.h>

#define BENCHMARK_PREFIX "--benchmark_"
#define DEFAULT_MIN_SECONDS 0.1 /* for each case that has no fixed number of iterations */
#define MAX_LOOP_SECONDS 1e6

enum { MAX_FLAGS = 32, MIN_SCALING_CELLS = 4096, MAX_SCALING_CELLS = 1 << 30 };

enum {
    OPTION_FILTER,
    OPTION_THREADS,
    OPTION_JSON,
    OPTION_LIST,
    OPTION_LOOP,
    OPTION_PLOT,
    OPTION_SCALING_CELLS,
    OPTION_ACCURACY,
    OPTION_DUMP,
    NUM_OPTIONS
};

#define OPTION(name_, argument_, help_) \
    { .name = name_, .argument = argument_, .help = help_ }
static const Option options[NUM_OPTIONS + 1] = {
    [OPTION_FILTER] = OPTION("filter", "REGEX", "run the cases whose names match"),
    [OPTION_THREADS] = OPTION("threads", "LIST", "such as 1,2,4; by default from 1 to all cores"),
    [OPTION_JSON] = OPTION("json", "FILE", "also write Google Benchmark's JSON"),
    [OPTION_LIST] = OPTION("list", NULL, "only name the cases"),
    [OPTION_LOOP] = OPTION("loop", "SECONDS", "loop each kernel for this long, for a profiler"),
    [OPTION_PLOT] = OPTION("plot", "FILE", "draw the scaling/ cases as SVG"),
    [OPTION_SCALING_CELLS] =
        OPTION("scaling-cells", "N", "give the scaling/ cases plumes of about N cells"),
    [OPTION_ACCURACY] =
        OPTION("accuracy", "FILE", "only draw each pressure solver's time to accuracy, as SVG"),
    [OPTION_DUMP] =
        OPTION("dump", "DIR", "only write the poisson/ cases' right-hand sides, as .npy")};

typedef struct Program {
    const char *values[NUM_OPTIONS]; /* NULL for an option that was not given */
    char *flags[MAX_FLAGS + 1];      /* Google Benchmark's command line, which ends with NULL */
    int flag_count;
    ThreadCounts threads;
    CaseList list;
    Table table;
} Program;

static bool parse_thread_counts(ThreadCounts *threads, const char *text, Problem *problem) {
    char copy[256];
    snprintf(copy, sizeof copy, "%s", text);
    char *rest = text[0] ? copy : NULL;
    threads->is_from_user = true;
    while (rest && threads->count < COUNT_OF(threads->values)) {
        const char *number = strsep(&rest, ",");
        if (!parse_integer(number, 1, MAX_BENCH_THREADS, &threads->values[threads->count],
                           problem)) {
            return WITHIN(problem, "--threads");
        }
        threads->count++;
    }
    return true;
}

/* Takes every count up to 8, then the powers of two, all the cores and all the hardware threads. */
static void choose_thread_counts(ThreadCounts *threads, const flue_machine *machine) {
    for (int n = 1; n <= MIN(machine->hardware_threads, MAX_BENCH_THREADS); n++) {
        const bool is_power_of_two = (n & (n - 1)) == 0;
        if (n <= 8 || is_power_of_two || n == machine->cores || n == machine->hardware_threads) {
            threads->values[threads->count++] = n;
        }
    }
}

static bool take_option(void *context, const char *name, const char *value, Problem *problem) {
    Program *program = context;
    if (!name) {
        return REJECT(problem, "unexpected '%s'", value);
    }
    for (int k = 0; k < NUM_OPTIONS; k++) {
        if (strcmp(name, options[k].name) == 0) {
            program->values[k] = value ? value : "true";
        }
    }
    return true;
}

/* Adds `prefix` and `value` as one word to Google Benchmark's command line, unless `value` is NULL.
 * A later flag overrides an earlier one. */
static bool add_flag(Program *program, const char *prefix, const char *value, Problem *problem) {
    if (!value) {
        return true;
    }
    if (program->flag_count == MAX_FLAGS) {
        return REJECT(problem, "too many options");
    }
    if (asprintf(&program->flags[program->flag_count], "%s%s", prefix, value) < 0) {
        return FAIL(problem, "out of memory");
    }
    program->flag_count++;
    return true;
}

static bool add_min_time(Program *program, double seconds, Problem *problem) {
    char value[32];
    snprintf(value, sizeof value, "%g%s", seconds, min_time_unit());
    return add_flag(program, "--benchmark_min_time=", value, problem);
}

static bool add_loop_time(Program *program, const char *text, Problem *problem) {
    double seconds = 0;
    if (!parse_number(text, 0, MAX_LOOP_SECONDS, &seconds, problem)) {
        return WITHIN(problem, "--loop");
    }
    return add_min_time(program, seconds, problem);
}

/* Moves Google Benchmark's flags out of `arguments`, and parses the rest. */
static bool parse_command_line(Program *program, char **arguments, Problem *problem) {
    CHECK(add_flag(program, "", "flue-bench", problem));
    CHECK(add_min_time(program, DEFAULT_MIN_SECONDS, problem));
    int kept = 0;
    for (int k = 0; arguments[k]; k++) {
        if (strncmp(arguments[k], BENCHMARK_PREFIX, strlen(BENCHMARK_PREFIX)) == 0) {
            CHECK(add_flag(program, "", arguments[k], problem));
        } else {
            arguments[kept++] = arguments[k];
        }
    }
    arguments[kept] = NULL;
    return parse_options(arguments, options, take_option, program, problem);
}

/* Finds what is wrong with the options before any time is spent on measuring. */
static bool check_options(const char *const values[NUM_OPTIONS], Problem *problem) {
    if (values[OPTION_JSON]) {
        CHECK(check_writable(values[OPTION_JSON], problem));
    }
    if (values[OPTION_PLOT]) {
        CHECK(check_writable(values[OPTION_PLOT], problem));
    }
    return true;
}

static bool run_benchmarks(Program *program, Problem *problem) {
    const char *const *values = program->values;
    Table *table = &program->table;
    CHECK(check_options(values, problem));
    CHECK(add_flag(program, "--benchmark_filter=", values[OPTION_FILTER], problem));
    CHECK(add_flag(program, "--benchmark_out=", values[OPTION_JSON], problem));
    CHECK(add_flag(program, "--benchmark_list_tests=", values[OPTION_LIST], problem));
    if (values[OPTION_LOOP]) {
        CHECK(add_loop_time(program, values[OPTION_LOOP], problem));
    }
    int scaling_cells = 0;
    if (values[OPTION_SCALING_CELLS] &&
        !parse_integer(values[OPTION_SCALING_CELLS], MIN_SCALING_CELLS, MAX_SCALING_CELLS,
                       &scaling_cells, problem)) {
        return WITHIN(problem, "--scaling-cells");
    }
    CHECK(list_cases(&program->list, &program->threads, &table->machine, scaling_cells, problem));

    /* Google Benchmark removes the flags that it knows, so it gets a copy of the list. */
    char *flags[MAX_FLAGS + 1];
    memcpy(flags, program->flags, sizeof flags);
    CHECK(run_cases(program->list.cases, program->list.count, flags, table_add, table, problem));

    if (!values[OPTION_PLOT]) {
        return true;
    }
    if (table->scaling_plot.count == 0) {
        return REJECT(problem, "--plot: no scaling/ case ran; add --filter scaling");
    }
    return plot_write(&table->scaling_plot, values[OPTION_PLOT], problem);
}

static bool run(Program *program, char **arguments, Problem *problem) {
    const char *const *values = program->values;
    table_start(&program->table);
    CHECK(parse_command_line(program, arguments, problem));
    if (values[OPTION_THREADS]) {
        CHECK(parse_thread_counts(&program->threads, values[OPTION_THREADS], problem));
    } else {
        choose_thread_counts(&program->threads, &program->table.machine);
    }
    if (values[OPTION_DUMP]) {
        return dump_poisson(values[OPTION_DUMP], problem);
    }
    if (values[OPTION_ACCURACY]) {
        return plot_accuracy(values[OPTION_ACCURACY], problem);
    }
    return run_benchmarks(program, problem);
}

int main(int argc, char **argv) {
    (void)argc;
    if (has_flag(argv, "--help") || has_flag(argv, "-h")) {
        puts("flue-bench: measures Flue. It also takes Google Benchmark's --benchmark_ options.\n");
        print_options(stdout, options);
        return 0;
    }
    static Program program;
    Problem problem;
    const bool ok = run(&program, argv + 1, &problem);
    if (!ok) {
        fprintf(stderr, "flue-bench: %s\n", problem.text);
    }
    free_plume_cache();
    free(program.list.cases);
    for (int k = 0; k < program.flag_count; k++) {
        free(program.flags[k]);
    }
    return ok ? 0 : problem.status;
}

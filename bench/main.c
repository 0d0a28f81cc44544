/* flue-bench: which cases there are, and its command line. */
#include "bench/cases.h"
#include "bench/table.h"
#include "tools/lib/formats/vdb.h"
#include "tools/lib/scene_file/schema.h"
#include "tools/lib/scene_file/values.h"
#include "tools/lib/support/options.h"
#include "tools/lib/support/words.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

static const Option options[] = {
    {"filter", "REGEX", "run the cases whose names match"},
    {"threads", "LIST", "such as 1,2,4; by default from 1 to all cores"},
    {"json", "FILE", "also write Google Benchmark's JSON"},
    {"list", NULL, "only name the cases"},
    {"loop", "SECONDS", "loop each kernel for this long, for a profiler"},
    {"plot", "FILE", "draw the scaling/ cases as SVG"},
    {"accuracy", "FILE", "only draw each pressure solver's time to accuracy, as SVG"},
    {"dump", "DIR", "only write the poisson/ cases' right-hand sides, as .npy"},
    {NULL, NULL, NULL}};

enum { FILTER, THREADS, JSON, LIST, LOOP, PLOT, ACCURACY, DUMP, MOST_FLAGS = 32 };

typedef struct Bench {
    const char *given[COUNT_OF(options)];
    char *flags[MOST_FLAGS + 1]; /* for Google Benchmark */
    int flag_count;
    int threads[64], thread_count;
    Case *cases;
    size_t count;
    Problem problem;
    bool ok;
    Table table;
} Bench;

__attribute__((format(printf, 3, 4))) static void add(Bench *bench, Case self, const char *format,
                                                      ...) {
    va_list values;
    va_start(values, format);
    vsnprintf(self.name, sizeof self.name, format, values);
    va_end(values);
    const bool has_own = self.threads > 0, uses_smt = self.pin >= FLUE_PIN_COMPACT_SMT;
    for (int k = 0; k < (has_own ? 1 : bench->thread_count) && bench->ok; k++) {
        self.threads = has_own ? self.threads : bench->threads[k];
        if (has_own || uses_smt || bench->given[THREADS] ||
            self.threads <= bench->table.machine.cores) {
            bench->ok = grow(&bench->cases, bench->count, sizeof self, &bench->problem);
            if (bench->ok) {
                bench->cases[bench->count++] = self;
            }
        }
    }
}

static void add_plumes(Bench *bench, int dim) {
    const flue_machine *machine = &bench->table.machine;
    const int n = dim == 2 ? 1024 : 128, factor = dim == 2 ? 4 : 2;
    Case step = {.method = &step_method, .dim = dim};
    char word[16];
    for (step.size = n / factor; step.size <= n * factor; step.size *= factor) {
        step.iterations = step.size > n ? 8 : 40;
        add(bench, step, "step/plume%dd/%d", dim, step.size);
    }
    step.iterations = 40;
    for (step.variant = machine->isas >> FLUE_ISA_AVX2 & 1 ? ON_AVX2 : TURBULENT;
         nth_word(PLUME_VARIANTS, step.variant, word, sizeof word); step.variant++) {
        step.size = step.variant == WITH_OBSTACLE ? n - 1 : n;
        add(bench, step, "variant/%s/plume%dd/%d", word, dim, step.size);
    }
    for (step.pin = FLUE_PIN_COMPACT;
         step.pin <=
         (machine->hardware_threads > machine->cores ? FLUE_PIN_SPREAD_SMT : FLUE_PIN_SPREAD);
         step.pin++) {
        nth_word(library_param(FLUE_STRUCT_HOST, "pin")->choices, step.pin, word, sizeof word);
        step.variant = PLAIN, step.size = n;
        add(bench, step, "scaling/strong/%s/%dd", word, dim);
        step.variant = WIDENED;
        add(bench, step, "scaling/weak/%s/%dd", word, dim);
    }
    add(bench, (Case){"", &step_method, 64, 20, dim, n, ON_ONE_CORE}, "predict/plume%dd/%d", dim,
        n);
    add(bench, (Case){.method = &poisson_method, .dim = dim, .size = n}, "poisson/plume%dd/%d", dim,
        n);
    for (int kernel = 0; kernel_name(kernel); kernel++) {
        add(bench, (Case){.method = &kernel_method, .dim = dim, .size = n, .variant = kernel},
            "kernel/%s/%dd/%d", kernel_name(kernel), dim, n);
    }
}

static void add_cases(Bench *bench) {
    add(bench, (Case){.method = &bandwidth_method, .iterations = 12}, "machine/bandwidth");
    add(bench, (Case){.method = &arithmetic_method, .iterations = 12}, "machine/arithmetic");
    add_plumes(bench, 2);
    add_plumes(bench, 3);
    add(bench, (Case){"", &fire_method, 0, 90, 2, 512, DRAWING}, "frame/campfire/512");
    add(bench, (Case){"", &fire_method, 0, 60, 3, 64, DRAWING}, "frame/campfire3d/64");
    add(bench, (Case){"", &fire_method, 0, 30, 3, 128, BAKING_NOTHING}, "bake/none/128");
    if (vdb_module(&bench->problem)) {
        add(bench, (Case){"", &fire_method, 0, 30, 3, 128, BAKING_VDB}, "bake/vdb/128");
    }
    for (int times = 1; times <= 10; times *= 10) {
        add(bench, (Case){"", &tracers_method, 0, 50 / times + 5, 2, 1000000 * times},
            "bodies/tracers/%d", 1000000 * times);
        add(bench, (Case){"", &balls_method, 0, 50 / times + 5, 2, 10000 * times},
            "bodies/balls/%d", 10000 * times);
    }
}

static bool choose_threads(Bench *bench, Problem *problem) {
    const flue_machine *machine = &bench->table.machine;
    char list[256], *rest = list;
    snprintf(list, sizeof list, "%s", bench->given[THREADS] ? bench->given[THREADS] : "");
    while (*list && rest && bench->thread_count < COUNT_OF(bench->threads)) {
        CHECK(parse_integer(strsep(&rest, ","), 1, 256, &bench->threads[bench->thread_count++],
                            problem) ||
              WITHIN(problem, "--threads"));
    }
    for (int n = 1; !bench->given[THREADS] && n <= MIN(machine->hardware_threads, 256); n++) {
        if (n <= 8 || (n & (n - 1)) == 0 || n == machine->cores || n == machine->hardware_threads) {
            bench->threads[bench->thread_count++] = n;
        }
    }
    return true;
}

static bool take_option(void *context, const char *name, const char *value, Problem *problem) {
    for (int k = 0; name && options[k].name; k++) {
        if (strcmp(name, options[k].name) == 0) {
            ((Bench *)context)->given[k] = value ? value : "true";
        }
    }
    return name || REJECT(problem, "unexpected '%s'", value);
}

static bool pass_on(Bench *bench, const char *flag, const char *value, Problem *problem) {
    return !value ||
           (bench->flag_count < MOST_FLAGS &&
            asprintf(&bench->flags[bench->flag_count++], "%s%s", flag, value) > 0) ||
           REJECT(problem, "too many options");
}

static bool run(Bench *bench, char **words, Problem *problem) {
    const char *const *given = bench->given;
    char **ours = words;
    double seconds = 0;
    CHECK(pass_on(bench, "", "flue-bench", problem) &&
          pass_on(bench, "--benchmark_min_time=", "0.1", problem));
    for (char **word = words; *word; word++) {
        CHECK(strncmp(*word, "--benchmark_", 12) == 0 ? pass_on(bench, "", *word, problem)
                                                      : (*ours++ = *word) != NULL);
    }
    *ours = NULL;
    table_start(&bench->table);
    CHECK(parse_options(words, options, take_option, bench, problem) &&
          choose_threads(bench, problem));
    if (given[ACCURACY] || given[DUMP]) {
        return given[DUMP] ? dump_poisson(given[DUMP], problem)
                           : plot_accuracy(given[ACCURACY], problem);
    }
    CHECK((!given[JSON] || check_writable(given[JSON], problem)) &&
          (!given[PLOT] || check_writable(given[PLOT], problem)));
    CHECK(!given[LOOP] || parse_number(given[LOOP], 0, 1e6, &seconds, problem) ||
          WITHIN(problem, "--loop"));
    CHECK(pass_on(bench, "--benchmark_filter=", given[FILTER], problem) &&
          pass_on(bench, "--benchmark_out=", given[JSON], problem) &&
          pass_on(bench, "--benchmark_list_tests=", given[LIST], problem) &&
          pass_on(bench, "--benchmark_min_time=", given[LOOP], problem));
    add_cases(bench);
    char *flags[MOST_FLAGS + 1]; /* which the library rearranges */
    memcpy(flags, bench->flags, sizeof flags);
    CHECK(bench->ok &&
          run_cases(bench->cases, bench->count, flags, table_add, &bench->table, problem));
    if (given[PLOT] && bench->table.plot.count == 0) {
        return REJECT(problem, "--plot: no scaling/ case ran; add --filter scaling");
    }
    return !given[PLOT] || plot_write(&bench->table.plot, given[PLOT], problem);
}

int main(int count, char **words) {
    static Bench bench = {.ok = true};
    (void)count;
    if (has_flag(words, "--help") || has_flag(words, "-h")) {
        puts("flue-bench: measures Flue. It also takes Google Benchmark's --benchmark_ options.\n");
        print_options(stdout, options);
        return 0;
    }
    const bool ok = run(&bench, words + 1, &bench.problem);
    if (!ok) {
        fprintf(stderr, "flue-bench: %s\n", bench.problem.text);
    }
    forget_plumes();
    return ok ? 0 : bench.problem.status;
}

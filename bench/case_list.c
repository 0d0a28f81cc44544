/* A case that advances a simulation has a fixed number of iterations. That number trades noise
 * against the time that the suite takes. Changing it changes which frames are timed, so results
 * from before and after are then not comparable. */
#include "bench/case_list.h"

#include "bench/cases.h"
#include "tools/lib/formats/vdb.h"
#include "tools/lib/scene_file/schema.h"
#include "tools/lib/support/words.h"

#include <math.h>
#include <stdarg.h>
#include <string.h>

enum {
    MACHINE_ITERATIONS = 12,
    STEP_ITERATIONS = 40,
    LARGE_STEP_ITERATIONS = 8,
    DETAIL_ITERATIONS = 10,
    PREDICTION_ITERATIONS = 5,
    GROWTH_SIZES = 3,
    DAM_ITERATIONS = 12,
    FEWEST_PARTICLES = 20000,
    PREDICTION_THREADS = 64 /* of the machine that the predict/ cases imagine */
};

typedef struct Builder {
    CaseList *list;
    const ThreadCounts *threads;
    const flue_machine *machine;
    int scaling_cells; /* 0 for the standard plumes */
    Problem *problem;
    bool ok; /* false after any failure, which makes later additions do nothing */
} Builder;

static void append(Builder *builder, const Case *added) {
    CaseList *list = builder->list;
    builder->ok =
        builder->ok && grow_array(&list->cases, list->count, sizeof *added, builder->problem);
    if (builder->ok) {
        list->cases[list->count++] = *added;
    }
}

/* Names a case and adds it for each thread count, or just once if it has a count of its own. */
__attribute__((format(printf, 3, 4))) static void add(Builder *builder, Case added,
                                                      const char *name_format, ...) {
    va_list values;
    va_start(values, name_format);
    vsnprintf(added.name, sizeof added.name, name_format, values);
    va_end(values);
    if (added.threads > 0) {
        append(builder, &added);
        return;
    }
    const bool uses_smt = added.pin == FLUE_PIN_COMPACT_SMT || added.pin == FLUE_PIN_SPREAD_SMT;
    const bool may_exceed_cores = uses_smt || builder->threads->is_from_user;
    for (int k = 0; k < builder->threads->count; k++) {
        added.threads = builder->threads->values[k];
        if (may_exceed_cores || added.threads <= builder->machine->cores) {
            append(builder, &added);
        }
    }
}

static Case step_case(int dim, int size, PlumeVariant variant) {
    const bool is_large = size > standard_plume_size(dim);
    return (Case){.method = &step_method,
                  .iterations = is_large ? LARGE_STEP_ITERATIONS : STEP_ITERATIONS,
                  .dim = dim,
                  .size = size,
                  .variant = (int)variant};
}

/* Of the cells along a side, from one plume to the next larger. */
static int size_ratio(int dim) {
    return dim == 2 ? 4 : 2;
}

/* Adds the standard plume, one that is smaller and one that is larger. */
static void add_size_cases(Builder *builder, int dim) {
    const int standard = standard_plume_size(dim);
    const int ratio = size_ratio(dim);
    const int sizes[] = {standard / ratio, standard, standard * ratio};
    for (int k = 0; k < COUNT_OF(sizes); k++) {
        add(builder, step_case(dim, sizes[k], PLUME_STANDARD), "step/plume%dd/%d", dim, sizes[k]);
    }
}

static void add_variant(Builder *builder, const char *name, Case added) {
    add(builder, added, "variant/%s/plume%dd/%d", name, added.dim, added.size);
}

static void add_variant_cases(Builder *builder, int dim) {
    const int size = standard_plume_size(dim);
    const int odd_size = size - 1; /* suits neither the vector width nor multigrid's halving */
    if (builder->machine->isas & (1u << FLUE_ISA_AVX2)) {
        add_variant(builder, "avx2", step_case(dim, size, PLUME_AVX2));
    }
    add_variant(builder, "turbulent", step_case(dim, size, PLUME_TURBULENT));
    add_variant(builder, "obstacle", step_case(dim, odd_size, PLUME_OBSTACLE));
    add_variant(builder, "defaults", step_case(dim, size, PLUME_DEFAULT_SETTINGS));
    add_variant(builder, "maccormack", step_case(dim, size, PLUME_MACCORMACK));
}

/* Adds strong and weak scaling for each way of pinning threads. */
static void add_scaling_cases(Builder *builder, int dim) {
    const bool has_smt = builder->machine->hardware_threads > builder->machine->cores;
    const int last_pin = has_smt ? FLUE_PIN_SPREAD_SMT : FLUE_PIN_SPREAD;
    const int size = builder->scaling_cells > 0
                         ? (int)lround(pow(builder->scaling_cells, 1.0 / dim))
                         : standard_plume_size(dim);
    Case strong = step_case(dim, size, PLUME_STANDARD);
    Case weak = step_case(dim, size, PLUME_WEAK_SCALING);
    for (int pin = FLUE_PIN_COMPACT; pin <= last_pin; pin++) {
        char pin_name[16];
        nth_word(library_param(FLUE_STRUCT_HOST, "pin")->choices, pin, pin_name, sizeof pin_name);
        strong.pin = pin;
        weak.pin = pin;
        add(builder, strong, "scaling/strong/%s/%dd", pin_name, dim);
        add(builder, weak, "scaling/weak/%s/%dd", pin_name, dim);
    }
}

/* Adds the standard plume, and the smaller one, which has less to share among the threads. */
static void add_prediction_cases(Builder *builder, int dim) {
    const int sizes[] = {standard_plume_size(dim) / size_ratio(dim), standard_plume_size(dim)};
    for (int k = 0; k < COUNT_OF(sizes); k++) {
        const Case prediction = {.method = &prediction_method,
                                 .threads = PREDICTION_THREADS,
                                 .iterations = PREDICTION_ITERATIONS,
                                 .dim = dim,
                                 .size = sizes[k],
                                 .variant = PLUME_ONE_CORE};
        add(builder, prediction, "predict/plume%dd/%d", dim, sizes[k]);
    }
}

/* Adds the smaller plume with finer smoke. Its speed is in fine cells. */
static void add_detail_case(Builder *builder, int dim) {
    Case detail = step_case(dim, standard_plume_size(dim) / size_ratio(dim), PLUME_DETAIL);
    detail.iterations = DETAIL_ITERATIONS;
    add(builder, detail, "detail/plume%dd/%d", dim, detail.size);
}

static void add_plume_cases(Builder *builder, int dim) {
    const int size = standard_plume_size(dim);
    add_size_cases(builder, dim);
    add_variant_cases(builder, dim);
    add_detail_case(builder, dim);
    add_scaling_cases(builder, dim);
    add_prediction_cases(builder, dim);

    const Case poisson = {.method = &poisson_method, .dim = dim, .size = size};
    add(builder, poisson, "poisson/plume%dd/%d", dim, size);

    for (int number = 0; kernel_name(number); number++) {
        const Case kernel = {.method = &kernel_method, .dim = dim, .size = size, .variant = number};
        add(builder, kernel, "kernel/%s/%dd/%d", kernel_name(number), dim, size);
    }
}

static void add_effect(Builder *builder, const BuiltinScene *scene, EffectVariant variant,
                       const char *prefix) {
    Case effect = {0};
    builder->ok = builder->ok && effect_case(scene, variant, &effect, builder->problem);
    add(builder, effect, "%s/%s", prefix, scene->name);
}

static void add_effect_cases(Builder *builder) {
    for (const BuiltinScene *scene = effect_scenes; scene->name; scene++) {
        add_effect(builder, scene, EFFECT_DEFAULT_SOLVER, "effect");
        if (is_water_effect(scene)) {
            add_effect(builder, scene, EFFECT_DEVELOPED, "developed");
        } else {
            add_effect(builder, scene, EFFECT_MACCORMACK, "effect/maccormack");
        }
    }
    for (const BuiltinScene *scene = pool_fire_scenes; scene->name; scene++) {
        add_effect(builder, scene, EFFECT_DEVELOPED, POOL_FIRE_PREFIX);
    }
}

/* One rank is one process, so the counts start at two. */
static void add_rank_cases(Builder *builder) {
    enum { SPEED_ITERATIONS = 3, MEMORY_RANKS = 4, MEMORY_SIZE = 256 };
    const BuiltinScene *scene = effect_scenes;
    while (strcmp(scene->name, "fire3d") != 0) {
        scene++;
    }
    Case speed = {.method = &ranks_method, .iterations = SPEED_ITERATIONS, .scene = scene};
    for (int k = 0; k < builder->threads->count; k++) {
        speed.threads = builder->threads->values[k];
        if (speed.threads > 1 && speed.threads <= builder->machine->cores) {
            add(builder, speed, "ranks/speed/%s", scene->name);
        }
    }
    const Case memory = {.method = &ranks_method,
                         .threads = MEMORY_RANKS,
                         .iterations = 1,
                         .size = MEMORY_SIZE,
                         .scene = scene};
    add(builder, memory, "ranks/memory/%s/%d", scene->name, memory.size);
}

static void add_fire_cases(Builder *builder) {
    const Case frame_2d = {
        .method = &fire_method, .iterations = 90, .dim = 2, .size = 512, .variant = FIRE_RENDER};
    const Case frame_3d = {
        .method = &fire_method, .iterations = 60, .dim = 3, .size = 64, .variant = FIRE_RENDER};
    add(builder, frame_2d, "frame/campfire/%d", frame_2d.size);
    add(builder, frame_3d, "frame/campfire3d/%d", frame_3d.size);

    Case bake = {.method = &fire_method, .iterations = 30, .dim = 3, .size = 128};
    bake.variant = FIRE_BAKE_NOTHING;
    add(builder, bake, "bake/none/%d", bake.size);
    Problem no_vdb;
    if (vdb_module(&no_vdb)) {
        bake.variant = FIRE_BAKE_VDB;
        add(builder, bake, "bake/vdb/%d", bake.size);
    }
}

static void add_figure_cases(Builder *builder) {
    Case figure = {.method = &figure_method, .iterations = 20, .dim = 3, .size = 64, .variant = 1};
    add(builder, figure, "figure/plain/%d", figure.size);
    figure.variant = 2;
    add(builder, figure, "figure/detail/%d", figure.size);
}

static void add_body_cases(Builder *builder) {
    static const struct {
        int tracers, balls, iterations;
    } sizes[] = {{.tracers = 1000000, .balls = 10000, .iterations = 55},
                 {.tracers = 10000000, .balls = 100000, .iterations = 10}};
    for (int k = 0; k < COUNT_OF(sizes); k++) {
        const int iterations = sizes[k].iterations;
        const Case tracers = {.method = &tracers_method,
                              .iterations = iterations,
                              .dim = 2,
                              .size = sizes[k].tracers};
        const Case balls = {
            .method = &balls_method, .iterations = iterations, .dim = 2, .size = sizes[k].balls};
        add(builder, tracers, "bodies/tracers/%d", tracers.size);
        add(builder, balls, "bodies/balls/%d", balls.size);
    }
}

static void add_growth_cases(Builder *builder, int dim) {
    Case growth;
    const char *name = NULL;
    for (int number = 0; (name = growth_case(number, dim, &growth)); number++) {
        for (int k = 0; k < GROWTH_SIZES; k++) {
            add(builder, growth, "growth/%s/%dd/%d", name, dim, growth.size);
            growth.size *= GROWTH_FACTOR;
        }
    }
}

static void add_dam_cases(Builder *builder, int dim, int method, const char *name) {
    Case dam = {.method = &dam_method, .iterations = DAM_ITERATIONS, .dim = dim, .variant = method};
    dam.size = FEWEST_PARTICLES;
    for (int k = 0; k < GROWTH_SIZES; k++) {
        add(builder, dam, "growth/liquid/%s/%dd/%d", name, dim, dam.size);
        dam.size *= GROWTH_FACTOR;
    }
}

bool list_cases(CaseList *list, const ThreadCounts *threads, const flue_machine *machine,
                int scaling_cells, Problem *problem) {
    Builder builder = {.list = list,
                       .threads = threads,
                       .machine = machine,
                       .scaling_cells = scaling_cells,
                       .problem = problem,
                       .ok = true};
    /* The machine's limits come first, because the kernels' rows are given as fractions of them. */
    const Case bandwidth = {.method = &bandwidth_method, .iterations = MACHINE_ITERATIONS};
    const Case arithmetic = {.method = &arithmetic_method, .iterations = MACHINE_ITERATIONS};
    add(&builder, bandwidth, "machine/bandwidth");
    add(&builder, arithmetic, "machine/arithmetic");
    add_effect_cases(&builder);
    add_plume_cases(&builder, 2);
    add_plume_cases(&builder, 3);
    if (has_flue_mpi()) {
        add_rank_cases(&builder);
    }
    add_fire_cases(&builder);
    add_figure_cases(&builder);
    add_body_cases(&builder);
    add_growth_cases(&builder, 2);
    add_growth_cases(&builder, 3);
    for (int dim = 2; dim <= 3; dim++) {
        add_dam_cases(&builder, dim, FLUE_LIQUIDS_FLIP, "flip");
        add_dam_cases(&builder, dim, FLUE_LIQUIDS_SPH, "sph");
    }
    return builder.ok;
}

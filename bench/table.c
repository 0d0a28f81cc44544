#include "bench/table.h"

#include "bench/cases.h"

#include <string.h>

#define SCALING_PREFIX "scaling/"

void table_start(Table *table) {
    table->machine = this_machine();
    table->scaling_plot = (Plot){.title = "Scaling", .labels = {"threads", "speed-up"}};
}

static double cells_per_second(const Result *result) {
    return result->work.cells / result->seconds;
}

static void print_heading(const flue_machine *machine) {
    printf("%d cores, %d hardware threads\n", machine->cores, machine->hardware_threads);
    printf("%-42s %7s %9s %9s %8s %10s\n", "case", "threads", "ms", "Mcells/s", "speed-up",
           "efficiency");
}

/* Prints and keeps a limit of the machine, or prints how near a kernel comes to those limits. */
static void print_roofline(Table *table, const Result *result) {
    const Method *method = result->bench_case->method;
    const double bytes_per_second = result->work.bytes / result->seconds;
    const double flops_per_second = result->work.flops / result->seconds;
    double *peak_bytes = &table->peak_bytes_per_second[result->bench_case->threads];
    double *peak_flops = &table->peak_flops_per_second[result->bench_case->threads];
    if (method == &bandwidth_method) {
        *peak_bytes = bytes_per_second;
        printf("  %.1f GB/s", bytes_per_second / 1e9);
    } else if (method == &arithmetic_method) {
        *peak_flops = flops_per_second;
        printf("  %.1f Gflop/s", flops_per_second / 1e9);
    } else if (method == &kernel_method) {
        printf("  %4.1f B/cell %6.1f GB/s", result->work.bytes / result->work.cells,
               bytes_per_second / 1e9);
        if (*peak_bytes > 0 && *peak_flops > 0) {
            printf(": %3.0f%% of memory, %2.0f%% of arithmetic",
                   100 * bytes_per_second / *peak_bytes, 100 * flops_per_second / *peak_flops);
        }
    }
}

/* Compares a result with that for a tenth of the objects, if that has just run. */
static void print_growth(Table *table, const Result *result) {
    const Case *self = result->bench_case;
    Result *latest = &table->latest_growth[self->threads];
    const Case *fewer = latest->bench_case;
    if (fewer && fewer->variant == self->variant && fewer->dim == self->dim &&
        fewer->size * GROWTH_FACTOR == self->size) {
        printf("  %.1f times the cost of %d", result->seconds / latest->seconds, fewer->size);
    }
    *latest = *result;
}

/* Compares a physical fire's step with that of its simple twin, if that has just run. */
static void print_pool_fire(Table *table, const Result *result) {
    const Case *self = result->bench_case;
    Result *latest = &table->latest_pool_fire[self->threads];
    const Case *twin = latest->bench_case;
    printf("; %.1f s for each simulated second", result->seconds / result->work.simulated_seconds);
    if (twin && twin->dim == self->dim && twin->scene + 1 == self->scene) {
        printf("; a step costs %.2f of the simple model's",
               cells_per_second(latest) / cells_per_second(result));
    }
    *latest = *result;
}

static void print_prediction(const Result *result) {
    const Prediction *prediction = &result->work.prediction;
    const int threads = result->bench_case->threads;
    printf("%-42s %7d %9.3f  a substep; PREDICTED speed-up on %d threads at most %.1f\n",
           result->bench_case->name, 1, 1e3 * prediction->fused_seconds, threads,
           prediction->speed_up);
    printf("    split for %d: %.3f ms on one core; on all, %.3f serial + %.3f in shared passes + "
           "%.3f in %.0f synchronisations\n",
           threads, 1e3 * prediction->split_seconds, 1e3 * prediction->serial_seconds,
           1e3 * prediction->shared_seconds, 1e3 * prediction->waiting_seconds,
           result->work.synchronisations);
    fflush(stdout);
}

static void print_ranks(const Table *table, const Result *result) {
    const Case *self = result->bench_case;
    const RankWork *work = &result->work.on_ranks;
    printf("%-42s %7d %9s %9.1f  on %d ranks of one thread%s\n", self->name, self->threads, "",
           work->cells_per_second / 1e6, self->threads,
           self->threads > table->machine.cores ? "  (more ranks than cores)" : "");
    printf("    %.0f%% of one process's speed, and at most %.1f%% of its memory on a rank; "
           "%.0f messages and %.1f MB a substep\n",
           100 * work->speed_ratio, 100 * work->memory_ratio, work->messages,
           work->sent_bytes / 1e6);
    fflush(stdout);
}

static void print_measurement(Table *table, const Result *result, double speed_up) {
    const Case *self = result->bench_case;
    const Work *work = &result->work;
    const double efficiency = speed_up * table->baseline.work.team / MAX(work->team, 1);
    printf("%-42s %7d %9.3f %9.1f %8.2f %9.0f%%", self->name, work->team, 1e3 * result->seconds,
           cells_per_second(result) / 1e6, speed_up, 100 * efficiency);
    print_roofline(table, result);
    if (self->method == &fire_method || self->method == &balls_method) {
        printf("  %.1f frames/s", 1 / result->seconds);
    } else if (work->divergence > 0) {
        printf("  %.1f iterations leave %.1e", work->iterations, work->divergence);
    } else if (work->compression > 0 && work->simulated_seconds > 0) {
        printf("  %.2f times real time, with at most %.2f%% of compression",
               work->simulated_seconds / result->seconds, 100 * work->compression);
    }
    if (self->method == &growth_method || self->method == &dam_method) {
        print_growth(table, result);
    }
    if (self->method == &effect_method) {
        printf("; %.2f substeps a frame", work->substeps);
    }
    if (strncmp(self->name, POOL_FIRE_PREFIX, strlen(POOL_FIRE_PREFIX)) == 0) {
        print_pool_fire(table, result);
    }
    puts(self->threads > table->machine.cores ? "  (more threads than cores)" : "");
    fflush(stdout);
}

void table_add(void *context, const Result *result) {
    Table *table = context;
    const Case *self = result->bench_case;
    const Case *previous = table->baseline.bench_case;
    if (!previous) {
        print_heading(&table->machine);
    }
    if (!previous || strcmp(previous->name, self->name) != 0) {
        table->baseline = *result;
    }
    if (self->method == &prediction_method) {
        print_prediction(result);
        return;
    }
    if (self->method == &ranks_method) {
        print_ranks(table, result);
        return;
    }
    const double speed_up = cells_per_second(result) / cells_per_second(&table->baseline);
    print_measurement(table, result, speed_up);
    const size_t prefix_length = strlen(SCALING_PREFIX);
    if (strncmp(self->name, SCALING_PREFIX, prefix_length) == 0) {
        plot_add(&table->scaling_plot, self->name + prefix_length, self->threads, speed_up);
    }
}

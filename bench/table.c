#include "bench/table.h"

#include "bench/cases.h"

#include <string.h>

#define SYNCHRONISATION_SECONDS 5e-6 /* assumed, for 64 threads */

void table_start(Table *table) {
    table->machine = this_machine();
    table->plot = (Plot){"Scaling", {"threads", "speed-up"}};
}

static double rate_of(const Result *result) {
    return result->work.cells / result->seconds;
}

static void print_limits(Table *table, const Result *result) {
    const int threads = result->of->threads;
    const double bandwidth = result->work.bytes / result->seconds,
                 arithmetic = result->work.flops / result->seconds;
    if (result->of->method == &bandwidth_method) {
        printf("  %.1f GB/s", (table->bandwidth[threads] = bandwidth) / 1e9);
    } else if (result->of->method == &arithmetic_method) {
        printf("  %.1f Gflop/s", (table->arithmetic[threads] = arithmetic) / 1e9);
    } else if (result->of->method == &kernel_method) {
        printf("  %4.1f B/cell %6.1f GB/s", result->work.bytes / result->work.cells,
               bandwidth / 1e9);
        if (table->bandwidth[threads] > 0 && table->arithmetic[threads] > 0) {
            printf(": %3.0f%% of memory, %2.0f%% of arithmetic",
                   100 * bandwidth / table->bandwidth[threads],
                   100 * arithmetic / table->arithmetic[threads]);
        }
    }
}

/* Amdahl's law, and a cost for each synchronisation. It knows nothing of memory bandwidth. */
static void print_prediction(const Result *result) {
    const Work *work = &result->work;
    const double seconds =
        result->seconds * (work->serial_share + (1 - work->serial_share) / result->of->threads) +
        work->synchronisations * SYNCHRONISATION_SECONDS;
    printf("%-42s %7d %9.3f  on one core, split for %d: %.1f%% serial, %.0f synchronisations; "
           "PREDICTED speed-up at most %.0f\n",
           result->of->name, 1, 1e3 * result->seconds, result->of->threads,
           100 * work->serial_share, work->synchronisations, result->seconds / seconds);
}

void table_add(void *context, const Result *result) {
    Table *table = context;
    const Case *self = result->of;
    if (!table->first.of) {
        printf("%d cores, %d hardware threads\n%-42s %7s %9s %9s %8s %10s\n", table->machine.cores,
               table->machine.hardware_threads, "case", "threads", "ms", "Mcells/s", "speed-up",
               "efficiency");
    }
    if (!table->first.of || strcmp(table->first.of->name, self->name) != 0) {
        table->first = *result;
    }
    if (self->method == &step_method && self->variant == ON_ONE_CORE) {
        print_prediction(result);
        return;
    }
    const double speed_up = rate_of(result) / rate_of(&table->first);
    printf("%-42s %7d %9.3f %9.1f %8.2f %9.0f%%", self->name, result->work.team,
           1e3 * result->seconds, rate_of(result) / 1e6, speed_up,
           100 * speed_up * table->first.work.team / MAX(result->work.team, 1));
    print_limits(table, result);
    if (self->method == &fire_method || self->method == &balls_method) {
        printf("  %.1f frames/s", 1 / result->seconds);
    } else if (result->work.divergence > 0) {
        printf("  %.1f iterations leave %.1e", result->work.iterations, result->work.divergence);
    }
    puts(self->threads > table->machine.cores ? "  (more threads than cores)" : "");
    fflush(stdout);
    if (strncmp(self->name, "scaling/", 8) == 0) {
        plot_add(&table->plot, self->name + 8, self->threads, speed_up);
    }
}

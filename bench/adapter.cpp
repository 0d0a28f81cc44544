// Runs the cases of harness.h under Google Benchmark.
#include <benchmark/benchmark.h>

#include <map>
#include <string>
#include <type_traits>
#include <vector>

extern "C" {
#include "bench/harness.h"
}

namespace {

// Takes the place of Google Benchmark's console table, and passes each result to the C side.
struct ForwardingReporter : benchmark::BenchmarkReporter {
    std::map<std::string, Result> results; // the latest by name, still without their times
    ResultHandler *handle = nullptr;
    void *context = nullptr;

    bool ReportContext(const Context & /*unused*/) override {
        return true;
    }

    void ReportRuns(const std::vector<Run> &runs) override {
        for (const Run &run : runs) {
            const auto found = results.find(run.run_name.function_name);
            if (run.run_type == Run::RT_Iteration && found != results.end()) {
                Result &result = found->second;
                result.seconds = run.real_accumulated_time / double(run.iterations);
                handle(context, &result);
            }
        }
    }
};

// These are the keys of the JSON output.
void set_counters(benchmark::State &state, const Work &work) {
    const auto per_second = benchmark::Counter::kIsIterationInvariantRate;
    state.counters["team"] = work.team;
    state.counters["cells_per_second"] = benchmark::Counter(work.cells, per_second);
    if (work.on_ranks.cells_per_second > 0) { // the iteration also ran one process
        state.counters["cells_per_second"] = work.on_ranks.cells_per_second;
    }
    const std::map<std::string, benchmark::Counter> optional_counters = {
        {"speed_ratio", work.on_ranks.speed_ratio},
        {"memory_ratio", work.on_ranks.memory_ratio},
        {"messages", work.on_ranks.messages},
        {"sent_bytes", work.on_ranks.sent_bytes},
        {"bytes_per_second", benchmark::Counter(work.bytes, per_second)},
        {"flops_per_second", benchmark::Counter(work.flops, per_second)},
        {"bytes_per_cell", work.bytes / work.cells},
        {"divergence", work.divergence},
        {"compression", work.compression},
        {"simulated_seconds_per_second", benchmark::Counter(work.simulated_seconds, per_second)},
        {"substeps", work.substeps},
        {"predicted_speed_up", work.prediction.speed_up},
        {"solver_iterations", work.iterations},
        {"serial_share", work.serial_share},
        {"synchronisations", work.synchronisations}};
    for (const auto &counter : optional_counters) {
        if (counter.second.value != 0) {
            state.counters.insert(counter);
        }
    }
}

// Sets up a case, times its iterations, and tears it down.
bool measure(benchmark::State &state, const Case &self, Result &result, Problem *problem) {
    void *data = self.method->set_up(&self, problem);
    CHECK(data);
    while (state.KeepRunning()) {
        self.method->run(data);
    }
    result.bench_case = &self;
    result.work = self.method->tear_down(data);
    if (result.work.has_failed) {
        return WITHIN(problem, "%s", self.name);
    }
    set_counters(state, result.work);
    return true;
}

bool run_registered_cases(char **flags, ForwardingReporter &reporter, Problem *problem) {
    int flag_count = 0;
    while (flags[flag_count] != nullptr) {
        flag_count++;
    }
    // This removes the flags that it knows, which should leave only the program's name.
    benchmark::Initialize(&flag_count, flags);
    if (flag_count > 1) {
        return REJECT(problem, "unknown option %s", flags[1]);
    }
    if (benchmark::RunSpecifiedBenchmarks(&reporter) == 0) {
        return REJECT(problem, "no case matches the filter; --list names them");
    }
    return true;
}

// The header gives no version, but this member came in the same release as the unit.
template <class Reporter, class = void> constexpr bool has_runs_config = false;
template <class Reporter>
constexpr bool has_runs_config<Reporter, std::void_t<decltype(&Reporter::ReportRunsConfig)>> = true;

} // namespace

const char *min_time_unit(void) {
    return has_runs_config<benchmark::BenchmarkReporter> ? "s" : "";
}

bool run_cases(const Case *cases, size_t count, char **flags, ResultHandler *handle, void *context,
               Problem *problem) {
    ForwardingReporter reporter;
    reporter.handle = handle;
    reporter.context = context;
    bool all_succeeded = true; // After one failure, the remaining cases are skipped.
    for (const Case *self = cases; self < cases + count; self++) {
        const std::string name =
            std::string(self->name) + "/threads:" + std::to_string(self->threads);
        const auto run_case = [&, self, name](benchmark::State &state) {
            all_succeeded = all_succeeded && measure(state, *self, reporter.results[name], problem);
            if (!all_succeeded) {
                reporter.results.erase(name);
                state.SkipWithError(problem->text);
            }
        };
        auto *entry = benchmark::RegisterBenchmark(name.c_str(), run_case);
        entry->UseRealTime()->Unit(benchmark::kMillisecond);
        if (self->iterations > 0) {
            entry->Iterations(self->iterations);
        }
    }
    const bool has_run = run_registered_cases(flags, reporter, problem);
    benchmark::Shutdown();
    return has_run && all_succeeded;
}

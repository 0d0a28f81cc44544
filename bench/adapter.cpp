// The adapter to Google Benchmark.
#include <benchmark/benchmark.h>

#include <map>
#include <string>
#include <vector>

extern "C" {
#include "bench/harness.h"
}

namespace {

using Report = void (*)(void *, const Result *);

// Hands each run to the C side, in place of the console table.
struct Relay : benchmark::BenchmarkReporter {
    std::map<std::string, Result> latest;
    Report report = nullptr;
    void *context = nullptr;

    bool ReportContext(const Context & /*unused*/) override {
        return true;
    }

    void ReportRuns(const std::vector<Run> &runs) override {
        for (const Run &run : runs) {
            const auto found = latest.find(run.run_name.function_name);
            if (run.run_type == Run::RT_Iteration && found != latest.end()) {
                found->second.seconds = run.real_accumulated_time / double(run.iterations);
                report(context, &found->second);
            }
        }
    }
};

Work measure(benchmark::State &state, const Case &self, void *data) {
    while (state.KeepRunning()) {
        self.method->run(data);
    }
    const Work work = self.method->tear_down(data);
    const auto rate = benchmark::Counter::kIsIterationInvariantRate;
    state.counters["team"] = work.team;
    state.counters["cells_per_second"] = benchmark::Counter(work.cells, rate);
    const std::map<std::string, benchmark::Counter> others = {
        {"bytes_per_second", {work.bytes, rate}},    {"flops_per_second", {work.flops, rate}},
        {"bytes_per_cell", work.bytes / work.cells}, {"divergence", work.divergence},
        {"solver_iterations", work.iterations},      {"serial_share", work.serial_share},
        {"synchronisations", work.synchronisations}};
    for (const auto &counter : others) {
        if (counter.second.value != 0) {
            state.counters.insert(counter);
        }
    }
    return work;
}

} // namespace

bool run_cases(const Case *cases, size_t count, char **flags, Report report, void *context,
               Problem *problem) {
    Relay relay;
    relay.report = report;
    relay.context = context;
    bool ok = true;
    for (const Case *self = cases; self < cases + count; self++) {
        const std::string name = self->name + ("/threads:" + std::to_string(self->threads));
        const auto enter = [&, self, name](benchmark::State &state) {
            void *data = ok ? self->method->set_up(self, problem) : nullptr;
            ok = data != nullptr;
            if (ok) {
                relay.latest[name] = Result{self, 0, measure(state, *self, data)};
            } else {
                state.SkipWithError(problem->text);
            }
        };
        auto *entry = benchmark::RegisterBenchmark(name.c_str(), enter);
        entry->UseRealTime()->Unit(benchmark::kMillisecond);
        if (self->iterations > 0) {
            entry->Iterations(self->iterations);
        }
    }
    int flag_count = 0;
    while (flags[flag_count] != nullptr) {
        flag_count++;
    }
    benchmark::Initialize(&flag_count, flags);
    const size_t matched = flag_count > 1 ? 0 : benchmark::RunSpecifiedBenchmarks(&relay);
    benchmark::Shutdown();
    return flag_count > 1
               ? REJECT(problem, "unknown option %s", flags[1])
               : ok && (matched > 0 ||
                        REJECT(problem, "no case matches the filter; --list names them"));
}

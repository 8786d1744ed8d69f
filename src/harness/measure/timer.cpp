#include "harness/measure/timer.h"

#include <benchmark/benchmark.h>
#include <chrono>
#include <string>
#include <vector>

namespace {

// The loops keep every call's time themselves, which a mean would lose.
class SilentReporter : public benchmark::BenchmarkReporter {
  public:
    bool ReportContext(const Context & /*context*/) override { return true; }
    void ReportRuns(const std::vector<Run> & /*runs*/) override {}
};

} // namespace

double clock_seconds() {
    return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch())
        .count();
}

// The flags also override those BENCHMARK_* environment variables that would change a round. A
// release that does not know a flag passes over it.
void start_timer() {
    const char *flags[] = {"topkp",
                           "--benchmark_enable_random_interleaving=true",
                           "--benchmark_dry_run=false",
                           "--benchmark_list_tests=false",
                           "--benchmark_min_warmup_time=0",
                           "--benchmark_out=",
                           "--benchmark_perf_counters="};
    int count = sizeof flags / sizeof *flags;
    benchmark::Initialize(&count, const_cast<char **>(flags));
    benchmark::CPUInfo::Get();
}

void run_loops(const timed_loop *loops, size_t count, loop_steps steps) {
    benchmark::ClearRegisteredBenchmarks();
    for (size_t index = 0; index < count; index++) {
        auto run = [steps, subject = loops[index].subject](benchmark::State &state) {
            steps.begin(subject);
            while (state.KeepRunning())
                state.SetIterationTime(steps.iterate(subject));
            steps.end(subject);
        };
        benchmark::RegisterBenchmark(std::to_string(index).c_str(), run)
            ->UseManualTime()
            ->Repetitions(1)
            ->Iterations(static_cast<benchmark::IterationCount>(loops[index].iterations));
    }
    SilentReporter reporter;
    benchmark::RunSpecifiedBenchmarks(&reporter, "all");
}

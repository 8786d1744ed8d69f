#include "harness/measure/timer.h"

#include <benchmark/benchmark.h>
#include <chrono>
#include <new>
#include <string>
#include <vector>

namespace {

class Collector : public benchmark::BenchmarkReporter {
  public:
    explicit Collector(timed_loop *loops) : loops(loops) {}

    bool ReportContext(const Context & /*context*/) override { return true; }

    void ReportRuns(const std::vector<Run> &runs) override {
        for (const Run &run : runs) {
            loops[std::stoul(run.run_name.function_name)].mean_seconds =
                run.real_accumulated_time / static_cast<double>(run.iterations);
            reported++;
        }
    }

    size_t reported = 0;

  private:
    timed_loop *loops;
};

// The flags also override those BENCHMARK_* environment variables that would change a round.
bool initialize() {
    static const char *flags[] = {"topkp", "--benchmark_enable_random_interleaving=true",
                                  "--benchmark_list_tests=false",
                                  "--benchmark_out=", "--benchmark_min_warmup_time=0"};
    int count = sizeof flags / sizeof *flags;
    benchmark::Initialize(&count, const_cast<char **>(flags));
    return true;
}

} // namespace

double clock_seconds() {
    return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch())
        .count();
}

bool time_round(timed_loop *loops, size_t count, void (*warm_up)(void *),
                double (*iterate)(void *)) try {
    [[maybe_unused]] static const bool initialized = initialize();
    benchmark::ClearRegisteredBenchmarks();
    for (size_t index = 0; index < count; index++) {
        auto run = [=, subject = loops[index].subject](benchmark::State &state) {
            warm_up(subject);
            while (state.KeepRunning())
                state.SetIterationTime(iterate(subject));
        };
        benchmark::RegisterBenchmark(std::to_string(index).c_str(), run)
            ->UseManualTime()
            ->Repetitions(1)
            ->Iterations(static_cast<benchmark::IterationCount>(loops[index].iterations));
    }
    Collector collector(loops);
    benchmark::RunSpecifiedBenchmarks(&collector, "all");
    return collector.reported == count;
} catch (const std::bad_alloc &) {
    return false;
}

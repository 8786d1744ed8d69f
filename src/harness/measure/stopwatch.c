#include "harness/measure/stopwatch.h"

#include "harness/measure/timer.h"
#include "harness/util/quantiles.h"

#include <math.h>
#include <sys/resource.h>
#include <time.h>

/* Less time off the CPU than this is the cost of reading the clocks. */
static const double least_pause = 3e-6;

/* A longer call may not fit between two preemptions on a shared core. A preemption adds little to
 * its CPU time, so that counts in place of its wall time. */
static const double long_call = 1e-3;

static double clock_cost;
static struct rusage usage; /* at the last pause */

double cpu_seconds(void) {
    struct timespec time;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

void start_stopwatch(void) {
    struct numbers costs = {0};
    while (costs.count < 101) {
        double start = clock_seconds();
        double cost = clock_seconds() - start;
        APPEND(costs, cost);
    }
    clock_cost = quantile(costs, 0.5);
    getrusage(RUSAGE_SELF, &usage);
}

struct timing time_call(const struct contender *contender, void *state, struct call *call) {
    /* Reading the CPU time is a system call, at whose end the scheduler likes to step in. */
    double before = clock_seconds();
    double cpu_before = cpu_seconds();
    double start = clock_seconds();
    bool succeeded = contender->run(state, call);
    double end = clock_seconds();
    double on_cpu = cpu_seconds() - cpu_before;

    struct timing timing = {fmax(end - start - clock_cost, 1e-9), succeeded, false};
    if (end - before - on_cpu < fmax(least_pause, 0.01 * on_cpu))
        return timing;
    /* A pause of the contender's own, as when it waits for its threads, is part of its time. A
     * pause with no context switch at all is the hypervisor's. */
    struct rusage earlier = usage;
    getrusage(RUSAGE_SELF, &usage);
    bool slept = usage.ru_nvcsw > earlier.ru_nvcsw;
    if (!slept && on_cpu > long_call)
        timing.seconds = fmin(timing.seconds, on_cpu);
    else
        timing.was_preempted = !slept || usage.ru_nivcsw > earlier.ru_nivcsw;
    return timing;
}

#include "harness/measure/progress.h"

#include "harness/measure/timer.h"

#include <math.h>
#include <stdio.h>
#include <unistd.h>

enum { BAR_WIDTH = 30, SECONDS_BETWEEN_LINES = 5 };

struct progress progress_start(const char *activity) {
    double now = clock_seconds();
    return (struct progress){activity, now, now, isatty(STDERR_FILENO)};
}

void progress_update(struct progress *progress, double done) {
    double now = clock_seconds();
    if (done <= 0 || (!progress->on_terminal && now - progress->last_shown < SECONDS_BETWEEN_LINES))
        return;
    progress->last_shown = now;
    done = fmin(done, 1);
    long left = lround((now - progress->started) * (1 - done) / done);
    progress_clear(progress);
    fprintf(stderr, "%s: ", progress->activity);
    if (progress->on_terminal)
        fprintf(stderr, "[%-*.*s] ", BAR_WIDTH, (int)(done * BAR_WIDTH),
                "##############################");
    fprintf(stderr, "%.0f%%, %ld:%02ld left%s", 100 * done, left / 60, left % 60,
            progress->on_terminal ? "" : "\n");
}

void progress_clear(const struct progress *progress) {
    if (progress->on_terminal)
        fputs("\r\033[K", stderr);
}

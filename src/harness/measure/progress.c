#include "harness/measure/progress.h"

#include "harness/measure/timer.h"

#include <math.h>
#include <stdio.h>
#include <unistd.h>

enum { BAR_WIDTH = 30, SECONDS_BETWEEN_LINES = 5 };

struct range part_of(struct range whole, double from, double to) {
    double width = whole.high - whole.low;
    return (struct range){whole.low + from * width, whole.low + to * width};
}

void show_progress(double done) {
    static double started;
    static double last_shown;
    double now = clock_seconds();
    bool on_terminal = isatty(STDERR_FILENO);
    if (started == 0)
        started = last_shown = now;
    if (done <= 0 || (!on_terminal && now - last_shown < SECONDS_BETWEEN_LINES))
        return;
    last_shown = now;
    done = fmin(done, 1);
    long left = lround((now - started) * (1 - done) / done);
    clear_progress();
    fputs("measuring: ", stderr);
    if (on_terminal)
        fprintf(stderr, "[%-*.*s] ", BAR_WIDTH, (int)(done * BAR_WIDTH),
                "##############################");
    fprintf(stderr, "%.0f%%, %ld:%02ld left%s", 100 * done, left / 60, left % 60,
            on_terminal ? "" : "\n");
}

void clear_progress(void) {
    if (isatty(STDERR_FILENO))
        fputs("\r\033[K", stderr);
}

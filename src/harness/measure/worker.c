#include "harness/measure/worker.h"

#include "harness/util/text.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

static const int interrupts[] = {SIGINT, SIGTERM, SIGHUP};
static volatile sig_atomic_t was_interrupted;

/* What the main process can see of its worker. */
static volatile struct pulse {
    unsigned watched_calls;
    bool is_watched, has_returned;
} * pulse;

void *share_memory(size_t bytes) {
    void *memory = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED)
        out_of_memory();
    return memory;
}

void unshare_memory(void *memory, size_t bytes) { munmap(memory, bytes); }

void watch_for_hang(bool watch) {
    pulse->watched_calls += watch;
    pulse->is_watched = watch;
}

static void note_interrupt(int signal_number) {
    (void)signal_number;
    was_interrupted = 1;
}

static void handle_interrupts(void (*handler)(int)) {
    struct sigaction action = {.sa_handler = handler, .sa_flags = (int)(SA_RESETHAND | SA_RESTART)};
    for (size_t i = 0; i < G_N_ELEMENTS(interrupts); i++) {
        struct sigaction before;
        sigaction(interrupts[i], NULL, &before);
        if (before.sa_handler != SIG_IGN) /* as under nohup */
            sigaction(interrupts[i], &action, NULL);
    }
}

void catch_interrupts(void) { handle_interrupts(note_interrupt); }

/* Waits until the worker's end of the pipe closes; false if it must be killed. Seconds are counted,
 * not read from a clock, so that suspending the program looks like no hang. */
static bool await_end(int pipe_end) {
    unsigned last_call = 0;
    for (int seconds = 0; seconds < HANG_SECONDS && !was_interrupted;) {
        if (poll(&(struct pollfd){pipe_end, POLLIN, 0}, 1, 1000) > 0)
            return true;
        seconds = pulse->is_watched && pulse->watched_calls == last_call ? seconds + 1 : 0;
        last_call = pulse->watched_calls;
    }
    return false;
}

static const char *describe_end(int status) {
    if (pulse->has_returned)
        return NULL;
    return WIFSIGNALED(status)
               ? format_text("crashed (%s)", strsignal(WTERMSIG(status)))
               : format_text("ended the process with status %d", WEXITSTATUS(status));
}

bool run_worker(void (*work)(void *data), void *data, const char **mishap,
                struct failure *failure) {
    pulse = pulse ? pulse : share_memory(sizeof *pulse);
    *pulse = (struct pulse){0};
    signal(SIGCHLD, SIG_DFL); /* a parent that ignores it would leave no status to wait for */
    fflush(NULL);
    int ends[2];
    pid_t worker = pipe(ends) == 0 ? fork() : -1;
    if (worker < 0)
        return fail(failure, "cannot start a measuring process: %s", strerror(errno));
    if (worker == 0) {
        handle_interrupts(SIG_DFL);
        dup2(STDERR_FILENO, STDOUT_FILENO);
        work(data);
        fflush(stdout);
        pulse->has_returned = true;
        _exit(EXIT_SUCCESS);
    }
    close(ends[1]);
    bool ended = await_end(ends[0]);
    close(ends[0]);
    if (!ended)
        kill(worker, SIGKILL);
    int status = 0;
    waitpid(worker, &status, 0);
    *mishap = ended ? describe_end(status) : format_text("hung for %d seconds", HANG_SECONDS);
    return !was_interrupted || fail(failure, "interrupted");
}

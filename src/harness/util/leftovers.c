#include "harness/util/leftovers.h"

#include "harness/util/text.h"

#include <glib.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/* A signal handler walks the list, so each change to it is one atomic store. */
static struct leftover {
    char *path;
    pid_t owner;
    struct leftover *_Atomic next;
} * _Atomic leftovers;

static void remove_leftovers(void) {
    for (const struct leftover *leftover = leftovers; leftover; leftover = leftover->next)
        if (leftover->owner == getpid() && unlink(leftover->path) != 0)
            rmdir(leftover->path);
}

static void remove_leftovers_and_die(int signal_number) {
    remove_leftovers();
    raise(signal_number);
}

static void catch_fatal_signals(void) {
    static const int fatal_signals[] = {SIGHUP, SIGINT, SIGTERM, SIGPIPE, SIGXFSZ};
    for (size_t i = 0; i < G_N_ELEMENTS(fatal_signals); i++) {
        struct sigaction action;
        if (sigaction(fatal_signals[i], NULL, &action) != 0 || action.sa_handler != SIG_DFL)
            continue;
        action.sa_handler = remove_leftovers_and_die;
        action.sa_flags = (int)SA_RESETHAND;
        sigaction(fatal_signals[i], &action, NULL);
    }
}

void remove_at_end(const char *path) {
    static bool runs_at_exit;
    runs_at_exit = runs_at_exit || atexit(remove_leftovers) == 0;
    catch_fatal_signals();
    struct leftover *leftover = allocate(1, sizeof *leftover);
    leftover->path = g_strdup(path);
    leftover->owner = getpid();
    leftover->next = leftovers;
    leftovers = leftover;
}

void remove_now(const char *path) {
    remove(path);
    struct leftover *_Atomic *link = &leftovers;
    while (*link && !same_text((*link)->path, path))
        link = &(*link)->next;
    struct leftover *leftover = *link;
    if (!leftover)
        return;
    *link = leftover->next;
    g_free(leftover->path);
    free(leftover);
}

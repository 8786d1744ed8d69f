#include "harness/measure/sweep.h"

#include "harness/measure/schedule.h"
#include "harness/measure/timer.h"
#include "harness/support/output.h"
#include "harness/support/text.h"
#include "harness/workload/label.h"

#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { ENTRY_BYTES = 320, CELL_BYTES = 900 }; /* in the file, with names of the usual length */

/* A kill loses what was measured since the last save. Saving takes at most this share of the run.
 */
static const double saving_share = 0.03;

static volatile sig_atomic_t interrupted;

struct saver {
    const char *file;
    struct results *results;
    double next_save;
};

/* Escapes as a shell and poptParseArgvString() both read it. The latter drops an empty word, so an
 * empty value is joined to its option. */
static void put_argument(const char *argument, FILE *stream) {
    fputc(*argument ? ' ' : '=', stream);
    for (; *argument; argument++)
        fprintf(stream, "%s%c", strchr(" !\"#$&'()*;<>?[\\]^`{|}~", *argument) ? "\\" : "",
                *argument);
}

bool describe_run(struct results *results, const struct bench *bench, int argc, const char **argv,
                  struct failure *failure) {
    *results =
        (struct results){.machine = bench->machine, .build = this_build(), .seed = bench->seed};
    time_t now = time(NULL);
    strftime(results->date, sizeof results->date, "%Y-%m-%dT%H:%M:%SZ", gmtime(&now));

    char *command = NULL;
    size_t length = 0;
    FILE *stream = open_memstream(&command, &length);
    if (!stream)
        return fail(failure, "out of memory");
    fputs("topkp", stream);
    for (int index = 1; index < argc; index++)
        put_argument(argv[index], stream);
    bool written = fclose(stream) == 0 && command;
    if (written)
        copy_label(results->command, sizeof results->command, command);
    free(command);
    if (length >= sizeof results->command)
        return fail_usage(failure, "the command line is past the limit of %zu bytes",
                          sizeof results->command - 1);
    return written || fail(failure, "out of memory");
}

static bool check_same_origin(const struct results *earlier, const struct results *now,
                              struct failure *failure) {
    const struct {
        const char *origin, *fact, *earlier, *now;
    } facts[] = {
        {"machine", "CPU", earlier->machine.cpu, now->machine.cpu},
        {"machine", "instruction sets", earlier->machine.isas, now->machine.isas},
        {"machine", "host name", earlier->machine.host, now->machine.host},
        {"kind of core", "kind", earlier->machine.core_kind, now->machine.core_kind},
        {"build", "version", earlier->build.version, now->build.version},
        {"build", "compiler", earlier->build.compiler, now->build.compiler},
        {"build", "flags", earlier->build.flags, now->build.flags},
        {"build", "libraries", earlier->build.libraries, now->build.libraries},
        {"build", "checksum", earlier->build.id, now->build.id},
    };
    for (size_t index = 0; index < sizeof facts / sizeof *facts; index++)
        if (strcmp(facts[index].earlier, facts[index].now) != 0)
            return fail(failure, "cannot resume a sweep from another %s (%s: '%s' then, '%s' now)",
                        facts[index].origin, facts[index].fact, facts[index].earlier,
                        facts[index].now);
    if (memcmp(earlier->machine.cache_bytes, now->machine.cache_bytes,
               sizeof now->machine.cache_bytes) != 0)
        return fail(failure, "cannot resume a sweep from another machine (its caches differ)");
    return earlier->seed == now->seed || fail(failure, "cannot resume: that sweep had --seed %llu",
                                              (unsigned long long)earlier->seed);
}

bool sweep_resume(const struct results *earlier, const struct results *now, struct grid *grid,
                  struct failure *failure) {
    if (!check_same_origin(earlier, now, failure))
        return false;
    struct grid merged = {0};
    bool ok = true;
    for (size_t index = 0; ok && index < earlier->count; index++)
        ok = grid_put(&merged, &earlier->items[index], failure);
    for (size_t index = 0; ok && index < grid->count; index++)
        ok = grid_put(&merged, &grid->items[index], failure);
    grid_free(grid);
    *grid = merged;
    schedule_order(grid);
    return ok;
}

static void note_signal(int signal_number) {
    (void)signal_number;
    interrupted = 1;
}

/* The first signal ends the sweep in good order; a second one is not caught. */
static void handle_signals(void (*handler)(int)) {
    static const int signals[] = {SIGINT, SIGTERM, SIGHUP};
    struct sigaction action = {.sa_handler = handler, .sa_flags = SA_RESETHAND | SA_RESTART};
    for (size_t index = 0; index < sizeof signals / sizeof *signals; index++) {
        struct sigaction before;
        sigaction(signals[index], NULL, &before);
        if (before.sa_handler != SIG_IGN) /* as under nohup */
            sigaction(signals[index], &action, NULL);
    }
}

static bool save_if_due(void *data, struct failure *failure) {
    struct saver *saver = data;
    double start = clock_seconds();
    if (start < saver->next_save)
        return true;
    bool saved = results_write(saver->file, saver->results, failure);
    saver->next_save = start + (clock_seconds() - start) / saving_share;
    return saved;
}

/* Keeps the reason that the sweep stopped, and adds how to go on. */
static bool save_unfinished(const struct saver *saver, const char *folder,
                            struct failure *failure) {
    struct failure cause = *failure;
    struct failure unsaved;
    if (!results_write(saver->file, saver->results, &unsaved))
        return fail(failure, "%s", unsaved.message);
    size_t finished = 0;
    for (size_t index = 0; index < saver->results->count; index++)
        finished += saver->results->items[index].outcome != OUTCOME_PENDING;
    return fail(failure,
                "%.1000s; %zu of %zu cells are saved: 'topkp sweep --resume --out %s' goes on",
                cause.message, finished, saver->results->count, folder);
}

static bool measure_and_save(struct bench *bench, struct effort effort, struct grid *grid,
                             struct saver *saver, const char *folder, struct failure *failure) {
    bench->interrupted = &interrupted;
    handle_signals(note_signal);
    bool ok = schedule_run(bench, effort, grid, &(struct checkpoint){save_if_due, saver}, failure);
    saver->results->complete = ok;
    ok = ok ? results_write(saver->file, saver->results, failure)
            : save_unfinished(saver, folder, failure);
    handle_signals(SIG_DFL);
    return ok;
}

bool sweep_run(struct bench *bench, struct effort effort, struct grid *grid,
               struct results *results, const char *folder, struct failure *failure) {
    results->items = grid->items;
    results->count = grid->count;
    char *file = format_text("%s/" RESULTS_FILE, folder);
    if (!file)
        return fail(failure, "out of memory");
    /* While the file is replaced, the disk holds it twice. */
    uint64_t bytes = 2 * grid->count * (CELL_BYTES + effort.repetitions * ENTRY_BYTES);
    struct saver saver = {file, results, 0};
    bool ok = make_folders(folder, failure) && check_writable(file, bytes, failure) &&
              results_write(file, results, failure) &&
              measure_and_save(bench, effort, grid, &saver, folder, failure);
    free(file);
    return ok;
}

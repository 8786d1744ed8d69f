#include "harness/plan/saving.h"

#include "harness/analysis/series.h"
#include "harness/data/workload.h"
#include "harness/measure/contender.h"
#include "harness/measure/progress.h"
#include "harness/measure/timer.h"
#include "harness/measure/worker.h"
#include "harness/model/results_file.h"
#include "harness/util/output.h"
#include "harness/util/text.h"

#include <errno.h>
#include <inttypes.h>

enum { ENTRY_BYTES = 340, CELL_BYTES = 1000 }; /* in the file, with names of the usual length */

/* A kill loses what was measured since the last save. Saving takes at most this share of the run.
 */
static const double saving_share = 0.03;

struct saver {
    const char *file;
    double next_save;
};

const char *make_dated_folder(struct failure *failure) {
    g_autoptr(GDateTime) now = g_date_time_new_now_local();
    const char *stem = keep(g_date_time_format(now, "sweeps/%Y%m%d-%H%M%S"));
    const char *folder = stem;
    if (!make_folders("sweeps", failure))
        return NULL;
    for (int copy = 2; mkdir(folder, 0777) != 0; copy++) {
        if (errno != EEXIST) {
            fail(failure, "cannot make the folder %s: %s", folder, strerror(errno));
            return NULL;
        }
        folder = format_text("%s-%d", stem, copy);
    }
    return folder;
}

bool open_folder(const char *folder, bool may_replace, const char *remedy,
                 struct failure *failure) {
    if (!*folder)
        return fail_usage(failure, "--out needs the name of a folder");
    return make_folders(folder, failure) && claim_folder(folder, failure) &&
           (may_replace || !g_file_test(results_file_in(folder), G_FILE_TEST_EXISTS) ||
            fail(failure, "%s holds a sweep already; choose another --out, or add %s", folder,
                 remedy));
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
    for (size_t i = 0; i < G_N_ELEMENTS(facts); i++)
        if (!same_text(facts[i].earlier, facts[i].now))
            return fail(failure, "cannot resume a sweep from another %s (%s: '%s' then, '%s' now)",
                        facts[i].origin, facts[i].fact, facts[i].earlier, facts[i].now);
    if (memcmp(earlier->machine.cache_bytes, now->machine.cache_bytes,
               sizeof now->machine.cache_bytes) != 0)
        return fail(failure, "cannot resume a sweep from another machine (its caches differ)");
    return earlier->seed == now->seed ||
           fail(failure, "cannot resume: that sweep had --seed %" PRIu64, earlier->seed);
}

static bool check_unchanged(const struct description *then, const struct description *now,
                            struct failure *failure) {
    return !now ||
           (same_text(then->checksum, now->checksum) && same_text(then->flags, now->flags) &&
            same_text(then->compiler, now->compiler)) ||
           fail(failure, "cannot resume: %s has changed since that sweep measured it", then->name);
}

bool resume_results(struct bench *bench, struct results *earlier, struct failure *failure) {
    if (!check_same_origin(earlier, bench->results, failure))
        return false;
    FOR_EACH (then, earlier->distributions) {
        const struct dist *now = find_dist(then->name);
        if (!check_unchanged(then, now ? &now->description : NULL, failure))
            return false;
    }
    FOR_EACH (then, earlier->contenders) {
        const struct contender *now = find_contender(then->name);
        if (!check_unchanged(then, now ? &now->description : NULL, failure))
            return false;
    }
    earlier->date = bench->results->date;
    earlier->machine = bench->results->machine;
    bench->results = earlier;
    return true;
}

static bool save_if_due(struct bench *bench, struct failure *failure) {
    struct saver *saver = bench->data;
    double start = clock_seconds();
    if (start < saver->next_save)
        return true;
    bool saved = results_write(saver->file, bench->results, failure);
    saver->next_save = start + (clock_seconds() - start) / saving_share;
    return saved;
}

bool search_and_save(struct bench *bench, struct cells cells, const struct search *search,
                     const char *folder, struct failure *failure) {
    struct results *results = bench->results;
    struct saver *saver = NEW(struct saver, 1);
    saver->file = results_file_in(folder);
    FOR_EACH (cell, cells)
        enter_cell(results, cell);
    size_t count = results->measurements.count;
    if (count > MAX_CELLS)
        return fail_usage(failure, "the results would have more than %d cells", MAX_CELLS);
    if (!check_series_fit(results, failure))
        return false;
    /* While the file is replaced, the disk holds it twice. */
    uint64_t bytes = 2 * count * (CELL_BYTES + search->effort.repetitions * ENTRY_BYTES);
    results->complete = false;
    if (!check_writable(saver->file, bytes, failure) ||
        !results_write(saver->file, results, failure))
        return false;

    bench->checkpoint = save_if_due;
    bench->data = saver;
    catch_interrupts();
    struct failure cause = {0};
    results->complete = run_search(bench, cells, search, ALL_PROGRESS, &cause);
    if (!results_write(saver->file, results, failure))
        return false;
    size_t finished = 0;
    FOR_EACH (measurement, results->measurements)
        finished += !is_pending(*measurement);
    return results->complete ||
           fail(failure, "%s; %zu of %zu cells are saved%s", cause.message, finished,
                results->measurements.count,
                *results->question.first
                    ? format_text(" in %s", folder)
                    : format_text(": to go on, run topkp sweep --resume --out %s",
                                  shell_word(folder)));
}

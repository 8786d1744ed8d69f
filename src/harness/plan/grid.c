#include "harness/plan/grid.h"

#include "harness/data/workload.h"
#include "harness/measure/contender.h"
#include "harness/model/parse.h"
#include "harness/util/text.h"

/* Combinations that are left out still take time to go through. */
enum { MAX_COMBINATIONS = 10 * MAX_CELLS };

/* A call may hold this many logits: 256 MB of float32. */
enum { MAX_CALL_LOGITS = 1 << 26 };

static bool selects(const char *word, const char *name, const char *group) {
    const char *plain = keep(g_ascii_strdown(word, -1));
    return same_text(word, name) || same_text(plain, name) || same_text(plain, group) ||
           same_text(plain, "all");
}

static bool add_isas(struct values *values, const char *word, struct failure *failure) {
    bool found = false;
    for (size_t index = 0; tkp_isa_name(index); index++) {
        if (selects(word, tkp_isa_name(index), tkp_isa_name(index + 1) ? "all" : "auto")) {
            add_value(values, (struct value){.name = tkp_isa_name(index)});
            found = true;
        }
    }
    return found || fail_usage(failure,
                               "no instruction set '%s' on this machine; 'topkp list' shows those "
                               "that it has",
                               printable(word));
}

static bool add_dists(struct values *values, const char *word, struct failure *failure) {
    bool found = false;
    struct dists dists = known_dists();
    FOR_EACH (dist, dists) {
        if (selects(word, (*dist)->description.name, (*dist)->description.group)) {
            add_value(values, (struct value){.name = (*dist)->description.name});
            found = true;
        }
    }
    return found ||
           fail_usage(failure, "--dist: unknown distribution '%s'; 'topkp list' shows them",
                      printable(word));
}

/* A value is a contender's title, which may carry settings. */
static bool add_contenders(struct values *values, const char *word, struct failure *failure) {
    size_t length = strcspn(word, ":");
    char *name = format_text("%.*s", (int)length, word);
    struct names titles = {0};
    struct contenders contenders = known_contenders();
    g_strdelimit(name, "-", '_');
    FOR_EACH (each, contenders) {
        const struct contender *contender = *each;
        const char *group = contender->kind == CONTENDER_PEER ? "peers" : "kernels";
        if (contender->kind != CONTENDER_LIMIT && !contender->lacks &&
            selects(name, contender->description.name, group))
            APPEND(titles, format_text("%s%s", contender->description.name, word + length));
    }
    if (titles.count == 0)
        return require_contender(printable(name), failure) &&
               fail_usage(failure, "'%s' is a limit, not a kernel", name);
    FOR_EACH (title, titles) {
        struct cell cell = usual_cell(JOB_TOP_K);
        struct values isas = {0};
        if (!parse_contender(*title, &cell, NULL, failure) ||
            (*cell.own_isa && !add_isas(&isas, cell.own_isa, failure)))
            return false;
        if (isas.count > 0 && !same_text(cell.own_isa, isas.items[0].name))
            return fail_usage(failure, "'%s': name one instruction set", printable(word));
        add_value(values, (struct value){.name = *title});
    }
    return true;
}

bool add_to_grid(struct grid *grid, const struct axis *axis, const char *text,
                 struct failure *failure) {
    struct values *values = &grid->along[axis - axes];
    if (axis->type != TYPE_NAME)
        return parse_values(axis, text, values, failure);
    struct names words = split_list(text);
    FOR_EACH (word, words)
        if (!(axis == &axes[AXIS_contender] ? add_contenders
              : axis == &axes[AXIS_isa]     ? add_isas
                                            : add_dists)(values, *word, failure))
            return false;
    return true;
}

unsigned requested_jobs(const struct grid *grid) {
    unsigned jobs = 0;
    FOR_EACH (job, grid->along[AXIS_job])
        jobs |= 1U << (unsigned)job->number;
    if (jobs)
        return jobs;
    FOR_EACH_AXIS (axis)
        jobs |= grid->along[axis - axes].count ? axis->implies : 0;
    return jobs;
}

static bool too_many(struct failure *failure) {
    return fail_usage(failure, "the grid has more than %d cells; give fewer values", MAX_CELLS);
}

/* Threads need rows to share, and every count of them the same batch. */
static int64_t batch_to_share(struct values threads) {
    int64_t most = threads.count ? (int64_t)LAST(threads).number : 1;
    return most == 1 ? 1 : MAX(64, 2 * most);
}

/* The cell's values on an axis; none if the grid leaves it open, or the cell has no say in it. */
static struct values values_for(const struct grid *grid, const struct axis *axis,
                                const struct cell *cell, axis_set settled) {
    return (settled & axis_bit(axis)) || !axis_applies(axis, cell) ? (struct values){0}
                                                                   : grid->along[axis - axes];
}

/* Adds every combination of the axes that are not yet settled in `start`. */
static bool add_combinations(struct cells *cells, const struct grid *grid, struct cell start,
                             axis_set settled, struct failure *failure) {
    double combinations = 1;
    FOR_EACH_AXIS (axis)
        combinations *= (double)MAX(values_for(grid, axis, &start, settled).count, 1);
    if ((double)cells->count + combinations > MAX_COMBINATIONS)
        return too_many(failure);
    for (size_t number = 0; number < (size_t)combinations; number++) {
        struct cell cell = start;
        size_t rest = number; /* a digit for each axis */
        for (const struct axis *axis = axes + AXIS_COUNT; axis-- > axes;) {
            struct values values = values_for(grid, axis, &start, settled);
            if (values.count > 0) {
                cell_set(&cell, axis, values.items[rest % values.count]);
                rest /= values.count;
            }
        }
        if (cell.k <= cell.vocab && has_rows(&cell))
            APPEND(*cells, cell);
    }
    return true;
}

static bool add_job(struct cells *cells, const struct grid *grid, enum job job,
                    struct failure *failure) {
    FOR_EACH (contender, grid->along[AXIS_contender]) {
        FOR_EACH (name, grid->along[AXIS_dist]) {
            const struct dist *dist = find_dist(name->name);
            struct cell cell = usual_cell(job);
            axis_set settled = 0;
            cell.dist = name->name;
            cell.dtype = dist->dtype;
            cell.vocab = dist->vocab ? dist->vocab : cell.vocab;
            cell.batch = batch_to_share(grid->along[AXIS_threads]);
            if (!parse_contender(contender->name, &cell, &settled, failure))
                return false;
            settled |= AXIS_BIT(job) | AXIS_BIT(dist) | (dist->vocab ? AXIS_BIT(vocab) : 0);
            if (!add_combinations(cells, grid, cell, settled, failure))
                return false;
        }
    }
    return true;
}

bool add_cells(struct cells *cells, const struct grid_text *planned, const struct grid *given,
               struct failure *failure) {
    struct grid grid = {0};
    FOR_EACH_AXIS (axis) {
        struct values *values = &grid.along[axis - axes];
        if (axis != &axes[AXIS_job] && given->along[axis - axes].count > 0)
            *values = given->along[axis - axes];
        else if (!planned->along[axis - axes] && axis->type == TYPE_NAME)
            add_value(values, usual_value(axis));
        else if (planned->along[axis - axes] &&
                 !add_to_grid(&grid, axis, planned->along[axis - axes], failure))
            return false;
    }
    unsigned requested = requested_jobs(given);
    FOR_EACH (job, grid.along[AXIS_job])
        if ((!requested || job_is_in((enum job)job->number, requested)) &&
            !add_job(cells, &grid, (enum job)job->number, failure))
            return false;
    return true;
}

struct cells supported_cells(struct cells cells) {
    struct cells supported = {0};
    FOR_EACH (cell, cells)
        if (cell_is_supported(cell))
            APPEND(supported, *cell);
    return supported;
}

static bool takes_effect(const struct axis *axis, struct values given, struct cells cells) {
    FOR_EACH (cell, cells)
        FOR_EACH (value, given)
            if (cell->job != JOB_LIMIT && axis_applies(axis, cell) &&
                order_values(cell_get(cell, axis), *value) == 0)
                return true;
    return given.count == 0 || axis == &axes[AXIS_contender];
}

static const char *users_of(const struct axis *axis) {
    struct names names = {0};
    for (enum job job = 0; axis->jobs && job < JOB_LIMIT; job++)
        APPEND(names, job_is_in(job, axis->jobs) ? job_names[job] : NULL);
    for (size_t i = 0; axis->contenders && axis->contenders[i]; i++)
        APPEND(names, axis->contenders[i]);
    if (axis == &axes[AXIS_vocab])
        return "generated rows, as real ones keep their own";
    return names.count ? join_text(", ", names) : "other cells than these";
}

bool check_plan(struct cells cells, const struct grid *given, struct failure *failure) {
    if (cells.count > MAX_CELLS)
        return too_many(failure);
    if (cells.count == 0)
        return fail_usage(failure,
                          "nothing to measure: each k is past the vocabulary, %sor no chosen "
                          "kernel has code for these cells ('topkp list' shows what each has)",
                          given->along[AXIS_entropy].count ? "no row has that entropy, " : "");
    FOR_EACH (cell, cells)
        if (cell->batch * cell->vocab > MAX_CALL_LOGITS)
            return fail_usage(failure,
                              "a batch of %s rows of %s logits is past the limit of %s logits",
                              number_text((double)cell->batch), number_text((double)cell->vocab),
                              number_text(MAX_CALL_LOGITS));
    FOR_EACH_AXIS (axis)
        if (!takes_effect(axis, given->along[axis - axes], cells))
            return fail_usage(failure, "--%s would have no effect here: it is for %s", axis->option,
                              users_of(axis));
    return true;
}

void add_limit_cells(struct cells *cells) {
    struct cells tasks = *cells;
    struct results *seen = results_new();
    FOR_EACH (cell, tasks) {
        const char *const names[] = {"read", job_limit(cell->job)};
        for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
            struct cell limit = limit_cell(cell, names[i]);
            if (!results_find(seen, &limit))
                APPEND(*cells, results_add(seen, &limit)->cell);
        }
    }
}

#include "core/name_lists.h"
#include "harness/analysis/pairs.h"
#include "harness/analysis/scale.h"
#include "harness/measure/contender.h"
#include "harness/plan/plans.h"
#include "harness/util/text.h"

#include <math.h>

/* The simplest job that has every axis given. With only --p, that is top-p. */
static enum job implied_job(const struct grid *given) {
    static const enum job jobs[] = {JOB_TOP_K, JOB_TOP_P, JOB_CHAIN, JOB_REQUEST};
    unsigned fitting = given->along[AXIS_p].count ? ~0U : ~JOB(TOP_P);
    FOR_EACH_AXIS (axis)
        fitting &= given->along[axis - axes].count && axis->jobs ? axis->jobs : ~0U;
    size_t i = 0;
    while (i + 1 < G_N_ELEMENTS(jobs) && !job_is_in(jobs[i], fitting))
        i++;
    return jobs[i];
}

/* The axis that all the grid's jobs are searched along; NULL on failure. */
static const struct axis *common_axis(const struct grid *grid, struct failure *failure) {
    const struct axis *common = NULL;
    FOR_EACH (job, grid->along[AXIS_job]) {
        const struct axis *axis = axis_to_search((enum job)job->number, failure);
        if (!axis || (common && axis != common &&
                      !fail_usage(failure, "--job: top_p is searched along p, and the others "
                                           "along k; ask for them separately")))
            return NULL;
        common = axis;
    }
    return common;
}

static bool read_contender(const char **title, struct failure *failure) {
    struct grid grid = {0};
    if (!add_to_grid(&grid, &axes[AXIS_contender], *title, failure))
        return false;
    if (grid.along[AXIS_contender].count != 1)
        return fail_usage(failure, "'%s' is not one contender", printable(*title));
    *title = grid.along[AXIS_contender].items[0].name;
    return true;
}

static bool check_against(const struct axis *axis, double against, struct failure *failure) {
    return against < 0 ||
           (is_along_k(axis) ? against >= 1 && against == floor(against) : against <= 1) ||
           fail_usage(failure, "--against: %g is not a %s", against,
                      is_along_k(axis) ? "k; for a p, add --job top-p" : "p from 0 to 1");
}

static bool add_search_line(struct cells *cells, struct cell cell, const struct axis *axis,
                            struct values typed, double against, struct failure *failure) {
    struct values values = starting_values(axis, cell.vocab, typed, 1);
    if (values.count == 0)
        return fail_usage(failure,
                          "there is nothing to measure: k must be below the vocabulary (%s), and p "
                          "below 1",
                          number_text((double)cell.vocab));
    if (against >= 0 && against < (is_along_k(axis) ? (double)cell.vocab : 1))
        APPEND(values, (struct value){.number = against});
    add_along(cells, cell, axis, values);
    return cell_is_supported(&LAST(*cells)) ||
           fail_usage(failure, "%s has no code for %s on %s with %s%s%s", cell.contender,
                      job_title(cell.job), tkp_dtype_names[cell.dtype], cell_isa(&cell),
                      cell.batch > 1 ? " in a batch" : "",
                      cell.dtype == TKP_FLOAT32 ? "" : "; try --dtype float32");
}

static struct series_list contests(const struct results *results, const void *data) {
    (void)data;
    return pairs_in_question(results);
}

bool plan_crossover(struct plan *plan, const struct grid *given, struct question *question,
                    size_t processes, struct failure *failure) {
    struct grid grid = *given;
    if (grid.along[AXIS_job].count == 0)
        APPEND(grid.along[AXIS_job], (struct value){.number = implied_job(given)});
    const struct axis *axis = common_axis(&grid, failure);
    if (!axis || !read_contender(&question->first, failure) ||
        !read_contender(&question->second, failure) ||
        !check_against(axis, question->against, failure))
        return false;
    /* A contender against itself shows the noise, for which each side needs cells of its own. */
    if (same_text(question->first, question->second)) {
        struct values isas = given->along[AXIS_isa];
        if (isas.count > 1 || strchr(question->second, ':'))
            return fail_usage(
                failure, "to set %s against itself, give its settings as options, and one --isa",
                question->first);
        question->second =
            format_text("%s:%s", question->second,
                        (isas.count ? isas.items[0] : usual_value(&axes[AXIS_isa])).name);
    }

    /* One cell for each line, at a value that every vocabulary has. */
    struct grid_text planned = {
        {[AXIS_job] = "all",
         [AXIS_contender] = format_text("%s,%s", question->first, question->second),
         [AXIS_vocab] = "32000,128256"}};
    planned.along[axis - axes] = is_along_k(axis) ? "1" : "0.5";
    grid.along[axis - axes] = (struct values){0};
    struct cells lines = {0};
    if (!add_cells(&lines, &planned, &grid, failure))
        return false;
    /* Top-k costs much the same on every row, so a slow point may do with a few; top-p does not. */
    *plan = (struct plan){.search = {.effort = {processes, 0.003, !is_along_k(axis), true},
                                     .contests = contests,
                                     .new_values = 5,
                                     .patience = 0.5}};
    FOR_EACH (line, lines)
        if (!add_search_line(&plan->cells, *line, axis, given->along[axis - axes],
                             question->against, failure))
            return false;
    return check_plan(plan->cells, given, failure);
}

/* topkp check: every kernel against the reference, on this machine. */
#include "harness/cli/command.h"
#include "harness/support/table.h"
#include "reference/check/cases.h"

#include <stdlib.h>
#include <string.h>

struct request {
    char *kernel, *isa, *only_case;
    long long seed;
    int rounds;
};

static const struct {
    enum case_kind kind;
    size_t per_round;
    const char *label;
} stages[] = {
    {CASE_SHORT, 600, "rows of every length up to 600"},
    {CASE_MEDIUM, 100, "rows of up to 20,000 logits"},
    {CASE_REAL, 24, "rows of real vocabulary sizes"},
};

/* The library words the refusal of a name. */
static bool check_names(const struct request *request, struct failure *failure) {
    tkp_options options = TKP_OPTIONS_INIT;
    options.kernel = request->kernel;
    options.isa = request->isa;
    tkp_context *context = NULL;
    tkp_error error;
    tkp_status status = tkp_context_create(&options, &context, &error);
    tkp_context_destroy(context);
    return status == TKP_OK ||
           (status == TKP_ERROR_ARGUMENT ? fail_usage : fail)(failure, "%s", error.message);
}

static bool run_stages(struct checker *checker, const struct request *request) {
    for (size_t stage = 0; stage < LENGTH_OF(stages); stage++) {
        size_t count = stages[stage].per_round * (size_t)request->rounds;
        fprintf(stderr, "checking %zu %s\n", count, stages[stage].label);
        for (size_t index = 0; index < count; index++)
            if (!run_case(checker, nth_case(stages[stage].kind, (uint64_t)request->seed, index)))
                return false;
    }
    return true;
}

static json_t *outcome_as_json(const struct checker *checker) {
    json_t *kernels = json_array();
    int failed = 0;
    for (size_t index = 0; index < checker->entrant_count; index++) {
        const struct entrant *entrant = &checker->entrants[index];
        failed |= json_array_append_new(
            kernels,
            json_pack("{ss ss sI sI ss?}", "kernel", entrant->kernel, "isa", entrant->isa,
                      "answers", (json_int_t)entrant->answers, "wrong", (json_int_t)entrant->faults,
                      "first_fault", entrant->faults ? entrant->first_fault : NULL));
    }
    json_t *outcome = failed ? NULL
                             : json_pack("{sb sI sO}", "ok", !checker_culprit(checker), "rows",
                                         (json_int_t)checker->rows, "kernels", kernels);
    json_decref(kernels);
    return outcome;
}

static bool print_outcome(const struct checker *checker, struct failure *failure) {
    static const char *const headings[] = {"kernel", "isa", "answers", "wrong"};
    struct table table = {.alignment = "llrr"};
    for (size_t column = 0; column < LENGTH_OF(headings); column++)
        table_cell(&table, "%s", headings[column]);
    for (size_t index = 0; index < checker->entrant_count; index++) {
        const struct entrant *entrant = &checker->entrants[index];
        table_cell(&table, "%s", entrant->kernel);
        table_cell(&table, "%s", entrant->isa);
        table_cell(&table, "%zu", entrant->answers);
        table_cell(&table, "%zu", entrant->faults);
    }
    if (!table_print(&table, stdout, failure))
        return false;
    for (size_t index = 0; index < checker->entrant_count; index++) {
        const struct entrant *entrant = &checker->entrants[index];
        if (entrant->faults)
            printf("\n%s on %s, %s\n", entrant->kernel, entrant->isa, entrant->first_fault);
    }
    if (!checker_culprit(checker))
        puts("\nEvery answer is within the tolerances, and all kernels agree.");
    return true;
}

static const char *unless_auto(const char *name) {
    return name && strcmp(name, "auto") == 0 ? NULL : name;
}

static bool check(const struct request *request, bool as_json, struct failure *failure) {
    struct case_name only_case;
    if (request->only_case && !parse_case_name(request->only_case, &only_case))
        return fail_usage(failure, "--case takes VOCAB:SEED as a failed check prints it, not '%s'",
                          request->only_case);
    if (request->rounds < 1)
        return fail_usage(failure, "--rounds must be at least 1");
    if (!check_names(request, failure))
        return false;

    struct checker checker;
    bool ok = checker_open(&checker, request->kernel, unless_auto(request->isa));
    checker.ask_everyone = request->kernel || request->only_case;
    checker_report_crashes();
    ok = ok && (request->only_case ? run_case(&checker, only_case) : run_stages(&checker, request));
    if (ok)
        ok = as_json ? print_json(outcome_as_json(&checker), failure)
                     : print_outcome(&checker, failure);
    else
        fail(failure, "out of memory");
    if (ok && checker_culprit(&checker))
        ok = fail(failure, "wrong answers; replay one with --case VOCAB:SEED");
    checker_close(&checker);
    return ok;
}

static bool run(struct invocation *invocation, struct failure *failure) {
    struct request request = {.seed = 1, .rounds = 1};
    const struct poptOption options[] = {
        {"kernel", 0, POPT_ARG_STRING, &request.kernel, 0, "only this kernel, beside auto", "NAME"},
        {"isa", 0, POPT_ARG_STRING, &request.isa, 0, "only this instruction set", "NAME"},
        {"rounds", 0, POPT_ARG_INT, &request.rounds, 0, "check this many times as many rows", "N"},
        {"seed", 0, POPT_ARG_LONGLONG, &request.seed, 0, "check other rows (default 1)", "N"},
        {"case", 0, POPT_ARG_STRING, &request.only_case, 0, "replay one case", "VOCAB:SEED"},
        POPT_TABLEEND};
    bool ok =
        parse_options(invocation, options, failure) && check(&request, invocation->json, failure);
    free(request.kernel);
    free(request.isa);
    free(request.only_case);
    return ok;
}

const struct command check_command = {
    .name = "check",
    .operands = "",
    .summary = "Check every kernel against a float64 reference on this machine",
    .example = "topkp check --kernel radix --rounds 2",
    .run = run,
};

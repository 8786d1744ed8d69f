/* topkp check: every kernel against the reference, on this machine. */
#include "harness/commands/command.h"
#include "harness/render/document.h"
#include "reference/check/cases.h"

#include <limits.h>

enum { NOT_GIVEN = INT_MIN };

struct check_options {
    const char *kernel, *isa, *only_case;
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
static bool check_names(const struct check_options *given, struct failure *failure) {
    tkp_options options = TKP_OPTIONS_INIT;
    options.kernel = given->kernel;
    options.isa = given->isa;
    tkp_context *context = NULL;
    tkp_error error;
    tkp_status status = tkp_context_create(&options, &context, &error);
    tkp_context_destroy(context);
    return status == TKP_OK || fail_with_error(failure, &error);
}

static void run_stages(struct checker *checker, uint64_t seed, size_t rounds) {
    for (size_t stage = 0; stage < G_N_ELEMENTS(stages); stage++) {
        size_t count = stages[stage].per_round * rounds;
        fprintf(stderr, "checking %zu %s\n", count, stages[stage].label);
        for (size_t index = 0; index < count; index++)
            if (!run_case(checker, nth_case(stages[stage].kind, seed, index)))
                out_of_memory();
    }
}

static json_t *outcome_as_json(const struct checker *checker) {
    json_t *kernels = json_array();
    for (size_t index = 0; index < checker->entrant_count; index++) {
        const struct entrant *entrant = &checker->entrants[index];
        json_array_append_new(kernels,
                              json_pack("{ss ss sI sI ss?}", "kernel", entrant->kernel, "isa",
                                        entrant->isa, "answers", (json_int_t)entrant->answers,
                                        "wrong", (json_int_t)entrant->faults, "first_fault",
                                        entrant->faults ? entrant->first_fault : NULL));
    }
    return json_pack("{sb sI so}", "ok", !checker_culprit(checker), "rows",
                     (json_int_t)checker->rows, "kernels", kernels);
}

static void print_outcome(const struct checker *checker) {
    struct document document = {0};
    add_table(&document, "*kernel|*isa|>answers|>wrong");
    for (size_t index = 0; index < checker->entrant_count; index++) {
        const struct entrant *entrant = &checker->entrants[index];
        add_entry(&document, "%s", entrant->kernel);
        add_entry(&document, "%s", entrant->isa);
        add_entry(&document, "%zu", entrant->answers);
        add_entry(&document, "%zu", entrant->faults);
    }
    if (!checker_culprit(checker))
        add_text(&document, "Every answer is within the tolerances, and all kernels agree.");
    print_document(&document, stdout);
    /* A fault comes with its own lines, which a document would run together. */
    for (size_t index = 0; index < checker->entrant_count; index++) {
        const struct entrant *entrant = &checker->entrants[index];
        if (entrant->faults)
            printf("\n%s on %s, %s\n", entrant->kernel, entrant->isa, entrant->first_fault);
    }
}

static const char *unless_auto(const char *name) {
    return name && same_text(name, "auto") ? NULL : name;
}

static bool check(const struct check_options *given, bool as_json, struct failure *failure) {
    struct case_name only_case = {0};
    if (given->only_case && !parse_case_name(given->only_case, &only_case))
        return fail_usage(failure, "--case takes VOCAB:SEED as a failed check prints it, not '%s'",
                          given->only_case);
    if (given->only_case && (given->seed != NOT_GIVEN || given->rounds != NOT_GIVEN))
        return fail_usage(failure, "--case replays one case, so it takes no --seed or --rounds");
    if (given->rounds != NOT_GIVEN && given->rounds < 1)
        return fail_usage(failure, "--rounds must be at least 1");
    if (!check_names(given, failure))
        return false;

    struct checker checker;
    if (!checker_open(&checker, given->kernel, unless_auto(given->isa)))
        out_of_memory();
    checker.ask_everyone = given->kernel || given->only_case;
    checker_report_crashes();
    if (!given->only_case)
        run_stages(&checker, given->seed == NOT_GIVEN ? 1 : (uint64_t)given->seed,
                   given->rounds == NOT_GIVEN ? 1 : (size_t)given->rounds);
    else if (!run_case(&checker, only_case))
        out_of_memory();
    if (as_json)
        print_json(outcome_as_json(&checker));
    else
        print_outcome(&checker);
    bool ok = !checker_culprit(&checker) ||
              fail(failure, "wrong answers; replay one with --case VOCAB:SEED");
    checker_close(&checker);
    return ok;
}

static bool run(struct invocation *invocation, struct failure *failure) {
    struct check_options given = {.seed = NOT_GIVEN, .rounds = NOT_GIVEN};
    const struct poptOption options[] = {
        {"kernel", 0, POPT_ARG_STRING, &given.kernel, 0, "only this kernel, beside auto", "NAME"},
        {"isa", 0, POPT_ARG_STRING, &given.isa, 0, "only this instruction set", "NAME"},
        {"rounds", 0, POPT_ARG_INT, &given.rounds, 0, "check this many times as many rows", "N"},
        {"seed", 0, POPT_ARG_LONGLONG, &given.seed, 0, "check other rows (default 1)", "N"},
        {"case", 0, POPT_ARG_STRING, &given.only_case, 0, "replay one case", "VOCAB:SEED"},
        POPT_TABLEEND};
    return parse_options(invocation, options, failure) && check(&given, invocation->json, failure);
}

const struct command check_command = {
    .name = "check",
    .operands = "",
    .summary = "Check every kernel against a float64 reference on this machine",
    .example = "topkp check --kernel radix --rounds 2",
    .run = run,
};

#include "reference/check/checker.h"

#include "core/name_lists.h"

#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { LONG_ROW = 2048, SCALAR_RARITY = 5, BASELINE_RARITY = 24 };

/* What the library is doing, in pieces, for the signal handler. Empty between calls. */
static const char *volatile under_way[5];

static void name_the_crash(int signal_number) {
    const char *const pieces[] = {under_way[1], " on ", under_way[2], " crashed in ",
                                  under_way[0], "\n  ", under_way[3], "\n  ",
                                  under_way[4], "\n"};
    for (size_t index = 0; under_way[0] && index < LENGTH_OF(pieces); index++)
        if (write(STDERR_FILENO, pieces[index], strlen(pieces[index])) < 0)
            break;
    raise(signal_number);
}

void checker_report_crashes(void) {
    static const int signals[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT};
    struct sigaction action = {.sa_handler = name_the_crash, .sa_flags = SA_RESETHAND};
    for (size_t index = 0; index < LENGTH_OF(signals); index++)
        sigaction(signals[index], &action, NULL);
}

static void begin_call(const struct checker *checker, const char *what, const char *kernel,
                       const char *isa) {
    under_way[0] = what;
    under_way[1] = kernel;
    under_way[2] = isa;
    under_way[3] = checker->row_text;
    under_way[4] = checker->question_text;
}

static void end_call(void) { under_way[0] = NULL; }

/* ---- Entrants -------------------------------------------------------------------------- */

static unsigned rarity_of(const char *kernel, const char *isa, tkp_slot slot) {
    bool is_auto = strcmp(kernel, "auto") == 0;
    if (strcmp(isa, "scalar") != 0)
        return is_auto || tkp_kernel_fills(kernel, isa, slot) ? 1 : BASELINE_RARITY;
    return is_auto ? SCALAR_RARITY : 2 * SCALAR_RARITY;
}

bool kernel_has_code(const char *kernel, const char *isa) {
    return tkp_kernel_fills(kernel, isa, TKP_SLOT_TOP_K) ||
           tkp_kernel_fills(kernel, isa, TKP_SLOT_TOP_P);
}

static void enter(struct checker *checker, const char *kernel, const char *isa) {
    if (strcmp(kernel, "auto") == 0 || kernel_has_code(kernel, isa) ||
        kernel_has_code(kernel, "scalar"))
        checker->entrants[checker->entrant_count++] = (struct entrant){
            .kernel = kernel,
            .isa = isa,
            .rarity = {rarity_of(kernel, isa, TKP_SLOT_TOP_K),
                       rarity_of(kernel, isa, TKP_SLOT_TOP_P)},
        };
}

static size_t count_names(const char *(*name)(size_t)) {
    size_t count = 0;
    while (name(count))
        count++;
    return count;
}

static bool is_chosen(const char *name, const char *only) {
    return !only || strcmp(name, only) == 0;
}

bool checker_open(struct checker *checker, const char *kernel, const char *isa) {
    size_t kernels = count_names(tkp_kernel_name);
    size_t isas = count_names(tkp_isa_name);
    *checker =
        (struct checker){.entrants = calloc((kernels + 1) * (isas + 1), sizeof(struct entrant))};
    if (!checker->entrants)
        return false;
    for (size_t index = 0; index <= kernels; index++) {
        const char *name = index < kernels ? tkp_kernel_name(index) : "auto";
        for (size_t tier = 0; tier < isas; tier++)
            if ((index == kernels || is_chosen(name, kernel)) && is_chosen(tkp_isa_name(tier), isa))
                enter(checker, name, tkp_isa_name(tier));
    }
    return true;
}

void checker_close(struct checker *checker) {
    free(checker->entrants);
    ref_row_free(&checker->row);
    edit_arrays_free(&checker->edit_arrays);
    guard_free(&checker->input);
    guard_free(&checker->workspace);
    for (size_t index = 0; index < LENGTH_OF(checker->answers); index++) {
        guard_free(&checker->answers[index].exact);
        guard_free(&checker->answers[index].rough);
    }
}

const struct entrant *checker_culprit(const struct checker *checker) {
    for (size_t index = 0; index < checker->entrant_count; index++)
        if (checker->entrants[index].faults)
            return &checker->entrants[index];
    return NULL;
}

/* ---- One answer ------------------------------------------------------------------------ */

/* Half of the time right against a page; otherwise at any multiple of `alignment` from it. */
static bool place(struct rng *rng, struct guarded *buffer, size_t size, size_t alignment) {
    size_t gap = rng_percent(rng, 50) ? 0 : alignment * rng_below(rng, 64);
    return guard_place(buffer, size, rng_percent(rng, 60), gap);
}

static bool place_output(struct rng *rng, struct guarded *buffer, size_t size) {
    if (!place(rng, buffer, size, size % 4 ? 2 : 4))
        return false;
    memset(buffer->data, GUARD_FILL, size);
    return true;
}

/* NULL if the library refuses, which then shows as a wrong status. */
static tkp_context *open_context(struct checker *checker, const char *kernel, const char *isa) {
    tkp_context *context = NULL;
    checker->options.kernel = kernel;
    checker->options.isa = isa;
    tkp_context_init(&checker->options, checker->workspace.data, checker->workspace.size, &context,
                     NULL);
    return context;
}

static bool get_answer(struct checker *checker, struct rng *rng, const struct entrant *entrant,
                       const struct operation *operation, const struct question *question,
                       struct answer *answer) {
    struct answer_sizes sizes = operation->sizes(question);
    if (!place_output(rng, &answer->exact, sizes.exact) ||
        !place_output(rng, &answer->rough, sizes.rough))
        return false;
    answer->facts.token = answer->facts.count = answer->facts.kept = -2;
    begin_call(checker, operation->name, entrant->kernel, entrant->isa);
    answer->facts.status =
        operation->run(open_context(checker, entrant->kernel, entrant->isa), question, answer);
    end_call();
    return true;
}

static bool same_bytes(const struct guarded *one, const struct guarded *other) {
    return memcmp(one->data, other->data, one->size) == 0;
}

/* `accepted` is an earlier answer that was right, or NULL. */
static bool judge(const struct checker *checker, const struct operation *operation,
                  const struct question *question, const struct answer *answer,
                  const struct answer *accepted, struct ref_fault *fault) {
    if (!guard_is_intact(&answer->exact) || !guard_is_intact(&answer->rough) ||
        !guard_is_intact(&checker->workspace))
        return ref_reject(fault, "wrote outside its output or workspace");
    if (answer->facts.status != operation->status(question))
        return ref_reject(fault, "status '%s', not '%s'", tkp_status_string(answer->facts.status),
                          tkp_status_string(operation->status(question)));
    if (!accepted)
        return operation->judge(question, answer, fault);
    bool agrees = memcmp(&answer->facts, &accepted->facts, sizeof answer->facts) == 0 &&
                  same_bytes(&answer->exact, &accepted->exact);
    if (agrees && same_bytes(&answer->rough, &accepted->rough))
        return true;
    return operation->judge(question, answer, fault) &&
           (agrees || ref_reject(fault,
                                 "within tolerance, but not the answer of the kernels before it: "
                                 "token %d and %d kept against %d and %d",
                                 answer->facts.token, answer->facts.kept, accepted->facts.token,
                                 accepted->facts.kept));
}

static void record_fault(const struct checker *checker, struct entrant *entrant,
                         const char *operation, const struct ref_fault *fault) {
    if (entrant->faults++ == 0)
        snprintf(entrant->first_fault, sizeof entrant->first_fault, "%s: %s\n  %s\n  %s", operation,
                 fault->message, checker->row_text, checker->question_text);
}

/* ---- One question ---------------------------------------------------------------------- */

/* FNV-1a. */
static void add_to_digest(struct checker *checker, const void *bytes, size_t size) {
    for (size_t index = 0; checker->keeps_digest && index < size; index++)
        *checker->digest_in_use =
            (*checker->digest_in_use ^ ((const uint8_t *)bytes)[index]) * 0x100000001B3U;
}

static bool is_due(const struct checker *checker, struct rng *rng, const struct entrant *entrant,
                   const struct operation *operation, const struct question *question) {
    if (operation->use == USES_NO_KERNEL)
        return checker->primitives_due && strcmp(entrant->kernel, "auto") == 0;
    int64_t top_k = question->settings.params.top_k;
    bool is_top_k =
        operation->use == USES_TOP_K_SLOT || (top_k > 0 && top_k < (int64_t)checker->row.vocab);
    return rng_below(rng, entrant->rarity[is_top_k ? TKP_SLOT_TOP_K : TKP_SLOT_TOP_P]) == 0 ||
           checker->ask_everyone || checker->row.vocab <= LONG_ROW ||
           entrant == &checker->entrants[checker->entrant_count - 1];
}

/* Later operations must keep the same tokens, and draw the same one. */
static void accept(struct checker *checker, struct question *question,
                   const struct answer *answer) {
    if (answer->facts.kept >= 0)
        question->expected.fewest = question->expected.most = (size_t)answer->facts.kept;
    if (answer->facts.token >= 0)
        question->token = answer->facts.token;
    add_to_digest(checker, &answer->facts, sizeof answer->facts);
    add_to_digest(checker, answer->exact.data, answer->exact.size);
}

static bool ask_entrants(struct checker *checker, const struct operation *operation,
                         struct question *question) {
    uint64_t seed = rng_bits(&checker->rng);
    const struct answer *accepted = NULL;
    for (size_t index = 0; index < checker->entrant_count; index++) {
        struct entrant *entrant = &checker->entrants[index];
        /* A generator of its own, so that a replay places its buffers alike whoever else is asked.
         */
        struct rng turn = {seed + index};
        struct rng placement = {seed};
        if (!is_due(checker, &turn, entrant, operation, question))
            continue;
        struct answer *answer = &checker->answers[accepted != NULL];
        struct ref_fault fault;
        if (!get_answer(checker, &placement, entrant, operation, question, answer))
            return false;
        entrant->answers++;
        if (!judge(checker, operation, question, answer, accepted, &fault))
            record_fault(checker, entrant, operation->name, &fault);
        else if (!accepted)
            accepted = answer;
    }
    if (accepted)
        accept(checker, question, accepted);
    return true;
}

static void describe_question(struct checker *checker, const struct settings *settings) {
    const tkp_params *params = &settings->params;
    snprintf(checker->question_text, sizeof checker->question_text,
             "top_k %" PRId64 ", top_p %.17g, min_p %.17g, temperature %.17g%s, min_keep %" PRId64
             ", ties %s, uniform %.17g; k %" PRId64 ", width %zu%s",
             params->top_k, params->top_p, params->min_p, params->temperature,
             params->temperature_last ? " last" : "", params->min_keep,
             tkp_ties_names[params->ties], settings->uniform, settings->k, settings->list_width,
             settings->in_place ? ", in place" : "");
}

static void describe_request(struct checker *checker, const struct settings *settings) {
    const tkp_params *params = &settings->params;
    describe_question(checker, settings);
    size_t used = strlen(checker->question_text);
    snprintf(checker->question_text + used, sizeof checker->question_text - used,
             "; %zu biases, penalties %.9g, %.9g and %.9g, prompt %zu, history %zu, %zu words "
             "allowed; logprobs %" PRId32 " of %zu %s",
             params->logit_bias.count, params->repetition_penalty, params->frequency_penalty,
             params->presence_penalty, params->prompt.count, params->history.count,
             params->allowed.count, settings->logprobs_wanted, settings->logprobs_width,
             tkp_logprobs_of_names[settings->logprobs_of]);
}

static struct question pose(struct checker *checker, struct settings settings, bool seek_edge,
                            void (*describe)(struct checker *, const struct settings *)) {
    tkp_batch batch = {checker->input.data, checker->row.dtype, 1, checker->row.vocab, 0, NULL};
    if (seek_edge) {
        describe(checker, &settings);
        begin_call(checker, "the search for an edge", "auto", "auto");
        move_to_edge(&checker->rng, open_context(checker, NULL, NULL), &batch, &settings);
        end_call();
    }
    describe(checker, &settings);
    add_to_digest(checker, checker->question_text, strlen(checker->question_text));
    return (struct question){
        .batch = batch, .settings = settings, .raw = &checker->row, .token = -1};
}

static bool ask_operations(struct checker *checker, const struct operation *const *operations,
                           struct question *question) {
    while (*operations && ask_entrants(checker, *operations, question))
        operations++;
    return !*operations;
}

bool checker_ask(struct checker *checker, struct settings settings, bool seek_edge) {
    checker->digest_in_use = &checker->digest;
    struct question question = pose(checker, settings, seek_edge, describe_question);
    bool ok =
        ref_expect(&question.expected, &checker->row, &question.settings.params, &ref_promised) &&
        ask_operations(checker, plain_operations, &question);
    ref_expectation_free(&question.expected);
    checker->primitives_due = false;
    return ok;
}

/* Asks for the candidates of the edited float32 row without edits, which fixes the kept count and
 * the token for the questions that follow. */
static bool ask_without_edits(struct checker *checker, struct question *question,
                              const struct ref_row *edited) {
    struct question plain = *question;
    tkp_params *params = &plain.settings.params;
    params->logit_bias.count = params->prompt.count = params->history.count = 0;
    params->allowed = (tkp_bitmask){NULL, 0};
    plain.batch.logits = edited->logits;
    plain.batch.dtype = TKP_FLOAT32;
    plain.settings.omit_optional = false;
    bool ok = ask_entrants(checker, plain_operations[0], &plain);
    question->expected = plain.expected;
    question->token = plain.token;
    return ok;
}

bool checker_request(struct checker *checker, struct settings settings, bool seek_edge) {
    checker->digest_in_use = &checker->request_digest;
    struct question question = pose(checker, settings, seek_edge, describe_request);
    const tkp_params *params = &question.settings.params;
    struct ref_row edited;
    bool ok = ref_rank_edited(&edited, &checker->row, params) &&
              ref_expect(&question.expected, &edited, params, &ref_promised) &&
              ask_without_edits(checker, &question, &edited) &&
              ask_operations(checker, request_operations, &question);
    ref_expectation_free(&question.expected);
    ref_row_free(&edited);
    return ok;
}

static tkp_options any_options(struct rng *rng) {
    tkp_options options = TKP_OPTIONS_INIT;
    if (rng_percent(rng, 30)) {
        options.bucket_count = rng_size(rng, TKP_MAX_BUCKETS);
        options.bucket_low = (float)(40 * rng_bell(rng));
        options.bucket_high = options.bucket_low + (float)rng_size(rng, 4096) / 16;
    }
    return options;
}

bool checker_set_row(struct checker *checker, const void *logits, tkp_dtype dtype, size_t vocab,
                     uint64_t seed) {
    struct rng *rng = &checker->rng;
    *rng = (struct rng){seed};
    checker->rows++;
    checker->primitives_due = true;
    checker->options = any_options(rng);
    ref_row_free(&checker->row);
    size_t logit_size = ref_dtype_size(dtype);
    if (!ref_rank(&checker->row, logits, dtype, vocab) ||
        !place(rng, &checker->workspace, tkp_workspace_size(&checker->options, vocab), 1) ||
        !place(rng, &checker->input, vocab * logit_size, logit_size))
        return false;
    memcpy(checker->input.data, logits, checker->input.size);
    return true;
}

/* topkp top-k, apply and sample: the library's operations on a file. */
#include "harness/cli/command.h"
#include "harness/files/operations/request.h"

#define INCLUDE_OPTIONS(table, heading)                                                            \
    { NULL, 0, POPT_ARG_INCLUDE_TABLE, (void *)(table), 0, heading, NULL }

/* popt allocates the options' text and leaves it to the program, so it lives here until exit. */
static struct request request;

/* Adds the options that all three share to `own`, and runs the request. */
static bool run_request(struct invocation *invocation, const struct poptOption *own,
                        const char *out_help, struct failure *failure) {
    const struct poptOption files[] = {
        LOGITS_TENSOR_OPTION(request.hints),
        LOGITS_RAW_OPTIONS(request.hints),
        {"out", 'o', POPT_ARG_STRING, &request.out, 0, out_help, "FILE"},
        POPT_TABLEEND};
    const struct poptOption speed[] = {
        {"kernel", 0, POPT_ARG_STRING, &request.kernel, 0, "from 'topkp list' (auto)", "NAME"},
        {"isa", 0, POPT_ARG_STRING, &request.isa, 0, "instruction set (the best here)", "NAME"},
        {"threads", 0, POPT_ARG_INT, &request.threads, 0, "threads that share the rows (1)", "N"},
        {"profile", 0, POPT_ARG_STRING, &request.profile, 0, "from 'topkp tune'", "FILE"},
        POPT_TABLEEND};
    const struct poptOption options[] = {
        INCLUDE_OPTIONS(own, "Parameters (one value, or one for each row as in 1,2,3):"),
        INCLUDE_OPTIONS(files, "Files (FILE is .npy, .safetensors or a raw dump):"),
        INCLUDE_OPTIONS(speed, "Other options (the first four change only the speed):"),
        POPT_TABLEEND};
    request.threads = 1;
    if (!parse_options(invocation, options, failure))
        return false;
    if (request.operation == OPERATION_TOP_K && !request.top_k)
        return fail_usage(failure, "expected --top-k K");
    request.path = invocation->operands[0];
    request.json = invocation->json;
    return operate(&request, failure);
}

static const struct poptOption filter_options[] = {
    {"top-k", 'k', POPT_ARG_STRING, &request.top_k, 0, "keep the best K tokens (0: off)", "K"},
    {"top-p", 'p', POPT_ARG_STRING, &request.top_p, 0,
     "keep the best whose mass reaches P (1: off)", "P"},
    {"min-p", 0, POPT_ARG_STRING, &request.min_p, 0,
     "keep those P times as likely as the best (0: off)", "P"},
    {"temperature", 't', POPT_ARG_STRING, &request.temperature, 0, "0 is greedy (1)", "T"},
    {"min-keep", 0, POPT_ARG_STRING, &request.min_keep, 0, "no filter keeps fewer (1)", "N"},
    {"ties", 0, POPT_ARG_STRING, &request.ties, 0,
     "exact, or keep all that equal the k-th logit (exact)", "RULE"},
    {"temperature-last", 0, POPT_ARG_NONE, &request.temperature_last, 0,
     "the filters see temperature 1, as in llama.cpp", NULL},
    POPT_TABLEEND};

static bool run_top_k(struct invocation *invocation, struct failure *failure) {
    static const struct poptOption options[] = {
        {"top-k", 'k', POPT_ARG_STRING, &request.top_k, 0, "how many to list (required)", "K"},
        POPT_TABLEEND};
    request.operation = OPERATION_TOP_K;
    return run_request(invocation, options, "write here: .npy (the ids), .json or text", failure);
}

static bool run_apply(struct invocation *invocation, struct failure *failure) {
    request.operation = OPERATION_APPLY;
    return run_request(invocation, filter_options,
                       "write here: .npy, .safetensors, .bin, .json, .txt or the input itself",
                       failure);
}

static bool run_sample(struct invocation *invocation, struct failure *failure) {
    static const struct poptOption options[] = {
        INCLUDE_OPTIONS(filter_options, NULL),
        {"seed", 0, POPT_ARG_STRING, &request.seed, 0, "one seed for all draws (a fresh one)", "N"},
        {"uniform", 0, POPT_ARG_STRING, &request.uniform, 0, "draw at U in [0, 1), not from a seed",
         "U"},
        POPT_TABLEEND};
    request.operation = OPERATION_SAMPLE;
    return run_request(invocation, options, "write here: .npy, .json or text", failure);
}

const struct command top_k_command = {
    .name = "top-k",
    .operands = "FILE",
    .min_operands = 1,
    .max_operands = 1,
    .summary = "List the best k tokens of each row, as id:logit",
    .example = "topkp top-k logits.npy --top-k 5",
    .run = run_top_k,
};

const struct command apply_command = {
    .name = "apply",
    .operands = "FILE",
    .min_operands = 1,
    .max_operands = 1,
    .summary = "Set the logits that the filters drop to -inf",
    .example = "topkp apply logits.npy --top-k 50 --top-p 0.9 --out masked.npy",
    .run = run_apply,
};

const struct command sample_command = {
    .name = "sample",
    .operands = "FILE",
    .min_operands = 1,
    .max_operands = 1,
    .summary = "Draw one token from each row",
    .example = "topkp sample logits.npy --top-p 0.9 --temperature 0.8 --seed 1",
    .run = run_sample,
};

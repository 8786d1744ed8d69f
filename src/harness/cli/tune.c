#include "harness/analysis/checks.h"
#include "harness/cli/command.h"
#include "harness/report/wording.h"
#include "harness/support/output.h"
#include "harness/tuning/profile_file.h"

#include <stdlib.h>
#include <string.h>

struct settings {
    char *out, *header, *name, *model;
    int quick;
};

static bool check_settings(const struct settings *settings, struct failure *failure) {
    if (!settings->out && !settings->header)
        return fail_usage(failure, "expected --out FILE, for the profile");
    if (settings->out && settings->header && strcmp(settings->out, settings->header) == 0)
        return fail_usage(failure, "--out and --header name the same file");
    if (settings->name && !settings->header)
        return fail_usage(failure, "--name names the array of --header, which is missing");
    if (settings->name && !is_c_identifier(settings->name))
        return fail_usage(failure, "--name: '%s' is not a C identifier", settings->name);
    const uint64_t room = 16384;
    return (!settings->out || check_writable(settings->out, room, failure)) &&
           (!settings->header || check_writable(settings->header, room, failure));
}

static bool save(const struct settings *settings, const struct tuner *tuner, json_t *profile,
                 struct failure *failure) {
    const char *name = settings->name ? settings->name : "topkp_rules";
    return (!settings->out || write_profile(settings->out, profile, failure)) &&
           (!settings->header ||
            write_header(settings->header, name, profile, &tuner->rules, failure));
}

static bool deliver(const struct invocation *invocation, const struct settings *settings,
                    const struct tuner *tuner, struct failure *failure) {
    json_t *profile = describe_profile(tuner);
    json_t *result =
        json_pack("{s:o, s:o, s:o, s:O, s:O}", "profile", profile, "summary",
                  summarize_checks(tuner->checks), "noise", describe_noise(&tuner->track), "wrong",
                  tuner->track.faults, "checks", tuner->checks);
    if (!result)
        return fail(failure, "out of memory");
    bool ok = save(settings, tuner, profile, failure);
    if (ok && invocation->json) {
        ok = print_json(json_incref(result), failure);
    } else if (ok) {
        struct document document = document_start();
        word_tuning(&document, result);
        ok = print_document(&document, stdout, failure);
        printf("\nWrote %s\n", settings->out ? settings->out : settings->header);
    }
    json_decref(result);
    return ok && (json_array_size(tuner->track.faults) == 0 ||
                  fail(failure, "%s gave a wrong answer; the profile leaves it out",
                       text_in(json_array_get(tuner->track.faults, 0), "kernel")));
}

static bool run(struct invocation *invocation, struct failure *failure) {
    struct settings settings = {0};
    struct axis_options axes;
    axis_options_init(&axes, OFFER(OPTION_JOB) | OFFER(OPTION_KERNEL) | OFFER(OPTION_ISA) |
                                 OFFER(OPTION_VOCAB) | OFFER(OPTION_K) | OFFER(OPTION_P) |
                                 OFFER(OPTION_TEMPERATURE) | OFFER(OPTION_DIST) |
                                 OFFER(OPTION_LOGITS) | OFFER(OPTION_TENSOR) | OFFER(OPTION_DTYPE) |
                                 OFFER(OPTION_CACHE) | OFFER(OPTION_SEED) | OFFER(OPTION_CPU));
    axis_options_reword(&axes, OPTION_JOB, "top_k, top_p, chain, apply");
    axis_options_reword(&axes, OPTION_KERNEL, "choose only among these, from 'topkp list'");
    axis_options_reword(&axes, OPTION_K, "the range that the rules cover, such as 1,200");
    axis_options_reword(&axes, OPTION_P, "the range that the rules cover, such as 0.8,0.99");
    const struct poptOption options[] = {
        {"out", 'o', POPT_ARG_STRING, &settings.out, 0, "where to write the profile", "FILE"},
        {"header", 0, POPT_ARG_STRING, &settings.header, 0, "write it as a C header", "FILE"},
        {"name", 0, POPT_ARG_STRING, &settings.name, 0, "the header's array (topkp_rules)", "NAME"},
        {"model", 0, POPT_ARG_STRING, &settings.model, 0, "a preset: " PRESET_NAMES, "NAME"},
        {"quick", 0, POPT_ARG_NONE, &settings.quick, 0, "measure fewer points, in one dtype", NULL},
        {NULL, 0, POPT_ARG_INCLUDE_TABLE, axes.table, 0, "What to tune for:", NULL},
        POPT_TABLEEND};
    bool ok = parse_options(invocation, options, failure) && check_settings(&settings, failure);
    struct bench *bench = ok ? bench_open(invocation->argv[0], &axes, failure) : NULL;
    struct deployment deployment;
    ok = bench && plan_deployment(bench, settings.model, settings.quick, &deployment, failure);
    struct tuner *tuner = ok ? tune(bench, &deployment, failure) : NULL;
    ok = tuner && deliver(invocation, &settings, tuner, failure);
    tuner_free(tuner);
    bench_close(bench);
    axis_options_free(&axes);
    free(settings.out);
    free(settings.header);
    free(settings.name);
    free(settings.model);
    return ok;
}

const struct command tune_command = {
    .name = "tune",
    .operands = "",
    .summary = "Write a profile of the fastest kernels for this machine and workload",
    .example = "topkp tune --model llama3 --out deploy.json",
    .run = run,
};

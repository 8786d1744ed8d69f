/* topkp tune: a profile of the fastest kernels for this machine and workload. */
#include "harness/plan/tune.h"
#include "harness/commands/command.h"
#include "harness/commands/faults.h"
#include "harness/plan/options.h"
#include "harness/render/views.h"
#include "harness/util/output.h"

struct settings {
    char *out, *header, *name, *model;
    int quick;
    struct measuring_options options;
};

static bool parse_settings(struct invocation *invocation, struct settings *settings,
                           struct failure *failure) {
    struct measuring_options *measuring = &settings->options;
    offer_options(measuring,
                  AXIS_BIT(job) | AXIS_BIT(contender) | AXIS_BIT(isa) | AXIS_BIT(vocab) |
                      AXIS_BIT(k) | AXIS_BIT(p) | AXIS_BIT(temperature) | AXIS_BIT(dist) |
                      AXIS_BIT(dtype) | AXIS_BIT(cache),
                  false);
    reword_option(measuring, AXIS_job, "top_k, top_p, chain, request, apply");
    reword_option(measuring, AXIS_contender, "choose only among these, from 'topkp list'");
    reword_option(measuring, AXIS_k, "the range that the rules cover, such as 1,200");
    reword_option(measuring, AXIS_p, "the range that the rules cover, such as 0.8,0.99");
    const struct poptOption options[] = {
        {"out", 'o', POPT_ARG_STRING, &settings->out, 0, "where to write the profile", "FILE"},
        {"header", 0, POPT_ARG_STRING, &settings->header, 0, "write it as a C header", "FILE"},
        {"name", 0, POPT_ARG_STRING, &settings->name, 0, "the header's array (topkp_rules)",
         "NAME"},
        {"model", 0, POPT_ARG_STRING, &settings->model, 0, "a preset: " PRESET_NAMES, "NAME"},
        {"quick", 0, POPT_ARG_NONE, &settings->quick, 0, "measure fewer points, in one dtype",
         NULL},
        INCLUDE_OPTIONS(measuring->table, "What to tune for:"),
        POPT_TABLEEND};
    if (!parse_options(invocation, options, failure))
        return false;
    if (!settings->out && !settings->header)
        return fail_usage(failure, "expected --out FILE, for the profile");
    if (settings->name && !settings->header)
        return fail_usage(failure, "--name names the array of --header, which is missing");
    return !settings->name || check_array_name(settings->name, failure);
}

static bool run(struct invocation *invocation, struct failure *failure) {
    const uint64_t room = 16384;
    struct settings settings = {0};
    struct bench bench;
    struct grid given;
    struct tuning_plan plan;
    struct tuning tuning;
    /* The outputs are checked once the inputs are known, and before the long work. */
    if (!parse_settings(invocation, &settings, failure) ||
        !open_bench(&bench, &given, &settings.options, invocation->argc, invocation->argv,
                    failure) ||
        (settings.out && !check_writable(settings.out, room, failure)) ||
        (settings.header && !check_writable(settings.header, room, failure)) ||
        !plan_tuning(&plan, &given, settings.model, settings.quick, failure) ||
        !tune(&bench, &plan, &tuning, failure))
        return false;

    const char *name = settings.name ? settings.name : "topkp_rules";
    if ((settings.out && !write_profile(settings.out, &tuning, failure)) ||
        (settings.header && !write_rules_header(settings.header, name, &tuning, failure)))
        return false;
    struct document document = {0};
    if (invocation->json) {
        print_json(tuning_to_json(&tuning));
    } else {
        word_tuning(&document, &tuning);
        print_document(&document, stdout);
        printf("\nWrote %s\n", settings.out ? settings.out : settings.header);
    }
    return report_faults(bench.results, false, failure);
}

const struct command tune_command = {
    .name = "tune",
    .operands = "",
    .summary = "Write a profile of the fastest kernels for this machine and workload",
    .example = "topkp tune --model llama3 --out deploy.json",
    .run = run,
};

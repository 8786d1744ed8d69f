/* topkp tune: a profile of the fastest kernels for this machine and workload. */
#include "harness/plan/tune.h"
#include "harness/commands/command.h"
#include "harness/commands/faults.h"
#include "harness/plan/options.h"
#include "harness/render/views.h"
#include "harness/util/output.h"
#include "harness/util/text.h"

struct arguments {
    char *out, *header, *name, *model;
    int quick;
    struct measuring_options measuring;
};

static bool parse_arguments(struct invocation *invocation, struct arguments *arguments,
                            struct failure *failure) {
    struct measuring_options *measuring = &arguments->measuring;
    offer_options(measuring,
                  AXIS_BIT(job) | AXIS_BIT(contender) | AXIS_BIT(isa) | AXIS_BIT(vocab) |
                      AXIS_BIT(k) | AXIS_BIT(p) | AXIS_BIT(temperature) | AXIS_BIT(dist) |
                      AXIS_BIT(dtype) | AXIS_BIT(cache),
                  false);
    reword_option(measuring, AXIS_job, "top_k, top_p, chain, request, apply");
    reword_option(measuring, AXIS_contender, "choose only among these, from 'topkp list'");
    reword_option(measuring, AXIS_cache, "engine (the default), warm or cold");
    reword_option(measuring, AXIS_k, "the range that the rules cover, such as 1,200");
    reword_option(measuring, AXIS_p, "the range that the rules cover, such as 0.8,0.99");
    const struct poptOption options[] = {
        {"out", 'o', POPT_ARG_STRING, &arguments->out, 0, "where to write the profile", "FILE"},
        {"header", 0, POPT_ARG_STRING, &arguments->header, 0, "write it as a C header", "FILE"},
        {"name", 0, POPT_ARG_STRING, &arguments->name, 0, "the header's array (topkp_rules)",
         "NAME"},
        {"model", 0, POPT_ARG_STRING, &arguments->model, 0, "a preset: " PRESET_NAMES, "NAME"},
        {"quick", 0, POPT_ARG_NONE, &arguments->quick, 0, "measure fewer points, in one dtype",
         NULL},
        INCLUDE_OPTIONS(measuring->table, "What to tune for:"),
        POPT_TABLEEND};
    if (!parse_options(invocation, options, failure))
        return false;
    if (!arguments->out && !arguments->header)
        return fail_usage(failure, "expected --out FILE, for the profile");
    if (arguments->name && !arguments->header)
        return fail_usage(failure, "--name names the array of --header, which is missing");
    return !arguments->name || check_array_name(arguments->name, failure);
}

static bool run(struct invocation *invocation, struct failure *failure) {
    const uint64_t room = 16384;
    struct arguments arguments = {0};
    struct bench bench;
    struct grid given;
    struct tuning_plan plan;
    struct tuning tuning;
    /* The outputs are checked once the inputs are known, and before the long work. */
    if (!parse_arguments(invocation, &arguments, failure) ||
        !open_bench(&bench, &given, &arguments.measuring, invocation->argc, invocation->argv,
                    failure) ||
        (arguments.out && !check_writable(arguments.out, room, failure)) ||
        (arguments.header && !check_writable(arguments.header, room, failure)) ||
        !plan_tuning(&plan, &given, arguments.model, arguments.quick, failure) ||
        !tune(&bench, &plan, &tuning, failure))
        return false;

    const char *name = arguments.name ? arguments.name : "topkp_rules";
    if ((arguments.out && !write_profile(arguments.out, &tuning, failure)) ||
        (arguments.header && !write_rules_header(arguments.header, name, &tuning, failure)))
        return false;
    struct document document = {0};
    if (invocation->json) {
        print_json(tuning_to_json(&tuning));
        name_faults(bench.results);
    } else {
        word_tuning(&document, &tuning);
        print_document(&document, stdout);
        printf("\nWrote %s\n", path_text(arguments.out ? arguments.out : arguments.header));
    }
    return check_faults(bench.results, false, failure);
}

const struct command tune_command = {
    .name = "tune",
    .operands = "",
    .summary = "Write a profile of the fastest kernels for this machine and workload",
    .example = "topkp tune --model llama3 --out deploy.json",
    .run = run,
};

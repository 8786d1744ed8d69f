#include "harness/commands/operation_options.h"

#include "harness/data/layout.h"
#include "harness/util/text.h"

struct option_table {
    LIST_OF(struct poptOption);
};

static char short_name(const char *name) {
    return same_text(name, "top_k")         ? 'k'
           : same_text(name, "top_p")       ? 'p'
           : same_text(name, "temperature") ? 't'
                                            : '\0';
}

static struct poptOption option_for(const struct tkp_parameter *parameter,
                                    struct given_parameter *given) {
    static const char *const placeholders[] = {[TKP_PARAMETER_INTEGER] = "N",
                                               [TKP_PARAMETER_REAL] = "X",
                                               [TKP_PARAMETER_CHOICE] = "RULE",
                                               [TKP_PARAMETER_IDS] = "IDS|FILE",
                                               [TKP_PARAMETER_BIASES] = "ID:X,...|FILE",
                                               [TKP_PARAMETER_BITMASK] = "IDS|FILE"};
    struct poptOption option = {.longName = parameter_option(parameter) + strlen("--"),
                                .shortName = short_name(parameter->name),
                                .descrip = parameter->help,
                                .argDescrip = placeholders[parameter->type]};
    if (parameter->type == TKP_PARAMETER_FLAG) {
        option.argInfo = POPT_ARG_NONE;
        option.arg = &given->is_set;
    } else if (!tkp_parameter_is_scalar(parameter)) {
        option.argInfo = POPT_ARG_ARGV;
        option.arg = (void *)&given->lists;
    } else {
        double usual = tkp_parameter_get(parameter, &tkp_default_params);
        option.argInfo = POPT_ARG_STRING;
        option.arg = (void *)&given->values;
        option.descrip =
            format_text("%s (default %s)", parameter->help,
                        parameter->choices ? parameter->choices[(int)usual] : number_text(usual));
    }
    return option;
}

static const struct poptOption *options_for(struct operation *operation, bool edits) {
    struct option_table table = {0};
    for (size_t index = 0; index < TKP_PARAMETER_COUNT; index++)
        if (tkp_parameters[index].is_edit == edits)
            APPEND(table, option_for(&tkp_parameters[index], &operation->parameters[index]));
    APPEND(table, (struct poptOption)POPT_TABLEEND);
    return table.items;
}

const struct poptOption *parameter_options(struct operation *operation) {
    const struct poptOption groups[] = {
        INCLUDE_OPTIONS(options_for(operation, false),
                        "Filters (one value, or one for each row as in 1,2,3):"),
        INCLUDE_OPTIONS(options_for(operation, true),
                        "Edits, made first (IDS is 5,9,5 for all rows, or '5,9;7' for each):"),
        POPT_TABLEEND};
    return memcpy(NEW(struct poptOption, G_N_ELEMENTS(groups)), groups, sizeof groups);
}

bool run_operation(struct invocation *invocation, struct operation *operation,
                   const struct poptOption *own, const char *out_help, struct failure *failure) {
    struct logits_hints *hints = &operation->hints;
    const struct poptOption files[] = {
        {"tensor", 0, POPT_ARG_STRING, &hints->tensor, 0, "which tensor of a .safetensors file",
         "NAME"},
        {"vocab", 0, POPT_ARG_STRING, &hints->vocab, 0,
         "logits in each row of a raw dump; in another file, the columns before its padding", "N"},
        {"dtype", 0, POPT_ARG_STRING, &hints->dtype, 0,
         format_text("a raw dump's type: %s", join_text(", ", real_type_names())), "TYPE"},
        {"out", 'o', POPT_ARG_STRING, &operation->out, 0, out_help, "FILE"},
        POPT_TABLEEND};
    const struct poptOption speed[] = {
        {"kernel", 0, POPT_ARG_STRING, &operation->kernel, 0, "from 'topkp list' (auto)", "NAME"},
        {"isa", 0, POPT_ARG_STRING, &operation->isa, 0, "instruction set (the best here)", "NAME"},
        {"threads", 0, POPT_ARG_INT, &operation->threads, 0, "threads that share the rows (1)",
         "N"},
        {"profile", 0, POPT_ARG_STRING, &operation->profile, 0, "from 'topkp tune'", "FILE"},
        POPT_TABLEEND};
    const struct poptOption options[] = {
        INCLUDE_OPTIONS(own, NULL),
        INCLUDE_OPTIONS(files, "Files (the logits are .npy, .safetensors or a raw dump):"),
        INCLUDE_OPTIONS(speed, "Other options (the first four change only the speed):"),
        POPT_TABLEEND};
    operation->threads = 1;
    if (!parse_options(invocation, options, failure))
        return false;
    operation->path = invocation->operands.items[0];
    operation->json = invocation->json;
    return operate(operation, failure);
}

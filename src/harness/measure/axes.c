#include "harness/measure/axes.h"

#include "harness/measure/contender.h"
#include "harness/support/dtypes.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const struct option_text {
    const char *name, *argument, *help;
} option_texts[OPTION_COUNT] = {
    [OPTION_JOB] = {"job", "NAMES",
                    "top_k, top_p, chain, min_p, draw, apply, softmax, cumsum, all"},
    [OPTION_KERNEL] = {"kernel", "NAMES", "from 'topkp list', or kernels, peers, all"},
    [OPTION_ISA] = {"isa", "NAMES", "instruction sets from 'topkp list', or all"},
    [OPTION_VOCAB] = {"vocab", "LIST", "vocabulary sizes, such as 32000,128256 or 32k..256k"},
    [OPTION_K] = {"k", "LIST", "such as 1,40,100..8000 (doubling), 10..90:20 or 1..1000:x10"},
    [OPTION_P] = {"p", "LIST", "such as 0.9,0.95 or 0.5..0.95:0.05"},
    [OPTION_MIN_P] = {"min-p", "LIST", "for the min_p job"},
    [OPTION_TEMPERATURE] = {"temperature", "LIST", "for the jobs that draw, and apply"},
    [OPTION_DIST] = {"dist", "NAMES", "from 'topkp list', or ordinary, awkward, real, all"},
    [OPTION_LOGITS] = {"logits", "FILE",
                       "your own rows: .npy, .safetensors, or a raw dump given "
                       "--vocab and --dtype"},
    [OPTION_TENSOR] = {"tensor", "NAME", "which tensor of a .safetensors file"},
    [OPTION_HALF] = {"half", "NAMES", "of the rows: tuning (the default), validation"},
    [OPTION_DTYPE] = {"dtype", "NAMES", "float32, float16, bfloat16, all"},
    [OPTION_BATCH] = {"batch", "LIST", "rows in each call"},
    [OPTION_THREADS] = {"threads", "LIST", "threads that share a batch"},
    [OPTION_CACHE] = {"cache", "NAMES", "warm (the row was just written), cold"},
    [OPTION_BUCKETS] = {"buckets", "LIST", "bucket counts of bucket128 and llama_bucket"},
    [OPTION_BUCKET_RANGE] = {"bucket-range", "RANGES", "their ranges, such as -10..10,-20..30"},
    [OPTION_SEED] = {"seed", "N", "of the generated rows (default 1)"},
    [OPTION_CPU] = {"cpu", "CPU", "a CPU's number, or performance or efficiency"},
};

void axis_options_init(struct axis_options *options, unsigned offered) {
    memset(options, 0, sizeof *options);
    struct poptOption *entry = options->table;
    for (unsigned option = 0; option < OPTION_COUNT; option++) {
        const struct option_text *text = &option_texts[option];
        if (offered & OFFER(option))
            *entry++ =
                (struct poptOption){text->name, 0,          POPT_ARG_ARGV, &options->typed[option],
                                    0,          text->help, text->argument};
    }
}

void axis_options_free(struct axis_options *options) {
    for (size_t option = 0; option < OPTION_COUNT; option++) {
        for (char **text = options->typed[option]; text && *text; text++)
            free(*text);
        free(options->typed[option]);
        options->typed[option] = NULL;
    }
}

void axis_options_reword(struct axis_options *options, enum axis_option option, const char *help) {
    for (struct poptOption *entry = options->table; entry->longName; entry++)
        if (entry->arg == &options->typed[option])
            entry->descrip = help;
}

char *axis_option_text(const struct axis_options *options, enum axis_option option) {
    char *last = NULL;
    for (char **text = options ? options->typed[option] : NULL; text && *text; text++)
        last = *text;
    return last;
}

/* There are fewer known names than a list holds. */
static void add_name(struct name_list *list, const char *name) {
    for (size_t index = 0; index < list->count; index++)
        if (strcmp(list->names[index], name) == 0)
            return;
    list->names[list->count++] = name;
}

static bool selects(const char *word, const char *name, const char *group) {
    return strcmp(word, name) == 0 || strcmp(word, group) == 0 || strcmp(word, "all") == 0;
}

static bool add_contenders(struct name_list *list, const char *word, struct failure *failure) {
    bool found = false;
    struct contender contender;
    for (size_t index = 0; contender_at(index, &contender); index++) {
        const char *group = contender.kind == CONTENDER_PEER ? "peers" : "kernels";
        if (contender.kind != CONTENDER_LIMIT && selects(word, contender.name, group)) {
            add_name(list, contender.name);
            found = true;
        }
    }
    return found || (contender_require(word, &contender, failure) &&
                     fail_usage(failure, "--kernel: '%s' is a limit, not a kernel", word));
}

static bool add_isas(struct name_list *list, const char *word, struct failure *failure) {
    bool found = false;
    for (size_t index = 0; tkp_isa_name(index); index++) {
        if (selects(word, tkp_isa_name(index), tkp_isa_name(index + 1) ? "all" : "auto")) {
            add_name(list, tkp_isa_name(index));
            found = true;
        }
    }
    return found || fail_usage(failure,
                               "--isa: no instruction set '%s' on this machine; "
                               "'topkp list' shows those that it has",
                               word);
}

static bool add_dists(struct name_list *list, const char *word, const struct workload *workload,
                      struct failure *failure) {
    bool found = false;
    for (size_t index = 0; workload_dist(workload, index); index++) {
        const struct dist *dist = workload_dist(workload, index);
        if (selects(word, dist->name, dist_group_names[dist->kind])) {
            add_name(list, dist->name);
            found = true;
        }
    }
    return found ||
           fail_usage(failure, "--dist: unknown distribution '%s'; 'topkp list' shows them", word);
}

/* Adds the positions of those of the first `count` names that `word` selects. */
static bool add_choices(struct number_list *list, enum axis_option option, const char *word,
                        const char *const *names, int count, struct failure *failure) {
    bool found = false;
    for (int index = 0; index < count; index++)
        if (selects(word, names[index], "all"))
            found = number_list_add(list, index);
    return found || fail_usage(failure, "--%s: unknown value '%s'; it takes: %s",
                               option_texts[option].name, word, option_texts[option].help);
}

static bool add_dtypes(struct number_list *list, const char *word, struct failure *failure) {
    tkp_dtype dtype = TKP_FLOAT32;
    if (strcmp(word, "all") != 0)
        return parse_dtype(word, &dtype, failure) && number_list_add(list, dtype);
    for (int each = 0; each < DTYPE_COUNT; each++)
        number_list_add(list, each);
    return true;
}

static bool add_bucket_range(struct axes *axes, char *word, struct failure *failure) {
    static const struct number_rule rule = {"--bucket-range", -1e30, 1e30, false};
    struct number_list low = {0};
    struct number_list high = {0};
    char *dots = strstr(word, "..");
    if (!dots || strstr(dots + 2, ".."))
        return fail_usage(failure, "--bucket-range: '%s' is not a range such as -10..10", word);
    *dots = '\0';
    if (!number_list_parse(&low, word, &rule, failure) ||
        !number_list_parse(&high, dots + 2, &rule, failure))
        return false;
    if ((float)low.values[0] >= (float)high.values[0])
        return fail_usage(failure, "--bucket-range: %s..%s does not rise", word, dots + 2);
    if (axes->bucket_range_count == MAX_AXIS_VALUES)
        return fail_usage(failure, "--bucket-range: more than %d values", MAX_AXIS_VALUES);
    axes->bucket_ranges[axes->bucket_range_count++] =
        (struct bucket_range){low.values[0], high.values[0]};
    return true;
}

static bool add_word(struct axes *axes, enum axis_option option, char *word,
                     const struct workload *workload, struct failure *failure) {
    if (option == OPTION_BUCKET_RANGE)
        return add_bucket_range(axes, word, failure);
    for (char *letter = word; *letter; letter++) /* top-k, AVX2 */
        *letter = *letter == '-' && option != OPTION_DIST && option != OPTION_ISA
                      ? '_'
                      : (char)tolower((unsigned char)*letter);
    switch (option) {
    case OPTION_KERNEL:
        return add_contenders(&axes->contenders, word, failure);
    case OPTION_ISA:
        return add_isas(&axes->isas, word, failure);
    case OPTION_DIST:
        return add_dists(&axes->dists, word, workload, failure);
    case OPTION_JOB:
        return add_choices(&axes->jobs, option, word, job_names, JOB_LIMIT, failure);
    case OPTION_HALF:
        return add_choices(&axes->halves, option, word, half_names, HALF_COUNT, failure);
    case OPTION_CACHE:
        return add_choices(&axes->caches, option, word, cache_state_names, CACHE_STATE_COUNT,
                           failure);
    case OPTION_DTYPE:
        return add_dtypes(&axes->dtypes, word, failure);
    default: /* not an axis */
        return true;
    }
}

/* As in 128,256, which far likelier means one real vocabulary than two tiny ones. */
static bool has_thousands_comma(const char *text) {
    static const char digits[] = "0123456789";
    for (const char *item = text; *item; item += strspn(item, ",.")) {
        size_t length = strspn(item, digits);
        const char *next = item + length + (item[length] == ',');
        if (length >= 1 && length <= 3 && strspn(next, digits) == 3 &&
            (next[3] == '\0' || next[3] == ',' || next[3] == '.'))
            return true;
        item += strcspn(item, ",.");
    }
    return false;
}

bool axes_add(struct axes *axes, enum axis_option option, const char *text,
              const struct workload *workload, struct failure *failure) {
    const struct {
        struct number_list *list;
        struct number_rule rule;
    } numbers[OPTION_COUNT] = {
        [OPTION_VOCAB] = {&axes->vocabs, {"--vocab", 1, TKP_MAX_VOCAB, true}},
        [OPTION_K] = {&axes->ks, {"--k", 1, TKP_MAX_VOCAB, true}},
        [OPTION_P] = {&axes->ps, {"--p", 0, 1, false}},
        [OPTION_MIN_P] = {&axes->min_ps, {"--min-p", 0, 1, false}},
        [OPTION_TEMPERATURE] = {&axes->temperatures, {"--temperature", 1e-30, 1e30, false}},
        [OPTION_BATCH] = {&axes->batches, {"--batch", 1, MAX_BATCH, true}},
        [OPTION_THREADS] = {&axes->threads, {"--threads", 1, TKP_MAX_THREADS, true}},
        [OPTION_BUCKETS] = {&axes->bucket_counts, {"--buckets", 1, TKP_MAX_BUCKETS, true}},
    };
    if (option == OPTION_VOCAB && has_thousands_comma(text))
        return fail_usage(failure,
                          "--vocab: commas separate values, so write 32000 or 128256, not '%s'; "
                          "for sizes under 1000, repeat the option",
                          text);
    if (numbers[option].list)
        return number_list_parse(numbers[option].list, text, &numbers[option].rule, failure);
    for (text += strspn(text, " ");; text += strspn(text, ", ")) {
        char word[DIST_NAME_SIZE];
        size_t length = strcspn(text, ", ");
        snprintf(word, sizeof word, "%.*s", (int)length, text);
        if (!add_word(axes, option, word, workload, failure))
            return false;
        text += length;
        if (text[strspn(text, ", ")] == '\0')
            return true;
    }
}

bool axes_parse(struct axes *axes, const struct axis_options *options, struct workload *workload,
                struct failure *failure) {
    memset(axes, 0, sizeof *axes);
    if (!options)
        return true;
    for (int option = 0; option < OPTION_COUNT; option++)
        for (char **text = options->typed[option]; text && *text; text++)
            if (!axes_add(axes, (enum axis_option)option, *text, workload, failure))
                return false;

    const struct logits_hints hints = {axis_option_text(options, OPTION_TENSOR),
                                       axis_option_text(options, OPTION_VOCAB),
                                       axis_option_text(options, OPTION_DTYPE)};
    for (char **path = options->typed[OPTION_LOGITS]; path && *path; path++) {
        const struct dist *dist = workload_add_file(workload, *path, &hints, failure);
        if (!dist)
            return false;
        add_name(&axes->dists, dist->name);
    }
    return true;
}

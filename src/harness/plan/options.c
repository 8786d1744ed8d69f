#include "harness/plan/options.h"

#include "harness/data/workload.h"
#include "harness/measure/build.h"
#include "harness/measure/contender.h"
#include "harness/measure/placement.h"
#include "harness/measure/timer.h"
#include "harness/model/parse.h"
#include "harness/util/text.h"

enum { MAX_COMMAND_BYTES = 4095 };

void offer_options(struct measuring_options *options, axis_set offered, bool with_plugins) {
    static const char *const arguments[] = {[TYPE_CHOICE] = "NAMES",
                                            [TYPE_NAME] = "NAMES",
                                            [TYPE_WHOLE] = "LIST",
                                            [TYPE_REAL] = "LIST",
                                            [TYPE_RANGE] = "RANGES"};
    const struct poptOption others[] = {
        {"logits", 0, POPT_ARG_ARGV, &options->logits, 0,
         "your own rows: .npy, .safetensors, or a raw dump given --vocab and --dtype", "FILE"},
        {"tensor", 0, POPT_ARG_STRING, &options->tensor, 0, "which tensor of a .safetensors file",
         "NAME"},
        {"seed", 0, POPT_ARG_STRING, &options->seed, 0, "of the generated rows (default 1)", "N"},
        {"cpu", 0, POPT_ARG_STRING, &options->cpu, 0,
         "a CPU's number, or a kind of core such as performance or efficiency", "CPU"},
        {"plugin", 0, POPT_ARG_ARGV, &options->plugins, 0,
         "your own contenders: a shared library, or a C or C++ file to compile", "FILE"},
    };
    *options = (struct measuring_options){0};
    struct poptOption *entry = options->table;
    FOR_EACH_AXIS_IN (axis, offered)
        if (axis->option)
            *entry++ = (struct poptOption){
                axis->option,         0, POPT_ARG_ARGV, &options->axes[axis - axes], 0, axis->help,
                arguments[axis->type]};
    memcpy(entry, others, (G_N_ELEMENTS(others) - !with_plugins) * sizeof *entry);
}

void reword_option(struct measuring_options *options, enum axis_id axis, const char *help) {
    for (struct poptOption *entry = options->table; entry->longName; entry++)
        if (entry->arg == &options->axes[axis])
            entry->descrip = help;
}

bool names_cells(const struct measuring_options *options) {
    FOR_EACH_AXIS (axis)
        if (options->axes[axis - axes])
            return true;
    return options->logits || options->tensor || options->seed;
}

static char *last_of(char **typed) { return typed ? typed[g_strv_length(typed) - 1] : NULL; }

static bool has_generated_rows(const struct grid *grid) {
    FOR_EACH (dist, grid->along[AXIS_dist])
        if (find_dist(dist->name)->vocab == 0)
            return true;
    return false;
}

static bool read_grid(struct grid *given, const struct measuring_options *options,
                      struct failure *failure) {
    *given = (struct grid){0};
    for (char **path = options->plugins; path && *path; path++)
        if (!load_plugin(*path, failure))
            return false;
    FOR_EACH_AXIS (axis)
        for (char **text = options->axes[axis - axes]; text && *text; text++)
            if (!add_to_grid(given, axis, *text, failure))
                return false;
    if (options->tensor && !options->logits)
        return fail_usage(failure, "--tensor picks from the file of --logits, which is missing");
    /* Beside generated rows --vocab is theirs, and a file that states its own width keeps it. */
    const struct logits_hints hints = {.tensor = options->tensor,
                                       .vocab = last_of(options->axes[AXIS_vocab]),
                                       .dtype = last_of(options->axes[AXIS_dtype]),
                                       .keeps_width = has_generated_rows(given)};
    for (char **path = options->logits; path && *path; path++) {
        const struct dist *dist = add_logits_file(*path, &hints, failure);
        if (!dist)
            return false;
        add_value(&given->along[AXIS_dist], (struct value){.name = dist->description.name});
        /* A plug-in takes only float32, which holds a 16-bit file's logits exactly. */
        if (options->plugins && !options->axes[AXIS_dtype])
            add_value(&given->along[AXIS_dtype], (struct value){.number = TKP_FLOAT32});
    }
    return true;
}

static bool describe_run(struct results *results, const char *seed, int argc, const char **argv,
                         struct failure *failure) {
    struct names words = {0};
    for (int i = 0; i < argc; i++)
        APPEND(words, i == 0 ? "topkp" : shell_word(argv[i]));
    g_autoptr(GDateTime) now = g_date_time_new_now_utc();
    guint64 number = 0;
    if (!g_ascii_string_to_unsigned(seed, 10, 0, G_MAXUINT64, &number, NULL))
        return fail_usage(failure, "--seed: '%s' is not a whole number below 2^64",
                          printable(seed));
    results->seed = number;
    results->command = printable(join_text(" ", words));
    results->date = keep(g_date_time_format(now, "%Y-%m-%dT%H:%M:%SZ"));
    results->build = this_build();
    return strlen(results->command) <= MAX_COMMAND_BYTES ||
           fail_usage(failure, "the command line is past the limit of %d bytes", MAX_COMMAND_BYTES);
}

bool open_bench(struct bench *bench, struct grid *given, const struct measuring_options *options,
                int argc, const char **argv, struct failure *failure) {
    *bench = (struct bench){.results = results_new()};
    if (!describe_run(bench->results, options->seed ? options->seed : "1", argc, argv, failure) ||
        !read_grid(given, options, failure) ||
        !place_thread(options->cpu, &bench->results->machine, failure))
        return false;
    FOR_EACH (threads, given->along[AXIS_threads])
        if (threads->number > 1 && !TKP_THREADS)
            return fail_usage(failure,
                              "--threads: threads are off, since this build lacks pthreadpool");
    start_timer();
    return true;
}

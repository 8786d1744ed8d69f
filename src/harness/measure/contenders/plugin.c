#include "harness/measure/contenders/plugin.h"

#include "harness/measure/contenders/compiler.h"
#include "harness/measure/contenders/loader.h"
#include "harness/measure/contenders/peers.h"
#include "harness/util/leftovers.h"
#include "harness/util/text.h"

#include <dlfcn.h>
#include <fenv.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define TKP_PLUGIN_HOST
#include <topkp_plugin.h>

/* ---- The calls ---- */

/* A contender's data. */
struct offer {
    const tkp_plugin_entry *entry;
    const tkp_plugin_entry *first_of_file;
};

struct plugin {
    tkp_plugin_entry entry;
    tkp_record *records;
};

static bool plugin_supports(const struct contender *self, const struct cell *cell) {
    const struct offer *offer = self->data;
    return offer->entry->top_p ? is_one_plain_row(cell, JOB(TOP_P)) && cell->temperature > 0
                               : is_one_plain_row(cell, JOB(TOP_K));
}

static void *plugin_open(const struct contender *self, const struct cell *cell,
                         struct failure *failure) {
    (void)failure;
    const struct offer *offer = self->data;
    size_t vocab = (size_t)cell->vocab;
    for (const tkp_plugin_entry *entry = offer->first_of_file; entry; entry = entry->next)
        if (entry->set_up)
            entry->set_up(vocab, cell->k > 0 ? MIN((size_t)cell->k, vocab) : vocab);
    struct plugin *plugin = allocate(1, sizeof *plugin);
    plugin->entry = *offer->entry;
    if (plugin->entry.top_k_records)
        plugin->records = allocate(vocab, sizeof *plugin->records);
    return plugin;
}

static void plugin_close(void *state) {
    struct plugin *plugin = state;
    free(plugin->records);
    free(plugin);
    fesetenv(FE_DFL_ENV); /* the next contender does not inherit how this one rounds */
}

static bool run_top_k(void *state, struct call *call) {
    const struct plugin *plugin = state;
    plugin->entry.top_k(call->batch.logits, call->batch.vocab, call->width, call->ids);
    return true;
}

static void fill_records(void *state, const struct call *call) {
    const struct plugin *plugin = state;
    const float *logits = call->batch.logits;
    for (size_t id = 0; id < call->batch.vocab; id++)
        plugin->records[id] = (tkp_record){(int32_t)id, logits[id], 0};
}

static bool run_on_records(void *state, struct call *call) {
    const struct plugin *plugin = state;
    plugin->entry.top_k_records(plugin->records, call->batch.vocab, call->width);
    return true;
}

static void collect_records(void *state, struct call *call) {
    const struct plugin *plugin = state;
    for (size_t rank = 0; rank < call->width; rank++)
        call->ids[rank] = plugin->records[rank].id;
}

static bool run_top_p(void *state, struct call *call) {
    const struct plugin *plugin = state;
    call->kept = 0;
    call->ids[0] = plugin->entry.top_p(call->batch.logits, call->batch.vocab, call->params->top_p,
                                       call->params->temperature, call->uniforms[0], &call->kept);
    return true;
}

static struct contender *add_offer(struct contenders *contenders, struct offer offer,
                                   const char *file) {
    struct contender plugin = {.kind = CONTENDER_PLUGIN,
                               .supports = plugin_supports,
                               .open = plugin_open,
                               .run = offer.entry->top_p ? run_top_p : run_top_k,
                               .close = plugin_close,
                               .data = memcpy(NEW(struct offer, 1), &offer, sizeof offer)};
    const char *form = offer.entry->top_p ? "top-p and a draw" : "top-k of the raw row";
    if (offer.entry->top_k_records) {
        plugin.prepare = fill_records;
        plugin.run = run_on_records;
        plugin.collect = collect_records;
        form = "top-k of {id, logit, p} records, whose filling is not timed";
    }
    /* On the command line, a colon would start a setting. */
    const char *name =
        join_text("_", split_text(g_strdelimit(printable(offer.entry->name), ":<>", ' '), " "));
    return add_contender(contenders, plugin, name, name,
                         format_text("a plug-in from %s: %s", file, form));
}

/* ---- Loading ---- */

static const tkp_plugin_entry *entries_of(void *handle) {
    tkp_plugin_entry *const *first = dlsym(handle, G_STRINGIFY(TKP_PLUGIN_ENTRIES));
    return first ? *first : NULL;
}

static bool offers_a_function(void *handle, const char *name, void *findings,
                              struct failure *failure) {
    (void)findings;
    for (const tkp_plugin_entry *entry = entries_of(handle); entry; entry = entry->next)
        if (!entry->set_up)
            return true;
    return fail_usage(failure,
                      "%s offers no function: include <topkp_plugin.h>, and name one in "
                      "TKP_PLUGIN_TOP_K, TKP_PLUGIN_TOP_K_RECORDS or TKP_PLUGIN_TOP_P",
                      printable(name));
}

static void divert_output(void) {
    fflush(stdout);
    dup2(STDERR_FILENO, STDOUT_FILENO);
}

/* What a plug-in prints as it loads, or as the program ends, must not land in our results. */
static void *load_aside(const char *library, const char *name, struct failure *failure) {
    int output = dup(STDOUT_FILENO);
    divert_output();
    void *handle = load_code(library, name, failure);
    fflush(stdout);
    dup2(output, STDOUT_FILENO);
    close(output);
    atexit(divert_output);
    return handle;
}

/* Workers inherit the code, so a file that is rebuilt during a run changes nothing. */
static bool add_library(struct contenders *contenders, const char *library, const char *name,
                        const char *flags, struct failure *failure) {
    const char *checksum = checksum_of_code(library, failure);
    if (!checksum || !try_code(library, name, offers_a_function, NULL, 0, failure))
        return false;
    void *handle = load_aside(library, name, failure);
    if (!handle)
        return false;
    const char *file = printable(keep(g_path_get_basename(name)));
    const tkp_plugin_entry *first = entries_of(handle);
    for (const tkp_plugin_entry *entry = first; entry; entry = entry->next) {
        if (entry->set_up)
            continue;
        struct description *description =
            &add_offer(contenders, (struct offer){entry, first}, file)->description;
        description->checksum = checksum;
        description->compiler = printable(entry->compiler);
        description->flags = flags;
        if (!entry->is_optimised)
            fprintf(stderr, "note: %s was compiled without optimisation\n", description->name);
    }
    return true;
}

static bool add_source(struct contenders *contenders, const char *source, struct failure *failure) {
    if (!checksum_of_code(source, failure))
        return false;
    g_autoptr(GError) error = NULL;
    g_autofree char *folder = g_dir_make_tmp("topkp-XXXXXX", &error);
    if (!folder)
        return fail(failure, "cannot compile %s: %s", printable(source), printable(error->message));
    const char *library = format_text("%s/plugin.so", folder);
    remove_at_end(folder);
    remove_at_end(library);
    const char *flags = compile_plugin(source, library, failure);
    bool ok = flags && add_library(contenders, library, source, flags, failure);
    remove_now(library);
    remove_now(folder);
    return ok;
}

bool add_plugin(struct contenders *contenders, const char *path, struct failure *failure) {
    return is_source_file(path) ? add_source(contenders, path, failure)
                                : add_library(contenders, path, path, "", failure);
}

/* topkp list: what can be measured here, and on what hardware. */
#include "harness/commands/command.h"
#include "harness/data/workload.h"
#include "harness/measure/build.h"
#include "harness/measure/contender.h"
#include "harness/measure/placement.h"
#include "harness/model/results_file.h"
#include "harness/render/document.h"
#include "harness/render/json.h"
#include "harness/render/views.h"

#include <inttypes.h>

/* Those with code for the kernel's slot; for a NULL kernel, all that run here. */
static struct names isas_of(const char *kernel, tkp_slot slot) {
    struct names isas = {0};
    for (size_t index = 0; tkp_isa_name(index); index++)
        if (!kernel || tkp_kernel_fills(kernel, tkp_isa_name(index), slot))
            APPEND(isas, tkp_isa_name(index));
    return isas;
}

static struct contenders contenders_of_kind(enum contender_kind kind) {
    struct contenders all = known_contenders();
    struct contenders some = {0};
    FOR_EACH (contender, all)
        if ((*contender)->kind == kind)
            APPEND(some, *contender);
    return some;
}

static json_t *names_to_json(struct names names) {
    return JSON_ARRAY_OF(name, names, json_string(*name));
}

/* Each of these adds a table to the document, and returns the same as JSON. */

static json_t *list_kernels(struct document *document) {
    add_heading(document, "kernels", "Kernels (auto picks one for each row)");
    add_table(document, "name|top-k|top-p|how it works");
    json_t *list = json_array();
    for (size_t index = 0; tkp_kernel_name(index); index++) {
        const char *name = tkp_kernel_name(index);
        struct names top_k = isas_of(name, TKP_SLOT_TOP_K);
        struct names top_p = isas_of(name, TKP_SLOT_TOP_P);
        add_entry(document, "%s", name);
        add_entry(document, "%s", join_text(" ", top_k));
        add_entry(document, "%s", join_text(" ", top_p));
        add_entry(document, "%s", tkp_kernel_summary(index));
        json_array_append_new(list, json_pack("{ss so so ss}", "name", name, "top_k",
                                              names_to_json(top_k), "top_p", names_to_json(top_p),
                                              "summary", tkp_kernel_summary(index)));
    }
    return list;
}

static json_t *list_contenders(struct document *document, enum contender_kind kind,
                               const char *heading) {
    struct contenders contenders = contenders_of_kind(kind);
    if (contenders.count > 0) {
        add_heading(document, contender_kind_names[kind], "%s", heading);
        add_table(document, "name|built|what is timed");
    }
    json_t *list = json_array();
    FOR_EACH (contender, contenders) {
        const struct description *description = &(*contender)->description;
        bool is_built = !(*contender)->lacks;
        add_entry(document, "%s", description->name);
        add_entry(document, "%s", is_built ? "yes" : "no");
        add_entry(document, "%s", description->summary);
        json_array_append_new(list, json_pack("{ss sb ss}", "name", description->name, "built",
                                              is_built, "summary", description->summary));
    }
    return list;
}

static json_t *list_dists(struct document *document) {
    add_heading(document, "distributions", "Distributions");
    add_table(document, "name|group|>vocabulary|rows");
    json_t *list = json_array();
    struct dists dists = known_dists();
    FOR_EACH (dist, dists) {
        const struct description *description = &(*dist)->description;
        int64_t vocab = (*dist)->vocab;
        add_entry(document, "%s", description->name);
        add_entry(document, "%s", description->group);
        add_entry(document, "%s", vocab ? number_text((double)vocab) : "");
        add_entry(document, "%s", description->summary);
        json_array_append_new(list, json_pack("{ss ss so ss}", "name", description->name, "group",
                                              description->group, "vocab",
                                              vocab ? json_integer(vocab) : json_null(), "summary",
                                              description->summary));
    }
    return list;
}

static void add_hardware(struct document *document, const struct machine *machine,
                         const struct build *build) {
    add_heading(document, "hardware", "Hardware");
    add_text(document, "%s (%s), %s. CPUs available: %" PRId64 ". Instruction sets: %s.",
             machine->cpu, machine->arch, machine->os, machine->cpus, machine->isas);
    add_text(document,
             "Timing runs on CPU %" PRId64 " (%s%s%s), with caches of %" PRId64 ", %" PRId64
             " and %" PRId64 " KB.",
             machine->cpu_index, machine->core_kind, *machine->core_kind ? " core, " : "",
             machine->pinned ? "pinned" : "not pinned", machine->cache_bytes[0] / 1024,
             machine->cache_bytes[1] / 1024, machine->cache_bytes[2] / 1024);
    add_text(document, "topkp %s, built by %s with %s; %s.", build->version, build->compiler,
             build->flags, build->libraries);
    if (!TKP_THREADS)
        add_text(document, "This build lacks pthreadpool, so a batch runs on one thread.");
}

static void print_listing(const struct machine *machine, bool as_json) {
    struct build build = this_build();
    struct document document = {0};
    json_t *listing = json_object();
    json_object_set_new(listing, "kernels", list_kernels(&document));
    json_object_set_new(listing, "isas", names_to_json(isas_of(NULL, TKP_SLOT_TOP_K)));
    json_object_set_new(listing, "peers", list_contenders(&document, CONTENDER_PEER, "Peers"));
    json_object_set_new(listing, "limits", list_contenders(&document, CONTENDER_LIMIT, "Limits"));
    json_object_set_new(listing, "plugins",
                        list_contenders(&document, CONTENDER_PLUGIN, "Plug-ins"));
    json_object_set_new(listing, "distributions", list_dists(&document));
    json_object_set_new(listing, "machine", machine_to_json(machine));
    json_object_set_new(listing, "build", build_to_json(&build));
    add_hardware(&document, machine, &build);
    if (as_json)
        print_json(json_incref(listing));
    else
        print_document(&document, stdout);
    json_decref(listing);
}

static bool run(struct invocation *invocation, struct failure *failure) {
    static const char *cpu;
    static const char **plugins;
    const struct poptOption options[] = {
        {"cpu", 0, POPT_ARG_STRING, &cpu, 0, "a CPU's number, performance, efficiency or low-power",
         "CPU"},
        {"plugin", 0, POPT_ARG_ARGV, &plugins, 0, "list a plug-in's functions too", "FILE"},
        POPT_TABLEEND};
    if (!parse_options(invocation, options, failure))
        return false;
    for (const char **plugin = plugins; plugin && *plugin; plugin++)
        if (!load_plugin(*plugin, failure))
            return false;
    struct machine machine;
    if (!place_thread(cpu, &machine, failure))
        return false;
    print_listing(&machine, invocation->json);
    return true;
}

const struct command list_command = {
    .name = "list",
    .operands = "",
    .summary = "List the kernels, instruction sets, peers, distributions and hardware",
    .example = "topkp list --json",
    .run = run,
};

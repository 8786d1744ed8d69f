/* topkp list: what can be measured here, and on what hardware. */
#include "harness/analysis/naming.h"
#include "harness/cli/command.h"
#include "harness/measure/bench.h"
#include "harness/peers/peers.h"
#include "harness/report/document.h"
#include "harness/results/results.h"

#include <string.h>

static json_t *isas_filling(const char *kernel, tkp_slot slot) {
    json_t *isas = json_array();
    for (size_t index = 0; tkp_isa_name(index); index++)
        if (!kernel || tkp_kernel_fills(kernel, tkp_isa_name(index), slot))
            append_json(&isas, json_string(tkp_isa_name(index)));
    return isas;
}

static json_t *list_kernels(void) {
    json_t *list = json_array();
    for (size_t index = 0; tkp_kernel_name(index); index++) {
        const char *name = tkp_kernel_name(index);
        append_json(&list, json_pack("{ss so so ss}", "name", name, "top_k",
                                     isas_filling(name, TKP_SLOT_TOP_K), "top_p",
                                     isas_filling(name, TKP_SLOT_TOP_P), "summary",
                                     tkp_kernel_summary(index)));
    }
    return list;
}

static json_t *list_peers(void) {
    json_t *list = json_array();
    for (const struct peer *peer = peers; peer->name; peer++)
        append_json(&list, json_pack("{ss sb ss}", "name", peer->name, "built", peer->calls != NULL,
                                     "summary", peer->summary));
    return list;
}

static json_t *list_dists(const struct workload *workload) {
    json_t *list = json_array();
    for (size_t index = 0; workload_dist(workload, index); index++) {
        const struct dist *dist = workload_dist(workload, index);
        append_json(&list,
                    json_pack("{ss ss so ss}", "name", dist->name, "group",
                              dist_group_names[dist->kind], "vocab",
                              dist->vocab ? json_integer((json_int_t)dist->vocab) : json_null(),
                              "summary", dist->summary));
    }
    return list;
}

static void add_value(struct document *document, const json_t *value) {
    char words[256] = "";
    for (size_t index = 0; index < json_array_size(value); index++)
        snprintf(words + strlen(words), sizeof words - strlen(words), "%s%s", index ? " " : "",
                 json_string_value(json_array_get(value, index)));
    if (json_is_integer(value))
        add_cell(document, "%" JSON_INTEGER_FORMAT, json_integer_value(value));
    else if (json_is_boolean(value))
        add_cell(document, "%s", json_is_true(value) ? "yes" : "no");
    else
        add_cell(document, "%s", json_is_string(value) ? json_string_value(value) : words);
}

/* The members of each object in the list are its line's columns. */
static void add_list(struct document *document, const json_t *list) {
    for (size_t index = 0; index < json_array_size(list); index++) {
        json_t *line = json_array_get(list, index);
        for (void *at = json_object_iter(line); at; at = json_object_iter_next(line, at))
            add_value(document, json_object_iter_value(at));
    }
}

static bool print_listing(const json_t *listing, const struct machine *machine,
                          const struct build *build, struct failure *failure) {
    struct document document = document_start();
    add_heading(&document, "kernels", "Kernels (auto picks one for each row)");
    add_table(&document, "llll", "name|top-k|top-p|how it works");
    add_list(&document, json_object_get(listing, "kernels"));
    add_heading(&document, "peers", "Peers");
    add_table(&document, "lll", "name|built|what is timed");
    add_list(&document, json_object_get(listing, "peers"));
    add_heading(&document, "distributions", "Distributions");
    add_table(&document, "llrl", "name|group|vocabulary|rows");
    add_list(&document, json_object_get(listing, "distributions"));
    add_heading(&document, "hardware", "Hardware");
    add_text(&document, "%s (%s), %s. CPUs available: %zu. Instruction sets: %s.", machine->cpu,
             machine->arch, machine->os, machine->cpus, machine->isas);
    add_text(&document, "Timing runs on CPU %zu (%s%s%s), with caches of %zu, %zu and %zu KB.",
             machine->cpu_index, machine->core_kind, *machine->core_kind ? " core, " : "",
             machine->pinned ? "pinned" : "not pinned", machine->cache_bytes[0] / 1024,
             machine->cache_bytes[1] / 1024, machine->cache_bytes[2] / 1024);
    add_text(&document, "topkp %s, built by %s with %s; %s.", build->version, build->compiler,
             build->flags, build->libraries);
    return print_document(&document, stdout, failure);
}

static bool list(const struct bench *bench, bool json, struct failure *failure) {
    struct build build = this_build();
    json_t *listing = json_pack("{so so so so so so}", "kernels", list_kernels(), "isas",
                                isas_filling(NULL, TKP_SLOT_TOP_K), "peers", list_peers(),
                                "distributions", list_dists(bench->workload), "machine",
                                machine_to_json(&bench->machine), "build", build_to_json(&build));
    if (json || !listing)
        return print_json(listing, failure);
    bool ok = print_listing(listing, &bench->machine, &build, failure);
    json_decref(listing);
    return ok;
}

static bool run(struct invocation *invocation, struct failure *failure) {
    struct axis_options axes;
    axis_options_init(&axes, OFFER(OPTION_CPU));
    struct bench *bench = parse_options(invocation, axes.table, failure)
                              ? bench_open(invocation->argv[0], &axes, failure)
                              : NULL;
    bool ok = bench && list(bench, invocation->json, failure);
    bench_close(bench);
    axis_options_free(&axes);
    return ok;
}

const struct command list_command = {
    .name = "list",
    .operands = "",
    .summary = "List the kernels, instruction sets, peers, distributions and hardware",
    .example = "topkp list --json",
    .run = run,
};

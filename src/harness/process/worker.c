#include "harness/process/worker.h"

#include "harness/process/child.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_ITEMS = 1024 };

/* Followed by the items. Both ends are the same program, so plain bytes will do. */
struct request {
    struct build build;
    struct effort effort;
    size_t count;
};

static bool run_worker(int argc, const char **argv, uint64_t seed, FILE *input, FILE *output,
                       struct failure *failure) {
    const char **arguments = calloc((size_t)argc + 3, sizeof *arguments);
    if (!arguments)
        return fail(failure, "out of memory");
    char seed_option[32];
    snprintf(seed_option, sizeof seed_option, "--seed=%" PRIu64, seed);
    /* The last --seed counts, and options end at "--". */
    int options = 0;
    while (options < argc && strcmp(argv[options], "--") != 0)
        options++;
    memcpy(arguments, argv, (size_t)options * sizeof *argv);
    arguments[options] = "--" WORKER_OPTION;
    arguments[options + 1] = seed_option;
    memcpy(arguments + options + 2, argv + options, (size_t)(argc - options) * sizeof *argv);
    struct child_end end;
    bool ok = run_child(arguments, input, output, &end, failure);
    free(arguments);
    return ok && (end.status == 0 ||
                  fail(failure, "a measuring process (%s) failed: %s", argv[0], end.last_line));
}

bool measure_in_worker(int argc, const char **argv, uint64_t seed, struct effort effort,
                       struct measurement *items, size_t count, struct failure *failure) {
    FILE *input = open_scratch_file(failure);
    FILE *output = input ? open_scratch_file(failure) : NULL;
    bool ok = output != NULL;
    if (ok) {
        fwrite(&(struct request){this_build(), effort, count}, sizeof(struct request), 1, input);
        fwrite(items, sizeof *items, count, input);
        ok = run_worker(argc, argv, seed, input, output, failure);
        rewind(output);
        ok = ok && (fread(items, sizeof *items, count, output) == count ||
                    fail(failure, "a measuring process sent too little"));
        fclose(output);
    }
    if (input)
        fclose(input);
    return ok;
}

bool serve_as_worker(struct bench *bench, struct failure *failure) {
    struct request request;
    struct build build = this_build();
    if (fread(&request, sizeof request, 1, stdin) != 1 || request.count > MAX_ITEMS ||
        strncmp(request.build.id, build.id, sizeof build.id) != 0)
        return fail(failure, "the request is not from this build; was topkp rebuilt meanwhile?");
    struct measurement *items = calloc(request.count, sizeof *items);
    if (!items)
        return fail(failure, "out of memory");
    bool ok = (fread(items, sizeof *items, request.count, stdin) == request.count ||
               fail(failure, "the request is cut short")) &&
              measure_cells(bench, request.effort, items, request.count, failure);
    if (ok)
        fwrite(items, sizeof *items, request.count, stdout);
    free(items);
    return ok;
}

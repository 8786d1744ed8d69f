/* Times samplers inside llama.cpp's decode loop. docs/llama-cpp.md has the method. */
#include "../clock.h"
#include "table.h"

#include <err.h>
#include <popt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct name_list {
    size_t count;
    const char *names[MAX_CONTENDERS];
};

struct options {
    struct name_list jobs, routes;
    const char *isa; /* NULL for the best */
    int steps, threads, summary;
};

/* A quick wrong answer must not count. Without edits, top-k and greedy bound the token's rank. */
static void check_token(const struct contender *contender, const struct step *step,
                        llama_token token) {
    const struct job *job = contender->job;
    if (token < 0 || (size_t)token >= step->vocab)
        errx(1, "%s drew no token for %s", contender->route, job->name);
    int32_t kept = job->temperature == 0 ? 1 : job->top_k;
    int32_t rank = 1;
    for (size_t id = 0; id < step->vocab; id++)
        rank += step->logits[id] > step->logits[token];
    if (kept > 0 && rank > kept && job_has_no_edits(job))
        errx(1, "%s drew a token of rank %d for %s", contender->route, rank, job->name);
}

static void take_turn(const struct engine *engine, size_t index, struct run *run, size_t who) {
    struct contender *contender = &run->contenders[who];
    double before_model = microseconds();
    struct step step = decode(engine, index);
    prepare_contender(contender, index);
    /* This reading also brings back the clock's own code, which the model has pushed out. */
    double after_model = microseconds();

    double start = microseconds();
    llama_token token = contender->sample(contender, &step);
    double middle = microseconds();
    contender->sample(contender, &step);
    double end = microseconds();

    run->timings[who].model[index] = after_model - before_model;
    run->timings[who].first[index] = middle - start;
    run->timings[who].again[index] = end - middle;
    if (contender->job)
        check_token(contender, &step, token);
}

/* The text is decoded once for each contender, and each step goes to the contenders in an order of
 * its own. So all meet the same rows, none follows the same one each time, and a row comes round
 * again only after the whole text. */
static void take_turns(const struct engine *engine, struct run *run) {
    static uint8_t order[MAX_STEPS][MAX_CONTENDERS];
    for (size_t index = 0; index < run->steps; index++) {
        for (size_t who = 0; who < run->count; who++) {
            size_t place = (size_t)(tkp_uniform(index, who) * (double)(who + 1));
            order[index][who] = order[index][place];
            order[index][place] = who;
        }
    }
    /* A sampler's very first call allocates. These times are overwritten. */
    for (size_t who = 0; who < run->count; who++)
        take_turn(engine, 0, run, who);
    for (size_t round = 0; round < run->count; round++) {
        for (size_t index = 0; index < run->steps; index++)
            take_turn(engine, index, run, order[index][round]);
    }
}

static const struct job *job_named(const char *name) {
    for (const struct job *job = jobs; job->name; job++) {
        if (strcmp(job->name, name) == 0)
            return job;
    }
    warnx("there is no job '%s'. The jobs are:", name);
    for (const struct job *job = jobs; job->name; job++)
        fprintf(stderr, "  %-18s%s\n", job->name, job->title);
    exit(2);
}

static const char *usable_isa(const char *asked) {
    const char *found = NULL;
    for (size_t i = 0; tkp_isa_name(i); i++) {
        if (!asked || strcmp(asked, tkp_isa_name(i)) == 0)
            found = tkp_isa_name(i);
    }
    if (!found)
        errx(2, "'%s' is no instruction set that runs here", asked);
    return found;
}

static void time_model(const char *path, const struct options *options) {
    static struct run run;
    run.contenders[0] = open_bare_read(usable_isa(options->isa));
    run.count = 1;
    struct engine engine = open_engine(path, options->steps, options->threads);
    run.vocab = engine.vocab;
    run.steps = engine.steps;
    for (size_t i = 0; i < options->jobs.count; i++) {
        const struct job *job = job_named(options->jobs.names[i]);
        for (size_t j = 0; j < options->routes.count; j++) {
            const char *route = options->routes.names[j];
            if (route_can_do(route, job))
                run.contenders[run.count++] = open_contender(job, route, options->isa, &engine);
        }
    }
    take_turns(&engine, &run);
    print_rows(&run, options->summary);
    for (size_t who = 0; who < run.count; who++)
        close_contender(&run.contenders[who]);
    close_engine(&engine);
}

static struct name_list split(char *text) {
    struct name_list list = {0};
    while (text && list.count < MAX_CONTENDERS)
        list.names[list.count++] = strsep(&text, ",");
    return list;
}

int main(int argc, const char **argv) {
    enum { STRING = POPT_ARG_STRING | POPT_ARGFLAG_SHOW_DEFAULT };
    enum { NUMBER = POPT_ARG_INT | POPT_ARGFLAG_SHOW_DEFAULT };
    char *job_names = (char[]){"chain,penalties,top_p,min_p,greedy"};
    char *routes = (char[]){THEIR_ROUTE "," RAW_ROUTE "," SAMPLER_ROUTE};
    struct options options = {.steps = 50, .threads = 1};
    const struct poptOption table[] = {
        {"job", 0, STRING, &job_names, 0, "what to sample with; an unknown name lists all", "LIST"},
        {"route", 0, STRING, &routes, 0,
         "who samples; also the path of a libtopkp, or of a shared object with a sample_row",
         "LIST"},
        {"isa", 0, POPT_ARG_STRING, &options.isa, 0, "for topkp and the read (the best)", "NAME"},
        {"steps", 0, NUMBER, &options.steps, 0, "timed steps for each contender", "N"},
        {"threads", 0, NUMBER, &options.threads, 0, "the model's threads", "N"},
        {"summary", 0, POPT_ARG_NONE, &options.summary, 0, "a row for each job", NULL},
        POPT_AUTOHELP POPT_TABLEEND};
    poptContext parser = poptGetContext(NULL, argc, argv, table, 0);
    poptSetOtherOptionHelp(parser, "[OPTION...] MODEL.gguf...");
    int status = poptGetNextOpt(parser);
    if (status < -1)
        errx(2, "%s: %s", poptBadOption(parser, 0), poptStrerror(status));
    if (!poptPeekArg(parser))
        errx(2, "name a model; see --help");
    if (options.steps < 1 || options.steps > MAX_STEPS || options.threads < 1)
        errx(2, "--steps must be 1 to %d, and --threads at least 1", MAX_STEPS);
    options.jobs = split(job_names);
    options.routes = split(routes);
    if (options.jobs.count * options.routes.count >= MAX_CONTENDERS)
        errx(2, "jobs times routes must be under %d", MAX_CONTENDERS);
    for (size_t i = 0; options.summary && i < options.routes.count; i++) {
        if (strchr(options.routes.names[i], '/'))
            errx(2, "--summary has no column for %s", options.routes.names[i]);
    }

    print_titles(options.summary);
    while (poptPeekArg(parser))
        time_model(poptGetArg(parser), &options);
    poptFreeContext(parser);
    return 0;
}

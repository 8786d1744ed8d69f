/* Times samplers inside llama.cpp's decode loop, and prints CSV. docs/llama-cpp.md has the method.
 */
#include "engine.h"

#include <err.h>
#include <popt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { MAX_CONTENDERS = 64, MAX_STEPS = 1000, ORDER_SEED = 1 };

/* Microseconds, at each step of the text. */
struct timings {
    double model[MAX_STEPS], first[MAX_STEPS], again[MAX_STEPS];
};

static struct {
    char *jobs, *routes, *isa;
    int steps, threads;
} options = {"chain,top_p,min_p,greedy", "llama.cpp,sampler,raw", .steps = 40, .threads = 1};

static struct contender contenders[MAX_CONTENDERS];
static struct timings timings[MAX_CONTENDERS];
static size_t contender_count;

static double microseconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e6 + (double)now.tv_nsec / 1e3;
}

/* A quick wrong answer must not count. Without edits, top-k and greedy bound the token's rank. */
static void check_token(const struct contender *contender, const struct step *step,
                        llama_token token) {
    const struct job *job = contender->job;
    if (token < 0 || (size_t)token >= step->vocab)
        errx(1, "%s drew no token for %s", contender->route, job->name);
    size_t kept = job->temperature == 0 ? 1 : job->top_k > 0 ? (size_t)job->top_k : step->vocab;
    size_t rank = 0;
    for (size_t id = 0; id < step->vocab; id++)
        rank += step->logits[id] > step->logits[token];
    if (rank >= kept)
        errx(1, "%s drew a token of rank %zu for %s", contender->route, rank + 1, job->name);
}

static void take_turn(const struct engine *engine, size_t index, size_t who) {
    struct contender *contender = &contenders[who];
    double before_model = microseconds();
    struct step step = decode(engine, index);
    /* The model has pushed out the clock's code and the contender's record too. Bring them back. */
    contender->uniform = (double)(index * 37 % 100) / 100;
    llama_token (*volatile sample)(struct contender *, const struct step *) = contender->sample;
    double after_model = microseconds();

    double start = microseconds();
    llama_token token = sample(contender, &step);
    double middle = microseconds();
    sample(contender, &step);
    double end = microseconds();

    timings[who].model[index] = after_model - before_model;
    timings[who].first[index] = middle - start;
    timings[who].again[index] = end - middle;
    if (contender->job)
        check_token(contender, &step, token);
}

/* The text is decoded once for each contender, and each step goes to the contenders in an order of
 * its own. So all meet the same rows, none follows the same one each time, and a row comes round
 * again only after the whole text. */
static void take_turns(const struct engine *engine) {
    static uint8_t order[MAX_STEPS][MAX_CONTENDERS];
    for (size_t index = 0; index < (size_t)options.steps; index++) {
        for (size_t who = 0; who < contender_count; who++) {
            size_t place = (size_t)(tkp_uniform(ORDER_SEED + index, who) * (double)(who + 1));
            order[index][who] = order[index][place];
            order[index][place] = who;
        }
    }
    /* A sampler's very first call allocates. */
    for (size_t who = 0; who < contender_count; who++)
        take_turn(engine, 0, who);
    for (size_t round = 0; round < contender_count; round++) {
        for (size_t index = 0; index < (size_t)options.steps; index++)
            take_turn(engine, index, order[index][round]);
    }
}

static int compare_times(const void *left, const void *right) {
    double a = *(const double *)left;
    double b = *(const double *)right;
    return (a > b) - (a < b);
}

static double quantile(double *times, double share) {
    qsort(times, options.steps, sizeof *times, compare_times);
    return times[(size_t)(share * options.steps)];
}

/* Three significant digits, or a whole number. */
static void print_number(double value) {
    printf(",%.*f", value < 0.9995 ? 3 : value < 9.995 ? 2 : value < 99.95, value);
}

static void print_row(size_t vocab, size_t who) {
    const struct job *job = contenders[who].job;
    double first = quantile(timings[who].first, 0.5);
    printf("%zu,\"%s\",%s", vocab, job ? job->title : "", contenders[who].route);
    print_number(first);
    print_number(quantile(timings[who].first, 0.25));
    print_number(quantile(timings[who].first, 0.75));
    print_number(quantile(timings[who].again, 0.5));
    size_t theirs = 0;
    for (size_t other = 0; other < contender_count; other++) {
        if (contenders[other].job == job && strcmp(contenders[other].route, "llama.cpp") == 0)
            theirs = other;
    }
    if (theirs > 0)
        print_number(quantile(timings[theirs].first, 0.5) / first);
    else
        printf(",");
    print_number(100 * first / (first + quantile(timings[who].model, 0.5)));
    printf("\n");
}

static const struct job *job_named(const char *name) {
    for (const struct job *job = jobs; job->name; job++) {
        if (strcmp(job->name, name) == 0)
            return job;
    }
    errx(2, "there is no job '%s'; see --help", name);
}

static size_t split(const char *list, char **items) {
    size_t count = 0;
    for (char *rest = strdup(list); rest && count < MAX_CONTENDERS;)
        items[count++] = strsep(&rest, ",");
    return count;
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

static void time_model(const char *path) {
    static char *job_names[MAX_CONTENDERS];
    static char *routes[MAX_CONTENDERS];
    size_t job_count = split(options.jobs, job_names);
    size_t route_count = split(options.routes, routes);
    if (job_count * route_count >= MAX_CONTENDERS)
        errx(2, "jobs times routes must be under %d", MAX_CONTENDERS);
    contender_count = 0;
    contenders[contender_count++] = open_bare_read(usable_isa(options.isa));
    for (size_t job = 0; job < job_count; job++) {
        for (size_t route = 0; route < route_count; route++)
            contenders[contender_count++] =
                open_contender(job_named(job_names[job]), routes[route], options.isa);
    }

    struct engine engine = open_engine(path, options.steps, options.threads);
    take_turns(&engine);
    for (size_t who = 0; who < contender_count; who++) {
        print_row(engine.vocab, who);
        close_contender(&contenders[who]);
    }
    close_engine(&engine);
}

int main(int argc, const char **argv) {
    enum { STRING = POPT_ARG_STRING | POPT_ARGFLAG_SHOW_DEFAULT };
    enum { NUMBER = POPT_ARG_INT | POPT_ARGFLAG_SHOW_DEFAULT };
    const struct poptOption table[] = {
        {"job", 0, STRING, &options.jobs, 0, "what to sample with", "LIST"},
        {"route", 0, STRING, &options.routes, 0,
         "who samples; also the path of a libtopkp, or of a shared object with a sample_row",
         "LIST"},
        {"isa", 0, POPT_ARG_STRING, &options.isa, 0, "for topkp and the read (the best)", "NAME"},
        {"steps", 0, NUMBER, &options.steps, 0, "timed steps for each contender", "N"},
        {"threads", 0, NUMBER, &options.threads, 0, "the model's threads", "N"},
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

    puts("Logits,Job,Route,\"First call, µs\",Lower quartile,Upper quartile,\"Called again, µs\","
         "Speed-up,\"Share of a token, %\"");
    while (poptPeekArg(parser))
        time_model(poptGetArg(parser));
    poptFreeContext(parser);
    return 0;
}

/* What a kernel is given and what it must return. docs/add-a-kernel.md is the guide. */
#ifndef TKP_KERNEL_H
#define TKP_KERNEL_H

#include "kernels/buckets.h"
#include "kernels/hot.h"
#include "kernels/mass.h"
#include "kernels/row.h"

/* Every array of a job has room for the vocabulary and this many entries more, so that vector code
 * may write and read past the end of a list. */
#define LIST_PADDING (2 * TILE_SIZE)

/* Unmasked tokens, in id order or in rank order. Either way, equal logits stand in id order. */
struct tokens {
    float *logits;
    uint32_t *ids;
    size_t count;
    bool ranked;
    /* Filled in by weigh(): */
    float *weights;
    uint64_t mass;
    struct weighing weighing; /* its inverse temperature is 0 where there are no weights */
};

/* Where a list ends: with `ties` of the tokens at `logit`, leaving out `surplus` of them. The
 * counts must be those that comparing floats gives. */
struct cut {
    float logit;
    size_t ties, surplus; /* with no surplus, `ties` means nothing */
    size_t count;         /* tokens kept in all */
    uint64_t mass;        /* theirs, in a cut by mass */
};

struct extent {
    float lowest, highest;
    size_t unmasked;
};

/* The filters that a list has yet to pass, in the order in which they act. */
struct filters {
    size_t k;
    bool has_top_p, has_min_p;
    float inverse_temperature; /* top-p's */
    double p;
    /* The weight that top-p's total has beyond the list. If any, the list holds all that min-p
     * keeps. */
    float unlisted_low, unlisted_high;
    double min_p_offset; /* from the best logit down to the least that min-p keeps */
    size_t min_keep;
    tkp_ties ties;
};

/* A row of which only the token is wanted. */
struct draw {
    double uniform;
    float inverse_temperature;
    int32_t token; /* -1 until it is drawn */
    /* For the top-p slot, which may draw the token itself. Where the draw is from the nucleus as
     * that is weighed, any cut that draws the same token will do. */
    const struct filters *filters;
    bool is_from_nucleus;
};

struct job;

/* Either slot may be NULL. Both return TKP_ERROR_ROW_NAN for a row that holds one, and otherwise
 * TKP_OK, with no tokens if all are masked. */
struct kernel_slots {
    const char *summary;
    /* Lists the best k tokens, or all that are unmasked, 1 <= k <= vocab. It may list more, but
     * never one without all that have a higher logit. The caller trims and sorts what needs it. */
    tkp_status (*top_k)(struct job *job, size_t k);
    /* Lists and weighs a prefix by rank that holds the nucleus, the shortest prefix to reach
     * nucleus_mass(), and says where that ends. 0 <= p < 1. */
    tkp_status (*top_p)(struct job *job, double p, float inverse_temperature, struct cut *nucleus);
    /* Optional. Tries to do top_k's work on a row with edits before it has its patches, so as to
     * work out only those that matter. After false, top_k gets the row with all of them. */
    bool (*top_k_unpatched)(struct job *job, size_t k);
};

/* A kernel, and the kind of row that it was chosen for. */
struct recent_choice {
    size_t vocab;
    double value; /* k or p */
    tkp_dtype dtype;
    const struct primitives *ops;
    struct kernel_slots slots;
};

#define FEW_TOKENS ((size_t)128)
#define FEW_GROUPS ((size_t)512)
#define LARGEST_MODEL ((size_t)262144) /* tokens */

/* All the arrays of an everyday call. They lie inside the job, since each further page would be one
 * more wait for memory. Each has room for two lines of padding. */
struct near_arrays {
    _Alignas(64) float logits[FEW_TOKENS + 2 * LINE_SIZE];
    uint32_t ids[FEW_TOKENS + 2 * LINE_SIZE];
    float groups[FEW_GROUPS + 2 * LINE_SIZE];
    float maxima[LARGEST_MODEL / TILE_SIZE + 3 * LINE_SIZE];
};

/* One row's work. A context keeps one of these for each thread. */
struct job {
    const struct primitives *ops;
    struct tokens tokens; /* the result; it comes empty, unranked and unweighed */
    float *maxima;        /* each tile's largest logit, after find_maxima() */
    void *scratch[2];     /* 8 bytes a token each; primitives overwrite them where they say so */
    struct {
        float *logits;
        uint32_t *ids;
    } long_list; /* where the tokens are, unless collect_few() listed them */
    struct bucket_scale buckets;
    struct draw *draw;    /* in the top-p slot; NULL where the nucleus itself is wanted */
    unsigned cold_parts;  /* those that this call has yet to fetch */
    unsigned rough_tails; /* a bit for each recent row, set if its top-p needed a rough pass */
    /* What the last row asked for is kept, since the rules and the logarithm's code are far away.
     */
    double min_p, log_of_min_p;
    struct recent_choice choices[2]; /* by slot */
    struct edits edits;              /* the row's, if it has any */
    struct row row;
    struct near_arrays near;
    float window[TILE_SIZE]; /* the edits' */
};

/* An engine's own records, such as llama.cpp's {id, logit, p}. */
struct records {
    const int32_t *ids;
    float *logits;
    size_t stride, count; /* the stride is in members of 4 bytes */
};

/* record_maxima() takes records of two floats, or of this many. */
#define MOST_RECORD_FLOATS 3

/* How closely mass_in_tiles() works. Each step is about three times slower than the last. */
enum precision { PRECISION_ROUGH, PRECISION_FINE, PRECISION_EXACT };

/* Where an instruction set's hot code lies. */
struct hot_code {
    struct memory_range first, tables, edits, top_p, rank, patches, cuts;
    void (*exp)(void); /* SLEEF's; not to be called */
};

/* The steps that kernels and the core are built from, compiled once for each instruction set.
 * primitives/primitives.h describes them. */
struct primitives {
    struct hot_code code;
    size_t most_k_of_few; /* a larger k may well be too many for collect_few() */
    void (*open_row)(struct row *row, const void *logits, tkp_dtype dtype, size_t vocab);
    void (*edit_row)(struct job *job, const tkp_params *params);
    void (*patch_above)(struct job *job, float floor);
    bool (*edit_few)(struct job *job, float floor);
    void (*patch_records)(struct job *job, const tkp_params *params, struct records records,
                          size_t vocab);
    float (*find_maxima)(struct job *job, float *groups, size_t group_count);
    float (*stored_maxima)(struct job *job, float *groups, size_t group_count);
    float (*find_total)(struct job *job, float inverse_temperature, struct rough_total *total);
    tkp_status (*short_top_k)(struct job *job, size_t k);
    tkp_status (*short_softmax)(const struct row *row, float *out);
    size_t (*take_sample)(const struct row *row, size_t lines, float *sample);
    tkp_status (*collect)(struct job *job, const float *maxima, float floor, size_t enough);
    bool (*collect_few)(struct job *job, float floor);
    float (*floor_of_best)(struct job *job, float *values, size_t count, size_t k, size_t slack);
    struct cut (*cut_by_count)(struct job *job, size_t k);
    struct cut (*cut_by_mass)(struct job *job, uint64_t mass);
    struct cut (*cut_by_logit)(struct tokens *tokens, float floor);
    struct extent (*extent)(struct tokens *tokens);
    void (*trim)(struct tokens *tokens, struct cut cut, tkp_ties ties);
    void (*rank)(struct job *job);
    void (*rank_first)(struct job *job, size_t k);
    void (*weigh)(struct tokens *tokens, struct weighing weighing);
    struct bracket (*mass_in_tiles)(const struct row *row, size_t first, size_t count,
                                    struct weighing weighing, float ceiling,
                                    enum precision precision);
    bool (*unlisted_mass)(struct job *job, const struct rough_total *total, float best,
                          struct bracket *mass);
    bool (*draw_from_few)(struct job *job, const struct filters *filters, struct draw *draw);
    size_t (*draw_from_list)(const struct tokens *tokens, struct cut cut, double uniform);
    bool (*draw_holds)(const struct tokens *tokens, struct cut cut, double uniform, uint64_t more);
    size_t (*draw_from_row)(struct job *job, struct weighing weighing, double uniform,
                            double *total);
    size_t (*count_unmasked)(const struct row *row);
    double (*total_weight)(const struct row *row, struct weighing weighing, struct bracket *blocks);
    void (*softmax)(const struct row *row, struct weighing weighing, double total, float *out);
    void (*cumsum)(const void *values, tkp_dtype dtype, size_t count, float *out);
    void (*mask_row)(const struct job *job, void *out);
    void (*write_row)(const struct row *row, void *out);
    void (*unpack_records)(const float *first, size_t stride, size_t count, float *row);
    bool (*record_maxima)(const float *first, size_t stride, size_t tiles, float *maxima);
};

/* A kernel's file ends with KERNEL(name) = {.summary = ..., .top_k = ..., .top_p = ...}. */
#define KERNEL(name) const struct kernel_slots PER_ISA(tkp_kernel_##name)

void tkp_fetch_parts(struct job *job, unsigned parts);

/* Fetches the code and the arrays of these parts, once in a call. */
ALWAYS_INLINE void fetch_parts(struct job *job, unsigned parts) {
    if (job->cold_parts & parts)
        tkp_fetch_parts(job, parts);
}

static inline void clear_tokens(struct job *job) {
    struct tokens *tokens = &job->tokens;
    tokens->logits = job->long_list.logits;
    tokens->ids = job->long_list.ids;
    tokens->count = 0;
    tokens->ranked = false;
    tokens->weighing.inverse_temperature = 0;
}

/* The cut that reaches `goal` within `equal` tokens of `each` mass, after those above them. */
static inline struct cut cut_among_equals(float logit, size_t equal, uint64_t each, size_t above,
                                          uint64_t mass_above, uint64_t goal) {
    /* NOLINTNEXTLINE(clang-analyzer-core.DivideZero): these tokens carry the mass past the goal */
    size_t ties = (goal - mass_above + each - 1) / each;
    return (struct cut){logit, ties, equal - ties, above + ties, mass_above + ties * each};
}

/* The cut that drops nothing. */
static inline struct cut whole_list(const struct tokens *tokens) {
    return (struct cut){.logit = LOWEST_LOGIT, .count = tokens->count, .mass = tokens->mass};
}

static inline float best_of_list(struct job *job) {
    if (job->tokens.count == 1)
        return job->tokens.logits[0];
    struct weighing known = job->tokens.weighing;
    return known.inverse_temperature != 0 ? known.best : job->ops->extent(&job->tokens).highest;
}

static inline struct weighing weighing_of_list(struct job *job, float inverse_temperature) {
    return (struct weighing){best_of_list(job), inverse_temperature};
}

/* Brackets the mass of a row's tokens below `ceiling`; of all its tokens if that is +inf. */
static inline struct bracket mass_below(const struct primitives *ops, const struct row *row,
                                        struct weighing weighing, float ceiling,
                                        enum precision precision) {
    return ops->mass_in_tiles(row, 0, row->tiles, weighing, ceiling, precision);
}

static inline uint64_t row_mass(const struct job *job, struct weighing weighing) {
    return mass_below(job->ops, &job->row, weighing, INFINITY, PRECISION_EXACT).low;
}

/* find_maxima() for a caller that needs no groups. */
static inline float best_of_row(struct job *job) {
    return job->ops->find_maxima(job, job->near.groups, LINE_SIZE);
}

/* collect(), after find_maxima(), where the list may well be short. */
static inline tkp_status collect_above(struct job *job, float floor, size_t enough) {
    bool is_long = RARELY(enough > job->ops->most_k_of_few) && enough < job->row.vocab;
    if (USUALLY(!is_long) && USUALLY(job->row.dtype != EDITED) &&
        USUALLY(job->ops->collect_few(job, floor)))
        return TKP_OK;
    fetch_parts(job, PART_CUTS);
    return job->ops->collect(job, job->maxima, floor, enough);
}

/* The status of a row with this largest logit, which is NaN if it holds one. */
static inline tkp_status status_of_best(float best) {
    if (best > immediate_float(-INFINITY))
        return TKP_OK;
    return isnan(best) ? TKP_ERROR_ROW_NAN : TKP_ERROR_ROW_MASKED;
}

/* The status of a row whose largest logit, from find_maxima(), is not above -inf. */
static inline tkp_status status_of_unusable(float best) {
    return isnan(best) ? TKP_ERROR_ROW_NAN : TKP_OK;
}

#endif

/* topkp: exact top-k, top-p and min-p sampling of language-model logits on a CPU.
 *
 * This header is the API reference. docs/semantics.md says which tokens each filter keeps.
 *
 * For the same row, parameters and uniform, the kept set and the drawn token are the same for
 * every kernel, instruction set, profile and thread count. (An x86 processor without FMA may differ
 * within the tolerances, and flushed denormals rank as zero.) The rounding mode must be the
 * default.
 *
 * The library has no global state, prints nothing, and reads neither files nor the environment.
 * A call uses up to 32 KB of stack, or 80 KB with the bucket128 kernel.
 *
 * Every `error` argument may be NULL; otherwise it is filled in when the call fails.
 * A bad argument or parameter fails the call before any output is written. A bad row (one that
 * holds a NaN, or only -inf, after its edits) gets its own status while the other rows complete,
 * and the call returns the status of the first bad row.
 */
#ifndef TOPKP_H
#define TOPKP_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#ifndef TKP_API
#define TKP_API __attribute__((visibility("default")))
#endif

#define TKP_MAX_VOCAB 4194304
#define TKP_MAX_ROWS 2147483647
#define TKP_MAX_THREADS 256
#define TKP_MAX_RULES 1024
#define TKP_MAX_BUCKETS 4096
#define TKP_MAX_LIST 16777216 /* entries in a row's logit_bias, prompt or history */

/* The library's version, as "major.minor.patch". */
TKP_API const char *tkp_version(void);

/* ---- Errors ---------------------------------------------------------------------------- */

typedef enum tkp_status {
    TKP_OK = 0,
    TKP_ERROR_ARGUMENT = 1,    /* a null pointer, a bad shape or an unknown name */
    TKP_ERROR_PARAMETER = 2,   /* a sampling parameter or uniform outside its range */
    TKP_ERROR_WORKSPACE = 3,   /* the caller's workspace is too small */
    TKP_ERROR_MEMORY = 4,      /* an allocation failed */
    TKP_ERROR_UNSUPPORTED = 5, /* this processor or build lacks what was asked for */
    TKP_ERROR_ROW_NAN = 6,     /* a row holds a NaN */
    TKP_ERROR_ROW_MASKED = 7   /* every token of a row is -inf */
} tkp_status;

typedef struct tkp_error {
    tkp_status status;
    int64_t row;       /* the row at fault, or -1 */
    char message[240]; /* one line that names the cause */
} tkp_error;

/* A fixed description of a status. */
TKP_API const char *tkp_status_string(tkp_status status);

/* ---- Logits and parameters ------------------------------------------------------------- */

typedef enum tkp_dtype { TKP_FLOAT32 = 0, TKP_FLOAT16 = 1, TKP_BFLOAT16 = 2 } tkp_dtype;

/* As an input stride: every row of the batch is the same row. */
#define TKP_SAME_ROW PTRDIFF_MIN

/* Rows of logits at any element-aligned address. Nothing outside a row is read. */
typedef struct tkp_batch {
    const void *logits;
    tkp_dtype dtype;
    size_t rows;            /* 0 to TKP_MAX_ROWS */
    size_t vocab;           /* 1 to TKP_MAX_VOCAB */
    ptrdiff_t stride;       /* elements from one row to the next, of either sign; 0 means `vocab` */
    tkp_status *row_status; /* optional: receives each row's status */
} tkp_batch;

typedef enum tkp_ties {
    TKP_TIES_EXACT = 0, /* the lower id ranks first; top-k keeps exactly k */
    TKP_TIES_KEEP = 1   /* the higher id ranks first; all that equal the k-th logit survive top-k */
} tkp_ties;

/* The next three point to the caller's arrays, which are read during a call and never kept. In a
 * list, the id -1 is padding and may stand anywhere. */
typedef struct tkp_id_list {
    const int32_t *ids;
    size_t count; /* 0 to TKP_MAX_LIST */
} tkp_id_list;

typedef struct tkp_bias_list {
    const int32_t *ids;  /* an id that repeats gets each of its values, in order */
    const float *values; /* finite, or -inf to ban the token whatever its logit */
    size_t count;        /* 0 to TKP_MAX_LIST */
} tkp_bias_list;

/* As xgrammar and llguidance fill it: token i is allowed if bit i % 32 of word i / 32 is set.
 * Tokens past the last word are masked, and bits past the vocabulary are ignored. */
typedef struct tkp_bitmask {
    const int32_t *words; /* NULL allows every token */
    size_t count;         /* of words */
} tkp_bitmask;

/* Start from TKP_PARAMS_INIT, which turns every filter and edit off. Operations take an array of
 * these and its length: 1 for the whole batch, or one for each row. */
typedef struct tkp_params {
    size_t size;        /* sizeof(tkp_params), so that later releases can add members */
    int64_t top_k;      /* off when <= 0 or >= the vocabulary */
    double top_p;       /* 0 to 1; 1 is off, 0 keeps the best token */
    double min_p;       /* 0 to 1; 0 is off */
    double temperature; /* 1e-30 to 1e30, or 0 for greedy: the lowest id among the best logits */
    int64_t min_keep;   /* >= 1: no filter keeps fewer unmasked tokens */
    tkp_ties ties;
    bool temperature_last; /* the filters see temperature 1, as in llama.cpp */

    /* Edits, made in this order before any filter, in float32. The logits are not written to. */
    tkp_bias_list logit_bias;  /* adds a value to a token's logit */
    double repetition_penalty; /* r > 0; 1 is off. Once for each token of `prompt` or `history`,
                                  a logit x > 0 becomes x / r, and any other x * r. */
    double frequency_penalty;  /* f; 0 is off. A token seen c > 0 times in `history` ... */
    double presence_penalty;   /* q; 0 is off. ... loses c * f + q. */
    tkp_id_list prompt;
    tkp_id_list history; /* for a window, pass only the window */
    tkp_bitmask allowed; /* masks every other token, whatever its logit */
} tkp_params;

/* clang-format off */
#define TKP_PARAMS_INIT                                                                            \
    { sizeof(tkp_params), 0, 1.0, 0.0, 1.0, 1, TKP_TIES_EXACT, false,                              \
      {NULL, NULL, 0}, 1.0, 0.0, 0.0, {NULL, 0}, {NULL, 0}, {NULL, 0} }
/* clang-format on */

/* ---- Kernels and the rules that choose one --------------------------------------------- */

/* The two jobs of a kernel. A row with top-k on uses the top-k slot, whatever else is set; a row
 * with top-k off and top-p on uses the top-p slot. */
typedef enum tkp_slot { TKP_SLOT_TOP_K = 0, TKP_SLOT_TOP_P = 1 } tkp_slot;

/* Kernel names, in table order and without "auto"; NULL past the last. */
TKP_API const char *tkp_kernel_name(size_t index);

/* One line on how the kernel works; NULL past the last. */
TKP_API const char *tkp_kernel_summary(size_t index);

/* The instruction sets that this build and processor can run, the best last; NULL past it. */
TKP_API const char *tkp_isa_name(size_t index);

/* Whether `kernel` has code of its own for this slot and instruction set, usable here. */
TKP_API bool tkp_kernel_fills(const char *kernel, const char *isa, tkp_slot slot);

#define TKP_ANY_DTYPE (-1)

/* "For these rows, use this kernel." Both ends of each range are included. */
typedef struct tkp_rule {
    tkp_slot slot;
    int dtype; /* a tkp_dtype, or TKP_ANY_DTYPE */
    size_t vocab_min, vocab_max;
    double low, high;   /* k for the top-k slot, p for the top-p slot */
    const char *kernel; /* a kernel's name */
    const char *isa;    /* NULL, or one that cannot run here, means the context's */
} tkp_rule;

/* ---- Contexts -------------------------------------------------------------------------- */

/* A choice of kernels and the workspace they run in. One thread at a time may use a context;
 * separate contexts are independent. */
typedef struct tkp_context tkp_context;

/* Start from TKP_OPTIONS_INIT. The context copies what it needs: nothing here must outlive the call
 * that makes it. */
typedef struct tkp_options {
    size_t size;           /* sizeof(tkp_options), so that later releases can add members */
    const char *kernel;    /* NULL or "auto" chooses per row. So does a slot that this kernel leaves
                              empty; a scalar kernel runs under any instruction set. */
    const char *isa;       /* NULL or "auto" is the best here. A name also overrides the rules'. */
    const tkp_rule *rules; /* for "auto": the first match wins, then the built-in rules */
    size_t rule_count;     /* at most TKP_MAX_RULES */
    size_t threads;        /* 1 to TKP_MAX_THREADS share a batch while two rows and about
                              0.2 ms of work are left; they sleep between calls, in
                              some versions of pthreadpool after a short spin */
    size_t max_vocab;      /* size the workspace now, so that no call up to this vocabulary
                              allocates; 0 leaves it to the first call */
    size_t bucket_count;   /* bucket128's histogram: 1 to TKP_MAX_BUCKETS equal buckets ... */
    float bucket_low, bucket_high; /* ... over this range */
} tkp_options;

#define TKP_OPTIONS_INIT                                                                           \
    { sizeof(tkp_options), NULL, NULL, NULL, 0, 1, 0, 128, -10.0F, 10.0F }

/* Makes a context that owns its workspace and grows it when a larger vocabulary comes. NULL options
 * are the defaults. Threads that the process may not start are TKP_ERROR_MEMORY. In a forked child,
 * a context with threads keeps working, on one thread. */
TKP_API tkp_status tkp_context_create(const tkp_options *options, tkp_context **context,
                                      tkp_error *error);

/* Makes a context with the same options and rules, which owns a workspace of its own. */
TKP_API tkp_status tkp_context_clone(const tkp_context *context, tkp_context **copy,
                                     tkp_error *error);

/* Frees a context. NULL is allowed, and so is a context in the caller's workspace. */
TKP_API void tkp_context_destroy(tkp_context *context);

/* The bytes that tkp_context_init needs for rows of up to `vocab` tokens, in batches of any size:
 * under 33 a token plus a constant. 0 if `vocab` or the options are out of range. */
TKP_API size_t tkp_workspace_size(const tkp_options *options, size_t vocab);

/* Makes a single-threaded context inside memory that the caller owns, at any alignment. It never
 * allocates and needs no clean-up; a row that does not fit is TKP_ERROR_WORKSPACE. */
TKP_API tkp_status tkp_context_init(const tkp_options *options, void *workspace, size_t size,
                                    tkp_context **context, tkp_error *error);

/* Names the kernel and instruction set that would run such a row; `value` is k or p. */
TKP_API tkp_status tkp_context_choice(const tkp_context *context, tkp_slot slot, tkp_dtype dtype,
                                      size_t vocab, double value, const char **kernel,
                                      const char **isa, tkp_error *error);

/* ---- Operations ------------------------------------------------------------------------ */

/* The best k tokens of each row in rank order. `k` holds one value or one for each row (`k_count`),
 * each >= 1 and clamped to the vocabulary. `ids` and `values` are [rows][width], with `width` no
 * less than any clamped k; `values` has the batch's dtype and may be NULL. The rest of each row,
 * and all of a bad row, is id -1 and -inf. */
TKP_API tkp_status tkp_top_k(tkp_context *context, const tkp_batch *batch, const int64_t *k,
                             size_t k_count, size_t width, int32_t *ids, void *values,
                             tkp_error *error);

/* Writes each row to `out` in its own order and dtype: kept logits bit for bit (not divided by the
 * temperature), the rest -inf. Edited logits are rounded to the dtype. A bad row is written edited
 * but unfiltered. `out_stride` is in elements, with 0 for `vocab`. `out` is either the batch's own
 * logits, with the same stride, or apart from them. */
TKP_API tkp_status tkp_apply(tkp_context *context, const tkp_batch *batch, const tkp_params *params,
                             size_t params_count, void *out, ptrdiff_t out_stride,
                             tkp_error *error);

/* Draws one token a row: the first kept token, in id order, at which the renormalised running mass
 * exceeds the row's uniform. `uniforms` has one value in [0, 1) for each row. A bad row gets -1. */
TKP_API tkp_status tkp_sample(tkp_context *context, const tkp_batch *batch,
                              const tkp_params *params, size_t params_count, const double *uniforms,
                              int32_t *tokens, tkp_error *error);

typedef enum tkp_logprobs_of {
    TKP_LOGPROBS_RAW = 0,    /* the softmax of the logits as they came: no edits, no filters,
                                temperature 1. A NaN makes the row bad even if it is masked. */
    TKP_LOGPROBS_SAMPLED = 1 /* the distribution that the token is drawn from */
} tkp_logprobs_of;

/* Which natural log-probabilities tkp_sample_logprobs gives, and where it writes them. Each is
 * within 2e-5 + 1e-6 * its size of float64's. A bad row, and one that asks for none, gets NaN in
 * `drawn` and only padding in the lists. */
typedef struct tkp_logprobs {
    tkp_logprobs_of of;
    float *drawn;          /* [rows]: the drawn token's, whatever its rank */
    size_t width;          /* how many of the likeliest tokens to list; 0 to TKP_MAX_VOCAB */
    int32_t *top_ids;      /* [rows][width], in rank order, padded with -1 */
    float *top_logprobs;   /* [rows][width], padded with -inf */
    const int32_t *wanted; /* optional, [rows]: list only this many, up to `width`; with -1 the
                              row asks for no log-probabilities, and does not pay for them */
} tkp_logprobs;

/* Draws as tkp_sample does, and gives log-probabilities too unless `logprobs` is NULL. */
TKP_API tkp_status tkp_sample_logprobs(tkp_context *context, const tkp_batch *batch,
                                       const tkp_params *params, size_t params_count,
                                       const double *uniforms, int32_t *tokens,
                                       const tkp_logprobs *logprobs, tkp_error *error);

/* Where tkp_candidates writes. Entries past a row's count are left as they were. */
typedef struct tkp_candidate_list {
    size_t width;         /* entries a row, >= 1; where more are kept, the best are listed */
    int32_t *ids;         /* [rows][width], in rank order */
    float *probabilities; /* [rows][width], renormalised over the whole kept set */
    int32_t *counts;      /* [rows]: entries written; 0 for a bad row */
    int32_t *kept;        /* optional, [rows]: the size of the kept set, which may exceed `width` */
    int32_t *tokens;      /* [rows]: what tkp_sample would draw; needed only with uniforms */
} tkp_candidate_list;

/* Lists the kept tokens with their probabilities, and draws too unless `uniforms` is NULL. */
TKP_API tkp_status tkp_candidates(tkp_context *context, const tkp_batch *batch,
                                  const tkp_params *params, size_t params_count,
                                  const double *uniforms, const tkp_candidate_list *list,
                                  tkp_error *error);

/* The softmax of each row, as float32. Each probability above 1e-30 is within a relative 2e-5 of
 * float64's, and they sum to 1 within 1e-6. A bad row becomes NaN. `out_stride` is as in tkp_apply;
 * float32 rows may be done in place. */
TKP_API tkp_status tkp_softmax(tkp_context *context, const tkp_batch *batch, float *out,
                               ptrdiff_t out_stride, tkp_error *error);

/* The running sums of each row, as float32, each within 1e-6 * sum(|x|) of float64's. No row is
 * bad: NaN and infinities carry on into the later sums, and may appear once sum(|x|) overflows.
 * `out` is as in tkp_softmax. */
TKP_API tkp_status tkp_cumsum(tkp_context *context, const tkp_batch *batch, float *out,
                              ptrdiff_t out_stride, tkp_error *error);

/* For engines that hold candidates as records, such as llama.cpp's {id, logit, p}: copies `count`
 * floats that lie `record_size` bytes apart, from `first_logit` on, into a plain row.
 * `record_size` is a multiple of 4. */
TKP_API tkp_status tkp_unpack_records(const tkp_context *context, const float *first_logit,
                                      size_t record_size, size_t count, float *row,
                                      tkp_error *error);

/* Makes the edits of `params` to the logits of such records, in place. Each record holds its
 * token's id too, from `first_id` on, and no id twice; listed ids that no record holds are skipped.
 * Biases and penalties touch only their own records where each of those lies at the position of its
 * id; otherwise all are read. The workspace must fit `count` tokens, and the highest id listed. */
TKP_API tkp_status tkp_edit_records(tkp_context *context, const tkp_params *params,
                                    const int32_t *first_id, float *first_logit, size_t record_size,
                                    size_t count, tkp_error *error);

/* Saves unpacking the records that top-k would drop. Writes the rising positions of a few unmasked
 * records that include the best k and all their ties, and how many in `found`; `positions` has room
 * for `count`. It finds none where the caller should unpack everything instead: for a large k, many
 * ties, a bad row, or records of other than 8 or 12 bytes. */
TKP_API tkp_status tkp_shortlist_records(tkp_context *context, const float *first_logit,
                                         size_t record_size, size_t count, size_t k,
                                         int32_t *positions, size_t *found, tkp_error *error);

/* A uniform in [0, 1) that depends only on its arguments (Philox4x32-10). Give each request a seed
 * and count its tokens in `step`: its text then does not depend on who shares its batch. */
TKP_API double tkp_uniform(uint64_t seed, uint64_t step);

#ifdef __cplusplus
}
#endif

#endif

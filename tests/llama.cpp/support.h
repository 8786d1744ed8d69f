/* Rows, settings and comparisons that the llama.cpp tests share. */
#ifndef TESTS_LLAMA_SUPPORT_H
#define TESTS_LLAMA_SUPPORT_H

#include "their_chain.h"

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <string.h>

#include <cmocka.h>

enum { VOCAB = 32000, SEED = 7 };
enum shape { PLAIN, SHUFFLED, MASKED, SHUFFLED_AND_MASKED, SHAPES };

extern float logits[VOCAB];
extern llama_token_data our_data[VOCAB];
extern llama_token_data their_data[VOCAB];

/* Fills `logits` with distinct values, so that llama.cpp's lack of a tie rule cannot matter. */
void make_logits(uint64_t row, bool masked);

/* The id of the highest of `logits`. */
llama_token likeliest(void);

/* Makes records of `logits`. */
llama_token_data_array fill(llama_token_data *data, bool shuffled);

tkp_params settings(int64_t top_k, double top_p, double min_p, double temperature,
                    int64_t min_keep);
tkp_params with_penalties(tkp_params params);
void for_each_setting(void (*check)(tkp_params));

/* Both apply the sampler to the records of `logits`, and neither accepts the token. next_token also
 * asserts that the token had a probability. */
llama_token selected_token(struct llama_sampler *sampler, bool shuffled);
llama_token next_token(struct llama_sampler *sampler, bool shuffled);

/* The same tokens are kept, with the same logits and nearly the same probabilities. */
void assert_same_records(const llama_token_data_array *our_records,
                         const llama_token_data_array *their_records);

#endif

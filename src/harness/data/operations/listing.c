#include "harness/data/operations/listing.h"

#include "kernels/half.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>

/* JSON has no infinities, so there they are strings. */
static void print_number(const struct listing *listing, double number, int digits) {
    if (isfinite(number))
        fprintf(listing->stream, "%.*g", digits, number);
    else if (listing->json)
        fputs(isnan(number) ? "\"nan\"" : number < 0 ? "\"-inf\"" : "\"inf\"", listing->stream);
    else
        fputs(isnan(number) ? "nan" : number < 0 ? "-inf" : "inf", listing->stream);
}

/* With digits enough to read back exactly. */
static void print_value(const struct listing *listing, const struct row_result *row, size_t index) {
    if (row->type == STORED_FLOAT64)
        print_number(listing, ((const double *)row->values)[index], DBL_DECIMAL_DIG);
    else
        print_number(listing, tkp_load_logit(row->values, (tkp_dtype)row->type, index),
                     FLT_DECIMAL_DIG);
}

static void add_text_row(const struct listing *listing, const struct row_result *row) {
    if (row->token)
        fprintf(listing->stream, "%" PRId32, *row->token);
    if (row->logprob) {
        fputc(':', listing->stream);
        print_number(listing, *row->logprob, FLT_DECIMAL_DIG);
    }
    for (size_t i = 0; i < row->count; i++) {
        if (i > 0 || row->token)
            fputc(' ', listing->stream);
        if (row->ids)
            fprintf(listing->stream, "%" PRId32 ":", row->ids[i]);
        print_value(listing, row, i);
    }
    fputc('\n', listing->stream);
}

static void add_json_list(const struct listing *listing, const char *key,
                          const struct row_result *row, bool of_ids) {
    fprintf(listing->stream, ", \"%s\": [", key);
    for (size_t i = 0; i < row->count; i++) {
        if (i > 0)
            fputs(", ", listing->stream);
        if (of_ids)
            fprintf(listing->stream, "%" PRId32, row->ids[i]);
        else
            print_value(listing, row, i);
    }
    fputc(']', listing->stream);
}

static void add_json_row(const struct listing *listing, const struct row_result *row) {
    const char *status = row->status == TKP_OK              ? "ok"
                         : row->status == TKP_ERROR_ROW_NAN ? "nan"
                                                            : "masked";
    fprintf(listing->stream, "%s\n  {\"status\": \"%s\"", listing->rows_listed ? "," : "", status);
    if (row->token)
        fprintf(listing->stream, ", \"token\": %" PRId32, *row->token);
    if (row->logprob) {
        fputs(", \"logprob\": ", listing->stream);
        print_number(listing, *row->logprob, FLT_DECIMAL_DIG);
    }
    if (row->ids)
        add_json_list(listing, row->token ? "top_ids" : "ids", row, true);
    if (row->values)
        add_json_list(listing, row->token ? "top_logprobs" : "logits", row, false);
    fputc('}', listing->stream);
}

void listing_begin(const struct listing *listing, const struct layout *layout,
                   const uint64_t *seed) {
    if (!listing->json)
        return;
    fprintf(listing->stream, "{\"dtype\": \"%s\", \"shape\": [", stored_name(layout->type));
    for (size_t axis = 0; axis + 1 < layout->shape.axes; axis++)
        fprintf(listing->stream, "%" PRIu64 ", ", layout->shape.lengths[axis]);
    fprintf(listing->stream, "%zu], ", layout->vocab);
    if (seed)
        fprintf(listing->stream, "\"seed\": %" PRIu64 ", ", *seed);
    fputs("\"rows\": [", listing->stream);
}

void listing_add_row(struct listing *listing, const struct row_result *row) {
    if (listing->json)
        add_json_row(listing, row);
    else
        add_text_row(listing, row);
    listing->rows_listed++;
}

void listing_end(const struct listing *listing) {
    if (listing->json)
        fputs("\n]}\n", listing->stream);
}

#include "harness/files/operations/listing.h"

#include "kernels/half.h"

#include <inttypes.h>
#include <math.h>

/* With digits enough to read back exactly. JSON has no infinities, so there they are strings. */
static void print_logit(const struct listing *listing, const struct row_result *row, size_t index) {
    bool wide = row->type == STORED_FLOAT64;
    double logit = wide ? ((const double *)row->logits)[index]
                        : tkp_load_logit(row->logits, (tkp_dtype)row->type, index);
    if (isfinite(logit))
        fprintf(listing->stream, "%.*g", wide ? 17 : 9, logit);
    else if (listing->json)
        fputs(isnan(logit) ? "\"nan\"" : logit < 0 ? "\"-inf\"" : "\"inf\"", listing->stream);
    else
        fputs(isnan(logit) ? "nan" : logit < 0 ? "-inf" : "inf", listing->stream);
}

static void add_text_row(const struct listing *listing, const struct row_result *row) {
    for (size_t i = 0; i < row->count; i++) {
        if (i > 0)
            fputc(' ', listing->stream);
        if (row->ids)
            fprintf(listing->stream, row->logits ? "%" PRId32 ":" : "%" PRId32, row->ids[i]);
        if (row->logits)
            print_logit(listing, row, i);
    }
    fputc('\n', listing->stream);
}

static void add_json_list(const struct listing *listing, const struct row_result *row, bool ids) {
    fprintf(listing->stream, ", \"%s\": [", ids ? "ids" : "logits");
    for (size_t i = 0; i < row->count; i++) {
        if (i > 0)
            fputs(", ", listing->stream);
        if (ids)
            fprintf(listing->stream, "%" PRId32, row->ids[i]);
        else
            print_logit(listing, row, i);
    }
    fputc(']', listing->stream);
}

static void add_json_row(const struct listing *listing, const struct row_result *row) {
    const char *status = row->status == TKP_OK              ? "ok"
                         : row->status == TKP_ERROR_ROW_NAN ? "nan"
                                                            : "masked";
    fprintf(listing->stream, "%s\n  {\"status\": \"%s\"", listing->rows_listed ? "," : "", status);
    if (listing->operation == OPERATION_SAMPLE)
        fprintf(listing->stream, ", \"token\": %" PRId32, row->ids[0]);
    else if (row->ids)
        add_json_list(listing, row, true);
    if (row->logits)
        add_json_list(listing, row, false);
    fputc('}', listing->stream);
}

void listing_begin(const struct listing *listing, const struct layout *layout,
                   const uint64_t *seed) {
    if (!listing->json)
        return;
    fprintf(listing->stream, "{\"dtype\": \"%s\", \"shape\": [", stored_name(layout->type));
    for (size_t axis = 0; axis < layout->shape.axes; axis++)
        fprintf(listing->stream, "%s%" PRIu64, axis ? ", " : "", layout->shape.lengths[axis]);
    fputs("], ", listing->stream);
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

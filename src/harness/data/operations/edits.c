#include "harness/data/operations/edits.h"

#include "harness/data/operations/operation.h"
#include "harness/data/operations/row_values.h"
#include "harness/model/parse.h"
#include "harness/util/output.h"
#include "harness/util/text.h"
#include "kernels/half.h"

#include <glib.h>
#include <math.h>
#include <unistd.h>

enum { WORD_BITS = 32 };

static size_t words_for(size_t vocab) { return (vocab + WORD_BITS - 1) / WORD_BITS; }

static bool read_id(const char *text, int32_t *id) {
    double number = 0;
    if (!read_real(text, &number) || number != floor(number) || fabs(number) > INT32_MAX)
        return false;
    *id = (int32_t)number;
    return true;
}

static bool read_bias(const char *text, int32_t *id, float *value) {
    struct names parts = split_text(text, ":");
    double number = 0;
    bool ok = parts.count == 2 && read_id(parts.items[0], id) && read_real(parts.items[1], &number);
    *value = (float)number;
    return ok;
}

/* NULL, or the first word that is not an entry of such a list. */
static const char *read_typed_row(const char *text, bool has_values, struct edit_row *row) {
    struct names words = split_list(text);
    int32_t *ids = NEW(int32_t, words.count);
    float *values = NEW(float, words.count);
    *row = (struct edit_row){ids, values, 0};
    FOR_EACH (word, words) {
        if (!**word)
            continue;
        if (has_values ? !read_bias(*word, &ids[row->count], &values[row->count])
                       : !read_id(*word, &ids[row->count]))
            return *word;
        row->count++;
    }
    return NULL;
}

/* Likewise for all the rows. */
static const char *read_typed_rows(struct edit *edit, const char *text) {
    struct names rows =
        split_text(g_strdelimit(g_strchomp(format_text("%s", text)), "\t\r", ' '), ";");
    edit->row_count = rows.count;
    edit->rows = NEW(struct edit_row, rows.count);
    const char *bad_word = NULL;
    for (size_t row = 0; !bad_word && row < rows.count; row++)
        bad_word = read_typed_row(rows.items[row], edit->parameter->type == TKP_PARAMETER_BIASES,
                                  &edit->rows[row]);
    return bad_word;
}

/* Nobody types a bitmask, so on the command line it is the ids that it allows. */
static bool turn_ids_into_bitmask(struct edit_row *row, size_t vocab, struct failure *failure) {
    uint32_t *words = NEW(uint32_t, words_for(vocab));
    for (const int32_t *id = row->ids; id < row->ids + row->count; id++) {
        if (*id < -1 || *id >= (int32_t)vocab)
            return fail_usage(failure, "the id %d is outside the vocabulary of %zu tokens", *id,
                              vocab);
        if (*id >= 0)
            words[*id / WORD_BITS] |= 1U << (*id % WORD_BITS);
    }
    *row = (struct edit_row){.ids = (int32_t *)words, .count = words_for(vocab)};
    return true;
}

static bool has_column_for_each_token(const struct layout *file, const struct layout *logits) {
    return file->width == logits->vocab || file->width == logits->width;
}

static bool check_ids_file(const struct layout *file, const struct layout *logits,
                           struct failure *failure) {
    if (file->type == STORED_BOOL)
        return fail(failure, "this is a mask, not token ids");
    if (is_real(file->type) && file->width > 0) /* NumPy makes an empty list float64 */
        return fail(failure, "this array is %s; if it holds token ids, save array.astype(np.int32)",
                    stored_name(file->type));
    return file->shape.axes > 1 || file->width != logits->rows || logits->rows == 1 ||
           fail(failure,
                "these %zu ids may be one for each row, or a list for all rows; save "
                "array[:, None] for the first, or array[None] for the second",
                file->width);
}

static bool check_biases_file(const struct layout *file, const struct layout *logits,
                              struct failure *failure) {
    if (!has_column_for_each_token(file, logits))
        return fail(failure, "a file of biases has a column for each of the %zu tokens, not %zu",
                    logits->vocab, file->width);
    return is_real(file->type) ||
           fail(failure, "biases are floating-point; save array.astype(np.float32)");
}

/* A list of ids, or a 0 or 1 for each token, would pass for a bitmask and allow the wrong ones. */
static bool check_mask_file(const struct layout *file, const struct layout *logits,
                            struct failure *failure) {
    bool is_per_token = has_column_for_each_token(file, logits);
    if (file->type == STORED_BOOL)
        return is_per_token ||
               fail(failure, "a bool mask has a column for each of the %zu tokens, not %zu",
                    logits->vocab, file->width);
    if (is_per_token && file->width > 1)
        return fail(failure, "this has a column for each token, so it is no bitmask; save it as "
                             "bool, with True for the allowed tokens");
    return file->type == STORED_INT32 || file->type == STORED_UINT32 ||
           fail(failure, "a bitmask has int32 words, 32 tokens to a word; any other mask is bool, "
                         "with True for the allowed tokens");
}

static bool open_file(struct edit *edit, const char *path, const struct reader *logits,
                      size_t threads, struct failure *failure) {
    const struct layout *file = &edit->reader.layout;
    enum tkp_parameter_type type = edit->parameter->type;
    if (!reader_open_edit(&edit->reader, path, edit->parameter->name, threads, failure))
        return false;
    if (!is_same_file(&edit->reader.status, &logits->status)) /* which apply may rewrite */
        note_input(path);
    if (!(type == TKP_PARAMETER_IDS      ? check_ids_file
          : type == TKP_PARAMETER_BIASES ? check_biases_file
                                         : check_mask_file)(file, &logits->layout, failure))
        return fail_about(failure, path);
    size_t entries = edit->reader.window_rows * file->width;
    edit->row_count = file->rows;
    edit->rows = NEW(struct edit_row, edit->reader.window_rows);
    edit->ids = NEW(int32_t, entries);
    edit->values = NEW(float, type == TKP_PARAMETER_BIASES ? entries : 0);
    return true;
}

static bool open_list_or_file(struct edit *edit, const char **texts, const struct reader *logits,
                              size_t threads, struct failure *failure) {
    const char *text = keep(g_strjoinv(",", (char **)texts));
    const char *bad_word = read_typed_rows(edit, text);
    if (texts[1] && (bad_word || edit->row_count > 1))
        return fail_usage(failure, "it may be repeated only with a typed list for all rows");
    if (bad_word && access(text, F_OK) == 0)
        return open_file(edit, text, logits, threads, failure);
    if (bad_word && strchr(bad_word, '\n'))
        return fail_usage(failure, "a line break could part rows or ids; put ';' between rows and "
                                   "',' between ids");
    if (bad_word)
        return fail_usage(failure, "'%s' is not %s, and there is no file '%s'", bad_word,
                          edit->parameter->type == TKP_PARAMETER_BIASES ? "ID:VALUE" : "a token id",
                          text);
    bool is_bitmask = edit->parameter->type == TKP_PARAMETER_BITMASK;
    for (size_t row = 0; is_bitmask && row < edit->row_count; row++)
        if (!turn_ids_into_bitmask(&edit->rows[row], edit->vocab, failure))
            return false;
    return true;
}

/* An id too large for int32 becomes one that the library refuses. */
static struct edit_row narrow_ids(const void *stored, enum stored_type type, size_t count,
                                  int32_t *ids) {
    for (size_t i = 0; type == STORED_INT16 && i < count; i++)
        ids[i] = ((const int16_t *)stored)[i];
    for (size_t i = 0; type == STORED_UINT16 && i < count; i++)
        ids[i] = ((const uint16_t *)stored)[i];
    for (size_t i = 0; type == STORED_INT64 && i < count; i++)
        ids[i] = (int32_t)CLAMP(((const int64_t *)stored)[i], INT32_MIN, INT32_MAX);
    for (size_t i = 0; type == STORED_UINT64 && i < count; i++)
        ids[i] = (int32_t)MIN(((const uint64_t *)stored)[i], INT32_MAX);
    return (struct edit_row){.ids = ids, .count = count};
}

/* A bit for each of up to eight bools. The product gathers the bytes' top bits in its top byte. */
static inline unsigned char pack_bools(const unsigned char *bools, size_t count) {
    const uint64_t low_bits = 0x7F7F7F7F7F7F7F7F;
    uint64_t bytes = 0;
    memcpy(&bytes, bools, count);
    uint64_t top_bits = (((bytes & low_bits) + low_bits) | bytes) & ~low_bits;
    return (unsigned char)(top_bits * 0x0002040810204081 >> 56);
}

static struct edit_row pack_mask(const unsigned char *allowed, size_t vocab, int32_t *words) {
    unsigned char *packed = (unsigned char *)words;
    for (size_t byte = 0; byte < vocab / 8; byte++)
        packed[byte] = pack_bools(allowed + 8 * byte, 8);
    packed[vocab / 8] = pack_bools(allowed + vocab / 8 * 8, vocab % 8);
    return (struct edit_row){.ids = words, .count = words_for(vocab)};
}

/* Few tokens have a bias, so whole blocks of zeros are skipped. */
static struct edit_row list_biases(const char *biases, tkp_dtype dtype, size_t vocab, int32_t *ids,
                                   float *values) {
    enum { BLOCK = 128 };
    static const float zeros[BLOCK];
    size_t size = tkp_dtype_size(dtype);
    size_t count = 0;
    for (size_t first = 0; first < vocab; first += BLOCK) {
        size_t end = MIN(first + BLOCK, vocab);
        if (memcmp(biases + first * size, zeros, (end - first) * size) == 0)
            continue;
        for (size_t id = first; id < end; id++) {
            ids[count] = (int32_t)id;
            values[count] = tkp_load_logit(biases, dtype, id);
            count += values[count] != 0;
        }
    }
    return (struct edit_row){ids, values, count};
}

/* The window's row `index`, as the library takes it. */
static struct edit_row convert_row(const struct edit *edit, size_t index) {
    const struct layout *file = &edit->reader.layout;
    size_t start = index * file->width;
    const void *stored = (char *)edit->reader.stored + start * stored_size(file->type);
    if (edit->parameter->type == TKP_PARAMETER_BIASES) {
        tkp_dtype dtype = working_dtype(file->type);
        return list_biases((char *)edit->reader.working + start * tkp_dtype_size(dtype), dtype,
                           edit->vocab, edit->ids + start, edit->values + start);
    }
    if (file->type == STORED_BOOL)
        return pack_mask(stored, edit->vocab, edit->ids + start);
    if (file->type == STORED_INT32 || file->type == STORED_UINT32)
        return (struct edit_row){.ids = stored, .count = file->width};
    return narrow_ids(stored, file->type, file->width, edit->ids + start);
}

static bool read_rows(struct edit *edit, size_t first, size_t count, struct failure *failure) {
    if (!reader_read_rows(&edit->reader, first, count, failure))
        return false;
    edit->first = first;
    for (size_t index = 0; index < count; index++)
        edit->rows[index] = convert_row(edit, index);
    return true;
}

bool edit_open(struct edit *edit, const struct tkp_parameter *parameter, const char **texts,
               const struct reader *logits, size_t threads, struct failure *failure) {
    const char *option = parameter_option(parameter);
    *edit = (struct edit){.parameter = parameter, .vocab = logits->layout.vocab};
    if (!open_list_or_file(edit, texts, logits, threads, failure))
        return fail_about(failure, option);
    return check_row_count(option, edit->row_count, "rows", logits->layout.rows, failure) &&
           (!edit->reader.path || edit->row_count != 1 || read_rows(edit, 0, 1, failure));
}

static bool is_streamed(const struct edit *edit) {
    return edit->reader.path && edit->row_count > 1;
}

size_t edit_window_rows(const struct edit *edit) {
    return is_streamed(edit) ? edit->reader.window_rows : MAX_WINDOW_ROWS;
}

bool edit_read(struct edit *edit, size_t first, size_t count, struct failure *failure) {
    return !is_streamed(edit) || read_rows(edit, first, count, failure);
}

void edit_set(const struct edit *edit, size_t row, tkp_params *params) {
    struct edit_row list = edit->rows[edit->row_count == 1 ? 0 : row - edit->first];
    void *member = tkp_parameter_member(edit->parameter, params);
    if (edit->parameter->type == TKP_PARAMETER_IDS)
        *(tkp_id_list *)member = (tkp_id_list){list.ids, list.count};
    else if (edit->parameter->type == TKP_PARAMETER_BIASES)
        *(tkp_bias_list *)member = (tkp_bias_list){list.ids, list.values, list.count};
    else
        *(tkp_bitmask *)member = (tkp_bitmask){list.ids, list.count};
}

void edit_close(struct edit *edit) { reader_close(&edit->reader); }

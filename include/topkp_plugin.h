/* Makes your own functions contenders in topkp's benchmarks. For C and C++; there is nothing to
 * link. Put one macro after each function, outside any other function:
 *
 *     static void my_heap(const float *logits, size_t vocab, size_t k, int32_t *ids) { ... }
 *     TKP_PLUGIN_TOP_K(my_heap)
 *
 *     topkp sweep --plugin mine.c --kernel my_heap,auto
 *
 * A function's name becomes the contender's, and engine::heap's is engine_heap. Its parameters may
 * have any types that these convert to, such as int for k. A row may hold infinities and equal
 * logits, but no NaN. docs/plug-ins.md has the rest.
 */
#ifndef TOPKP_PLUGIN_H
#define TOPKP_PLUGIN_H

#include <stddef.h>
#include <stdint.h>

/* void function(const float *logits, size_t vocab, size_t k, int32_t *ids)
 * writes the ids of the best k logits, best first. k is from 1 to vocab. */
#define TKP_PLUGIN_TOP_K(function) TKP_PLUGIN_ADD(top_k, function, __COUNTER__)

/* The layout of llama.cpp's llama_token_data. */
typedef struct tkp_record {
    int32_t id;
    float logit;
    float p;
} tkp_record;

/* void function(tkp_record *records, size_t vocab, size_t k)
 * moves the best k records to the front, best first. It may take your own type of that layout.
 * The records are filled before the clock starts. */
#define TKP_PLUGIN_TOP_K_RECORDS(function) TKP_PLUGIN_ADD(top_k_records, function, __COUNTER__)

/* int32_t function(const float *logits, size_t vocab, double p, double temperature,
 *                  double uniform, size_t *kept)
 * keeps the fewest best tokens whose share of softmax(logits / temperature) reaches p, writes their
 * number to *kept, and returns one drawn from them. The uniform is in [0, 1). */
#define TKP_PLUGIN_TOP_P(function) TKP_PLUGIN_ADD(top_p, function, __COUNTER__)

/* Optional: void function(size_t vocab, size_t k)
 * sizes your buffers, untimed, before any of the plug-in's functions meets rows of that size. It
 * may be called again with other sizes. For top-p, k is the vocabulary. */
#define TKP_PLUGIN_SET_UP(function) TKP_PLUGIN_ADD(set_up, function, __COUNTER__)

/* ---- How topkp finds the functions. Nothing below is for your own use. ---- */

/* Each entry has one of the four functions. */
typedef struct tkp_plugin_entry {
    struct tkp_plugin_entry *next;
    const char *name, *compiler;
    int is_optimised;
    void (*top_k)(const float *, size_t, size_t, int32_t *);
    void (*top_k_records)(tkp_record *, size_t, size_t);
    int32_t (*top_p)(const float *, size_t, double, double, double, size_t *);
    void (*set_up)(size_t, size_t);
} tkp_plugin_entry;

/* The symbol that points to the first entry. Another layout would get another number. */
#define TKP_PLUGIN_ENTRIES tkp_plugin_entries_1

#ifndef TKP_PLUGIN_HOST

#ifdef __cplusplus
extern "C" {
#endif
/* Weak, so that all the files of one library share it. */
extern __attribute__((visibility("default"))) tkp_plugin_entry *TKP_PLUGIN_ENTRIES;
__attribute__((weak))
tkp_plugin_entry *TKP_PLUGIN_ENTRIES; /* NOLINT(misc-definitions-in-headers) */
#ifdef __cplusplus
}
#endif

static inline void tkp_plugin_add(tkp_plugin_entry *entry, const char *name) {
    tkp_plugin_entry **end = &TKP_PLUGIN_ENTRIES;
    while (*end)
        end = &(*end)->next;
    *end = entry;
    entry->name = name;
#ifdef __clang__
    entry->compiler = "clang " __clang_version__;
#else
    entry->compiler = "gcc " __VERSION__;
#endif
#ifdef __OPTIMIZE__
    entry->is_optimised = 1;
#endif
}

/* The names that these define hold a number, since the function's own may hold a namespace. */
#define TKP_PLUGIN_ADD(form, function, number) TKP_PLUGIN_DEFINE(form, function, number)
#define TKP_PLUGIN_DEFINE(form, function, number)                                                  \
    TKP_PLUGIN_CALL_##form(tkp_call_##number, function)                                            \
        __attribute__((constructor)) static void tkp_register_##number(void) {                     \
        static tkp_plugin_entry entry;                                                             \
        entry.form = tkp_call_##number;                                                            \
        tkp_plugin_add(&entry, #function);                                                         \
    }

#define TKP_PLUGIN_CALL_top_k(caller, function)                                                    \
    static void caller(const float *tkp_logits, size_t tkp_vocab, size_t tkp_k,                    \
                       int32_t *tkp_ids) {                                                         \
        function(tkp_logits, tkp_vocab, tkp_k, tkp_ids);                                           \
    }
#define TKP_PLUGIN_CALL_top_k_records(caller, function)                                            \
    static void caller(tkp_record *tkp_records, size_t tkp_vocab, size_t tkp_k) {                  \
        function(TKP_PLUGIN_ANY_RECORDS(tkp_records), tkp_vocab, tkp_k);                           \
    }
#define TKP_PLUGIN_CALL_top_p(caller, function)                                                    \
    static int32_t caller(const float *tkp_logits, size_t tkp_vocab, double tkp_p,                 \
                          double tkp_temperature, double tkp_u, size_t *tkp_kept) {                \
        return function(tkp_logits, tkp_vocab, tkp_p, tkp_temperature, tkp_u, tkp_kept);           \
    }
#define TKP_PLUGIN_CALL_set_up(caller, function)                                                   \
    static void caller(size_t tkp_vocab, size_t tkp_k) { function(tkp_vocab, tkp_k); }

#ifdef __cplusplus
struct tkp_any_records {
    tkp_record *records;
    template <class Record> operator Record *() const {
        static_assert(sizeof(Record) == sizeof(tkp_record), "a record is {id, logit, p}");
        return reinterpret_cast<Record *>(records);
    }
};
#define TKP_PLUGIN_ANY_RECORDS(records) (tkp_any_records{records})
#else
#define TKP_PLUGIN_ANY_RECORDS(records) ((void *)(records))
#endif

#endif
#endif

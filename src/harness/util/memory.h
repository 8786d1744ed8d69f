/* Memory for a program that runs one command and ends. Running out ends it with a message, which
 * loses nothing, since every save is atomic. */
#ifndef HARNESS_MEMORY_H
#define HARNESS_MEMORY_H

#include <glib.h>

__attribute__((noreturn)) void out_of_memory(void);

/* Zeroed memory for large things, such as rows. The caller frees it. */
void *allocate(size_t count, size_t size) __attribute__((returns_nonnull));

/* Everything else is kept until the program ends, so that nothing needs an owner. This takes over a
 * block from malloc or GLib, and returns it. */
void *keep(void *block) __attribute__((returns_nonnull));

/* Likewise for a GHashTable. */
void *keep_table(void *table);

/* For work that is done again and again: frees the blocks kept since the mark, except `spared`,
 * which may be NULL. No older list may have grown meanwhile. */
size_t mark_kept(void);
void release_kept_since(size_t mark, const void *spared);

/* Frees all that was kept. Only a fuzzer needs it, between inputs. */
void release_kept(void);

#define NEW(type, count) ((type *)keep(allocate(count, sizeof(type))))

/* The members of a growing array, which starts zeroed: `struct names { LIST_OF(const char *); };`
 * Appending may move the items. */
#define LIST_OF(type)                                                                              \
    __typeof__(type) *items;                                                                       \
    size_t count, capacity

#define APPEND(list, ...)                                                                          \
    do {                                                                                           \
        __typeof__(*(list).items) appended = __VA_ARGS__;                                          \
        (list).items =                                                                             \
            make_room((list).items, (list).count, &(list).capacity, sizeof(__typeof__(appended))); \
        (list).items[(list).count++] = appended;                                                   \
    } while (0)

/* `item` points to each in turn. */
#define FOR_EACH(item, list)                                                                       \
    for (__typeof__(*(list).items) *(item) = (list).items;                                         \
         (item) && (item) < (list).items + (list).count; (item)++)

#define LAST(list) ((list).items[(list).count - 1])

#define SORT(list, order)                                                                          \
    ((list).count ? qsort((list).items, (list).count, sizeof(__typeof__(*(list).items)), order)    \
                  : (void)0)

struct names {
    LIST_OF(const char *);
};

struct numbers {
    LIST_OF(double);
};

/* For APPEND: the same items, with room for one more. */
void *make_room(void *items, size_t count, size_t *capacity, size_t size)
    __attribute__((returns_nonnull));

#endif

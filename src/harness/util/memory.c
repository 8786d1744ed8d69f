#include "harness/util/memory.h"

#include <glib.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static GPtrArray *kept, *kept_tables;

void out_of_memory(void) {
    fputs("topkp: out of memory\n", stderr);
    exit(EXIT_FAILURE);
}

void *allocate(size_t count, size_t size) {
    void *block = calloc(MAX(count, 1), size);
    if (!block)
        out_of_memory();
    return block;
}

void *keep(void *block) {
    if (!block)
        out_of_memory();
    if (!kept)
        kept = g_ptr_array_new_with_free_func(free);
    g_ptr_array_add(kept, block);
    return block;
}

void *keep_table(void *table) {
    if (!kept_tables)
        kept_tables = g_ptr_array_new_with_free_func((GDestroyNotify)g_hash_table_destroy);
    g_ptr_array_add(kept_tables, table);
    return table;
}

size_t mark_kept(void) { return kept ? kept->len : 0; }

void release_kept_since(size_t mark, const void *spared) {
    for (size_t index = mark_kept(); index-- > mark;)
        if (kept->pdata[index] != spared)
            g_ptr_array_remove_index_fast(kept, (guint)index);
}

void release_kept(void) {
    g_clear_pointer(&kept_tables, g_ptr_array_unref);
    g_clear_pointer(&kept, g_ptr_array_unref);
}

void *make_room(void *items, size_t count, size_t *capacity, size_t size) {
    if (count < *capacity)
        return items;
    *capacity = 2 * count + 4;
    void *larger = keep(allocate(*capacity, size));
    return count ? memcpy(larger, items, count * size) : larger;
}

#include "reference/check/guard.h"

#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { MARGIN = 256 };

static size_t page_size(void) { return (size_t)sysconf(_SC_PAGESIZE); }

static bool grow(struct guarded *buffer, size_t size) {
    size_t page = page_size();
    size_t capacity = (size / page + 1) * page;
    guard_free(buffer);
    unsigned char *mapping =
        mmap(NULL, capacity + 2 * page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (mapping == MAP_FAILED)
        return false;
    buffer->pages = mapping + page;
    buffer->capacity = capacity;
    if (mprotect(buffer->pages, capacity, PROT_READ | PROT_WRITE) == 0)
        return true;
    guard_free(buffer);
    return false;
}

static size_t margin_before(const struct guarded *buffer) {
    size_t room = (size_t)(buffer->data - buffer->pages);
    return room < MARGIN ? room : MARGIN;
}

static size_t margin_after(const struct guarded *buffer) {
    size_t room = buffer->capacity - buffer->size - (size_t)(buffer->data - buffer->pages);
    return room < MARGIN ? room : MARGIN;
}

bool guard_place(struct guarded *buffer, size_t size, bool at_end, size_t gap) {
    if (size + gap >= buffer->capacity && !grow(buffer, size + gap))
        return false;
    buffer->data = buffer->pages + (at_end ? buffer->capacity - size - gap : gap);
    buffer->size = size;
    memset(buffer->data - margin_before(buffer), GUARD_FILL, margin_before(buffer));
    memset(buffer->data + size, GUARD_FILL, margin_after(buffer));
    return true;
}

bool is_untouched(const void *bytes, size_t size) {
    const unsigned char *first = bytes;
    return size == 0 || (*first == GUARD_FILL && memcmp(first, first + 1, size - 1) == 0);
}

bool guard_is_intact(const struct guarded *buffer) {
    return is_untouched(buffer->data - margin_before(buffer), margin_before(buffer)) &&
           is_untouched(buffer->data + buffer->size, margin_after(buffer));
}

void guard_free(struct guarded *buffer) {
    if (buffer->pages)
        munmap(buffer->pages - page_size(), buffer->capacity + 2 * page_size());
    *buffer = (struct guarded){0};
}

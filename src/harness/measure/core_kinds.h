/* The kinds of core in a hybrid CPU. */
#ifndef HARNESS_CORE_KINDS_H
#define HARNESS_CORE_KINDS_H

#include "harness/util/memory.h"

#include <hwloc.h>

struct core_kind {
    /* "performance", "efficiency", "low-power", "low-power-2" and so on. Kinds that cannot be
     * ranked are "kind-1", "kind-2" and so on. */
    const char *name;
    hwloc_bitmap_t cpus;
};

struct core_kinds {
    LIST_OF(struct core_kind);
};

/* The fastest first; none if all cores are alike. The caller frees each bitmap. */
struct core_kinds find_core_kinds(hwloc_topology_t topology);

#endif

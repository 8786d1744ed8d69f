#include "harness/measure/core_kinds.h"

#include "harness/util/text.h"

#include <stdlib.h>

/* What hwloc may know of a kind, the most telling first. More is faster, and 0 is unknown. */
enum { RANK, DESIGN, CAPACITY, CLOCK, FIGURES };
enum { INTEL_ATOM = 1, INTEL_CORE };

/* hwloc makes a kind of each clock, but the best few cores of one design are often allowed to run a
 * little faster than the rest. Designs lie further apart than this. */
static const double alike_share = 0.88;

struct hwloc_kind {
    unsigned index;
    double figures[FIGURES];
};

struct hwloc_kinds {
    LIST_OF(struct hwloc_kind);
};

static struct hwloc_kind read_kind(hwloc_topology_t topology, unsigned index) {
    int efficiency = -1;
    unsigned count = 0;
    struct hwloc_info_s *infos = NULL;
    hwloc_cpukinds_get_info(topology, index, NULL, &efficiency, &count, &infos, 0);
    struct hwloc_kind kind = {index, {[RANK] = efficiency + 1}};
    for (unsigned at = 0; at < count; at++) {
        const char *value = infos[at].value;
        if (same_text(infos[at].name, "CoreType"))
            kind.figures[DESIGN] = same_text(value, "IntelCore") ? INTEL_CORE : INTEL_ATOM;
        else if (same_text(infos[at].name, "LinuxCapacity"))
            kind.figures[CAPACITY] = strtod(value, NULL);
        else if (same_text(infos[at].name, "FrequencyMaxMHz"))
            kind.figures[CLOCK] = strtod(value, NULL);
    }
    return kind;
}

/* FIGURES if there is none. */
static int first_difference(const struct hwloc_kind *a, const struct hwloc_kind *b) {
    int figure = 0;
    while (figure < FIGURES && a->figures[figure] == b->figures[figure])
        figure++;
    return figure;
}

static int fastest_first(const void *left, const void *right) {
    const struct hwloc_kind *a = left;
    const struct hwloc_kind *b = right;
    int figure = first_difference(a, b);
    if (figure == FIGURES)
        return (int)a->index - (int)b->index;
    return a->figures[figure] > b->figures[figure] ? -1 : 1;
}

static bool is_known_slower(const struct hwloc_kind *kind, const struct hwloc_kind *other) {
    int figure = first_difference(kind, other);
    return figure < FIGURES && kind->figures[figure] > 0;
}

static bool are_alike(const struct hwloc_kind *a, const struct hwloc_kind *b) {
    if (a->figures[DESIGN] != b->figures[DESIGN])
        return false;
    for (int figure = CAPACITY; figure <= CLOCK; figure++)
        if (a->figures[figure] < alike_share * b->figures[figure] ||
            b->figures[figure] < alike_share * a->figures[figure])
            return false;
    return a->figures[CAPACITY] > 0 || a->figures[CLOCK] > 0;
}

static const char *kind_name(size_t place, bool is_ranked) {
    static const char *const names[] = {"performance", "efficiency", "low-power"};
    if (!is_ranked)
        return format_text("kind-%zu", place + 1);
    return place < G_N_ELEMENTS(names) ? names[place] : format_text("low-power-%zu", place - 1);
}

struct core_kinds find_core_kinds(hwloc_topology_t topology) {
    struct hwloc_kinds found = {0};
    for (int index = 0; index < hwloc_cpukinds_get_nr(topology, 0); index++)
        APPEND(found, read_kind(topology, (unsigned)index));
    SORT(found, fastest_first);

    struct core_kinds kinds = {0};
    bool is_ranked = true;
    const struct hwloc_kind *leader = NULL; /* the fastest of the latest kind */
    hwloc_bitmap_t cpus = hwloc_bitmap_alloc();
    FOR_EACH (kind, found) {
        if (!leader || !are_alike(leader, kind)) {
            is_ranked = is_ranked && (!leader || is_known_slower(kind, leader));
            leader = kind;
            APPEND(kinds, {.cpus = hwloc_bitmap_alloc()});
        }
        hwloc_cpukinds_get_info(topology, kind->index, cpus, NULL, NULL, NULL, 0);
        hwloc_bitmap_or(LAST(kinds).cpus, LAST(kinds).cpus, cpus);
    }
    hwloc_bitmap_free(cpus);

    if (kinds.count == 1)
        hwloc_bitmap_free(kinds.items[--kinds.count].cpus);
    for (size_t place = 0; place < kinds.count; place++)
        kinds.items[place].name = kind_name(place, is_ranked);
    return kinds;
}

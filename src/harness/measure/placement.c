#include "harness/measure/placement.h"

#include "harness/measure/core_kinds.h"
#include "harness/model/parse.h"
#include "harness/util/text.h"

#include <glib.h>
#include <stdio.h>
#include <sys/utsname.h>

/* Apple's chips report no L3, but have up to 96 MB of system cache behind their L2. */
enum { UNREPORTED_CACHE = 64 << 20 };

static struct {
    hwloc_topology_t topology;
    struct core_kinds kinds;
    hwloc_bitmap_t allowed, chosen, others;
    bool pinned;
} placement;

static bool bind_to(hwloc_const_bitmap_t cpus) {
    return hwloc_set_cpubind(placement.topology, cpus, HWLOC_CPUBIND_THREAD) == 0;
}

static bool load_topology(struct failure *failure) {
    if (placement.topology)
        return true;
    if (hwloc_topology_init(&placement.topology) != 0 ||
        hwloc_topology_load(placement.topology) != 0)
        return fail(failure, "hwloc cannot describe this machine");
    placement.kinds = find_core_kinds(placement.topology);
    placement.allowed = hwloc_bitmap_alloc();
    placement.chosen = hwloc_bitmap_alloc();
    placement.others = hwloc_bitmap_alloc();
    /* The CPUs that taskset or a container left to us. */
    if (!hwloc_topology_is_thissystem(placement.topology) ||
        hwloc_get_cpubind(placement.topology, placement.allowed, HWLOC_CPUBIND_THREAD) != 0)
        hwloc_bitmap_fill(placement.allowed);
    hwloc_bitmap_and(placement.allowed, placement.allowed,
                     hwloc_topology_get_topology_cpuset(placement.topology));
    return true;
}

static void choose_fastest(void) {
    hwloc_bitmap_copy(placement.chosen, placement.allowed);
    FOR_EACH (kind, placement.kinds) {
        if (hwloc_bitmap_intersects(kind->cpus, placement.allowed)) {
            hwloc_bitmap_copy(placement.chosen, kind->cpus);
            return;
        }
    }
}

static bool choose_kind(const char *name, struct failure *failure) {
    struct names names = {0};
    FOR_EACH (kind, placement.kinds) {
        if (same_text(kind->name, name)) {
            hwloc_bitmap_copy(placement.chosen, kind->cpus);
            return true;
        }
        APPEND(names, kind->name);
    }
    if (names.count > 0)
        return fail_usage(failure, "--cpu %s: give one CPU's number, or a kind of core here: %s",
                          printable(name), join_text(", ", names));
    hwloc_bitmap_fill(placement.chosen);
    return same_text(name, "performance") ||
           fail_usage(failure,
                      "--cpu %s: this machine has one kind of core, so give one CPU's number",
                      printable(name));
}

static bool choose_number(const char *text, struct failure *failure) {
    double number = 0;
    return parse_number("--cpu", text, (struct range){0, 1 << 20}, true, &number, failure) &&
           hwloc_bitmap_only(placement.chosen, (unsigned)number) == 0;
}

static bool choose_candidates(const char *cpu, struct failure *failure) {
    if (!cpu)
        choose_fastest();
    else if (!(g_ascii_isalpha(*cpu) ? choose_kind : choose_number)(cpu, failure))
        return false;
    hwloc_bitmap_and(placement.chosen, placement.chosen, placement.allowed);
    char allowed[256];
    hwloc_bitmap_list_snprintf(allowed, sizeof allowed, placement.allowed);
    return !hwloc_bitmap_iszero(placement.chosen) ||
           fail_usage(failure, "--cpu %s: this process may use only CPUs %s", cpu ? cpu : "",
                      allowed);
}

/* Stays where the scheduler put us if that will do, as that CPU is likely to be free. */
static void choose_one(void) {
    hwloc_bitmap_t current = placement.others;
    if (hwloc_topology_is_thissystem(placement.topology) &&
        hwloc_get_last_cpu_location(placement.topology, current, HWLOC_CPUBIND_THREAD) == 0 &&
        hwloc_bitmap_isincluded(current, placement.chosen))
        hwloc_bitmap_copy(placement.chosen, current);
    hwloc_bitmap_singlify(placement.chosen);
    hwloc_bitmap_andnot(placement.others, placement.allowed, placement.chosen);
}

static void describe_system(struct machine *machine) {
    struct utsname system = {0};
    uname(&system);
    machine->os = printable(format_text("%s %s", system.sysname, system.release));
    machine->host = printable(system.nodename);
    machine->arch = printable(system.machine);
    struct names isas = {0};
    for (size_t index = 0; tkp_isa_name(index); index++)
        APPEND(isas, tkp_isa_name(index));
    machine->isas = join_text(" ", isas);
}

static void describe_cpu(struct machine *machine) {
    machine->cpus = hwloc_bitmap_weight(placement.allowed);
    machine->cpu_index = hwloc_bitmap_first(placement.chosen);
    machine->pinned = placement.pinned;
    machine->cpu = machine->arch; /* Arm often names no model */
    for (hwloc_obj_t part =
             hwloc_get_pu_obj_by_os_index(placement.topology, (unsigned)machine->cpu_index);
         part; part = part->parent) {
        const char *model = hwloc_obj_get_info_by_name(part, "CPUModel");
        if (model)
            machine->cpu = printable(model);
        if (hwloc_obj_type_is_dcache(part->type) && part->attr->cache.depth <= 3) {
            machine->cache_bytes[part->attr->cache.depth - 1] = (int64_t)part->attr->cache.size;
            machine->cache_sharing[part->attr->cache.depth - 1] = hwloc_bitmap_weight(part->cpuset);
        }
    }
    /* A thread that is not pinned may run on any kind of core that it is allowed. */
    hwloc_const_bitmap_t possible = placement.pinned ? placement.chosen : placement.allowed;
    machine->core_kind = "";
    FOR_EACH (kind, placement.kinds)
        if (hwloc_bitmap_isincluded(possible, kind->cpus))
            machine->core_kind = kind->name;
}

bool place_thread(const char *cpu, struct machine *machine, struct failure *failure) {
    if (!load_topology(failure) || !choose_candidates(cpu, failure))
        return false;
    choose_one();
    /* On a topology from a file, binding succeeds and does nothing. */
    placement.pinned =
        hwloc_topology_is_thissystem(placement.topology) && bind_to(placement.chosen);
    if (cpu && !placement.pinned)
        fprintf(stderr, "note: --cpu %s has no effect, as a thread cannot be pinned here\n", cpu);
    *machine = (struct machine){0};
    describe_system(machine);
    describe_cpu(machine);
    return true;
}

void move_aside(void) {
    if (placement.pinned && !hwloc_bitmap_iszero(placement.others))
        bind_to(placement.others);
}

void move_back(void) {
    if (placement.pinned)
        bind_to(placement.chosen);
}

size_t flush_bytes(const struct machine *machine) {
    int64_t last_level = machine->cache_bytes[2] ? machine->cache_bytes[2] : UNREPORTED_CACHE;
    return 2 * (size_t)(machine->cache_bytes[1] + last_level);
}

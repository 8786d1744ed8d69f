#include "harness/measure/machine.h"

#include "harness/workload/label.h"
#include "harness/workload/number_list.h"

#include <hwloc.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>
#include <topkp.h>

struct placement {
    hwloc_topology_t topology;
    hwloc_bitmap_t allowed, chosen, others;
    bool pinned;
};

static bool bind_to(const struct placement *placement, hwloc_const_bitmap_t cpus) {
    return hwloc_set_cpubind(placement->topology, cpus, HWLOC_CPUBIND_THREAD) == 0;
}

/* The CPUs that taskset or a container left to us. */
static void find_allowed(struct placement *placement) {
    hwloc_const_bitmap_t present = hwloc_topology_get_topology_cpuset(placement->topology);
    if (!hwloc_topology_is_thissystem(placement->topology) ||
        hwloc_get_cpubind(placement->topology, placement->allowed, HWLOC_CPUBIND_THREAD) != 0)
        hwloc_bitmap_fill(placement->allowed);
    hwloc_bitmap_and(placement->allowed, placement->allowed, present);
}

/* hwloc numbers the kinds from the slowest up. Leaves `chosen` empty if we may use none of it. */
static void choose_kind(struct placement *placement, int kind) {
    if (hwloc_cpukinds_get_info(placement->topology, (unsigned)kind, placement->chosen, NULL, NULL,
                                NULL, 0) != 0)
        hwloc_bitmap_fill(placement->chosen);
    hwloc_bitmap_and(placement->chosen, placement->chosen, placement->allowed);
}

static bool choose_candidates(struct placement *placement, const char *cpu,
                              struct failure *failure) {
    int fastest = hwloc_cpukinds_get_nr(placement->topology, 0) - 1;
    if (!cpu) {
        for (int kind = fastest; kind >= -1 && hwloc_bitmap_iszero(placement->chosen); kind--)
            choose_kind(placement, kind);
    } else if (strcmp(cpu, "performance") == 0) {
        choose_kind(placement, fastest);
    } else if (strcmp(cpu, "efficiency") == 0) {
        if (fastest < 1)
            return fail_usage(failure, "--cpu efficiency: this machine has one kind of core");
        choose_kind(placement, 0);
    } else {
        static const struct number_rule rule = {"--cpu", 0, 1 << 20, true};
        struct number_list numbers = {0};
        if (!number_list_parse(&numbers, cpu, &rule, failure) || numbers.count > 1)
            return fail_usage(failure, "--cpu takes one CPU's number, performance or efficiency");
        hwloc_bitmap_only(placement->chosen, (unsigned)numbers.values[0]);
        hwloc_bitmap_and(placement->chosen, placement->chosen, placement->allowed);
    }
    char allowed[256];
    hwloc_bitmap_list_snprintf(allowed, sizeof allowed, placement->allowed);
    return !hwloc_bitmap_iszero(placement->chosen) ||
           fail_usage(failure, "--cpu %s: this process may use only CPUs %s", cpu ? cpu : "",
                      allowed);
}

/* Stays where the scheduler put us if that will do, as that CPU is likely to be free. */
static void choose_one(struct placement *placement) {
    hwloc_bitmap_t current = placement->others;
    if (hwloc_topology_is_thissystem(placement->topology) &&
        hwloc_get_last_cpu_location(placement->topology, current, HWLOC_CPUBIND_THREAD) == 0 &&
        hwloc_bitmap_isincluded(current, placement->chosen))
        hwloc_bitmap_copy(placement->chosen, current);
    hwloc_bitmap_singlify(placement->chosen);
    hwloc_bitmap_andnot(placement->others, placement->allowed, placement->chosen);
}

static void describe_system(struct machine *machine) {
    struct utsname system;
    if (uname(&system) == 0) {
        char os[sizeof system.sysname + sizeof system.release];
        snprintf(os, sizeof os, "%s %s", system.sysname, system.release);
        copy_label(machine->os, sizeof machine->os, os);
        copy_label(machine->host, sizeof machine->host, system.nodename);
        copy_label(machine->arch, sizeof machine->arch, system.machine);
    }
    for (size_t index = 0; tkp_isa_name(index); index++) {
        size_t length = strlen(machine->isas);
        snprintf(machine->isas + length, sizeof machine->isas - length, "%s%s", index ? " " : "",
                 tkp_isa_name(index));
    }
}

static void describe_cpu(const struct placement *placement, struct machine *machine) {
    machine->cpus = (size_t)hwloc_bitmap_weight(placement->allowed);
    machine->cpu_index = (size_t)hwloc_bitmap_first(placement->chosen);
    machine->pinned = placement->pinned;
    copy_label(machine->cpu, sizeof machine->cpu, machine->arch); /* Arm often names no model */
    for (hwloc_obj_t part = hwloc_get_pu_obj_by_os_index(placement->topology, machine->cpu_index);
         part; part = part->parent) {
        const char *model = hwloc_obj_get_info_by_name(part, "CPUModel");
        if (model)
            copy_label(machine->cpu, sizeof machine->cpu, model);
        if (hwloc_obj_type_is_dcache(part->type) && part->attr->cache.depth <= 3) {
            machine->cache_bytes[part->attr->cache.depth - 1] = part->attr->cache.size;
            machine->cache_sharing[part->attr->cache.depth - 1] = hwloc_bitmap_weight(part->cpuset);
        }
    }
    int kinds = hwloc_cpukinds_get_nr(placement->topology, 0);
    int kind = hwloc_cpukinds_get_by_cpuset(placement->topology, placement->chosen, 0);
    if (kinds > 1)
        copy_label(machine->core_kind, sizeof machine->core_kind,
                   kind == 0 ? "efficiency" : "performance");
}

static bool place(struct placement *placement, const char *cpu, struct failure *failure) {
    placement->allowed = hwloc_bitmap_alloc();
    placement->chosen = hwloc_bitmap_alloc();
    placement->others = hwloc_bitmap_alloc();
    if (!placement->allowed || !placement->chosen || !placement->others ||
        hwloc_topology_init(&placement->topology) != 0)
        return fail(failure, "out of memory");
    if (hwloc_topology_load(placement->topology) != 0)
        return fail(failure, "hwloc cannot describe this machine");
    find_allowed(placement);
    if (!choose_candidates(placement, cpu, failure))
        return false;
    choose_one(placement);
    /* On a topology from a file, binding succeeds and does nothing. */
    placement->pinned =
        hwloc_topology_is_thissystem(placement->topology) && bind_to(placement, placement->chosen);
    return true;
}

struct placement *placement_open(const char *cpu, struct machine *machine,
                                 struct failure *failure) {
    struct placement *placement = calloc(1, sizeof *placement);
    if (!placement)
        fail(failure, "out of memory");
    if (!placement || !place(placement, cpu, failure)) {
        placement_close(placement);
        return NULL;
    }
    memset(machine, 0, sizeof *machine);
    describe_system(machine);
    describe_cpu(placement, machine);
    return placement;
}

void placement_move_aside(const struct placement *placement) {
    if (placement->pinned && !hwloc_bitmap_iszero(placement->others))
        bind_to(placement, placement->others);
}

void placement_pin(const struct placement *placement) {
    if (placement->pinned)
        bind_to(placement, placement->chosen);
}

void placement_close(struct placement *placement) {
    if (!placement)
        return;
    if (placement->pinned)
        bind_to(placement, placement->allowed);
    if (placement->topology)
        hwloc_topology_destroy(placement->topology);
    hwloc_bitmap_free(placement->allowed);
    hwloc_bitmap_free(placement->chosen);
    hwloc_bitmap_free(placement->others);
    free(placement);
}

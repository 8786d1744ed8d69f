/* Names the processor, so that a profile from another one can be noticed. */
#include <stdio.h>
#include <string.h>
#include <topkp_profile.h>

#if defined(__x86_64__)
#include <cpuid.h>

/* Virtual machines often hide the model in the brand ("AMD EPYC"), so the numbers go in too. */
static void identify(tkp_cpu_name *name) {
    unsigned words[3][4] = {{0}};
    for (unsigned i = 0; i < 3; i++)
        __get_cpuid(0x80000002U + i, &words[i][0], &words[i][1], &words[i][2], &words[i][3]);
    char brand[sizeof words + 1] = {0};
    memcpy(brand, words, sizeof words);
    for (size_t end = strlen(brand); end > 0 && brand[end - 1] == ' '; end--)
        brand[end - 1] = '\0';

    unsigned signature = 0;
    unsigned unused = 0;
    __get_cpuid(1, &signature, &unused, &unused, &unused);
    unsigned family = ((signature >> 8) & 0xFU) + ((signature >> 20) & 0xFFU);
    unsigned model = ((signature >> 4) & 0xFU) | ((signature >> 12) & 0xF0U);
    snprintf(name->text, sizeof name->text, "%s (family %u, model %u)", brand + strspn(brand, " "),
             family, model);
}

#elif defined(__APPLE__)
#include <sys/sysctl.h>

static void identify(tkp_cpu_name *name) {
    size_t size = sizeof name->text - 1;
    sysctlbyname("machdep.cpu.brand_string", name->text, &size, NULL, 0);
}

#else
#include <stdlib.h>

/* An Arm core has no brand, only the maker and part numbers in its MIDR register. */
static void identify(tkp_cpu_name *name) {
    FILE *file = fopen("/sys/devices/system/cpu/cpu0/regs/identification/midr_el1", "r");
    if (!file)
        return;
    char line[32];
    if (fgets(line, sizeof line, file)) {
        unsigned long midr = strtoul(line, NULL, 16);
        snprintf(name->text, sizeof name->text, "Arm (implementer 0x%02lx, part 0x%03lx)",
                 (midr >> 24) & 0xFFU, (midr >> 4) & 0xFFFU);
    }
    fclose(file);
}
#endif

tkp_cpu_name tkp_profile_this_cpu(void) {
    tkp_cpu_name name = {"unknown processor"};
    identify(&name);
    return name;
}

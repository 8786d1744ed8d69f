#include "harness/measure/machine.h"
#include "harness/workload/label.h"

#include "harness/measure/build_facts.h"
#include "harness/measure/build_id.h"

#include <topkp.h>

struct build this_build(void) {
    struct build build = {0};
    copy_label(build.version, sizeof build.version, tkp_version());
    copy_label(build.id, sizeof build.id, BUILD_ID);
    copy_label(build.compiler, sizeof build.compiler, BUILD_COMPILER);
    copy_label(build.flags, sizeof build.flags, BUILD_FLAGS);
    copy_label(build.libraries, sizeof build.libraries, BUILD_LIBRARIES);
    return build;
}

#include "harness/measure/build.h"

#include "harness/measure/build_facts.h"
#include "harness/measure/build_id.h"
#include "harness/util/text.h"

#include <topkp.h>

struct build this_build(void) {
    return (struct build){.version = tkp_version(),
                          .id = BUILD_ID,
                          .compiler = BUILD_COMPILER,
                          .flags = printable(BUILD_FLAGS),
                          .libraries = BUILD_LIBRARIES};
}

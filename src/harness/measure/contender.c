#include "harness/measure/contender.h"

#include "harness/measure/contenders/library.h"
#include "harness/measure/contenders/limit.h"
#include "harness/measure/contenders/peers.h"
#include "harness/measure/contenders/plugin.h"
#include "harness/util/text.h"

static struct contenders known;

struct contenders known_contenders(void) {
    if (known.count == 0) {
        add_kernels(&known);
        add_peers(&known);
        add_limits(&known);
    }
    return known;
}

struct contender *add_contender(struct contenders *contenders, struct contender contender,
                                const char *name, const char *group, const char *summary) {
    struct contender *copy = NEW(struct contender, 1);
    *copy = contender;
    copy->description = (struct description){name, summary, group, "", "", ""};
    APPEND(*contenders, copy);
    return copy;
}

const struct contender *find_contender(const char *name) {
    struct contenders contenders = known_contenders();
    FOR_EACH (contender, contenders)
        if (same_text((*contender)->description.name, name))
            return *contender;
    return NULL;
}

bool require_contender(const char *name, struct failure *failure) {
    const struct contender *contender = find_contender(name);
    if (!contender)
        return fail_usage(failure, "unknown kernel '%s'; 'topkp list' shows them", printable(name));
    return !contender->lacks ||
           fail_usage(failure,
                      "this build lacks %s, which '%s' needs; scripts/peers builds with it",
                      contender->lacks, name);
}

bool cell_is_supported(const struct cell *cell) {
    const struct contender *contender = find_contender(cell->contender);
    return contender && !contender->lacks &&
           (!*cell->library || contender->kind == CONTENDER_KERNEL) &&
           contender->supports(contender, cell);
}

/* --kernel takes some words for sets of contenders, and a plug-in's name is also its column among
 * the peers. */
static bool name_is_taken(const char *name) {
    struct contenders contenders = known_contenders();
    FOR_EACH (contender, contenders)
        if (same_text((*contender)->description.group, name))
            return true;
    return find_contender(name) || same_text(name, "all") || same_text(name, "kernels") ||
           same_text(name, "peers");
}

bool load_plugin(const char *path, struct failure *failure) {
    struct contenders offered = {0};
    if (!add_plugin(&offered, path, failure))
        return false;
    FOR_EACH (contender, offered) {
        const char *name = (*contender)->description.name;
        if (name_is_taken(name))
            return fail_usage(
                failure, "%s: the name '%s' is taken; call the function from one with another name",
                printable(path), name);
        APPEND(known, *contender);
    }
    return true;
}

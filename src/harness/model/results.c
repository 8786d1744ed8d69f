#include "harness/model/results.h"

#include "harness/model/axis.h"
#include "harness/util/text.h"

#include <math.h>

static guint hash_cell(gconstpointer cell) {
    guint hash = 0;
    FOR_EACH_AXIS (axis) {
        struct value value = cell_get(cell, axis);
        double sum = value.number + 3 * value.high;
        hash = 31 * hash +
               (value.name ? g_str_hash(value.name) : (guint)(gint64)fmod(sum * 4093, 1e9));
    }
    return hash;
}

static gboolean equal_cells(gconstpointer a, gconstpointer b) {
    return order_cells(a, b, ALL_AXES) == 0;
}

GHashTable *new_cell_table(void) { return keep_table(g_hash_table_new(hash_cell, equal_cells)); }

struct results *results_new(void) {
    struct results *results = NEW(struct results, 1);
    *results = (struct results){
        .label = "",
        .date = "",
        .command = "",
        .machine = {.host = "", .cpu = "", .arch = "", .os = "", .isas = "", .core_kind = ""},
        .build = {"", "", "", "", ""},
        .question = {"", "", -1},
        .by_cell = new_cell_table(),
    };
    return results;
}

struct measurement *results_find(const struct results *results, const struct cell *cell) {
    return g_hash_table_lookup(results->by_cell, cell);
}

struct measurement *results_add(struct results *results, const struct cell *cell) {
    struct measurement *measurement = results_find(results, cell);
    if (measurement)
        return measurement;
    measurement = NEW(struct measurement, 1);
    measurement->cell = *cell;
    APPEND(results->measurements, measurement);
    g_hash_table_insert(results->by_cell, &measurement->cell, measurement);
    return measurement;
}

bool has_wrong_kernel(const struct results *results) {
    FOR_EACH (each, results->measurements)
        if ((*each)->fault && (*each)->kind == CONTENDER_KERNEL)
            return true;
    return false;
}

const struct description *find_description(struct descriptions descriptions, const char *name) {
    FOR_EACH (description, descriptions)
        if (same_text(description->name, name))
            return description;
    return NULL;
}

const char *best_isa_of(const struct machine *machine) {
    const char *last_space = strrchr(machine->isas, ' ');
    return last_space ? last_space + 1 : machine->isas;
}

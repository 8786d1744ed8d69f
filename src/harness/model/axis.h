/* Reads, sets, compares and words a cell's axes, whichever they are. */
#ifndef HARNESS_AXIS_H
#define HARNESS_AXIS_H

#include "harness/model/cell.h"

enum axis_id {
#define AXIS(c_type, member, ...) AXIS_##member,
#include "harness/model/axis_table.h"
#undef AXIS
    AXIS_COUNT
};

enum axis_type { TYPE_CHOICE, TYPE_NAME, TYPE_WHOLE, TYPE_REAL, TYPE_RANGE };

enum axis_role {
    ROLE_ROWS,     /* says which logits */
    ROLE_TASK,     /* says what is done with them */
    ROLE_VARIANT,  /* says how; cells that differ only in these take turns, like contenders */
    ROLE_CONTENDER /* says who does it: the contender and its settings */
};

/* A point on any axis. A choice is its index, and a range runs from `number` to `high`. */
struct value {
    const char *name;
    double number, high;
};

struct values {
    LIST_OF(struct value);
};

struct axis {
    const char *key; /* the member of struct cell */
    size_t offset;
    enum axis_type type;
    enum axis_role role;
    const char *option, *help; /* NULL if it has no option */
    const char *title;         /* for a column or a plot's axis */
    const char *phrase;        /* words a value, at "%s"; NULL if the value speaks for itself */
    const char *const *choices;
    const char *(*in_full)(const char *word); /* optional: spells out a choice's short form */
    /* The member of tkp_params that it sets, which gives the usual value and a missing range. */
    const char *parameter;
    struct value usual; /* the value that goes without saying */
    double min, max;
    unsigned jobs;                 /* those that it applies to; 0 for all */
    const char *const *contenders; /* likewise; NULL for all */
    unsigned implies;              /* the job that its option asks for, if --job does not say */
    bool is_required;              /* it stands in every name and stored cell that it applies to */
    bool is_bare;                  /* it stands in a name without its key */
    const char *stored_as[2];      /* its members in a results file, if not `key` */
};

extern const struct axis axes[AXIS_COUNT];

/* A bit for each axis. */
typedef unsigned axis_set;

#define AXIS_BIT(member) (1U << AXIS_##member)
#define ALL_AXES ((1U << AXIS_COUNT) - 1)

static inline axis_set axis_bit(const struct axis *axis) { return 1U << (axis - axes); }

/* The first axis of the set from this place in the table on; NULL if there is none. */
static inline const struct axis *next_axis(axis_set which, ptrdiff_t place) {
    return which >> place ? &axes[place + __builtin_ctz(which >> place)] : NULL;
}

#define FOR_EACH_AXIS_IN(each, which)                                                              \
    for (const struct axis *(each) = next_axis(which, 0); (each);                                  \
         (each) = next_axis(which, (each)-axes + 1))
#define FOR_EACH_AXIS(each) FOR_EACH_AXIS_IN (each, ALL_AXES)

axis_set axes_with_role(enum axis_role role);

/* The axes of a contender's settings that a study can vary: the bucket count and range. */
axis_set setting_axes(void);

struct value cell_get(const struct cell *cell, const struct axis *axis);
void cell_set(struct cell *cell, const struct axis *axis, struct value value);
void cell_copy_axes(struct cell *to, const struct cell *from, axis_set which);

/* Whether the cell's job and contender have this axis. */
bool axis_applies(const struct axis *axis, const struct cell *cell);
axis_set axes_that_apply(const struct cell *cell);

static inline bool is_numeric(const struct axis *axis) {
    return axis->type == TYPE_WHOLE || axis->type == TYPE_REAL;
}

/* The axis's own, whatever the job: for `isa`, the best on this machine. */
struct value usual_value(const struct axis *axis);

/* The numbers that its option takes. */
struct range axis_range(const struct axis *axis);

/* As strcmp() does. Cells are ordered by the axes in `which`, the first in the table first. */
int order_values(struct value a, struct value b);
int order_cells(const struct cell *a, const struct cell *b, axis_set which);

axis_set axes_that_differ(const struct cell *a, const struct cell *b);

/* As it is typed: "128256", "bfloat16", "-10..10". */
const char *value_text(const struct axis *axis, struct value value);

/* For a table whose column names the axis: "128,256". */
const char *value_title(const struct axis *axis, struct value value);

/* For a sentence: "128,256 logits, bfloat16, over -10..10". */
const char *phrases_of(const struct cell *cell, axis_set which);

/* The axes on which a cell is off its usual value, and the phrases of some of those. `usual_isa` is
 * the best of the machine that measured the cell. */
axis_set unusual_axes(const struct cell *cell, const char *usual_isa);
const char *unusual_phrases(const struct cell *cell, axis_set which, const char *usual_isa);

#endif

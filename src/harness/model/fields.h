/* The JSON members of the structs in a results file, listed once for the writer and the reader. */
#ifndef HARNESS_FIELDS_H
#define HARNESS_FIELDS_H

#include "harness/model/axis.h"
#include "harness/util/failure.h"

#include <jansson.h>

enum field_type { FIELD_TEXT, FIELD_BOOL, FIELD_WHOLE, FIELD_REAL, FIELD_CHOICE };

/* A list of these ends with a NULL key. */
struct field {
    const char *key;
    enum field_type type;
    size_t offset;
    bool is_required;
    struct range allowed;       /* of a number */
    const char *const *choices; /* the names of an enum's values */
};

extern const struct field measurement_fields[], machine_fields[], build_fields[],
    interference_fields[], description_fields[], question_fields[], results_fields[];

/* From the table of axes. */
const struct field *cell_fields(void);

json_t *fields_to_json(const struct field *fields, const void *record);

/* A member that is absent and not required keeps its value. Unknown members are ignored. */
bool fields_from_json(const struct field *fields, const json_t *object, void *record,
                      struct failure *failure);

#endif

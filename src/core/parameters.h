/* The one table of sampling parameters. It drives the library's checks, and whatever links the
 * static library can walk it to read, check, describe and print every member of tkp_params. */
#ifndef TKP_PARAMETERS_H
#define TKP_PARAMETERS_H

#include <topkp.h>

enum tkp_parameter_type {
    TKP_PARAMETER_INTEGER, /* int64_t */
    TKP_PARAMETER_REAL,    /* double */
    TKP_PARAMETER_CHOICE,  /* an enum, named by `choices` */
    TKP_PARAMETER_FLAG,    /* bool */
    TKP_PARAMETER_IDS,     /* tkp_id_list */
    TKP_PARAMETER_BIASES,  /* tkp_bias_list */
    TKP_PARAMETER_BITMASK  /* tkp_bitmask */
};

struct tkp_parameter {
    const char *name; /* the member's */
    size_t offset;    /* in tkp_params */
    enum tkp_parameter_type type;
    bool is_edit;
    bool allows_zero;       /* as well as the range */
    double lowest, highest; /* a scalar's range, both included */
    const char *valid;      /* ends the sentence "NAME must be ..." */
    const char *const *choices;
    const char *help; /* one line, without the default */
};

enum { TKP_PARAMETER_COUNT = 14 };

/* In the order of tkp_params. */
extern const struct tkp_parameter tkp_parameters[TKP_PARAMETER_COUNT];

/* TKP_PARAMS_INIT, where each parameter's default is read. */
extern const tkp_params tkp_default_params;

/* NULL if there is none of that name. */
const struct tkp_parameter *tkp_find_parameter(const char *name);

static inline bool tkp_parameter_is_scalar(const struct tkp_parameter *parameter) {
    return parameter->type <= TKP_PARAMETER_FLAG;
}

static inline void *tkp_parameter_member(const struct tkp_parameter *parameter,
                                         tkp_params *params) {
    return (char *)params + parameter->offset;
}

/* Any scalar as a double. */
double tkp_parameter_get(const struct tkp_parameter *parameter, const tkp_params *params);

/* Whether a scalar is in its range. NaN never is, nor a fraction where the type is not real. */
bool tkp_parameter_accepts(const struct tkp_parameter *parameter, double value);

/* Stores a scalar that is not NaN. An integer too large for its type becomes the nearest one. */
void tkp_parameter_set(const struct tkp_parameter *parameter, tkp_params *params, double value);

/* The check that every operation makes of one row's parameters. The error names `row`, unless that
 * is -1. */
tkp_status tkp_check_row_params(const tkp_params *params, size_t vocab, int64_t row,
                                tkp_error *error);

#endif

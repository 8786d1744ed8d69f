#include "harness/util/dtypes.h"

#include "harness/util/text.h"

#include <glib.h>

const char *dtype_in_full(const char *word) {
    static const char *const prefixes[][2] = {{"f", "float"}, {"fp", "float"}, {"bf", "bfloat"}};
    for (size_t i = 0; i < G_N_ELEMENTS(prefixes); i++) {
        size_t length = strlen(prefixes[i][0]);
        if (g_str_has_prefix(word, prefixes[i][0]) && g_ascii_isdigit(word[length]))
            return format_text("%s%s", prefixes[i][1], word + length);
    }
    return word;
}

#include "harness/workload/label.h"

#include "harness/support/text.h"

#include <jansson.h>
#include <string.h>

static bool continues_character(char byte) { return ((unsigned char)byte & 0xC0U) == 0x80U; }

void copy_label(char *label, size_t size, const char *text) {
    size_t length = strnlen(text, size - 1);
    while (length > 0 && continues_character(text[length]))
        length--;
    memcpy(label, text, length);
    label[length] = '\0';
    make_printable(label);

    json_t *as_utf8 = json_string(label);
    for (char *byte = label; !as_utf8 && *byte; byte++)
        if ((unsigned char)*byte > 127)
            *byte = '?';
    json_decref(as_utf8);
}

#include "../testing.h"

#include "harness/render/document.h"

#include <stdlib.h>

static const char *printed(const struct document *document, const char *width) {
    char *text = NULL;
    size_t size = 0;
    FILE *stream = open_memstream(&text, &size);
    setenv("COLUMNS", width, true);
    print_document(document, stream);
    fclose(stream);
    return keep(text);
}

static struct document one_table(const char *titles, const char *entries) {
    struct document document = {0};
    struct names parts = split_text(entries, "|");
    add_table(&document, titles);
    FOR_EACH (part, parts)
        add_entry(&document, "%s", *part);
    return document;
}

TEST(columns_align_by_what_is_seen) {
    struct document document = one_table("name|unused|>time", "漢字||3 µs|radix||120 µs");
    assert_string_equal(printed(&document, "80"), "  name     time\n"
                                                  "  漢字     3 µs\n"
                                                  "  radix  120 µs\n");
}

TEST(titles_wrap_before_text_does) {
    struct document document =
        one_table("kernel|>the median time", "tiles up to k = 130, then sort|3");
    assert_string_equal(printed(&document, "44"), "                                  the median\n"
                                                  "  kernel                                time\n"
                                                  "  tiles up to k = 130, then sort           3\n");
    assert_string_equal(printed(&document, "26"), "                    the\n"
                                                  "                 median\n"
                                                  "  kernel           time\n"
                                                  "  tiles up to         3\n"
                                                  "  k = 130, then\n"
                                                  "  sort\n");
}

TEST(a_wide_table_is_folded_with_its_keys) {
    struct document document = one_table("*k|>a|>b|>c", "40|1111111|2222222|3333333");
    assert_string_equal(printed(&document, "24"), "  k         a        b\n"
                                                  "  40  1111111  2222222\n\n"
                                                  "  k         c\n"
                                                  "  40  3333333\n");
}

TEST(keys_that_all_rows_share_make_room) {
    struct document document =
        one_table("*job|*>k|>time", "top-k|1|1111111111|top-k|40|2222222222");
    assert_string_equal(printed(&document, "20"), "  job: top-k\n"
                                                  "   k        time\n"
                                                  "   1  1111111111\n"
                                                  "  40  2222222222\n");
}

TEST(a_long_path_in_a_paragraph_stays_whole) {
    struct document document = {0};
    add_text(&document, "See /a/path/that/is/longer/than/the/line now\x1b");
    assert_string_equal(printed(&document, "20"),
                        "See\n/a/path/that/is/longer/than/the/line\nnow?\n");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(columns_align_by_what_is_seen),
        cmocka_unit_test(titles_wrap_before_text_does),
        cmocka_unit_test(a_wide_table_is_folded_with_its_keys),
        cmocka_unit_test(keys_that_all_rows_share_make_room),
        cmocka_unit_test(a_long_path_in_a_paragraph_stays_whole),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

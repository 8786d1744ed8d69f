/* Users' text and numbers, as the program shows them. */
#include "harness/util/text.h"

#include "testing.h"

TEST(printable_text_is_utf8_without_control_characters) {
    assert_string_equal(printable("a\033[1m\n"), "a?[1m?");
    assert_string_equal(printable("caf\xC3\xA9"), "caf\xC3\xA9");
    assert_string_equal(printable("caf\xE9"), "caf\xEF\xBF\xBD");
}

TEST(words_are_quoted_only_where_a_shell_needs_it) {
    assert_string_equal(shell_word("runs/a-1.json"), "runs/a-1.json");
    assert_string_equal(shell_word("my sweep"), "'my sweep'");
    assert_string_equal(shell_word("it's $HOME"), "'it'\\''s $HOME'");
    assert_string_equal(shell_word(""), "''");
}

TEST(splitting_keeps_empty_parts_and_joining_drops_them) {
    struct names parts = split_text("a,,b,", ",");
    assert_int_equal(parts.count, 4);
    assert_string_equal(join_text("+", parts), "a+b");
    assert_int_equal(split_text("", ",").count, 1);
}

TEST(numbers_are_rounded_and_grouped) {
    assert_string_equal(number_text(128256), "128,256");
    assert_string_equal(number_text(0.95), "0.95");
    assert_string_equal(time_text(3.279), "3.28 µs");
    assert_string_equal(time_text(9.996), "10.0 µs");
    assert_string_equal(time_text(6000.2), "6,000 µs");
    assert_string_equal(ratio_text(2.927), "2.93×");
    assert_string_equal(percent_text(0.061), "6.1%");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(printable_text_is_utf8_without_control_characters),
        cmocka_unit_test(words_are_quoted_only_where_a_shell_needs_it),
        cmocka_unit_test(splitting_keeps_empty_parts_and_joining_drops_them),
        cmocka_unit_test(numbers_are_rounded_and_grouped),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

/* libtopkp-profile: what loads, what is refused and why, and what happens without memory. */
#include <jansson.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <topkp_profile.h>

#include "testing.h"

#define HEAD "{\"format\": \"topkp-profile\", \"version\": 1, "
#define GOOD_RULE "{\"k\": [1, 9], \"kernel\": \"sort\"}"
#define SECOND_RULE(members) HEAD "\"rules\": [" GOOD_RULE ", {" members "}]}"

static tkp_profile *parse(const char *text) {
    tkp_profile *profile = NULL;
    tkp_error error;
    if (tkp_profile_parse(text, strlen(text), &profile, &error) != TKP_OK)
        fail_msg("%s", error.message);
    return profile;
}

static void assert_refused(const char *text, size_t length, tkp_status status, const char *reason) {
    tkp_error error;
    tkp_profile *profile = (tkp_profile *)&error;
    assert_int_equal(tkp_profile_parse(text, length, &profile, &error), status);
    assert_null(profile);
    if (!strstr(error.message, reason))
        fail_msg("\"%s\" does not say \"%s\"", error.message, reason);
    assert_int_equal(tkp_profile_parse(text, length, &profile, NULL), status);
}

/* Every later release must pass this with the fixture unchanged. */
TEST(format_1_opens_whole) {
    const tkp_rule expected[] = {
        {TKP_SLOT_TOP_K, TKP_BFLOAT16, 102605, 160320, 1, 4194304, "radix", "scalar"},
        {TKP_SLOT_TOP_K, TKP_ANY_DTYPE, 102605, 160320, 1, 230, "partial_sort", "avx2"},
        {TKP_SLOT_TOP_K, TKP_ANY_DTYPE, 102605, 160320, 231, 4194304, "bucket128", "avx2"},
        {TKP_SLOT_TOP_P, TKP_ANY_DTYPE, 1, TKP_MAX_VOCAB, 0, 0.95, "radix", "none"},
        {TKP_SLOT_TOP_P, TKP_ANY_DTYPE, 1, TKP_MAX_VOCAB, 0.95, 1, "sort", "neon"},
    };
    tkp_profile *profile = NULL;
    assert_int_equal(tkp_profile_load(FORMAT_1_FIXTURE, &profile, NULL), TKP_OK);
    size_t count = 0;
    const tkp_rule *rules = tkp_profile_rules(profile, &count);
    assert_int_equal(count, 5);
    for (size_t i = 0; i < 5; i++) {
        assert_memory_equal(&rules[i], &expected[i], offsetof(tkp_rule, kernel));
        assert_string_equal(rules[i].kernel, expected[i].kernel);
        assert_string_equal(rules[i].isa ? rules[i].isa : "none", expected[i].isa);
    }
    tkp_profile_free(profile);
}

TEST(another_processors_profile_says_so_and_gives_the_same_answers) {
    tkp_profile *profile = NULL;
    assert_int_equal(tkp_profile_load(FORMAT_1_FIXTURE, &profile, NULL), TKP_OK);
    assert_non_null(strstr(tkp_profile_mismatch(profile), "Made-up CPU"));
    assert_non_null(strstr(tkp_profile_mismatch(profile), tkp_profile_this_cpu().text));
    tkp_options options = TKP_OPTIONS_INIT;
    options.rules = tkp_profile_rules(profile, &options.rule_count);
    tkp_context *context = NULL;
    assert_int_equal(tkp_context_create(&options, &context, NULL), TKP_OK);
    tkp_profile_free(profile);

    const tkp_batch batch = {(float[]){1, 1, 1, 1, -30}, TKP_FLOAT32, 1, 5, 0, NULL};
    tkp_params params = TKP_PARAMS_INIT;
    params.top_p = 0.99;
    int32_t token = -1;
    assert_int_equal(tkp_sample(context, &batch, &params, 1, (double[]){0.999}, &token, NULL), 0);
    assert_int_equal(token, 3);
    const char *kernel = NULL;
    const char *isa = NULL;
    tkp_context_choice(context, TKP_SLOT_TOP_P, TKP_FLOAT32, 5, 0.99, &kernel, &isa, NULL);
    assert_string_equal(kernel, "sort");
    tkp_context_destroy(context);
}

TEST(only_a_real_mismatch_is_told) {
    char text[512];
    snprintf(text, sizeof text, HEAD "\"machine\": {\"cpu\": \"%s\"}, \"rules\": [" GOOD_RULE "]}",
             tkp_profile_this_cpu().text);
    tkp_profile *profile = parse(text);
    assert_null(tkp_profile_mismatch(profile));
    tkp_profile_free(profile);
    profile = parse(HEAD "\"rules\": [{\"k\": [1, 2], \"kernel\": \"sort\", \"isa\": \"neon\"},"
                         "{\"k\": [3, 4], \"kernel\": \"sort\", \"isa\": \"avx2\"}]}");
    assert_non_null(strstr(tkp_profile_mismatch(profile), "cannot run here"));
    tkp_profile_free(profile);
}

TEST(editors_marks_and_other_members_are_harmless) {
    tkp_profile *profile = parse("\xEF\xBB\xBF" HEAD "\r\n\"owner\": [\"us\"], \"rules\": [{\"k\": "
                                 "[1.0, 1e3], \"kernel\": \"sort\", \"isa\": null}]}\r\n");
    assert_near(tkp_profile_rules(profile, NULL)->high, 1000);
    tkp_profile_free(profile);
}

TEST(damage_is_refused_with_its_reason) {
    static const char *const cases[][2] = {
        {"", "not valid JSON"},
        {HEAD "\n\"rules\": [" GOOD_RULE, "line 2"},
        {HEAD "\"rules\": [], \"rules\": []}", "duplicate"},
        {"{\"benchmarks\": []}", "not a profile"},
        {"[1]", "not a profile"},
        {"{\"format\": \"topkp-profile\", \"rules\": []}", "\"version\""},
        {HEAD "\"rules\": {}}", "\"rules\" must be a list"},
        {HEAD "\"rules\": [7]}", "rule 1"},
        {SECOND_RULE("\"k\": [1, 2]"), "rule 2: \"kernel\""},
        {SECOND_RULE("\"kernel\": \"sort\""), "either \"k\" or \"p\""},
        {SECOND_RULE("\"kernel\": \"sort\", \"k\": [1, 2], \"p\": [0, 1]"), "either"},
        {SECOND_RULE("\"kernel\": \"sorted\", \"k\": [1, 2]"), "unknown kernel 'sorted'"},
        {SECOND_RULE("\"kernel\": \"sort\", \"k\": [1, 2], \"vocb\": [1, 2]"), "vocb"},
        {SECOND_RULE("\"kernel\": \"sort\", \"k\": [1, 2], \"isa\": \"avx521\""), "avx521"},
        {SECOND_RULE("\"kernel\": \"sort\", \"k\": [1, 2], \"dtype\": \"int8\""), "int8"},
        {SECOND_RULE("\"kernel\": \"sort\", \"k\": [1, 2], \"dtype\": 1"), "\"dtype\""},
        {SECOND_RULE("\"kernel\": \"sort\", \"k\": [9, 2]"), "backwards"},
        {SECOND_RULE("\"kernel\": \"sort\", \"k\": [1, 8,000]"), "not valid JSON"},
        {SECOND_RULE("\"kernel\": \"sort\", \"k\": [1, 128,256]"), "two numbers"},
        {SECOND_RULE("\"kernel\": \"sort\", \"k\": [1, 128.256]"), "whole numbers"},
        {SECOND_RULE("\"kernel\": \"sort\", \"p\": [0, 95]"), "from 0 to 1"},
        {SECOND_RULE("\"kernel\": \"sort\", \"p\": [0, 1], \"vocab\": [1, 1e99]"), "\"vocab\""},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        assert_refused(cases[i][0], strlen(cases[i][0]), TKP_ERROR_ARGUMENT, cases[i][1]);
    assert_refused("\xFF\xFE{\0}\0", 6, TKP_ERROR_ARGUMENT, "UTF-16");
    assert_refused(NULL, 0, TKP_ERROR_ARGUMENT, "NULL");
    const char newer[] = "{\"format\": \"topkp-profile\", \"version\": 2, \"rules\": {}}";
    assert_refused(newer, strlen(newer), TKP_ERROR_UNSUPPORTED, "format version 2");
}

TEST(limits_and_unreadable_files) {
    static char text[TKP_PROFILE_MAX_BYTES + 1];
    char *end = stpcpy(text, HEAD "\"rules\": [");
    for (int i = 0; i < TKP_MAX_RULES; i++)
        end = stpcpy(end, GOOD_RULE ",");
    stpcpy(end - 1, "]}");
    tkp_profile_free(parse(text));
    stpcpy(end - 1, "," GOOD_RULE "]}");
    assert_refused(text, strlen(text), TKP_ERROR_ARGUMENT, "1025 rules");
    assert_refused(text, sizeof text, TKP_ERROR_ARGUMENT, "too large");

    static const char *const files[][2] = {
        {"no such file", "cannot open"}, {".", "cannot read"}, {"/dev/zero", "too large"}};
    for (size_t i = 0; i < sizeof files / sizeof *files; i++) {
        tkp_profile *profile = NULL;
        tkp_error error;
        assert_int_equal(tkp_profile_load(files[i][0], &profile, &error), TKP_ERROR_ARGUMENT);
        assert_non_null(strstr(error.message, files[i][1]));
    }
}

static size_t allocations_left;

static void *allocate_until_empty(size_t size) {
    if (allocations_left == 0)
        return NULL;
    allocations_left--;
    return malloc(size);
}

TEST(without_memory_it_loads_whole_or_not_at_all) {
    json_set_alloc_funcs(allocate_until_empty, free);
    tkp_profile *profile = NULL;
    size_t allowed = 0;
    for (; !profile; allowed++) {
        allocations_left = allowed;
        tkp_status status = tkp_profile_load(FORMAT_1_FIXTURE, &profile, NULL);
        assert_int_equal(status == TKP_OK, profile != NULL);
    }
    json_set_alloc_funcs(malloc, free);
    size_t count = 0;
    tkp_profile_rules(profile, &count);
    assert_int_equal(count, 5);
    assert_true(allowed > 50);
    tkp_profile_free(profile);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(format_1_opens_whole),
        cmocka_unit_test(another_processors_profile_says_so_and_gives_the_same_answers),
        cmocka_unit_test(only_a_real_mismatch_is_told),
        cmocka_unit_test(editors_marks_and_other_members_are_harmless),
        cmocka_unit_test(damage_is_refused_with_its_reason),
        cmocka_unit_test(limits_and_unreadable_files),
        cmocka_unit_test(without_memory_it_loads_whole_or_not_at_all),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

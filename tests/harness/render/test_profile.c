#include "../testing.h"

#include "harness/render/views.h"

#include <topkp_profile.h>
#include <unistd.h>

static struct tuning made_up_tuning(void) {
    static struct line lines[2];
    struct tuning tuning = {.results = results_new(),
                            .deployment.cache = CACHE_ENGINE,
                            .steadiness.state = MACHINE_NOISY};
    lines[0] = (struct line){.cell = usual_cell(JOB_TOP_K), .name = "tiles"};
    lines[1] = (struct line){.cell = usual_cell(JOB_TOP_K), .name = "radix"};
    APPEND(tuning.crossings, {&lines[0], &lines[1], {500, 480, 530}, 400, 600});
    APPEND(tuning.rules, {TKP_SLOT_TOP_K, TKP_BFLOAT16, 1, 9000, 1, 500, "tiles", "scalar"});
    APPEND(tuning.rules, {TKP_SLOT_TOP_P, TKP_ANY_DTYPE, 1, 9000, 0, 0.95, "radix", "scalar"});
    APPEND(tuning.deployment.rows, "mine */ ?\?/");
    return tuning;
}

TEST(the_library_reads_a_profile_with_its_notes) {
    const char *path = "render-profile.json";
    struct tuning tuning = made_up_tuning();
    struct failure failure;
    assert_true(write_profile(path, &tuning, &failure));

    tkp_profile *profile = NULL;
    size_t count = 0;
    assert_int_equal(tkp_profile_load(path, &profile, NULL), TKP_OK);
    const tkp_rule *rules = tkp_profile_rules(profile, &count);
    assert_int_equal(count, 2);
    assert_int_equal(rules[0].dtype, TKP_BFLOAT16);
    assert_near(rules[1].high, 0.95);
    tkp_profile_free(profile);

    json_t *root = json_load_file(path, 0, NULL);
    const char *cache = NULL;
    const char *state_name = NULL;
    int low = 0;
    assert_int_equal(json_unpack(root, "{s{ss} s{ss} s[{si}]}", "tuned_for", "cache", &cache,
                                 "steadiness", "state", &state_name, "thresholds", "low", &low),
                     0);
    assert_string_equal(cache, "engine");
    assert_string_equal(state_name, "noisy");
    assert_int_equal(low, 480);
    json_decref(root);
    unlink(path);
}

TEST(a_name_of_rows_stays_in_the_headers_comment) {
    const char *path = "render-rules.h";
    struct tuning tuning = made_up_tuning();
    struct failure failure;
    char *text = NULL;
    assert_true(write_rules_header(path, "mine", &tuning, &failure));
    assert_true(g_file_get_contents(path, &text, NULL, NULL));
    assert_non_null(strstr(keep(text), "Rows: mine __ ___\n"));
    assert_non_null(strstr(text, "{TKP_SLOT_TOP_K, TKP_BFLOAT16, 1, 9000, 1, 500, \"tiles\""));
    assert_non_null(strstr(text, "{TKP_SLOT_TOP_P, TKP_ANY_DTYPE, 1, 9000, 0, 0.95, \"radix\""));
    unlink(path);
}

TEST(an_array_name_must_compile) {
    struct names refused = split_text(
        "int|class|new|bool|NULL|size_t|INT32_MAX|_Bool|__x|main|tkp_rule|TKP_OK|9a|a-b|a\n||é",
        "|");
    struct names allowed = split_text("topkp_rules|tkp_rules|rules|_rules|integer|my_t|R2", "|");
    struct failure failure;
    FOR_EACH (name, refused)
        if (check_array_name(*name, &failure) || !failure.is_usage)
            fail_msg("'%s' is allowed", *name);
    FOR_EACH (name, allowed)
        if (!check_array_name(*name, &failure))
            fail_msg("%s", failure.message);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_library_reads_a_profile_with_its_notes),
        cmocka_unit_test(a_name_of_rows_stays_in_the_headers_comment),
        cmocka_unit_test(an_array_name_must_compile),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

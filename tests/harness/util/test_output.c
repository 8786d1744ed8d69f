/* Outputs never replace an input or each other, and a folder has one writer at a time. */
#include "harness/util/output.h"

#include <glib.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "testing.h"

static struct failure failure;
static char folder[] = "output-XXXXXX";

static int enter_folder(__attribute__((unused)) void **state) {
    return !g_mkdtemp(folder) || chdir(folder) != 0;
}

/* This fails if a test has left anything behind. */
static int leave_folder(__attribute__((unused)) void **state) {
    return chdir("..") != 0 || rmdir(folder) != 0;
}

TEST(a_trial_write_leaves_nothing) {
    assert_true(make_folders("trial", &failure));
    assert_false(check_writable("trial/result.json", UINT64_MAX, &failure));
    assert_false(check_writable("trial/absent/result.json", 1, &failure));
    assert_true(check_writable("trial/result.json", 1, &failure));
    assert_int_equal(rmdir("trial"), 0);
}

TEST(an_input_is_refused_under_any_name) {
    const char *const names[] = {"rows.bin", "./rows.bin", "soft", "hard"};
    assert_true(g_file_set_contents("rows.bin", "rows", -1, NULL));
    assert_int_equal(symlink("rows.bin", "soft"), 0);
    assert_int_equal(link("rows.bin", "hard"), 0);
    note_input("soft");
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        struct output output;
        assert_false(output_open(&output, names[i], 0, &failure));
        assert_false(check_writable(names[i], 0, &failure));
        assert_true(failure.is_usage);
        assert_non_null(strstr(failure.message, "would replace an input"));
    }
    assert_int_equal(unlink("rows.bin") | unlink("soft") | unlink("hard"), 0);
}

TEST(two_outputs_cannot_share_a_file) {
    assert_int_equal(symlink(".", "here"), 0);
    assert_true(check_writable("profile.json", 0, &failure));
    assert_true(check_writable("rules.h", 0, &failure));
    assert_false(check_writable("here/profile.json", 0, &failure));
    assert_non_null(strstr(failure.message, "would replace another output"));
    for (int save = 0; save < 2; save++) {
        struct output output;
        assert_true(output_open(&output, "profile.json", 0, &failure));
        assert_true(output_commit(&output, &failure));
        assert_true(check_writable("/dev/null", 0, &failure));
    }
    assert_int_equal(unlink("profile.json") | unlink("here"), 0);
}

/* Runs `then` in a child that has tried to claim the folder, and returns how the child ended. */
static int claim_in_child(void (*then)(void)) {
    fflush(NULL);
    pid_t child = fork();
    if (child == 0) {
        if (!claim_folder("sweep", &failure))
            exit(strstr(failure.message, "another topkp") ? 1 : 2);
        if (then)
            then();
        exit(0);
    }
    int status = 0;
    waitpid(child, &status, 0);
    return WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status);
}

/* Twice, because the first child's exit must neither release its parent's lock nor remove it. */
static void expect_others_refused(void) {
    for (int other = 0; other < 2; other++)
        if (claim_in_child(NULL) != 1)
            exit(3);
}

static void terminate(void) { raise(SIGTERM); }

static int worker_pipe[2];

/* The worker lives on until the test closes the pipe. */
static void die_before_a_worker(void) {
    char byte = 0;
    if (fork() != 0)
        raise(SIGKILL);
    close(worker_pipe[1]);
    _exit((int)read(worker_pipe[0], &byte, 1));
}

TEST(a_claim_keeps_others_out_and_leaves_nothing) {
    assert_true(make_folders("sweep", &failure));
    assert_int_equal(claim_in_child(expect_others_refused), 0);
    assert_int_equal(rmdir("sweep"), 0);
    assert_true(make_folders("sweep", &failure));
    assert_int_equal(claim_in_child(terminate), -SIGTERM);
    assert_int_equal(rmdir("sweep"), 0);
}

TEST(a_killed_holder_and_its_worker_do_not_keep_the_folder) {
    assert_true(make_folders("sweep", &failure));
    assert_int_equal(pipe(worker_pipe), 0);
    assert_int_equal(claim_in_child(die_before_a_worker), -SIGKILL);
    assert_int_equal(claim_in_child(NULL), 0);
    assert_int_equal(close(worker_pipe[0]) | close(worker_pipe[1]), 0);
    assert_int_equal(rmdir("sweep"), 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_trial_write_leaves_nothing),
        cmocka_unit_test(an_input_is_refused_under_any_name),
        cmocka_unit_test(two_outputs_cannot_share_a_file),
        cmocka_unit_test(a_claim_keeps_others_out_and_leaves_nothing),
        cmocka_unit_test(a_killed_holder_and_its_worker_do_not_keep_the_folder),
    };
    return cmocka_run_group_tests(tests, enter_folder, leave_folder);
}

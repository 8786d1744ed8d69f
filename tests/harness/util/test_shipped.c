/* Finding the files that ship with the program. */
#include "harness/util/output.h"
#include "harness/util/shipped.h"

#include <glib.h>
#include <stdlib.h>

#include "testing.h"

TEST(a_moved_installation_is_found_through_path) {
    struct failure failure;
    assert_true(make_folders("moved/" BIN_FOLDER, &failure));
    assert_true(make_folders("moved/" DATA_FOLDER "/topkp/marker/", &failure));
    assert_true(g_file_set_contents("moved/" BIN_FOLDER "/topkp", "", 0, NULL));
    assert_int_equal(chmod("moved/" BIN_FOLDER "/topkp", 0755), 0);
    assert_int_equal(setenv("PATH", "absent:moved/" BIN_FOLDER, 1), 0);
    g_set_prgname("topkp");
    const char *path = find_shipped("marker", "absent", &failure);
    assert_non_null(path);
    assert_non_null(strstr(path, "/moved/"));
    assert_null(find_shipped("absent", "absent", &failure));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_moved_installation_is_found_through_path),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

#include "../unit.h"

#include <sys/stat.h>
#include <unistd.h>

#include "weir/os/files.h"

static int enter_scratch_folder(void **state)
{
    *state = mkdtemp(text_copy("/tmp/weir-files-XXXXXX"));
    return chdir(*state);
}

static int remove_scratch_folder(void **state)
{
    bool removed = tree_remove(*state, NULL);
    free(*state);
    return !removed;
}

static void expect_contents(const char *path, const char *expected)
{
    struct buffer contents = { 0 };
    assert_true(file_read(path, MEGABYTE, &contents, NULL));
    assert_string_equal(buffer_text(&contents), expected);
    buffer_free(&contents);
}

TEST(replacing_keeps_mode_and_link_and_spares_a_read_only_file)
{
    assert_true(file_write("real", "old", 3, 0700, NULL));
    assert_int_equal(symlink("real", "link"), 0);
    assert_true(file_replace("link", "new", 3, 0644, NULL));
    expect_contents("real", "new");
    assert_int_equal(access("real", X_OK), 0);

    chmod("real", 0444);
    struct error error = { 0 };
    assert_false(file_replace("real", "bad", 3, 0644, &error));
    assert_contains(error.message, "cannot write real");
    expect_contents("real", "new");
    error_clear(&error);
}

TEST(reading_stops_at_the_limit)
{
    struct buffer contents = { 0 };
    struct error error = { 0 };
    assert_false(file_read("/dev/zero", MEGABYTE, &contents, &error));
    assert_contains(error.message, "limit of 1 MB");
    error_clear(&error);
    buffer_free(&contents);
}

TEST(links_and_dots_cannot_pass_for_inside)
{
    assert_true(folder_make("in/deep", 0700, NULL));
    assert_int_equal(symlink("../../missing", "in/deep/out"), 0);
    assert_true(path_is_inside("in", "in/deep/../new/file"));
    assert_false(path_is_inside("in", "in/deep/out/file"));
    assert_false(path_is_inside("in", "in/new/../../file"));
    assert_false(path_is_inside("in", "inner"));
}

TEST(a_copied_tree_has_the_files_and_links)
{
    assert_true(folder_make("from/a", 0700, NULL));
    assert_true(file_write("from/a/file", "text", 4, 0600, NULL));
    assert_int_equal(symlink("a/file", "from/link"), 0);
    assert_true(tree_copy("from", "to", NULL));
    assert_true(tree_remove("from", NULL));
    expect_contents("to/link", "text");
}

TEST(paths_are_compared_by_whole_names)
{
    assert_string_equal(path_below("/a", "/a/b/c"), "b/c");
    assert_string_equal(path_below("/a", "/a"), "");
    assert_string_equal(path_below("/", "/a"), "a");
    assert_null(path_below("/a", "/ab"));
    char *normal = path_normalize("/../a//./b/../c/");
    assert_string_equal(normal, "/a/c");
    free(normal);
}

TEST(a_file_holds_only_its_whole_contents)
{
    assert_true(file_write("held", "abc", 3, 0600, NULL));
    assert_true(file_holds("held", "abc", 3));
    assert_false(file_holds("held", "ab", 2) || file_holds("held", "abd", 3) ||
                 file_holds("held", "abcd", 4));
    assert_true(file_write("held", "", 0, 0600, NULL) && file_holds("held", "", 0));
    assert_false(file_holds("missing", "", 0));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(replacing_keeps_mode_and_link_and_spares_a_read_only_file),
        cmocka_unit_test(reading_stops_at_the_limit),
        cmocka_unit_test(links_and_dots_cannot_pass_for_inside),
        cmocka_unit_test(a_copied_tree_has_the_files_and_links),
        cmocka_unit_test(paths_are_compared_by_whole_names),
        cmocka_unit_test(a_file_holds_only_its_whole_contents),
    };
    return cmocka_run_group_tests(tests, enter_scratch_folder, remove_scratch_folder);
}

#include <stdio.h>
#include <unistd.h>

#include "kinds.h"
#include "trees.h"
#include "weir/format/document.h"
#include "weir/os/files.h"

static char *folder;

static int enter_new_folder(void **state UNUSED)
{
    folder = text_copy(P_tmpdir "/weir-document-XXXXXX");
    return !mkdtemp(folder) || chdir(folder) != 0;
}

static int remove_folder(void **state UNUSED)
{
    bool is_removed = tree_remove(folder, NULL);
    free(folder);
    return !is_removed;
}

static void write_text(const char *path, const char *text)
{
    assert_true(file_write(path, text, strlen(text), 0644, NULL));
}

static void assert_file(const char *path, const char *expected)
{
    struct buffer text = { 0 };
    assert_true(file_read(path, MEGABYTE, &text, NULL));
    assert_string_equal(buffer_text(&text), expected);
    buffer_free(&text);
}

static void assert_save_refused(struct document *document, const char *path, bool overwrite,
                                const char *reason)
{
    struct error error = { 0 };
    assert_false(document_save(document, path, overwrite, &error));
    assert_contains(error.message, reason);
    assert_true(document_is_modified(document));
    error_clear(&error);
}

static void set_name(struct document *document, const char *name)
{
    assert_true(document_set_typed(document, OF_WORKFLOW, "name", name, NULL));
}

TEST(an_outside_change_is_never_overwritten_unasked)
{
    write_text("a.yaml", "\uFEFFname:   a\r\n# end");
    struct document *document = document_open("a.yaml", &test_options, NULL);
    assert_true(!document_is_own(document) && document_save(document, "copy.yaml", false, NULL));
    assert_file("copy.yaml", "\uFEFFname:   a\r\n# end");
    set_name(document, "mine");
    assert_save_refused(document, "a.yaml", false, "already exists");
    write_text("copy.yaml", "name: theirs\n");
    assert_save_refused(document, NULL, false, "changed outside");
    assert_true(document_reload(document, NULL) && !document_is_modified(document));
    assert_true(document_undo(document) && document_save(document, NULL, false, NULL));
    assert_file("copy.yaml", "\uFEFFname:   mine\r\n# end");
    document_free(document);
}

TEST(a_bundle_is_saved_as_a_new_file_with_what_it_carries)
{
    write_text("b.json", "{\"format\": \"weir-bundle/1\", \"files\": {\"parts/s.yaml\": {\"text\": "
                         "\"nodes: [{id: in, type: step}]\"}},"
                         "\"workflow\": {\"nodes\": [{\"id\": \"s\", \"type\": \"subgraph\", "
                         "\"config\": {\"path\": \"parts/s.yaml\"}}]}}");
    struct document *document = document_open("b.json", &test_options, NULL);
    assert_true(!document_path(document) && !document_problems(document)->count);
    assert_contains(document_root(document)->identity, "sha256:");
    assert_save_refused(document, "./b.json", true, "save under a new name");
    write_text("parts", "in the way");
    assert_save_refused(document, "b.yaml", false, "parts");
    assert_true(!file_exists("b.yaml") && unlink("parts") == 0);
    assert_true(document_save(document, "b.yaml", false, NULL) && !document_is_own(document));
    assert_file("b.yaml",
                "nodes:\n  - id: s\n    type: subgraph\n    config:\n      path: parts/s.yaml\n");
    assert_string_equal(document_root(document)->nodes[0].subgraph->nodes[0].id, "in");
    document_free(document);
}

TEST(a_draft_comes_back_once_its_writer_is_gone)
{
    write_text("d.yaml", "name: a\n");
    struct document *first = document_open("d.yaml", &test_options, NULL);
    set_name(first, "unsaved");
    assert_true(document_write_draft(first, "drafts", NULL));
    write_text("d.yaml", "name: changed since\n");
    struct document *second = document_open("d.yaml", &test_options, NULL);
    assert_false(document_restore_draft(second, "drafts"));
    document_free(first);
    assert_true(document_restore_draft(second, "drafts"));
    assert_string_equal(document_root(second)->name, "unsaved");
    assert_save_refused(second, NULL, false, "changed outside");
    assert_true(document_save(second, NULL, true, NULL) &&
                document_write_draft(second, "drafts", NULL));
    assert_int_equal(rmdir("drafts"), 0);
    document_free(second);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_outside_change_is_never_overwritten_unasked),
        cmocka_unit_test(a_bundle_is_saved_as_a_new_file_with_what_it_carries),
        cmocka_unit_test(a_draft_comes_back_once_its_writer_is_gone),
    };
    return cmocka_run_group_tests(tests, enter_new_folder, remove_folder);
}

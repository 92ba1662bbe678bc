#include "../unit.h"

#include <unistd.h>

#include "weir/base/dataset.h"

/* The rows as compact JSON, then "!" and the error if there is one. */
static char *read_all(const char *name, const char *bytes)
{
    char path[] = "/tmp/weir-dataset-XXXXXX";
    int fd = mkstemp(path);
    assert_int_equal(write(fd, bytes, strlen(bytes)), strlen(bytes));
    close(fd);
    struct error error = { 0 };
    struct buffer out = { 0 };
    struct dataset *dataset = dataset_open(path, name, &error);
    for (struct json *row; dataset && (row = dataset_next(dataset, &error)); json_free(row))
        json_write(&out, row, JSON_COMPACT);
    if (error.code) {
        char *message = error_describe(&error);
        buffer_format(&out, "!%s", message);
        free(message);
    }
    error_clear(&error);
    dataset_close(dataset);
    unlink(path);
    return buffer_take(&out);
}

static void expect_rows(const char *name, const char *bytes, const char *expected)
{
    char *rows = read_all(name, bytes);
    assert_string_equal(rows, expected);
    free(rows);
}

static void expect_error(const char *name, const char *bytes, const char *expected)
{
    char *rows = read_all(name, bytes);
    assert_contains(rows, expected);
    free(rows);
}

TEST(saved_forms_give_the_clean_rows)
{
    static const char *const forms[] = {
        "id,code\n1,\"f(a, \"\"b\"\");\n g\"\n2,x\n",
        "\xEF\xBB\xBF\"id\",\"code\"\r\n1,\"f(a, \"\"b\"\");\r\n g\"\r\n2,x",
        "id,code\r1,\"f(a, \"\"b\"\");\n g\"\r2,x\r",
        "id;code\n1;\"f(a, \"\"b\"\");\n g\"\n2;x\n",
        "sep=;\r\nid;code\n1;\"f(a, \"\"b\"\");\n g\"\n2;x\n",
        "id\tcode\n1\t\"f(a, \"\"b\"\");\n g\"\n2\tx\n",
        "id|code\n1|\"f(a, \"\"b\"\");\n g\"\n2|x\n",
        "\nid,code\n\n1,\"f(a, \"\"b\"\");\n g\"\n,\n2,x\n\n\n",
        "Programs\nExported today\n\nid,code\n1,\"f(a, \"\"b\"\");\n g\"\n2,x\n",
        "Programs,\n,\nid,code\n1,\"f(a, \"\"b\"\");\n g\"\n2,x\n",
        "Programs, June\nid;code\n1;\"f(a, \"\"b\"\");\n g\"\n2;x\n",
        " id , code ,,\n1, \"f(a, \"\"b\"\");\n g\" ,,\n2,x,,\n",
    };
    for (size_t i = 0; i < COUNT_OF(forms); i++)
        expect_rows(
            "a.CSV", forms[i],
            "{\"id\":\"1\",\"code\":\"f(a, \\\"b\\\");\\n g\"}{\"id\":\"2\",\"code\":\"x\"}");
}

TEST(one_column_of_programs_is_no_table_under_a_title)
{
    expect_rows("a.csv", "code\na=1;f(a)\nb=2;f(b)\n\"\"\n",
                "{\"code\":\"a=1;f(a)\"}{\"code\":\"b=2;f(b)\"}{\"code\":\"\"}");
    expect_error("a.csv", "```csv\nid,code\n1,x\n```\n", "!a.csv:1:1: remove the Markdown fence");
    expect_error("a.csv", "code\nf(1,2)\nf(3,4)\n", "!a.csv:2:1: this row has 2 cells");
}

TEST(plain_tsv_keeps_its_quotes)
{
    expect_rows(
        "a.tsv", "id\tcode\n1\t\"a\".upper()\n2\tf(\"b\")\n",
        "{\"id\":\"1\",\"code\":\"\\\"a\\\".upper()\"}{\"id\":\"2\",\"code\":\"f(\\\"b\\\")\"}");
}

TEST(json_rows_keep_their_values)
{
    expect_rows("a.jsonl", "{\"n\":9007199254740993}\r\n\n[1]\n\"]\"",
                "{\"n\":9007199254740993}[1]\"]\"");
    expect_rows("a.json", "\xEF\xBB\xBF [\n{\"a\": \"\\\\\"},\n 2 , \"x,]\"]\n",
                "{\"a\":\"\\\\\"}2\"x,]\"");
    expect_rows("data", "{\"a\":\n1}\n{\"a\":2}", "{\"a\":1}{\"a\":2}");
    expect_rows("a.json", "[]", "");
}

TEST(faults_are_named_with_their_line)
{
    expect_error("a.csv", "a,b\n1,2\n3,\"4\n", "!a.csv:3:1: a quoted cell");
    expect_error("a.csv", "a,b\n1,2\n1,2\n3,4,5\n", "!a.csv:4:1: this row has 3 cells");
    expect_error("a.csv", "a,a\n1,2\n", "two columns named \"a\"");
    expect_error("a.csv", "a,b\n1,caf\xE9\n", "!a.csv:2:1: this row is not UTF-8");
    expect_error("a.csv",
                 "\xFF\xFE"
                 "a",
                 "UTF-16");
    expect_error("a.csv", "\n\n", "a.csv is empty");
    expect_error("a.jsonl", "{}\n{\"a\": NaN}\n", "!a.jsonl:2:7: not valid JSON: NaN");
    expect_error("a.json", "[1,\n2", "never closed");
    expect_error("a.json", "[1,]", "not valid JSON");
    expect_error("a.json", "[1]\n[2]", "!a.json:2:1: more text follows");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(saved_forms_give_the_clean_rows),
        cmocka_unit_test(one_column_of_programs_is_no_table_under_a_title),
        cmocka_unit_test(plain_tsv_keeps_its_quotes),
        cmocka_unit_test(json_rows_keep_their_values),
        cmocka_unit_test(faults_are_named_with_their_line),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

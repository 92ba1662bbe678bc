/* The pieces of the YAML writer, for splicing into a text. Lines end in \n. No piece starts with
 * its own indentation or ends with a line break. indent is the column of the key or dash. */
#pragma once

#include "weir/format/yaml.h"

enum yaml_form { FORM_FITTING, FORM_FLOW, FORM_BLOCK };

struct yaml_writer {
    struct buffer *out;
    bool is_cautious; /* Writes nothing whose meaning depends on the lines around it. */
    bool spaces_out;  /* Blank lines between nodes and between sections. */
    /* These two are for the outermost value only. */
    enum yaml_form form;
    int lines_indent; /* Of a | scalar's text; 0 for the usual. */
};

void yaml_write_key(struct buffer *out, const char *key, bool is_in_flow);
/* What follows a key's colon, or a dash: it starts with a space or a line break. */
void yaml_write_after_key(struct yaml_writer writer, const struct tree *value, int indent);
void yaml_write_after_dash(struct yaml_writer writer, const struct tree *item, int indent);
/* A member of a block map or list, with its key or dash. An item that is a map may have its lines
 * ready in its text, comments included and the dash in column 0. */
void yaml_write_member(struct yaml_writer writer, const struct tree *member, int indent);
/* Appends text, with indent spaces before each line but the first, unless that line is empty. */
void yaml_write_indented(struct buffer *out, const char *text, int indent);
/* Appends text with a space for each character that would end or spoil a comment. */
void yaml_write_comment(struct buffer *out, const char *text);
/* Whether some text in it has a line break. */
bool tree_has_lines(const struct tree *tree);

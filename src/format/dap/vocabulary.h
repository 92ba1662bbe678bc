/* What import and export both know: DAP's state, and the native settings that stand for DAP's
 * behaviour. Export recognises those settings by writing them again and comparing. Returned texts
 * live in the arena. */
#pragma once

#include "weir/expr/syntax.h"
#include "weir/model/validate.h"

#define DAP_START "__start__"
#define DAP_STATE_PARAM "__pipeline_state"
#define DAP_STEP_LIMIT 50
#define DAP_NAME_LENGTH 200
#define DAP_USER_TURN "Carry out the task that the system message describes."
#define DAP_PYTHON_SPELLING "{% spelling python %}"
#define DAP_BRACES_LINE "# " LITERAL_BRACES_MARK "\n"
#define DAP_QUOTE_IN_QUOTES "'\\''"
#define DAP_HAS_FAILED "state.final_status == \"failed\""
#define DAP_HAS_SUCCEEDED "status == \"succeeded\""
#define DAP_RESET_STATUS "\"running\" if " DAP_HAS_FAILED " else state.final_status"

struct dap_field {
    const char *name;
    const char *type;         /* As in state_keys; JSON if it starts with a bracket. */
    const char *default_json; /* NULL: none. */
};
/* Ends with an entry whose name is NULL. */
extern const struct dap_field dap_fields[];
const struct dap_field *dap_field_find(const char *name);
/* Whether a failed node writes this field. */
bool dap_is_status_field(const char *path);

struct dap_role {
    const char *name;
    const char *keys[5]; /* What is parsed from the output of an agent without an output_schema. */
};
extern const struct dap_role dap_roles[];

struct dap_setting {
    const char *path, *expression;
};
/* Each ends with an entry whose path is NULL. */
extern const struct dap_setting dap_set_on_start[], dap_set_on_failure[];

/* NULL-ended; DAP's short names of operators, in the order of enum operation. */
extern const char *const dap_operator_words[];

/* Asks unless the run's starter lifted this gate. */
const char *dap_gate_condition(struct arena *arena, const char *id);
/* succeed_when; gates is a list of ids. */
const char *dap_verdict(struct arena *arena, bool needs_success, const struct text_list *gates);

/* A retry block is a counter, set after each visit, and two edges that read it. */
struct dap_retry_texts {
    const char *counter, *is_exhausted, *is_bad, *feedback;
};
/* short_circuit is an expression, or NULL. */
struct dap_retry_texts dap_retry_texts(struct arena *arena, const char *id, int64_t max_retries,
                                       const char *short_circuit);

enum dap_value {
    DAP_COPIED,   /* The same in both. */
    DAP_TEXT,     /* Literal in DAP, with variables here. */
    DAP_LITERAL,  /* Literal in DAP, a template here. */
    DAP_TEMPLATE, /* A template over `state` in both. */
    DAP_VARIABLE, /* A variable's name in DAP, ${NAME} here. */
    DAP_PARAM,    /* Under params here. */
};

/* One key of a runtime_config, and its native name. Tables end with a NULL key. */
struct dap_key {
    const char *dap, *native;
    enum dap_value value;
};
extern const struct dap_key dap_process_keys[], dap_cli_keys[], dap_model_keys[], dap_http_keys[],
    dap_auth_keys[], dap_github_keys[];
/* Whether a fallback entry that could state this key takes the node's when it does not. */
bool dap_fallback_inherits(const char *key);

/* One change to a text; a list of them is applied in order of place. */
struct dap_edit {
    size_t start, end;
    const char *text;
};
struct dap_edits {
    VECTOR_OF(struct dap_edit);
};
/* Frees the list. */
const char *dap_apply_edits(struct arena *arena, const char *text, struct dap_edits *edits);

/* Calls visit on each statement, those in blocks included. */
void dap_walk_statements(const struct statement *first,
                         void (*visit)(void *context, const struct statement *statement),
                         void *context);
/* Whether what it gives is sure not to depend on the spelling. */
bool dap_prints_only_text(const struct template *template);
const char *dap_without_spelling(const char *text);
/* The text with $${ made ${; NULL if it holds a variable. */
const char *dap_unescaped(struct arena *arena, const char *text);
/* Letters, digits and _, not starting with a digit. */
bool dap_is_identifier(const char *text);
/* Hands what the buffer holds to the arena. */
const char *dap_take(struct arena *arena, struct buffer *buffer);

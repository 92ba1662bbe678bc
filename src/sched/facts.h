/* Outcomes and messages, into records and back. */
#pragma once

#include "outcome.h"

/* Parses the output into facts->data, which stays NULL unless it is JSON. False past a limit. */
bool facts_read_data(struct facts *facts, struct error *error);
/* Its data, else its output without trailing newlines; for the caller to free. */
struct json *facts_value(struct facts *facts, struct error *error);
struct facts facts_of_record(const struct record *record);
void facts_clear(struct facts *facts);

/* Borrows the body. source is the sender's id. */
struct message message_of_record(const struct record *record, const char *source);
void usage_add(struct usage *total, const struct json *detail);

void message_apply(struct sched *sched, const struct record *record);
/* Keeps the memo that the end of a visit or item carries, if any. */
void memo_apply(struct node_run *run, const struct record *record);
void visit_apply_ended(struct sched *sched, const struct record *record);

/* A rough reading of a shell script, to learn which programs and files it uses. It is a guess, good
 * enough for what a bundle carries and asks for, and never grounds for a refusal. */
#pragma once

#include "weir/base/text.h"

/* Adds the programs that the script calls by name, and the scripts that it names by a relative
 * path, each once. */
void shell_list_uses(const char *script, struct text_list *programs, struct text_list *files);

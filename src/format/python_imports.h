/* A rough reading of Python source, to learn what it imports. */
#pragma once

#include "weir/base/text.h"

/* Adds the top-level name of each absolute import. */
void python_list_imports(const char *code, struct text_list *modules);
/* Whether some current Python ships it. */
bool python_module_is_standard(const char *module);

/* Finds the optional parts that are installed beside the programs. */
#ifndef TOOLS_LIB_SUPPORT_MODULES_H
#define TOOLS_LIB_SUPPORT_MODULES_H

#include "tools/lib/support/file.h"

/* Sets `path` to the file with this name in the programs' lib/flue. Fails if there is none. */
bool find_module(const char *name, char path[MAX_PATH]);

#endif

/* Finds the optional parts that are installed beside the programs. */
#ifndef TOOLS_LIB_SUPPORT_MODULES_H
#define TOOLS_LIB_SUPPORT_MODULES_H

#include "tools/lib/support/file.h"

/* Sets `path` to the file with this name in the programs' lib/flue. Fails if there is none. */
bool find_module(const char *name, char path[MAX_PATH]);

/* Makes find_module look in this folder instead, for a library that another program has loaded.
 * Call it before any other thread can look. */
void set_module_folder(const char *folder);

#endif

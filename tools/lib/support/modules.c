#include "tools/lib/support/modules.h"

#include <unistd.h>

bool find_module(const char *name, char path[MAX_PATH]) {
    /* Relative to the program: where the build puts the modules, and where installing does. */
    static const char *const locations[] = {"../lib/flue", FLUE_MODULES};
    char program[MAX_PATH] = "";
    CHECK(readlink("/proc/self/exe", program, MAX_PATH - 1) > 0);
    char program_folder[MAX_PATH];
    folder_of(program, program_folder);
    for (int k = 0; k < COUNT_OF(locations); k++) {
        char folder[MAX_PATH];
        Problem ignored;
        if (join_path(folder, program_folder, locations[k], &ignored) &&
            join_path(path, folder, name, &ignored) && access(path, F_OK) == 0) {
            return true;
        }
    }
    return false;
}

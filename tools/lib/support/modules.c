#include "tools/lib/support/modules.h"

#include "tools/lib/system/program.h"

bool find_module(const char *name, char path[MAX_PATH]) {
    /* Relative to the program: where the build puts the modules, and where installing does. */
    static const char *const locations[] = {"../lib/flue", FLUE_MODULES};
    char program[MAX_PATH] = "";
    CHECK(find_own_program(program));
    char program_folder[MAX_PATH];
    folder_of(program, program_folder);
    for (int k = 0; k < COUNT_OF(locations); k++) {
        char folder[MAX_PATH];
        Problem ignored;
        if (join_path(folder, program_folder, locations[k], &ignored) &&
            join_path(path, folder, name, &ignored) && path_exists(path)) {
            return true;
        }
    }
    return false;
}

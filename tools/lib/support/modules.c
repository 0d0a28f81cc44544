#include "tools/lib/support/modules.h"

#include "tools/lib/system/program.h"

static char given_folder[MAX_PATH];

void set_module_folder(const char *folder) {
    snprintf(given_folder, sizeof given_folder, "%s", folder);
}

static bool is_in(const char *folder, const char *name, char path[MAX_PATH]) {
    Problem ignored;
    return join_path(path, folder, name, &ignored) && path_exists(path);
}

bool find_module(const char *name, char path[MAX_PATH]) {
    if (*given_folder) {
        return is_in(given_folder, name, path);
    }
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
            is_in(folder, name, path)) {
            return true;
        }
    }
    return false;
}

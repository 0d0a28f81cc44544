/* Finds and loads the OpenVDB module. */
#include "tools/lib/formats/vdb.h"
#include "tools/lib/support/file.h"

#include <dlfcn.h>
#include <string.h>
#include <unistd.h>

/* Finds the folder that the running program is in. */
static bool find_program_folder(char folder[MAX_PATH]) {
    const ssize_t length = readlink("/proc/self/exe", folder, MAX_PATH - 1);
    CHECK(length > 0);
    folder[length] = 0;
    char *last_slash = strrchr(folder, '/');
    CHECK(last_slash);
    *last_slash = 0;
    return true;
}

const VdbModule *vdb_module(Problem *problem) {
    /* Relative to the program: where the build puts the module, and where installing does. */
    static const char *const locations[] = {"../lib/flue/vdb.so", FLUE_MODULES "/vdb.so"};
    const char *reason = "this build has no OpenVDB; install libopenvdb-dev and libboost-dev, "
                         "and build again";
    char folder[MAX_PATH], path[MAX_PATH];
    const bool has_folder = find_program_folder(folder);
    for (int k = 0; has_folder && k < COUNT_OF(locations); k++) {
        if (join_path(path, folder, locations[k], problem) && access(path, F_OK) == 0) {
            void *module = dlopen(path, RTLD_NOW);
            if (module) {
                return dlsym(module, "flue_vdb_module");
            }
            reason = dlerror();
        }
    }
    set_problem(problem, RUN_FAILED, "VDB files and the meshes of liquids need OpenVDB: %s",
                reason);
    return NULL;
}

#include "tools/lib/formats/vdb.h"
#include "tools/lib/support/file.h"

#include <dlfcn.h>
#include <string.h>
#include <unistd.h>

const VdbModule *vdb_module(Problem *problem) {
    /* From the program's folder: where the build puts the module, and where installing does. */
    static const char *const places[] = {"../lib/flue/vdb.so", FLUE_MODULES "/vdb.so"};
    char folder[MAX_PATH] = "", path[MAX_PATH];
    char *slash =
        readlink("/proc/self/exe", folder, sizeof folder - 1) > 0 ? strrchr(folder, '/') : NULL;
    const char *cause = "this build has no OpenVDB; install libopenvdb-dev, libboost-dev and "
                        "libassimp-dev, and build again";
    for (int k = 0; k < COUNT_OF(places) && slash; k++) {
        *slash = 0;
        if (join_path(path, folder, places[k], problem) && access(path, F_OK) == 0) {
            void *module = dlopen(path, RTLD_NOW);
            if (module) {
                return dlsym(module, "flue_vdb_module");
            }
            cause = dlerror();
        }
    }
    describe(problem, RUN_FAILED, "VDB files and meshes need OpenVDB: %s", cause);
    return NULL;
}

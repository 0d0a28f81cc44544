/* Finds and loads the OpenVDB module. */
#include "tools/lib/formats/vdb.h"
#include "tools/lib/support/advice.h"
#include "tools/lib/support/modules.h"
#include "tools/lib/system/program.h"

const VdbModule *vdb_module(Problem *problem) {
    const char *reason = "this build has no OpenVDB; " ADVICE(
        "install libopenvdb-dev and libboost-dev, and build again");
    char path[MAX_PATH];
    if (find_module("vdb" MODULE_SUFFIX, path)) {
        const VdbModule *module = load_symbol(path, "flue_vdb_module", &reason);
        if (module) {
            return module;
        }
    }
    set_problem(problem, RUN_FAILED, "VDB files and the meshes of liquids need OpenVDB: %s",
                reason);
    return NULL;
}

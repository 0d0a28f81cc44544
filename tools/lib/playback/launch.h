/* The part of a command line that says which scene to run and how. */
#ifndef TOOLS_LIB_PLAYBACK_LAUNCH_H
#define TOOLS_LIB_PLAYBACK_LAUNCH_H

#include "tools/lib/scene_file/scene.h"
#include "tools/lib/support/options.h"

typedef struct Launch {
    const char *scene;
    Overrides overrides; /* free the list */
    flue_host host;
} Launch;

/* clang-format off */
#define LAUNCH_OPTIONS \
    {"set", "SECTION.KEY=VALUE", "change a key of the scene; repeatable"}, \
    {"threads", "N", "how many; by default the cores that this process may use"}, \
    {"isa", "NAME", "baseline, avx2, avx512 or neon; by default the best"}, \
    {"pin", "HOW", "pin threads: compact, spread, compact-smt or spread-smt"}
/* clang-format on */

/* An OptionHandler for those options and the scene's name. Its context is a Launch. */
bool take_launch_option(void *context, const char *name, const char *value, Problem *problem);

/* One of FLUE_ISA_, as --isa takes it. */
void isa_name(int32_t isa, char name[16]);

#endif

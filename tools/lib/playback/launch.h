/* The arguments that `flue` and the viewer share: which scene to run, with which overrides, and on
 * which threads and instruction set. */
#ifndef TOOLS_LIB_PLAYBACK_LAUNCH_H
#define TOOLS_LIB_PLAYBACK_LAUNCH_H

#include "tools/lib/scene_file/scene.h"
#include "tools/lib/support/options.h"

typedef struct Launch {
    const char *scene;   /* the name of a file or a built-in scene, or NULL if none was given */
    Overrides overrides; /* the caller frees the list, but not its strings */
    flue_host host;      /* the caller initialises it before parsing */
} Launch;

/* Rows for a program's table of options. */
/* clang-format off */
#define LAUNCH_OPTIONS \
    {.name = "set", .argument = "SECTION.KEY=VALUE", .help = "change a key of the scene; repeatable"}, \
    {.name = "threads", .argument = "N", .help = "how many; by default the cores that this process may use"}, \
    {.name = "isa", .argument = "NAME", .help = "baseline, avx2, avx512 or neon; by default the best"}, \
    {.name = "pin", .argument = "HOW", .help = "pin threads: compact, spread, compact-smt or spread-smt"}
/* clang-format on */

/* An OptionHandler for those options and for the scene's name. Its context is a Launch. */
bool take_launch_option(void *context, const char *name, const char *value, Problem *problem);

enum { MAX_ISA_NAME = 16 };

/* Gives the word by which --isa names one of FLUE_ISA_. */
void isa_name(int32_t isa, char name[MAX_ISA_NAME]);

#endif

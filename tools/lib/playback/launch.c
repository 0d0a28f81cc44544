#include "tools/lib/playback/launch.h"

#include "tools/lib/scene_file/schema.h"
#include "tools/lib/scene_file/values.h"
#include "tools/lib/support/words.h"

#include <string.h>

bool take_launch_option(void *context, const char *name, const char *value, Problem *problem) {
    Launch *launch = context;
    if (!name) {
        if (launch->scene) {
            return REJECT(problem, "one scene at a time: '%s' follows '%s'%s", value, launch->scene,
                          launch->overrides.count ? "; quote a --set that has blanks" : "");
        }
        launch->scene = value;
        return true;
    }
    if (strcmp(name, "set") == 0) {
        CHECK(grow_array(&launch->overrides.list, launch->overrides.count, sizeof value, problem));
        launch->overrides.list[launch->overrides.count++] = value;
        return true;
    }
    /* The other options are members of flue_host. There 0 asks for the default, but on the command
     * line the way to get that is to leave the option out. */
    flue_param param = *library_param(FLUE_STRUCT_HOST, name);
    param.min = 1;
    return parse_value(&param, value, 3, &launch->host, problem);
}

void isa_name(int32_t isa, char name[MAX_ISA_NAME]) {
    nth_word(library_param(FLUE_STRUCT_HOST, "isa")->choices, isa, name, MAX_ISA_NAME);
}

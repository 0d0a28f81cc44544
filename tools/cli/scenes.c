/* flue scenes: lists the built-in scenes, or prints the text of one. */
#include "tools/cli/commands.h"
#include "tools/cli/json.h"
#include "tools/lib/playback/launch.h"
#include "tools/lib/support/words.h"

#include <string.h>

enum { MAX_DESCRIPTION = 200 };

const Option scenes_options[] = {JSON_OPTION, {0}};

/* A positional argument is the scene's name. The only option, --json, is looked up later. */
static bool take_option(void *launch, const char *name, const char *value, Problem *problem) {
    return name || take_launch_option(launch, NULL, value, problem);
}

/* A scene's description is the comment on its first line. */
static void get_description(const BuiltinScene *scene, char description[MAX_DESCRIPTION]) {
    const char *comment = (const char *)scene->text + strlen("; ");
    snprintf(description, MAX_DESCRIPTION, "%.*s", (int)strcspn(comment, "\n"), comment);
}

static void print_list(void) {
    for (const BuiltinScene *scene = builtin_scenes; scene->name; scene++) {
        char description[MAX_DESCRIPTION];
        get_description(scene, description);
        printf("%-14s %s\n", scene->name, description);
    }
}

static void print_json_list(void) {
    putchar('[');
    for (const BuiltinScene *scene = builtin_scenes; scene->name; scene++) {
        char description[MAX_DESCRIPTION];
        get_description(scene, description);
        printf("%s\n  {\"name\": \"%s\", \"about\": ", scene == builtin_scenes ? "" : ",",
               scene->name);
        print_json_string(description);
        putchar('}');
    }
    puts("\n]");
}

static bool print_scene(const char *name, Problem *problem) {
    for (const BuiltinScene *scene = builtin_scenes; scene->name; scene++) {
        if (same_word(name, scene->name)) {
            fputs((const char *)scene->text, stdout);
            return true;
        }
    }
    return REJECT(problem, "there is no built-in scene '%s'", name);
}

bool command_scenes(char **words, Problem *problem) {
    Launch launch = {0};
    CHECK(parse_options(words, scenes_options, take_option, &launch, problem));
    if (launch.scene) {
        return print_scene(launch.scene, problem);
    }
    if (has_flag(words, "--json")) {
        print_json_list();
    } else {
        print_list();
    }
    return true;
}

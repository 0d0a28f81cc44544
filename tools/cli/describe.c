/* The commands that only tell: check, scenes, info and keys. */
#include "tools/cli/commands.h"
#include "tools/lib/formats/vdb.h"
#include "tools/lib/playback/launch.h"
#include "tools/lib/playback/play.h"
#include "tools/lib/scene_file/advice.h"
#include "tools/lib/scene_file/schema.h"
#include "tools/lib/scene_file/values.h"
#include "tools/lib/support/param.h"
#include "tools/lib/support/words.h"

#include <stdlib.h>
#include <string.h>

const Option json_option[] = {{"json", NULL, "print JSON"}, {NULL, NULL, NULL}};
const Option check_options[] = {LAUNCH_OPTIONS, {"json", NULL, "print JSON"}, {NULL, NULL, NULL}};

static bool take_option(void *launch, const char *name, const char *value, Problem *problem) {
    if (name && strcmp(name, "json") == 0) {
        return true;
    }
    return launch ? take_launch_option(launch, name, value, problem)
                  : REJECT(problem, "unexpected '%s'", value);
}

static void print_summary(const Play *play, bool as_json) {
    const flue_info info = info_of(play->sim);
    if (as_json) {
        printf("{\"dimensions\": %d, \"cells\": [%d, %d, %d], \"cell_size\": %.7g, \"dt\": %.12g, "
               "\"bytes\": %llu}\n",
               info.dimensions, info.cells[0], info.cells[1], info.cells[2], info.cell_size,
               play->scene->frame_seconds, (unsigned long long)info.bytes);
        return;
    }
    printf("%s: ok. %d x %d", play->scene->document.origin, info.cells[0], info.cells[1]);
    if (info.dimensions == 3) {
        printf(" x %d", info.cells[2]);
    }
    fputs(" cells over", stdout);
    for (int axis = 0; axis < info.dimensions; axis++) {
        printf("%s %.4g", axis ? " x" : "", info.cell_size * (float)info.cells[axis]);
    }
    printf(" m, %.6g frames a second, %.1f MB\n", 1 / play->scene->frame_seconds,
           (double)info.bytes / 1e6);
}

bool command_check(char **words, Problem *problem) {
    Launch launch = {0};
    Scene scene = {0};
    Play play = {0};
    flue_host_init(&launch.host);
    bool ok = parse_options(words, check_options, take_option, &launch, problem) &&
              (launch.scene || REJECT(problem, "check needs a scene")) &&
              scene_load(&scene, launch.scene, launch.overrides, problem) &&
              play_start(&play, &scene, &launch.host, problem) && play_until(&play, 1e10, problem);
    if (ok) {
        advise(&scene);
        print_summary(&play, has_flag(words, "--json"));
    }
    play_stop(&play);
    scene_free(&scene);
    free(launch.overrides.list);
    return ok;
}

bool command_scenes(char **words, Problem *problem) {
    Launch launch = {0};
    CHECK(parse_options(words, json_option, take_option, &launch, problem));
    const bool as_json = has_flag(words, "--json");
    for (const BuiltinScene *scene = builtin_scenes; scene->name; scene++) {
        const char *text = (const char *)scene->text;
        char about[200];
        snprintf(about, sizeof about, "%.*s", (int)strcspn(text + 2, "\n"), text + 2);
        if (launch.scene && same_word(launch.scene, scene->name)) {
            fputs(text, stdout);
            return true;
        }
        if (!launch.scene && as_json) {
            printf("%s\n  {\"name\": \"%s\", \"about\": ", scene == builtin_scenes ? "[" : ",",
                   scene->name);
            put_json_string(stdout, about);
            fputs(scene[1].name ? "}" : "}\n]\n", stdout);
        } else if (!launch.scene) {
            printf("%-14s %s\n", scene->name, about);
        }
    }
    return !launch.scene || REJECT(problem, "there is no built-in scene '%s'", launch.scene);
}

bool command_info(char **words, Problem *problem) {
    CHECK(parse_options(words, json_option, take_option, NULL, problem));
    const bool as_json = has_flag(words, "--json"), has_vdb = vdb_module(problem) != NULL;
    const flue_machine machine = this_machine();
    char isas[96] = "", best[16] = "";
    for (int isa = FLUE_ISA_BASELINE; isa <= FLUE_ISA_NEON; isa++) {
        if (machine.isas >> isa & 1) {
            isa_name(isa, best);
            snprintf(isas + strlen(isas), sizeof isas - strlen(isas), as_json ? "%s\"%s\"" : "%s%s",
                     *isas ? ", " : "", best);
        }
    }
    printf(as_json ? "{\"version\": \"%s\", \"cores\": %d, \"hardware_threads\": %d, "
                     "\"cpu_quota\": %g, \"threads\": %d, "
                     "\"isas\": [%s], \"isa\": \"%s\", \"memory_gb\": %.1f, \"openvdb\": %s}\n"
                   : "version           %s\ncores             %d\nhardware threads  %d\nCPU quota  "
                     "       %g (0 is none)\n"
                     "default threads   %d\ninstruction sets  %s\ndefault           %s\nmemory     "
                     "       %.1f GB\n"
                     "OpenVDB           %s\n",
           flue_version(), machine.cores, machine.hardware_threads, machine.cpu_quota,
           machine.default_threads, isas, best, (double)machine.memory / 1e9,
           as_json   ? (has_vdb ? "true" : "false")
           : has_vdb ? "yes"
                     : "no");
    return true;
}

static void print_key(const Key *key) {
    const flue_param *param = key->param;
    char text[128] = "";
    printf("| `%s` | ", param->name);
    if (param->type != FLUE_TYPE_TEXT && param->type != FLUE_TYPE_CELLS && !param->switch_offset) {
        format_value(param, key->data, 3, text, sizeof text);
    }
    printf("%s | ", text);
    for (int k = 0; param->choices && nth_word(param->choices, k, text, sizeof text); k++) {
        printf("%s`%s`", k ? ", " : "", text);
    }
    if (param->type != FLUE_TYPE_TEXT && param->type != FLUE_TYPE_CHOICE) {
        printf("%s%g to %g", param->choices ? ", or " : "", param->min, param->max);
    }
    printf(" | %s | ", param->unit);
    for (const char *c = param->help; *c; c++) {
        printf("%s%c", *c == '|' ? "\\" : "", *c);
    }
    puts(" |");
}

bool command_keys(char **words, Problem *problem) {
    CHECK(!*words || REJECT(problem, "unexpected '%s'", *words));
    Scene scene = {0};
    scene_defaults(&scene);
    puts("# Scene keys\n\n`flue keys` prints this page from the parameter tables. "
         "[Scenes](scenes.md) has the syntax.");
    for (const SectionType *type = section_types; type->kind; type++) {
        Item item;
        item_defaults(&item, (ItemKind)MAX(type->item_kind, 0));
        const Keys keys = keys_of(type, &scene, &item);
        printf("\n## `[%s%s]`\n\n%s\n\n| Key | Default | Range | Unit | Meaning "
               "|\n|---|---|---|---|---|\n",
               type->kind, type->item_kind == NOT_NAMED ? "" : " NAME", type->help);
        for (int k = 0; k < keys.count; k++) {
            print_key(&keys.list[k]);
        }
    }
    return true;
}

/* flue keys: prints the reference of scene keys as Markdown, of which docs/keys.md is a copy, or as
 * JSON, from which a front end can make its panels. */
#include "tools/cli/commands.h"
#include "tools/cli/json.h"
#include "tools/lib/scene_file/keys_json.h"
#include "tools/lib/scene_file/ramps.h"
#include "tools/lib/scene_file/schema.h"
#include "tools/lib/scene_file/values.h"
#include "tools/lib/support/param.h"
#include "tools/lib/support/words.h"

const Option keys_options[] = {JSON_OPTION, {0}};

static void print_default(const Key *key) {
    if (has_default(key)) {
        char text[MAX_VALUE_TEXT];
        format_value(key->param, key->data, 3, text, sizeof text);
        fputs(text, stdout);
    }
}

static void print_range(const flue_param *param) {
    char word[MAX_VALUE_TEXT];
    for (int k = 0; param->choices && nth_word(param->choices, k, word, sizeof word); k++) {
        printf("%s`%s`", k ? ", " : "", word);
    }
    if (is_ramp(param)) {
        printf(", or stops with values from %g to %g", param->min, param->max);
    } else if (param->type != FLUE_TYPE_TEXT && param->type != FLUE_TYPE_CHOICE) {
        printf("%s%g to %g", param->choices ? ", or " : "", param->min, param->max);
    }
}

/* A '|' would end the table's cell. */
static void print_escaped(const char *text) {
    for (const char *c = text; *c; c++) {
        if (*c == '|') {
            putchar('\\');
        }
        putchar(*c);
    }
}

static void print_row(const Key *key) {
    printf("| `%s` | ", key->param->name);
    print_default(key);
    fputs(" | ", stdout);
    print_range(key->param);
    printf(" | %s | ", key->param->unit);
    print_escaped(key->param->help);
    puts(" |");
}

static void print_section(const SectionType *type, Scene *default_scene) {
    const bool is_item = type->item_kind != NOT_AN_ITEM;
    Item default_item;
    const Keys keys = default_keys(type, default_scene, &default_item);
    printf("\n## `[%s%s]`\n\n%s\n\n", type->kind, is_item ? " NAME" : "", type->help);
    puts("| Key | Default | Range | Unit | Meaning |");
    puts("|---|---|---|---|---|");
    for (int k = 0; k < keys.count; k++) {
        print_row(&keys.list[k]);
    }
}

/* The only option is --json. */
static bool take_option(void *prints_json, const char *name, const char *value, Problem *problem) {
    *(bool *)prints_json = true;
    return name || REJECT(problem, "unexpected '%s'", value);
}

bool command_keys(char **words, Problem *problem) {
    bool prints_json = false;
    CHECK(parse_options(words, keys_options, take_option, &prints_json, problem));
    if (prints_json) {
        write_keys_json(stdout);
        return true;
    }
    Scene default_scene = {0};
    scene_defaults(&default_scene);
    puts("# Scene keys\n\n`flue keys` prints this page from the parameter tables. "
         "[Scenes](scenes.md) has the syntax.");
    for (const SectionType *type = section_types; type->kind; type++) {
        print_section(type, &default_scene);
    }
    return true;
}

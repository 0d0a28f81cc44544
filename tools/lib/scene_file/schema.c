#include "tools/lib/scene_file/schema.h"

#include "tools/lib/scene_file/values.h"
#include "tools/lib/support/param.h"
#include "tools/lib/support/words.h"

#include <string.h>

/* clang-format off */
#define SETTINGS_SECTION(word, text) {.kind = word, .item_kind = NOT_AN_ITEM, .help = text}
#define ITEM_SECTION(word, item, text) {.kind = word, .item_kind = item, .help = text}

const SectionType section_types[] = {
    SETTINGS_SECTION("scene", "About the file itself."),
    SETTINGS_SECTION("grid", "Only `cells` is required."),
    SETTINGS_SECTION("time", "Frames and substeps."),
    SETTINGS_SECTION("boundary", "`left` and `right` are the sides along x, `bottom` and `top` along y, `back` and `front` along z."),
    SETTINGS_SECTION("fluid", "An effect that is not named is off."),
    SETTINGS_SECTION("combustion", "Fuel burns only if `burn_rate` is set."),
    SETTINGS_SECTION("wind", "Wind needs open or periodic sides to blow through."),
    SETTINGS_SECTION("turbulence", "Curl noise."),
    SETTINGS_SECTION("solver", "Accuracy against speed."),
    SETTINGS_SECTION("bodies", "For all particles, balls and springs."),
    SETTINGS_SECTION("initial", "`.npy` files, relative to the scene. A field that is not named starts at zero."),
    SETTINGS_SECTION("render", "How it looks. Colours are linear RGB, as one number or three."),
    SETTINGS_SECTION("camera", "For 3D."),
    SETTINGS_SECTION("flipbook", "For `--write flipbook`."),
    ITEM_SECTION("emitter", ITEM_EMITTER, "A source of smoke, heat, fuel or wind."),
    ITEM_SECTION("obstacle", ITEM_OBSTACLE, "A solid. One thinner than a cell still blocks the flow."),
    ITEM_SECTION("particles", ITEM_PARTICLES, "Tracers, rain, dust or embers, born in a shape or in the flames."),
    ITEM_SECTION("balls", ITEM_BALLS, "Discs or spheres that collide."),
    ITEM_SECTION("springs", ITEM_SPRINGS, "A soft shape of up to 512 points."),
    ITEM_SECTION("stroke", ITEM_STROKE, "A brush stroke, as the viewer records them."),
    ITEM_SECTION("move", ITEM_MOVE, "Moves an emitter or an obstacle during one frame."),
    ITEM_SECTION("grab", ITEM_GRAB, "Pulls a ball, or a point of springs, until it is released."),
    ITEM_SECTION("release", ITEM_RELEASE, "Lets it go."),
    ITEM_SECTION("stiffen", ITEM_STIFFEN, "Changes the stiffness of all springs."),
    ITEM_SECTION("change", ITEM_CHANGE, "Changes settings during the run. Its other keys are `SECTION.KEY`, for any key of `fluid`, `combustion`, `wind`, `turbulence`, `solver`, `bodies`, `render` and `camera`, and for `time.max_cfl` and `time.max_substeps`."),
    {0},
};

/* Each row is (type, member, unit, minimum, maximum, default, help), as param.h defines. */
#define STRUCT Scene
static const flue_param scene_params[] = {
#define SECTION "scene"
    PARAM(INT, version, "", 1, 1e9, SCENE_VERSION, "of the format; a newer one is refused"),
#undef SECTION
#define SECTION "time"
    TEXT(dt, "s", "the length of a frame; or give fps"),
    TEXT(fps, "1/s", "frames per second; 60 if neither is given"),
    PARAM(INT, frames, "", 0, 1e9, 120, "that `flue run` simulates without `--frames`"),
#undef SECTION
#define SECTION "boundary"
    CHOICE(all, "slip|wall|open|periodic|inflow", 0, "for the sides that are not named"),
#undef SECTION
#define SECTION "initial"
    TEXT(density, "", "at cell centres, indexed [z][y][x]"),
    TEXT(temperature, "K", "likewise"),
    TEXT(fuel, "", "likewise"),
    TEXT(u, "m/s", "on faces, with one more entry along x"),
    TEXT(v, "m/s", "one more along y"),
    TEXT(w, "m/s", "one more along z"),
#undef SECTION
};
#undef STRUCT

#define STRUCT FlipbookLayout
#define SECTION "flipbook"
static const flue_param flipbook_params[] = {
    PARAM(INT, columns, "", 1, 64, 8, "of tiles"),
    PARAM(INT, rows, "", 1, 64, 8, "of tiles"),
    PARAM(INT, tile_width, "pixels", 4, 4096, 256, "a sheet may be 8192 pixels each way"),
    PARAM(INT, tile_height, "pixels", 4, 4096, 256, "likewise"),
    PARAM(FLOAT, margin, "", 0, 0.5, 0.06, "the part of a tile over which its edges fade"),
    CHOICE(loop, "off|on", 0, "blends the end into the start"),
    PARAM(INT, overlap, "tiles", 1, 4096, 16, "that the loop blends over; at most all of them"),
    CHOICE(alpha, "premultiplied|straight", 0, "straight alpha covers the flame too, and has colour bled outwards"),
    CHOICE(emission, "off|on", 0, "puts the flame in a sheet of its own"),
    CHOICE(motion, "off|on", 0, "adds a sheet of motion vectors"),
    CHOICE(six_way, "off|on", 0, "adds two sheets of light maps; 3D only"),
};
#undef SECTION
#undef STRUCT

/* Four of these groups are not sections, but are shared by several: "shape", "animated", "timed"
 * and "targeted". add_keys_of_item says which sections take them. */
#define STRUCT Item
static const flue_param item_params[] = {
#define SECTION "shape"
    TEXT(file, "", "gives the shape: a PNG mask in 2D; OBJ, STL or a VDB level set in 3D; or distances as .npy"),
    CHOICE(invert, "off|on", 0, "swaps a PNG mask's inside and outside"),
    PARAM(FLOAT, scale, "", 1e-9, 1e9, 1, "metres per unit of a mesh or a level set"),
    CHOICE(up, "auto|y|z", 0, "that file's vertical; auto is y for OBJ, and z for STL and VDB"),
#undef SECTION
#define SECTION "animated"
    TEXT(path, "", "keyframes as `TIME: CENTER @ ROTATION`, with `|` between; `@ ROTATION` is optional"),
    CHOICE(loop, "off|on", 0, "repeats the path, which must end where it starts"),
#undef SECTION
#define SECTION "timed"
    TEXT(time, "s", "it happens at the nearest start of a frame; 0 if not given"),
#undef SECTION
#define SECTION "particles"
    {.section = SECTION, .name = "kind", .unit = "", .choices = "tracers|drops|embers",
     .help = "massless; with gravity and drag; or glowing too",
     .type = FLUE_TYPE_CHOICE, .offset = offsetof(Item, body.kind)},
    CHOICE(source, "shape|flames", 0, "where they are born"),
#undef SECTION
#define SECTION "balls"
    PARAM(INT, count, "", 1, 1 << 22, 1, "how many"),
    PARAM(VECTOR, center, "m", -1e6, 1e6, 0, "of the lowest layer of the stack that they start in"),
    PARAM(VECTOR, size, "m", 0, 1e6, 0.2, "that stack's width and depth; its height follows from the count"),
#undef SECTION
#define SECTION "springs"
    CHOICE(form, "rope|ribbon|jelly|blob|custom", 0, "a blob holds gas; a ribbon is a cloth in 3D"),
    PARAM(VECTOR, center, "m", -1e6, 1e6, 0, "of a jelly or a blob"),
    PARAM(VECTOR, from, "m", -1e6, 1e6, 0, "the start of a rope or a ribbon"),
    PARAM(VECTOR, to, "m", -1e6, 1e6, 0, "its end"),
    PARAM(VECTOR, size, "m", 0, 1e6, 0.2, "of a jelly or a blob; its y is the width of a 3D ribbon"),
    PARAM(INT, segments, "", 1, 511, 20, "along a rope or a ribbon, or round a jelly or a blob"),
    CHOICE(pin, "none|start|both", 0, "which ends are held"),
    TEXT(points, "m", "of a custom form: positions, with `|` between"),
    TEXT(links, "", "of a custom form: pairs of points, counted from 0, with `|` between"),
#undef SECTION
#define SECTION "targeted"
    TEXT(target, "", "the kind and name of a section, such as `obstacle log` to move, or `balls pile` to grab"),
#undef SECTION
#define SECTION "move"
    PARAM(VECTOR, to, "m", -1e6, 1e6, 0, "where its centre arrives"),
#undef SECTION
#define SECTION "grab"
    PARAM(INT, point, "", 0, 1 << 22, 0, "which of the body's points, counted from 0"),
    PARAM(VECTOR, to, "m", -1e6, 1e6, 0, "where it is pulled"),
#undef SECTION
#define SECTION "stiffen"
    PARAM(FLOAT, factor, "", 1e-6, 1e6, 1, "multiplies it"),
#undef SECTION
};
#undef STRUCT
/* clang-format on */

const SectionType *type_of_item(ItemKind kind) {
    const SectionType *type = section_types;
    while (type->item_kind != (int)kind) {
        type++;
    }
    return type;
}

const flue_param *library_param(int32_t which, const char *name) {
    int index = 0;
    while (strcmp(flue_get_param(which, index)->name, name) != 0) {
        index++;
    }
    return flue_get_param(which, index);
}

/* Adds the rows of a table that belong to `section`. */
static void add_keys(Keys *keys, const flue_param *table, int count, const char *section,
                     void *data) {
    for (const flue_param *param = table; param < table + count; param++) {
        if (strcmp(param->section, section) == 0) {
            keys->list[keys->count++] = (Key){.param = param, .data = data};
        }
    }
}

/* Does the same for the table of one of the library's structs. A NULL section takes every row. */
static void add_library_keys(Keys *keys, int32_t which, const char *section, void *data) {
    for (int k = 0; flue_get_param(which, k); k++) {
        const flue_param *param = flue_get_param(which, k);
        add_keys(keys, param, 1, section ? section : param->section, data);
    }
}

static void add_item_group(Keys *keys, const char *group, Item *item) {
    add_keys(keys, item_params, COUNT_OF(item_params), group, item);
}

/* The order of the keys is part of a checkpoint's canonical text, so it must not change. */
static void add_keys_of_item(Keys *keys, const SectionType *type, Item *item) {
    const ItemKind kind = (ItemKind)type->item_kind;
    add_item_group(keys, is_emitter_or_obstacle(kind) ? "animated" : "timed", item);
    if (takes_target(kind)) {
        add_item_group(keys, "targeted", item);
    }
    add_item_group(keys, type->kind, item);
    if (takes_shape(kind)) {
        add_library_keys(keys, FLUE_STRUCT_SHAPE, NULL, &item->shape);
        add_item_group(keys, "shape", item);
    }
    /* At most one of these four structs has rows for this section. */
    add_library_keys(keys, FLUE_STRUCT_EMITTER, type->kind, &item->emitter);
    add_library_keys(keys, FLUE_STRUCT_OBSTACLE, type->kind, &item->obstacle);
    add_library_keys(keys, FLUE_STRUCT_STROKE, type->kind, &item->stroke);
    add_library_keys(keys, FLUE_STRUCT_BODY, type->kind, &item->body);
    if (kind == ITEM_PARTICLES || is_balls_or_springs(kind)) {
        add_library_keys(keys, FLUE_STRUCT_BODY, "body", &item->body);
    }
    if (is_balls_or_springs(kind)) {
        add_library_keys(keys, FLUE_STRUCT_BODY, "massive", &item->body);
    }
}

Keys keys_of(const SectionType *type, Scene *scene, Item *item) {
    Keys keys = {.count = 0};
    if (type->item_kind != NOT_AN_ITEM) {
        add_keys_of_item(&keys, type, item);
        return keys;
    }
    add_keys(&keys, scene_params, COUNT_OF(scene_params), type->kind, scene);
    add_library_keys(&keys, FLUE_STRUCT_GRID, type->kind, &scene->grid);
    add_library_keys(&keys, FLUE_STRUCT_SETTINGS, type->kind, &scene->settings);
    add_keys(&keys, flipbook_params, COUNT_OF(flipbook_params), type->kind, &scene->flipbook);
    add_keys(&keys, look_params, look_param_count, type->kind, &scene->look);
    return keys;
}

const Entry **text_member(const Key *key) {
    return (const Entry **)((char *)key->data + key->param->offset);
}

Key nth_live_key(int index, flue_settings *settings, Look *look) {
    if (index < look_param_count) {
        return (Key){.param = &look_params[index], .data = look};
    }
    const flue_param *param = flue_get_param(FLUE_STRUCT_SETTINGS, index - look_param_count);
    return (Key){.param = param, .data = settings};
}

Key live_key(const char *name, flue_settings *settings, Look *look) {
    for (int k = 0;; k++) {
        const Key key = nth_live_key(k, settings, look);
        if (!key.param) {
            return key;
        }
        char full_name[80];
        snprintf(full_name, sizeof full_name, "%s.%s", key.param->section, key.param->name);
        if (same_word(name, full_name)) {
            return key;
        }
    }
}

static void set_defaults(const flue_param *table, int count, void *data) {
    for (const flue_param *param = table; param < table + count; param++) {
        if (param->type != FLUE_TYPE_TEXT) {
            set_to_default(param, data);
        }
    }
}

void scene_defaults(Scene *scene) {
    flue_grid_init(&scene->grid);
    flue_settings_init(&scene->settings);
    set_defaults(look_params, look_param_count, &scene->look);
    set_defaults(flipbook_params, COUNT_OF(flipbook_params), &scene->flipbook);
    set_defaults(scene_params, COUNT_OF(scene_params), scene);
}

void item_defaults(Item *item, ItemKind kind) {
    *item = (Item){.kind = kind, .seconds = is_event(kind) ? 0 : -1};
    set_defaults(item_params, COUNT_OF(item_params), item);
    flue_shape_init(&item->shape);
    switch (kind) {
    case ITEM_EMITTER:
        flue_emitter_init(&item->emitter);
        break;
    case ITEM_OBSTACLE:
        flue_obstacle_init(&item->obstacle);
        break;
    case ITEM_PARTICLES:
        flue_body_init(&item->body);
        item->body.kind = FLUE_BODY_TRACERS;
        break;
    case ITEM_BALLS:
        flue_body_init(&item->body);
        item->body.kind = FLUE_BODY_BALLS;
        break;
    case ITEM_SPRINGS:
        flue_body_init(&item->body);
        item->body.kind = FLUE_BODY_SPRINGS;
        break;
    default:
        flue_stroke_init(&item->stroke);
        break;
    }
}

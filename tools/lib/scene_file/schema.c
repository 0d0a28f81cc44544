#include "tools/lib/scene_file/schema.h"

#include "tools/lib/scene_file/values.h"
#include "tools/lib/support/param.h"
#include "tools/lib/support/words.h"

#include <string.h>

/* clang-format off */
const SectionType section_types[] = {
    {"scene", NOT_NAMED, "About the file itself."},
    {"grid", NOT_NAMED, "Only `cells` is required."},
    {"time", NOT_NAMED, "Frames and substeps."},
    {"boundary", NOT_NAMED, "`left` and `right` are the sides along x, `bottom` and `top` along y, `back` and `front` along z."},
    {"fluid", NOT_NAMED, "An effect that is not named is off."},
    {"combustion", NOT_NAMED, "Fuel burns only if `burn_rate` is set."},
    {"wind", NOT_NAMED, "Wind needs open or periodic sides to blow through."},
    {"turbulence", NOT_NAMED, "Curl noise."},
    {"solver", NOT_NAMED, "Accuracy against speed."},
    {"bodies", NOT_NAMED, "For all particles, balls and springs."},
    {"initial", NOT_NAMED, "`.npy` files, relative to the scene. A field that is not named starts at zero."},
    {"render", NOT_NAMED, "How it looks. Colours are linear RGB, as one number or three."},
    {"camera", NOT_NAMED, "For 3D."},
    {"flipbook", NOT_NAMED, "For `--write flipbook`."},
    {"emitter", ITEM_EMITTER, "A source of smoke, heat, fuel or wind."},
    {"obstacle", ITEM_OBSTACLE, "A solid. One thinner than a cell still blocks the flow."},
    {"particles", ITEM_PARTICLES, "Tracers, rain, dust or embers, born in a shape or in the flames."},
    {"balls", ITEM_BALLS, "Discs or spheres that collide."},
    {"springs", ITEM_SPRINGS, "A soft shape of up to 512 points."},
    {"stroke", ITEM_STROKE, "A brush stroke, as the viewer records them."},
    {"move", ITEM_MOVE, "Moves an emitter or an obstacle during one frame."},
    {"grab", ITEM_GRAB, "Pulls a ball, or a point of springs, until it is released."},
    {"release", ITEM_RELEASE, "Lets it go."},
    {"stiffen", ITEM_STIFFEN, "Changes the stiffness of all springs."},
    {"change", ITEM_CHANGE, "Changes settings during the run. Its other keys are `SECTION.KEY`, for any key of `fluid`, `combustion`, `wind`, `turbulence`, `solver`, `bodies`, `render` and `camera`, and for `time.max_cfl` and `time.max_substeps`."},
    {NULL, 0, NULL}};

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

#define STRUCT Item
static const flue_param item_params[] = {
#define SECTION "shape"
    TEXT(file, "", "gives the shape: a PNG mask in 2D; OBJ, STL or a VDB level set in 3D; or distances as .npy"),
    CHOICE(invert, "off|on", 0, "swaps a PNG mask's inside and outside"),
    PARAM(FLOAT, scale, "", 1e-9, 1e9, 1, "metres per unit of a mesh or a level set"),
    CHOICE(up, "auto|y|z", 0, "that file's vertical; auto is y for OBJ, and z for STL and VDB"),
#undef SECTION
#define SECTION "object"
    TEXT(path, "", "keyframes as `TIME: CENTER @ ROTATION`, with `|` between; `@ ROTATION` is optional"),
    CHOICE(loop, "off|on", 0, "repeats the path, which must end where it starts"),
#undef SECTION
#define SECTION "event"
    TEXT(time, "s", "it happens at the nearest start of a frame; 0 if not given"),
#undef SECTION
#define SECTION "particles"
    {SECTION, "kind", "", "massless; with gravity and drag; or glowing too", "tracers|drops|embers",
     FLUE_TYPE_CHOICE, offsetof(Item, body.kind)},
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
#define SECTION "aimed"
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

static void add_keys(Keys *keys, const flue_param *table, int count, const char *section,
                     void *data) {
    for (const flue_param *param = table; param < table + count; param++) {
        if (strcmp(param->section, section) == 0) {
            keys->list[keys->count++] = (Key){param, data};
        }
    }
}

/* From one of the library's structs. A NULL section takes them all. */
static void add_library_keys(Keys *keys, int32_t which, const char *section, void *data) {
    const flue_param *param = NULL;
    for (int k = 0; (param = flue_get_param(which, k)); k++) {
        add_keys(keys, param, 1, section ? section : param->section, data);
    }
}

static void add_item_keys(Keys *keys, const char *section, Item *item) {
    add_keys(keys, item_params, COUNT_OF(item_params), section, item);
}

static void add_keys_of_item(Keys *keys, const SectionType *type, Item *item) {
    const int kind = type->item_kind;
    add_item_keys(keys, kind <= ITEM_OBSTACLE ? "object" : "event", item);
    if (kind >= ITEM_MOVE && kind <= ITEM_RELEASE) {
        add_item_keys(keys, "aimed", item);
    }
    add_item_keys(keys, type->kind, item);
    if (kind <= ITEM_PARTICLES) {
        add_library_keys(keys, FLUE_STRUCT_SHAPE, NULL, &item->shape);
        add_item_keys(keys, "shape", item);
    }
    add_library_keys(keys, FLUE_STRUCT_EMITTER, type->kind, &item->emitter);
    add_library_keys(keys, FLUE_STRUCT_OBSTACLE, type->kind, &item->obstacle);
    add_library_keys(keys, FLUE_STRUCT_STROKE, type->kind, &item->stroke);
    add_library_keys(keys, FLUE_STRUCT_BODY, type->kind, &item->body);
    if (kind >= ITEM_PARTICLES && kind <= ITEM_SPRINGS) {
        add_library_keys(keys, FLUE_STRUCT_BODY, "body", &item->body);
        add_library_keys(keys, FLUE_STRUCT_BODY, kind == ITEM_PARTICLES ? "" : "massive",
                         &item->body);
    }
}

Keys keys_of(const SectionType *type, Scene *scene, Item *item) {
    Keys keys = {.count = 0};
    if (type->item_kind != NOT_NAMED) {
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

Key nth_live_key(int index, flue_settings *settings, Look *look) {
    return index < look_param_count
               ? (Key){&look_params[index], look}
               : (Key){flue_get_param(FLUE_STRUCT_SETTINGS, index - look_param_count), settings};
}

Key live_key(const char *name, flue_settings *settings, Look *look) {
    for (int k = 0;; k++) {
        const Key key = nth_live_key(k, settings, look);
        char full[80] = "";
        if (key.param) {
            snprintf(full, sizeof full, "%s.%s", key.param->section, key.param->name);
        }
        if (!key.param || same_word(name, full)) {
            return key;
        }
    }
}

static void set_all_initial(const flue_param *table, int count, void *data) {
    for (const flue_param *param = table; param < table + count; param++) {
        if (param->type != FLUE_TYPE_TEXT) {
            set_to_initial(param, data);
        }
    }
}

void scene_defaults(Scene *scene) {
    flue_grid_init(&scene->grid);
    flue_settings_init(&scene->settings);
    set_all_initial(look_params, look_param_count, &scene->look);
    set_all_initial(flipbook_params, COUNT_OF(flipbook_params), &scene->flipbook);
    set_all_initial(scene_params, COUNT_OF(scene_params), scene);
}

void item_defaults(Item *item, ItemKind kind) {
    *item = (Item){.kind = kind, .seconds = kind < ITEM_STROKE ? -1 : 0};
    set_all_initial(item_params, COUNT_OF(item_params), item);
    flue_shape_init(&item->shape);
    if (kind == ITEM_EMITTER) {
        flue_emitter_init(&item->emitter);
    } else if (kind == ITEM_OBSTACLE) {
        flue_obstacle_init(&item->obstacle);
    } else if (kind < ITEM_STROKE) {
        flue_body_init(&item->body);
        item->body.kind = kind == ITEM_BALLS     ? FLUE_BODY_BALLS
                          : kind == ITEM_SPRINGS ? FLUE_BODY_SPRINGS
                                                 : FLUE_BODY_TRACERS;
    } else {
        flue_stroke_init(&item->stroke);
    }
}

#include "tools/lib/scene_file/schema.h"

#include "tools/lib/scene_file/values.h"
#include "tools/lib/support/param.h"
#include "tools/lib/support/words.h"

#include <string.h>

/* clang-format off */
#define SETTINGS_SECTION(word, text) {.kind = word, .item_kind = NOT_AN_ITEM, .help = text}
#define ITEM_SECTION(word, item, text) {.kind = word, .item_kind = item, .help = text}

const SectionType section_types[] = {
    SETTINGS_SECTION("scene", "Facts about the scene file itself."),
    SETTINGS_SECTION("grid", "The grid's resolution and size. Only `cells` is required."),
    SETTINGS_SECTION("time", "The length and number of frames, and how they are split into substeps."),
    SETTINGS_SECTION("boundary", "The conditions at the grid's sides. `left` and `right` are the sides along x, `bottom` and `top` along y, and `back` and `front` along z."),
    SETTINGS_SECTION("fluid", "The physics of the air. An effect that is not named is off, but for the physical model's gravity. That model ignores the two buoyancies and `radiation`."),
    SETTINGS_SECTION("combustion", "How fuel burns. In the simple model it burns only if `burn_rate` is set. The physical model needs only an emitter's `power`, and uses just `fuel` and `soot_color` of the other keys."),
    SETTINGS_SECTION("wind", "A steady wind. It needs open or periodic sides to blow through."),
    SETTINGS_SECTION("turbulence", "A random force, made from curl noise, that stirs the air."),
    SETTINGS_SECTION("detail", "Carries smoke, heat, fuel and colour on a finer grid, with turbulence below the size of a cell. The velocity stays the same."),
    SETTINGS_SECTION("solver", "The numerical methods, which trade accuracy against speed."),
    SETTINGS_SECTION("bodies", "Settings that all particles, balls and springs share."),
    SETTINGS_SECTION("liquids", "Settings that all liquids share."),
    SETTINGS_SECTION("waves", "Makes a 2D grid the surface of shallow water, seen from above. With `cells = N 1` it is one row, seen from the side, and `height` is the size of a cell."),
    SETTINGS_SECTION("initial", "The fields at the start, as `.npy` files with paths relative to the scene. A field that is not named starts at zero."),
    SETTINGS_SECTION("render", "How the scene is drawn. Colours are linear RGB, as one number or three."),
    SETTINGS_SECTION("camera", "The camera that views a 3D scene."),
    SETTINGS_SECTION("flipbook", "The layout of the sheets that `--write flipbook` makes."),
    ITEM_SECTION("emitter", ITEM_EMITTER, "A source of smoke, heat, fuel or wind."),
    ITEM_SECTION("obstacle", ITEM_OBSTACLE, "A solid object. It blocks the flow even if it is thinner than a cell."),
    ITEM_SECTION("force", ITEM_FORCE, "Pushes, swirls, slows, swallows or swells the fluid within a shape. With no shape it acts everywhere."),
    ITEM_SECTION("particles", ITEM_PARTICLES, "Tracers, rain, dust or embers, born in a shape or in the flames."),
    ITEM_SECTION("balls", ITEM_BALLS, "Discs or spheres that collide."),
    ITEM_SECTION("springs", ITEM_SPRINGS, "A soft body of up to 512 points, joined by springs."),
    ITEM_SECTION("liquid", ITEM_LIQUID, "Fills a shape with a liquid, where it is inside the grid and outside solids, in place of any liquid that is there. Sections with the same material and colour are one liquid, and a scene may have 8 different ones."),
    ITEM_SECTION("tap", ITEM_TAP, "A source of liquid, which flows through its shape."),
    ITEM_SECTION("drain", ITEM_DRAIN, "Removes all liquid that enters its shape."),
    ITEM_SECTION("probe", ITEM_PROBE, "Writes fields at a point, totals over the grid, or the force on an obstacle to `probes.csv`, in every frame of `flue run`."),
    ITEM_SECTION("stroke", ITEM_STROKE, "A brush stroke, as the viewer records them."),
    ITEM_SECTION("move", ITEM_MOVE, "Moves an emitter, an obstacle, a force, a tap or a drain during one frame."),
    ITEM_SECTION("grab", ITEM_GRAB, "Pulls a ball, or a point of springs, until it is released."),
    ITEM_SECTION("release", ITEM_RELEASE, "Releases the ball or point that a `[grab]` holds."),
    ITEM_SECTION("stiffen", ITEM_STIFFEN, "Changes the stiffness of all springs."),
    ITEM_SECTION("change", ITEM_CHANGE, "Changes settings during the run. Its other keys are `SECTION.KEY`, for any key of `fluid`, `combustion`, `wind`, `turbulence`, `solver`, `bodies`, `liquids`, `render` and `camera`, and for `time.max_cfl` and `time.max_substeps`."),
    ITEM_SECTION("adjust", ITEM_ADJUST, "Changes an emitter or a force during the run, as the viewer records it. Its other keys are any of the target's numbers that could have keyframes, but have none."),
    {0},
};

/* Each row is (type, member, unit, minimum, maximum, default, help), as param.h defines. */
#define STRUCT Scene
static const flue_param scene_params[] = {
#define SECTION "scene"
    PARAM(INT, version, "", 1, 1e9, SCENE_VERSION, "the version of the scene format; in 1 the default advection is maccormack, and a file of a newer version is refused"),
#undef SECTION
#define SECTION "grid"
    PARAM(DOUBLE_VECTOR, origin, "m", -1e6, 1e6, 0, "where the grid's lower corner is in the world, in which every position of the scene and of its output is given"),
#undef SECTION
#define SECTION "time"
    TEXT(dt, "s", "the length of a frame; give either this or `fps`"),
    TEXT(fps, "1/s", "the number of frames per second; 60 if neither this nor `dt` is given"),
    PARAM(INT, frames, "", 0, 1e9, 120, "the number of frames that `flue run` simulates, unless `--frames` is given"),
    PARAM(INT, first_frame, "", 0, 1e8, 1, "the number of the first frame's files"),
    PARAM(FLOAT, run_up, "s", 0, 1e6, 0, "how long to simulate before time 0, writing nothing; it is rounded to whole frames"),
    PARAM(FLOAT, speed, "", 0, 1000, 1, "the seconds of the simulation that a second of the film shows; less than 1 is slow motion, and 0 freezes it"),
#undef SECTION
#define SECTION "camera"
    TEXT(follow, "", "the kind and name of an object that the camera looks at, such as `emitter torch`; without `position` it travels with it"),
#undef SECTION
#define SECTION "boundary"
    CHOICE(all, "slip|wall|open|periodic|inflow", 0, "the boundary condition on every side that is not named"),
#undef SECTION
#define SECTION "initial"
    TEXT(density, "", "a file of the smoke density at cell centres, indexed [z][y][x]"),
    TEXT(temperature, "K", "a file of the temperature at cell centres, indexed [z][y][x]"),
    TEXT(fuel, "", "a file of the fuel at cell centres, indexed [z][y][x]"),
    TEXT(u, "m/s", "a file of the x velocity on cell faces, with one more entry along x than there are cells"),
    TEXT(v, "m/s", "a file of the y velocity on cell faces, with one more entry along y than there are cells"),
    TEXT(w, "m/s", "a file of the z velocity on cell faces, with one more entry along z than there are cells"),
    {.section = SECTION, .name = "height", .unit = "m", .type = FLUE_TYPE_TEXT, .offset = offsetof(Scene, initial_height),
     .help = "a file of the height of the waves' surface above rest, indexed [y][x]; where that is below the bed, it is dry"},
    {.section = SECTION, .name = "bed", .unit = "m", .type = FLUE_TYPE_TEXT, .offset = offsetof(Scene, initial_bed),
     .help = "a file of the height of the waves' bed, indexed [y][x]; where that is more than `depth`, it is land"},
#undef SECTION
};
#undef STRUCT

#define STRUCT BedShape
#define SECTION "waves"
static const flue_param bed_params[] = {
    PARAM(VECTOR, slope, "", -100, 100, 0, "how far the bed rises in a metre along x and along y, from 0 at the grid's lower corner"),
    PARAM(FLOAT, bowl, "m", -1e4, 1e4, 0, "how far the bed rises, as a parabola, from the grid's centre to the middle of each side; more than `depth` gives a shore all round"),
    PARAM(FLOAT, bumps, "m", 0, 1e4, 0, "the height of random bumps and hollows in the bed"),
    PARAM(FLOAT, bump_size, "m", 0, 1e6, 0, "the width of those bumps; 0 is a fifth of the grid's"),
    PARAM(INT, bump_seed, "", 0, INT32_MAX, 0, "the random seed of the bumps"),
};
#undef SECTION
#undef STRUCT

#define STRUCT FlipbookLayout
#define SECTION "flipbook"
static const flue_param flipbook_params[] = {
    PARAM(INT, columns, "", 1, 64, 8, "the number of tiles across a sheet"),
    PARAM(INT, rows, "", 1, 64, 8, "the number of tiles down a sheet"),
    PARAM(INT, tile_width, "pixels", 4, 4096, 256, "the width of a tile; a sheet may be up to 8192 pixels wide"),
    PARAM(INT, tile_height, "pixels", 4, 4096, 256, "the height of a tile; a sheet may be up to 8192 pixels high"),
    PARAM(FLOAT, margin, "", 0, 0.5, 0.06, "the fraction of a tile over which its edges fade"),
    CHOICE(loop, "off|on", 0, "blends the end of the animation into its start, so that it loops"),
    PARAM(INT, overlap, "tiles", 1, 4096, 16, "the number of tiles that a loop blends over, up to all of the sheet's"),
    CHOICE(alpha, "premultiplied|straight", 0, "how alpha is stored; straight alpha covers the flame too, and has colour bled outwards"),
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
    TEXT(file, "", "a file that gives the shape: a PNG mask in 2D; OBJ, STL, PLY, glTF, FBX or a VDB level set in 3D; or signed distances as .npy; in a mesh's name, #### stands for the numbers of a sequence"),
    CHOICE(invert, "off|on", 0, "swaps a PNG mask's inside and outside"),
    PARAM(FLOAT, scale, "", 1e-9, 1e9, 1, "the length in metres of one unit of a mesh or a level set"),
    CHOICE(up, "auto|y|z", 0, "the vertical axis of a mesh or a level set; auto is y for OBJ and glTF, z for STL, PLY and VDB, and what an FBX file says"),
    TEXT(sequence_start, "s", "the time of a sequence's lowest number; if not given, file N is the shape at frame N"),
    TEXT(sequence_fps, "1/s", "the number of a sequence's files per second; if not given, the scene's frames per second"),
#undef SECTION
#define SECTION "animated"
    TEXT(path, "", "the keyframes that the shape follows, as `TIME: CENTER @ ROTATION` with `|` between them; `@ ROTATION` is optional, and `smooth` before them curves the path"),
    CHOICE(loop, "off|on", 0, "repeats the path, or the keyframes of `center` and `rotation`, which must end where they start"),
#undef SECTION
#define SECTION "timed"
    TEXT(time, "s", "the time at which this section takes effect, rounded to the nearest start of a frame; 0 if not given"),
#undef SECTION
#define SECTION "particles"
    {.section = SECTION, .name = "kind", .unit = "", .choices = "tracers|drops|embers",
     .help = "the kind of particle; tracers are massless, drops feel gravity and drag, and embers are drops that glow",
     .type = FLUE_TYPE_CHOICE, .offset = offsetof(Item, body.kind)},
    CHOICE(source, "shape|flames", 0, "whether particles are born in the shape or in the flames"),
#undef SECTION
#define SECTION "balls"
    PARAM(INT, count, "", 1, 1 << 22, 1, "the number of balls"),
    PARAM(VECTOR, center, "m", -1e6, 1e6, 0, "the centre of the lowest layer of the stack in which the balls start"),
    PARAM(VECTOR, size, "m", 0, 1e6, 0.2, "the width and depth of the starting stack; its height follows from `count`"),
#undef SECTION
#define SECTION "springs"
    CHOICE(form, "rope|ribbon|jelly|blob|custom", 0, "the form of the soft body; a blob holds gas, and a ribbon is a cloth in 3D"),
    PARAM(VECTOR, center, "m", -1e6, 1e6, 0, "the centre of a jelly or a blob"),
    PARAM(VECTOR, from, "m", -1e6, 1e6, 0, "the start of a rope or a ribbon"),
    PARAM(VECTOR, to, "m", -1e6, 1e6, 0, "the end of a rope or a ribbon"),
    PARAM(VECTOR, size, "m", 0, 1e6, 0.2, "the size of a jelly or a blob; for a 3D ribbon, the second number is the width"),
    PARAM(INT, segments, "", 1, 511, 20, "the number of segments along a rope or a ribbon, or round a jelly or a blob"),
    CHOICE(pin, "none|start|both", 0, "which ends of the soft body are held in place"),
    TEXT(points, "m", "the positions of a custom form's points, with `|` between them"),
    TEXT(links, "", "the springs of a custom form, as pairs of points counted from 0, with `|` between pairs"),
#undef SECTION
#define SECTION "force"
    TEXT(points, "m", "the positions that a curve passes through, in order, with `|` between them; it acts within `radius` of them"),
#undef SECTION
#define SECTION "liquid"
    PARAM(VECTOR, velocity, "m/s", -1e4, 1e4, 0, "the velocity that the liquid starts with"),
#undef SECTION
#define SECTION "probe"
    OPTIONAL_POINT(position, "the point at which fields are measured"),
    TEXT(target, "", "the kind and name of the solid whose force is measured, such as `obstacle log`"),
    TEXT(measure, "", "the names of what to measure, such as `temperature speed` or `heat_released`; if not given, the usual ones for its position or its target, or with neither the usual totals"),
#undef SECTION
#define SECTION "targeted"
    TEXT(target, "", "the kind and name of the section to act on, such as `obstacle log` to move or `balls pile` to grab"),
#undef SECTION
#define SECTION "move"
    PARAM(VECTOR, to, "m", -1e6, 1e6, 0, "the point at which the target's centre arrives"),
#undef SECTION
#define SECTION "grab"
    PARAM(INT, point, "", 0, 1 << 22, 0, "the ball or point to grab, counted from 0"),
    PARAM(VECTOR, to, "m", -1e6, 1e6, 0, "the position towards which the ball or point is pulled"),
#undef SECTION
#define SECTION "stiffen"
    PARAM(FLOAT, factor, "", 1e-6, 1e6, 1, "the factor by which the stiffness is multiplied"),
#undef SECTION
};
#undef STRUCT
/* clang-format on */

const char *const side_keys[6] = {"left", "right", "bottom", "top", "back", "front"};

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
    if (kind != ITEM_PROBE) {
        add_item_group(keys, is_movable(kind) ? "animated" : "timed", item);
    }
    if (kind == ITEM_PARTICLES) {
        add_item_group(keys, "animated", item);
    }
    if (takes_target(kind)) {
        add_item_group(keys, "targeted", item);
    }
    add_item_group(keys, type->kind, item);
    if (takes_shape(kind)) {
        add_library_keys(keys, FLUE_STRUCT_SHAPE, NULL, &item->shape);
        add_item_group(keys, "shape", item);
    }
    /* At most one of these structs has rows for this section. */
    add_library_keys(keys, FLUE_STRUCT_EMITTER, type->kind, &item->emitter);
    add_library_keys(keys, FLUE_STRUCT_OBSTACLE, type->kind, &item->obstacle);
    add_library_keys(keys, FLUE_STRUCT_STROKE, type->kind, &item->stroke);
    add_library_keys(keys, FLUE_STRUCT_BODY, type->kind, &item->body);
    add_library_keys(keys, FLUE_STRUCT_TAP, type->kind, &item->tap);
    add_library_keys(keys, FLUE_STRUCT_DRAIN, type->kind, &item->drain);
    add_library_keys(keys, FLUE_STRUCT_FORCE, type->kind, &item->force);
    if (takes_material(kind)) {
        add_library_keys(keys, FLUE_STRUCT_LIQUID, "material", &item->material);
    }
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
    add_library_keys(&keys, FLUE_STRUCT_WAVES, type->kind, &scene->waves);
    add_keys(&keys, bed_params, COUNT_OF(bed_params), type->kind, &scene->bed);
    add_keys(&keys, flipbook_params, COUNT_OF(flipbook_params), type->kind, &scene->flipbook);
    add_keys(&keys, look_params, look_param_count, type->kind, &scene->look);
    return keys;
}

const Key *find_key(const Keys *keys, const char *name) {
    for (int k = 0; k < keys->count; k++) {
        if (same_word(name, keys->list[k].param->name)) {
            return &keys->list[k];
        }
    }
    return NULL;
}

Keys default_keys(const SectionType *type, Scene *default_scene, Item *item) {
    if (type->item_kind == NOT_AN_ITEM) {
        return keys_of(type, default_scene, NULL);
    }
    item_defaults(item, (ItemKind)type->item_kind);
    return keys_of(type, default_scene, item);
}

bool has_default(const Key *key) {
    const flue_param *param = key->param;
    return param->type != FLUE_TYPE_TEXT && param->type != FLUE_TYPE_CELLS && !param->switch_offset;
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
    flue_waves_init(&scene->waves);
    set_defaults(look_params, look_param_count, &scene->look);
    set_default_colors(&scene->look);
    set_defaults(flipbook_params, COUNT_OF(flipbook_params), &scene->flipbook);
    set_defaults(scene_params, COUNT_OF(scene_params), scene);
}

/* What has a negative time is there before the first frame. Liquids come after the other objects,
 * so that they are poured round every obstacle. Taps come with them, so that liquids are numbered
 * in the order of the file. */
static double default_seconds(ItemKind kind) {
    if (takes_material(kind)) {
        return -1;
    }
    return is_event(kind) ? 0 : -2;
}

void item_defaults(Item *item, ItemKind kind) {
    *item = (Item){.kind = kind, .seconds = default_seconds(kind)};
    set_defaults(item_params, COUNT_OF(item_params), item);
    flue_shape_init(&item->shape);
    flue_liquid_init(&item->material);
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
    case ITEM_TAP:
        flue_tap_init(&item->tap);
        break;
    case ITEM_DRAIN:
        flue_drain_init(&item->drain);
        break;
    case ITEM_FORCE:
        flue_force_init(&item->force);
        break;
    default:
        flue_stroke_init(&item->stroke);
        break;
    }
}

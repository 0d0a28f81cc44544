/* A scene that has been read and checked. Reading has four stages: support/text.h decodes the
 * file, document.h splits it into sections and entries, scene.c parses the values by the tables in
 * schema.h, and items.h resolves times, paths and targets. playback/play.h runs the result. */
#ifndef TOOLS_LIB_SCENE_FILE_SCENE_H
#define TOOLS_LIB_SCENE_FILE_SCENE_H

#include "tools/lib/render/look.h"
#include "tools/lib/scene_file/document.h"
#include "tools/lib/scene_file/tracks.h"
#include "tools/lib/support/file.h"
#include "tools/lib/support/vector.h"

enum { SCENE_VERSION = 2 }; /* the newest version of the format; versions.h lists them */

/* The latest time of an event or a keyframe. It is the limit of the library's own times. */
#define MAX_SCENE_SECONDS 1e9

typedef enum ItemKind {
    /* Objects, which stay in the simulation once they are added. */
    ITEM_EMITTER,
    ITEM_OBSTACLE,
    ITEM_PARTICLES,
    ITEM_BALLS,
    ITEM_SPRINGS,
    ITEM_TAP,
    ITEM_DRAIN,
    ITEM_FORCE,
    /* Only in Scene.probes. */
    ITEM_PROBE,
    /* Events, which happen once. */
    ITEM_LIQUID,
    ITEM_STROKE,
    ITEM_MOVE,
    ITEM_GRAB,
    ITEM_RELEASE,
    ITEM_STIFFEN,
    ITEM_CHANGE,
    ITEM_ADJUST
} ItemKind;

static inline bool is_event(ItemKind kind) {
    return kind >= ITEM_LIQUID;
}

/* Whether it can follow a path, or be the target of a [move]. */
static inline bool is_movable(ItemKind kind) {
    return kind == ITEM_EMITTER || kind == ITEM_OBSTACLE || kind == ITEM_TAP ||
           kind == ITEM_DRAIN || kind == ITEM_FORCE;
}

static inline bool is_balls_or_springs(ItemKind kind) {
    return kind == ITEM_BALLS || kind == ITEM_SPRINGS;
}

static inline bool takes_shape(ItemKind kind) {
    return is_movable(kind) || kind == ITEM_PARTICLES || kind == ITEM_LIQUID;
}

static inline bool takes_material(ItemKind kind) {
    return kind == ITEM_LIQUID || kind == ITEM_TAP;
}

static inline bool takes_target(ItemKind kind) {
    return kind == ITEM_MOVE || kind == ITEM_GRAB || kind == ITEM_RELEASE || kind == ITEM_ADJUST;
}

/* The values of an item's choices, in the order of their words in schema.c. */
enum { UP_AUTO, UP_Y, UP_Z };
enum { SOURCE_SHAPE, SOURCE_FLAMES };
enum { PIN_NONE, PIN_START, PIN_BOTH };

/* An object or an event, from a section such as [emitter torch]. Each kind uses only some members.
 * Those that hold keys have the keys' names, and docs/keys.md describes them in full. */
typedef struct Item {
    ItemKind kind;
    const Section *section; /* NULL for an item that a program made itself */
    flue_shape shape;
    union {
        flue_emitter emitter;
        flue_obstacle obstacle;
        flue_stroke stroke;
        flue_body body; /* of particles, balls or springs */
        flue_tap tap;   /* its liquid's number is found when it is added */
        flue_drain drain;
        flue_force force;
    };
    flue_liquid material;  /* of a liquid or a tap */
    float velocity[3];     /* m/s, of a liquid */
    int32_t liquid_number; /* of that material, among the scene's */

    Tracks tracks; /* the keyframes of its numbers, apart from those that became its path */

    /* Keys that are kept as text. Each is NULL if it was not given. */
    const Entry *file, *path, *time, *target, *points, *links;
    const Entry *sequence_start, *sequence_fps;

    /* A shape from a file. */
    int32_t invert; /* 1 swaps a mask's inside and outside */
    int32_t up;     /* one of UP_ */
    float scale;    /* m per unit of the file */

    /* Balls and springs. [move] and [grab] use `to` as well. */
    int32_t count;            /* of balls */
    int32_t form;             /* one of FORM_, in forms.h */
    int32_t segments;         /* along or round the form */
    int32_t pin;              /* one of PIN_ */
    float center[3], size[3]; /* m */
    float from[3], to[3];     /* m */

    /* Probes, which use `target` as well. */
    float position[3]; /* m */
    int32_t has_position;
    const Entry *measure;

    int32_t loop;   /* 1 repeats the path */
    int32_t source; /* of particles: one of SOURCE_ */
    int32_t point;  /* the index of the point that [grab] pulls */
    float factor;   /* by which [stiffen] multiplies the stiffness */

    /* What resolve_items makes of `path`, `time` and `target`. */
    flue_keyframe *keyframes;
    size_t keyframe_count;
    bool is_path_smooth;
    double seconds;      /* when the item is applied; negative if before the first frame */
    size_t target_index; /* in the scene's items */
    bool travels;        /* whether a path or a [move] takes its centre anywhere */
    Bounds destinations; /* if so, the bounds of those places */
} Item;

/* Whether it has a path that gives its centre. One that only turns it leaves a shape from a file
 * where the file puts it. */
static inline bool is_placed_by_path(const Item *item) {
    return item->keyframes && (item->path || find_entry(item->section, "center"));
}

static inline bool changes_size(const Item *item) {
    return has_tracks_in(&item->tracks, offsetof(Item, shape)) ||
           find_track(&item->tracks, "shape", "scale");
}

/* Whether the playback has to update it. The library moves all but particles along their paths. */
static inline bool is_keyed_in_each_step(const Item *item) {
    return item->tracks.count > 0 || (item->kind == ITEM_PARTICLES && item->keyframes);
}

/* An obstacle, or an emitter that collides. */
static inline bool item_is_solid(const Item *item) {
    return item->kind == ITEM_OBSTACLE || (item->kind == ITEM_EMITTER && item->emitter.collide);
}

static inline bool item_leaves_trails(const Item *item) {
    const flue_body *body = &item->body;
    return item->kind == ITEM_PARTICLES &&
           (body->trail_density > 0 || body->trail_temperature > 0 || body->trail_fuel > 0);
}

static inline bool item_emits_from_surface(const Item *item) {
    return item->kind == ITEM_EMITTER &&
           (item->emitter.collide || item->emitter.emit_from == FLUE_EMIT_FROM_SURFACE);
}

static inline bool is_pouring_stroke(const Item *item) {
    return item->kind == ITEM_STROKE && item->stroke.brush == FLUE_BRUSH_POUR;
}

/* The keys of [flipbook]. */
typedef struct FlipbookLayout {
    int32_t columns, rows;           /* of tiles in a sheet */
    int32_t tile_width, tile_height; /* pixels */
    float margin;                    /* the fraction of a tile over which its edges fade */
    int32_t loop;                    /* 1 blends the last tiles into the first */
    int32_t overlap;                 /* the number of tiles that the loop blends */
    int32_t alpha;                   /* 0 is premultiplied, and 1 is straight */
    int32_t emission;                /* 1 puts the flame in a sheet of its own */
    int32_t motion;                  /* 1 adds a sheet of motion vectors */
    int32_t six_way;                 /* 1 adds two sheets of six-way light maps */
} FlipbookLayout;

/* The keys of [waves] that shape its bed. */
typedef struct BedShape {
    float slope[3];         /* m of rise per metre */
    float bowl;             /* m */
    float bumps, bump_size; /* m */
    int32_t bump_seed;
} BedShape;

enum { BUMPS_ACROSS = 5 }; /* the grid's width, unless they are given a size */

typedef struct Column Column; /* probes.h defines it */

typedef struct Scene {
    Document document;     /* owns every Section and Entry that the scene points to */
    char folder[MAX_PATH]; /* where relative paths start; empty for the working directory */
    bool is_file;          /* whether document.origin is a file's path */
    int dim;               /* 2 or 3 */
    Vector origin;         /* m, of the grid's lower corner in the world; see world.h */
    flue_grid grid;
    flue_settings settings;
    Look look;
    const Entry *follow;  /* of [camera], or NULL */
    const Item *followed; /* the object that it names */
    FlipbookLayout flipbook;
    Tracks tracks; /* the keyframes of every key that is not an item's */

    int32_t version;
    int32_t frames;        /* the length of a run, unless --frames is given */
    int32_t all;           /* one of FLUE_BOUNDARY_, for the sides that are not named */
    const Entry *dt, *fps; /* NULL if not given */
    double frame_seconds;  /* the length of a frame, from either of those */
    int32_t first_frame;   /* the number of the first frame's files */
    float speed;           /* of the take in the film; timing.h reads it */
    float run_up;          /* s */
    int run_up_steps;      /* of one frame's length, before time 0 */

    /* The files in [initial], or NULL: by name for the table of keys, and by FLUE_FIELD_. */
    union {
        struct {
            const Entry *u, *v, *w, *density, *temperature, *fuel;
        };
        const Entry *initial[FLUE_FIELD_FUEL + 1];
    };

    bool has_waves;
    flue_waves waves;
    BedShape bed;
    const Entry *initial_height, *initial_bed; /* NULL if not given */

    Item *items; /* sorted by time, and then by their order in the file */
    size_t count;
    size_t keyed_end; /* no item from this index on is_keyed_in_each_step */

    const Item *liquids[FLUE_MAX_LIQUIDS]; /* by its number, the item that first gives a liquid */
    int liquid_count;

    Item *probes; /* in the order of the file */
    size_t probe_count;
    Column *columns; /* what they measure, in the same order */
    size_t column_count;
} Scene;

/* Whether an object keeps the place, the rotation and the size that it starts with. */
static inline bool stands_still(const Item *item) {
    return !item->travels && !item->keyframes && !changes_size(item) &&
           vector_length(vector_of(item->shape.spin)) == 0;
}

/* An item holds its keyframes' strongest values, so a burner counts while it is turned down too. */
static inline bool item_emits_fuel(const Item *item) {
    const flue_emitter *emitter = &item->emitter;
    return item->kind == ITEM_EMITTER &&
           (emitter->power > 0 || emitter->fuel > 0 || emitter->fuel_rate > 0);
}

/* Whether an obstacle has no start, and no stop. */
static inline bool is_always_there(const Item *item) {
    return item->kind != ITEM_OBSTACLE ||
           (item->obstacle.start == 0 && (double)item->obstacle.stop >= MAX_SCENE_SECONDS);
}

static inline float scene_cell_size(const Scene *scene) {
    return scene->grid.height / (float)scene->grid.cells[1];
}

/* In m. In 2D its z is 0. */
static inline Vector scene_grid_size(const Scene *scene) {
    const int32_t *cells = scene->grid.cells;
    return vector_scale((Vector){{cells[0], cells[1], cells[2]}},
                        (double)scene->grid.height / cells[1]);
}

/* Whether anything in the scene puts smoke, heat or fuel in the air. */
bool has_smoke(const Scene *scene);

/* The arguments of --set, each of the form SECTION.KEY=VALUE. A later one wins. */
typedef struct Overrides {
    const char **list;
    size_t count;
    const Assignment *assignments; /* more of them, from a program, which come last */
    size_t assignment_count;
} Overrides;

/* Reads the file called `name` or, if there is none, the built-in scene of that name. Free the
 * scene whether or not this succeeds. */
bool scene_load(Scene *scene, const char *name, Overrides overrides, Problem *problem);

/* Does the same for a text in memory, which messages will call `origin`. */
bool scene_parse(Scene *scene, const char *origin, const Bytes *text, Overrides overrides,
                 Problem *problem);

void scene_free(Scene *scene);

/* Applies the entries of a [change] section to `settings` and `look`. */
bool scene_change(const Scene *scene, const Section *section, flue_settings *settings, Look *look,
                  Problem *problem);

typedef struct BuiltinScene {
    const char *name;
    const unsigned char *text; /* its first line is "; " and a description */
} BuiltinScene;

/* The build generates this from tools/builtin_scenes. A NULL name ends it. */
extern const BuiltinScene builtin_scenes[];

/* scene_parse, for a text that is compiled in. */
bool scene_parse_builtin(Scene *scene, const BuiltinScene *builtin, Overrides overrides,
                         Problem *problem);

#endif

/* A scene, read and checked, but not yet running. */
#ifndef TOOLS_LIB_SCENE_FILE_SCENE_H
#define TOOLS_LIB_SCENE_FILE_SCENE_H

#include "tools/lib/render/look.h"
#include "tools/lib/scene_file/document.h"
#include "tools/lib/support/file.h"

enum { SCENE_VERSION = 1 };

typedef enum ItemKind {
    ITEM_EMITTER,
    ITEM_OBSTACLE,
    ITEM_PARTICLES,
    ITEM_BALLS,
    ITEM_SPRINGS,
    ITEM_STROKE, /* this and those below only happen, and cannot be named as a target */
    ITEM_MOVE,
    ITEM_GRAB,
    ITEM_RELEASE,
    ITEM_STIFFEN,
    ITEM_CHANGE
} ItemKind;

/* A named section: a thing in the scene, or an event. Entries are NULL if not given. */
typedef struct Item {
    ItemKind kind;
    const Section *section;
    flue_shape shape;
    union {
        flue_emitter emitter;
        flue_obstacle obstacle;
        flue_stroke stroke;
        flue_body body;
    };
    const Entry *file, *path, *time, *target, *points, *links;
    int32_t invert, up, loop, source, count, form, segments, pin, point;
    float scale, center[3], size[3], from[3], to[3], factor;

    flue_keyframe *keyframes;
    size_t keyframe_count;
    double seconds; /* when an event happens; below zero for a thing that is there from the start */
    size_t moved;   /* the item that `target` names */
} Item;

typedef struct FlipbookLayout {
    int32_t columns, rows, tile_width, tile_height;
    float margin;
    int32_t loop, overlap, alpha, emission, motion, six_way;
} FlipbookLayout;

typedef struct Scene {
    Document document;
    char folder[MAX_PATH]; /* that its files are relative to */
    bool is_file;          /* named by the document's origin */
    int dim;
    flue_grid grid;
    flue_settings settings;
    Look look;
    FlipbookLayout flipbook;

    int32_t version, frames, all;
    const Entry *dt, *fps;
    union {
        struct {
            const Entry *u, *v, *w, *density, *temperature, *fuel;
        };
        const Entry *initial[FLUE_FIELD_FUEL + 1]; /* the same, by FLUE_FIELD_ */
    };
    double frame_seconds;

    Item *items; /* in order of time */
    size_t count;
} Scene;

/* A list of SECTION.KEY=VALUE. */
typedef struct Overrides {
    const char **list;
    size_t count;
} Overrides;

/* `name` is a file, or else a built-in scene. Free the scene whether or not these succeed. */
bool scene_load(Scene *scene, const char *name, Overrides overrides, Problem *problem);
bool scene_parse(Scene *scene, const char *origin, const Bytes *text, Overrides overrides,
                 Problem *problem);
void scene_free(Scene *scene);

/* Applies a [change] section. */
bool scene_change(const Scene *scene, const Section *section, flue_settings *settings, Look *look,
                  Problem *problem);

typedef struct BuiltinScene {
    const char *name;
    const unsigned char *text; /* whose first line is a comment that describes it */
} BuiltinScene;

/* Ends with a NULL name. */
extern const BuiltinScene builtin_scenes[];

#endif

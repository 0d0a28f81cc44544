#include "viewer/knobs.h"

#include "tools/lib/playback/adjusting.h"
#include "tools/lib/scene_file/forces.h"
#include "tools/lib/scene_file/ramps.h"
#include "tools/lib/scene_file/schema.h"
#include "tools/lib/scene_file/used_keys.h"
#include "tools/lib/scene_file/world.h"
#include "tools/lib/support/param.h"
#include "tools/lib/support/words.h"

#include <math.h>
#include <string.h>

/* A key's whole range makes a useful slider up to this width. */
#define WIDEST_RANGE 10.0

/* A slider reaches this many times the scene's own value, unless that stands for "never". */
#define HEADROOM 2.0
#define NEVER 1e6

typedef struct Favorite {
    const char *section, *key;
    float low, high; /* what is useful to play with; both 0 leave it to the key's unit */
} Favorite;

/* clang-format off */
/* Each row is a section, a key, and the ends of its slider. */
static const Favorite favorites[] = {
    {"combustion", "fuel"}, {"fluid", "gravity", 0, 30}, {"fluid", "density_ratio", 0.1f, 4},
    {"fluid", "heat_buoyancy", 0, 0.015f}, {"fluid", "confinement", 0, 30}, {"fluid", "cooling", 0, 6},
    {"fluid", "density_buoyancy", -2, 2}, {"fluid", "density_decay", 0, 3}, {"fluid", "velocity_decay", 0, 4},
    {"turbulence", "strength", 0, 10}, {"turbulence", "size"}, {"detail", "strength", 0, 4},
    {"combustion", "burn_rate", 0, 20}, {"combustion", "heat", 0, 5000}, {"combustion", "soot", 0, 3},
    {"combustion", "expansion", 0, 3}, {"wind", "velocity"}, {"fluid", "viscosity", 0, 0.002f},
    {"combustion", "model"},

    {"liquids", "method"}, {"liquids", "gravity", -10, 30}, {"liquids", "smoothing", 0, 10},
    {"liquids", "confinement", 0, 30},

    {"render", "exposure", -4, 4}, {"render", "flame", 0, 8}, {"render", "flame_color_ramp"},
    {"render", "glow", 0, 1}, {"render", "opacity", 0, 20}, {"render", "smoke_color"},
    {"render", "shadow", 0, 3}, {"render", "firelight", 0, 8}, {"render", "flame_opacity", 0, 10},
    {"render", "view"},

    {"emitter", "power", 0, 100},
    {"emitter", "density", 0, 5}, {"emitter", "temperature", 0, 2500}, {"emitter", "fuel", 0, 3},
    {"force", "kind"}, {"force", "strength", -20, 20}, {"force", "inward", -20, 20}, {"force", "lift", -20, 20},
    {"force", "direction", -1, 1}, {"force", "falloff"}, {"shape", "radius"}, {"emitter", "velocity"},
    {"emitter", "noise"}, {"emitter", "softness"}, {"emitter", "color"}, {"shape", "center"},

    {"solver", "pressure"}, {"solver", "advection"}, {"solver", "backtrace"}, {"bodies", "integrator"},
    {"solver", "tolerance", 0, 0.01f},
};

/* How far the slider of any other key goes, by its unit. */
static const struct {
    const char *unit;
    float most;
} usual_values[] = {
    {"m/s", 5}, {"m/s²", 10}, {"m²/s", 0.002f}, {"1/s", 10}, {"K", 2500}, {"K/s", 2000}, {"s", 2},
    {"degrees", 180}, {"degrees/s", 360}, {"pixels", 1920}, {"mm", 100}, {"cells", 16},
};
/* clang-format on */

/* The sections whose keys each page has. */
static const char *const page_sections[NUM_PAGES] = {
    [PAGE_AIR] = "fluid|turbulence|detail|combustion|wind",
    [PAGE_WATER] = "liquids",
    [PAGE_LOOK] = "render|camera",
    [PAGE_SOLVER] = "solver|time|bodies|grid",
};

static bool is_named(const flue_param *param, const char *name) {
    return strcmp(param->name, name) == 0;
}

bool has_page(const Session *session, Page page) {
    switch (page) {
    case PAGE_AIR:
        return !session->run->scene.has_waves;
    case PAGE_WATER:
        return has_liquids(main_play(session));
    case PAGE_OBJECT:
        return chosen_object(session) != NULL;
    default:
        return true;
    }
}

KnobValues present_values(const Session *session) {
    KnobValues values = {.settings = settings_of(selected_play(session)->sim),
                         .look = main_play(session)->look};
    const Item *object = chosen_object(session);
    if (object) {
        values.object = present_item(main_play(session), session->chosen_item);
        /* The library's times count from the start of the run-up. */
        if (object->kind == ITEM_EMITTER) {
            values.object.emitter.start = object->emitter.start;
            values.object.emitter.stop = object->emitter.stop;
        } else {
            values.object.force.start = object->force.start;
            values.object.force.stop = object->force.stop;
        }
    }
    return values;
}

static Keys keys_of_object(Item *object) {
    return keys_of(type_of_item(object->kind), NULL, object);
}

void *knob_struct(const Knob *knob, KnobValues *values) {
    const Keys keys = knob->is_of_object ? keys_of_object(&values->object) : (Keys){.count = 0};
    for (int k = 0;; k++) {
        const Key key =
            knob->is_of_object ? keys.list[k] : nth_live_key(k, &values->settings, &values->look);
        if (key.param == knob->param) {
            return key.data;
        }
    }
}

Knob knob_named(const char *name) {
    return (Knob){.param = live_key(name, NULL, NULL).param};
}

bool is_button(const Knob *knob) {
    return knob->param->type == FLUE_TYPE_CHOICE || is_ramp(knob->param);
}

double knob_number(const Scene *scene, const Knob *knob, KnobValues *values) {
    const void *member = (const char *)knob_struct(knob, values) + knob->param->offset;
    if (knob->param->type == FLUE_TYPE_INT) {
        return *(const int32_t *)member;
    }
    return is_position(knob->param) ? to_world(scene, member).v[knob->component]
                                    : ((const float *)member)[knob->component];
}

/* ---- Listing -------------------------------------------------------------------------------- */

static bool object_has_use_for(const Item *object, const flue_param *param) {
    if (shape_ignores_key(object, param->name) || force_ignores_key(object, param->name)) {
        return false;
    }
    if (is_named(param, "loop")) {
        return object->keyframes;
    }
    if (strcmp(param->section, "shape") != 0) {
        return true;
    }
    if (acts_everywhere(object) || object->points) {
        return object->points && is_named(param, "radius");
    }
    if (is_named(param, "center") || is_named(param, "rotation")) {
        return !object->path;
    }
    return !object->file || !(is_named(param, "shape") || is_named(param, "size"));
}

static bool is_on_page(const Scene *scene, Page page, const flue_param *param) {
    const char *section = param->section;
    const bool does_nothing = (strcmp(section, "detail") == 0 && scene->grid.detail == 1) ||
                              (strcmp(section, "grid") == 0 && !scene->grid.follow) ||
                              (strcmp(section, "camera") == 0 && scene->dim == 2);
    int place = 0;
    Problem ignored;
    return !does_nothing && parse_choice(section, page_sections[page], &place, &ignored);
}

static double usual_value(const Scene *scene, const flue_param *param) {
    for (int k = 0; k < COUNT_OF(usual_values); k++) {
        if (strcmp(param->unit, usual_values[k].unit) == 0) {
            return usual_values[k].most;
        }
    }
    if (strcmp(param->unit, "m") == 0) {
        return scene->grid.height / 4;
    }
    return param->type == FLUE_TYPE_INT ? 16 : 2;
}

/* `own` is the scene's value, and `favorite` may be NULL. */
static void choose_range(const Scene *scene, Knob *knob, const Favorite *favorite, double own) {
    const flue_param *param = knob->param;
    double high = param->max - param->min <= WIDEST_RANGE ? param->max : usual_value(scene, param);
    double low = -high;
    if (favorite && favorite->high > favorite->low) {
        low = favorite->low;
        high = favorite->high;
    }
    if (is_position(param)) { /* a camera stands outside the grid */
        const double size = scene_grid_size(scene).v[knob->component];
        const double margin = knob->is_of_object ? 0 : HEADROOM * scene->grid.height;
        low = MIN(scene->origin.v[knob->component] - margin, own);
        high = MAX(scene->origin.v[knob->component] + size + margin, own);
    } else {
        const double reach = fabs(own) < NEVER ? HEADROOM * own : 0;
        low = MAX(MIN(low, reach), param->choices ? 0 : param->min);
        high = MIN(MAX(MAX(high, reach), low + HEADROOM * param->min), param->max);
    }
    knob->low = (float)low;
    knob->high = (float)high;
}

static void add_knobs_of_key(const Scene *scene, KnobValues *own, Knob knob,
                             const Favorite *favorite, Knobs *knobs) {
    const int32_t type = knob.param->type;
    const bool is_triple =
        type == FLUE_TYPE_VECTOR || type == FLUE_TYPE_ANGLES || type == FLUE_TYPE_COLOR;
    /* In 2D things turn about z alone, and only the light has a z. */
    const bool is_flat = scene->dim == 2 && !is_named(knob.param, "light");
    const int end = !is_triple ? 1 : is_flat && type == FLUE_TYPE_VECTOR ? 2 : 3;
    knob.component = is_flat && type == FLUE_TYPE_ANGLES ? 2 : 0;
    for (; knob.component < end && knobs->count < MAX_KNOBS; knob.component++) {
        if (!is_button(&knob)) {
            choose_range(scene, &knob, favorite, knob_number(scene, &knob, own));
        }
        knobs->list[knobs->count++] = knob;
    }
}

/* Returns NULL if the key is not one of them. */
static const Favorite *favorite_of(const flue_param *param) {
    for (const Favorite *favorite = favorites; favorite < favorites + COUNT_OF(favorites);
         favorite++) {
        if (strcmp(favorite->section, param->section) == 0 && is_named(param, favorite->key)) {
            return favorite;
        }
    }
    return NULL;
}

/* Finds the page's keys, in the order of their tables. Returns how many there are. */
static int find_keys(const Scene *scene, Page page, KnobValues *own, const flue_param **params) {
    int count = 0;
    if (page == PAGE_OBJECT) {
        const Keys keys = keys_of_object(&own->object);
        for (int k = 0; k < keys.count; k++) {
            const flue_param *param = keys.list[k].param;
            if (param->type != FLUE_TYPE_TEXT && object_has_use_for(&own->object, param)) {
                params[count++] = param;
            }
        }
        return count;
    }
    for (int k = 0; nth_live_key(k, NULL, NULL).param && count < MAX_KNOBS; k++) {
        const flue_param *param = nth_live_key(k, NULL, NULL).param;
        if (param->type != FLUE_TYPE_TEXT && is_on_page(scene, page, param)) {
            params[count++] = param;
        }
    }
    return count;
}

void list_knobs(const Session *session, Page page, Knobs *knobs) {
    const Scene *scene = &session->run->scene;
    KnobValues own = {.settings = scene->settings, .look = scene->look};
    if (page == PAGE_OBJECT) {
        own.object = *chosen_object(session);
    }
    const flue_param *params[MAX_KNOBS];
    const int count = find_keys(scene, page, &own, params);
    const int32_t model = settings_of(selected_play(session)->sim).combustion_model;
    knobs->count = 0;
    for (int rank = 0; rank <= COUNT_OF(favorites); rank++) {
        const Favorite *favorite = rank < COUNT_OF(favorites) ? &favorites[rank] : NULL;
        for (int k = 0; k < count; k++) {
            if (favorite_of(params[k]) == favorite && !model_ignores_key(model, params[k])) {
                const Knob knob = {.param = params[k], .is_of_object = page == PAGE_OBJECT};
                add_knobs_of_key(scene, &own, knob, favorite, knobs);
            }
        }
    }
}

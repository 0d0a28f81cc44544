#include "tools/lib/scene_file/used_keys.h"

#include "tools/lib/support/words.h"

#define SHAPE(name) (1u << FLUE_SHAPE_##name)
#define FORCE(name) (1u << FLUE_FORCE_##name)

/* A key that only some kinds of shape, or of force, use. */
typedef struct KindKey {
    const char *key;
    unsigned kinds;
} KindKey;

static const KindKey shape_keys[] = {
    {.key = "radius", .kinds = ~(SHAPE(BOX) | SHAPE(FIELD))},
    {.key = "size", .kinds = SHAPE(BOX) | SHAPE(FIELD)},
    {.key = "length", .kinds = SHAPE(CAPSULE) | SHAPE(CYLINDER) | SHAPE(CONE)},
    {.key = "scale", .kinds = SHAPE(FIELD)},
    {.key = "up", .kinds = SHAPE(FIELD)},
    {.key = "invert", .kinds = SHAPE(FIELD)}};

static const KindKey force_keys[] = {
    {.key = "direction", .kinds = FORCE(PUSH) | FORCE(VORTEX)},
    {.key = "inward", .kinds = FORCE(VORTEX) | FORCE(CURVE)},
    {.key = "lift", .kinds = FORCE(VORTEX)},
    {.key = "speed", .kinds = ~(FORCE(CURVE) | FORCE(DRAG) | FORCE(SINK) | FORCE(BURST))},
    {.key = "points", .kinds = FORCE(CURVE)},
    {.key = "eddy_size", .kinds = FORCE(TURBULENCE)},
    {.key = "octaves", .kinds = FORCE(TURBULENCE)},
    {.key = "rate", .kinds = FORCE(TURBULENCE)},
    {.key = "seed", .kinds = FORCE(TURBULENCE)}};

/* The keys that only one model of combustion uses. */
static const struct {
    int32_t model;
    const char *section, *keys;
} model_keys[] = {
    {.model = FLUE_COMBUSTION_SIMPLE,
     .section = "combustion",
     .keys = "burn_rate|ignition|heat|soot|expansion|flame_speed"},
    {.model = FLUE_COMBUSTION_SIMPLE,
     .section = "fluid",
     .keys = "radiation|heat_buoyancy|density_buoyancy"},
    {.model = FLUE_COMBUSTION_SIMPLE, .section = "solver", .keys = "advection|backtrace"},
    {.model = FLUE_COMBUSTION_PHYSICAL, .section = "combustion", .keys = "fuel"},
    {.model = FLUE_COMBUSTION_PHYSICAL, .section = "fluid", .keys = "gravity|density_ratio"},
    {.model = FLUE_COMBUSTION_PHYSICAL, .section = "emitter", .keys = "power"}};

static bool is_for_other_kinds(const KindKey *keys, int count, const char *key, int32_t kind) {
    for (int k = 0; k < count; k++) {
        if (same_word(key, keys[k].key)) {
            return !(keys[k].kinds >> kind & 1);
        }
    }
    return false;
}

bool shape_ignores_key(const Item *item, const char *key) {
    return is_for_other_kinds(shape_keys, COUNT_OF(shape_keys), key, item->shape.kind);
}

bool force_ignores_key(const Item *item, const char *key) {
    return item->kind == ITEM_FORCE &&
           is_for_other_kinds(force_keys, COUNT_OF(force_keys), key, item->force.kind);
}

bool model_ignores_key(int32_t model, const flue_param *param) {
    for (int k = 0; k < COUNT_OF(model_keys); k++) {
        if (same_word(param->section, model_keys[k].section) &&
            is_one_of(param->name, model_keys[k].keys)) {
            return model != model_keys[k].model;
        }
    }
    return false;
}

/* `offset` is that of a choice in flue_settings. */
static bool ever_chooses(const Scene *scene, size_t offset, int32_t choice) {
    flue_settings settings = scene->settings;
    Look look = scene->look;
    const int32_t *chosen = (const int32_t *)((const char *)&settings + offset);
    for (size_t k = 0; k < scene->count && *chosen != choice; k++) {
        Problem ignored; /* reading the scene has checked each change */
        if (scene->items[k].kind == ITEM_CHANGE) {
            scene_change(scene, scene->items[k].section, &settings, &look, &ignored);
        }
    }
    return *chosen == choice;
}

bool uses_model(const Scene *scene, int32_t model) {
    return ever_chooses(scene, offsetof(flue_settings, combustion_model), model);
}

bool uses_method(const Scene *scene, int32_t method) {
    return ever_chooses(scene, offsetof(flue_settings, liquid_method), method);
}

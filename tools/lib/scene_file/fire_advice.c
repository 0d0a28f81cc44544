/* A burner is judged by the correlations of fire science, from its power and its bounds. They are
 * for still air and the earth's gravity. In 2D it is a line fire, with its power for each metre. */
#include "tools/lib/scene_file/fire_advice.h"

#include "tools/lib/scene_file/note.h"
#include "tools/lib/scene_file/placed_shape.h"
#include "tools/lib/scene_file/schema.h"
#include "tools/lib/scene_file/used_keys.h"

#include <math.h>

/* With fewer cells across it, the eddies that make a pool fire puff do not form. */
enum { CELLS_TO_PUFF = 14 };

/* A fire's dimensionless power Q* is its kW over this times D^2.5, or times D^1.5 for a line. Pool
 * fires have about 1, and Heskestad's buoyant flames end near the second number. */
#define POWER_SCALE 1110.0
#define POWER_OF_A_JET 1e4

/* kJ that a cubic metre of air gives before a flame in it goes out: 0.28 kg of oxygen, at 13,100 kJ
 * a kg (Huggett, 1980), burnt from 21% down to 13%. */
#define HEAT_FROM_AIR 1400.0

bool uses_model(const Scene *scene, int32_t model) {
    flue_settings settings = scene->settings;
    Look look = scene->look;
    for (size_t k = 0; k < scene->count && settings.combustion_model != model; k++) {
        Problem ignored; /* reading the scene has checked each change */
        if (scene->items[k].kind == ITEM_CHANGE) {
            scene_change(scene, scene->items[k].section, &settings, &look, &ignored);
        }
    }
    return settings.combustion_model == model;
}

static bool has_power(const Item *item) {
    return item->kind == ITEM_EMITTER && item->emitter.power > 0;
}

/* ---- Keys ----------------------------------------------------------------------------------- */

/* A scene that names the simple model keeps the other's settings for a run that picks that. */
static void note_ignored_settings(const Scene *scene) {
    const int32_t model = scene->settings.combustion_model;
    const bool is_simple = model == FLUE_COMBUSTION_SIMPLE;
    if (is_simple && find_entry(find_section(&scene->document, "combustion"), "model")) {
        return;
    }
    for (int k = 0; flue_get_param(FLUE_STRUCT_SETTINGS, k); k++) {
        const flue_param *param = flue_get_param(FLUE_STRUCT_SETTINGS, k);
        if (model_ignores_key(model, param)) {
            note_each_use(scene, param->section, param->name,
                          is_simple ? "it has no effect without [combustion] model = physical"
                                    : "it has no effect with [combustion] model = physical");
        }
    }
}

static void note_idle_power(const Scene *scene) {
    for (size_t k = 0; k < scene->count; k++) {
        const Item *item = &scene->items[k];
        if (has_power(item) || (item->kind == ITEM_ADJUST && find_entry(item->section, "power"))) {
            print_note(scene, item->section, "power",
                       "it has no effect without [combustion] model = physical");
        }
    }
}

/* ---- Burners -------------------------------------------------------------------------------- */

/* Of the circle with the same area from above, in m. In 2D it is the width. */
static double burner_diameter(const PlacedShape *placed) {
    const Vector size = bounds_size(&placed->bounds);
    if (placed->dim == 2) {
        return size.v[0];
    }
    const double product = size.v[0] * size.v[2];
    return sqrt(placed->shape.kind == FLUE_SHAPE_BOX ? 4 * product / M_PI : product);
}

/* In m. Heskestad's correlation (1983), and Yuan and Cox's for a line (1996). */
static double mean_flame_height(int dim, double power, double diameter) {
    return dim == 3 ? 0.235 * pow(power, 0.4) - 1.02 * diameter : 0.034 * pow(power, 2.0 / 3);
}

static bool has_upright_flame(const Scene *scene, const Item *item) {
    return stands_still(item) && scene->settings.gravity > 0 &&
           vector_length(vector_of(scene->settings.wind)) == 0;
}

/* A burner that is given a velocity is meant as a jet, and the size of a file is not known yet. */
static void note_burner(const Scene *scene, const Item *item) {
    if (item->file || vector_length(vector_of(item->emitter.velocity)) > 0) {
        return;
    }
    const PlacedShape placed = placed_shape_of(&item->shape, scene->dim);
    const double power = (double)item->emitter.power;
    const double cell_size = (double)scene_cell_size(scene);
    const double diameter = MAX(burner_diameter(&placed), cell_size);
    if (power > POWER_OF_A_JET * POWER_SCALE * pow(diameter, scene->dim - 0.5)) {
        print_note(scene, item->section, "power",
                   "%.4g kW from a burner %.2g m across is a jet, and not a pool fire, which "
                   "would have about %.2g kW",
                   power, diameter, POWER_SCALE * pow(diameter, scene->dim - 0.5));
        return;
    }
    if (lround(diameter / cell_size) < CELLS_TO_PUFF) {
        print_note(scene, item->section, NULL,
                   "it is only %ld cells across, and a fire needs about %d to puff as a real one "
                   "does; use cells of %.2g m or less",
                   lround(diameter / cell_size), CELLS_TO_PUFF, diameter / CELLS_TO_PUFF);
    }
    const double headroom = scene_grid_size(scene).v[1] - MAX(placed.center.v[1], 0);
    const double height = mean_flame_height(scene->dim, power, diameter);
    if (scene->grid.boundary[FLUE_TOP] == FLUE_BOUNDARY_OPEN && has_upright_flame(scene, item) &&
        headroom > 0 && height > headroom) {
        print_note(scene, item->section, "power",
                   "a flame of %.4g kW is about %.2g m high, and the grid ends %.2g m above the "
                   "burner, so fuel will leave unburnt",
                   power, height, headroom);
    }
}

static bool is_closed(const Scene *scene) {
    for (int side = 0; side < 2 * scene->dim; side++) {
        const int32_t kind = scene->grid.boundary[side];
        if (kind == FLUE_BOUNDARY_OPEN || kind == FLUE_BOUNDARY_INFLOW) {
            return false;
        }
    }
    return true;
}

/* The run's length is not known here, so only burners that stop are known to be harmless. */
static void note_closed_box(const Scene *scene) {
    double power = 0;
    double heat = 0;
    for (size_t k = 0; k < scene->count; k++) {
        const flue_emitter *emitter = &scene->items[k].emitter;
        if (has_power(&scene->items[k])) {
            power += (double)emitter->power;
            heat += (double)emitter->power * (double)(emitter->stop - emitter->start);
        }
    }
    const Vector size = scene_grid_size(scene);
    const double available =
        HEAT_FROM_AIR * size.v[0] * size.v[1] * (scene->dim == 3 ? size.v[2] : 1);
    if (is_closed(scene) && heat > available) {
        print_note(scene, find_section(&scene->document, "combustion"), "model",
                   "no side of the grid is open, so the fire will run short of oxygen after about "
                   "%.3g s, and then go out; [boundary] opens sides",
                   available / power);
    }
}

void print_fire_advice(const Scene *scene) {
    const bool is_ever_physical = uses_model(scene, FLUE_COMBUSTION_PHYSICAL);
    if (is_ever_physical != uses_model(scene, FLUE_COMBUSTION_SIMPLE)) {
        note_ignored_settings(scene);
    }
    if (!is_ever_physical) {
        note_idle_power(scene);
        return;
    }
    bool has_burner = false;
    for (size_t k = 0; k < scene->count; k++) {
        if (has_power(&scene->items[k])) {
            has_burner = true;
            note_burner(scene, &scene->items[k]);
        }
    }
    note_closed_box(scene);
    if (has_burner && scene->settings.density_ratio != 1 &&
        scene->settings.fuel != FLUE_FUEL_METHANE) {
        print_note(scene, find_section(&scene->document, "fluid"), "density_ratio",
                   "the fire's soot is smoke too, and will weigh as that gas does; methane makes "
                   "none");
    }
}

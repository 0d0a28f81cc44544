/* A burner is judged by the correlations of fire science, from its power and its bounds. They are
 * for still air and the earth's gravity. In 2D it is a line fire, with its power for each metre. */
#include "tools/lib/scene_file/fire_advice.h"

#include "tools/lib/scene_file/note.h"
#include "tools/lib/scene_file/placed_shape.h"
#include "tools/lib/scene_file/schema.h"
#include "tools/lib/scene_file/used_keys.h"
#include "tools/lib/support/words.h"

#include <math.h>

/* With fewer cells across it, the eddies that make a pool fire puff do not form. */
enum { CELLS_TO_PUFF = 14 };

/* A fire's dimensionless power Q* is its kW over this times D^2.5, or times D^1.5 for a line. Pool
 * fires have about 1, and Heskestad's buoyant flames end near the second number. */
#define POWER_SCALE 1110.0
#define POWER_OF_A_JET 1e4

/* m. A flame whose burner is smaller than this, and has no more power than such a pool, is laminar
 * like a candle's. The correlations do not hold for it. */
#define LAMINAR_DIAMETER 0.03

/* m/s^2. A gravity this near to minus the earth's is taken for a mistake in its sign. */
#define EARTH_GRAVITY 9.81f
#define GRAVITY_MARGIN 0.2f

/* kJ that a cubic metre of air gives before a flame in it goes out: 0.28 kg of oxygen, at 13,100 kJ
 * a kg (Huggett, 1980), burnt from 21% down to 13%. */
#define HEAT_FROM_AIR 1400.0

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

/* A burn_rate shows that the scene was written for the simple model, whose fuel has no unit. */
static void note_simple_fuel(const Scene *scene, const Item *item) {
    if (scene->settings.burn_rate > 0 && item_emits_fuel(item) && !has_power(item)) {
        print_note(scene, item->section, item->emitter.fuel > 0 ? "fuel" : "fuel_rate",
                   "the physical model counts fuel in kg/m^3, so this may make a far larger fire "
                   "than the simple model does; give a power in kW in its place");
    }
}

static void note_upward_gravity(const Scene *scene) {
    if (fabsf(scene->settings.gravity + EARTH_GRAVITY) < GRAVITY_MARGIN) {
        print_note(scene, find_section(&scene->document, "fluid"), "gravity",
                   "it is counted downwards, so with a negative one flames and light gas sink");
    }
}

/* ---- Burners -------------------------------------------------------------------------------- */

/* Of the circle with the same area from above, in m. In 2D it is the width. */
static double burner_diameter(const PlacedShape *placed) {
    const double depth = -placed->center.v[1];
    if (placed->shape.kind == FLUE_SHAPE_SPHERE && depth > 0) { /* only a cap is above the floor */
        return 2 * sqrt(MAX(placed->radius * placed->radius - depth * depth, 0));
    }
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

/* In kW, of a pool fire with a Q* of 1. */
static double power_of_pool(int dim, double diameter) {
    return POWER_SCALE * pow(diameter, dim - 0.5);
}

static bool has_upright_flame(const Scene *scene, const Item *item) {
    return stands_still(item) && scene->settings.gravity > 0 &&
           vector_length(vector_of(scene->settings.wind)) == 0;
}

/* A burner that is given a velocity is meant as a jet, and one that travels as a torch. */
static bool is_pool(const Scene *scene, const Item *item) {
    return has_power(item) && uses_model(scene, FLUE_COMBUSTION_PHYSICAL) && !item->travels &&
           !is_placed_by_path(item) && vector_length(vector_of(item->emitter.velocity)) == 0;
}

void note_burner(const Scene *scene, const Item *item, const flue_shape *shape) {
    if (!is_pool(scene, item)) {
        return;
    }
    const PlacedShape placed = placed_shape_of(shape, scene->dim);
    const double power = (double)item->emitter.power;
    if (placed.is_empty || (burner_diameter(&placed) < LAMINAR_DIAMETER &&
                            power < power_of_pool(scene->dim, LAMINAR_DIAMETER))) {
        return;
    }
    const double cell_size = (double)scene_cell_size(scene);
    const double diameter = MAX(burner_diameter(&placed), cell_size);
    if (power > POWER_OF_A_JET * power_of_pool(scene->dim, diameter)) {
        print_note(scene, item->section, "power",
                   "%.4g kW from a burner %.2g m across is a jet, and not a pool fire, which "
                   "would have about %.4g kW",
                   power, diameter, power_of_pool(scene->dim, diameter));
        return;
    }
    const int cells = (int)lround(MIN(diameter / cell_size, CELLS_TO_PUFF));
    if (cells < CELLS_TO_PUFF) {
        print_note(scene, item->section, NULL,
                   "it is only %d cell%s across, and a fire needs about %d to puff as a real one "
                   "does; use cells of %.2g m or less",
                   cells, plural(cells), CELLS_TO_PUFF, diameter / CELLS_TO_PUFF);
    }
    const double base = MAX(bounds_center(&placed.bounds).v[1], 0);
    const double headroom = scene_grid_size(scene).v[1] - base;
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
                   "no side of the grid is open, so the fire will use up its oxygen and go out, "
                   "though not within about %.3g s; [boundary] opens sides",
                   available / power);
    }
}

void print_fire_advice(const Scene *scene) {
    const bool is_ever_physical = uses_model(scene, FLUE_COMBUSTION_PHYSICAL);
    const bool is_ever_simple = uses_model(scene, FLUE_COMBUSTION_SIMPLE);
    if (is_ever_physical != is_ever_simple) {
        note_ignored_settings(scene);
    }
    if (!is_ever_physical) {
        note_idle_power(scene);
        return;
    }
    bool has_burner = false;
    for (size_t k = 0; k < scene->count; k++) {
        const Item *item = &scene->items[k];
        has_burner |= has_power(item);
        if (!item->file) {
            note_burner(scene, item, &item->shape);
        }
        if (!is_ever_simple) {
            note_simple_fuel(scene, item);
        }
    }
    note_upward_gravity(scene);
    note_closed_box(scene);
    if (has_burner && scene->settings.density_ratio != 1 &&
        scene->settings.fuel != FLUE_FUEL_METHANE) {
        print_note(scene, find_section(&scene->document, "fluid"), "density_ratio",
                   "the fire's soot is smoke too, and will weigh as that gas does; methane makes "
                   "none");
    }
}

#include "tools/lib/scene_file/probes.h"

#include "tools/lib/scene_file/items.h"
#include "tools/lib/scene_file/note.h"
#include "tools/lib/scene_file/used_keys.h"
#include "tools/lib/support/words.h"

#include <string.h>

/* Cells by which rounding may put a point on a side outside the grid. */
#define SIDE_TOLERANCE 1e-3

#define SEPARATORS " \t,"

/* docs/probes.md describes these. The defaults are written in this order. */
/* clang-format off */
static const Quantity quantities[] = {
    {.name = "u", .unit = "m/s", .method = FIELD_AT_POINT, .which = FLUE_FIELD_U, .is_default = true},
    {.name = "v", .unit = "m/s", .method = FIELD_AT_POINT, .which = FLUE_FIELD_V, .is_default = true},
    {.name = "w", .unit = "m/s", .method = FIELD_AT_POINT, .which = FLUE_FIELD_W, .is_3d_only = true, .is_default = true},
    {.name = "speed", .unit = "m/s", .method = SPEED_AT_POINT},
    {.name = "pressure", .unit = "Pa", .method = PRESSURE_AT_POINT, .is_default = true},
    {.name = "temperature", .unit = "K above ambient", .method = FIELD_AT_POINT, .which = FLUE_FIELD_TEMPERATURE, .need = NEEDS_SMOKE, .is_default = true},
    {.name = "density", .unit = "", .physical_unit = "1/m", .method = FIELD_AT_POINT, .which = FLUE_FIELD_DENSITY, .need = NEEDS_SMOKE, .is_default = true},
    {.name = "fuel", .unit = "", .physical_unit = "kg/m^3", .method = FIELD_AT_POINT, .which = FLUE_FIELD_FUEL, .need = NEEDS_SMOKE},
    {.name = "flame", .unit = "1/s", .physical_unit = "kg/m^3/s", .method = FIELD_AT_POINT, .which = FLUE_FIELD_FLAME, .need = NEEDS_SMOKE},
    {.name = "oxygen", .unit = "", .method = FIELD_AT_POINT, .which = FLUE_FIELD_OXYGEN, .need = NEEDS_PHYSICAL, .is_default = true},
    {.name = "gas_density", .unit = "", .method = FIELD_AT_POINT, .which = FLUE_FIELD_GAS_DENSITY, .need = NEEDS_PHYSICAL},
    {.name = "liquid", .unit = "", .method = FIELD_AT_POINT, .which = FLUE_FIELD_LIQUID, .need = NEEDS_LIQUIDS, .is_default = true},
    {.name = "foam", .unit = "", .method = FIELD_AT_POINT, .which = FLUE_FIELD_FOAM, .need = NEEDS_LIQUIDS},
    {.name = "height", .unit = "m", .method = FIELD_AT_POINT, .which = FLUE_FIELD_HEIGHT, .need = NEEDS_WAVES, .is_default = true},
    {.name = "bed", .unit = "m", .method = FIELD_AT_POINT, .which = FLUE_FIELD_BED, .need = NEEDS_WAVES},

    {.name = "heat_released", .unit = "kW", .unit_2d = "kW/m", .method = HEAT_RELEASED, .need = NEEDS_SMOKE, .is_default = true},
    {.name = "fuel_burnt", .unit = "m^3/s", .unit_2d = "m^2/s", .physical_unit = "kg/s", .physical_unit_2d = "kg/s/m", .method = FUEL_BURNT, .need = NEEDS_SMOKE, .is_default = true},
    {.name = "flame_height", .unit = "m", .method = FLAME_HEIGHT, .need = NEEDS_SMOKE, .is_default = true},
    {.name = "total_density", .unit = "m^3", .unit_2d = "m^2", .physical_unit = "m^2", .physical_unit_2d = "m", .method = FIELD_TOTAL, .which = FLUE_FIELD_DENSITY, .need = NEEDS_SMOKE, .is_default = true},
    {.name = "total_fuel", .unit = "m^3", .unit_2d = "m^2", .physical_unit = "kg", .physical_unit_2d = "kg/m", .method = FIELD_TOTAL, .which = FLUE_FIELD_FUEL, .need = NEEDS_SMOKE, .is_default = true},
    {.name = "total_liquid", .unit = "m^3", .unit_2d = "m^2", .method = FIELD_TOTAL, .which = FLUE_FIELD_LIQUID, .need = NEEDS_LIQUIDS, .is_default = true},
    {.name = "mean_oxygen", .unit = "", .method = FIELD_MEAN, .which = FLUE_FIELD_OXYGEN, .need = NEEDS_PHYSICAL, .is_default = true},
    {.name = "max_temperature", .unit = "K above ambient", .method = FIELD_MAXIMUM, .which = FLUE_FIELD_TEMPERATURE, .need = NEEDS_SMOKE},
    {.name = "kinetic_energy", .unit = "J", .unit_2d = "J/m", .method = KINETIC_ENERGY, .is_default = true},

    {.name = "force_x", .unit = "N", .unit_2d = "N/m", .method = OBSTACLE_FORCE, .which = 0, .is_default = true},
    {.name = "force_y", .unit = "N", .unit_2d = "N/m", .method = OBSTACLE_FORCE, .which = 1, .is_default = true},
    {.name = "force_z", .unit = "N", .unit_2d = "N/m", .method = OBSTACLE_FORCE, .which = 2, .is_3d_only = true, .is_default = true},
    {.name = "torque_x", .unit = "N m", .unit_2d = "N m/m", .method = OBSTACLE_TORQUE, .which = 0, .is_3d_only = true, .is_default = true},
    {.name = "torque_y", .unit = "N m", .unit_2d = "N m/m", .method = OBSTACLE_TORQUE, .which = 1, .is_3d_only = true, .is_default = true},
    {.name = "torque_z", .unit = "N m", .unit_2d = "N m/m", .method = OBSTACLE_TORQUE, .which = 2, .is_default = true},
};
/* clang-format on */

const char *unit_of(const Scene *scene, const Quantity *quantity) {
    const bool has_other =
        scene->settings.combustion_model == FLUE_COMBUSTION_PHYSICAL && quantity->physical_unit;
    const char *unit = has_other ? quantity->physical_unit : quantity->unit;
    const char *unit_2d = has_other ? quantity->physical_unit_2d : quantity->unit_2d;
    return scene->dim == 2 && unit_2d ? unit_2d : unit;
}

/* Returns what the scene lacks for a quantity to change, or NULL. */
static const char *unmet_need(const Scene *scene, const Quantity *quantity) {
    if (quantity->method == PRESSURE_AT_POINT && scene->has_waves) {
        return "air or liquids";
    }
    switch (quantity->need) {
    case NEEDS_SMOKE:
        return has_smoke(scene) && !scene->has_waves ? NULL : "smoke, heat or fuel";
    case NEEDS_PHYSICAL:
        return uses_model(scene, FLUE_COMBUSTION_PHYSICAL) ? NULL : "combustion.model = physical";
    case NEEDS_LIQUIDS:
        return scene->liquid_count > 0 ? NULL : "liquids";
    case NEEDS_WAVES:
        return scene->has_waves ? NULL : "waves";
    default:
        return NULL;
    }
}

static bool add_column(Scene *scene, const Item *probe, const Quantity *quantity,
                       Problem *problem) {
    CHECK(grow_array(&scene->columns, scene->column_count, sizeof(Column), problem));
    scene->columns[scene->column_count++] = (Column){.probe = probe, .quantity = quantity};
    return true;
}

/* Whether the probe's other keys point to this sort of quantity. With none, that is the totals. */
static bool suits_probe(const Quantity *quantity, const Item *probe) {
    if (needs_position(quantity) || needs_target(quantity)) {
        return needs_position(quantity) ? probe->has_position : probe->target != NULL;
    }
    return !probe->has_position && !probe->target;
}

static bool add_default_columns(Scene *scene, const Item *probe, Problem *problem) {
    for (const Quantity *each = quantities; each < quantities + COUNT_OF(quantities); each++) {
        const bool exists = scene->dim == 3 || !each->is_3d_only;
        if (each->is_default && exists && suits_probe(each, probe) && !unmet_need(scene, each)) {
            CHECK(add_column(scene, probe, each, problem));
        }
    }
    return true;
}

/* Words that a user may well type, and that no spelling check would connect with a quantity. */
static const struct {
    const char *typed, *hint;
} synonyms[] = {{.typed = "velocity", .hint = "; did you mean 'speed', or 'u' and 'v'?"},
                {.typed = "smoke|soot", .hint = "; did you mean 'density'?"},
                {.typed = "t|temp", .hint = "; did you mean 'temperature'?"},
                {.typed = "o2", .hint = "; did you mean 'oxygen'?"},
                {.typed = "total_oxygen", .hint = "; did you mean 'mean_oxygen'?"},
                {.typed = "total_smoke", .hint = "; did you mean 'total_density'?"},
                {.typed = "heat|power|hrr|heat_release|heat_release_rate",
                 .hint = "; did you mean 'heat_released'?"},
                {.typed = "force|drag|lift", .hint = "; did you mean 'force_x' or 'force_y'?"}};

static bool reject_unknown_quantity(const char *name, Problem *problem) {
    Suggestion suggestion = {.typed = name};
    char names[512] = "";
    for (int k = 0; k < COUNT_OF(quantities); k++) {
        suggest(&suggestion, quantities[k].name);
        const size_t used = strlen(names);
        snprintf(names + used, sizeof names - used, "%s%s", k ? ", " : "", quantities[k].name);
    }
    const char *hint = suggestion.text;
    for (int k = 0; k < COUNT_OF(synonyms); k++) {
        hint = is_one_of(name, synonyms[k].typed) ? synonyms[k].hint : hint;
    }
    return REJECT(problem, "'%.60s' is not one of %s%s", name, names, hint);
}

static bool add_named_column(Scene *scene, const Item *probe, const char *name, Problem *problem) {
    const Quantity *quantity = quantities;
    while (!same_word(name, quantity->name)) {
        if (++quantity == quantities + COUNT_OF(quantities)) {
            return reject_unknown_quantity(name, problem);
        }
    }
    if (quantity->is_3d_only && scene->dim == 2) {
        return REJECT(problem, "a 2D grid has no %s", quantity->name);
    }
    if (needs_position(quantity) && !probe->has_position) {
        return REJECT(problem, "%s is measured at a point, so the probe needs a position",
                      quantity->name);
    }
    if (needs_target(quantity) && !probe->target) {
        return REJECT(problem, "%s needs a target, as in target = obstacle log", quantity->name);
    }
    for (size_t k = scene->column_count; k > 0 && scene->columns[k - 1].probe == probe; k--) {
        if (scene->columns[k - 1].quantity == quantity) {
            return REJECT(problem, "it names %s twice", quantity->name);
        }
    }
    return add_column(scene, probe, quantity, problem);
}

static bool add_named_columns(Scene *scene, const Item *probe, Problem *problem) {
    const char *rest = probe->measure->value + strspn(probe->measure->value, SEPARATORS);
    if (!*rest) {
        return REJECT(problem, "it names nothing");
    }
    while (*rest) {
        const size_t length = strcspn(rest, SEPARATORS);
        char name[64];
        snprintf(name, sizeof name, "%.*s", (int)MIN(length, sizeof name - 1), rest);
        CHECK(add_named_column(scene, probe, name, problem));
        rest += length + strspn(rest + length, SEPARATORS);
    }
    return true;
}

static bool find_target(const Scene *scene, Item *probe, Problem *problem) {
    const Document *document = &scene->document;
    const Section *section = section_named_by(document, probe->target->value);
    section = section ? section : find_named_section(document, "obstacle", probe->target->value);
    for (size_t k = 0; k < scene->count; k++) {
        if (scene->items[k].section == section && item_is_solid(&scene->items[k])) {
            probe->target_index = k;
            return !scene->has_waves || REJECT(problem, "the force of waves is not measured");
        }
    }
    return REJECT(problem,
                  "it must name an obstacle, or an emitter that collides, such as 'obstacle log'");
}

bool resolve_probes(Scene *scene, Problem *problem) {
    for (size_t k = 0; k < scene->probe_count; k++) {
        Item *probe = &scene->probes[k];
        if (probe->target && !find_target(scene, probe, problem)) {
            return add_location(&scene->document, probe->section, probe->target, problem);
        }
        if (!probe->measure) {
            CHECK(add_default_columns(scene, probe, problem));
        } else if (!add_named_columns(scene, probe, problem)) {
            return add_location(&scene->document, probe->section, probe->measure, problem);
        }
    }
    return true;
}

void probe_position(const Item *probe, double seconds, float position[3]) {
    memcpy(position, probe->position, sizeof probe->position);
    FOR_TRACKS (track, &probe->tracks) { /* no other key can have one */
        track_mean(track, seconds, seconds, position);
    }
}

bool is_in_grid(const Scene *scene, const float position[3]) {
    const Vector size = scene_grid_size(scene);
    const double margin = SIDE_TOLERANCE * (double)scene_cell_size(scene);
    for (int axis = 0; axis < scene->dim; axis++) {
        const bool wraps = scene->grid.boundary[(ptrdiff_t)2 * axis] == FLUE_BOUNDARY_PERIODIC;
        CHECK(wraps || (position[axis] >= -margin && position[axis] <= size.v[axis] + margin));
    }
    return true;
}

/* Between two keyframes, no coordinate overshoots them. */
static void note_if_outside(const Scene *scene, const Item *probe) {
    bool stays_inside = probe->tracks.count > 0 || is_in_grid(scene, probe->position);
    FOR_TRACKS (track, &probe->tracks) {
        for (size_t k = 0; k < track->count; k++) {
            stays_inside &= is_in_grid(scene, track->keys[k].value);
        }
    }
    if (!stays_inside) {
        print_note(scene, probe->section, "position",
                   "it %s outside the grid, where it reads nan; positions are in the world",
                   probe->tracks.count > 0 ? "goes" : "is");
    }
}

/* `end` is one past the last of the probe's columns. */
static void advise_on_probe(const Scene *scene, const Column *first, const Column *end) {
    const Item *probe = first->probe;
    bool uses_position = false, uses_target = false;
    for (const Column *column = first; column < end; column++) {
        uses_position |= needs_position(column->quantity);
        uses_target |= needs_target(column->quantity);
        const char *lack = unmet_need(scene, column->quantity);
        if (lack) {
            print_note(scene, probe->section, "measure", "%s will not change in a scene without %s",
                       column->quantity->name, lack);
        }
    }
    if (uses_position) {
        note_if_outside(scene, probe);
    } else if (probe->has_position) {
        print_note(scene, probe->section, "position",
                   "it has no effect, since nothing is measured at a point");
    }
    if (probe->target && !uses_target) {
        print_note(scene, probe->section, "target",
                   "it has no effect, since no force or torque is measured");
    }
}

void print_probe_advice(const Scene *scene) {
    for (size_t first = 0, k = 1; k <= scene->column_count; k++) {
        if (k == scene->column_count || scene->columns[k].probe != scene->columns[first].probe) {
            advise_on_probe(scene, &scene->columns[first], &scene->columns[k]);
            first = k;
        }
    }
}

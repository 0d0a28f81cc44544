#include "viewer/liquids.h"

#include "tools/lib/playback/pouring.h"
#include "tools/lib/scene_file/materials.h"
#include "tools/lib/scene_file/schema.h"

#include <math.h>
#include <string.h>

#define MAX_POURING_SPEED 1e4f  /* m/s, the most that the library accepts */
#define MIN_POURING_RADIUS 1.5f /* cells; a thinner stream breaks into spray as it falls */

/* Viscosity and elasticity are for a grid 1 m high. They scale with it, so that each liquid acts in
 * character in a cup or in a harbour. The values are a matter of how they look and feel. */
static const struct {
    const char *name;
    float density;    /* kg/m^3 */
    float viscosity;  /* m^2/s */
    float elasticity; /* Pa */
    float color[3];
} stock_liquids[] = {
    {.name = "water", .density = 1000, .color = {1, 1, 1}},
    {.name = "oil", .density = 800, .color = {0.9f, 0.7f, 0.1f}},
    {.name = "honey", .density = 1400, .viscosity = 0.05f, .color = {0.8f, 0.35f, 0.02f}},
    {.name = "goo", .density = 1100, .elasticity = 3000, .color = {0.2f, 0.8f, 0.1f}},
};

enum { MAX_CHOICES = FLUE_MAX_LIQUIDS + COUNT_OF(stock_liquids) };

static LiquidChoice stock_liquid(int index, float grid_height) {
    LiquidChoice choice = {.name = stock_liquids[index].name};
    flue_liquid *material = &choice.material;
    flue_liquid_init(material);
    const float scale = MIN(grid_height, 1000.0f); /* which keeps the values in their ranges */
    material->density = stock_liquids[index].density;
    material->viscosity = stock_liquids[index].viscosity * scale * sqrtf(scale);
    material->elasticity = stock_liquids[index].elasticity * scale;
    memcpy(material->color, stock_liquids[index].color, sizeof material->color);
    return choice;
}

/* A stock liquid is left out if the scene has one of its name or its material. */
static int list_choices(const Scene *scene, LiquidChoice choices[MAX_CHOICES]) {
    int count = 0;
    for (; count < scene->liquid_count; count++) {
        const Item *item = scene->liquids[count];
        choices[count] = (LiquidChoice){.name = liquid_name(scene, count),
                                        .material = item->material,
                                        .keyed = has_keyed_material(item) ? item : NULL};
    }
    for (int k = 0; k < COUNT_OF(stock_liquids); k++) {
        const LiquidChoice stock = stock_liquid(k, scene->grid.height);
        bool is_new = true;
        for (int own = 0; own < scene->liquid_count; own++) {
            is_new = is_new && strcmp(stock.name, choices[own].name) != 0 &&
                     !is_same_material(&stock.material, &choices[own].material);
        }
        if (is_new) {
            choices[count++] = stock;
        }
    }
    return count;
}

LiquidChoice chosen_liquid(const Scene *scene, int choice) {
    LiquidChoice choices[MAX_CHOICES];
    const int count = list_choices(scene, choices);
    return choices[choice % MAX(count, 1)];
}

/* A pour replaces what is under the brush, so a brush that is held still gives only as much as
 * moves out from under it. The liquid leaves as fast as from a tap, and by a particle's spacing in
 * a frame at least, or none might. */
static float falling_speed(const Play *play, float radius) {
    const float gravity = settings_of(play->sim).liquid_gravity;
    const float least = scene_cell_size(play->scene) / 2 / (float)play->scene->frame_seconds;
    return copysignf(MAX(sqrtf(2 * fabsf(gravity) * 2 * radius), least), gravity);
}

Item pouring_item(const Play *play, int liquid_choice, const flue_stroke *stroke) {
    const LiquidChoice choice = chosen_liquid(play->scene, liquid_choice);
    flue_stroke pouring = *stroke;
    pouring.brush = FLUE_BRUSH_POUR;
    const int32_t keyed = choice.keyed ? keyed_liquid_number(play, choice.keyed) : -1;
    pouring.liquid = keyed >= 0 ? keyed : find_liquid(play, &choice.material);
    pouring.radius = MAX(stroke->radius, MIN_POURING_RADIUS * scene_cell_size(play->scene));
    pouring.velocity[1] = CLAMP(stroke->velocity[1] - falling_speed(play, pouring.radius),
                                -MAX_POURING_SPEED, MAX_POURING_SPEED);
    Item item;
    if (pouring.liquid >= 0) {
        item_defaults(&item, ITEM_STROKE);
        item.stroke = pouring;
    } else { /* a stroke cannot say what a liquid is made of, so a new one starts as a drop */
        item_defaults(&item, ITEM_LIQUID);
        item.material = choice.material;
        item.shape.radius = pouring.radius;
        memcpy(item.shape.center, pouring.to, sizeof pouring.to);
        memcpy(item.velocity, pouring.velocity, sizeof pouring.velocity);
    }
    return item;
}

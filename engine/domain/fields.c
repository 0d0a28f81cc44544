#include "engine/domain/fields.h"

#include "engine/core/numbers.h"
#include "kernels/fire/kernels.h"

_Static_assert((int)FIELD_COUNT <= (int)MAX_ARRAYS, "a FieldSet has a bit for each field");

/* clang-format off */
#define VELOCITY_COMPONENT(axis, label, id, public) \
    {.name = (label), .stagger = (axis), .sides = SIDES_VELOCITY, \
     .diffusivity = SETTING(viscosity), .is_signed = true, .limit = SPEED_LIMIT, \
     .storage = STORAGE_VALUES, .file_id = (id), .is_hashed = true, \
     .access = ACCESS_WRITE, .public_id = (public)}

#define COLOR_CHANNEL(label, id, public) \
    {.name = (label), .stagger = CENTERS, .sides = SIDES_SMOKE, \
     .implies = FIELD_BITS(FIELD_COLOR, 3), \
     .is_carried = true, .is_premultiplied = true, .is_zero_in_solids = true, \
     .decay_rate = SETTING(density_decay), .diffusivity = SETTING(density_diffusion), \
     .limit = VALUE_LIMIT, \
     .storage = STORAGE_VALUES, .file_id = (id), .is_hashed = true, \
     .access = ACCESS_WRITE, .public_id = (public)}

#define LIQUID_VELOCITY_COMPONENT(axis, label, id) \
    {.name = (label), .stagger = (axis), .sides = SIDES_VELOCITY, .is_signed = true, \
     .implies = FIELD_BITS(FIELD_LIQUID_VELOCITY, 3), \
     .storage = STORAGE_VALUES, .file_id = (id), .is_hashed = true}

#define LEVEL_SET(number) \
    [FIELD_LEVEL_SET + (number)] = { \
        .name = "level set " #number, .stagger = CENTERS, .initial_value = LIQUID_BAND, .is_signed = true, \
        .storage = STORAGE_VALUES, .file_id = 23 + (number), \
        .access = ACCESS_READ, .public_id = FLUE_FIELD_DISTANCE_TO_LIQUID + (number)}

const FieldInfo field_table[FIELD_COUNT] = {
    [FIELD_VELOCITY] = VELOCITY_COMPONENT(0, "u", 0, FLUE_FIELD_U),
    [FIELD_VELOCITY_Y] = VELOCITY_COMPONENT(1, "v", 1, FLUE_FIELD_V),
    [FIELD_VELOCITY_Z] = VELOCITY_COMPONENT(2, "w", 2, FLUE_FIELD_W),

    [FIELD_DENSITY] = {
        .name = "density", .stagger = CENTERS, .sides = SIDES_SMOKE,
        .is_carried = true, .is_zero_in_solids = true,
        .decay_rate = SETTING(density_decay), .diffusivity = SETTING(density_diffusion),
        .limit = VALUE_LIMIT,
        .storage = STORAGE_VALUES, .file_id = 3, .is_hashed = true,
        .access = ACCESS_WRITE, .public_id = FLUE_FIELD_DENSITY},

    [FIELD_TEMPERATURE] = {
        .name = "temperature", .stagger = CENTERS, .sides = SIDES_HEAT,
        .is_carried = true, .is_intensive = true, .is_zero_in_solids = true,
        .decay_rate = SETTING(cooling), .diffusivity = SETTING(heat_diffusion),
        .is_signed = true, .limit = VALUE_LIMIT,
        .storage = STORAGE_VALUES, .file_id = 4, .is_hashed = true,
        .access = ACCESS_WRITE, .public_id = FLUE_FIELD_TEMPERATURE},

    [FIELD_FUEL] = {
        .name = "fuel", .stagger = CENTERS, .sides = SIDES_AMBIENT,
        .is_carried = true, .is_zero_in_solids = true,
        .limit = VALUE_LIMIT,
        .storage = STORAGE_VALUES, .file_id = 5, .is_hashed = true,
        .access = ACCESS_WRITE, .public_id = FLUE_FIELD_FUEL},

    [FIELD_COLOR] = COLOR_CHANNEL("red", 6, FLUE_FIELD_RED),
    [FIELD_COLOR_GREEN] = COLOR_CHANNEL("green", 7, FLUE_FIELD_GREEN),
    [FIELD_COLOR_BLUE] = COLOR_CHANNEL("blue", 8, FLUE_FIELD_BLUE),

    [FIELD_FLAME] = {
        .name = "flame", .stagger = CENTERS,
        .implies = FIELD_BIT(FIELD_FUEL) | FIELD_BIT(FIELD_TEMPERATURE),
        .is_zero_in_solids = true,
        .storage = STORAGE_VALUES, .file_id = 9, .is_hashed = true,
        .access = ACCESS_READ, .public_id = FLUE_FIELD_FLAME},

    [FIELD_PRESSURE] = {
        .name = "pressure", .stagger = CENTERS, .sides = SIDES_PRESSURE, .is_signed = true,
        .storage = STORAGE_VALUES, .file_id = 10, .is_hashed = true,
        .access = ACCESS_READ, .public_id = FLUE_FIELD_PRESSURE},

    [FIELD_PAINTED_DISTANCE] = {
        .name = "painted distance", .stagger = CENTERS, .initial_value = SOLID_BAND, .is_signed = true,
        .implies = FIELD_BIT(FIELD_SOLID_DISTANCE),
        .storage = STORAGE_VALUES, .file_id = 11},

    [FIELD_SOLID_DISTANCE] = {
        .name = "solid distance", .stagger = CENTERS, .initial_value = SOLID_BAND, .is_signed = true,
        .storage = STORAGE_FLAG, .file_id = 12,
        .access = ACCESS_READ, .public_id = FLUE_FIELD_DISTANCE},

    [FIELD_FRAME_PRESSURE] = {
        .name = "frame's pressure", .stagger = CENTERS, .sides = SIDES_PRESSURE, .is_signed = true,
        .storage = STORAGE_VALUES, .file_id = 13},

    [FIELD_HEIGHT] = {
        .name = "height", .stagger = CENTERS, .is_signed = true, .limit = 1e5f,
        .storage = STORAGE_VALUES, .file_id = 14, .is_hashed = true,
        .access = ACCESS_WRITE, .public_id = FLUE_FIELD_HEIGHT},

    [FIELD_HEIGHT_REMAINDER] = {
        .name = "height's remainder", .stagger = CENTERS, .is_signed = true,
        .storage = STORAGE_VALUES, .file_id = 40},

    [FIELD_SWELLING] = {
        .name = "swelling", .stagger = CENTERS, .is_signed = true,
        .storage = STORAGE_VALUES, .file_id = 41},

    [FIELD_DRAG] = {
        .name = "forces' drag", .stagger = CENTERS,
        .storage = STORAGE_FLAG, .file_id = 42},

    [FIELD_PRODUCTS] = {
        .name = "products", .stagger = CENTERS, .sides = SIDES_AMBIENT,
        .is_carried = true, .is_zero_in_solids = true,
        .storage = STORAGE_VALUES, .file_id = 43, .is_hashed = true},

    [FIELD_WARMTH] = {
        .name = "warmth", .stagger = CENTERS, .sides = SIDES_WARMTH,
        .is_intensive = true, .is_signed = true,
        .storage = STORAGE_FLAG, .file_id = 44},

    [FIELD_EDDY_SPEED] = {
        .name = "speed of the eddies", .stagger = CENTERS},

    [FIELD_OXYGEN] = {
        .name = "oxygen", .stagger = CENTERS, .initial_value = AMBIENT_OXYGEN,
        .implies = FIELD_BIT(FIELD_FUEL) | FIELD_BIT(FIELD_PRODUCTS),
        .storage = STORAGE_VALUES, .file_id = 45,
        .access = ACCESS_READ, .public_id = FLUE_FIELD_OXYGEN},

    [FIELD_GAS_DENSITY] = {
        .name = "gas density", .stagger = CENTERS, .initial_value = 1,
        .storage = STORAGE_VALUES, .file_id = 46,
        .access = ACCESS_READ, .public_id = FLUE_FIELD_GAS_DENSITY},

    [FIELD_COMPRESSION] = {
        .name = "compression", .stagger = CENTERS, .is_signed = true, .is_zero_in_solids = true,
        .storage = STORAGE_VALUES, .file_id = 47},

    [FIELD_BED] = {
        .name = "bed", .stagger = CENTERS, .is_signed = true, .limit = 1e5f,
        .storage = STORAGE_VALUES, .file_id = 15, .is_hashed = true,
        .access = ACCESS_WRITE, .public_id = FLUE_FIELD_BED},

    [FIELD_LIQUID] = {
        .name = "liquid", .stagger = CENTERS,
        .storage = STORAGE_VALUES, .file_id = 16, .is_hashed = true,
        .access = ACCESS_READ, .public_id = FLUE_FIELD_LIQUID},

    [FIELD_LIQUID_DISTANCE] = {
        .name = "liquid distance", .stagger = CENTERS, .initial_value = LIQUID_BAND, .is_signed = true,
        .storage = STORAGE_VALUES, .file_id = 17,
        .access = ACCESS_READ, .public_id = FLUE_FIELD_LIQUID_DISTANCE},

    [FIELD_LIQUID_PRESSURE] = {
        .name = "liquid pressure", .stagger = CENTERS, .sides = SIDES_PRESSURE, .is_signed = true,
        .storage = STORAGE_VALUES, .file_id = 18, .is_hashed = true,
        .access = ACCESS_READ, .public_id = FLUE_FIELD_LIQUID_PRESSURE},

    [FIELD_FOAM] = {
        .name = "foam", .stagger = CENTERS,
        .storage = STORAGE_VALUES, .file_id = 19, .is_hashed = true,
        .access = ACCESS_READ, .public_id = FLUE_FIELD_FOAM},

    [FIELD_LIQUID_VELOCITY] = LIQUID_VELOCITY_COMPONENT(0, "liquid u", 20),
    [FIELD_LIQUID_VELOCITY_Y] = LIQUID_VELOCITY_COMPONENT(1, "liquid v", 21),
    [FIELD_LIQUID_VELOCITY_Z] = LIQUID_VELOCITY_COMPONENT(2, "liquid w", 22),

    LEVEL_SET(0), LEVEL_SET(1), LEVEL_SET(2), LEVEL_SET(3),
    LEVEL_SET(4), LEVEL_SET(5), LEVEL_SET(6), LEVEL_SET(7),
};
/* clang-format on */

float mean_decay_factor(float rate, float dt) {
    const double exponent = (double)rate * (double)dt;
    /* The series is exact to a float's precision where the difference would lose digits. */
    return (float)(exponent < 1e-4 ? 1 - exponent / 2 : (1 - exp_negative(exponent)) / exponent);
}

float decay_factor(const flue_settings *settings, int field, float dt) {
    const float rate = setting_value(settings, field_table[field].decay_rate);
    return (float)exp_negative((double)(rate * dt));
}

FieldSet carried_fields(void) {
    FieldSet fields = 0;
    for (int field = 0; field < FIELD_COUNT; field++) {
        fields |= field_table[field].is_carried ? FIELD_BIT(field) : 0;
    }
    return fields;
}

FieldSet carried_amounts(void) {
    FieldSet fields = 0;
    for (int field = 0; field < FIELD_COUNT; field++) {
        const FieldInfo *info = &field_table[field];
        fields |= info->is_carried && !info->is_intensive ? FIELD_BIT(field) : 0;
    }
    return fields;
}

FieldSet complete_fields(FieldSet fields, int dim) {
    for (FieldSet before = 0; fields != before;) {
        before = fields;
        for (int field = 0; field < FIELD_COUNT; field++) {
            fields |= fields & FIELD_BIT(field) ? field_table[field].implies : 0;
        }
    }
    for (int field = 0; field < FIELD_COUNT; field++) {
        if (!field_exists(field, dim)) {
            fields &= ~FIELD_BIT(field);
        }
    }
    return fields;
}

int field_with_file_id(int file_id) {
    for (int field = 0; field < FIELD_COUNT; field++) {
        if (field_table[field].storage != STORAGE_NONE && field_table[field].file_id == file_id) {
            return field;
        }
    }
    return -1;
}

int field_with_public_id(int32_t public_id) {
    for (int field = 0; field < FIELD_COUNT; field++) {
        if (field_table[field].access != ACCESS_NONE && field_table[field].public_id == public_id) {
            return field;
        }
    }
    return -1;
}

FieldBatch take_batch(FieldSet *fields, int most) {
    FieldBatch batch = {0};
    for (int field = 0; field < FIELD_COUNT && batch.count < most; field++) {
        if (*fields & FIELD_BIT(field)) {
            *fields &= ~FIELD_BIT(field);
            batch.field[batch.count++] = field;
        }
    }
    return batch;
}

/* The fields that a domain can hold, and one table that says how each is treated.
 *
 * Advection, diffusion, boundaries, solids, erasing, checkpoints, the state hash and the API's
 * views all follow the table. docs/architecture.md says how to add a field. */
#ifndef ENGINE_DOMAIN_FIELDS_H
#define ENGINE_DOMAIN_FIELDS_H

#include "engine/core/state.h"
#include "kernels/kernels.h"

#define SPEED_LIMIT 1e6f /* m/s; far past any real flow, and its square is still a small float */

/* The distance to solids levels off at this many cells. A wider band takes longer to redo round a
 * moving solid, and a narrower one sends more traces down the slow path. */
#define SOLID_BAND 12.0f

/* The distance to a liquid's surface levels off at this many cells, on either side. */
#define LIQUID_BAND 3.0f

/* Files use FieldInfo.file_id, and not these numbers. A new field goes last. */
enum {
    FIELD_VELOCITY, /* m/s; add the axis to get a component, here and below */
    FIELD_VELOCITY_Y,
    FIELD_VELOCITY_Z,
    FIELD_DENSITY,     /* of the smoke */
    FIELD_TEMPERATURE, /* K above ambient */
    FIELD_FUEL,
    FIELD_COLOR, /* the smoke's red, green and blue, times its density */
    FIELD_COLOR_GREEN,
    FIELD_COLOR_BLUE,
    FIELD_FLAME,            /* fuel burnt per second */
    FIELD_PRESSURE,         /* p dt / (rho h), so that its difference across a face is a velocity */
    FIELD_PAINTED_DISTANCE, /* cells to the painted walls */
    FIELD_SOLID_DISTANCE,   /* cells to the nearest solid; the rest of Solids is in SolidRows */
    FIELD_FRAME_PRESSURE,  /* p / rho, the mean over the latest frame; only while obstacles can move
                            */
    FIELD_HEIGHT,          /* m of the waves' surface above rest */
    FIELD_BED,             /* m of their bed above the level floor */
    FIELD_LIQUID,          /* the fraction of a cell that any liquid fills */
    FIELD_LIQUID_DISTANCE, /* cells to the surface of all liquids together, negative inside */
    FIELD_LIQUID_PRESSURE, /* Pa */
    FIELD_FOAM,
    FIELD_LIQUID_VELOCITY, /* only beside air that moves; otherwise liquids have FIELD_VELOCITY */
    FIELD_LIQUID_VELOCITY_Y,
    FIELD_LIQUID_VELOCITY_Z,
    FIELD_LEVEL_SET, /* cells to one liquid of several; add its number */
    FIELD_LAST_LEVEL_SET = FIELD_LEVEL_SET + FLUE_MAX_LIQUIDS - 1,
    FIELD_HEIGHT_REMAINDER, /* m that rounding has left out of the waves' height */
    FIELD_SWELLING, /* 1/s at which the air gains volume, where not only burning swells it */
    FIELD_DRAG,     /* 1/s of the forces' drag; only in their boxes, while they are applied */

    /* The physical model's. */
    FIELD_PRODUCTS,   /* of burning, in volumes of ambient air */
    FIELD_WARMTH,     /* T / (T0 + T); it stands in for the temperature while that is transported */
    FIELD_EDDY_SPEED, /* m/s of the eddies that are smaller than a cell; only within a substep */
    FIELD_OXYGEN,     /* its fraction by volume */
    FIELD_GAS_DENSITY, /* over the ambient air's */
    FIELD_COMPRESSION, /* a sealed region's pressure over the ambient, less 1 */
    FIELD_COUNT
};

typedef ArraySet FieldSet;
#define FIELD_BIT(field) ARRAY_BIT(field)
#define FIELD_BITS(first, count) ARRAY_BITS(first, count)

/* The boundary condition at a side that is not periodic. */
typedef enum SideRule {
    SIDES_ZERO_GRADIENT,
    SIDES_VELOCITY, /* free slip, no slip, the inflow's velocity, or zero gradient if open */
    SIDES_SMOKE,    /* an inflow brings its density, and air from an open side is clean */
    SIDES_HEAT,     /* a heated side has its temperature, and other air enters at ambient */
    SIDES_WARMTH,   /* an inflow brings that of its temperature */
    SIDES_AMBIENT,  /* zero in all air that enters */
    SIDES_PRESSURE  /* zero at an open side */
} SideRule;

typedef enum Storage {
    STORAGE_NONE,  /* it is derived from others */
    STORAGE_FLAG,  /* a checkpoint says only that it is there */
    STORAGE_VALUES /* a checkpoint holds all of it */
} Storage;

typedef enum Access { ACCESS_NONE, ACCESS_READ, ACCESS_WRITE } Access;

/* A float in flue_settings, or 0 for none. */
typedef size_t SettingOffset;
#define SETTING(member) offsetof(flue_settings, member)

typedef struct FieldInfo {
    const char *name;
    int stagger; /* CENTERS, or the axis whose faces it lies on */
    SideRule sides;
    float initial_value; /* which is also what it reads as while it is absent */
    FieldSet implies;    /* other fields that must be there when it is */

    /* A scalar at centres that the flow advects. It must be zero in ambient air, as the temperature
     * is, since it starts at zero and goes back to zero when it decays or is erased. */
    bool is_carried;
    /* A carried field is an amount per volume, which is conserved and which expansion dilutes,
     * unless it is a property of the air itself, as the temperature is. */
    bool is_intensive;
    bool is_premultiplied; /* it is stored times the density, and is scaled along with it */
    bool is_zero_in_solids;
    SettingOffset decay_rate;  /* 1/s; for a carried field */
    SettingOffset diffusivity; /* m^2/s */

    bool is_signed; /* it may be negative */
    float limit;    /* the largest magnitude that a caller may write */

    Storage storage;
    int file_id; /* its bit in a checkpoint, and its salt in the hash; never changed or reused */
    bool is_hashed;

    Access access;
    int32_t public_id; /* its FLUE_FIELD_, unless it has no access */
} FieldInfo;

extern const FieldInfo field_table[FIELD_COUNT];

/* False for a z component in 2D. */
static inline bool field_exists(int field, int dim) {
    return field_table[field].stagger == CENTERS || field_table[field].stagger < dim;
}

/* The value of one of the table's settings. */
static inline float setting_value(const flue_settings *settings, SettingOffset offset) {
    return offset ? *(const float *)((const char *)settings + offset) : 0;
}

static inline float *setting_address(flue_settings *settings, SettingOffset offset) {
    return (float *)((char *)settings + offset);
}

/* What is left after dt of something that was added evenly in that time, and decays at this rate.
 */
float mean_decay_factor(float rate, float dt);

/* The fraction of a carried field that its decay leaves after dt. */
float decay_factor(const flue_settings *settings, int field, float dt);

FieldSet carried_fields(void);

/* Those of them that are not intensive. */
FieldSet carried_amounts(void);

/* The set, with all that its fields imply, and without those that do not exist. */
FieldSet complete_fields(FieldSet fields, int dim);

/* Both return -1 if there is no such field. */
int field_with_file_id(int file_id);
int field_with_public_id(int32_t public_id);

/* A few fields, for one stage to work on together. */
typedef struct FieldBatch {
    int count;
    int field[MAX_BATCH];
} FieldBatch;

/* Removes the first `most` fields from a set, or as many as it has, and returns them. */
FieldBatch take_batch(FieldSet *fields, int most);

#endif

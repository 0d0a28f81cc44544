/* [probe] sections: what they can measure, and how their keys are read. A probe only watches, so it
 * is not among the scene's items, and a checkpoint does not depend on it. */
#ifndef TOOLS_LIB_SCENE_FILE_PROBES_H
#define TOOLS_LIB_SCENE_FILE_PROBES_H

#include "tools/lib/scene_file/scene.h"

/* How a quantity is found. The first group needs a position, and the last a target. */
typedef enum Method {
    FIELD_AT_POINT,
    SPEED_AT_POINT,
    PRESSURE_AT_POINT,

    FIELD_TOTAL,
    FIELD_MEAN,
    FIELD_MAXIMUM,
    HEAT_RELEASED,
    FUEL_BURNT,
    FLAME_HEIGHT,
    KINETIC_ENERGY,

    OBSTACLE_FORCE,
    OBSTACLE_TORQUE
} Method;

/* What a scene must have for a quantity to be anything but constant. */
typedef enum Need { NEEDS_NOTHING, NEEDS_SMOKE, NEEDS_PHYSICAL, NEEDS_LIQUIDS, NEEDS_WAVES } Need;

typedef struct Quantity {
    const char *name;
    const char *unit;          /* in 3D */
    const char *unit_2d;       /* if that differs */
    const char *physical_unit; /* with the physical model, if that differs; and the same in 2D */
    const char *physical_unit_2d;
    Method method;
    int32_t which; /* a FLUE_FIELD_, or an axis */
    Need need;
    bool is_3d_only;
    bool is_default; /* it is measured if the probe names nothing, and the scene has its need */
} Quantity;

/* One quantity of one probe. */
struct Column {
    const Item *probe;
    const Quantity *quantity;
};

static inline bool needs_position(const Quantity *quantity) {
    return quantity->method <= PRESSURE_AT_POINT;
}

static inline bool needs_target(const Quantity *quantity) {
    return quantity->method >= OBSTACLE_FORCE;
}

/* Whether it is found in each step, and a row has its mean over the steps of a frame. */
static inline bool is_mean_over_steps(const Quantity *quantity) {
    return quantity->method == HEAT_RELEASED || quantity->method == FUEL_BURNT ||
           needs_target(quantity);
}

/* Empty for a pure number. */
const char *unit_of(const Scene *scene, const Quantity *quantity);

/* Finds each probe's target, and lists the scene's columns. The items must be sorted. */
bool resolve_probes(Scene *scene, Problem *problem);

/* Where a probe is at a time of the take. */
void probe_position(const Item *probe, double seconds, float position[3]);

/* Whether a point is in the grid or on a side. Periodic sides put no bound on it. */
bool is_in_grid(const Scene *scene, const float position[3]);

void print_probe_advice(const Scene *scene);

#endif

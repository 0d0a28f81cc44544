/* The fuels of the physical model, and the air that they burn in. */
#ifndef ENGINE_OBJECTS_FUELS_H
#define ENGINE_OBJECTS_FUELS_H

#include <flue/flue.h>
#include <stdbool.h>

/* Dry air at 20 degrees Celsius and one atmosphere. flue_settings.air_density is apart from these:
 * it scales only the forces on bodies and obstacles, and never changes a fire. */
#define AIR_DENSITY 1.204f       /* kg/m^3 */
#define AIR_MOLAR_MASS 28.96f    /* g/mol */
#define AIR_HEAT_CAPACITY 1.005f /* kJ/(kg K), at constant pressure */

#define AIR_HEAT_PER_VOLUME (AIR_DENSITY * AIR_HEAT_CAPACITY) /* kJ/(m^3 K) */

typedef struct Fuel {
    float heat;           /* kJ that a kg releases in a well-ventilated fire */
    float radiated_share; /* of that heat */
    float soot_yield;     /* kg from a kg */
    float molar_mass;     /* g/mol, of its vapour */
    float oxygen;         /* kg that a kg takes */
} Fuel;

static inline bool is_physical(const flue_settings *settings) {
    return settings->combustion_model == FLUE_COMBUSTION_PHYSICAL;
}

/* NULL in the simple model. */
const Fuel *fuel_of(const flue_settings *settings);

/* In m^3/kg, at the ambient temperature and pressure. */
static inline float vapor_volume(const Fuel *fuel) {
    return AIR_MOLAR_MASS / (fuel->molar_mass * AIR_DENSITY);
}

#endif

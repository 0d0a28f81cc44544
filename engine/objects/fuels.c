/* Heats and soot yields are Tewarson's, for well-ventilated fires (SFPE Handbook of Fire Protection
 * Engineering, "Generation of heat and chemical compounds in fires"). The heat is his chemical
 * heat, which allows for what does not burn. The oxygen is that heat over the fuel's heat for each
 * kg of oxygen, which is near 13 MJ for all (Huggett, 1980). The radiated shares are the defaults
 * in the FDS User's Guide (NIST SP 1019). Wood is red oak, and its vapour counts as CH1.7O0.72. */
#include "engine/objects/fuels.h"

#include <stddef.h>

/* clang-format off */
static const Fuel fuels[] = {
    [FLUE_FUEL_METHANE] = {.heat = 49600, .radiated_share = 0.20f, .soot_yield = 0,      .molar_mass = 16.04f, .oxygen = 3.95f},
    [FLUE_FUEL_PROPANE] = {.heat = 43700, .radiated_share = 0.29f, .soot_yield = 0.024f, .molar_mass = 44.10f, .oxygen = 3.41f},
    [FLUE_FUEL_HEPTANE] = {.heat = 41200, .radiated_share = 0.40f, .soot_yield = 0.037f, .molar_mass = 100.2f, .oxygen = 3.25f},
    [FLUE_FUEL_WOOD] =    {.heat = 12400, .radiated_share = 0.35f, .soot_yield = 0.015f, .molar_mass = 25.24f, .oxygen = 0.94f},
};
/* clang-format on */

const Fuel *fuel_of(const flue_settings *settings) {
    return is_physical(settings) ? &fuels[settings->fuel] : NULL;
}

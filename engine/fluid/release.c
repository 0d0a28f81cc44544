/* The forecast of a release errs on the large side: all fuel burns at once, and none of the gas
 * mixes with air. */
#include "engine/fluid/release.h"

#include "engine/core/numbers.h"
#include "engine/fluid/hot_gas.h"
#include "engine/fluid/reaction.h"
#include "engine/fluid/smoke_extent.h"
#include "engine/objects/layers.h"

float swelling_per_fuel(const flue_settings *settings) {
    const Reaction reaction = describe_reaction(fuel_of(settings));
    return reaction.volume + reaction.heat / AMBIENT_KELVIN;
}

static Release simple_release(const flue_settings *settings, const flue_emitter *emitter,
                              double volume, float seconds) {
    const float fuel = emitter->fuel * settings->burn_rate + emitter->fuel_rate;
    const float acceleration =
        settings->density_buoyancy * (emitter->density + emitter->density_rate * seconds) +
        settings->heat_buoyancy * (emitter->temperature + emitter->temperature_rate * seconds);
    const double added_volume = volume * (double)(fuel * seconds * settings->expansion);
    return (Release){.added_volume = settings->burn_rate > 0 ? added_volume : 0,
                     .sinking = acceleration,
                     .rising = acceleration};
}

static Release physical_release(const Domain *domain, const flue_settings *settings,
                                const flue_emitter *emitter, double volume, float seconds) {
    const double for_power =
        (double)(emitter->power * seconds / fuel_of(settings)->heat) / cell_volume(domain);
    const double fuel = volume * (double)(emitter->fuel + emitter->fuel_rate * seconds) + for_power;
    const float temperature = emitter->temperature + emitter->temperature_rate * seconds;
    const float smoke = emitter->density + emitter->density_rate * seconds;
    const float gas = AMBIENT_KELVIN / (AMBIENT_KELVIN + MAX(temperature, COLDEST_GAS));
    const float density = bounded_density(gas + (settings->density_ratio - 1) * smoke);
    return (Release){.added_volume = MAX(fuel, 0) * (double)swelling_per_fuel(settings),
                     .sinking = acceleration_of_gas(settings, density),
                     .rising = acceleration_of_gas(settings, fuel > 0 ? LIGHTEST_GAS : density)};
}

Release release_of(const Domain *domain, const Objects *objects, const Object *object,
                   const flue_settings *settings, float seconds) {
    const flue_emitter *emitter = &object->emitter;
    const double volume = emits_from_surface(emitter)
                              ? layer_volume(objects, object, &object->placed)
                              : object->volume;
    return is_physical(settings) ? physical_release(domain, settings, emitter, volume, seconds)
                                 : simple_release(settings, emitter, volume, seconds);
}

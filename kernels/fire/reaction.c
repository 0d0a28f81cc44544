/* One step of burning and cooling at constant pressure, in each cell alone.
 *
 * Fuel and air burn as fast as they mix, as in the eddy dissipation model (Magnussen and Hjertager,
 * 1977): whichever is scarcer decays over the mixing time. Burning keeps the number of moles.
 *
 * Afterwards a cell's gas needs another volume, and the rate of that change is the swelling. The
 * temperature and the density are those of the new volume. The amounts stay in the cell, until the
 * next advection dilutes them. All fields lie at centres, and no ghosts are read. */
#include "kernels/fire/family.h"

/* A flame needs this fraction of oxygen in cold air. The limit falls in a straight line to none at
 * the critical flame temperature, in K above ambient (Beyler, SFPE Handbook, 2016). */
#define LIMITING_OXYGEN 0.135f
#define CRITICAL_FLAME_TEMPERATURE 1430.0f

/* The most volumes that burning adds to a cell in one step, and the least that cooling leaves. The
 * substeps are chosen to stay far from both. */
#define MOST_BURNT_VOLUME 1.0f
#define LEAST_VOLUME 0.1f

typedef struct Cell {
    vfloat gas;  /* ambient volumes */
    vfloat heat; /* that times the temperature */
    vfloat smoke, fuel;
} Cell;

/* 1 - exp(-x) within 2%, for x of zero or more. */
INLINE vfloat mixed_fraction(vfloat x) {
    const vfloat series = x * (1.0f + x * (0.5f + x * 0.25f));
    return series / (1.0f + series);
}

/* The fuel that burns in the step. */
INLINE vfloat burning_fuel(const ReactArgs *a, const Cell *cell, ptrdiff_t i, vfloat air,
                           vfloat products) {
    const vfloat coldness = cell->gas - cell->heat * (1 / CRITICAL_FLAME_TEMPERATURE);
    const vmask sustains_flame =
        less(LIMITING_OXYGEN * coldness * (air + products), AMBIENT_OXYGEN * cell->gas * air);
    const vfloat mixing =
        vclamp(a->mixing_per_speed * load(a->eddy_speed + i), a->least_mixing, VALUE_LIMIT / 1e6f);
    const vfloat burnt = vmin(cell->fuel, air * (1 / a->reaction.air)) * mixed_fraction(mixing);
    const float most = MOST_BURNT_VOLUME * AMBIENT_KELVIN / a->reaction.heat;
    return choose(sustains_flame, zero_if_tiny(vmin(burnt, splat(most))), splat(0));
}

INLINE void add_soot(const ReactArgs *a, Cell *cell, ptrdiff_t i, ptrdiff_t n, vfloat soot) {
    cell->smoke += soot;
    store(a->mixture.smoke + i, cell->smoke, n);
    for (int channel = 0; channel < 3 && a->color[0]; channel++) {
        store(a->color[channel] + i, load(a->color[channel] + i) + soot * a->soot_color[channel],
              n);
    }
}

/* Returns the fuel that burnt. */
INLINE vfloat burn_mixture(const ReactArgs *a, Cell *cell, ptrdiff_t i, ptrdiff_t n) {
    const Reaction *reaction = &a->reaction;
    const vfloat products = load(a->products + i);
    vfloat air = vmax(cell->gas - cell->fuel * reaction->volume - products, splat(0));
    vfloat burnt = splat(0);
    if (lane_bits(positive(cell->fuel))) {
        burnt = burning_fuel(a, cell, i, air, products);
        air = vmax(air - burnt * reaction->air, splat(0));
        cell->fuel -= burnt;
        cell->heat += burnt * reaction->heat;
        store(a->mixture.fuel + i, cell->fuel, n);
        store(a->products + i, products + burnt * (reaction->air + reaction->volume), n);
        add_soot(a, cell, i, n, burnt * reaction->soot);
    }
    store(a->flame + i, burnt * a->per_second, n);
    store(a->oxygen + i, AMBIENT_OXYGEN * air / cell->gas, n);
    return burnt;
}

/* The area of solids round each cell, in faces. */
INLINE vfloat wall_area(const Solids *solids, const Span *s, int row, ptrdiff_t i) {
    vfloat area = splat(0);
    FOR_AXES (axis) {
        for (int up = 0; up < 2; up++) {
            area += 1.0f - face_opening(solids, s, row, i, axis, up);
        }
    }
    return area;
}

INLINE vfloat react_vector(const ReactArgs *a, const Span *s, int row, ptrdiff_t i, ptrdiff_t n) {
    const Mixture *mixture = &a->mixture;
    const vfloat before = vclamp(load(mixture->temperature + i), COLDEST_GAS, HOTTEST_GAS);
    const vfloat supplied = load(a->swelling + i);
    const vfloat pressure = background_pressure(mixture, i);
    const vfloat old_gas = pressure * AMBIENT_KELVIN / (AMBIENT_KELVIN + before);
    const vfloat old_heat = old_gas * before;
    Cell cell = {.gas = old_gas + supplied,
                 .heat = old_heat,
                 .smoke = load(mixture->smoke + i),
                 .fuel = load_fuel(mixture->fuel, i)};
    const vfloat burnt = mixture->fuel ? burn_mixture(a, &cell, i, n) : splat(0);

    /* The walls' heat transfer is implicit, so it cools the gas to no less than their own 0. */
    const vfloat cooled = s->cut ? a->wall_exchange * wall_area(&a->solids, s, row, i) : splat(0);
    const vfloat heat = cell.heat * a->cooling_factor * (cell.gas / (cell.gas + cooled));
    const vfloat gained = vmax((supplied + (heat - old_heat) * (1 / AMBIENT_KELVIN)) / pressure,
                               splat(LEAST_VOLUME - 1));
    const vfloat mass = mass_of(mixture, cell.gas, cell.smoke, cell.fuel);
    store(mixture->temperature + i, zero_if_tiny(heat / cell.gas), n);
    store(mixture->gas_density + i, vclamp(mass / (1.0f + gained), LIGHTEST_GAS, HEAVIEST_GAS), n);
    store(a->swelling + i, zero_if_tiny(gained) * a->per_second, n);
    return keep_first(burnt, n);
}

KERNEL(react, ReactArgs) {
    FOR_ROWS (row) {
        Sum burnt = {0};
        FOR_VECTORS (row, i, n) {
            sum_add(&burnt, react_vector(a, s, row, i, n));
        }
        a->row_burnt[s->row + row] = sum_total(&burnt);
    }
}

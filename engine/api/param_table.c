/* Every parameter's name, unit, range, default and help. Validation, scene files, --set, the
 * viewer's sliders and the reference page all come from here. Checkpoints hold parameters in
 * the order of these rows, so rows are only ever appended. */
#include "engine/api/params.h"

#include "engine/core/numbers.h"
#include "engine/core/topology.h"

/* clang-format off */

/* The macros for rows. STRUCT and SECTION are defined before each group of them. */
#define ROW(key, kind, member, units, low, high, start, text) \
    .section = SECTION, .name = key, .type = FLUE_TYPE_##kind, .offset = offsetof(STRUCT, member), \
    .unit = units, .min = low, .max = high, .initial = start, .help = text

/* (key, type, member, unit, minimum, maximum, default, help) */
#define NAMED(...) {ROW(__VA_ARGS__)}

/* The same without the key, which is the member's name. */
#define PARAM(type, member, ...) NAMED(#member, type, member, __VA_ARGS__)

/* One of some words. `last` and `initial` are places among them, counted from 0. */
#define CHOICE(key, member, words, last, initial, help) \
    {ROW(key, CHOICE, member, "", 0, last, initial, help), .choices = words}
#define SWITCH(member, help) CHOICE(#member, member, "off|on", 1, 0, help)

#define STRUCT flue_grid
#define SIDE(name, side) \
    CHOICE(name, boundary[side], "slip|wall|open|periodic|inflow", 4, 0, "what the side is; a wall has no slip"), \
    NAMED(name "_velocity", VECTOR, side_velocity[side], "m/s", -1e4, 1e4, 0, "of a moving wall or an inflow"), \
    {ROW(name "_temperature", FLOAT, side_temperature[side], "K", -1e6, 1e6, 0, "a fixed temperature; otherwise the side is insulated"), \
     .switch_offset = offsetof(STRUCT, side_heated[side])}, \
    NAMED(name "_density", FLOAT, side_density[side], "", 0, 1e6, 0, "of the smoke that an inflow brings")

static const flue_param grid_params[] = {
#define SECTION "grid"
    PARAM(CELLS, cells, "", 1, 65536, 0, "along x, y and, in 3D, z"),
    PARAM(FLOAT, height, "m", 1e-4, 1e5, 1, "extent along y; cells are cubes"),
#undef SECTION
#define SECTION "boundary"
    SIDE("left", FLUE_LEFT), SIDE("right", FLUE_RIGHT), SIDE("bottom", FLUE_BOTTOM),
    SIDE("top", FLUE_TOP), SIDE("back", FLUE_BACK), SIDE("front", FLUE_FRONT),
#undef SECTION
};
#undef STRUCT

#define STRUCT flue_host
#define SECTION "host"
static const flue_param host_params[] = {
    PARAM(INT, threads, "", 0, MAX_THREADS, 0, "0 uses the cores that this process may use"),
    CHOICE("isa", isa, "best|baseline|avx2|avx512|neon", 4, 0, "the kernels' instruction set"),
    CHOICE("pin", pin, "none|compact|spread|compact-smt|spread-smt", 4, 0, "where threads are pinned"),
};
#undef SECTION
#undef STRUCT

#define STRUCT flue_settings
static const flue_param settings_params[] = {
#define SECTION "time"
    {ROW("max_cfl", FLOAT, max_cfl, "cells", 0.01, 1e6, 4, "the furthest that the air may travel in a substep; off takes each frame in one step"),
     .choices = "off"},
    PARAM(INT, max_substeps, "", 1, 100000, 256, "cap on the substeps of a frame; reaching it is reported"),
#undef SECTION
#define SECTION "fluid"
    PARAM(FLOAT, density_buoyancy, "m/s²", -1e6, 1e6, 0, "upward acceleration per unit of density; negative sinks"),
    PARAM(FLOAT, heat_buoyancy, "m/s² per K", -1e6, 1e6, 0, "upward acceleration per kelvin"),
    PARAM(FLOAT, confinement, "1/s", 0, 1e9, 0, "vorticity confinement: ε in the acceleration ε h (N × ω)"),
    PARAM(FLOAT, viscosity, "m²/s", 0, 1e6, 0, "kinematic viscosity"),
    PARAM(FLOAT, heat_diffusion, "m²/s", 0, 1e6, 0, "how fast heat spreads"),
    PARAM(FLOAT, density_diffusion, "m²/s", 0, 1e6, 0, "how fast smoke spreads"),
    PARAM(FLOAT, density_decay, "1/s", 0, 1e6, 0, "exponential fading of smoke"),
    PARAM(FLOAT, velocity_decay, "1/s", 0, 1e6, 0, "exponential slowing of the air"),
    PARAM(FLOAT, cooling, "1/s", 0, 1e6, 0, "exponential cooling"),
    PARAM(FLOAT, radiation, "K/s", 0, 1e6, 0, "cooling at an absolute 1000 K; grows with the fourth power"),
#undef SECTION
#define SECTION "wind"
    NAMED("velocity", VECTOR, wind, "m/s", -1e4, 1e4, 0, "of the air beyond open sides"),
    NAMED("drag", FLOAT, wind_drag, "1/s", 0, 1e6, 0, "how fast the air inside takes on the wind"),
#undef SECTION
#define SECTION "turbulence"
    NAMED("strength", FLOAT, turbulence, "m/s²", 0, 1e6, 0, "of a random, swirling acceleration"),
    NAMED("size", FLOAT, turbulence_size, "m", 1e-6, 1e6, 0.1, "of its eddies"),
    NAMED("rate", FLOAT, turbulence_rate, "1/s", 0, 1e4, 1, "how often it changes"),
    NAMED("seed", INT, turbulence_seed, "", 0, INT32_MAX, 0, "picks one of many patterns"),
#undef SECTION
#define SECTION "combustion"
    PARAM(FLOAT, burn_rate, "1/s", 0, 1e6, 0, "exponential rate at which lit fuel burns"),
    PARAM(FLOAT, ignition, "K", 0, 1e6, 300, "fuel burns from this temperature up"),
    PARAM(FLOAT, heat, "K", 0, 1e6, 1500, "released per unit of fuel burnt"),
    PARAM(FLOAT, soot, "", 0, 1e6, 0, "smoke made per unit of fuel burnt"),
    PARAM(COLOR, soot_color, "", 0, 1, 1, "of that smoke"),
    PARAM(FLOAT, expansion, "", 0, 1e3, 0, "volumes gained per unit of fuel burnt"),
    PARAM(FLOAT, flame_speed, "m/s", 0, 1e4, 0.4, "at which fire spreads through still fuel, up to a cell a step"),
#undef SECTION
#define SECTION "solver"
    CHOICE("advection", advection, "semi-lagrangian|maccormack", 1, 1, "MacCormack keeps more detail"),
    CHOICE("backtrace", backtrace, "euler|rk2|rk4", 2, 1, "how a trace follows curved flow"),
    CHOICE("pressure", pressure, "jacobi|gauss-seidel|multigrid", 2, 2, "the first two suit small grids and comparisons"),
    PARAM(FLOAT, tolerance, "", 0, 1, 1e-3, "RMS divergence to leave, over the RMS of the pressure equation's right-hand side"),
    PARAM(INT, max_iterations, "", 1, 1e7, 100, "cap on sweeps or cycles; reaching it is reported, and is not an error"),
    SWITCH(conserve_density, "keeps the total of smoke in a closed box"),
#undef SECTION
#define SECTION "bodies"
    CHOICE("integrator", integrator, "euler|symplectic-euler|midpoint|heun|rk4|verlet|velocity-verlet|beeman|abm2|abm4", 9, 6, "for particles, balls and springs"),
    NAMED("substeps", INT, body_substeps, "", 1, 10000, 8, "per frame, for balls and springs"),
    PARAM(INT, particle_substeps, "", 1, 10000, 1, "per frame, for particles"),
    PARAM(FLOAT, air_density, "kg/m³", 1e-6, 1e12, 1.2, "that balls and springs push against; a 2D scene is 1 m deep"),
#undef SECTION
};
#undef STRUCT

#define STRUCT flue_shape
#define SECTION "shape"
static const flue_param shape_params[] = {
    CHOICE("shape", kind, "sphere|box|capsule|field", 3, 0, "a sphere is a disc in 2D; a field comes from a file"),
    PARAM(VECTOR, center, "m", -MAX_DISTANCE, MAX_DISTANCE, 0, "may lie outside the grid"),
    PARAM(FLOAT, radius, "m", 1e-9, MAX_DISTANCE, 0.1, "of a sphere or a capsule"),
    NAMED("size", VECTOR, extent, "m", 0, MAX_DISTANCE, 0.2, "the full extent of a box or a field"),
    PARAM(FLOAT, length, "m", 0, MAX_DISTANCE, 0.2, "between a capsule's two centres, along its own y"),
    PARAM(ANGLES, rotation, "degrees", -MAX_ANGLE, MAX_ANGLE, 0, "about x, then y, then z; one number is about z"),
    PARAM(ANGLES, spin, "degrees/s", -1e6, 1e6, 0, "added to the rotation"),
};
#undef SECTION
#undef STRUCT

/* The rows that emitters and strokes share. */
#define HELD_VALUES \
    PARAM(FLOAT, density, "", 0, 1e6, 0, "holds the smoke at no less than this"), \
    PARAM(FLOAT, temperature, "K", -1e6, 1e6, 0, "holds the temperature at no less than this; no more, if negative"), \
    PARAM(FLOAT, fuel, "", 0, 1e6, 0, "holds the fuel at no less than this"), \
    PARAM(VECTOR, velocity, "m/s", -1e4, 1e4, 0, "blows at least this fast; an emitter's turns with its shape"), \
    PARAM(COLOR, color, "", 0, 1, 1, "of the smoke, in linear RGB")

#define STRUCT flue_emitter
#define SECTION "emitter"
static const flue_param emitter_params[] = {
    HELD_VALUES,
    PARAM(FLOAT, density_rate, "1/s", 0, 1e12, 0, "adds smoke: in all, this times the shape's volume"),
    PARAM(FLOAT, temperature_rate, "K/s", -1e12, 1e12, 0, "adds heat in the same way"),
    PARAM(FLOAT, fuel_rate, "1/s", 0, 1e12, 0, "adds fuel in the same way"),
    PARAM(FLOAT, softness, "m", 0, MAX_DISTANCE, 0, "over which it fades towards its edge"),
    PARAM(FLOAT, start, "s", 0, 1e9, 0, "when it begins"),
    PARAM(FLOAT, stop, "s", 0, 1e9, 1e9, "when it ends"),
    PARAM(FLOAT, noise, "", 0, 1, 0, "how much it flickers about its values"),
    PARAM(FLOAT, noise_size, "m", 1e-6, MAX_DISTANCE, 0.05, "of the flicker's patches"),
    PARAM(FLOAT, noise_rate, "1/s", 0, 1e4, 4, "how often they change"),
    PARAM(INT, seed, "", 0, INT32_MAX, 0, "picks one of many flickers"),
};
#undef SECTION
#undef STRUCT

#define STRUCT flue_obstacle
#define SECTION "obstacle"
static const flue_param obstacle_params[] = {
    CHOICE("surface", no_slip, "slip|no-slip", 1, 0, "whether it drags the air along"),
};
#undef SECTION
#undef STRUCT

#define STRUCT flue_stroke
#define SECTION "stroke"
static const flue_param stroke_params[] = {
    CHOICE("brush", brush, "paint|wall|erase", 2, 0, "what the stroke does"),
    PARAM(VECTOR, from, "m", -MAX_DISTANCE, MAX_DISTANCE, 0, "where it starts"),
    PARAM(VECTOR, to, "m", -MAX_DISTANCE, MAX_DISTANCE, 0, "where it ends"),
    PARAM(FLOAT, radius, "m", 1e-9, MAX_DISTANCE, 0.03, "half of its width"),
    HELD_VALUES,
};
#undef SECTION
#undef STRUCT

/* "kind", "body" and "massive" are not sections of a scene file. "body" holds the keys of all kinds
 * of body, and "massive" those that balls and springs share. */
#define STRUCT flue_body
static const flue_param body_params[] = {
#define SECTION "kind"
    CHOICE("kind", kind, "tracers|drops|embers|balls|springs", 4, 0, "the first three are particles"),
#undef SECTION
#define SECTION "particles"
    PARAM(INT, capacity, "", 1, 1 << 25, 10000, "the most alive at once; reaching it is reported"),
    PARAM(INT, burst, "", 0, 1 << 25, 0, "born at the start"),
    PARAM(FLOAT, rate, "1/s", 0, 1e9, 0, "born per second"),
    PARAM(FLOAT, spread, "m/s", 0, 1e4, 0, "of random velocity at birth"),
    PARAM(FLOAT, lifetime, "s", 0, 1e9, 1e9, "after which a particle dies"),
    CHOICE("on_hit", dies_on_hit, "bounce|die", 1, 0, "at an obstacle or a wall"),
    PARAM(FLOAT, temperature, "K", 0, 1e6, 1400, "of an ember at birth"),
    PARAM(FLOAT, cooling, "1/s", 0, 1e6, 0.5, "of an ember"),
    PARAM(INT, seed, "", 0, INT32_MAX, 0, "picks one of many random patterns"),
#undef SECTION
#define SECTION "body"
    NAMED("point_radius", FLOAT, radius, "m", 1e-9, 1e3, 0.002, "of each ball or point; particles only look this big"),
    PARAM(COLOR, color, "", 0, 1, 1, "in linear RGB"),
    PARAM(VECTOR, velocity, "m/s", -1e4, 1e4, 0, "at the start"),
    PARAM(FLOAT, gravity, "m/s²", -1e6, 1e6, 9.81, "downwards"),
    PARAM(FLOAT, drag, "1/s", 0, 1e9, 0, "acceleration per m/s through the air"),
    PARAM(FLOAT, quadratic_drag, "1/m", 0, 1e9, 0, "acceleration per (m/s)² through the air"),
    PARAM(FLOAT, restitution, "", 0, 1, 0.3, "the part of its speed that a bounce keeps"),
    PARAM(FLOAT, friction, "", 0, 10, 0.3, "Coulomb's coefficient; a deep pile needs some to come to rest"),
#undef SECTION
#define SECTION "massive"
    PARAM(FLOAT, mass, "kg", 1e-9, 1e9, 0.01, "of each ball or point"),
    PARAM(FLOAT, max_speed, "m/s", 1e-6, 1e5, 50, "balls are held to it; springs past it have blown up, and are reset"),
#undef SECTION
#define SECTION "springs"
    PARAM(FLOAT, stiffness, "N/m", 0, 1e12, 100, "of each spring"),
    PARAM(FLOAT, damping, "N s/m", 0, 1e12, 0, "along each spring"),
    PARAM(FLOAT, pressure, "Pa", 0, 1e12, 0, "of the gas in a blob, at its first volume"),
    PARAM(FLOAT, attraction, "N m²", 0, 1e12, 0, "between a spring's ends, over their distance squared"),
#undef SECTION
};
#undef STRUCT

#define DESCRIBED(type) \
    {.name = "flue_" #type, .size = sizeof(flue_##type), .params = type##_params, .count = COUNT_OF(type##_params)}
#define RESULT(type) {.name = "flue_" #type, .size = sizeof(flue_##type)}

static const StructInfo structs[] = {
    [FLUE_STRUCT_GRID] = DESCRIBED(grid),
    [FLUE_STRUCT_HOST] = DESCRIBED(host),
    [FLUE_STRUCT_SETTINGS] = DESCRIBED(settings),
    [FLUE_STRUCT_STATS] = RESULT(stats),
    [FLUE_STRUCT_SHAPE] = DESCRIBED(shape),
    [FLUE_STRUCT_EMITTER] = DESCRIBED(emitter),
    [FLUE_STRUCT_OBSTACLE] = DESCRIBED(obstacle),
    [FLUE_STRUCT_STROKE] = DESCRIBED(stroke),
    [FLUE_STRUCT_VIEW] = RESULT(view),
    [FLUE_STRUCT_INFO] = RESULT(info),
    [FLUE_STRUCT_MACHINE] = RESULT(machine),
    [FLUE_STRUCT_BODY] = DESCRIBED(body),
    [FLUE_STRUCT_BODY_VIEW] = RESULT(body_view),
};
/* clang-format on */

const StructInfo *struct_info(int32_t which) {
    return which >= 0 && which < COUNT_OF(structs) ? &structs[which] : NULL;
}

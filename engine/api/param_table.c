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
    CHOICE(name, boundary[side], "slip|wall|open|periodic|inflow", 4, 0, "the boundary condition on this side; wall means no slip"), \
    NAMED(name "_velocity", VECTOR, side_velocity[side], "m/s", -1e4, 1e4, 0, "the velocity of this side, if it is a moving wall or an inflow"), \
    {ROW(name "_temperature", FLOAT, side_temperature[side], "K", -1e6, 1e6, 0, "the fixed temperature of this side; without one it is insulated"), \
     .switch_offset = offsetof(STRUCT, side_heated[side])}, \
    NAMED(name "_density", FLOAT, side_density[side], "", 0, 1e6, 0, "the density of the smoke that enters, if this side is an inflow")

static const flue_param grid_params[] = {
#define SECTION "grid"
    PARAM(CELLS, cells, "", 1, 65536, 0, "the number of cells along x and y, and in 3D along z"),
    PARAM(FLOAT, height, "m", 1e-4, 1e5, 1, "the grid's extent along y; cells are cubes, so this sets the other extents too"),
#undef SECTION
#define SECTION "boundary"
    SIDE("left", FLUE_LEFT), SIDE("right", FLUE_RIGHT), SIDE("bottom", FLUE_BOTTOM),
    SIDE("top", FLUE_TOP), SIDE("back", FLUE_BACK), SIDE("front", FLUE_FRONT),
#undef SECTION
#define SECTION "detail"
    NAMED("factor", INT, detail, "", 1, 4, 1, "how many times finer than the velocity the smoke, heat, fuel and colour are"),
#undef SECTION
#define SECTION "grid"
    SWITCH(follow, "simulates only a window round the smoke; `cells` and `height` then give the largest box"),
#undef SECTION
};
#undef STRUCT

#define STRUCT flue_host
#define SECTION "host"
static const flue_param host_params[] = {
    PARAM(INT, threads, "", 0, MAX_THREADS, 0, "the number of threads; 0 uses the cores that this process may use"),
    CHOICE("isa", isa, "best|baseline|avx2|avx512|neon", 4, 0, "the instruction set that the kernels use"),
    CHOICE("pin", pin, "none|compact|spread|compact-smt|spread-smt", 4, 0, "how threads are pinned to cores"),
};
#undef SECTION
#undef STRUCT

/* The two rows of a mask, whose keys start with `prefix`. */
#define MASK(prefix, member, what) \
    CHOICE(prefix "mask", member, "none|smoke|heat", 2, 0, "makes " what " act only where there is smoke, or heat"), \
    {ROW(prefix "mask_level", FLOAT, member##_level, "", 1e-6, 1e6, 0, "the density, or the temperature in K, at which " what " has its full strength"), \
     .choices = "auto"}

#define STRUCT flue_settings
static const flue_param settings_params[] = {
#define SECTION "time"
    {ROW("max_cfl", FLOAT, max_cfl, "cells", 0.01, 1e6, 4, "the furthest that the air may travel in a substep; off takes each frame in one step, whatever else would split it"),
     .choices = "off"},
    PARAM(INT, max_substeps, "", 1, 100000, 256, "the most substeps in a frame; reaching it is reported"),
#undef SECTION
#define SECTION "fluid"
    PARAM(FLOAT, density_buoyancy, "m/s²", -1e6, 1e6, 0, "the upward acceleration per unit of smoke density; a negative value makes smoke sink"),
    PARAM(FLOAT, heat_buoyancy, "m/s² per K", -1e6, 1e6, 0, "the upward acceleration per kelvin above ambient"),
    PARAM(FLOAT, confinement, "1/s", 0, 1e9, 0, "adds curls by strengthening small eddies (vorticity confinement); it is ε in the acceleration ε h (N × ω), and is reduced where it would be unstable"),
    PARAM(FLOAT, viscosity, "m²/s", 0, 1e6, 0, "the air's kinematic viscosity"),
    PARAM(FLOAT, heat_diffusion, "m²/s", 0, 1e6, 0, "the air's thermal diffusivity"),
    PARAM(FLOAT, density_diffusion, "m²/s", 0, 1e6, 0, "the diffusivity of smoke"),
    PARAM(FLOAT, density_decay, "1/s", 0, 1e6, 0, "the exponential rate at which smoke fades"),
    PARAM(FLOAT, velocity_decay, "1/s", 0, 1e6, 0, "the exponential rate at which the air slows"),
    PARAM(FLOAT, cooling, "1/s", 0, 1e6, 0, "the exponential rate at which the air cools to ambient"),
    PARAM(FLOAT, radiation, "K/s", 0, 1e6, 0, "the radiative cooling of gas at an absolute 1000 K; it grows with the fourth power of temperature"),
#undef SECTION
#define SECTION "wind"
    NAMED("velocity", VECTOR, wind, "m/s", -1e4, 1e4, 0, "the velocity of the air beyond open sides; with no drag, the air in the grid starts with it too"),
    NAMED("drag", FLOAT, wind_drag, "1/s", 0, 1e6, 0, "the rate at which the air in the grid takes on the wind's velocity"),
#undef SECTION
#define SECTION "turbulence"
    NAMED("strength", FLOAT, turbulence, "m/s²", 0, 1e6, 0, "the strength of a random, swirling acceleration"),
    NAMED("size", FLOAT, turbulence_size, "m", 1e-6, 1e6, 0.1, "the size of the turbulent eddies"),
    NAMED("rate", FLOAT, turbulence_rate, "1/s", 0, 1e4, 1, "how often the pattern of turbulence changes"),
    NAMED("seed", INT, turbulence_seed, "", 0, INT32_MAX, 0, "the random seed of the turbulence"),
#undef SECTION
#define SECTION "combustion"
    PARAM(FLOAT, burn_rate, "1/s", 0, 1e6, 0, "the exponential rate at which lit fuel burns"),
    PARAM(FLOAT, ignition, "K", 0, 1e6, 300, "the temperature at which fuel starts to burn"),
    PARAM(FLOAT, heat, "K", 0, 1e6, 1500, "the rise in temperature per unit of fuel burnt"),
    PARAM(FLOAT, soot, "", 0, 1e6, 0, "the smoke density made per unit of fuel burnt"),
    PARAM(COLOR, soot_color, "", 0, 1, 1, "the colour of the smoke that burning makes"),
    PARAM(FLOAT, expansion, "", 0, 1e3, 0, "the volume that gas gains per unit of fuel burnt, as a multiple of its own"),
    PARAM(FLOAT, flame_speed, "m/s", 0, 1e4, 0.4, "the speed at which fire spreads through cold, still fuel"),
#undef SECTION
#define SECTION "solver"
    CHOICE("advection", advection, "semi-lagrangian|maccormack|split", 2, 2, "the advection scheme; only split conserves smoke and fuel; a scene that names none gets maccormack if it names a backtrace or is of version 1"),
    CHOICE("backtrace", backtrace, "euler|rk2|rk4", 2, 1, "the integrator that traces the flow backwards in advection; it does not apply to split"),
    CHOICE("pressure", pressure, "jacobi|gauss-seidel|multigrid", 2, 2, "the pressure solver; jacobi and gauss-seidel suit only small grids and comparisons"),
    PARAM(FLOAT, tolerance, "", 0, 1, 1e-3, "the RMS divergence at which the pressure solve stops, relative to the RMS of its right-hand side"),
    PARAM(INT, max_iterations, "", 1, 1e7, 100, "the most sweeps or cycles in a pressure solve; reaching it is reported, and is not an error"),
    SWITCH(conserve_density, "rescales the smoke to keep its total in a closed box, which split advection does without it"),
#undef SECTION
#define SECTION "bodies"
    CHOICE("integrator", integrator, "euler|symplectic-euler|midpoint|heun|rk4|verlet|velocity-verlet|beeman|abm2|abm4", 9, 6, "the time integrator for particles, balls and springs"),
    NAMED("substeps", INT, body_substeps, "", 1, 10000, 8, "the least number of substeps in a frame for balls and springs"),
    PARAM(INT, particle_substeps, "", 1, 10000, 1, "the least number of substeps in a frame for particles"),
    PARAM(FLOAT, air_density, "kg/m³", 1e-6, 1e12, 1.2, "the density of the air that balls and springs push against, and that gives the pressures and forces of probes; a 2D scene counts as 1 m deep"),
#undef SECTION
#define SECTION "liquids"
    CHOICE("method", liquid_method, "flip|sph", 1, 0, "how liquids are simulated: flip solves for the pressure on the grid, and sph among the particles"),
    NAMED("gravity", FLOAT, liquid_gravity, "m/s²", -1e4, 1e4, 9.81, "the downward acceleration of liquids"),
    NAMED("smoothing", FLOAT, liquid_smoothing, "", 0, 100, 1, "scales the damping of noise in the particles' velocities; less is livelier, and more is calmer"),
    NAMED("confinement", FLOAT, liquid_confinement, "1/s", 0, 1e4, 0, "the strength of vorticity confinement with sph"),
    NAMED("compression", FLOAT, liquid_compression, "", 1e-5, 0.1, 0.002, "with sph, the mean compression that the pressure solve may leave; less is more accurate and slower"),
    PARAM(INT, max_particles, "", 1, 1 << 28, 2e7, "the most particles of all liquids together; a full cell has 4 in 2D and 8 in 3D"),
#undef SECTION
#define SECTION "detail"
    NAMED("strength", FLOAT, detail_strength, "", 0, 100, 1, "the strength of the small eddies that detail adds; 0 gives sharp smoke with none"),
    NAMED("seed", INT, detail_seed, "", 0, INT32_MAX, 0, "the random seed of the eddies that detail adds"),
#undef SECTION
#define SECTION "grid"
    PARAM(INT, follow_margin, "cells", 4, 65536, 12, "with `follow`, the width of clear air that is simulated round the smoke"),
    PARAM(FLOAT, follow_threshold, "", 0, 1e6, 1e-3, "with `follow`, smoke or fuel that is thinner than this may be left outside the simulated window"),
#undef SECTION
#define SECTION "fluid"
    MASK("confinement_", confinement_mask, "confinement"),
#undef SECTION
#define SECTION "turbulence"
    MASK("", turbulence_mask, "the turbulence"),
#undef SECTION
#define SECTION "combustion"
    CHOICE("model", combustion_model, "simple|physical", 1, 0, "simple is tuned by the other keys; physical has real gravity, light hot gas and fuel that needs oxygen, and needs no other key"),
    CHOICE("fuel", fuel, "methane|propane|heptane|wood", 3, 1, "what burns in the physical model, which sets the heat, the soot and the share that is radiated"),
#undef SECTION
#define SECTION "fluid"
    PARAM(FLOAT, gravity, "m/s²", -1e4, 1e4, 9.81, "the downward acceleration of the gas, in the physical model"),
    PARAM(FLOAT, density_ratio, "", 0.02, 50, 1, "the density of gas whose smoke density is 1, over the air's, in the physical model; helium has 0.14, and carbon dioxide 1.52"),
#undef SECTION
};
#undef STRUCT

#define STRUCT flue_shape
#define SECTION "shape"
static const flue_param shape_params[] = {
    CHOICE("shape", kind, "sphere|box|capsule|field|cylinder|cone", 5, 0, "the kind of shape; a sphere is a disc in 2D, a cone has its tip towards its own +y, and a field is signed distances from a file"),
    PARAM(VECTOR, center, "m", -MAX_DISTANCE, MAX_DISTANCE, 0, "the shape's centre, which may lie outside the grid"),
    PARAM(FLOAT, radius, "m", 1e-9, MAX_DISTANCE, 0.1, "the radius of a sphere, a capsule, a cylinder or a cone's base"),
    NAMED("size", VECTOR, extent, "m", 0, MAX_DISTANCE, 0.2, "the full extent of a box or a field"),
    PARAM(FLOAT, length, "m", 0, MAX_DISTANCE, 0.2, "the length of a cylinder or a cone, or the distance between the centres of a capsule's ends, along its own y axis"),
    PARAM(ANGLES, rotation, "degrees", -MAX_ANGLE, MAX_ANGLE, 0, "the shape's rotation about x, then y, then z; a single number is about z"),
    PARAM(ANGLES, spin, "degrees/s", -1e6, 1e6, 0, "the rate at which the shape's rotation angles grow"),
};
#undef SECTION
#undef STRUCT

/* The rows that emitters and strokes share. */
#define HELD_VALUES \
    PARAM(FLOAT, density, "", 0, 1e6, 0, "raises the smoke density to at least this value"), \
    PARAM(FLOAT, temperature, "K", -1e6, 1e6, 0, "raises the temperature to at least this value; a negative value lowers it instead"), \
    PARAM(FLOAT, fuel, "", 0, 1e6, 0, "raises the fuel to at least this value"), \
    PARAM(VECTOR, velocity, "m/s", -1e4, 1e4, 0, "blows the air at no less than this velocity; for an emitter, the direction turns with the shape"), \
    PARAM(COLOR, color, "", 0, 1, 1, "the colour of the smoke, in linear RGB")

#define STRUCT flue_emitter
#define SECTION "emitter"
static const flue_param emitter_params[] = {
    HELD_VALUES,
    PARAM(FLOAT, density_rate, "1/s", 0, 1e12, 0, "the smoke density added per second; the total is this times the shape's volume outside solids"),
    PARAM(FLOAT, temperature_rate, "K/s", -1e12, 1e12, 0, "the temperature added per second; the total is this times the shape's volume outside solids"),
    PARAM(FLOAT, fuel_rate, "1/s", 0, 1e12, 0, "the fuel added per second; the total is this times the shape's volume outside solids"),
    PARAM(FLOAT, softness, "m", 0, MAX_DISTANCE, 0, "the distance over which the emitter fades towards its edge"),
    PARAM(FLOAT, start, "s", 0, 1e9, 0, "the time at which the emitter starts"),
    PARAM(FLOAT, stop, "s", 0, 1e9, 1e9, "the time at which the emitter stops"),
    PARAM(FLOAT, noise, "", 0, 1, 0, "how much the emitter flickers about its values"),
    PARAM(FLOAT, noise_size, "m", 1e-6, MAX_DISTANCE, 0.05, "the size of the flicker's patches"),
    PARAM(FLOAT, noise_rate, "1/s", 0, 1e4, 4, "how often the pattern of flicker changes"),
    PARAM(INT, seed, "", 0, INT32_MAX, 0, "the random seed of the flicker"),
    CHOICE("emit_from", emit_from, "volume|surface", 1, 0, "whether it emits inside its shape, or in a layer just outside it"),
    {ROW("thickness", FLOAT, thickness, "m", 1e-6, MAX_DISTANCE, 0, "the thickness of the layer that a surface emits in; a rate fills this times the area; auto is 1.5 cells, and a rate then fills the volume of a ball of that area"),
     .choices = "auto"},
    PARAM(FLOAT, normal_speed, "m/s", -1e4, 1e4, 0, "blows the air outwards, along the normal of the shape's surface"),
    PARAM(FLOAT, inherit, "", -10, 10, 0, "the fraction of the emitter's own velocity that it gives the air"),
    SWITCH(collide, "makes the shape an obstacle too, which emits from its surface"),
    PARAM(FLOAT, power, "kW", 0, 1e9, 0, "in the physical model, the total heat release rate of this emitter's fuel; a 2D scene counts as 1 m deep"),
};
#undef SECTION
#undef STRUCT

#define STRUCT flue_obstacle
#define SECTION "obstacle"
static const flue_param obstacle_params[] = {
    CHOICE("surface", no_slip, "slip|no-slip", 1, 0, "the boundary condition on the obstacle; no-slip drags the air along with it"),
    PARAM(FLOAT, start, "s", 0, 1e9, 0, "the time at which the obstacle appears"),
    PARAM(FLOAT, stop, "s", 0, 1e9, 1e9, "the time at which the obstacle vanishes"),
};
#undef SECTION
#undef STRUCT

#define STRUCT flue_force
#define SECTION "force"
static const flue_param force_params[] = {
    CHOICE("kind", kind, "push|vortex|attract|repel|curve|drag|turbulence|sink|burst", 8, 0, "the kind of force"),
    PARAM(FLOAT, strength, "m/s²", -1e6, 1e6, 1, "the acceleration; for drag a rate in 1/s, and in m/s the speed along a curve, or at the edge of a sink or a burst"),
    PARAM(VECTOR, direction, "", -1e6, 1e6, 0, "the direction of a push, or a vortex's axis, which turns with the shape; 0 is the shape's own y"),
    PARAM(FLOAT, falloff, "m", 0, MAX_DISTANCE, 0, "the distance over which the force fades towards the edge of its shape"),
    PARAM(FLOAT, inward, "m/s²", -1e6, 1e6, 0, "the acceleration towards a vortex's axis; for a curve, a speed in m/s that adds to its pull on the smoke"),
    PARAM(FLOAT, lift, "m/s²", -1e6, 1e6, 0, "the acceleration along a vortex's axis, in its core"),
    MASK("", mask, "the force"),
    PARAM(FLOAT, start, "s", 0, 1e9, 0, "the time at which the force starts"),
    PARAM(FLOAT, stop, "s", 0, 1e9, 1e9, "the time at which the force stops"),
    PARAM(FLOAT, eddy_size, "m", 1e-6, 1e6, 0.1, "the size of the largest eddies of turbulence"),
    PARAM(INT, octaves, "", 1, 8, 3, "the number of sizes of eddy, each half of the one before"),
    PARAM(FLOAT, rate, "1/s", 0, 1e4, 1, "how often the pattern of the largest eddies changes"),
    PARAM(INT, seed, "", 0, INT32_MAX, 0, "the random seed of the eddies"),
    {ROW("speed", FLOAT, speed, "m/s", 1e-6, 1e4, 0, "adds the drag that holds the fluid to this speed; auto is no drag, or for a vortex or attract the square root of its strength times its radius"),
     .choices = "auto"},
};
#undef SECTION
#undef STRUCT

#define STRUCT flue_stroke
#define SECTION "stroke"
static const flue_param stroke_params[] = {
    CHOICE("brush", brush, "paint|wall|erase|pour", 3, 0, "whether the stroke paints the fields, draws a wall, erases or pours a liquid"),
    PARAM(VECTOR, from, "m", -MAX_DISTANCE, MAX_DISTANCE, 0, "the point where the stroke starts"),
    PARAM(VECTOR, to, "m", -MAX_DISTANCE, MAX_DISTANCE, 0, "the point where the stroke ends"),
    PARAM(FLOAT, radius, "m", 1e-9, MAX_DISTANCE, 0.03, "half of the stroke's width"),
    HELD_VALUES,
    PARAM(INT, liquid, "", 0, FLUE_MAX_LIQUIDS - 1, 0, "the liquid to pour, counted from 0 in the order in which different liquids first appear"),
    PARAM(FLOAT, dent, "m", -1e4, 1e4, 0, "how far the stroke presses the surface of waves down; a negative value lifts it"),
};
#undef SECTION
#undef STRUCT

/* "kind", "body" and "massive" are not sections of a scene file. "body" holds the keys of all kinds
 * of body, and "massive" those that balls and springs share. */
#define STRUCT flue_body
static const flue_param body_params[] = {
#define SECTION "kind"
    CHOICE("kind", kind, "tracers|drops|embers|balls|springs", 4, 0, "the kind of body; tracers, drops and embers are particles"),
#undef SECTION
#define SECTION "particles"
    PARAM(INT, capacity, "", 1, 1 << 25, 10000, "the most particles alive at once; reaching it is reported"),
    PARAM(INT, burst, "", 0, 1 << 25, 0, "the number of particles born at the start"),
    PARAM(FLOAT, rate, "1/s", 0, 1e9, 0, "the number of particles born per second"),
    PARAM(FLOAT, spread, "m/s", 0, 1e4, 0, "the spread of the random velocity that a particle gets at birth"),
    PARAM(FLOAT, lifetime, "s", 0, 1e9, 1e9, "the age at which a particle dies"),
    CHOICE("on_hit", dies_on_hit, "bounce|die", 1, 0, "what a particle does when it hits an obstacle or a wall"),
    PARAM(FLOAT, temperature, "K", 0, 1e6, 1400, "the temperature of an ember at birth"),
    PARAM(FLOAT, cooling, "1/s", 0, 1e6, 0.5, "the exponential rate at which an ember cools"),
    PARAM(INT, seed, "", 0, INT32_MAX, 0, "the random seed of the particles' births"),
#undef SECTION
#define SECTION "body"
    NAMED("point_radius", FLOAT, radius, "m", 1e-9, 1e3, 0.002, "the radius of each ball or point; for particles it affects only how they are drawn"),
    PARAM(COLOR, color, "", 0, 1, 1, "the colour of the body, in linear RGB"),
    PARAM(VECTOR, velocity, "m/s", -1e4, 1e4, 0, "the velocity with which each particle, ball or point starts"),
    PARAM(FLOAT, gravity, "m/s²", -1e6, 1e6, 9.81, "the downward acceleration of gravity"),
    PARAM(FLOAT, drag, "1/s", 0, 1e9, 0, "linear drag: the acceleration per m/s of speed through the air"),
    PARAM(FLOAT, quadratic_drag, "1/m", 0, 1e9, 0, "quadratic drag: the acceleration per (m/s)² of speed through the air"),
    PARAM(FLOAT, restitution, "", 0, 1, 0.3, "the fraction of the impact speed that a bounce keeps"),
    PARAM(FLOAT, friction, "", 0, 10, 0.3, "the coefficient of Coulomb friction; a deep pile of balls needs some to come to rest"),
#undef SECTION
#define SECTION "massive"
    PARAM(FLOAT, mass, "kg", 1e-9, 1e9, 0.01, "the mass of each ball or point"),
    PARAM(FLOAT, max_speed, "m/s", 1e-6, 1e5, 50, "the speed limit; balls are slowed to it, and springs that pass it have blown up and are reset"),
#undef SECTION
#define SECTION "springs"
    PARAM(FLOAT, stiffness, "N/m", 0, 1e12, 100, "the stiffness of each spring"),
    PARAM(FLOAT, damping, "N s/m", 0, 1e12, 0, "the damping along each spring"),
    PARAM(FLOAT, pressure, "Pa", 0, 1e12, 0, "the pressure of the gas in a blob, at its starting volume"),
    PARAM(FLOAT, attraction, "N m²", 0, 1e12, 0, "the strength of an inverse-square attraction between each spring's ends"),
#undef SECTION
#define SECTION "particles"
    PARAM(FLOAT, trail_density, "", 0, 1e6, 0, "the smoke density that each particle leaves along its way"),
    PARAM(FLOAT, trail_temperature, "K", 0, 1e6, 0, "the temperature that each particle leaves along its way; an ember's falls as it cools"),
    PARAM(FLOAT, trail_fuel, "", 0, 1e6, 0, "the fuel that each particle leaves along its way; an ember's falls as it cools"),
    {ROW("trail_radius", FLOAT, trail_radius, "m", 1e-6, 1e3, 0, "the radius of a particle's trail; auto is one cell"),
     .choices = "auto"},
    PARAM(FLOAT, trail_taper, "", 0, 1, 0, "the fraction of its radius that a trail has lost by the end of its particle's lifetime"),
    PARAM(FLOAT, trail_noise, "", 0, 1, 0, "the fraction by which a trail's radius varies along its way"),
#undef SECTION
};
#undef STRUCT

/* "material" is not a section of a scene file. It holds the keys that liquids and taps share. */
#define STRUCT flue_liquid
#define SECTION "material"
static const flue_param liquid_params[] = {
    PARAM(FLOAT, density, "kg/m³", 1e-3, 1e6, 1000, "the liquid's density"),
    PARAM(FLOAT, viscosity, "m²/s", 0, 1e4, 0, "the liquid's kinematic viscosity; honey has about 0.007"),
    PARAM(FLOAT, surface_tension, "N/m", 0, 1e6, 0, "the tension of the liquid's surface against the air; between two liquids it is the sum of theirs"),
    PARAM(FLOAT, elasticity, "Pa", 0, 1e9, 0, "the shear modulus, which makes a liquid a springy goo"),
    PARAM(FLOAT, relaxation, "1/s", 0, 1e6, 1, "the exponential rate at which elastic stress fades; at 0 a goo keeps its shape"),
    PARAM(COLOR, color, "", 0, 1, 1, "the tint of the liquid, in linear RGB; white is drawn as plain water"),
    {ROW("clarity", FLOAT, clarity, "m", 1e-6, 1e6, 0, "the depth of liquid over which light takes on its tint; auto suits the size of the grid"),
     .choices = "auto"},
};
#undef SECTION
#undef STRUCT

#define STRUCT flue_tap
static const flue_param tap_params[] = {
#define SECTION "kind"
    PARAM(INT, liquid, "", 0, FLUE_MAX_LIQUIDS - 1, 0, "the number of the liquid that the tap gives"),
#undef SECTION
#define SECTION "tap"
    PARAM(VECTOR, velocity, "m/s", -1e4, 1e4, 0, "the velocity at which liquid flows through the shape, and which turns with it; with none, it runs down at the speed of a fall through the shape's width"),
    PARAM(FLOAT, start, "s", 0, 1e9, 0, "the time at which the tap opens"),
    PARAM(FLOAT, stop, "s", 0, 1e9, 1e9, "the time at which the tap closes"),
#undef SECTION
};
#undef STRUCT

#define STRUCT flue_drain
#define SECTION "drain"
static const flue_param drain_params[] = {
    PARAM(FLOAT, start, "s", 0, 1e9, 0, "the time at which the drain opens"),
    PARAM(FLOAT, stop, "s", 0, 1e9, 1e9, "the time at which the drain closes"),
};
#undef SECTION
#undef STRUCT

#define STRUCT flue_waves
#define SECTION "waves"
static const flue_param waves_params[] = {
    PARAM(FLOAT, depth, "m", 1e-6, 1e5, 1, "the depth of the water at rest, where the bed is 0"),
    PARAM(FLOAT, gravity, "m/s²", 1e-6, 1e4, 9.81, "the acceleration of gravity"),
    PARAM(FLOAT, drag, "1/s", 0, 1e6, 0, "the exponential rate at which the water slows"),
    PARAM(FLOAT, rain, "1/s", 0, 1e6, 0, "the number of drops that fall in a second, over the whole grid"),
    PARAM(FLOAT, drop_radius, "m", 1e-6, 1e5, 0.05, "the radius of the dent that a drop makes"),
    PARAM(FLOAT, drop_dent, "m", 0, 1e4, 0.01, "the depth of the dent that a drop makes"),
    PARAM(INT, seed, "", 0, INT32_MAX, 0, "the random seed of the rain"),
};
#undef SECTION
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
    [FLUE_STRUCT_LIQUID] = DESCRIBED(liquid),
    [FLUE_STRUCT_TAP] = DESCRIBED(tap),
    [FLUE_STRUCT_DRAIN] = DESCRIBED(drain),
    [FLUE_STRUCT_LIQUID_VIEW] = RESULT(liquid_view),
    [FLUE_STRUCT_WAVES] = DESCRIBED(waves),
    [FLUE_STRUCT_FORCE] = DESCRIBED(force),
};
/* clang-format on */

const StructInfo *struct_info(int32_t which) {
    return which >= 0 && which < COUNT_OF(structs) ? &structs[which] : NULL;
}

/* Flue: smoke, fire and water on the CPU.
 *
 * Units are metres, seconds, degrees, and kelvin above ambient. y is up, and the origin is the
 * grid's lower corner. Times count from the simulation's start, as flue_info.time does. A 2D
 * simulation makes no use of a vector's third number, but it must be in range.
 *
 * A step advances the simulation by one frame, in one or more substeps. The "air" is the gas in the
 * grid, and "density" alone is that of the smoke in it. docs/api.md is the guide to this header.
 *
 * A struct that starts with its own `size` must be filled by its init function first, also if it
 * only takes a result. Such structs grow in later versions, so the library must be no older than
 * this header. The other structs never change. In a struct of parameters, a member's comment gives
 * its unit first and its default last.
 *
 * A call that can fail returns a status, leaves the simulation as it was, and puts the cause in
 * flue_message(). Calls on one simulation must not overlap, except for those that only read it and
 * succeed. Separate simulations share nothing. */
#ifndef FLUE_FLUE_H
#define FLUE_FLUE_H

#include <stddef.h>
#include <stdint.h>

#define FLUE_VERSION_MAJOR 1
#define FLUE_VERSION_MINOR 1
#define FLUE_VERSION_PATCH 0

/* The Windows DLL takes its exports from a list, and a client needs no dllimport. So the same
 * declarations serve there for the DLL and for the static library. */
#if defined(__GNUC__) && !defined(_WIN32)
#define FLUE_API __attribute__((visibility("default")))
#else
#define FLUE_API
#endif

#ifdef __cplusplus
extern "C" {
#endif

typedef struct flue_sim flue_sim;

/* Names an emitter, an obstacle, a force, a tap, a drain or a body. Never 0, and never used twice
 * in a simulation. */
typedef uint32_t flue_id;

typedef int32_t flue_status;
enum {
    FLUE_OK,
    FLUE_ERROR_ARGUMENT,    /* null, not finite, out of range, or an unknown id */
    FLUE_ERROR_LIMIT,       /* past a documented limit, or more than this machine's memory */
    FLUE_ERROR_MEMORY,      /* an allocation failed */
    FLUE_ERROR_UNSUPPORTED, /* not on this processor */
    FLUE_ERROR_FORMAT       /* saved data is cut short, damaged or too new */
};

/* The cause of a failure, for calls that have no simulation to keep it. Pass NULL to ignore it. */
typedef struct flue_error {
    char message[256];
} flue_error;

/* Returns the library's version, such as "1.1.0". */
FLUE_API const char *flue_version(void);

/* ---- Creating ------------------------------------------------------------------------------- */

enum { FLUE_LEFT, FLUE_RIGHT, FLUE_BOTTOM, FLUE_TOP, FLUE_BACK, FLUE_FRONT };
enum {
    FLUE_BOUNDARY_SLIP,
    FLUE_BOUNDARY_WALL, /* no slip */
    FLUE_BOUNDARY_OPEN,
    FLUE_BOUNDARY_PERIODIC,
    FLUE_BOUNDARY_INFLOW
};

/* What is fixed for a simulation's life. Arrays of six are indexed by FLUE_LEFT and so on. */
typedef struct flue_grid {
    uint32_t size;
    int32_t cells[3];          /* required; cells[2] is 0 in 2D */
    float height;              /* m, along y; 1 */
    int32_t boundary[6];       /* FLUE_BOUNDARY_SLIP */
    float side_velocity[6][3]; /* m/s, of a wall or an inflow; 0 */
    int32_t side_heated[6];    /* 1 holds the side at its temperature; 0, which insulates it */
    float side_temperature[6]; /* K; 0 */
    float side_density[6];     /* of the smoke in an inflow; 0 */
    int32_t detail; /* from 1 to 4: how many times finer the fields of FLUE_FIELD_FINE are; 1 */
    int32_t follow; /* 1 simulates only a window round the smoke, which flue_refit moves; 0 */
} flue_grid;

enum { FLUE_ISA_BEST, FLUE_ISA_BASELINE, FLUE_ISA_AVX2, FLUE_ISA_AVX512, FLUE_ISA_NEON };
enum {
    FLUE_PIN_NONE,
    FLUE_PIN_COMPACT,     /* neighbouring cores */
    FLUE_PIN_SPREAD,      /* cores as far apart as possible */
    FLUE_PIN_COMPACT_SMT, /* this and the next do the same over hardware threads */
    FLUE_PIN_SPREAD_SMT
};

/* One piece of a parallel loop, for flue_host.run_tasks. */
typedef void flue_task(void *work, int32_t index);

/* How a simulation uses the machine. None of it changes a result. */
typedef struct flue_host {
    uint32_t size;
    int32_t threads; /* 0: flue_machine.default_threads */
    int32_t isa;     /* FLUE_ISA_BEST */
    int32_t pin;     /* FLUE_PIN_NONE; pinning is undone before a call returns */
    void *context;   /* passed to the functions below */
    /* Your own allocator. Set both or neither. They are never called during a step. */
    void *(*allocate)(void *context, size_t bytes, size_t alignment);
    void (*release)(void *context, void *memory);
    /* Your own thread pool, in place of OpenMP. Call task(work, i) once for each i below count, on
     * any threads and in any order, and return when all have returned. They need not run at the
     * same time. */
    void (*run_tasks)(void *context, flue_task *task, void *work, int32_t count);
    /* Called after each piece of work, on the thread that did it. Times are monotonic seconds. */
    void (*trace)(void *context, int32_t thread, const char *kernel, double start, double end);
    /* The most bytes that the simulation may allocate. 0 means flue_machine.memory; a window that
     * follows the smoke then stops growing while a third of the free memory is left for saving. */
    uint64_t max_bytes;
} flue_host;

typedef struct flue_settings flue_settings;

/* Creates a simulation. `settings` and `host` may be NULL, for the defaults. On failure *sim is
 * NULL. */
FLUE_API flue_status flue_create(const flue_grid *grid, const flue_settings *settings,
                                 const flue_host *host, flue_sim **sim, flue_error *error);

/* Frees a simulation. It does nothing with NULL. */
FLUE_API void flue_destroy(flue_sim *sim);

/* Returns the cause of the last failure of a call on `sim`. */
FLUE_API const char *flue_message(const flue_sim *sim);

FLUE_API flue_status flue_get_grid(flue_sim *sim, flue_grid *grid);

/* Changes the number of threads. 0 means flue_machine.default_threads. If flue_grid.detail is above
 * 1, this call may allocate. */
FLUE_API flue_status flue_set_threads(flue_sim *sim, int32_t threads);

/* ---- Physics and solver --------------------------------------------------------------------- */

enum { FLUE_ADVECTION_SEMI_LAGRANGIAN, FLUE_ADVECTION_MACCORMACK, FLUE_ADVECTION_SPLIT };
enum { FLUE_BACKTRACE_EULER, FLUE_BACKTRACE_RK2, FLUE_BACKTRACE_RK4 };
enum { FLUE_PRESSURE_JACOBI, FLUE_PRESSURE_GAUSS_SEIDEL, FLUE_PRESSURE_MULTIGRID };
enum {
    FLUE_INTEGRATOR_EULER,
    FLUE_INTEGRATOR_SYMPLECTIC_EULER,
    FLUE_INTEGRATOR_MIDPOINT,
    FLUE_INTEGRATOR_HEUN,
    FLUE_INTEGRATOR_RK4,
    FLUE_INTEGRATOR_VERLET,
    FLUE_INTEGRATOR_VELOCITY_VERLET,
    FLUE_INTEGRATOR_BEEMAN,
    FLUE_INTEGRATOR_ABM2,
    FLUE_INTEGRATOR_ABM4
};
enum { FLUE_LIQUIDS_FLIP, FLUE_LIQUIDS_SPH };

/* The physical model has a gas of varying density, real gravity, and a named fuel that burns where
 * it meets oxygen. Fuel is then in kg/m^3, flame in kg/(m^3 s), and smoke is the soot's extinction
 * in 1/m. It ignores density_buoyancy, heat_buoyancy, radiation, advection, burn_rate, ignition,
 * heat, soot, expansion and flame_speed. */
enum { FLUE_COMBUSTION_SIMPLE, FLUE_COMBUSTION_PHYSICAL };
enum { FLUE_FUEL_METHANE, FLUE_FUEL_PROPANE, FLUE_FUEL_HEPTANE, FLUE_FUEL_WOOD };

/* A mask makes a force act only where there is smoke, or heat. The force is multiplied by a weight
 * that rises from 0 in clean, cold air to 1 where the density or the temperature reaches the mask's
 * level. */
enum { FLUE_MASK_NONE, FLUE_MASK_SMOKE, FLUE_MASK_HEAT };

/* What may change between steps. Every physical effect on the air starts off. */
struct flue_settings {
    uint32_t size;
    float max_cfl;        /* cells travelled per substep; 4, and 0 for no substeps */
    int32_t max_substeps; /* 256 */

    float density_buoyancy;  /* m/s^2 upwards per unit of density; 0 */
    float heat_buoyancy;     /* m/s^2 upwards per K; 0 */
    float confinement;       /* 1/s; 0 */
    float viscosity;         /* m^2/s; 0 */
    float heat_diffusion;    /* m^2/s; 0 */
    float density_diffusion; /* m^2/s; 0 */
    float density_decay;     /* 1/s; 0 */
    float velocity_decay;    /* 1/s; 0 */
    float cooling;           /* 1/s; 0 */
    float radiation;         /* K/s lost by gas at an absolute 1000 K; 0 */

    float wind[3];           /* m/s; 0 */
    float wind_drag;         /* 1/s at which the air takes on the wind; 0 */
    float turbulence;        /* m/s^2; 0 */
    float turbulence_size;   /* m; 0.1 */
    float turbulence_rate;   /* changes per second; 1 */
    int32_t turbulence_seed; /* 0 */

    float burn_rate;     /* 1/s; 0, so fuel does not burn */
    float ignition;      /* K; 300 */
    float heat;          /* K per unit of fuel burnt; 1500 */
    float soot;          /* density per unit of fuel burnt; 0 */
    float soot_color[3]; /* 1 1 1 */
    float expansion;     /* volumes gained per unit of fuel burnt; 0 */
    float flame_speed;   /* m/s through cold, still fuel; 0.4 */

    int32_t advection;        /* FLUE_ADVECTION_SPLIT, which conserves smoke and fuel */
    int32_t backtrace;        /* FLUE_BACKTRACE_RK2; split advection ignores it */
    int32_t pressure;         /* FLUE_PRESSURE_MULTIGRID */
    float tolerance;          /* relative divergence to leave; 1e-3 */
    int32_t max_iterations;   /* sweeps or cycles per solve; 100 */
    int32_t conserve_density; /* 1 keeps the total of smoke in a closed box; 0 */

    int32_t integrator;        /* FLUE_INTEGRATOR_VELOCITY_VERLET */
    int32_t body_substeps;     /* the least in a frame, for balls and springs; 8 */
    int32_t particle_substeps; /* 1 */
    float air_density;         /* kg/m^3, that balls and springs push against; 1.2 */

    int32_t liquid_method;    /* FLUE_LIQUIDS_FLIP */
    float liquid_gravity;     /* m/s^2 downwards; 9.81 */
    float liquid_smoothing;   /* scales the damping of noise in the particles' velocities; 1 */
    float liquid_confinement; /* 1/s, with SPH; 0 */
    float liquid_compression; /* the mean that SPH may leave, as a fraction; 0.002 */
    int32_t max_particles;    /* of all liquids together; 20000000 */

    float detail_strength;  /* scales the turbulence that is finer than the grid's cells; 1 */
    int32_t detail_seed;    /* 0 */
    int32_t follow_margin;  /* cells of air that a window keeps round the smoke; 12 */
    float follow_threshold; /* the density or the fuel that a window may leave behind; 0.001 */

    int32_t confinement_mask;     /* FLUE_MASK_NONE */
    float confinement_mask_level; /* a density, or K; 0, for a level that suits the mask */
    int32_t turbulence_mask;      /* FLUE_MASK_NONE */
    float turbulence_mask_level;  /* as for confinement; 0 */

    int32_t combustion_model; /* FLUE_COMBUSTION_SIMPLE, which ignores the next three */
    int32_t fuel;             /* FLUE_FUEL_PROPANE */
    float gravity;            /* m/s^2 downwards, on the gas; 9.81 */
    float density_ratio;      /* of gas whose smoke density is 1, to the air; 1 */
};

FLUE_API flue_status flue_set_settings(flue_sim *sim, const flue_settings *settings);
FLUE_API flue_status flue_get_settings(flue_sim *sim, flue_settings *settings);

/* ---- Stepping ------------------------------------------------------------------------------- */

/* Indices of flue_stats.stage_seconds. */
enum {
    FLUE_STAGE_ADVECT,
    FLUE_STAGE_SOLIDS,
    FLUE_STAGE_BURN,
    FLUE_STAGE_EMIT,
    FLUE_STAGE_FORCES,
    FLUE_STAGE_DIFFUSE,
    FLUE_STAGE_PROJECT,
    FLUE_STAGE_BODIES,
    FLUE_STAGE_LIQUIDS,
    FLUE_STAGE_WAVES,
    FLUE_STAGE_DETAIL
};

/* Bits of flue_stats.warnings. */
enum {
    FLUE_WARN_UNCONVERGED = 1 << 0,    /* a pressure solve stopped above the tolerance */
    FLUE_WARN_SUBSTEPS = 1 << 1,       /* max_substeps was too few to stay below max_cfl */
    FLUE_WARN_TRAPPED_INFLOW = 1 << 2, /* an inflow feeds a region with no way out */
    FLUE_WARN_SPEED_LIMIT = 1 << 3,    /* the flow reached 1e6 m/s and was held there */
    FLUE_WARN_PARTICLE_CAP = 1 << 4,   /* a body had no room for a new particle */
    FLUE_WARN_BODY_RESET = 1 << 5,     /* springs blew up, and went back to where they started */
    FLUE_WARN_LIQUID_CAP = 1 << 6,     /* a tap was held back by max_particles */
    FLUE_WARN_OVERFILLED = 1 << 7,     /* a tap was held back, since its sealed space is full */
    FLUE_WARN_WINDOW = 1 << 8          /* smoke or an emitter met the window; see flue_refit */
};

/* What one call of flue_step did. */
typedef struct flue_stats {
    uint32_t size;
    uint32_t warnings;
    int32_t substeps;
    int32_t iterations;       /* sweeps or cycles, over all substeps */
    int32_t threads;          /* that took part */
    int32_t syncs;            /* times that they waited for each other */
    double divergence;        /* left by the worst solve, as settings.tolerance measures it */
    double cfl;               /* of the longest substep */
    double fuel_burnt;        /* fuel times volume */
    double seconds;           /* of wall-clock time */
    double serial_seconds;    /* the part of it that more threads would not shorten */
    double stage_seconds[16]; /* the same time, shared out by FLUE_STAGE_ */
    double compression;       /* the mean that SPH left in its worst substep, as a fraction */
    flue_id held_tap;         /* the first tap that was held back, or 0 */
    int32_t liquid_steps;     /* that the liquids or the waves took, over all substeps */
    double heat_released;     /* kJ, in the physical model; in 2D for each metre of depth */
} flue_stats;

/* Advances the simulation by a frame of dt, from 1e-9 to 1e6 seconds. `stats` may be NULL. */
FLUE_API flue_status flue_step(flue_sim *sim, double dt, flue_stats *stats);

/* With flue_grid.follow, only a box of cells round the smoke is simulated: the window. Call this
 * before each step, with that step's dt. It moves and resizes the window to hold all that the step
 * can reach, so it may allocate, and it makes every view invalid. flue_paint and flue_set_field do
 * the same when they reach beyond the window. If it fails, the simulation can still be saved.
 * Without flue_grid.follow it does nothing. */
FLUE_API flue_status flue_refit(flue_sim *sim, double dt);

/* For slow motion. Creates a copy of the simulation as it would be `seconds` into its next step of
 * dt, and leaves the simulation itself as it is. Call it where you would call flue_step, after any
 * refit. `seconds` is from 0 to dt. The copy is yours to destroy; on failure *ahead is NULL. */
FLUE_API flue_status flue_look_ahead(flue_sim *sim, double dt, double seconds, flue_sim **ahead);

/* ---- Emitters and obstacles ----------------------------------------------------------------- */

enum {
    FLUE_SHAPE_SPHERE,
    FLUE_SHAPE_BOX,
    FLUE_SHAPE_CAPSULE,
    FLUE_SHAPE_FIELD,
    FLUE_SHAPE_CYLINDER, /* a rectangle in 2D */
    FLUE_SHAPE_CONE      /* with its tip towards its own +y; a triangle in 2D */
};

typedef struct flue_shape {
    uint32_t size;
    int32_t kind;      /* FLUE_SHAPE_SPHERE, which is a disc in 2D */
    float center[3];   /* m; 0 */
    float radius;      /* m, of a sphere, a capsule, a cylinder or a cone's base; 0.1 */
    float extent[3];   /* m, the full size of a box or a field; 0.2 */
    float length;      /* m along its own y, between its ends or a capsule's two centres; 0.2 */
    float rotation[3]; /* degrees about x, then y, then z; in 2D only z counts; 0 */
    float spin[3];     /* degrees per second added to the rotation from now on; 0 */
    /* For FLUE_SHAPE_FIELD: signed distances in metres, negative inside, at the cell centres of a
     * lattice that fills the extent. x varies fastest. They are copied. */
    int32_t sample_counts[3];
    const float *samples;
    /* For flue_deform, or NULL. Three floats for each sample: the velocity of the nearest point of
     * the surface, in m/s along the shape's own axes. They are copied. */
    const float *velocities;
} flue_shape;

enum { FLUE_EMIT_FROM_VOLUME, FLUE_EMIT_FROM_SURFACE };

typedef struct flue_emitter {
    uint32_t size;
    /* Each field is held at no less than this inside the shape (no more, if negative); 0 */
    float density, temperature, fuel;
    float velocity[3]; /* m/s; turns with the shape */
    /* Added to each field per second. The total is the rate times the volume that the shape
     * has outside solids; 0 */
    float density_rate, temperature_rate, fuel_rate;
    float color[3];    /* of the smoke, linear RGB; 1 1 1 */
    float softness;    /* m over which it fades towards its edge; 0 */
    float start, stop; /* s; 0 and 1e9 */
    float noise;       /* from 0 to 1; 0 */
    float noise_size;  /* m; 0.05 */
    float noise_rate;  /* changes per second; 4 */
    int32_t seed;      /* 0 */

    int32_t emit_from;  /* FLUE_EMIT_FROM_VOLUME */
    float thickness;    /* m, of the layer outside the surface that emits; 0, to suit the cells */
    float normal_speed; /* m/s at which it blows out along the surface's normal; 0 */
    float inherit;      /* the fraction of its own velocity that it gives the air; 0 */
    int32_t collide;    /* 1 makes it an obstacle too, which emits from its surface; 0 */

    float power; /* kW that its fuel releases in all, in the physical model; 0 */
} flue_emitter;

typedef struct flue_obstacle {
    uint32_t size;
    int32_t no_slip;   /* 1 drags the fluid along its surface; 0 */
    float start, stop; /* s; 0 and 1e9 */
} flue_obstacle;

/* These add an emitter or an obstacle, and set *id unless `id` is NULL. A simulation can have 4096
 * emitters, obstacles, taps, drains and forces in all. */
FLUE_API flue_status flue_add_emitter(flue_sim *sim, const flue_shape *shape,
                                      const flue_emitter *emitter, flue_id *id);
FLUE_API flue_status flue_add_obstacle(flue_sim *sim, const flue_shape *shape,
                                       const flue_obstacle *obstacle, flue_id *id);
FLUE_API flue_status flue_get_emitter(flue_sim *sim, flue_id id, flue_emitter *emitter);
FLUE_API flue_status flue_set_emitter(flue_sim *sim, flue_id id, const flue_emitter *emitter);
FLUE_API flue_status flue_get_obstacle(flue_sim *sim, flue_id id, flue_obstacle *obstacle);
FLUE_API flue_status flue_set_obstacle(flue_sim *sim, flue_id id, const flue_obstacle *obstacle);

/* Gives the force of the air and the liquids on an obstacle or a colliding emitter, in N, and the
 * torque about its centre, in N m. In 2D both are for each metre of depth. Either may be NULL. They
 * are those of the latest substep, unless flue_set_obstacle_averaging is on. They leave out the
 * buoyancy of the ambient air. */
FLUE_API flue_status flue_obstacle_force(flue_sim *sim, flue_id id, double force[3],
                                         double torque[3]);

/* With `on` set to 1, flue_obstacle_force gives this obstacle's means over the latest frame, from
 * the next step on. Use it if any obstacle moves: a change of speed pushes in only one substep,
 * which may not be the frame's last. The setting is not saved, so repeat it after flue_load. */
FLUE_API flue_status flue_set_obstacle_averaging(flue_sim *sim, flue_id id, int32_t on);

/* Removes anything that has an id. */
FLUE_API flue_status flue_remove(flue_sim *sim, flue_id id);

enum {
    FLUE_KIND_EMITTER,
    FLUE_KIND_OBSTACLE,
    FLUE_KIND_BODY,
    FLUE_KIND_TAP,
    FLUE_KIND_DRAIN,
    FLUE_KIND_FORCE
};

/* Returns the lowest id of a FLUE_KIND_ above `after`, or 0 if there is none. Start from 0 to list
 * them all. An emitter that collides is listed with the obstacles too. */
FLUE_API flue_id flue_next_id(const flue_sim *sim, int32_t kind, flue_id after);

/* These get and set the shape of anything but balls or springs, where it is now.
 * The samples that you get still belong to the simulation. Setting a shape moves it at once, pushes
 * no fluid, and cancels any path or deformation. */
FLUE_API flue_status flue_get_shape(flue_sim *sim, flue_id id, flue_shape *shape);
FLUE_API flue_status flue_set_shape(flue_sim *sim, flue_id id, const flue_shape *shape);

/* Moves a shape to this pose during the next step, pushing the fluid, and cancels any path. It
 * turns the short way round. A NULL `rotation` keeps the one that it has. */
FLUE_API flue_status flue_move(flue_sim *sim, flue_id id, const float center[3],
                               const float rotation[3]);

/* Changes an object's shape into `shape` during the next step, pushing the fluid with its surface.
 * The two must be of one kind, but a field may have other sample counts and another extent than
 * before. It works on a source of particles too. A second call before the step replaces the first.
 *
 * The object keeps its pose, its spin and its path, so shape->rotation and shape->spin are ignored.
 * shape->center is an offset from the pose, along the object's own axes: 0 for a shape that only
 * changes size. The centre that flue_get_shape gives includes that offset. */
FLUE_API flue_status flue_deform(flue_sim *sim, flue_id id, const flue_shape *shape);

typedef struct flue_keyframe {
    float time;        /* s */
    float center[3];   /* m */
    float rotation[3]; /* degrees */
} flue_keyframe;

/* Makes anything but a body follow straight lines between keyframes, which must be in order
 * of time. It jumps at once to where the path has it now. Angles are not wrapped, so 0 to 360 is a
 * whole turn. A path that loops must end where it starts. A count of 0 removes the path. */
FLUE_API flue_status flue_set_path(flue_sim *sim, flue_id id, const flue_keyframe *keyframes,
                                   size_t count, int32_t loop);

/* Like flue_set_path, but along a smooth curve, on which no coordinate or angle overshoots its
 * keyframes. */
FLUE_API flue_status flue_set_smooth_path(flue_sim *sim, flue_id id, const flue_keyframe *keyframes,
                                          size_t count, int32_t loop);

/* ---- Forces --------------------------------------------------------------------------------- */

enum {
    FLUE_FORCE_PUSH,       /* along its direction */
    FLUE_FORCE_VORTEX,     /* round its direction, through its centre */
    FLUE_FORCE_ATTRACT,    /* smoke and heat, or liquid, towards its centre */
    FLUE_FORCE_REPEL,      /* the same, away from its centre */
    FLUE_FORCE_CURVE,      /* along a curve, and towards it */
    FLUE_FORCE_DRAG,       /* slows the fluid */
    FLUE_FORCE_TURBULENCE, /* eddies of several sizes */
    FLUE_FORCE_SINK,       /* draws air in, and removes its smoke, heat and fuel */
    FLUE_FORCE_BURST       /* swells the air, which drives it outwards */
};

/* A force on the air and the liquids inside a shape. flue_move and paths move it as they do an
 * emitter. */
typedef struct flue_force {
    uint32_t size;
    int32_t kind;       /* FLUE_FORCE_PUSH */
    float strength;     /* m/s^2; 1/s for drag; m/s for a curve, a sink or a burst; 1 */
    float direction[3]; /* turns with the shape; 0, for its own y, or z for a 2D vortex */
    float falloff;      /* m over which it fades towards the shape's edge; 0 */
    float inward;       /* m/s^2 towards a vortex's axis, or m/s towards a curve; 0 */
    float lift;         /* m/s^2 along a vortex's axis; 0 */
    int32_t mask;       /* FLUE_MASK_NONE */
    float mask_level;   /* a density, or K; 0, for a level that suits the mask */
    float start, stop;  /* s; 0 and 1e9 */

    float eddy_size; /* m, of the largest eddies of turbulence; 0.1 */
    int32_t octaves; /* sizes of eddy, each half of the last; 3 */
    float rate;      /* changes per second of the largest; 1 */
    int32_t seed;    /* 0 */

    /* m/s. Adds a drag, so that the force drives the fluid no faster than this; 0, which picks a
     * speed for a vortex or an attraction, and otherwise adds no drag */
    float speed;

    /* The 2 to 512 points that a curve passes through, as three floats each: m from the centre of
     * its shape, along the shape's own axes. They are copied. */
    int32_t point_count;
    const float *points;
} flue_force;

/* Adds a force, and sets *id unless `id` is NULL. With a NULL `shape` it acts everywhere: its
 * shape is a sphere of the largest radius, round the middle of the grid, or for a curve round the
 * grid's lower corner. A curve acts in the tube that its sphere sweeps along it. */
FLUE_API flue_status flue_add_force(flue_sim *sim, const flue_shape *shape, const flue_force *force,
                                    flue_id *id);

/* These get and set a force's parameters. The points that you get belong to the simulation, and are
 * valid until the force is next set or removed. */
FLUE_API flue_status flue_get_force(flue_sim *sim, flue_id id, flue_force *force);
FLUE_API flue_status flue_set_force(flue_sim *sim, flue_id id, const flue_force *force);

/* ---- Painting ------------------------------------------------------------------------------- */

enum { FLUE_BRUSH_PAINT, FLUE_BRUSH_WALL, FLUE_BRUSH_ERASE, FLUE_BRUSH_POUR };

/* Painting raises the fields to the stroke's values along its middle, and less towards its edge.
 * Its velocity stirs liquids too, and on waves it makes ripples. Erasing removes smoke, heat, fuel,
 * liquid and painted walls. Pouring is flue_pour in the stroke's shape. */
typedef struct flue_stroke {
    uint32_t size;
    int32_t brush;                    /* FLUE_BRUSH_PAINT */
    float from[3], to[3];             /* m; 0 */
    float radius;                     /* m; 0.03 */
    float density, temperature, fuel; /* 0 */
    float velocity[3];                /* m/s; 0 */
    float color[3];                   /* 1 1 1 */
    int32_t liquid;                   /* the number of the liquid to pour; 0 */
    float dent;                       /* m by which it presses waves down; 0 */
} flue_stroke;

FLUE_API flue_status flue_paint(flue_sim *sim, const flue_stroke *stroke);

/* ---- Bodies: particles, balls and springs --------------------------------------------------- */

enum {
    FLUE_BODY_TRACERS, /* massless particles */
    FLUE_BODY_DROPS,   /* particles with gravity and drag: rain, dust */
    FLUE_BODY_EMBERS,  /* drops that glow, light fuel, and die on cooling to 200 K */
    FLUE_BODY_BALLS,   /* collide with all other balls */
    FLUE_BODY_SPRINGS  /* up to 512 points, joined by springs */
};

typedef struct flue_point {
    float position[3], velocity[3]; /* m and m/s */
    int32_t pinned;                 /* 1 holds it in place, in FLUE_BODY_SPRINGS */
} flue_point;

typedef struct flue_spring {
    int32_t ends[2]; /* indices of points */
    float length;    /* m, at rest */
    float share;     /* multiplies the body's stiffness and damping; usually 1 */
} flue_spring;

/* Part of a closed surface that holds gas: a triangle, or in 2D a segment. All of a body's faces
 * must have the same winding. */
typedef struct flue_face {
    int32_t corners[3]; /* indices of points; 2D uses the first two */
} flue_face;

/* A set of points of one kind. Balls and springs stay inside the grid. Particles die on leaving it,
 * and others take their places in the arrays. The air moves only tracers until you set a drag. */
typedef struct flue_body {
    uint32_t size;
    int32_t kind;         /* FLUE_BODY_TRACERS */
    float radius;         /* m; particles use it only for drawing; 0.002 */
    float color[3];       /* for a renderer; 1 1 1 */
    float gravity;        /* m/s^2 downwards; 9.81 */
    float drag;           /* 1/s; 0 */
    float quadratic_drag; /* 1/m; 0 */
    float restitution;    /* 0.3 */
    float friction;       /* 0.3 */

    /* Particles. */
    int32_t capacity;    /* the most alive at once; 10000 */
    int32_t burst;       /* born at the start; 0 */
    float rate;          /* born per second; 0 */
    float velocity[3];   /* m/s at birth; 0 */
    float spread;        /* m/s of random velocity at birth; 0 */
    float lifetime;      /* s; 1e9 */
    int32_t dies_on_hit; /* 1 kills a particle at a solid; 0, so it bounces */
    float temperature;   /* K of an ember at birth; 1400 */
    float cooling;       /* 1/s; 0.5 */
    int32_t seed;        /* 0 */

    /* Balls and springs. */
    float mass;       /* kg of each point; 0.01 */
    float max_speed;  /* m/s; faster balls are slowed, and faster springs are reset; 50 */
    float stiffness;  /* N/m; 100 */
    float damping;    /* N s/m; 0 */
    float pressure;   /* Pa of the gas within the faces, at their starting volume; 0 */
    float attraction; /* N m^2 between a spring's ends, over their distance squared; 0 */

    /* The points, springs and faces that it starts with. They are copied. */
    int32_t point_count, spring_count, face_count;
    const flue_point *points;
    const flue_spring *springs;
    const flue_face *faces;

    /* For particles: the smoke, heat and fuel that each leaves behind it, as an emitter of
     * trail_radius would. */
    float trail_density, trail_temperature, trail_fuel; /* 0 */
    float trail_radius;                                 /* m; 0, to suit the cells */
    float trail_taper; /* the fraction of that radius that it loses in a lifetime; 0 */
    float trail_noise; /* the fraction by which that radius varies along the way; 0 */
} flue_body;

/* Adds a body, and sets *id unless `id` is NULL. Particles are born inside `source`, or in burning
 * cells if that is NULL. A simulation can have 4096 bodies. */
FLUE_API flue_status flue_add_body(flue_sim *sim, const flue_shape *source, const flue_body *body,
                                   flue_id *id);

/* These get and set a body's parameters. Setting leaves its kind, capacity, burst, points, springs
 * and faces as they are. */
FLUE_API flue_status flue_get_body(flue_sim *sim, flue_id id, flue_body *body);
FLUE_API flue_status flue_set_body(flue_sim *sim, flue_id id, const flue_body *body);

/* Pulls one point of balls or springs to `target` during each step. A NULL target lets it go, with
 * the velocity that it has. */
FLUE_API flue_status flue_grab(flue_sim *sim, flue_id id, int32_t point, const float target[3]);

/* A body's points, as arrays of `count` floats. They are valid until the next call that changes the
 * simulation. */
typedef struct flue_body_view {
    uint32_t size;
    int32_t count;
    int32_t resets;           /* times that it has blown up */
    const float *position[3]; /* the third is NULL in 2D */
    const float *velocity[3]; /* NULL for tracers */
    const float *age;         /* s, of particles */
    const float *temperature; /* K; NULL except for embers */
} flue_body_view;

FLUE_API flue_status flue_view_body(flue_sim *sim, flue_id id, flue_body_view *points);

/* Gives a body's kinetic plus potential energy in joules, with heights measured from y = 0. */
FLUE_API flue_status flue_body_energy(flue_sim *sim, flue_id id, double *energy);

/* ---- Liquids -------------------------------------------------------------------------------- */

enum { FLUE_MAX_LIQUIDS = 8 };

/* What a liquid is made of. Two liquids never mix, even if they are made of the same. */
typedef struct flue_liquid {
    uint32_t size;
    float density;         /* kg/m^3; 1000 */
    float viscosity;       /* m^2/s; 0 */
    float surface_tension; /* N/m against the air; between two liquids, the sum of theirs; 0 */
    float elasticity;      /* Pa, the shear modulus; 0 */
    float relaxation;      /* 1/s at which the elastic stress fades; 1 */
    float color[3];        /* for a renderer: its tint; 1 1 1, which is drawn as plain water */
    float clarity; /* for a renderer: m over which light takes the tint; 0, to suit the grid */
} flue_liquid;

/* Adds a liquid, with none of it in the grid yet. Liquids are numbered from 0 in the order of these
 * calls, and *number is set unless `number` is NULL. */
FLUE_API flue_status flue_add_liquid(flue_sim *sim, const flue_liquid *liquid, int32_t *number);
FLUE_API flue_status flue_get_liquid(flue_sim *sim, int32_t number, flue_liquid *liquid);
FLUE_API flue_status flue_set_liquid(flue_sim *sim, int32_t number, const flue_liquid *liquid);

/* Fills a shape with a liquid at once, where it is inside the grid and outside solids. It replaces
 * any liquid that is there. `velocity` is in m/s, or NULL for rest. */
FLUE_API flue_status flue_pour(flue_sim *sim, const flue_shape *shape, int32_t liquid,
                               const float velocity[3]);

/* Liquid flows through a tap's shape at this velocity, so the volume that it gives in a second is
 * the speed times the shape's cross-section. With no velocity, it runs down at the speed of a fall
 * through the shape's own width. */
typedef struct flue_tap {
    uint32_t size;
    int32_t liquid;    /* its number; 0 */
    float velocity[3]; /* m/s; turns with the shape; 0 */
    float start, stop; /* s; 0 and 1e9 */
} flue_tap;

/* A drain removes all liquid that enters its shape. */
typedef struct flue_drain {
    uint32_t size;
    float start, stop; /* s; 0 and 1e9 */
} flue_drain;

/* These add a tap or a drain, and set *id unless `id` is NULL. Both move as emitters do. */
FLUE_API flue_status flue_add_tap(flue_sim *sim, const flue_shape *shape, const flue_tap *tap,
                                  flue_id *id);
FLUE_API flue_status flue_add_drain(flue_sim *sim, const flue_shape *shape, const flue_drain *drain,
                                    flue_id *id);
FLUE_API flue_status flue_get_tap(flue_sim *sim, flue_id id, flue_tap *tap);
FLUE_API flue_status flue_set_tap(flue_sim *sim, flue_id id, const flue_tap *tap);
FLUE_API flue_status flue_get_drain(flue_sim *sim, flue_id id, flue_drain *drain);
FLUE_API flue_status flue_set_drain(flue_sim *sim, flue_id id, const flue_drain *drain);

/* The particles of all liquids, as arrays of `count` floats. Their order changes in every step. The
 * arrays are valid until the next call that changes the simulation. */
typedef struct flue_liquid_view {
    uint32_t size;
    int32_t liquid_count;     /* of those that have been added */
    int32_t count;            /* of particles */
    float spacing;            /* m; each particle stands for a cube, or a square, of this side */
    const float *position[3]; /* m; the third is NULL in 2D */
    const float *velocity[3]; /* m/s */
    const float *liquid;      /* the number of each one's liquid; NULL while there is only one */
    const float *foam;        /* from 0 to 1 */
} flue_liquid_view;

FLUE_API flue_status flue_view_liquids(flue_sim *sim, flue_liquid_view *particles);

/* Measures how fast its neighbours circle each particle, in m/s, for a renderer. `swirl` gets one
 * value for each particle, in the order of flue_view_liquids, and `count` must be that view's.
 *
 * Each neighbour's relative speed is weighted by a Gaussian, which peaks where that velocity is at
 * right angles to the line between the two. `width` is its standard deviation, from 1 to 90
 * degrees. This call uses the simulation's scratch memory, so it must not overlap with any other.
 */
FLUE_API flue_status flue_liquid_swirl(flue_sim *sim, float width, float *swirl, size_t count);

/* ---- Waves ---------------------------------------------------------------------------------- */

/* A water surface that obeys the shallow-water equations, over the bed in FLUE_FIELD_BED. */
typedef struct flue_waves {
    uint32_t size;
    float depth;       /* m at rest, where the bed is 0; 1 */
    float gravity;     /* m/s^2; 9.81 */
    float drag;        /* 1/s at which the water slows; 0 */
    float rain;        /* drops per second, over the whole grid; 0 */
    float drop_radius; /* m, of the dent that a drop makes; 0.05 */
    float drop_dent;   /* m, its depth; 0.01 */
    int32_t seed;      /* of the rain; 0 */
} flue_waves;

/* The first call turns a 2D grid into a water surface, seen from above, and cannot be undone. It
 * empties the air's fields, and FLUE_FIELD_U and FLUE_FIELD_V become the water's velocity. Such a
 * grid holds no liquids. Later calls change the waves' parameters. */
FLUE_API flue_status flue_set_waves(flue_sim *sim, const flue_waves *waves);

/* Gives a depth of 0 if the simulation has no waves. */
FLUE_API flue_status flue_get_waves(flue_sim *sim, flue_waves *waves);

/* ---- Saving --------------------------------------------------------------------------------- */

/* Saves the whole state, with an attachment of your own that may be empty. With a NULL `data` it
 * only sets *size to the bytes needed; otherwise *size is the size of `data`, and becomes the bytes
 * used. */
FLUE_API flue_status flue_save(flue_sim *sim, const void *attachment, size_t attachment_size,
                               void *data, size_t *size);

/* Creates a simulation that goes on exactly as the saved one would. `host`, `attachment` and
 * `attachment_size` may be NULL. *attachment points into `data`. */
FLUE_API flue_status flue_load(const void *data, size_t size, const flue_host *host, flue_sim **sim,
                               const void **attachment, size_t *attachment_size, flue_error *error);

/* ---- Fields and queries --------------------------------------------------------------------- */

enum {
    FLUE_FIELD_U, /* m/s of air or liquid, on the faces across x; one more entry along that axis */
    FLUE_FIELD_V,
    FLUE_FIELD_W,
    FLUE_FIELD_DENSITY,
    FLUE_FIELD_TEMPERATURE,
    FLUE_FIELD_FUEL,
    FLUE_FIELD_RED, /* the smoke's colour times its density; absent while all smoke is white */
    FLUE_FIELD_GREEN,
    FLUE_FIELD_BLUE,
    FLUE_FIELD_FLAME,    /* fuel burnt per second; this and the next two cannot be written */
    FLUE_FIELD_PRESSURE, /* m^2/s^2, over the air's density; the frame's mean if obstacles move */
    FLUE_FIELD_DISTANCE, /* m to the nearest solid, negative inside; levels off a few cells out */

    FLUE_FIELD_HEIGHT, /* m of the waves' surface above rest; where it is dry, that of the bed */
    FLUE_FIELD_BED,    /* m above the level floor, which lies flue_waves.depth below rest */

    /* These cannot be written. */
    FLUE_FIELD_LIQUID,          /* the fraction of a cell that any liquid fills */
    FLUE_FIELD_LIQUID_DISTANCE, /* m to the liquids' surface, as for FLUE_FIELD_DISTANCE */
    FLUE_FIELD_LIQUID_PRESSURE, /* Pa above the air's */
    FLUE_FIELD_FOAM,            /* from 0 to 1 */
    FLUE_FIELD_OXYGEN,          /* its fraction by volume, in the physical model */
    FLUE_FIELD_GAS_DENSITY,     /* over the ambient air's, in the physical model */
    /* This plus a liquid's number is the distance to that liquid's own surface. It is absent while
     * there is only one liquid. */
    FLUE_FIELD_DISTANCE_TO_LIQUID = 1000,
    /* This plus a field from FLUE_FIELD_DENSITY to FLUE_FIELD_FLAME is that field on the fine cells
     * of flue_grid.detail. With a detail of 1 it is the field itself. */
    FLUE_FIELD_FINE = 2000
};

/* The value at (x, y, z) is scale * data[x * stride[0] + y * stride[1] + z * stride[2]]. The scale
 * is 1 except for pressures and distances. A view is valid until the next call that changes the
 * simulation. */
typedef struct flue_view {
    uint32_t size;
    int32_t count[3];
    const float *data; /* NULL if the simulation has no need of this field */
    int64_t stride[3];
    double scale;
    /* Where data[0] lies in the whole grid, counted in this field's cells. It is 0 without
     * flue_grid.follow. */
    int32_t first[3];
    float cell_size; /* m; smaller for a fine field */
} flue_view;

FLUE_API flue_status flue_view_field(flue_sim *sim, int32_t field, flue_view *view);

/* Replaces a field with `count` packed values, x fastest. They cover the whole grid, even if only a
 * window of it is simulated. Smoke keeps its colour when its density is set. */
FLUE_API flue_status flue_set_field(flue_sim *sim, int32_t field, const float *values,
                                    size_t count);

/* Interpolates a field at `count` points of three floats each. Outside the grid the edge is
 * continued, or wrapped round if it is periodic. An absent field gives what it would hold. */
FLUE_API flue_status flue_sample(flue_sim *sim, int32_t field, const float *points, size_t count,
                                 float *values);

/* Gives the field's integral over the grid's volume, or its area in 2D. */
FLUE_API flue_status flue_total(flue_sim *sim, int32_t field, double *total);

/* Gives the fraction of light that gets from one point to the other through smoke of this
 * extinction, in 1/m per unit of density. Solids cast no shadow here. */
FLUE_API flue_status flue_transmittance(flue_sim *sim, const float from[3], const float to[3],
                                        float extinction, float *transmittance);

typedef struct flue_info {
    uint32_t size;
    int32_t dimensions;
    int32_t cells[3]; /* cells[2] is 1 in 2D, for loops; flue_get_grid has it as 0 */
    int32_t threads;
    int32_t isa;
    float cell_size; /* m */
    double time;     /* s */
    uint64_t steps;  /* substeps so far */
    uint64_t bytes;  /* allocated */
    /* On a grid that follows the smoke, `cells` are its window's. Otherwise `first` is 0, and `box`
     * is the same as `cells`. */
    int32_t first[3]; /* the window's lowest cell */
    int32_t box[3];   /* the cells of the whole grid */
} flue_info;

FLUE_API flue_status flue_get_info(flue_sim *sim, flue_info *info);

/* Gives a hash of the simulated values. Within one version of Flue it is the same on any thread
 * count and instruction set. */
FLUE_API flue_status flue_state_hash(flue_sim *sim, uint64_t *hash);

/* What this process may use of the machine. */
typedef struct flue_machine {
    uint32_t size;
    int32_t cores;
    int32_t hardware_threads;
    int32_t default_threads; /* the cores, within any CPU quota and OMP_NUM_THREADS */
    float cpu_quota;         /* in cores; 0 if there is none */
    uint32_t isas;           /* bit 1 << FLUE_ISA_ for each that runs here */
    uint64_t memory;         /* bytes */
} flue_machine;

FLUE_API flue_status flue_get_machine(flue_machine *machine);

/* ---- Describing the structs ----------------------------------------------------------------- */

/* The structs that start with their size. */
enum {
    FLUE_STRUCT_GRID,
    FLUE_STRUCT_HOST,
    FLUE_STRUCT_SETTINGS,
    FLUE_STRUCT_STATS,
    FLUE_STRUCT_SHAPE,
    FLUE_STRUCT_EMITTER,
    FLUE_STRUCT_OBSTACLE,
    FLUE_STRUCT_STROKE,
    FLUE_STRUCT_VIEW,
    FLUE_STRUCT_INFO,
    FLUE_STRUCT_MACHINE,
    FLUE_STRUCT_BODY,
    FLUE_STRUCT_BODY_VIEW,
    FLUE_STRUCT_LIQUID,
    FLUE_STRUCT_TAP,
    FLUE_STRUCT_DRAIN,
    FLUE_STRUCT_LIQUID_VIEW,
    FLUE_STRUCT_WAVES,
    FLUE_STRUCT_FORCE
};

enum {
    FLUE_TYPE_INT,    /* int32_t */
    FLUE_TYPE_CHOICE, /* int32_t, the place of a word among the choices */
    FLUE_TYPE_CELLS,  /* three int32_t */
    FLUE_TYPE_FLOAT,
    FLUE_TYPE_VECTOR, /* three floats, and so are the next two */
    FLUE_TYPE_ANGLES,
    FLUE_TYPE_COLOR
};

/* One member of a struct, for editors and file readers. The library owns it, and later versions may
 * add members at its end. */
typedef struct flue_param {
    const char *section, *name; /* as in a scene file */
    const char *unit, *help;
    const char *choices; /* words with '|' between; for a float, a word that means 0; or NULL */
    int32_t type;
    uint32_t offset;
    uint32_t switch_offset; /* of an int32_t that must be 1 for this member to count; or 0 */
    double min, max, initial;
} flue_param;

/* Describes a parameter of a FLUE_STRUCT_. Returns NULL past the struct's last one. A newer
 * library also describes members that lie beyond the `size` of your struct. */
FLUE_API const flue_param *flue_get_param(int32_t which, int32_t index);

/* A parameter's value at one time. A parameter that is a single number uses only value[0]. */
typedef struct flue_key {
    double time; /* s */
    float value[3];
} flue_key;

/* Animates the member of the struct `data` that `param` describes. Call it before each step, and
 * then pass the struct on to the simulation.
 *
 * The keys must be in order of time, and in the parameter's range. They are joined by straight
 * lines, or with `smooth` by a curve that never overshoots, and the first and the last are held.
 * The member is set to that curve's mean between the times `from` and `to`, or to its value if they
 * are equal. The struct's `size` is not read, so make sure that the member lies within it. */
FLUE_API flue_status flue_animate(const flue_param *param, const flue_key *keys, size_t count,
                                  int32_t smooth, double from, double to, void *data,
                                  flue_error *error);

/* Fills `size` bytes with a struct's defaults. The functions below call it for you. */
FLUE_API flue_status flue_init(int32_t which, void *data, size_t size);

#define FLUE_DEFINE_INIT(type, which) \
    static inline void flue_##type##_init(flue_##type *data) { \
        (void)flue_init(which, data, sizeof *data); \
    }
FLUE_DEFINE_INIT(grid, FLUE_STRUCT_GRID) /* flue_grid_init */
FLUE_DEFINE_INIT(host, FLUE_STRUCT_HOST) /* flue_host_init, and so on */
FLUE_DEFINE_INIT(settings, FLUE_STRUCT_SETTINGS)
FLUE_DEFINE_INIT(stats, FLUE_STRUCT_STATS)
FLUE_DEFINE_INIT(shape, FLUE_STRUCT_SHAPE)
FLUE_DEFINE_INIT(emitter, FLUE_STRUCT_EMITTER)
FLUE_DEFINE_INIT(obstacle, FLUE_STRUCT_OBSTACLE)
FLUE_DEFINE_INIT(stroke, FLUE_STRUCT_STROKE)
FLUE_DEFINE_INIT(view, FLUE_STRUCT_VIEW)
FLUE_DEFINE_INIT(info, FLUE_STRUCT_INFO)
FLUE_DEFINE_INIT(machine, FLUE_STRUCT_MACHINE)
FLUE_DEFINE_INIT(body, FLUE_STRUCT_BODY)
FLUE_DEFINE_INIT(body_view, FLUE_STRUCT_BODY_VIEW)
FLUE_DEFINE_INIT(liquid, FLUE_STRUCT_LIQUID)
FLUE_DEFINE_INIT(tap, FLUE_STRUCT_TAP)
FLUE_DEFINE_INIT(drain, FLUE_STRUCT_DRAIN)
FLUE_DEFINE_INIT(liquid_view, FLUE_STRUCT_LIQUID_VIEW)
FLUE_DEFINE_INIT(waves, FLUE_STRUCT_WAVES)
FLUE_DEFINE_INIT(force, FLUE_STRUCT_FORCE)
#undef FLUE_DEFINE_INIT

#ifdef __cplusplus
}
#endif

#endif

/* Ray tracing of a 3D scene with liquids, which bend rays and so cannot be marched in packets.
 * Positions and distances are in cells, with the cells' centres at whole numbers. */
#ifndef TOOLS_LIB_RENDER_TRACER_H
#define TOOLS_LIB_RENDER_TRACER_H

#include "tools/lib/render/liquids.h"
#include "tools/lib/render/ripples.h"
#include "tools/lib/render/volume.h"

#define FLOOR_HEIGHT (-0.5f)
#define FAR_AWAY 1e9f /* the distance to nothing */

enum { SPHERES_PER_GROUP = 16 };

typedef struct SphereGroup {
    float center[3][SPHERES_PER_GROUP];
    float radius_squared[SPHERES_PER_GROUP]; /* negative in an unused place */
} SphereGroup;

typedef struct Ball {
    Vec3 center;
    rgba color;
    float radius;
    uint32_t order; /* along a Morton curve */
} Ball;

/* A tree of two levels. Sphere k of the bounds holds group k, whose spheres are balls. */
typedef struct Balls {
    int count;
    Ball *list;
    SphereGroup *groups, *bounds;
} Balls;

/* The sun's light on the floor, as a multiple of what falls in the open. */
typedef struct FloorLight {
    Image map; /* its columns run along x and its rows along z; it has no pixels if it is unused */
    Vec3 corner; /* the place of pixel (0, 0) */
    float texel; /* cells from one pixel to the next */
} FloorLight;

typedef struct Tracer {
    const Frame *frame;
    DrawnLiquids liquids;
    SmoothField solids; /* without values if there are none, or the pass leaves them out */
    Balls balls;
    const Volume *gas; /* NULL without smoke or flame */
    Vec3 toward_sun;
    Vec3 grid_end; /* the grid's upper corner */

    /* For each cell, laid out like a SmoothField: its Chebyshev distance to one that a surface of a
     * liquid or a solid may pass through. */
    uint8_t *clearance;
    float min_step; /* of a ray near a surface */

    int bricks[3]; /* along each axis */
    /* For each brick's corner: how much of the light from above reaches it, and in alpha the slope
     * of the ripples near it. */
    const rgba *daylight;
    rgba ripple_phases[RIPPLE_SETS];
    FloorLight floor_light;
    bool has_floor, has_tank;
    int eye_medium;   /* the liquid that the camera is in, or AIR */
    rgba backdrop[2]; /* the light that gives the background's bottom and top */
} Tracer;

/* ---- Finding surfaces (hits.c, traced_balls.c) ---- */

typedef enum HitKind {
    HIT_NOTHING,
    HIT_INTERFACE, /* between two liquids, or one and the air */
    HIT_GLASS,     /* a side of the grid, with liquid against it */
    HIT_SOLID,
    HIT_BALL,
    HIT_FLOOR
} HitKind;

typedef struct Hit {
    HitKind kind;
    float t; /* along the ray */
    Vec3 position;
    Vec3 normal; /* for shading; it faces the ray */
    Vec3 lift;   /* at an interface: the true normal, which the shading one is a smoother form of */
    int beyond;  /* at an interface or glass: the liquid on the other side, or AIR */
    rgba color;  /* of a solid or a ball */
} Hit;

/* The part of a ray that is inside the grid. It misses unless `enter` is below `leave`. */
typedef struct Crossing {
    float enter, leave;
    Vec3 enters, leaves; /* the same, between the two sides across each axis */
} Crossing;

INLINE Crossing cross_grid(const Tracer *tracer, Ray ray) {
    const Vec3 direction = ray.direction;
    const Vec3 inverse = 1 / choose(direction * direction > 1e-12f, direction, (Vec3){0} + 1e-6f);
    const Vec3 lower = (-0.5f - ray.origin) * inverse,
               upper = (tracer->grid_end - ray.origin) * inverse;
    const Vec3 enters = choose(lower < upper, lower, upper),
               leaves = choose(lower < upper, upper, lower);
    return (Crossing){
        .enter = brightest(enters), .leave = dimmest(leaves), .enters = enters, .leaves = leaves};
}

/* Returns the axis across which a ray enters or leaves. */
INLINE int axis_of(Vec3 distances, float t) {
    return distances[0] == t ? 0 : distances[1] == t ? 1 : 2;
}

bool find_clearance(Frame *frame, Tracer *tracer);
bool gather_balls(Frame *frame, Balls *balls);

/* Makes the hit that of a ball, if the ray meets one sooner. */
void hit_balls(const Balls *balls, Ray ray, Hit *hit);

/* Finds the first surface along a ray that starts in a liquid or in AIR. */
Hit next_hit(const Tracer *tracer, Ray ray, int medium);

/* Whether a ray meets a solid or a ball, if it goes straight through any liquid. */
bool meets_opaque(const Tracer *tracer, Ray ray);

/* A ray leaves a hit from this far off its surface, so as not to meet that again. */
#define SURFACE_OFFSET 0.04f

INLINE Vec3 offset_from(const Hit *hit) {
    return (hit->kind == HIT_INTERFACE ? hit->lift : hit->normal) * SURFACE_OFFSET;
}

INLINE Ray ray_back_from(const Hit *hit, Vec3 direction) {
    return (Ray){.origin = hit->position + offset_from(hit), .direction = direction};
}

INLINE Ray ray_through(const Hit *hit, Vec3 direction) {
    return (Ray){.origin = hit->position - offset_from(hit), .direction = direction};
}

/* ---- Light (liquid_light.c, traced_gas.c) ---- */

/* Fills in the daylight and the floor's light. */
bool light_liquids(Frame *frame, Tracer *tracer);

/* Returns how much of the sun's light reaches the start of a ray towards it. */
rgba sunlight_along(const Tracer *tracer, Ray to_sun, int medium);

/* Returns the fraction of the sun's light that solids, balls and smoke leave at a position. */
float unshadowed_share(const Tracer *tracer, Vec3 position);

/* Tilts the normal of a hit on a liquid's surface, by a ray from the air. */
void add_ripples(const Tracer *tracer, Vec3 direction, Hit *hit);

rgba daylight_at(const Tracer *tracer, Vec3 position);
rgba sunlight_on_floor(const Tracer *tracer, Vec3 position);

/* Returns the fire's light on a surface. */
rgba fire_on_surface(const Tracer *tracer, Vec3 position, Vec3 normal);

/* What smoke and flame do along part of a ray. */
typedef struct GasLight {
    rgba scattered, emitted;
    float transmittance;
} GasLight;

/* Marches the first `length` of a ray, starting a fraction `jitter` of a step in. */
GasLight march_gas(const Tracer *tracer, Ray ray, float length, float jitter);

/* ---- The surroundings (studio.c) ---- */

/* Returns the light from far away in a direction, as a glossy surface mirrors it. */
rgba sky_light(const Tracer *tracer, Vec3 direction);

/* Returns the light of two tall lamps to either side. Nothing hides them, so they give a gloss even
 * to an upright stream, which would otherwise mirror only the floor. */
rgba strip_light(const Tracer *tracer, Vec3 direction);

/* Returns the background that is seen in a direction. */
rgba backdrop_light(const Tracer *tracer, Vec3 direction);

/* Returns the floor's premultiplied colour, averaged over a patch `blur` cells wide. */
rgba shade_floor(const Tracer *tracer, Vec3 position, float blur);

/* Returns the light from the edges of the glass tank along the first `length` of a ray, which is
 * `blur` cells wide. It is premultiplied. */
rgba tank_edges(const Tracer *tracer, Ray ray, float length, float blur);

/* ---- Paths (paths.c) ---- */

typedef struct TracedPixel {
    rgba scattered, emitted; /* as in the layers */
    float t;                 /* to the first surface */
} TracedPixel;

/* Follows a ray from the eye, which is `blur` cells wide. `jitter` is for march_gas. */
TracedPixel trace_pixel(const Tracer *tracer, Ray ray, float blur, float jitter);

#endif

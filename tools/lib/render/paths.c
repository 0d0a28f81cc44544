/* Follows a ray from the eye through liquids (Whitted, 1980).
 *
 * At an interface the path goes on with the refracted ray, or with the reflected one if there is no
 * other. The share that the first surface reflects is traced as a path of its own, and later ones
 * mirror only the sky. Inside a liquid, light fades by the Beer-Lambert law, and what is lost is
 * replaced by the liquid's own colour. */
#include "tools/lib/render/rays.h"
#include "tools/lib/render/tracer.h"

enum { MAX_INTERFACES = 8, MAX_MIRRORED_INTERFACES = 2 };
#define MIN_THROUGHPUT 0.01f

/* Light inside a liquid comes from all round, so this share of the sun's counts. */
#define SUN_IN_LIQUID 0.5f
#define GLOW_IN_LIQUID 0.1f /* and this share lights the shadowed side of what is in it */

/* Light travels under the skin of foam and of a cloudy liquid. So it wraps this far round them, and
 * a liquid takes from the least to the most of the sun, by how it faces it. */
#define WRAP 0.5f
#define LEAST_SUN 0.4f
#define MOST_SUN 1.4f

/* Bubbles are sampled only in the first few cells under the surface. */
enum { BUBBLE_SAMPLES = 4 };
#define BUBBLE_STEP 1.5f
#define BUBBLE_OPACITY 2.5f /* per reference length */

/* How much of a liquid's tint its bubbles and its foam take. */
#define BUBBLE_TINT 0.5f
#define FOAM_TINT 0.12f

/* A bright line where the surface climbs the glass, this many cells wide. */
#define MENISCUS_WIDTH 0.45f
#define MENISCUS_COVER 0.3f

#define FOAM_COVER 0.7f /* leaves room for its bubbles to show */

#define GLOSS 0.03f /* the share of the sky that solids and balls mirror head on */

typedef struct Path {
    Ray ray;
    int medium;
    rgba throughput; /* the share of the light ahead that reaches the eye */
    rgba scattered, emitted;
    float blur, jitter;
    rgba surface_sun; /* the sun's light where it entered the liquid that it is in */
    bool is_bent;     /* it has met a liquid, so the background behind it is not the pixel's */
} Path;

/* Puts a premultiplied colour in front of whatever the path meets later. */
INLINE void add_layer(Path *path, rgba color) {
    path->scattered += path->throughput * color;
    path->throughput *= 1 - color[CHANNEL_ALPHA];
}

INLINE void cross_air(const Tracer *tracer, Path *path, float length) {
    if (tracer->gas) {
        const GasLight gas = march_gas(tracer, path->ray, length, path->jitter);
        path->emitted += path->throughput * gas.emitted;
        add_layer(path, gas.scattered + UNIT_ALPHA * (1 - gas.transmittance));
    }
}

/* Returns the mean cover of foam along part of a ray, times its length. */
INLINE float foam_along(const Tracer *tracer, const Path *path, float length) {
    const SmoothField *foam = &tracer->liquids.foam;
    const int samples = MIN((int)(length / BUBBLE_STEP) + 1, BUBBLE_SAMPLES);
    const float step = MIN(length / (float)samples, 2 * BUBBLE_STEP);
    float total = 0;
    for (int k = 0; k < samples; k++) {
        const Vec3 position = point_along(path->ray, ((float)k + 0.5f) * step);
        if (foam->values[nearest_cell(foam, position)] > 0) {
            total += foam_cover(tracer->frame, smooth_value_at(foam, position));
        }
    }
    return total * step;
}

INLINE void cross_liquid(const Tracer *tracer, Path *path, float length) {
    const Frame *frame = tracer->frame;
    const Medium *medium = &tracer->liquids.media[path->medium];
    /* Most of the scattered light comes from within one optical depth. */
    const float typical = 1 / (2 / MAX(length, 1e-3f) + dimmest(medium->extinction));
    const Vec3 position = point_along(path->ray, typical);
    rgba light = diffuse_light(frame, path->surface_sun * SUN_IN_LIQUID);
    if (tracer->gas) {
        light += fire_on_surface(tracer, position, UPWARDS) * SUN_IN_LIQUID;
    }
    /* The daylight is too coarse for the skin of an opaque liquid, which is fully lit. */
    light *=
        mix_colors(WHITE, daylight_at(tracer, position), smoothstep(typical / (2 * BRICK_SIZE)));

    const float bubbles =
        opacity_of_depth(foam_along(tracer, path, length) * medium->froth * BUBBLE_OPACITY *
                         REFERENCE_LENGTHS_PER_HEIGHT / (float)frame->info.cells[1]);
    add_layer(path,
              (mix_colors(FOAM_COLOR, medium->tint, BUBBLE_TINT) * light + UNIT_ALPHA) * bubbles);
    const rgba transmittance = transmittance_of(medium->extinction * length);
    path->scattered += path->throughput * medium->albedo * light * (1 - transmittance);
    path->throughput *= transmittance;
}

INLINE rgba shade_opaque(const Tracer *tracer, const Path *path, const Hit *hit) {
    const Look *look = &tracer->frame->look;
    const float facing = dot(hit->normal, tracer->toward_sun);
    rgba sun = {0};
    if (facing > 0) {
        sun = sunlight_along(tracer, ray_back_from(hit, tracer->toward_sun), path->medium);
    }
    rgba light = rgb_of(look->ambient) * hemisphere_share(hit->normal[1]);
    if (path->medium != AIR) {
        light = (light + rgb_of(look->light_color) * GLOW_IN_LIQUID) *
                daylight_at(tracer, hit->position);
    }
    light += rgb_of(look->light_color) * sun * facing;
    if (tracer->gas) {
        light += fire_on_surface(tracer, hit->position, hit->normal);
    }
    rgba color = hit->color * light;
    if (hit->kind == HIT_BALL && path->medium == AIR) {
        color += sky_light(tracer, reflect(path->ray.direction, hit->normal)) * GLOSS;
    }
    return color + UNIT_ALPHA;
}

/* Lights the surface that a path meets from the air, and adds the foam on it. */
INLINE void light_surface(const Tracer *tracer, Path *path, const Hit *hit) {
    const Frame *frame = tracer->frame;
    const DrawnLiquids *liquids = &tracer->liquids;
    const float facing = MAX(dot(hit->normal, tracer->toward_sun) + WRAP, 0.0f) / (1 + WRAP);
    const float shadow = unshadowed_share(tracer, hit->position + hit->normal * 0.5f);
    path->surface_sun = WHITE * (mix(LEAST_SUN, MOST_SUN, facing) * shadow);

    const Spline spline = spline_at(&liquids->surface, hit->position);
    float cover = 0;
    if (hit->kind == HIT_GLASS) {
        const float width = MAX(MENISCUS_WIDTH, path->blur);
        cover = smoothstep(1 + spline_value(&liquids->surface, &spline) / width) * MENISCUS_COVER *
                MENISCUS_WIDTH / width;
    } else {
        cover = foam_cover(frame, spline_value(&liquids->foam, &spline)) *
                liquids->media[hit->beyond].froth * FOAM_COVER;
    }
    if (cover > 0) {
        const rgba color = mix_colors(FOAM_COLOR, liquids->media[hit->beyond].tint, FOAM_TINT);
        rgba light = foam_light(frame, facing * facing * shadow);
        if (tracer->gas) {
            light += fire_on_surface(tracer, hit->position, hit->normal);
        }
        add_layer(path, (color * light + UNIT_ALPHA) * cover);
    }
}

INLINE float index_of(const Tracer *tracer, int medium) {
    return medium == AIR ? 1 : tracer->liquids.media[medium].refractive_index;
}

/* Takes a path over an interface. Returns the path that is reflected there, and that it leaves. */
INLINE Path cross_interface(const Tracer *tracer, Path *path, Hit *hit) {
    if (path->medium == AIR) {
        if (hit->kind == HIT_INTERFACE) {
            add_ripples(tracer, path->ray.direction, hit);
        }
        light_surface(tracer, path, hit);
    }
    const Refraction refraction =
        refract(path->ray.direction, hit->normal,
                index_of(tracer, path->medium) / index_of(tracer, hit->beyond));
    path->is_bent = true;
    Path mirrored = *path;
    mirrored.ray = ray_back_from(hit, reflect(path->ray.direction, hit->normal));
    mirrored.scattered = mirrored.emitted = (rgba){0};
    if (refraction.reflectance == 1) {
        path->ray = mirrored.ray;
        mirrored.throughput = (rgba){0};
        return mirrored;
    }
    mirrored.throughput *= refraction.reflectance;
    path->throughput *= 1 - refraction.reflectance;
    path->ray = ray_through(hit, refraction.direction);
    path->medium = hit->beyond;
    return mirrored;
}

/* Returns a guess at the light along a path that is not followed any further. */
INLINE rgba distant_light(const Tracer *tracer, const Path *path) {
    const Vec3 direction = path->ray.direction;
    const Look *look = &tracer->frame->look;
    if (path->medium != AIR) {
        return path->throughput * tracer->liquids.media[path->medium].albedo *
               diffuse_light(tracer->frame, WHITE * SUN_IN_LIQUID);
    }
    const rgba floor = rgb_of(look->ground) * diffuse_light(tracer->frame, WHITE * 0.5f);
    return path->throughput *
           mix_colors(sky_light(tracer, direction), floor, smoothstep(-2 * direction[1]));
}

/* Takes a path to its next surface. Returns false if it ends there. */
INLINE bool advance(const Tracer *tracer, Path *path, Hit *hit) {
    *hit = next_hit(tracer, path->ray, path->medium);
    if (tracer->has_tank && !path->is_bent) {
        add_layer(path, tank_edges(tracer, path->ray, hit->t, path->blur));
    }
    if (path->medium == AIR) {
        cross_air(tracer, path, hit->t);
    } else {
        cross_liquid(tracer, path, hit->t);
    }
    if (hit->kind == HIT_FLOOR) {
        const float slant = 1 / sqrtf(fabsf(path->ray.direction[1]));
        add_layer(path,
                  shade_floor(tracer, hit->position, path->blur * slant * (path->is_bent ? 2 : 1)));
    } else if (hit->kind == HIT_SOLID || hit->kind == HIT_BALL) {
        add_layer(path, shade_opaque(tracer, path, hit));
    }
    return hit->kind == HIT_INTERFACE || hit->kind == HIT_GLASS;
}

/* Follows a path on from an interface. Returns false if it gave up before the path's end. */
VECTORISED static bool follow(const Tracer *tracer, Path *path, int interfaces) {
    for (int k = 0; k < interfaces && brightest(path->throughput) > MIN_THROUGHPUT; k++) {
        Hit hit;
        if (!advance(tracer, path, &hit)) {
            return true;
        }
        const Path mirrored = cross_interface(tracer, path, &hit);
        path->scattered += distant_light(tracer, &mirrored);
    }
    return false;
}

/* Adds what the first surface mirrors. A preview traces that only if there is a fire to see. */
INLINE void add_reflection(const Tracer *tracer, Path *path, Path mirrored) {
    const bool is_traced = tracer->gas || tracer->frame->request.quality == QUALITY_FINAL;
    const rgba share = mirrored.throughput;
    mirrored.throughput = WHITE;
    if (is_traced && follow(tracer, &mirrored, MAX_MIRRORED_INTERFACES)) {
        mirrored.scattered += mirrored.throughput * sky_light(tracer, mirrored.ray.direction);
    } else {
        mirrored.scattered += distant_light(tracer, &mirrored);
    }
    path->scattered += share * mirrored.scattered;
    path->emitted += share * mirrored.emitted;
}

/* For PASS_MOTION, in which a liquid is opaque. */
INLINE rgba trace_motion(const Tracer *tracer, Path *path, Hit *hit) {
    *hit = next_hit(tracer, path->ray, AIR);
    cross_air(tracer, path, hit->t);
    if (hit->kind != HIT_NOTHING) {
        add_layer(path, liquid_motion(tracer->frame, hit->position - hit->normal));
    }
    return path->scattered + see_through(path->throughput);
}

VECTORISED TracedPixel trace_pixel(const Tracer *tracer, Ray ray, float blur, float jitter) {
    Path path = {.ray = ray,
                 .medium = tracer->eye_medium,
                 .throughput = WHITE,
                 .blur = blur,
                 .jitter = jitter};
    if (path.medium != AIR) {
        path.surface_sun = WHITE * SUN_IN_LIQUID;
        path.is_bent = true;
    }
    Hit hit;
    if (tracer->frame->request.pass == PASS_MOTION) {
        const rgba motion = trace_motion(tracer, &path, &hit);
        return (TracedPixel){.scattered = motion, .t = hit.t};
    }
    if (advance(tracer, &path, &hit)) {
        const Path mirrored = cross_interface(tracer, &path, &hit);
        add_reflection(tracer, &path, mirrored);
        if (hit.kind == HIT_INTERFACE) {
            path.scattered += mirrored.throughput * strip_light(tracer, mirrored.ray.direction);
        }
        if (!follow(tracer, &path, MAX_INTERFACES)) {
            path.scattered += distant_light(tracer, &path);
            path.throughput = (rgba){0};
        } else if (tracer->frame->request.pass == PASS_ALL) {
            add_layer(&path, sky_light(tracer, path.ray.direction) + UNIT_ALPHA);
        }
    }
    return (TracedPixel){.scattered = path.scattered + see_through(path.throughput),
                         .emitted = path.emitted,
                         .t = hit.kind == HIT_FLOOR ? FAR_AWAY : hit.t};
}

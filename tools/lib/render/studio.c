/* What surrounds a 3D scene with liquids. A clear liquid has no look of its own, so it needs a
 * floor to refract, and a sky with bright shapes in it to mirror. */
#include "tools/lib/render/tiles.h"
#include "tools/lib/render/tracer.h"

/* The floor is whole out to the first of these, in the grid's longest sides, and gone at the last.
 */
#define FLOOR_FADE_START 0.55f
#define FLOOR_FADE_END 2.1f

/* The sky's brightness, as a multiple of the ambient light. Water mirrors only 2% of it head on. */
#define SKY_COLOR ((rgba){1.3f, 1.8f, 2.5f, 0})

/* The backdrop gives way to the sky at this sine of the height, and there the sky brightens in a
 * step. Ripples mirror that edge as the rings and streaks that the eye knows water by. */
#define CANOPY_HEIGHT 0.42f
#define CANOPY_EDGE 0.06f
#define CANOPY_GAIN 3.0f

/* The sun is a disc with a halo, as a multiple of its light. The sizes are 1 - cos(angle). */
#define SUN_BRIGHTNESS 160
#define SUN_SIZE 0.004f
#define HALO_BRIGHTNESS 5
#define HALO_SIZE 0.12f

/* Two soft lamps stand behind the scene, to the camera's left and right, and a little higher than a
 * level surface would mirror. So it is the slopes of waves that catch them. */
#define LAMP_BRIGHTNESS 60
#define LAMP_SIZE 0.007f
static const float lamps[][3] = {{0.52f, 0.62f, -0.59f}, {-0.72f, 0.5f, -0.48f}};

#define STRIP_BRIGHTNESS 14
#define STRIP_WIDTH 0.2f /* radians to either side of its middle */
#define STRIP_SKEW 0.4f

#define EDGE_WIDTH 0.003f /* of the tank's edges, in its heights */
#define EDGE_COLOR ((rgba){0.15f, 0.2f, 0.21f, 0.25f})

rgba backdrop_light(const Tracer *tracer, Vec3 direction) {
    /* The picture's top is at about the horizon. */
    return mix_colors(tracer->backdrop[1], tracer->backdrop[0], smoothstep(-1.5f * direction[1]));
}

/* Returns a direction's parts to the camera's right, upwards, and level towards the camera. */
INLINE Vec3 turn_to_camera(const Tracer *tracer, Vec3 direction) {
    const Vec3 right = vec3_of(tracer->frame->camera.right);
    return (Vec3){dot(direction, right), direction[1],
                  direction[2] * right[0] - direction[0] * right[2], 0};
}

VECTORISED rgba sky_light(const Tracer *tracer, Vec3 direction) {
    const Look *look = &tracer->frame->look;
    const float canopy = smoothstep((direction[1] - CANOPY_HEIGHT) / CANOPY_EDGE);
    const rgba sky =
        mix_colors(backdrop_light(tracer, direction), rgb_of(look->ambient) * SKY_COLOR,
                   smoothstep(direction[1] / CANOPY_HEIGHT)) *
        (1 + CANOPY_GAIN * canopy);
    const float from_sun = 1 - dot(direction, tracer->toward_sun);
    const float halo = MAX(1 - from_sun / HALO_SIZE, 0.0f);
    float brightness =
        SUN_BRIGHTNESS * smoothstep(1 - from_sun / SUN_SIZE) + HALO_BRIGHTNESS * halo * halo * halo;
    const Vec3 from_camera = turn_to_camera(tracer, direction);
    for (int k = 0; k < COUNT_OF(lamps); k++) {
        const float from_lamp = 1 - dot(from_camera, normalize(vec3_of(lamps[k])));
        const float falloff = 1 / (1 + from_lamp / LAMP_SIZE);
        brightness += LAMP_BRIGHTNESS * falloff * falloff;
    }
    return sky + rgb_of(look->light_color) * brightness;
}

rgba strip_light(const Tracer *tracer, Vec3 direction) {
    const Vec3 seen = turn_to_camera(tracer, direction);
    const float level = sqrtf(seen[0] * seen[0] + seen[2] * seen[2]);
    /* One is on the left and a little in front, and the other on the right and a little behind. */
    const float off_line = fabsf(seen[2] + STRIP_SKEW * seen[0]) / (level + 1e-6f);
    return rgb_of(tracer->frame->look.light_color) *
           (STRIP_BRIGHTNESS * smoothstep(1 - off_line / STRIP_WIDTH) * smoothstep(4 * level - 3));
}

VECTORISED rgba shade_floor(const Tracer *tracer, Vec3 position, float blur) {
    const Frame *frame = tracer->frame;
    const Look *look = &frame->look;
    const Vec3 size = tracer->grid_end + WHITE * 0.5f;
    const Vec3 from_corner = position + WHITE * 0.5f;
    const Vec3 from_middle = (from_corner - size / 2) * (Vec3){1, 0, 1, 0};
    const float distance = sqrtf(dot(from_middle, from_middle)) / brightest(size);
    const float fade =
        smoothstep((FLOOR_FADE_END - distance) / (FLOOR_FADE_END - FLOOR_FADE_START));
    if (!(fade > 0)) {
        return (rgba){0};
    }
    rgba light = rgb_of(look->ambient) + rgb_of(look->light_color) * tracer->toward_sun[1] *
                                             sunlight_on_floor(tracer, position);
    if (tracer->gas) {
        light += fire_on_surface(tracer, position, UPWARDS);
    }
    if (look->tiles > 0) {
        const float scale = look->tiles / size[1];
        light *= tile_pattern(from_corner[0] * scale, from_corner[2] * scale, blur * scale);
    }
    return (rgb_of(look->ground) * light + UNIT_ALPHA) * (fade * fade);
}

/* Returns how much of a ray an edge covers, where it crosses the side that faces along an axis. */
INLINE float edge_cover(const Tracer *tracer, Ray ray, float t, int axis, float blur) {
    const Vec3 position = point_along(ray, t);
    const float width = MAX(EDGE_WIDTH * tracer->grid_end[1], blur);
    float cover = 0;
    for (int k = 1; k < 3; k++) {
        const int across = (axis + k) % 3;
        const float gap = MIN(position[across] + 0.5f, tracer->grid_end[across] - position[across]);
        /* The distance between two lines: the ray, and the edge along the third axis. */
        const float a = ray.direction[axis], b = ray.direction[across];
        const float distance = fabsf(gap * a) / sqrtf(a * a + b * b + 1e-12f);
        cover = MAX(cover, smoothstep(1 - distance / width));
    }
    return cover * EDGE_WIDTH * tracer->grid_end[1] / width;
}

VECTORISED rgba tank_edges(const Tracer *tracer, Ray ray, float length, float blur) {
    const Crossing grid = cross_grid(tracer, ray);
    /* A ray that just misses the grid may still be within its own width of an edge. */
    if (grid.enter > grid.leave + 6 * blur) {
        return (rgba){0};
    }
    const float slack = 1; /* the ray may end on the very side that it crosses */
    float cover = 0;
    if (grid.enter > 0 && grid.enter < length + slack) {
        cover = edge_cover(tracer, ray, grid.enter, axis_of(grid.enters, grid.enter), blur);
    }
    if (grid.leave > slack && grid.leave < length + slack) {
        cover =
            MAX(cover, edge_cover(tracer, ray, grid.leave, axis_of(grid.leaves, grid.leave), blur));
    }
    return EDGE_COLOR * (diffuse_light(tracer->frame, WHITE) + UNIT_ALPHA) * cover;
}

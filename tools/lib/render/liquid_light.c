/* How light gets through liquids in 3D.
 *
 * The floor's shadows and caustics come from one lattice of rays from the sun. Each is tinted by
 * the liquid that it crosses, is bent where it first meets a surface, and leaves its light where it
 * lands. Other surfaces send a straight ray to the sun. The light that the liquid itself scatters
 * is the daylight, which comes straight down and fades with depth. */
#include "tools/lib/render/tracer.h"

enum { MAX_INTERFACES = 6 }; /* a ray of light goes straight on after this many */
enum { ROWS_PER_BATCH = 4 };

/* The floor's map has about this many pixels along the grid's longest side, by quality. */
static const float texels_per_side[] = {
    [QUALITY_DRAFT] = 40, [QUALITY_LIVE] = 64, [QUALITY_FINAL] = 224};
#define MAP_MARGIN 0.15f /* of that side, round the shadow, for light that is bent out of it */
#define MAX_SHADOW 1.5f  /* in such sides; a lower sun's shadow is cut off */
#define MIN_SUN_HEIGHT 0.02f

/* In radians. Steep surfaces would spread the lattice of rays so far that each one showed. */
#define MAX_BEND 0.16f

/* Light that is scattered is not lost, so a liquid's shadow is this much of its optical depth. */
#define SHADOW_DEPTH 0.7f

/* Ripples have at most this slope, and half of it at this share of the fall speed. */
#define RIPPLE_SLOPE 0.08f
#define RIPPLE_SPEED 0.2f

INLINE rgba shadow_of(const Tracer *tracer, int medium, float length) {
    return medium == AIR ? WHITE
                         : WHITE * transmittance_of(tracer->liquids.media[medium].extinction *
                                                    (length * SHADOW_DEPTH));
}

/* Returns the fraction of the light that smoke lets through. */
static float smoke_shadow(const Tracer *tracer, Ray ray, float length) {
    if (!tracer->gas) {
        return 1;
    }
    return powf(march_gas(tracer, ray, length, 0.5f).transmittance, tracer->frame->look.shadow);
}

rgba sunlight_along(const Tracer *tracer, Ray to_sun, int medium) {
    rgba light = WHITE * smoke_shadow(tracer, to_sun, FAR_AWAY);
    for (int k = 0; k < MAX_INTERFACES; k++) {
        const Hit hit = next_hit(tracer, to_sun, medium);
        if (hit.kind != HIT_INTERFACE && hit.kind != HIT_GLASS) {
            return hit.kind == HIT_NOTHING ? light : (rgba){0};
        }
        light *= shadow_of(tracer, medium, hit.t);
        medium = hit.beyond;
        to_sun = ray_through(&hit, to_sun.direction);
    }
    return light;
}

float unshadowed_share(const Tracer *tracer, Vec3 position) {
    const Ray to_sun = {.origin = position, .direction = tracer->toward_sun};
    return meets_opaque(tracer, to_sun) ? 0 : smoke_shadow(tracer, to_sun, FAR_AWAY);
}

/* ---- The floor ---- */

/* Light on its way to the floor's map. */
typedef struct Photon {
    rgba light;
    float column, row;
} Photon;

/* Returns the direction of sunlight under a surface, less the bend that a level one would give it.
 * So it stays parallel to the light that comes in through the glass, and leaves no seam. */
static Vec3 bend_sunlight(const Tracer *tracer, Hit hit) {
    const Vec3 down = -tracer->toward_sun;
    add_ripples(tracer, down, &hit);
    const float ratio = 1 / tracer->liquids.media[hit.beyond].refractive_index;
    const Vec3 bend =
        refract(down, hit.normal, ratio).direction - refract(down, UPWARDS, ratio).direction;
    return normalize(down + bend * (MAX_BEND / (MAX_BEND + sqrtf(dot(bend, bend)))));
}

static Photon trace_photon(const Tracer *tracer, int column, int row) {
    const FloorLight *floor = &tracer->floor_light;
    const Vec3 target = floor->corner + (Vec3){(float)column, 0, (float)row, 0} * floor->texel;
    const float height = 2 * (tracer->grid_end[1] + 1); /* balls may be above the grid */
    Ray ray = {.origin = target + tracer->toward_sun * (height / tracer->toward_sun[1]),
               .direction = -tracer->toward_sun};
    Photon photon = {.light = WHITE * smoke_shadow(tracer, ray, FAR_AWAY)};
    int medium = AIR;
    bool is_bent = false;
    for (int k = 0; k < MAX_INTERFACES; k++) {
        const Hit hit = next_hit(tracer, ray, medium);
        photon.light *= shadow_of(tracer, medium, hit.t);
        if (hit.kind == HIT_FLOOR) {
            break;
        }
        if (hit.kind != HIT_INTERFACE && hit.kind != HIT_GLASS) {
            return (Photon){0};
        }
        const bool bends = !is_bent && medium == AIR && hit.kind == HIT_INTERFACE;
        ray = ray_through(&hit, bends ? bend_sunlight(tracer, hit) : ray.direction);
        is_bent |= bends;
        medium = hit.beyond;
    }
    const float t = (ray.origin[1] - FLOOR_HEIGHT) / MAX(-ray.direction[1], MIN_SUN_HEIGHT);
    const Vec3 landing = (point_along(ray, t) - floor->corner) / floor->texel;
    photon.column = landing[0];
    photon.row = landing[2];
    return photon;
}

static void trace_photon_rows(const Frame *frame, const void *context, int first, int end,
                              rgba *scratch) {
    (void)scratch;
    const Tracer *tracer = context;
    const int width = tracer->floor_light.map.width;
    Photon *photons = frame->renderer->buffers[BUFFER_PHOTONS].data;
    for (int row = first; row < end; row++) {
        for (int column = 0; column < width; column++) {
            photons[(ptrdiff_t)row * width + column] = trace_photon(tracer, column, row);
        }
    }
}

/* Shares a photon's light among 4 by 4 pixels with the cubic B-spline. With a narrower filter the
 * lattice of rays would show wherever it is stretched. */
INLINE void land_photon(const Image *map, const Photon *photon) {
    if (!(photon->column >= 1 && photon->column < (float)(map->width - 2) && photon->row >= 1 &&
          photon->row < (float)(map->height - 2))) {
        return;
    }
    const int column = (int)photon->column, row = (int)photon->row;
    const rgba across = spline_weights(photon->column - (float)column);
    const rgba along = spline_weights(photon->row - (float)row);
    for (int y = 0; y < SPLINE_TAPS; y++) {
        rgba *pixels = image_row(map, row - 1 + y) + column - 1;
        for (int x = 0; x < SPLINE_TAPS; x++) {
            pixels[x] += photon->light * (across[x] * along[y]);
        }
    }
}

/* The outermost pixels get too few photons, and are not used. */
enum { MAP_BORDER = 4 };

static bool light_floor(Frame *frame, Tracer *tracer) {
    FloorLight *floor = &tracer->floor_light;
    const Vec3 size = tracer->grid_end + WHITE * 0.5f;
    const float side = brightest(size);
    floor->texel = side / texels_per_side[frame->request.quality];
    const float margin = MAP_MARGIN * side + MAP_BORDER * floor->texel;
    int texels[3];
    for (int axis = 0; axis < 3; axis += 2) {
        const float reach = -tracer->toward_sun[axis] / tracer->toward_sun[1] * size[1];
        const float shadow = CLAMP(reach, -MAX_SHADOW * side, MAX_SHADOW * side);
        floor->corner[axis] = MIN(shadow, 0.0f) - margin;
        texels[axis] = (int)((size[axis] + fabsf(shadow) + 2 * margin) / floor->texel);
    }
    floor->corner[1] = FLOOR_HEIGHT;

    Buffer *buffers = frame->renderer->buffers;
    const size_t count = (size_t)texels[0] * (size_t)texels[2];
    CHECK(image_in_buffer(&floor->map, &buffers[BUFFER_FLOOR_LIGHT], texels[0], texels[2],
                          frame->problem));
    CHECK(buffer_reserve(&buffers[BUFFER_PHOTONS], count * sizeof(Photon), frame->problem));
    CHECK(parallel_rows(frame, texels[2], ROWS_PER_BATCH, 0, trace_photon_rows, tracer));
    /* On one thread, so that the sums have one order. */
    memset(floor->map.pixels, 0, count * sizeof(rgba));
    const Photon *photons = buffers[BUFFER_PHOTONS].data;
    for (size_t k = 0; k < count; k++) {
        land_photon(&floor->map, &photons[k]);
    }
    return true;
}

INLINE rgba mix_four(const rgba *first, ptrdiff_t pitch, float across, float along) {
    return mix_colors(mix_colors(first[0], first[1], across),
                      mix_colors(first[pitch], first[pitch + 1], across), along);
}

VECTORISED rgba sunlight_on_floor(const Tracer *tracer, Vec3 position) {
    const FloorLight *floor = &tracer->floor_light;
    if (!floor->map.pixels) {
        return (rgba){0};
    }
    const Vec3 place = (position - floor->corner) / floor->texel;
    const float inside = MIN(MIN(place[0], (float)floor->map.width - 1 - place[0]),
                             MIN(place[2], (float)floor->map.height - 1 - place[2]));
    if (!(inside > MAP_BORDER)) {
        return WHITE;
    }
    const int column = (int)place[0], row = (int)place[2];
    const rgba light = mix_four(image_row(&floor->map, row) + column, floor->map.width,
                                place[0] - (float)column, place[2] - (float)row);
    const float fade = MAP_MARGIN * texels_per_side[tracer->frame->request.quality];
    return mix_colors(WHITE, light, smoothstep((inside - MAP_BORDER) / fade));
}

/* ---- Daylight ---- */

/* The corners of the bricks are in packed planes, with one to spare along each axis. */
INLINE ptrdiff_t corner_index(const Tracer *tracer, int x, int y, int z) {
    return x + (tracer->bricks[0] + 1) * (y + (ptrdiff_t)(tracer->bricks[1] + 1) * z);
}

/* Ripples grow with the speed of the nearest liquid, up to a limit. */
static float roughness_at(const Tracer *tracer, Vec3 position) {
    const Frame *frame = tracer->frame;
    const SmoothField *surface = &tracer->liquids.surface;
    const Spline spline = spline_at(surface, position);
    const float outside = MAX(spline_value(surface, &spline) + 1, 0.0f);
    const Vec3 inside = position - normalize(spline_gradient(surface, &spline)) * outside;
    const Vec3 velocity = velocity_near(frame, inside);
    const float speed = sqrtf(dot(velocity, velocity)) / fall_speed(frame);
    return frame->look.ripples * RIPPLE_SLOPE * speed / (speed + RIPPLE_SPEED);
}

/* A row of this job is a plane of corners at one z. */
static void light_corners(const Frame *frame, const void *context, int first, int end,
                          rgba *scratch) {
    (void)scratch;
    const Tracer *tracer = context;
    rgba *daylight = frame->renderer->buffers[BUFFER_DAYLIGHT].data;
    for (int z = first; z < end; z++) {
        for (int x = 0; x <= tracer->bricks[0]; x++) {
            rgba depth = {0};
            for (int y = tracer->bricks[1] * BRICK_SIZE; y >= 0; y--) {
                const Vec3 position = {(float)(x * BRICK_SIZE), (float)y, (float)(z * BRICK_SIZE)};
                if (y % BRICK_SIZE == 0) {
                    daylight[corner_index(tracer, x, y / BRICK_SIZE, z)] =
                        daylight_under(depth) + UNIT_ALPHA * roughness_at(tracer, position);
                }
                if (y < frame->info.cells[1]) {
                    depth += optical_depth_of_cell(&tracer->liquids, position);
                }
            }
        }
    }
}

INLINE rgba blend_corners(const Tracer *tracer, Vec3 position) {
    const Vec3 place = clamp_to_grid(&tracer->liquids.surface, position) / (float)BRICK_SIZE;
    const CellIndices brick = __builtin_convertvector(place, CellIndices);
    const Vec3 t = place - __builtin_convertvector(brick, Vec3);
    const rgba *near = tracer->daylight + corner_index(tracer, brick[0], brick[1], brick[2]);
    const ptrdiff_t pitch = corner_index(tracer, 0, 1, 0);
    return mix_colors(mix_four(near, pitch, t[0], t[1]),
                      mix_four(near + corner_index(tracer, 0, 0, 1), pitch, t[0], t[1]), t[2]);
}

VECTORISED rgba daylight_at(const Tracer *tracer, Vec3 position) {
    return blend_corners(tracer, position) * WHITE;
}

VECTORISED void add_ripples(const Tracer *tracer, Vec3 direction, Hit *hit) {
    const float roughness = blend_corners(tracer, hit->position)[CHANNEL_ALPHA] *
                            tracer->liquids.media[hit->beyond].froth;
    const Vec3 slope = ripple_slope(hit->position, tracer->ripple_phases) * roughness;
    /* At a glancing angle, a tilt would turn the surface away from the ray. */
    const float facing = smoothstep(-4 * dot(direction, hit->normal));
    hit->normal = normalize(hit->normal + (slope - hit->normal * dot(slope, hit->normal)) * facing);
}

/* A ripple moves as a wave in deep water does, with a frequency of sqrt(g k). */
static void set_ripple_phases(const Frame *frame, Tracer *tracer) {
    for (int set = 0; set < RIPPLE_SETS; set++) {
        const rgba *numbers = ripple_wave_numbers[set];
        const rgba squares =
            numbers[0] * numbers[0] + numbers[1] * numbers[1] + numbers[2] * numbers[2];
        for (int k = 0; k < 4; k++) {
            const double turns_per_metre = sqrtf(squares[k]) / frame->info.cell_size;
            const double turns = sqrt(GRAVITY * turns_per_metre / (2 * M_PI)) * frame->info.time;
            tracer->ripple_phases[set][k] = (float)(turns - floor(turns));
        }
    }
}

bool light_liquids(Frame *frame, Tracer *tracer) {
    set_ripple_phases(frame, tracer);
    for (int axis = 0; axis < 3; axis++) {
        tracer->bricks[axis] = frame->info.cells[axis] / BRICK_SIZE + 1;
    }
    const int planes = tracer->bricks[2] + 1;
    Buffer *buffer = &frame->renderer->buffers[BUFFER_DAYLIGHT];
    CHECK(buffer_reserve(buffer, sizeof(rgba) * (size_t)corner_index(tracer, 0, 0, planes),
                         frame->problem));
    tracer->daylight = buffer->data;
    CHECK(parallel_rows(frame, planes, ROWS_PER_BATCH, 0, light_corners, tracer));
    const bool sun_lights_floor = tracer->has_floor && tracer->toward_sun[1] > MIN_SUN_HEIGHT;
    return !sun_lights_floor || light_floor(frame, tracer);
}

/* What is too fine for the surface to show. A particle outside the surface is drawn as a few
 * droplets, and one under it that carries foam as a few bubbles. They move with the liquid, which
 * gives foam a texture that a field on the grid cannot. */
#include "tools/lib/render/liquids.h"
#include "tools/lib/render/ripples.h"
#include "tools/lib/render/strokes.h"

enum { PARTICLES_PER_BATCH = 8192 };

/* By quality: the specks that stand for a particle, and the most particles that get any. */
static const int specks_per_particle[] = {
    [QUALITY_DRAFT] = 1, [QUALITY_LIVE] = 1, [QUALITY_FINAL] = 3};
enum { MAX_PARTICLES_DRAWN = 1 << 19 };

/* Distances from the surface, in cells. A droplet grows to its full size between the first two, so
 * that it does not pop into view. In 3D, a bubble deeper than the last is not drawn. */
#define DROPLET_START 0.2f
#define DROPLET_FULL 0.7f
#define BUBBLE_DEPTH 0.7f

/* The largest radii, and the longest streak, in the particles' spacing. */
#define DROPLET_RADIUS 0.36f
#define BUBBLE_RADIUS 0.24f
#define MAX_STREAK 1.0f
#define SCATTER 1.6f /* of the smaller specks round the particle, likewise */

#define MIN_FOAM 0.08f   /* a particle with less has no bubble */
#define MIN_PIXELS 0.55f /* anything smaller is drawn fainter, not thinner */
#define SHUTTER_SECONDS 0.0015f
#define OPACITY_2D 0.8f
#define OPACITY_3D 0.45f /* less, since many overlap */

/* Specks vary smoothly with a seed. If that changed faster they would flicker, and if slower their
 * neighbours would look alike. */
#define SEEDS_PER_FALL_SPEED 40
#define SEEDS_PER_FOAM 7

/* Spray shadows itself. The way to the sun is sampled this often, and this many cells apart. */
enum { SHADOW_SAMPLES = 4 };
#define SHADOW_STEP 1.7f
#define SPRAY_SHADOW 4.0f /* the optical depth of a sample that is full of liquid */

/* What all the specks of a particle share. */
typedef struct Specks {
    rgba color;
    float position[3], streak[3]; /* m */
    float radius;                 /* m; 0 if there is nothing to draw */
    float scatter;                /* m */
    float seed;
} Specks;

typedef struct Spray {
    const DrawnLiquids *liquids;
    uint8_t *has_specks; /* for each particle */
    int count;           /* of those that are drawn */
    int32_t *drawn;      /* their indices */
    Specks *specks;
} Spray;

VECTORISED static void find_particles(const Frame *shared, const void *context, int first, int end,
                                      rgba *scratch) {
    (void)scratch;
    const Frame local = *shared; /* see RowsJob */
    const Frame *frame = &local;
    const Spray *spray = context;
    const flue_liquid_view particles = spray->liquids->particles;
    const SmoothField surface = spray->liquids->surface;
    const float deepest_bubble = frame->camera.is_flat ? -INFINITY : -BUBBLE_DEPTH;
    for (int k = first; k < end; k++) {
        float point[3];
        read_vector(particles.position, k, point);
        const Vec3 position = position_in_cells(frame, point);
        const bool has_foam = particles.foam[k] * frame->look.foam > MIN_FOAM;
        const float level = has_foam ? deepest_bubble : DROPLET_START;
        /* The nearest cell is nearly right, and rules most particles out. */
        spray->has_specks[k] = surface.values[nearest_cell(&surface, position)] > level - 0.7f &&
                               smooth_value_at(&surface, position) > level;
    }
}

INLINE float sun_on_spray(const Frame *frame, Vec3 position) {
    if (frame->camera.is_flat) {
        return 0.7f;
    }
    float filled = 0;
    for (int k = 1; k <= SHADOW_SAMPLES; k++) {
        const Vec3 sample = position + vec3_of(frame->toward_light) * ((float)k * SHADOW_STEP);
        filled += frame->fields[FLUE_FIELD_LIQUID].data[index_of_nearest_cell(frame, sample)];
    }
    return 1 / (1 + SPRAY_SHADOW * MAX(filled, 0.0f));
}

INLINE Specks specks_of(const Frame *frame, const DrawnLiquids *liquids, int k) {
    const flue_liquid_view *particles = &liquids->particles;
    Specks specks = {0};
    float velocity[3];
    read_vector(particles->position, k, specks.position);
    read_vector(particles->velocity, k, velocity);
    if (is_behind_surface(frame, specks.position, 2 * BUBBLE_DEPTH * frame->info.cell_size)) {
        return specks;
    }
    const Vec3 position = position_in_cells(frame, specks.position);
    const float distance = smooth_value_at(&liquids->surface, position);
    const float as_droplet =
        smoothstep((distance - DROPLET_START) / (DROPLET_FULL - DROPLET_START));
    const Medium *medium = &liquids->media[particles->liquid ? (int)particles->liquid[k] : 0];
    const float foam = smoothstep(particles->foam[k] * frame->look.foam * medium->froth - MIN_FOAM);
    specks.radius =
        MAX(DROPLET_RADIUS * as_droplet, BUBBLE_RADIUS * sqrtf(foam)) * particles->spacing;
    const float speed = sqrtf(dot3(velocity, velocity));
    const float seconds = MIN(SHUTTER_SECONDS, MAX_STREAK * particles->spacing / (speed + 1e-9f));
    for (int axis = 0; axis < 3; axis++) {
        specks.streak[axis] = velocity[axis] * seconds * as_droplet;
    }
    /* Particles have no identity, but in flight each keeps its horizontal velocity. */
    specks.seed = SEEDS_PER_FALL_SPEED * (velocity[0] + 1.6f * velocity[2]) / fall_speed(frame) +
                  SEEDS_PER_FOAM * particles->foam[k];

    specks.scatter = SCATTER * medium->froth * particles->spacing;
    const float whiteness = mix(0.35f, 0.9f, foam) * medium->froth;
    specks.color = mix_colors(mix_colors(medium->albedo / 2, medium->tint, medium->froth),
                              FOAM_COLOR, whiteness) *
                       foam_light(frame, sun_on_spray(frame, position)) *
                       exp2f(frame->look.exposure) +
                   UNIT_ALPHA;
    if (frame->request.pass == PASS_MOTION) {
        specks.color = motion_in_pixels_at(frame, vec3_of(specks.position), velocity);
    }
    specks.color *= frame->camera.is_flat ? OPACITY_2D : OPACITY_3D;
    if (liquids->has_gas) {
        specks.color *= transmittance_to_eye(frame, specks.position);
    }
    return specks;
}

VECTORISED static void shade_particles(const Frame *frame, const void *context, int first, int end,
                                       rgba *scratch) {
    (void)scratch;
    const Spray *spray = context;
    for (int k = first; k < end; k++) {
        spray->specks[k] = specks_of(frame, spray->liquids, spray->drawn[k]);
    }
}

/* The first speck is at the particle, and the rest are smaller and scattered round it. */
static void add_specks(Frame *frame, const Specks *specks) {
    for (int n = 0; n < specks_per_particle[frame->request.quality]; n++) {
        const rgba random =
            wave_of((rgba){1, 1.37f, 0.71f, 1.93f} * (specks->seed + 3.7f * (float)n));
        float head[3], tail[3];
        for (int axis = 0; axis < 3; axis++) {
            head[axis] = specks->position[axis] + (n > 0 ? random[axis] * specks->scatter : 0);
            tail[axis] = head[axis] - specks->streak[axis];
        }
        const float chance = fabsf(random[3] + random[n]) / 2; /* cubed, so that few are large */
        const float size =
            n == 0 ? mix(0.35f, 1, chance * chance * chance) : mix(0.15f, 0.35f, chance);
        Stroke *stroke = add_stroke(frame, tail, head, specks->radius * size, 0, specks->color);
        if (stroke->radius < MIN_PIXELS) {
            stroke->color *= stroke->radius * stroke->radius / (MIN_PIXELS * MIN_PIXELS);
            stroke->radius = MIN_PIXELS;
        }
    }
}

/* Lists the particles that have specks, or an even share of them if they are too many. */
static bool list_particles(Frame *frame, Spray *spray) {
    const int particles = spray->liquids->particles.count;
    int found = 0;
    for (int k = 0; k < particles; k++) {
        found += spray->has_specks[k];
    }
    const int every = found / MAX_PARTICLES_DRAWN + 1;
    const size_t room = (size_t)(found / every) + 1;
    Buffer *buffer = &frame->renderer->buffers[BUFFER_SPECKS];
    CHECK(buffer_reserve(buffer, room * (sizeof(Specks) + sizeof(int32_t)), frame->problem));
    spray->specks = buffer->data;
    spray->drawn = (int32_t *)(spray->specks + room);
    const uint8_t *next = spray->has_specks, *end = next + particles;
    for (int k = 0; k < found; k++, next++) {
        next = memchr(next, 1, (size_t)(end - next));
        if (k % every == 0) {
            spray->drawn[spray->count++] = (int32_t)(next - spray->has_specks);
        }
    }
    return true;
}

bool add_spray(Frame *frame, const DrawnLiquids *liquids) {
    const flue_liquid_view *particles = &liquids->particles;
    Buffer *buffer = &frame->renderer->buffers[BUFFER_PARTICLES];
    CHECK(buffer_reserve(buffer, (size_t)particles->count + 1, frame->problem));
    Spray spray = {.liquids = liquids, .has_specks = buffer->data};
    CHECK(parallel_rows(frame, particles->count, PARTICLES_PER_BATCH, 0, find_particles, &spray));
    CHECK(list_particles(frame, &spray));
    CHECK(parallel_rows(frame, spray.count, PARTICLES_PER_BATCH / 8, 0, shade_particles, &spray));
    CHECK(reserve_strokes(frame, (size_t)spray.count *
                                     (size_t)specks_per_particle[frame->request.quality]));
    /* The particles are in order of z, which is near enough to that of their depth. */
    const bool is_from_behind = frame->camera.back[2] < 0;
    for (int k = 0; k < spray.count; k++) {
        const Specks *specks = &spray.specks[is_from_behind ? spray.count - 1 - k : k];
        if (specks->radius > 0) {
            add_specks(frame, specks);
        }
    }
    return true;
}

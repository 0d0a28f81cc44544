/* What is too fine for the surface to show. A particle outside the surface is drawn as a droplet,
 * and one under it that carries foam as a bubble. Both move with the liquid, which gives foam a
 * texture that a field on the grid cannot. */
#include "tools/lib/render/liquids.h"
#include "tools/lib/render/strokes.h"

enum { PARTICLES_PER_BATCH = 8192, MAX_SPECKS = 1 << 19 };

/* Distances from the surface, in cells. A droplet grows to its full size between the first two, so
 * that it does not pop into view. In 3D, a bubble deeper than the last is not drawn. */
#define DROPLET_START 0.05f
#define DROPLET_FULL 0.6f
#define BUBBLE_DEPTH 0.9f

/* Radii, in the particles' spacing. */
#define DROPLET_RADIUS 0.42f
#define BUBBLE_RADIUS 0.3f

#define MIN_FOAM 0.12f  /* a particle with less has no bubble */
#define MIN_PIXELS 0.6f /* anything smaller is drawn fainter, not thinner */
#define SHUTTER_SECONDS 0.004f
#define MAX_STREAK 3.0f /* in the particles' spacing */
#define DROPLET_OPACITY 0.8f
#define BUBBLE_OPACITY 0.6f

typedef struct Search {
    const DrawnLiquids *liquids;
    uint8_t *is_speck; /* for each particle */
} Search;

VECTORISED static void find_specks(const Frame *frame, const void *context, int first, int end,
                                   rgba *scratch) {
    (void)scratch;
    const Search *search = context;
    const flue_liquid_view *particles = &search->liquids->particles;
    const SmoothField *surface = &search->liquids->surface;
    const float deepest_bubble = frame->camera.is_flat ? -INFINITY : -BUBBLE_DEPTH;
    for (int k = first; k < end; k++) {
        float point[3];
        read_vector(particles->position, k, point);
        const Vec3 position = position_in_cells(frame, point);
        const bool has_foam = particles->foam[k] * frame->look.foam > MIN_FOAM;
        const float level = has_foam ? deepest_bubble : DROPLET_START;
        /* The nearest cell is within one of the truth, and rules most particles out. */
        search->is_speck[k] = surface->values[nearest_cell(surface, position)] > level - 0.7f &&
                              smooth_value_at(surface, position) > level;
    }
}

static void add_speck(Frame *frame, const DrawnLiquids *liquids, int k) {
    const flue_liquid_view *particles = &liquids->particles;
    float head[3], velocity[3], tail[3];
    read_vector(particles->position, k, head);
    read_vector(particles->velocity, k, velocity);
    const float distance = smooth_value_at(&liquids->surface, position_in_cells(frame, head));
    const float as_droplet =
        smoothstep((distance - DROPLET_START) / (DROPLET_FULL - DROPLET_START));
    const float foam = smoothstep(particles->foam[k] * frame->look.foam - MIN_FOAM);
    const float radius =
        MAX(DROPLET_RADIUS * as_droplet, BUBBLE_RADIUS * sqrtf(foam)) * particles->spacing;
    const float speed = sqrtf(dot3(velocity, velocity));
    const float seconds = MIN(SHUTTER_SECONDS, MAX_STREAK * particles->spacing / (speed + 1e-9f));
    for (int axis = 0; axis < 3; axis++) {
        tail[axis] = head[axis] - velocity[axis] * seconds * as_droplet;
    }
    const float visibility = transmittance_to_eye(frame, head);
    if (visibility == 0 ||
        is_behind_surface(frame, head, 2 * BUBBLE_DEPTH * frame->info.cell_size)) {
        return;
    }
    const Medium *medium = &liquids->media[particles->liquid ? (int)particles->liquid[k] : 0];
    const rgba light = diffuse_light(frame, WHITE * 0.6f) * exp2f(frame->look.exposure);
    rgba color = mix_colors(medium->tint, FOAM_COLOR, mix(0.45f, 0.95f, foam)) * light + UNIT_ALPHA;
    if (frame->request.pass == PASS_MOTION) {
        color = motion_in_pixels(frame, velocity);
    }
    color *= mix(BUBBLE_OPACITY, DROPLET_OPACITY, as_droplet) * visibility;
    Stroke *stroke = add_stroke(frame, tail, head, radius, 0, color);
    if (stroke->radius < MIN_PIXELS) {
        stroke->color *= stroke->radius * stroke->radius / (MIN_PIXELS * MIN_PIXELS);
        stroke->radius = MIN_PIXELS;
    }
}

bool add_spray(Frame *frame, const DrawnLiquids *liquids) {
    const int count = liquids->particles.count;
    Buffer *buffer = &frame->renderer->buffers[BUFFER_PARTICLES];
    CHECK(buffer_reserve(buffer, (size_t)count, frame->problem));
    const Search search = {.liquids = liquids, .is_speck = buffer->data};
    CHECK(parallel_rows(frame, count, PARTICLES_PER_BATCH, 0, find_specks, &search));
    int specks = 0;
    for (int k = 0; k < count; k++) {
        specks += search.is_speck[k];
    }
    const int every = specks / MAX_SPECKS + 1;
    CHECK(reserve_strokes(frame, (size_t)(specks / every) + 1));
    for (int k = 0, found = 0; k < count; k++) {
        if (search.is_speck[k] && found++ % every == 0) {
            add_speck(frame, liquids, k);
        }
    }
    return true;
}

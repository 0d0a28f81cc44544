#include "tools/lib/bake/particles.h"

#include "tools/lib/bake/axes.h"
#include "tools/lib/bake/encode.h"
#include "tools/lib/render/particle_color.h"

/* The bytes of one vertex in the file. */
struct ParticleRow {
    float position[3], velocity[3]; /* m, and m per second of the film */
    float radius;                   /* m */
    float temperature;              /* K above ambient */
    float emission;                 /* multiplies the linear colour to give an ember's light */
    uint8_t color[3];               /* sRGB */
    uint8_t alpha;
};

static const char properties[] =
    "property float x\nproperty float y\nproperty float z\n"
    "property float vx\nproperty float vy\nproperty float vz\n"
    "property float radius\nproperty float temperature\nproperty float emission\n"
    "property uchar red\nproperty uchar green\nproperty uchar blue\nproperty uchar alpha\n";

bool has_particles(const Scene *scene) {
    for (size_t k = 0; k < scene->count; k++) {
        if (scene->items[k].kind == ITEM_PARTICLES) {
            return true;
        }
    }
    return false;
}

static bool is_particles(const flue_body *body) {
    return body->kind >= FLUE_BODY_TRACERS && body->kind <= FLUE_BODY_EMBERS;
}

static float sample_at(flue_sim *sim, int32_t field, const float position[3]) {
    float value = 0;
    flue_sample(sim, field, position, 1, &value);
    return value;
}

/* Tracers have the fluid's velocity. In 2D a particle is on the waves' surface, or else in the
 * middle of the slab that volumes and meshes fill. */
static void set_motion(const Play *play, const flue_body_view *points, int k, ParticleRow *row) {
    const Scene *scene = play->scene;
    flue_sim *sim = play_shown(play);
    float position[3] = {0};
    Vector velocity = {0};
    for (int axis = 0; axis < scene->dim; axis++) {
        position[axis] = points->position[axis][k];
    }
    for (int axis = 0; axis < scene->dim; axis++) {
        velocity.v[axis] = points->velocity[axis] ? points->velocity[axis][k]
                                                  : sample_at(sim, FLUE_FIELD_U + axis, position);
    }
    if (scene->dim == 2) {
        position[2] = scene->has_waves ? sample_at(sim, FLUE_FIELD_HEIGHT, position)
                                       : scene_cell_size(scene) / 2;
    }
    for (int axis = 0; axis < 3; axis++) {
        row->position[axis] = (float)baked_point(scene, position).v[axis];
        row->velocity[axis] = (float)(baked_vector(scene, velocity).v[axis] * play_speed(play));
    }
}

static uint8_t to_byte(float fraction) {
    return (uint8_t)lroundf(CLAMP(fraction, 0.0f, 1.0f) * UINT8_MAX);
}

/* An ember's light is split into a hue, whose brightest channel is 1, and a strength. */
static void set_color(const Look *look, const FlameTable *blackbody, const flue_body *body,
                      const flue_body_view *points, int k, ParticleRow *row) {
    rgba color = rgb_of(body->color);
    if (points->temperature) {
        const rgba light = ember_light(look, blackbody, points->temperature[k]);
        row->temperature = points->temperature[k];
        row->emission = brightest_channel(light);
        color = row->emission > 0 ? light / row->emission : (rgba){0};
    }
    for (int channel = 0; channel < 3; channel++) {
        row->color[channel] = to_byte(to_srgb(color[channel]));
    }
    row->alpha = to_byte(particle_fade(body, points->age[k]));
}

bool capture_particles(const Play *play, Particles *particles, Problem *problem) {
    flue_sim *sim = play_shown(play);
    size_t total = 0;
    FOR_BODY_IDS (id, sim) {
        const flue_body body = body_of(sim, id);
        total += is_particles(&body) ? (size_t)body_view_of(sim, id).count : 0;
    }
    particles->rows = allocate(total, sizeof(ParticleRow), problem);
    CHECK(particles->rows);
    FlameTable blackbody;
    flame_table_fill(&blackbody);
    FOR_BODY_IDS (id, sim) {
        const flue_body body = body_of(sim, id);
        const flue_body_view points = body_view_of(sim, id);
        for (int k = 0; is_particles(&body) && k < points.count; k++) {
            ParticleRow *row = &particles->rows[particles->count++];
            row->radius = body.radius;
            set_motion(play, &points, k, row);
            set_color(&play->look, &blackbody, &body, &points, k, row);
        }
    }
    return true;
}

bool write_particles(const char *path, const Particles *particles, Problem *problem) {
    NewFile file;
    CHECK(new_file_open(&file, path, problem));
    fprintf(file.stream, "ply\nformat binary_little_endian 1.0\nelement vertex %zu\n%send_header\n",
            particles->count, properties);
    fwrite(particles->rows, sizeof(ParticleRow), particles->count, file.stream);
    return new_file_commit(&file, false, problem);
}

#include "tools/lib/bake/look_json.h"

#include "tools/lib/bake/axes.h"
#include "tools/lib/playback/keyframes.h"
#include "tools/lib/render/material.h"
#include "tools/lib/render/soot.h"
#include "tools/lib/scene_file/schema.h"

#include <math.h>

/* The black body's hue as a ramp has these stops, in K above ambient. They are closest where it
 * bends most. */
static const float blackbody_stops[] = {400,  1000, 1600, 2200, 3000, 4000,
                                        5200, 5800, 6400, 7000, 7700};

static void write_number(FILE *stream, const char *name, double number) {
    fprintf(stream, "  \"%s\": %.7g,\n", name, number);
}

static void write_triple(FILE *stream, const char *name, double x, double y, double z) {
    fprintf(stream, "  \"%s\": [%.7g, %.7g, %.7g],\n", name, x, y, z);
}

static void write_color(FILE *stream, const char *name, const float color[3], double gain) {
    write_triple(stream, name, color[0] * gain, color[1] * gain, color[2] * gain);
}

/* These two have the axes of the VDB files. A point is in the world, so it may need more digits. */
static void write_vector(FILE *stream, const Scene *scene, const char *name,
                         const float vector[3]) {
    const Vector baked = baked_vector(scene, vector_of(vector));
    write_triple(stream, name, baked.v[0], baked.v[1], baked.v[2]);
}

static void write_point(FILE *stream, const Scene *scene, const char *name,
                        const float position[3]) {
    const Vector baked = baked_point(scene, position);
    fprintf(stream, "  \"%s\": [%.12g, %.12g, %.12g],\n", name, baked.v[0], baked.v[1], baked.v[2]);
}

/* A list of stops, each of which is a list of its position and its channels. */
static void write_ramp(FILE *stream, const char *name, const Ramp *ramp, int channels) {
    fprintf(stream, "  \"%s\": [", name);
    for (int k = 0; k < ramp->count; k++) {
        fprintf(stream, "%s[%.7g", k ? ", " : "", ramp->stops[k].position);
        for (int channel = 0; channel < channels; channel++) {
            fprintf(stream, ", %.7g", ramp->stops[k].value[channel]);
        }
        fputc(']', stream);
    }
    fputs("],\n", stream);
}

/* The flame's colours as they are drawn, which are the black body's if the look has no ramp. */
static Ramp drawn_flame_colors(const Look *look) {
    Ramp ramp = look->flame_color_ramp;
    if (ramp.count == 0) {
        for (; ramp.count < COUNT_OF(blackbody_stops); ramp.count++) {
            ramp.stops[ramp.count].position = blackbody_stops[ramp.count];
        }
    }
    for (RampStop *stop = ramp.stops; stop < ramp.stops + ramp.count; stop++) {
        const rgba color = look->flame_color_ramp.count
                               ? ramp_flame_color(look, stop->position)
                               : blackbody_hue(soot_hue_kelvin(look, stop->position));
        memcpy(stop->value, &color, sizeof stop->value);
    }
    return ramp;
}

void write_ramps_json(FILE *stream, const Look *look) {
    const Ramp flame_colors = drawn_flame_colors(look);
    write_ramp(stream, "flame_color_ramp", &flame_colors, 3);
    write_ramp(stream, "flame_opacity_ramp", &look->flame_opacity_ramp, 1);
    write_ramp(stream, "smoke_color_ramp", &look->smoke_color_ramp, 3);
    write_ramp(stream, "smoke_opacity_ramp", &look->smoke_opacity_ramp, 1);
}

/* One that has keyframes may end at 0, so this takes its strongest. */
static float burn_rate_of(const Play *play) {
    const bool varies = is_keyframed(play, library_param(FLUE_STRUCT_SETTINGS, "burn_rate"));
    return varies ? play->scene->settings.burn_rate : settings_of(play->sim).burn_rate;
}

void write_material_json(FILE *stream, const Play *play) {
    const Look mean = mean_look(play), drawn = drawn_look(&mean, play->sim);
    const Look *look = &drawn;
    const flue_info info = info_of(play->sim);
    const double cell_size = info.cell_size;
    /* The look's opacity and brightness are per this many metres, and Blender's are per metre. In
     * Blender a 2D scene is one fine cell thick. */
    const double reference_length =
        info.dimensions == 3 ? cell_size * info.box[1] / (double)REFERENCE_LENGTHS_PER_HEIGHT
                             : cell_size / play->scene->grid.detail;
    const double gain = exp2f(look->exposure);
    write_number(stream, "reference_length", reference_length);
    write_number(stream, "extinction", look->opacity / reference_length);
    write_number(stream, "flame", look->flame * gain / reference_length);
    write_number(stream, "reaction", look->reaction * gain / reference_length);
    write_number(stream, "blue", look->blue * gain / reference_length);
    write_number(stream, "flame_opacity", look->flame_opacity / gain);
    write_number(stream, "sheets", look->sheets);
    write_number(stream, "sheet_rate", sheet_burn_rate(look, burn_rate_of(play)));
    write_number(stream, "shadow", look->shadow);
    write_number(stream, "anisotropy", look->anisotropy);
    write_number(stream, "fade", look->fade);
    if (glows_by_soot(look)) {
        write_number(stream, "smoke_glow", look->soot.exposure * gain);
        write_number(stream, "typical_burn_rate", look->soot.burn_rate);
        write_number(stream, "typical_temperature", look->soot.temperature);
        write_number(stream, "soot_span", look->soot.span);
        write_number(stream, "plume_fade", plume_fade(look));
    }
}

Camera camera_of_picture(const Look *look, const flue_info *info) {
    Look picture = *look;
    picture.view = VIEW_PICTURE;
    int width = 0, height = 0;
    picture_size(&picture, info, &width, &height);
    return camera_make(&picture, info, width, height);
}

void write_camera_json(FILE *stream, const Scene *scene, const Camera *camera) {
    const int width = camera->picture[0], height = camera->picture[1];
    fprintf(stream, "  \"picture\": [%d, %d],\n", width, height);
    write_point(stream, scene, "camera_target", camera->target);
    write_vector(stream, scene, "camera_back", camera->back);
    write_vector(stream, scene, "camera_up", camera->up);
    write_number(stream, "camera_inverse_distance", camera->inverse_distance);
    write_number(stream, "view_height", (float)height / camera->scale); /* m, at the target */
}

void write_stage_json(FILE *stream, const Play *play) {
    const Scene *scene = play->scene;
    const Look look = mean_look(play);
    flue_info info = info_of(play->sim);
    const double cell_size = info.cell_size;
    const int32_t *box = info.box;
    write_point(stream, scene, "origin", (float[3]){0});
    write_triple(stream, "size", cell_size * box[0], cell_size * box[scene->has_waves ? 1 : 2],
                 scene->has_waves ? scene->waves.depth : cell_size * box[1]); /* with z up */
    write_number(stream, "dimensions", info.dimensions);
    write_color(stream, "smoke_color", look.smoke_color, 1);

    info.time = -look.film_lead; /* the script turns a camera that orbits */
    const Camera camera = camera_of_picture(&look, &info);
    write_camera_json(stream, scene, &camera);
    write_number(stream, "orbit", camera.is_flat ? 0 : look.orbit);

    const double gain = exp2f(look.exposure);
    float toward_light[3];
    light_direction(&look, toward_light);
    write_vector(stream, scene, "light", toward_light);
    write_color(stream, "light_color", look.light_color, gain);
    write_color(stream, "ambient", look.ambient, gain);
    write_color(stream, "background", look.background, 1);
    write_color(stream, "background_top", look.background_top, 1);
    write_color(stream, "ground", look.ground, camera.is_flat ? 0 : 1);
    write_number(stream, "ground_size", look.ground_size);
    write_number(stream, "glow", look.glow);
}

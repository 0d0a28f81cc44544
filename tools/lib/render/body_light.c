/* The light that reaches a body, and how much of the body the eye can see. In 3D both come from
 * rays through the coarse smoke and the solids. */
#include "tools/lib/render/flat.h"
#include "tools/lib/render/strokes.h"

#define RAY_STEP 1.0f     /* cells between samples; a longer one could miss a thin wall */
#define OPAQUE_DEPTH 8.0f /* an optical depth that nothing shows through */
#define LIQUID_DEPTH 0.9f /* stands for any liquid, since a stroke cannot be refracted */
#define SOLID_MARGIN 2    /* steps; nearer to its start, a ray may only be grazing a solid */

/* Returns the index of the window's cell at a point that is given in cells of the box, or -1. */
static ptrdiff_t index_at(const Frame *frame, Vec3 point) {
    int cell[3];
    for (int axis = 0; axis < 3; axis++) {
        cell[axis] = (int)point[axis] - frame->info.first[axis];
        if (cell[axis] < 0 || cell[axis] >= frame->info.cells[axis]) {
            return -1;
        }
    }
    return cell_index(frame, cell[0], cell[1], cell[2]);
}

static bool is_in_box(const Frame *frame, Vec3 point) {
    bool is_inside = true;
    for (int axis = 0; axis < 3; axis++) {
        is_inside &= point[axis] >= 0 && point[axis] < (float)frame->info.box[axis];
    }
    return is_inside;
}

/* Returns the share of light that gets from a point out of the box, or `reach` metres along if that
 * is nearer. `thickness` scales the smoke. */
static float transmittance_along(const Frame *frame, const float position[3], Vec3 direction,
                                 float reach, float thickness) {
    const float cell_size = frame->info.cell_size;
    const float *distance = frame->fields[FLUE_FIELD_DISTANCE].data;
    const float *density = frame->fields[FLUE_FIELD_DENSITY].data;
    const float step_length =
        thickness * RAY_STEP * REFERENCE_LENGTHS_PER_HEIGHT / (float)frame->info.box[1];
    float depth = 0;
    float clearance = 0; /* cells that the ray can go without meeting a solid */
    Vec3 point = vec3_of(position) / cell_size + direction * (RAY_STEP / 2);
    const float steps = reach / (RAY_STEP * cell_size) - 0.5f;
    for (int step = 0; (float)step < steps && is_in_box(frame, point);
         step++, point += direction * RAY_STEP) {
        const ptrdiff_t i = index_at(frame, point);
        clearance -= RAY_STEP;
        if (i >= 0) {
            depth += smoke_extinction(frame->material, density[i]) * step_length;
            clearance = distance ? distance[i] : 0;
        } else if (distance && clearance < SOLID_DILATION) {
            const Vec3 metres = point * cell_size;
            flue_sample(frame->sim, FLUE_FIELD_DISTANCE, (const float *)&metres, 1, &clearance);
            clearance /= cell_size;
        }
        if (depth > OPAQUE_DEPTH ||
            (distance && step >= SOLID_MARGIN && clearance < SOLID_DILATION)) {
            return 0;
        }
    }
    return expf(-depth);
}

float transmittance_to_eye(const Frame *frame, const float position[3]) {
    const Camera *camera = &frame->camera;
    if (camera->is_flat) {
        return 1;
    }
    const Vec3 offset = vec3_of(position) - vec3_of(camera->target);
    const Vec3 to_eye = vec3_of(camera->back) - offset * camera->inverse_distance;
    const float reach = camera->inverse_distance > 0
                            ? sqrtf(dot(to_eye, to_eye)) / camera->inverse_distance
                            : INFINITY;
    const bool is_submerged = is_behind_surface(frame, position, frame->info.cell_size);
    return transmittance_along(frame, position, normalize(to_eye), reach, 1) *
           (is_submerged ? expf(-LIQUID_DEPTH) : 1);
}

static Vec3 along_camera_axes(const Camera *camera, const float direction[3]) {
    return (Vec3){dot3(direction, camera->right), dot3(direction, camera->up),
                  dot3(direction, camera->back), 0};
}

/* Stands one light in for all of a 3D fire's. The light on opposite faces of a small cube differs
 * by the component along their axis of the sum of the lights' directions. */
static void add_firelight(const Frame *frame, const float position[3], Lighting *light) {
    float cell[3], toward[3];
    for (int axis = 0; axis < 3; axis++) {
        cell[axis] = fine_coordinate(frame, axis, position[axis]);
    }
    for (int axis = 0; axis < 3; axis++) {
        float front[3] = {0}, back[3] = {0};
        front[axis] = 1;
        back[axis] = -1;
        toward[axis] = brightest(firelight_at(&frame->fire_lights, cell, front)) -
                       brightest(firelight_at(&frame->fire_lights, cell, back));
    }
    light->fire = firelight_at(&frame->fire_lights, cell, NULL) * SURFACE_GAIN;
    light->to_fire = normalize(along_camera_axes(&frame->camera, toward));
}

Lighting lighting_at(const Frame *frame, const float position[3]) {
    const flue_info *info = &frame->info;
    Lighting light;
    if (frame->camera.is_flat) {
        light = flat_lighting(frame, position[0] / (info->cell_size * (float)info->box[0]),
                              1 - position[1] / (info->cell_size * (float)info->box[1]));
    } else {
        const float sunlit = transmittance_along(frame, position, vec3_of(frame->toward_light),
                                                 INFINITY, frame->look.shadow);
        light = (Lighting){.sun = rgb_of(frame->look.light_color) * sunlit,
                           .sky = rgb_of(frame->look.ambient),
                           .to_sun = along_camera_axes(&frame->camera, frame->toward_light)};
        add_firelight(frame, position, &light);
    }
    const float gain = exp2f(frame->look.exposure);
    light.sun *= gain;
    light.sky *= gain;
    light.fire *= gain;
    return light;
}

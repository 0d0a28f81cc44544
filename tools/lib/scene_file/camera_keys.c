#include "tools/lib/scene_file/camera_keys.h"

#include "tools/lib/render/camera.h"
#include "tools/lib/scene_file/items.h"
#include "tools/lib/scene_file/note.h"

#include <string.h>

/* Where the camera looks while the object is not there, or has no particles. */
static const float *starting_place(const Item *item) {
    if (!is_balls_or_springs(item->kind)) {
        return item->shape.center;
    }
    return find_entry(item->section, "from") ? item->from : item->center;
}

bool resolve_camera(Scene *scene, Problem *problem) {
    if (!scene->follow) {
        return true;
    }
    const Section *section = section_named_by(&scene->document, scene->follow->value);
    for (size_t k = 0; k < scene->count; k++) {
        const Item *item = &scene->items[k];
        if (item->section == section && !is_event(item->kind)) {
            scene->followed = item;
            scene->look.is_following = 1;
            memcpy(scene->look.followed, starting_place(item), sizeof scene->look.followed);
            return true;
        }
    }
    set_problem(problem, WRONG_INPUT,
                "it must name an object of the scene, such as 'emitter torch' or 'balls pile'");
    return add_location(&scene->document, find_section(&scene->document, "camera"), scene->follow,
                        problem);
}

bool has_keyframed_camera(const Scene *scene) {
    FOR_TRACKS (track, &scene->tracks) {
        if (strcmp(track->param->section, "camera") == 0) {
            return true;
        }
    }
    return false;
}

static void note_if_given(const Scene *scene, const char *key, const char *reason) {
    const Section *section = find_section(&scene->document, "camera");
    if (find_entry(section, key)) {
        print_note(scene, section, key, "it has no effect %s", reason);
    }
}

static void note_overruled_keys(const Scene *scene) {
    static const char *const orbit_keys[] = {"azimuth", "elevation", "orbit", "zoom"};
    const Look *look = &scene->look;
    for (int k = 0; k < COUNT_OF(orbit_keys) && look->has_position; k++) {
        note_if_given(scene, orbit_keys[k], "beside position");
    }
    if (look->is_following) {
        note_if_given(scene, "target", "beside follow; follow_offset aims away from the object");
    } else {
        note_if_given(scene, "follow_offset", "without follow");
    }
    if (look->is_following || look->has_target) {
        note_if_given(scene, "aim", look->is_following ? "beside follow" : "beside target");
    }
    if (look->lens > 0) {
        note_if_given(scene, "field_of_view", "beside lens");
    } else if (look->has_position && look->field_of_view == 0) {
        note_if_given(scene, "field_of_view", "at 0 beside position; the lens is 50 mm");
    }
}

/* Whether the grid's corners all lie behind the eye, or all beyond one edge of the picture. */
static bool misses_grid(const Scene *scene) {
    flue_info info = {.dimensions = 3, .cell_size = scene_cell_size(scene)};
    memcpy(info.box, scene->grid.cells, sizeof info.box);
    int width = 0, height = 0;
    picture_size(&scene->look, &info, &width, &height);
    const Camera camera = camera_make(&scene->look, &info, width, height);
    const double half_width = width / (2.0 * camera.scale); /* m, at Camera.target */
    const double half_height = height / (2.0 * camera.scale);
    int corners_beyond[5] = {0}; /* the eye, and each edge */
    bool misses = false;
    for (int corner = 0; corner < 8; corner++) {
        Vector offset = vector_scale(vector_of(camera.target), -1);
        for (int axis = 0; axis < 3; axis++) {
            offset.v[axis] += corner >> axis & 1 ? scene_grid_size(scene).v[axis] : 0;
        }
        const double depth =
            1 - vector_dot(offset, vector_of(camera.back)) * camera.inverse_distance;
        const double x = vector_dot(offset, vector_of(camera.right)) / half_width;
        const double y = vector_dot(offset, vector_of(camera.up)) / half_height;
        const bool is_beyond[] = {depth<0, x> depth, -x > depth, y > depth, -y > depth};
        for (int side = 0; side < COUNT_OF(is_beyond); side++) {
            corners_beyond[side] += is_beyond[side];
            misses |= corners_beyond[side] == 8;
        }
    }
    return misses;
}

void note_camera(const Scene *scene) {
    static const char *const free_keys[] = {"position", "target", "lens", "follow",
                                            "follow_offset"};
    if (scene->dim == 2) {
        for (int k = 0; k < COUNT_OF(free_keys); k++) {
            note_if_given(scene, free_keys[k], "in a 2D scene, whose picture is the whole grid");
        }
        return;
    }
    note_overruled_keys(scene);
    const Look *look = &scene->look;
    if (look->has_position && look->has_target && !look->is_following &&
        vector_distance(vector_of(look->position), vector_of(look->target)) == 0) {
        note_if_given(scene, "target", "at the camera's own position");
    } else if (look->has_target && !look->is_following && misses_grid(scene)) {
        print_note(scene, find_section(&scene->document, "camera"), "target",
                   "the grid is out of the camera's view at the start; positions are in the world, "
                   "with y up");
    }
}

#include "tools/lib/playback/sequences.h"

#include "tools/lib/scene_file/geometry.h"
#include "tools/lib/scene_file/sequence_shape.h"

#include <stdlib.h>
#include <string.h>

static bool locate_error(const Scene *scene, const Item *item, Problem *problem) {
    return add_location(&scene->document, item->section, item->file, problem);
}

bool open_sequences(Play *play, Problem *problem) {
    const Scene *scene = play->scene;
    play->sequences = allocate(scene->count, sizeof(Sequence *), problem);
    CHECK(play->sequences);
    play->sequence_count = scene->count;
    for (size_t k = 0; k < scene->count; k++) {
        const Item *item = &scene->items[k];
        if (is_sequence(scene, item)) {
            play->sequences[k] = allocate(1, sizeof(Sequence), problem);
            CHECK(play->sequences[k]);
            const int threads = info_of(play->sim).threads;
            CHECK(sequence_open(play->sequences[k], scene, item, threads, problem) ||
                  locate_error(scene, item, problem));
        } else if (item->sequence_start || item->sequence_fps) {
            set_problem(problem, WRONG_INPUT,
                        "it is only for a sequence, such as file = figure_####.obj");
            const Entry *entry = item->sequence_start ? item->sequence_start : item->sequence_fps;
            return add_location(&scene->document, item->section, entry, problem);
        }
    }
    return true;
}

void close_sequences(Play *play) {
    for (size_t k = 0; k < play->sequence_count; k++) {
        if (play->sequences[k]) {
            sequence_close(play->sequences[k]);
            free(play->sequences[k]);
        }
    }
    free(play->sequences);
}

static Sequence *sequence_of(const Play *play, const Item *item) {
    for (size_t k = 0; k < play->sequence_count; k++) {
        if (play->sequences[k] && play->scene->items[k].file == item->file) {
            return play->sequences[k];
        }
    }
    return NULL;
}

/* Whether it names no file, and looks like another program's pattern: %04d, $F4 or a star. */
static bool has_foreign_wildcard(const Scene *scene, const Item *item) {
    char path[MAX_PATH];
    Problem ignored;
    return join_path(path, scene->folder, item->file->value, &ignored) &&
           strpbrk(file_name_of(path), "%$*") && !path_exists(path);
}

bool load_item_shape(Play *play, const Item *item, flue_shape *shape, bool *is_cropped,
                     Problem *problem) {
    Sequence *sequence = sequence_of(play, item);
    if (!sequence && has_foreign_wildcard(play->scene, item)) {
        return REJECT(problem,
                      "%.200s: no such file; a sequence has # for its digits, as in "
                      "figure_####.obj",
                      item->file->value);
    }
    if (!sequence) {
        const int threads = info_of(play->sim).threads;
        return load_geometry(play->scene, item, threads, shape, is_cropped, problem);
    }
    *is_cropped = true;
    return sample_first_shape(sequence, play->scene, item, play_take_time(play), shape, problem);
}

void find_sequence_center(const Play *play, size_t index, float center[3]) {
    if (index < play->sequence_count && play->sequences[index]) {
        sequence_center(play->sequences[index], center);
    }
}

static Vector mean_of_corners(const Mesh *mesh) {
    Vector mean = {0};
    const size_t count = 3 * mesh->triangle_count;
    for (size_t k = 0; k < count; k++) {
        const MeshPoint *point = &mesh->points[mesh->triangles[k / 3].corners[k % 3]];
        mean = vector_add_scaled(mean, 1.0 / (double)count, vector_of(point->position));
    }
    return mean;
}

bool find_middle_of_sequence(const Play *play, const Item *item, float middle[3]) {
    Sequence *sequence = sequence_of(play, item);
    CHECK(sequence && !sequence->is_posed);
    Pose pose = {0};
    Problem ignored; /* the next step reports a file that has been damaged */
    const bool is_found = sequence_pose(sequence, play_shown_time(play), &pose, &ignored) &&
                          pose.meshes[0].triangle_count > 0;
    if (is_found) {
        const Vector mean = vector_lerp(mean_of_corners(&pose.meshes[0]),
                                        mean_of_corners(&pose.meshes[1]), pose.blend);
        for (int axis = 0; axis < 3; axis++) {
            middle[axis] = (float)mean.v[axis];
        }
    }
    pose_free(&pose);
    return is_found;
}

static bool deform(Play *play, Sequence *sequence, flue_id id, Problem *problem) {
    const double from = play_take_time(play);
    flue_shape shape;
    flue_shape_init(&shape);
    flue_shape present = shape;
    /* Particles may be born in the flames, and a program may have removed the object. */
    if (flue_get_shape(play->sim, id, &present) != FLUE_OK) {
        return true;
    }
    const bool ok =
        sample_next_shape(sequence, from, from + play->scene->frame_seconds, &shape, problem) &&
        (!shape.samples || play_check(play, flue_deform(play->sim, id, &shape), problem));
    free((void *)shape.samples);
    free((void *)shape.velocities);
    return ok;
}

bool deform_sequences(Play *play, Problem *problem) {
    for (size_t k = 0; k < play->sequence_count; k++) {
        /* A poured liquid has no id, nor has what is not there yet. */
        if (play->sequences[k] && play->ids[k]) {
            CHECK(deform(play, play->sequences[k], play->ids[k], problem) ||
                  locate_error(play->scene, &play->scene->items[k], problem));
        }
    }
    return true;
}

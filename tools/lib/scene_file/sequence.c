#include "tools/lib/scene_file/sequence.h"

#include "tools/lib/scene_file/geometry.h"
#include "tools/lib/scene_file/numbers.h"
#include "tools/lib/scene_file/sequence_survey.h"
#include "tools/lib/solids/matching.h"
#include "tools/lib/solids/mesh_solid.h"

#include <stdlib.h>

#define MIN_RATE 1e-6 /* files per second */
#define MAX_RATE 1e9

/* A time within this fraction of a file's is that file's. Times are rounded, and a step that ends
 * on a file must not take in a trace of the next. */
#define SAME_POSITION 1e-6

bool is_sequence(const Scene *scene, const Item *item) {
    char path[MAX_PATH];
    Problem ignored;
    return item->file && join_path(path, scene->folder, item->file->value, &ignored) &&
           is_numbered_pattern(path);
}

/* Leaves the number as it is if `entry` is NULL. */
static bool parse_if_given(const Entry *entry, double low, double high, double *number,
                           Problem *problem) {
    return !entry || parse_number(entry->value, low, high, number, problem) ||
           WITHIN(problem, "%s", entry->key);
}

bool find_sequence(const Scene *scene, const Item *item, NumberedFiles *files,
                   SequenceTiming *timing, Problem *problem) {
    char pattern[MAX_PATH];
    CHECK(join_path(pattern, scene->folder, item->file->value, problem));
    if (!is_mesh_file(pattern)) {
        return REJECT(problem, "%s: no such file, and a sequence must be of meshes: %s", pattern,
                      MESH_EXTENSIONS);
    }
    CHECK(find_numbered_files(pattern, files, problem));
    timing->rate = 1 / scene->frame_seconds;
    CHECK(parse_if_given(item->sequence_fps, MIN_RATE, MAX_RATE, &timing->rate, problem));
    timing->start = ((double)files->lowest - scene->first_frame + 1) / timing->rate;
    return parse_if_given(item->sequence_start, -MAX_SCENE_SECONDS, MAX_SCENE_SECONDS,
                          &timing->start, problem);
}

bool sequence_open(Sequence *sequence, const Scene *scene, const Item *item, int threads,
                   Problem *problem) {
    if (changes_size(item)) {
        return REJECT(problem, "a sequence takes no keyframes on its size; scale it in its files");
    }
    CHECK(find_sequence(scene, item, &sequence->files, &sequence->timing, problem));
    CHECK(make_solid_request(scene, item, sequence->files.pattern, threads, &sequence->request,
                             problem));
    sequence->request.is_per_step = true;
    return survey_sequence(sequence, scene, item, problem);
}

void sequence_close(Sequence *sequence) {
    for (int k = 0; k < LOADED_FILES; k++) {
        mesh_free(&sequence->loaded[k].mesh);
    }
}

void sequence_center(const Sequence *sequence, float center[3]) {
    const float *given = sequence->request.center;
    for (int axis = 0; axis < 3; axis++) {
        center[axis] = given ? given[axis] : (float)sequence->pivot.v[axis];
    }
}

double sequence_position(const Sequence *sequence, double seconds) {
    const double position = (seconds - sequence->timing.start) * sequence->timing.rate;
    const double held = CLAMP(position, 0, sequence->files.count - 1);
    return fabs(held - round(held)) < SAME_POSITION ? round(held) : held;
}

const Mesh *sequence_mesh(Sequence *sequence, int index, Problem *problem) {
    LoadedFile *file = &sequence->loaded[index % LOADED_FILES];
    if (!file->is_loaded || file->index != index) {
        char path[MAX_PATH];
        numbered_file_path(&sequence->files, index, path);
        mesh_free(&file->mesh);
        file->index = index;
        file->is_loaded =
            read_placed_mesh(&sequence->request, path, &file->mesh, problem) || file->mesh.is_empty;
    }
    return file->is_loaded ? &file->mesh : NULL;
}

static void move_points(Mesh *mesh, const MeshPoint *places, double fraction) {
    for (size_t k = 0; k < mesh->point_count; k++) {
        for (int axis = 0; axis < 3; axis++) {
            float *position = &mesh->points[k].position[axis];
            *position += (float)fraction * (places[k].position[axis] - *position);
        }
    }
}

bool sequence_pose(Sequence *sequence, double seconds, Pose *pose, Problem *problem) {
    const double position = sequence_position(sequence, seconds);
    const double fraction = position - floor(position);
    const Mesh *before = sequence_mesh(sequence, (int)floor(position), problem);
    const Mesh *after = before ? sequence_mesh(sequence, (int)ceil(position), problem) : NULL;
    CHECK(after);
    if (fraction == 0 || before->triangle_count == 0 || after->triangle_count == 0) {
        return mesh_copy(fraction < 0.5 ? before : after, &pose->meshes[0], problem);
    }
    MeshPoint *places = NULL;
    CHECK(mesh_copy(before, &pose->meshes[0], problem));
    CHECK(match_points(before, after, &places, problem));
    if (!places) {
        pose->blend = fraction;
        return mesh_copy(after, &pose->meshes[1], problem);
    }
    move_points(&pose->meshes[0], places, fraction);
    free(places);
    return true;
}

void pose_free(Pose *pose) {
    mesh_free(&pose->meshes[0]);
    mesh_free(&pose->meshes[1]);
}

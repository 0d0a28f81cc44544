#include "tools/lib/scene_file/sequence_survey.h"

#include "tools/lib/scene_file/note.h"
#include "tools/lib/scene_file/placement.h"
#include "tools/lib/scene_file/timing.h"
#include "tools/lib/solids/matching.h"

#include <stdlib.h>

/* Files that have something in common. */
typedef struct Tally {
    int count;
    int first; /* the index of the first of them */
} Tally;

typedef struct Survey {
    Tally empty;
    Tally remeshed; /* whose faces are not those of the file before */
    Tally animated;
    Bounds first;    /* of the first file that is not empty */
    Bounds at_start; /* of the file that the run starts with, or the last before it with faces */
    Bounds swept;    /* of all the files */
    double length;   /* m; the longest side of any one file's bounds */
} Survey;

static void add_to_tally(Tally *tally, int index) {
    if (tally->count++ == 0) {
        tally->first = index;
    }
}

static double run_start(const Scene *scene) {
    return -library_time(scene, 0);
}

static bool survey_file(Sequence *sequence, int index, bool has_started, Survey *survey,
                        Problem *problem) {
    const Mesh *mesh = sequence_mesh(sequence, index, problem);
    CHECK(mesh);
    if (mesh->triangle_count == 0) {
        add_to_tally(&survey->empty, index);
        return true;
    }
    if (mesh->is_animated) {
        add_to_tally(&survey->animated, index);
    }
    const Bounds bounds = mesh_bounds(mesh);
    const bool is_first = index == survey->empty.count;
    survey->first = is_first ? bounds : survey->first;
    survey->at_start = is_first || !has_started ? bounds : survey->at_start;
    survey->length = MAX(survey->length, vector_largest(bounds_size(&bounds)));
    bounds_include(&survey->swept, bounds.low);
    bounds_include(&survey->swept, bounds.high);

    const Mesh *before = sequence_mesh(sequence, MAX(index - 1, 0), problem);
    MeshPoint *places = NULL;
    CHECK(before && match_points(before, mesh, &places, problem));
    if (!places && before->triangle_count > 0) {
        add_to_tally(&survey->remeshed, index);
    }
    free(places);
    return true;
}

static bool is_posed(const SolidRequest *request) {
    const Rotation none = rotation_of((float[3]){0});
    bool is_turned = request->turns;
    for (int axis = 0; axis < 3; axis++) {
        is_turned |= vector_distance(request->rotation.axes[axis], none.axes[axis]) > 0;
    }
    return is_turned || request->center || request->destinations;
}

/* The pivot of an object that nothing places, turns or moves may be anywhere. Its first lattice is
 * centred there, so it is put by the first shape. On a corner of a cell, it puts the samples at the
 * cells' centres. */
static Vector choose_pivot(const Sequence *sequence, const Survey *survey) {
    const SolidRequest *request = &sequence->request;
    if (sequence->is_posed) {
        return bounds_center(&survey->first);
    }
    Vector pivot = bounds_center(&survey->at_start);
    const double cell_size = request->cell_size;
    for (int axis = 0; axis < 3; axis++) {
        const double inside = CLAMP(pivot.v[axis], 0, request->grid_size.v[axis]);
        pivot.v[axis] = round(inside / cell_size) * cell_size;
    }
    return pivot;
}

static void note_timing(const Sequence *sequence, const Scene *scene, const Item *item) {
    const NumberedFiles *files = &sequence->files;
    const double start = sequence->timing.start;
    const double end = start + (files->count - 1) / sequence->timing.rate;
    const double run_end = scene->frames * scene->frame_seconds;
    const bool is_held =
        sequence_position(sequence, run_start(scene)) == sequence_position(sequence, run_end);
    if (files->count > 1 && scene->frames > 0 && is_held) {
        print_note(scene, item->section, "file",
                   "it holds still, since its files, %d to %d, are for %.6g to %.6g s, and the "
                   "scene's frames, %d to %d, end at %.6g s; set [time] first_frame, or "
                   "sequence_start",
                   files->lowest, files->lowest + files->count - 1, start, end,
                   frame_number(scene, 1), frame_number(scene, scene->frames), run_end);
    }
}

static void note_tally(const Sequence *sequence, const Scene *scene, const Item *item,
                       const Tally *tally, const char *what, const char *consequence) {
    if (tally->count > 0) {
        char path[MAX_PATH];
        numbered_file_path(&sequence->files, tally->first, path);
        print_note(scene, item->section, "file", "%s %s (%d of the %d files), so %s",
                   file_name_of(path), what, tally->count, sequence->files.count, consequence);
    }
}

bool survey_sequence(Sequence *sequence, const Scene *scene, const Item *item, Problem *problem) {
    Survey survey = {.swept = bounds_empty()};
    const double start = sequence_position(sequence, run_start(scene));
    for (int index = 0; index < sequence->files.count; index++) {
        CHECK(survey_file(sequence, index, index > start, &survey, problem));
    }
    if (survey.empty.count == sequence->files.count) {
        return REJECT(problem, "%s: none of its files has any faces", sequence->files.pattern);
    }
    sequence->is_posed = is_posed(&sequence->request);
    sequence->pivot = choose_pivot(sequence, &survey);
    sequence->spacing = finest_spacing(survey.length, sequence->request.cell_size);
    note_timing(sequence, scene, item);
    note_tally(sequence, scene, item, &survey.empty, "is empty", "the shape vanishes there");
    note_tally(sequence, scene, item, &survey.remeshed, "has other faces than the file before it",
               "the shape fades from one to the next, and its points' speeds are unknown");
    note_tally(sequence, scene, item, &survey.animated, "has an animation or a rig",
               "it may not be in its frame's pose, as those are not played");
    note_misplaced_sequence(scene, item, &survey.swept, sequence->pivot);
    return true;
}

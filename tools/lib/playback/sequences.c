#include "tools/lib/playback/sequences.h"

#include "tools/lib/scene_file/geometry.h"
#include "tools/lib/scene_file/sequence_shape.h"

#include <stdlib.h>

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
            const Track *scale = find_track(&item->tracks, "shape", "scale");
            if (scale) {
                set_problem(problem, WRONG_INPUT, "a sequence cannot have keyframes on it");
                return add_location(&scene->document, item->section, scale->entry, problem);
            }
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

bool load_item_shape(Play *play, const Item *item, flue_shape *shape, bool *is_cropped,
                     Problem *problem) {
    Sequence *sequence = sequence_of(play, item);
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

static bool deform(Play *play, Sequence *sequence, flue_id id, Problem *problem) {
    const double from = play_take_time(play);
    flue_shape shape;
    flue_shape_init(&shape);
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

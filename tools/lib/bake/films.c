/* A bake's films. A resumed run cannot add to a film, so it starts another, named after its first
 * frame. Before that it recovers the film of a run that was killed or that failed. */
#include "tools/lib/bake/bake.h"
#include "tools/lib/support/words.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

static const struct {
    unsigned format;
    const char *extension;
} film_kinds[NUM_FILMS] = {[FILM_MP4] = {.format = WRITE_MP4, .extension = "mp4"},
                           [FILM_GIF] = {.format = WRITE_GIF, .extension = "gif"}};

static int number_of(const Bake *bake, int frame) {
    return frame_number(bake->play->scene, frame);
}

static bool film_path(char path[MAX_PATH], const Bake *bake, const char *stem, int kind,
                      int first_frame, Problem *problem) {
    const char *extension = film_kinds[kind].extension;
    if (first_frame > 1) {
        return frame_path(path, bake->plan.folder, stem, number_of(bake, first_frame), extension,
                          problem);
    }
    char name[32];
    snprintf(name, sizeof name, "%s.%s", stem, extension);
    return join_path(path, bake->plan.folder, name, problem);
}

static double film_rate(const Bake *bake) {
    return 1 / (bake->play->scene->frame_seconds * bake->plan.every);
}

/* Returns how many frames the bake writes from `first` to `last`. */
static int frames_written(const Bake *bake, int first, int last) {
    return last / bake->plan.every - (first - 1) / bake->plan.every;
}

/* Returns the first frame of the film whose temporary name this is, or 0 if it is no such name. */
static long long first_frame_of_temporary(const Bake *bake, const char *name, int kind) {
    char pattern[64];
    snprintf(pattern, sizeof pattern, "film.%s.#.part", film_kinds[kind].extension);
    if (matches_pattern(name, pattern)) {
        return 1;
    }
    snprintf(pattern, sizeof pattern, "film_#.%s.#.part", film_kinds[kind].extension);
    if (!matches_pattern(name, pattern)) {
        return 0;
    }
    const long long number = MIN(strtoll(name + strlen("film_"), NULL, 10), INT_MAX);
    return MAX(number - number_of(bake, 1) + 1, 0);
}

static bool rename_file(const char *from, const char *to, Problem *problem) {
    return move_file(from, to) || FAIL(problem, "cannot rename %s: %s", from, strerror(errno));
}

/* Gives a temporary film its name, and cuts off the frames that this run will do again. */
static bool recover_film(const Bake *bake, const char *name, int kind, int first_frame,
                         Problem *problem) {
    const int last_frame = bake->play->frame;
    const int frames = frames_written(bake, first_frame, last_frame);
    char temporary[MAX_PATH], path[MAX_PATH];
    CHECK(join_path(temporary, bake->plan.folder, name, problem));
    CHECK(film_path(path, bake, "film", kind, first_frame, problem));
    if (frames == 0 || path_exists(path)) {
        return true;
    }
    /* It gets its name only once it is cut, in case this run is stopped too. */
    char remains[MAX_PATH];
    CHECK(film_path(remains, bake, "unfinished_film", kind, first_frame, problem));
    film_wait_for_encoder(temporary);
    CHECK(rename_file(temporary, remains, problem));
    /* The cut is midway between two frames, where rounding cannot move it past either. */
    Problem cause;
    if (film_trim(remains, (frames - 0.5) / film_rate(bake), &cause)) {
        CHECK(rename_file(remains, path, problem));
        fprintf(stderr, "Recovered frames %d to %d of the stopped run as %s.\n",
                number_of(bake, first_frame), number_of(bake, last_frame), path);
        return true;
    }
    fprintf(stderr,
            "note: cannot recover frames %d to %d of the stopped run's film: %s; "
            "what there is of it is in %s\n",
            number_of(bake, first_frame), number_of(bake, last_frame), cause.text, remains);
    return true;
}

/* The caller holds the folder's lock, so no running bake owns a temporary film. */
static bool recover_films(const Bake *bake, int kind, Problem *problem) {
    Listing *folder = listing_open(bake->plan.folder);
    CHECK(folder || FAIL(problem, "cannot read %s: %s", bake->plan.folder, strerror(errno)));
    bool ok = true;
    for (ListedName entry; ok && listing_next(folder, &entry);) {
        const long long first_frame = first_frame_of_temporary(bake, entry.name, kind);
        if (first_frame >= 1 && first_frame <= bake->play->frame) {
            ok = recover_film(bake, entry.name, kind, (int)first_frame, problem);
        }
    }
    listing_close(folder);
    return ok;
}

static bool open_film(Bake *bake, int kind, Problem *problem) {
    const int resumed_frame = bake->play->frame;
    char path[MAX_PATH], first_film[MAX_PATH];
    CHECK(film_path(path, bake, "film", kind, resumed_frame + 1, problem));
    CHECK(film_path(first_film, bake, "film", kind, 1, problem));
    if (frames_written(bake, 1, resumed_frame) > 0 && !path_exists(first_film)) {
        fprintf(stderr, "note: there is no %s from before the checkpoint; %s starts at frame %d\n",
                first_film, path, number_of(bake, resumed_frame + 1));
    }
    const FilmFormat format = {
        .width = bake->width, .height = bake->height, .rate = film_rate(bake)};
    return film_open(&bake->films[kind], path, format, problem);
}

bool start_films(Bake *bake, Problem *problem) {
    for (int kind = 0; kind < NUM_FILMS; kind++) {
        CHECK(bake->plan.is_renumbered || recover_films(bake, kind, problem));
        if (bake->plan.formats & film_kinds[kind].format) {
            CHECK(open_film(bake, kind, problem));
        }
    }
    return true;
}

bool finish_films(Bake *bake, bool ok, Problem *problem) {
    for (Film *film = bake->films; film < bake->films + NUM_FILMS; film++) {
        if (ok && bake->last_written_frame > 0) {
            ok = film_commit(film, problem);
        } else if (bake->has_checkpointed_frames) {
            film_leave(film);
        } else {
            film_discard(film);
        }
    }
    return ok;
}

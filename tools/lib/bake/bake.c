/* A frame is drawn or copied at once, and then handed to the queue to be encoded and written. */
#include "tools/lib/bake/bake.h"

#include "tools/lib/bake/encode.h"
#include "tools/lib/formats/snapshot.h"

#include <errno.h>
#include <malloc.h>
#include <stdlib.h>
#include <string.h>

#define PICTURES (WRITE_PNG | WRITE_MP4 | WRITE_GIF)

typedef struct Parcel {
    Bake *bake;
    int frame;
    Bitmap picture;
    Image deep_picture;
    Snapshot snapshot;
    VdbFrame *volumes;
} Parcel;

bool frame_path(char path[MAX_PATH], const char *folder, const char *stem, int number,
                const char *extension, Problem *problem) {
    char name[64];
    snprintf(name, sizeof name, "%s_%04d.%s", stem, number, extension);
    return join_path(path, folder, name, problem);
}

static bool write_pictures(const Parcel *parcel, Problem *problem) {
    Bake *bake = parcel->bake;
    char path[MAX_PATH];
    CHECK(frame_path(path, bake->plan.folder, "frame", parcel->frame, "png", problem));
    CHECK(!(bake->plan.formats & WRITE_PNG) || png_save(path, &parcel->picture, problem));
    CHECK(!parcel->deep_picture.pixels ||
          save_image(path, &parcel->deep_picture, (Bitmap){.depth = 16}, problem));
    for (Film *film = bake->films; film < bake->films + COUNT_OF(bake->films); film++) {
        CHECK(!film->pipe || film_add(film, &parcel->picture, problem));
    }
    return true;
}

static bool write_fields(const Parcel *parcel, Problem *problem) {
    const BakePlan *plan = &parcel->bake->plan;
    char path[MAX_PATH];
    for (int field = 0; field < SNAPSHOT_FIELDS && plan->formats & WRITE_NPY; field++) {
        const Array *array = &parcel->snapshot.fields[field];
        CHECK(!array->values ||
              (frame_path(path, plan->folder, field_names[field], parcel->frame, "npy", problem) &&
               npy_write(path, array, problem)));
    }
    return !(plan->formats & WRITE_VTI) ||
           (frame_path(path, plan->folder, "fields", parcel->frame, "vti", problem) &&
            vti_write(path, &parcel->snapshot, problem));
}

/* These are numbered without gaps, at which Blender would end the sequence. */
static bool write_volumes(Parcel *parcel, Problem *problem) {
    const Bake *bake = parcel->bake;
    char path[MAX_PATH];
    NewFile file;
    CHECK(frame_path(path, bake->plan.folder, "smoke", parcel->frame / bake->plan.every, "vdb",
                     problem));
    CHECK(new_file_open(&file, path, problem));
    const bool ok = bake->vdb->release(parcel->volumes, file.temporary) ||
                    FAIL(problem, "cannot write %s: %s", path, strerror(errno));
    parcel->volumes = NULL;
    if (!ok) {
        new_file_abandon(&file);
    }
    return ok && new_file_commit(&file, false, problem);
}

static bool deliver(void *data, Problem *problem) {
    Parcel *parcel = data;
    const bool ok = problem && write_pictures(parcel, problem) && write_fields(parcel, problem) &&
                    (!parcel->volumes || write_volumes(parcel, problem));
    if (parcel->volumes) {
        parcel->bake->vdb->release(parcel->volumes, NULL);
    }
    snapshot_free(&parcel->snapshot);
    free(parcel->picture.pixels);
    free(parcel->deep_picture.pixels);
    free(parcel);
    return ok;
}

static bool pack(Parcel *parcel, Problem *problem) {
    const Bake *bake = parcel->bake;
    const unsigned formats = bake->plan.formats;
    const size_t pixels = (size_t)bake->width * (size_t)bake->height;
    flue_sim *sim = bake->play->sim;
    Shot shot = {&bake->play->look, QUALITY_FINAL, CONTENT_ALL, NULL, &parcel->deep_picture};
    if (formats & WRITE_PNG16) {
        parcel->deep_picture =
            (Image){bake->width, bake->height, allocate(pixels, sizeof(rgba), problem)};
        CHECK(parcel->deep_picture.pixels && render(bake->renderer, sim, &shot, problem));
    }
    if (formats & PICTURES) {
        parcel->picture =
            (Bitmap){bake->width, bake->height, 8, .pixels = allocate(pixels, 4, problem)};
        const Canvas canvas = {bake->width, bake->height, parcel->picture.pixels,
                               (ptrdiff_t)4 * bake->width};
        shot.image = NULL, shot.canvas = &canvas;
        CHECK(canvas.pixels && render(bake->renderer, sim, &shot, problem));
    }
    if (formats & WRITE_VDB) {
        flue_view views[FLUE_FIELD_FLAME + 1];
        for (int field = 0; field < COUNT_OF(views); field++) {
            views[field] = view_of(sim, field);
        }
        const flue_info info = info_of(sim);
        parcel->volumes = bake->vdb->capture(views, &info, bake->plan.as_halves);
        CHECK(parcel->volumes || FAIL(problem, "out of memory"));
    }
    return !(formats & (WRITE_NPY | WRITE_VTI)) || snapshot_take(&parcel->snapshot, sim, problem);
}

bool bake_frame(Bake *bake, Problem *problem) {
    const int frame = bake->play->frame;
    if (!bake->plan.formats) {
        return true;
    }
    CHECK(!(bake->plan.formats & WRITE_FLIPBOOK) ||
          flipbook_add(&bake->flipbook, bake->renderer, bake->play, problem));
    if (frame % bake->plan.every != 0) {
        return true;
    }
    Parcel *parcel = allocate(1, sizeof *parcel, problem);
    CHECK(parcel);
    *parcel = (Parcel){.bake = bake, .frame = frame};
    if (!pack(parcel, problem)) {
        return deliver(parcel, NULL);
    }
    bake->written = frame;
    return queue_add(&bake->queue, deliver, parcel, problem);
}

/* A resumed run cannot add to a film, so it starts another, named after its first frame. */
static bool open_film(Bake *bake, Film *film, const char *extension, Problem *problem) {
    char path[MAX_PATH], name[16];
    const int resumed = bake->play->frame;
    snprintf(name, sizeof name, "film.%s", extension);
    CHECK(resumed ? frame_path(path, bake->plan.folder, "film", resumed + 1, extension, problem)
                  : join_path(path, bake->plan.folder, name, problem));
    return film_open(film, path, bake->width, bake->height,
                     1 / (bake->play->scene->frame_seconds * bake->plan.every), problem);
}

bool bake_start(Bake *bake, const BakePlan *plan, const Play *play, Problem *problem) {
    const flue_info info = info_of(play->sim);
    char probe[MAX_PATH];
    *bake = (Bake){.plan = *plan, .play = play};
    if (!plan->formats) {
        return true;
    }
#ifdef M_TRIM_THRESHOLD
    /* Each frame reuses the last one's memory, rather than have the system clear fresh pages. */
    mallopt(M_TRIM_THRESHOLD, 1 << 30);
    mallopt(M_MMAP_THRESHOLD, 32 << 20);
#endif
    picture_size(&play->look, &info, &bake->width, &bake->height);
    CHECK(!(plan->formats & WRITE_VDB) || (bake->vdb = vdb_module(problem)));
    CHECK(!(plan->formats & WRITE_FLIPBOOK) ||
          flipbook_start(&bake->flipbook, play, plan->frames, plan->every, problem));
    CHECK(make_folder(plan->folder, problem) && join_path(probe, plan->folder, "frames", problem));
    CHECK(check_writable(probe, problem));
    CHECK(bake->renderer = renderer_create(problem));
    CHECK(!(plan->formats & WRITE_MP4) || open_film(bake, &bake->films[0], "mp4", problem));
    CHECK(!(plan->formats & WRITE_GIF) || open_film(bake, &bake->films[1], "gif", problem));
    const bool any_is_due = plan->frames / plan->every > play->frame / plan->every;
    return (!any_is_due || clear_folder(plan, play->scene, play->frame, problem)) &&
           queue_start(&bake->queue, problem);
}

bool bake_can_resume(const Bake *bake, int frame) {
    return !(bake->plan.formats & WRITE_FLIPBOOK) || frame < bake->flipbook.first_frame;
}

bool bake_finish(Bake *bake, bool ok, Problem *problem) {
    const unsigned formats = bake->written > 0 ? bake->plan.formats : 0;
    ok = ok && queue_drain(&bake->queue, problem);
    queue_stop(&bake->queue);
    for (Film *film = bake->films; film < bake->films + COUNT_OF(bake->films); film++) {
        ok = film_close(film, ok && bake->written > 0, problem) && ok;
    }
    ok = ok && (!(formats & WRITE_VTI) || write_paraview_index(bake, problem));
    ok = ok && (!(formats & WRITE_VDB) || write_blender_files(bake, problem));
    if (ok && formats & WRITE_FLIPBOOK && bake->play->frame == bake->plan.frames) {
        ok = flipbook_write(&bake->flipbook, bake->plan.folder, problem);
    }
    flipbook_free(&bake->flipbook);
    renderer_destroy(bake->renderer);
    return ok;
}

/* Each frame is rendered or copied on the simulation's thread. The writer thread then encodes it
 * and writes its files. Fields that are too large to wait in the queue are written at once, as
 * are those that a cluster holds.
 *
 * All ranks of a cluster capture a frame together. Only the first has a queue, films or a folder.
 */
#include "tools/lib/bake/bake.h"

#include "tools/lib/bake/look_json.h"
#include "tools/lib/bake/meshes.h"
#include "tools/lib/bake/particles.h"
#include "tools/lib/bake/pictures.h"
#include "tools/lib/formats/exr.h"
#include "tools/lib/formats/snapshot.h"
#include "tools/lib/render/soot.h"
#include "tools/lib/scene_file/camera_keys.h"
#include "tools/lib/scene_file/timing.h"
#include "tools/lib/support/cluster.h"

#include <malloc.h>
#include <stdlib.h>

/* A VDB file is written in pieces of about a leaf, which are 2 kB. */
enum { VDB_BUFFER_BYTES = 1 << 18 };

/* All that the writer thread needs for one frame. What no format asks for stays zero. */
typedef struct PendingFrame {
    Bake *bake;
    int frame;
    Pictures pictures;
    Snapshot snapshot;
    bool has_snapshot;
    VdbFrame *volumes;
    NewFile volume_file; /* open from its first grid to its last */
    char *volume_buffer; /* of its stream */
    MeshSources mesh_sources;
    Particles particles;
    Camera camera;
    bool has_camera;
} PendingFrame;

bool frame_path(char path[MAX_PATH], const char *folder, const char *stem, int number,
                const char *extension, Problem *problem) {
    char name[64];
    snprintf(name, sizeof name, "%s_%04d.%s", stem, number, extension);
    return join_path(path, folder, name, problem);
}

static int file_number(const PendingFrame *pending) {
    return frame_number(pending->bake->play->scene, pending->frame);
}

static bool write_fields(const PendingFrame *pending, Problem *problem) {
    const BakePlan *plan = &pending->bake->plan;
    char path[MAX_PATH];
    for (int field = 0; field < SNAPSHOT_FIELDS; field++) {
        if ((plan->formats & WRITE_NPY) && pending->snapshot.fields[field].is_written) {
            CHECK(frame_path(path, plan->folder, snapshot_fields[field].name, file_number(pending),
                             "npy", problem));
            CHECK(snapshot_write_npy(path, &pending->snapshot, field, problem));
        }
    }
    if (plan->formats & WRITE_VTI) {
        CHECK(frame_path(path, plan->folder, "fields", file_number(pending), "vti", problem));
        CHECK(vti_write(path, &pending->snapshot, problem));
    }
    return true;
}

/* VDB files and meshes are numbered consecutively, because Blender ends a sequence at its first
 * gap. */
static int sequence_number(const PendingFrame *pending) {
    return frame_number(pending->bake->play->scene, pending->frame / pending->bake->plan.every);
}

/* Writes the grids that have been captured so far. */
static bool write_grids(PendingFrame *pending, Problem *problem) {
    const Bake *bake = pending->bake;
    NewFile *file = &pending->volume_file;
    if (!file->stream) {
        char path[MAX_PATH];
        CHECK(
            frame_path(path, bake->plan.folder, "smoke", sequence_number(pending), "vdb", problem));
        pending->volume_buffer = allocate(VDB_BUFFER_BYTES, 1, problem);
        CHECK(pending->volume_buffer && new_file_open(file, path, problem));
        setvbuf(file->stream, pending->volume_buffer, _IOFBF, VDB_BUFFER_BYTES);
    }
    return bake->vdb->write_grids(pending->volumes, file->stream) || new_file_fail(file, problem);
}

static bool finish_volumes(PendingFrame *pending, Problem *problem) {
    return write_grids(pending, problem) && new_file_commit(&pending->volume_file, false, problem);
}

static bool write_particle_file(const PendingFrame *pending, Problem *problem) {
    char path[MAX_PATH];
    return frame_path(path, pending->bake->plan.folder, "particles", sequence_number(pending),
                      "ply", problem) &&
           write_particles(path, &pending->particles, problem);
}

static bool write_pending_frame(void *data, Problem *problem) {
    PendingFrame *pending = data;
    CHECK(write_pictures(pending->bake, &pending->pictures, file_number(pending), problem));
    CHECK(!pending->has_snapshot || write_fields(pending, problem));
    CHECK(!pending->volumes || finish_volumes(pending, problem));
    CHECK(write_meshes(pending->bake, &pending->mesh_sources, sequence_number(pending), problem));
    CHECK(!pending->particles.rows || write_particle_file(pending, problem));
    CHECK(!pending->has_camera ||
          write_camera_file(pending->bake, &pending->camera, sequence_number(pending), problem));
    pending->bake->last_complete_frame = pending->frame;
    return true;
}

static void free_pending_frame(void *data) {
    PendingFrame *pending = data;
    if (pending->volumes) {
        pending->bake->vdb->free_frame(pending->volumes);
    }
    new_file_abandon(&pending->volume_file);
    free(pending->volume_buffer);
    free_mesh_sources(&pending->mesh_sources);
    free(pending->particles.rows);
    snapshot_free(&pending->snapshot);
    free_pictures(&pending->pictures);
    free(pending);
}

static bool capture_volumes(PendingFrame *pending, Problem *problem) {
    Bake *bake = pending->bake;
    flue_sim *sim = play_shown(bake->play);
    const Look look = drawn_look(&bake->play->look, sim);
    VdbFields fields = {.is_required = bake->uses_field,
                        .info = info_of(sim),
                        .origin = bake->play->scene->origin,
                        .velocity_scale = (float)play_speed(bake->play),
                        .half_floats = bake->plan.half_floats,
                        .typical_flame = glows_by_soot(&look) ? look.soot.burn_rate : 1,
                        .gather_rows = cluster ? gather_rows : NULL,
                        .sim = sim};
    for (int field = 0; field < COUNT_OF(fields.views); field++) {
        fields.views[field] = view_of(sim, vdb_field_id(field));
    }
    pending->volumes = bake->vdb->begin_frame(&fields);
    const size_t max_bytes = cluster ? 0 : bake->plan.max_queued_bytes; /* 0 is a grid at a time */
    bool is_complete = false;
    while (pending->volumes &&
           bake->vdb->capture_grids(pending->volumes, max_bytes, &is_complete)) {
        if (is_complete) {
            return true;
        }
        CHECK(queue_drain(&bake->queue, problem) && write_grids(pending, problem));
    }
    return FAIL(problem, "out of memory");
}

static bool capture_snapshot(PendingFrame *pending, Problem *problem) {
    Bake *bake = pending->bake;
    pending->snapshot =
        snapshot_of(play_shown(bake->play), bake->uses_field, bake->play->scene->liquid_count);
    pending->snapshot.origin = bake->play->scene->origin;
    pending->has_snapshot =
        !cluster && snapshot_bytes(&pending->snapshot) <= bake->plan.max_queued_bytes;
    if (pending->has_snapshot) {
        return snapshot_copy(&pending->snapshot, problem);
    }
    return queue_drain(&bake->queue, problem) && write_fields(pending, problem);
}

/* The indexes describe a steady orbit. Any other camera gets a file for each frame. */
static void capture_camera(PendingFrame *pending) {
    const Play *play = pending->bake->play;
    const flue_info info = info_of(play_shown(play));
    pending->camera = camera_of_picture(&play->look, &info);
    pending->has_camera =
        pending->camera.is_free || (!pending->camera.is_flat && has_keyframed_camera(play->scene));
}

static bool capture_fields(void *data, Problem *problem) {
    PendingFrame *pending = data;
    const unsigned formats = pending->bake->plan.formats;
    if (formats & WRITE_FOR_BLENDER) {
        capture_camera(pending);
    }
    CHECK(!(formats & WRITE_VDB) || capture_volumes(pending, problem));
    CHECK(!(formats & WRITE_MESH) ||
          capture_meshes(pending->bake, &pending->mesh_sources, problem));
    CHECK(!(formats & WRITE_PARTICLES) ||
          capture_particles(pending->bake->play, &pending->particles, problem));
    return !(formats & (WRITE_NPY | WRITE_VTI)) || capture_snapshot(pending, problem);
}

bool bake_uses_frame(const Bake *bake, int frame) {
    return bake->plan.formats && frame % bake->plan.every == 0;
}

bool bake_frame(Bake *bake, Problem *problem) {
    const int frame = bake->play->frame;
    if (!bake_uses_frame(bake, frame)) {
        return true;
    }
    if (bake->plan.formats & WRITE_FLIPBOOK) {
        CHECK(flipbook_add(&bake->flipbook, bake->renderer, bake->play, problem));
    }
    PendingFrame *pending = allocate(1, sizeof *pending, problem);
    CHECK(pending);
    *pending = (PendingFrame){.bake = bake, .frame = frame};
    const bool ok = capture_pictures(bake, &pending->pictures, problem) &&
                    write_on_first_rank(play_shown(bake->play), capture_fields, pending, problem);
    if (ok) {
        bake->last_written_frame = frame;
    }
    if (!ok || !is_first_rank()) {
        free_pending_frame(pending);
        return ok;
    }
    const Job job = {.run = write_pending_frame, .free_data = free_pending_frame, .data = pending};
    return queue_add(&bake->queue, job, problem);
}

/* Makes malloc keep freed blocks, so that each frame reuses the memory of the last. Otherwise the
 * system would have to clear fresh pages for every frame.
 *
 * In slow motion that goes for the largest blocks too, since each frame has a new copy of the
 * simulation. But a window's blocks change in size, and would leave gaps that nothing fills. */
static void keep_freed_memory(const Scene *scene) {
#ifdef M_TRIM_THRESHOLD
    mallopt(M_TRIM_THRESHOLD, 1 << 30);
    mallopt(M_MMAP_THRESHOLD, 32 << 20);
    if (needs_look_ahead(scene) && !scene->grid.follow) {
        mallopt(M_TRIM_THRESHOLD, -1);
        mallopt(M_MMAP_MAX, 0);
    }
#else
    (void)scene;
#endif
}

static bool make_writable_folder(const char *folder, Problem *problem) {
    char probe[MAX_PATH];
    return make_folder(folder, problem) && join_path(probe, folder, "frames", problem) &&
           check_writable(probe, problem);
}

/* Whoever asks for VDB files wants the scene in Blender. Its water goes there as meshes, and if
 * that is all that it has, the volumes would be empty. */
static bool plan_meshes(Bake *bake, Problem *problem) {
    unsigned *formats = &bake->plan.formats;
    const int count = mesh_count(bake->play->scene);
    if (count == 0) {
        return !(*formats & WRITE_MESH) ||
               REJECT(problem, "--write mesh needs a scene with liquids or waves; smoke and fire "
                               "go to Blender with --write vdb");
    }
    if (*formats & WRITE_VDB) {
        *formats |= WRITE_MESH;
        *formats &= has_smoke(bake->play->scene) ? ~0u : ~(unsigned)WRITE_VDB;
    }
    bake->mesh_count = *formats & WRITE_MESH ? count : 0;
    return true;
}

/* A front end may ask for particles whatever the scene, so a scene without any is no error. */
static void plan_particles(Bake *bake) {
    if ((bake->plan.formats & WRITE_PARTICLES) && !has_particles(bake->play->scene)) {
        if (is_first_rank()) {
            fputs("note: --write particles writes nothing, since the scene has no [particles]\n",
                  stderr);
        }
        bake->plan.formats &= ~(unsigned)WRITE_PARTICLES;
    }
}

static bool load_writers(Bake *bake, Problem *problem) {
    const unsigned formats = bake->plan.formats;
    const Scene *scene = bake->play->scene;
    CHECK(!(formats & WRITE_EXR) || check_has_openexr(problem));
    if ((formats & WRITE_VDB) || ((formats & WRITE_MESH) && scene->liquid_count > 0)) {
        bake->vdb = vdb_module(problem);
        CHECK(bake->vdb);
    }
    return !(formats & (WRITE_VDB | WRITE_NPY | WRITE_VTI)) ||
           find_scene_fields(scene, bake->uses_field, problem);
}

static bool start_writing(Bake *bake, Problem *problem) {
    const BakePlan *plan = &bake->plan;
    const Play *play = bake->play;
    CHECK(make_writable_folder(plan->folder, problem));
    CHECK(start_films(bake, problem));
    /* An earlier bake is disturbed last of all, and only if this one has a frame to write. */
    const bool has_frames_to_write = plan->frames / plan->every > play->frame / plan->every;
    if (has_frames_to_write) {
        CHECK(clear_folder(plan, play->scene, plan->is_renumbered ? 0 : play->frame, problem));
    } else if (plan->frames > play->frame) {
        fprintf(stderr, "note: --every %d writes none of frames %d to %d\n", plan->every,
                frame_number(play->scene, play->frame + 1),
                frame_number(play->scene, plan->frames));
    }
    return queue_start(&bake->queue, problem);
}

bool bake_start(Bake *bake, const BakePlan *asked, const Play *play, Problem *problem) {
    *bake = (Bake){.plan = *asked, .play = play};
    const BakePlan *plan = &bake->plan;
    plan_particles(bake);
    if (!plan->formats) {
        return true;
    }
    CHECK(plan_meshes(bake, problem));
    keep_freed_memory(play->scene);
    const flue_info info = info_of(play->sim);
    picture_size(&play->look, &info, &bake->width, &bake->height);
    CHECK(!is_first_rank() || load_writers(bake, problem));
    if (plan->formats & WRITE_FLIPBOOK) {
        CHECK(flipbook_start(&bake->flipbook, play, plan->frames, plan->every, problem));
    }
    bake->renderer = renderer_create(problem);
    CHECK(bake->renderer);
    wait_for_ranks(); /* an earlier bake is left alone if any has failed */
    return !is_first_rank() || start_writing(bake, problem);
}

bool bake_can_resume(const Bake *bake, int frame) {
    return !(bake->plan.formats & WRITE_FLIPBOOK) || frame < bake->flipbook.first_frame;
}

static bool write_whole_run_files(Bake *bake, Problem *problem) {
    const BakePlan *plan = &bake->plan;
    if (plan->formats & WRITE_VTI) {
        CHECK(write_paraview_index(bake, problem));
    }
    if (plan->formats & WRITE_FOR_BLENDER) {
        CHECK(write_blender_files(bake, problem));
    }
    if ((plan->formats & WRITE_FLIPBOOK) && bake->play->frame == plan->frames) {
        CHECK(flipbook_write(&bake->flipbook, plan->folder, problem));
    }
    return true;
}

static bool finish_writing(Bake *bake, bool ok, Problem *problem) {
    ok = ok && queue_drain(&bake->queue, problem);
    queue_stop(&bake->queue);
    CHECK(finish_films(bake, ok, problem));
    return bake->last_written_frame == 0 || write_whole_run_files(bake, problem);
}

bool bake_finish(Bake *bake, bool ok, Problem *problem) {
    if (is_first_rank()) {
        ok = finish_writing(bake, ok, problem);
    }
    flipbook_free(&bake->flipbook);
    renderer_destroy(bake->renderer);
    return ok;
}

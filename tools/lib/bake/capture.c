/* Each frame is rendered or copied on the simulation's thread. The writer thread then encodes it
 * and writes its files. Fields that are too large to wait in the queue are written at once, as
 * are those that a cluster holds.
 *
 * All ranks of a cluster capture a frame together. Only the first writes it.
 */
#include "tools/lib/bake/bake.h"

#include "tools/lib/bake/look_json.h"
#include "tools/lib/bake/meshes.h"
#include "tools/lib/bake/particles.h"
#include "tools/lib/bake/pictures.h"
#include "tools/lib/formats/snapshot.h"
#include "tools/lib/render/soot.h"
#include "tools/lib/scene_file/camera_keys.h"
#include "tools/lib/scene_file/timing.h"
#include "tools/lib/support/cluster.h"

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

VdbFields vdb_fields_of(const Play *play, const bool *is_required, bool half_floats) {
    flue_sim *sim = play_shown(play);
    const Look look = drawn_look(&play->look, sim);
    VdbFields fields = {.is_required = is_required,
                        .info = info_of(sim),
                        .origin = play->scene->origin,
                        .velocity_scale = (float)play_speed(play),
                        .half_floats = half_floats,
                        .typical_flame = glows_by_soot(&look) ? look.soot.burn_rate : 1,
                        .gather_rows = cluster ? gather_rows : NULL,
                        .sim = sim};
    for (int field = 0; field < COUNT_OF(fields.views); field++) {
        fields.views[field] = view_of(sim, vdb_field_id(field));
    }
    return fields;
}

static bool capture_volumes(PendingFrame *pending, Problem *problem) {
    Bake *bake = pending->bake;
    const VdbFields fields = vdb_fields_of(bake->play, bake->uses_field, bake->plan.half_floats);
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

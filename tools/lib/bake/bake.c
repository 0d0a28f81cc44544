/* Starts and finishes a bake; capture.c has its frames. All ranks of a cluster have a Bake, but
 * only the first has its queue, its films and its folder. */
#include "tools/lib/bake/bake.h"

#include "tools/lib/bake/meshes.h"
#include "tools/lib/bake/particles.h"
#include "tools/lib/formats/exr.h"
#include "tools/lib/scene_file/timing.h"
#include "tools/lib/support/cluster.h"
#include "tools/lib/system/memory.h"

/* Makes malloc keep freed blocks, so that each frame reuses the memory of the last. Otherwise the
 * system would have to clear fresh pages for every frame.
 *
 * In slow motion that goes for the largest blocks too, since each frame has a new copy of the
 * simulation. But a window's blocks change in size, and would leave gaps that nothing fills. */
static void keep_freed_memory(const Scene *scene) {
    keep_freed_blocks(needs_look_ahead(scene) && !scene->grid.follow);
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

/* The picture of a field has a legend, which means little without its numbers. */
static void note_missing_text(const Bake *bake) {
    const unsigned with_legend = WRITE_PNG | WRITE_MP4 | WRITE_GIF;
    if (bake->play->look.view == VIEW_PICTURE || !(bake->plan.formats & with_legend)) {
        return;
    }
    Font *font = font_open();
    if (!font) {
        fputs("note: the legend will have no text, which needs FreeType and a font\n", stderr);
    }
    font_close(font);
}

static bool load_writers(Bake *bake, Problem *problem) {
    const unsigned formats = bake->plan.formats;
    const Scene *scene = bake->play->scene;
    CHECK(!(formats & WRITE_WITH_LIBPNG) || check_has_libpng(problem));
    CHECK(!(formats & WRITE_EXR) || check_has_openexr(problem));
    note_missing_text(bake);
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

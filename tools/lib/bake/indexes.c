/* The files that describe a baked sequence to ParaView and to Blender.
 *
 * The Blender script is the same for every bake and reads its numbers from JSON files, so that
 * nothing from a scene ever becomes code. */
#include "tools/lib/bake/bake.h"
#include "tools/lib/bake/look_json.h"
#include "tools/lib/bake/meshes.h"
#include "tools/lib/playback/keyframes.h"
#include "tools/lib/render/particle_color.h"
#include "tools/lib/render/soot.h"
#include "tools/lib/render/tint.h"

#include <string.h>

/* Waves are as clear as water that fills a quarter of its grid. */
#define WAVE_CLARITY_SCALE 4

/* The text of open_in_blender.py, which the build embeds. */
extern const unsigned char open_in_blender_py[];

/* The folder is asked, since a resumed run also lists the frames that were written before it. */
static bool has_frame(const Bake *bake, const char *stem, int number, const char *extension) {
    char path[MAX_PATH];
    Problem unused;
    return frame_path(path, bake->plan.folder, stem, number, extension, &unused) &&
           path_exists(path);
}

bool write_paraview_index(const Bake *bake, Problem *problem) {
    char path[MAX_PATH];
    NewFile file;
    CHECK(join_path(path, bake->plan.folder, "fields.pvd", problem));
    CHECK(new_file_open(&file, path, problem));
    fputs("<?xml version=\"1.0\"?>\n<VTKFile type=\"Collection\" version=\"1.0\">\n<Collection>\n",
          file.stream);
    for (int frame = 1; frame <= bake->last_written_frame; frame++) {
        const int number = frame_number(bake->play->scene, frame);
        if (has_frame(bake, "fields", number, "vti")) {
            fprintf(file.stream, "<DataSet timestep=\"%.12g\" file=\"fields_%04d.vti\"/>\n",
                    frame * bake->play->scene->frame_seconds, number);
        }
    }
    fputs("</Collection>\n</VTKFile>\n", file.stream);
    return new_file_commit(&file, false, problem);
}

/* Starts a JSON file about the unbroken sequence of files that ends with the last one written. */
static bool begin_sequence_json(NewFile *file, const Bake *bake, const char *name, const char *stem,
                                const char *extension, Problem *problem) {
    const Scene *scene = bake->play->scene;
    const int last = frame_number(scene, bake->last_written_frame / bake->plan.every);
    int first = last;
    while (first > scene->first_frame && has_frame(bake, stem, first - 1, extension)) {
        first--;
    }
    char path[MAX_PATH];
    CHECK(join_path(path, bake->plan.folder, name, problem));
    CHECK(new_file_open(file, path, problem));
    fputs("{\n  \"version\": 1,\n", file->stream);
    fprintf(file->stream, "  \"first_frame\": %d,\n", scene->first_frame);
    fprintf(file->stream, "  \"first\": %d,\n", first);
    fprintf(file->stream, "  \"last\": %d,\n", last);
    fprintf(file->stream, "  \"fps\": %.9g,\n",
            1 / (bake->play->scene->frame_seconds * bake->plan.every));
    write_stage_json(file->stream, bake->play);
    return true;
}

static bool write_smoke_json(const Bake *bake, Problem *problem) {
    NewFile file;
    CHECK(begin_sequence_json(&file, bake, "smoke.json", "smoke", "vdb", problem));
    write_material_json(file.stream, bake->play);
    const Look drawn = drawn_look(&bake->play->look, bake->play->sim);
    write_ramps_json(file.stream, &drawn);
    fprintf(file.stream, "  \"temperature_scale\": %.7g\n}\n",
            mean_look(bake->play).temperature_scale);
    return new_file_commit(&file, false, problem);
}

static void describe_mesh(FILE *stream, const Bake *bake, int index) {
    const Scene *scene = bake->play->scene;
    flue_liquid water;
    flue_liquid_init(&water);
    int whites_before = 0;
    for (int k = 0; k < index; k++) {
        whites_before += is_white(&scene->liquids[k]->material);
    }
    const Tint tint = scene->has_waves ? tint_of(&water, 0, WAVE_CLARITY_SCALE * scene->waves.depth)
                                       : tint_of(&scene->liquids[index]->material, whites_before,
                                                 scene->grid.height);
    char stem[MAX_MESH_STEM];
    mesh_stem(index, bake->mesh_count, stem);
    fprintf(stream, "    {\"files\": \"%s\", \"color\": [%.7g, %.7g, %.7g], ", stem, tint.color[0],
            tint.color[1], tint.color[2]);
    fprintf(stream, "\"clarity\": %.7g, \"refractive_index\": %.7g}", tint.clarity,
            tint.refractive_index);
}

static bool write_mesh_json(const Bake *bake, Problem *problem) {
    char stem[MAX_MESH_STEM];
    mesh_stem(0, bake->mesh_count, stem);
    NewFile file;
    CHECK(begin_sequence_json(&file, bake, "mesh.json", stem, "ply", problem));
    fputs("  \"meshes\": [\n", file.stream);
    for (int index = 0; index < bake->mesh_count; index++) {
        describe_mesh(file.stream, bake, index);
        fputs(index + 1 < bake->mesh_count ? ",\n" : "\n  ]\n}\n", file.stream);
    }
    return new_file_commit(&file, false, problem);
}

static bool write_particles_json(const Bake *bake, Problem *problem) {
    const Play *play = bake->play;
    NewFile file;
    CHECK(begin_sequence_json(&file, bake, "particles.json", "particles", "ply", problem));
    fprintf(file.stream, "  \"streak_seconds\": %.7g\n}\n",
            MAX(STREAK_SECONDS, play->look.shutter * play->scene->frame_seconds));
    return new_file_commit(&file, false, problem);
}

bool write_camera_file(const Bake *bake, const Camera *camera, int number, Problem *problem) {
    char path[MAX_PATH];
    NewFile file;
    CHECK(frame_path(path, bake->plan.folder, "camera", number, "json", problem));
    CHECK(new_file_open(&file, path, problem));
    fputs("{\n", file.stream);
    write_camera_json(file.stream, bake->play->scene, camera);
    fputs("  \"version\": 1\n}\n", file.stream);
    return new_file_commit(&file, false, problem);
}

bool write_blender_files(const Bake *bake, Problem *problem) {
    char path[MAX_PATH];
    CHECK(!(bake->plan.formats & WRITE_VDB) || write_smoke_json(bake, problem));
    CHECK(!(bake->plan.formats & WRITE_MESH) || write_mesh_json(bake, problem));
    CHECK(!(bake->plan.formats & WRITE_PARTICLES) || write_particles_json(bake, problem));
    CHECK(join_path(path, bake->plan.folder, "open_in_blender.py", problem));
    return write_file(path, open_in_blender_py, strlen((const char *)open_in_blender_py), problem);
}

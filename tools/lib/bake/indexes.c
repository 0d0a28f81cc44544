/* The files that describe a baked sequence to ParaView and to Blender.
 *
 * The Blender script is the same for every bake and reads its numbers from smoke.json, so that
 * nothing from a scene ever becomes code. */
#include "tools/lib/bake/bake.h"
#include "tools/lib/render/material.h"

#include <math.h>
#include <string.h>
#include <unistd.h>

/* The text of open_in_blender.py, which the build embeds. */
extern const unsigned char open_in_blender_py[];

/* The folder is asked, since a resumed run also lists the frames that were written before it. */
static bool has_frame(const Bake *bake, const char *stem, int number, const char *extension) {
    char path[MAX_PATH];
    Problem unused;
    return frame_path(path, bake->plan.folder, stem, number, extension, &unused) &&
           access(path, F_OK) == 0;
}

bool write_paraview_index(const Bake *bake, Problem *problem) {
    char path[MAX_PATH];
    NewFile file;
    CHECK(join_path(path, bake->plan.folder, "fields.pvd", problem));
    CHECK(new_file_open(&file, path, problem));
    fputs("<?xml version=\"1.0\"?>\n<VTKFile type=\"Collection\" version=\"1.0\">\n<Collection>\n",
          file.stream);
    for (int frame = 1; frame <= bake->last_written_frame; frame++) {
        if (has_frame(bake, "fields", frame, "vti")) {
            fprintf(file.stream, "<DataSet timestep=\"%.12g\" file=\"fields_%04d.vti\"/>\n",
                    frame * bake->play->scene->frame_seconds, frame);
        }
    }
    fputs("</Collection>\n</VTKFile>\n", file.stream);
    return new_file_commit(&file, false, problem);
}

static bool write_smoke_json(const Bake *bake, Problem *problem) {
    const Look *look = &bake->play->look;
    const flue_info info = info_of(bake->play->sim);
    const double cell_size = info.cell_size;
    const double fps = 1 / (bake->play->scene->frame_seconds * bake->plan.every);
    /* The look's opacity and brightness are per this many metres, and Blender's are per metre. In
     * Blender a 2D scene is one cell thick. */
    const double reference_length =
        info.dimensions == 3 ? cell_size * info.cells[1] / (double)REFERENCE_LENGTHS_PER_HEIGHT
                             : cell_size;

    /* The unbroken sequence of files that ends with the last one written. */
    const int last = bake->last_written_frame / bake->plan.every;
    int first = last;
    while (first > 1 && has_frame(bake, "smoke", first - 1, "vdb")) {
        first--;
    }

    char path[MAX_PATH];
    NewFile file;
    CHECK(join_path(path, bake->plan.folder, "smoke.json", problem));
    CHECK(new_file_open(&file, path, problem));
    fputs("{\n  \"version\": 1,\n", file.stream);
    fprintf(file.stream, "  \"first\": %d,\n", first);
    fprintf(file.stream, "  \"last\": %d,\n", last);
    fprintf(file.stream, "  \"fps\": %.9g,\n", fps);
    fprintf(file.stream, "  \"size\": [%.7g, %.7g, %.7g],\n", cell_size * info.cells[0],
            cell_size * info.cells[2], cell_size * info.cells[1]); /* with z up */
    fprintf(file.stream, "  \"extinction\": %.7g,\n", look->opacity / reference_length);
    fprintf(file.stream, "  \"smoke_color\": [%.7g, %.7g, %.7g],\n", look->smoke_color[0],
            look->smoke_color[1], look->smoke_color[2]);
    fprintf(file.stream, "  \"flame\": %.7g,\n",
            look->flame * exp2f(look->exposure) / reference_length);
    fprintf(file.stream, "  \"temperature_scale\": %.7g\n}\n", look->temperature_scale);
    return new_file_commit(&file, false, problem);
}

bool write_blender_files(const Bake *bake, Problem *problem) {
    char path[MAX_PATH];
    CHECK(write_smoke_json(bake, problem));
    CHECK(join_path(path, bake->plan.folder, "open_in_blender.py", problem));
    return write_file(path, open_in_blender_py, strlen((const char *)open_in_blender_py), problem);
}

/* The Blender script is the same for every bake and reads its numbers from smoke.json, so that
 * nothing from a scene ever becomes code. */
#include "tools/lib/bake/bake.h"

#include <math.h>
#include <string.h>
#include <unistd.h>

extern const unsigned char open_in_blender_py[];

static bool has_frame(const Bake *bake, const char *stem, int number, const char *extension) {
    char path[MAX_PATH];
    Problem unused;
    return frame_path(path, bake->plan.folder, stem, number, extension, &unused) &&
           access(path, F_OK) == 0;
}

bool write_paraview_index(const Bake *bake, Problem *problem) {
    char path[MAX_PATH];
    NewFile file;
    CHECK(join_path(path, bake->plan.folder, "fields.pvd", problem) &&
          new_file_open(&file, path, problem));
    fputs("<?xml version=\"1.0\"?>\n<VTKFile type=\"Collection\" version=\"1.0\">\n<Collection>\n",
          file.stream);
    for (int frame = 1; frame <= bake->written; frame++) {
        if (has_frame(bake, "fields", frame, "vti")) {
            fprintf(file.stream, "<DataSet timestep=\"%.12g\" file=\"fields_%04d.vti\"/>\n",
                    frame * bake->play->scene->frame_seconds, frame);
        }
    }
    fputs("</Collection>\n</VTKFile>\n", file.stream);
    return new_file_commit(&file, false, problem);
}

bool write_blender_files(const Bake *bake, Problem *problem) {
    const Look *look = &bake->play->look;
    const flue_info info = info_of(bake->play->sim);
    const int last = bake->written / bake->plan.every;
    const double h = info.cell_size, quarter = h * info.cells[1] / 4;
    const double depth = info.dimensions == 3 ? quarter : h; /* a 2D scene is one cell thick */
    int first = last;
    while (first > 1 && has_frame(bake, "smoke", first - 1, "vdb")) {
        first--;
    }
    char path[MAX_PATH];
    NewFile file;
    CHECK(join_path(path, bake->plan.folder, "smoke.json", problem) &&
          new_file_open(&file, path, problem));
    fprintf(file.stream,
            "{\n  \"version\": 1,\n  \"first\": %d,\n  \"last\": %d,\n  \"fps\": %.9g,\n  "
            "\"size\": [%.7g, %.7g, %.7g],\n"
            "  \"extinction\": %.7g,\n  \"smoke_color\": [%.7g, %.7g, %.7g],\n  \"flame\": %.7g,\n"
            "  \"temperature_scale\": %.7g\n}\n",
            first, last, 1 / (bake->play->scene->frame_seconds * bake->plan.every),
            h * info.cells[0], h * info.cells[2], h * info.cells[1], look->opacity / depth,
            look->smoke_color[0], look->smoke_color[1], look->smoke_color[2],
            look->flame * exp2f(look->exposure) / depth, look->temperature_scale);
    return new_file_commit(&file, false, problem) &&
           join_path(path, bake->plan.folder, "open_in_blender.py", problem) &&
           write_file(path, open_in_blender_py, strlen((const char *)open_in_blender_py), problem);
}

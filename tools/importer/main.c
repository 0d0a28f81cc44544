/* import-mesh: reads one mesh with Assimp for the programs. formats/imported_mesh.h says why, and
 * how it is called. */
#include "tools/importer/import.h"
#include "tools/lib/formats/imported_mesh.h"
#include "tools/lib/system/program.h"

#include <stdlib.h>
#include <string.h>

static bool has_text(const Bytes *bytes, const char *text) {
    const size_t length = strlen(text);
    for (size_t start = 0; start + length <= bytes->size; start++) {
        if (bytes->data[start] == (unsigned char)*text &&
            memcmp(bytes->data + start, text, length) == 0) {
            return true;
        }
    }
    return false;
}

/* Assimp takes such points for plain floats, and gives nonsense. */
static bool check_gltf_extensions(const Bytes *file, Problem *problem) {
    static const char *const unreadable[] = {
        "\"KHR_mesh_quantization\"", "\"EXT_meshopt_compression\"", "\"EXT_mesh_gpu_instancing\""};
    for (int k = 0; k < COUNT_OF(unreadable); k++) {
        if (has_text(file, unreadable[k])) {
            return REJECT(problem, "it uses the glTF extension %s; export it without that",
                          unreadable[k]);
        }
    }
    return true;
}

static bool import_file(Import *import, Problem *problem) {
    CHECK(read_input(import, import->path, &import->file, problem));
    if (import->file.size == 0) {
        return REJECT(problem, "the file is empty");
    }
    if (has_extension(import->path, "ply")) {
        CHECK(prepare_ply(import, problem));
    } else if (!has_extension(import->path, "fbx")) {
        CHECK(check_gltf_extensions(&import->file, problem));
    }
    CHECK(import->mesh.is_empty || read_with_assimp(import, problem));
    if (import->mesh.triangle_count == 0) {
        import->mesh.is_empty = import->mesh.point_count == 0;
        return REJECT(problem, "the mesh has no faces%s",
                      import->mesh.is_empty ? "" : ", only points or lines");
    }
    return true;
}

int main(int count, char **words) {
    start_program(&count, &words);
    enum { PATH = 1, ORIGIN, WORD_COUNT = ORIGIN + 3 };
    if (count != WORD_COUNT) {
        fputs("Flue's programs run this to read meshes.\n", stderr);
        return WRONG_INPUT;
    }
    static Import import; /* what it holds lasts until the exit */
    import.path = words[PATH];
    for (int axis = 0; axis < 3; axis++) {
        import.mesh.origin.v[axis] = strtod(words[ORIGIN + axis], NULL);
    }
    static ImportReport report;
    report.has_failed = !import_file(&import, &report.problem);
    report.mesh = import.mesh;
    report.buffers_size = import.buffers.size;
    fwrite(&report, sizeof report, 1, stdout);
    if (!report.has_failed) {
        fwrite(import.mesh.points, sizeof(MeshPoint), import.mesh.point_count, stdout);
        fwrite(import.mesh.triangles, sizeof(Triangle), import.mesh.triangle_count, stdout);
    }
    if (!report.has_failed && import.buffers.size > 0) {
        fwrite(import.buffers.data, 1, import.buffers.size, stdout);
    }
    return fflush(stdout) == 0 ? EXIT_SUCCESS : RUN_FAILED;
}

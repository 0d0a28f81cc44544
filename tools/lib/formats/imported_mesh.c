#include "tools/lib/formats/imported_mesh.h"

#include "tools/lib/support/advice.h"
#include "tools/lib/support/modules.h"
#include "tools/lib/system/processes.h"
#include "tools/lib/system/program.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#define IMPORTER "import-mesh" PROGRAM_SUFFIX

bool has_importer(void) {
    char program[MAX_PATH];
    return find_module(IMPORTER, program);
}

/* The importer gets a process group of its own, so that Ctrl-C lets a run end its frame. */
static bool start_importer(const char *path, Vector origin, FILE *output, Process *process,
                           Problem *problem) {
    char program[MAX_PATH];
    if (!find_module(IMPORTER, program)) {
        return FAIL(
            problem,
            "glTF, FBX and PLY files need Assimp, which this build lacks; %s, or use OBJ or STL",
            ADVICE("install libassimp-dev and build again"));
    }
    char coordinates[3][32];
    for (int axis = 0; axis < 3; axis++) {
        snprintf(coordinates[axis], sizeof coordinates[axis], "%.17g", origin.v[axis]);
    }
    const char *const words[] = {program,        path,           coordinates[0],
                                 coordinates[1], coordinates[2], NULL};
    const int error =
        process_start(&(ProcessDef){.words = words, .output = output, .is_quiet = true}, process);
    return error == 0 || FAIL(problem, "cannot start %s: %s", program, strerror(error));
}

static bool receive(FILE *input, void *data, size_t size, Problem *problem) {
    for (char *next = data; size > 0;) {
        clearerr(input);
        const size_t count = fread(next, 1, size, input);
        CHECK(count == size || (ferror(input) && errno == EINTR) ||
              REJECT(problem, "Assimp gave up on it, so it is probably damaged"));
        next += count;
        size -= count;
    }
    return true;
}

/* The caller frees `buffers`. */
static bool receive_mesh(FILE *input, Mesh *mesh, Bytes *buffers, Problem *problem) {
    ImportReport report;
    CHECK(receive(input, &report, sizeof report, problem));
    mesh->is_empty = report.mesh.is_empty;
    mesh->is_animated = report.mesh.is_animated;
    if (report.has_failed) {
        *problem = report.problem;
        return false;
    }
    mesh->point_count = report.mesh.point_count;
    mesh->triangle_count = report.mesh.triangle_count;
    buffers->size = report.buffers_size;
    mesh->points = allocate(mesh->point_count, sizeof(MeshPoint), problem);
    mesh->triangles = allocate(mesh->triangle_count, sizeof(Triangle), problem);
    buffers->data = allocate(buffers->size + 1, 1, problem);
    return mesh->points && mesh->triangles && buffers->data &&
           receive(input, mesh->points, mesh->point_count * sizeof(MeshPoint), problem) &&
           receive(input, mesh->triangles, mesh->triangle_count * sizeof(Triangle), problem) &&
           receive(input, buffers->data, buffers->size, problem);
}

static bool run_importer(const char *path, Mesh *mesh, Bytes *buffers, Problem *problem) {
    FILE *read_end = NULL, *write_end = NULL;
    CHECK(open_pipe(&read_end, &write_end) || FAIL(problem, "%s", strerror(errno)));
    Process process = {0};
    const bool has_started = start_importer(path, mesh->origin, write_end, &process, problem);
    fclose(write_end);
    const bool ok = has_started && receive_mesh(read_end, mesh, buffers, problem);
    fclose(read_end);
    const int status = has_started ? process_wait(process) : 0;
    if (!ok && status == PROCESS_CANNOT_LOAD) {
        return FAIL(problem, "glTF, FBX and PLY files need Assimp, whose library is not installed");
    }
    return ok;
}

bool import_mesh(const char *path, Mesh *mesh, PathVisitor *visit, void *context,
                 Problem *problem) {
    Bytes buffers = {0};
    bool ok = run_importer(path, mesh, &buffers, problem) || WITHIN(problem, "%s", path);
    for (size_t start = 0; ok && visit && start < buffers.size;) {
        const char *buffer = (const char *)buffers.data + start;
        ok = visit(context, buffer, problem);
        start += strlen(buffer) + 1;
    }
    free(buffers.data);
    return ok;
}

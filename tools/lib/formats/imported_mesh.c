#include "tools/lib/formats/imported_mesh.h"

#include "tools/lib/support/advice.h"
#include "tools/lib/support/modules.h"

#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define IMPORTER "import-mesh"

enum { CANNOT_LOAD = 127 }; /* the exit status of a program whose libraries are missing */

bool has_importer(void) {
    char program[MAX_PATH];
    return find_module(IMPORTER, program);
}

/* The importer gets a process group of its own, so that Ctrl-C lets a run end its frame. */
static bool start_importer(const char *path, Vector origin, int output, pid_t *process,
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
    char *const words[] = {program,        (char *)path,   coordinates[0],
                           coordinates[1], coordinates[2], NULL};
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
    posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
    const int error = posix_spawn(process, program, &actions, &attributes, words, environ);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    return error == 0 || FAIL(problem, "cannot start %s: %s", program, strerror(error));
}

static bool receive(int input, void *data, size_t size, Problem *problem) {
    for (char *next = data; size > 0;) {
        const ssize_t count = read(input, next, size);
        if (count < 0 && errno == EINTR) {
            continue;
        }
        CHECK(count > 0 || REJECT(problem, "Assimp gave up on it, so it is probably damaged"));
        next += count;
        size -= (size_t)count;
    }
    return true;
}

/* The caller frees `buffers`. */
static bool receive_mesh(int input, Mesh *mesh, Bytes *buffers, Problem *problem) {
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
    enum { READ_END, WRITE_END };
    int ends[2];
    CHECK(pipe2(ends, O_CLOEXEC) == 0 || FAIL(problem, "%s", strerror(errno)));
    pid_t process = 0;
    const bool has_started = start_importer(path, mesh->origin, ends[WRITE_END], &process, problem);
    close(ends[WRITE_END]);
    const bool ok = has_started && receive_mesh(ends[READ_END], mesh, buffers, problem);
    close(ends[READ_END]);
    int status = 0;
    while (has_started && waitpid(process, &status, 0) < 0 && errno == EINTR) {
        /* A signal interrupted the wait. */
    }
    if (!ok && WIFEXITED(status) && WEXITSTATUS(status) == CANNOT_LOAD) {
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

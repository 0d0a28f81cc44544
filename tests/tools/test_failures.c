/* Fails the nth allocation or write of a whole run, for every n. The linker routes our own calls
 * here, and under the sanitizers a leak fails the test. */
#define SCENE_FOLDER "failing_scene"

#include "tests/tools/random_scene_file.h"
#include "tools/cli/commands.h"

#include <dirent.h>
#include <errno.h>
#include <stdatomic.h>

static atomic_int calls;
static int failing_call; /* counted from 1 */

/* Counts a call. If it is the one to fail, this sets errno to `cause`. */
static bool must_fail(int cause) {
    if (++calls != failing_call) {
        return false;
    }
    errno = cause;
    return true;
}

// NOLINTBEGIN(bugprone-reserved-identifier): the linker's names
/* Defines the stand-in for `name`, which returns `failure` when its call is the one to fail. */
#define WRAP(type, name, cause, failure, parameters, arguments) \
    type __real_##name parameters; \
    type __wrap_##name parameters { \
        return must_fail(cause) ? (failure) : __real_##name arguments; \
    }
WRAP(void *, calloc, ENOMEM, NULL, (size_t count, size_t size), (count, size))
WRAP(void *, realloc, ENOMEM, NULL, (void *old, size_t size), (old, size))
WRAP(char *, strdup, ENOMEM, NULL, (const char *text), (text))
WRAP(FILE *, open_memstream, ENOMEM, NULL, (char **text, size_t *size), (text, size))
WRAP(void *, aligned_alloc, ENOMEM, NULL, (size_t alignment, size_t size), (alignment, size))
WRAP(int, posix_memalign, ENOMEM, ENOMEM, (void **block, size_t alignment, size_t size),
     (block, alignment, size))
WRAP(int, fflush, ENOSPC, EOF, (FILE * stream), (stream))
WRAP(int, fsync, EIO, -1, (int file), (file))
WRAP(int, rename, EIO, -1, (const char *from, const char *to), (from, to))
// NOLINTEND(bugprone-reserved-identifier)

static uint64_t checksum_of_file(const char *name) {
    char path[MAX_PATH];
    snprintf(path, sizeof path, "failing/%s", name);
    FILE *stream = fopen(path, "rb");
    assert_non_null(stream);
    uint64_t sum = 1;
    for (int byte = getc(stream); byte != EOF; byte = getc(stream)) {
        sum = 257 * sum + (uint64_t)byte;
    }
    assert_int_equal(fclose(stream), 0);
    return sum;
}

/* A file is written as a .part and then renamed. Returns a checksum of all the others, which is 0
 * if there are none. */
static uint64_t checksum_of_finished_files(void) {
    DIR *folder = opendir("failing");
    if (!folder) {
        assert_int_equal(errno, ENOENT); /* the run failed before it made the folder */
        return 0;
    }
    uint64_t sum = 0;
    for (const struct dirent *entry = readdir(folder); entry; entry = readdir(folder)) {
        assert_null(strstr(entry->d_name, ".part"));
        sum += entry->d_name[0] == '.' ? 0 : checksum_of_file(entry->d_name);
    }
    assert_int_equal(closedir(folder), 0);
    return sum;
}

/* Repeats `flue run` with each call failing in turn, until the run has too few to reach it. A run
 * may do without a note that it has no memory for, but must then write the same files. Returns how
 * many runs went on after their failure. */
static int check_every_failure(char **words) {
    int survivors = 0;
    uint64_t files_of_survivors = 0;
    for (failing_call = 1;; failing_call++) {
        Problem problem = {0};
        calls = 0;
        const bool ok = command_run(words, &problem);
        remove("failing/stopped.flue"); /* a run that had no memory for a frame may have saved it */
        const uint64_t files = checksum_of_finished_files();
        const bool was_reached = calls >= failing_call;
        if (!ok && !(was_reached && problem.status == RUN_FAILED && *problem.text)) {
            fail_msg("with call %d failing, the run blames its input: %s", failing_call,
                     problem.text);
        }
        if (ok && survivors > 0 && files != files_of_survivors) {
            fail_msg("with call %d failing, the files differ from the last run's", failing_call);
        }
        if (!was_reached) {
            assert_true(failing_call > 50);
            assert_int_not_equal(files, 0);
            return survivors;
        }
        survivors += ok;
        files_of_survivors = ok ? files : files_of_survivors;
    }
}

static void check_that_every_failure_stops(char **words) {
    assert_int_equal(check_every_failure(words), 0);
}

#define SMALL_RUN \
    "--threads=1", "--out=failing", "--overwrite", "--set=render.width=16", "--set=render.height=16"

TEST(any_allocation_or_write_of_a_run_may_fail) {
    check_that_every_failure_stops((char *[]){"springs", SMALL_RUN, "--set=grid.cells=16 9",
                                              "--frames=1", "--write=png,npy,vti",
                                              "--checkpoint=failing/saved", NULL});
    check_that_every_failure_stops((char *[]){"springs", SMALL_RUN, "--set=grid.cells=16 9",
                                              "--frames=2", "--write=png16,rgba",
                                              "--resume=failing/saved", NULL});
    check_that_every_failure_stops((char *[]){
        "plume3d", SMALL_RUN, "--set=grid.cells=6 6 6", "--frames=1", "--write=flipbook",
        "--set=flipbook.rows=1", "--set=flipbook.columns=1", "--set=flipbook.tile_width=8",
        "--set=flipbook.tile_height=8", "--set=flipbook.motion=on", NULL});
}

TEST(so_may_any_of_a_random_scene_and_of_its_resumption) {
    enum { CELLS = 30 };
    char scene[] = SCENE_PATH;
    char *formats[] = {"--write=png,npy", "--write=rgba,particles", "--write=png16,vti"};
    const Seeds seeds = chosen_seeds(1);
    for (int seed = seeds.first; seed <= seeds.last; seed++) {
        print_message("seed %d\n", seed);
        failing_call = 0;
        write_random_scene(seed, CELLS);
        check_every_failure((char *[]){scene, SMALL_RUN, "--frames=1", formats[seed % 3],
                                       "--checkpoint=failing/saved", NULL});
        check_every_failure((char *[]){scene, SMALL_RUN, "--frames=2", "--write=npy",
                                       "--resume=failing/saved", NULL});
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_allocation_or_write_of_a_run_may_fail),
        cmocka_unit_test(so_may_any_of_a_random_scene_and_of_its_resumption)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

/* Fails the nth allocation or write of a whole run, for every n. The linker routes our own calls
 * here, and under the sanitizers a leak fails the test. */
#include "tests/support.h"
#include "tools/cli/commands.h"

#include <dirent.h>
#include <errno.h>
#include <stdatomic.h>

static atomic_int calls;
static int fails_at;

static bool must_fail(int cause) {
    const bool fails = ++calls == fails_at;
    errno = fails ? cause : errno;
    return fails;
}

// NOLINTBEGIN(bugprone-reserved-identifier): the linker's names
#define WRAP(type, name, cause, failure, parameters, arguments) \
    type __real_##name parameters; \
    type __wrap_##name parameters { \
        return must_fail(cause) ? (failure) : __real_##name arguments; \
    }
WRAP(void *, calloc, ENOMEM, NULL, (size_t count, size_t size), (count, size))
WRAP(void *, realloc, ENOMEM, NULL, (void *old, size_t size), (old, size))
WRAP(void *, aligned_alloc, ENOMEM, NULL, (size_t alignment, size_t size), (alignment, size))
WRAP(int, posix_memalign, ENOMEM, ENOMEM, (void **block, size_t alignment, size_t size),
     (block, alignment, size))
WRAP(int, fflush, ENOSPC, EOF, (FILE * stream), (stream))
WRAP(int, fsync, EIO, -1, (int file), (file))
WRAP(int, rename, EIO, -1, (const char *from, const char *to), (from, to))
// NOLINTEND(bugprone-reserved-identifier)

static void check_every_failure(char **words) {
    for (fails_at = 1;; fails_at++) {
        Problem problem = {0};
        calls = 0;
        const bool ok = command_run(words, &problem);
        if (calls < fails_at) {
            assert_true(ok && fails_at > 50);
            return;
        }
        assert_true(!ok && problem.status == RUN_FAILED && *problem.text);
        DIR *folder = opendir("failing");
        for (const struct dirent *entry; folder && (entry = readdir(folder));) {
            assert_null(strstr(entry->d_name, ".part"));
        }
        assert_true(!folder || closedir(folder) == 0);
    }
}

#define SMALL \
    "--threads=1", "--out=failing", "--overwrite", "--set=render.width=16", "--set=render.height=16"

TEST(any_allocation_or_write_of_a_run_may_fail) {
    check_every_failure((char *[]){"springs", SMALL, "--set=grid.cells=16 9", "--frames=1",
                                   "--write=png,npy,vti", "--checkpoint=failing/saved", NULL});
    check_every_failure((char *[]){"springs", SMALL, "--set=grid.cells=16 9", "--frames=2",
                                   "--write=png16", "--resume=failing/saved", NULL});
    check_every_failure((char *[]){
        "plume3d", SMALL, "--set=grid.cells=6 6 6", "--frames=1", "--write=flipbook",
        "--set=flipbook.rows=1", "--set=flipbook.columns=1", "--set=flipbook.tile_width=8",
        "--set=flipbook.tile_height=8", "--set=flipbook.motion=on", NULL});
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(any_allocation_or_write_of_a_run_may_fail)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

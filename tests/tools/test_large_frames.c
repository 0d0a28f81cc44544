/* A frame that is too large for the queue is written in parts, straight from the simulation. Its
 * files must be those that the writer thread would have made. */
#include "tests/support.h"
#include "tools/lib/bake/bake.h"
#include "tools/lib/support/thread_pool.h"

#include <string.h>

/* A VDB file's header ends with a random identifier. */
enum { VDB_HEADER_BYTES = 57, FRAMES = 3 };

static void bake_fire(const char *folder, unsigned formats, size_t max_queued_bytes) {
    const char *keys[] = {"grid.cells=12 18 10", "detail.factor=2"};
    Problem problem = {0};
    Scene scene = {0};
    Play play = {0};
    Bake bake;
    flue_host host = program_host();
    host.threads = 1;
    const BakePlan plan = {.folder = folder,
                           .formats = formats,
                           .every = 1,
                           .frames = FRAMES,
                           .overwrites = true,
                           .max_queued_bytes = max_queued_bytes};
    assert_true(scene_load(&scene, "campfire3d", (Overrides){.list = keys, .count = 2}, &problem));
    assert_true(play_start(&play, &scene, &host, &problem));
    assert_true(bake_start(&bake, &plan, &play, &problem));
    for (int frame = 0; frame < FRAMES; frame++) {
        assert_true(play_frame(&play, &problem) && bake_frame(&bake, &problem));
    }
    assert_true(bake_finish(&bake, true, &problem));
    play_stop(&play);
    scene_free(&scene);
}

static void assert_same_files(const char *stem, const char *extension, size_t skipped) {
    const char *const folders[] = {"queued", "direct"};
    Problem problem = {0};
    Bytes files[2];
    for (int k = 0; k < 2; k++) {
        char path[MAX_PATH];
        assert_true(frame_path(path, folders[k], stem, FRAMES, extension, &problem));
        assert_true(read_file(path, 1 << 24, &files[k], &problem));
    }
    assert_true(files[0].size > 1000);
    assert_int_equal(files[0].size, files[1].size);
    assert_memory_equal(files[0].data + skipped, files[1].data + skipped, files[0].size - skipped);
    free(files[0].data);
    free(files[1].data);
}

TEST(files_are_the_same_with_and_without_the_queue) {
    Problem ignored;
    const bool has_vdb = vdb_module(&ignored) != NULL;
    const unsigned formats = WRITE_NPY | WRITE_VTI | (has_vdb ? WRITE_VDB : 0);
    bake_fire("queued", formats, MAX_QUEUED_BYTES);
    bake_fire("direct", formats, 0);
    assert_same_files("temperature", "npy", 0);
    assert_same_files("v", "npy", 0);
    assert_same_files("fields", "vti", 0);
    if (has_vdb) {
        assert_same_files("smoke", "vdb", VDB_HEADER_BYTES);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(files_are_the_same_with_and_without_the_queue)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

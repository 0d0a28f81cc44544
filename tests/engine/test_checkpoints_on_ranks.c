/* Ranks save the bytes of one process, load them as it does, and look ahead as it does. */
#include "engine/saving/crc32.h"
#include "tests/engine/forked_ranks.h"
#include "tests/engine/random_gas.h"

#ifndef SCENES
#define SCENES 4
#endif

enum { FRAMES_BEFORE = 4, FRAMES_AFTER = 2, CHECKSUM_SIZE = 4 };

#define FRAME (1.0 / 24)

typedef struct File {
    unsigned char *bytes;
    size_t size;
    size_t moved; /* bytes that have been read or written */
} File;

static File saved(flue_sim *sim) {
    File file = {0};
    file.bytes = save_to_memory(sim, &file.size);
    return file;
}

static void compare_piece(void *context, const void *bytes, size_t size) {
    File *wanted = context;
    assert_true(size <= wanted->size - wanted->moved);
    assert_true(memcmp(bytes, wanted->bytes + wanted->moved, size) == 0);
    wanted->moved += size;
}

static void assert_saves_as(flue_sim *sim, const Ranks *ranks, File wanted) {
    unsigned char piece[1001]; /* so that pieces end inside rows, and inside floats */
    const Sink sink = {
        .write = compare_piece, .context = &wanted, .piece = piece, .piece_size = sizeof piece};
    OK(save_on_ranks(sim, NULL, 0, &sink));
    assert_int_equal(wanted.moved, ranks->rank == 0 ? wanted.size : 0);
}

static bool read_piece(void *context, size_t offset, void *bytes, size_t size) {
    File *file = context;
    assert_true(offset + size <= file->size);
    memcpy(bytes, file->bytes + offset, size);
    file->moved += size;
    return true;
}

static flue_host one_thread(void) {
    DEFAULT(host, host);
    host.threads = 1;
    return host;
}

/* Without ranks, this is the public call. */
static flue_status load(File *file, const Ranks *ranks, flue_sim **sim, flue_error *error) {
    const flue_host host = one_thread();
    const Source source = {.read = read_piece, .context = file, .size = file->size};
    size_t offset = 0;
    size_t size = 0;
    return ranks ? load_on_ranks(&source, &host, ranks, sim, &offset, &size, error)
                 : flue_load(file->bytes, file->size, &host, sim, NULL, NULL, error);
}

/* ---- Random scenes -------------------------------------------------------------------------- */

typedef struct Take {
    uint64_t seed;
    File file; /* that one process saved */
} Take;

static uint64_t hash_ahead(flue_sim *sim, uint64_t *seed) {
    flue_sim *ahead = NULL;
    OK(flue_look_ahead(sim, FRAME, FRAME * (double)uniform(seed, 0, 1), &ahead));
    const uint64_t hash = hash_of(ahead);
    flue_destroy(ahead);
    return hash;
}

/* It saves after some calls, which may have left the solids out of date. */
static flue_sim *run_until_saved(const Ranks *ranks, uint64_t seed, uint64_t *history) {
    const int detail = seed % 3 == 0 ? 2 + (int)(seed / 3 % 3) : 1;
    flue_grid grid = grid_for_seed(&seed);
    grid.detail = detail;
    const flue_settings settings = with_long_steps(&seed, random_settings(&seed));
    const flue_host host = one_thread();
    flue_sim *sim = NULL;
    OK(create_on_ranks(&grid, &settings, &host, ranks, &sim, NULL));
    for (int frame = 0; frame < FRAMES_BEFORE; frame++) {
        random_gas_calls(sim, &seed);
        run_frames(sim, 1, FRAME);
    }
    random_gas_calls(sim, &seed);
    *history = hash_ahead(sim, &seed);
    return sim;
}

static uint64_t run_to_end(flue_sim *sim, uint64_t seed) {
    uint64_t history = hash_of(sim);
    for (int frame = 0; frame < FRAMES_AFTER; frame++) {
        run_frames(sim, 1, FRAME);
        history = mix_bits(history + hash_of(sim));
        random_gas_calls(sim, &seed);
    }
    flue_destroy(sim);
    return history;
}

static uint64_t run_and_save(const Ranks *ranks, const void *context) {
    const Take *take = context;
    uint64_t ahead = 0;
    flue_sim *sim = run_until_saved(ranks, take->seed, &ahead);
    assert_saves_as(sim, ranks, take->file);
    flue_destroy(sim);
    return ahead;
}

static uint64_t load_and_run(const Ranks *ranks, const void *context) {
    Take take = *(const Take *)context;
    flue_sim *sim = NULL;
    OK(load(&take.file, ranks, &sim, NULL));
    return run_to_end(sim, take.seed);
}

TEST(random_scenes_save_look_ahead_and_resume_alike_on_any_number_of_ranks) {
    static const int counts[] = {1, 2, 3, 4, 7};
    int differing = 0;
    for (uint64_t seed = 1; seed <= SCENES; seed++) {
        uint64_t ahead = 0;
        flue_sim *sim = run_until_saved(NULL, seed, &ahead);
        const Take take = {.seed = seed, .file = saved(sim)};
        const int savers = usable_ranks(seed, counts[4 - seed % 4]);
        const int loaders = usable_ranks(seed, counts[(seed + 2) % 5]);
        const bool looks_alike = run_on_ranks(savers, run_and_save, &take) == ahead;
        const bool ends_alike = run_on_ranks(loaders, load_and_run, &take) == run_to_end(sim, seed);
        if (!looks_alike || !ends_alike) {
            print_error("seed %d differs when it %s\n", (int)seed,
                        looks_alike ? "resumes" : "looks ahead");
            differing++;
        }
        free(take.file.bytes);
    }
    assert_int_equal(differing, 0);
}

/* ---- Files that are refused ----------------------------------------------------------------- */

static flue_sim *empty_fire(flue_grid grid) {
    DEFAULT(settings, settings);
    settings.combustion_model = FLUE_COMBUSTION_PHYSICAL;
    const flue_host host = one_thread();
    return create(grid, &settings, &host);
}

static void mend_checksum(File *file) {
    const uint32_t crc = crc32_after(0, file->bytes, file->size - CHECKSUM_SIZE);
    memcpy(file->bytes + file->size - CHECKSUM_SIZE, &crc, sizeof crc);
}

static uint64_t hash_of_text(const char *text) {
    return crc32_after(0, (const unsigned char *)text, strlen(text));
}

/* Returns a mix of the messages. */
static uint64_t load_damaged_files(const Ranks *ranks, const void *context) {
    const File *sound = context;
    uint64_t seed = 1;
    uint64_t history = 0;
    int impossible = 0;
    for (int trial = 0; trial < 24; trial++) {
        File file = {.bytes = malloc(sound->size), .size = sound->size};
        memcpy(file.bytes, sound->bytes, file.size);
        for (int spots = 1 + pick(&seed, 3); spots > 0; spots--) { /* a NaN, or a zero */
            memset(file.bytes + pick(&seed, (int)file.size - 8), trial % 3 ? 255 : 0, 8);
        }
        if (trial % 4 == 1) {
            const uint64_t shorter = file.size -= (size_t)pick(&seed, (int)file.size / 2);
            memcpy(file.bytes + strlen("FLUESAVE") + sizeof(uint32_t), &shorter, sizeof shorter);
        }
        if (trial % 8 > 0) {
            mend_checksum(&file);
        }
        flue_sim *sim = NULL;
        flue_error error = {0};
        history += (uint64_t)load(&file, ranks, &sim, &error);
        history = mix_bits(history) + hash_of_text(error.message);
        impossible += strstr(error.message, "is impossible") != NULL;
        flue_destroy(sim);
        free(file.bytes);
    }
    assert_true(impossible >= 12);
    return history;
}

TEST(damage_in_any_slab_gets_the_message_of_one_process) {
    flue_sim *sim = empty_fire(grid_of(6, 5, 7));
    const File file = saved(sim);
    assert_int_equal(run_on_ranks(3, load_damaged_files, &file), load_damaged_files(NULL, &file));
    free(file.bytes);
    flue_destroy(sim);
}

typedef struct Refusal {
    File file;
    const char *name;
} Refusal;

static uint64_t load_unsupported(const Ranks *ranks, const void *context) {
    Refusal refusal = *(const Refusal *)context;
    flue_sim *sim = NULL;
    flue_error error = {0};
    assert_int_equal(load(&refusal.file, ranks, &sim, &error), FLUE_ERROR_UNSUPPORTED);
    return strstr(error.message, refusal.name) != NULL;
}

static void assert_refused(flue_sim *sim, const char *name) {
    const Refusal refusal = {.file = saved(sim), .name = name};
    assert_true(run_on_ranks(2, load_unsupported, &refusal));
    free(refusal.file.bytes);
    flue_destroy(sim);
}

TEST(what_ranks_cannot_share_is_refused_by_name) {
    const flue_host host = one_thread();
    flue_grid grid = grid_of(16, 16, 0);
    DEFAULT(liquid, liquid);
    flue_sim *sim = create(grid, NULL, &host);
    OK(flue_add_liquid(sim, &liquid, NULL));
    assert_refused(sim, "liquids");

    DEFAULT(waves, waves);
    sim = create(grid, NULL, &host);
    OK(flue_set_waves(sim, &waves));
    assert_refused(sim, "waves");

    const flue_body body = random_body(&(uint64_t){1});
    const flue_shape source = sphere_at(0.5f, 0.5f, 0, 0.1f);
    sim = create(grid, NULL, &host);
    OK(flue_add_body(sim, &source, &body, NULL));
    assert_refused(sim, "bodies");

    grid.follow = true;
    assert_refused(create(grid, NULL, &host), "follows");
}

/* ---- Shares of the work --------------------------------------------------------------------- */

static uint64_t load_a_share(const Ranks *ranks, const void *context) {
    File file = *(const File *)context;
    flue_sim *sim = NULL;
    OK(load(&file, ranks, &sim, NULL));
    flue_destroy(sim);
    /* One share is for the checksum, and one is the slab. */
    return (double)file.moved < 2.2 * (double)file.size / ranks->count;
}

TEST(a_rank_reads_only_its_shares_of_the_file) {
    flue_sim *sim = empty_fire(grid_of(16, 16, 28));
    const File file = saved(sim);
    assert_true(run_on_ranks(7, load_a_share, &file));
    free(file.bytes);
    flue_destroy(sim);
}

static uint64_t look_ahead_with_one_rank_short(const Ranks *ranks, const void *context) {
    (void)context;
    const flue_grid grid = grid_of(32, 32, 0);
    flue_host host = one_thread();
    flue_sim *sim = NULL;
    flue_sim *ahead = NULL;
    DEFAULT(info, info);
    OK(create_on_ranks(&grid, NULL, &host, ranks, &sim, NULL));
    OK(flue_get_info(sim, &info));
    flue_destroy(sim);
    host.max_bytes = ranks->rank == 1 ? info.bytes * 3 / 2 : 0;
    OK(create_on_ranks(&grid, NULL, &host, ranks, &sim, NULL));
    assert_int_equal(flue_look_ahead(sim, FRAME, FRAME / 2, &ahead), FLUE_ERROR_LIMIT);
    const uint64_t message = hash_of_text(flue_message(sim));
    run_frames(sim, 1, FRAME);
    flue_destroy(sim);
    return message;
}

TEST(all_ranks_learn_that_one_has_no_room_for_a_copy) {
    assert_int_not_equal(run_on_ranks(3, look_ahead_with_one_rank_short, NULL), hash_of_text(""));
}

/* The check value is that of the CRC's specification. Python's zlib gave the longer one. */
TEST(the_checksum_is_that_of_zlib_however_the_bytes_are_divided) {
    const unsigned char text[] = "The quick brown fox jumps over the lazy dog";
    const size_t size = sizeof text - 1;
    assert_int_equal(crc32_after(0, (const unsigned char *)"123456789", 9), 0xcbf43926);
    for (size_t cut = 0; cut <= size; cut++) {
        const uint32_t first = crc32_after(0, text, cut);
        const uint32_t second = crc32_after(0, text + cut, size - cut);
        assert_int_equal(crc32_after(first, text + cut, size - cut), 0x414fa339);
        assert_int_equal(crc32_contribution(first, size - cut) ^ second, 0x414fa339);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_scenes_save_look_ahead_and_resume_alike_on_any_number_of_ranks),
        cmocka_unit_test(damage_in_any_slab_gets_the_message_of_one_process),
        cmocka_unit_test(what_ranks_cannot_share_is_refused_by_name),
        cmocka_unit_test(a_rank_reads_only_its_shares_of_the_file),
        cmocka_unit_test(all_ranks_learn_that_one_has_no_room_for_a_copy),
        cmocka_unit_test(the_checksum_is_that_of_zlib_however_the_bytes_are_divided)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

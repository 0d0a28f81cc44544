/* Ranks that have different inputs would give a wrong result, or wait for each other for ever. So
 * the first sends the others a checksum of each thing that must be the same. */
#include "tools/cli/rank_checks.h"

#include "engine/saving/crc32.h"
#include "tools/lib/scene_file/inputs.h"
#include "tools/lib/support/cluster.h"

#include <errno.h>
#include <string.h>

/* A rank needs only its slab of a large file, so no more than 16 MB of one is compared, in pieces
 * that are spread through it. */
enum { PIECE_BYTES = 1 << 16, MOST_PIECES = 256 };

/* Returns the name of what an item needs and ranks lack, or NULL. */
static const char *missing_feature(const Item *item) {
    if (takes_material(item->kind) || item->kind == ITEM_DRAIN || is_pouring_stroke(item)) {
        return "liquids";
    }
    if (item->kind == ITEM_PARTICLES || is_balls_or_springs(item->kind)) {
        return "bodies (particles, balls and springs)";
    }
    return NULL;
}

static bool refuse(const Scene *scene, const Section *section, const Entry *entry,
                   const char *feature, Problem *problem) {
    set_problem(problem, WRONG_INPUT,
                "%s cannot run on ranks; take this out of the scene, or use `flue run`", feature);
    return add_location(&scene->document, section, entry, problem);
}

static bool check_features(const Scene *scene, Problem *problem) {
    if (scene->grid.follow) {
        const Section *grid = find_section(&scene->document, "grid");
        return refuse(scene, grid, find_entry(grid, "follow"), "a following grid", problem);
    }
    if (scene->has_waves) {
        return refuse(scene, find_section(&scene->document, "waves"), NULL, "waves", problem);
    }
    for (size_t k = 0; k < scene->count; k++) {
        const char *feature = missing_feature(&scene->items[k]);
        CHECK(!feature || refuse(scene, scene->items[k].section, NULL, feature, problem));
    }
    return true;
}

static bool is_as_on_first_rank(uint64_t value) {
    uint64_t first = value;
    cluster->broadcast(&first, sizeof first);
    return first == value;
}

static uint32_t add_text(uint32_t checksum, const char *text) {
    return crc32_after(checksum, (const unsigned char *)text, strlen(text) + 1);
}

/* Leaves out the paths, and how a rank uses its machine. */
static uint64_t checksum_of_options(const RunOptions *options) {
    const BakePlan *plan = &options->plan;
    const int choices[] = {(int)plan->formats,
                           plan->every,
                           plan->frames,
                           plan->half_floats,
                           options->checkpoint_path != NULL,
                           options->resume_path != NULL,
                           options->prints_json};
    uint32_t checksum = crc32_after(0, (const unsigned char *)choices, sizeof choices);
    for (size_t k = 0; k < options->launch.overrides.count; k++) {
        checksum = add_text(checksum, options->launch.overrides.list[k]);
    }
    return checksum;
}

static uint64_t checksum_of_file(FILE *file, int64_t size) {
    unsigned char piece[PIECE_BYTES];
    const int64_t stride = MAX(size / MOST_PIECES, PIECE_BYTES);
    uint32_t checksum = 0;
    for (int64_t end = size; end > 0; end -= stride) {
        const int64_t start = MAX(end - PIECE_BYTES, 0);
        const size_t length =
            fseeko(file, start, SEEK_SET) == 0 ? fread(piece, 1, (size_t)(end - start), file) : 0;
        checksum = crc32_after(checksum, piece, length);
    }
    return checksum ^ (uint64_t)size << 32;
}

/* A file that no rank can open passes, since its reader has the better message. */
static bool check_same_file(void *context, const char *path, Problem *problem) {
    (void)context;
    FileInfo info;
    const bool exists = path_info(path, &info);
    if (exists && info.kind == PIPE && cluster->count > 1) {
        return REJECT(problem, "%s is a pipe, and every rank must be able to read it", path);
    }
    FILE *file = exists && info.kind == REGULAR_FILE ? open_file(path, FOR_READING) : NULL;
    const int cause = errno;
    const bool is_open = file != NULL;
    const uint64_t checksum = file ? checksum_of_file(file, (int64_t)info.size) : 0;
    if (file) {
        fclose(file);
    }
    if (is_as_on_first_rank(checksum)) {
        return true;
    }
    if (!is_open && (!exists || info.kind == REGULAR_FILE)) {
        return REJECT(problem, "%s: %s", path, strerror(cause));
    }
    return REJECT(problem, "%s differs from the first rank's", path);
}

static bool count_file(void *count, const char *path, Problem *problem) {
    (void)path;
    (void)problem;
    ++*(uint64_t *)count;
    return true;
}

static bool check_same_inputs(const Scene *scene, const RunOptions *options, Problem *problem) {
    uint64_t count = 0;
    Problem ignored; /* the reader of a sequence says what is wrong with it, and where */
    const bool can_list = visit_inputs(scene, count_file, &count, &ignored);
    if (!is_as_on_first_rank(scene->is_file ? 0 : add_text(0, options->launch.scene))) {
        return REJECT(problem, "the scene %s is not the first rank's", options->launch.scene);
    }
    CHECK(!scene->is_file || check_same_file(NULL, scene->document.origin, problem));
    if (!is_as_on_first_rank(can_list ? count : UINT64_MAX)) {
        return REJECT(problem, "the scene's numbered files are not those of the first rank");
    }
    return !can_list || visit_inputs(scene, check_same_file, NULL, problem);
}

bool check_run_on_ranks(const RunOptions *options, Problem *problem) {
    if (!is_as_on_first_rank(add_text(0, flue_version()))) {
        return REJECT(problem, "Flue %s is not the first rank's version", flue_version());
    }
    Scene scene;
    const bool has_scene =
        scene_load(&scene, options->launch.scene, options->launch.overrides, problem);
    /* A checkpoint may go on with an earlier text of a built-in scene, as saved_scene.h says. */
    bool ok = has_scene ? check_features(&scene, problem) : options->resume_path && !scene.is_file;
    if (ok && !is_as_on_first_rank(checksum_of_options(options))) {
        ok = REJECT(problem, "the options are not those of the first rank");
    }
    if (ok && !is_as_on_first_rank(has_scene)) {
        ok = has_scene && REJECT(problem, "the first rank cannot read %s", options->launch.scene);
    }
    ok = ok && (!has_scene || check_same_inputs(&scene, options, problem));
    scene_free(&scene);
    CHECK(ok && (!options->resume_path || check_same_file(NULL, options->resume_path, problem)));
    wait_for_ranks();
    return true;
}

/* The targets for arrays and masks, which are then used in a scene, and for the names of files. */
#include "engine/saving/crc32.h"
#include "tests/fuzz/fuzz.h"
#include "tools/lib/bake/bake.h"
#include "tools/lib/formats/npy.h"
#include "tools/lib/formats/numbered_files.h"

#include <string.h>

enum { MAX_SIDE = 40, MAX_NAMES = 8, MAX_NAME = 200 }; /* all are arbitrary */

/* Ranks read a file in another way, and must find the same. */
static void require_same_as_slab(const Array *array) {
    char path[MAX_PATH];
    scratch_path(path, "a.npy");
    const Slab all = {.high = array->count[array->dimensions - 1]};
    Array slab;
    Problem problem;
    require(npy_read_slab(path, all, &slab, &problem), problem.text);
    require(array_size(&slab) == array_size(array) &&
                memcmp(slab.values, array->values, array_size(array) * sizeof(float)) == 0,
            "an array is the same when it is read as a slab");
    npy_free_slab(&slab);
}

/* Its size chooses what the array is for. */
static bool play_with_array(const Array *array, size_t file_size, Problem *problem) {
    static const char *const uses[] = {
        "[initial]\ndensity = a.npy\ntemperature = a.npy\nfuel = a.npy\n",
        "[obstacle]\nfile = a.npy\n[emitter]\nfile = a.npy\ndensity = 1\nnormal_speed = 1\n",
        "[waves]\n[initial]\nheight = a.npy\n", "[waves]\n[initial]\nbed = a.npy\n"};
    const int *count = array->count;
    char depth[16] = "";
    if (array->dimensions == 3) {
        snprintf(depth, sizeof depth, "%d", count[2]);
    }
    char text[256];
    snprintf(text, sizeof text, "[grid]\ncells = %d %d %s\n%s", count[0], count[1], depth,
             uses[(file_size + array_size(array)) % COUNT_OF(uses)]);
    return play_scratch_scene(text, 1, problem);
}

bool try_npy(Bytes input, Problem *problem) {
    Array array;
    bool ok = npy_parse(input.data, input.size, &array, problem);
    if (ok) {
        write_scratch_file("a.npy", input);
        require_same_as_slab(&array);
        ok = play_with_array(&array, input.size, problem);
    }
    free(array.values);
    return ok;
}

/* A PNG file is a signature and then chunks: a length, a type, the data, and a CRC-32 of those two.
 * The first chunk starts with the width and the height. */
enum { PNG_SIGNATURE = 8, PNG_WORD = 4, PNG_WIDTH = 16, PNG_HEIGHT = 20 };

static uint32_t big_endian(const uint8_t *bytes) {
    return (uint32_t)bytes[0] << 24 | (uint32_t)bytes[1] << 16 | (uint32_t)bytes[2] << 8 | bytes[3];
}

/* No mutated input would get past the checksums otherwise. */
static void repair_chunks(Bytes png) {
    for (size_t start = PNG_SIGNATURE; start + PNG_WORD <= png.size;) {
        const size_t type = start + PNG_WORD;
        const size_t end = type + PNG_WORD + big_endian(png.data + start);
        if (end + PNG_WORD > png.size) {
            return;
        }
        const uint32_t checksum = crc32_after(0, png.data + type, end - type);
        for (int k = 0; k < PNG_WORD; k++) {
            png.data[end + k] = (uint8_t)(checksum >> (24 - 8 * k));
        }
        start = end + PNG_WORD;
    }
}

bool try_mask(Bytes input, Problem *problem) {
    if (input.size >= PNG_HEIGHT + PNG_WORD) {
        const uint32_t side =
            MAX(big_endian(input.data + PNG_WIDTH), big_endian(input.data + PNG_HEIGHT));
        CHECK(side <= MAX_SIDE || side > UINT16_MAX * 16 || REJECT(problem, "too many pixels"));
    }
    repair_chunks(input);
    write_scratch_file("a.png", input);
    return play_scratch_scene("[grid]\ncells = 6 5\n[obstacle]\nfile = a.png\n", 1, problem);
}

/* Each line is a file of the scratch folder, but the first is the pattern of a sequence. Then the
 * folder is cleared as that of a resumed bake is. */
bool try_names(Bytes input, Problem *problem) {
    char *rest = (char *)input.data;
    CHECK(!strchr(rest, '/') || REJECT(problem, "a name has a slash"));
    const char *pattern = strsep(&rest, "\n");
    CHECK(strlen(pattern) <= MAX_NAME || REJECT(problem, "the pattern is too long"));
    for (int k = 0; k < MAX_NAMES && rest; k++) {
        const char *name = strsep(&rest, "\n");
        if (strlen(name) <= MAX_NAME && name[strspn(name, ".")]) {
            write_scratch_file(name, bytes_of_text(""));
        }
    }
    char path[MAX_PATH];
    scratch_path(path, pattern);
    NumberedFiles files;
    const bool is_found = (is_numbered_pattern(path) || REJECT(problem, "it is no pattern")) &&
                          find_numbered_files(path, &files, problem);
    for (int k = 0; is_found && k < files.count; k++) {
        numbered_file_path(&files, k, path);
        require(is_same_file(path, path), "each file of a sequence exists");
    }
    static const Scene scene = {.first_frame = 1};
    const BakePlan plan = {.folder = scratch_folder(), .every = 1000, .frames = 9000};
    return clear_folder(&plan, &scene, 2000, problem) && is_found;
}

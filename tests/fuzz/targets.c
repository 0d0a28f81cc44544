/* The table of targets, and the folder for their files. */
#include "tests/fuzz/fuzz.h"

#include <ftw.h>
#include <string.h>

/* Each has a folder of the same name in tests/fuzz/corpus. */
static const struct {
    const char *name;
    Target *function;
} targets[] = {
    {"text", try_text},           {"document", try_document}, {"scene", try_scene},
    {"recording", try_recording}, {"options", try_options},   {"npy", try_npy},
    {"mask", try_mask},           {"names", try_names},       {"mesh", try_mesh},
    {"sequence", try_sequence},   {"ply", try_ply},           {"checkpoint", try_checkpoint},
    {"resume", try_resume},
};

static Target *chosen;
static char folder[MAX_PATH];
static bool is_folder_used;

void require(bool condition, const char *what) {
    if (!condition) {
        fprintf(stderr, "this must hold, and does not: %s\n", what);
        abort();
    }
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *place) {
    return place->level > 0 ? remove(path) : 0;
}

static void empty_folder(void) {
    enum { OPEN_FOLDERS = 4 };
    require(nftw(folder, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS) == 0,
            "the scratch folder can be emptied");
    is_folder_used = false;
}

static void remove_folder(void) {
    remove(folder);
}

void choose_target(const char *name) {
    for (int k = 0; k < COUNT_OF(targets); k++) {
        chosen = strcmp(name, targets[k].name) == 0 ? targets[k].function : chosen;
    }
    if (!chosen) {
        fprintf(stderr, "there is no target '%s'; each is a folder of tests/fuzz/corpus\n", name);
        exit(EXIT_FAILURE);
    }
    const char *parent = getenv("TMPDIR");
    snprintf(folder, sizeof folder, "%s/flue_fuzz_XXXXXX", parent ? parent : "/tmp");
    require(mkdtemp(folder), "the scratch folder can be made");
    atexit(remove_folder);
}

bool try_input(const uint8_t *data, size_t size, Problem *problem) {
    const Bytes copy = {.data = calloc(size + 1, 1), .size = size};
    require(copy.data, "there is memory for the input");
    memcpy(copy.data, data, size);
    *problem = (Problem){0};
    const bool ok = chosen(copy, problem);
    require(ok || *problem->text, "a refusal has a message");
    free(copy.data);
    if (is_folder_used) {
        empty_folder();
    }
    return ok;
}

const char *scratch_folder(void) {
    is_folder_used = true;
    return folder;
}

void scratch_path(char path[MAX_PATH], const char *name) {
    Problem problem;
    require(join_path(path, scratch_folder(), name, &problem), "a scratch file's path fits");
}

void write_scratch_file(const char *name, Bytes bytes) {
    char path[MAX_PATH];
    scratch_path(path, name);
    Problem problem;
    require(write_file(path, bytes.data, bytes.size, &problem), "a scratch file can be written");
}

Bytes take_part(Bytes *input) {
    const unsigned char *end = memchr(input->data, '\f', input->size);
    const Bytes part = {.data = input->data,
                        .size = end ? (size_t)(end - input->data) : input->size};
    const size_t used = MIN(part.size + 1, input->size);
    *input = (Bytes){.data = input->data + used, .size = input->size - used};
    return part;
}

Bytes bytes_of_text(const char *text) {
    return (Bytes){.data = (unsigned char *)text, .size = strlen(text)};
}

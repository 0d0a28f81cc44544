/* Assimp trusts a PLY file's header: it makes up what a text file lacks, allocates whatever a count
 * says, and never returns from a header with no end. So this first walks through the file, and
 * checks that every value that the header promises is there. */
#include "tools/importer/import.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_ELEMENTS = 32, MAX_PROPERTIES = 128 };
enum { MAX_WORD = 64 }; /* with its zero, as in the formats below */

typedef struct Property {
    int count_bytes; /* of a list's length; 0 if it is a single value */
    int value_bytes;
} Property;

typedef struct Element {
    char name[MAX_WORD];
    unsigned long long count;
    Property properties[MAX_PROPERTIES];
    int property_count;
} Element;

typedef struct Ply {
    const char *next, *end;
    bool is_text, is_big_endian;
    Element elements[MAX_ELEMENTS];
    int element_count;
} Ply;

/* Returns 0 for a word that is no type. */
static int type_bytes(const char *word) {
    static const struct {
        const char *name, *other_name;
        int bytes;
    } types[] = {{"char", "int8", 1},     {"uchar", "uint8", 1},   {"short", "int16", 2},
                 {"ushort", "uint16", 2}, {"int", "int32", 4},     {"uint", "uint32", 4},
                 {"float", "float32", 4}, {"double", "float64", 8}};
    for (int k = 0; k < COUNT_OF(types); k++) {
        if (strcmp(word, types[k].name) == 0 || strcmp(word, types[k].other_name) == 0) {
            return types[k].bytes;
        }
    }
    return 0;
}

static bool add_element(Ply *ply, const char *name, const char *count) {
    CHECK(ply->element_count < MAX_ELEMENTS);
    Element *element = &ply->elements[ply->element_count++];
    snprintf(element->name, sizeof element->name, "%s", name);
    char *end = NULL;
    element->count = strtoull(count, &end, 10);
    return end > count && *end == 0;
}

static bool add_property(Ply *ply, char words[][MAX_WORD]) {
    CHECK(ply->element_count > 0);
    Element *element = &ply->elements[ply->element_count - 1];
    const bool is_list = strcmp(words[0], "list") == 0;
    const Property property = {.count_bytes = is_list ? type_bytes(words[1]) : 0,
                               .value_bytes = type_bytes(words[is_list ? 2 : 0])};
    CHECK(element->property_count < MAX_PROPERTIES);
    element->properties[element->property_count++] = property;
    return property.value_bytes > 0 && (!is_list || property.count_bytes > 0);
}

static bool read_header(Ply *ply, Problem *problem) {
    if (strncasecmp(ply->next, "ply", strlen("ply")) != 0) {
        return REJECT(problem, "this is not a PLY file");
    }
    for (int number = 1;; number++) {
        const char *end = memchr(ply->next, '\n', (size_t)(ply->end - ply->next));
        CHECK(end || REJECT(problem, "it is cut short: its header has no end"));
        char line[4 * MAX_WORD];
        snprintf(line, sizeof line, "%.*s", (int)(end - ply->next), ply->next);
        ply->next = end + 1;
        char words[4][MAX_WORD] = {""};
        sscanf(line, "%63s %63s %63s %63s", words[0], words[1], words[2], words[3]);
        bool is_sound = true;
        if (strcmp(words[0], "end_header") == 0) {
            return true;
        }
        if (strcmp(words[0], "format") == 0) {
            ply->is_text = strcmp(words[1], "ascii") == 0;
            ply->is_big_endian = strcmp(words[1], "binary_big_endian") == 0;
        } else if (strcmp(words[0], "element") == 0) {
            is_sound = add_element(ply, words[1], words[2]);
        } else if (strcmp(words[0], "property") == 0) {
            is_sound = add_property(ply, words + 1);
        }
        CHECK(is_sound || REJECT(problem, "line %d of its header cannot be read", number));
    }
}

/* Passes over a value. If it is a list's length, `count` receives it. */
static bool take_value(Ply *ply, int bytes, unsigned long long *count) {
    *count = 0;
    if (ply->is_text) {
        char *end = NULL;
        const double value = strtod(ply->next, &end);
        CHECK(end > ply->next);
        *count = value >= 0 && value < UINT32_MAX ? (unsigned long long)value : UINT32_MAX;
        ply->next = end;
        return true;
    }
    CHECK(ply->end - ply->next >= bytes);
    for (int k = 0; k < bytes; k++) {
        *count = *count << 8 | (unsigned char)ply->next[ply->is_big_endian ? k : bytes - 1 - k];
    }
    ply->next += bytes;
    return true;
}

static bool take_instance(Ply *ply, const Element *element) {
    for (int p = 0; p < element->property_count; p++) {
        const Property *property = &element->properties[p];
        unsigned long long length = 1;
        CHECK(property->count_bytes == 0 || take_value(ply, property->count_bytes, &length));
        for (unsigned long long k = 0, ignored = 0; k < length; k++) {
            CHECK(take_value(ply, property->value_bytes, &ignored));
        }
    }
    return element->property_count > 0;
}

/* Assimp drops a line feed that follows a binary file's header, although it is the first byte of
 * the data in one file out of 256. After a carriage return, it drops the header's own. */
static bool end_header_with_return(Bytes *file, size_t header_size, Problem *problem) {
    if (file->data[header_size - 2] == '\r') {
        return true;
    }
    unsigned char *longer = realloc(file->data, file->size + 2);
    CHECK(longer || FAIL(problem, "out of memory"));
    memmove(longer + header_size, longer + header_size - 1, file->size - header_size + 2);
    longer[header_size - 1] = '\r';
    *file = (Bytes){.data = longer, .size = file->size + 1};
    return true;
}

bool prepare_ply(Import *import, Problem *problem) {
    const char *start = (const char *)import->file.data;
    Ply ply = {.next = start, .end = start + import->file.size};
    CHECK(read_header(&ply, problem));
    const size_t header_size = (size_t)(ply.next - start);
    bool has_points = false;
    bool has_faces = false;
    for (const Element *element = ply.elements; element < ply.elements + ply.element_count;
         element++) {
        for (unsigned long long k = 0; k < element->count; k++) {
            if (!take_instance(&ply, element)) {
                return REJECT(problem, "it is cut short or damaged, at %s %llu of %llu",
                              element->name, k + 1, element->count);
            }
            has_points = true;
            has_faces |= k == 0 && strcmp(element->name, "face") == 0;
        }
    }
    if (has_points && !has_faces) {
        return REJECT(problem, "the mesh has no faces, only points or lines");
    }
    import->mesh.is_empty = !has_points;
    return ply.is_text || end_header_with_return(&import->file, header_size, problem);
}

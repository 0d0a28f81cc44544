/* OBJ and text STL are read as words, in any letter case. Words that give no point and no face are
 * passed over, but a face, or a point of one, that cannot be read is an error that names its line.
 */
#include "tools/lib/formats/mesh.h"

#include "tools/lib/formats/decimals.h"
#include "tools/lib/formats/polygon.h"
#include "tools/lib/support/text.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_NUMBER_TEXT = 400 }; /* characters; a double without an exponent has up to 309 digits */
enum { MAX_QUOTED_TEXT = 40 };  /* characters of a word in a message */

typedef struct Word {
    const char *text; /* not terminated */
    size_t length;    /* 0 at the end of a line */
} Word;

typedef struct Parser {
    const char *next;
    int line;
    uint32_t *corners; /* of the face that is being read */
    size_t corner_count;
    Mesh *mesh;
    Problem *problem;
} Parser;

/* ---- Words ---------------------------------------------------------------------------------- */

/* Words are so short that plain loops are quicker than the C library's searches. */

/* `text` is in lower case. */
static bool is_word(Word word, const char *text) {
    size_t same = 0;
    while (same < word.length && tolower((unsigned char)word.text[same]) == text[same]) {
        same++;
    }
    return same == word.length && text[same] == 0;
}

static bool is_blank(char c) {
    return c == ' ' || c == '\t' || c == '\v';
}

static const char *past_blanks(const char *text) {
    while (is_blank(*text)) {
        text++;
    }
    return text;
}

static size_t word_length(const char *text) {
    const char *end = text;
    while (*end > '#' || !(is_blank(*end) || *end == '\n' || *end == '#' || *end == 0)) {
        end++;
    }
    return (size_t)(end - text);
}

static int quoted_length(Word word) {
    return (int)MIN(word.length, MAX_QUOTED_TEXT);
}

static void skip_line(Parser *parser) {
    parser->next += strcspn(parser->next, "\n");
    if (*parser->next) {
        parser->next++;
        parser->line++;
    }
}

static bool is_continuation(const char *text) {
    return *text == '\\' && *past_blanks(text + 1) == '\n';
}

/* Takes the line's next word. A # ends the line, and a backslash at its end continues it. */
static Word take_word(Parser *parser) {
    parser->next = past_blanks(parser->next);
    while (is_continuation(parser->next)) {
        skip_line(parser);
        parser->next = past_blanks(parser->next);
    }
    Word word = {.text = parser->next, .length = word_length(parser->next)};
    if (word.length > 0 && is_continuation(word.text + word.length - 1)) {
        word.length--;
    }
    parser->next += word.length;
    return word;
}

/* Takes the next word on any line. It is empty only at the end of the text. */
static Word take_word_from_any_line(Parser *parser) {
    Word word = take_word(parser);
    while (word.length == 0 && *parser->next) {
        skip_line(parser);
        word = take_word(parser);
    }
    return word;
}

/* Exporters that follow their locale write a decimal comma. Blanks separate the numbers, so a comma
 * within one can mean nothing else. A number that a script printed as source code may end in
 * a comma, a semicolon or an f. */
static bool parse_coordinate(Word word, bool is_double, double *coordinate, Problem *problem) {
    if (word.length == 0) {
        return REJECT(problem, "a vertex needs three numbers");
    }
    if (is_double ? read_plain_double(word.text, word.length, coordinate)
                  : read_plain_float(word.text, word.length, coordinate)) {
        return true;
    }
    char text[MAX_NUMBER_TEXT + 1] = "";
    memcpy(text, word.text, MIN(word.length, MAX_NUMBER_TEXT));
    char *comma = strchr(text, ',');
    if (comma && comma[1]) {
        *comma = '.';
    }
    char *end = NULL;
    *coordinate = is_double ? strtod(text, &end) : (double)strtof(text, &end);
    const bool is_whole = end > text && end + strspn(end, ",;f") == text + word.length;
    return is_whole || REJECT(problem, "'%.*s' is not a number", quoted_length(word), word.text);
}

/* A coordinate that has no origin to lose is rounded only once, to a float. */
static bool parse_point(Parser *parser, Word (*take)(Parser *), Vector *point, Problem *problem) {
    for (int axis = 0; axis < 3; axis++) {
        const bool is_double = parser->mesh->origin.v[axis] != 0;
        CHECK(parse_coordinate(take(parser), is_double, &point->v[axis], problem));
    }
    return true;
}

static bool add_corner(Parser *parser, size_t point) {
    CHECK(grow_array(&parser->corners, parser->corner_count, sizeof(uint32_t), parser->problem));
    parser->corners[parser->corner_count++] = (uint32_t)point;
    return true;
}

static bool end_face(Parser *parser) {
    const size_t count = parser->corner_count;
    parser->corner_count = 0;
    return add_polygon(parser->mesh, parser->corners, count, parser->problem);
}

/* ---- OBJ ------------------------------------------------------------------------------------ */

/* As strtoll. */
static long long read_integer(const char *text, char **end) {
    uint64_t number = 0;
    const size_t digits = take_digits(text, MOST_EXACT_DIGITS, &number);
    *end = (char *)text + digits;
    return digits > 0 && digits < MOST_EXACT_DIGITS ? (long long)number : strtoll(text, end, 10);
}

/* A corner is VERTEX, perhaps with /TEXTURE/NORMAL after it. Vertices count from 1, or back from
 * the latest of the `points_so_far` if the number is negative. */
static bool read_obj_face(Parser *parser, size_t points_so_far) {
    const size_t total = parser->mesh->point_count;
    for (Word word = take_word(parser); word.length > 0; word = take_word(parser)) {
        char *end = NULL;
        const long long number = read_integer(word.text, &end);
        if (end == word.text || (end != word.text + word.length && *end != '/')) {
            return REJECT(parser->problem, "'%.*s' is not the number of a vertex",
                          quoted_length(word), word.text);
        }
        const long long index = number < 0 ? (long long)points_so_far + number : number - 1;
        if (index < 0 || index >= (long long)total) {
            return REJECT(parser->problem, "there is no vertex %lld: the file has %zu, from 1 on",
                          number, total);
        }
        CHECK(add_corner(parser, (size_t)index));
    }
    return end_face(parser);
}

/* A fourth and last number is a homogeneous coordinate. More, such as a colour, are ignored. */
static void divide_by_weight(Parser *parser, Vector *point) {
    const Word word = take_word(parser);
    if (word.length == 0 || take_word(parser).length > 0) {
        return;
    }
    Problem ignored = {0};
    double weight = 0;
    if (parse_coordinate(word, false, &weight, &ignored) && isfinite(weight) && weight != 0) {
        for (int axis = 0; axis < 3; axis++) {
            point->v[axis] /= weight;
        }
    }
}

/* A vertex that cannot be read keeps its number, and is marked by a NaN. */
static bool read_obj_points(Parser *parser) {
    Problem ignored = {0};
    for (; *parser->next; skip_line(parser)) {
        if (is_word(take_word(parser), "v")) {
            Vector point = {0};
            if (parse_point(parser, take_word, &point, &ignored)) {
                divide_by_weight(parser, &point);
            } else {
                point.v[0] = NAN;
            }
            CHECK(mesh_add_point(parser->mesh, point, parser->problem));
        }
    }
    return true;
}

/* Reads the vertex with this index again, to report what is wrong with it. */
static bool check_obj_point(Parser *parser, size_t index) {
    for (size_t passed = 0; *parser->next; skip_line(parser)) {
        if (is_word(take_word(parser), "v") && passed++ == index) {
            Vector point;
            return parse_point(parser, take_word, &point, parser->problem);
        }
    }
    return true;
}

static bool read_obj_faces(Parser *parser) {
    size_t points_so_far = 0;
    for (; *parser->next; skip_line(parser)) {
        const Word keyword = take_word(parser);
        if (is_word(keyword, "v")) {
            points_so_far++;
        } else if (is_word(keyword, "f")) {
            CHECK(read_obj_face(parser, points_so_far));
        }
    }
    return true;
}

/* A face may come before its vertices, so the text is read twice. */
static bool read_obj(Parser *parser) {
    const Parser start = *parser;
    CHECK(read_obj_points(parser));
    *parser = start;
    CHECK(read_obj_faces(parser));
    const Mesh *mesh = parser->mesh;
    for (size_t k = 0; k < 3 * mesh->triangle_count; k++) {
        const uint32_t index = mesh->triangles[k / 3].corners[k % 3];
        if (isnan(mesh->points[index].position[0])) {
            parser->next = start.next;
            parser->line = start.line;
            return check_obj_point(parser, index);
        }
    }
    return true;
}

/* ---- STL ------------------------------------------------------------------------------------ */

/* A solid's name may have any words in it. It ends with its line, or at "facet normal" in a file
 * that is all one line. */
static void skip_solid_name(Parser *parser) {
    static const char first_facet[] = "facet normal";
    while (*parser->next && *parser->next != '\n' &&
           strncasecmp(parser->next, first_facet, strlen(first_facet)) != 0) {
        parser->next++;
    }
}

static bool end_facet(Parser *parser) {
    if (parser->corner_count == 1 || parser->corner_count == 2) {
        return REJECT(parser->problem, "a facet needs three vertices");
    }
    return end_face(parser);
}

static bool read_text_stl(Parser *parser) {
    for (Word word = take_word_from_any_line(parser); word.length > 0;
         word = take_word_from_any_line(parser)) {
        if (is_word(word, "vertex")) {
            CHECK(add_corner(parser, parser->mesh->point_count));
            Vector point;
            CHECK(parse_point(parser, take_word_from_any_line, &point, parser->problem));
            CHECK(mesh_add_point(parser->mesh, point, parser->problem));
        } else if (is_word(word, "solid") || is_word(word, "endsolid")) {
            skip_solid_name(parser);
        } else if (is_word(word, "facet") || is_word(word, "endloop")) {
            CHECK(end_facet(parser));
        }
    }
    return end_facet(parser);
}

/* Binary STL is 80 bytes of any text, a count, and for each triangle a normal, three points and two
 * bytes of attributes. Numbers have four bytes, and are little-endian. */
enum { STL_COUNT_OFFSET = 80, STL_HEADER_BYTES = 84, STL_NORMAL_BYTES = 12, STL_FACET_BYTES = 50 };

static uint32_t little_endian(const unsigned char *bytes) {
    return bytes[0] | (uint32_t)bytes[1] << 8 | (uint32_t)bytes[2] << 16 | (uint32_t)bytes[3] << 24;
}

/* The word "solid" proves nothing, since binary files start with it too. But four bytes of text
 * make a count that no file has room for. Only in UTF-16 can it fit, so there it must fit exactly.
 */
static bool is_binary_stl(const Bytes *bytes) {
    CHECK(bytes->size >= STL_HEADER_BYTES);
    const uint64_t count = little_endian(bytes->data + STL_COUNT_OFFSET);
    const uint64_t size = STL_HEADER_BYTES + count * STL_FACET_BYTES;
    const bool has_byte_order_mark = memcmp(bytes->data, "\xff\xfe", 2) == 0;
    if (count == 0) { /* text can have zeros there too, as padding after the solid's name */
        return (bytes->size - STL_HEADER_BYTES) % STL_FACET_BYTES == 0;
    }
    return has_byte_order_mark ? size == bytes->size : size <= bytes->size;
}

static bool read_binary_stl(const Bytes *bytes, Mesh *mesh, Problem *problem) {
    size_t count = little_endian(bytes->data + STL_COUNT_OFFSET);
    if (count == 0) { /* a program that writes to a pipe cannot go back to fill it in */
        count = (bytes->size - STL_HEADER_BYTES) / STL_FACET_BYTES;
    }
    for (size_t k = 0; k < count; k++) {
        const unsigned char *next =
            bytes->data + STL_HEADER_BYTES + k * STL_FACET_BYTES + STL_NORMAL_BYTES;
        uint32_t corners[3];
        for (int corner = 0; corner < 3; corner++) {
            Vector point;
            for (int axis = 0; axis < 3; axis++) {
                const uint32_t bits = little_endian(next);
                float coordinate = 0;
                memcpy(&coordinate, &bits, sizeof bits);
                point.v[axis] = coordinate;
                next += sizeof bits;
            }
            corners[corner] = (uint32_t)mesh->point_count;
            CHECK(mesh_add_point(mesh, point, problem));
        }
        CHECK(add_polygon(mesh, corners, 3, problem));
    }
    return true;
}

/* ---- Either --------------------------------------------------------------------------------- */

/* Whether the text is what an exporter writes for an object with nothing in it. */
static bool is_empty_text(Parser parser, MeshFormat format) {
    static const char *const headings[] = {"", "o", "g", "s", "mtllib", "usemtl"};
    if (format == MESH_STL) {
        CHECK(is_word(take_word_from_any_line(&parser), "solid"));
        skip_line(&parser);
        return is_word(take_word_from_any_line(&parser), "endsolid");
    }
    for (; *parser.next; skip_line(&parser)) {
        const Word word = take_word(&parser);
        bool is_heading = false;
        for (int k = 0; k < COUNT_OF(headings); k++) {
            is_heading |= is_word(word, headings[k]);
        }
        CHECK(is_heading);
    }
    return true;
}

static bool read_text(const Bytes *bytes, MeshFormat format, Mesh *mesh, Problem *problem) {
    char *text = decode_text_leniently(bytes->data, bytes->size, problem);
    CHECK(text);
    Parser parser = {.next = text, .line = 1, .mesh = mesh, .problem = problem};
    const Parser start = parser;
    const bool ok = format == MESH_OBJ ? read_obj(&parser) : read_text_stl(&parser);
    mesh->is_empty = ok && mesh->point_count == 0 && bytes->data[0] && is_empty_text(start, format);
    free(parser.corners);
    free(text);
    return ok || WITHIN(problem, "line %d", parser.line);
}

static bool reject_faceless(const Bytes *bytes, MeshFormat format, const Mesh *mesh,
                            Problem *problem) {
    if (mesh->point_count > 0) {
        return REJECT(problem, "the mesh has no faces, only points or lines");
    }
    const bool is_cut_short = format == MESH_STL && bytes->size >= STL_HEADER_BYTES &&
                              !is_binary_stl(bytes) && bytes->data[STL_HEADER_BYTES - 1] == 0 &&
                              little_endian(bytes->data + STL_COUNT_OFFSET) > 0;
    if (is_cut_short) {
        return REJECT(problem, "it is cut short: it should have %u triangles, and has %zu",
                      little_endian(bytes->data + STL_COUNT_OFFSET),
                      (bytes->size - STL_HEADER_BYTES) / STL_FACET_BYTES);
    }
    return REJECT(problem, "the mesh has no faces, or this is not an %s file",
                  format == MESH_OBJ ? "OBJ" : "STL");
}

bool mesh_parse(const Bytes *bytes, MeshFormat format, Mesh *mesh, Problem *problem) {
    if (bytes->size == 0) {
        return REJECT(problem, "the file is empty");
    }
    if (format == MESH_STL && is_binary_stl(bytes)) {
        CHECK(read_binary_stl(bytes, mesh, problem));
        mesh->is_empty = mesh->triangle_count == 0;
    } else {
        CHECK(read_text(bytes, format, mesh, problem));
    }
    return mesh->triangle_count > 0 || reject_faceless(bytes, format, mesh, problem);
}

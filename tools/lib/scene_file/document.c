/* inih finds the keys. It is fed one trimmed line at a time, and headers and values are taken from
 * the whole line, because it would cut long ones, skip empty sections and give no line numbers. */
#include "tools/lib/scene_file/document.h"

#include "tools/lib/scene_file/text.h"
#include "tools/lib/support/words.h"

#include <ini.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { BUCKETS = 1 << 16, MOST_SECTIONS = 1000000, MOST_KEYS = 200 };

/* Both strings in one allocation. */
static char *copy_pair(const char *first, const char *second, const char **second_copy,
                       Problem *problem) {
    const size_t first_size = strlen(first) + 1, second_size = strlen(second) + 1;
    char *copy = allocate(first_size + second_size, 1, problem);
    if (copy) {
        *second_copy = memcpy(mempcpy(copy, first, first_size), second, second_size);
    }
    return copy;
}

/* Drops a trailing comment and the quotes round a value, in place. */
static char *clean_value(char *value) {
    value = trim(value);
    char *closing = *value == '"' || *value == '\'' ? strchr(value + 1, *value) : NULL;
    if (closing && strchr(";#", closing[1 + strspn(closing + 1, " \t")])) {
        *closing = 0;
        return value + 1;
    }
    for (char *c = value; *c; c++) {
        if ((*c == ';' || *c == '#') && (c == value || c[-1] == ' ' || c[-1] == '\t')) {
            *c = 0;
            break;
        }
    }
    return trim(value);
}

/* `header` is "kind", "kind name" or "kind.name". */
static Section *open_section(Document *document, char *header, int line, Problem *problem) {
    char *kind = trim(header), *name = kind + strcspn(kind, " \t.:");
    if (*name) {
        *name = 0;
        name = clean_value(name + 1);
    }
    size_t hash = 0;
    for (const char *c = name; *c; c++) {
        hash = hash * 31 + (strchr("-_ ", *c) ? 0 : (unsigned char)*c | 32);
    }
    size_t *bucket = &document->buckets[hash % BUCKETS];
    for (size_t k = *bucket; k > 0; k = document->sections[k - 1].next_in_bucket) {
        Section *known = &document->sections[k - 1];
        if (same_word(known->kind, kind) && same_word(known->name, name)) {
            return known;
        }
    }
    if (document->count == MOST_SECTIONS) {
        describe(problem, WRONG_INPUT, "the limit is %d sections", MOST_SECTIONS);
        return NULL;
    }
    if (!grow(&document->sections, document->count, sizeof(Section), problem)) {
        return NULL;
    }
    Section *section = &document->sections[document->count];
    if (!(section->kind = copy_pair(kind, name, &section->name, problem))) {
        return NULL;
    }
    section->line = line;
    section->next_in_bucket = *bucket;
    *bucket = ++document->count;
    return section;
}

static bool put_entry(Section *section, const char *key, char *value, int line, Problem *problem) {
    Entry *entry = (Entry *)find_entry(section, key), fresh = {.line = line};
    if (entry && line != FROM_COMMAND_LINE) {
        return REJECT(problem, "%.60s is given twice in [%.60s%s%.60s]; it was also on line %d",
                      key, section->kind, *section->name ? " " : "", section->name, entry->line);
    }
    if (!entry && section->count == MOST_KEYS) {
        return REJECT(problem, "the limit is %d keys in a section", MOST_KEYS);
    }
    CHECK(entry || grow(&section->entries, section->count, sizeof(Entry), problem));
    CHECK(fresh.key = copy_pair(key, clean_value(value), &fresh.value, problem));
    entry = entry ? entry : &section->entries[section->count++];
    free(entry->key);
    *entry = fresh;
    return true;
}

typedef struct Reader {
    Document *document;
    Problem *problem;
    char *rest, *line;
    int number;
    Section *section;
    bool failed;
} Reader;

static bool read_header(Reader *reader) {
    char *end = strchr(reader->line, ']');
    if (!end || *clean_value(end + 1)) {
        return REJECT(reader->problem, "a section's header is [NAME], alone on its line");
    }
    *end = 0;
    reader->section =
        open_section(reader->document, reader->line + 1, reader->number, reader->problem);
    return reader->section != NULL;
}

static char *feed_line(char *buffer, int room, void *context) {
    Reader *reader = context;
    if (!reader->rest || reader->failed) {
        return NULL;
    }
    reader->line = trim(strsep(&reader->rest, "\n"));
    reader->number++;
    const bool is_header = reader->line[0] == '[';
    reader->failed = is_header && !read_header(reader);
    snprintf(buffer, (size_t)room, "%.*s\n", is_header ? 0 : room - 4, reader->line);
    return buffer;
}

static int take_key(void *context, const char *section, const char *key, const char *cut_value) {
    (void)section, (void)cut_value;
    Reader *reader = context;
    char *value = reader->line + strcspn(reader->line, "=:");
    reader->failed = reader->section
                         ? !put_entry(reader->section, key, value + (*value != 0), reader->number,
                                      reader->problem)
                         : !REJECT(reader->problem, "%.60s comes before any [section]", key);
    return 1;
}

bool document_read(Document *document, const char *origin, const unsigned char *data, size_t size,
                   Problem *problem) {
    const char *unused = NULL;
    *document = (Document){0};
    CHECK(document->origin = copy_pair(origin, "", &unused, problem));
    CHECK(document->buckets = allocate(BUCKETS, sizeof(size_t), problem));
    char *text = decode_text(data, size, problem);
    if (!text) {
        return WITHIN(problem, "%s", origin);
    }
    Reader reader = {.document = document, .problem = problem, .rest = text};
    const int bad_line = ini_parse_stream(feed_line, &reader, take_key, &reader);
    free(text);
    if (bad_line != 0) {
        return REJECT(problem, "%s:%d: expected KEY = VALUE, a [section] or a ; comment", origin,
                      bad_line);
    }
    return !reader.failed || WITHIN(problem, "%s:%d", origin, reader.number);
}

static bool assign(Document *document, char *header, Problem *problem) {
    char *value = strchr(header, '=');
    char *key = value ? memrchr(header, '.', (size_t)(value - header)) : NULL;
    if (!key) {
        return REJECT(problem, "expected SECTION.KEY=VALUE");
    }
    if (strncasecmp(header + strspn(header, " \t"), "change", 6) == 0) { /* its keys have a dot */
        char *earlier = memrchr(header, '.', (size_t)(key - header));
        *value = 0;
        key = earlier && !same_word(trim(key + 1), "time") ? earlier : key;
    }
    *key++ = *value++ = 0;
    Section *section = open_section(document, header, FROM_COMMAND_LINE, problem);
    return section && put_entry(section, trim(key), value, FROM_COMMAND_LINE, problem);
}

bool document_set(Document *document, const char *assignment, Problem *problem) {
    char *text = decode_text((const unsigned char *)assignment, strlen(assignment), problem);
    const bool ok = text && (!strchr(text, '\n') || REJECT(problem, "it must be one line")) &&
                    assign(document, text, problem);
    free(text);
    return ok || WITHIN(problem, "--set %.200s", assignment);
}

void document_free(Document *document) {
    for (size_t s = 0; s < document->count; s++) {
        Section *section = &document->sections[s];
        for (size_t e = 0; e < section->count; e++) {
            free(section->entries[e].key);
        }
        free(section->entries);
        free(section->kind);
    }
    free(document->sections);
    free(document->buckets);
    free(document->origin);
    *document = (Document){0};
}

const Section *find_section(const Document *document, const char *kind) {
    for (size_t s = 0; s < document->count; s++) {
        if (same_word(document->sections[s].kind, kind)) {
            return &document->sections[s];
        }
    }
    return NULL;
}

const Entry *find_entry(const Section *section, const char *key) {
    for (size_t e = 0; section && e < section->count; e++) {
        if (same_word(section->entries[e].key, key)) {
            return &section->entries[e];
        }
    }
    return NULL;
}

bool blame(const Document *document, const Section *section, const Entry *entry, Problem *problem) {
    if (!section) {
        return WITHIN(problem, "%s", document->origin);
    }
    const int line = entry ? entry->line : section->line;
    const char *gap = *section->name ? " " : "";
    if (line == FROM_COMMAND_LINE) {
        return WITHIN(problem, "--set %.60s%s%.60s%s%.60s", section->kind, gap, section->name,
                      entry ? "." : "", entry ? entry->key : "");
    }
    return WITHIN(problem, "%s:%d: [%.60s%s%.60s]%s%.60s", document->origin, line, section->kind,
                  gap, section->name, entry ? " " : "", entry ? entry->key : "");
}

/* Reads a text line by line. Each is blank, a comment, a [section]'s header, or a key and a value
 * with '=' or ':' between them. Indentation means nothing, and a value may be of any length. */
#include "tools/lib/scene_file/document.h"

#include "tools/lib/support/text.h"
#include "tools/lib/support/words.h"

#include <stdlib.h>
#include <string.h>

/* A recording has a section for each event, so there can be very many, and they are found through a
 * hash table. Keys are found by a linear search, which their limit keeps short. */
enum { BUCKET_COUNT = 1 << 16, MAX_SECTIONS = 1000000, MAX_ENTRIES = 200 };

/* A line with no separator this near its start is prose or data, not a misspelt key. */
enum { MAX_KEY_BYTES = 195 };

#define BLANKS " \t\v"

/* Copies two strings into one allocation, and returns the first copy, which owns it. */
static char *copy_pair(const char *first, const char *second, const char **second_copy,
                       Problem *problem) {
    const size_t first_size = strlen(first) + 1;
    const size_t second_size = strlen(second) + 1;
    char *copy = allocate(first_size + second_size, 1, problem);
    if (copy) {
        memcpy(copy, first, first_size);
        memcpy(copy + first_size, second, second_size);
        *second_copy = copy + first_size;
    }
    return copy;
}

static bool is_comment_mark(char c) {
    return c == ';' || c == '#';
}

static bool is_quote(char c) {
    return c == '"' || c == '\'';
}

/* Removes, in place, the blanks and any quotes round a value, and any comment after it. */
static char *strip_value(char *value) {
    value = trim(value);
    char *closing_quote = is_quote(*value) ? strchr(value + 1, *value) : NULL;
    if (closing_quote) {
        const char next = closing_quote[1 + strspn(closing_quote + 1, " \t")];
        if (next == 0 || is_comment_mark(next)) {
            *closing_quote = 0;
            return value + 1;
        }
    }
    for (char *c = value; *c; c++) {
        if (is_comment_mark(*c) && (c == value || c[-1] == ' ' || c[-1] == '\t')) {
            *c = 0;
            break;
        }
    }
    return trim(value);
}

const char *quote_for(const char *text) {
    bool needs_quotes = *text && (strchr(" \t\"';#", *text) || strchr(text, ']'));
    for (const char *c = text; *c; c++) {
        needs_quotes |= (*c == ' ' || *c == '\t') && (!c[1] || is_comment_mark(c[1]));
    }
    if (needs_quotes && !strchr(text, '"')) {
        return "\"";
    }
    return needs_quotes && !strchr(text, '\'') ? "'" : "";
}

/* A polynomial string hash, under which names are equal if same_word() finds them so. */
static size_t hash_name(const char *name) {
    size_t hash = 0;
    for (const char *c = name; *c; c++) {
        const int lower_case = (unsigned char)*c | ('a' - 'A');
        hash = hash * 31 + (strchr("-_ ", *c) ? 0 : (size_t)lower_case);
    }
    return hash;
}

const Section *find_named_section(const Document *document, const char *kind, const char *name) {
    size_t link = document->buckets[hash_name(name) % BUCKET_COUNT];
    for (; link > 0; link = document->sections[link - 1].next_in_bucket) {
        const Section *section = &document->sections[link - 1];
        if (same_word(section->kind, kind) && same_word(section->name, name)) {
            return section;
        }
    }
    return NULL;
}

/* `header` is "kind", or a kind and a name with a blank, a dot or a colon between them. */
static Section *find_or_add_section(Document *document, char *header, int line, Problem *problem) {
    char *kind = trim(header);
    char *name = kind + strcspn(kind, " \t.:");
    if (*name) {
        *name = 0;
        name = strip_value(name + 1);
    }
    Section *existing = (Section *)find_named_section(document, kind, name);
    if (existing) {
        return existing;
    }
    if (document->count == MAX_SECTIONS) {
        set_problem(problem, WRONG_INPUT, "the limit is %d sections", MAX_SECTIONS);
        return NULL;
    }
    if (!grow_array(&document->sections, document->count, sizeof(Section), problem)) {
        return NULL;
    }
    Section *section = &document->sections[document->count];
    section->kind = copy_pair(kind, name, &section->name, problem);
    if (!section->kind) {
        return NULL;
    }
    section->line = line;
    size_t *bucket = &document->buckets[hash_name(name) % BUCKET_COUNT];
    section->next_in_bucket = *bucket;
    document->count++;
    *bucket = document->count;
    return section;
}

/* Adds an entry. Only one from the command line may replace an entry with the same key. */
static bool set_entry(Section *section, const char *key, char *value, int line, Problem *problem) {
    Entry *entry = (Entry *)find_entry(section, key);
    if (entry && line != FROM_COMMAND_LINE) {
        return REJECT(problem, "%.60s is given twice in [%.60s%s%.60s]; it was also on line %d",
                      key, section->kind, *section->name ? " " : "", section->name, entry->line);
    }
    if (!entry) {
        if (section->count == MAX_ENTRIES) {
            return REJECT(problem, "the limit is %d keys in a section", MAX_ENTRIES);
        }
        CHECK(grow_array(&section->entries, section->count, sizeof(Entry), problem));
    }
    Entry new_entry = {.line = line};
    new_entry.key = copy_pair(key, strip_value(value), &new_entry.value, problem);
    CHECK(new_entry.key);
    if (entry) {
        free(entry->key);
        *entry = new_entry;
    } else {
        section->entries[section->count++] = new_entry;
    }
    return true;
}

typedef struct Reader {
    Document *document;
    int line_number;
    Section *section; /* the current one, or NULL before the first header */
} Reader;

/* Returns the first bracket, unless that is inside a quoted name which another bracket follows. */
static char *find_end_of_header(char *line) {
    char *kind = line + 1 + strspn(line + 1, " \t");
    char *after_kind = kind + strcspn(kind, " \t.:]");
    if (*after_kind && *after_kind != ']') {
        char *name = after_kind + 1 + strspn(after_kind + 1, " \t");
        char *closing_quote = is_quote(*name) ? strchr(name + 1, *name) : NULL;
        char *next = closing_quote ? closing_quote + 1 + strspn(closing_quote + 1, " \t") : NULL;
        if (next && *next == ']') {
            return next;
        }
    }
    return strchr(line, ']');
}

static bool read_header(Reader *reader, char *line, Problem *problem) {
    char *bracket = find_end_of_header(line);
    if (!bracket || *strip_value(bracket + 1)) {
        return REJECT(problem, "a section's header is [NAME], alone on its line");
    }
    *bracket = 0;
    reader->section = find_or_add_section(reader->document, line + 1, reader->line_number, problem);
    return reader->section != NULL;
}

/* Returns the '=' or ':' after the key, or NULL if a comment or the line's end comes first. */
static char *find_separator(char *line) {
    const size_t key_bytes = strcspn(line, "=:");
    if (!line[key_bytes] || key_bytes > MAX_KEY_BYTES) {
        return NULL;
    }
    for (size_t k = 1; k < key_bytes; k++) {
        if (line[k] == ';' && strchr(BLANKS, line[k - 1])) {
            return NULL;
        }
    }
    return line + key_bytes;
}

static bool read_entry(Reader *reader, char *line, Problem *problem) {
    char *separator = find_separator(line);
    if (!separator) {
        return REJECT(problem, "expected KEY = VALUE, a [section] or a ; comment");
    }
    char *key_end = separator;
    while (key_end > line && strchr(BLANKS, key_end[-1])) {
        key_end--;
    }
    *key_end = 0;
    if (!reader->section) {
        return REJECT(problem, "%.60s comes before any [section]", line);
    }
    return set_entry(reader->section, line, separator + 1, reader->line_number, problem);
}

static bool read_line(Reader *reader, char *line, Problem *problem) {
    line += strspn(line, BLANKS);
    if (!*line || is_comment_mark(*line)) {
        return true;
    }
    return *line == '[' ? read_header(reader, line, problem) : read_entry(reader, line, problem);
}

bool document_read(Document *document, const char *origin, const unsigned char *data, size_t size,
                   Problem *problem) {
    *document = (Document){0};
    const size_t origin_size = strlen(origin) + 1;
    document->origin = allocate(origin_size, 1, problem);
    CHECK(document->origin);
    memcpy(document->origin, origin, origin_size);
    document->buckets = allocate(BUCKET_COUNT, sizeof(size_t), problem);
    CHECK(document->buckets);

    char *text = decode_text(data, size, problem);
    if (!text) {
        return WITHIN(problem, "%s", origin);
    }
    Reader reader = {.document = document};
    bool ok = true;
    for (char *rest = text; ok && rest;) {
        reader.line_number++;
        ok = read_line(&reader, split_at(&rest, '\n'), problem);
    }
    free(text);
    return ok || WITHIN(problem, "%s:%d", origin, reader.line_number);
}

/* Returns the dot between the section and the key in "SECTION.KEY", or NULL. It is the last dot,
 * except in a [change] section, whose keys other than `time` have a dot of their own. */
static char *find_dot_before_key(char *name) {
    char *last_dot = strrchr(name, '.');
    const bool is_change = strncasecmp(name + strspn(name, " \t"), "change", strlen("change")) == 0;
    if (!last_dot || !is_change || same_word(trim(last_dot + 1), "time")) {
        return last_dot;
    }
    char *earlier_dot = find_last(name, '.', (size_t)(last_dot - name));
    return earlier_dot ? earlier_dot : last_dot;
}

/* Splits "SECTION.KEY=VALUE" in place, and sets that entry. */
static bool apply_assignment(Document *document, char *text, Problem *problem) {
    if (strchr(text, '\n')) {
        return REJECT(problem, "it must be one line");
    }
    char *value = text;
    char *name = split_at(&value, '=');
    char *dot = value ? find_dot_before_key(name) : NULL;
    if (!dot) {
        return REJECT(problem, "expected SECTION.KEY=VALUE");
    }
    *dot = 0;
    Section *section = find_or_add_section(document, name, FROM_COMMAND_LINE, problem);
    return section && set_entry(section, trim(dot + 1), value, FROM_COMMAND_LINE, problem);
}

bool document_assign(Document *document, const Assignment *assignment, Problem *problem) {
    const char *value = NULL;
    char *header = copy_pair(assignment->kind, assignment->value, &value, problem);
    CHECK(header);
    Section *section = (Section *)find_named_section(document, header, assignment->name);
    if (!section && *assignment->name) {
        set_problem(problem, WRONG_INPUT, "there is no [%s %.60s]", header, assignment->name);
    } else if (!section) {
        section = find_or_add_section(document, header, FROM_COMMAND_LINE, problem);
    }
    const bool ok =
        section && set_entry(section, assignment->key, (char *)value, FROM_COMMAND_LINE, problem);
    free(header);
    return ok;
}

bool document_set(Document *document, const char *assignment, Problem *problem) {
    char *text = decode_text((const unsigned char *)assignment, strlen(assignment), problem);
    const bool ok = text && apply_assignment(document, text, problem);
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

bool add_location(const Document *document, const Section *section, const Entry *entry,
                  Problem *problem) {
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

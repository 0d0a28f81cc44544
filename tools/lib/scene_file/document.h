/* A scene file's sections and keys, before they are given any meaning. */
#ifndef TOOLS_LIB_SCENE_FILE_DOCUMENT_H
#define TOOLS_LIB_SCENE_FILE_DOCUMENT_H

#include "tools/lib/support/problem.h"

enum { FROM_COMMAND_LINE = 0 }; /* in place of a line number */

typedef struct Entry {
    char *key; /* owns the value too */
    const char *value;
    int line;
} Entry;

/* [kind name]. A section that is opened twice is one section. */
typedef struct Section {
    char *kind; /* owns the name too */
    const char *name;
    int line;
    Entry *entries;
    size_t count;
    size_t next_in_bucket; /* plus one */
} Section;

typedef struct Document {
    char *origin; /* the file's name, for messages */
    Section *sections;
    size_t count;
    size_t *buckets;
} Document;

/* Free the document whether or not this succeeds. */
bool document_read(Document *document, const char *origin, const unsigned char *data, size_t size,
                   Problem *problem);

/* Applies SECTION.KEY=VALUE over it. */
bool document_set(Document *document, const char *assignment, Problem *problem);

void document_free(Document *document);

/* Each may be given NULL, and gives NULL if there is no such thing. */
const Section *find_section(const Document *document, const char *kind);
const Entry *find_entry(const Section *section, const char *key);

/* Puts the file, line, section and any key before a problem's text, and gives false. */
bool blame(const Document *document, const Section *section, const Entry *entry, Problem *problem);

#endif

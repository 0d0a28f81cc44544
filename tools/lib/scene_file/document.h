/* The syntax of a scene file: its sections and their "key = value" entries, all still as text.
 * Kinds, names and keys are compared with same_word(). scene.h gives them their meaning. */
#ifndef TOOLS_LIB_SCENE_FILE_DOCUMENT_H
#define TOOLS_LIB_SCENE_FILE_DOCUMENT_H

#include "tools/lib/support/problem.h"

/* The line number of a section or an entry that --set made. A file's lines count from 1. */
enum { FROM_COMMAND_LINE = 0 };

typedef struct Entry {
    char *key;         /* its allocation holds the value too */
    const char *value; /* without any comment or quotes */
    int line;
} Entry;

/* The entries under the header [kind name]. If a header is repeated, the section continues. */
typedef struct Section {
    char *kind;       /* its allocation holds the name too */
    const char *name; /* empty if there is none */
    int line;         /* of the first header */
    Entry *entries;
    size_t count;
    size_t next_in_bucket; /* 1 + the index of the next section in the hash chain, or 0 */
} Section;

typedef struct Document {
    char *origin; /* the name of the file or the built-in scene, for messages */
    Section *sections;
    size_t count;
    size_t *buckets; /* a hash table by name: 1 + the index of each chain's first section, or 0 */
} Document;

/* Parses the bytes of a scene file. Free the document whether or not this succeeds. */
bool document_read(Document *document, const char *origin, const unsigned char *data, size_t size,
                   Problem *problem);

/* Applies "SECTION.KEY=VALUE", which replaces the entry or adds it, with its section if need be. */
bool document_set(Document *document, const char *assignment, Problem *problem);

/* The same in parts, for a section whose name may hold any text. */
typedef struct Assignment {
    const char *kind, *name, *key, *value;
} Assignment;

bool document_assign(Document *document, const Assignment *assignment, Problem *problem);

void document_free(Document *document);

/* Returns the first section of this kind, or NULL. */
const Section *find_section(const Document *document, const char *kind);

/* Returns the section with this kind and name, or NULL. */
const Section *find_named_section(const Document *document, const char *kind, const char *name);

/* Returns the entry with this key, or NULL if there is none or `section` is NULL. */
const Entry *find_entry(const Section *section, const char *key);

/* Returns the quote, or an empty string, that must stand round a value or a section's name if it is
 * to be read back as it is. */
const char *quote_for(const char *text);

/* Puts the location of an error before its message, as in "fire.ini:12: [fluid] cooling: ".
 * `entry` may be NULL, and so may `section`. Always returns false, as WITHIN does. */
bool add_location(const Document *document, const Section *section, const Entry *entry,
                  Problem *problem);

#endif

#include "tools/lib/support/json.h"

#include "tools/lib/support/text.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* JSON must be UTF-8, which a path, or a name that a message has cut short, may not be. */
void write_json_string(FILE *stream, const char *text) {
    Problem ignored;
    char *valid = decode_text_leniently((const unsigned char *)text, strlen(text), &ignored);
    fputc('"', stream);
    for (const unsigned char *c = (const unsigned char *)(valid ? valid : text); *c; c++) {
        if (*c < ' ' || *c == '"' || *c == '\\') {
            fprintf(stream, "\\u%04x", *c);
        } else {
            fputc(*c, stream);
        }
    }
    fputc('"', stream);
    free(valid);
}

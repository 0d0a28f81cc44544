#include "tools/cli/json.h"

#include "tools/lib/support/text.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* JSON must be UTF-8, which a path, or a name that a message has cut short, may not be. */
void print_json_string(const char *text) {
    Problem ignored;
    char *valid = decode_text_leniently((const unsigned char *)text, strlen(text), &ignored);
    putchar('"');
    for (const unsigned char *c = (const unsigned char *)(valid ? valid : text); *c; c++) {
        if (*c < ' ' || *c == '"' || *c == '\\') {
            printf("\\u%04x", *c);
        } else {
            putchar(*c);
        }
    }
    putchar('"');
    free(valid);
}

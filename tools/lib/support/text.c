#include "tools/lib/support/text.h"

#include "tools/lib/system/text.h"

#include <stdlib.h>
#include <string.h>

typedef struct Replacement {
    const char *from;
    const char *to; /* no longer than `from`, since the text is rewritten in place */
} Replacement;

/* The first that matches is used. */
static const Replacement replacements[] = {
    {.from = "\r\r\n", .to = "\n"}, /* a Windows line end that was converted twice */
    {.from = "\r\n", .to = "\n"},   /* a Windows line end */
    {.from = "\r", .to = "\n"},     /* a classic Mac OS line end */
    {.from = "\ufeff", .to = ""},   /* byte order mark */
    {.from = "\u200b", .to = ""},   /* zero-width space */
    {.from = "\x1a", .to = ""},     /* the end-of-file mark of DOS */
    {.from = "\u00a0", .to = " "},  /* no-break space */
    {.from = "\u202f", .to = " "},  /* narrow no-break space */
    {.from = "\u2212", .to = "-"},  /* minus sign */
    {.from = "\u201c", .to = "\""}, /* left double quotation mark */
    {.from = "\u201d", .to = "\""}, /* right double quotation mark */
    {.from = "\f", .to = " "},      /* form feed */
};

/* UTF-16 shows in its byte order mark or, without one, in the zero byte of an ASCII character. */
static Encoding guess_encoding(const unsigned char *data, size_t size) {
    if (size >= 2 && ((data[0] == 0xff && data[1] == 0xfe) || (data[0] && !data[1]))) {
        return UTF_16LE;
    }
    if (size >= 2 && ((data[0] == 0xfe && data[1] == 0xff) || (!data[0] && data[1]))) {
        return UTF_16BE;
    }
    return UTF_8;
}

/* Fails if the data is not valid in this encoding, or if it has a null character. */
static bool convert_strictly(Encoding encoding, const unsigned char *data, size_t size,
                             char *text) {
    const ptrdiff_t length =
        convert_to_utf8((Conversion){.encoding = encoding, .data = data, .size = size}, text);
    CHECK(length >= 0);
    text[length] = 0;
    return strlen(text) == (size_t)length;
}

/* Returns the replacement for the start of the text, or NULL. */
static const Replacement *find_replacement(const char *text) {
    for (int k = 0; k < COUNT_OF(replacements); k++) {
        const char *from = replacements[k].from;
        if (*text == *from && strncmp(text, from, strlen(from)) == 0) {
            return &replacements[k];
        }
    }
    return NULL;
}

/* Such bytes are nearly all of a file, and need neither conversion nor replacement. */
static bool is_plain_byte(unsigned char byte) {
    return (byte >= ' ' && byte <= '~') || byte == '\n' || byte == '\t';
}

static void apply_replacements(char *text) {
    const char *from = text;
    char *to = text;
    while (*from) {
        const Replacement *replacement =
            is_plain_byte((unsigned char)*from) ? NULL : find_replacement(from);
        if (replacement) {
            from += strlen(replacement->from);
            for (const char *c = replacement->to; *c; c++) {
                *to++ = *c;
            }
        } else {
            *to++ = *from++;
        }
    }
    *to = 0;
}

char *decode_text(const unsigned char *data, size_t size, Problem *problem) {
    char *text = allocate(MAX_EXPANSION * size + 1, 1, problem);
    if (!text) {
        return NULL;
    }
    if (!convert_strictly(guess_encoding(data, size), data, size, text) &&
        !convert_strictly(WINDOWS_1252, data, size, text)) {
        set_problem(problem, WRONG_INPUT, "not a text file in UTF-8, UTF-16 or Windows-1252");
        free(text);
        return NULL;
    }
    apply_replacements(text);
    return text;
}

char *decode_text_leniently(const unsigned char *data, size_t size, Problem *problem) {
    size_t plain = 0;
    while (plain < size && is_plain_byte(data[plain])) {
        plain++;
    }
    if (size > 0 && plain == size) {
        char *copy = allocate(size + 1, 1, problem);
        return copy ? memcpy(copy, data, size) : NULL;
    }
    char *text = allocate(MAX_EXPANSION * size + 1, 1, problem);
    if (!text) {
        return NULL;
    }
    const Conversion from = {
        .encoding = guess_encoding(data, size), .data = data, .size = size, .is_lenient = true};
    const ptrdiff_t length = convert_to_utf8(from, text);
    if (length < 0) {
        set_problem(problem, RUN_FAILED, "cannot convert text from %s",
                    encoding_name(from.encoding));
        free(text);
        return NULL;
    }
    char *end = text;
    for (ptrdiff_t k = 0; k < length; k++) {
        if (text[k]) {
            *end++ = text[k];
        }
    }
    *end = 0;
    apply_replacements(text);
    return text;
}

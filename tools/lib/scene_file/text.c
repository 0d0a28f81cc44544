#include "tools/lib/scene_file/text.h"

#include <errno.h>
#include <iconv.h>
#include <stdlib.h>
#include <string.h>

static const char *guess_encoding(const unsigned char *data, size_t size) {
    if (size >= 2 && ((data[0] == 0xff && data[1] == 0xfe) || (data[0] && !data[1]))) {
        return "UTF-16LE";
    }
    if (size >= 2 && ((data[0] == 0xfe && data[1] == 0xff) || (!data[0] && data[1]))) {
        return "UTF-16BE";
    }
    return "UTF-8";
}

static bool convert(const char *encoding, const unsigned char *data, size_t size, char *text) {
    iconv_t converter = iconv_open("UTF-8", encoding);
    if (converter == (iconv_t)-1) { // NOLINT(performance-no-int-to-ptr): iconv's way to fail
        return false;
    }
    char *from = (char *)data, *to = text;
    size_t room = 3 * size;
    const bool ok = iconv(converter, &from, &size, &to, &room) != (size_t)-1;
    iconv_close(converter);
    *to = 0;
    return ok && strlen(text) == (size_t)(to - text);
}

static void make_plain(char *text) {
    static const char *const swaps[][2] = {{"\r\r\n", "\n"}, {"\r\n", "\n"},   {"\r", "\n"},
                                           {"\ufeff", ""},   {"\u200b", ""},   {"\x1a", ""},
                                           {"\u00a0", " "},  {"\u202f", " "},  {"\u2212", "-"},
                                           {"\u201c", "\""}, {"\u201d", "\""}, {"\f", " "}};
    char *to = text;
    for (const char *from = text; *from;) {
        int k = *from >= ' ' && *from <= '~' ? COUNT_OF(swaps) : 0;
        while (k < COUNT_OF(swaps) && strncmp(from, swaps[k][0], strlen(swaps[k][0])) != 0) {
            k++;
        }
        if (k == COUNT_OF(swaps)) {
            *to++ = *from++;
        } else {
            from += strlen(swaps[k][0]);
            to = mempcpy(to, swaps[k][1], strlen(swaps[k][1]));
        }
    }
    *to = 0;
}

char *decode_text(const unsigned char *data, size_t size, Problem *problem) {
    char *text = allocate(3 * size + 1, 1, problem);
    if (text && !convert(guess_encoding(data, size), data, size, text) &&
        !convert("WINDOWS-1252", data, size, text)) {
        describe(problem, WRONG_INPUT, "not a text file in UTF-8, UTF-16 or Windows-1252");
        free(text);
        return NULL;
    }
    if (text) {
        make_plain(text);
    }
    return text;
}

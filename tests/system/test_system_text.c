/* Encodings, streams in memory, and the printing and reading of numbers are alike on every system.
 */
#include "tests/system/expect.h"
#include "tools/lib/support/text_buffer.h"
#include "tools/lib/system/text.h"

#define BYTES(literal) (const unsigned char *)(literal), sizeof(literal) - 1

/* `strict` is NULL if the data is not valid. */
static void expect_conversion(Encoding encoding, const unsigned char *data, size_t size,
                              const char *strict, const char *lenient) {
    for (int is_lenient = 0; is_lenient <= 1; is_lenient++) {
        const char *wanted = is_lenient ? lenient : strict;
        char text[64] = "";
        const Conversion from = {
            .encoding = encoding, .data = data, .size = size, .is_lenient = is_lenient};
        EXPECT(convert_to_utf8(from, text) == (wanted ? (ptrdiff_t)strlen(wanted) : -1));
        EXPECT(!wanted || strcmp(text, wanted) == 0);
    }
}

static void valid_text_is_converted(void) {
    const char *text = "a\u00e9\u20ac\U0001f525";
    expect_conversion(UTF_8, BYTES("a\u00e9\u20ac\U0001f525"), text, text);
    expect_conversion(UTF_16LE, BYTES("a\0\xe9\0\xac\x20\x3d\xd8\x25\xdd"), text, text);
    expect_conversion(UTF_16BE, BYTES("\0a\0\xe9\x20\xac\xd8\x3d\xdd\x25"), text, text);
    expect_conversion(WINDOWS_1252, BYTES("a\xe9\x80"), "a\u00e9\u20ac", "a\u00e9\u20ac");
    expect_conversion(UTF_8, BYTES(""), "", "");
}

static void invalid_text_is_refused_or_marked(void) {
    expect_conversion(UTF_8, BYTES("x\xe9y"), NULL, "x?y");
    expect_conversion(UTF_8, BYTES("x\xe2\x82"), NULL, "x?\?");       /* cut short */
    expect_conversion(UTF_8, BYTES("\xc0\x80x"), NULL, "?\?x");       /* longer than it need be */
    expect_conversion(UTF_8, BYTES("\xed\xa0\x80x"), NULL, "?\?\?x"); /* a surrogate */
    expect_conversion(UTF_16LE, BYTES("\x3d\xd8x\0"), NULL, "?x");    /* half of a pair */
    expect_conversion(UTF_16LE, BYTES("x\0y"), NULL, "x");            /* half of a unit */
    expect_conversion(WINDOWS_1252, BYTES("x\x81"), NULL, "x?");      /* not assigned */
}

static void a_stream_in_memory_grows_after_a_flush(void) {
    MemoryStream memory;
    EXPECT(memory_stream_open(&memory) && memory_stream_flush(&memory) && memory.size == 0);
    fputs("one\n", memory.stream);
    EXPECT(memory_stream_flush(&memory));
    EXPECT_TEXT(memory.text, "one\n");
    fprintf(memory.stream, "%0100000d", 7);
    EXPECT(memory_stream_close(&memory) && memory.size == strlen("one\n") + 100000);
    EXPECT(strncmp(memory.text, "one\n00", 6) == 0);
    EXPECT_TEXT(memory.text + memory.size - 2, "07");
    free(memory.text);
}

/* msvcrt.dll by itself has no %zu, prints three digits of an exponent, and rounds wrongly. */
static void numbers_are_printed_and_read_exactly(void) {
    char text[128];
    snprintf(text, sizeof text, "%zu %g %.0f %.20f", (size_t)12, 1e-7, 2.5, 0.1);
    EXPECT_TEXT(text, "12 1e-07 2 0.10000000000000000555");
    EXPECT(strtod("9007199254740993.0000000001", NULL) == 9007199254740994.0);
    EXPECT(strtod("2.2250738585072011e-308", NULL) == 0x0.fffffffffffffp-1022);
    EXPECT(strtof("1.00000005960464477539062500001", NULL) == 0x1.000002p0f);
}

#ifdef _WIN32
static void a_missing_temporary_folder_is_named_as_the_cause(void) {
    _putenv_s("TMP", "C:/no such folder");
    TextBuffer buffer;
    Problem problem;
    EXPECT(!text_open(&buffer, &problem) && strstr(problem.text, "TMP"));
}
#endif

int main(void) {
    valid_text_is_converted();
    invalid_text_is_refused_or_marked();
    a_stream_in_memory_grows_after_a_flush();
    numbers_are_printed_and_read_exactly();
#ifdef _WIN32
    a_missing_temporary_folder_is_named_as_the_cause();
#endif
    return 0;
}

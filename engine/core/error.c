#include "engine/core/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

flue_status report(flue_error *error, flue_status status, const char *format, ...) {
    if (error) {
        va_list values;
        va_start(values, format);
        vsnprintf(error->message, sizeof error->message, format, values);
        va_end(values);
    }
    return status;
}

void internal_error(const char *format, ...) {
    va_list values;
    va_start(values, format);
    fputs("flue: internal error: ", stderr);
    vfprintf(stderr, format, values);
    fputc('\n', stderr);
    va_end(values);
    abort();
}

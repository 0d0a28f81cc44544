#include "engine/core/error.h"

#include <stdarg.h>
#include <stdio.h>

flue_status report(flue_error *error, flue_status status, const char *format, ...) {
    if (error) {
        va_list values;
        va_start(values, format);
        vsnprintf(error->message, sizeof error->message, format, values);
        va_end(values);
    }
    return status;
}

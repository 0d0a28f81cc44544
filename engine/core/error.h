/* Failures, with their cause in words. */
#ifndef ENGINE_CORE_ERROR_H
#define ENGINE_CORE_ERROR_H

#include <flue/flue.h>

#if defined(__MINGW32__) && \
    !defined(__clang__) /* where plain printf means Microsoft's, without %zu */
#define PRINTS_FORMAT(at) __attribute__((format(gnu_printf, at, (at) + 1)))
#else
#define PRINTS_FORMAT(at) __attribute__((format(printf, at, (at) + 1)))
#endif

/* Writes the message, unless `error` is NULL, and returns `status`. */
flue_status report(flue_error *error, flue_status status, const char *format, ...) PRINTS_FORMAT(3);

/* Reports a bad argument. The status is spelt out so that static analysers can see it. */
#define REFUSE(error, ...) \
    ((void)report(error, FLUE_ERROR_ARGUMENT, __VA_ARGS__), FLUE_ERROR_ARGUMENT)

/* Returns from the caller if `call` fails. */
#define TRY(call) \
    do { \
        const flue_status tried = (call); \
        if (tried != FLUE_OK) { \
            return tried; \
        } \
    } while (0)

/* For bugs in the engine, which no input can cause. Prints the message and aborts, since going on
 * would corrupt memory or give a wrong result in silence. */
_Noreturn void internal_error(const char *format, ...) PRINTS_FORMAT(1);

#define ENSURE(condition, ...) ((condition) ? (void)0 : internal_error(__VA_ARGS__))

#endif

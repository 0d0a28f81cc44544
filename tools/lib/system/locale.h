/* For code that runs inside another program, which may have chosen a locale with a decimal comma.
 * The programs themselves never leave the C locale. */
#ifndef TOOLS_LIB_SYSTEM_LOCALE_H
#define TOOLS_LIB_SYSTEM_LOCALE_H

#include <stdbool.h>

typedef struct SavedLocale {
    void *previous;
    int previous_mode; /* on Windows, whether the thread had a locale of its own */
} SavedLocale;

/* Gives this thread, and no other, the C locale's numbers. It fails if memory runs out. */
bool enter_c_locale(SavedLocale *saved);
void leave_c_locale(SavedLocale *saved);

#endif

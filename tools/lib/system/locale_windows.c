#include "tools/lib/system/locale.h"

#include <locale.h>
#include <stdlib.h>
#include <string.h>

bool enter_c_locale(SavedLocale *saved) {
    saved->previous = _strdup(setlocale(LC_NUMERIC, NULL));
    if (!saved->previous) {
        return false;
    }
    saved->previous_mode = _configthreadlocale(_ENABLE_PER_THREAD_LOCALE);
    setlocale(LC_NUMERIC, "C");
    return true;
}

void leave_c_locale(SavedLocale *saved) {
    setlocale(LC_NUMERIC, saved->previous);
    _configthreadlocale(saved->previous_mode);
    free(saved->previous);
}

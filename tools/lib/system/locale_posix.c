#include "tools/lib/system/locale.h"

#include <locale.h>
#ifdef __APPLE__
#include <xlocale.h>
#endif

bool enter_c_locale(SavedLocale *saved) {
    locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    if (!plain) {
        return false;
    }
    *saved = (SavedLocale){.previous = uselocale(plain)};
    return true;
}

void leave_c_locale(SavedLocale *saved) {
    freelocale(uselocale(saved->previous));
}

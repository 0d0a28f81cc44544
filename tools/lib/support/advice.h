/* What to tell someone whose build lacks an optional library. */
#ifndef TOOLS_LIB_SUPPORT_ADVICE_H
#define TOOLS_LIB_SUPPORT_ADVICE_H

/* `on_linux` is a string literal that names packages, which mean nothing on other systems. */
#ifdef __linux__
#define ADVICE(on_linux) on_linux
#else
#define ADVICE(on_linux) "see docs/platforms.md for a build that has it"
#endif

#endif

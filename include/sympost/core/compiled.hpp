#pragma once

/// Marks a function that takes long to compile. Its public header declares it, and includes the
/// header with its body unless `SYMPOST_COMPILED` says that the library sympost::compiled has it.
/// cmake/Compiled.cmake lists those headers, and nothing else may include them.
#ifdef SYMPOST_COMPILED
#define SYMPOST_API [[gnu::visibility("default")]]
#else
#define SYMPOST_API inline
#endif

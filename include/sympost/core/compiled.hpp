#pragma once

/// Marks a function that takes long to compile. It is inline, unless `SYMPOST_COMPILED` says that
/// the library sympost::compiled has it. Then only one unit of cmake/Compiled.cmake sees its body.
/// A body that needs includes of its own stands in a header that the public one leaves out. Any
/// other stands at the end of its header, under that unit's `SYMPOST_UNIT_` macro.
#ifdef SYMPOST_COMPILED
#define SYMPOST_API __attribute__((visibility("default")))
#else
#define SYMPOST_API inline
#endif

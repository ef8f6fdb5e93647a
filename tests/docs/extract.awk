# Turns the C++ blocks of Markdown files into one source file. A block that begins with a template,
# a struct or main stands in an unnamed namespace. Any other is the body of a function.
BEGIN { print "#include <docs/context.hpp>" }
/^```cpp$/ { inside = 1; opened = 0; next }
inside && /^```$/ { inside = 0; if (opened) print "}"; next }
!inside || (!opened && /^$/) { next }
!opened && !/^#include/ {
  opened = 1
  print (/^(template|struct|int main)/ ? "namespace {" : "inline void block_" ++count "() {")
  print "#line " FNR " \"" FILENAME "\""
}
{ print }

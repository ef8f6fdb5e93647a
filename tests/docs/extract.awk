# Turns the C++ blocks of Markdown files into one source file. A block that begins with a template,
# a struct or main stands in a namespace. Any other is the body of a function.
BEGIN { print "#include <docs/context.hpp>" }
/^```cpp$/ { inside = 1; opened = 0; next }
inside && /^```$/ { inside = 0; if (opened) print "}}"; next }
!inside || (!opened && /^$/) { next }
!opened && !/^#include/ {
  opened = 1
  name = "block_" ++count
  if (/^(template|struct|int main)/) print "namespace { inline namespace " name " {"
  else print "inline void " name "() {{"
  print "#line " FNR " \"" FILENAME "\""
}
{ print }

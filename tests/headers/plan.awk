# Given every header, writes a Makefile that compiles each one alone. To save parsing, a header starts
# from the precompiled form of the heaviest one that it includes itself, which gives it nothing new.
function weight(header, seen,    i, sum) {
  if (seen[header]++) return 0
  sum = header == "sympost/core/eigen.hpp" ? 30 : 1
  for (i = 1; i <= count[header]; ++i) sum += weight(included[header, i], seen)
  return sum
}

FNR == 1 { name = substr(FILENAME, length("include/") + 1); count[name] = 0 }
/^#include <sympost\// { included[name, ++count[name]] = substr($2, 2, length($2) - 2) }

END {
  for (name in count) {
    base = ""
    most = 0
    for (k = 1; k <= count[name]; ++k) {
      split("", seen)
      if ((own = weight(included[name, k], seen)) > most) { most = own; base = included[name, k] ".pch" }
    }
    print "all: " name ".pch"
    print name ".pch: " base
    print "\tmkdir -p $(@D) && echo '#include <" name ">' >$@.h"
    print "\t./compile $(^:%=-include-pch %) -x c++-header $@.h -o $@"
  }
}

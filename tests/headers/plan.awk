# Given every header, writes a Makefile that compiles each one alone. To save parsing, a header starts
# from the precompiled form of a large one that it includes anyway, which gives it nothing new.
function reach(header, seen,    i) {
  if (seen[header]++) return
  for (i = 1; i <= count[header]; ++i) reach(included[header, i], seen)
}

BEGIN { # by rising size
  split("core/eigen formula/evaluator posterior/posterior vae/sequence_vae model/problem " \
        "search/engine search/latent/space", bases)
}
FNR == 1 { name = substr(FILENAME, length("include/") + 1); count[name] = 0 }
/^#include <sympost\// { included[name, ++count[name]] = substr($2, 2, length($2) - 2) }

END {
  for (name in count) {
    split("", seen)
    reach(name, seen)
    start = ""
    for (k = 1; k in bases; ++k) {
      base = "sympost/" bases[k] ".hpp"
      if (base == name) break
      if (base in seen) start = base ".pch"
    }
    if (k in bases) start = "" # clang loses macros along a chain of precompiled headers
    print "all: " name ".pch"
    print name ".pch: " start
    print "\tmkdir -p $(@D) && echo '#include <" name ">' >$@.h"
    print "\t./compile $(^:%=-include-pch %) -x c++-header $@.h -o $@"
  }
}

# A million rows, and a grammar of thousands of mutually recursive rules.
source "$(dirname "$0")/common.bash"

awk 'BEGIN { srand(1); print "x,y"
             for (i = 0; i < 1e6; ++i) print (x = 1 + 4 * rand()) "," 3 * x * x + rand() - 0.5 }' >long.csv
sympost fit long.csv --evaluations 2000 --json fit.json --figure figure.svg
has out "1,000,000 rows"
check "
assert best('fit.json')['form'] == 'a*x**2'
assert Path('figure.svg').stat().st_size < 200_000"

check "
rules = (f\"S{i} -> 'var' | S{(i + 1) % 2000} '*' S{i * 7 % 2000} | 'const' '+' S{i // 2}\n\" for i in range(2000))
Path('large.grammar').write_text(''.join(rules))"
sympost fit "$planets" --grammar large.grammar --engine tree --evaluations 500 --json fit.json
check "assert 'distance' in best('fit.json')['form']"

# Of many inputs, only those that may matter are listed.
awk 'BEGIN { srand(1); for (j = 0; j < 60; ++j) printf "in %d,", j; print "y"
             for (i = 0; i < 30; ++i) {
               for (j = 0; j < 60; ++j) printf "%f,", x[j] = 1 + rand()
               print 3 * x[17] + rand() / 100 } }' >wide.csv
sympost fit wide.csv --engine tree --evaluations 2000
has out "(60 columns)" "in_17 is the column 'in 17'" "other inputs"
grep -qE '%  in 17$' out || fail "the input that matters is not listed"
(($(wc -l <out) < 70)) || fail "the summary has a line for each input"

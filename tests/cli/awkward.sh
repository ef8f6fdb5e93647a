# Data that has broken other tools.
source "$(dirname "$0")/common.bash"

fit() {
  sympost fit "$@" --evaluations 3000 --json fit.json --report fit.html
  lacks out '\b(nan|inf)\b'
  lacks fit.html '[^a-z](nan|inf)[^a-z]'
}

# Units do not change the form.
for scales in 1,1 1e30,1 1,1e-30 1e-30,1e30; do
  check "
a, b = $scales
simulate('scaled.csv', 'xy', lambda r: (a * (x := r.uniform(1, 5)), b * (3 * x * x + r.gauss(0, 0.1))))"
  fit scaled.csv
  check "assert best('fit.json')['form'] == 'a*x**2'"
done

# The table's rounded formula has the RMSE that stands beside it.
printed_formula_holds() {
  check "
rank, share, error, formula = next(l for l in open('out') if l.split()[:1] == ['1']).split(None, 3)
near(rmse(formula, '$1', 'y'), float(error), 0.02)"
}
check "simulate('small.csv', 'xy', lambda r: (x := r.uniform(1e6, 9e6), 5 + 1e-6 * x + r.gauss(0, 0.01)))"
fit small.csv
printed_formula_holds small.csv
check "simulate('cancel.csv', 'xy', lambda r: (x := 1e5 + r.random(), (x - 1e5) / 3 + r.gauss(0, 0.001)))"
sympost score cancel.csv --formula 'a + b*x'
printed_formula_holds cancel.csv

check "simulate('steep.csv', 'xy', lambda r: (x := r.uniform(0, 100), math.exp(x)))"
fit steep.csv
check "near(value(best('fit.json')['formula'], x=99), math.exp(99), 1e-6)"
check "simulate('zero.csv', 'xy', lambda r: (x := r.randint(-3, 3), 2 * x + r.gauss(0, 0.1)))"
fit zero.csv
check "
for f in load('fit.json')['formulas']:
    near(rmse(f['formula'], 'zero.csv', 'y'), f['rmse'], 1e-6)"

check "simulate('flat.csv', 'xy', lambda r: (r.random(), 7))"
fit flat.csv
check "near(value(best('fit.json')['formula']), 7)"
check "simulate('twins.csv', ['x', 'one', 'copy', 'y'], lambda r: (x := r.uniform(1, 2), 1, x, 3 * x))"
fit twins.csv
has out "cannot tell them apart" "Left out column 'one'"
check "near(value(best('fit.json')['formula'], x=9, copy=9, one=1), 27)"
printf 'x,y\n1,2.3\n2,5.9\n' >two.csv
fit two.csv
check "assert best('fit.json')['probability'] < 0.9 and len(constants('fit.json')) < 2"
printf 'x,y\n1,2\n2,5\n' >two.csv
fit two.csv
has err "with only 2 rows"
check "simulate('noise.csv', 'xy', lambda r: (r.random(), r.gauss(5, 1)), 100)"
fit noise.csv
has err "no law was found"
check "assert 'x' not in best('fit.json')['form']"

# Nothing is guessed in silence.
tail -n +2 "$planets" | fit -
has out "standard input, 8 rows" "no header" "Target     x2" "Inputs     x1"
printf 'y,day,site,x\n2,2020-01-01,a,1\n4.1,2020-01-02,b,2\n,2020-01-03,c,3\n7.9,2020-01-04,d,4\n' >messy.csv
fit messy.csv --target y
has out "3 rows" "Inputs     day, x" "'day'" "'site'"
(echo "Planets" && tr ',.' ';,' <"$planets") >german.csv
fit "$planets"
mv fit.json clean.json
fit german.csv
check "same_answer('clean.json', 'fit.json')"
fit german.csv --delimiter ';' --decimal , --header yes --skip 1
check "same_answer('clean.json', 'fit.json')"

# Error bars weigh the rows.
check "simulate('bars.csv', ['x', 'y', 'err'],
                lambda r: (x := r.random(), x + r.gauss(0, s := r.choice([0.01, 1])), s))"
sympost score bars.csv --sigma-column err --formula 'a*x' --json fit.json
check "
rows = table('bars.csv')
sums = [sum(r['x'] * r[name] / r['err'] ** 2 for r in rows) for name in 'yx']
near(constants('fit.json')['a']['value'], sums[0] / sums[1])"
fit bars.csv --target y
has err "'err'"
for bar in 0 -1; do
  printf 'x,y,s\n1,2,1\n2,3,%s\n3,4,1\n' $bar >bars.csv
  refused "line 3" fit bars.csv --sigma-column s
done
printf 'x,y\n#0,0\n1,2\n2,4.1\n3,5.9\n' >commented.csv
fit commented.csv
has out "3 rows" "Skipped 1 comment line"
printf 'x,y,s\n1,2,1\n2,3,1\n3,4,1\n' >bars.csv
fit bars.csv --sigma-column s --test commented.csv
has out "3 rows of commented.csv"
printf '%0.s[' {1..100000} >deep.json
refused "nested" predict deep.json --grid x=1

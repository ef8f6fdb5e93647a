# score, and the options for noise, priors and test data, against closed forms.
source "$(dirname "$0")/common.bash"

printf 'x,y\n1,2.1\n2,3.9\n3,6.2\n4,7.8\n' >line.csv # Σx² = 30, Σxy = 59.7
printf 'y,note,x\n10,a,5\n12,b,6\n' >test.csv

sympost score line.csv --formula 'a*x' --formula 'b + c*exp(x)' --sigma 0.2 --test test.csv --json s.json
has out "test RMSE" "2 rows of test.csv" "0.200 (given)"
check "
assert [f['form'] for f in load('s.json')['formulas']] == ['a*x', 'b + c*exp(x)']
near(constants('s.json')['a']['value'], 1.99)
near(constants('s.json')['a']['sd'], 0.2 / math.sqrt(30), 1e-3)
near(best('s.json')['test_rmse'], math.sqrt((0.05**2 + 0.06**2) / 2), 1e-6)"

check "assert load('s.json')['diagnostics']['prior'] == 'equal'"
refused "names the target" score line.csv --formula 'y*x'
refused "do not overlap" score line.csv --formula 'a*x' --bound a=0:1 --bound a=2:3
refused "writes SVG" score line.csv --formula 'a*x' --figure line.png

sympost score line.csv --formula 'a*x' --sigma 0.2 --prior 'a=normal(1, 0.1)' --json s.json
check "near(constants('s.json')['a']['value'], (59.7 / 0.04 + 100) / (30 / 0.04 + 100), 1e-5)"
for knowledge in --bound=a=0:1.5 --bound=a=:1.5 '--prior=a=uniform(0,1.5)'; do
  sympost score line.csv --formula 'a*x' "$knowledge" --json s.json
  check "near(constants('s.json')['a']['value'], 1.5, 1e-6)"
done
sympost score line.csv --formula 'a*x' --prior 'a=lognormal(1,0.0001)' --sigma 1 --json s.json
check "near(constants('s.json')['a']['value'], math.e, 1e-4)"

sympost score line.csv --formula 'a*x + b' --sigma 0.2 --bound b=0:inf --draws d.npy --json s.json
has out "(sampled)"
check "
import numpy
draws = numpy.load('d.npy')
assert draws.shape[::2] == (4, 2) and draws[..., 1].min() > 0
near(numpy.quantile(draws[..., 0], 0.975), constants('s.json')['a']['upper'])"

sympost score line.csv --formula 'a*x' --noise relative --json s.json
check "near(constants('s.json')['a']['value'], (2.1 + 3.9 / 2 + 6.2 / 3 + 7.8 / 4) / 4, 1e-4)"

check "simulate('wild.csv', 'xy', lambda r: (x := r.random(), 2 * x + r.gauss(0, 0.01)))"
echo 0.9,50 >>wild.csv
sympost score wild.csv --formula 'a*x' --noise student --json s.json
check "near(constants('s.json')['a']['value'], 2, 0.01)"

check "simulate('wave.csv', 'xy', lambda r: (x := r.uniform(0, 10), math.sin(731 * x)))"
sympost score wave.csv --formula 'sin(w*x)' --start w=731.01 --json s.json
check "near(constants('s.json')['w']['value'], 731)"

# A column that a formula, a guess or a grammar names is used, and no other costs a row.
printf 'V,p,wet,pH,y\n1,5,TRUE,7,6\n2,5,FALSE,,10\n3,5,TRUE,,16\n4,5,FALSE,6,20\n' >named.csv
printf 'V,p,wet,y\n1,6,TRUE,7\n' >test.csv
sympost score named.csv --formula 'a*V*p + wet' --test test.csv --json s.json
check "assert load('s.json')['diagnostics']['rows'] == 4 and best('s.json')['test_rmse'] < 1e-9"
printf 'V,p,wet\n2,10,true\n' | sympost predict s.json -
check "near(table('out')[0]['mean'], 21)"
cut -d, -f1-3,5 named.csv >whole.csv
sympost fit whole.csv --guess 'a*V*p + wet' --evaluations 200 --json s.json
check "assert list(load('s.json')['inputs']) == ['V', 'p', 'wet']"
sympost fit whole.csv --grammar <(echo "S -> 'V*p + const*wet'") --engine enumerate --json s.json
check "near(constants('s.json')['k1']['value'], 1)"
printf 'x,z,y\n1,3,2\n2,1,4\n3,2,6.1\n' >unused.csv
printf 'x,z,y\n1,,2\n2,n.d.,4\n' >test.csv
sympost score unused.csv --formula 'a*x' --test test.csv --json s.json
has out "2 rows of test.csv"
printf 'x,z\n1,high\n' | sympost predict s.json -

# Two sensors take turns, and the second's error bars are too small.
check "
turns = iter(range(10_000))
simulate('turns.csv', 'xye', lambda r: (x := next(turns) % 2 + r.random(), 2 * x + r.gauss(0, 1 + 2 * (x > 1)), 1), 10_000)"
sympost score turns.csv --sigma-column e --formula 'a*x' --figure turns.svg
has err "is 2.2 times what the error bars say"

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

sympost score line.csv --formula 'a*x' --noise relative --json s.json
check "near(constants('s.json')['a']['value'], (2.1 + 3.9 / 2 + 6.2 / 3 + 7.8 / 4) / 4, 1e-4)"

check "simulate('wild.csv', 'xy', lambda r: (x := r.random(), 2 * x + r.gauss(0, 0.01)))"
echo 0.9,50 >>wild.csv
sympost score wild.csv --formula 'a*x' --noise student --json s.json
check "near(constants('s.json')['a']['value'], 2, 0.01)"

check "simulate('wave.csv', 'xy', lambda r: (x := r.uniform(0, 10), math.sin(731 * x)))"
sympost score wave.csv --formula 'sin(w*x)' --start w=731.01 --json s.json
check "near(constants('s.json')['w']['value'], 731)"

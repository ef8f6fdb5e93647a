# Groups, categories, counts and templates, from the file to predictions and exports.
source "$(dirname "$0")/common.bash"

check "
size = {'4': 1, 'f': 2, 'a \"b\"': 3.5}
simulate('cars.csv', ['drive', 'x', 'spare', 'y'], lambda r: (d := r.choice(list(size)), x := r.uniform(1, 5), r.choice(['yes', 'no']), size[d] * x**2 + r.gauss(0, 0.1)))"
sympost fit cars.csv --evaluations 1500 --test cars.csv --json r.json --report r.html --figure r.svg
has out "drive, with 3 levels" "[a by drive]"
has r.html "By drive"
sympost export r.json --as python
mv out law.py
printf 'x,drive\n2,f\n2,4\n2,new\n' | sympost predict r.json -
has err "1 of 3 rows have no level of 'drive'"
check "
import csv, law
result = load('r.json')
assert result['inputs']['drive'] > 0.99 and result['inputs']['spare'] < 0.5
near(result['formulas'][0]['test_rmse'], result['formulas'][0]['rmse'])
near(constants('r.json')['a']['groups']['drive=f']['value'], 2, 0.01)
known, _, new = ({k: float(v) for k, v in row.items() if k != 'drive'} for row in csv.DictReader(open('out')))
near(known['mean'], 8, 0.01)
assert new['upper'] - new['lower'] > 20 * (known['upper'] - known['lower'])
near(law.formula([2, 2], ['f', 'a \"b\"'])[1], 14, 0.01)"
sympost export r.json --as cpp
echo 'int main() { return std::abs(formula(2, "a \"b\"") - 14) > 0.1; }' >>out
"${CXX:-c++}" -std=c++17 -Wall -Wextra -Werror -x c++ out -o law && ./law || fail "the C++ export"
sympost next r.json --grid x=1:9:5 --grid drive=f --count 2
has out "x,drive,information" "9,f,"
sympost next r.json --grid x=1:9:5 --grid drive=new
has err "count as one new level"
sympost estimate r.json --where 10% --where 50% --where 9 --slope 2 --at drive=f
has out "where 10%," "where 50%," "where 9," "slope,"

sympost fit cars.csv --group drive --inputs x --evaluations 1500 --checkpoint run --json whole.json
sympost fit cars.csv --group drive --inputs x --evaluations 1500 --checkpoint run --resume --threads 1 --json parts.json
check "same_answer('whole.json', 'parts.json'); assert list(load('whole.json')['inputs']) == ['x']"
refused "other groups" fit cars.csv --group spare --inputs x --checkpoint run --resume
refused "only among groups" score cars.csv --formula 'a*x' --shared a
refused "makes no groups" fit cars.csv --group x --inputs spare
check "
gain = {'+': 1, '-': 2, 'None': 3, '1.1': 4, '1.10': 5}
simulate('signs.csv', 'ghxy', lambda r: (g := r.choice(list(gain)), h := r.random() < 0.5, x := r.random(), (gain[g] + 10 * h) * x + r.gauss(0, 0.01)))"
sympost score signs.csv --group g --inputs x,h --formula 'a*x' --json r.json
sympost estimate r.json --slope 0.5 --peak --at h=true
has out "peak,-,,,,0"
check "
import csv
slopes = {r['group']: round(float(r['median']), 1) for r in csv.DictReader(open('out')) if r['median']}
assert slopes == {\"'+\": 11, '-': 12, 'None': 13, '1.1': 14, '1.10': 15}, slopes"
printf 'x,y\n1,2\n2,4\nl,6\n2,4.1\n1,2.1\n2,3.9\n1,2\n2,4\n1,2.2\n' >slip.csv
refused "slip.csv, line 4" fit slip.csv

printf 'dose,n,dead\n1,20,1\n2,20,4\n4,20,11\n8,10,9\n' >deaths.csv
sympost score deaths.csv --trials n --formula 'Two-parameter log-logistic' --json r.json
sympost predict r.json --grid dose=4 --grid n=5
check "assert [round(5 * table('out')[0][end], 9) for end in ('lower', 'upper')] == [1, 5]"
refused "name the column of trials" fit deaths.csv --noise binomial
echo 16,10,11 >>deaths.csv
refused "deaths.csv, line 6: row 5 of 'dead' has more successes than trials" fit deaths.csv --trials n
echo 32,10,-1 >>deaths.csv
refused "deaths.csv, line 7: row 6 of 'dead' is negative" fit deaths.csv --noise poisson

check "simulate('rates.csv', ['s', 'i', 'ds', 'v'], lambda r: (s := r.uniform(1, 9), i := r.uniform(0, 3), 0.01, 5 * s / (1 + i * i) + r.gauss(0, 0.05)))"
sympost fit rates.csv --template 'f(s)/(1 + g(i))' --input-sigma s=ds --evaluations 3000 --json r.json
check "near(value(best('r.json')['formula'], s=20, i=5), 100 / 26, 0.02); assert 'ds' not in load('r.json')['inputs']"
refused "is finite on every row" fit rates.csv --template 'sqrt(-s - abs(f(i)))' --evaluations 200

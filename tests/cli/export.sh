# Exports are run and compiled, under names that mean something else in their languages.
source "$(dirname "$0")/common.bash"

check "
names = ['N', 'E', 'I', 'pi', 'exp', 'lambda', 'k1', 'T (K)', 'µ', 'np', 'int', 'errno', 'M_PI', 'NAN',
         '__debug__', 'np_', 'std', 'formula', '</script>', '=1+1', 'a */ b\nimport os \\\\', 'mean']
simulate('data.csv', names + ['<y> & \"\"\"\nz'],
         lambda r: [r.uniform(1, 2) for _ in names] + [r.gauss(30, 1)])"
sympost fit data.csv --evaluations 1000 --report page.html --figure figure.svg
sympost score data.csv --json fit.json --report page.html --formula '
  class*log10(N)**(3/2) - E/(1/2 + I) + b*sin(pi*pi_)*exp(-exp_) - (lambda_ - k1)**2/T_K + sqrt(x9)**-2*np
  + log(int)*tanh(errno) + asin(1/M_PI) + acos(1/NAN) - atan(__debug__)*erf(np_) + abs(-std)
  + pdiv(formula, script - script) + aq(x_1_1, 2) + 2**-1*cosh(a_b_import_os) - -double'
sympost predict fit.json data.csv
has out "'=1+1" "</script>" "input_mean"
mv out predicted.csv

sympost export fit.json --as python
mv out law.py
sympost export fit.json --as cpp
mv out law.hpp
check "
rows = [list(row.values())[:-1] for row in table('data.csv')]
calls = ''.join(f'std::printf(\"%.17g \", formula({str(row)[1:-1]}));' for row in rows)
Path('main.cpp').write_text('#include <cerrno>\n#include <cstdio>\n#include \"law.hpp\"\n'
                            'int main() {' + calls + '}')"
"${CXX:-c++}" -Wall -Wextra -Werror main.cpp -o main
./main >cpp.txt
$python -W error -c "
from results import *
import law
columns = list(zip(*(row.values() for row in table('data.csv'))))[:-1]
for row, python, cpp in zip(table('predicted.csv'), law.formula(*columns),
                            Path('cpp.txt').read_text().split(), strict=True):
    near(python, row['mean'])
    near(float(cpp), row['mean'])"

# In the report and the figure, the names stay text.
lacks page.html '<script|</script|<y>'
check "
from xml.etree import ElementTree
assert any('<y> & ' in text for text in ElementTree.parse('figure.svg').getroot().itertext())"

sympost score "$sorption" --formula 'S_max*c/(K + c)' --formula 'a*c' --json fit.json
sympost export fit.json --as latex
grep -qE '^q = \\frac\{4[0-9]{2}\.[0-9]\\,c\}\{5\.[0-9]{2} \+ c\}$' out || fail "the LaTeX"
sympost export fit.json --as python --rank 2
has out "return a*c"
refused "--rank" export fit.json --as cpp --rank 3

# A function that repeats its arguments can be nested.
nested=x
for _ in {1..10}; do nested="pdiv(x - 2, 1 + $nested)"; done
printf 'x,y\n2,0.1\n5,1.4\n7,1.7\n' >nested.csv
sympost score nested.csv --formula "$nested" --json fit.json
sympost export fit.json --as cpp
echo "int main() { return std::abs(formula(4) - 1) > 0.01; }" >>out
"${CXX:-c++}" -Wall -Wextra -Wshadow -Werror -x c++ out -o main && ./main || fail "nested C++"
check "
assert len(best('fit.json')['formula']) < 2000 and Path('out').stat().st_size < 2000
near(rmse(best('fit.json')['formula'], 'nested.csv', 'y'), best('fit.json')['rmse'])"

printf 'x,y\n1,7\n2,7\n3,7\n' | sympost fit - --evaluations 500 --json fit.json
sympost export fit.json --as python
mv out flat.py
$python -c "import flat; assert flat.formula([1, 2, 3]).round(9).tolist() == [7] * 3"

# dynamics: its refusals, one answer for one seed, and predictions and exports from its result.
source "$(dirname "$0")/common.bash"

# Two tanks in a row, of which the first is fed at a steady rate. It has a closed form.
check "
rows = iter((run, t / 2, feed, start) for run, feed, start in [('a', 1, 0.5), ('b', 0.2, 6)] for t in range(20))
def row(r):
    run, t, feed, start = next(rows)
    gap = start - 2 * feed
    first = 2 * feed + gap * math.exp(-t / 2)
    second = 1 + feed * t + gap * (1 - math.exp(-t / 2))
    return run, t, feed, first + r.gauss(0, 0.02), '' if t == 3 else second + r.gauss(0, 0.02)
simulate('tanks.csv', ['run', 't (h)', 'feed', 'A (L)', 'state'], row)"
tanks=(dynamics tanks.csv --along t --group run --inputs feed)

refused "--along is required" dynamics tanks.csv
refused "did you mean 'feed'" dynamics tanks.csv --along t --inputs fed
refused "name it with --group" dynamics tanks.csv --along t
refused "not 'poisson'" "${tanks[@]}" --noise poisson
refused "state = derivative" "${tanks[@]}" --equation 'k*A'
refused "would overwrite the data" "${tanks[@]}" --json tanks.csv

sympost "${tanks[@]}" --equation "A' = feed - k*A; state = k*A" --equation 'A = feed - k; state = k' \
  --json given.json --report given.html
has out "40 rows in 2 trajectories by run" "A_L' = feed - 0." "Starting values" "state: "
has given.html "The phase portrait" "A (L) against t (h)"
check "
near(constants('given.json')['k']['value'], 0.5, 0.01)
assert best('given.json')['probability'] > 0.99
assert set(best('given.json')['equations']) == {'A (L)', 'state'}"

# A row for each trajectory, time and state; or for a new start and new inputs.
sympost predict given.json
has out "run,t (h),state,mean,lower,upper,curve_lower,curve_upper,median" "b,9.5,A (L),0.4"
(($(wc -l <out) == 81)) || fail "not 80 rows"
mv out own.csv
sympost predict given.json tanks.csv
cmp out own.csv || fail "the data's own rows give other predictions"
sympost predict given.json --from A=4,state=0 --grid t=0:2:3,feed=0
check "
last = {row['state']: row for row in csv.DictReader(open('out')) if row['t (h)'] == '2'}
near(float(last['A (L)']['median']), 4 / math.e, 0.01)
assert float(last['state']['lower']) < 4 - 4 / math.e < float(last['state']['upper'])"
refused "'B' is not a state" predict given.json --from B=1
refused "the data had no run 'c'" predict given.json --grid t=0:2:3,run=c
refused "an input takes one value" predict given.json --grid t=0:2:3,feed=0:1:2
refused "after dynamics, use predict or export" estimate given.json --peak
refused "after dynamics, use predict or export" next given.json --grid t=1
head -c 2000 given.json >short.json
refused "cut short" predict short.json

# Both exports follow the first trajectory, by Runge and Kutta's rule. The Python is called as
# solve_ivp calls it.
sympost export given.json --as python
mv out tanks.py
sympost export given.json --as cpp
cat out - >main.cpp <<'END'
#include <boost/numeric/odeint/stepper/runge_kutta4.hpp>
#include <cstdio>
int main() {
  State now = start;
  boost::numeric::odeint::runge_kutta4<State> stepper;
  for (int i = 0; i < 40; ++i) stepper.do_step(Rates{[](double) { return 1.0; }}, now, i * 0.1, 0.1);
  std::printf("%.17g %.17g", now[0], now[1]);
}
END
"${CXX:-c++}" -Wall -Wextra -Wshadow -Werror main.cpp -o main
./main >cpp.txt
check "
import tanks
now = np.array(tanks.start)
for t in tanks.start_time + 0.1 * np.arange(40):
    slopes = [np.array(tanks.rates(t, now, 1))]
    for step in 0.05, 0.05, 0.1:
        slopes.append(np.array(tanks.rates(t + step, now + step * slopes[-1], lambda _: 1)))
    now = now + 0.1 * np.average(slopes, 0, [1, 2, 2, 1])
predicted = [row['median'] for row in csv.DictReader(open('own.csv')) if (row['run'], row['t (h)']) == ('a', '4')]
for python, cpp, own in zip(now, Path('cpp.txt').read_text().split(), predicted, strict=True):
    near(python, float(cpp))
    near(python, float(own), 1e-3)"
sympost export given.json --as latex
has out '\frac{\mathrm{d}A}{\mathrm{d}t} &= \mathrm{feed} - 0.'
refused "--rank" export given.json --as cpp --rank 3

# One answer on any threads, after a resume, and on two ranks.
search=("${tanks[@]}" --states A --seed 3)
sympost "${search[@]}" --evaluations 400 --threads 1 --json whole.json
sympost "${search[@]}" --evaluations 100 --threads 2 --checkpoint run.checkpoint
refused "add --resume" "${search[@]}" --checkpoint run.checkpoint
sympost "${search[@]}" --evaluations 400 --threads 3 --checkpoint run.checkpoint --resume --json again.json
check "
same_answer('whole.json', 'again.json')
assert 0 < load('again.json')['diagnostics']['resumed_from'] < 400"

"$program" "${search[@]}" --time 86400 --json stopped.json >out 2>err &
wait_for catches_signals $!
kill -INT $!
wait $! || fail "status $? after SIGINT"
check "assert load('stopped.json')['diagnostics']['interrupted']"

sympost --version
grep -q "with MPI" out || exit 0
mpirun --allow-run-as-root --oversubscribe --mca btl self,vader -n 2 "$program" "${search[@]}" \
  --evaluations 400 --threads 1 --json two.json >out 2>err || fail "status $? from mpirun"
(($(grep -c "Most probable systems" out) == 1)) || fail "not one table"
check "same_answer('whole.json', 'two.json')"

# Runs the commands of docs/dynamics.md, and checks its answers against what was simulated.
source "$(dirname "$0")/common.bash"

cp -r "$root/examples" .
ln -s "$program" run
sed -n '/^```sh$/,/^```$/{/^```/d;p}' "$root/docs/dynamics.md" >commands.sh
bash -eo pipefail commands.sh >out 2>err || fail "a command of the tutorial"

has reaction.html "B against time" "C against B"
check "
import reaction
for found, true in zip(reaction.rates(0, [5, 2, 1]), (-0.75, 0.59, 0.16), strict=True):
    near(found, true, 0.03)
for path in 'reaction.json', 'order.json', 'step.json':
    first, second = sorted(constants(path).values(), key=lambda constant: constant['value'])
    assert abs(first['value'] - 0.03) < 3 * first['sd'] < 0.003, path
    assert abs(second['value'] - 0.08) < 3 * second['sd'] < 0.008, path
    assert best(path)['probability'] > 0.5"

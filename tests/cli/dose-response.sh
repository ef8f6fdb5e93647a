# Runs the second tutorial's commands, and checks its answers against what was simulated.
source "$(dirname "$0")/common.bash"

cp -r "$root/examples" .
ln -s "$program" run
sed -n '/^```sh$/,/^```$/{/^```/d;p}' "$root/docs/dose-response.md" >commands.sh
bash -eo pipefail commands.sh >out 2>err || fail "a command of the tutorial"

has dose.html "By treatment" "treatment antagonist"
sympost estimate dose.json --where 50% --level 0.99
check "
import csv
for row, ec50 in zip(csv.DictReader(open('out')), (2, 9, 0.7), strict=True):
    assert 0.8 * ec50 < float(row['lower']) < ec50 < float(row['upper']) < 1.2 * ec50, row
    assert constants('hill.json')['EC50']['groups'][row['group']]['lower'] < ec50"

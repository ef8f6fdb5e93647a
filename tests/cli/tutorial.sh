# Runs the tutorial's commands, in a copy of what they need from the checkout.
source "$(dirname "$0")/common.bash"

cp -r "$root/examples" .
ln -s "$program" run
sed -n '/^```sh$/,/^```$/{/^```/d;p}' "$root/docs/tutorial.md" >commands.sh
bash -eo pipefail commands.sh >out 2>err || fail "a command of the tutorial"

has sorption.html "<math" "<svg" "principal component" "sympost fit"
has langmuir.html "<math" "<svg"
check "
from xml.etree import ElementTree
ElementTree.parse('langmuir.svg')
for path in 'sorption.json', 'langmuir.json':
    law = best(path)
    assert len(law['constants']) == 2 and law['probability'] > 0.5, law
    near(value(law['formula'], c=1e9), 420, 0.03)"

# The report as Chromium builds it, and the figure.
source "$(dirname "$0")/common.bash"

check "simulate('data.csv', ['<img src=x>', '</script>', 'y', 'err'],
                lambda r: (a := r.uniform(1, 9), b := r.uniform(1, 9), a * b + r.gauss(0, 1), 1), 4000)"
sympost score data.csv --sigma-column err --formula 'a*img_src_x*script' --formula 'a*script' \
  --report page.html --figure figure.svg
check "
from xml.etree import ElementTree
figure = ElementTree.parse('figure.svg').getroot()
words = set(figure.itertext())
assert {'observed y', 'predicted y', '1,500 rows of 4000 ± 1σ'} <= words, words
assert 1500 <= len(figure.findall('.//{*}circle')) < 1510"

# Of two sensors that take turns, both are shown. The file's name is Latin-1.
latin=$'caf\xe9.csv'
check "
turns = iter(range(3000))
simulate('turns.csv', ['x\ufffe', 'y'], lambda r: (next(turns) % 2 + 1, r.random()), 3000)"
mv turns.csv "$latin"
sympost score "$latin" --formula 'a*x' --figure turns.svg --report turns.html --json turns.json
check "
import subprocess
from xml.etree import ElementTree
places = [point.get('cx') for point in ElementTree.parse('turns.svg').findall('.//{*}circle')]
assert max(map(places.count, set(places))) < 850
assert '\ufffe' not in Path('turns.html').read_text(encoding='utf-8')
repeat = load('turns.json')['command'].replace('sympost', '\"\$0\"', 1)
subprocess.run(['bash', '-c', repeat, '$program'], check=True, capture_output=True)"

command -v chromium >/dev/null || skip "Chromium is not installed"
chromium --headless --no-sandbox --disable-background-networking --no-proxy-server \
  --host-resolver-rules='MAP * ~NOTFOUND' --user-data-dir="$work/browser" \
  --dump-dom "file://$work/page.html" >out 2>err || fail "status $? from Chromium"
has out "<math" "Along &lt;img src=x&gt;" "Along &lt;/script&gt;" "To repeat the run"
check "
from html.parser import HTMLParser
tags = []
class Page(HTMLParser):
    def handle_starttag(self, tag, attributes):
        tags.append(tag)
        assert not {'src', 'href'} & dict(attributes).keys()
Page().feed(Path('out').read_text(encoding='utf-8'))
assert not {'script', 'img', 'link'} & set(tags)
assert tags.count('figure') == 6"

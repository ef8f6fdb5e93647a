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

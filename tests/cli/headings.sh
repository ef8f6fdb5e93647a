# Encodings, units in headings, dates and exact grids, through the program.
source "$(dirname "$0")/common.bash"

printf 'T (\xB0C),"m, kg",y\n1,2,4.1\n2,1,3.9\n3,3,18\n4,1,8.1\n' >latin.csv
refused "--encoding" fit latin.csv
refused "line 1: is not ASCII" fit latin.csv --encoding ASCII
refused "'morse' is unknown" fit latin.csv --encoding morse
iconv -f WINDOWS-1252 -t UTF-16 latin.csv >wide.csv
for file in latin.csv:WINDOWS-1252 wide.csv:UTF-16; do
  sympost score "${file%:*}" --encoding "${file#*:}" --inputs 'T,m, kg' --formula 'a*T_C*m_kg' \
    --json fit.json
  has out "T (°C)"
done
sympost export fit.json --as latex
has out '\,T\,m' "% m is the column 'm, kg'"
sympost predict fit.json --grid T=-1:2:4,m=0.1234567890123456
check "assert [line.split(',')[:2] for line in open('out')][1:] == [
    [t, '0.1234567890123456'] for t in ('-1', '0', '1', '2')]"

printf 'day,y\n2024-02-27,1.0\n2024-02-28,3.1\n2024-03-01,6.9\n2024-03-02,9.0\n' >days.csv
sympost score days.csv --formula 'a + b*day' --json fit.json
sympost predict fit.json --grid day=2024-02-29
check "near(table('out')[0]['mean'], 5, 1e-6)"
refused YYYYMMDD predict fit.json --grid day=20240229
printf 'case,day (UTC)\nfirst,2024-02-27\nmean,2024-02-29\n' | sympost predict fit.json -
check "assert len(table('out')) == 2"
sympost score days.csv --formula 'a + b*day' --count-copies
lacks out "copies true"

# Constants that nearly cancel keep the digits that make them the fitted curve.
check "simulate('years.csv', 'ty', lambda r: (t := r.uniform(1990, 2020), (t - 2000)**2 / 90 + r.gauss(0, 0.1)))"
sympost score years.csv --formula 'a + b*t + c*t**2' --json fit.json
sympost export fit.json --as latex
check "
text = open('out').read().split('=')[-1].replace('\\\\,', '*').replace('^{2}', '**2')
assert abs(value(text.strip(), t=2015) - value(best('fit.json')['formula'], t=2015)) < 0.02, text"

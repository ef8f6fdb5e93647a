source "$(dirname "$0")/common.bash"

check "simulate('data.csv', ['T (K)', 'v', 'y'],
                lambda r: (t := r.uniform(1, 9), v := r.uniform(1, 9), 2 * t / v + r.gauss(0, 0.01)))"
sympost fit data.csv --evaluations 5000 --top 1 --json fit.json
has out "T_K is the column 'T (K)'"

printf 'T (K),v\n2,4\n2,8\n3,4\n3,8\n' >new.csv
sympost predict fit.json new.csv
cp out expected
has out "T (K),v,mean,lower,upper,curve_lower,curve_upper"
check "
for r in table('out'):
    near(r['mean'], 2 * r['T (K)'] / r['v'], 0.01)
    assert r['lower'] < r['curve_lower'] < r['mean'] < r['curve_upper'] < r['upper']"
printf 'v,site,T_K\n4,a,2\n8,b,2\n4,c,3\n8,d,3\n' | sympost predict fit.json -
cmp out expected
sympost predict - --grid 'T (K)=2:3:2' --grid v=4:8:2 <fit.json
cmp out expected
sympost predict fit.json --grid T_K=2,v=4 --level 0.5
check "assert table('out')[0]['upper'] < table('expected')[0]['upper']"

refused "has no column 'v'" predict fit.json --grid T_K=2
refused "'w' is not an input" predict fit.json --grid T_K=2,v=1,w=1
refused "given twice" predict fit.json --grid T_K=2,v=1,v=2
refused FIRST:LAST:POINTS predict fit.json --grid v=1:2
refused "either a DATA file or --grid" predict fit.json
refused "--from needs a result of dynamics" predict fit.json --grid T_K=2,v=1 --from v=1
head -c 300 fit.json >cut.json
refused cut.json predict cut.json new.csv

# Where some formulas are undefined the others answer, and where all are the cells are empty.
check "simulate('root.csv', 'xy', lambda r: (x := r.uniform(5, 5.1), x + r.gauss(0, 0.5)))"
sympost score root.csv --formula 'a*sqrt(x - 2)' --formula 'a*sqrt(x)' --json fit.json
printf 'x,z\n5,0\n1,0\n-1,0\n,0\n' | sympost predict fit.json -
has err warning
has out "-1,,,,,"
check "
rows = table('out')
assert len(rows) == 4 and math.isnan(rows[3]['mean'])
near(rows[1]['mean'], next(value(f['formula'], x=1) for f in load('fit.json')['formulas']
                           if f['form'] == 'a*sqrt(x)'), 1e-3)"

# New rows have their own error bars, or the median one.
printf 'x,y,s\n1,2,1\n2,4,2\n3,6,3\n' >bars.csv
sympost score bars.csv --sigma-column s --formula '2*x' --json fit.json
printf 'x,s\n1,10\n1,\n' | sympost predict fit.json -
check "
for row, bar in zip(table('out'), (10, 2)): near(row['upper'], 2 + 1.644854 * bar, 1e-4)"

# Rows line up with the file's, empty ones included.
printf 'x\n(mm)\n\n1\n\n3\n""\n\n' | sympost predict fit.json -
check "assert str([row['mean'] for row in table('out')]) == '[nan, 2.0, nan, 6.0, nan]'"
printf 'x,s\n1,1\n,\n\n3,1\n,\n' | sympost predict fit.json -
check "assert str([row['mean'] for row in table('out')]) == '[2.0, nan, 6.0]'"

# Inputs that no formula uses take no memory.
check "simulate('wide.csv', [f'c{j}' for j in range(2001)], lambda r: [r.random() for _ in range(2001)], 5)"
sympost score wide.csv --formula '3*c1999 - c7' --json fit.json --report wide.html
has wide.html "1,998 other inputs"
check "
import resource, subprocess
with open('out', 'w') as out:
    subprocess.run(['$program', 'predict', 'fit.json', '--grid', 'c7=0:1:50000,c1999=2'], stdout=out, stderr=subprocess.PIPE, check=True)
assert resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss < 400_000
near(table('out')[-1]['mean'], 5)"

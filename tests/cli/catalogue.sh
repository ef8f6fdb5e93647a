# The catalogue, guesses and the weighing of noise, through the program.
source "$(dirname "$0")/common.bash"

sympost catalogue
mv out all.catalogue
sympost fit "$sorption" --evaluations 500 --json built-in.json
has out "# Michaelis–Menten" "Probabilities: gaussian"
sympost fit "$sorption" --evaluations 500 --catalogue all.catalogue --json printed.json
sympost fit "$sorption" --evaluations 500 --catalogue none --noise gaussian --json none.json
check "
assert load('printed.json')['formulas'] == load('built-in.json')['formulas']
assert all('name' not in f for f in load('none.json')['formulas'])
assert load('none.json')['noise']['probabilities'] == {'gaussian': 1}
near(sum(load('built-in.json')['noise']['probabilities'].values()), 1)"

sympost score "$sorption" --formula 'Langmuir isotherm' --formula Freundlich\ isotherm --json s.json
check "assert [f['name'] for f in load('s.json')['formulas']] == ['Langmuir isotherm', 'Freundlich isotherm']"
refused "did you mean 'Langmuir isotherm'" score "$sorption" --formula Langmuir
refused "which takes 2 of the 1 inputs" score "$sorption" --formula 'Competitive inhibition'
printf 'Mine: a*x\nBroken a*x\n' >mine.catalogue
refused "mine.catalogue, line 2" fit "$sorption" --catalogue mine.catalogue
refused "the guess 'a*('" fit "$sorption" --guess 'a*('
printf 'x,y\n1,2.1\n2,3.9\n3,6.1\n4,8.0\n' >line.csv
refused "the guess 'a*log(-x)'" fit line.csv --guess 'a*log(-x)' --evaluations 100
sympost fit "$sorption" --evaluations 20
has err "too short"

# The stray row is the fifth, on line 8.
printf '# Simulated\nx,y\n1,2.1\n2,3.9\n\n3,6.1\n4,8.0\n5,101\n6,11.9\n7,14.1\n8,15.9\n9,18.1\n' >slip.csv
sympost fit slip.csv --evaluations 500 --json slip.json
has err "line 8 (100%) is probably a stray measurement"
check "assert [o['line'] for o in load('slip.json')['outliers']] == [8]"
sympost predict slip.json --grid x=20
has out "curve_upper,median"
has err "beyond the data"

# Collinear inputs leave a sparse regression one answer, which is no certainty.
$python -c "
print('s,i,r,y')
for k in range(30):
    s, i = 0.9 - k / 40, 0.02 + (k % 7) / 100
    print(f'{s},{i},{1 - s - i},{0.5 * s * i - 0.2 * i}')" >parts.csv
sympost fit parts.csv --engine sindy --evaluations 500 --json parts.json
check "assert best('parts.json')['probability'] <= 0.5"

# Units and shapes, through the program.
source "$(dirname "$0")/common.bash"

check "simulate('uptake.csv', ['soil', 'Ce (mg/L)', 'qe [mg/g]'], lambda r:
    (g := r.choice([3, 5]), c := r.uniform(0.2, 20), g * c / (2 + c) + r.gauss(0, 0.05)), 24)"
uptake=(score uptake.csv --group soil --formula 'Q*K*Ce_mg_L/(1 + K*Ce_mg_L)' --linearise)
sympost "${uptake[@]}" --shape positive,concave:Ce --json fit.json --report fit.html
has out L/mg mg/g
has fit.html '<td>L/mg</td>'
check "assert {k: c['unit'] for k, c in constants('fit.json').items()} == {'Q': 'mg/g', 'K': 'L/mg'}"
sympost predict fit.json --grid Ce=1
sympost "${uptake[@]}" --units 'Ce=µM,soil=1'
has out 1/µM
sympost "${uptake[@]}" --units none
lacks out L/mg
refused "'Ce': cannot read the unit 'mg/bushel'" "${uptake[@]}" --units Ce=mg/bushel
refused "no column of that name" "${uptake[@]}" --units T=K
refused "--shape: 'rising' is not a shape" "${uptake[@]}" --shape rising:Ce
refused "meets the constraints (convex in Ce (mg/L))" score uptake.csv --formula 'a*sqrt(Ce_mg_L)' --shape convex:Ce
sympost score uptake.csv --formula 'a*(1 + Ce_mg_L)' --units Ce=mg/L
has err "adds quantities of different units"

check "simulate('wave.csv', 'xy', lambda r: (x := r.uniform(0, 5), math.cos(3*x) + 0.6*math.cos(x/2)), 60)"
sympost score wave.csv --formula 'cos(c*x)' --start c=0.5 --shape decreasing --linearise
has err "fits far better without the constraints"

# The last rows fall, so only the shape keeps the curve from turning.
check "simulate('turn.csv', 'xy', lambda r: (x := r.uniform(0, 5), x * (8 - x) + r.gauss(0, 0.1)), 30)"
search=(fit turn.csv --noise gaussian --linearise --islands 2 --json fit.json --checkpoint run --resume)
sympost "${search[@]}" --shape increasing,positive --evaluations 300
sympost "${search[@]}" --shape positive,increasing:x --evaluations 600
has out "held 300"
check "assert all(value(f['formula'], x=4.6) >= value(f['formula'], x=4) for f in load('fit.json')['formulas'])"
refused "other constraints" "${search[@]}" --evaluations 900

check "simulate('debt.csv', 'xy', lambda r: (x := r.uniform(1, 5), r.gauss(-x, 0.1)), 12)"
refused "meets the constraints (positive)" fit debt.csv --template 'a + f(x)' --shape positive --evaluations 100
sympost fit debt.csv --shape increasing --catalogue none --evaluations 200
has err "check that the data meet them"

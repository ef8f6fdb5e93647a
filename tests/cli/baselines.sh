# The engines ge, genetic and sindy, and PonyGE2's files in PonyGE2's layout.
source "$(dirname "$0")/common.bash"

mkdir -p parameters grammars datasets/toy
check "
row = lambda r: (a := r.uniform(-2, 2), b := r.uniform(1, 3), 2.5 * a * b + math.sin(a) + r.gauss(0, 0.01))
simulate('datasets/toy/Train.txt', 'aby', row, 60)
simulate('datasets/toy/Test.txt', 'aby', lambda r: [row(r), row(r)][1], 20)"
data=datasets/toy/Train.txt
cat >grammars/toy.bnf <<'END'
<e> ::= <e>+<e> | <e>*<e> | np.sin(<e>) | x[:, <i>] | x.iloc[:, <i>] | c[<k>]
<i> ::= GE_RANGE:dataset_n_vars
<k> ::= GE_RANGE:3
END
cat >parameters/toy.txt <<'END'
GRAMMAR_FILE:       toy.bnf
DATASET_TRAIN:      toy/Train.txt
DATASET_TEST:       toy/Test.txt
ERROR_METRIC:       rmse
OPTIMIZE_CONSTANTS: True
POPULATION_SIZE:    100
GENERATIONS:        12
MAX_INIT_TREE_DEPTH: 6
RANDOM_SEED:        7
END

sympost fit --parameters parameters/toy.txt --stats stats.tsv --json ge.json --threads 1
has out "Fittest" "on the test rows" "codons"
check "
result = load('ge.json')
assert result['diagnostics']['by_engine'] == {'ge': 100 + 12 * 99}
near(result['best_individual_error'], rmse(result['best_individual'], '$data', 'y'), 1e-6)
near(result['best_individual_test_error'], rmse(result['best_individual'], 'datasets/toy/Test.txt', 'y'), 1e-6)
rows = list(csv.DictReader(open('stats.tsv'), delimiter='\t'))
assert [int(row['gen']) for row in rows] == list(range(13))
assert float(rows[-1]['best_fitness']) == result['best_individual_error']
assert 0 < float(rows[-1]['feasible_share']) <= 1"

# The command line comes before the file.
grep -v RANDOM_SEED parameters/toy.txt >parameters/unseeded.txt
sympost fit --parameters parameters/unseeded.txt --seed 7 --json again.json --threads 3
check "same_answer('ge.json', 'again.json')"
sympost fit --parameters parameters/toy.txt --seed 8 --json other.json
check "assert load('other.json')['formulas'] != load('ge.json')['formulas']"

# As PonyGE2 saves it with a run.
mkdir -p results/trial/lab_1
cat parameters/toy.txt - >results/trial/lab_1/parameters.txt <<'END'
ELITE_SIZE:         1
FILE_PATH:          C:\PonyGE2\src\..\results\trial\lab_1
GENERATION_SIZE:    99
PARAMETERS:         toy.txt
SEED_INDIVIDUALS:   []
TIME_STAMP:         lab_1
END
sympost fit --parameters results/trial/lab_1/parameters.txt --json again.json
check "same_answer('ge.json', 'again.json')"

sed '$a RUNS: 3' parameters/toy.txt >parameters/runs.txt
sympost fit --parameters parameters/runs.txt --stats stats.tsv
check "assert [row['run'] for row in csv.DictReader(open('stats.tsv'), delimiter='\t')] == sorted('123' * 13)"

sympost fit "$planets" --target period --engine ge --evaluations 2000 --max-rules 20
lacks out "leaves the grammar"

edited() { sed "$1" parameters/toy.txt >parameters/bad.txt; }
edited 's/True/False/'
refused "OPTIMIZE_CONSTANTS must be True" fit --parameters parameters/bad.txt
edited '$a SELECTION: truncation'
refused "line 10: 'SELECTION: truncation' is not supported" fit --parameters parameters/bad.txt
edited 's/toy.bnf/none.bnf/'
refused "GRAMMAR_FILE is neither at" fit --parameters parameters/bad.txt
edited '/DATASET_TRAIN/d'
refused "DATA is required" fit --parameters parameters/bad.txt
refused "would overwrite" fit --parameters parameters/toy.txt --stats parameters/toy.txt
refused "would overwrite" fit --parameters parameters/toy.txt --stats $data
refused "--stats: --engine auto has no use" fit $data --stats stats.tsv
refused "--grammar: --engine genetic has no use" fit $data --engine genetic --grammar grammars/toy.bnf

sympost fit $data --engine genetic --operators 'add,*,sin,pdiv' --evaluations 8000 --json gp.json
check "
result = load('gp.json')
errors = [abs(value(result['best_individual'], **row) - row['y']) for row in table('$data')]
near(result['best_individual_error'], sum(errors) / 60, 1e-6)
assert result['best_individual_error'] < 0.3
assert any('sin' in formula['form'] for formula in result['formulas'])"

sympost fit $data --engine sindy --library 'degree=1,a*var,sin,aq(a,b)' --json sindy.json
check "
assert len(constants('sindy.json')) == 2
near(value(best('sindy.json')['formula'], a=10, b=10), 250 + math.sin(10), 0.01)"
refused "'log(a)': it is not finite" fit $data --library 'log(a)'
refused "more than 500 terms" fit $data --library degree=40

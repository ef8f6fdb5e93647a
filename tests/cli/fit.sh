# The main job, with each engine and each kind of knowledge.
source "$(dirname "$0")/common.bash"

sympost fit "$planets" --target period --evaluations 20000 --top 3 --json planets.json
has out "8 rows" "Most probable formulas" "95% interval" "Best at each size" "Noise" "seed 1"
check "
law = best('planets.json')
near(value(law['formula'], distance=400), 8 * value(law['formula'], distance=100))
near(value(law['formula'], distance=1), 1, 0.01)
near(rmse(law['formula'], '$planets', 'period'), law['rmse'], 1e-6)
result = load('planets.json')
shares = [f['probability'] for f in result['formulas']]
assert len(shares) == 3 and shares == sorted(shares, reverse=True) and sum(shares) <= 1
assert result['diagnostics']['evaluations'] == 20000"

# The printed command repeats the run.
eval "$(sed -n 's/^Repeat *//p' out) --json again.json"
check "same_answer('planets.json', 'again.json')"

for engine in latent tree enumerate; do
  sympost fit "$sorption" --grammar "$langmuir" --engine $engine --evaluations 500 --json fit.json
  has out "S_T, k" "(not inputs, so fitted)"
  check "
assert '$engine' in load('fit.json')['diagnostics']['by_engine']
for name, truth in {'S_T': 420, 'k1': 0.18}.items():
    found = constants('fit.json')[name]
    assert abs(found['value'] - truth) < 3 * found['sd'] < truth / 5, found"
done

sympost fit "$sorption" --operators '+,*,log' --evaluations 2000 --json -
check "assert not any(w in f['form'] for f in load('out')['formulas'] for w in ('/', 'exp', 'sqrt'))"

sympost grammar --operators '+,*,exp'
has out "'exp'"
lacks out "'sin'"
cp out own.grammar
sympost fit "$sorption" --grammar own.grammar --evaluations 500
has out "exp("

printf '<e> ::= <e>*<e> | np.sqrt(<e>) | x[:, <i>] | c[0]\n<i> ::= GE_RANGE:dataset_n_vars\n' >law.bnf
sympost fit "$planets" --grammar law.bnf --max-rules 9 --engine enumerate --json fit.json
has out "Nothing was left to propose"
check "near(value(best('fit.json')['formula'], distance=1), 1, 0.01)"

sympost fit "$planets" --time 0.2 --json fit.json
check "assert load('fit.json')['diagnostics']['evaluations'] > 0"
